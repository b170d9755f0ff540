//! One `[[assignment]]` as a column of the gradebook: what it counts towards, in each section.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::person::plain;
use crate::policy::AssignmentKeys;

#[derive(Clone, Default, Serialize)]
pub struct Column {
    pub name: String,
    /// `None` where the marks are typed.
    pub exercise: Option<String>,
    #[serde(flatten)]
    pub share: Share,
    /// For those that have a table of their own.
    pub sections: BTreeMap<String, Share>,
    pub deadline: Option<String>,
    /// Those that differ from it.
    pub section_deadlines: BTreeMap<String, String>,
    pub due: bool,
    pub frozen: bool,
    /// `None` if it is not graded yet.
    pub max_score: Option<f64>,
}

#[derive(Clone, Default, Serialize)]
pub struct Share {
    pub weight: f64,
    pub category: Option<String>,
}

impl Column {
    /// Its dates and its maximum are filled in by the gradebook.
    pub(super) fn of(name: &str, keys: &AssignmentKeys) -> Self {
        let share = |own: &AssignmentKeys| Share {
            weight: own.weight.or(keys.weight).map_or(1.0, |weight| weight.0),
            category: own.category.clone().or(keys.category.clone()),
        };
        Self {
            name: name.into(),
            exercise: keys.exercise.clone(),
            share: share(keys),
            sections: keys.section.iter().map(|(section, own)| (section.clone(), share(own))).collect(),
            ..Self::default()
        }
    }

    pub fn share_of(&self, section: Option<&str>) -> &Share {
        let own = self.sections.iter().find(|(name, _)| Some(plain(name)) == section.map(plain));
        own.map_or(&self.share, |(_, share)| share)
    }

    pub(super) fn categories(&self) -> impl Iterator<Item = &str> {
        [&self.share].into_iter().chain(self.sections.values()).filter_map(|share| share.category.as_deref())
    }
}
