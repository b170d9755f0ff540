//! From a grading to the results folder.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::sweeping::hold;
use crate::Record;
use base::fault::{Blame, Result};
use base::files::MIB;
use base::finding;
use engine::course::Case;
use engine::grade::{CaseResult, Grader, Report};
use engine::handin::Handin;
use engine::transcript::{Digest, Posed, Store, Transcript};

/// Of a hand-in's files.
pub const LARGEST_FILE: u64 = 32 * MIB;

/// What a record says of its evidence.
#[derive(Default, Serialize, Deserialize)]
pub struct Kept {
    /// Of the list of its cases, in JSON. `None` where there is no report.
    pub(super) cases: Option<Digest>,
    /// Its files that are machine code, or too large.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(super) left_out: BTreeSet<String>,
    /// `None` for a record that was read from a results folder.
    #[serde(skip)]
    pub(super) source: Option<Source>,
}

/// Where a record's evidence is until the record is saved.
pub(super) struct Source {
    pub store: Store,
    pub digests: Vec<Digest>,
    /// The store's folder, if it is to last only as long as its records.
    pub _folder: Option<Arc<TempDir>>,
}

/// Its verdict and message are in the report's case at the same place.
#[derive(Serialize, Deserialize)]
pub struct CaseEvidence {
    pub posed: Arc<Posed>,
    /// `None` where nothing ran, as after a failed build.
    pub run: Option<Arc<Transcript>>,
    /// What a report shows of a failure: its first difference, its place in the source, a compiler's words, a checker's
    /// note. The record has this only for one example of each mistake.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<finding::Evidence>,
}

impl CaseEvidence {
    pub(super) fn digests(&self) -> impl Iterator<Item = Digest> {
        let contents = self.posed.contents().chain(self.run.iter().flat_map(|run| run.contents()));
        contents.filter_map(|content| content.digest())
    }
}

impl Kept {
    /// `None` unless `grader` has a cache. `files` has the digest of each of the hand-in's, and `report` is of `cases`.
    pub(crate) fn new(
        grader: &Grader,
        handin: Option<&Handin>,
        files: &BTreeMap<String, String>,
        cases: &[&Case],
        report: Option<&Report>,
    ) -> Result<Option<Self>> {
        let Some(store) = grader.store() else { return Ok(None) };
        let (mut kept, mut digests) = (Self::default(), BTreeSet::new());
        for (path, file) in handin.iter().flat_map(|handin| &handin.files) {
            if file.bytes.len() as u64 > LARGEST_FILE || file.is_machine_code() {
                kept.left_out.insert(path.clone());
                continue;
            }
            let digest = files[path].parse().blame_machine()?;
            store.put_as(digest, &file.bytes).blame_machine()?;
            digests.insert(digest);
        }
        if let Some(report) = report {
            // An autograder's one case has a result for each of its tests.
            let by_name: HashMap<_, _> = cases.iter().map(|case| (&case.name, case)).collect();
            let of_its_suite = |result: &CaseResult| {
                cases.iter().find(|case| case.suite.as_ref().map(|own| own.name()) == result.suite.as_deref())
            };
            let case_of =
                |result: &CaseResult| by_name.get(&result.name).copied().or_else(|| of_its_suite(result));
            let each = report.cases.iter().filter_map(|result| Some((result, case_of(result)?)));
            let list = each.map(|(result, case)| of_case(grader, &store, case, result));
            let list = list.collect::<Result<Vec<_>>>()?;
            kept.cases = Some(store.put(&serde_json::to_vec(&list).blame_machine()?).blame_machine()?);
            digests.extend(list.iter().flat_map(CaseEvidence::digests).chain(kept.cases));
        }
        let source = Source { store, digests: digests.into_iter().collect(), _folder: None };
        Ok(Some(Self { source: Some(source), ..kept }))
    }
}

fn of_case(grader: &Grader, store: &Store, case: &Case, result: &CaseResult) -> Result<CaseEvidence> {
    let functions = &grader.exercise.settings.functions;
    let function = functions.iter().find(|function| Some(&function.name) == result.function.as_ref());
    Ok(CaseEvidence {
        posed: grader.posed(store, case, function)?,
        run: result.transcript.clone(),
        failure: result.evidence().cloned(),
    })
}

/// Puts into the assignment's `folder` the evidence that these records have elsewhere. Until the records are
/// written, the caller keeps the lock that it returns.
pub(crate) fn bring<'r>(
    folder: &Path,
    records: impl Iterator<Item = &'r Record>,
) -> anyhow::Result<Option<File>> {
    let (store, mut brought) = (Store::within(folder), HashSet::new());
    let mut sources = records.filter_map(|record| record.evidence.as_ref()?.source.as_ref()).peekable();
    let lock = if sources.peek().is_some() { hold(folder)? } else { None };
    for source in sources {
        for &digest in source.digests.iter().filter(|digest| brought.insert(**digest)) {
            match store.take_from(&source.store, digest) {
                // A cache that has lost a file costs no one a mark. A reviewer who asks for it is told.
                Err(_) if !source.store.has(digest) => {}
                taken => taken?,
            }
        }
    }
    Ok(lock)
}
