//! A Gradescope autograder, as a folder or a zip. It is kept as it is, and becomes a suite.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use regex::regex;

use super::source::{Source, folder_name, is_source};
use crate::draft::{Draft, inside};
use crate::keys::Keys;
use base::fault::Fault;
use base::files::{self, MIB};
use base::{paths, shell, text};
use engine::course::{AUTOGRADER_SCRIPT, Holds, submitted_paths, text_of};
use engine::handin::archive::{self, Contents};
use sandbox::InputFile;

/// The suite's name, and its folder in the exercise's.
const SUITE: &str = "autograder";
const SETUP: &str = "setup.sh";
const REQUIREMENTS: &str = "requirements.txt";
/// As for any suite's files.
const MOST_BYTES: u64 = 64 * MIB;
const MOST_FILES: usize = 2000;
const USUAL_POINTS: f64 = 100.0;

pub fn is_in(folder: &Path) -> bool {
    folder.join(AUTOGRADER_SCRIPT).is_file()
}

pub fn import(source: &Source, path: &Path) -> Result<Draft> {
    let mut draft = source.draft(&label_of(path))?;
    let all = if path.is_dir() { source.files(path, "", &mut draft)? } else { unzipped(path)? };
    let mut all = from_top(all).with_context(|| {
        format!("{} holds no {AUTOGRADER_SCRIPT}; unpack it, and name its folder", path.display())
    })?;
    // The zip that was uploaded often lies in the folder that it was made of.
    all.retain(|file| file.name != "autograder.zip");
    let names_source = |name: &str| is_source(name) && !name.contains(['*', '$']);
    let handed_in = handed_in(&all);
    let sources = handed_in.iter().filter(|name| names_source(name)).cloned().collect_vec();
    draft.keys.set_unless_empty("sources", sources.clone());
    take_reference(&all, &sources, &handed_in, path, &mut draft);
    set_points(&all, path, &mut draft);
    tell_of_setup(&all, path, &mut draft);
    question_surroundings(&all, path, &mut draft);
    all.iter().for_each(|file| draft.add_file(inside(SUITE, file)));
    let suite = Keys::of("name", SUITE).with("results", "gradescope").with("files", vec![SUITE]);
    draft.text += &suite.with("time_limit", "10min").with("wall_limit", "10min").as_table("suite");
    Ok(draft)
}

/// A name such as `autograder.zip` tells nothing, so that of the folder above stands in.
fn label_of(path: &Path) -> String {
    let whole = path.canonicalize().unwrap_or(path.into());
    let name_of = |place: &Path| if place.is_dir() { folder_name(place) } else { files::stem_of(place) };
    let is_telling = |name: &String| !matches!(name.as_str(), "autograder" | "source" | "src" | "gradescope");
    whole.ancestors().map(name_of).find(is_telling).unwrap_or_default()
}

fn unzipped(path: &Path) -> Result<Vec<InputFile>> {
    let (mut all, mut bytes_left) = (Vec::new(), MOST_BYTES);
    let read = archive::read(&files::name_of(path), File::open(path)?, MOST_BYTES, |entry| {
        let (name, mut bytes) = (text::brief(&entry.name, 100), Vec::new());
        let refuse = |cause: &str| Fault::course(format!("{name} {cause}"));
        match entry.contents {
            Contents::Folder => return Ok(()),
            Contents::File(file) => {
                file.take(bytes_left + 1).read_to_end(&mut bytes).map_err(Fault::course)?
            }
            Contents::Link(_) => return Err(refuse("is a link; put the file itself there")),
            Contents::Unreadable(cause) => return Err(refuse(&format!("cannot be read: {cause}"))),
        };
        let left = bytes_left.checked_sub(bytes.len() as u64).filter(|_| all.len() < MOST_FILES);
        let limits =
            format!("is past the limits of {} and {MOST_FILES} files", text::format_size(MOST_BYTES));
        bytes_left = left.ok_or_else(|| refuse(&limits))?;
        let place =
            paths::contained(&entry.name).ok_or_else(|| refuse("leads out of the archive; remove it"))?;
        if !place.split('/').any(|part| matches!(part, "__MACOSX" | ".git" | "__pycache__")) {
            all.push(InputFile { executable: entry.executable, ..InputFile::plain(&place, bytes) });
        }
        Ok(())
    });
    read.with_context(|| format!("cannot import {}", path.display()))?;
    ensure!(!all.is_empty(), "{} is empty", path.display());
    Ok(all)
}

/// Without the folder that some zips have around it all.
fn from_top(all: Vec<InputFile>) -> Option<Vec<InputFile>> {
    let scripts = all.iter().filter(|file| paths::name_of(&file.name) == AUTOGRADER_SCRIPT);
    let top =
        scripts.min_by_key(|script| script.name.len())?.name.strip_suffix(AUTOGRADER_SCRIPT)?.to_owned();
    let moved = |file: InputFile| Some(InputFile { name: file.name.strip_prefix(&top)?.into(), ..file });
    Some(all.into_iter().filter_map(moved).collect())
}

/// The paths that it names in a hand-in, but for the files that its script puts there.
fn handed_in(all: &[InputFile]) -> Vec<String> {
    let (mut named, mut teachers) = (submitted_paths(all), Vec::new());
    let script = all.iter().find(|file| file.name == AUTOGRADER_SCRIPT).and_then(text_of).unwrap_or_default();
    let in_handin = |place: &str| place.strip_prefix("autograder/submission/").map(String::from);
    let mut here = String::from("autograder");
    for words in commands_of(&script) {
        let place_of = |word: &String| paths::contained(paths::join(&here, word).trim_start_matches('/'));
        let operands = words[1..].iter().take_while(|word| !word.contains(['<', '>']));
        let places = operands.filter(|word| !word.starts_with('-')).filter_map(place_of).collect_vec();
        match (words[0].as_str(), places.split_last()) {
            ("cd" | "pushd" | "popd", _) => here = places.first().cloned().unwrap_or_default(),
            ("cp" | "mv" | "ln", Some((target, origins))) if !words.iter().any(|word| word == "-t") => {
                for origin in origins {
                    match in_handin(origin) {
                        // After a `cd` in a subshell, it may be the autograder's own file.
                        Some(name) if all.iter().any(|file| file.name == name) => {}
                        Some(name) => named.push(name),
                        None => {
                            teachers.extend(in_handin(target));
                            teachers.extend(in_handin(&paths::join(target, paths::name_of(origin))));
                        }
                    }
                }
            }
            _ => {}
        }
    }
    named.into_iter().filter(|name| !teachers.contains(name)).unique().collect()
}

fn commands_of(script: &str) -> Vec<Vec<String>> {
    shell::commands(&regex!(r"(?m)(?:^|\s)#.*").replace_all(script, "").replace("\\\n", " "))
}

/// From a folder named `solution`, if it holds all the sources that students hand in.
fn take_reference(
    all: &[InputFile],
    sources: &[String],
    handed_in: &[String],
    path: &Path,
    draft: &mut Draft,
) {
    let solved = |name: &String| all.iter().find(|file| file.name == paths::join("solution", name));
    if !sources.is_empty() && sources.iter().all(|name| solved(name).is_some()) {
        handed_in.iter().filter_map(solved).for_each(|file| draft.add_file(file.clone()));
        draft.choose(Keys::of("reference", "solution"), "that folder has the files that students hand in");
    } else if all.iter().any(|file| file.name.starts_with("solution/")) {
        let why = match sources.iter().find(|name| solved(name).is_none()) {
            Some(name) => format!("it lacks {name}"),
            None => "nothing here names the files that students hand in".into(),
        };
        let what = format!("it is not taken as the reference, since {why}; set `sources` and `reference`");
        draft.note(&path.join("solution"), what);
    }
}

/// Gradescope keeps them in the assignment's settings, and not in the autograder.
fn set_points(all: &[InputFile], path: &Path, draft: &mut Draft) {
    let stated = regex!(
        r"(?m)^\s*@(?:(?:weight|partial_credit)\(|GradedTest\s*\([^@]*?\b(?:max_score|points)\s*=)\s*([0-9.]+)"
    );
    let sum_in = |text: String| -> f64 {
        stated.captures_iter(&text).filter_map(|found| found[1].parse::<f64>().ok()).sum()
    };
    match all.iter().filter_map(text_of).map(sum_in).sum::<f64>() {
        sum if sum > 0.0 && sum < 1e9 => {
            draft.choose(Keys::of("points", sum), "its tests' weights add up to that")
        }
        _ => {
            draft.keys.set("points", USUAL_POINTS);
            let what =
                "nothing here tells what it is out of; set `points` to its Autograder Points on Gradescope";
            draft.doubt(path, 0, Holds::All, what);
        }
    }
}

fn tell_of_setup(all: &[InputFile], path: &Path, draft: &mut Draft) {
    let Some(script) = all.iter().find(|file| file.name == SETUP).and_then(text_of) else { return };
    let (path, mut others, mut requirements) = (path.join(SETUP), Vec::new(), Vec::new());
    for mut words in commands_of(&script) {
        words.retain(|word| word != "sudo");
        let Some(tool) = words.first() else { continue };
        match words.iter().position(|word| word == "install") {
            Some(at) => {
                let named = words[at + 1..].iter().filter(|word| !word.starts_with('-'));
                let packages = named.flat_map(|word| listed_in(all, word)).collect_vec();
                let tool = words[..at].iter().rfind(|word| !word.starts_with('-')).unwrap_or(tool);
                let what = if packages.is_empty() { "its dependencies".into() } else { packages.join(", ") };
                draft.note(&path, format!("it is not run; with {tool}, it would have installed {what}"));
                if paths::name_of(tool).starts_with("pip") {
                    requirements.extend(packages.into_iter().filter(|name| is_requirement(name)));
                }
            }
            None if ["apt", "apt-get", "set", "echo", "cd", "export", "fi", "done"]
                .contains(&tool.as_str()) => {}
            None => others.push(tool.clone()),
        }
    }
    if !requirements.is_empty() {
        draft.add_file(InputFile::plain(REQUIREMENTS, requirements.iter().unique().join("\n") + "\n"));
        let prepare = Keys::of("prepare", format!("pip install -r {REQUIREMENTS}"));
        draft.choose(prepare, "it installs the Python packages that setup.sh names");
    }
    if !others.is_empty() {
        let tools = text::listed(others.iter().unique());
        let what =
            format!("it is not run, and it also calls {tools}; do here whatever the tests need of that");
        draft.doubt(&path, 0, Holds::Failure, what);
    }
}

/// A package by its name, and no path, address or option.
fn is_requirement(line: &str) -> bool {
    regex!(r"^[A-Za-z0-9][\w.-]*(?:$|[ \[<>=!~;])").is_match(line)
        && !line.contains('@')
        && !line.ends_with(".txt")
}

/// The packages in the list of requirements that `word` names, or else the word.
fn listed_in(all: &[InputFile], word: &str) -> Vec<String> {
    let is_named =
        |file: &&InputFile| file.name.ends_with(".txt") && paths::before(word, &file.name).is_some();
    let Some(list) = all.iter().find(is_named).and_then(text_of) else { return vec![word.into()] };
    list.lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .map(String::from)
        .collect()
}

/// What it could count on there, and cannot here.
fn question_surroundings(all: &[InputFile], path: &Path, draft: &mut Draft) {
    let outside = regex!(
        r"(?m)(?:^|[;&|])\s*(sudo|su|runuser|useradd|adduser|chown|curl|wget|git (?:pull|clone|fetch))\s"
    );
    for file in all.iter().filter(|file| file.name != SETUP && !file.name.ends_with(".md")) {
        let Some(text) = text_of(file) else { continue };
        let line_at = |at: usize| text[..at].matches('\n').count() + 1;
        let is_script = file.name == AUTOGRADER_SCRIPT || file.name.ends_with(".sh");
        if let Some(tool) = outside.captures(&text).and_then(|found| found.get(1)).filter(|_| is_script) {
            let what = format!(
                "`{}` needs root or the network, and runs have neither; see that a right solution passes",
                tool.as_str()
            );
            draft.doubt(&path.join(&file.name), line_at(tool.start()), Holds::Failure, what);
        }
        if let Some(found) = regex!("created_at|previous_submissions").find(&text) {
            let what = "it is told that each submission is the first, and long before the deadline; put deadlines and attempts in the term's file";
            draft.doubt(&path.join(&file.name), line_at(found.start()), Holds::All, what);
        }
    }
}
