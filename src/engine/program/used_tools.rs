//! What a trial uses of the machine, beyond the tools of the program itself.

use std::hash::{Hash, Hasher};
use std::path::PathBuf;
use std::sync::Arc;

use base::shell;
use syntax::Language;

use super::machine::Machine;

/// It hashes as those tools are now, with all that they may read. They are looked for only then.
#[derive(Clone)]
pub struct UsedTools {
    machine: Machine,
    lines: Vec<String>,
    reads: Vec<PathBuf>,
}

impl UsedTools {
    pub fn new(machine: &Machine) -> Self {
        Self { machine: machine.clone(), lines: Vec::new(), reads: Vec::new() }
    }

    /// With whatever these shell lines call.
    pub fn of_lines(mut self, lines: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.lines.extend(lines.into_iter().map(|line| line.as_ref().into()));
        self
    }

    pub fn of_language(self, language: Option<&Arc<Language>>) -> Self {
        self.of_lines(language.iter().flat_map(|language| language.tools.keys()))
    }

    pub fn reading(self, paths: &[PathBuf]) -> Self {
        Self { reads: paths.into(), ..self }
    }
}

impl Hash for UsedTools {
    fn hash<H: Hasher>(&self, state: &mut H) {
        if self.lines.is_empty() {
            return;
        }
        let names = self.lines.iter().flat_map(|line| shell::programs(line));
        let tools: Vec<_> = names.filter_map(|name| self.machine.tool(&name).ok()).collect();
        self.machine.fingerprint_of(&tools, &self.reads, &self.reads).hash(state);
    }
}
