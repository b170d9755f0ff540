//! Reading what earlier releases stored as if it were in today's format. No other module knows of them.
//!
//! Opening a folder changes none of its files: they become today's when a run next replaces them. So a dry run writes
//! nothing, and a reviewer's copy still merges by git. Each file tells its own format, so a folder may hold a mix, as
//! after a kill or when an old copy is copied over it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};

use super::folder::{GITIGNORE, GRADED, GRADES, HISTORY, INDEX, MOVED, RESULTS, RUN, SEEN, WORKSHEET};
use super::moves::StudentResult;
use super::{Remembered, records};
use crate::marks::Seen;
use crate::sheet::Sheet;
use crate::worksheet::{Wanted, Worksheet, Written, comment_digest, stored_grade, words_of};
use crate::{Batch, Record};
use base::files;
use base::messages::Lang;
use engine::course::toml_file::TomlFile;

pub const FORMAT: u32 = 3;

/// The `format` that a TOML file states, whatever else it holds.
pub fn format_of(file: &TomlFile) -> Result<Option<u32>> {
    #[derive(Deserialize)]
    struct Heading {
        format: Option<u32>,
    }
    Ok(file.parse::<Heading>()?.format)
}

/// Every command reads this first, so a later release's folder is refused before anything in it is touched.
pub(super) fn remembered(out: &Path) -> Result<Remembered> {
    let path = out.join(RUN);
    if !path.exists() {
        return Ok(remembered_in_format_1(out).unwrap_or_default());
    }
    let file = TomlFile::read(&path)?;
    let format = format_of(&file)?.unwrap_or(2);
    ensure!(
        format <= FORMAT,
        "a later gabarito wrote {} in format {format}, and this one reads up to format {FORMAT}; use the later one",
        out.display()
    );
    file.parse()
}

/// Format 1 tells these only in its results.
fn remembered_in_format_1(out: &Path) -> Option<Remembered> {
    #[derive(Deserialize)]
    struct ResultsHeading {
        course: PathBuf,
        exercise: String,
    }
    let ResultsHeading { course, exercise } = files::read_json(&out.join(RESULTS)).ok()??;
    let page = std::fs::read_to_string(out.join(INDEX)).unwrap_or_default();
    let is_its = |lang: &Lang| page.contains(&format!("<html lang=\"{}\">", lang.code()));
    let lang = [Lang::En, Lang::Pt].into_iter().find(is_its);
    let cases = files::relative(&course, out).ok();
    Some(Remembered { exercise: Some(exercise), cases, lang, ..Remembered::default() })
}

/// A policy's file. Formats 1 and 2 name it in full or from the working folder, and not from `out`.
pub fn remembered_path(out: &Path, file: &Path) -> Result<PathBuf> {
    let from_out = out.join(file);
    let Ok(folder) = files::folder_of(&from_out).canonicalize() else { return Ok(from_out) };
    let is_from_here = !from_out.exists() && file.exists();
    Ok(if is_from_here { file.into() } else { folder.join(files::name_of(file)) })
}

/// Earlier releases did not keep it.
pub(super) fn seen(folder: &Path) -> Result<Seen> {
    let unrecorded = || Seen::unrecorded([GRADED, RESULTS].iter().any(|name| folder.join(name).exists()));
    Ok(files::read_json(&folder.join(SEEN))?.unwrap_or_else(unrecorded))
}

/// Earlier releases had no page of the marks that moved, so reviewers' copies would conflict in it. Returns the
/// folder's `.gitignore` with that page, if it is one of theirs.
pub(super) fn gitignore_with_moved(out: &Path) -> Option<String> {
    let ignored = std::fs::read_to_string(out.join(GITIGNORE)).ok()?;
    let has = |name: &str| ignored.lines().any(|line| line == name);
    let is_earlier = has(HISTORY) && !has(MOVED) && !out.join(MOVED).exists();
    is_earlier.then(|| format!("{}\n{MOVED}\n", ignored.trim_end()))
}

/// Format 1 has no keys of people, so a student there is whoever now has the same name and id.
pub(super) fn give_keys(earlier: &mut [StudentResult], now: &[StudentResult]) {
    let keys: HashMap<_, _> = now.iter().map(|own| ((&own.student, &own.id), &own.person)).collect();
    for own in earlier.iter_mut().filter(|own| own.person.is_empty()) {
        own.person = keys.get(&(&own.student, &own.id)).map(|key| key.to_string()).unwrap_or_default();
    }
}

/// What was offered for upload, where there is no account of it in today's format.
pub(crate) fn written(out: &Path) -> Option<Written> {
    let has_account = out.join(Written::FILE).exists();
    let file = out.join(if has_account { Written::FILE } else { WORKSHEET });
    let time = Timestamp::try_from(file.metadata().ok()?.modified().ok()?).ok()?;
    if has_account { written_in_format_2(&file, time) } else { written_in_format_1(out, time) }
}

/// Format 2 has one set for each student, of grades and of the digests of comments.
fn written_in_format_2(file: &Path, time: Timestamp) -> Option<Written> {
    let is_digest = |entry: &String| {
        entry.len() == Written::DIGEST_LENGTH && entry.bytes().all(|byte| byte.is_ascii_hexdigit())
    };
    let mut written = Written::default();
    for (number, entries) in files::read_json::<BTreeMap<String, Vec<String>>>(file).ok()?? {
        let (comments, grades) = entries.into_iter().partition(is_digest);
        written.add_unordered(&number, grades, comments, time);
    }
    Some(written)
}

/// Format 1 kept no account of what it put into a worksheet. That was every grade, and the comments that its gradebook
/// repeats.
fn written_in_format_1(out: &Path, time: Timestamp) -> Option<Written> {
    let filled = Worksheet::read(&out.join(WORKSHEET), None, Wanted::IfThere("")).ok()?;
    let gradebook = Sheet::read(&out.join(GRADES), "student").ok()?;
    let notes: BTreeSet<_> = gradebook.rows().filter_map(|row| row.get("note")).map(words_of).collect();
    // In their order, the notes that start with the words come first among those from the words on.
    let is_own = |comment: &&str| {
        let words = words_of(comment);
        notes.range(words.clone()..).next().is_some_and(|note| note.starts_with(&words))
    };
    let mut written = Written::default();
    for line in &filled.lines {
        let (row, (_, number)) = (filled.sheet.row(line.record), line.person.number.as_ref()?);
        let grades = Vec::from_iter(row.filled(filled.grades).map(stored_grade));
        let comments = Vec::from_iter(row.filled(filled.comments).filter(is_own).map(comment_digest));
        written.add_unordered(number, grades, comments, time);
    }
    Some(written)
}

/// Format 2 holds every record in the index itself, as a shard does, and with no time.
pub(super) fn batch(folder: &Path) -> Option<Batch> {
    let json = std::fs::read(folder.join(GRADED)).ok()?;
    let mut batch = Batch::<Record>::from_json(&json).ok()?;
    let stored: Value = serde_json::from_slice(&json).ok()?;
    for (place, handin) in batch.handins.iter_mut().enumerate() {
        // Its history is `HEAD`'s alone, and does not tell until when each commit stood.
        if let Some(Ok(history)) = &mut handin.history {
            let is_cut = stored["handins"][place]["history"]["Ok"]["is_cut"] == true;
            history.cut_at = history.commits.last().filter(|_| is_cut).map(|commit| commit.time);
            history.head = history.commits.first().map(|commit| commit.id.clone());
            history.latest = history.head.clone();
            let is_earlier = |id: &String| handin.earlier.iter().any(|(graded, _)| graded.id == *id);
            history
                .commits
                .retain(|commit| history.head.as_ref() == Some(&commit.id) || is_earlier(&commit.id));
            for older in 1..history.commits.len() {
                history.commits[older].until = Some(history.commits[older - 1].time);
            }
        }
        handin.date(None);
        for (commit, record) in &mut handin.earlier {
            (record.time, record.commit) = (commit.submitted(), Some(commit.id.clone()));
        }
    }
    Some(batch)
}

/// Before format 2's index is replaced, those of its submissions that `now` lacks get files of their own.
pub(super) fn keep_earlier_submissions(folder: &Path, now: &Batch) -> Result<()> {
    let records =
        now.handins.iter().flat_map(|handin| handin.records().map(|own| (&handin.name, &own.digest)));
    let present: HashSet<_> = records.collect();
    for handin in batch(folder).into_iter().flat_map(|earlier| earlier.handins) {
        for record in handin.records().filter(|own| !present.contains(&(&handin.name, &own.digest))) {
            records::save(folder, &handin.sender, record)?;
        }
    }
    Ok(())
}

/// Format 2's applied policy has a list for each kind of ruling, and its own shape for a row of the marks file.
pub(super) fn applied(mut applied: Value) -> Option<String> {
    let policy = applied.get_mut("policy")?;
    let named = |student: &Value, id: &Value, decision: Value, note: &Value| json!({"student": student, "id": id, "ruling": {"decision": decision, "note": note}});
    let in_policy = |who: &Value, decision| named(&who["name"], &Value::Null, decision, &json!(""));
    let in_marks_file = |row: &Value| {
        let decision = match (&row["item"], row["ruling"].get("Points")) {
            (Value::Null, Some(points)) => json!({"mark": points}),
            (item, Some(points)) => json!({"score": {"item": item, "points": points}}),
            (item, None) if row["ruling"] == "Waived" => json!({"waiver": {"item": item}}),
            (_, None) => json!("note"),
        };
        named(&row["student"], &row["id"], decision, &row["note"])
    };
    let extensions =
        policy["extensions"].as_array()?.iter().map(|own| in_policy(&own[0], json!({"extension": own[1]})));
    let excuses = policy["excused"].as_array()?.iter().map(|who| in_policy(who, json!("excuse")));
    policy["rulings"] = extensions.chain(excuses).collect();
    policy["marks"] = policy["marks"].as_array()?.iter().map(in_marks_file).collect();
    Some(applied.to_string())
}
