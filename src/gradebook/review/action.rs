//! The stored form of a review. Every later release must read it.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::anchor::Anchor;
use base::digest;

pub const FORMAT: u32 = 1;

/// One click or key. It is undone as a whole.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Action {
    pub id: String,
    pub author: String,
    pub time: Timestamp,
    /// The id of the action that it takes back.
    pub undoes: Option<String>,
    /// The id of the undone action that it does again.
    pub redoes: Option<String>,
    #[serde(default, rename = "change", skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<Change>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Change {
    pub subject: SubjectPath,
    /// The actions whose word on the subject its author saw.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub replaces: Vec<String>,
    /// `None` removes the subject.
    pub to: Option<Value>,
}

impl Change {
    /// Puts in it the keys that its people have now.
    pub(crate) fn follow(&mut self, merges: &crate::Merges) {
        let steps: Vec<_> = self.subject.0.split('/').collect();
        self.subject = match steps[..] {
            ["pair", one, other] => SubjectPath::pair(merges.current(one), merges.current(other)),
            [kind @ ("score" | "placement" | "doubt" | "ruling"), person, ref rest @ ..] => {
                SubjectPath([&[kind, merges.current(person)], rest].concat().join("/"))
            }
            _ => self.subject.clone(),
        };
        if let Some(Value::Shares(shares)) = &mut self.to {
            shares.values_mut().flatten().for_each(|key| *key = merges.current(key).to_owned());
        }
    }
}

/// What a change is about, as a path. A hand-in is named by its owner's key.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SubjectPath(pub String);

impl SubjectPath {
    pub fn item(id: &str) -> Self {
        Self(format!("item/{id}"))
    }

    pub fn item_order() -> Self {
        Self("item-order".into())
    }

    pub fn score(person: &str) -> Self {
        Self(format!("score/{person}"))
    }

    pub fn comment(id: &str) -> Self {
        Self(format!("comment/{id}"))
    }

    pub fn placement(person: &str, id: &str) -> Self {
        Self(format!("placement/{person}/{id}"))
    }

    pub fn pair(one: &str, other: &str) -> Self {
        Self(format!("pair/{}/{}", one.min(other), one.max(other)))
    }

    pub fn shares() -> Self {
        Self("shares".into())
    }

    /// `version` tells one submission of theirs from another.
    pub fn own_doubt(person: &str, cause: &str, version: &str) -> Self {
        Self(format!("{}{}", Self::doubts_of(person).0, doubt_id(cause, version)))
    }

    pub fn shared_doubt(cause: &str, part: &str) -> Self {
        Self(format!("{}{}", Self::doubts_of_class().0, doubt_id(cause, part)))
    }

    pub fn doubts_of(person: &str) -> Self {
        Self(format!("doubt/{person}/"))
    }

    pub(super) fn doubts_of_class() -> Self {
        Self("class-doubt/".into())
    }

    /// The first step of its path.
    pub fn kind(&self) -> &str {
        self.0.split('/').next().unwrap_or_default()
    }

    pub fn id(&self) -> &str {
        self.0.rsplit('/').next().unwrap_or_default()
    }

    /// The keys of those whom it is about.
    pub fn people(&self) -> impl Iterator<Item = &str> {
        let most = match self.kind() {
            "pair" => usize::MAX,
            "score" | "placement" | "doubt" | "ruling" => 1,
            _ => 0,
        };
        self.0.split('/').skip(1).take(most)
    }

    /// Of a score or a placement.
    pub fn person(&self) -> Option<&str> {
        self.people().next().filter(|_| matches!(self.kind(), "score" | "placement"))
    }
}

fn doubt_id(cause: &str, about: &str) -> String {
    digest::of_parts([cause, about])[..16].into()
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Value {
    Item(Item),
    /// The ids of the items. Those that it lacks come last.
    Order(Vec<String>),
    Score(Score),
    Comment(Comment),
    Placement(Placement),
    Pair(PairRuling),
    Shares(Shares),
    /// The cause of a doubt that holds the mark no more.
    Settled(String),
    Ruling(Box<crate::Ruling>),
}

/// A line of the rubric.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Item {
    pub text: String,
    /// The points that it takes off. Below zero, it gives points.
    pub cost: f64,
    /// The rule whose penalty bounds it.
    pub rule: Option<String>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Score {
    pub items: BTreeSet<String>,
    /// The digest of the hand-in whose review is finished.
    pub done: Option<String>,
    /// Those that awaited a person then.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub rules: BTreeSet<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Comment {
    pub text: String,
    /// The points that it takes off wherever it is placed, as an item's do.
    pub cost: Option<f64>,
    pub rule: Option<String>,
}

/// One use of a comment.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Placement {
    pub comment: String,
    /// The digest of the hand-in that it was written on.
    pub version: String,
    /// The key of the mistake that it is about.
    pub mistake: Option<String>,
    pub at: Option<Anchor>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PairRuling {
    Cleared,
    Referred,
}

/// For each reviewer, the people whom they review.
pub type Shares = BTreeMap<String, Vec<String>>;

impl Value {
    /// Two reviewers who gave the same items agree, even if only one of them finished.
    pub fn agree(one: Option<&Self>, other: Option<&Self>) -> bool {
        match (one, other) {
            (Some(Self::Score(one)), Some(Self::Score(other))) => one.items == other.items,
            // It moves no mark, so either will do.
            (Some(Self::Order(_)), Some(Self::Order(_))) => true,
            _ => one == other,
        }
    }
}
