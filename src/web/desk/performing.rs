//! Carrying out a page's command. It is on the disk before the page is told so.

use std::collections::BTreeSet;
use std::slice;

use anyhow::{Context, Result, bail, ensure};

use super::address::{Address, View};
use super::assignment::Assignment;
use super::command::{Command, LONGEST_LINE, Refusal, Request, outdated, text_within};
use super::viewing::Viewing;
use super::visitor::Reviewer;
use super::{commenting, history, scoring, undoing};
use base::messages::Message;
use base::text;
use gradebook::review::{Changes, SubjectPath, Value};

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

pub fn perform(assignment: &mut Assignment, reviewer: &Reviewer, request: Request) -> Result<Done> {
    Execution { assignment, reviewer, student: request.student, seen: request.seen }.run(request.command)
}

pub fn require_allowed<'s>(
    viewing: &Viewing,
    mut subjects: impl Iterator<Item = &'s SubjectPath>,
) -> Result<()> {
    ensure!(subjects.all(|subject| viewing.may_change(subject)), Refusal(say!("desk.other-sections")));
    Ok(())
}

impl Execution<'_> {
    fn run(mut self, command: Command) -> Result<Done> {
        match command {
            Command::Give { item } => self.on_score(|own, work| scoring::give(own, work, &item)),
            Command::Withdraw { item } => self.on_score(|own, work| scoring::withdraw(own, work, &item)),
            Command::Finish => self.finish(),
            Command::Reopen => Ok(Done { message: say!("desk.reopened"), ..self.on_score(scoring::reopen)? }),
            Command::AddItem(fields) => self.on_score(|own, work| scoring::add_item(own, work, &fields)),
            Command::EditItem(fields) => self.on_shared(SubjectPath::item(&fields.item), |viewing| {
                scoring::edit_item(viewing.assignment, &fields)
            }),
            Command::RemoveItem { item } => self.on_shared(SubjectPath::item(&item), |viewing| {
                scoring::remove_item(viewing.assignment, &item)
            }),
            Command::MoveItem { item, way } => self.on_shared(SubjectPath::item_order(), |viewing| {
                scoring::move_item(viewing.assignment, &item, way)
            }),
            Command::Comment(fields) if fields.mistake.is_empty() => {
                let work = self.viewing().find(&self.student)?;
                self.save_on(work, commenting::on_work(self.assignment, work, &fields)?)
            }
            Command::Comment(fields) => {
                let (changes, count) = commenting::on_mistake(&self.viewing(), &fields)?;
                Ok(Done { message: say!("desk.saved-for", count = count), ..self.save(changes, None)? })
            }
            Command::EditComment { comment, wording } => self
                .on_shared(SubjectPath::comment(&comment), |viewing| {
                    commenting::edit(viewing, &comment, &wording)
                }),
            Command::TakeBack { placement } => {
                self.save(commenting::take_back(&self.viewing(), &placement)?, None)
            }
            Command::RuleOnPair { pair, ruling } => {
                let is_alike = self.assignment.pair_subjects.contains(&pair);
                ensure!(is_alike && self.viewing().may_change(&pair), outdated());
                self.on_shared(pair.clone(), |_| Ok(vec![(pair, ruling.map(Value::Pair))]))
            }
            Command::Share { names } => self.share(&names),
            Command::Settle { subject, side } => self.settle(&subject, &side),
            Command::Undo { action } => undoing::undo(self.assignment, self.reviewer, action),
            Command::Redo { action } => undoing::redo(self.assignment, self.reviewer, action),
        }
    }

    fn viewing(&self) -> Viewing<'_> {
        Viewing::new(self.assignment, self.reviewer)
    }

    /// The page's hand-in, if its files and its score are as the page had them.
    fn work_as_seen(&self) -> Result<usize> {
        let work = self.viewing().find(&self.student)?;
        ensure!(self.seen == self.assignment.seen_of_work(work, &self.assignment.row(work)?), outdated());
        Ok(work)
    }

    fn on_score(&mut self, changes_for: impl FnOnce(&Assignment, usize) -> Result<Changes>) -> Result<Done> {
        let work = self.work_as_seen()?;
        self.save_on(work, changes_for(self.assignment, work)?)
    }

    /// Whoever had not seen the subject's latest value is told what it is.
    fn on_shared(
        &mut self,
        subject: SubjectPath,
        changes_for: impl FnOnce(&Viewing) -> Result<Changes>,
    ) -> Result<Done> {
        let viewing = self.viewing();
        if self.seen != self.assignment.seen_of(slice::from_ref(&subject)) {
            let is_in_sight = subject.kind() == "item" || viewing.may_change(&subject);
            let latest = self.assignment.reviews.in_force(&subject).pop().filter(|_| is_in_sight);
            let latest = latest.with_context(outdated)?;
            let now = history::in_words(self.assignment, latest.value.as_ref(), self.reviewer.lang).join(" ");
            bail!(Refusal(say!("desk.changed-meanwhile", name = text::visible(&latest.author), now = now)));
        }
        let changes = changes_for(&viewing)?;
        self.save(changes, None)
    }

    fn save_on(&mut self, work: usize, changes: Changes) -> Result<Done> {
        self.save(changes, Some(work))?;
        Ok(Done { message: say!("desk.saved-mark", mark = self.viewing().mark(work)), go: None })
    }

    /// What would change nothing is no action, so there is always something for an undo to take back.
    fn save(&mut self, changes: Changes, only: Option<usize>) -> Result<Done> {
        require_allowed(&self.viewing(), changes.iter().map(|(subject, _)| subject))?;
        if changes.iter().all(|(subject, value)| self.assignment.reviews.stands(subject, value.as_ref())) {
            return Ok(Done { message: say!("desk.unchanged"), go: None });
        }
        let author = &self.reviewer.name;
        self.assignment
            .write(author, only, |journal, reviews| journal.save(reviews, author, changes, None))?;
        Ok(Done { message: say!("desk.saved"), go: None })
    }

    fn finish(&mut self) -> Result<Done> {
        let work = self.work_as_seen()?;
        let owners = &self.assignment.queue.works[work].owners;
        if let Some(holder) = owners.iter().find_map(|key| self.reviewer.held_by_others.get(key)) {
            bail!(Refusal(say!("requests.held-by", name = text::visible(holder))));
        }
        // Only a review that is finished anew answers a request.
        if self.assignment.reviews.open_request(owners).is_some() {
            self.save_on(work, scoring::reopen(self.assignment, work)?)?;
        }
        self.save_on(work, scoring::finish(self.assignment, work)?)?;
        let (viewing, assignment) = (self.viewing(), &*self.assignment);
        let next = viewing.next_waiting(Some(work)).map(|next| assignment.address_of(next));
        let message = say!("desk.finished", name = viewing.label(work), mark = viewing.mark(work));
        Ok(Done { message, go: next.or(Some(assignment.address(View::Queue, ""))) })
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
        let viewing = self.viewing();
        let subjects =
            viewing.disputes().find(|subjects| subjects.contains(subject)).with_context(outdated)?;
        ensure!(self.seen == self.assignment.seen_of(subjects), outdated());
        let kept = self.assignment.reviews.sides(subjects).into_iter().find(|entry| entry.action == side);
        let value = &kept.with_context(outdated)?.value;
        let changes = subjects.iter().map(|subject| (subject.clone(), value.clone())).collect();
        self.save(changes, None)
    }
}
