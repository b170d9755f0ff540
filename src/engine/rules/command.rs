//! A teacher's command, such as a linter, that must end with 0.

use regex::regex;

use crate::program::{Linter, Machine, Plan, as_module};
use base::fault::Result;
use base::finding::{Remark, RuleFinding};
use base::{notebook, paths, text};

const MOST_REMARKS: usize = 50;

pub fn check(machine: &Machine, linter: &Linter, plan: &Plan) -> Result<RuleFinding> {
    let outcome = linter.run(machine, plan)?;
    if outcome.succeeded() {
        return Ok(RuleFinding::pass(say!("rule.command-passes")));
    }
    let said = [&outcome.stdout[..], b"\n", &outcome.stderr].concat();
    let said = anstream::adapter::strip_str(&String::from_utf8_lossy(&said)).to_string();
    let lines: Vec<_> = said.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let all = (0..lines.len()).filter_map(|index| remark_at(&lines, index, plan));
    let (excused, remarks): (Vec<_>, Vec<_>) = all.partition(|remark| is_of_cells(remark, plan));
    if remarks.is_empty() && !excused.is_empty() {
        return Ok(RuleFinding::pass(say!("rule.command-passes")));
    }
    let Some(first) = remarks.first() else {
        let words = text::brief(lines[..lines.len().min(3)].join(" "), 300);
        return Ok(RuleFinding::fail_as_a_whole(say!("rule.command-fails", said = words)));
    };
    let message = match remarks.len() {
        1 => first.message.clone().into(),
        count => say!("rule.first-remark", message = first.message, count = count),
    };
    let finding = RuleFinding::fail(message, first.location.clone());
    Ok(RuleFinding { remarks: remarks.into_iter().take(MOST_REMARKS).collect(), ..finding })
}

/// A linter is given a notebook's script. What it says only because the cells were joined is no fault of the student's.
fn is_of_cells(Remark { location, message }: &Remark, plan: &Plan) -> bool {
    let unit = plan.units.iter().find(|unit| unit.path() == location.file && unit.is_notebook());
    let of_joining = regex!(
        r"\b(?:E402|E30[25]|W391|C0413|C0114|W0104|B018)\b|(?i:undefined) \w+ .(?:display|get_ipython)\b"
    );
    unit.and_then(|unit| unit.source.text.lines().nth(location.line.saturating_sub(1))).is_some_and(|line| {
        notebook::is_marker(line) || notebook::is_translated(line) || of_joining.is_match(message)
    })
}

/// `file:line: message`, with or without a column; or `--> file:line:column` under its message.
fn remark_at(lines: &[&str], index: usize, plan: &Plan) -> Option<Remark> {
    let found = regex!(r"^(?:--> |\[\w+\] )?(.+?):(\d+)(?::\d+)?(?::\s*(.*))?$").captures(lines[index])?;
    let own = plan.own_files();
    let file = own
        .filter(|path| paths::before(&found[1], &as_module(path)).is_some())
        .max_by_key(|path| path.len())?;
    let message = found.get(3).map_or(lines[index.saturating_sub(1)], |message| message.as_str());
    let location = plan.location(file, found[2].parse().ok()?);
    (!message.starts_with("note:")).then(|| Remark { location, message: text::brief(message, 200) })
}
