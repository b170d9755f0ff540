//! Taking out of a cell the lines that its comments mark.

use anyhow::{Result, bail, ensure};
use regex::regex;

/// Replaces each run of lines from one that has `BEGIN what` to one that has `END what`. `stub` is given the first,
/// and what it returns is indented like that.
pub fn replace_blocks(source: &str, what: &str, stub: impl Fn(&str) -> &'static str) -> Result<String> {
    let (begin, end) = (format!("BEGIN {what}"), format!("END {what}"));
    let (mut kept, mut is_inside) = (String::new(), false);
    for line in source.lines() {
        match (line.contains(&begin), line.contains(&end), is_inside) {
            (true, _, true) => bail!("it has `{begin}` twice; put `{end}` between them"),
            (false, true, false) => bail!("it has `{end}` with no `{begin}` before it; add that"),
            (true, _, false) => {
                let margin = &line[..line.len() - line.trim_start().len()];
                kept.extend(stub(line).lines().map(|own| format!("{margin}{own}\n")));
                is_inside = true;
            }
            (false, true, true) => is_inside = false,
            (false, false, false) => kept.extend([line, "\n"]),
            (false, false, true) => {}
        }
    }
    ensure!(!is_inside, "it has `{begin}` with no `{end}` after it; add that");
    Ok(kept)
}

/// As Otter's solution keeps it.
pub fn without_ignored(source: &str) -> Result<String> {
    let rest = replace_blocks(source, "IGNORE", |_| "")?;
    Ok(regex!(r"(?m)^.*# IGNORE[ \t]*\n").replace_all(&rest, "").into_owned())
}

/// As Otter's students get it.
pub fn without_solutions(source: &str) -> Result<String> {
    let rest =
        replace_blocks(source, "SOLUTION", |line| if line.contains("NO PROMPT") { "" } else { "..." })?;
    let gone = regex!(r"(?m)^.*# ?(?:SOLUTION NO PROMPT|(?:BEGIN|END) PROMPT|SEED)[ \t]*;?\n");
    let solved = regex!(r"(?m)^([ \t]*(?:[\w.]+(?:\[[^\]\n]*\])*(?:, *[\w.]+)* *= ?)?).*# ?SOLUTION.*");
    Ok(solved.replace_all(&gone.replace_all(&rest, ""), "$1...").into_owned())
}

pub fn has_solutions(source: &str) -> bool {
    regex!(r"# ?(?:BEGIN )?SOLUTION").is_match(source)
}
