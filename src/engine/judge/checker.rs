//! A teacher's checker, speaking the Kattis or the testlib protocol.

use super::protocol::{Calling, Role};
use crate::course::{Exercise, Invocation, Tool};
use crate::program::{Machine, Program, TeachersTool};
use base::fault::{Fault, Result};
use base::finding::{Cause, Finding};
use base::{digest, text};
use builtin::CheckAnswer;
use sandbox::{Job, Limits};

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
                run_checker(machine, program, calling, invocation, answer, output)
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
}

/// It runs among the case's own files, so that it can read what the program was given.
fn run_checker(
    machine: &Machine,
    checker: &Program,
    calling: &Calling,
    invocation: &Invocation,
    answer: &[u8],
    output: &[u8],
) -> Result<Option<Finding>> {
    let (named, writes) = (Calling::files(&invocation.input, answer, output), calling.writes());
    let files: Vec<_> = named.iter().chain(&invocation.files).collect();
    let command = calling.command(checker.command_under(&Limits::TOOL), invocation);
    let job = Job { stdin: output, files: &files, writes: &writes, ..Job::new(&command, Limits::TOOL) };
    let mut outcome = machine.run(&job)?;
    outcome.stderr = checker.own_words(outcome.stderr);
    let Some(mut finding) = calling.verdict(&outcome)? else { return Ok(None) };
    finding.evidence().add_panel(say!("panel.one-answer"), answer);
    finding.evidence().add_panel(say!("panel.output"), output);
    Ok(Some(finding))
}
