//! The rules that are checked by running something: valgrind, and a teacher's command.

use base::fault::{Fault, Result};
use base::finding::{RuleFinding, RuleStatus};
use base::messages::Lang;

use super::run_test::RunTest;
use super::subject::{Subject, Task};
use crate::program::{Linter, Plan, Started, UsedTools};
use crate::rules;

#[derive(Hash)]
pub struct CheckMemory<'a> {
    pub run: RunTest<'a>,
    /// The case's, unless it is hidden.
    pub name: Option<&'a str>,
    pub valgrind: UsedTools,
}

#[derive(Hash)]
pub struct RunLinter<'a>(pub &'a Linter<'a>);

impl Task for CheckMemory<'_> {
    type Answer = RuleFinding;

    fn run(&self, subject: &Subject) -> Result<RuleFinding> {
        let Started::Ready(staged) = subject.start(&self.run.start)? else {
            return Ok(RuleFinding::skipped(say!("rule.not-built")));
        };
        let invocation = &self.run.test.invocation;
        rules::check_memory(subject.machine(), &staged.program, &staged.plan, invocation, self.name)
    }
}

impl Task for RunLinter<'_> {
    type Answer = RuleFinding;

    fn run(&self, subject: &Subject) -> Result<RuleFinding> {
        let finding = rules::check_command(subject.machine(), self.0, &subject.plan)?;
        if finding.status == RuleStatus::Fail && finding.remarks.is_empty() {
            self.require_working(subject)?;
        }
        Ok(finding)
    }
}

impl RunLinter<'_> {
    /// A misspelt flag would cost every student the rule. So a command that fails and names no line must
    /// pass, or name a line of, something that is known to be right.
    fn require_working(&self, subject: &Subject) -> Result<()> {
        let (machine, setup, plan) = (subject.machine(), &subject.setup, &subject.plan);
        let programs = || match setup.right_programs_like(plan)? {
            none if none.is_empty() => {
                Ok(Vec::from_iter(Plan::of_sample(&plan.language, Default::default())?))
            }
            rights => Ok(rights),
        };
        let attempt = |right: &Plan| {
            let finding = rules::check_command(machine, self.0, right)?;
            let works = finding.status == RuleStatus::Pass || !finding.remarks.is_empty();
            Ok((!works).then(|| finding.message.words(Lang::En)))
        };
        let blame = |said: &str| {
            Fault::course(format!(
                "a rule's command also fails a right program, so no one is blamed; \
                 mend it, or put a program that keeps the rule in right/\n{said}"
            ))
        };
        let question = ("lint", self, &setup.folder, &setup.given, &plan.language.id);
        machine.try_on_known_right(&question, programs, attempt, blame)
    }
}
