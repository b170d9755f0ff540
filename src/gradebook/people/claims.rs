//! Hand-ins that count for some people, and may well be someone else's too.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::matching::People;
use crate::GradedHandin;
use crate::person::{Person, plain, without_copy_mark};
use base::text;

/// Longer names are cut to this many words before their parts are tried.
const MOST_WORDS: usize = 6;
/// A shorter word with another letter is another word.
const SHORTEST_MISSPELT: usize = 4;

pub struct Claim {
    pub handin: String,
    /// Before review and lateness.
    pub score: f64,
    pub grounds: Grounds,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Grounds {
    /// It is no listed student's, and its name is like theirs.
    Name,
    /// Its team file names them, and was not followed.
    TeamFile,
}

/// The ways of writing a name, by which alike ones are found without comparing each with each.
struct Spellings {
    whole: String,
    /// With no mark of a second copy.
    original: String,
    /// With some of its words left out.
    shorter: Vec<String>,
    /// With a letter left out, or the assignment's name before it. Two names are alike if they share one.
    slips: Vec<String>,
}

#[derive(Default)]
struct Index {
    by_whole: HashMap<String, Vec<usize>>,
    by_original: HashMap<String, Vec<usize>>,
    by_shorter: HashMap<String, Vec<usize>>,
    by_slip: HashMap<String, Vec<usize>>,
}

fn words_of(name: &str) -> Vec<String> {
    text::slug(name).split('-').filter(|word| !word.is_empty()).map(String::from).collect()
}

fn in_any_order<'a>(words: impl IntoIterator<Item = &'a String>) -> String {
    words.into_iter().sorted().join(" ")
}

impl Spellings {
    fn of(name: &str) -> Self {
        let words = words_of(name);
        let is_a_name = |part: &Vec<&String>| part.iter().any(|word| word.chars().all(char::is_alphabetic));
        let shorter = words.iter().take(MOST_WORDS).powerset().filter(is_a_name).map(in_any_order);
        let mut slips = vec![words.concat()];
        for (place, word) in words.iter().enumerate().filter(|(_, word)| word.len() >= SHORTEST_MISSPELT) {
            for (at, letter) in word.char_indices().filter(|(_, letter)| letter.is_alphabetic()) {
                let (before, after) = (words[..place].concat(), words[place + 1..].concat());
                slips.push([&before, &word[..at], &word[at + letter.len_utf8()..], &after].concat());
            }
        }
        // Classroom calls a repository `lab1-login`.
        let after_prefix = regex::regex!(r"^\D*\d+[-_](.*\p{Alphabetic}.*)$").captures(name);
        slips.extend(after_prefix.map(|found| plain(&found[1])));
        let original = in_any_order(&words_of(without_copy_mark(name).unwrap_or(name)));
        Self { whole: in_any_order(&words), original, shorter: shorter.collect(), slips }
    }
}

impl Index {
    fn of(people: &[Person]) -> Self {
        let mut index = Self::default();
        for (place, person) in people.iter().enumerate() {
            for name in person.ids_and_name().filter(|name| name.contains(char::is_alphabetic)) {
                let Spellings { whole, original, shorter, slips } = Spellings::of(name);
                index.by_whole.entry(whole).or_default().push(place);
                index.by_original.entry(original).or_default().push(place);
                shorter.into_iter().for_each(|key| index.by_shorter.entry(key).or_default().push(place));
                slips.into_iter().for_each(|key| index.by_slip.entry(key).or_default().push(place));
            }
        }
        index
    }

    /// Those with the same words in any order, but for the mark of a second copy.
    fn same(&self, name: &Spellings) -> Vec<usize> {
        let found = [self.by_whole.get(&name.original), self.by_original.get(&name.whole)];
        found.into_iter().flatten().flatten().copied().collect()
    }

    fn alike(&self, name: &Spellings) -> Vec<usize> {
        let shorter = name.shorter.iter().filter_map(|key| self.by_whole.get(key));
        let slips = name.slips.iter().filter_map(|key| self.by_slip.get(key));
        let all = shorter.chain(slips).chain(self.by_shorter.get(&name.whole));
        all.flatten().copied().chain(self.same(name)).collect()
    }
}

impl People {
    /// By the key of each person who may have a claim.
    pub fn claims(&self, handins: &[GradedHandin]) -> HashMap<String, Vec<Claim>> {
        let (everyone, teams) = (&self.directory.all, self.teams_of_handins());
        let index = std::cell::LazyCell::new(|| Index::of(everyone));
        let with_work = self.teams_with_work(handins);
        let mut claims: HashMap<_, Vec<_>> = HashMap::new();
        for (place, handin) in handins.iter().enumerate().filter(|(_, handin)| handin.has_work()) {
            let mut found = Vec::new();
            if let [sender] = self.owners[place].senders[..]
                && sender >= self.listed
                && handin.received.is_none()
            {
                let alike = self.maybe_the_same(sender, &index, &with_work);
                found.extend(alike.into_iter().map(|person| (person, Grounds::Name)));
            }
            for name in &handin.team {
                let named = self
                    .directory
                    .find(name)
                    .map_or_else(|| index.alike(&Spellings::of(name)), |one| vec![one]);
                let is_followed = named.iter().any(|&person| self.team_of(person) == teams[place]);
                found.extend(
                    named.into_iter().filter(|_| !is_followed).map(|person| (person, Grounds::TeamFile)),
                );
            }
            for (person, grounds) in
                found.into_iter().unique().filter(|(own, _)| self.team_of(*own) != teams[place])
            {
                let claim = Claim { handin: handin.name.clone(), score: handin.best_score(), grounds };
                claims.entry(everyone[person].key.clone()).or_default().push(claim);
            }
        }
        claims
    }

    /// `sender` is in no list. Two such people who both handed in are two, unless their names hardly differ.
    fn maybe_the_same(&self, sender: usize, index: &Index, with_work: &HashSet<usize>) -> Vec<usize> {
        let everyone = &self.directory.all;
        let name = Spellings::of(&everyone[sender].name);
        let same = index.same(&name);
        let may_be = |&other: &usize| {
            let (is_listed, has_work) = (other < self.listed, with_work.contains(&self.team_of(other)));
            let have_numbers = everyone[sender].shown_id.is_some() && everyone[other].shown_id.is_some();
            match (is_listed, has_work) {
                // The doubt on an unclaimed hand-in holds all of these.
                (true, false) => false,
                (true, true) => true,
                (false, true) => same.contains(&other) && !have_numbers,
                (false, false) => everyone[sender].ids.is_empty() || everyone[other].ids.is_empty(),
            }
        };
        index.alike(&name).into_iter().filter(may_be).collect()
    }
}
