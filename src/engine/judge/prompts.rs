//! Telling a conversation's questions from its answers.
//!
//! A golden is plain text, so each typed line is found in it by the answers that come before.

use regex::bytes::Regex;

use super::compare;
use crate::course::Comparison;
use base::text;
use sandbox::Outcome;

/// Of the golden's lines that end in a typed one, how many are tried, the likeliest first.
const PLACES_TRIED: usize = 16;

pub struct Reworded {
    /// The program's screen, with the golden's prompts in place of its own.
    pub screen: Vec<u8>,
    /// All was well until it asked for more, where the golden does not.
    pub asked_out_of_turn: bool,
}

/// What was printed between two typed lines.
#[derive(Clone, Copy)]
struct Speech<'a> {
    lines: &'a [u8],
    /// On the line where it waited.
    prompt: &'a [u8],
}

fn split_last_line(bytes: &[u8]) -> (&[u8], &[u8]) {
    bytes.split_at(bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1))
}

fn without_blank_end(lines: &[u8]) -> &[u8] {
    let blank = text::lines(lines).rev().take_while(|line| line.trim_ascii().is_empty());
    &lines[..lines.len() - blank.map(<[u8]>::len).sum::<usize>()]
}

fn ends_as_question(line: &[u8]) -> bool {
    matches!(line.trim_ascii_end().last(), Some(b':' | b'?' | b'>'))
}

fn first_word(line: &[u8]) -> &[u8] {
    line.trim_ascii().split(u8::is_ascii_whitespace).next().unwrap_or_default()
}

impl<'a> Speech<'a> {
    fn of(bytes: &'a [u8]) -> Self {
        let (lines, prompt) = split_last_line(bytes);
        Self { lines: without_blank_end(lines), prompt }
    }

    /// Where the waiting line has no words, the one above may be the question: the answers before it, and that line.
    fn with_question_above(self) -> Option<(&'a [u8], &'a [u8])> {
        let has_words = self.prompt.iter().any(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii());
        let (answers, question) = split_last_line(text::without_newline(self.lines));
        (!has_words && !self.lines.is_empty()).then(|| (without_blank_end(answers), question))
    }
}

struct Aligner<'a> {
    comparison: &'a Comparison,
    /// What is left of the golden.
    golden: &'a [u8],
    screen: Vec<u8>,
    /// The golden's prompts so far.
    asked: Vec<&'a [u8]>,
    is_first_turn: bool,
    /// The program printed nothing before its first line was typed.
    asks_nothing: bool,
    all_is_well: bool,
}

/// One place in the golden where a line may have been typed.
struct Place<'a> {
    speech: Speech<'a>,
    /// Just past that line.
    end: usize,
}

pub fn reword(comparison: &Comparison, golden: &[u8], outcome: &Outcome) -> Reworded {
    let mut aligner = Aligner {
        comparison,
        golden,
        screen: Vec::new(),
        asked: Vec::new(),
        is_first_turn: true,
        asks_nothing: outcome.turns.first().is_some_and(|turn| turn.printed == 0),
        all_is_well: true,
    };
    let (screen, mut typed, mut done) = (&outcome.stdout, text::lines(&outcome.given), 0);
    for turn in &outcome.turns {
        let (before, after) = screen.split_at(turn.printed.max(done));
        let speech = Speech::of(&before[done..]);
        let Some(line) = typed.next() else { return aligner.end_of_input(speech, after) };
        // A password is not shown.
        let echo = [line, b"\n"].into_iter().find(|echo| after.starts_with(echo)).unwrap_or_default();
        if !aligner.align_turn(speech, text::without_newline(echo)) {
            break;
        }
        done = before.len() + echo.len();
    }
    Reworded { screen: [&aligner.screen, &screen[done..]].concat(), asked_out_of_turn: false }
}

impl<'a> Aligner<'a> {
    /// A line of the golden's own is a question only if it looks like one, since an answer must never be excused.
    fn question_above(&self, speech: Speech<'a>) -> Option<(&'a [u8], &'a [u8])> {
        speech.with_question_above().filter(|(_, line)| {
            let starts_like_the_first =
                self.asked.first().is_some_and(|first| first_word(first) == first_word(line));
            self.is_first_turn || starts_like_the_first || ends_as_question(line)
        })
    }

    /// From a program that asked nothing at first, a line is a question only if it ends as one. Otherwise an answer too
    /// many would pass for a prompt.
    fn own_question_above<'s>(&self, speech: Speech<'s>) -> Option<&'s [u8]> {
        let above =
            speech.with_question_above().filter(|(_, line)| !self.asks_nothing || ends_as_question(line));
        above.map(|(answers, _)| answers)
    }

    /// What the program's answers may be.
    fn readings<'s>(&self, speech: Speech<'s>) -> impl Iterator<Item = &'s [u8]> + use<'s> {
        [Some(speech.lines), self.own_question_above(speech)].into_iter().flatten()
    }

    /// Where the golden may have had `shown` typed, those nearest to `lines_before` first.
    fn places(&self, shown: &[u8], lines_before: usize) -> Vec<Place<'a>> {
        let (golden, mut end, mut places) = (self.golden, 0, Vec::new());
        for (index, line) in text::lines(golden).enumerate() {
            if index > lines_before && places.len() > lines_before + PLACES_TRIED {
                break;
            }
            if let Some(prompt) = text::without_newline(line).strip_suffix(shown) {
                let place =
                    Place { speech: Speech::of(&golden[..end + prompt.len()]), end: end + line.len() };
                places.push((index.abs_diff(lines_before), place));
            }
            end += line.len();
        }
        places.sort_by_key(|(distance, _)| *distance);
        places.into_iter().take(PLACES_TRIED).map(|(_, place)| place).collect()
    }

    /// Moves past the golden's line at which `shown` was typed. False if it has no such line.
    fn align_turn(&mut self, speech: Speech, shown: &[u8]) -> bool {
        let places = self.places(shown, text::lines(speech.lines).count());
        let fits = |answers: &[u8], place: &Place<'a>| {
            let above = self.question_above(place.speech).map(|(answers, _)| answers);
            let mut allowed = above.into_iter().chain([place.speech.lines]);
            allowed.any(|wanted| compare::accepts(self.comparison, wanted, answers))
        };
        let mut readings = self.readings(speech);
        let fitting = readings.find_map(|answers| places.iter().find(|place| fits(answers, place)));
        let Some(place) = fitting.or(places.first()) else { return false };
        let (wanted, question) =
            self.question_above(place.speech).unwrap_or((place.speech.lines, place.speech.prompt));
        let count = |lines| text::lines(lines).count();
        let answers = match self.own_question_above(speech) {
            _ if fitting.is_some() => wanted,
            Some(answers) if count(speech.lines) > count(wanted) => answers,
            _ => speech.lines,
        };
        self.screen.extend([answers, &self.golden[wanted.len()..place.end]].concat());
        let prompts = [question, place.speech.prompt].into_iter();
        self.asked.extend(prompts.filter(|prompt| !prompt.trim_ascii().is_empty()));
        self.golden = &self.golden[place.end..];
        self.is_first_turn = false;
        self.all_is_well &= fitting.is_some();
        true
    }

    /// Nothing shows where the golden met the end of the input, but for a prompt that it has used before.
    fn end_of_input(self, speech: Speech, after: &[u8]) -> Reworded {
        let (mut attempts, mut golden_asks) = (Vec::new(), false);
        for answers in self.readings(speech) {
            let answered: usize =
                text::lines(self.golden).take(text::lines(answers).count()).map(<[u8]>::len).sum();
            if !compare::accepts(self.comparison, &self.golden[..answered], answers) {
                continue;
            }
            let rest = without_blank_start(&self.golden[answered..]);
            let past_prompts = self.past_known_prompts(rest);
            golden_asks |= !past_prompts.is_empty();
            for rest in past_prompts.into_iter().chain([rest]) {
                let kept = &self.golden[..self.golden.len() - without_blank_start(rest).len()];
                attempts.push([kept, without_blank_start(after)].concat());
            }
        }
        let is_right = |ending: &&Vec<u8>| compare::accepts(self.comparison, self.golden, ending);
        let as_it_was = [speech.lines, speech.prompt, after].concat();
        let ending = attempts.iter().find(is_right).or(attempts.first()).unwrap_or(&as_it_was);
        let someone_asks = !speech.prompt.is_empty() || !self.asked.is_empty();
        Reworded {
            screen: [&self.screen[..], ending].concat(),
            asked_out_of_turn: self.all_is_well && !attempts.is_empty() && someone_asks && !golden_asks,
        }
    }

    /// What follows each of the latest prompts that `rest` starts with, whatever its numbers.
    fn past_known_prompts(&self, rest: &'a [u8]) -> Vec<&'a [u8]> {
        let past = |prompt: &&[u8]| {
            let escaped = regex::escape(&String::from_utf8_lossy(prompt));
            let words: Vec<_> = escaped.split(|c: char| c.is_ascii_digit()).collect();
            Some(&rest[Regex::new(&format!(r"\A{}", words.join("[0-9]*"))).ok()?.find(rest)?.end()..])
        };
        self.asked.iter().rev().take(PLACES_TRIED).filter_map(past).collect()
    }
}

fn without_blank_start(bytes: &[u8]) -> &[u8] {
    &bytes[bytes.iter().take_while(|&&byte| byte == b'\n').count()..]
}
