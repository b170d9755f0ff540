//! The notebook that `otter assign` reads: questions, solutions and tests in one, between marker cells.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use base::notebook::{CellKind, joined};
use regex::regex;
use serde_json::{Value, json};

use super::assignment::{Assignment, Cell, Notebook, Part, Test, new_cell, plain_name, rewritten};
use super::otter_tests::{self, Question};
use super::{literal, markers};
use crate::import::tree::Node;
use crate::import::yaml;

pub const PLACE_FOR_ANSWER: &str = "*Write your answer here.*";

struct Master {
    assignment: Assignment,
    config: Node,
    question: Option<Question>,
    /// The one that is open within the question: `prompt`, `solution` or `tests`.
    block: String,
    has_prompt: bool,
}

pub fn read(path: &Path, notebook: &Notebook) -> Result<Assignment> {
    let (config, block) = Default::default();
    let mut master =
        Master { assignment: Assignment::at(path), config, question: None, block, has_prompt: false };
    for (number, cell) in (1..).zip(&notebook.cells) {
        for part in split_at_fences(cell) {
            master.take(&part).with_context(|| format!("{}: cell {number}", path.display()))?;
        }
    }
    let Master { mut assignment, config, question, .. } = master;
    ensure!(question.is_none(), "{}: its last question has no `# END QUESTION`; add that", path.display());
    // With no solution marked, it is only the students' copy.
    if assignment.reference == assignment.starter {
        assignment.reference.clear();
    }
    let listed = |key: &str| config[key].children.iter().map(|item| item.text.clone()).collect();
    (assignment.data, assignment.secret_data) = (listed("files"), listed("autograder_files"));
    let (seed, generate) = (&config["seed"], &config["generate"]);
    assignment.tests.extend(seeding(&seed["variable"].text, seed["autograder_value"].number()));
    assignment.tests.extend(seeding(&generate["seed_variable"].text, generate["seed"].number()));
    Ok(assignment)
}

/// Otter sets the seed before each cell.
pub fn seeding(variable: &str, seed: Option<f64>) -> Vec<Test> {
    let code = seed.map(|seed| match variable {
        "" => format!("__import__('random').seed({seed})\n__import__('numpy').random.seed({seed})"),
        variable => format!("{variable} = {seed}"),
    });
    let given = |code: &String| {
        [false, true].map(|is_hidden| Test::given(is_hidden, Part::of_code(code).with("before", "each cell")))
    };
    code.iter().flat_map(given).collect()
}

/// Where there are no raw cells, as in Colab, a marker is a fenced block in a Markdown cell.
fn split_at_fences(cell: &Cell) -> Vec<Cell> {
    let (mut parts, mut done) = (Vec::new(), 0);
    let mut add = |kind, source: &str| {
        let mut part = cell.clone();
        (part.kind, part.source) = (kind, source.into());
        parts.extend((!source.trim().is_empty()).then_some(part));
    };
    for fence in regex!(r"(?ms)^ *```otter *\n(.*?)^ *```").captures_iter(&cell.source) {
        add(cell.kind, &cell.source[done..fence.get_match().start()]);
        add(CellKind::Raw, &fence[1]);
        done = fence.get_match().end();
    }
    if done == 0 {
        return vec![cell.clone()];
    }
    add(cell.kind, &cell.source[done..]);
    parts
}

fn keys_in(text: &str) -> Result<Value> {
    Ok(as_value(&yaml::parse(text, Path::new("its settings"))?))
}

fn as_value(node: &Node) -> Value {
    match (node.children.first(), &*node.text.to_lowercase()) {
        (Some(first), _) if first.name.is_empty() => node.children.iter().map(as_value).collect(),
        (Some(_), _) => node.children.iter().map(|child| (child.name.clone(), as_value(child))).collect(),
        (None, "") => Value::Null,
        (None, "true" | "yes") => true.into(),
        (None, "false" | "no") => false.into(),
        (None, _) => node.number().map_or_else(|| node.text.clone().into(), Value::from),
    }
}

impl Master {
    fn take(&mut self, cell: &Cell) -> Result<()> {
        let marker =
            regex!(r"(?i)\A\s*#\s+(?:(begin|end)\s+(question|prompt|solution|tests)|assignment\s+config)");
        if let Some(found) = marker.captures(&cell.source).filter(|_| cell.kind == CellKind::Raw) {
            let word = |group| {
                found.get(group).map(|word: regex::Match| word.as_str().to_lowercase()).unwrap_or_default()
            };
            return self.take_marker(&word(1), &word(2), cell.source.trim_start());
        }
        ensure!(
            !regex!(r"(?im)^(?:#\s+)?BEGIN QUESTION\s*$").is_match(&cell.source),
            "it begins a question, but is no raw cell that starts with `# BEGIN QUESTION`; \
             make it one, or run `otter assign` and import the folder that this makes"
        );
        if regex!(r"(?i)\A\s*(?:##\s*ignore\s*##|#\s*ignore\s*(?:\n|\z))").is_match(&cell.source) {
            return Ok(());
        }
        let is_code = cell.kind == CellKind::Code;
        let source = if is_code { markers::without_ignored(&cell.source)? } else { cell.source.clone() };
        if self.block == "tests" {
            return if is_code && !source.trim().is_empty() { self.take_test(cell, &source) } else { Ok(()) };
        }
        let Assignment { starter, reference, .. } = &mut self.assignment;
        reference.extend((self.block != "prompt").then(|| rewritten(cell, &source)));
        if is_code {
            starter.push(rewritten(cell, &markers::without_solutions(&source)?));
        } else if self.block != "solution" {
            starter.push(rewritten(cell, &source));
        } else if !std::mem::replace(&mut self.has_prompt, true) {
            starter.push(new_cell(CellKind::Markdown, PLACE_FOR_ANSWER, json!({})));
        }
        Ok(())
    }

    fn take_marker(&mut self, side: &str, block: &str, source: &str) -> Result<()> {
        match (side, block, self.question.is_some(), &*self.block) {
            ("", ..) => self.config = yaml::parse(source, Path::new("its settings"))?,
            ("begin", "question", false, _) => {
                let name = yaml::parse(source, Path::new("its settings"))?["name"].text.clone();
                ensure!(!name.is_empty(), "the question has no `name`; give it one");
                self.question = Some(Question { name, keys: keys_in(source)?, cases: Vec::new() });
                self.has_prompt = false;
            }
            ("end", "question", true, "") => self.end_question()?,
            ("begin", _, true, "") if block != "question" => {
                self.has_prompt |= block == "prompt";
                self.block = block.into();
            }
            ("end", _, _, open) if open == block => self.block.clear(),
            _ => bail!(
                "`# {}` is out of place; end each block before the next",
                format!("{side} {block}").to_uppercase()
            ),
        }
        Ok(())
    }

    fn end_question(&mut self) -> Result<()> {
        let Some(question) = self.question.take() else { return Ok(()) };
        let (assignment, name) = (&mut self.assignment, plain_name(&question.name));
        if question.cases.is_empty() {
            let points = question.keys["points"].as_f64().filter(|_| question.keys["manual"] == true);
            assignment.by_hand.extend(points.map(|points| (name, points)));
            return Ok(());
        }
        let label = format!("check-{}", name.replace(' ', "_"));
        let words = format!("# {name} is tested at this point. Keep this cell below your answer.");
        let mark = new_cell(CellKind::Code, &words, json!({"deletable": false, "tags": [&label]}));
        assignment.starter.push(mark.clone());
        assignment.reference.push(mark);
        assignment.tests.extend(question.into_tests(&label)?);
        Ok(())
    }

    fn take_test(&mut self, cell: &Cell, source: &str) -> Result<()> {
        let settings = regex!(
            r#"(?is)\A[^\n]*#\s*BEGIN\s*TEST\s*CONFIG[^\n]*\n(.*?)[^\n]*#\s*END\s*TEST\s*CONFIG[^\n]*"#
        );
        let (mut keys, code) = match settings.captures(source) {
            Some(found) => (keys_in(&found[1])?, &source[found[0].len()..]),
            None => (json!({}), source),
        };
        ensure!(keys.is_object(), "its TEST CONFIG has no keys; mend it");
        if keys["hidden"].is_null() {
            keys["hidden"] = regex!(r"(?i)\A\s*#.*\bhidden\b").is_match(code).into();
        }
        let tree = literal::parse(code)?;
        let statements = literal::parts_of(tree.root_node());
        let part = if self.config["tests"]["ok_format"].text.eq_ignore_ascii_case("false") {
            let function = statements.first().filter(|first| first.kind() == "function_definition");
            let function = *function.context("the test does not begin with a function; mend it")?;
            otter_tests::of_function(&code[function.byte_range()], function, code)
        } else {
            let example = |statement: &tree_sitter::Node| {
                format!(">>> {}\n", code[statement.byte_range()].trim_end().replace('\n', "\n... "))
            };
            Part::of_examples(&(statements.iter().map(example).collect::<String>() + &expected_of(cell)))
        };
        self.question.iter_mut().for_each(|question| question.cases.push((keys.clone(), part.clone())));
        Ok(())
    }
}

/// What the teacher's run of a test showed is what it must show.
fn expected_of(cell: &Cell) -> String {
    let outputs =
        cell.outputs.iter().filter_map(Value::as_array).flatten().filter(|own| own["name"] != "stderr");
    let shown: String =
        outputs.map(|own| joined(&own["text"]) + &joined(&own["data"]["text/plain"])).collect();
    shown.lines().flat_map(|line| [if line.trim().is_empty() { "<BLANKLINE>" } else { line }, "\n"]).collect()
}
