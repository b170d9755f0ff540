//! Laying a conversation beside its golden, turn by turn, so that only their answers need be the same.
//!
//! A golden is plain text, so each typed line is found in it by the answers that come before.

use std::collections::HashSet;

use regex::bytes::{Regex, regex};

use super::compare;
use super::questions::{Context, Habits, Likeness, Reading, Speech, past_spare_questions, refrain_of};
use super::wording::{Words, asks, news_in, words_of};
use crate::course::Comparison;
use base::text;
use sandbox::Outcome;

/// Of the golden's lines that end in a typed one, how many are tried, the likeliest first.
const PLACES_TRIED: usize = 16;
const MOST_SPARE_QUESTIONS: usize = 64;

pub struct Reworded {
    /// The program's screen, with the golden's prompts in place of its own.
    pub screen: Vec<u8>,
    /// All was well until it asked for more, where the golden does not.
    pub asked_out_of_turn: bool,
    /// Something that was taken for an answer may be a question.
    pub is_unsure: bool,
}

struct Aligner<'a> {
    comparison: &'a Comparison,
    /// What is left of the golden.
    golden: &'a [u8],
    /// The golden's lines that surely ask nothing.
    answers: HashSet<Words>,
    /// What is at least this like a question is taken for one.
    least: Likeness,
    screen: Vec<u8>,
    /// The golden's prompts so far.
    asked: Vec<&'a [u8]>,
    of_golden: Habits,
    of_program: Habits,
    asks_at_each_turn: bool,
    refrain: Vec<Words>,
    all_is_well: bool,
    is_unsure: bool,
}

/// One place in the golden where a line may have been typed.
struct Place<'a> {
    speech: Speech<'a>,
    /// What its answers may be, the longest first.
    answers: Vec<&'a [u8]>,
    typed_at: usize,
    /// Just past that line.
    end: usize,
    /// The line looks like an answer that happens to end in what was typed.
    is_unlikely: bool,
}

pub fn reword(comparison: &Comparison, golden: &[u8], outcome: &Outcome, least: Likeness) -> Reworded {
    let (screen, mut typed, mut done) = (&outcome.stdout, text::lines(&outcome.given), 0);
    let typed_lines: HashSet<_> = typed.clone().map(text::without_newline).collect();
    let ends_in_typed = |line: &[u8]| {
        let line = text::without_newline(line);
        (0..line.len()).any(|start| typed_lines.contains(&line[start..]))
    };
    let is_answer = |line: &&[u8]| !asks(line) && !ends_in_typed(&line[line.len().saturating_sub(200)..]);
    let answers: HashSet<_> =
        text::lines(golden).filter(is_answer).map(words_of).filter(|words| !words.is_empty()).collect();
    let said = said_before_each_line(outcome);
    let may_ask =
        |said: &&[u8]| text::lines(said).next_back().is_some_and(|last| !answers.contains(&words_of(last)));
    let mut aligner = Aligner {
        asks_at_each_turn: said.iter().skip(1).all(may_ask),
        refrain: refrain_of(&said),
        comparison,
        golden,
        answers,
        least,
        screen: Vec::new(),
        asked: Vec::new(),
        of_golden: Habits::default(),
        of_program: Habits::default(),
        all_is_well: true,
        is_unsure: false,
    };
    let mut spare = 0;
    for turn in &outcome.turns {
        let (before, after) = screen.split_at(turn.printed.max(done));
        let speeches: Vec<_> = past_spare_questions(&before[done..], spare).map(Speech::of).collect();
        let Some(line) = typed.next() else { return aligner.end_of_input(&speeches, after) };
        // A password is not shown.
        let echo = [line, b"\n"].into_iter().find(|echo| after.starts_with(echo)).unwrap_or_default();
        if !aligner.align_turn(&speeches, text::without_newline(echo)) {
            break;
        }
        done = before.len() + echo.len();
        spare = line.trim_ascii().iter().filter(|&&byte| byte == b' ').count().min(MOST_SPARE_QUESTIONS);
    }
    let mut endings = past_spare_questions(&screen[done..], spare);
    let ending = endings.find(|ending| compare::accepts(comparison, aligner.golden, ending));
    let screen = [&aligner.screen, ending.unwrap_or(&screen[done..])].concat();
    Reworded { screen, asked_out_of_turn: false, is_unsure: aligner.is_unsure }
}

fn said_before_each_line(outcome: &Outcome) -> Vec<&[u8]> {
    let typed = outcome.turns.iter().filter(|turn| turn.length > 0);
    let starts = [0].into_iter().chain(typed.clone().map(|turn| turn.printed + turn.length));
    starts
        .zip(typed)
        .map(|(start, turn)| outcome.stdout.get(start..turn.printed).unwrap_or_default())
        .collect()
}

impl<'a> Place<'a> {
    fn least_answers(&self) -> &'a [u8] {
        self.answers.last().unwrap_or(&self.speech.lines)
    }
}

impl<'a> Aligner<'a> {
    /// What the program's answers may be, where the golden has `asked_here`.
    fn readings<'s>(&mut self, speeches: &[Speech<'s>], asked_here: &[u8]) -> Vec<(Speech<'s>, &'s [u8])> {
        let asks_at_each_turn = self.asks_at_each_turn;
        let context = Context {
            answers: &self.answers,
            golden: &self.of_golden,
            asked_here,
            asks_at_each_turn,
            refrain: &self.refrain,
        };
        let mut found = Vec::new();
        for &speech in speeches {
            for Reading { answers, likeness } in self.of_program.readings_of_program(speech, &context) {
                self.is_unsure |= likeness == Likeness::Unsure;
                found.extend((likeness >= self.least).then_some((speech, answers)));
            }
        }
        found
    }

    /// Where the golden may have had `shown` typed, the likeliest first, and then those nearest to `lines_before`.
    fn places(&self, shown: &[u8], lines_before: usize) -> Vec<Place<'a>> {
        let (golden, mut end, mut places) = (self.golden, 0, Vec::new());
        for (index, line) in text::lines(golden).enumerate() {
            if index > lines_before && places.len() > lines_before + PLACES_TRIED {
                break;
            }
            if let Some(prompt) = text::without_newline(line).strip_suffix(shown) {
                places.push((index.abs_diff(lines_before), end + prompt.len(), end + line.len()));
            }
            end += line.len();
        }
        places.sort();
        places.truncate(PLACES_TRIED);
        let starts: Vec<_> = places.iter().map(|&(_, typed_at, _)| typed_at).collect();
        let mut places: Vec<_> =
            places.into_iter().map(|(_, typed_at, end)| self.place(typed_at, end, &starts)).collect();
        places.sort_by_key(|place| place.is_unlikely);
        places
    }

    /// `Insert coin: 25` is where 25 was typed, and no part of a question that ends in `Amount due: 25`. `others` are
    /// all the places where it may have been typed.
    fn place(&self, typed_at: usize, end: usize, others: &[usize]) -> Place<'a> {
        let (golden, speech) = (self.golden, Speech::of(&self.golden[..typed_at]));
        let mut answers = self.of_golden.answers_of_golden(speech);
        let shown = text::without_newline(&golden[typed_at..end]);
        // Every line ends in an empty one.
        if shown.is_empty() {
            return Place { speech, answers, typed_at, end, is_unlikely: false };
        }
        let line = &golden[typed_at - speech.prompt.len()..end];
        let is_like_answer = speech.has_worded_prompt() && self.answers.contains(&words_of(line));
        let is_prompt = |prompt: &[u8]| {
            let mut replies = text::lines(golden).filter_map(|line| line.strip_prefix(prompt));
            regex!(r"(?-u)(?:[:?$]|\w>)\s*\z").is_match(prompt)
                && (speech.has_worded_prompt()
                    || self.asked.contains(&prompt)
                    || replies.any(|reply| text::without_newline(reply) != shown))
        };
        let is_likelier = |&other: &usize| {
            other < typed_at && (is_like_answer || is_prompt(Speech::of(&golden[..other]).prompt))
        };
        let (likelier, readings) = (others.iter().copied().filter(is_likelier).max(), answers.len());
        answers.retain(|answers| likelier.is_none_or(|other| answers.len() > other));
        Place { is_unlikely: is_like_answer || answers.len() < readings, speech, answers, typed_at, end }
    }

    /// What its question tells. The first can tell nothing of the input.
    fn news(&self, speech: Speech, answers: &[u8]) -> String {
        if self.screen.is_empty() { String::new() } else { news_in(&speech.question_after(answers)) }
    }

    fn fits(&self, (speech, answers): (Speech, &[u8]), place: &Place) -> bool {
        let own_news = self.news(speech, answers);
        place.answers.iter().any(|wanted| {
            let news = self.news(place.speech, wanted);
            let may_go_untold = own_news.is_empty() && (news.is_empty() || self.least == Likeness::Unsure);
            let all_told =
                |answers, news| text::slug(&format!("{} {news}", String::from_utf8_lossy(answers)));
            match compare::accepts(self.comparison, wanted, answers) {
                true => may_go_untold || own_news == news,
                false => own_news != news && all_told(wanted, &news) == all_told(answers, &own_news),
            }
        })
    }

    /// Moves past the golden's line at which `shown` was typed. False if it has no such line.
    fn align_turn(&mut self, speeches: &[Speech], shown: &[u8]) -> bool {
        let places = self.places(shown, text::lines(speeches[0].lines).count());
        let Some(nearest) = places.first() else { return false };
        let readings = self.readings(speeches, &nearest.speech.question_after(nearest.least_answers()));
        let fitting =
            readings.iter().find_map(|&reading| places.iter().find(|place| self.fits(reading, place)));
        let place = fitting.unwrap_or(nearest);
        let wanted = place.least_answers();
        let has_enough =
            |(_, answers): &&(_, &[u8])| text::lines(answers).count() >= text::lines(wanted).count();
        let closest =
            readings.iter().filter(has_enough).min_by_key(|(_, answers)| answers.len()).or(readings.first());
        let goldens_news = self.news(place.speech, wanted);
        let own_news = closest.map(|&(speech, answers)| self.news(speech, answers));
        self.is_unsure |= fitting.is_none() && !goldens_news.is_empty() && own_news.as_deref() == Some("");
        let rest_of_golden = &self.golden[wanted.len()..place.end];
        self.screen.extend(match closest {
            _ if fitting.is_some() => [wanted, rest_of_golden].concat(),
            Some((_, answers)) if own_news == Some(goldens_news) => [answers, rest_of_golden].concat(),
            _ => [speeches[0].lines, speeches[0].prompt, shown, b"\n"].concat(),
        });
        if let Some(&(speech, answers)) = closest {
            self.of_program.note(speech, answers);
        }
        self.of_golden.note(place.speech, wanted);
        let above = text::without_newline(without_blank_start(&place.speech.lines[wanted.len()..]));
        let prompts =
            [above, place.speech.prompt, without_blank_start(&self.golden[wanted.len()..place.typed_at])];
        self.asked.extend(prompts.into_iter().filter(|prompt| !prompt.trim_ascii().is_empty()));
        self.golden = &self.golden[place.end..];
        self.all_is_well &= fitting.is_some();
        true
    }

    /// Nothing shows where the golden met the end of the input, but for a prompt that it has used before.
    fn end_of_input(mut self, speeches: &[Speech], after: &[u8]) -> Reworded {
        let (speech, last_asked) = (speeches[0], self.asked.last().copied().unwrap_or_default());
        let (mut attempts, mut golden_asks) = (Vec::new(), false);
        for (_, answers) in self.readings(speeches, last_asked) {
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
            is_unsure: self.is_unsure,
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
