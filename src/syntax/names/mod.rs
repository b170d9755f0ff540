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

use crate::{Language, Mention, Unit};
use lookup::Program;
use reading::File;

#[derive(Debug, Clone, PartialEq)]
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
pub struct Names<'a>(Program<'a>);

impl<'a> Names<'a> {
    pub fn of(units: &[&'a Unit]) -> Self {
        Self(Program { files: units.iter().map(|unit| File::read(unit)).collect() })
    }

    /// `path` is that of the mention's unit.
    pub fn referent_of(&self, path: &str, mention: &Mention) -> Referent {
        let file = self.0.files.iter().find(|file| file.unit.path() == path);
        file.map_or(Referent::Unclear, |file| match file.unit.language.has_grammar() {
            true => self.0.referent_of(file, mention),
            false => {
                without_grammar::referent_of(self.0.files.iter().map(|file| file.unit), file.unit, mention)
            }
        })
    }
}

impl Language {
    /// Whether its library is well known for something of this name.
    pub fn has_in_library(&self, name: &str) -> bool {
        kinds::of(self).library.split_whitespace().any(|known| known == name)
    }
}
