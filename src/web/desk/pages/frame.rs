//! What every page of the desk has around it.

use minijinja::value::Serde;
use minijinja::{Value, context};

use crate::desk::address::View;
use crate::desk::assignment::Assignment;
use crate::desk::mask::Mask;
use crate::desk::queue::Reviewer;
use crate::desk::state::State;

/// One assignment, as one reviewer sees it.
#[derive(Clone, Copy)]
pub struct Viewing<'d> {
    pub assignment: &'d Assignment,
    pub reviewer: &'d Reviewer,
}

impl Viewing<'_> {
    /// A hand-in, in a list.
    pub fn named(self, work: usize) -> Value {
        let (own, link) = (&self.assignment.queue.works[work], self.assignment.address_of(work).link());
        context! { name => own.label(self.reviewer), link, state => Serde(own.state) }
    }

    pub fn mask(self, works: impl IntoIterator<Item = usize>) -> Mask {
        let Assignment { roll, queue, .. } = self.assignment;
        let hidden = works.into_iter().filter(|_| self.reviewer.hides_names);
        Mask::of(hidden.flat_map(|work| roll.names_in_team(queue.works[work].row)))
    }
}

pub fn of_term(State { is_term, reviewer, trouble, .. }: &State) -> Value {
    context! {
        is_term => *is_term, assignment => "", here => "./", tabs => Vec::<Value>::new(), has_share => false,
        reviewer => &reviewer.name,
        sees_everyone => reviewer.sees_everyone,
        hides_names => reviewer.hides_names,
        trouble,
    }
}

pub fn of(desk: &State, Viewing { assignment, reviewer }: Viewing, current: View, of: &str) -> Value {
    let (queue, order) = (&assignment.queue, assignment.queue.order(reviewer));
    let tabs = [
        (View::Queue, queue.works.len()),
        (View::Mistakes, assignment.groups.len()),
        (View::Pairs, assignment.alike.total),
        (View::Disputes, assignment.disputes.len()),
    ];
    let tab = |(view, count): (View, usize)| {
        context! { view => Serde(view), link => assignment.address(view, "").link(), count, is_current => view == current }
    };
    context! {
        assignment => &assignment.folder.name,
        // The page's own address, where another led to it.
        here => assignment.address(current, of).link(),
        tabs => tabs.map(tab),
        done => queue.done_among(&order),
        total => order.len(),
        has_share => queue.share_of(reviewer).is_some(),
        ..of_term(desk)
    }
}
