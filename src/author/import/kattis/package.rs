//! `problem.yaml`: the kind of problem, and its limits.

use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::data::{self, Reader};
use super::{programs, scoring};
use crate::draft::Draft;
use crate::import::source::{Source, folder_name, listing};
use crate::import::tree::Node;
use crate::import::yaml;
use base::files;
use engine::course::Holds;

/// Kattis works a limit out from the accepted submissions, and a package need not state one.
const DEFAULT_SECONDS: f64 = 3.0;
const DEFAULT_MIB: f64 = 2048.0;
const DEFAULT_OUTPUT_MIB: f64 = 8.0;

/// Those that are carried over, or that have no bearing on a verdict.
const KNOWN_KEYS: &str = "problem_format_version type validation validator_flags limits name uuid version credits author source \
    libraries source_url license rights_owner embargo_until keywords allow_file_writing show_test_data_groups";
const KNOWN_LIMITS: &str = "time_limit memory output time_multiplier time_safety_margin time_multipliers time_resolution \
    code compilation_time compilation_memory validation_time validation_memory validation_output";

pub fn is_in(folder: &Path) -> bool {
    folder.join("problem.yaml").exists()
        || ["data/sample", "data/secret"].iter().any(|data| folder.join(data).is_dir())
}

pub fn import(source: &Source, package: &Path) -> Result<Draft> {
    let path = package.join("problem.yaml");
    let problem = yaml::read(source, &path)?;
    let kind = [problem["validation"].words(), problem["type"].words()].concat();
    let is = |word: &str| kind.iter().any(|own| own == word);
    let line = problem["type"].line.max(problem["validation"].line);
    let (place, is_interactive) = (format!("{}: line {line}", path.display()), is("interactive"));
    if let Some(word) = ["multi-pass", "submit-answer"].into_iter().find(|word| is(word)) {
        bail!("{place}: {word} problems cannot be imported");
    }
    let mut draft = source.draft(&folder_name(package))?;
    programs::add_examples(source, package, &mut draft)?;
    set_limits(source, package, &problem, &mut draft);
    let has_own_validator =
        programs::add_output_validator(source, package, is("custom"), is_interactive, &mut draft)?;
    let can_be_judged = has_own_validator || !is_interactive;
    ensure!(can_be_judged, "{place}: an interactive problem needs an output validator, and it has none");
    programs::add_input_validator(source, package, &mut draft)?;
    programs::add_included(source, package, &mut draft)?;
    let flags = problem["validator_flags"].words();
    let mut reader = Reader { source, draft: &mut draft, has_own_validator, is_interactive, flags };
    let root = reader.add_group(&package.join("data"), String::new(), &Node::default())?;
    ensure!(
        !draft.cases.is_empty(),
        "{} holds no NAME.in under data/sample or data/secret; generate its test data first",
        package.display()
    );
    draft.set_pattern("samples", "sample/");
    draft.set_pattern("hidden", "secret/");
    if is("scoring") && has_own_validator && (is("score") || programs::may_write_scores(&draft)) {
        draft.doubt(&path, line, Holds::AboveZero, "a score that the output validator writes is not carried over; each case that it accepts earns all of its points");
    }
    let is_legacy = matches!(problem["problem_format_version"].text.as_str(), "" | "legacy" | "legacy-icpc");
    scoring::set_groups(&root, is("scoring"), is_legacy, &mut draft);
    data::note_unknown_keys(&problem, KNOWN_KEYS, &path, &mut draft);
    data::note_unknown_keys(&problem["limits"], KNOWN_LIMITS, &path, &mut draft);
    add_statement(source, package, &mut draft)?;
    Ok(draft)
}

fn set_limits(source: &Source, package: &Path, problem: &Node, draft: &mut Draft) {
    let (limits, text_of) =
        (&problem["limits"], |name: &str| source.read_text(&package.join(name), 1).unwrap_or_default());
    let of_domjudge = text_of("domjudge-problem.ini").lines().find_map(|line| {
        Some(line.strip_prefix("timelimit")?.trim_matches([' ', '=', '\'', '"']).to_owned())
    });
    let stated = [Some(limits["time_limit"].text.clone()), Some(text_of(".timelimit")), of_domjudge];
    let positive = |text: &String| text.trim().parse().ok().filter(|seconds: &f64| *seconds > 0.0);
    let seconds = stated.iter().flatten().find_map(positive);
    if seconds.is_none() {
        let what = format!(
            "the package states no time limit, so it is {DEFAULT_SECONDS} s; see that `time_limit` is fair"
        );
        draft.doubt(&package.join("problem.yaml"), 0, Holds::Timeout, what);
    }
    let memory = format!("{}MiB", limits["memory"].number().unwrap_or(DEFAULT_MIB));
    draft.keys.set("time_limit", format!("{}s", seconds.unwrap_or(DEFAULT_SECONDS)));
    draft.keys.set("memory_limit", memory.as_str());
    draft.keys.set("stack_limit", memory);
    draft.keys.set("output_limit", format!("{}MiB", limits["output"].number().unwrap_or(DEFAULT_OUTPUT_MIB)));
}

/// In English if there is one, and in Markdown before LaTeX.
fn add_statement(source: &Source, package: &Path, draft: &mut Draft) -> Result<()> {
    let all = listing(&package.join("statement")).chain(listing(&package.join("problem_statement")));
    let texts = all.filter(|path| {
        let is_text = matches!(&*files::extension_of(path), "md" | "tex");
        files::name_of(path).starts_with("problem.") && is_text && source.holds(path)
    });
    match texts.min_by_key(|path| (!files::name_of(path).contains(".en."), files::extension_of(path))) {
        Some(path) => source.copy(&path, &format!("statement.{}", files::extension_of(&path)), draft),
        None => Ok(()),
    }
}
