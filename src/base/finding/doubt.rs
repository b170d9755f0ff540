//! A finding that a person must settle. It holds the mark until then.

use serde::{Deserialize, Serialize};

use crate::messages::Message;

#[derive(Debug, Clone, PartialEq, Hash, Serialize, Deserialize)]
pub struct Doubt {
    /// A plain name, such as `several-versions` or `missing-package:numpy`. Doubts of one cause are listed and settled
    /// together.
    pub cause: String,
    /// For the teacher, and the same for all whom the cause touches. It names any mend that settles it for good.
    pub question: Message,
    /// What was seen in this hand-in. Its student reads it, so it holds nothing of a hidden case.
    pub reason: Message,
    pub risk: Risk,
}

/// How the mark may be wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Risk {
    TooLow,
    TooHigh,
}

impl Doubt {
    /// Points may have been lost through no mistake of the student's. Full marks need no question.
    pub fn too_low(cause: impl Into<String>, question: Message, reason: Message) -> Self {
        Self { cause: cause.into(), question, reason, risk: Risk::TooLow }
    }

    /// The program needs Windows or its compiler, and may well be right there.
    pub fn of_other_system() -> Self {
        Self::too_low("other-system", say!("doubt.other-system"), say!("doubt.other-system-reason"))
    }

    /// Points may not have been earned. A zero needs no question.
    pub fn too_high(cause: impl Into<String>, question: Message, reason: Message) -> Self {
        Self { cause: cause.into(), question, reason, risk: Risk::TooHigh }
    }
}
