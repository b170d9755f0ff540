//! A new exercise, gathered in memory so that it is written whole or not at all.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};

use super::keys::Keys;
use base::finding::Output;
use base::{files, golden, paths, text};
use engine::course::{
    CASE_FILE, FILES_FOLDER, Holds, INPUT_FILE, LIMIT_KEYS, SETTINGS_FILE, SHARED_KEYS, golden_file,
};
use engine::grade::ONLY_GROUP;
use engine::report::name_in_json;
use sandbox::InputFile;

/// In a course, where `init` and `import` keep the schemas that their files point editors at.
pub const SCHEMAS_FOLDER: &str = ".schemas";
const LONGEST_LABEL: usize = 60;

#[derive(Default)]
pub struct Draft {
    pub name: String,
    /// Its `exercise.toml` is these, and then `text`.
    pub keys: Keys,
    pub text: String,
    pub cases: Vec<NewCase>,
    /// How many tests its suites have. Each is a case too.
    pub suites_tests: usize,
    /// How it differs from what was imported. Each is a warning, and a comment in its `exercise.toml`.
    pub notes: Vec<String>,
    /// The settings that the import worked out, each with its reason.
    pub choices: Vec<String>,
    /// Those of the notes that could change a mark.
    pub doubts: Vec<NewDoubt>,
    /// By their paths from the exercise's folder.
    files: BTreeMap<String, InputFile>,
}

#[derive(Default)]
pub struct NewCase {
    pub name: String,
    pub input: Vec<u8>,
    pub keys: Keys,
    /// Tables, after the keys.
    pub text: String,
    pub goldens: Vec<(Output, Vec<u8>)>,
    pub files: Vec<InputFile>,
    /// Each holds the marks of those who fail this case.
    pub doubts: Vec<NewDoubt>,
}

/// Becomes a `[[doubt]]` table.
pub struct NewDoubt {
    pub question: String,
    holds: Holds,
    cases: Vec<String>,
}

impl NewDoubt {
    /// Lines count from 1. A 0 stands for the whole file.
    pub fn new(path: &Path, line: usize, holds: Holds, what: impl AsRef<str>) -> Self {
        Self { question: placed(path, line, what.as_ref()), holds, cases: Vec::new() }
    }

    fn table(&self) -> String {
        let mut keys =
            Keys::of("question", format!("{}.", self.question)).with("holds", name_in_json(self.holds));
        keys.set_unless_empty("cases", self.cases.clone());
        keys.as_table("doubt")
    }
}

fn placed(path: &Path, line: usize, what: &str) -> String {
    let line = if line > 0 { format!(": line {line}") } else { String::new() };
    text::visible(format!("{}{line}: {what}", path.display()))
}

/// The first line of a TOML file, for editors.
pub fn schema_line(way_to_course: &str, file: &str) -> String {
    format!("#:schema {way_to_course}/{SCHEMAS_FOLDER}/{}.json\n", files::stem_of(file))
}

pub fn require_plain_name(name: &str) -> Result<()> {
    let is_plain = name.starts_with(char::is_alphanumeric)
        && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
    ensure!(is_plain, "`{}` cannot be a name here; use letters, digits, - and _", text::visible(name));
    Ok(())
}

impl NewCase {
    pub fn new(input: impl Into<Vec<u8>>, expected: impl Into<Vec<u8>>) -> Self {
        Self { input: input.into(), goldens: vec![(Output::Stdout, expected.into())], ..Self::default() }
    }

    /// By their paths from the course's folder.
    pub fn to_files(&self) -> Vec<InputFile> {
        let settings = format!("{}{}", self.keys, self.text);
        let mut own = Vec::new();
        // A case needs an input or a `case.toml`.
        if !self.input.is_empty() || settings.is_empty() {
            own.push(InputFile::plain(INPUT_FILE, self.input.clone()));
        }
        if !settings.is_empty() {
            own.push(InputFile::plain(CASE_FILE, schema_line("..", CASE_FILE) + &settings));
        }
        for (output, bytes) in &self.goldens {
            let stored = golden::files(golden_file(output).as_ref(), bytes, None);
            own.extend(
                stored.into_iter().map(|(path, file)| InputFile::plain(&path.to_string_lossy(), file)),
            );
        }
        own.extend(self.files.iter().map(|file| inside(FILES_FOLDER, file)));
        own.iter().map(|file| inside(&self.name, file)).collect()
    }
}

pub fn inside(folder: &str, file: &InputFile) -> InputFile {
    InputFile { name: paths::join(folder, &file.name), ..file.clone() }
}

impl Draft {
    pub fn new(name: &str) -> Result<Self> {
        require_plain_name(name)?;
        Ok(Self { name: name.into(), ..Self::default() })
    }

    /// A file of the exercise's own folder.
    pub fn add_file(&mut self, file: InputFile) {
        self.files.insert(file.name.clone(), file);
    }

    pub fn remove_file(&mut self, name: &str) {
        self.files.remove(name);
    }

    /// Those of the exercise's own folder.
    pub fn files(&self) -> impl Iterator<Item = &InputFile> {
        self.files.values()
    }

    pub fn has_file(&self, name: &str) -> bool {
        self.files.keys().any(|path| path == name || paths::is_inside(path, name))
    }

    /// `label` becomes the end of the case's name, which is returned.
    pub fn add_case(&mut self, label: &str, mut case: NewCase) -> String {
        let mut name = self.case_prefix(label);
        while self.cases.iter().any(|other| other.name == name) {
            name.push('_');
        }
        for doubt in std::mem::take(&mut case.doubts) {
            self.doubt_about(&name, doubt);
        }
        self.cases.push(NewCase { name: name.clone(), ..case });
        name
    }

    /// How the name of a case with this label starts.
    pub fn case_prefix(&self, label: &str) -> String {
        let plain = label.chars().map(|c| if c.is_alphanumeric() || c == '_' { c } else { '-' });
        // The folders in a label get room of their own, so that they do not crowd out its last part.
        let longest = LONGEST_LABEL + label.rfind('/').unwrap_or(0).min(LONGEST_LABEL);
        format!("{}-{}", self.name, plain.take(longest).collect::<String>())
    }

    /// Sets `key` to the cases whose labels start with `label`, if there are any.
    pub fn set_pattern(&mut self, key: &str, label: &str) {
        let prefix = self.case_prefix(label);
        if self.cases.iter().any(|case| case.name.starts_with(&prefix)) {
            self.keys.set(key, vec![format!("{prefix}*")]);
        }
    }

    /// Of a whole file or folder that it came from.
    pub fn note(&mut self, path: &Path, what: impl AsRef<str>) {
        self.note_at(path, 0, what);
    }

    /// Lines count from 1. A 0 stands for the whole file.
    pub fn note_at(&mut self, path: &Path, line: usize, what: impl AsRef<str>) {
        self.add_note(placed(path, line, what.as_ref()));
    }

    fn add_note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// A note of something that could change a mark. It `holds` marks until the teacher settles it.
    pub fn doubt(&mut self, path: &Path, line: usize, holds: Holds, what: impl AsRef<str>) {
        self.add_doubt(NewDoubt::new(path, line, holds, what));
    }

    /// It holds only the marks of those who fail `case`.
    pub fn doubt_about(&mut self, case: &str, doubt: NewDoubt) {
        self.add_doubt(NewDoubt { cases: vec![case.into()], ..doubt });
    }

    fn add_doubt(&mut self, doubt: NewDoubt) {
        self.add_note(doubt.question.clone());
        match self.doubts.iter_mut().find(|known| known.question == doubt.question) {
            Some(known) => known.cases.extend(doubt.cases),
            None => self.doubts.push(doubt),
        }
    }

    /// Sets `keys`, and tells the teacher why.
    pub fn choose(&mut self, keys: Keys, reason: impl AsRef<str>) {
        self.tell_choice(&keys, reason);
        self.keys.extend(&keys);
    }

    pub fn tell_choice(&mut self, keys: &Keys, reason: impl AsRef<str>) {
        if !keys.is_empty() {
            let keys = keys.to_string().trim_end().replace('\n', ", ");
            self.choices.push(text::visible(format!("{keys} ({})", reason.as_ref())));
        }
    }

    /// Patterns that match just these cases: what their names share, if no other case starts so, and else the names.
    pub fn patterns_for(&self, names: &[String]) -> Vec<String> {
        let Some(first) = names.first() else { return Vec::new() };
        let matches_only_them = |prefix: &&str| {
            self.cases.iter().all(|case| case.name.starts_with(prefix) == names.contains(&case.name))
        };
        let ends = first.char_indices().filter(|(_, next)| *next == '-').map(|(at, _)| at + 1);
        let prefixes = ends.map(|end| &first[..end]).chain([first.trim_end_matches(char::is_numeric)]);
        let shared = prefixes.into_iter().find(matches_only_them);
        shared.map_or(names.into(), |prefix| vec![format!("{prefix}*")])
    }

    /// Whether a note already holds `words`, for what is said only once.
    pub fn has_noted(&self, words: &str) -> bool {
        self.notes.iter().any(|note| note.contains(words))
    }

    /// One group of every case, which earns its points only if they all pass.
    pub fn score_all_or_nothing(&mut self) {
        self.add_group(ONLY_GROUP, vec!["*".into()], Keys::of("scoring", "all-or-nothing"));
    }

    pub fn add_group(&mut self, name: &str, patterns: Vec<String>, scoring: Keys) {
        self.text +=
            &format!("{}{scoring}", Keys::of("name", name).with("cases", patterns).as_table("group"));
    }

    /// What all its cases say becomes the exercise's.
    pub fn lift_shared_keys(&mut self) {
        let mut all: Vec<_> = self.cases.iter_mut().map(|case| &mut case.keys).collect();
        let may_move = |key: &str| {
            (SHARED_KEYS.contains(&key) || LIMIT_KEYS.contains(&key)) && !["args", "shell"].contains(&key)
        };
        self.keys.extend(&Keys::take_shared(&mut all, may_move));
    }

    pub fn settings(&self) -> String {
        let is_plain = |note: &&String| self.doubts.iter().all(|doubt| doubt.question != **note);
        let notes = self.choices.iter().chain(self.notes.iter().filter(is_plain));
        let notes: String = notes.map(|note| format!("# {note}\n")).collect();
        let notes = if notes.is_empty() { notes } else { format!("\n# Noted at the import:\n{notes}") };
        let doubts: String = self.doubts.iter().map(NewDoubt::table).collect();
        format!("{}{}{}{doubts}{notes}", schema_line("..", SETTINGS_FILE), self.keys, self.text)
    }

    /// By their paths from the course's folder.
    pub fn to_files(&self) -> Vec<InputFile> {
        let own = self.files.values().cloned().chain([InputFile::plain(SETTINGS_FILE, self.settings())]);
        let of_cases = self.cases.iter().flat_map(NewCase::to_files);
        of_cases.chain(own.map(|file| inside(&self.name, &file))).collect()
    }
}
