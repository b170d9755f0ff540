//! What one run of a program gave.

use serde::{Deserialize, Serialize};

use super::content::Content;
use super::store::Store;
use crate::judge::{Oracle, Test, readable_calls, whole_exchange};
use base::fault::Result;
use base::finding::{Finding, Output};
use sandbox::{End, LongStderr, Outcome};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Transcript {
    pub end: End,
    #[serde(default, skip_serializing_if = "Content::is_empty")]
    pub stdout: Content,
    #[serde(default, skip_serializing_if = "Content::is_empty")]
    pub stderr: Content,
    /// Those of the case's files that it did write, by name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub written: Vec<(String, Content)>,
    /// With an interactor: the program's lines after `> `, and the interactor's after `< `.
    #[serde(default, skip_serializing_if = "Content::is_empty")]
    pub exchange: Content,
    /// What a suite's framework said of the test.
    #[serde(default, skip_serializing_if = "Content::is_empty")]
    pub framework: Content,
}

impl Transcript {
    pub(crate) fn of_test(
        store: &Store,
        test: &Test,
        outcome: &Outcome,
        finding: Option<&Finding>,
    ) -> Result<Self> {
        let keep = |output: Output, bytes: &[u8], unread| {
            // A picture as text may be a hundred times its golden's size, and a part of it is no use.
            // An endless loop also prints one, and then far more.
            if test.invocation.settings.may_be_picture(&output)
                && outcome.end != End::OutputLimit
                && picture::Picture::decode(bytes).is_ok()
            {
                return Content::whole(store, bytes);
            }
            let expected = match &test.oracle {
                Oracle::Goldens(all) => {
                    all.iter().find(|own| own.output == output).map(|own| own.bytes.len())
                }
                _ => Some(test.expected_stdout().len()),
            };
            // A run that ended badly blames no output, and its difference is in stdout.
            let is_blamed = |own: &&Finding| *own.output.as_ref().unwrap_or(&Output::Stdout) == output;
            let evidence = finding.filter(is_blamed).and_then(|finding| finding.evidence.as_ref());
            let difference = evidence.and_then(|evidence| Some(evidence.difference.as_ref()?.byte));
            Content::of_output(store, bytes, unread, expected.unwrap_or(0), difference)
        };
        let stdout = match test.oracle {
            Oracle::Calls(_) => &readable_calls(&outcome.stdout),
            _ => &outcome.stdout,
        };
        let exchange = match test.oracle {
            Oracle::Interactor(_) => Content::of_output(store, &whole_exchange(outcome), 0, 0, None)?,
            _ => Content::default(),
        };
        let mut written = Vec::new();
        for (name, file) in test.invocation.settings.writes.iter().zip(&outcome.written) {
            if let Some(bytes) = file.bytes() {
                written.push((name.clone(), keep(Output::File(name.clone()), bytes, 0)?));
            }
        }
        Ok(Self {
            end: outcome.end,
            stdout: keep(Output::Stdout, stdout, outcome.stdout_unkept)?,
            stderr: long_stderr(store, outcome)
                .unwrap_or_else(|| keep(Output::Stderr, &outcome.stderr, 0))?,
            written,
            exchange,
            framework: Content::default(),
        })
    }

    /// Of a process that may have run many tests.
    pub(crate) fn of_suite(store: &Store, outcome: &Outcome) -> Result<Self> {
        let keep = |bytes| Content::of_output(store, bytes, 0, 0, None);
        Ok(Self {
            end: outcome.end,
            stdout: keep(&outcome.stdout)?,
            stderr: long_stderr(store, outcome).unwrap_or_else(|| keep(&outcome.stderr))?,
            written: Vec::new(),
            exchange: Content::default(),
            framework: Content::default(),
        })
    }

    pub(crate) fn with_framework(self, store: &Store, said: &str) -> Result<Self> {
        Ok(Self { framework: Content::of_output(store, said.as_bytes(), 0, 0, None)?, ..self })
    }

    /// `None` for a file that it did not write.
    pub fn output(&self, output: &Output) -> Option<&Content> {
        match output {
            Output::Stdout => Some(&self.stdout),
            Output::Stderr => Some(&self.stderr),
            Output::File(name) => self.written.iter().find(|own| own.0 == *name).map(|own| &own.1),
        }
    }

    pub fn contents(&self) -> impl Iterator<Item = &Content> {
        let written = self.written.iter().map(|own| &own.1);
        written.chain([&self.stdout, &self.stderr, &self.exchange, &self.framework])
    }
}

fn long_stderr(store: &Store, outcome: &Outcome) -> Option<Result<Content>> {
    let LongStderr { start, unkept, end } = outcome.long_stderr.as_deref()?;
    Some(Content::of_pieces(store, &[(start, *unkept), (end, 0)]))
}
