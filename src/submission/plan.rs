//! Which files of a hand-in are the program. Real folders also hold stale binaries, unit tests and
//! last week's `main.c`.

use std::cmp::Reverse;
use std::sync::LazyLock;

use regex::Regex;

use super::handin::{File, Handin};
use super::{Outline, Unusable, archive, toolchain};
use crate::course::{Settings, format_size};
use crate::files::{self, MIB};
use crate::language::{Language, Source};
use crate::text;

const LARGEST_SOURCE: u64 = MIB;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Source(Language),
    Executable,
    Script,
    /// Nothing that the grader knows, for an exercise with commands of its own.
    Other,
}

pub struct Plan {
    pub kind: Kind,
    /// The file where the program starts.
    pub entry: String,
    /// The sources that make the program, the entry first.
    pub units: Vec<Unit>,
}

pub struct Unit {
    pub source: Source,
    pub outline: Option<Outline>,
}

pub fn is_header(path: &str) -> bool {
    matches!(files::extension_of(path).as_str(), "h" | "hh" | "hpp")
}

pub fn language_of(path: &str, file: &File) -> Option<Language> {
    let runs_python = || toolchain::shebang(&file.bytes).is_some_and(|words| toolchain::is_python(&words[0]));
    Language::of(path).or_else(|| runs_python().then_some(Language::Python)).filter(|_| file.is_text())
}

fn source_of(path: &str, file: &File) -> Option<Source> {
    static CODING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\A((?:.*\n)?[ \t]*#.*coding[:=][ \t]*)[\w.-]+").expect("a fixed pattern")
    });
    let language = language_of(path, file).filter(|_| file.bytes.len() as u64 <= LARGEST_SOURCE)?;
    let mut text = text::clean(&file.bytes).into_owned();
    if language == Language::Python && text.contains("coding") {
        // The text is UTF-8 now, whatever it says of itself.
        text = CODING.replace(&text, "${1}utf-8").into_owned();
    }
    Some(Source { path: path.into(), language, text })
}

impl Handin {
    pub fn units(&self) -> Vec<Unit> {
        self.files.iter().filter_map(|(path, file)| Unit::of(path, file)).collect()
    }

    pub fn sources(&self) -> Vec<Source> {
        self.files.iter().filter_map(|(path, file)| source_of(path, file)).collect()
    }
}

impl Unit {
    pub(super) fn of(path: &str, file: &File) -> Option<Self> {
        source_of(path, file).map(|source| Self { outline: Outline::of(&source), source })
    }

    pub fn defines(&self, name: &str) -> bool {
        let nesting_is_usual = self.source.language == Language::Java;
        let mut definitions = self.outline.iter().flat_map(|outline| &outline.definitions);
        definitions.any(|definition| definition.name == name && (definition.outermost || nesting_is_usual))
    }

    pub fn mentions(&self, name: &str) -> bool {
        self.outline.iter().flat_map(|outline| &outline.mentions).any(|mention| mention.name == name)
    }

    pub(super) fn defined_names(&self) -> impl Iterator<Item = &str> {
        let outermost =
            self.outline.iter().flat_map(|outline| &outline.definitions).filter(|found| found.outermost);
        outermost.map(|definition| definition.name.as_str()).filter(|name| *name != "main")
    }

    fn is_c_family(&self) -> bool {
        matches!(self.source.language, Language::C | Language::Cpp)
    }

    fn is_test(&self) -> bool {
        let is_test_word = |word| matches!(word, "test" | "tests" | "teste" | "testes" | "testador");
        text::slug(&self.source.path).split('-').any(is_test_word)
    }

    fn can_start(&self) -> bool {
        matches!(self.source.language, Language::Python | Language::Racket) || self.defines("main")
    }
}

impl Plan {
    pub fn language(&self) -> Option<Language> {
        if let Kind::Source(language) = self.kind { Some(language) } else { None }
    }

    /// `settings` break ties, and may give commands for what the grader does not know.
    pub fn choose(handin: &Handin, settings: &Settings) -> Result<Self, Unusable> {
        let oversized = |(path, file): &(&String, &File)| {
            file.bytes.len() as u64 > LARGEST_SOURCE && language_of(path, file).is_some()
        };
        if let Some((path, _)) = handin.files.iter().find(oversized) {
            let limit = format_size(LARGEST_SOURCE);
            return Err(Unusable(t!("handin.large-source", name = text::visible(path), limit = limit)));
        }
        let units = handin.units();
        let entry = match &handin.lone {
            Some(lone) => units.iter().position(|unit| unit.source.path == *lone),
            None => choose_entry(&units, settings)?,
        };
        let Some(entry) = entry else { return Self::without_source(handin, settings) };
        let members = closure(&units, entry);
        let mut units: Vec<_> = units.into_iter().map(Some).collect();
        let units: Vec<_> = members.iter().filter_map(|&member| units[member].take()).collect();
        let Source { path, language, .. } = &units[0].source;
        Ok(Self { kind: Kind::Source(*language), entry: path.clone(), units })
    }

    fn without_source(handin: &Handin, settings: &Settings) -> Result<Self, Unusable> {
        let plan = |kind, entry: &str| Ok(Self { kind, entry: entry.into(), units: Vec::new() });
        let has_commands = settings.commands(None).run.is_some() || settings.commands(None).build.is_some();
        if let Some(lone) = &handin.lone {
            return match runnable_kind(lone, &handin.files[lone]) {
                Err(_) if has_commands && handin.files[lone].is_text() => plan(Kind::Other, lone),
                kind => plan(kind?, lone),
            };
        }
        let names = || handin.files.keys().map(String::as_str);
        let named = names().find(|name| settings.sources.first() == Some(&files::name_of(name)));
        if has_commands && let Some(entry) = named.or(names().next()) {
            return plan(Kind::Other, entry);
        }
        let kinds: Vec<_> =
            handin.files.iter().map(|(name, file)| (name, runnable_kind(name, file))).collect();
        for wanted in [Kind::Script, Kind::Executable] {
            let of_kind = |(name, kind): &(&String, Result<Kind, _>)| {
                let is_program = wanted != Kind::Script
                    || toolchain::interpreter(name, &handin.files[*name].bytes).is_some();
                kind.as_ref().is_ok_and(|kind| *kind == wanted) && is_program
            };
            match kinds
                .iter()
                .filter(|found| of_kind(found))
                .map(|(name, _)| name.as_str())
                .collect::<Vec<_>>()[..]
            {
                [] => {}
                [only] => return plan(wanted, only),
                [first, second, ..] => return Err(ambiguous(first, second)),
            }
        }
        match &kinds[..] {
            [(_, Err(cause))] => Err(cause.clone()),
            _ => Err(no_source(handin, settings)),
        }
    }

    /// So that handing in a binary, or another language, is no way round the rules.
    pub fn require_named_sources(&self, handin: &Handin, settings: &Settings) -> Result<(), Unusable> {
        let acceptable = match settings.sources.first() {
            Some(named) if Language::of(named).is_some() => self.language() == Language::of(named),
            Some(named) => handin.files.keys().any(|name| files::name_of(name) == *named),
            None => settings.rules.iter().all(|rule| match rule.language {
                Some(_) => self
                    .language()
                    .is_some_and(|own| settings.rules.iter().any(|rule| rule.language == Some(own))),
                None => self.language().is_some() || rule.check == crate::course::Check::Review,
            }),
        };
        if acceptable { Ok(()) } else { Err(no_source(handin, settings)) }
    }
}

fn no_source(handin: &Handin, settings: &Settings) -> Unusable {
    let found: Vec<_> = handin.files.keys().take(8).map(|name| text::brief(name, 60)).collect();
    let found = if found.is_empty() { t!("handin.nothing") } else { found.join(", ") };
    let wanted =
        if settings.sources.is_empty() { t!("handin.any-source") } else { settings.sources.join(", ") };
    Unusable(t!("handin.no-source", wanted = wanted, found = found))
}

fn ambiguous(first: &str, second: &str) -> Unusable {
    Unusable(t!("handin.ambiguous", first = text::visible(first), second = text::visible(second)))
}

fn runnable_kind(name: &str, file: &File) -> Result<Kind, Unusable> {
    const OWN_MACHINE: u8 = if cfg!(target_arch = "aarch64") { 183 } else { 62 };
    let name = text::visible(name);
    let on_linux = cfg!(target_os = "linux");
    let known_machine = cfg!(any(target_arch = "aarch64", target_arch = "x86_64"));
    Err(Unusable(match &file.bytes[..] {
        [0x7f, b'E', b'L', b'F', ..] if file.bytes.get(16) == Some(&1) => {
            t!("handin.object-file", name = name)
        }
        [0x7f, b'E', b'L', b'F', 2, ..]
            if on_linux && (file.bytes.get(18) == Some(&OWN_MACHINE) || !known_machine) =>
        {
            return Ok(Kind::Executable);
        }
        [0xcf, 0xfa, 0xed, 0xfe, ..] | [0xca, 0xfe, 0xba, 0xbe, ..] if !on_linux => {
            return Ok(Kind::Executable);
        }
        [0x7f, b'E', b'L', b'F', ..] | [0xcf, 0xfa, 0xed, 0xfe, ..] => {
            t!("handin.other-machine", name = name)
        }
        [b'M', b'Z', ..] => t!("handin.windows-program", name = name),
        [] => t!("handin.empty-file", name = name),
        bytes if toolchain::interpreter(&name, bytes).is_some() => return Ok(Kind::Script),
        _ if file.executable && file.is_text() && files::extension_of(&name).is_empty() => {
            return Ok(Kind::Script);
        }
        _ => t!("handin.unknown-kind", name = name),
    }))
}

fn choose_entry(units: &[Unit], settings: &Settings) -> Result<Option<usize>, Unusable> {
    let wanted = settings.sources.first();
    let is_named =
        |unit: &Unit| wanted.is_some_and(|name| files::name_of(&unit.source.path).eq_ignore_ascii_case(name));
    let imported: Vec<_> =
        (0..units.len()).filter(|&by| !units[by].is_test()).flat_map(|by| imports(units, by)).collect();
    let merit = |index: usize| {
        let unit = &units[index];
        let stem = text::slug(&files::stem_of(&unit.source.path));
        let completes_named =
            |named: &Unit| !named.can_start() && named.defined_names().any(|name| unit.mentions(name));
        let marked = settings
            .functions
            .iter()
            .filter(|function| function.name != "main" && unit.defines(&function.name));
        let marked = marked.count();
        (
            // Functions count whatever their file is called, but not the starter's empty ones.
            marked > 0 && !settings.starter.contains(&unit.source.text),
            unit.can_start()
                && (is_named(unit) || units.iter().filter(|other| is_named(other)).any(completes_named)),
            is_named(unit),
            wanted.is_some_and(|name| Language::of(name) == Some(unit.source.language)),
            !unit.source.path.split('/').any(|part| archive::stem(part).is_some()),
            marked,
            unit.can_start(),
            !unit.is_test(),
            !imported.contains(&index),
            wanted.is_some_and(|name| stem.contains(&text::slug(&files::stem_of(name)))),
            Reverse(unit.source.path.matches('/').count()),
            stem == "main",
        )
    };
    let candidates = (0..units.len()).filter(|&index| !is_header(&units[index].source.path));
    let mut ranked: Vec<_> = candidates.map(|index| (Reverse(merit(index)), index)).collect();
    ranked.sort();
    match &ranked[..] {
        [(best, first), (next, second), ..]
            if best == next && units[*first].source.text != units[*second].source.text =>
        {
            Err(ambiguous(&units[*first].source.path, &units[*second].source.path))
        }
        _ => Ok(ranked.first().map(|(_, index)| *index)),
    }
}

/// The units that `units[by]` imports: beside it if they are there, else anywhere.
fn imports(units: &[Unit], by: usize) -> Vec<usize> {
    let importer = &units[by];
    let mut wanted: Vec<_> = importer.outline.iter().flat_map(|outline| &outline.imports).collect();
    wanted.sort();
    wanted.dedup();
    let find = |import: &String| {
        let beside = archive::contained(&archive::beside(&importer.source.path, import));
        let searches =
            importer.is_c_family() || matches!(importer.source.language, Language::Java | Language::Python);
        let anywhere = |unit: &Unit| match importer.source.language {
            Language::Python => unit.source.path == *import,
            _ => std::path::Path::new(&unit.source.path).ends_with(import),
        };
        let near = units.iter().position(|unit| Some(&unit.source.path) == beside.as_ref());
        near.or_else(|| units.iter().position(|unit| searches && anywhere(unit)))
    };
    wanted.into_iter().filter_map(find).filter(|&index| index != by).collect()
}

/// The entry, what it imports, and for C and C++ the files that the linker will need.
fn closure(units: &[Unit], entry: usize) -> Vec<usize> {
    let mut members = vec![entry];
    let mut visited = 0;
    loop {
        while let Some(&member) = members.get(visited) {
            visited += 1;
            for import in imports(units, member) {
                if !members.contains(&import) {
                    members.push(import);
                }
            }
        }
        let inside = || members.iter().map(|&member| &units[member]);
        let is_needed = |index: &usize| {
            let unit = &units[*index];
            let path = &unit.source.path;
            let is_new = |name: &str| !inside().any(|member| member.defines(name));
            let has_header = inside().any(|member| {
                is_header(&member.source.path) && files::stem_of(&member.source.path) == files::stem_of(path)
            });
            let is_called =
                unit.defined_names().any(|name| is_new(name) && inside().any(|member| member.mentions(name)));
            let is_library = unit.is_c_family() && !is_header(path) && !unit.defines("main");
            let is_awaited = |name: &String| {
                let outlines = || inside().flat_map(|member| &member.outline);
                outlines().any(|outline| outline.externs.contains(name))
                    && !outlines().any(|outline| outline.globals.contains(name))
            };
            let has_variable = unit.outline.iter().flat_map(|outline| &outline.globals).any(is_awaited);
            is_library && (is_called || has_variable || has_header && unit.defined_names().all(is_new))
        };
        let outside = (0..units.len()).filter(|index| units[entry].is_c_family() && !members.contains(index));
        match outside
            .filter(is_needed)
            .min_by_key(|&index| (units[index].is_test(), units[index].source.path.len()))
        {
            Some(library) => members.push(library),
            None => return members,
        }
    }
}
