//! A teacher's checker, speaking the Kattis or the testlib protocol.

use super::protocol::{Calling, Role};
use crate::course::{Exercise, Invocation, Tool};
use crate::program::{Machine, Program, TeachersTool};
use base::fault::{Fault, Result};
use base::finding::{Cause, Finding};
use base::messages::Lang;
use base::{digest, text};
use builtin::CheckAnswer;
use sandbox::{Job, Limits, Outcome};

pub struct Checker {
    kind: Kind,
    pub fingerprint: String,
}

enum Kind {
    Builtin(CheckAnswer),
    Program(Box<Program>, Calling),
}

impl Checker {
    pub fn build(machine: &Machine, exercise: &Exercise, tool: &Tool) -> Result<Self> {
        match tool {
            Tool::Builtin(builtin) => {
                let no_checker = || Fault::course(format!("builtin:{} has no checker", builtin.name));
                let check = builtin.check.ok_or_else(no_checker)?;
                Ok(Self { kind: Kind::Builtin(check), fingerprint: builtin.name.into() })
            }
            Tool::Program(path) => {
                let TeachersTool { program, fingerprint } = TeachersTool::build(machine, exercise, path)?;
                let calling = Calling::new(Role::Checker, exercise);
                let fingerprint = digest::of_value(&(fingerprint, &calling));
                Ok(Self { fingerprint, kind: Kind::Program(Box::new(program), calling) })
            }
        }
    }

    pub fn judge(
        &self,
        machine: &Machine,
        invocation: &Invocation,
        answer: &[u8],
        stdout: &[u8],
        stderr: &[u8],
    ) -> Result<Option<Finding>> {
        let ask = |output: &[u8]| match &self.kind {
            Kind::Builtin(check) => {
                check(&text::clean(&invocation.input), answer, output).map_err(Fault::course)
            }
            Kind::Program(program, calling) => {
                let outcome = run_checker(machine, program, calling, invocation, answer, output)?;
                if invocation.settings.is_measured && calling.points(&outcome).is_some() {
                    return Ok(None);
                }
                let Some(mut finding) = calling.verdict(&outcome)? else { return Ok(None) };
                finding.evidence().add_panel(say!("panel.one-answer"), answer);
                finding.evidence().add_panel(say!("panel.output"), output);
                Ok(Some(finding))
            }
        };
        let mut finding = ask(stdout)?;
        if let Some(finding) = finding.as_mut().filter(|_| stdout.is_empty() && !stderr.is_empty())
            && matches!(ask(stderr), Ok(None))
        {
            finding.replace_cause(Cause::WrongStream);
        }
        Ok(finding)
    }

    /// Its measure of an `output` that should be right.
    pub fn measure(
        &self,
        machine: &Machine,
        invocation: &Invocation,
        answer: &[u8],
        output: &[u8],
    ) -> Result<f64> {
        let Kind::Program(program, calling) = &self.kind else {
            return Err(Fault::course("a built-in checker measures nothing"));
        };
        let outcome = run_checker(machine, program, calling, invocation, answer, output)?;
        if let Some(points) = calling.points(&outcome) {
            return Ok(points);
        }
        Err(Fault::course(match calling.verdict(&outcome)? {
            Some(finding) => format!("it should be right, but: {}", finding.message.words(Lang::En)),
            None => format!("the checker accepts it, and gives no measure; {}", calling.how_to_give_points()),
        }))
    }
}

/// It runs among the case's own files, so that it can read what the program was given.
fn run_checker(
    machine: &Machine,
    checker: &Program,
    calling: &Calling,
    invocation: &Invocation,
    answer: &[u8],
    output: &[u8],
) -> Result<Outcome> {
    let (named, writes) = (Calling::files(&invocation.input, answer, output), calling.writes());
    let files: Vec<_> = named.iter().chain(&invocation.files).collect();
    let command = calling.command(checker.command_under(&Limits::TOOL), invocation);
    let job = Job { stdin: output, files: &files, writes: &writes, ..Job::new(&command, Limits::TOOL) };
    let outcome = machine.run(&job)?;
    Ok(Outcome { stderr: checker.own_words(outcome.stderr), ..outcome })
}
