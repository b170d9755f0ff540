//! The formats of one grading's report.

use anyhow::Result;

use super::json::{ReportJson, json};
use super::words::Graded;
use super::{github, gradescope, junit, markdown, text};

#[derive(Debug, Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
    Github,
    Junit,
    Markdown,
    Gradescope,
}

impl Format {
    /// Text has colour codes, which the stream that prints it strips where they do not belong.
    pub fn render(self, graded: &Graded) -> Result<String> {
        match self {
            Self::Text => Ok(text::render(graded)),
            Self::Json => json(&ReportJson::from(graded.report)),
            Self::Github => Ok(github::render(graded)),
            Self::Junit => junit::render(graded.report),
            Self::Markdown => Ok(markdown::render(graded)),
            Self::Gradescope => json(&gradescope::results(graded.report)),
        }
    }
}
