//! The names in a student's files: where each is defined and used, and what stands around it.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use base::finding::Location;
use base::messages::Message;
use syntax::{Definition, Mention, Outline, Unit};

/// A mention, with its file's path.
pub type Use<'a> = (&'a str, &'a Mention);

pub struct Sources<'a> {
    pub units: Vec<Cow<'a, Unit>>,
}

/// The whole program, or one function with all that it reaches.
pub struct Region<'a> {
    pub function: Option<&'a str>,
    pub location: Location,
    pub uses: Vec<Use<'a>>,
}

/// What stands on each side of a mention.
pub struct Around<'a> {
    pub qualifier: Option<&'a str>,
    pub after: &'a str,
}

impl Region<'_> {
    pub fn subject(&self) -> Message {
        self.function.map_or_else(|| say!("rule.the-program"), |function| format!("`{function}`").into())
    }
}

impl Sources<'_> {
    /// So that a rule may name `math.gcd` as well as `gcd`.
    pub fn add_qualified_names(&mut self) {
        for unit in self.units.iter_mut().map(Cow::to_mut) {
            add_qualified_names(&mut unit.outline, &unit.source.text);
        }
    }

    /// Each with its file's path.
    pub fn definitions(&self) -> impl Iterator<Item = (&str, &Definition)> {
        self.units
            .iter()
            .flat_map(|unit| unit.outline.definitions.iter().map(move |found| (unit.path(), found)))
    }

    pub fn definition_of(&self, name: &str) -> Option<&Definition> {
        self.definitions().map(|(_, found)| found).find(|found| found.name == name)
    }

    pub fn whole(&self, location: Location) -> Region<'_> {
        let units = self.units.iter();
        let uses =
            units.flat_map(|unit| unit.outline.mentions.iter().map(move |mention| (unit.path(), mention)));
        Region { function: None, location, uses: uses.collect() }
    }

    /// `None` if there is no such function.
    pub fn reached_from<'a>(&'a self, function: &'a str) -> Option<Region<'a>> {
        let mut bodies: HashMap<&str, Vec<_>> = HashMap::new();
        for unit in &self.units {
            for definition in &unit.outline.definitions {
                let mentions = unit.outline.mentions_within(&definition.span);
                bodies.entry(&definition.name).or_default().push((unit.path(), definition.line, mentions));
            }
        }
        let &(file, line, _) = bodies.get(function)?.first()?;
        let (mut uses, mut seen, mut pending) = (Vec::new(), HashSet::new(), vec![function]);
        while let Some(name) = pending.pop() {
            for (path, _, mentions) in bodies.remove(name).unwrap_or_default() {
                for mention in mentions.iter().filter(|mention| seen.insert((path, mention.offset))) {
                    uses.push((path, mention));
                    pending.push(&mention.name);
                }
            }
        }
        Some(Region { function: Some(function), location: Location { file: file.into(), line }, uses })
    }

    pub fn around(&self, (path, mention): &Use) -> Around<'_> {
        let text = self.units.iter().find(|unit| unit.path() == *path).map_or("", |unit| &unit.source.text);
        let after = text.get(mention.offset + mention.name.len()..).unwrap_or_default().trim_start();
        Around { qualifier: qualifier_of(text, mention), after }
    }
}

fn add_qualified_names(outline: &mut Outline, text: &str) {
    let qualified = outline.mentions.iter().filter_map(|mention| {
        let name = format!("{}{}", qualifier_of(text, mention)?, mention.name);
        // An offset of its own, since a region counts each offset once.
        Some(Mention { name, line: mention.line, offset: mention.offset - 1 })
    });
    let qualified: Vec<_> = qualified.collect();
    outline.mentions.splice(0..0, qualified);
    outline.mentions.sort_by_key(|mention| mention.offset);
}

/// The `math.` of `math.gcd`, or the `std::` of `std::sort`.
fn qualifier_of<'a>(text: &'a str, mention: &Mention) -> Option<&'a str> {
    let before = text.get(..mention.offset)?;
    let owner = before.strip_suffix('.').or(before.strip_suffix("::"))?;
    Some(&before[owner.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_').len()..])
}
