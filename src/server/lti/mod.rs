//! LTI 1.3: signing in from a course of Moodle or Canvas, taking its members as the class, and sending marks back.
//!
//! A teacher registers one of the [`platforms`] and links its [`courses`]. A launch is checked in [`launches`], and
//! [`matching`] finds whose account it opens. One thread, in [`keeping`], fetches members and line items, works out
//! what each student's gradebook should hold ([`wanted`]), and sends the difference ([`sending`]). Every request to a
//! platform goes through [`calling`].

mod calling;
mod claims;
mod courses;
pub mod erased;
mod fetching;
mod keeping;
mod keys;
mod launches;
mod matching;
mod members;
mod pages;
mod platforms;
mod registration;
mod scores;
mod sending;
mod services;
mod settling;
mod tickets;
mod verifying;
mod wanted;

use std::sync::OnceLock;

pub use keeping::resume;
pub use pages::{SCRIPT, STYLES, TEMPLATES, routes};
pub use platforms::Platform;

/// The term's final mark, as the name of a column. No assignment can be called so.
const FINAL: &str = "final";

/// What a running server remembers of platforms. It starts empty, and no thread runs until a course is linked.
#[derive(Default)]
pub struct Lti {
    caller: OnceLock<calling::Caller>,
    access_tokens: services::AccessTokens,
    platform_keys: verifying::KeySets,
    launches: launches::Launches,
    keeper: keeping::Keeper,
}

impl Lti {
    fn caller(&self) -> &calling::Caller {
        self.caller.get_or_init(calling::Caller::new)
    }
}
