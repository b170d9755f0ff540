//! Classroom runs its tests one after another in the student's repository. Here each is a shell line in a fresh copy of it.

use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Result, ensure};
use regex::Regex;

use super::reading::{self, Step, repository_of};
use crate::authoring::draft::{Draft, NewCase};
use crate::authoring::import::patterns::{self, Dialect};
use crate::authoring::import::source::{Source, folder_name, is_source};
use crate::authoring::keys::Keys;
use crate::course::STARTER_FOLDER;
use crate::language::is_test_path;
use crate::{files, paths, shell};

const LONGEST_MINUTES: f64 = 24.0 * 60.0;
/// A test that runs one of these may leave a program behind for the next.
const BUILDERS: [&str; 10] =
    ["gcc", "g++", "cc", "clang", "clang++", "javac", "rustc", "make", "cmake", "chmod"];

pub fn import(source: &Source, path: &Path) -> Result<Draft> {
    let repository = repository_of(path);
    let folder = repository
        .as_deref()
        .unwrap_or(Some(files::folder_of(path)).filter(|folder| folder.is_dir()).unwrap_or(Path::new(".")));
    let mut draft = source.draft(&folder_name(folder))?;
    let steps = reading::read(source, path, &mut draft)?;
    let has_points = steps.iter().any(|step| step.points > 0.0);
    let (mut earlier, mut points) = (Vec::<String>::new(), 0.0);
    for step in &steps {
        let [setup, run] =
            [&step.setup, &step.run].map(|line| without_installs(line, path, step, &mut draft));
        earlier.retain(|line| *line != setup && *line != run);
        if !step.run.is_empty()
            && let Some(mut case) = case_of(step, path, &mut draft)
        {
            case.keys.set("shell", script(&earlier, &setup, &run));
            if has_points {
                case.keys.set("weight", step.points);
            }
            points += step.points;
            draft.add_case(&(draft.cases.len() + 1).to_string(), case);
        }
        let builds = shell::programs(&run).next().is_some_and(|tool| BUILDERS.contains(&&*tool))
            && step.output.is_empty()
            && !run.contains("test");
        earlier.extend([setup].into_iter().chain(builds.then_some(run)).filter(|line| !line.is_empty()));
    }
    ensure!(
        !draft.cases.is_empty(),
        "{} holds no test that can be carried over{}",
        path.display(),
        draft.notes.iter().map(|note| format!("\n{note}")).collect::<String>()
    );
    let lines = steps.iter().flat_map(|step| [&step.setup, &step.run]);
    let words: Vec<_> = lines
        .flat_map(|line| shell::commands(line))
        .flatten()
        .filter_map(|word| paths::contained(&word))
        .collect();
    add_files(source, repository.as_deref(), &words, &mut draft)?;
    draft.keys.set("points", if points > 0.0 { points } else { 10.0 });
    draft.keys.set("as_is", true);
    draft.keys.set("like", "classroom");
    draft.keys.set("memory_limit", "2048MiB");
    draft.keys.set("disk_limit", "512MiB");
    draft.keys.set("env", toml::Table::from_iter([("FORCE_COLOR".into(), "true".into())]));
    draft.keys.set("allow", vec!["empty-golden", "duplicate-case"]);
    if !has_points {
        draft.text += "\n# The tests have no points, so Classroom only said whether all of them passed.";
        draft.text += &Keys::default()
            .with("name", "all")
            .with("cases", vec!["*"])
            .with("scoring", "all-or-nothing")
            .as_table("group");
    }
    Ok(draft)
}

/// What came before runs first, in silence. Only the test's own command gets the input, and only its output counts.
fn script(earlier: &[String], setup: &str, run: &str) -> String {
    let grouped =
        |line: &str| if line.contains(['#', '\n']) { format!("(\n{line}\n)") } else { format!("({line})") };
    let earlier = earlier.iter().map(|line| format!("{} </dev/null >/dev/null 2>&1", grouped(line)));
    let setup = (!setup.is_empty()).then(|| format!("{} </dev/null >&2 || exit", grouped(setup)));
    earlier
        .chain(setup)
        .chain([if run.is_empty() { "true".into() } else { run.into() }])
        .collect::<Vec<_>>()
        .join("\n")
}

/// A run has no network and no root.
fn without_installs(line: &str, path: &Path, step: &Step, draft: &mut Draft) -> String {
    static INSTALL: LazyLock<Regex> = LazyLock::new(|| {
        let tools = r"(?:python[\d.]* +-m +)?pip[\d.]* +install|apt(?:-get)? +(?:-\S+ +)*(?:install|update|upgrade)|(?:npm|pnpm|yarn) +(?:install|ci|i)|(?:gem|bundle|conda) +install";
        Regex::new(&format!(
            r"(?m)(?<before>^|[;&|] *)(?<command>(?:sudo +(?:-\w+ +)*)?(?:{tools})\b[^;&|\n]*)"
        ))
        .expect("a fixed pattern")
    });
    for found in INSTALL.captures_iter(line) {
        draft.note(
            path,
            Some(step.line),
            format!(
                "`{}` is left out, since runs have no network; install that on the machine that grades",
                found["command"].trim()
            ),
        );
    }
    let line = INSTALL.replace_all(line.trim(), "${before}true ").trim().to_owned();
    let needs_more = |word: &String| {
        matches!(
            paths::name_of(word),
            "sudo" | "mvn" | "mvnw" | "gradle" | "gradlew" | "dotnet" | "curl" | "wget" | "docker" | "npx"
        )
    };
    if let Some(tool) = shell::commands(&line).into_iter().map(|words| words[0].clone()).find(needs_more) {
        draft.note(path, Some(step.line), format!("`{tool}` may need the network or root, and then fails for every student; grade a right solution first"));
    }
    if shell::commands(&line).iter().all(|words| words == &["true"]) { String::new() } else { line }
}

fn case_of(step: &Step, path: &Path, draft: &mut Draft) -> Option<NewCase> {
    let expected = step.output.replace("\r\n", "\n").trim().to_owned();
    let (compare, golden) = match step.comparison.as_str() {
        _ if step.output.is_empty() && (step.input.is_empty() || step.comparison != "exact") => {
            ("contains", String::new())
        }
        "exact" => ("bytes", expected),
        "regex" => match patterns::rewrite(&step.output, Dialect::JavaScript, false) {
            Ok(pattern) => ("regex", pattern),
            Err(cause) => {
                draft.note(
                    path,
                    Some(step.line),
                    format!("the test `{}` and its points are left out, for its pattern: {cause}", step.name),
                );
                return None;
            }
        },
        _ => ("contains", expected),
    };
    let mut case = NewCase::new(step.input.clone(), if golden.is_empty() { golden } else { golden + "\n" });
    case.keys.set("description", step.name.as_str());
    case.keys.set("compare", compare);
    if step.input.contains('\r') {
        case.keys.set("raw_input", true);
    }
    for key in ["time_limit", "wall_limit"] {
        case.keys.set(key, format!("{}min", step.minutes.min(LONGEST_MINUTES)));
    }
    Some(case)
}

/// The tests' own files are provided, so that no student can change them. The rest is what students start from.
fn add_files(source: &Source, repository: Option<&Path>, named: &[String], draft: &mut Draft) -> Result<()> {
    let is_hidden = |name: &str| name.split('/').any(|part| part.starts_with('.'));
    let is_teachers = |name: &str| {
        is_test_path(name)
            || (is_hidden(name)
                && named.iter().any(|word| {
                    !word.is_empty()
                        && paths::is_inside(name, paths::folder_of(word))
                        && is_hidden(word)
                        && (word == name || word.contains('/'))
                }))
    };
    let mut sources: Vec<_> = named
        .iter()
        .filter(|word| {
            is_source(word) && !word.contains(['*', '$']) && !is_teachers(word) && !word.ends_with(".sh")
        })
        .cloned()
        .collect();
    let mut provided = Vec::new();
    for (folder, name) in repository
        .map(|folder| {
            source.list(folder, draft).map(|names| names.into_iter().map(move |name| (folder, name)))
        })
        .transpose()?
        .into_iter()
        .flatten()
    {
        let place = match name.as_str() {
            "README.md" => "statement.md".into(),
            _ if is_teachers(&name) && !name.starts_with(".github/workflows/") => format!("provided/{name}"),
            _ if is_hidden(&name) || name.starts_with("cases/") => continue,
            _ => format!("{STARTER_FOLDER}/{name}"),
        };
        source.copy(&folder.join(&name), &place, draft)?;
        provided.extend(place.starts_with("provided/").then_some(name));
    }
    let mut seen = std::collections::BTreeSet::new();
    sources.retain(|name| seen.insert(name.clone()));
    if !sources.is_empty() {
        draft.keys.set("sources", sources);
    }
    if let Some(folder) = repository.filter(|_| !provided.is_empty()) {
        draft.keys.set("provided", "provided");
        draft.note(folder, None, format!("taken for your tests, and laid over each hand-in: {}; move to {STARTER_FOLDER}/ any that students write", crate::text::listed(provided)));
    }
    Ok(())
}
