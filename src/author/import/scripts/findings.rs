//! What a script's commands come to: the programs that it builds, how it runs them, and how it compares.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use regex::regex;

use super::leniency::Leniency;
use super::shell::{self, CAPTURED, Command, UNKNOWN};
use super::{make, python};
use crate::import::source::{Source, is_source};
use base::{files, paths};
use syntax::Languages;

const SCRIPT_MIB: u64 = 1;
const COMPARERS: [&str; 5] = ["diff", "colordiff", "sdiff", "cmp", "fc"];
const FILTERS: [&str; 11] =
    ["sed", "tr", "sort", "grep", "awk", "head", "tail", "cut", "uniq", "xargs", "dos2unix"];
const OTHER_COMPILERS: [&str; 6] = ["javac", "rustc", "ghc", "fpc", "go", "raco"];

#[derive(Clone)]
pub struct Program {
    pub line: usize,
    /// Of its executable. It may be [`UNKNOWN`].
    pub name: String,
    /// The names of those that can be told, without their folders.
    pub sources: Vec<String>,
    /// For C and C++.
    pub build: Option<String>,
}

/// A command that starts a program on a test's input.
#[derive(Clone)]
pub struct Run {
    /// An executable's name, or a script's.
    pub program: String,
    pub arguments: Vec<String>,
    pub command: Command,
    pub is_under_valgrind: bool,
}

/// Of one file.
#[derive(Default)]
pub struct Findings {
    pub path: PathBuf,
    pub programs: Vec<Program>,
    pub runs: Vec<Run>,
    /// With the line of the first comparison.
    pub comparison: Option<(usize, Leniency)>,
    pub seconds: Option<f64>,
    /// It speaks of inputs and of their answers, as a tester does.
    pub names_pairs: bool,
    /// Every word of it that could be a file's name.
    pub names: Vec<String>,
}

pub fn is_makefile(name: &str) -> bool {
    matches!(&*paths::name_of(name).to_lowercase(), "makefile" | "gnumakefile")
}

fn tool_of(command: &Command) -> &str {
    paths::name_of(&command.words[0])
}

impl Findings {
    /// `None` if it is no Makefile, shell script or Python file.
    pub fn read(source: &Source, path: &Path) -> Option<Self> {
        let (name, extension) = (files::name_of(path), files::extension_of(path));
        let may_be_script = is_makefile(&name) || matches!(&*extension, "" | "sh" | "bash" | "py");
        let text = may_be_script.then(|| source.read_text(path, SCRIPT_MIB).ok())??;
        let first_line = text.lines().next().filter(|line| line.starts_with("#!")).unwrap_or_default();
        let code = text.lines().filter(|line| !line.trim_start().starts_with('#')).join("\n");
        let names_pairs =
            regex!(r#"\.in["'\s}]"#).is_match(&code) && regex!(r"[^a]\.(?:out|res|ans)\b").is_match(&code);
        let mut findings = if is_makefile(&name) {
            let include = |name: &str| source.read_text(&files::beside(path, name.as_ref()), SCRIPT_MIB).ok();
            Self::of(&make::commands_of(&text, &include))
        } else if extension == "py" || first_line.contains("python") {
            let tester = python::read(&text, names_pairs)?;
            let mut findings = Self::of(&tester.commands);
            tester.comparisons.into_iter().for_each(|(line, leniency)| findings.compare(line, leniency));
            Self { seconds: findings.seconds.or(tester.seconds), ..findings }
        } else if !extension.is_empty() || first_line.contains("sh") {
            Self::of(&shell::commands_of(&text))
        } else {
            return None;
        };
        let names = regex!(r"[\w-]+\.\w+").find_iter(&code);
        findings.names = names.map(|name| name.as_str().to_owned()).unique().collect();
        let makes_answers = findings.comparison.is_none() && findings.runs.iter().any(Run::writes_an_answer);
        if makes_answers {
            findings.runs.clear();
        }
        Some(Self {
            path: path.into(),
            names_pairs: names_pairs && !makes_answers && !is_makefile(&name),
            ..findings
        })
    }

    pub fn of(commands: &[Command]) -> Self {
        let (mut findings, mut objects) = (Self::default(), HashMap::new());
        let mut filters = Leniency::default();
        for (index, command) in commands.iter().enumerate() {
            let feeder =
                index.checked_sub(1).map(|before| &commands[before]).filter(|before| before.is_piped);
            let (tool, arguments) = (tool_of(command), &command.words[1..]);
            if let Some(compiler) = compiler_of(tool) {
                findings.programs.extend(compilation(compiler, command, &mut objects));
            } else if OTHER_COMPILERS.contains(&tool) {
                findings.programs.extend(plain_program(command));
            } else if let Some(leniency) = comparison_by(command) {
                findings.compare(command.line, leniency);
            } else if FILTERS.contains(&tool) && findings.is_on_an_output(commands, index) {
                filters = filters.and(Leniency::of_filter(tool, arguments));
            } else if let ("ulimit", [flag, seconds]) = (tool, arguments) {
                findings.seconds = findings.seconds.or(seconds.parse().ok().filter(|_| flag == "-t"));
            } else {
                findings.add_run(command, feeder);
            }
        }
        findings.comparison = findings.comparison.map(|(line, leniency)| (line, leniency.and(filters)));
        findings.runs.sort_by_key(|run| run.is_under_valgrind);
        findings
    }

    /// A second comparison mostly shows the differences that the first one found, so the most lenient counts.
    fn compare(&mut self, line: usize, leniency: Leniency) {
        let (line, so_far) = self.comparison.unwrap_or((line, leniency));
        self.comparison = Some((line, so_far.and(leniency)));
    }

    /// Whether the filter at `index` gets a program's output, or gives a comparison one of its sides.
    fn is_on_an_output(&self, commands: &[Command], index: usize) -> bool {
        let start = commands[..index].iter().rposition(|command| !command.is_piped).map_or(0, |end| end + 1);
        let earlier = &commands[start..index];
        let is_run = |command: &Command| self.runs.iter().any(|run| run.command.words == command.words);
        let is_written = |file: &String| {
            file != UNKNOWN && self.runs.iter().any(|run| run.command.writes.as_ref() == Some(file))
        };
        let mut files = commands[start..=index].iter().flat_map(|own| own.words.iter().chain(&own.reads));
        let reader = commands[index..].iter().find(|command| !command.is_piped && !command.is_inner);
        let is_compared = |command: &Command| comparison_by(command).is_some();
        let feeds_comparison = reader.is_some_and(|own| COMPARERS.contains(&tool_of(own)))
            && (commands[index].is_piped || commands[index].words.len() > 1 && commands[index].is_inner)
            && commands[start].words[0] != "echo";
        !earlier.iter().any(is_compared)
            && (earlier.iter().any(is_run) || files.any(is_written) || feeds_comparison)
    }

    fn add_run(&mut self, command: &Command, feeder: Option<&Command>) {
        let (mut words, mut seconds, mut is_under_valgrind) = (&command.words[..], None, false);
        while let [wrapper, rest @ ..] = words
            && matches!(paths::name_of(wrapper), "timeout" | "valgrind" | "stdbuf" | "env" | "nice" | "time")
        {
            let is_its_own =
                |word: &&String| regex!(r"^-|^[\d.]+s?$|^(?:SIG)?(?:KILL|TERM)$|=").is_match(word);
            let (own, after) = rest.split_at(rest.iter().take_while(is_its_own).count());
            let limit = own.last().and_then(|word| word.trim_end_matches('s').parse().ok());
            seconds = seconds.or(limit.filter(|_| wrapper.ends_with("timeout")));
            is_under_valgrind |= wrapper.ends_with("valgrind");
            words = after;
        }
        let Some((program, arguments)) = started_by(words) else { return };
        let fed = feeder.filter(|feeder| tool_of(feeder) == "cat").and_then(|feeder| feeder.words.last());
        let reads = command.reads.as_ref().or(fed).cloned();
        let is_input = |file: &String| file.ends_with(".in");
        if reads.iter().any(|file| is_input(file) || file.contains(UNKNOWN)) || arguments.iter().any(is_input)
        {
            self.seconds = self.seconds.or(seconds);
            let command = Command { reads, ..command.clone() };
            self.runs.push(Run { program, arguments: arguments.into(), command, is_under_valgrind });
        }
    }
}

impl Run {
    fn writes_an_answer(&self) -> bool {
        self.command.writes.as_ref().is_some_and(|file| regex!(r"\.(?:out|res|ans)$").is_match(file))
    }
}

impl Program {
    /// That which `words` start, if it is a source file.
    pub fn started_by(words: &[String], line: usize) -> Option<Self> {
        let (name, _) = started_by(words).filter(|(name, _)| is_source(name))?;
        let sources = Vec::from_iter((!name.contains(UNKNOWN)).then(|| name.clone()));
        Some(Self { line, name: files::stem_of(&name), sources, build: None })
    }
}

/// The name of the executable or the script that `words` start, and its arguments.
fn started_by(words: &[String]) -> Option<(String, &[String])> {
    let (first, rest) = words.split_first()?;
    let tool = regex!(r"^(python|pypy)[\d.]*$|^py$").replace(paths::name_of(first), "python3");
    let Some(language) = Languages::shipped().of_tool(&tool) else {
        let is_own = (first.contains('/') && !first.starts_with("/usr/") && !first.starts_with("/bin/"))
            || first == UNKNOWN;
        return is_own.then(|| (paths::name_of(first).into(), rest));
    };
    let follows_option = |at: usize| at > 0 && matches!(&*rest[at - 1], "-cp" | "-classpath" | "-jar");
    let at = (0..rest.len()).find(|&at| !rest[at].starts_with('-') && !follows_option(at))?;
    let (name, extension) = (paths::name_of(&rest[at]), language.extensions.first()?);
    let last_part = name.rsplit('.').next().unwrap_or_default();
    Some((if is_source(name) { name.into() } else { format!("{last_part}.{extension}") }, &rest[at + 1..]))
}

fn comparison_by(command: &Command) -> Option<Leniency> {
    let has = |wanted: &str| command.words.iter().any(|word| word == wanted);
    match tool_of(command) {
        "cmp" | "fc" => Some(Leniency::default()),
        "git" if has("diff") && has("--no-index") => Some(Leniency::of_diff(&command.words[1..])),
        // The shell drops the last newlines of both.
        "[" | "[[" | "test" if command.words.iter().filter(|word| *word == CAPTURED).count() == 2 => {
            Some(Leniency { ends: true, ..Leniency::default() })
        }
        tool => COMPARERS.contains(&tool).then(|| Leniency::of_diff(&command.words[1..])),
    }
}

/// What stands here for a compiler of C or C++. One of a stated version is seldom installed.
fn compiler_of(tool: &str) -> Option<&'static str> {
    let name = regex!(r"^(gcc|cc|clang|g\+\+|c\+\+|clang\+\+)(?:-[\d.]+)?$").captures(tool)?;
    let is_installed = |tool: &str| {
        std::env::var_os("PATH")
            .is_some_and(|all| std::env::split_paths(&all).any(|folder| folder.join(tool).is_file()))
    };
    Some(match &name[1] {
        "clang" if is_installed("clang") => "clang",
        "clang++" if is_installed("clang++") => "clang++",
        other if other.ends_with("++") => "g++",
        _ => "gcc",
    })
}

fn source_names<'a>(words: impl IntoIterator<Item = &'a String>) -> Vec<String> {
    let is_own =
        |name: &&str| is_source(name) && !Languages::shipped().is_header(name) && !name.contains(UNKNOWN);
    let named = words.into_iter().filter(|word| !word.starts_with('-')).map(|word| paths::name_of(word));
    named.filter(is_own).unique().map(String::from).collect()
}

fn plain_program(command: &Command) -> Option<Program> {
    let sources = source_names(&command.words);
    Some(Program { line: command.line, name: files::stem_of(sources.first()?), sources, build: None })
}

/// The program that `command` links, if it does. `objects` has the words of the commands that only compiled.
fn compilation(
    compiler: &str,
    command: &Command,
    objects: &mut HashMap<String, Vec<String>>,
) -> Option<Program> {
    let mut words = command.words[1..].to_vec();
    let option_at = words.iter().position(|word| word == "-o").filter(|at| at + 1 < words.len());
    let output = option_at.and_then(|at| words.drain(at..at + 2).next_back());
    if words.iter().any(|word| matches!(&**word, "-E" | "-S" | "-M" | "-MM" | "-fsyntax-only" | "--version"))
    {
        return None;
    }
    if words.iter().any(|word| word == "-c") {
        let stems = output.iter().chain(words.iter().filter(|word| is_source(word))).map(files::stem_of);
        for stem in stems {
            objects.entry(stem).or_insert(words.clone());
        }
        return None;
    }
    let of_object = |object: &String| match files::stem_of(object) {
        stem if stem == UNKNOWN => objects.iter().sorted().flat_map(|(_, words)| words.clone()).collect(),
        stem => objects.get(&stem).cloned().unwrap_or_default(),
    };
    let compiled: Vec<_> = words.iter().filter(|word| word.ends_with(".o")).flat_map(of_object).collect();
    let words = [compiled, words].concat();
    let name = output.map_or("a.out".into(), files::name_of);
    let mut sources = source_names(&words);
    sources.sort_by_key(|source| files::stem_of(source) != "main" && files::stem_of(source) != name);
    Some(Program { line: command.line, name, sources, build: Some(build_line(compiler, &words)) })
}

/// With the flags that bear on what builds and how it runs. None of those can name a file to write or a tool to load.
fn build_line(compiler: &str, words: &[String]) -> String {
    let is_kept = regex!(
        r"(?x)^(?: --?std=[\w+]+ | -ansi | --?pedantic[\w-]* | -w | -W[\w+=-]+ | -O\w* | -g\w* | -[DU]\w+(?:=[\w.+-]*)?
        | -f(?:[a-oq-z]|p[a-km-z])[\w=,+-]* | -m[\w=.-]+ | -pthread | -static | -l[\w+-]+ | -I\w[\w/-]* )$"
    );
    let joined = regex!(r"(?:^| )(-[DUIl]) ").replace_all(&words.join(" "), " $1").into_owned();
    let flags = joined.split(' ').filter(|flag| is_kept.is_match(flag) && !flag.starts_with("-fdiagnostics"));
    // Of two that contradict each other, the last one wins.
    let mut flags: Vec<_> = flags.chain(["-lm"]).rev().unique().collect();
    flags.reverse();
    let (libraries, flags): (Vec<_>, Vec<_>) = flags.into_iter().partition(|flag| flag.starts_with("-l"));
    [&[compiler][..], &flags, &["{sources} {libraries} -o {program}"], &libraries].concat().join(" ")
}
