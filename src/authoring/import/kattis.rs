//! A Kattis problem package, in the legacy format or the 2023 one.

use std::fmt::Write;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use yaml_rust2::{Yaml, YamlLoader};

use super::pairs::add_pairs;
use crate::authoring::draft::Draft;
use crate::course::{RIGHT_FOLDER, WRONG_FOLDER};
use crate::files;
use crate::handin::{self, Scope};
use crate::language::Languages;
use crate::program::{Author, Planner};

/// Kattis works a limit out from the accepted submissions, and a package need not state one.
const DEFAULT_SECONDS: f64 = 3.0;
const DEFAULT_MIB: f64 = 2048.0;
const EXAMPLES: [(&str, &str); 4] = [
    ("accepted", RIGHT_FOLDER),
    ("wrong_answer", WRONG_FOLDER),
    ("time_limit_exceeded", WRONG_FOLDER),
    ("run_time_error", WRONG_FOLDER),
];

fn load(path: &Path) -> Result<Yaml> {
    if !path.exists() {
        return Ok(Yaml::Null);
    }
    let documents = YamlLoader::load_from_str(&files::read_text(path)?)
        .map_err(|error| anyhow!("{}: {error}", path.display()))?;
    Ok(documents.into_iter().next().unwrap_or(Yaml::Null))
}

fn number(value: &Yaml) -> Option<f64> {
    value.as_f64().or(value.as_i64().map(|whole| whole as f64))
}

fn words(value: &Yaml) -> Vec<String> {
    match value {
        Yaml::Array(items) => items.iter().flat_map(words).collect(),
        Yaml::String(text) | Yaml::Real(text) => text.split_whitespace().map(String::from).collect(),
        Yaml::Integer(whole) => vec![whole.to_string()],
        _ => Vec::new(),
    }
}

fn quoted(text: impl Into<toml::Value>) -> String {
    text.into().to_string()
}

pub fn import(package: &Path, draft: &mut Draft) -> Result<()> {
    let problem = load(&package.join("problem.yaml"))?;
    let kind = [words(&problem["validation"]), words(&problem["type"])].concat();
    let unsupported =
        kind.iter().find(|word| ["interactive", "multi-pass", "submit-answer"].contains(&word.as_str()));
    ensure!(unsupported.is_none(), "{} problems cannot be imported", unsupported.map_or("", String::as_str));
    if kind.iter().any(|word| word.starts_with("scor")) {
        draft
            .warnings
            .push("the package's own scoring is not imported; set [[group]] weights in exercise.toml".into());
    }
    add_pairs(&package.join("data"), draft)?;
    let mut settings = String::new();
    if let Some(reference) = copy_examples(package, draft)? {
        writeln!(settings, "reference = {}", quoted(reference))?;
    }
    let stated = std::fs::read_to_string(package.join(".timelimit"))
        .ok()
        .and_then(|seconds| seconds.trim().parse().ok());
    let seconds = number(&problem["limits"]["time_limit"]).or(stated).unwrap_or_else(|| {
        draft.warnings.push(format!("the package states no time limit, so it is {DEFAULT_SECONDS} s"));
        DEFAULT_SECONDS
    });
    let memory = number(&problem["limits"]["memory"]).unwrap_or(DEFAULT_MIB);
    let output = number(&problem["limits"]["output"]).unwrap_or(8.0);
    writeln!(
        settings,
        "time_limit = \"{seconds}s\"\nmemory_limit = \"{memory}MiB\"\noutput_limit = \"{output}MiB\""
    )?;
    settings += &judging(package, &problem, kind.iter().any(|word| word == "custom"), draft)?;
    for (key, folder) in [("samples", "sample"), ("hidden", "secret")] {
        let prefix = format!("{}-{folder}-", draft.name);
        if draft.case_names.iter().any(|name| name.starts_with(&prefix)) {
            writeln!(settings, "{key} = [\"{prefix}*\"]")?;
        }
    }
    draft.settings =
        settings + "\n[[group]]\nname = \"all\"\ncases = [\"*\"]\nscoring = \"all-or-nothing\"\n";
    for statement in
        ["statement/problem.en.md", "problem_statement/problem.en.md", "problem_statement/problem.md"]
    {
        if let Ok(text) = std::fs::read(package.join(statement)) {
            draft.add_file("statement.md", text);
        }
    }
    Ok(())
}

/// The keys that say how output is judged.
fn judging(package: &Path, problem: &Yaml, is_custom: bool, draft: &mut Draft) -> Result<String> {
    let group =
        [load(&package.join("data/testdata.yaml"))?, load(&package.join("data/secret/test_group.yaml"))?];
    let flags = [
        &problem["validator_flags"],
        &group[0]["output_validator_flags"],
        &group[1]["output_validator_args"],
    ]
    .map(words)
    .concat();
    let validator = match package.join("output_validator") {
        newer if newer.is_dir() => Some(newer),
        _ if is_custom => {
            let listed = files::children(&package.join("output_validators"))?;
            ensure!(
                listed.len() == 1,
                "the package has {} output validators, and an exercise takes one",
                listed.len()
            );
            listed.into_iter().next()
        }
        _ => None,
    };
    if let Some(validator) = validator {
        let checker = copy(&validator, "checker", draft)?;
        return Ok(format!(
            "checker = {}\nchecker_protocol = \"kattis\"\nchecker_args = {}\n",
            quoted(checker),
            quoted(flags)
        ));
    }
    let has = |flag: &str| flags.iter().any(|given| given == flag);
    let tolerance = flags.windows(2).find(|pair| pair[0].starts_with("float_"));
    let exact_spaces = has("space_change_sensitive") && tolerance.is_none();
    let mut keys = format!(
        "compare = \"{}\"\nignore_case = {}\n",
        if exact_spaces { "bytes" } else { "tokens" },
        !has("case_sensitive")
    );
    if let Some([flag, value]) = tolerance {
        writeln!(
            keys,
            "tolerance = {:e}",
            value.parse::<f64>().with_context(|| format!("{flag} needs a number, not `{value}`"))?
        )?;
        if flag != "float_tolerance" {
            draft
                .warnings
                .push(format!("{flag} became `tolerance`, which accepts an absolute or a relative error"));
        }
    }
    Ok(keys)
}

/// Copies a file or a folder under `into`, and returns its new path.
fn copy(source: &Path, into: &str, draft: &mut Draft) -> Result<String> {
    let target = format!("{into}/{}", files::name_of(source));
    if source.is_dir() {
        files::read_tree(source)?
            .into_iter()
            .for_each(|(path, bytes)| draft.add_file(Path::new(&target).join(path), bytes));
    } else {
        draft.add_file(&target, files::read(source)?);
    }
    Ok(target)
}

/// Copies the submissions in the grader's languages, and returns an accepted one for a reference.
fn copy_examples(package: &Path, draft: &mut Draft) -> Result<Option<String>> {
    let mut accepted = Vec::new();
    for (label, into) in EXAMPLES {
        for path in files::children(&package.join("submissions").join(label)).unwrap_or_default() {
            let Some(language) = language_of(&path) else { continue };
            let into = if into == WRONG_FOLDER {
                format!("{into}/{label}-{}", files::stem_of(&path))
            } else {
                into.into()
            };
            let copied = copy(&path, &into, draft)?;
            accepted.extend((into == RIGHT_FOLDER).then_some((language, copied)));
        }
    }
    // The plainest name is the plainest solution, and of equals, the shipped languages list the fast ones first.
    let plainness = |(language, path): &(_, String)| (files::stem_of(path).len(), *language);
    Ok(accepted.into_iter().min_by_key(plainness).map(|(_, path)| path))
}

/// Its place among the shipped languages. Only those with a grammar count, since another may not be installed.
fn language_of(submission: &Path) -> Option<usize> {
    let (handin, languages) = (handin::read(submission, Scope::any_exercise()).ok()?, Languages::shipped());
    let plan = Planner::plain(&handin, languages, Author::Student).ok()?;
    let is_python2 =
        plan.units.first()?.source.text.lines().next().is_some_and(|line| line.contains("python2"));
    languages
        .iter()
        .position(|language| language.id == plan.language.id && language.grammar.is_some() && !is_python2)
}
