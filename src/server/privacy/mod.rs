//! One student's data: giving it to them, and erasing it.
//!
//! `tables.rs` finds their rows in any table, by its columns. The gradebook's `erasing` does the results folder.

mod erasing;
mod erasure;
mod exporting;
mod pages;
mod tables;

use std::num::NonZeroU32;

use anyhow::{Result, bail};
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use itertools::Itertools;

use crate::folder::Folder;
use crate::limits::EXPORTS_AN_HOUR;
use base::text;
pub(crate) use erasing::{finish_at_start, watch};
pub use erasure::Erasure;
pub use exporting::export;
use gradebook::{Merges, Person, Register, plain};
pub(crate) use pages::routes;
pub use tables::impersonal_tables;

pub(crate) const TEMPLATES: &[(&str, &str)] = &templates!("privacy/" from "": "data.html", "erased.html");

/// How often each student has asked for their own data.
pub struct Exports(DefaultKeyedRateLimiter<String>);

impl Default for Exports {
    fn default() -> Self {
        Self(RateLimiter::keyed(Quota::per_hour(NonZeroU32::new(EXPORTS_AN_HOUR).unwrap_or(NonZeroU32::MIN))))
    }
}

/// The account into which this one was merged, or else itself.
fn current_of<'p>(person: &'p Person, everyone: &'p [Person], merges: &Merges) -> &'p Person {
    everyone.iter().find(|own| own.key == merges.current(&person.key)).unwrap_or(person)
}

/// Among all whom the results have known, even those who have left the roster.
fn one_called(folder: &Folder, name: &str) -> Result<Person> {
    let (everyone, shown) = (Register::load(&folder.out)?.everyone(), text::visible(name));
    let is_it = |own: &String| plain(own) == plain(name);
    let ways: [&dyn Fn(&&Person) -> bool; 3] =
        [&|own| own.ids.iter().any(is_it), &|own| is_it(&own.name), &|own| own.key == name];
    // Someone who has left may have had an id that is now another's, and then only their keys tell them apart.
    let by_key = name.strip_prefix("key:").and_then(|key| everyone.iter().find(|own| own.key == key));
    let found =
        ways.iter().map(|fits| everyone.iter().filter(fits).collect_vec()).find(|all| !all.is_empty());
    let merges = Merges::load(&folder.out)?;
    let staying = |own| current_of(own, &everyone, &merges);
    let found = found.map(|all| all.into_iter().map(staying).unique_by(|own| &own.key).collect_vec());
    match (by_key.map(staying), found.as_deref()) {
        (Some(only), _) | (None, Some(&[only])) => Ok(only.clone()),
        (None, Some(several)) => {
            let choices = several.iter().map(|own| format!("key:{} for {}", own.key, own.name));
            bail!("several students go by `{shown}`; write {}", text::listed(choices))
        }
        (None, None) => {
            let nearest = text::suggestion(name, everyone.iter().map(|own| &*own.name));
            bail!("the server keeps nothing about a student `{shown}`{nearest}")
        }
    }
}
