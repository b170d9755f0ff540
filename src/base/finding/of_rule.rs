//! Whether a rule was kept.

use serde::{Deserialize, Serialize};

use super::doubt::Doubt;
use super::evidence::Location;
use crate::messages::Message;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RuleStatus {
    Pass,
    Fail,
    /// It could not be checked. It is never taken for passed.
    Skipped,
    /// It is left for a person.
    Review,
}

impl RuleStatus {
    pub fn label(self) -> Message {
        match self {
            Self::Pass => say!("verdict.pass"),
            Self::Fail => say!("rule.fail"),
            Self::Skipped => say!("rule.skipped"),
            Self::Review => say!("rule.review"),
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RuleFinding {
    pub status: RuleStatus,
    pub message: Message,
    pub location: Option<Location>,
    /// Each thing that a linter said.
    pub remarks: Vec<Remark>,
    /// The rule could not tell.
    #[serde(default)]
    pub doubt: Option<Box<Doubt>>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Remark {
    #[serde(flatten)]
    pub location: Location,
    pub message: String,
}

impl RuleFinding {
    fn new(status: RuleStatus, message: Message) -> Self {
        Self { status, message, location: None, remarks: Vec::new(), doubt: None }
    }

    pub fn pass(message: Message) -> Self {
        Self::new(RuleStatus::Pass, message)
    }

    pub fn fail(message: Message, location: Location) -> Self {
        let message = Message::from(format!("{location}:")).then(message);
        Self { location: Some(location), ..Self::new(RuleStatus::Fail, message) }
    }

    /// For a rule that no line of the source breaks.
    pub fn fail_as_a_whole(message: Message) -> Self {
        Self::new(RuleStatus::Fail, message)
    }

    pub fn skipped(reason: Message) -> Self {
        Self::new(RuleStatus::Skipped, reason)
    }

    pub fn review(question: Message) -> Self {
        Self::new(RuleStatus::Review, question)
    }
}
