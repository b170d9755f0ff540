//! What `class`, `term` and `merge` tell the teacher at the end.

use std::path::Path;

use anyhow::{Result, ensure};
use itertools::Itertools;
use jiff::Timestamp;
use serde::Serialize;

use super::assignment::Destination;
use super::{Shared, output, questions};
use base::messages::Lang;
use base::text;
use engine::report::{self, words::in_words};
use gradebook::results::{self, AssignmentFolder, Move, Published, PublishedTerm, Publisher};
use gradebook::results::{FEEDBACK_ZIP, GRADES, HISTORY, INDEX, WORKSHEET};
use gradebook::term::{Counts, Student, Term};
use gradebook::{Awaited, Batch, Gradebook, GradedHandin, Platform, Row};

const ERRORS_SHOWN: usize = 5;
const REASONS_SHOWN: usize = 5;

/// The stored results, and what moved since the last ones.
#[derive(Serialize)]
struct WithMoves<'a, T> {
    #[serde(flatten)]
    results: T,
    moved: &'a [Move],
}

/// Applies the policies, writes every file, and tells what came of it.
pub fn publish(shared: &Shared, publisher: Publisher, destination: &Destination, lang: Lang) -> Result<bool> {
    let (as_json, had_results) = (shared.wants_json()?, destination.out.join(GRADES).exists());
    let (mut moves, mut errors, mut doubts) = (Vec::new(), Vec::new(), Vec::new());
    // Nothing is said to have moved until all is written.
    let (mut count_unmarked, mut said) = (0, String::new());
    let term = publisher.publish(&mut |published| {
        let is_in_term = published.folder.is_in_term();
        let prefix = if is_in_term { format!("{}: ", published.folder.name) } else { String::new() };
        output::warn_all(&published.warnings);
        let (unmarked, marked): (Vec<_>, Vec<_>) =
            published.gradebook.rows.iter().partition(|row| row.is_unmarked());
        errors.extend(notes_of(&unmarked, Lang::En).into_iter().map(|note| prefix.clone() + &note));
        let notes = notes_of(&marked, lang).into_iter().chain(in_words(&published.gradebook.warnings, lang));
        notes.for_each(|note| output::warn_in(lang, &(prefix.clone() + &note)));
        count_unmarked += unmarked.len();
        doubts.extend_from_slice(&published.questions);
        moves.extend_from_slice(&published.moves);
        match as_json {
            true if is_in_term => {}
            true => said = report::json(&WithMoves { results: published.json(), moved: &moves })?,
            false => said += &joined(&assignment_lines(published, destination)),
        }
        Ok(())
    })?;
    output::print(&said)?;
    if let Some(term) = &term {
        moves.extend_from_slice(&term.moves);
        match as_json {
            true => output::print(&report::json(&WithMoves { results: &term.book, moved: &moves })?)?,
            false => print_lines(&final_lines(term, &destination.out))?,
        }
    }
    if !as_json {
        print_lines(&closing_lines(moves.len(), had_results, destination))?;
    }
    output::warn_all(term.iter().flat_map(|term| &term.warnings));
    // They come last, where they are seen.
    if !doubts.is_empty() {
        output::ask(&format!("\n{}", questions::render(&doubts, REASONS_SHOWN, lang)));
    }
    refuse_errors(count_unmarked, &errors)
}

/// Nothing is worked out again, so the results are those of the last run.
pub fn of_frozen(shared: &Shared, term: &Term, destination: &Destination) -> Result<bool> {
    let results = results::freeze_term(term, &destination.out, destination.dry_run)?;
    let said = match shared.wants_json()? {
        true => report::json(&WithMoves { results, moved: &[] })?,
        false => {
            "The term is frozen, so nothing was run.\n".to_owned()
                + &joined(&closing_lines(0, true, destination))
        }
    };
    output::print(&said).map(|()| true)
}

/// Each note once, after the names of all of whom it is true.
fn notes_of(rows: &[&Row], lang: Lang) -> Vec<String> {
    let notes = rows.iter().flat_map(|row| row.notes.iter().map(|note| (note.words(lang), &row.label)));
    let mut names = notes.clone().into_group_map();
    notes.filter_map(|(note, _)| Some(format!("{}: {note}", text::listed(names.remove(&note)?)))).collect()
}

fn joined(lines: &[String]) -> String {
    lines.iter().map(|line| text::visible(line) + "\n").collect()
}

fn print_lines(lines: &[String]) -> Result<()> {
    output::print(&joined(lines))
}

fn assignment_lines(published: &Published, destination: &Destination) -> Vec<String> {
    let Published { folder, gradebook, policy, .. } = published;
    let (aside, indent) = match folder.is_in_term() {
        true if policy.is_due(Timestamp::now()) => (String::new(), "  "),
        true => (" (not due, so it does not count yet)".into(), "  "),
        false => (format!(" (course: {})", gradebook.batch.about.course), ""),
    };
    let mut lines = vec![format!("{}{aside}, {}", folder.name, head_count(gradebook))];
    lines.extend(published.moves.iter().map(move_line));
    // A term has one worksheet for Canvas.
    let is_own =
        |platform: &Platform| !destination.dry_run && (*platform == Platform::Moodle || !folder.is_in_term());
    let platform = policy.worksheet.as_ref().map(|worksheet| worksheet.platform).filter(is_own);
    let is_provisional = gradebook.rows.iter().any(|row| row.provisional);
    let worksheet = platform.map(|platform| worksheet_line(platform, &folder.path, is_provisional));
    lines.extend(tasks(published).into_iter().chain(worksheet).map(|task| format!("{indent}{task}")));
    lines
}

fn final_lines(PublishedTerm { book, moves, has_worksheet, .. }: &PublishedTerm, out: &Path) -> Vec<String> {
    let to_come = book.assignments.iter().filter(|column| column.max_score.is_none());
    let mut lines: Vec<_> =
        to_come.map(|column| format!("{} (not due), not graded yet", column.name)).collect();
    for (index, column) in book.assignments.iter().enumerate().filter(|(_, column)| column.frozen) {
        let held = text::listed(
            book.students.iter().filter(|own| own.marks[index].provisional).map(|own| &own.label),
        );
        let mend = format!(", with provisional marks: {held}; remove `frozen` to settle them");
        lines.push(format!("{} (frozen){}", column.name, if held.is_empty() { "" } else { &mend }));
    }
    let provisional = book.students.iter().filter(|student| student.provisional).count();
    lines.push(format!("final, {} students: {provisional} provisional", book.students.len()));
    let is_excused = |own: &&Student| own.marks.iter().any(|cell| cell.counts == Counts::Excused);
    let lacking =
        book.students.iter().filter(|own| own.provisional && own.final_mark.is_none()).filter(is_excused);
    let lacking = text::listed(lacking.map(|own| &own.label));
    lines.extend((!lacking.is_empty()).then(|| {
        format!("  No final mark for {lacking}; if `final` names work that they are excused from, give it a `|default(…)`")
    }));
    lines.extend(moves.iter().map(move_line));
    lines.extend(has_worksheet.then(|| worksheet_line(Platform::Canvas, out, provisional > 0)));
    lines
}

/// Such as "9 students: 8 graded, 1 missing".
fn head_count(gradebook: &Gradebook) -> String {
    let counts = gradebook.rows.iter().map(|row| row.status).sorted_unstable().dedup_with_count();
    let counts = counts.map(|(count, status)| format!("{count} {}", report::name_in_json(status))).join(", ");
    format!("{} students: {counts}", gradebook.rows.len())
}

/// What is left for the teacher to do in one assignment.
fn tasks(published: &Published) -> Vec<String> {
    let (mut lines, AssignmentFolder { path: out, root, .. }) = (Vec::new(), published.folder);
    let pairs = published.alike.total.saturating_sub(published.rulings.iter().flatten().count());
    if pairs > 0 {
        lines.push(format!("Pairs with alike code, for you to look at: {pairs}"));
    }
    let awaiting = published.gradebook.rows.iter().filter(|row| !row.awaiting.is_empty()).count();
    if awaiting > 0 {
        let command = format!("{} review {}", text::own_command(), text::shell_word(&root.to_string_lossy()));
        lines.push(format!("Students with items to review, whose marks are provisional: {awaiting}; review them with: {command}"));
    }
    let marks_file = published.policy.marks_path.display();
    for (awaited, what) in [(Awaited::Presentation, "presentation"), (Awaited::Declaration, "declaration")] {
        let count = published.gradebook.rows.iter().filter(|row| row.awaits.contains(&awaited)).count();
        if count > 0 {
            lines.push(format!("Marks that await a {what}: {count}; give its item `done` in {marks_file}"));
        }
    }
    if published.has_feedback_zip {
        lines.push(format!("Feedback to upload: {}", out.join(FEEDBACK_ZIP).display()));
    }
    lines
}

fn worksheet_line(platform: Platform, out: &Path, is_provisional: bool) -> String {
    let caution = if is_provisional { " (provisional marks are left out)" } else { "" };
    format!("{} worksheet{caution}: {}", platform.name(), out.join(WORKSHEET).display())
}

pub fn move_line(moved: &Move) -> String {
    let [from, to] = [moved.from, moved.to].map(|mark| mark.map_or("no mark".into(), text::decimal));
    let tells_more = !moved.id.is_empty() && text::file_stem(&moved.id) != text::file_stem(&moved.student);
    let id = if tells_more { format!(" ({})", moved.id) } else { String::new() };
    format!("  {}{id}: {from} → {to} ({})", moved.student, moved.why)
}

/// `had_results` is whether the folder held any before this run.
fn closing_lines(moves: usize, had_results: bool, Destination { out, dry_run }: &Destination) -> Vec<String> {
    if *dry_run {
        return vec![format!("Marks that would move: {moves}. This was a dry run, so none was written.")];
    }
    let moved = match moves {
        0 => had_results.then(|| "No mark moved.".into()),
        _ => Some(format!("Marks that moved: {moves}; they are added to {}", out.join(HISTORY).display())),
    };
    let (grades, page) = (out.join(GRADES), out.join(INDEX));
    let places = [format!("Gradebook: {}", grades.display()), format!("Page: {}", page.display())];
    moved.into_iter().chain(places).collect()
}

/// Writes a shard, and returns its hand-ins that could not be graded.
pub fn write_shard(batch: &Batch, all: usize, path: &Path) -> Result<Vec<String>> {
    gradebook::merging::write_shard(batch, path)?;
    print_lines(&[format!("Graded {} of {all} hand-ins: {}", batch.handins.len(), path.display())])?;
    let error = |own: &GradedHandin| Some(format!("{}: {}", own.name, own.latest.error.as_ref()?));
    Ok(batch.handins.iter().filter_map(error).collect())
}

/// The others' results stand, but the run is not whole.
pub fn refuse_errors(count: usize, errors: &[String]) -> Result<bool> {
    let shown = errors.iter().take(ERRORS_SHOWN).join("\n");
    ensure!(count == 0, "hand-ins left without a mark: {count}; mend the cause, then run again\n{shown}");
    Ok(true)
}
