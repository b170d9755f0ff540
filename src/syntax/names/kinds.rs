//! One grammar's table in `shipped/names.toml`.

use std::collections::HashMap;
use std::sync::OnceLock;

use serde::Deserialize;

use crate::Language;
use crate::grammar::{GRAMMARS, table_of};

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Variable,
    /// A variable of the file's, declared from inside a function.
    Global,
    Function,
    Type,
    /// It names an argument, and declares nothing.
    Label,
    Import,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Kinds {
    /// The kinds of node that open a scope, and those in which what is declared is a member.
    pub scopes: Vec<String>,
    pub classes: Vec<String>,
    /// By `kind.field`, or by `kind` for all its children: what the names there are declared as.
    pub declares: HashMap<String, Role>,
    /// The kinds that may stand between a declaration and its names.
    pub patterns: Vec<String>,
    pub imports: Vec<String>,
    /// What one file declares at its top, the others see with no import.
    pub shares_top_level: bool,
    /// A method reaches the members of its class with no `self`.
    pub members_are_bare: bool,
    /// A variable and a function may have one name.
    pub calls_only_functions: bool,
    /// As in Python: a variable is its whole function's, one at the top exists once it is assigned, and none has a type.
    pub assigns_to_declare: bool,
    /// Never the program's own, whatever its folders are called.
    pub library_roots: Vec<String>,
    pub implied_imports: Vec<String>,
    /// Types whose methods a rule may name, as in `list.sort`, though the source never names the type.
    pub literal_types: Vec<String>,
    /// Words: well-known methods of the library's types, and well-known names of the library.
    pub methods: String,
    pub library: String,
}

pub fn of(language: &Language) -> &'static Kinds {
    static READ: [OnceLock<Kinds>; GRAMMARS + 1] = [const { OnceLock::new() }; GRAMMARS + 1];
    READ[language.grammar.map_or(GRAMMARS, |grammar| grammar as usize)]
        .get_or_init(|| table_of(language.grammar, include_str!("../shipped/names.toml")))
}

pub fn has(list: &[String], word: &str) -> bool {
    list.iter().any(|listed| listed == word)
}
