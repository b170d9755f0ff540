//! New inputs for one shape: from the generator, or varied from the cases.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use fastrand::Rng;
use regex::bytes::regex;

use super::answers::AnswerKey;
use super::domain::Domain;
use super::form::{Corner, Form, Reach, Scale};
use super::hints::hints;
use super::shape::{OTHER_THAN_HIDDEN, Shape};
use base::{encoding, parallel, text};
use engine::judge::Test;

const LARGEST_EXAMPLE: usize = 64 << 10;
const MOST_EXAMPLES: usize = 40;
const LARGEST_PARENT: usize = 2 << 10;
const TRIES_FOR_EACH: usize = 20;

pub struct Inputs<'a> {
    domain: &'a Domain<'a>,
    /// `None` where no case has text to learn from, or only the generator knows what is allowed.
    form: Option<Form>,
    /// What new inputs are varied from, the cases' own first.
    parents: Vec<Vec<u8>>,
    /// How many of the parents are the cases' own.
    from_cases: usize,
    /// What [`oddities`] finds in the cases' answers.
    odd_answers: BTreeSet<OddAnswer>,
    /// In bytes.
    pub largest_case: usize,
    pub corners_of_cases: BTreeSet<Corner>,
    /// They may show something of a hidden case: a part of its input, or its settings and files.
    pub reveal_hidden: bool,
}

/// A statement often promises that there is an answer, and that it is positive or fits an `int`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum OddAnswer {
    Empty,
    Negative,
    NotANumber,
    Over32Bits,
}

fn oddities(answer: &[u8]) -> BTreeSet<OddAnswer> {
    let is_wide = |digits: &[u8]| String::from_utf8_lossy(digits).trim().parse::<i32>().is_err();
    let checks = [
        (OddAnswer::Empty, answer.trim_ascii().is_empty()),
        (OddAnswer::Negative, regex!(r"(?:^|\s)-[0-9]").is_match(answer)),
        (OddAnswer::NotANumber, regex!(r"(?i)\b(?:nan|inf|infinity)\b").is_match(answer)),
        (
            OddAnswer::Over32Bits,
            regex!(r"(?:^|\s)-?[0-9]{10,}").find_iter(answer).any(|own| is_wide(own.as_bytes())),
        ),
    ];
    checks.into_iter().filter_map(|(oddity, is_found)| is_found.then_some(oddity)).collect()
}

impl<'a> Inputs<'a> {
    pub fn new(key: &'a AnswerKey, shape: &Shape) -> Result<Self> {
        let (grader, domain) = (key.grader, &key.domain);
        let ends_by_itself = key.spare_line(shape)?.is_some();
        let (mut examples, mut odd_answers, mut largest_case) = (Vec::new(), BTreeSet::new(), 0);
        for case in &shape.cases {
            let input = case.invocation()?.input;
            largest_case = largest_case.max(input.len());
            // A hunt does not wait for a pending golden.
            odd_answers.extend(Test::of(case).into_iter().flat_map(|test| oddities(test.expected_stdout())));
            if input.len() <= LARGEST_EXAMPLE && encoding::is_text(&input) {
                examples.push(text::clean(&input).into_owned());
            }
        }
        examples.sort_by_key(String::len);
        examples.truncate(MOST_EXAMPLES);
        let may_vary = domain.has_validator() || !domain.has_generator();
        let form = may_vary
            .then(|| Form::learn(&examples, hints(grader.exercise, shape.program), ends_by_itself))
            .flatten();
        ensure!(
            form.is_some() || domain.has_generator(),
            "{} has no generator, and no case{} whose `input` is text of up to 64 KiB to vary; add such a case, or generator = \"FILE\"",
            grader.exercise.name,
            if shape.omits_hidden { OTHER_THAN_HIDDEN } else { "" }
        );
        let corners = |form: &Form| examples.iter().flat_map(|own| form.corners(own.as_bytes())).collect();
        let corners_of_cases = form.as_ref().map(corners).unwrap_or_default();
        let small = examples.iter().take_while(|example| example.len() <= LARGEST_PARENT).count().max(1);
        let parents: Vec<_> = examples.into_iter().take(small).map(String::into_bytes).collect();
        let varies_hidden = form.is_some() && shape.cases.iter().any(|case| case.hidden);
        let reveal_hidden = varies_hidden || shape.case.is_some_and(|case| case.hidden);
        Ok(Self {
            domain,
            form,
            from_cases: parents.len(),
            parents,
            odd_answers,
            largest_case,
            corners_of_cases,
            reveal_hidden,
        })
    }

    /// One for each size.
    pub fn generated(&self, rng: &mut Rng, sizes: &[u32], jobs: usize) -> Result<Vec<Vec<u8>>> {
        // Seeds fit a C `int`.
        let requests: Vec<_> = sizes.iter().map(|&size| (rng.u32(..1 << 31), size)).collect();
        let jobs = if self.domain.generates_cheaply() { 1 } else { jobs };
        parallel::try_map(&requests, jobs, |&(seed, size)| self.domain.generate(seed, size))
    }

    /// Up to `count`, yet to be validated. With no validator, a cautious draw stays within what the cases show.
    pub fn varied(&self, rng: &mut Rng, count: usize, is_cautious: bool) -> Vec<Vec<u8>> {
        let Some(form) = &self.form else { return Vec::new() };
        let vary = |_| {
            let reach = self.reach(rng, is_cautious);
            let is_from_a_case = rng.u8(..4) == 0;
            let among = if is_from_a_case { self.from_cases } else { self.parents.len() };
            form.vary(&self.parents[rng.usize(..among)], rng, reach)
        };
        (0..count * TRIES_FOR_EACH).filter_map(vary).take(count).collect()
    }

    /// Yet to be validated.
    pub fn near(&self, parent: &[u8], rng: &mut Rng) -> Option<Vec<u8>> {
        let form = self.form.as_ref()?;
        (0..TRIES_FOR_EACH).find_map(|_| {
            let reach = self.reach(rng, false).max(Reach::Beyond);
            form.vary(parent, rng, reach)
        })
    }

    fn reach(&self, rng: &mut Rng, is_cautious: bool) -> Reach {
        match rng.u8(..4) {
            0 => Reach::Within,
            1 | 2 if self.domain.has_validator() => Reach::Far,
            _ if is_cautious && !self.domain.has_validator() => Reach::Within,
            _ => Reach::Beyond,
        }
    }

    /// Yet to be validated.
    pub fn grown(&self, rng: &mut Rng, scale: Scale) -> Option<Vec<u8>> {
        let (form, is_validated) = (self.form.as_ref()?, self.domain.has_validator());
        (0..TRIES_FOR_EACH)
            .find_map(|_| form.grow(&self.parents[rng.usize(..self.from_cases)], rng, scale, is_validated))
    }

    /// None for a long input, which would take too long to look through.
    pub fn corners(&self, input: &[u8]) -> BTreeSet<Corner> {
        self.form
            .as_ref()
            .filter(|_| input.len() <= LARGEST_EXAMPLE)
            .map(|form| form.corners(input))
            .unwrap_or_default()
    }

    /// It proved to be allowed, so later inputs may be varied from it.
    pub fn keep(&mut self, input: &[u8]) {
        if input.len() <= LARGEST_PARENT {
            self.parents.push(input.into());
        }
    }

    /// Nothing vouches for it, and it or its answer is outside what the cases show.
    pub fn goes_beyond(&self, test: &Test) -> bool {
        let is_outside = |form: &Form| {
            test.invocation.input.len() > LARGEST_EXAMPLE
                || !oddities(test.expected_stdout()).is_subset(&self.odd_answers)
                || form.goes_beyond(&test.invocation.input)
        };
        !self.domain.vouches() && self.form.as_ref().is_none_or(is_outside)
    }

    /// Yet to be validated, and not all of them simpler.
    pub fn simpler(&self, input: &[u8]) -> Vec<Vec<u8>> {
        let form = self.form.as_ref().filter(|_| !self.domain.has_own_shrinker());
        let of_form = form.into_iter().flat_map(|form| form.simpler(input, self.domain.has_validator()));
        of_form.chain(self.domain.simpler(input)).collect()
    }
}
