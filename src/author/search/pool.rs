//! Choosing, from many inputs with their answers, a few that differ in all the ways that can be seen. That takes
//! only a run of the reference, where trying an input costs a run of every suspect.

use std::collections::{BTreeSet, HashMap};

use fastrand::Rng;

use super::form::Corner;
use base::{digest, text};

const WORDS_COMPARED: usize = 2000;
/// An answer with more different words than this is made of its input's.
const MOST_TELLING_WORDS: usize = 40;

/// What each is worth the first time. A corner soon loses its worth, since it needs only one case.
const WORTH_OF_AN_ANSWER: u32 = 240;
const WORTH_OF_ANOTHER_FEATURE: u32 = 60;
const WORTH_OF_TWICE_THE_LENGTH: u32 = 3;

#[derive(Default)]
pub struct Pool {
    members: Vec<Member>,
    /// How many of those that were taken have each feature.
    taken: HashMap<Feature, u32>,
}

struct Member {
    input: Vec<u8>,
    /// A digest.
    answer: String,
    features: Vec<Feature>,
    is_taken: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Feature {
    Answer(String),
    /// The kind of the answer, with the size of the input.
    Kind(String, u32),
    Corner(Corner),
}

fn magnitude(count: usize) -> u32 {
    (count + 1).ilog2()
}

/// The answer's size and words, and how long its numbers are.
fn kind_of(answer: &[u8]) -> String {
    let word_kind = |word: &[u8]| match word.iter().filter(|byte| byte.is_ascii_digit()).count() {
        0 => word.to_vec(),
        _ if word == b"0" => word.to_vec(),
        digits => vec![u8::from(word[0] == b'-'), digits.min(99) as u8],
    };
    let words: BTreeSet<_> =
        answer.split(u8::is_ascii_whitespace).take(WORDS_COMPARED).map(word_kind).collect();
    let lines = magnitude(text::lines(answer).count());
    digest::of_value(&(lines, Some(words).filter(|words| words.len() <= MOST_TELLING_WORDS)))
}

impl Pool {
    pub fn len(&self) -> usize {
        self.members.len()
    }

    /// Drops the inputs, and remembers what those taken were like.
    pub fn clear(&mut self) {
        self.members.clear();
    }

    pub fn add(&mut self, input: Vec<u8>, answer: &[u8], corners: BTreeSet<Corner>) {
        let (kind, answer) = (kind_of(answer), digest::of_parts([answer]));
        let mut features =
            vec![Feature::Answer(answer.clone()), Feature::Kind(kind, magnitude(input.len() / 4))];
        features.extend(corners.into_iter().map(Feature::Corner));
        self.members.push(Member { input, answer, features, is_taken: false });
    }

    /// An input whose answer is rare, such as a "yes" among many "no". Those near it are the hard ones of both answers.
    pub fn rare(&self, rng: &mut Rng) -> Option<&[u8]> {
        let answers: BTreeSet<_> = self.members.iter().map(|member| &member.answer).collect();
        let answer = rng.choice(answers)?;
        let alike: Vec<_> = self.members.iter().filter(|member| member.answer == *answer).collect();
        let longer = [rng.choice(&alike)?, rng.choice(&alike)?].into_iter().max_by_key(|own| own.input.len());
        longer.map(|member| &member.input[..])
    }

    /// Up to `count` that were not taken before.
    pub fn take(&mut self, count: usize) -> Vec<Vec<u8>> {
        std::iter::from_fn(|| self.take_best()).take(count).collect()
    }

    /// The one that has the most which those taken before it lack. Of equals it is the longest, in which the most
    /// can go wrong.
    fn take_best(&mut self) -> Option<Vec<u8>> {
        let news = |feature: &Feature| {
            let times = self.taken.get(feature).copied().unwrap_or(0);
            match feature {
                Feature::Answer(_) => WORTH_OF_AN_ANSWER / (1 + times),
                Feature::Kind(..) => WORTH_OF_ANOTHER_FEATURE / (1 + times),
                Feature::Corner(_) => WORTH_OF_ANOTHER_FEATURE >> (2 * times).min(8),
            }
        };
        let worth = |member: &Member| {
            member.features.iter().map(news).sum::<u32>()
                + magnitude(member.input.len()) * WORTH_OF_TWICE_THE_LENGTH
        };
        let left = self.members.iter_mut().filter(|member| !member.is_taken);
        let best = left.max_by_key(|member| (worth(member), member.input.len()))?;
        best.is_taken = true;
        best.features.iter().for_each(|feature| *self.taken.entry(feature.clone()).or_default() += 1);
        Some(best.input.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rare_answer_is_taken_before_a_second_of_a_common_one() {
        let mut pool = Pool::default();
        for (input, answer) in [("1 2 3", "no"), ("1 2 3 4 5 6 7 8", "no"), ("1", "yes"), ("2", "no")] {
            pool.add(input.into(), answer.as_bytes(), BTreeSet::new());
        }
        assert_eq!(pool.take(2), [&b"1 2 3 4 5 6 7 8"[..], b"1"]);
        assert_eq!(pool.take(9).len(), 2);
    }
}
