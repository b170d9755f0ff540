//! New inputs for one shape: from the generator, or varied from the cases.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use anyhow::{Result, ensure};
use fastrand::Rng;
use regex::Regex;

use super::domain::Domain;
use super::form::{Form, Number, Reach};
use super::referee::Referee;
use super::shape::Shape;
use crate::course::{Exercise, RIGHT_FOLDER, Tool};
use crate::{encoding, parallel, program, text};

const LARGEST_EXAMPLE: usize = 64 << 10;
const MOST_EXAMPLES: usize = 40;
const LARGEST_PARENT: usize = 2 << 10;
/// With no validator, the first inputs stay within what the cases show, so a bug is found there if it can be.
const DRAWN_WITHIN: usize = 96;
const TRIES_FOR_EACH: usize = 20;

pub struct Inputs<'a> {
    domain: &'a Domain<'a>,
    /// `None` where no case has text to learn from, or only the generator knows what is allowed.
    form: Option<Form>,
    /// The cases' own inputs first.
    parents: Vec<Vec<u8>>,
    examples: usize,
    drawn: usize,
}

impl<'a> Inputs<'a> {
    pub fn new(referee: &'a Referee, shape: &Shape) -> Result<Self> {
        let (grader, domain, ends_by_itself) =
            (referee.grader, &referee.domain, referee.spare_line(shape)?.is_some());
        let mut examples = Vec::new();
        for case in &shape.cases {
            let input = case.invocation()?.input;
            examples.extend(
                (input.len() <= LARGEST_EXAMPLE && encoding::is_text(&input))
                    .then(|| text::clean(&input).into_owned()),
            );
        }
        examples.sort_by_key(String::len);
        examples.truncate(MOST_EXAMPLES);
        let may_vary = domain.has_validator() || !domain.has_generator();
        let form = may_vary
            .then(|| Form::learn(&examples, constants(grader.exercise, shape.program), ends_by_itself))
            .flatten();
        ensure!(
            form.is_some() || domain.has_generator(),
            "{} has no generator, and no case whose `input` is text of up to 64 KiB to vary; add such a case, or generator = \"FILE\"",
            grader.exercise.name
        );
        let small = examples.iter().take_while(|example| example.len() <= LARGEST_PARENT).count().max(1);
        let parents: Vec<_> = examples.into_iter().take(small).map(String::into_bytes).collect();
        Ok(Self { domain, form, examples: parents.len(), parents, drawn: 0 })
    }

    /// One for each size.
    pub fn generated(&self, rng: &mut Rng, sizes: &[u32], jobs: usize) -> Result<Vec<Vec<u8>>> {
        // Seeds fit a C `int`.
        let requests: Vec<_> = sizes.iter().map(|&size| (rng.u32(..1 << 31), size)).collect();
        let jobs = if self.domain.generates_cheaply() { 1 } else { jobs };
        parallel::try_map(&requests, jobs, |&(seed, size)| self.domain.generate(seed, size))
    }

    /// Up to `count`, yet to be validated.
    pub fn varied(&mut self, rng: &mut Rng, count: usize) -> Vec<Vec<u8>> {
        let Some(form) = &self.form else { return Vec::new() };
        let vary = |_| {
            let reach = match rng.u8(..4) {
                0 => Reach::Within,
                1 | 2 if self.domain.has_validator() => Reach::Far,
                _ if self.drawn < DRAWN_WITHIN && !self.domain.has_validator() => Reach::Within,
                _ => Reach::Beyond,
            };
            let is_from_a_case = rng.u8(..4) == 0;
            let among = if is_from_a_case { self.examples } else { self.parents.len() };
            form.vary(&self.parents[rng.usize(..among)], rng, reach)
        };
        let varied = (0..count * TRIES_FOR_EACH).filter_map(vary).take(count).collect();
        self.drawn += count;
        varied
    }

    /// It proved to be allowed, so later inputs may be varied from it.
    pub fn keep(&mut self, input: &[u8]) {
        if input.len() <= LARGEST_PARENT && !self.is_doubtful(input) {
            self.parents.push(input.into());
        }
    }

    /// Nothing vouches for it, and it has a value or a length that no case has.
    pub fn is_doubtful(&self, input: &[u8]) -> bool {
        !self.domain.vouches() && self.form.as_ref().is_some_and(|form| form.goes_beyond(input))
    }

    /// Yet to be validated, and not all of them simpler.
    pub fn simpler(&self, input: &[u8]) -> Vec<Vec<u8>> {
        let form = self.form.as_ref().filter(|_| !self.domain.has_own_shrinker());
        let of_form = form.into_iter().flat_map(|form| form.simpler(input, self.domain.has_validator()));
        of_form.chain(self.domain.simpler(input)).collect()
    }
}

/// The numbers in the reference, or in a right example where it is built in, and the validator's limits.
fn constants(exercise: &Exercise, index: usize) -> Vec<Number> {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\b(?:(?<base>\d{1,2}) ?\*\* ?(?<power>\d{1,2})|(?<plain>\d[\d_']*(?:\.\d+)?)(?:e(?<tens>\d{1,2}))?)").expect("a fixed pattern")
    });
    let settings = &exercise.programs[index];
    let named = |tool: &Option<Tool>| tool.as_ref().and_then(Tool::program).cloned();
    let right = || {
        exercise
            .listed_in(RIGHT_FOLDER)
            .ok()?
            .into_iter()
            .find(|path| exercise.is_example(path))?
            .canonicalize()
            .ok()
    };
    let paths = named(&settings.reference).or_else(right).into_iter().chain(named(&settings.validator));
    let sources = paths
        .flat_map(|path| program::read_teachers(exercise, index, &path))
        .flat_map(|handin| handin.sources(&settings.languages));
    let number = |found: regex::Captures| {
        let whole = |name| found.name(name).and_then(|digits| digits.as_str().parse::<u32>().ok());
        let (start, base, power) = match found.name("plain") {
            Some(plain) => (plain.as_str().replace(['_', '\''], ""), 10, whole("tens").unwrap_or(0)),
            None => ("1".into(), whole("base")?, whole("power")?),
        };
        Some(Number(Number::read(&start)?.0.checked_mul(i64::from(base).checked_pow(power)?.into())?))
            .filter(Number::fits)
    };
    let mut found = BTreeSet::new();
    sources.for_each(|source| found.extend(NUMBER.captures_iter(&source.text).filter_map(number)));
    found.into_iter().collect()
}
