//! JSON schema 1. It is a contract: add fields, and never change one.

use anyhow::Result;
use serde::Serialize;

use super::words::in_words;
use crate::grade::{CaseResult, Cost, GroupResult, Measure, Report, RuleResult, SCHEMA, tidy};
use base::finding::{
    BuildFailure, Cause, Difference, Doubt, Evidence, Finding, Location, Panel, Remark, RuleStatus, Verdict,
};
use base::messages::{Lang, Message};

/// Beyond what JSON asks, no character that a terminal or a CI log would act on is left bare.
pub fn json(value: &impl Serialize) -> Result<String> {
    let mut escaped = String::new();
    for character in serde_json::to_string_pretty(value)?.chars() {
        let starts_command = character == '[' && escaped.ends_with("##");
        if starts_command || (character != '\n' && base::text::is_invisible(character)) {
            escaped.extend(character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        } else {
            escaped.push(character);
        }
    }
    Ok(escaped + "\n")
}

/// What JSON calls a variant; empty for `None`.
pub fn name_in_json(variant: impl Serialize) -> String {
    serde_json::to_value(variant).ok().and_then(|name| name.as_str().map(String::from)).unwrap_or_default()
}

#[derive(Serialize)]
pub struct ReportJson<'a> {
    schema: u32,
    course: &'a str,
    exercise: Option<&'a str>,
    submission: Option<&'a str>,
    main_file: Option<&'a str>,
    score: f64,
    max_score: f64,
    partial: bool,
    provisional: bool,
    doubts: Vec<DoubtJson<'a>>,
    notes: Vec<String>,
    build_failure: Option<BuildFailureJson<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    programs: Vec<ProgramJson<'a>>,
    #[serde(skip_serializing_if = "str::is_empty")]
    warnings: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    score_without_werror: Option<f64>,
    groups: &'a [GroupResult],
    cases: Vec<CaseJson<'a>>,
    rules: Vec<RuleJson<'a>>,
}

#[derive(Serialize)]
struct ProgramJson<'a> {
    name: &'a str,
    main_file: Option<&'a str>,
    build_failure: Option<BuildFailureJson<'a>>,
}

impl<'a> ReportJson<'a> {
    pub fn new(report: &'a Report, lang: Lang) -> Self {
        let of_failure = |failure| BuildFailureJson::new(failure, lang);
        let programs = report.programs.iter().map(|program| ProgramJson {
            name: &program.name,
            main_file: program.main_file.as_deref(),
            build_failure: program.build_failure.as_ref().map(of_failure),
        });
        Self {
            schema: SCHEMA,
            course: &report.course,
            exercise: report.exercise.as_deref(),
            submission: report.submission.as_deref(),
            main_file: report.main_file.as_deref(),
            score: report.score,
            max_score: report.max_score,
            partial: report.partial,
            provisional: report.is_provisional(),
            doubts: report.doubts.iter().map(|doubt| DoubtJson::new(doubt, lang)).collect(),
            notes: in_words(&report.notes, lang),
            build_failure: report.build_failure.as_ref().map(of_failure),
            programs: programs.collect(),
            warnings: &report.warnings,
            score_without_werror: report.score_without_werror,
            groups: &report.groups,
            cases: report.cases.iter().map(|case| CaseJson::new(case, lang)).collect(),
            rules: report.rules.iter().map(|rule| RuleJson::new(rule, lang)).collect(),
        }
    }
}

#[derive(Serialize)]
pub struct DoubtJson<'a> {
    cause: &'a str,
    reason: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    question: String,
}

impl<'a> DoubtJson<'a> {
    pub fn new(doubt: &'a Doubt, lang: Lang) -> Self {
        Self { cause: &doubt.cause, reason: doubt.reason.words(lang), question: doubt.question.words(lang) }
    }
}

#[derive(Serialize)]
struct BuildFailureJson<'a> {
    cause: &'a Cause,
    message: String,
    output: &'a str,
    location: Option<&'a Location>,
}

impl<'a> BuildFailureJson<'a> {
    pub fn new(failure: &'a BuildFailure, lang: Lang) -> Self {
        let BuildFailure { cause, message, output, location, .. } = failure;
        Self { cause, message: message.words(lang), output, location: location.as_ref() }
    }
}

#[derive(Serialize)]
struct CaseJson<'a> {
    name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<&'a str>,
    group: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    function: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    program: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    suite: Option<&'a str>,
    verdict: Verdict,
    cause: Option<&'a Cause>,
    message: String,
    #[serde(flatten)]
    cost: Option<Cost>,
    hidden: bool,
    credit: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    measure: Option<Measure>,
    weight: f64,
    max_score: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    deduction: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extra: Option<f64>,
    input_bytes: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    evidence: Option<EvidenceJson<'a>>,
}

impl<'a> CaseJson<'a> {
    pub fn new(case: &'a CaseResult, lang: Lang) -> Self {
        Self {
            name: &case.name,
            description: case.description.as_deref(),
            group: &case.group,
            function: case.function.as_deref(),
            program: case.program.as_deref(),
            suite: case.suite.as_deref(),
            verdict: case.verdict(),
            cause: case.cause(),
            message: case.message().words(lang),
            cost: case.cost,
            hidden: case.hidden,
            credit: case.credit(),
            measure: case.measure,
            weight: case.weight,
            max_score: tidy(case.points),
            deduction: case.deduction.map(tidy),
            extra: Some(tidy(case.extra)).filter(|extra| *extra != 0.0),
            input_bytes: case.input_bytes,
            evidence: case.finding.as_ref().and_then(|finding| EvidenceJson::of(finding, lang)),
        }
    }
}

#[derive(Serialize)]
pub struct EvidenceJson<'a> {
    input: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    command: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    difference: Option<Difference>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    panels: Vec<Panel>,
    #[serde(skip_serializing_if = "Option::is_none")]
    location: Option<&'a Location>,
    #[serde(skip_serializing_if = "Option::is_none")]
    teacher_note: Option<&'a str>,
}

impl<'a> EvidenceJson<'a> {
    pub fn of(finding: &'a Finding, lang: Lang) -> Option<Self> {
        let Evidence { input, command, difference, panels, location, teacher_note, pictures: _ } =
            finding.evidence.as_deref()?;
        // A message that is only text serialises as a string.
        let as_text = |message: &Message| Message::Text(message.words(lang));
        let difference = difference.clone().map(|mut difference| {
            for line in difference.expected.iter_mut().chain(&mut difference.actual) {
                *line = as_text(line);
            }
            difference
        });
        let panels = panels.iter().map(|panel| Panel { title: as_text(&panel.title), ..panel.clone() });
        Some(Self {
            input,
            command: command.as_deref(),
            output: finding.output.as_ref().map(|output| output.name()),
            difference,
            panels: panels.collect(),
            location: location.as_ref(),
            teacher_note: teacher_note.as_deref(),
        })
    }
}

#[derive(Serialize)]
pub struct RuleJson<'a> {
    name: &'a str,
    status: RuleStatus,
    message: String,
    #[serde(flatten)]
    location: Option<&'a Location>,
    penalty: f64,
    max_penalty: f64,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    findings: &'a [Remark],
}

impl<'a> RuleJson<'a> {
    pub fn new(rule: &'a RuleResult, lang: Lang) -> Self {
        Self {
            name: &rule.name,
            status: rule.finding.status,
            message: rule.finding.message.words(lang),
            location: rule.finding.location.as_ref(),
            penalty: rule.penalty,
            max_penalty: rule.max_penalty,
            findings: &rule.finding.remarks,
        }
    }
}
