//! What every page of the desk has around it.

use minijinja::value::Serde;
use minijinja::{Value, context};

use crate::desk::Desk;
use crate::desk::address::{Address, View, query_of, token_of};
use crate::desk::history;
use crate::desk::viewing::Viewing;
use crate::desk::visitor::{Preferences, Reviewer};
use base::messages::Lang;
use base::parallel::lock;
use gradebook::review::Step;

pub struct Frame<'d> {
    pub desk: &'d Desk,
    pub reviewer: &'d Reviewer,
    /// From before anything was read, so that the page misses no later change.
    version: String,
}

impl<'d> Frame<'d> {
    pub fn new(desk: &'d Desk, reviewer: &'d Reviewer, address: &Address) -> Self {
        let is_class = desk.contents().is_ok_and(|contents| contents.is_class);
        Self { desk, reviewer, version: desk.version(if is_class { "" } else { &address.assignment }) }
    }

    /// For a page that has no assignment to show.
    pub fn alone(&self, here: &Address) -> Value {
        let Self { desk, reviewer, version } = self;
        let with = |change: &dyn Fn(&mut Preferences)| {
            let mut preferences = reviewer.preferences.clone();
            change(&mut preferences);
            preferences.query_for(here)
        };
        let other_lang = if reviewer.lang == Lang::En { Lang::Pt } else { Lang::En };
        let account = if reviewer.is_signed_in { &reviewer.name } else { "" };
        context! {
            version,
            assignment => "",
            tabs => Vec::<Value>::new(),
            has_share => false,
            is_term => desk.contents().is_ok_and(|contents| !contents.is_class),
            // The page's own address, where another led to it.
            here => reviewer.link(here),
            start => reviewer.link(&Address::default()),
            preferences => query_of(&reviewer.preferences),
            // Drafts are kept for one person at one desk, each with the page that it was begun on.
            keeper => token_of([&*desk.root.to_string_lossy(), account]),
            scope => query_of(&Address { show: None, part: String::new(), ..here.clone() }),
            home => &reviewer.home,
            reviewer => &reviewer.name,
            is_signed_in => reviewer.is_signed_in,
            sections => reviewer.sections.as_ref().map(|sections| sections.join(", ").to_uppercase()),
            hides_names => reviewer.hides_names(),
            sees_everyone => reviewer.preferences.sees_everyone,
            toggle_names => with(&|own| own.hides_names ^= true),
            toggle_share => with(&|own| own.sees_everyone ^= true),
            toggle_lang => with(&|own| own.lang = Some(other_lang)),
            trouble => lock(&desk.trouble).clone().map(|cause| reviewer.told_of(cause)),
        }
    }

    pub fn around(&self, viewing: &Viewing, here: &Address) -> Value {
        let (assignment, reviewer) = (viewing.assignment, self.reviewer);
        let tabs = [
            (View::Queue, viewing.visible.len()),
            (View::Mistakes, viewing.groups().count()),
            (View::Pairs, viewing.count_of_pairs()),
            (View::Disputes, viewing.disputes().count()),
        ];
        let tab = |(view, count): (View, usize)| {
            let link = reviewer.link(&assignment.address(view, ""));
            context! { view => Serde(view), link, count, is_current => view == here.view }
        };
        let step = |step: &Step| context! { id => &step.id, what => history::of_step(assignment, step, reviewer.lang) };
        context! {
            assignment => &assignment.folder.name,
            tabs => tabs.map(tab),
            done => viewing.count_done(),
            total => viewing.queue.len(),
            has_share => viewing.share().is_some(),
            undo => assignment.reviews.to_undo(&reviewer.name).map(step),
            redo => assignment.reviews.to_redo(&reviewer.name).map(step),
            ..self.alone(here)
        }
    }
}
