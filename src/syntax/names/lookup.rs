//! Following a bare name out through its scopes, and on to the program's other files.

use std::collections::HashSet;

use super::Referent;
use super::imports::HERE;
use super::kinds::{Role, has};
use super::reading::{Declared, File, Place, TOP};
use crate::Mention;

pub struct Program<'a> {
    pub files: Vec<File<'a>>,
}

pub type Found<'p, 'a> = Vec<&'p Declared<'a>>;

impl<'a> Program<'a> {
    pub fn referent_of(&self, file: &File<'a>, mention: &Mention) -> Referent {
        let Ok(index) = file.tokens.binary_search_by_key(&mention.offset, |token| token.offset) else {
            return self.in_macro(file, mention);
        };
        let name = mention.name.as_str();
        match &file.tokens[index].place {
            // The whole body of a macro is one token.
            _ if file.text_at(index) != name || file.text_at(index.wrapping_sub(2)) == "#define" => {
                self.in_macro(file, mention)
            }
            Place::NoName => Referent::Library(vec![vec![name.into()]]),
            Place::Declaration => Referent::Declaration,
            Place::OwnByForm => Referent::OwnVariable,
            Place::Label => Referent::Label,
            Place::Import(path) if self.is_own_module(file, path) => Referent::Declaration,
            Place::Import(path) if file.opened.contains(path) => Referent::Library(vec![path.clone()]),
            Place::Import(path) => Referent::Imported(vec![path.clone()]),
            Place::Tangled if self.everywhere(name).next().is_some() => Referent::Unclear,
            Place::Use | Place::Tangled if file.is_member_at(index) => self.member(file, index),
            Place::Use | Place::Tangled => match self.look_up(file, index)[..] {
                [] => Referent::Library(file.full_names(&[name.into()])),
                ref found => self.referent_by(file, found),
            },
        }
    }

    pub fn referent_by(&self, file: &File, found: &[&Declared]) -> Referent {
        match found.iter().rfind(|declared| declared.role == Role::Import) {
            Some(import) if !self.is_own_module(file, &import.path) => {
                // To use `gcd` is also to use the `math` that it came from.
                Referent::Library(
                    (1..=import.path.len()).map(|length| import.path[..length].to_vec()).collect(),
                )
            }
            _ if found.iter().all(|declared| matches!(declared.role, Role::Variable | Role::Global)) => {
                Referent::OwnVariable
            }
            _ => Referent::OwnDefinition,
        }
    }

    /// The grammar leaves a macro's body as text, and what its names mean depends on where it is used.
    fn in_macro(&self, file: &File<'a>, mention: &Mention) -> Referent {
        let (before, after) = file.unit.source.text.split_at_checked(mention.offset).unwrap_or_default();
        let is_called =
            after.get(mention.name.len()..).is_some_and(|after| after.trim_start().starts_with('('));
        let may_be_it = |declared: &&Declared| !is_called || declared.role != Role::Variable;
        match self.everywhere(&mention.name).filter(may_be_it).collect::<Vec<_>>() {
            _ if before.ends_with("std::") => {
                Referent::Library(vec![vec!["std".into(), mention.name.clone()]])
            }
            found if found.is_empty() => {
                Referent::Library(file.full_names(std::slice::from_ref(&mention.name)))
            }
            found => self.referent_by(file, &found),
        }
    }

    pub fn everywhere(&self, name: &str) -> impl Iterator<Item = &Declared<'a>> {
        self.files.iter().filter_map(move |file| file.declared.get(name)).flatten()
    }

    /// Whether a full name starts at one of the program's own files, folders, packages or namespaces.
    pub fn is_own_module(&self, file: &File, path: &[String]) -> bool {
        let Some(root) = path.first().filter(|root| !has(&file.kinds.library_roots, root)) else {
            return false;
        };
        let is_in_package =
            |other: &File| !other.package.is_empty() && path.iter().zip(&other.package).all(|(a, b)| a == b);
        let has_it_in_path = |other: &File| {
            let mut parts = other.unit.path().split('/').map(base::files::stem_of);
            file.kinds.assigns_to_declare
                && !std::ptr::addr_eq(other, file)
                && parts.any(|part| part == *root)
        };
        root == HERE
            || self.files.iter().any(|other| is_in_package(other) || has_it_in_path(other))
            || self.everywhere(root).any(|declared| declared.role == Role::Type)
    }

    /// The declarations that the bare name at `index` may stand for. None, if it is the library's.
    pub fn look_up<'p>(&'p self, file: &'p File<'a>, index: usize) -> Found<'p, 'a> {
        let (token, kinds) = (&file.tokens[index], file.kinds);
        let fits = |declared: &&Declared| self.fits_use(file, index, declared);
        let in_file = file.declared.get(token.text).map_or(&[][..], Vec::as_slice);
        let outwards = std::iter::successors(Some(token.scope), |&scope| {
            (scope != TOP).then(|| file.scopes[scope].outer)
        });
        let mut is_in_function = false;
        for scope in outwards {
            let is_class = file.scopes[scope].is_class;
            // A function at the top runs later than it is written.
            let is_visible = |declared: &&Declared| match kinds.assigns_to_declare && is_in_function {
                true => declared.from <= token.offset || !file.is_called_at(index) || may_be_called(declared),
                false => {
                    let is_in_its_loop = declared.loop_start.is_some_and(|start| start <= token.offset);
                    declared.from <= token.offset || (is_in_its_loop && !file.is_called_at(index))
                }
            };
            let found: Found = in_file
                .iter()
                .filter(|declared| declared.scope == scope)
                .filter(is_visible)
                .filter(fits)
                .collect();
            let sees_class = kinds.members_are_bare || (kinds.assigns_to_declare && scope == token.scope);
            if !found.is_empty() && (!is_class || sees_class) {
                return found;
            }
            is_in_function |= !is_class;
        }
        let sees_members = kinds.members_are_bare && file.scopes[token.scope].sees_members;
        let sees_others =
            kinds.shares_top_level || file.opened.iter().any(|module| self.is_own_module(file, module));
        let others = self.files.iter().filter(|other| !std::ptr::addr_eq(*other, file) && sees_others);
        let of_others = others.filter_map(|other| other.declared.get(token.text)).flatten();
        let shared = of_others.filter(|declared| {
            declared.scope == TOP && (declared.role != Role::Import || !kinds.shares_top_level)
        });
        let members = self.everywhere(token.text).filter(|declared| declared.is_member && sees_members);
        shared.chain(members).filter(fits).collect()
    }

    /// A call is not of a number, nor of an overload that cannot take its arguments.
    fn fits_use(&self, file: &File<'a>, index: usize, declared: &Declared) -> bool {
        let is_called = file.is_called_at(index);
        match declared.role {
            Role::Variable if is_called => {
                let is_literal =
                    declared.value_text.starts_with(|c: char| c.is_ascii_digit() || "[{\"'-".contains(c));
                let is_data = file.kinds.assigns_to_declare && declared.scope == TOP && is_literal;
                !file.kinds.calls_only_functions && !is_data
            }
            Role::Function if file.kinds.calls_only_functions => is_called,
            Role::Function if is_called && file.unit.language.conventions().extends_c => {
                self.takes_arguments(file, index, declared)
            }
            _ => true,
        }
    }

    /// With `using namespace std`, a program's own `sort(int[], int)` stands beside the library's.
    fn takes_arguments(&self, file: &File<'a>, index: usize, declared: &Declared) -> bool {
        let is_its_file = |other: &&File| {
            other
                .declared
                .get(file.text_at(index))
                .is_some_and(|all| all.iter().any(|one| std::ptr::addr_eq(one, declared)))
        };
        let parameters = self
            .files
            .iter()
            .find(is_its_file)
            .and_then(|home| home.unit.source.text.get(declared.parameters.clone()));
        let arguments = file
            .tokens
            .get(index + 1)
            .and_then(|open| file.unit.source.text.get(open.offset..=file.tokens[open.partner?].offset));
        let (Some(parameters), Some(arguments)) = (parameters, arguments) else { return true };
        if !file.unit.language.has_in_library(file.text_at(index))
            || declared.is_member
            || parameters.contains(['=', '.'])
        {
            return true;
        }
        let is_range = arguments.contains("begin(") && arguments.contains("end(");
        let takes_container = parameters.contains(['[', '*', '&', '<']) && !parameters.contains("iterator");
        count_items(parameters, true) == count_items(arguments, false) && !(is_range && takes_container)
    }
}

/// A variable that holds what a function returned is, in a beginner's program, no function.
fn may_be_called(declared: &Declared) -> bool {
    let is_name = !declared.value_text.is_empty()
        && declared.value_text.chars().all(|c| c.is_alphanumeric() || "_.".contains(c));
    declared.role != Role::Variable || is_name
}

/// The commas directly inside a pair of brackets.
fn count_items(list: &str, are_types: bool) -> usize {
    let (mut depth, mut commas) = (0, 0);
    for mark in list.chars() {
        match mark {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth -= 1,
            '<' if are_types => depth += 1,
            '>' if are_types => depth -= 1,
            ',' if depth == 1 => commas += 1,
            _ => {}
        }
    }
    commas
}

impl File<'_> {
    pub fn is_called_at(&self, index: usize) -> bool {
        let is_method_reference = self.kinds.calls_only_functions && self.text_before(index) == "::";
        let has_type_arguments = self.text_at(index + 1) == "::" && self.text_at(index + 2) == "<";
        !self.unit.language.conventions().is_lisp
            && (self.text_at(index + 1) == "(" || is_method_reference || has_type_arguments)
    }

    /// `path` as it is written, and under each module that the file opens.
    pub fn full_names(&self, path: &[String]) -> Vec<Vec<String>> {
        let implied =
            self.kinds.implied_imports.iter().map(|module| module.split('.').map(String::from).collect());
        let modules: HashSet<Vec<String>> =
            self.opened.iter().cloned().chain(implied).chain([Vec::new()]).collect();
        modules.into_iter().map(|module| [&module, path].concat()).collect()
    }
}
