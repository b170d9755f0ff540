//! Carrying out a page's command. It is on the disk before the page is told so.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};

use super::address::{Address, View};
use super::assignment::Assignment;
use super::command::{Command, LONGEST_LINE, Refusal, Request, outdated, text_within};
use super::queue::Reviewer;
use super::state::{State, templates_in};
use super::{commenting, scoring};
use base::messages::Message;
use base::text;
use gradebook::review::{Changes, SubjectPath, Value};

#[derive(Default)]
pub struct Done {
    pub message: Message,
    /// The page to show next, if it is another.
    pub go: Option<Address>,
}

struct Execution<'d> {
    assignment: &'d mut Assignment,
    reviewer: &'d Reviewer,
    student: String,
    seen: String,
}

pub fn perform(desk: &mut State, Request { assignment, student, seen, command }: Request) -> Result<Done> {
    let reviewer = &mut desk.reviewer;
    match command {
        Command::Rename { name } => reviewer.name = text::visible(text_within(&name, LONGEST_LINE)?),
        Command::Speak { lang } => (reviewer.lang, desk.pages) = (lang, templates_in(lang)?),
        Command::ToggleNames => reviewer.hides_names ^= true,
        Command::ToggleShare => reviewer.sees_everyone ^= true,
        command => {
            desk.catch_up(&assignment)?;
            let index = desk.find(&assignment)?;
            let (assignment, reviewer) = (&mut desk.assignments[index], &desk.reviewer);
            return Execution { assignment, reviewer, student, seen }.run(command);
        }
    }
    Ok(Done::default())
}

impl Execution<'_> {
    fn run(mut self, command: Command) -> Result<Done> {
        match command {
            Command::Give { item } => self.on_work(|own, work| scoring::give(own, work, &item)),
            Command::Withdraw { item } => self.on_work(|own, work| scoring::withdraw(own, work, &item)),
            Command::Finish => self.finish(),
            Command::Reopen => self.on_work(scoring::reopen),
            Command::AddItem(fields) => self.on_work(|own, work| scoring::add_item(own, work, &fields)),
            Command::EditItem(fields) => {
                self.on_shared(SubjectPath::item(&fields.item), |own| scoring::edit_item(own, &fields))
            }
            Command::RemoveItem { item } => {
                self.on_shared(SubjectPath::item(&item), |own| scoring::remove_item(own, &item))
            }
            Command::Comment(fields) if fields.mistake.is_empty() => {
                self.on_work(|own, work| commenting::on_work(own, work, &fields))
            }
            Command::Comment(fields) => {
                let (changes, count) = commenting::on_mistake(self.assignment, &fields)?;
                Ok(Done { message: say!("desk.saved-for", count = count), ..self.save(changes)? })
            }
            Command::EditComment { comment, text } => {
                self.on_shared(SubjectPath::comment(&comment), |own| commenting::edit(own, &comment, &text))
            }
            Command::TakeBack { placement } => self.save(commenting::take_back(self.assignment, placement)?),
            Command::RuleOnPair { pair, ruling } => {
                ensure!(self.assignment.pair_subjects.contains(&pair), outdated());
                self.on_shared(pair.clone(), |_| Ok(vec![(pair, ruling.map(Value::Pair))]))
            }
            Command::Share { names } => self.share(&names),
            Command::Settle { subject, side } => self.settle(&subject, &side),
            Command::Undo => self.undo(),
            Command::Rename { .. } | Command::Speak { .. } | Command::ToggleNames | Command::ToggleShare => {
                unreachable!("a preference changes no assignment")
            }
        }
    }

    fn work(&self) -> Result<usize> {
        self.assignment.queue.with_token(&self.student).with_context(|| Refusal(say!("desk.gone")))
    }

    /// An action replaces only what its author could see.
    fn require_seen(&self, current: &str) -> Result<()> {
        ensure!(self.seen == current, outdated());
        Ok(())
    }

    fn on_work(&mut self, changes_for: impl FnOnce(&Assignment, usize) -> Result<Changes>) -> Result<Done> {
        let work = self.work()?;
        self.require_seen(&self.assignment.seen_of_work(work, &self.assignment.row(work)?))?;
        let changes = changes_for(self.assignment, work)?;
        self.assignment.save(&self.reviewer.name, changes, Some(work))?;
        let mark = self.assignment.queue.works[work].mark(self.reviewer);
        Ok(Done { message: say!("desk.saved-mark", mark = mark), go: None })
    }

    fn on_shared(
        &mut self,
        subject: SubjectPath,
        changes_for: impl FnOnce(&Assignment) -> Result<Changes>,
    ) -> Result<Done> {
        self.require_seen(&self.assignment.seen_of(&[subject], ""))?;
        self.save(changes_for(self.assignment)?)
    }

    fn save(&mut self, changes: Changes) -> Result<Done> {
        self.assignment.save(&self.reviewer.name, changes, None)?;
        Ok(Done { message: say!("desk.saved"), go: None })
    }

    fn finish(&mut self) -> Result<Done> {
        self.on_work(scoring::finish)?;
        let (work, assignment) = (self.work()?, &*self.assignment);
        let (queue, reviewer) = (&assignment.queue, self.reviewer);
        let (name, mark) = (queue.works[work].label(reviewer), queue.works[work].mark(reviewer));
        let next = queue.next_waiting(reviewer, Some(work)).map(|next| assignment.address_of(next));
        let go = next.or(Some(assignment.address(View::Queue, "")));
        Ok(Done { message: say!("desk.finished", name = name, mark = mark), go })
    }

    /// With no names, nobody has a share.
    fn share(&mut self, names: &str) -> Result<Done> {
        let names = names.split([',', ';']).filter(|name| !name.trim().is_empty());
        let names = names.map(|name| text_within(name, LONGEST_LINE).map(text::visible));
        let names = Vec::from_iter(names.collect::<Result<BTreeSet<_>>>()?);
        let shares = Some(self.assignment.queue.deal(&names)).filter(|shares| !shares.is_empty());
        self.on_shared(SubjectPath::shares(), |_| {
            Ok(vec![(SubjectPath::shares(), shares.map(Value::Shares))])
        })
    }

    fn settle(&mut self, subject: &SubjectPath, side: &str) -> Result<Done> {
        let subjects = self.assignment.disputes.iter().find(|subjects| subjects.contains(subject));
        let subjects = subjects.with_context(outdated)?;
        self.require_seen(&self.assignment.seen_of(subjects, ""))?;
        let kept = self.assignment.reviews.sides(subjects).into_iter().find(|entry| entry.action == side);
        let value = &kept.with_context(outdated)?.value;
        self.save(subjects.iter().map(|subject| (subject.clone(), value.clone())).collect())
    }

    /// Goes to the hand-in that the action was about, so that its effect is seen.
    fn undo(&mut self) -> Result<Done> {
        let (assignment, author) = (&mut *self.assignment, &self.reviewer.name);
        let action = assignment.reviews.last_by(author).cloned();
        let action = action.with_context(|| Refusal(say!("desk.nothing-to-undo")))?;
        let people = assignment.reviews.subjects_of(&action).filter_map(SubjectPath::person);
        let works: BTreeSet<_> = people.filter_map(|person| assignment.queue.with_owner(person)).collect();
        let kinds: BTreeSet<_> = assignment.reviews.subjects_of(&action).map(SubjectPath::kind).collect();
        let message = match Vec::from_iter(kinds)[..] {
            ["score"] => say!("desk.undone-score"),
            ["item", ..] => say!("desk.undone-item"),
            ["comment" | "placement", ..] => say!("desk.undone-comment"),
            _ => say!("desk.undone"),
        };
        assignment.undo(author, &action)?;
        let only = works.first().filter(|_| works.len() == 1);
        Ok(Done { message, go: only.map(|&work| assignment.address_of(work)) })
    }
}
