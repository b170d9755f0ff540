//! What `hunt` found, for a student.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::run::{Found, Hunted};
use crate::search::{Failure, goldens_of};
use base::finding::{Finding, Panel};
use base::messages::{Lang, Message};
use base::text;
use engine::course::{Course, Exercise, cases_flag};
use engine::grade::SCHEMA;
use engine::report;
use engine::report::text::{BAD, GOOD, paint, paint_lines, sentence};

const MOST_LINES: usize = 40;

/// All that a student is shown of it, in no language. Of the reference it has the output alone.
#[derive(Serialize, Deserialize)]
pub struct FailingInput {
    pub input: String,
    pub expected: String,
    pub actual: String,
    /// The marked function that fails.
    pub function: Option<String>,
    pub finding: Finding,
    /// Where nothing says that the statement allows the input.
    pub caution: Option<Message>,
}

impl Hunted {
    pub fn failing_input(&self) -> Option<FailingInput> {
        self.found.as_ref()?.for_student()
    }

    pub fn found_nothing(&self) -> bool {
        self.found.is_none()
    }

    pub fn json(&self, course: &Course, exercise: &Exercise, seed: u64, lang: Lang) -> Value {
        let found = self.found.as_ref();
        let shown = |part: fn(&Found) -> &[u8]| found.map(|found| String::from_utf8_lossy(part(found)));
        let result = found.map(|found| &found.failure.result);
        json!({
            "schema": SCHEMA, "course": course.label, "exercise": exercise.name, "seed": seed, "tried": self.tried,
            "found": found.is_some(), "saved": found.map(|found| &found.saved),
            "input": shown(|found| &found.test.invocation.input),
            "expected": shown(|found| &found.failure.expected), "actual": shown(|found| &found.failure.outcome.stdout),
            "verdict": result.map(|result| result.verdict()), "cause": result.map(|result| result.cause()),
            "message": result.map(|result| result.message().words(lang)), "function": result.map(|result| &result.function),
        })
    }

    pub fn text(&self, course: &Course, lang: Lang) -> String {
        let Some(found) = &self.found else {
            return format!("\n{}\n", paint(GOOD.bold(), words!(lang, "hunt.nothing", tried = self.tried)));
        };
        let mut page = found.for_student().map(|shown| shown.text(lang)).unwrap_or_default();
        if let Some(name) = &found.saved {
            let accept =
                format!("{} bless --accept --case {name}{}", text::own_command(), cases_flag(&course.root));
            page += &format!("\n{}\n", words!(lang, "hunt.saved", name = name, command = accept));
        }
        format!("{page}\n{}\n", paint(BAD.bold(), words!(lang, "hunt.found", tried = self.tried)))
    }
}

impl Found {
    fn for_student(&self) -> Option<FailingInput> {
        let Failure { result, expected, outcome } = &self.failure;
        let (mut finding, input) = (result.finding.clone()?, &self.test.invocation.input);
        let evidence = finding.evidence();
        (evidence.input, evidence.teacher_note) = (text::excerpt(input, 5 * MOST_LINES), None);
        // A driver's record of calls is no output that a student would know: the call's own panels say more.
        if goldens_of(&self.test).first().is_some_and(|stdout| stdout.bytes == *expected) {
            let outputs = [(say!("hunt.expected"), expected), (say!("hunt.actual"), &outcome.stdout)];
            let replaced = [say!("panel.one-answer"), say!("panel.expected"), say!("panel.output")];
            evidence.panels.retain(|panel| !replaced.contains(&panel.title));
            let panels =
                outputs.map(|(title, bytes)| Panel { title, text: text::excerpt(bytes, MOST_LINES) });
            evidence.panels.splice(0..0, panels);
        }
        let caution = self.is_unvouched.then(|| say!("hunt.varied"));
        let [input, expected, actual] =
            [input, expected, &outcome.stdout].map(|bytes| String::from_utf8_lossy(bytes).into_owned());
        let (function, finding) = (result.function.clone(), Finding { doubt: None, ..finding });
        Some(FailingInput { input, expected, actual, function, finding, caution })
    }
}

impl FailingInput {
    pub fn title(&self, lang: Lang) -> String {
        let function = self.function.as_ref().map(|function| format!("{function}: ")).unwrap_or_default();
        format!("{function}{}", self.finding.verdict.label().words(lang))
    }

    fn text(&self, lang: Lang) -> String {
        let (title, message) = (paint(BAD.bold(), self.title(lang)), self.finding.message.words(lang));
        let caution: String = self.caution.iter().map(|own| format!("\n{}\n", own.words(lang))).collect();
        let explanation = paint_lines(&report::explain(&self.finding, lang));
        format!("\n{title}\n{}{explanation}{caution}", sentence(message))
    }
}
