//! The names in a student's files: where each is defined and used, and what it means there.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use base::finding::Location;
use base::messages::Message;
use syntax::{Definition, Mention, Names, Referent, Unit};

/// A mention, with its file's path.
pub type Use<'a> = (&'a str, &'a Mention);

pub struct Sources<'a> {
    units: Vec<&'a Unit>,
    /// It takes a second parse, which most rules can do without.
    names: OnceCell<Names<'a>>,
}

/// The whole program, or one function with all that it reaches.
pub struct Region<'a> {
    pub function: Option<&'a str>,
    pub location: Location,
    pub uses: Vec<Use<'a>>,
}

impl Region<'_> {
    pub fn subject(&self) -> Message {
        self.function.map_or_else(|| say!("rule.the-program"), |function| format!("`{function}`").into())
    }
}

impl<'a> Sources<'a> {
    pub fn new(units: impl IntoIterator<Item = &'a Unit>) -> Self {
        Self { units: units.into_iter().collect(), names: OnceCell::new() }
    }

    pub fn referent_of(&self, (path, mention): &Use) -> Referent {
        self.names.get_or_init(|| Names::of(&self.units)).referent_of(path, mention)
    }

    pub fn definitions(&self) -> impl Iterator<Item = &'a Definition> {
        self.units.iter().flat_map(|unit| &unit.outline.definitions)
    }

    pub fn all_uses(&self) -> impl Iterator<Item = Use<'a>> {
        self.units
            .iter()
            .flat_map(|unit| unit.outline.mentions.iter().map(move |mention| (unit.path(), mention)))
    }

    pub fn location(&self, path: &str, line: usize) -> Location {
        let unit = self.units.iter().find(|unit| unit.path() == path);
        Location::new(path, unit.map_or("", |unit| &unit.source.text), line)
    }

    pub fn whole(&self, location: Location) -> Region<'a> {
        Region { function: None, location, uses: self.all_uses().collect() }
    }

    /// `None` if there is no such function.
    pub fn reached_from(&self, function: &'a str) -> Option<Region<'a>> {
        let mut bodies: HashMap<&str, Vec<_>> = HashMap::new();
        for &unit in &self.units {
            for definition in &unit.outline.definitions {
                let mentions = unit.outline.mentions_within(&definition.span);
                bodies.entry(&definition.name).or_default().push((unit.path(), definition, mentions));
            }
        }
        let &(file, Definition { line, .. }, _) = bodies.get(function)?.first()?;
        let (mut uses, mut seen, mut pending) = (Vec::new(), HashSet::new(), vec![function]);
        while let Some(name) = pending.pop() {
            for (path, _, mentions) in bodies.remove(name).unwrap_or_default() {
                for mention in mentions.iter().filter(|mention| seen.insert((path, mention.offset))) {
                    uses.push((path, mention));
                    let mut namesakes = bodies.get(mention.name.as_str()).into_iter().flatten();
                    if namesakes.any(|(_, definition, _)| self.leads_to(&(path, mention), definition)) {
                        pending.push(&mention.name);
                    }
                }
            }
        }
        Some(Region { function: Some(function), location: self.location(file, *line), uses })
    }

    /// A variable that is only named like a function does not reach it.
    fn leads_to(&self, used: &Use, definition: &Definition) -> bool {
        match self.referent_of(used) {
            Referent::OwnDefinition | Referent::Unclear => true,
            Referent::OwnVariable => {
                definition.kind == syntax::DefinitionKind::Value
                    || self.units[0].language.conventions().is_lisp
            }
            _ => false,
        }
    }
}
