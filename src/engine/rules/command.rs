//! A teacher's command, such as a linter, that must end with 0.

use regex::regex;

use crate::program::{Linter, Machine, Plan};
use base::fault::Result;
use base::finding::{Location, Remark, RuleFinding};
use base::{paths, text};

const MOST_REMARKS: usize = 50;

pub fn check(machine: &Machine, linter: &Linter, plan: &Plan) -> Result<RuleFinding> {
    let outcome = linter.run(machine, plan)?;
    if outcome.succeeded() {
        return Ok(RuleFinding::pass(say!("rule.command-passes")));
    }
    let said = [&outcome.stdout[..], b"\n", &outcome.stderr].concat();
    let said = anstream::adapter::strip_str(&String::from_utf8_lossy(&said)).to_string();
    let lines: Vec<_> = said.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let remarks: Vec<_> = (0..lines.len()).filter_map(|index| remark_at(&lines, index, plan)).collect();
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

/// `file:line: message`, with or without a column; or `--> file:line:column` under its message.
fn remark_at(lines: &[&str], index: usize, plan: &Plan) -> Option<Remark> {
    let found = regex!(r"^(?:--> |\[\w+\] )?(.+?):(\d+)(?::\d+)?(?::\s*(.*))?$").captures(lines[index])?;
    let own = plan.own_files();
    let file = own.filter(|path| paths::before(&found[1], path).is_some()).max_by_key(|path| path.len())?;
    let message = found.get(3).map_or(lines[index.saturating_sub(1)], |message| message.as_str());
    let location = Location { file: file.into(), line: found[2].parse().ok()? };
    (!message.starts_with("note:")).then(|| Remark { location, message: text::brief(message, 200) })
}
