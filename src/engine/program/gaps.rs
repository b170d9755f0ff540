//! Taking out of the teacher's code what does not build with the student's, so that the rest can run.
//!
//! A run that gets to a gap says so on stderr, and ends there. Nothing that a test catches or expects can make it pass.

use std::collections::BTreeMap;
use std::sync::Arc;

use base::paths;
use itertools::Itertools;
use regex::regex;
use syntax::{Cut, CutKind};

use super::compile_errors::{CompileError, Place};
use super::edits::line_ends_of;
use super::plan::Plan;

/// The gaps in one program.
pub struct Gaps {
    /// For each, what the compiler said of the code that was there.
    pub errors: Vec<String>,
    /// With which a run ends at one.
    status: u8,
    /// The declarations that were taken out, each with its error.
    declarations: Vec<(String, String)>,
}

fn words_of(gap: usize) -> String {
    format!("gabarito: stopped at gap {gap}.")
}

/// The number of the gap at which a run ended, from what it printed.
pub fn gap_in(printed: &str) -> Option<usize> {
    regex!(r"gabarito: stopped at gap (\d+)\.").captures(printed)?[1].parse().ok()
}

impl Plan {
    /// The teacher's member that `place` is in, if it is in one.
    pub fn teachers_member_at(&self, place: &Place) -> Option<usize> {
        let is_named = |member: &&usize| {
            paths::name_of(self.layout.units[**member].path()) == paths::name_of(&place.file)
        };
        let member = *self.members.iter().filter(|_| !place.file.starts_with('/')).find(is_named)?;
        self.layout.is_provided(self.layout.units[member].path()).then_some(member)
    }

    /// The same program, which a linker's errors name by symbols and not as the source does.
    pub fn with_plain_symbols(&self) -> Self {
        let mut plan = self.clone();
        Arc::make_mut(&mut plan.language).env.insert("COLLECT_NO_DEMANGLE".into(), "1".into());
        plan
    }

    /// The errors that are mended are those of the first build, so the others would only take time.
    pub fn with_first_build(mut self) -> Self {
        self.steps.builds.truncate(1);
        self
    }
}

impl Gaps {
    pub fn new(status: u8) -> Self {
        Self { errors: Vec::new(), status, declarations: Vec::new() }
    }

    /// None if one of the `errors` is not in a statement or a declaration of the teacher's.
    pub fn cut(&mut self, plan: &Plan, errors: &[CompileError]) -> Option<Plan> {
        let mut by_member = BTreeMap::<usize, Vec<(Cut, String)>>::new();
        for error in errors {
            let (member, cut) = error.places.iter().find_map(|place| {
                let member = plan.teachers_member_at(place)?;
                let unit = &plan.layout.units[member];
                Some((member, unit.cut_at(place.offset(&unit.source.text)?)?))
            })?;
            by_member.entry(member).or_default().push((cut, self.cause_of(&error.text)));
        }
        // What is left may have a variable that nothing uses.
        let mut plan = plan.clone().without_werror();
        for (member, cuts) in by_member {
            let old = &plan.layout.units[member].source.text;
            let (mut text, mut end) = (String::new(), 0);
            for (Cut { span, kind }, error) in
                cuts.into_iter().sorted_by_key(|(cut, _)| (cut.span.start, !cut.span.end))
            {
                if span.start < end {
                    continue;
                }
                text += &old[end..span.start];
                match kind {
                    CutKind::Statements { may_return } => text += &self.add(&plan, error, may_return)?,
                    CutKind::Declaration => self.declarations.push((old[span.clone()].into(), error)),
                }
                text += &line_ends_of(&old[span.clone()]);
                end = span.end;
            }
            text += &old[end..];
            plan.layout.rewrite(member, &text);
        }
        Some(plan)
    }

    /// Defines each of the `symbols`, which come with their names in the source, as a function that is only a gap.
    pub fn define(&mut self, plan: &Plan, symbols: &[(&str, &str)]) -> Option<Plan> {
        let mut plan = plan.clone().without_werror();
        for (symbol, name) in symbols {
            let function = format!("void gabarito_gap_{}(void)", self.errors.len());
            let body = self.add(&plan, format!("undefined reference to `{name}'\n"), false)?;
            let entry = &mut plan.layout.units[plan.members[0]].source.text;
            *entry += &format!("\n{function} __asm__(\"{symbol}\");\n{function} {body}\n");
        }
        Some(plan)
    }

    /// Gives the code that stands in it.
    fn add(&mut self, plan: &Plan, error: String, may_return: bool) -> Option<String> {
        self.errors.push(error);
        plan.language.stop(&words_of(self.errors.len() - 1), self.status, may_return)
    }

    /// A name may be missing only because its declaration was taken out. That one's error tells why.
    fn cause_of(&self, error: &str) -> String {
        let missing = regex!(r"symbol:\s+\w+ (\w+)|(\w+)\W (?:was not declared|undeclared)").captures(error);
        let name = missing.and_then(|found| found.get(1).or(found.get(2))).map(|name| name.as_str());
        let declares_it = |text: &str| regex!(r"\w+").find_iter(text).any(|word| Some(word.as_str()) == name);
        let declaration = self.declarations.iter().find(|(text, _)| declares_it(text));
        declaration.map_or(error, |(_, cause)| cause).into()
    }
}
