//! How a term's marks add up: its categories, its formula and its scale, read from the term's file.

use std::collections::BTreeMap;

use anyhow::Result;
use itertools::Itertools;
use serde::Serialize;

use super::column::Column;
use crate::person::plain;
use crate::policy::TermKeys;
use crate::scoring::{Formula, variable};
use base::text;
use engine::course::toml_file::TomlFile;

/// The gradebook's own columns.
const RESERVED: [&str; 6] = ["student", "id", "final", "provisional", "grade", "section"];

pub struct Scheme {
    /// In the order of their first assignments.
    pub categories: Vec<Category>,
    pub formula: Option<Formula>,
    /// The file and line of the formula.
    pub formula_place: String,
    /// The highest first.
    pub scale: Vec<Step>,
    /// Where there is no category and no formula.
    pub drop_lowest: usize,
}

#[derive(Clone, Serialize)]
pub struct Category {
    pub name: String,
    pub weight: f64,
    pub drop_lowest: usize,
}

#[derive(Clone, Serialize)]
pub struct Step {
    pub grade: String,
    /// The lowest final mark that earns it.
    pub from: f64,
}

impl Scheme {
    pub fn read(file: &TomlFile, keys: &TermKeys, columns: &[Column]) -> Result<Self> {
        let categories = categories(keys, columns);
        let names = categories.iter().map(|own| &own.name).chain(columns.iter().map(|own| &own.name));
        let variables: Vec<_> = names.map(|name| variable(name)).collect();
        let formula = keys.formula.as_ref().map(|written| Formula::parse(written, &variables)).transpose();
        let formula = formula.map_err(|cause| file.error(&["final"], format!("final: {cause}")))?;
        if keys.drop_lowest > 0 && (formula.is_some() || !categories.is_empty()) {
            let cause = "with categories or a `final`, marks are dropped within a category";
            return Err(
                file.error(&["drop_lowest"], format!("{cause}; move `drop_lowest` to its [category.NAME]"))
            );
        }
        let scale = scale(&keys.scale).map_err(|cause| file.error(&["scale"], cause))?;
        let formula_place = file.place(&["final"]);
        let scheme = Self { categories, formula, formula_place, scale, drop_lowest: keys.drop_lowest };
        for category in &scheme.categories {
            scheme.require_meant(&category.name, file, keys, columns)?;
        }
        for (index, column) in columns.iter().enumerate() {
            scheme.require_counted(index, column, file)?;
        }
        Ok(scheme)
    }

    /// A category needs no table, so a slip in its name would make a new one in silence.
    fn require_meant(&self, name: &str, file: &TomlFile, keys: &TermKeys, columns: &[Column]) -> Result<()> {
        let first_use = columns.iter().position(|column| column.categories().contains(&name));
        let index = first_use.unwrap_or_default().to_string();
        let place =
            if first_use.is_some() { vec!["assignment", &index, "category"] } else { vec!["category", name] };
        let refuse = |cause: String| Err(file.error(&place, cause));
        let others = || self.categories.iter().map(|other| &*other.name).filter(|other| *other != name);
        let taken = others().chain(columns.iter().map(|column| &*column.name)).chain(RESERVED);
        if let Some(other) = taken.into_iter().find(|other| plain(other) == plain(name)) {
            return refuse(format!(
                "`{name}` and `{other}` would name one column; give the category another name"
            ));
        }
        let is_known = |name: &str| {
            keys.category.contains_key(name)
                || self.formula.as_ref().is_some_and(|formula| formula.variables.contains(&variable(name)))
        };
        let is_used = |name: &str| columns.iter().any(|column| column.categories().contains(&name));
        // A name that is known and unused, or used and unknown, lacks what its twin has.
        let could_be_meant =
            |other: &&str| if is_used(name) { !is_known(name) && is_known(other) } else { is_used(other) };
        match others().filter(could_be_meant).find(|other| text::is_slip_of(name, other)) {
            Some(other) => {
                refuse(format!("the category `{name}` is named only here; did you mean `{other}`?"))
            }
            None => Ok(()),
        }
    }

    /// A key that the formula would pass over in silence is a mistake.
    fn require_counted(&self, index: usize, column: &Column, file: &TomlFile) -> Result<()> {
        let Some(formula) = self.formula.as_ref().filter(|_| column.categories().next().is_none()) else {
            return Ok(());
        };
        let (name, index) = (&column.name, index.to_string());
        let is_named = |name: &str| formula.variables.contains(&variable(name));
        let weighted = column.sections.iter().find(|(_, share)| share.weight != column.share.weight);
        if let Some((section, _)) = weighted.filter(|_| is_named(name)) {
            let cause =
                format!("`final` takes `{name}` whatever its weight; put it in a category, and name that");
            return Err(file.error(&["assignment", &index, "section", section, "weight"], cause));
        }
        if !is_named(name)
            && column.share.weight > 0.0
            && self.categories.iter().any(|own| is_named(&own.name))
        {
            let cause = format!(
                "`{name}` counts for nothing in `final`; give it a `category`, name it there, or set weight = 0"
            );
            return Err(file.error(&["assignment", &index], cause));
        }
        Ok(())
    }

    pub fn grade_of(&self, mark: f64) -> Option<&str> {
        self.scale.iter().find(|step| mark >= step.from).map(|step| &*step.grade)
    }
}

fn categories(keys: &TermKeys, columns: &[Column]) -> Vec<Category> {
    let names = columns.iter().flat_map(Column::categories).chain(keys.category.keys().map(String::as_str));
    let category = |name: &str| {
        let own = keys.category.get(name);
        let weight = own.and_then(|own| own.weight).map_or(1.0, |weight| weight.0);
        Category { name: name.into(), weight, drop_lowest: own.map_or(0, |own| own.drop_lowest) }
    };
    names.unique().map(category).collect()
}

fn scale(written: &BTreeMap<String, f64>) -> Result<Vec<Step>, String> {
    let steps = written.iter().map(|(grade, from)| Step { grade: text::visible(grade), from: *from });
    let steps = steps.sorted_by(|a, b| b.from.total_cmp(&a.from)).collect_vec();
    if let Some(Step { grade, .. }) = steps.iter().find(|step| !(0.0..=100.0).contains(&step.from)) {
        return Err(format!("give `{grade}` the lowest final mark that earns it, from 0 to 100"));
    }
    if let Some((one, other)) = steps.iter().tuple_windows().find(|(one, other)| one.from == other.from) {
        return Err(format!("`{}` and `{}` start at the same mark; change one", one.grade, other.grade));
    }
    match steps.last().filter(|lowest| lowest.from > 0.0) {
        Some(Step { from, .. }) => Err(format!("a mark below {from} has no grade; add one that starts at 0")),
        None => Ok(steps),
    }
}
