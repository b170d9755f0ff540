//! What each name in a program means: something of its author's own, or something of the language's and its libraries'.
//!
//! [`reading`] turns a file into its tokens, scopes and declarations, as `shipped/names.toml` describes them.
//! [`lookup`] then follows a bare name through the scopes, and [`members`] a name after a dot.

mod imports;
mod kinds;
mod lisp;
mod lookup;
mod members;
mod reading;
mod without_grammar;

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::{Language, Mention, Unit};
use lookup::Program;
use reading::File;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Referent {
    /// A keyword, or something that the program does not declare. It has each of these full names, in their parts.
    Library(Vec<Vec<String>>),
    /// The same, in a line that only imports it.
    Imported(Vec<Vec<String>>),
    /// A function, method, type or macro of the program's own, where it is used.
    OwnDefinition,
    OwnVariable,
    /// Where the program introduces it.
    Declaration,
    /// It names an argument.
    Label,
    /// It may be the program's own, or a library's.
    Unclear,
}

/// The files of one program, read together.
pub struct Names<'a> {
    units: Vec<&'a Unit>,
    /// By a mention's path, offset and name, in the files that have a grammar.
    referents: HashMap<(&'a str, usize, &'a str), Referent>,
}

impl<'a> Names<'a> {
    pub fn of(units: &[&'a Unit]) -> Self {
        let parsed = units.iter().find(|unit| unit.language.has_grammar());
        let referents = parsed.and_then(|unit| unit.language.parses.get("referents", units, referents_in));
        let places = parsed_mentions(units).map(|(path, mention)| (path, mention.offset, &*mention.name));
        Self { referents: places.zip(referents.unwrap_or_default()).collect(), units: units.to_vec() }
    }

    /// `path` is that of the mention's unit.
    pub fn referent_of(&self, path: &str, mention: &Mention) -> Referent {
        match self.units.iter().find(|unit| unit.path() == path) {
            Some(unit) if !unit.language.has_grammar() => {
                without_grammar::referent_of(self.units.iter().copied(), unit, mention)
            }
            _ => self
                .referents
                .get(&(path, mention.offset, &*mention.name))
                .cloned()
                .unwrap_or(Referent::Unclear),
        }
    }
}

/// Those of the files that have a grammar, each with its file's path.
fn parsed_mentions<'a>(units: &[&'a Unit]) -> impl Iterator<Item = (&'a str, &'a Mention)> {
    let parsed = units.iter().copied().filter(|unit| unit.language.has_grammar());
    parsed.flat_map(|unit| unit.outline.mentions.iter().map(|mention| (unit.path(), mention)))
}

/// In the order of [`parsed_mentions`].
fn referents_in(units: &[&Unit]) -> Option<Vec<Referent>> {
    let program = Program { files: units.iter().map(|unit| File::read(unit)).collect::<Option<_>>()? };
    let referent = |(path, mention)| {
        let file = program.files.iter().find(|file| file.unit.path() == path)?;
        Some(program.referent_of(file, mention))
    };
    parsed_mentions(units).map(referent).collect()
}

impl Language {
    /// Whether its library is well known for something of this name.
    pub fn has_in_library(&self, name: &str) -> bool {
        kinds::of(self).library.split_whitespace().any(|known| known == name)
    }
}
