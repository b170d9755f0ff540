//! The formats of one grading's report.

use anyhow::Result;

use super::json::{ReportJson, json};
use super::words::ReportView;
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
    pub fn render(self, view: &ReportView) -> Result<String> {
        match self {
            Self::Text => Ok(text::render(view)),
            Self::Json => json(&ReportJson::new(view.report, view.lang)),
            Self::Github => Ok(github::render(view)),
            Self::Junit => junit::render(view.report, view.lang),
            Self::Markdown => Ok(markdown::render(view)),
            Self::Gradescope => json(&gradescope::results(view.report, view.lang)),
        }
    }
}
