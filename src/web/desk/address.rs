//! Which page is wanted, as the query of its address.

use serde::{Deserialize, Serialize};

use base::digest;

const TOKEN_LENGTH: usize = 12;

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
}

/// What the widest pane of a student's page holds.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Show {
    /// In the way that suits it best.
    File,
    /// A file's lines, even if it could be rendered.
    Source,
    Case,
    /// Since the submission that was reviewed last.
    Changes,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Address {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub assignment: String,
    pub view: View,
    /// A hand-in's token, or a pair's.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub of: String,
    /// A student's key, in place of `of`.
    pub person: Option<String>,
    pub show: Option<Show>,
    /// The token of the file or the case that is shown.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub part: String,
}

/// What a page's script adds to its address, when it asks for a piece.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Detail {
    /// Words of a comment that is being typed.
    pub find: String,
    /// Which blocks of a file's lines, with commas between them.
    pub blocks: String,
    /// The digest of the submission that `line` is of.
    pub version: String,
    pub line: usize,
}

/// Stands for something in addresses, and tells no name.
pub fn token_of<T: AsRef<[u8]>>(parts: impl IntoIterator<Item = T>) -> String {
    digest::of_parts(parts)[..TOKEN_LENGTH].into()
}

pub fn query_of(fields: &impl Serialize) -> String {
    serde_urlencoded::to_string(fields).expect("a few plain fields")
}

/// Opens a student's work, from the desk's base.
pub fn link_to(assignment: &str, person_key: &str) -> String {
    let (assignment, person) = (assignment.into(), Some(person_key.into()));
    format!("?{}", query_of(&Address { assignment, view: View::Student, person, ..Address::default() }))
}

impl Address {
    pub fn showing(&self, show: Show, part: &str) -> Self {
        Self { show: Some(show), part: part.into(), ..self.clone() }
    }
}
