//! The hand-ins to review, and whose share each is in.

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;

use super::address::token_of;
use gradebook::review::{Reviews, Shares, SubjectPath};
use gradebook::{ReviewState, Row, Status, plain};

/// One team's hand-in. A team may be one person.
#[derive(Default)]
pub struct Work {
    /// Stands for it in addresses, and tells no name.
    pub token: String,
    /// Of the member whose mark is shown.
    pub row: usize,
    /// What its reviews are stored under: one key for each hand-in of the team.
    pub owners: Vec<String>,
    pub names: String,
    /// Each member's key.
    pub people: Vec<String>,
    /// Each member's, as [`plain`] spells it. `None` where it is not known.
    pub sections: Vec<Option<String>>,
    pub state: ReviewState,
    pub score: Option<f64>,
    pub given: BTreeSet<String>,
    /// The reviewer whose share it is in.
    pub share: String,
    /// Places among the assignment's groups of mistakes.
    pub mistakes: Vec<usize>,
}

#[derive(Default)]
pub struct Queue {
    /// In the order of their names.
    pub works: Vec<Work>,
    /// An order that tells nothing of the names.
    pub shuffled: Vec<usize>,
    /// Someone who changed teams may own two.
    by_owner: HashMap<String, Vec<usize>>,
    /// For each item, how many hand-ins have it.
    pub holders: HashMap<String, usize>,
    pub reviewers: Vec<String>,
}

impl Work {
    pub fn subjects(&self) -> Vec<SubjectPath> {
        self.owners.iter().map(|person| SubjectPath::score(person)).collect()
    }
}

/// A student who asks again returns to the queue.
fn state_of(row: &Row, is_requested: bool) -> ReviewState {
    let needs_review = row.report.is_some_and(|report| report.rules_for_a_person().next().is_some());
    let is_done_in_the_marks_file = row.overridden || (needs_review && row.awaiting.is_empty());
    match row.review_state {
        ReviewState::Waiting | ReviewState::Done if is_requested => ReviewState::Waiting,
        ReviewState::Waiting if is_done_in_the_marks_file => ReviewState::Done,
        state => state,
    }
}

impl Queue {
    pub fn of(rows: &[Row]) -> Self {
        let (mut works, mut places) = (Vec::<Work>::new(), HashMap::new());
        let has_work = |(_, row): &(usize, &Row)| row.report.is_some() && row.status != Status::Excused;
        for (index, row) in rows.iter().enumerate().filter(has_work) {
            match *places.entry(&row.owners).or_insert(works.len()) {
                known if known < works.len() => works[known].names += &format!(" & {}", row.label),
                _ => works.push(Work {
                    token: token_of(&row.owners),
                    row: index,
                    owners: row.owners.clone(),
                    names: row.label.clone(),
                    ..Work::default()
                }),
            }
        }
        for row in rows {
            let Some(&work) = places.get(&row.owners) else { continue };
            works[work].people.push(row.person.clone());
            works[work].sections.push(row.section.as_deref().map(plain));
        }
        // A teammate with no row here is marked in another section's folder.
        works.iter_mut().for_each(|work| {
            let members = work.people.len().max(rows[work.row].teammates.len() + 1);
            work.sections.resize(members, None);
        });
        let mut shuffled: Vec<_> = (0..works.len()).collect();
        shuffled.sort_by_key(|&work| &works[work].token);
        let places = works.iter().enumerate();
        let owned = places.flat_map(|(index, work)| work.owners.iter().map(move |key| (key.clone(), index)));
        let by_owner = owned.into_group_map();
        Self { works, shuffled, by_owner, ..Self::default() }
    }

    pub fn restate(&mut self, index: usize, row: &Row, reviews: &Reviews) {
        let work = &mut self.works[index];
        (work.state, work.score) = (state_of(row, reviews.open_request(&row.owners).is_some()), row.score);
        work.given.iter().for_each(|item| *self.holders.entry(item.clone()).or_insert(1) -= 1);
        work.given = reviews.assessment(&row.owners).given;
        work.given.iter().for_each(|item| *self.holders.entry(item.clone()).or_insert(0) += 1);
    }

    /// A hand-in that came after the sharing out goes to the same reviewer in every copy.
    pub fn apply_shares(&mut self, shares: Option<&Shares>) {
        self.reviewers = shares.iter().flat_map(|shares| shares.keys().cloned()).collect();
        let shares = shares.into_iter().flatten();
        let dealt = shares.flat_map(|(reviewer, people)| people.iter().map(move |key| (key, reviewer)));
        let reviewer_of: HashMap<_, _> = dealt.collect();
        for work in &mut self.works {
            let by_lot = || {
                let lot = usize::from_str_radix(&work.token[..6], 16).ok()?;
                self.reviewers.get(lot.checked_rem(self.reviewers.len())?)
            };
            let named = work.owners.iter().find_map(|person| reviewer_of.get(person).copied());
            work.share = named.or_else(by_lot).cloned().unwrap_or_default();
        }
    }

    /// In turn, so that each gets as many that are yet to be reviewed.
    pub fn deal(&self, reviewers: &[String]) -> Shares {
        let mut order = self.shuffled.clone();
        order.sort_by_key(|&work| self.works[work].state == ReviewState::Done);
        let mut shares: Shares = reviewers.iter().map(|name| (name.clone(), Vec::new())).collect();
        for (work, name) in order.into_iter().zip(reviewers.iter().cycle()) {
            shares.entry(name.clone()).or_default().extend(self.works[work].owners.iter().cloned());
        }
        shares
    }

    pub fn with_token(&self, token: &str) -> Option<usize> {
        self.works.iter().position(|work| work.token == token)
    }

    pub fn with_owner(&self, person: &str) -> Option<usize> {
        self.all_with_owner(person).first().copied()
    }

    pub fn all_with_owner(&self, person: &str) -> &[usize] {
        self.by_owner.get(person).map_or(&[], Vec::as_slice)
    }

    pub fn shares_no_owner(&self, work: usize) -> bool {
        self.works[work].owners.iter().all(|owner| self.all_with_owner(owner).len() == 1)
    }
}
