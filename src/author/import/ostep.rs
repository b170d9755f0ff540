//! OSTEP's test folders: `N.run` is a shell line, and `N.out`, `N.err` and `N.rc` are what it must give.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;
use itertools::Itertools;
use regex::{Regex, regex};

use super::source::{Source, folder_name, is_source, listing};
use crate::draft::{Draft, NewCase, NewDoubt};
use base::finding::Output;
use base::{encoding, files, shell, text};
use engine::course::Holds;
use sandbox::InputFile;

const LINE_MIB: u64 = 1;
const TESTS: &str = "tests";
const SCRATCH: &str = "tests-out";

pub fn tests_in(folder: &Path) -> Option<PathBuf> {
    [folder.join(TESTS), folder.into()].into_iter().find(|tests| !numbers_in(tests).is_empty())
}

fn numbers_in(tests: &Path) -> Vec<usize> {
    let runs = listing(tests).filter(|path| files::extension_of(path) == "run");
    runs.filter_map(|path| files::stem_of(path).parse().ok()).sorted_unstable().collect()
}

struct Folder<'a> {
    source: &'a Source,
    tests: &'a Path,
    /// What the lines call the student's program, without `./`.
    program: String,
    /// Each file of `tests` that is one test's own, such as `3.in` or `7a.in`.
    numbered: Vec<String>,
}

pub fn import(source: &Source, tests: &Path) -> Result<Draft> {
    let project = if folder_name(tests) == TESTS { tests.join("..") } else { tests.into() };
    let mut draft = source.draft(&folder_name(&project))?;
    let is_numbered = |name: &String| !name.contains('/') && regex!(r"^\d+[a-z]?(\.|$)").is_match(name);
    let (numbered, helpers): (Vec<_>, Vec<_>) =
        source.list(tests, &mut draft)?.into_iter().partition(is_numbered);
    let mut folder = Folder { source, tests, program: String::new(), numbered };
    folder.program = folder.find_program()?;
    let numbers = numbers_in(tests);
    for (place, number) in (numbers.first().copied().unwrap_or(1)..).zip(numbers) {
        let path = folder.path(number, "run");
        match folder.case(number, &mut draft) {
            Ok(mut case) => {
                if place != number {
                    case.keys.set("weight", 0);
                    let what = "OSTEP's script stops at a gap in the numbers and never runs this test, so it has weight 0";
                    draft.note_at(&path, 1, what);
                }
                draft.add_case(&number.to_string(), case);
            }
            Err(error) => draft.doubt(&path, 1, Holds::All, format!("this test is left out: {error:#}")),
        }
    }
    let notes = draft.notes.join("; ");
    ensure!(!draft.cases.is_empty(), "no test of {} can be carried over: {notes}", tests.display());
    let is_its_source =
        |name: &String| is_source(name) && files::stem_of(name) == folder.program && !name.ends_with(".h");
    let beside = listing(&project).map(files::name_of).find(is_its_source);
    draft.keys.set("sources", vec![beside.unwrap_or(format!("{}.c", folder.program))]);
    for name in &helpers {
        source.copy(&tests.join(name), &format!("provided/{TESTS}/{name}"), &mut draft)?;
    }
    if source.holds(&project.join("README.md")) {
        source.copy(&project.join("README.md"), "statement.md", &mut draft)?;
    }
    draft.keys.set("stderr", true);
    draft.keys.set("time_limit", "10s");
    draft.keys.set("memory_limit", "1024MiB");
    draft.keys.set("output_limit", "64MiB");
    draft.keys.set("allow", vec!["empty-golden"]);
    Ok(draft)
}

impl Folder<'_> {
    fn path(&self, number: usize, ending: &str) -> PathBuf {
        self.tests.join(format!("{number}.{ending}"))
    }

    /// As `eval $(cat FILE)` reads it: all on one line. Empty if there is no such file.
    fn line(&self, number: usize, ending: &str) -> Result<String> {
        let path = self.path(number, ending);
        let text = if path.exists() { self.source.read_text(&path, LINE_MIB)? } else { String::new() };
        Ok(text.split_ascii_whitespace().join(" "))
    }

    /// The `./NAME` that most lines start.
    fn find_program(&self) -> Result<String> {
        let (mut words, tests) = (Vec::new(), self.tests.display());
        for number in numbers_in(self.tests) {
            words.extend(shell::commands(&self.line(number, "run")?).into_iter().flatten());
        }
        let names = words.iter().filter_map(|word| word.strip_prefix("./"));
        let counts = names.filter(|name| !name.contains('/') && !name.is_empty()).counts();
        let most_used =
            counts.into_iter().max_by_key(|&(name, count)| (count, name)).map(|(name, _)| name.into());
        most_used.with_context(|| {
            format!("{tests}: no test starts a program as ./NAME, so none can be carried over")
        })
    }

    fn with_placeholder(&self, line: &str) -> Result<String> {
        let start = Regex::new(&format!(r"(^|[\s;|&(`])\./{}($|[\s;|&)`<>])", regex::escape(&self.program)))?;
        Ok(start.replace_all(line, "$1{run}$2").into_owned())
    }

    fn case(&self, number: usize, draft: &mut Draft) -> Result<NewCase> {
        let line = |ending| self.with_placeholder(&self.line(number, ending)?);
        let (mut run, mut pre, post) = (line("run")?, line("pre")?, line("post")?);
        let mut case =
            NewCase { files: self.named_in(&format!("{pre} {run} {post}"))?, ..NewCase::default() };
        let other = Output::File(format!("{SCRATCH}/{number}.other"));
        for (output, ending) in [(Output::Stdout, "out"), (Output::Stderr, "err"), (other, "other")] {
            if ending != "other" || self.path(number, ending).exists() {
                case.goldens.push((output, self.expected(&self.path(number, ending), draft)?));
            }
        }
        let status = self.line(number, "rc")?.parse().ok();
        let status: u8 = status.with_context(|| format!("{number}.rc should hold an exit status"))?;
        let input = format!("{number}.in");
        let is_absent = run.split([' ', ';', '<', ')']).any(|word| word == format!("{TESTS}/{input}"))
            && !self.numbered.contains(&input)
            && pre.is_empty();
        // A test of how the program fails may name a file that is not there.
        ensure!(!is_absent || status != 0, "{input} is missing");
        case.doubts = self.doubts(number, &case.files)?;
        // What a machine's own `ls` prints cannot be a golden, so the line compares, and prints only differences.
        let streams = [(1, "out"), (2, "err")].into_iter();
        for (stream, ending) in streams.filter(|(_, ending)| writes_to(&pre, number, ending)) {
            let [expected, got] = [TESTS, SCRATCH].map(|folder| format!("{folder}/{number}.{ending}"));
            run =
                format!("({run}) {stream}> {got}; status=$?; diff {expected} {got} >&{stream}; exit $status");
            case.goldens[stream - 1].1.clear();
        }
        if pre.contains("{run}") {
            run = format!("({}) >/dev/null 2>&1; {run}", std::mem::take(&mut pre));
        }
        // Most only tidy up, and each case has a fresh folder.
        if shell::commands(&post).iter().any(|words| words[0] != "rm") {
            run = format!("({run}); status=$?; ({post}) >/dev/null 2>&1; exit $status");
        }
        case.keys.set_unless_empty("description", self.line(number, "desc")?);
        match plain_arguments(&run) {
            Some(args) => case.keys.set_unless_empty("args", args),
            None => case.keys.set("shell", in_its_shell(&run)),
        }
        let uses_scratch = [&run, &pre].iter().any(|line| line.contains(SCRATCH))
            || case.goldens.len() > 2
            || mentions(&case.files, SCRATCH);
        case.keys.set_unless_empty("setup", setup_line(&in_its_shell(&pre), uses_scratch));
        if status != 0 {
            case.keys.set("exit", i64::from(status));
        }
        if let Some((other, _)) = case.goldens.get(2) {
            case.keys.set("writes", vec![other.name()]);
        }
        Ok(case)
    }

    fn expected(&self, path: &Path, draft: &mut Draft) -> Result<Vec<u8>> {
        let bytes = self.source.read(path)?;
        let has_marks = bytes.starts_with("\u{feff}".as_bytes()) || bytes.ends_with(b"\r\n");
        if encoding::is_text(&bytes) && has_marks {
            draft.note_at(path, 1, "it has CRLF or a BOM, which a program must then print too; if an editor or git added that, remove it");
        }
        Ok(bytes)
    }

    /// The tests' own files that `lines` name, and those that these name in turn.
    fn named_in(&self, lines: &str) -> Result<Vec<InputFile>> {
        let (mut found, mut texts): (Vec<InputFile>, _) = (Vec::new(), vec![lines.to_owned()]);
        while let Some(text) = texts.pop() {
            let paths = regex!(r"\btests/([\w.*?-]+)").captures_iter(&text);
            for glob in paths.filter_map(|path| globset::Glob::new(&path[1]).ok()) {
                let pattern = glob.compile_matcher();
                for name in self.numbered.iter().filter(|name| pattern.is_match(name)) {
                    let place = format!("{TESTS}/{name}");
                    if !found.iter().any(|file| file.name == place) {
                        let file = self.source.file(&self.tests.join(name), &place)?;
                        let start = file.bytes.as_deref().map(|bytes| &bytes[..bytes.len().min(64 << 10)]);
                        texts.extend(start.map(|start| String::from_utf8_lossy(start).into_owned()));
                        found.push(file);
                    }
                }
            }
        }
        Ok(found)
    }

    fn doubts(&self, number: usize, given: &[InputFile]) -> Result<Vec<NewDoubt>> {
        let mut doubts = Vec::new();
        for ending in ["pre", "run", "post"] {
            let (line, path) = (self.line(number, ending)?, self.path(number, ending));
            let mut doubt = |what| doubts.push(NewDoubt::new(&path, 1, Holds::Failure, what));
            if writes_to(&line, number, "rc") {
                doubt(
                    "this makes the expected status anew on each machine; see that `exit` is right for this one",
                );
            }
            if line.contains("/tmp/") || (ending == "run" && mentions(given, "/tmp/")) {
                doubt(
                    "this test uses /tmp, which works only where `gabarito doctor` shows namespaces; use a relative path to be safe",
                );
            }
            let mut numbers = regex!(r"tests-out/(\d+)\.").captures_iter(&line);
            if ending != "post"
                && numbers.any(|found| found[1].parse().is_ok_and(|other: usize| other < number))
            {
                doubt(
                    "this test may use what an earlier one left, and here each starts afresh; make that file in its `setup`",
                );
            }
        }
        Ok(doubts)
    }
}

/// OSTEP runs its lines in bash, and `/bin/sh` does for most.
fn in_its_shell(line: &str) -> String {
    let only_bash = regex!(r"\[\[|<\(|<<<|&>|\|&|echo -e|\$'|\{\w*(?:,|\.\.)|\bsource |\$RANDOM");
    match (only_bash.is_match(line), line.contains("{run}")) {
        (false, _) => line.into(),
        (true, false) => format!("bash -c {}", text::shell_word(line)),
        (true, true) => {
            format!("bash -c {} bash {{run}}", text::shell_word(&line.replace("{run}", "\"$@\"")))
        }
    }
}

/// The program's arguments, if `run` only starts it and needs no shell.
fn plain_arguments(run: &str) -> Option<Vec<String>> {
    let rest = run.strip_prefix("{run}")?;
    let needs_shell = shell::needs_shell(rest) || rest.contains(['?', '[', '~', '{', '#']);
    if needs_shell { None } else { shlex::split(rest) }
}

fn setup_line(pre: &str, uses_scratch: bool) -> String {
    let make_scratch = uses_scratch.then(|| format!("mkdir -p {SCRATCH}"));
    // OSTEP's script overlooks a failure of the line before a test.
    let pre = (!pre.is_empty()).then(|| format!("({pre}) || true"));
    make_scratch.into_iter().chain(pre).join("; ")
}

fn writes_to(line: &str, number: usize, ending: &str) -> bool {
    line.replace("> ", ">").contains(&format!(">{TESTS}/{number}.{ending}"))
}

fn mentions(files: &[InputFile], words: &str) -> bool {
    files.iter().filter_map(|file| file.bytes.as_deref()).any(|bytes| bytes.contains_str(words))
}
