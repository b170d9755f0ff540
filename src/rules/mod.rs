//! The rules of an exercise: what the source must and must not hold, and how it treats memory.

mod source;
mod valgrind;

use serde::{Deserialize, Serialize};

pub use valgrind::check as check_memory;

use crate::course::{Check, Rule, Settings};
use crate::language::Language;
use crate::submission::{Location, Plan};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Pass,
    Fail,
    /// It could not be checked. It is never taken for passed.
    Skipped,
    /// It is left for a person.
    Review,
}

impl Status {
    pub fn label(self) -> String {
        match self {
            Self::Pass => t!("verdict.pass"),
            Self::Fail => t!("rule.fail"),
            Self::Skipped => t!("rule.skipped"),
            Self::Review => t!("rule.review"),
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Finding {
    pub status: Status,
    pub message: String,
    #[serde(flatten)]
    pub location: Option<Location>,
}

impl Finding {
    fn pass(message: String) -> Self {
        Self { status: Status::Pass, message, location: None }
    }

    fn fail(message: String, location: Location) -> Self {
        Self { status: Status::Fail, message: format!("{location}: {message}"), location: Some(location) }
    }

    pub fn skipped(reason: String) -> Self {
        Self { status: Status::Skipped, message: reason, location: None }
    }
}

/// Why the rule cannot be held against this program, if it cannot.
pub fn reason_to_skip(rule: &Rule, plan: &Plan, settings: &Settings, by_function: bool) -> Option<String> {
    let Some(language) = plan.language() else {
        return (rule.check != Check::Review || plan.kind != crate::submission::Kind::Other)
            .then(|| t!("rule.no-source"));
    };
    if let Some(wanted) = rule.language.filter(|&wanted| wanted != language) {
        return Some(t!("rule.other-language", language = wanted.name()));
    }
    let is_marked = |name: &String| settings.functions.iter().any(|function| function.name == *name);
    if !by_function && rule.within.iter().any(is_marked) {
        return Some(t!("rule.whole-program"));
    }
    let is_native = matches!(language, Language::C | Language::Cpp | Language::Rust);
    (matches!(rule.check, Check::Valgrind | Check::Allocates) && !is_native).then(|| t!("rule.not-native"))
}

/// Every kind of rule but valgrind's, which needs the built program.
pub fn check_source(rule: &Rule, plan: &Plan) -> Finding {
    let mut finding = match rule.check {
        Check::Review => {
            return Finding {
                status: Status::Review,
                message: rule.text().map_or_else(|| t!("rule.for-a-person"), String::from),
                location: None,
            };
        }
        _ => source::check(rule, plan),
    };
    if let Some(text) = rule.text().filter(|_| finding.status == Status::Fail) {
        finding.message = format!("{} {text}", finding.message);
    }
    finding
}

impl Plan {
    /// For a broken rule that has no one line: something is missing from the program.
    fn first_line(&self) -> Location {
        Location { file: self.entry.clone(), line: 1 }
    }
}
