//! From received submissions to hand-ins, for the server and for `term` alike.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use anyhow::Result;
use itertools::Itertools;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Inbox, Outcome, Receipt, Sent, contenders, teams_of};
use crate::intake::Sender;
use crate::results::{AssignmentFolder, records};
use crate::review::Reviews;
use crate::{Batch, BatchJob, GradedHandin, Policy, Record, Register, Status};
use base::parallel;
use engine::grade::{Grader, Options};

/// What a hand-in has if the server took it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Received<R> {
    /// The keys of its team.
    pub authors: Vec<String>,
    /// Those beside the latest that may count.
    pub others: Vec<R>,
    /// The receipt of each that may count. Of two that earn the same, the first does.
    pub order: Vec<String>,
    /// Some submission awaits grading, so the mark may move.
    pub is_waiting: bool,
    /// When other files first came after those of the last finished review.
    #[serde(skip)]
    pub changed_after_review: Option<Timestamp>,
}

pub fn grade(grader: &Grader, inbox: &Inbox, receipt: &Receipt, options: Options) -> Record {
    with_receipt(
        Record::grade(grader, inbox.submission(receipt, grader.exercise).map(Some), options),
        receipt,
    )
}

/// For one that a `fault` of ours or of the course kept from being graded.
pub fn unmarked(receipt: &Receipt, fault: String) -> Record {
    with_receipt(Record { status: Status::Error, error: Some(fault), ..Record::default() }, receipt)
}

/// A record that was made from the files alone becomes that submission's.
pub fn with_receipt(record: Record, receipt: &Receipt) -> Record {
    let (time, commit) = (Some(receipt.time()), receipt.commit.clone());
    let (receipt, receipt_digest) = (Some(receipt.id.clone()), Some(receipt.digest.clone()));
    Record { time, commit, receipt, receipt_digest, ..record }
}

/// Saves a record that was just made, with its evidence. `folder` is its assignment's.
pub fn keep(folder: &Path, receipt: &Receipt, record: &Record) -> Result<()> {
    records::save(folder, &sender_of(&receipt.authors), record).map(drop)
}

pub(crate) fn sender_of(authors: &[String]) -> Sender {
    Sender { name: authors.join(" & "), ..Sender::default() }
}

/// `all` are the submissions that any of the `authors` had a part in, in the order of their times.
pub fn hand_in(
    authors: &[String],
    all: &[Sent],
    policy: &Policy,
    reviews: &Reviews,
    mut record_of: impl FnMut(&Sent) -> Result<Record>,
) -> Result<GradedHandin> {
    let reviewed = reviews.last_finish(authors).map(|finish| finish.version);
    let is_reviewed = |sent: &&Sent| reviewed.is_some_and(|version| sent.has_version(version));
    // For a team that asks, files that earn no more take the place of the reviewed ones only when it asks again.
    let kept = all.iter().rfind(is_reviewed).filter(|_| !reviews.all_requests(authors).is_empty());
    let requested = reviews.open_request(authors).map(|request| request.receipt);
    let preferred = requested.into_iter().chain(kept.map(|sent| &*sent.id)).collect_vec();
    let changed = all.iter().skip_while(|sent| !is_reviewed(sent)).find(|sent| !is_reviewed(sent));
    let changed_after_review = changed.map(|sent| sent.time);
    let chosen = contenders(all, policy, &preferred);
    let order = chosen.iter().map(|sent| sent.id.clone()).collect();
    let in_time = chosen.into_iter().sorted_by_key(|sent| sent.time);
    let mut others: Vec<_> = in_time.map(&mut record_of).try_collect()?;
    let latest = others.pop().unwrap_or_else(Record::missing);
    let (sender, is_waiting) = (sender_of(authors), all.iter().any(|sent| sent.is_waiting));
    Ok(GradedHandin {
        name: sender.name.clone(),
        sender,
        latest,
        received: Some(Received { authors: authors.into(), others, order, is_waiting, changed_after_review }),
        ..GradedHandin::default()
    })
}

impl Batch {
    /// Grades what the server took for this assignment, and adds a hand-in for each team.
    pub fn add_received(&mut self, job: &BatchJob, folder: &AssignmentFolder, policy: &Policy) -> Result<()> {
        let (inbox, name) = (Inbox::of(&folder.root), &folder.name);
        let mut receipts: Vec<_> = inbox.ids(name)?.iter().map(|id| inbox.receipt(name, id)).try_collect()?;
        if receipts.is_empty() {
            return Ok(());
        }
        receipts.sort_by_key(|receipt| receipt.received);
        let teams = teams_of(policy, &Register::load(&folder.root)?, &inbox.teams(name)?);
        let mut by_team: BTreeMap<_, Vec<_>> =
            teams.values().map(|team| (team.clone(), Vec::new())).collect();
        for receipt in &receipts {
            let team_of = |key: &String| teams.get(key).cloned().unwrap_or(vec![key.clone()]);
            for team in receipt.authors.iter().map(team_of).collect::<BTreeSet<_>>() {
                by_team.entry(team).or_default().push(receipt);
            }
        }
        let (by_team, reviews) = (Vec::from_iter(by_team), Reviews::load(&folder.reviews)?);
        let options = Options { require_sources: true, ..Options::new(job.cases, 1) };
        let ours = job.shard.part_of(&by_team).collect_vec();
        let handins = parallel::try_map(&ours, job.grader.machine.jobs, |(team, receipts)| {
            let (mut all, mut records) = (Vec::new(), HashMap::new());
            for receipt in receipts {
                let record = grade(job.grader, &inbox, receipt, options);
                let (id, outcome) = (receipt.id.clone(), Some(Outcome::of(&record)));
                all.push(Sent { id: id.clone(), time: receipt.received, outcome, is_waiting: false });
                records.insert(id, record);
            }
            hand_in(team, &all, policy, &reviews, |sent| Ok(records.remove(&sent.id).unwrap_or_default()))
        })?;
        self.handins.extend(handins);
        Ok(())
    }
}
