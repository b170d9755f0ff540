//! A tester in Python: the commands that it starts, and what it does to outputs before it compares them.

mod commands;
mod comparisons;
mod script;

use super::leniency::Leniency;
use super::shell::Command;
use script::Script;
use syntax::{Languages, Syntax};

pub struct Tester {
    pub commands: Vec<Command>,
    /// Each with its line.
    pub comparisons: Vec<(usize, Leniency)>,
    pub seconds: Option<f64>,
}

/// `None` if it starts no program and names no pairs, and so is no tester.
pub fn read(text: &str, names_pairs: bool) -> Option<Tester> {
    let tree = Syntax::of(Languages::shipped().of_name("tester.py")?).tree_of(text)?;
    let script = Script::new(text, tree.root_node());
    let commands = commands::all(&script);
    let limits = script.calls().filter_map(|call| call.keyword("timeout"));
    let as_number = |limit| {
        script.begin(0);
        commands::text_of(&script, limit).parse().ok()
    };
    let seconds = limits.filter_map(as_number).reduce(f64::max);
    let is_tester = names_pairs || !commands.is_empty();
    is_tester.then(|| Tester { commands, comparisons: comparisons::all(&script), seconds })
}
