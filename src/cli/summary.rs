//! What `class`, `term` and `merge` tell the teacher at the end.

use std::path::Path;

use anyhow::{Result, ensure};
use serde::Serialize;

use super::assignment::Destination;
use super::output;
use base::{files, text};
use engine::report;
use gradebook::results::{FEEDBACK_ZIP, GRADES, HISTORY, INDEX, Move, Published, WORKSHEET};
use gradebook::{Batch, Gradebook, Status};

const ERRORS_SHOWN: usize = 5;

/// The stored results, and what moved since the last ones.
#[derive(Serialize)]
struct WithMoves<'a, T> {
    #[serde(flatten)]
    results: T,
    moved: &'a [Move],
}

pub fn print_json(results: impl Serialize, moved: &[Move]) -> Result<()> {
    output::print(&report::json(&WithMoves { results, moved })?)
}

pub fn print_lines(lines: &[String]) -> Result<()> {
    output::print(&lines.iter().map(|line| text::visible(line) + "\n").collect::<String>())
}

/// `prefix` names the assignment, where there are several.
pub fn warn_of_students(published: &Published, prefix: &str) {
    output::warn_all(&published.warnings);
    for row in published.gradebook.rows.iter().filter(|row| !row.is_unmarked()) {
        row.notes.iter().for_each(|note| output::warn(&format!("{prefix}{}: {note}", row.label)));
    }
}

/// Such as "9 students: 8 graded, 1 missing".
pub fn head_count(gradebook: &Gradebook) -> String {
    let statuses = [
        Status::Graded,
        Status::BuildFailed,
        Status::Unusable,
        Status::Missing,
        Status::Excused,
        Status::Error,
    ];
    let count = |status: Status| {
        let count = gradebook.rows.iter().filter(|row| row.status == status).count();
        (count > 0).then(|| format!("{count} {}", report::name_in_json(status)))
    };
    format!(
        "{} students: {}",
        gradebook.rows.len(),
        statuses.into_iter().filter_map(count).collect::<Vec<_>>().join(", ")
    )
}

/// What is left for the teacher to do in one assignment. `root` is the term's folder, or else `out`.
pub fn tasks(published: &Published, out: &Path, root: &Path) -> Vec<String> {
    let mut lines = Vec::new();
    let pairs = published.alike.total.saturating_sub(published.rulings.iter().flatten().count());
    if pairs > 0 {
        lines.push(format!("Pairs with alike code, for you to look at: {pairs}"));
    }
    let awaiting = published.gradebook.rows.iter().filter(|row| !row.awaiting.is_empty()).count();
    if awaiting > 0 {
        let command = format!("{} review {}", text::own_command(), text::shell_word(&root.to_string_lossy()));
        lines.push(format!("Students with items to review, whose marks are provisional: {awaiting}; review them with: {command}"));
    }
    if published.has_feedback_zip {
        lines.push(format!("Feedback to upload: {}", out.join(FEEDBACK_ZIP).display()));
    }
    lines
}

pub fn worksheet_line(platform: &str, out: &Path, is_provisional: bool) -> String {
    let caution = if is_provisional { " (some of its marks are provisional)" } else { "" };
    format!("{platform} worksheet{caution}: {}", out.join(WORKSHEET).display())
}

pub fn move_line(moved: &Move) -> String {
    let [from, to] = [moved.from, moved.to].map(|mark| mark.map_or("no mark".into(), text::decimal));
    let tells_more = !moved.id.is_empty() && text::file_stem(&moved.id) != text::file_stem(&moved.student);
    let id = if tells_more { format!(" ({})", moved.id) } else { String::new() };
    format!("  {}{id}: {from} → {to} ({})", moved.student, moved.why)
}

/// `had_results` is whether the folder held any before this run.
pub fn closing_lines(
    moves: usize,
    had_results: bool,
    Destination { out, dry_run }: &Destination,
) -> Vec<String> {
    if *dry_run {
        return vec![format!("Marks that would move: {moves}. This was a dry run, so none was written.")];
    }
    let moved = match moves {
        0 => had_results.then(|| "No mark moved.".into()),
        _ => Some(format!("Marks that moved: {moves}; they are added to {}", out.join(HISTORY).display())),
    };
    let places = [
        format!("Gradebook: {}", out.join(GRADES).display()),
        format!("Page: {}", out.join(INDEX).display()),
    ];
    moved.into_iter().chain(places).collect()
}

/// Each student who is left without a mark, and why.
pub fn unmarked(gradebook: &Gradebook, prefix: &str) -> Vec<String> {
    let rows = gradebook.rows.iter().filter(|row| row.is_unmarked());
    rows.map(|row| format!("{prefix}{}: {}", row.label, row.notes.join(" "))).collect()
}

/// Writes a shard, and returns its hand-ins that could not be graded.
pub fn write_shard(batch: &Batch, all: usize, path: &Path) -> Result<Vec<String>> {
    files::write_with(path, |file| Ok(serde_json::to_writer(file, batch)?))?;
    print_lines(&[format!("Graded {} of {all} hand-ins: {}", batch.handins.len(), path.display())])?;
    Ok(batch
        .handins
        .iter()
        .filter_map(|handin| Some(format!("{}: {}", handin.name, handin.latest.error.as_ref()?)))
        .collect())
}

/// The others' results stand, but the run is not whole.
pub fn refuse_errors(errors: &[String]) -> Result<bool> {
    let shown = errors[..errors.len().min(ERRORS_SHOWN)].join("\n");
    ensure!(
        errors.is_empty(),
        "hand-ins left without a mark: {}; mend the cause, then run again\n{shown}",
        errors.len()
    );
    Ok(true)
}
