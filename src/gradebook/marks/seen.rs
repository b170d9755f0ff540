//! What earlier runs saw of the marks file. A row says nothing of when it was written, so only this tells one that
//! events have overtaken from one that is mistaken.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::reviewing::{is_about, is_in, spellings};
use super::{ReviewState, Row};
use crate::Status;
use crate::doubts::Hold;
use crate::review::Score;
use crate::ruling::{Decision, Ruling};
use base::finding::Doubt;
use base::messages::Message;
use base::text;
use engine::grade::Report;

/// That of a record. `None` where nothing was handed in.
type Version = Option<String>;

#[derive(Default, Serialize, Deserialize)]
pub struct Seen {
    /// Each name that a case or a rule has had, as a slug.
    items: BTreeSet<String>,
    /// By key.
    people: BTreeMap<String, SeenOfPerson>,
    /// The folder has marks from before this was kept, so any row may be an old one.
    #[serde(skip)]
    is_unrecorded: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct SeenOfPerson {
    /// The last that counted. A row that is new was written with it in sight.
    version: Version,
    /// What each of their rows was written for.
    rows: BTreeMap<String, Version>,
    /// An earlier release's review names only the graded files. By their digest: the version first seen with it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    reviews: BTreeMap<String, String>,
}

/// The row by what it decides, so that mending its note leaves it the same row.
fn key_of(ruling: &Ruling) -> Option<String> {
    match &ruling.decision {
        Decision::Score { item, points } => Some(format!("{} {points}", text::slug(item))),
        Decision::Waiver { item } => Some(format!("{} waived", text::slug(item))),
        Decision::Mark(points) => Some(format!("mark {points}")),
        _ => None,
    }
}

/// The scores that make the mark. A waiver is about the exercise, and holds for any files.
fn scores_that_count<'r>(row: &Row, rulings: &'r [Ruling]) -> Vec<&'r Ruling> {
    if let Some(whole) = rulings.iter().find(|ruling| ruling.whole_mark().is_some()) {
        return vec![whole];
    }
    let rules = row.report.iter().flat_map(|report| &report.rules);
    let on_rules = rules.filter_map(|rule| rulings.iter().find(|ruling| is_about(ruling, &rule.name)));
    on_rules.filter(|ruling| matches!(ruling.decision, Decision::Score { .. })).collect()
}

impl Seen {
    /// For a folder that has none. `has_marks` says that it has had a run all the same.
    pub(crate) fn unrecorded(has_marks: bool) -> Self {
        Self { is_unrecorded: has_marks, ..Self::default() }
    }

    /// Takes out the rulings on cases and rules that the exercise has lost, and returns a note on each.
    pub(super) fn drop_lost_items(&self, rulings: &mut Vec<Ruling>, reports: &[&Report]) -> Vec<Message> {
        let is_lost = |ruling: &mut Ruling| {
            ruling.item().is_some_and(|item| self.items.contains(&text::slug(item)))
                && !reports.is_empty()
                && reports.iter().all(|report| !is_in(report, ruling))
        };
        let item_of = |ruling: Ruling| text::visible(ruling.item().unwrap_or_default());
        rulings.extract_if(.., is_lost).map(|lost| say!("seen.lost-item", item = item_of(lost))).collect()
    }

    /// Makes the reviews of earlier releases name a whole version, so that a new report reopens them too.
    pub(super) fn name_versions(&self, person: &str, rulings: &mut [Ruling]) {
        let Some(seen) = self.people.get(person) else { return };
        for ruling in rulings {
            if let Decision::Reviewed(Score { done: Some(done), .. }) = &mut ruling.decision
                && let Some(version) = seen.reviews.get(done)
            {
                done.clone_from(version);
            }
        }
    }

    /// `may_be_elsewhere` says that another section's folder may have the hand-in.
    pub(super) fn apply(&self, row: &mut Row, rulings: &[Ruling], may_be_elsewhere: bool) -> Result<()> {
        let earlier = self.people.get(&row.person).cloned().unwrap_or_default();
        let now =
            row.record.filter(|record| record.status != Status::Missing).map(|own| own.version().to_owned());
        let in_sight = earlier.version.clone().or(now.clone());
        let written_for = |key: String| {
            let version = earlier.rows.get(&key).unwrap_or(&in_sight).clone();
            (key, version)
        };
        let rows: BTreeMap<_, _> = rulings.iter().filter_map(key_of).map(written_for).collect();
        if row.status == Status::Missing && !row.overridden {
            for ruling in rulings {
                let Some((item, key)) = ruling.item().map(text::visible).zip(key_of(ruling)) else {
                    continue;
                };
                let is_in_advance = !row.is_due && matches!(ruling.decision, Decision::Waiver { .. });
                ensure!(
                    earlier.rows.contains_key(&key)
                        || self.is_unrecorded
                        || may_be_elsewhere
                        || is_in_advance,
                    "{}: {} has no hand-in, so `{item}` has nothing to count on; add the hand-in, write `mark` as the item to set the whole mark, or remove the row",
                    ruling.author,
                    row.label
                );
                row.notes.push(say!("seen.no-handin", item = item));
            }
        } else if now.is_some() && row.score.is_some() {
            let mut outdated = scores_that_count(row, rulings);
            outdated.retain(|ruling| key_of(ruling).is_some_and(|key| rows[&key] != now));
            review_again(row, &outdated, rulings);
        }
        let names_graded_files = |ruling: &Ruling| matches!(&ruling.decision, Decision::Reviewed(score) if score.done.as_deref() == row.graded_digest);
        let mut reviews = earlier.reviews;
        let named = row.graded_digest.filter(|_| rulings.iter().any(names_graded_files));
        reviews.extend(named.map(String::from).zip(now.clone()));
        row.seen = SeenOfPerson { version: now.or(earlier.version), rows, reviews };
        Ok(())
    }

    /// With all that a run which gave these `rows` has seen.
    pub(crate) fn after(mut self, rows: &[Row]) -> Self {
        let mut names = HashSet::new();
        for report in rows.iter().filter_map(|row| row.report) {
            names.extend(report.cases.iter().flat_map(|case| spellings(case, report)));
            names.extend(report.rules.iter().map(|rule| rule.name.clone()));
        }
        self.items.extend(names.iter().map(|name| text::slug(name)));
        self.people.extend(rows.iter().map(|row| (row.person.clone(), row.seen.clone())));
        self
    }
}

/// The `outdated` scores still count, and hold the mark until a person has looked at the new files.
fn review_again(row: &mut Row, outdated: &[&Ruling], rulings: &[Ruling]) {
    if outdated.is_empty() || (row.review_state == ReviewState::Done && !row.overridden) {
        return;
    }
    let doubt =
        Doubt::too_low("scored-other-files", say!("seen.other-files"), say!("seen.other-files-reason"));
    let hold = Hold::new(&doubt, &row.person, row.record).under(rulings);
    if !hold.is_settled {
        let is_outdated = |rule: &mut String| outdated.iter().any(|ruling| is_about(ruling, rule));
        row.mark.awaiting.extend(row.mark.ruled.reviewed.extract_if(.., is_outdated));
        row.mark.remarks.push(say!("doubt.held", reason = doubt.reason));
        row.review_state = row.review_state.max(ReviewState::Changed);
    }
    row.holds.push(hold);
}
