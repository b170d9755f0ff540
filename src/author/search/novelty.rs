//! Preferring inputs whose answers are of a kind that has been rare. Most random inputs take the same path through
//! a program, and each one that is tried costs a run of every suspect.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use base::{digest, text};
use engine::judge::Test;

const WORDS_COMPARED: usize = 2000;
/// An answer with more different words than this is made of its input's.
const MOST_TELLING_WORDS: usize = 40;

#[derive(Default)]
pub struct Novelty(HashMap<String, usize>);

fn magnitude(count: usize) -> u32 {
    (count + 1).ilog2()
}

/// The inputs of up to `count` of the tests. Each has an answer, and then a kind of answer, that the earlier ones have
/// least often. Of equals it is the longest, in which the most can go wrong.
pub fn most_unlike(mut tests: Vec<Test>, count: usize) -> Vec<Vec<u8>> {
    tests.sort_by_key(|test| Reverse(test.invocation.input.len()));
    let with_kinds = |test: Test| {
        let answer = test.expected_stdout();
        let kinds =
            [digest::of_parts([answer]), kind_of(&[], answer), kind_of(&test.invocation.input, answer)];
        (kinds, test.invocation.input)
    };
    let mut left: Vec<_> = tests.into_iter().map(with_kinds).collect();
    let (mut chosen, mut times) = (Vec::new(), HashMap::<_, usize>::new());
    while chosen.len() < count
        && let Some(rarest) = (0..left.len()).min_by_key(|&index| {
            let [same, alike, of_its_size] =
                [0, 1, 2].map(|own| times.get(&(own, left[index].0[own].clone())));
            (same.copied(), alike.unwrap_or(&0) + of_its_size.unwrap_or(&0))
        })
    {
        let (kinds, input) = left.remove(rarest);
        kinds.into_iter().enumerate().for_each(|kind| *times.entry(kind).or_default() += 1);
        chosen.push(input);
    }
    chosen
}

/// The sizes of input and answer, the answer's words, and how long its numbers are.
fn kind_of(input: &[u8], answer: &[u8]) -> String {
    let word_kind = |word: &[u8]| match word.iter().filter(|byte| byte.is_ascii_digit()).count() {
        0 => word.to_vec(),
        _ if word == b"0" => word.to_vec(),
        digits => vec![u8::from(word[0] == b'-'), digits.min(99) as u8],
    };
    let words: BTreeSet<_> =
        answer.split(u8::is_ascii_whitespace).take(WORDS_COMPARED).map(word_kind).collect();
    let sizes = [text::lines(input).count(), input.len() / 4, text::lines(answer).count()].map(magnitude);
    digest::of_value(&(sizes, Some(words).filter(|words| words.len() <= MOST_TELLING_WORDS)))
}

impl Novelty {
    /// The inputs of up to `count` of the tests.
    pub fn rarest(&mut self, tests: impl Iterator<Item = Test>, count: usize) -> Vec<Vec<u8>> {
        let with_kind =
            |test: Test| (kind_of(&test.invocation.input, test.expected_stdout()), test.invocation.input);
        let mut left: Vec<_> = tests.map(with_kind).collect();
        let mut chosen = Vec::new();
        while chosen.len() < count
            && let Some(rarest) = (0..left.len()).min_by_key(|&index| self.0.get(&left[index].0))
        {
            let (kind, input) = left.remove(rarest);
            *self.0.entry(kind).or_default() += 1;
            chosen.push(input);
        }
        chosen
    }
}
