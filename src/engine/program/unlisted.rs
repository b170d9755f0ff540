//! Programs in no listed language: executables, scripts with a `#!` line, and whatever the exercise's
//! own commands are for.

use std::cmp::Reverse;
use std::sync::Arc;

use super::choice::Choice;
use super::commands::names_program;
use crate::course::{Commands, ProgramSettings};
use crate::handin::{File, Handin};
use base::fault::Unusable;
use base::{files, paths, shell, text};
use syntax::{Language, shebang};

pub const EXECUTABLE: &str = "executable";
/// The endings, and the names, of files that go with a program and are never the program.
const PAPERWORK_ENDINGS: &str = "md txt rst pdf html csv json toml yml yaml xml in out dat log lock ans res sol \
    snap ini cfg properties mf cbp layout depend dev win iml sln vcxproj filters user";
const PAPERWORK_NAMES: [&str; 7] =
    ["readme", "leiame", "license", "makefile", "authors", "dockerfile", "cmakelists"];

/// The likeliest first, each with whether it is as likely as that one.
type Found = Vec<(Choice, bool)>;

/// How likely a file is to be what the commands are for. Each field counts only where those above it are equal.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    is_declared: bool,
    is_named: bool,
    is_like_the_tool: bool,
    is_unlisted: bool,
    depth: Reverse<usize>,
    is_called_main: bool,
}

fn has_commands(settings: &ProgramSettings) -> bool {
    !matches!(settings.commands(None), Commands { build: None, run: None })
}

pub fn has_paperwork_name(path: &str) -> bool {
    PAPERWORK_NAMES.contains(&&*files::stem_of(path).to_lowercase())
}

pub fn may_be_program(path: &str) -> bool {
    let extension = files::extension_of(path);
    !PAPERWORK_ENDINGS.split_whitespace().any(|ending| ending == extension) && !has_paperwork_name(path)
}

/// Whether the exercise's `sources` or commands are for a program in no listed language.
pub fn is_exercise_for_one(settings: &ProgramSettings) -> bool {
    settings.language.is_none() && (has_commands(settings) || !settings.sources.is_empty())
}

/// What runs a file that is in no listed language.
pub fn language_of(
    handin: &Handin,
    path: &str,
    settings: &ProgramSettings,
) -> Result<Arc<Language>, Unusable> {
    let file = &handin.files[path];
    let is_script =
        shebang(&file.bytes).is_some() || (file.executable && files::extension_of(path).is_empty());
    // A script too large to read is run all the same.
    if let Some(listed) = settings.languages.of_file(path, &file.bytes) {
        return Ok(listed.clone());
    }
    if base::notebook::is_named_as_one(path) && !has_commands(settings) {
        return Err(Unusable(super::cells::objection(path, file)));
    }
    Ok(Arc::new(match require_runnable_binary(path, file) {
        Ok(()) => Language::unlisted(EXECUTABLE, Some("{main}")),
        Err(_) if is_script && file.is_text() && !file.bytes.is_empty() => {
            Language::unlisted_script(&paths::name_of(path).to_lowercase())
        }
        Err(_) if file.is_text() && (has_commands(settings) || settings.main_is_provided()) => {
            Language::unlisted(&files::extension_of(path), Some("{program}"))
        }
        Err(cause) => return Err(cause),
    }))
}

pub fn require_runnable_binary(path: &str, file: &File) -> Result<(), Unusable> {
    // In an ELF file, byte 4 is 2 for 64 bits, byte 16 is 1 for an object file, and byte 18 is the processor.
    const OWN_MACHINE: u8 = if cfg!(target_arch = "aarch64") { 183 } else { 62 };
    let name = text::visible(path);
    let on_linux = cfg!(target_os = "linux");
    let known_machine = cfg!(any(target_arch = "aarch64", target_arch = "x86_64"));
    Err(Unusable(match &file.bytes[..] {
        [0x7f, b'E', b'L', b'F', ..] if file.bytes.get(16) == Some(&1) => {
            say!("handin.object-file", name = name)
        }
        [0x7f, b'E', b'L', b'F', 2, ..]
            if on_linux && (file.bytes.get(18) == Some(&OWN_MACHINE) || !known_machine) =>
        {
            return Ok(());
        }
        // Mach-O, for one processor or for several.
        [0xcf, 0xfa, 0xed, 0xfe, ..] | [0xca, 0xfe, 0xba, 0xbe, ..] if !on_linux => return Ok(()),
        [0x7f, b'E', b'L', b'F', ..] | [0xcf, 0xfa, 0xed, 0xfe, ..] => {
            say!("handin.other-machine", name = name)
        }
        [0xca, 0xfe, 0xba, 0xbe, ..] => say!("handin.class-file", name = name),
        [b'M', b'Z', ..] => say!("handin.windows-program", name = name),
        [] => say!("handin.empty-file", name = name),
        _ => say!("handin.unknown-kind", name = name),
    }))
}

/// The files that the exercise's commands are for, where they are for no listed language.
/// `has_source` says that the hand-in has something else to offer.
pub fn for_commands(
    handin: &Handin,
    settings: &ProgramSettings,
    has_source: bool,
    is_eligible: &dyn Fn(&str) -> bool,
) -> Found {
    let Commands { build, run } = settings.commands(None);
    let lines: Vec<_> = build.into_iter().chain(run).collect();
    if (lines.is_empty() && !settings.main_is_provided()) || settings.language.is_some() {
        return Vec::new();
    }
    let wanted = settings.wanted_file().map(paths::name_of);
    let reference = settings.reference_path().map(files::extension_of);
    let tools: Vec<_> = lines.iter().flat_map(|line| shell::programs(line)).collect();
    let rank = |path: &str| {
        let extension = files::extension_of(path);
        let listed = settings.languages.of_name(path);
        let is_named = wanted.is_some_and(|wanted| wanted.eq_ignore_ascii_case(paths::name_of(path)));
        let has_the_extension = !extension.is_empty()
            && (wanted.map(files::extension_of).as_ref() == Some(&extension)
                || (wanted.is_none() && listed.is_none() && reference.as_ref() == Some(&extension)));
        let is_like_the_tool = extension.len() > 2 && tools.iter().any(|tool| tool.starts_with(&extension));
        let is_declared =
            (is_named || has_the_extension) && (may_be_program(path) || (is_named && !has_source));
        let is_called_main = files::stem_of(path).eq_ignore_ascii_case("main");
        let depth = Reverse(path.matches('/').count());
        Rank { is_declared, is_named, is_like_the_tool, is_unlisted: listed.is_none(), depth, is_called_main }
    };
    let names_files = lines.iter().any(|line| names_program(line));
    let candidates =
        handin.files.iter().filter(|(path, file)| is_eligible(path) && (file.is_text() || !names_files));
    let mut ranked: Vec<_> = candidates.map(|(path, _)| (rank(path), path)).collect();
    ranked.retain(|(rank, path)| rank.is_declared || (!has_source && (may_be_program(path) || !names_files)));
    ranked.sort_by_key(|(rank, _)| Reverse(*rank));
    let Some(&(best, _)) = ranked.first() else { return Vec::new() };
    let choice = |(rank, path): &(Rank, &String)| {
        let language = Arc::new(Language::unlisted(&files::extension_of(path), Some("{program}")));
        (Choice { path: path.to_string(), language }, *rank == best)
    };
    // Commands that name no file do the same whichever is chosen.
    let is_a_rival = |(rank, path): &&(Rank, &String)| {
        names_files && (*rank == best || files::extension_of(path) == files::extension_of(ranked[0].1))
    };
    ranked.iter().take(1).chain(ranked[1..].iter().filter(is_a_rival)).map(choice).collect()
}

/// The hand-in's scripts with a `#!` line, else its executables.
pub fn ready_to_run(
    handin: &Handin,
    settings: &ProgramSettings,
    is_eligible: &dyn Fn(&str) -> bool,
) -> Result<Found, Unusable> {
    let eligible = || handin.files.iter().filter(|(path, _)| is_eligible(path) && !is_the_grader(path));
    let is_script = |(path, file): &(&String, &File)| {
        let is_the_only_file = handin.files.len() == 1 && may_be_program(path);
        shebang(&file.bytes).is_some()
            || (is_the_only_file && file.is_text() && language_of(handin, path, settings).is_ok())
    };
    let mut programs: Vec<_> = eligible().filter(is_script).collect();
    if programs.is_empty() {
        programs.extend(eligible().filter(|(path, file)| require_runnable_binary(path, file).is_ok()));
    }
    let choice = |(path, _): (&String, _)| {
        Ok((Choice { path: path.clone(), language: language_of(handin, path, settings)? }, true))
    };
    programs.into_iter().map(choice).collect()
}

/// Students keep a copy of it in their kit.
pub fn is_the_grader(path: &str) -> bool {
    paths::name_of(path) == "gabarito"
}
