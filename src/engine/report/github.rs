//! GitHub Actions: the text report, annotations on the student's lines, and the step's summary.

use std::io::Write;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};

use super::explain::plain_text;
use super::words::{ReportView, conclusion, not_run};
use super::{markdown, text};
use base::finding::Location;

/// GitHub shows no more of one level for a step.
const MOST_ANNOTATIONS: usize = 10;

pub fn under_actions() -> bool {
    std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true")
}

fn escape(message: &str) -> String {
    message.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn escape_property(value: &str) -> String {
    escape(&base::text::visible(value)).replace(':', "%3A").replace(',', "%2C")
}

/// GitHub wants paths from the repository's root.
fn in_repository(path: &Path) -> PathBuf {
    let workspace =
        std::env::var_os("GITHUB_WORKSPACE").and_then(|workspace| Path::new(&workspace).canonicalize().ok());
    let inside = workspace
        .and_then(|workspace| Some(path.canonicalize().ok()?.strip_prefix(workspace).ok()?.to_owned()));
    inside.unwrap_or_else(|| path.components().filter(|part| *part != Component::CurDir).collect())
}

pub fn render(view: &ReportView) -> String {
    let ReportView { report, lang, .. } = *view;
    let first_line = report.main_file.clone().map(|file| Location::new(&file, "", 1));
    let annotate = |title: String, location: Option<&Location>, message: String| {
        let place = view.folder.as_ref().zip(location.or(first_line.as_ref())).map(|(folder, location)| {
            let file = escape_property(&in_repository(&folder.join(&location.file)).to_string_lossy());
            format!(",file={file},line={}", location.cell.map_or(location.line, |_| 1))
        });
        let (title, place) = (escape_property(&title), place.unwrap_or_default());
        format!("::error title={title}{place}::{}\n", escape(message.trim_end()))
    };
    let build = report.build_failures().into_iter().map(|(program, failure)| {
        let message = format!("{}\n{}", failure.message.words(lang), failure.output);
        annotate(not_run(program, lang), failure.location.as_ref(), message)
    });
    let rules = report.broken_rules().map(|rule| {
        annotate(rule.name.clone(), rule.finding.location.as_ref(), rule.finding.message.words(lang))
    });
    let mistakes = report.mistakes().into_iter().map(|mistake| {
        let location = mistake.example.evidence().and_then(|evidence| evidence.location.as_ref());
        let (message, details) = (mistake.example.message().words(lang), plain_text(&mistake.lines(lang)));
        annotate(mistake.title(lang), location, format!("{message}\n{details}"))
    });
    let annotations: String = build.chain(rules).chain(mistakes).take(MOST_ANNOTATIONS).collect();
    let conclusion = escape(&conclusion(report, lang));
    format!("{annotations}::notice title=gabarito::{conclusion}\n{}", text::render(view))
}

/// Does nothing outside Actions.
pub fn append_summary(view: &ReportView) -> Result<()> {
    let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) else {
        return Ok(());
    };
    let file = std::fs::File::options().create(true).append(true).open(&path);
    let mut file = file.context("cannot open GITHUB_STEP_SUMMARY")?;
    // The limit is on the whole file, and an earlier run in this step may have used some of it.
    let room = markdown::MOST_BYTES.saturating_sub(file.metadata()?.len() as usize);
    Ok(file.write_all(markdown::within(view, room).as_bytes())?)
}
