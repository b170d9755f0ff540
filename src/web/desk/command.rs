//! What a page may ask for. Each value comes as a form's text.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use base::messages::{Lang, Message};
use gradebook::number_in;
use gradebook::review::{PairRuling, SubjectPath};

pub const LONGEST_COMMENT: usize = 4000;
pub const LONGEST_LINE: usize = 200;

/// Why a command is not carried out. It is put into the reviewer's language when it is answered.
#[derive(Debug, thiserror::Error)]
#[error("{}", .0.words(Lang::En))]
pub struct Refusal(pub Message);

/// What was asked for is not there, or not for this reviewer.
#[derive(Debug, thiserror::Error)]
#[error("not in these results")]
pub struct Gone;

pub fn outdated() -> Refusal {
    Refusal(say!("desk.outdated-page"))
}

#[derive(Deserialize)]
pub struct Request {
    #[serde(default)]
    pub assignment: String,
    /// The token of the hand-in on the page.
    #[serde(default)]
    pub student: String,
    /// What the page had of the subject that the command replaces.
    #[serde(default)]
    pub seen: String,
    #[serde(flatten)]
    pub command: Command,
}

#[derive(Deserialize)]
pub struct ItemFields {
    /// The id of the one to edit.
    #[serde(default)]
    pub item: String,
    pub text: String,
    pub cost: String,
    #[serde(default)]
    pub rule: String,
}

/// With no `cost`, it carries no points.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Wording {
    pub text: String,
    pub cost: String,
    pub rule: String,
}

/// With a `mistake`, it goes to all who made it; with a `line`, to that line; else to the whole hand-in.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct CommentFields {
    #[serde(flatten)]
    pub wording: Wording,
    /// The digest of the submission that it was written on.
    pub version: String,
    /// Its token.
    pub file: String,
    pub line: String,
    pub mistake: String,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Up,
    Down,
}

/// An undo or a redo names the `action` that its page offered. The `side` that settles a disagreement is the id of the action whose word is kept.
#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "kebab-case")]
pub enum Command {
    Give {
        item: String,
    },
    Withdraw {
        item: String,
    },
    Finish,
    Reopen,
    AddItem(ItemFields),
    EditItem(ItemFields),
    RemoveItem {
        item: String,
    },
    MoveItem {
        item: String,
        way: Direction,
    },
    Comment(CommentFields),
    EditComment {
        comment: String,
        #[serde(flatten)]
        wording: Wording,
    },
    TakeBack {
        placement: SubjectPath,
    },
    RuleOnPair {
        pair: SubjectPath,
        ruling: Option<PairRuling>,
    },
    Share {
        names: String,
    },
    Settle {
        subject: SubjectPath,
        side: String,
    },
    Undo {
        action: Option<String>,
    },
    Redo {
        action: Option<String>,
    },
}

pub fn text_within(text: &str, longest: usize) -> Result<String> {
    let text = base::text::clean(text.as_bytes()).trim().to_owned();
    ensure!(!text.is_empty(), Refusal(say!("desk.needs-text")));
    ensure!(text.chars().count() <= longest, Refusal(say!("desk.too-long", limit = longest)));
    Ok(text)
}

/// The points that an item takes off, to a hundredth. Some write a deduction as 1 and some as -1, so only a `+`
/// gives points.
pub fn cost_within(written: &str, most: f64) -> Result<f64> {
    let points =
        number_in(written.trim().trim_start_matches('−')).map(f64::abs).filter(|points| *points <= most);
    let points =
        (points.with_context(|| Refusal(say!("desk.bad-points", most = most)))? * 100.0).round() / 100.0;
    Ok(if written.trim().starts_with('+') { 0.0 - points } else { points })
}
