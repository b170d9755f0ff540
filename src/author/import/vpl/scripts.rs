//! An activity's own `vpl_run.sh`, `vpl_evaluate.sh` and `pre_vpl_run.sh`.

use std::path::Path;

use anyhow::Result;

use crate::draft::Draft;
use crate::import::scripts::{Command, Findings, Program, commands_of};
use crate::import::source::Source;
use crate::keys::Keys;
use base::files;
use engine::course::Holds;

const SCRIPT_MIB: u64 = 1;
/// What `vpl_run.sh` must make.
const EXECUTABLE: &str = "vpl_execution";
/// The commands of VPL's own scripts that change nothing in a program.
const IDLE: &str = ". source check_program get_source_files get_first_source_file get_program_version \
    generate_file_of_files chmod echo printf cat exit fi done [ [[ test";

/// Returns the names of the sources that it builds or runs.
pub fn read(source: &Source, path: &Path, draft: &mut Draft) -> Result<Vec<String>> {
    let text = source.read_text(path, SCRIPT_MIB)?;
    let commands = commands_of(&text);
    match &*files::name_of(path) {
        _ if commands.is_empty() => {}
        "vpl_run.sh" => return Ok(read_run_script(path, &commands, draft)),
        "vpl_debug.sh" => {}
        "vpl_evaluate.sh" if text.contains("vpl_evaluate.cpp") => {}
        "vpl_evaluate.sh" => {
            let what = "this script marks in a way of its own, which is not carried over; see that the cases mark alike";
            draft.doubt(path, 0, Holds::All, what);
        }
        _ => draft.doubt(path, 0, Holds::Failure, "this script is not carried over; do its work in `setup`"),
    }
    Ok(Vec::new())
}

fn read_run_script(path: &Path, commands: &[Command], draft: &mut Draft) -> Vec<String> {
    let writers = commands.iter().filter(|command| command.writes.as_deref() == Some(EXECUTABLE));
    let written = writers.flat_map(|writer| match &*writer.words[0] {
        "echo" => commands_of(&writer.words[1..].join(" ")),
        _ => commands_of(&writer.here_document),
    });
    let all: Vec<_> = commands.iter().cloned().chain(written).collect();
    let programs_of = |command: &Command| -> Vec<Program> {
        let is_plain = command.words.iter().skip(2).all(|word| word == "*") && !command.is_piped;
        let started =
            Program::started_by(&command.words, command.line).filter(|_| is_plain && command.words.len() > 1);
        let built = Findings::of(std::slice::from_ref(command)).programs;
        if built.is_empty() { Vec::from_iter(started) } else { built }
    };
    let is_idle = |command: &&Command| IDLE.split_whitespace().any(|idle| idle == command.words[0]);
    let unread =
        all.iter().filter(|command| !is_idle(command)).find(|command| programs_of(command).is_empty());
    let programs: Vec<_> = all.iter().flat_map(programs_of).collect();
    if unread.is_some() || programs.is_empty() {
        let what = "this script could not all be read; if it builds or runs the program in a way of its own, set `build` and `run`";
        draft.doubt(path, 0, Holds::All, what);
    }
    if let Some(build) = programs.iter().find_map(|program| program.build.as_deref()) {
        draft.choose(Keys::of("build", build), format!("from {}", path.display()));
    }
    programs.into_iter().next().map_or(Vec::new(), |program| program.sources)
}
