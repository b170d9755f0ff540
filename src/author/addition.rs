//! Adding new exercises to a course. Nothing is overwritten, and no exercise that is there changes.

use std::path::Path;

use anyhow::{Context, Result, bail};
use toml::Table;

use super::draft::{Draft, SCHEMAS_FOLDER, schema_line};
use super::keys::Keys;
use base::{files, paths, text};
use engine::course::{COURSE_FILE, Course, LIMIT_KEYS, schema, toml_file};
use sandbox::InputFile;

/// The keys that say how a case is judged, each with the value that it has when no file sets it.
const JUDGING_DEFAULTS: &str = r#"
    as_is = false
    compare = "bytes"
    display = false
    exit = 0
    ignore_blank_lines = false
    ignore_case = false
    ignore_spaces = "trailing"
    input = "stdin"
    like = "gabarito"
    raw_input = false
    setup = ""
    stderr = false
    stdout = true
"#;

/// Returns whether what they share went into a new `course.toml`.
pub fn add(root: &Path, drafts: &mut [Draft]) -> Result<bool> {
    let course = root.exists().then(|| Course::open(root)).transpose()?;
    for draft in drafts.iter() {
        if let Some(existing) = course.as_ref().and_then(|course| course.collision(&draft.name)) {
            bail!(
                "{} is in the way of an exercise named `{}`, and nothing is overwritten; \
                 choose another name, or another course with --cases DIR",
                root.join(existing).display(),
                draft.name
            );
        }
    }
    let judging: Table = JUDGING_DEFAULTS.parse()?;
    let mut shared = Keys::default();
    let course_file = root.join(COURSE_FILE);
    if course_file.exists() {
        let inherited: Table = toml_file::load(&course_file)?;
        for draft in drafts.iter_mut() {
            keep_own_judging(draft, &inherited, &judging, &course_file)?;
        }
    } else if course.is_none_or(|course| course.exercise_names.is_empty()) {
        let mut all: Vec<_> = drafts.iter_mut().map(|draft| &mut draft.keys).collect();
        shared = Keys::take_shared(&mut all, |key| judging.contains_key(key) || is_limit_or_points(key));
    }
    let mut all: Vec<_> = drafts.iter().flat_map(Draft::to_files).collect();
    if !shared.is_empty() {
        all.push(InputFile::plain(COURSE_FILE, format!("{}{shared}", schema_line(".", COURSE_FILE))));
    }
    write(root, &all)?;
    write_schemas(root)?;
    Ok(!shared.is_empty())
}

fn is_limit_or_points(key: &str) -> bool {
    LIMIT_KEYS.contains(&key) || key == "points"
}

/// What the course says of judging was meant for its other exercises.
fn keep_own_judging(draft: &mut Draft, inherited: &Table, judging: &Table, course_file: &Path) -> Result<()> {
    let own: Table = draft.settings().parse()?;
    for (key, value) in inherited.iter().filter(|(key, _)| !own.contains_key(*key)) {
        match judging.get(key) {
            Some(default) if default != value => draft.keys.set(key, default.clone()),
            None if is_limit_or_points(key) => {}
            None => draft.note(course_file, format!("its `{key}` holds for {} too", draft.name)),
            _ => {}
        }
    }
    Ok(())
}

/// Every path is checked before the first is written.
pub fn write(root: &Path, all: &[InputFile]) -> Result<()> {
    let place_of = |InputFile { name, .. }: &InputFile| {
        let is_plain = !name.split('/').any(|part| part == ".." || part.len() > 255);
        paths::contained(name).filter(|_| is_plain).map(|inside| root.join(inside)).with_context(|| {
            format!("the path {} would lead out of its folder, or is too long", text::brief(name, 100))
        })
    };
    let places = all.iter().map(place_of).collect::<Result<Vec<_>>>()?;
    for (file, place) in all.iter().zip(places) {
        match &file.bytes {
            Some(bytes) => files::write(&place, bytes)?,
            None => std::fs::create_dir_all(&place)?,
        }
        if file.executable && file.bytes.is_some() {
            files::make_executable(&place)?;
        }
    }
    Ok(())
}

/// Replaces those that an earlier release wrote.
pub fn write_schemas(root: &Path) -> Result<()> {
    for (file, schema) in schema::of_course() {
        let path = root.join(SCHEMAS_FOLDER).join(format!("{}.json", files::stem_of(file)));
        files::write(&path, serde_json::to_string_pretty(&schema)? + "\n")?;
    }
    Ok(())
}
