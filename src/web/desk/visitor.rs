//! Who is asking. It comes with each request, and the desk keeps none of it.

use std::collections::HashMap;
use std::ops::Not;

use serde::{Deserialize, Serialize};

use super::address::{Address, query_of};
use base::messages::Lang;
use base::text;
use gradebook::plain;

const LONGEST_NAME: usize = 60;

pub struct Visitor {
    /// The person who is signed in. On a laptop there is none, and each request names its own reviewer.
    pub name: Option<String>,
    pub lang: Lang,
    /// Whoever is held to these sees and changes nothing of other students.
    pub sections: Option<Vec<String>>,
    /// A link back to the server's pages.
    pub home: Option<String>,
    /// By a student's key: who else has taken their request. Only that one may finish its review.
    pub held_by_others: HashMap<String, String>,
}

/// What one tab has chosen. Its address holds them, and so does each link on its pages.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    #[serde(rename = "as")]
    pub name: Option<String>,
    pub lang: Option<Lang>,
    #[serde(rename = "hide", skip_serializing_if = "Not::not")]
    pub hides_names: bool,
    /// And not only their own share.
    #[serde(rename = "everyone", skip_serializing_if = "Not::not")]
    pub sees_everyone: bool,
}

pub struct Reviewer {
    pub name: String,
    pub lang: Lang,
    pub is_signed_in: bool,
    /// As [`plain`] spells them.
    pub sections: Option<Vec<String>>,
    pub home: Option<String>,
    pub held_by_others: HashMap<String, String>,
    pub preferences: Preferences,
}

impl Preferences {
    pub fn query_for(&self, address: &Address) -> String {
        let (own, page) = (query_of(self), query_of(address));
        if own.is_empty() { format!("?{page}") } else { format!("?{own}&{page}") }
    }
}

impl Reviewer {
    pub fn of(visitor: &Visitor, mut preferences: Preferences) -> Self {
        let chosen = preferences.name.take().filter(|name| visitor.name.is_none() && !name.trim().is_empty());
        preferences.name = chosen.map(|name| text::brief(name.trim(), LONGEST_NAME));
        Self {
            name: visitor.name.clone().or(preferences.name.clone()).unwrap_or("reviewer".into()),
            lang: preferences.lang.unwrap_or(visitor.lang),
            is_signed_in: visitor.name.is_some(),
            sections: visitor.sections.as_ref().map(|all| all.iter().map(|name| plain(name)).collect()),
            home: visitor.home.clone(),
            held_by_others: visitor.held_by_others.clone(),
            preferences,
        }
    }

    pub fn hides_names(&self) -> bool {
        self.preferences.hides_names
    }

    pub fn is_held_to_sections(&self) -> bool {
        self.sections.is_some()
    }

    pub fn link(&self, address: &Address) -> String {
        self.preferences.query_for(address)
    }

    /// An error about the folder may name any student.
    pub fn told_of(&self, cause: String) -> String {
        if self.is_held_to_sections() { words!(self.lang, "desk.ask-the-teacher") } else { cause }
    }
}
