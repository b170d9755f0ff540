//! The result of grading. Its JSON is a contract: add fields, and never change one.

use serde::{Deserialize, Serialize};

use crate::judge::{self, Evidence, Failure, Verdict};
use crate::rules::{Finding, Status};
use crate::runner::Usage;
use crate::submission::BuildFailure;

pub const SCHEMA: u32 = 1;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Report {
    pub schema: u32,
    pub course: String,
    /// `None` when the references of several exercises were graded together.
    pub exercise: Option<String>,
    /// `None` for the references.
    pub submission: Option<String>,
    /// The file where the program starts, within the submission.
    pub main_file: Option<String>,
    pub score: f64,
    pub max_score: f64,
    /// Only some cases ran, and `max_score` is their share.
    pub partial: bool,
    /// Choices that the grader made.
    pub notes: Vec<String>,
    pub build_failure: Option<BuildFailure>,
    pub groups: Vec<GroupResult>,
    pub cases: Vec<CaseResult>,
    pub rules: Vec<RuleResult>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct GroupResult {
    pub name: String,
    pub score: f64,
    pub max_score: f64,
    pub passed: usize,
    pub total: usize,
    pub all_or_nothing: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CaseResult {
    pub name: String,
    pub group: String,
    /// The function that the case was put to, which is then also its group.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub function: Option<String>,
    pub verdict: Verdict,
    pub cause: Option<String>,
    pub message: String,
    #[serde(flatten)]
    pub cost: Option<Cost>,
    pub hidden: bool,
    /// From 0 to 1.
    pub credit: f64,
    pub input_bytes: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Box<Evidence>>,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Cost {
    pub cpu_ms: f64,
    pub wall_ms: f64,
    pub memory_kib: u64,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RuleResult {
    pub name: String,
    #[serde(flatten)]
    pub finding: Finding,
    /// What it cost.
    pub penalty: f64,
    /// What it can cost.
    pub max_penalty: f64,
}

/// Cases that failed for one reason.
pub struct Mistake<'a> {
    /// The one to show: visible if any is, with the smallest input.
    pub example: &'a CaseResult,
    pub cases: Vec<&'a CaseResult>,
}

impl From<Usage> for Cost {
    fn from(usage: Usage) -> Self {
        let milliseconds = |time: std::time::Duration| time.as_micros() as f64 / 1000.0;
        Self {
            cpu_ms: milliseconds(usage.cpu),
            wall_ms: milliseconds(usage.wall),
            memory_kib: usage.memory >> 10,
        }
    }
}

impl CaseResult {
    pub fn new(
        name: &str,
        function: Option<&str>,
        input_bytes: usize,
        failure: Option<Failure>,
        usage: Usage,
    ) -> Self {
        let passed = Self {
            name: name.into(),
            group: String::new(),
            function: function.map(String::from),
            verdict: Verdict::Pass,
            cause: None,
            message: String::new(),
            cost: Some(usage.into()),
            hidden: false,
            credit: 1.0,
            input_bytes,
            evidence: None,
        };
        let Some(Failure { verdict, cause, message, evidence, credit }) = failure else { return passed };
        let evidence = (verdict != Verdict::NotRun).then(|| Box::new(evidence));
        Self { verdict, cause: Some(cause.into()), message, evidence, credit, ..passed }
    }

    pub fn passed(&self) -> bool {
        self.verdict == Verdict::Pass
    }

    /// Unique within a report.
    pub fn title(&self) -> String {
        let name = crate::text::visible(&self.name);
        self.function.as_ref().map_or(name.clone(), |function| format!("{name} ({function})"))
    }

    pub fn kind_of_mistake(&self) -> (Option<&str>, Verdict, Option<&str>) {
        (self.function.as_deref(), self.verdict, self.cause.as_deref())
    }
}

impl Report {
    /// Whether every case passed and no rule was broken.
    pub fn passed(&self) -> bool {
        self.cases.iter().all(CaseResult::passed)
            && self.rules.iter().all(|rule| rule.finding.status != Status::Fail)
    }

    /// Below zero when the penalties exceed what was earned, so that lifting one gives nothing unearned.
    pub fn score_before_floor(&self) -> f64 {
        let earned: f64 = self.groups.iter().map(|group| group.score).sum();
        if self.score > 0.0 {
            self.score
        } else {
            earned - self.rules.iter().map(|rule| rule.penalty).sum::<f64>()
        }
    }

    pub fn mistakes(&self) -> Vec<Mistake<'_>> {
        let mut mistakes: Vec<Mistake> = Vec::new();
        for case in self.cases.iter().filter(|case| !case.passed() && self.build_failure.is_none()) {
            match mistakes.iter_mut().find(|known| known.example.kind_of_mistake() == case.kind_of_mistake())
            {
                None => mistakes.push(Mistake { example: case, cases: vec![case] }),
                Some(known) => {
                    known.cases.push(case);
                    if (case.hidden, case.input_bytes) < (known.example.hidden, known.example.input_bytes) {
                        known.example = case;
                    }
                }
            }
        }
        mistakes
    }

    /// From the case at `start` on, keeps evidence only where it shows a mistake.
    pub fn keep_examples_only(&mut self, start: usize) {
        let examples: Vec<_> = self.mistakes().iter().map(|mistake| mistake.example.title()).collect();
        self.cases
            .iter_mut()
            .skip(start)
            .filter(|case| !examples.contains(&case.title()))
            .for_each(|case| case.evidence = None);
    }

    /// Removes what only the teacher may see.
    pub fn conceal(&mut self) {
        for case in &mut self.cases {
            case.evidence.iter_mut().for_each(|evidence| evidence.teacher_note = None);
            if !case.hidden {
                continue;
            }
            (case.evidence, case.input_bytes) = (None, 0);
            if let Some(cause) = case.cause.take_if(|_| case.verdict != Verdict::NotRun) {
                let (cause, message) = judge::without_content(case.verdict, &cause);
                (case.cause, case.message) = (Some(cause.into()), message);
            }
        }
    }

    /// The references' reports as one. Groups are named `exercise/group`.
    pub fn joined(mut reports: Vec<Self>) -> Self {
        if reports.len() == 1 {
            return reports.remove(0);
        }
        let mut all = Self { schema: SCHEMA, ..Self::default() };
        for report in reports {
            let within = |group: &str| format!("{}/{group}", report.exercise.as_deref().unwrap_or_default());
            all.groups.extend(
                report.groups.into_iter().map(|group| GroupResult { name: within(&group.name), ..group }),
            );
            all.cases.extend(
                report.cases.into_iter().map(|case| CaseResult { group: within(&case.group), ..case }),
            );
            all.score += report.score;
            all.max_score += report.max_score;
            all.partial |= report.partial;
        }
        all
    }
}

/// Drops the noise of binary fractions from a score.
pub fn tidy(points: f64) -> f64 {
    (points * 1e6).round() / 1e6 + 0.0
}

/// A score to two decimals, for people and gradebooks. Rounding never gives full marks.
pub fn rounded(score: f64, max_score: f64) -> f64 {
    let cents = |points: f64| (points * 100.0).round();
    let falls_short = score < max_score - 1e-9 && cents(score) >= cents(max_score);
    (if falls_short { cents(max_score) - 1.0 } else { cents(score) }).max(0.0) / 100.0
}
