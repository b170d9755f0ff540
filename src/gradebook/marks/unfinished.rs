//! A student's own row, while their review is not finished.

use anyhow::Result;

use super::{Awaited, Own, ReviewState, Roll, Row, Setting};
use crate::Policy;
use crate::review::Reviews;

impl Roll {
    /// It has nothing of a review that is under way, and all of the last one that was finished.
    pub(crate) fn row_for_student<'a>(
        &self,
        place: usize,
        own: &Own<'a>,
        policy: &Policy,
        setting: &Setting,
        reviews: &Reviews,
    ) -> Result<Row<'a>> {
        let real = self.row_with(place, own, policy, setting, reviews, |team| reviews.rulings(team))?;
        let requested = reviews.open_request(&real.owners).map(|request| request.since);
        let asked = [requested, reviews.open_appeal(&real.owners)].into_iter().flatten();
        let mut breaks = Vec::from_iter(asked);
        if real.review_state == ReviewState::Done && breaks.is_empty() {
            return Ok(real);
        }
        let received = own.handins.iter().flat_map(|(_, handin)| &handin.received);
        breaks.extend(received.filter_map(|received| received.changed_after_review));
        let finished = |team: &[String]| reviews.finished_rulings(team, &breaks);
        let mut row = self.row_with(place, own, policy, setting, reviews, finished)?;
        if real.awaits.contains(&Awaited::Review) && !row.awaits.contains(&Awaited::Review) {
            row.mark.provisional = true;
            row.mark.awaits.insert(0, Awaited::Review);
            row.mark.remarks.push(say!("await.under-way"));
        }
        Ok(row)
    }
}
