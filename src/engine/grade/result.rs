//! The result of grading, in no language yet.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::autograder_rows::Rows;
use super::measure::Measure;
use super::measuring::UNSTEADY_TIME;
use crate::course::{Invocation, Scale};
use crate::rules::UNCHECKED_RULE;
use crate::transcript::Transcript;
use base::finding::{
    BuildFailure, Cause, Doubt, Evidence, Finding, Output, Risk, RuleFinding, RuleStatus, Verdict,
};
use base::messages::{Lang, Message};
use sandbox::Usage;

pub const SCHEMA: u32 = 1;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Report {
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
    pub notes: Vec<Message>,
    /// Only when no program at all could be built.
    pub build_failure: Option<BuildFailure>,
    /// The compiler's, safe to show.
    pub warnings: String,
    /// For the teacher: what it would have earned, where only `-Werror` stopped a build.
    pub score_without_werror: Option<f64>,
    /// Only where the exercise has `[[program]]` tables.
    pub programs: Vec<ProgramResult>,
    pub groups: Vec<GroupResult>,
    pub cases: Vec<CaseResult>,
    pub rules: Vec<RuleResult>,
    /// The mark is held while there is one.
    #[serde(default)]
    pub doubts: Vec<Doubt>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ProgramResult {
    pub name: String,
    pub main_file: Option<String>,
    pub build_failure: Option<BuildFailure>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct GroupResult {
    pub name: String,
    pub score: f64,
    pub max_score: f64,
    pub passed: usize,
    pub total: usize,
    pub all_or_nothing: bool,
    /// Where it is scored by speed or by quality.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scale: Option<Scale>,
    /// The mean of those of its cases that were measured.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub multiple: Option<f64>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct CaseResult {
    pub name: String,
    pub description: Option<String>,
    pub group: String,
    /// The function that was tested, which is then also its group.
    pub function: Option<String>,
    pub program: Option<String>,
    /// The suite that it is a test of, which is then also its group.
    #[serde(default)]
    pub suite: Option<String>,
    /// None if it passed.
    pub finding: Option<Finding>,
    /// Of a right answer, in a group that is scored by speed or by quality.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub measure: Option<Measure>,
    pub cost: Option<Cost>,
    pub hidden: bool,
    pub weight: f64,
    /// What it can earn.
    pub points: f64,
    /// What failing it costs, where that is not `points`.
    #[serde(default)]
    pub deduction: Option<f64>,
    /// What an autograder gives beyond its credit, such as extra credit. Below zero, it is a penalty.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub extra: f64,
    /// Only of an autograder's row: what passing it earns. That is above `points` where the tests offer extra credit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub worth: Option<f64>,
    /// An autograder's tests, which take its place when the report is added up.
    #[serde(skip)]
    pub rows: Option<Arc<Rows>>,
    /// Of its input, arguments and files.
    pub input_bytes: usize,
    /// About a case that passed. That of a failure is in its finding.
    #[serde(default)]
    pub doubt: Option<Box<Doubt>>,
    /// All that its run gave, where the grader has a cache. It is never stored or shown with the report.
    #[serde(skip)]
    pub transcript: Option<Arc<Transcript>>,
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
    pub finding: RuleFinding,
    /// What it cost.
    pub penalty: f64,
    /// What it can cost.
    pub max_penalty: f64,
    /// It may have run hidden cases. Whether that is so depends on the public ones alone.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub uses_hidden_cases: bool,
}

pub type KindOfMistake = (Option<String>, Option<(Cause, Option<Output>)>);

/// Cases that failed for one reason.
pub struct Mistake<'a> {
    /// The one to show: visible if any is, with the smallest input.
    pub example: &'a CaseResult,
    pub cases: Vec<&'a CaseResult>,
}

impl From<Usage> for Cost {
    fn from(usage: Usage) -> Self {
        let milliseconds = |time: std::time::Duration| time.as_micros() as f64 / 1000.0;
        let Usage { cpu, wall, memory, .. } = usage;
        Self { cpu_ms: milliseconds(cpu), wall_ms: milliseconds(wall), memory_kib: memory >> 10 }
    }
}

impl CaseResult {
    pub fn new(finding: Option<Finding>, invocation: &Invocation, usage: Usage) -> Self {
        Self { finding, cost: Some(usage.into()), input_bytes: invocation.size(), ..Self::default() }
    }

    pub fn passed(&self) -> bool {
        self.finding.is_none()
    }

    /// It passed, and was as fast or as good as its group asks.
    pub fn earns_all(&self) -> bool {
        self.passed() && self.credit() == 1.0
    }

    fn doubts(&self) -> impl Iterator<Item = &Doubt> {
        let of_failure = self.finding.as_ref().and_then(|finding| finding.doubt.as_deref());
        of_failure.into_iter().chain(self.doubt.as_deref())
    }

    pub fn cause(&self) -> Option<&Cause> {
        self.finding.as_ref().map(|finding| &finding.cause)
    }

    pub fn verdict(&self) -> Verdict {
        self.finding.as_ref().map_or(Verdict::Pass, |finding| finding.verdict)
    }

    pub fn message(&self) -> Message {
        let of_failure = self.finding.as_ref().map(|finding| finding.message.clone());
        of_failure.or(self.measure.map(|measure| measure.words())).unwrap_or_default()
    }

    /// Its verdict, with what its measure earns.
    pub fn label(&self) -> Message {
        let verdict = self.verdict().label();
        let with_measure =
            |measure: Measure| say!("measure.verdict", verdict = verdict, measure = measure.words());
        self.measure.map(with_measure).unwrap_or(verdict)
    }

    /// From 0 to 1.
    pub fn credit(&self) -> f64 {
        self.finding
            .as_ref()
            .map_or(self.measure.map_or(1.0, |measure| measure.credit), |finding| finding.credit)
    }

    /// Where it has no `deduction`.
    pub fn earned(&self) -> f64 {
        self.points * self.credit() + self.extra
    }

    /// What falling short costs, before `extra`.
    pub fn lost(&self) -> f64 {
        self.deduction.unwrap_or(self.points) * (1.0 - self.credit())
    }

    pub fn evidence(&self) -> Option<&Evidence> {
        self.finding.as_ref()?.evidence.as_deref()
    }

    pub fn drop_evidence(&mut self) {
        if let Some(finding) = &mut self.finding {
            finding.evidence = None;
        }
    }

    /// Unique within a report.
    pub fn title(&self) -> String {
        let name = base::text::visible(&self.name);
        self.function.as_ref().map_or(name.clone(), |function| format!("{name} ({function})"))
    }

    /// Cases with the same program or function, cause and output are shown as one mistake. Unit tests, and calls that
    /// do not fit, must also fail in the same words.
    pub fn kind_of_mistake(&self) -> KindOfMistake {
        use Cause::{BuildFailed, FailedTest, MissingFunction, WrongDeclaration};
        let has_own_words = self.function.is_none()
            && matches!(self.cause(), Some(FailedTest | MissingFunction | WrongDeclaration | BuildFailed));
        let words = self.finding.as_ref().filter(|_| has_own_words).map(words_of);
        let words = words.or_else(|| (self.credit() > 0.0).then(|| "part credit".into()));
        let part = words.or(self.function.clone()).or(self.program.clone());
        (part, self.finding.as_ref().map(|finding| (finding.cause.clone(), finding.output.clone())))
    }
}

fn is_zero(number: &f64) -> bool {
    *number == 0.0
}

/// One error that is thrown in several tests is one mistake. Failed assertions may read alike and differ.
fn words_of(finding: &Finding) -> String {
    let words = finding.message.words(Lang::En);
    let is_thrown = regex::regex!(r"\w(Error|Exception): ").is_match(&words) && !words.contains("Assert");
    if is_thrown { words } else { finding.symptom.clone() }
}

impl Report {
    /// Holds the mark, once it is added up, unless the doubt could not move it or its cause is known already.
    pub fn hold(&mut self, doubt: Doubt) {
        let could_move = match doubt.risk {
            Risk::TooLow => self.score < self.max_score,
            // A penalty that leaves 0 may yet be lifted.
            Risk::TooHigh => self.groups.iter().any(|group| group.score > 0.0),
        };
        if could_move && self.doubts.iter().all(|known| known.cause != doubt.cause) {
            self.doubts.push(doubt);
        }
    }

    /// Holds the mark for each doubt of a build, a case or a rule. A program can choose what a reason quotes, so that of a
    /// hidden case is made anew.
    pub(super) fn gather_doubts(&mut self) {
        let of_builds = self.build_failures().into_iter().filter_map(|(_, failure)| failure.doubt.as_deref());
        let of_cases =
            |hidden| self.cases.iter().filter(move |case| case.hidden == hidden).flat_map(CaseResult::doubts);
        let without_reason = |doubt: &Doubt| match doubt.risk {
            Risk::TooLow => Doubt { reason: say!("doubt.in-hidden-case"), ..doubt.clone() },
            Risk::TooHigh => Doubt { reason: say!("doubt.hidden-pass"), ..doubt.clone() },
        };
        let costly_rules = self.rules.iter().filter(|rule| rule.max_penalty > 0.0);
        let of_rules = costly_rules.filter_map(|rule| rule.finding.doubt.as_deref());
        let shown = of_builds.chain(of_cases(false)).chain(of_rules).cloned();
        let doubts: Vec<_> = shown.chain(of_cases(true).map(without_reason)).collect();
        doubts.into_iter().for_each(|doubt| self.hold(doubt));
    }

    /// A rule that went unchecked holds the mark too, but is nothing that the student could mend.
    pub fn is_in_doubt(&self) -> bool {
        self.doubts.iter().any(|doubt| !doubt.cause.starts_with(UNCHECKED_RULE))
    }

    /// It is held for times that did not settle, as they may in another grading.
    pub fn is_unsteady(&self) -> bool {
        self.doubts.iter().any(|doubt| doubt.cause == UNSTEADY_TIME)
    }

    /// A doubt is open, or a rule awaits a person.
    pub fn is_provisional(&self) -> bool {
        !self.doubts.is_empty() || self.rules_for_a_person().next().is_some()
    }

    pub fn broken_rules(&self) -> impl Iterator<Item = &RuleResult> {
        self.rules.iter().filter(|rule| rule.finding.status == RuleStatus::Fail)
    }

    /// Whether every case passed, with no rule broken and no doubt. A case of weight 0 counts only where all are such.
    pub fn passed(&self) -> bool {
        let any_is_scored = self.cases.iter().any(|case| case.weight > 0.0);
        self.cases.iter().all(|case| case.earns_all() || (case.weight == 0.0 && any_is_scored))
            && self.broken_rules().next().is_none()
            && !self.is_in_doubt()
    }

    /// Below zero when the penalties exceed what was earned, so that lifting one gives nothing unearned.
    pub fn score_before_floor(&self) -> f64 {
        if self.score > 0.0 {
            return self.score;
        }
        let earned: f64 = self.groups.iter().map(|group| group.score).sum();
        earned - self.rules.iter().map(|rule| rule.penalty).sum::<f64>()
    }

    pub fn awaits_a_person(&self, rule: &RuleResult) -> bool {
        self.build_failure.is_none()
            && matches!(rule.finding.status, RuleStatus::Review | RuleStatus::Skipped)
    }

    pub fn rules_for_a_person(&self) -> impl Iterator<Item = &RuleResult> {
        self.rules.iter().filter(|rule| self.awaits_a_person(rule))
    }

    /// Each with its program's name, where the exercise has several.
    pub fn build_failures(&self) -> Vec<(Option<&str>, &BuildFailure)> {
        let of_programs =
            self.programs.iter().filter_map(|own| Some((Some(&*own.name), own.build_failure.as_ref()?)));
        match &self.build_failure {
            Some(failure) if self.programs.is_empty() || failure.is_unusable => vec![(None, failure)],
            _ => of_programs.collect(),
        }
    }

    /// `lenient` is the same hand-in built without `-Werror`.
    pub(super) fn compare_with_lenient(&mut self, lenient: &Self) {
        let pairs = self.programs.iter_mut().zip(&lenient.programs);
        let programs = pairs.map(|(own, other)| (&mut own.build_failure, &other.build_failure));
        for (own, other) in programs.chain([(&mut self.build_failure, &lenient.build_failure)]) {
            if let Some(failure) = own.as_mut().filter(|failure| other.is_none() && !failure.is_unusable) {
                (failure.cause, failure.message) =
                    (Cause::WarningsAsErrors, say!("build.failed").then(say!("build.only-werror")));
                self.score_without_werror = Some(lenient.score);
            }
        }
    }

    pub fn mistakes(&self) -> Vec<Mistake<'_>> {
        let mut mistakes: Vec<Mistake> = Vec::new();
        // A build that cost a whole program its cases is shown by itself.
        let is_shown = |case: &&CaseResult| {
            !case.passed() && (case.cause() != Some(&Cause::BuildFailed) || case.evidence().is_some())
        };
        for case in self.cases.iter().filter(is_shown) {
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

    /// Of the case that shows each mistake.
    pub(super) fn titles_of_examples(&self) -> Vec<String> {
        self.mistakes().iter().map(|mistake| mistake.example.title()).collect()
    }

    /// From the case at `start` on, keeps evidence only where it shows a mistake.
    pub fn keep_examples_only(&mut self, start: usize) {
        let examples = self.titles_of_examples();
        for case in self.cases.iter_mut().skip(start).filter(|case| !examples.contains(&case.title())) {
            case.drop_evidence();
        }
    }

    /// The references' reports as one. Groups are named `exercise/group`.
    pub fn joined(mut reports: Vec<Self>) -> Self {
        if reports.len() == 1 {
            return reports.remove(0);
        }
        let mut all = Self::default();
        for report in reports {
            let within = |group: &str| format!("{}/{group}", report.exercise.as_deref().unwrap_or_default());
            let groups = report.groups.into_iter();
            all.groups.extend(groups.map(|group| GroupResult { name: within(&group.name), ..group }));
            let cases = report.cases.into_iter();
            all.cases.extend(cases.map(|case| CaseResult { group: within(&case.group), ..case }));
            all.notes.extend(report.notes);
            all.doubts.extend(report.doubts);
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
