//! Why a test failed, or could not be run. A test that passes has no finding.

use regex::regex;
use serde::{Deserialize, Serialize};

use super::cause::{Cause, Verdict};
use super::doubt::Doubt;
use super::evidence::{Evidence, Location, Output, Panel};
use crate::digest;
use crate::fault::{Fault, Unusable};
use crate::messages::{Lang, Message};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Finding {
    pub verdict: Verdict,
    pub cause: Cause,
    /// The output that is wrong, when one is to blame.
    pub output: Option<Output>,
    pub message: Message,
    /// The part of the case's points that a checker still gives.
    pub credit: f64,
    /// Dropped from a hidden case, and where another case shows the same mistake.
    pub evidence: Option<Box<Evidence>>,
    /// A digest of what the run gave, to tell when a whole class fails alike.
    pub symptom: String,
    /// The failure may be no mistake of the student's.
    #[serde(default)]
    pub doubt: Option<Box<Doubt>>,
}

impl Finding {
    pub fn new(cause: Cause, message: Message) -> Self {
        let (verdict, symptom) = (cause.verdict(), String::new());
        Self { verdict, cause, output: None, message, credit: 0.0, evidence: None, symptom, doubt: None }
    }

    /// For one that is shown as a mistake of its own, with nothing below its message.
    pub fn with_blank_evidence(cause: Cause, message: Message) -> Self {
        Self { evidence: Some(Box::default()), ..Self::new(cause, message) }
    }

    /// What would be a student's mistake is the course's fault when the reference makes it.
    pub fn in_reference(&self) -> Fault {
        let panel = self.evidence.as_ref().and_then(|evidence| evidence.panels.last());
        let (message, said) = (self.message.words(Lang::En), panel.map_or("", |panel| &panel.text));
        Fault::course(format!("the reference failed: {message}\n{said}").trim_end())
    }

    /// Its cause, for people.
    pub fn label(&self) -> Message {
        if self.credit > 0.0 { say!("label.part-credit") } else { self.cause.label() }
    }

    pub fn with_symptom(self, part: impl AsRef<[u8]>) -> Self {
        Self { symptom: digest::of_parts([part]), ..self }
    }

    /// Made empty if there is none yet.
    pub fn evidence(&mut self) -> &mut Evidence {
        self.evidence.get_or_insert_default()
    }

    pub fn add_sentence(&mut self, sentence: Message) {
        self.message = std::mem::take(&mut self.message).then(sentence);
    }

    /// Puts first the cause that lies behind what was seen.
    pub fn explain_by(&mut self, cause: Cause) {
        self.message = cause.advice().unwrap_or_default().then(std::mem::take(&mut self.message));
        self.cause = cause;
    }

    /// Says `cause` and its advice in place of what was seen. The verdict stays.
    pub fn replace_cause(&mut self, cause: Cause) {
        self.message = cause.advice().unwrap_or_default();
        self.cause = cause;
    }
}

/// Why a hand-in gave no program. It is the student's result.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct BuildFailure {
    pub cause: Cause,
    pub message: Message,
    /// The compiler's own words, safe to show.
    pub output: String,
    /// All of them, as they came.
    #[serde(skip)]
    pub said: String,
    pub location: Option<Location>,
    /// There was nothing to build.
    pub is_unusable: bool,
    /// The failure may be no mistake of the student's.
    #[serde(default)]
    pub doubt: Option<Box<Doubt>>,
}

impl BuildFailure {
    /// Without the file and line, which differ from one student to the next.
    pub fn first_error(&self) -> Option<String> {
        let error = regex!(r"(?im)(?:\w*error\b|undefined reference|\*\*\*|fatal).*$").find(&self.output);
        error.map(|found| found.as_str()).or(self.output.lines().next()).map(String::from)
    }
}

impl From<Unusable> for BuildFailure {
    fn from(Unusable(message): Unusable) -> Self {
        let (output, said) = Default::default();
        Self {
            cause: Cause::BuildFailed,
            message,
            output,
            said,
            location: None,
            is_unusable: true,
            doubt: None,
        }
    }
}

/// For a case that a failure costs, where others still run.
impl From<&BuildFailure> for Finding {
    fn from(failure: &BuildFailure) -> Self {
        let message =
            if failure.is_unusable { failure.message.clone() } else { say!("build.failed-for-case") };
        let mut finding = Self::new(Cause::BuildFailed, message).with_symptom(&failure.output);
        finding.doubt.clone_from(&failure.doubt);
        let evidence = finding.evidence();
        evidence.location.clone_from(&failure.location);
        if !failure.output.is_empty() {
            evidence.panels.push(Panel { title: say!("panel.compiler"), text: failure.output.clone() });
        }
        finding
    }
}

/// In English, for an error about a program of the teacher's.
impl std::fmt::Display for BuildFailure {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}\n{}", self.message.words(Lang::En), self.output)
    }
}
