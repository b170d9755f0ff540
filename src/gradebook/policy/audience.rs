//! Who is marked in one folder, where some sections have their own.

use serde::{Deserialize, Serialize};

use super::keys::AssignmentKeys;
use crate::person::plain;

#[derive(Clone, Serialize, Deserialize)]
pub enum Audience {
    AllBut(Vec<Apart>),
    Only(Apart),
}

/// A section that is marked in a folder of its own.
#[derive(Clone, Serialize, Deserialize)]
pub struct Apart {
    section: String,
    has_own_handins: bool,
}

impl Default for Audience {
    fn default() -> Self {
        Self::AllBut(Vec::new())
    }
}

impl Audience {
    pub fn of(keys: &AssignmentKeys, section: Option<&String>) -> Self {
        let apart = |name: &String| Apart {
            section: plain(name),
            has_own_handins: keys.section[name].handins.is_some() || keys.is_served(),
        };
        match section {
            Some(name) => Self::Only(apart(name)),
            None => Self::AllBut(keys.sections_apart().map(|(name, _)| apart(name)).collect()),
        }
    }

    pub fn is_split(&self) -> bool {
        !matches!(self, Self::AllBut(others) if others.is_empty())
    }

    /// Work that was handed in with another section is marked there, since its own section's folder never sees it.
    pub fn includes(&self, section: Option<&str>, has_handin: bool) -> bool {
        let is_theirs = |apart: &Apart| section.is_some_and(|section| plain(section) == apart.section);
        let is_guest = |apart: &Apart| has_handin && apart.has_own_handins;
        match self {
            Self::Only(own) => is_theirs(own) || is_guest(own),
            Self::AllBut(others) => others.iter().find(|apart| is_theirs(apart)).is_none_or(is_guest),
        }
    }
}
