//! Which page is wanted, as the query of its address.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum View {
    /// A term's assignments, or the first hand-in to review.
    #[default]
    Start,
    Student,
    /// As the student will see it.
    Feedback,
    Queue,
    Mistakes,
    Pairs,
    Disputes,
    /// Earlier comments that hold `find`.
    Suggestions,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Address {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub assignment: String,
    pub view: View,
    /// A hand-in's token, or a pair's.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub of: String,
    #[serde(skip_serializing)]
    pub find: String,
}

impl Address {
    pub fn link(&self) -> String {
        format!("?{}", serde_urlencoded::to_string(self).expect("a few plain fields"))
    }
}
