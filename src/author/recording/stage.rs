//! The live run. It happens in a copy of the teacher's folder, so nothing there is overwritten, and each file can be
//! saved as it was before.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use walkdir::WalkDir;

use super::{keyboard, reads};
use crate::addition;
use base::files::{self, MIB};
use base::{paths, text};
use engine::course::{Exercise, input_files};
use engine::handin::is_clutter;
use engine::program::Program;
use sandbox::InputFile;

/// Of the teacher's folder: first what the arguments name, and then the nearest.
const MOST_FILES: usize = 2000;
const MOST_BYTES: u64 = 64 * MIB;
const DEEPEST: usize = 4;

pub struct LiveRun {
    pub typed: Vec<u8>,
    pub status: i32,
    /// As they were before.
    pub read: Vec<InputFile>,
    pub written: Vec<String>,
}

pub fn run(
    exercise: &Exercise,
    program: &Program,
    provided: &[InputFile],
    args: &[String],
) -> Result<LiveRun> {
    let named = named_by(args)?;
    let mut given = teachers_files(exercise.root(), &named)?;
    given.retain(|file| !provided.iter().any(|other| other.name == file.name));
    let stage = tempfile::tempdir()?;
    let before = [&given[..], provided].concat();
    addition::write(stage.path(), &before)?;
    let folders = before.iter().flat_map(|file| paths::upwards(paths::folder_of(&file.name)));
    let folders: Vec<_> = folders.unique().collect();

    let own = program.command_under(&exercise.defaults.limits);
    let mut command = Command::new(&own.argv[0]);
    command.args(&own.argv[1..]).args(args).current_dir(stage.path());
    command.envs(own.env).envs(&exercise.defaults.env);
    let ((ending, typed), opened) = reads::during(stage.path(), &folders, || keyboard::run(command))
        .context("cannot run the reference")?;
    let Some(status) = ending.code() else {
        bail!("the reference did not end by itself ({ending}), so nothing was saved")
    };

    let is_as_before = |name: &str, bytes: &Vec<u8>| {
        before.iter().any(|file| file.name == name && file.bytes.as_ref() == Some(bytes))
    };
    let after = files::read_tree(stage.path())?.into_iter();
    let after = after.map(|(path, bytes)| (path.to_string_lossy().into_owned(), bytes));
    let written: Vec<_> =
        after.filter(|(name, bytes)| !is_as_before(name, bytes)).map(|(name, _)| name).collect();
    let is_named = |name: &str| named.iter().any(|path| name == path || paths::is_inside(name, path));
    let holds_written = |name: &str| written.iter().any(|path| paths::is_inside(path, name));
    given.retain(|file| is_named(&file.name) || opened.contains(&file.name) || holds_written(&file.name));
    Ok(LiveRun { typed, status, read: given, written })
}

/// The files and folders that are there, among the arguments and the values of `--flag=value`.
fn named_by(args: &[String]) -> Result<Vec<String>> {
    let mut named = Vec::new();
    let words = args.iter().filter_map(|word| word.rsplit('=').next());
    for word in words.filter(|word| Path::new(word).exists()) {
        match paths::contained(word) {
            Some(path) => named.extend((!path.is_empty()).then_some(path)),
            None if word.starts_with("/dev/") || word == "/" => {}
            None => bail!(
                "{} lies outside this folder, so a case could not hold it; copy it here",
                text::visible(word)
            ),
        }
    }
    Ok(named)
}

/// Without the course, whose goldens must not become a case's files.
fn teachers_files(course: &Path, named: &[String]) -> Result<Vec<InputFile>> {
    let course = course.canonicalize()?;
    let is_near = |entry: &walkdir::DirEntry| {
        let is_the_course = || entry.path().canonicalize().is_ok_and(|path| path == course);
        entry.depth() == 0 || !(is_clutter(&files::name_of(entry.path())) || is_the_course())
    };
    let walk = WalkDir::new(".").max_depth(DEEPEST).into_iter().filter_entry(is_near);
    let mut near: Vec<_> = walk.flatten().skip(1).take(20 * MOST_FILES).collect();
    near.sort_by_key(|entry| (entry.depth(), entry.metadata().map_or(0, |file| file.len())));
    let asked = named.iter().flat_map(|path| WalkDir::new(path).into_iter().flatten());
    let (mut found, mut room): (Vec<InputFile>, _) = (Vec::new(), MOST_BYTES);
    let most = format!("{} in {MOST_FILES} files", text::format_size(MOST_BYTES));
    let near = near.into_iter().map(|entry| (entry, false));
    for (entry, is_asked) in asked.map(|entry| (entry, true)).chain(near) {
        let path = entry.path();
        let name = paths::contained(&path.to_string_lossy()).unwrap_or_default();
        let Some(file) = path.metadata().ok().filter(|own| own.is_file() || own.is_dir()) else { continue };
        let fits = file.len() <= room && found.len() < MOST_FILES;
        ensure!(fits || !is_asked, "the arguments name more than a case can hold, {most}");
        let bytes = (fits && file.is_file()).then(|| std::fs::read(path).ok()).flatten();
        if fits && (file.is_dir() || bytes.is_some()) && !found.iter().any(|other| other.name == name) {
            room -= file.len();
            found.push(input_files::with_run_bit(&name, bytes, &file));
        }
    }
    Ok(found)
}
