//! How much of what was printed before a read is the question. All before that is answers, and must be right.

use std::collections::HashSet;

use base::text;
use regex::bytes::regex;

use super::wording::{Words, are_alike, asks, is_aside, is_filler, tells, words_of};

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

/// What a line stands above.
#[derive(Clone, Copy, PartialEq)]
enum Above {
    /// No words.
    Nothing,
    Question,
    /// One that has stood alone before. What is above it now is likely news, such as a complaint.
    WholeQuestion,
}

/// How the golden, or the program, has asked so far.
#[derive(Default)]
pub struct Habits {
    /// The first line of its first question. It is empty if it asked nothing.
    first: Option<Vec<u8>>,
    words: HashSet<String>,
    latest: Words,
    prompts: HashSet<Words>,
    /// Those that were a whole question.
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
    /// The lines that it prints before its first read, and much the same before each other.
    pub refrain: &'c [Words],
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

    pub fn has_worded_prompt(self) -> bool {
        words_of(self.prompt).iter().any(|word| word != "#")
    }
}

/// For [`Context::refrain`], from all that was said before each read.
pub fn refrain_of(speeches: &[&[u8]]) -> Vec<Words> {
    let last_lines = |speech| {
        text::lines(speech).rev().map(words_of).filter(|words| !words.is_empty()).take(MOST_LINES + 1)
    };
    let [first, later @ ..] = speeches else { return Vec::new() };
    let recurs =
        |line: &Words| later.iter().all(|speech| last_lines(speech).any(|other| are_alike(line, &other)));
    last_lines(first).filter(|line| !later.is_empty() && recurs(line)).collect()
}

impl Habits {
    pub fn note(&mut self, speech: Speech, answers: &[u8]) {
        let question = speech.question_after(answers);
        let lines: Vec<_> = text::lines(&question).filter(|line| !words_of(line).is_empty()).collect();
        self.first.get_or_insert_with(|| lines.first().map_or(speech.prompt, |line| line).into());
        self.words.extend(words_of(&question));
        self.prompts.insert(words_of(speech.prompt));
        match lines[..] {
            [only] => self.lone.insert(words_of(only)),
            [] if !speech.prompt.trim_ascii().is_empty() => self.lone.insert(Words::new()),
            _ => false,
        };
        self.latest = words_of(&question);
    }

    /// The shortest question first.
    fn readings<'s>(
        &self,
        speech: Speech<'s>,
        of_line: impl Fn(&[u8], Above) -> Likeness,
    ) -> Vec<Reading<'s>> {
        let mut readings = vec![Reading { answers: speech.lines, likeness: Likeness::Question }];
        let (mut rest, mut likeness) = (speech.lines, Likeness::Question);
        let stood_alone =
            |words: &Words| if self.lone.contains(words) { Above::WholeQuestion } else { Above::Question };
        let mut above = match speech.has_worded_prompt() {
            true => stood_alone(&words_of(speech.prompt)),
            false if !speech.prompt.trim_ascii().is_empty() && self.lone.contains(&Words::new()) => {
                Above::WholeQuestion
            }
            false => Above::Nothing,
        };
        for _ in 0..MOST_LINES {
            let (earlier, line) = split_last_line(text::without_newline(rest));
            rest = without_blank_end(earlier);
            if is_aside(line) {
                continue;
            }
            likeness = likeness.min(of_line(line, above));
            if likeness == Likeness::Answer {
                break;
            }
            readings.push(Reading { answers: rest, likeness });
            if above == Above::Nothing {
                above = stood_alone(&words_of(line));
            }
        }
        readings
    }

    /// A line of the golden's is a question only if it plainly is, since an answer must never be excused.
    pub fn answers_of_golden<'s>(&self, speech: Speech<'s>) -> Vec<&'s [u8]> {
        let of_line = |line: &[u8], above| {
            let starts_like_the_first =
                |first: &Vec<u8>| words_of(first).first() == words_of(line).first() && !tells(line);
            let is_question = match above {
                Above::Nothing => asks(line) || self.first.as_ref().is_none_or(starts_like_the_first),
                // Above a question, a colon may end a heading.
                Above::Question => asks(line.trim_ascii_end().strip_suffix(b":").unwrap_or(line)),
                Above::WholeQuestion => false,
            };
            if is_question { Likeness::Question } else { Likeness::Answer }
        };
        self.readings(speech, of_line).into_iter().map(|reading| reading.answers).collect()
    }

    pub fn readings_of_program<'s>(&self, speech: Speech<'s>, context: &Context) -> Vec<Reading<'s>> {
        let of_prompt = self.likeness_of_prompt(speech.prompt, context);
        let readings =
            self.readings(speech, |line, above| self.likeness_of_line(line, above, context)).into_iter();
        let with_prompt =
            |reading: Reading<'s>| Reading { likeness: reading.likeness.min(of_prompt), ..reading };
        readings.map(with_prompt).collect()
    }

    fn likeness_of_line(&self, line: &[u8], above: Above, context: &Context) -> Likeness {
        let (words, asked_here) = (words_of(line), words_of(context.asked_here));
        if asks(line) {
            // `Please enter a positive number` may be a complaint.
            let subject = words.into_iter().filter(|word| !asks(word.as_bytes())).collect();
            let says_nothing_new = self.has_only_known_words(&subject, context);
            return if above == Above::WholeQuestion && !says_nothing_new {
                Likeness::Unsure
            } else {
                Likeness::Question
            };
        }
        let is_goldens_question = words == asked_here || context.golden.lone.contains(&words);
        if tells(line) || (context.answers.contains(&words) && !is_goldens_question) {
            return Likeness::Answer;
        }
        let has_number = |words: &Words| words.iter().any(|word| word == "#");
        let is_due = context.asks_at_each_turn && !context.asked_here.trim_ascii().is_empty();
        let is_known = self.has_only_known_words(&words, context);
        let is_refrain = context.refrain.iter().any(|line| are_alike(line, &words));
        match &self.first {
            Some(first) if first.is_empty() => Likeness::Answer,
            _ if (is_known || is_refrain) && !has_number(&words) => Likeness::Question,
            _ if is_known && is_due && above != Above::WholeQuestion => Likeness::Question,
            _ if above != Above::Nothing && is_refrain => Likeness::Unsure,
            _ if above != Above::Nothing => Likeness::Answer,
            // Nothing has been typed yet that it could answer.
            None => Likeness::Question,
            Some(_) if is_refrain => Likeness::Question,
            Some(first)
                if !is_due
                    || (has_number(&words) && !has_number(&words_of(first)) && !has_number(&asked_here)) =>
            {
                Likeness::Answer
            }
            // The golden asks in a loop, and the program's line is nothing like its own last question.
            Some(_) if asked_here == context.golden.latest && !are_alike(&words, &self.latest) => {
                Likeness::Answer
            }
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
