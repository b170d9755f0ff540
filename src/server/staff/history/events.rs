//! All that can move one student's mark in one assignment, each with its author and its reason.

use std::collections::BTreeSet;

use anyhow::Result;
use itertools::Itertools;
use jiff::Timestamp;
use serde_json::json;

use crate::accounts::teams::history as teams;
use crate::course::Publishing;
use crate::journals::changed_at;
use crate::marks::Enrolled;
use crate::staff::{deciding, showing};
use crate::submissions::store;
use base::messages::{Lang, Message};
use base::{files, text};
use gradebook::results::AssignmentFolder;
use gradebook::review::{Comment, LogEntry, Reviews, Score, SubjectPath, Topic, Value};
use gradebook::{Awaited, Decision, Policy};

pub struct Event {
    pub time: Timestamp,
    /// `None` for a publishing.
    pub assignment: Option<String>,
    author: Message,
    what: Message,
    why: String,
    link: Option<String>,
}

impl Event {
    fn new(time: Timestamp, assignment: &str, author: Message, what: Message) -> Self {
        Self { time, assignment: Some(assignment.into()), author, what, why: String::new(), link: None }
    }

    pub fn of_publishing(Publishing { number, time, author, why }: &Publishing) -> Self {
        let (author, what) = (author.clone().into(), say!("staff.published", number = number));
        Self { time: *time, assignment: None, author, what, why: why.clone(), link: None }
    }

    /// For the `event` macro.
    pub fn view(&self, rules: &Policy, lang: Lang) -> serde_json::Value {
        json!({
            "time": showing::time(rules, self.time),
            "assignment": self.assignment,
            "author": text::visible(self.author.words(lang)),
            "what": self.what.words(lang),
            "why": self.why,
            "link": self.link,
        })
    }
}

pub fn describe(decision: &Decision, rules: &Policy) -> Message {
    match decision {
        Decision::Extension(until) => say!("staff.extended-to", time = showing::time(rules, *until)),
        Decision::Mark(score) => say!("staff.marked", score = score),
        Decision::Excuse => say!("staff.excused"),
        Decision::Done(duty) => say!("staff.duty-done", what = duty.label()),
        Decision::Missed(duty) => say!("staff.duty-missed", what = duty.label()),
        Decision::Declared { .. } => say!("staff.duty-done", what = Awaited::Declaration.label()),
        Decision::Absent => say!("staff.absent"),
        Decision::Appealed | Decision::Answered { .. } => say!("staff.appealed"),
        Decision::Replied => say!("staff.replied"),
        Decision::Requested(_) => say!("staff.requested"),
        _ => say!("staff.took-back"),
    }
}

fn describe_score(score: &Score, reviews: &Reviews) -> Message {
    let items = score.items.iter().map(|id| reviews.item(id).map_or(id, |item| &item.text)).join("; ");
    let what = if score.done.is_some() { say!("staff.review-finished") } else { say!("staff.review-begun") };
    if items.is_empty() { what } else { what.then(say!("staff.with-items", items = items)) }
}

fn describe_comment(comment: &Comment) -> Message {
    say!("staff.commented", text = text::brief(&comment.text, 80), cost = comment.cost.unwrap_or_default())
}

fn describe_entry(subject: &SubjectPath, entry: &LogEntry, reviews: &Reviews, rules: &Policy) -> Message {
    match (&entry.value, subject.kind()) {
        (Some(Value::Ruling(ruling)), _) => describe(&ruling.decision, rules),
        (Some(Value::Score(score)), _) => describe_score(score, reviews),
        (Some(Value::Item(item)), _) => say!("staff.item-changed", item = item.text, cost = item.cost),
        (Some(Value::Settled(cause)), _) => say!("staff.settled", cause = cause),
        (Some(Value::Placement(placement)), _) => match reviews.comment(&placement.comment) {
            Some(comment) => describe_comment(comment),
            None => say!("staff.took-back"),
        },
        (Some(Value::Comment(comment)), _) => describe_comment(comment),
        (_, "doubt") => say!("staff.reopened"),
        (_, "item") => say!("staff.item-removed"),
        _ => say!("staff.took-back"),
    }
}

/// Their own rulings and doubts, their team's extensions and reviews, and later edits of the items and comments in those.
fn entries_on<'r>(key: &str, team: &[String], reviews: &'r Reviews) -> Vec<(SubjectPath, &'r LogEntry)> {
    let own = Topic::ALL.into_iter().map(|topic| topic.of(key));
    let of_team = team
        .iter()
        .flat_map(|key| [Topic::Extension.of(key), Topic::Request.of(key), SubjectPath::score(key)]);
    let doubts = reviews.subjects_under(&SubjectPath::doubts_of(key)).into_iter().cloned();
    let history =
        |subject: SubjectPath| reviews.history(&subject).iter().map(move |entry| (subject.clone(), entry));
    let placements =
        team.iter().flat_map(|key| reviews.subjects_under(&SubjectPath::placement(key, ""))).cloned();
    let subjects: BTreeSet<_> = own.chain(of_team).chain(doubts).chain(placements).collect();
    let mut entries = subjects.into_iter().flat_map(history).collect_vec();
    let mut items = BTreeSet::new();
    for (_, entry) in &entries {
        match &entry.value {
            Some(Value::Score(score)) => items.extend(score.items.iter().map(|id| SubjectPath::item(id))),
            Some(Value::Placement(placement)) => _ = items.insert(SubjectPath::comment(&placement.comment)),
            _ => {}
        }
    }
    entries.extend(
        items.into_iter().flat_map(|item| history(item).sorted_by_key(|(_, entry)| entry.time).skip(1)),
    );
    // A mark removes an excuse in the same action, and the other way round.
    entries.sort_by_key(|(_, entry)| entry.value.is_none());
    entries.into_iter().unique_by(|(_, entry)| entry.action.clone()).collect()
}

pub fn in_journal(student: &Enrolled, name: &str) -> Result<Vec<Event>> {
    let Enrolled { app, current, person, .. } = student;
    let Some(assignment) = current.edition.term.named(name) else { return Ok(Vec::new()) };
    let (rules, mut team) =
        (assignment.rules.of_section(person.section.as_deref()), deciding::team_of(student, name)?);
    team.extend(
        current.summary.progress(name).entry(&person.key).into_iter().flat_map(|own| own.owners.clone()),
    );
    app.journals.read(&AssignmentFolder::in_term(&app.folder.out, name), |reviews| {
        let mut events = Vec::new();
        for (subject, entry) in entries_on(&person.key, &team, reviews) {
            let what = describe_entry(&subject, entry, reviews, rules);
            if let Some((author, time)) = reviews.undoing(&entry.action) {
                events.push(Event::new(*time, name, author.clone().into(), say!("staff.undid", what = what)));
            }
            // A teammate's reason is about the teammate.
            let is_own = subject.people().any(|key| key == person.key);
            let why = match &entry.value {
                Some(Value::Ruling(ruling)) if is_own => ruling.note.clone(),
                _ => String::new(),
            };
            events.push(Event { why, ..Event::new(entry.time, name, entry.author.clone().into(), what) });
        }
        Ok(events)
    })
}

/// Submissions, changes of team, the deadline, and the last edit of a marks file in the results folder.
pub fn outside_journal(student: &Enrolled, name: &str) -> Result<Vec<Event>> {
    let Enrolled { app, current, person, .. } = student;
    let (team, mut events) = (deciding::team_of(student, name)?, Vec::new());
    for store::Stored { receipt, .. } in app.db().read(|db| store::of_team(db, name, &team))? {
        let sender = current.summary.student(&receipt.sender).map_or(&receipt.sender, |own| &own.term.label);
        let event = Event::new(receipt.received, name, sender.clone().into(), say!("staff.handed-in"));
        events.push(Event { link: Some(format!("/submissions/{}", receipt.id)), ..event });
    }
    for change in app.db().read(|db| teams::about(db, name, &person.key))? {
        let what = match change.kind {
            teams::Kind::Formed => say!("staff.team-formed"),
            teams::Kind::Left => say!("staff.team-left"),
            teams::Kind::Dissolved => say!("staff.team-dissolved"),
        };
        events
            .push(Event { why: change.reason, ..Event::new(change.time, name, change.author.into(), what) });
    }
    let Some(live) = current.live.assignment(name) else { return Ok(events) };
    let window = app.journals.read(&live.folder, |reviews| Ok(live.window(person, &team, reviews)))?;
    let deadlines = live.rules_for(person).deadline.into_iter().chain(window.deadline).dedup();
    events.extend(
        deadlines.map(|time| Event::new(time, name, say!("staff.the-rules"), say!("staff.deadline-passed"))),
    );
    let path = Some(&live.policy.marks_path).filter(|_| live.policy.owns_marks);
    if let Some((path, time)) = path.and_then(|path| Some((path, changed_at(path)?))) {
        let author = files::name_of(path).into();
        events.push(Event::new(time.try_into()?, name, author, say!("staff.file-edited")));
    }
    Ok(events)
}
