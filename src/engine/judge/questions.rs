//! How much of what was printed before a read is the question. All before that is answers, and must be right.

use std::collections::HashSet;

use base::text;
use regex::bytes::regex;

use super::wording::{Words, asks, is_aside, is_filler, tells, words_of};

const MOST_LINES: usize = 4;

/// What was printed between two typed lines.
#[derive(Clone, Copy)]
pub struct Speech<'a> {
    pub lines: &'a [u8],
    /// On the line where it waited.
    pub prompt: &'a [u8],
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    Answer,
    Unsure,
    Question,
}

/// One way to part a speech.
#[derive(Clone, Copy)]
pub struct Reading<'a> {
    pub answers: &'a [u8],
    /// Of the rest.
    pub likeness: Likeness,
}

/// How the golden, or the program, has asked so far.
#[derive(Default)]
pub struct Habits {
    /// The first line of its first question. It is empty if it asked nothing.
    first: Option<Vec<u8>>,
    words: HashSet<String>,
    prompts: HashSet<Words>,
    /// Those that were a whole question. What stands above one of them later is news, such as a complaint.
    lone: HashSet<Words>,
}

/// What a program's lines are held against.
pub struct Context<'c> {
    pub answers: &'c HashSet<Words>,
    pub golden: &'c Habits,
    /// The golden's question at this turn.
    pub asked_here: &'c [u8],
    /// Before each read but the first, the last thing printed is no known answer.
    pub asks_at_each_turn: bool,
}

fn split_last_line(bytes: &[u8]) -> (&[u8], &[u8]) {
    bytes.split_at(bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1))
}

fn without_blank_end(lines: &[u8]) -> &[u8] {
    let blank = text::lines(lines).rev().take_while(|line| line.trim_ascii().is_empty());
    &lines[..lines.len() - blank.map(<[u8]>::len).sum::<usize>()]
}

/// `bytes`, and then without each of up to `spare` questions at its start. A program that asks for each value of a
/// line apart prints those with no wait.
pub fn past_spare_questions(bytes: &[u8], spare: usize) -> impl Iterator<Item = &[u8]> {
    let past_one = |rest: &&[u8]| {
        let question = regex!(r"(?-u)\A\n*(?:[^\n:?>]*[:?>]+ *\n?|[^\n]+\n)").find(rest)?;
        asks(question.as_bytes()).then_some(question.end())
    };
    std::iter::successors(Some(bytes), move |rest| Some(&rest[past_one(rest)?..])).take(spare + 1)
}

impl<'a> Speech<'a> {
    pub fn of(bytes: &'a [u8]) -> Self {
        let (lines, prompt) = split_last_line(bytes);
        Self { lines: without_blank_end(lines), prompt }
    }

    /// Its question, if `answers` are its answers.
    pub fn question_after(self, answers: &[u8]) -> Vec<u8> {
        [self.lines.get(answers.len()..).unwrap_or_default(), self.prompt].concat()
    }

    fn has_worded_prompt(self) -> bool {
        words_of(self.prompt).iter().any(|word| word != "#")
    }
}

impl Habits {
    pub fn note(&mut self, speech: Speech, answers: &[u8]) {
        let question = speech.question_after(answers);
        let lines: Vec<_> = text::lines(&question).filter(|line| !words_of(line).is_empty()).collect();
        self.first.get_or_insert_with(|| lines.first().map_or(speech.prompt, |line| line).into());
        self.words.extend(words_of(&question));
        self.prompts.insert(words_of(speech.prompt));
        if let [only] = lines[..] {
            self.lone.insert(words_of(only));
        }
    }

    /// The shortest question first. `of_line` judges a line, and is told whether no worded part of the question follows.
    fn readings<'s>(
        &self,
        speech: Speech<'s>,
        of_line: impl Fn(&[u8], bool) -> Likeness,
    ) -> Vec<Reading<'s>> {
        let mut readings = vec![Reading { answers: speech.lines, likeness: Likeness::Question }];
        let (mut rest, mut likeness) = (speech.lines, Likeness::Question);
        let mut last = speech.has_worded_prompt().then(|| words_of(speech.prompt));
        for _ in 0..MOST_LINES {
            let (above, line) = split_last_line(text::without_newline(rest));
            rest = without_blank_end(above);
            if is_aside(line) {
                continue;
            }
            let is_news = last.as_ref().is_some_and(|last| self.lone.contains(last));
            let at_most = if is_news { Likeness::Unsure } else { Likeness::Question };
            likeness = likeness.min(at_most).min(of_line(line, last.is_none()));
            if likeness == Likeness::Answer {
                break;
            }
            readings.push(Reading { answers: rest, likeness });
            last.get_or_insert_with(|| words_of(line));
        }
        readings
    }

    /// A line of the golden's is a question only if it plainly is, since an answer must never be excused.
    pub fn answers_of_golden<'s>(&self, speech: Speech<'s>) -> Vec<&'s [u8]> {
        let of_line = |line: &[u8], is_last: bool| {
            let starts_like_the_first =
                |first: &Vec<u8>| words_of(first).first() == words_of(line).first() && !tells(line);
            let is_question = match is_last {
                true => asks(line) || self.first.as_ref().is_none_or(starts_like_the_first),
                // Above a question, a colon may end a heading.
                false => asks(line.trim_ascii_end().strip_suffix(b":").unwrap_or(line)),
            };
            if is_question { Likeness::Question } else { Likeness::Answer }
        };
        let readings = self.readings(speech, of_line).into_iter();
        readings
            .filter(|reading| reading.likeness == Likeness::Question)
            .map(|reading| reading.answers)
            .collect()
    }

    pub fn readings_of_program<'s>(&self, speech: Speech<'s>, context: &Context) -> Vec<Reading<'s>> {
        let of_prompt = self.likeness_of_prompt(speech.prompt, context);
        let readings =
            self.readings(speech, |line, is_last| self.likeness_of_line(line, is_last, context)).into_iter();
        let with_prompt =
            |reading: Reading<'s>| Reading { likeness: reading.likeness.min(of_prompt), ..reading };
        readings.map(with_prompt).collect()
    }

    fn likeness_of_line(&self, line: &[u8], is_last: bool, context: &Context) -> Likeness {
        let (words, asked_here) = (words_of(line), words_of(context.asked_here));
        if asks(line) {
            return Likeness::Question;
        }
        let is_goldens_question = words == asked_here || context.golden.lone.contains(&words);
        if tells(line) || (context.answers.contains(&words) && !is_goldens_question) {
            return Likeness::Answer;
        }
        let is_due = context.asks_at_each_turn && !context.asked_here.trim_ascii().is_empty();
        match &self.first {
            Some(first) if first.is_empty() => Likeness::Answer,
            _ if self.has_only_known_words(&words, context)
                && (is_due || words.iter().all(|word| word != "#")) =>
            {
                Likeness::Question
            }
            _ if !is_last => Likeness::Answer,
            // Nothing has been typed yet that it could answer.
            None => Likeness::Question,
            Some(_) if !is_due => Likeness::Answer,
            Some(first) if first.ends_with(b"\n") && !asks(first) => Likeness::Question,
            Some(_) => Likeness::Unsure,
        }
    }

    /// An answer with no line end runs into the prompt.
    fn likeness_of_prompt(&self, prompt: &[u8], context: &Context) -> Likeness {
        let words = words_of(prompt);
        let Some(first) = self.first.as_ref().filter(|_| !words.is_empty() && !self.prompts.contains(&words))
        else {
            return Likeness::Question;
        };
        let known_prompts = self.prompts.iter().filter(|known| !known.is_empty());
        let mut before_prompt =
            known_prompts.filter_map(|known| Some(words.concat().strip_suffix(&known.concat())?.to_owned()));
        let is_answer = |start: String| context.answers.iter().any(|answer| answer.concat() == start);
        let starts_with = |answer: &Words| {
            answer.len() > 1 && words.starts_with(answer) && !words_of(context.asked_here).starts_with(answer)
        };
        let is_unasked = first.is_empty() && !asks(prompt) && !self.has_only_known_words(&words, context);
        let is_out_of_place = tells(prompt) || context.answers.contains(&words) || !context.asks_at_each_turn;
        if before_prompt.any(is_answer) || (is_unasked && is_out_of_place) {
            Likeness::Answer
        } else if is_unasked || context.answers.iter().any(starts_with) {
            Likeness::Unsure
        } else {
            Likeness::Question
        }
    }

    /// It has words, and each has been in a question or says nothing.
    fn has_only_known_words(&self, words: &Words, context: &Context) -> bool {
        let asked_here = words_of(context.asked_here);
        let was_asked = |word| {
            asked_here.contains(word) || self.words.contains(word) || context.golden.words.contains(word)
        };
        words.iter().any(|word| word != "#") && words.iter().all(|word| is_filler(word) || was_asked(word))
    }
}
