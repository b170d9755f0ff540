//! What a generated input is run with: the arguments and files of the exercise's own cases.

use std::sync::Arc;

use super::Goal;
use base::fault::{Fault, Result};
use base::parallel::Lazy;
use engine::course::{Case, CaseSettings, Delivery, Exercise, Invocation};

const MOST_SHAPES: usize = 8;
pub const OTHER_THAN_HIDDEN: &str = ", other than hidden ones,";

pub struct Shape<'a> {
    pub program: usize,
    /// The case that it is taken from, unless it is just the exercise's defaults.
    pub case: Option<&'a Case>,
    /// All the cases that have this shape.
    pub cases: Vec<&'a Case>,
    /// The program has hidden cases, of which no shape knows.
    pub omits_hidden: bool,
    /// A line to add to an input, if the reference never reads past the end of these cases.
    pub(super) spare_line: Lazy<Option<Vec<u8>>>,
    invocation: Invocation,
}

impl<'a> Shape<'a> {
    /// Each distinct way in which the program's cases give it an input that should succeed.
    pub fn all(exercise: &'a Exercise, program: usize, goal: Goal) -> Result<Vec<Self>> {
        if exercise.programs[program].is_library || exercise.defaults.delivery == Delivery::Code {
            return Err(Fault::course(format!(
                "only the input of a whole program can be varied, and the cases of {} call its functions",
                exercise.name
            )));
        }
        let defaults =
            Invocation { settings: exercise.defaults.clone(), input: Vec::new(), files: Vec::new() };
        // Limits, weights and descriptions make no new shape.
        let key = |invocation: &Invocation| {
            let settings =
                Arc::new(CaseSettings { limits: exercise.defaults.limits, ..(*invocation.settings).clone() });
            Invocation { settings, input: Vec::new(), files: invocation.files.clone() }.digest()
        };
        let default_key = key(&defaults);
        let (mut shapes, mut seen) = (Vec::<Self>::new(), Vec::new());
        let own_cases =
            || exercise.cases.iter().filter(|case| case.program == program && case.runs_whole_program());
        let is_secret = |case: &Case| case.hidden && goal == Goal::FailingInput;
        let omits_hidden = own_cases().any(is_secret);
        let shape = |case, invocation| Self {
            program,
            case,
            cases: Vec::new(),
            omits_hidden,
            spare_line: Lazy::default(),
            invocation,
        };
        let mut has_plain_case = false;
        for case in own_cases().filter(|case| case.settings.weight > 0.0) {
            let invocation = case.invocation()?;
            let own_key = key(&invocation);
            if invocation.input.is_empty() || !case.settings.exit.accepts(0) {
                continue;
            }
            let is_plain = own_key == default_key;
            has_plain_case |= is_plain;
            if is_secret(case) {
                continue;
            }
            let index = seen.iter().position(|key| *key == own_key).unwrap_or(seen.len());
            if index == seen.len() {
                let new =
                    if is_plain { shape(None, defaults.clone()) } else { shape(Some(case), invocation) };
                shapes.push(new);
                seen.push(own_key);
            }
            shapes[index].cases.push(case);
        }
        let is_unusual = |case: &Case| case.invocation().is_ok_and(|own| key(&own) != default_key);
        if shapes.is_empty() && !has_plain_case && own_cases().any(is_unusual) {
            return Err(Fault::course(format!(
                "new inputs are varied from the `input` of cases{} that should succeed, and {} has no such case; add one",
                if omits_hidden { OTHER_THAN_HIDDEN } else { "" },
                exercise.name
            )));
        }
        if shapes.is_empty() {
            shapes.push(shape(None, defaults));
        }
        shapes.retain(|shape| {
            shape.invocation.settings.uses_checker || !shape.invocation.settings.comparison.mode.searches()
        });
        if shapes.is_empty() {
            return Err(Fault::course(
                "a person writes the goldens of `contains`, `regex` and `last-words`, so a new input cannot be judged; use another `compare`",
            ));
        }
        shapes.truncate(MOST_SHAPES);
        Ok(shapes)
    }

    pub fn with_input(&self, input: &[u8]) -> Invocation {
        Invocation { input: input.into(), ..self.invocation.clone() }
    }
}
