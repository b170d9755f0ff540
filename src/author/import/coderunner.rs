//! CodeRunner's questions, from Moodle's XML. Each is an exercise.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};

use super::patterns::{self, Dialect};
use super::source::Source;
use super::tree::Node;
use super::xml;
use crate::draft::{Draft, NewCase};
use base::finding::Output;
use base::{files, paths, text};
use engine::course::{Holds, STARTER_FOLDER};
use sandbox::InputFile;

/// Those of Jobe, the server that runs CodeRunner's programs.
const DEFAULT_SECONDS: f64 = 5.0;
const DEFAULT_MIB: f64 = 1000.0;
const C_BUILD: &str = "gcc -Wall -Werror -std=c99 {sources} -o {program} -lm";
const CPP_BUILD: &str = "g++ -Wall -Werror {sources} -o {program} -lm";

const NODE_TEMPLATE: &str = "\n[language.javascript.code]\ntemplates = [\"{source}\\n{cases}\"]\n\
                             case = \";if (process.env.GABARITO_CASE == {number}) {\\n{code}\\n}\"\n";
const STDIN_FILE: &str = "stdin.txt";

/// A built-in type: its name, its files' ending, and whether its tests' code is run.
const TYPES: [(&str, &str, bool); 12] = [
    ("c_function", "c", true),
    ("c_program", "c", false),
    ("cpp_function", "cpp", true),
    ("cpp_program", "cpp", false),
    ("java_class", "java", true),
    ("java_method", "java", true),
    ("java_program", "java", false),
    ("multilanguage", "", false),
    ("nodejs", "js", true),
    ("pascal_program", "pas", false),
    ("python3", "py", true),
    ("python3_w_input", "py", false),
];

pub fn is_quiz(path: &Path) -> bool {
    let mut start = Vec::new();
    let is_read = files::extension_of(path) == "xml"
        && std::fs::File::open(path).and_then(|file| file.take(4096).read_to_end(&mut start)).is_ok();
    is_read && text::clean(&start).contains("<quiz")
}

/// Moodle wraps most texts in a `<text>`.
fn text_of(node: &Node) -> String {
    if node["text"].line > 0 { &node["text"].text } else { &node.text }.replace("\r\n", "\n")
}

pub fn import(source: &Source, path: &Path, refusals: &mut Vec<String>) -> Result<Vec<Draft>> {
    let quiz = xml::read(source, path)?;
    let place = |node: &Node| format!("{}: line {}", path.display(), node.line);
    let mend = "export the questions as Moodle XML";
    ensure!(quiz.name == "quiz", "{}: it should start with <quiz>; {mend}", place(&quiz));
    let questions: Vec<_> =
        quiz.children_named("question").filter(|own| own["@type"].text != "category").collect();
    source.expect_exercises(questions.len());
    let mut drafts = Vec::new();
    for question in questions {
        match convert(source, path, question) {
            Ok(draft) => drafts.push(draft),
            Err(cause) => {
                let (place, name) = (place(question), text_of(&question["name"]));
                refusals.push(format!("{place}: the question `{}` is left out: {cause:#}", name.trim()));
            }
        }
    }
    Ok(drafts)
}

/// The files' ending, and whether the tests' code is run.
fn kind_of(question: &Node) -> Result<(&'static str, bool)> {
    let kind = question["coderunnertype"].text.trim();
    let is_set = |key: &str| !matches!(question[key].text.trim(), "" | "0");
    let moodles_type = &question["@type"].text;
    ensure!(moodles_type == "coderunner", "it is of the type `{moodles_type}`, and no CodeRunner question");
    ensure!(!is_set("prototypetype"), "it is a prototype, which needs Twig");
    ensure!(!is_set("template"), "it has a template of its own, which needs Twig");
    let of_tests = question["testcases"].children.iter().flat_map(|test| &test.children);
    let mut texts = of_tests.chain([&question["questiontext"], &question["answer"]]).map(text_of);
    let has_twig = |text: String| text.contains("{{") || text.contains("{%");
    ensure!(!is_set("twigall") || !texts.any(has_twig), "its texts need Twig");
    let known = TYPES.iter().find(|(name, ..)| *name == kind).map(|&(_, ending, runs)| (ending, runs));
    known.with_context(|| format!("its type `{kind}` has a template that needs Twig"))
}

fn convert(source: &Source, path: &Path, question: &Node) -> Result<Draft> {
    let ((ending, runs_code), title) = (kind_of(question)?, text_of(&question["name"]));
    let tests: Vec<_> = question["testcases"].children_named("testcase").collect();
    ensure!(!tests.is_empty(), "it has no test");
    let mut draft = source.draft(&title)?;
    for (number, test) in (1..).zip(&tests) {
        let kind = match (text_of(&test["display"]).trim(), test["@useasexample"].text.trim()) {
            ("HIDE" | "HIDE_IF_FAIL", _) => "hidden-",
            (_, "1") => "example-",
            _ => "",
        };
        let case =
            case_of(question, test, ending, runs_code).with_context(|| format!("line {}", test.line))?;
        draft.add_case(&format!("{kind}{number}"), case);
    }
    ensure!(tests.iter().any(|test| mark_of(question, test) > 0.0), "none of its tests has a mark");
    add_files(question, ending, &mut draft)?;
    let statement = format!("# {}\n\n{}\n", title.trim(), text_of(&question["questiontext"]).trim());
    draft.add_file(InputFile::plain("statement.md", statement));
    match ending {
        "c" => draft.keys.set("build", C_BUILD),
        "cpp" => draft.keys.set("build", CPP_BUILD),
        _ => {}
    }
    let seconds = question["cputimelimitsecs"].positive_number().unwrap_or(DEFAULT_SECONDS);
    let mib = question["memlimitmb"].positive_number().unwrap_or(DEFAULT_MIB);
    draft.keys.set("points", question["defaultgrade"].positive_number().unwrap_or(1.0));
    draft.keys.set("time_limit", format!("{seconds}s"));
    draft.keys.set("memory_limit", format!("{mib}MiB"));
    draft.keys.set("allow", vec!["empty-golden"]);
    draft.set_pattern("samples", "example-");
    draft.set_pattern("hidden", "hidden-");
    if question["allornothing"].text.trim() != "0" {
        draft.score_all_or_nothing();
    }
    if ending == "js" {
        draft.text += NODE_TEMPLATE;
    }
    note_differences(path, question, &tests, &mut draft);
    Ok(draft)
}

/// A test that is only for the precheck earns nothing.
fn mark_of(question: &Node, test: &Node) -> f64 {
    let is_only_precheck = question["precheck"].text.trim() == "3" && test["@testtype"].text.trim() == "1";
    if is_only_precheck { 0.0 } else { test["@mark"].number().unwrap_or(1.0) }
}

fn case_of(question: &Node, test: &Node, ending: &str, runs_code: bool) -> Result<NewCase> {
    let as_lines = |text: String| {
        if text.trim().is_empty() { String::new() } else { format!("{}\n", text.trim_end_matches('\n')) }
    };
    let kind = question["coderunnertype"].text.trim();
    let stdin = as_lines(text_of(&test["stdin"]));
    let mut code = text_of(&test["testcode"]);
    // The templates add these.
    if kind == "cpp_function" && !text_of(&test["extra"]).trim().is_empty() {
        code = format!("{}\n;{code}", text_of(&test["extra"]).trim_end());
    }
    if matches!(ending, "c" | "cpp" | "java") && !code.trim().is_empty() && !code.trim_end().ends_with(';') {
        code = format!("{}{};", code.trim_end(), if code.contains("//") { "\n" } else { "" });
    }
    let has_code = !code.trim().is_empty();
    ensure!(kind != "python3_w_input" || !has_code, "code that runs with typed input cannot be carried over");
    let written = text_of(&test["expected"]).trim_end().to_owned();
    let (compare, expected) = match question["grader"].text.trim() {
        "" | "EqualityGrader" | "NearEqualityGrader" => ("lines", written),
        "RegexGrader" => {
            ("regex", patterns::rewrite(&written, Dialect::Php, false).map_err(anyhow::Error::msg)?)
        }
        other => bail!("its grader `{other}` needs Twig"),
    };
    let mut case = NewCase::new(stdin.clone(), as_lines(expected));
    if runs_code && (has_code || !matches!(ending, "py" | "js")) {
        case.input = as_lines(code).into();
        case.keys.set("input", "code");
        if !stdin.is_empty() {
            case.keys.set("shell", format!("{{run}} < {STDIN_FILE}"));
            case.files.push(InputFile::plain(STDIN_FILE, stdin));
        }
    }
    case.keys.set("compare", compare);
    if question["grader"].text.trim() == "NearEqualityGrader" {
        case.keys.set("ignore_spaces", "amount");
        case.keys.set("ignore_blank_lines", true);
        case.keys.set("ignore_case", true);
    }
    // Jobe takes anything on stderr for a failure, and overlooks the exit status.
    if kind == "python3_w_input" {
        case.keys.set("input", "terminal");
    } else if compare != "regex" {
        case.keys.set("exit", "any");
        case.keys.set("stderr", true);
        case.goldens.push((Output::Stderr, Vec::new()));
    }
    let weight = mark_of(question, test);
    if weight != 1.0 {
        case.keys.set("weight", weight);
    }
    Ok(case)
}

fn add_files(question: &Node, ending: &str, draft: &mut Draft) -> Result<()> {
    if !ending.is_empty() {
        draft.keys.set("sources", vec![format!("answer.{ending}")]);
        let (reference, starter) =
            (format!("reference.{ending}"), format!("{STARTER_FOLDER}/answer.{ending}"));
        for (key, place) in [("answer", &reference), ("answerpreload", &starter)] {
            let text = text_of(&question[key]);
            if !text.trim().is_empty() {
                draft.add_file(InputFile::plain(place, format!("{}\n", text.trim_end())));
            }
        }
        if draft.has_file(&reference) {
            draft.keys.set("reference", reference);
        }
    }
    for file in question["testcases"].children_named("file") {
        let name = &file["@name"].text;
        let subject = format!("line {}: the support file `{name}`", file.line);
        let is_plain = paths::contained(name).is_some_and(|plain| plain == *name && !plain.is_empty());
        ensure!(is_plain && !name.contains(['/', '\\']), "{subject} has no plain name");
        let encoded: String = file.text.split_ascii_whitespace().collect();
        let bytes = BASE64_STANDARD.decode(encoded).with_context(|| format!("{subject} is damaged"))?;
        draft.add_file(InputFile::plain(&format!("provided/{name}"), bytes));
    }
    Ok(())
}

fn note_differences(path: &Path, question: &Node, tests: &[&Node], draft: &mut Draft) {
    let left_out = ["sandboxparams", "language", "attachments"].map(|key| &question[key]);
    for key in left_out.into_iter().filter(|key| !matches!(key.text.trim(), "" | "0")) {
        let what = format!("<{}> is not carried over; set `build`, `run` or `sources` to match it", key.name);
        draft.doubt(path, key.line, Holds::All, what);
    }
    let mut note = |node: &Node, what: &str| draft.note_at(path, node.line, what);
    if question["penaltyregime"].text.contains(|c: char| ('1'..='9').contains(&c)) {
        note(&question["penaltyregime"], "the penalty for each resubmission is not carried over");
    }
    if question["coderunnertype"].text.trim() == "multilanguage" && !question["answer"].is_empty() {
        note(
            &question["answer"],
            "the sample answer is not carried over, since its language is not known; save it, and name it as `reference`",
        );
    }
    if let Some(test) = tests.iter().find(|test| test["@hiderestiffail"].text.trim() == "1") {
        note(test, "\"hide rest if fail\" is not carried over; to hide cases, set `hidden`");
    }
    if let Some(image) = question["questiontext"].children_named("file").next() {
        note(image, "the files inside the question's text are not carried over");
    }
}
