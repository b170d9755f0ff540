//! A Racket source that DrRacket saved in its own format, read as Racket reads it.

use crate::program::Machine;
use sandbox::{Job, Limits};
use syntax::Unit;

/// Its library reads the format without running the program.
const TO_TEXT: &str = "(copy-port (wxme-port->text-port (current-input-port)) (current-output-port))";

pub fn as_text(machine: &Machine, unit: &Unit) -> Option<Unit> {
    let libraries = ["-l", "racket/base", "-l", "racket/port", "-l", "wxme", "-e", TO_TEXT];
    let command = machine.tool("racket").ok()?.command().with_args(libraries);
    let outcome =
        machine.run(&Job { stdin: unit.source.text.as_bytes(), ..Job::new(&command, Limits::TOOL) }).ok()?;
    outcome.succeeded().then(|| Unit::new(unit.path(), &unit.language, &outcome.stdout))
}
