//! Refusing settings that contradict each other, would silently do nothing, or would change every mark.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use toml::Table;

use super::case::Case;
use super::case_settings::{Alternative, CaseSettings};
use super::choices::{Compare, Delivery, Protocol, Spaces, Tool};
use super::exercise::LoadedExercise;
use super::layers::Layers;
use super::picture_settings;
use super::program_settings::ProgramSettings;
use super::settings::Settings;
use super::suite::Suite;
use super::toml_file::unknown;
use base::text;
use syntax::Languages;

/// The shipped languages, and those that the settings declare.
pub fn declared_languages(shipped: &Languages, settings: &Settings, layers: &Layers) -> Result<Languages> {
    let mut languages = shipped.clone();
    let tables = layers.merged.get("language").and_then(toml::Value::as_table);
    for (id, keys) in tables.into_iter().flatten() {
        let language = &settings.language[id];
        let is_new = Languages::shipped().get(id).is_none();
        if is_new && (language.extensions.is_empty() || language.run.is_none()) {
            let nearest = text::suggestion(id, Languages::shipped().iter().map(|known| known.id.as_str()));
            let cause = format!("`{id}` is a new language, so it needs `extensions` and `run`{nearest}");
            return Err(layers.error(&["language", id], cause));
        }
        let syntax::Language { starts, imports, end_of_input, .. } = language;
        for (key, pattern) in [("starts", starts), ("imports", imports), ("end_of_input", end_of_input)] {
            if let Some(Err(error)) = pattern.as_ref().map(|pattern| pattern.compiled()) {
                return Err(layers.error(&["language", id, key], error));
            }
        }
        if let Some(error) = language.inner_patterns().find_map(|pattern| pattern.compiled().err()) {
            return Err(layers.error(&["language", id], error));
        }
        languages.declare(id, keys.as_table().cloned().unwrap_or_default())?;
    }
    for (index, rule) in settings.rules.iter().enumerate() {
        let Some(id) = &rule.language else { continue };
        if languages.get(id).is_none() {
            let known: Vec<_> = languages.iter().map(|language| language.id.as_str()).collect();
            return Err(layers.error(&["rule", &index.to_string(), "language"], unknown("value", id, &known)));
        }
        languages.prefer(id);
    }
    Ok(languages)
}

/// One of `keys` that none of the cases that they reach would use.
pub fn idle_key(keys: &Table, reached: &[&CaseSettings]) -> Option<(&'static str, String)> {
    let any = |holds: fn(&CaseSettings) -> bool| reached.iter().any(|case| holds(case));
    let (reads_numbers, has_pictures) =
        (any(|case| case.comparison.mode.reads_numbers()), any(CaseSettings::has_pictures));
    // A key that only states its default is never idle.
    let spaces_are_used = any(|case| matches!(case.comparison.mode, Compare::Lines | Compare::Tokens))
        || !any(|case| case.comparison.ignore_spaces != Spaces::Trailing);
    let blanks_are_used =
        any(|case| case.comparison.mode == Compare::Lines) || !any(|case| case.comparison.ignore_blank_lines);
    let (for_numbers, for_pictures) =
        ("compare = \"tokens\" or \"numbers\"", "compare = \"image\" or `display`");
    let needs = [
        ("tolerance", reads_numbers || has_pictures, "compare = \"tokens\" or \"numbers\", or a picture"),
        ("absolute_tolerance", reads_numbers, for_numbers),
        ("relative_tolerance", reads_numbers, for_numbers),
        ("colour_tolerance", has_pictures, for_pictures),
        ("shift_tolerance", has_pictures, for_pictures),
        ("ignore_spaces", spaces_are_used, "compare = \"lines\" or \"tokens\""),
        ("ignore_blank_lines", blanks_are_used, "compare = \"lines\""),
        ("prompts", any(|case| case.delivery == Delivery::Terminal), "input = \"terminal\""),
    ];
    let (key, _, need) = needs.into_iter().find(|(key, is_used, _)| keys.contains_key(*key) && !is_used)?;
    Some((key, format!("`{key}` needs {need}")))
}

/// A key of one case that cannot hold beside another.
pub fn clash(case: &CaseSettings) -> Option<(&'static str, String)> {
    if let Some(clash) = picture_settings::clash(case) {
        return Some(clash);
    }
    let takes_anything =
        |other: &Alternative| other.output.is_none() && other.exit.accepts(0) && other.exit == case.exit;
    let (key, cause) = match case.delivery {
        _ if case.alternatives.iter().any(takes_anything) => {
            ("alternative", "this alternative would pass any program; give it an `output` or an `exit`")
        }
        _ if !case.alternatives.is_empty() && (case.uses_checker || case.uses_interactor) => (
            "alternative",
            "the exercise's own program judges this case; remove the alternative, or set `compare`",
        ),
        _ if case.ignores_stdout && (case.uses_interactor || !case.alternatives.is_empty()) => {
            ("stdout", "an interactor or an alternative judges stdout; remove that, or `stdout`")
        }
        Delivery::Code if case.appended.is_some() => {
            ("append", "the input is already code that calls the program; remove `append`, or `input`")
        }
        Delivery::Terminal if case.stderr => {
            ("stderr", "a terminal shows stderr with stdout; remove `stderr`")
        }
        _ if !case.uses_interactor => return None,
        Delivery::Stdin if case.stderr => {
            ("stderr", "the interactor alone judges this case; remove `stderr`")
        }
        Delivery::Stdin if !case.writes.is_empty() => {
            ("writes", "the interactor alone judges this case; remove `writes`")
        }
        Delivery::Stdin => return None,
        _ => ("input", "the program's input comes from the interactor; remove `input`"),
    };
    Some((key, cause.into()))
}

pub fn check_suite(suite: &Suite, exercise: &LoadedExercise) -> Result<()> {
    let (settings, program) = (&exercise.settings, &exercise.programs[suite.program]);
    let refuse =
        |key, cause: &str| Err(exercise.layers.error(&["suite", &suite.index.to_string(), key], cause));
    if settings.groups.iter().any(|group| group.name == suite.name()) {
        let cause = format!("a group or another suite is named `{}` too; rename one", suite.name());
        return refuse("name", &cause);
    }
    if !settings.functions.is_empty() {
        return refuse("name", "[[function]] and [[suite]] each share out all the points; remove one");
    }
    if suite.is_students() && program.reference_path().is_none() {
        let cause = "students' tests must pass on a reference; add reference = \"FILE\" at the top";
        return refuse("written_by", cause);
    }
    if let Some(source) = program.sources.iter().find(|source| suite.table.files.contains(source)) {
        let cause = format!("`{source}` is one of `sources` too; keep the program there, and its tests here");
        return refuse("files", &cause);
    }
    if suite.is_students() && suite.settings.serves_program() {
        return refuse(
            "written_by",
            "students' tests cannot have the program as a service; let them start it",
        );
    }
    let Some(id) = &suite.framework.language else { return Ok(()) };
    let cause = match (program.languages.get(id), &program.language) {
        (None, _) => format!("the framework's language `{id}` is unknown; declare it in [language.{id}]"),
        (Some(tests), Some(students)) if !tests.mixes_with(students) && !suite.settings.serves_program() => {
            format!("it tests {}, but `sources` are in {}; mend one", tests.name, students.name)
        }
        _ => return Ok(()),
    };
    refuse("framework", &cause)
}

pub fn check_exercise(exercise: &LoadedExercise) -> Result<()> {
    let LoadedExercise { settings, programs, defaults, cases, layers, .. } = exercise;
    let refuse = |key, cause: &str| Err(layers.error(&[key], cause));
    let reached: Vec<_> = cases.iter().map(|case| &*case.settings).chain([&**defaults]).collect();
    let idle = idle_key(&layers.merged, &reached).filter(|(key, _)| !layers.is_inherited(key));
    if let Some((key, cause)) = idle.or(clash(defaults)) {
        return refuse(key, &cause);
    }
    if defaults.uses_interactor && defaults.uses_checker && settings.checker_protocol == Protocol::Kattis {
        return refuse("checker", "a Kattis interactor gives the verdict itself; remove `checker`");
    }
    if let Some(builtin) = settings.checker.as_ref().and_then(Tool::builtin).filter(|own| own.check.is_none())
    {
        return refuse("checker", &format!("builtin:{} has no checker; remove the key", builtin.name));
    }
    let is_testlib = settings.checker_protocol == Protocol::Testlib;
    if settings.checker_scale.is_some_and(|scale| scale.0 == 0.0 || !is_testlib) {
        let cause = "`checker_scale` must be above 0, and needs checker_protocol = \"testlib\"";
        return refuse("checker_scale", cause);
    }
    for (index, rule) in settings.rules.iter().enumerate() {
        if let Some(objection) = rule.objection() {
            return Err(layers.error(&["rule", &index.to_string()], objection));
        }
    }
    check_distinct(layers, "group", settings.groups.iter().map(|group| &group.name))?;
    check_distinct(layers, "function", settings.functions.iter().map(|function| &function.name))?;
    check_distinct(layers, "rule", settings.rules.iter().map(|rule| &rule.name))?;
    check_distinct(layers, "program", settings.programs.iter().map(|program| &program.name))?;
    check_functions(settings, cases, layers)?;
    check_weights(settings, cases, layers)?;
    programs.iter().enumerate().try_for_each(|(index, program)| check_program(index, program, cases, layers))
}

fn check_distinct<'a>(layers: &Layers, table: &str, names: impl Iterator<Item = &'a String>) -> Result<()> {
    let mut seen = BTreeSet::new();
    let Some((index, name)) = names.enumerate().find(|(_, name)| !seen.insert(*name)) else { return Ok(()) };
    let cause = format!("two of [[{table}]] are named `{name}`; rename one");
    Err(layers.error(&[table, &index.to_string()], cause))
}

fn check_functions(settings: &Settings, cases: &[Case], layers: &Layers) -> Result<()> {
    let Some(sum) = settings.function_points() else {
        let cause = "`driver` and [[function]] need each other; add a [[function]]";
        return if settings.driver.is_some() { Err(layers.error(&["driver"], cause)) } else { Ok(()) };
    };
    let refuse = |cause: &str| Err(layers.error(&["function", "0"], cause));
    if settings.driver.is_none() {
        return refuse("`driver` and [[function]] need each other; add driver = \"driver.py\" at the top");
    }
    if !settings.programs.is_empty() || settings.main.is_some() {
        return refuse("[[function]] starts the student's file itself; remove `main` and [[program]]");
    }
    if settings.interactor.is_some() || cases.iter().any(|case| case.settings.delivery == Delivery::Code) {
        return refuse("[[function]] goes with neither `interactor` nor input = \"code\"; remove one");
    }
    if cases.iter().any(|case| case.settings.serves_program()) {
        return refuse("a function cannot run as a service; remove {run} from the [[service]]");
    }
    if cases.iter().any(|case| case.settings.appended.is_some()) {
        return refuse("the driver calls each [[function]]; remove `append`");
    }
    let has_command_line = |case: &&Case| case.settings.shell.is_some() || !case.settings.args.is_empty();
    if let Some(Case { name, .. }) = cases.iter().find(has_command_line) {
        return refuse(&format!("a function gets no command line; remove `args` and `shell` from {name}"));
    }
    if (sum - settings.points()).abs() > 1e-9 {
        let cause = format!("the functions' points add up to {sum}, not to `points`; make them agree");
        return Err(layers.error(&["points"], cause));
    }
    Ok(())
}

fn check_weights(settings: &Settings, cases: &[Case], layers: &Layers) -> Result<()> {
    let groups = &settings.groups;
    let is_scored = |case: &Case| case.settings.weight > 0.0;
    if groups.is_empty() {
        if let Some(first) = cases.first().filter(|_| !cases.iter().any(is_scored)) {
            bail!("{}: every case of the exercise has weight 0; give one a weight", first.folder.display());
        }
        return Ok(());
    }
    if let Some(case) = cases.iter().find(|case| case.group.is_none()) {
        let cause =
            format!("the case {} is in no [[group]]; rename it, or add it to a group's `cases`", case.name);
        return Err(layers.error(&["group", "0"], cause));
    }
    if groups.iter().all(|group| group.weight() == 0.0) {
        return Err(layers.error(&["group", "0"], "every group has weight 0; give one a weight"));
    }
    for (index, group) in groups.iter().enumerate() {
        let own: Vec<_> = cases.iter().filter(|case| case.group == Some(index)).collect();
        let cause = if own.is_empty() {
            "has no case of its own; mend its `cases`, or remove it"
        } else if group.weight() > 0.0 && !own.into_iter().any(is_scored) {
            "has only cases of weight 0; give one a weight, or give the group weight 0"
        } else {
            continue;
        };
        let cause = format!("the group `{}` {cause}", group.name);
        return Err(layers.error(&["group", &index.to_string()], cause));
    }
    Ok(())
}

fn check_program(index: usize, program: &ProgramSettings, cases: &[Case], layers: &Layers) -> Result<()> {
    let refuse = |key: &str, cause: String| {
        let in_table = layers.entry("program", index).contains_key(key);
        let path = ["program", &index.to_string(), key];
        Err(layers.error(if in_table { &path } else { &path[2..] }, cause))
    };
    if let Some(name) = &program.name {
        let is_plain = name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
        if name.is_empty() || !is_plain || name.starts_with('.') {
            return refuse("name", format!("`{name}` cannot name a program; use letters, digits, - and _"));
        }
        if !cases.is_empty() && !cases.iter().any(|case| case.program == index) {
            return refuse("cases", format!("the program `{name}` has no case of its own; mend its `cases`"));
        }
    }
    if program.as_is && cases.iter().any(|case| case.settings.serves_program()) {
        return refuse(
            "as_is",
            "with `as_is` there is no program to serve; set `build` and `run` in its place".into(),
        );
    }
    let starts_program = |case: &&Case| {
        case.suite.is_none() && case.settings.shell.as_ref().is_none_or(|line| line.contains("{run}"))
    };
    if let Some(case) = cases.iter().find(starts_program).filter(|_| program.as_is) {
        let mend = format!("give {} a `shell` line without {{run}}", case.name);
        return refuse("as_is", format!("with `as_is` there is no program to start; {mend}"));
    }
    if program.as_is && cases.iter().any(|case| case.settings.appended.is_some()) {
        return refuse("as_is", "with `as_is` there is no program to append to; remove `append`".into());
    }
    let has_code = cases.iter().any(|case| case.program == index && case.settings.delivery == Delivery::Code);
    if let Some(language) = program.language_of_code().filter(|own| has_code && own.code.is_none()) {
        let mend = format!("add a [language.{}.code] table", language.id);
        return refuse("input", format!("input = \"code\" needs a template for {}; {mend}", language.name));
    }
    let Some(folder) = &program.provided_folder else { return Ok(()) };
    let shown = folder.display();
    if !folder.is_dir() {
        return refuse("provided", format!("{shown} is not a folder; make it, or remove the key"));
    }
    let is_nowhere = |main: &&String| !program.main_is_provided() && !program.sources.contains(main);
    if let Some(main) = program.main.as_ref().filter(is_nowhere) {
        return refuse("main", format!("`{main}` is neither in {shown} nor one of `sources`; add it to one"));
    }
    for case in cases.iter().filter(|case| case.program == index) {
        if let Some(name) = case.settings.exchanged_files().find(|name| folder.join(name).is_file()) {
            let cause = format!(
                "{} would pass with `{name}` never sent, since the server and its client both start with it; \
                 move it to the case's files/, or let `setup` make the server's copy",
                case.name
            );
            return refuse("provided", cause);
        }
    }
    let Some(source) = program.sources.first().filter(|own| folder.join(own).exists()) else { return Ok(()) };
    refuse("provided", format!("the provided `{source}` would replace every student's; move it to starter/"))
}
