//! The folders of `data/`. Each is a group, whose settings hold for all below it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::draft::{Draft, NewCase};
use crate::import::pairs;
use crate::import::source::Source;
use crate::import::tree::Node;
use crate::import::yaml;
use base::{files, paths};

const DEEPEST: usize = 8;
/// Those that are carried over here or in `scoring`, or that have no bearing on a verdict.
const KNOWN_KEYS: &str = "output_validator_flags output_validator_args input_validator_flags input_validator_args args on_reject \
    grader_flags accept_score reject_score range grading max_score score_aggregation scoring description hint full_feedback \
    input_visualizer_args output_visualizer_args visualizer_args answer_validator_args";

pub struct Judging {
    pub has_own_validator: bool,
    pub is_interactive: bool,
    /// From `problem.yaml`.
    pub flags: Vec<String>,
}

pub struct Group {
    /// From `data/`.
    pub label: String,
    /// Its settings file, which need not be there.
    pub path: PathBuf,
    pub own: Node,
    /// With those of the folders above.
    pub settings: Node,
    pub cases: usize,
    pub groups: Vec<Group>,
}

pub fn add_cases(source: &Source, data: &Path, judging: &Judging, draft: &mut Draft) -> Result<Group> {
    add_group(source, data, String::new(), &Node::default(), judging, draft)
}

/// `own` wins, since a node's first child of a name is the one that is found.
fn over(own: &Node, above: &Node) -> Node {
    Node { children: [&own.children[..], &above.children].concat(), ..Node::default() }
}

/// Notes each key of `table` that is none of the words in `known`.
pub fn note_unknown_keys(table: &Node, known: &str, path: &Path, draft: &mut Draft) {
    let is_known = |key: &Node| known.split_whitespace().any(|word| word == key.name);
    for key in table.children.iter().filter(|key| !is_known(key) && !key.is_empty()) {
        draft.note(path, Some(key.line), format!("`{}` is not carried over", key.name));
    }
}

fn read_settings(source: &Source, path: &Path, draft: &mut Draft) -> Result<Node> {
    let settings = yaml::read(source, path)?;
    note_unknown_keys(&settings, KNOWN_KEYS, path, draft);
    Ok(settings)
}

fn add_group(
    source: &Source,
    folder: &Path,
    label: String,
    above: &Node,
    judging: &Judging,
    draft: &mut Draft,
) -> Result<Group> {
    ensure!(
        label.matches('/').count() < DEEPEST,
        "{} lies deeper than the limit of {DEEPEST} groups",
        folder.display()
    );
    let newer = folder.join("test_group.yaml");
    let path = if newer.exists() { newer } else { folder.join("testdata.yaml") };
    let own = read_settings(source, &path, draft)?;
    let mut group = Group { settings: over(&own, above), label, path, own, cases: 0, groups: Vec::new() };
    for child in files::children(folder).unwrap_or_default() {
        let (name, is_top) = (files::name_of(&child), group.label.is_empty());
        if !source.holds(&child) {
            draft.note(
                &child,
                None,
                "this link is broken or leads out of what is imported, so it is left out",
            );
        } else if child.is_dir()
            && !name.ends_with(".files")
            && (!is_top || name == "sample" || name == "secret")
        {
            let inner =
                add_group(source, &child, paths::join(&group.label, &name), &group.settings, judging, draft)?;
            group.groups.extend((inner.cases > 0 || !inner.groups.is_empty()).then_some(inner));
        } else if files::extension_of(&child) == "in" {
            let case = case_of(source, &child, &group, judging, draft)?;
            draft.add_case(&paths::join(&group.label, &files::stem_of(&child)), case);
            group.cases += 1;
        }
    }
    Ok(group)
}

fn case_of(
    source: &Source,
    input: &Path,
    group: &Group,
    judging: &Judging,
    draft: &mut Draft,
) -> Result<NewCase> {
    let mut case = if judging.is_interactive && !input.with_extension("ans").exists() {
        NewCase { input: source.read(input)?, ..NewCase::default() }
    } else {
        pairs::read(source, input, draft)?
    };
    let own = read_settings(source, &input.with_extension("yaml"), draft)?;
    let settings = over(&own, &group.settings);
    let text_of = |ending: &str| {
        Some(input.with_extension(ending))
            .filter(|path| path.exists())
            .map(|path| source.read_text(&path, 1))
            .transpose()
    };
    let description = text_of("desc")?.unwrap_or(own["description"].text.clone());
    if !description.trim().is_empty() {
        case.keys.set("description", description.trim());
    }
    let args = text_of("args")?
        .map_or(settings["args"].words(), |line| line.split_whitespace().map(String::from).collect());
    let flags = [
        judging.flags.clone(),
        settings["output_validator_flags"].words(),
        settings["output_validator_args"].words(),
    ]
    .concat();
    for (key, words) in [
        ("args", args),
        ("validator_args", validator_args(&settings, draft)),
        ("checker_args", if judging.has_own_validator { flags.clone() } else { Vec::new() }),
    ] {
        if !words.is_empty() {
            case.keys.set(key, words);
        }
    }
    if !judging.has_own_validator {
        set_comparison(&flags, &mut case, &group.path, draft)
            .with_context(|| format!("the validator's flags for {}", input.display()))?;
    }
    if input.with_extension("files").is_dir() {
        case.files = source.files(&input.with_extension("files"), "", draft)?;
    }
    Ok(case)
}

fn validator_args(settings: &Node, draft: &Draft) -> Vec<String> {
    let of_input = [&settings["input_validator_args"], &settings["input_validator_flags"]];
    // They may be given for each validator by its name.
    let for_all = of_input
        .iter()
        .filter(|flags| flags.children.iter().all(|flag| flag.name.is_empty()))
        .flat_map(|flags| flags.words());
    let by_name = of_input
        .iter()
        .flat_map(|flags| &flags.children)
        .filter(|flags| !flags.name.is_empty() && draft.has_file(&format!("validator/{}", flags.name)));

    for_all.chain(by_name.flat_map(Node::words)).filter(|_| draft.has_file("validator")).collect()
}

/// As Kattis's default validator reads its flags.
fn set_comparison(flags: &[String], case: &mut NewCase, path: &Path, draft: &mut Draft) -> Result<()> {
    let (mut rest, mut tolerances) = (flags.iter(), Vec::new());
    while let Some(flag) = rest.next() {
        let keys: &[&str] = match flag.as_str() {
            "float_tolerance" => &["absolute_tolerance", "relative_tolerance"],
            "float_absolute_tolerance" => &["absolute_tolerance"],
            "float_relative_tolerance" => &["relative_tolerance"],
            "case_sensitive" | "space_change_sensitive" => continue,
            other => anyhow::bail!("`{other}` is no flag of the default validator; mend it"),
        };
        let amount = rest
            .next()
            .and_then(|amount| amount.parse().ok())
            .filter(|amount: &f64| (0.0..1e9).contains(amount));
        let amount = amount.with_context(|| format!("{flag} needs a number"))?;
        tolerances.extend(keys.iter().map(|key| (*key, amount)));
    }
    let has = |wanted: &str| flags.iter().any(|flag| flag == wanted);
    if has("space_change_sensitive") && !tolerances.is_empty() {
        draft.note(
            path,
            None,
            "space_change_sensitive is not carried over beside a tolerance, so spacing is overlooked",
        );
    }
    case.keys.set(
        "compare",
        if has("space_change_sensitive") && tolerances.is_empty() { "bytes" } else { "tokens" },
    );
    case.keys.set("ignore_case", !has("case_sensitive"));
    tolerances.into_iter().for_each(|(key, amount)| case.keys.set(key, amount));
    Ok(())
}
