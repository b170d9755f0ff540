//! What `hunt` found, for a student.

use serde_json::{Value, json};

use super::run::{Found, Hunted};
use crate::search::{Failure, goldens_of};
use base::finding::Panel;
use base::messages::Lang;
use base::text;
use engine::course::{Course, Exercise, cases_flag};
use engine::grade::SCHEMA;
use engine::report;
use engine::report::text::{BAD, GOOD, paint, paint_lines, sentence};

const MOST_LINES: usize = 40;

impl Hunted {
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
            "beyond_cases": found.map(|found| found.goes_beyond_cases),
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
        let mut page = describe(found, lang);
        if let Some(name) = &found.saved {
            let accept =
                format!("{} bless --accept --case {name}{}", text::own_command(), cases_flag(&course.root));
            page += &format!("\n{}\n", words!(lang, "hunt.saved", name = name, command = accept));
        }
        format!("{page}\n{}\n", paint(BAD.bold(), words!(lang, "hunt.found", tried = self.tried)))
    }
}

fn describe(found: &Found, lang: Lang) -> String {
    let Failure { result, expected, outcome } = &found.failure;
    let Some(mut finding) = result.finding.clone() else { return String::new() };
    let evidence = finding.evidence();
    evidence.input = text::excerpt(&found.test.invocation.input, 5 * MOST_LINES);
    // A driver's record of calls is no output that a student would know: the call's own panels say more.
    if goldens_of(&found.test).first().is_some_and(|stdout| stdout.bytes == *expected) {
        let outputs = [(say!("hunt.expected"), expected), (say!("hunt.actual"), &outcome.stdout)];
        let replaced = [say!("panel.one-answer"), say!("panel.expected"), say!("panel.output")];
        evidence.panels.retain(|panel| !replaced.contains(&panel.title));
        let panels = outputs.map(|(title, bytes)| Panel { title, text: text::excerpt(bytes, MOST_LINES) });
        evidence.panels.splice(0..0, panels);
    }
    let function = result.function.as_ref().map(|function| format!("{function}: ")).unwrap_or_default();
    let title = paint(BAD.bold(), format!("{function}{}", result.verdict().label().words(lang)));
    let caution = match (found.goes_beyond_cases, found.is_unvouched) {
        (true, _) => format!("\n{}\n", words!(lang, "hunt.beyond-cases")),
        (_, true) => format!("\n{}\n", words!(lang, "hunt.varied")),
        _ => String::new(),
    };
    let explanation = paint_lines(&report::explain(&finding, lang));
    format!("\n{title}\n{}{explanation}{caution}", sentence(finding.message.words(lang)))
}
