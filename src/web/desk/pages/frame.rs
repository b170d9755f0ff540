//! What every page of the desk has around it.

use serde::Serialize;

use crate::desk::address::View;
use crate::desk::assignment::Assignment;
use crate::desk::mask::Mask;
use crate::desk::queue::{Reviewer, State};
use crate::desk::state::Desk;

/// One assignment, as one reviewer sees it.
#[derive(Clone, Copy)]
pub struct Viewing<'d> {
    pub assignment: &'d Assignment,
    pub reviewer: &'d Reviewer,
}

#[derive(Default, Serialize)]
pub struct Frame<'d> {
    is_term: bool,
    /// Empty on the term's own page.
    assignment: &'d str,
    /// The page's own address, where another led to it.
    here: String,
    tabs: Vec<Tab>,
    done: usize,
    total: usize,
    has_share: bool,
    sees_everyone: bool,
    reviewer: &'d str,
    hides_names: bool,
    trouble: Option<&'d str>,
}

#[derive(Serialize)]
struct Tab {
    name: String,
    link: String,
    count: usize,
    is_current: bool,
    is_urgent: bool,
}

/// A hand-in, in a list.
#[derive(Serialize)]
pub struct Named {
    pub name: String,
    pub link: String,
    pub state: State,
}

impl Viewing<'_> {
    pub fn named(self, work: usize) -> Named {
        let own = &self.assignment.queue.works[work];
        Named {
            name: own.label(self.reviewer),
            link: self.assignment.address_of(work).link(),
            state: own.state,
        }
    }

    pub fn mask(self, works: impl IntoIterator<Item = usize>) -> Mask {
        let Assignment { roll, queue, .. } = self.assignment;
        let hidden = works.into_iter().filter(|_| self.reviewer.hides_names);
        Mask::of(hidden.flat_map(|work| roll.names_in_team(queue.works[work].row)))
    }
}

impl<'d> Frame<'d> {
    pub fn of_term(desk: &'d Desk) -> Self {
        Self {
            is_term: desk.is_term,
            here: "./".into(),
            sees_everyone: desk.reviewer.sees_everyone,
            reviewer: &desk.reviewer.name,
            hides_names: desk.reviewer.hides_names,
            trouble: desk.trouble.as_deref(),
            ..Self::default()
        }
    }

    pub fn of(
        desk: &'d Desk,
        Viewing { assignment, reviewer }: Viewing<'d>,
        current: View,
        of: &str,
    ) -> Self {
        let (queue, order) = (&assignment.queue, assignment.queue.order(reviewer));
        let tabs = [
            (View::Queue, t!("desk.students"), queue.works.len()),
            (View::Mistakes, t!("desk.mistakes"), assignment.groups.len()),
            (View::Pairs, t!("page.similar"), assignment.alike.total),
            (View::Disputes, t!("desk.disputes"), assignment.disputes.len()),
        ];
        let is_shown =
            |(view, _, count): &(View, _, usize)| *view != View::Disputes || *count > 0 || *view == current;
        let tab = |(view, name, count)| Tab {
            name,
            link: assignment.address(view, "").link(),
            count,
            is_current: view == current,
            is_urgent: view == View::Disputes && count > 0,
        };
        Self {
            assignment: &assignment.place.name,
            here: assignment.address(current, of).link(),
            tabs: tabs.into_iter().filter(is_shown).map(tab).collect(),
            done: queue.done_among(&order),
            total: order.len(),
            has_share: queue.share_of(reviewer).is_some(),
            ..Self::of_term(desk)
        }
    }
}
