//! Which lines build and run a program, and in which folder.

use super::choice::Choice;
use super::layout::Layout;
use super::unlisted::EXECUTABLE;
use crate::course::{Commands, ProgramSettings};
use crate::handin::Handin;
use base::fault::Unusable;
use base::{files, paths, shell, text};
use syntax::{Language, shebang};

const MAKEFILES: [&str; 3] = ["Makefile", "makefile", "GNUmakefile"];

#[derive(Clone, Hash)]
pub struct BuildLine {
    pub line: String,
    pub folder: String,
    /// It runs because the hand-in has a project file, such as `Cargo.toml`.
    pub is_for_project: bool,
}

#[derive(Clone, Hash, Default)]
pub struct Steps {
    /// Tried in turn, until one works.
    pub builds: Vec<BuildLine>,
    pub run: String,
    /// Where the program is: what `{folder}` means, and whose files a run finds first.
    pub folder: String,
    /// Which of the lines are the teacher's.
    pub own: Commands,
    /// The one that a script's `#!` line asks for.
    pub interpreter: Option<String>,
}

/// The teacher's commands that apply to `choice`. A ready-made program that stands alone needs none.
pub fn own_commands(handin: &Handin, choice: &Choice, settings: &ProgramSettings) -> Commands {
    let (language, own) = (&choice.language, settings.commands(Some(&choice.language)));
    let is_for_it = match &settings.language {
        Some(students) => students.id == language.id,
        None => own.lines().any(|line| names_program(line) || line.contains(paths::name_of(&choice.path))),
    };
    let is_declared = is_for_it || settings.has_commands_for(language) || handin.lone.is_none();
    if language.name == EXECUTABLE || (language.script && !is_declared) { Commands::default() } else { own }
}

pub fn names_program(line: &str) -> bool {
    line.contains("{main}") || line.contains("{sources}")
}

impl BuildLine {
    pub fn new(line: &str, folder: &str) -> Self {
        Self { line: line.into(), folder: folder.into(), is_for_project: false }
    }
}

impl Steps {
    pub fn new(layout: &Layout, entry: &str, language: &Language, own: Commands) -> Result<Self, Unusable> {
        let asks_for_interpreter = language.script && own.run.is_none();
        let announced = shebang(&layout.files[entry].bytes).filter(|_| asks_for_interpreter);
        let announced = announced.map(plain_words).transpose()?;
        let usual_run = match &announced {
            Some(words) => format!("{} {{main}}", words.join(" ")),
            None => {
                language.run_for(layout.text_of(entry)).replace("{extension}", &files::extension_of(entry))
            }
        };
        let folder = match own.build.as_ref().or(own.run.as_ref()) {
            Some(line) => folder_for(line, layout, entry),
            None => layout.home.clone(),
        };
        let builds = match &own.build {
            Some(line) => vec![BuildLine::new(line, &folder)],
            None if own.run.as_ref().is_some_and(|run| needs_no_build(run, language)) => Vec::new(),
            None => usual_builds(layout, entry, language),
        };
        let interpreter = announced.map(|words| words[0].clone());
        Ok(Self { builds, run: own.run.clone().unwrap_or(usual_run), folder, own, interpreter })
    }
}

/// `run = "runghc {main}"` has no use for what the language's own build makes.
fn needs_no_build(run: &str, language: &Language) -> bool {
    let makes_program = language.build.as_ref().is_some_and(|build| build.contains("{program}"));
    makes_program && !run.contains("{program}") && !run.contains("{class}")
}

/// A `#!` line is a student's text, so only plain words of it may enter a command.
fn plain_words(mut words: Vec<String>) -> Result<Vec<String>, Unusable> {
    words[0] = files::name_of(&words[0]);
    let is_plain = |word: &String| word.chars().all(|c| c.is_alphanumeric() || "-_.+=".contains(c));
    let starts_with_a_name = words[0].starts_with(char::is_alphanumeric) && !words[0].contains('=');
    if !starts_with_a_name || !words.iter().all(is_plain) {
        return Err(unknown_interpreter(&words.join(" ")));
    }
    Ok(words)
}

pub fn unknown_interpreter(name: &str) -> Unusable {
    Unusable(say!("handin.unknown-interpreter", name = text::visible(name)))
}

pub fn usual_builds(layout: &Layout, entry: &str, language: &Language) -> Vec<BuildLine> {
    let beside = paths::folder_of(entry);
    let sources = layout.units.iter().map(|unit| unit.source.text.as_str());
    let first = language.build_for(sources).into_iter().map(|line| BuildLine::new(line, beside));
    let fallbacks = language.fallbacks.iter().filter_map(|fallback| {
        let folder = match &fallback.project {
            Some(project) => paths::upwards(beside).find(|folder| layout.holds(folder, project))?,
            None => beside,
        };
        Some(BuildLine {
            is_for_project: fallback.project.is_some(),
            ..BuildLine::new(&fallback.build, folder)
        })
    });
    first.chain(fallbacks).collect()
}

/// From the main file's folder upwards, the nearest that holds the most of what `line` names.
fn folder_for(line: &str, layout: &Layout, entry: &str) -> String {
    let mut named = Vec::new();
    for words in shell::commands(line) {
        if words[0] == "make" && !words.iter().any(|word| word.starts_with("-C") || word == "-f") {
            named.extend(MAKEFILES.map(String::from));
            continue;
        }
        for word in words.iter().skip(usize::from(!words[0].contains('/'))) {
            named.push(word.strip_prefix("-I").or(word.strip_prefix("{folder}/")).unwrap_or(word).into());
        }
    }
    let found_in = |folder: &str| named.iter().filter(|word| layout.holds(folder, word)).count();
    let best =
        paths::upwards(paths::folder_of(entry)).min_by_key(|folder| std::cmp::Reverse(found_in(folder)));
    best.filter(|folder| found_in(folder) > 0).unwrap_or(&layout.home).into()
}
