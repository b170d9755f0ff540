//! Failures that most of a class shares, which are more likely the course's than the students'. They hold marks, and
//! change none.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use crate::{GradedHandin, Status, mistakes};
use base::finding::{Cause, Doubt, Finding, Verdict};
use base::messages::{Lang, Message};
use base::text;
use engine::grade::Report;

const FEWEST_HANDINS: usize = 3;
const NEARLY_ALL: Share = Share { part: 4, of: 5 };
const HALF: Share = Share { part: 1, of: 2 };

pub struct SharedDoubt {
    pub doubt: Doubt,
    /// What it is about, such as cases. Once it is settled, only a new part opens it again.
    pub parts: Vec<String>,
    /// Those whom it touches, by their places in the batch.
    pub handins: BTreeSet<usize>,
}

#[derive(Clone, Copy)]
struct Share {
    part: usize,
    of: usize,
}

/// Each with its hand-in's place in the batch.
type Reports<'a> = [(usize, &'a Report)];

impl Share {
    fn is_reached(self, count: usize, all: usize) -> bool {
        count >= FEWEST_HANDINS && count * self.of >= all * self.part
    }
}

impl SharedDoubt {
    fn new(cause: &str, question: Message, handins: impl IntoIterator<Item = usize>) -> Self {
        let doubt = Doubt::too_low(cause, question, say!("doubt.shared"));
        Self { doubt, parts: vec![String::new()], handins: handins.into_iter().collect() }
    }
}

/// `counts` says of a place in the batch whether that hand-in is marked here.
pub fn find(handins: &[GradedHandin], counts: &dyn Fn(usize) -> bool) -> Vec<SharedDoubt> {
    let reports = handins.iter().enumerate().filter(|(place, _)| counts(*place));
    let reports = reports.filter_map(|(place, handin)| Some((place, handin.latest.report.as_ref()?)));
    let with =
        |status| reports.clone().filter(|(place, _)| handins[*place].latest.status == status).collect_vec();
    let (graded, unusable, all) =
        (with(Status::Graded), with(Status::Unusable), reports.clone().collect_vec());
    let mut doubts = Vec::from_iter(refused_alike(&unusable, all.len()));
    doubts.extend(unbuilt_by_all(&all));
    let slips = slipped_alike(&graded);
    doubts.extend(failed_alike(&graded, &slips));
    doubts.extend(slips);
    doubts.extend(broken_by_all(&graded));
    doubts
}

fn refused_alike(unusable: &Reports, all: usize) -> Option<SharedDoubt> {
    let failures = unusable.iter().filter_map(|(_, report)| report.build_failure.as_ref());
    let message = commonest_message(failures.map(|failure| failure.message.clone()).collect())?;
    let question = say!("doubt.unusable", count = unusable.len(), all = all, message = message);
    let handins = unusable.iter().map(|(place, _)| *place);
    NEARLY_ALL.is_reached(unusable.len(), all).then(|| SharedDoubt::new("most-unusable", question, handins))
}

fn unbuilt_by_all(reports: &Reports) -> Vec<SharedDoubt> {
    let (all, mut by_program) = (reports.len(), BTreeMap::<_, Vec<_>>::new());
    for (place, report) in reports {
        for (name, failure) in report.build_failures() {
            if name.is_some() || !failure.is_unusable {
                by_program.entry(name).or_default().push((*place, mistakes::of_build(name, failure).message));
            }
        }
    }
    by_program.retain(|_, failures| NEARLY_ALL.is_reached(failures.len(), all));
    let doubt = |(name, failures): (Option<&str>, Vec<_>)| {
        let (handins, errors): (Vec<_>, Vec<_>) = failures.into_iter().unzip();
        let (count, error) = (errors.len(), commonest_message(errors).unwrap_or_default());
        let cause = name.map_or("most-unbuilt".into(), |name| format!("most-unbuilt:{name}"));
        SharedDoubt::new(&cause, say!("doubt.unbuilt", count = count, all = all, error = error), handins)
    };
    by_program.into_iter().map(doubt).collect()
}

fn commonest_message(messages: Vec<Message>) -> Option<Message> {
    let all_words = messages.iter().map(|message| message.words(Lang::En));
    let (_, words) = all_words.sorted_unstable().dedup_with_count().max_by_key(|(count, _)| *count)?;
    messages.into_iter().find(|message| message.words(Lang::En) == words)
}

/// The doubt's cause, where a case fails on the form of its output and on nothing else.
fn slip_of(finding: &Finding) -> Option<String> {
    use Cause::*;
    match &finding.cause {
        LineEndings | TrailingSpace | FinalNewline | BlankLines | Spacing => Some("white-space".into()),
        cause @ (Encoding | LetterCase | Accents | DecimalComma | NumberFormat | Rounding | ExtraText) => {
            Some(cause.to_string())
        }
        _ => None,
    }
}

/// Half the class has the right answer in another form, which the statement may well allow.
fn slipped_alike(reports: &Reports) -> Vec<SharedDoubt> {
    let mut by_slip: BTreeMap<String, (Message, BTreeSet<usize>)> = BTreeMap::new();
    for (place, report) in reports {
        for finding in report.cases.iter().flat_map(|case| &case.finding) {
            let Some(slip) = slip_of(finding) else { continue };
            by_slip.entry(slip).or_insert((finding.cause.label(), BTreeSet::new())).1.insert(*place);
        }
    }
    by_slip.retain(|_, (_, handins)| HALF.is_reached(handins.len(), reports.len()));
    let doubt = |(slip, (label, handins)): (String, (Message, BTreeSet<usize>))| {
        let (count, all) = (handins.len(), reports.len());
        let question = match &*slip {
            "white-space" => say!("doubt.white-space", count = count, all = all),
            _ => say!("doubt.form", count = count, all = all, slip = label),
        };
        SharedDoubt::new(&slip, question, handins)
    };
    by_slip.into_iter().map(doubt).collect()
}

/// Cases that nearly all who ran them fail in one same way, unless one of `slips` asks about it already.
fn failed_alike(reports: &Reports, slips: &[SharedDoubt]) -> Vec<SharedDoubt> {
    let is_asked = |finding: &Finding| {
        slip_of(finding).is_some_and(|slip| slips.iter().any(|asked| asked.doubt.cause == slip))
    };
    let cases = reports.iter().flat_map(|(place, report)| report.cases.iter().map(|case| (*place, case)));
    let were_run = cases.filter(|(_, case)| case.cause() != Some(&Cause::BuildFailed));
    let mut by_verdict: BTreeMap<Verdict, BTreeMap<String, Vec<usize>>> = BTreeMap::new();
    for (title, results) in were_run.into_group_map_by(|(_, case)| case.title()) {
        let failures = results.iter().filter_map(|(place, case)| {
            let finding = case.finding.as_ref().filter(|finding| !is_asked(finding))?;
            let is_told_by_output = matches!(finding.verdict, Verdict::WrongOutput | Verdict::Crash);
            Some(((finding.verdict, if is_told_by_output { finding.symptom.as_str() } else { "" }), *place))
        });
        for ((verdict, _), handins) in failures.into_group_map() {
            if NEARLY_ALL.is_reached(handins.len(), results.len()) {
                by_verdict.entry(verdict).or_default().insert(title.clone(), handins);
            }
        }
    }
    let doubt = |(verdict, cases): (Verdict, BTreeMap<String, Vec<usize>>)| {
        let handins: BTreeSet<_> = cases.values().flatten().copied().collect();
        let (count, all, names, label) =
            (handins.len(), reports.len(), text::listed(cases.keys()), verdict.label());
        let question = match verdict {
            Verdict::WrongOutput => say!("doubt.same-output", count = count, all = all, cases = names),
            _ => say!("doubt.same-ending", count = count, all = all, cases = names, verdict = label),
        };
        let cause = format!("same-{}", engine::report::name_in_json(verdict));
        SharedDoubt { parts: cases.into_keys().collect(), ..SharedDoubt::new(&cause, question, handins) }
    };
    by_verdict.into_iter().map(doubt).collect()
}

fn broken_by_all(reports: &Reports) -> Vec<SharedDoubt> {
    let mut by_rule: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (place, report) in reports {
        report.broken_rules().for_each(|rule| by_rule.entry(&rule.name).or_default().push(*place));
    }
    by_rule.retain(|_, handins| NEARLY_ALL.is_reached(handins.len(), reports.len()));
    let doubt = |(name, handins): (&str, Vec<usize>)| {
        let question = say!("doubt.rule", count = handins.len(), all = reports.len(), name = name);
        SharedDoubt::new(&format!("most-break:{name}"), question, handins)
    };
    by_rule.into_iter().map(doubt).collect()
}
