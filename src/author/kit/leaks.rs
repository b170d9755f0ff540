//! The last look at a finished kit. Whatever route a file took, it must hold no solution and nothing of a hidden case.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use bstr::ByteSlice;

use super::bundle::{Bundle, in_course};
use crate::bless::one_for_each_golden;
use base::{encoding, files, golden, paths, text};
use engine::course::{
    CASE_FILE, Case, Course, Exercise, INPUT_FILE, Lint, RIGHT_FOLDER, STARTER_FOLDER, Suite, WRONG_FOLDER,
};
use engine::handin::{self, Scope, archive};

/// Without white space. A shorter text may be part of another by chance.
const SHORTEST_SOUGHT: usize = 40;
const ALLOW: &str = "or if it is meant, add allow = [\"hidden-case-given-out\"]";

/// A file of the kit, or of an archive in it.
struct Given {
    path: PathBuf,
    bytes: Vec<u8>,
    dense: Vec<u8>,
}

/// The same for a text however it was saved or spaced, and for a golden and its output.
fn dense(bytes: &[u8]) -> Vec<u8> {
    let bytes = golden::decode(bytes).unwrap_or_else(|_| bytes.into());
    let mut plain = if encoding::is_text(&bytes) { text::clean(&bytes).as_bytes().into() } else { bytes };
    plain.retain(|byte| !byte.is_ascii_whitespace());
    plain
}

impl Given {
    fn new(path: PathBuf, bytes: &[u8]) -> Self {
        Self { path, bytes: bytes.into(), dense: dense(bytes) }
    }

    fn holds(&self, secret: &[u8]) -> bool {
        self.dense == secret || (secret.len() >= SHORTEST_SOUGHT && self.dense.contains_str(secret))
    }
}

fn contents_of(kit: &Bundle) -> Vec<Given> {
    let mut given = Vec::new();
    for (path, file) in &kit.files {
        given.push(Given::new(path.clone(), &file.bytes));
        let name = files::name_of(path);
        if archive::is_archive(&name, &file.bytes)
            && let Ok(packed) = handin::unpack(&name, &file.bytes, Scope::any_exercise())
        {
            given.extend(packed.files.iter().map(|(inner, own)| Given::new(path.join(inner), &own.bytes)));
        }
    }
    given
}

pub fn refuse(kit: &Bundle, exercises: &[Exercise]) -> Result<()> {
    let given = contents_of(kit);
    for exercise in exercises {
        refuse_solutions(&given, exercise)?;
        if !exercise.settings.allow.contains(&Lint::HiddenCaseGivenOut) {
            refuse_hidden_suites(&given, exercise)?;
            refuse_hidden_cases(&given, exercise, exercises)?;
        }
        refuse_shared_folders(exercise)?;
    }
    Ok(())
}

fn files_at(path: &Path) -> Result<Vec<PathBuf>> {
    Ok(match path.is_dir() {
        true => files::list_tree(path)?.iter().map(|file| path.join(file)).collect(),
        false => Vec::from_iter(path.is_file().then(|| path.into())),
    })
}

/// The references, the right versions of functions, and `right/`, by their paths from the exercise's folder.
pub fn places_of_solutions(exercise: &Exercise) -> impl Iterator<Item = PathBuf> {
    let references = exercise.programs.iter().filter_map(|own| own.reference_path().cloned());
    let right_versions = exercise.settings.functions.iter().filter_map(|function| function.right.clone());
    references.chain(right_versions).chain([RIGHT_FOLDER.into()])
}

fn solutions_of(exercise: &Exercise) -> Result<Vec<PathBuf>> {
    programs_at(exercise, places_of_solutions(exercise))
}

/// A header or a Makefile is commonly the same in the starter and in a solution.
fn programs_at(exercise: &Exercise, places: impl IntoIterator<Item = PathBuf>) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for place in places {
        found.extend(files_at(&exercise.folder.join(place))?);
    }
    found.retain(|file| {
        !exercise.languages.is_header(&files::name_of(file)) && !files::extension_of(file).is_empty()
    });
    Ok(found)
}

/// A checker that imports the reference, or a starter file that is a copy of it, would give it away.
fn refuse_solutions(given: &[Given], exercise: &Exercise) -> Result<()> {
    let mut provided = BTreeSet::new();
    for program in &exercise.programs {
        let is_source =
            |name: &str| program.sources.iter().any(|source| paths::name_of(source) == paths::name_of(name));
        let others = program.provided()?.iter().filter(|file| !is_source(&file.name));
        provided.extend(others.filter_map(|file| file.bytes.as_deref()).map(dense));
    }
    let (solutions, named) = (solutions_of(exercise)?, exercise.named_paths());
    for path in solutions.iter().chain(&programs_at(exercise, [WRONG_FOLDER.into()])?) {
        let secret = dense(&files::read(path)?);
        // A solution's folder may hold a copy of what is provided to all.
        if secret.is_empty() || (provided.contains(&secret) && !named.contains(path)) {
            continue;
        }
        // A wrong example may be just a part of the starter.
        let is_solution =
            solutions.contains(path) && exercise.languages.of_name(&files::name_of(path)).is_some();
        let gives_it = |file: &&Given| if is_solution { file.holds(&secret) } else { file.dense == secret };
        if let Some(file) = given.iter().find(gives_it) {
            let (file, secret) = (file.path.display(), path.display());
            bail!("the kit's {file} would give away {secret}; make them differ, or keep it out");
        }
    }
    Ok(())
}

/// How closely `suite` names the file at `name`: the length of the longest of its paths that leads to it.
fn closeness(suite: &Suite, name: &str) -> Option<usize> {
    let places = suite.paths().into_iter().map(|path| Suite::place_of(&path));
    places.filter(|place| place == name || paths::is_inside(name, place)).map(|place| place.len()).max()
}

fn refuse_hidden_suites(given: &[Given], exercise: &Exercise) -> Result<()> {
    let is_hidden =
        |suite: &&Suite| exercise.cases.iter().any(|case| case.is_in_suite(suite.index) && case.hidden);
    let teachers = exercise.suites.iter().map(|suite| &**suite).filter(|suite| !suite.is_students());
    let (hidden, public): (Vec<_>, Vec<_>) = teachers.partition(is_hidden);
    for suite in hidden {
        let (name, mut own_files) = (suite.name(), 0);
        for file in suite.files()? {
            let Some(secret) = file.bytes.as_deref().map(dense).filter(|secret| !secret.is_empty()) else {
                continue;
            };
            let is_shared =
                public.iter().any(|other| closeness(other, &file.name) >= closeness(suite, &file.name));
            if is_shared || is_helper(&file.name, suite, &public, exercise) {
                continue;
            }
            own_files += 1;
            if let Some(leak) = given.iter().find(|own| own.holds(&secret)) {
                let (leak, secret) = (leak.path.display(), &file.name);
                bail!(
                    "the kit's {leak} would give away {secret}, of the hidden suite `{name}`; keep it out of the public suites' folders, {ALLOW}"
                );
            }
        }
        if own_files == 0 && !suite.files()?.is_empty() {
            bail!(
                "the hidden suite `{name}` has only files that a public suite has too, so the kit would give it away; put its tests in files of their own, {ALLOW}"
            );
        }
        // Where both list one folder, only the tests' names tell which files are hidden.
        let public_tests: Vec<_> =
            public.iter().flat_map(|other| other.tests().unwrap_or_default()).collect();
        for test in suite.tests()?.iter().filter(|test| !public_tests.contains(test)) {
            let function = test.rsplit([':', '.', '/']).next().unwrap_or_default();
            let is_telling = function.len() > "test_".len() && function.to_lowercase().starts_with("test");
            let is_also_public = public_tests.iter().any(|other| other.contains(function));
            if let Some(leak) =
                given.iter().find(|own| is_telling && !is_also_public && names(&own.bytes, function))
            {
                bail!(
                    "the kit's {} holds `{function}`, of the hidden suite `{name}`; keep it out, {ALLOW}",
                    leak.path.display()
                );
            }
        }
    }
    Ok(())
}

/// Whether it is no test, but something that the public tests need as well.
fn is_helper(name: &str, suite: &Suite, public: &[&Suite], exercise: &Exercise) -> bool {
    let (file_name, stem) = (paths::name_of(name), files::stem_of(name));
    let mut public_files = public.iter().flat_map(|other| other.files().unwrap_or_default());
    let is_used = !syntax::is_test_path(file_name)
        && public_files.any(|file| {
            let uses_it = |line: &[u8]| {
                names(line, file_name)
                    || (names(line, &stem) && (names(line, "import") || names(line, "include")))
            };
            file.name != name && file.bytes.as_deref().is_some_and(|bytes| bytes.lines().any(uses_it))
        });
    is_used
        || matches!(file_name, "conftest.py" | "__init__.py" | "requirements.txt")
        || exercise.languages.is_header(name)
        || suite.framework.needs_files.iter().any(|needed| needed == file_name)
}

/// Whether `word` stands in `bytes` as a whole.
fn names(bytes: &[u8], word: &str) -> bool {
    let goes_on =
        |byte: Option<&u8>| byte.is_some_and(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(byte));
    bytes.find_iter(word).any(|at| !goes_on(bytes[..at].last()) && !goes_on(bytes.get(at + word.len())))
}

fn refuse_hidden_cases(given: &[Given], exercise: &Exercise, exercises: &[Exercise]) -> Result<()> {
    let visible = exercises.iter().flat_map(|own| &own.cases).filter(|case| !case.hidden);
    let folders: BTreeSet<_> = visible.map(|case| in_course(&case.name)).collect();
    let (of_cases, others): (Vec<_>, Vec<_>) =
        given.iter().partition(|file| file.path.ancestors().any(|folder| folders.contains(folder)));
    let hidden: Vec<&Case> =
        exercise.cases.iter().filter(|case| case.hidden && case.suite.is_none()).collect();
    let with_settings = of_cases.iter().filter(|file| file.path.ends_with(CASE_FILE));
    let readers: Vec<_> = others.iter().chain(with_settings).collect();
    for case in one_for_each_golden(&hidden) {
        let name = &case.name;
        // `sum-1` may be arithmetic.
        let is_telling = case.short_name(&exercise.name).contains(char::is_alphabetic);
        if let Some(file) = readers.iter().find(|file| is_telling && names(&file.bytes, name)) {
            bail!(
                "the kit's {} names the hidden case {name}; take the name out, {ALLOW}",
                file.path.display()
            );
        }
        if let Some(appended) = &case.settings.appended {
            let secret = dense(appended.text.as_bytes());
            let mut public = exercises.iter().flat_map(|own| &own.cases).filter(|case| !case.hidden);
            let is_public = public
                .any(|case| case.settings.appended.as_ref().is_some_and(|own| own.text == appended.text));
            if let Some(file) =
                others.iter().find(|file| !is_public && !secret.is_empty() && file.holds(&secret))
            {
                let (file, part) = (file.path.display(), &appended.name);
                bail!(
                    "the kit's {file} holds {part}, which the hidden case {name} appends; keep it out, {ALLOW}"
                );
            }
        }
        for (path, bytes) in files::read_tree(&case.folder)?.iter().filter(|(path, _)| path != CASE_FILE) {
            let secret = dense(bytes);
            // A statement may well spell out a message that is the whole of a golden.
            let gives_it =
                |file: &&&Given| if path == INPUT_FILE { file.holds(&secret) } else { file.dense == secret };
            let leak = others.iter().find(gives_it).filter(|_| !secret.is_empty());
            if let Some(file) = leak.filter(|_| !of_cases.iter().any(|public| public.holds(&secret))) {
                let (file, part) = (file.path.display(), path.display());
                bail!("the kit's {file} holds the {part} of the hidden case {name}; keep it out, {ALLOW}");
            }
        }
    }
    Ok(())
}

/// A folder that exercises share, or a link, may lead to the secrets of another. A copy is taken to be meant: one
/// week's solution is often given for the next.
fn refuse_shared_folders(exercise: &Exercise) -> Result<()> {
    let course = Course::open(exercise.root())?;
    let others = course.exercise_names.iter().filter(|name| **name != exercise.name);
    let mut secrets = HashMap::new();
    for other in others.filter_map(|name| course.exercise(name).ok()) {
        let own = secret_files(&other)?.into_iter().filter_map(|path| path.canonicalize().ok());
        secrets.extend(own.map(|path| (path, other.name.clone())));
    }
    for path in public_files(exercise)? {
        if let Some(other) = secrets.get(&path.canonicalize()?) {
            let mend = "move it out of the shared folder, or if it is meant, give a copy";
            bail!(
                "the kit would give away {}, a solution or a hidden test of {other}; {mend}",
                path.display()
            );
        }
    }
    Ok(())
}

fn files_of_suites(exercise: &Exercise, hidden: bool) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for suite in &exercise.suites {
        if exercise.cases.iter().any(|case| case.is_in_suite(suite.index) && case.hidden == hidden) {
            for path in suite.paths() {
                found.extend(files_at(&exercise.folder.join(path))?);
            }
        }
    }
    Ok(found)
}

fn secret_files(exercise: &Exercise) -> Result<Vec<PathBuf>> {
    let mut found = solutions_of(exercise)?;
    let is_test = |path: &PathBuf| syntax::is_test_path(&files::name_of(path));
    found.extend(files_of_suites(exercise, true)?.into_iter().filter(is_test));
    for case in exercise.cases.iter().filter(|case| case.hidden && case.suite.is_none()) {
        found.extend(files_at(&case.folder)?);
    }
    let public: BTreeSet<_> =
        public_files(exercise)?.iter().filter_map(|path| path.canonicalize().ok()).collect();
    // What the exercise itself gives out is no secret of its, unless that is its very reference.
    let named = exercise.named_paths();
    let is_reference = |path: &PathBuf| named.contains(path) && !syntax::is_test_path(&files::name_of(path));
    found.retain(|path| is_reference(path) || !path.canonicalize().is_ok_and(|real| public.contains(&real)));
    Ok(found)
}

fn public_files(exercise: &Exercise) -> Result<Vec<PathBuf>> {
    let settings = &exercise.settings;
    let judges = settings.checker.iter().filter_map(|tool| tool.program()).chain(&settings.interactor);
    let provided = exercise.programs.iter().filter_map(|program| program.provided_folder.clone());
    let visible = exercise.cases.iter().filter(|case| !case.hidden && case.suite.is_none());
    let places = judges.map(|path| exercise.folder.join(path)).chain(provided);
    let mut found = files_of_suites(exercise, false)?;
    for place in
        places.chain(visible.map(|case| case.folder.clone())).chain([exercise.folder.join(STARTER_FOLDER)])
    {
        found.extend(files_at(&place)?);
    }
    Ok(found)
}
