//! JUnit XML, as GitLab reads it: details go in the element's text, and names must be unique.

use std::time::Duration;

use anyhow::Result;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::explain::{details, plain_text, quoted, remarks};
use super::words::{conclusion, doubts};
use crate::grade::StudentReport;
use base::finding::RuleStatus;
use base::messages::Lang;

fn failed(kind: &str, message: &str, details: &str) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
    status.set_type(kind).set_message(message).set_description(format!("→ {message}\n{details}"));
    status
}

pub fn render(report: &StudentReport, lang: Lang) -> Result<String> {
    let name = report.exercise.as_deref().unwrap_or("references");
    let mut suite = TestSuite::new(name);
    let mut total = Duration::ZERO;
    let mut add = |title: String, group: &str, status, time: Duration| {
        let mut test = TestCase::new(title, status);
        test.set_classname(format!("{name}.{group}")).set_time(time);
        test.extra
            .extend(report.main_file.iter().map(|file| ("file".into(), base::text::visible(file).into())));
        total += time;
        suite.add_test_case(test);
    };
    for (program, failure) in report.build_failures() {
        let status =
            failed("build-failed", &failure.message.words(lang), &plain_text(&quoted(&failure.output)));
        let title = program.map_or("build".into(), |name| format!("build {name}"));
        add(title, "build", status, Duration::ZERO);
    }
    for case in &report.cases {
        let cause =
            case.cause().map(ToString::to_string).or((!case.earns_all()).then(|| "part-credit".into()));
        let status = cause.map_or_else(TestCaseStatus::success, |cause| {
            failed(&cause, &case.message().words(lang), &plain_text(&details(case, lang)))
        });
        let seconds = case.cost.map_or(0.0, |cost| cost.wall_ms / 1000.0);
        add(case.title(), &case.group, status, Duration::from_secs_f64(seconds));
    }
    for rule in &report.rules {
        let message = rule.finding.message.words(lang);
        let status = match rule.finding.status {
            RuleStatus::Pass => TestCaseStatus::success(),
            RuleStatus::Fail => failed("rule", &message, &plain_text(&remarks(&rule.finding))),
            RuleStatus::Skipped | RuleStatus::Review => {
                let mut skipped = TestCaseStatus::skipped();
                skipped.set_description(message);
                skipped
            }
        };
        add(format!("rule {}", rule.name), "rules", status, Duration::ZERO);
    }
    for (doubt, words) in report.doubts.iter().zip(doubts(report, lang)).filter(|_| report.is_in_doubt()) {
        add(format!("doubt {}", doubt.cause), "doubts", failed("doubt", &words, ""), Duration::ZERO);
    }
    suite.set_time(total).set_system_out(conclusion(report, lang));
    let mut document = quick_junit::Report::new("gabarito");
    document.add_test_suite(suite).set_time(total);
    Ok(document.to_string()?)
}
