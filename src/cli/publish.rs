use std::path::PathBuf;

use anyhow::Result;
use itertools::Itertools;
use serde_json::json;

use super::embedded::BUNDLED_COURSE;
use super::{Shared, output, summary};
use base::messages::Lang;
use base::text;
use engine::grade::SCHEMA;
use engine::report::text::{BAD, GOOD, paint};
use engine::report::{self, words::in_words};
use sandbox::{Protection, Runner, SandboxMode};
use server::Folder;
use server::course::{self, Origin, Preview, Request, Signature};

/// Check the course, list the marks that would move, and switch the server to it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gabarito publish --out results --dry-run")]
pub struct Arguments {
    /// The term's file, if it has moved [default: the one that was served or published last]
    file: Option<PathBuf>,
    /// The server's folder
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// List what would change, and publish nothing
    #[arg(long)]
    dry_run: bool,
    /// The reason, which staff see beside the marks that move
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    why: String,
    /// Publish your files even if that undoes what was published on the server's page
    #[arg(long)]
    overwrite: bool,
}

impl Arguments {
    pub fn run(self, shared: &Shared) -> Result<bool> {
        let (as_json, folder) = (shared.wants_json()?, Folder::open(&self.out)?);
        let (term_file, cases) = (self.file.as_deref(), shared.cases.as_deref());
        let request = Request {
            origin: Origin { term_file, cases, lang: shared.lang, bundled: BUNDLED_COURSE },
            signature: (!self.dry_run).then(|| Signature::of_shell(&self.why)),
            overwrites: self.overwrite,
            jobs: shared.jobs(),
            insists: shared.jobs.is_some(),
        };
        let runner = Runner::new(Protection::choose(SandboxMode::Require)?)?;
        let preview = course::publish(&folder, request, runner, || {
            output::note("Waiting for another publishing to end.")
        })?;
        output::warn_all(in_words(&preview.remarks, Lang::En));
        in_words(&preview.problems, Lang::En).into_iter().for_each(|problem| output::problem(&problem));
        output::print(&if as_json { as_json_text(&preview)? } else { as_text(&preview) })?;
        Ok(preview.problems.is_empty())
    }
}

fn as_json_text(preview: &Preview) -> Result<String> {
    report::json(&json!({
        "schema": SCHEMA,
        "published": preview.edition.is_some(),
        "edition": preview.edition,
        "problems": in_words(&preview.problems, Lang::En),
        "warnings": in_words(&preview.remarks, Lang::En),
        "checked": preview.checked,
        "files": preview.files,
        "assignments": preview.assignments,
        "joining": preview.joining,
        "leaving": preview.leaving,
        "moved": preview.moved,
    }))
}

fn as_text(preview: &Preview) -> String {
    let Preview { problems, checked, files, assignments, joining, leaving, moved, edition, .. } = preview;
    let list = |label: &str, names: &[String]| {
        (!names.is_empty()).then(|| format!("{label}: {}", text::listed(names)))
    };
    let whole_list =
        |label: &str, names: &[String]| (!names.is_empty()).then(|| format!("{label}: {}", names.join(", ")));
    let mut lines =
        Vec::from_iter(list("Files that changed", files).into_iter().chain(list("Checked", checked)));
    lines.extend(assignments.iter().map(|change| change.message().words(Lang::En)));
    lines.extend(
        whole_list("Joining the class", joining).into_iter().chain(whole_list("Leaving the class", leaving)),
    );
    for (exercise, moves) in &moved.iter().chunk_by(|own| &own.exercise) {
        lines.push(exercise.clone());
        lines.extend(moves.map(summary::move_line));
    }
    let count = moved.len();
    let last = match edition {
        Some(number) => paint(GOOD.bold(), format!("Published edition {number}. Marks that moved: {count}.")),
        None if problems.is_empty() => {
            format!("Marks that would move: {count}. This was a dry run, so nothing was published.")
        }
        None => paint(
            BAD.bold(),
            format!(
                "NOT PUBLISHED: problems found: {}; the server keeps the edition that it has (exit 1)",
                problems.len()
            ),
        ),
    };
    lines.iter().map(text::visible).chain([last]).map(|line| line + "\n").collect()
}
