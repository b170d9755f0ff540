//! What this machine has, and what a program missed on it.

use std::collections::BTreeSet;

use itertools::Itertools;
use regex::regex;

use crate::workers::wire::About;
use base::files;
use engine::course::Commands;
use engine::program::{Machine, required_tools};
use gradebook::Record;
use gradebook::evidence::{Digest, Store};
use syntax::{Languages, shebang};

/// As it is stored. A larger file is no complaint of a shell's.
const LARGEST_SEARCHED: u64 = 64 << 10;
const MOST_NAMES: usize = 100;

pub fn with_installed(about: About) -> About {
    let (mut languages, mut tools) = (Vec::new(), BTreeSet::new());
    for language in Languages::shipped().iter() {
        let required = required_tools(Some(language), &Commands::default());
        let known = language.tools.keys().chain(&required);
        tools.extend(known.filter(|tool| which::which(tool).is_ok()).cloned());
        languages.extend(required.iter().all(|tool| tools.contains(tool)).then(|| language.name.clone()));
    }
    languages.sort();
    About { languages, tools: tools.into_iter().collect(), ..about }
}

/// A language's own tools are required before it runs. But a script's `#!` line, a shell or a Makefile may call any
/// other, and its absence then looks like the student's mistake.
pub fn missed_by(record: &Record, store: &Store, evidence: &[Digest], machine: &Machine) -> Vec<String> {
    let Some(report) = record.report.as_ref().filter(|report| report.score < report.max_score) else {
        return Vec::new();
    };
    let scripts = record.texts().into_iter().filter(|_| report.build_failure.is_some());
    let first_words =
        scripts.filter_map(|(_, text)| shebang(text.as_bytes())).flat_map(|words| words.into_iter().take(2));
    let mut names = first_words.map(files::name_of).collect_vec();

    let is_small = |digest: &&Digest| {
        store.path_of(**digest).metadata().is_ok_and(|file| file.len() <= LARGEST_SEARCHED)
    };
    let outputs = evidence.iter().filter(is_small).flat_map(|digest| store.get(*digest));
    let complaint =
        regex!(r": ([A-Za-z0-9][A-Za-z0-9_.+-]{0,40}): (?:command not found|not found|No such file)");
    for said in outputs.chain(serde_json::to_vec(report)) {
        let said = String::from_utf8_lossy(&said);
        names.extend(
            complaint.captures_iter(&said).map(|found| found[1].to_owned()).unique().take(MOST_NAMES),
        );
    }
    names.into_iter().unique().take(MOST_NAMES).filter(|name| machine.tool(name).is_err()).collect()
}
