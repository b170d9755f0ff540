//! The folders of `data/`. Each is a group, whose settings hold for all below it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::draft::{Draft, NewCase};
use crate::import::pairs;
use crate::import::source::{Source, left_out, listing};
use crate::import::tree::Node;
use crate::import::yaml;
use base::{files, paths};
use engine::course::Holds;

const DEEPEST: usize = 8;
/// Those that are carried over here or in `scoring`, or that have no bearing on a verdict.
const KNOWN_KEYS: &str = "output_validator_flags output_validator_args input_validator_flags input_validator_args args on_reject \
    grader_flags accept_score reject_score range grading max_score score_aggregation scoring description hint full_feedback \
    input_visualizer_args output_visualizer_args visualizer_args answer_validator_args";

/// What holds for the cases of every group.
pub struct Reader<'a> {
    pub source: &'a Source,
    pub draft: &'a mut Draft,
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
    /// The names of those in its own folder.
    pub cases: Vec<String>,
    pub groups: Vec<Group>,
}

impl Group {
    /// With those of the folders below.
    pub fn all_cases(&self) -> Vec<String> {
        self.cases.iter().cloned().chain(self.groups.iter().flat_map(Self::all_cases)).collect()
    }
}

/// `own` wins, since a node's first child of a name is the one that is found.
fn over(own: &Node, above: &Node) -> Node {
    Node { children: [&own.children[..], &above.children].concat(), ..Node::default() }
}

/// Doubts each key of `table` that is none of the words in `known`.
pub fn note_unknown_keys(table: &Node, known: &str, path: &Path, draft: &mut Draft) {
    let is_known = |key: &Node| known.split_whitespace().any(|word| word == key.name);
    for key in table.children.iter().filter(|key| !is_known(key) && !key.is_empty()) {
        let what = format!("`{}` is not carried over", key.name);
        match key.name.as_str() {
            "languages" if key.text == "all" => {}
            "languages" => draft.doubt(
                path,
                key.line,
                Holds::AboveZero,
                format!("{what}; to ask for one, set `sources`"),
            ),
            "require_pass" => draft.doubt(
                path,
                key.line,
                Holds::PartMarks,
                format!("{what}, so this group earns its points by itself"),
            ),
            _ => draft.doubt(path, key.line, Holds::All, what),
        }
    }
}

impl Reader<'_> {
    fn read_settings(&mut self, path: &Path) -> Result<Node> {
        let settings = yaml::read(self.source, path)?;
        note_unknown_keys(&settings, KNOWN_KEYS, path, self.draft);
        Ok(settings)
    }

    /// Adds the cases in and below `folder` to the draft.
    pub fn add_group(&mut self, folder: &Path, label: String, above: &Node) -> Result<Group> {
        let depth = label.matches('/').count();
        ensure!(depth < DEEPEST, "{} lies deeper than the limit of {DEEPEST} groups", folder.display());
        let newer = folder.join("test_group.yaml");
        let path = if newer.exists() { newer } else { folder.join("testdata.yaml") };
        let own = self.read_settings(&path)?;
        let mut group =
            Group { settings: over(&own, above), label, path, own, cases: Vec::new(), groups: Vec::new() };
        for child in listing(folder) {
            let name = files::name_of(&child);
            let is_graded = !group.label.is_empty() || name == "sample" || name == "secret";
            if !self.source.holds(&child) {
                let what = "this link is broken or leads out of what is imported, so it is left out";
                left_out(&child, what, self.draft);
            } else if child.is_dir() && !name.ends_with(".files") && is_graded {
                let inner = self.add_group(&child, paths::join(&group.label, &name), &group.settings)?;
                group.groups.extend((!inner.cases.is_empty() || !inner.groups.is_empty()).then_some(inner));
            } else if files::extension_of(&child) == "in" {
                let case = self.case_of(&child, &group)?;
                let label = paths::join(&group.label, &files::stem_of(&child));
                group.cases.push(self.draft.add_case(&label, case));
            }
        }
        Ok(group)
    }

    fn case_of(&mut self, input: &Path, group: &Group) -> Result<NewCase> {
        let mut case = if self.is_interactive && !input.with_extension("ans").exists() {
            NewCase { input: self.source.read(input)?, ..NewCase::default() }
        } else {
            pairs::read(self.source, input, self.draft)?
        };
        let own = self.read_settings(&input.with_extension("yaml"))?;
        let settings = over(&own, &group.settings);
        let text_of = |ending: &str| {
            let path = input.with_extension(ending);
            path.exists().then(|| self.source.read_text(&path, 1)).transpose()
        };
        let description = text_of("desc")?.unwrap_or(own["description"].text.clone());
        case.keys.set_unless_empty("description", description.trim());
        let args = text_of("args")?.map(|line| line.split_whitespace().map(String::from).collect());
        case.keys.set_unless_empty("args", args.unwrap_or(settings["args"].words()));
        case.keys.set_unless_empty("validator_args", validator_args(&settings, self.draft));
        let own_flags = ["output_validator_flags", "output_validator_args"].map(|key| settings[key].words());
        let flags = [self.flags.clone(), own_flags.concat()].concat();
        if self.has_own_validator {
            case.keys.set_unless_empty("checker_args", flags);
        } else {
            set_comparison(&flags, &mut case, &group.path, self.draft)
                .with_context(|| format!("the validator's flags for {}", input.display()))?;
        }
        if input.with_extension("files").is_dir() {
            case.files = self.source.files(&input.with_extension("files"), "", self.draft)?;
        }
        Ok(case)
    }
}

fn validator_args(settings: &Node, draft: &Draft) -> Vec<String> {
    let of_input = [&settings["input_validator_args"], &settings["input_validator_flags"]];
    // They may be given for each validator by its name.
    let for_all = of_input.into_iter().filter(|flags| flags.children.iter().all(|flag| flag.name.is_empty()));
    let is_ours =
        |flags: &&Node| !flags.name.is_empty() && draft.has_file(&format!("validator/{}", flags.name));
    let by_name = of_input.into_iter().flat_map(|flags| &flags.children).filter(is_ours);
    for_all.chain(by_name).flat_map(Node::words).filter(|_| draft.has_file("validator")).collect()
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
        let amount = rest.next().and_then(|amount| amount.parse().ok());
        let amount = amount.filter(|amount: &f64| (0.0..1e9).contains(amount));
        let amount = amount.with_context(|| format!("{flag} needs a number"))?;
        tolerances.extend(keys.iter().map(|key| (*key, amount)));
    }
    let has = |wanted: &str| flags.iter().any(|flag| flag == wanted);
    let minds_spaces = has("space_change_sensitive");
    if minds_spaces && !tolerances.is_empty() {
        let what = "space_change_sensitive is not carried over beside a tolerance, so spacing is overlooked";
        draft.doubt(path, 0, Holds::AboveZero, what);
    }
    case.keys.set("compare", if minds_spaces && tolerances.is_empty() { "bytes" } else { "tokens" });
    case.keys.set("ignore_case", !has("case_sensitive"));
    tolerances.into_iter().for_each(|(key, amount)| case.keys.set(key, amount));
    Ok(())
}
