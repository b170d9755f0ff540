//! Telling the files that the course gave out from those that its students wrote.

use std::collections::{BTreeSet, HashMap};

use super::entry::Entry;
use base::digest;
use engine::handin::Scope;

/// How many hand-ins are looked at to tell the course's files from the students'.
const HANDINS_SAMPLED: usize = 40;

/// The digests of the sources that most hand-ins hold unchanged, beside others.
pub fn course_texts(entries: &[Entry], scope: Scope) -> Vec<String> {
    let sample: Vec<_> = entries.iter().step_by(entries.len().div_ceil(HANDINS_SAMPLED).max(1)).collect();
    let mut holders: HashMap<String, usize> = HashMap::new();
    for handin in sample.iter().filter_map(|entry| entry.read(scope).ok()) {
        let sources =
            handin.files.iter().filter(|(path, file)| scope.languages.of_file(path, &file.bytes).is_some());
        let digests: BTreeSet<_> = sources.map(|(_, file)| digest::of_text(&file.bytes)).collect();
        if digests.len() > 1 {
            digests.into_iter().for_each(|digest| *holders.entry(digest).or_default() += 1);
        }
    }
    let shared = holders.into_iter().filter(|(_, count)| *count >= 2 && 2 * count > sample.len());
    shared.map(|(digest, _)| digest).collect()
}
