//! Evidence on its way from the machine that graded to the one that keeps the results.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::sync::Arc;

use anyhow::{Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::ser::{Error, SerializeMap};
use serde::{Deserialize, Serialize, Serializer};

use super::keeping::{CaseEvidence, Kept, Source};
use super::reading::cases_in;
use crate::{Batch, Record};
use engine::transcript::{Digest, Store};

/// All that `record` needs. For one that was just graded nothing is read, and for any other one file of `store`.
pub fn digests(store: &Store, record: &Record) -> Result<Vec<Digest>> {
    match &record.evidence {
        None => Ok(Vec::new()),
        Some(Kept { source: Some(source), .. }) => Ok(source.digests.clone()),
        Some(kept) => named_by(store, &record.files, kept),
    }
}

pub(super) fn named_by(store: &Store, files: &BTreeMap<String, String>, kept: &Kept) -> Result<Vec<Digest>> {
    let files = files.iter().filter(|(path, _)| !kept.left_out.contains(*path));
    let mut digests = files.map(|(_, digest)| digest.parse()).collect::<Result<BTreeSet<_>>>()?;
    digests.extend(cases_in(store, kept)?.iter().flat_map(CaseEvidence::digests).chain(kept.cases));
    Ok(digests.into_iter().collect())
}

/// For a record from another machine, whose evidence was put into `store`, which is no results folder's. Saving the
/// record then takes it from there.
pub fn receive(store: &Store, record: &mut Record) -> Result<()> {
    let digests = digests(store, record)?;
    let lacking = digests.iter().filter(|digest| !store.has(**digest)).count();
    ensure!(lacking == 0, "files of a record's evidence that did not arrive: {lacking}");
    if let Some(kept) = &mut record.evidence {
        kept.source = Some(Source { store: store.clone(), digests, _folder: None });
    }
    Ok(())
}

/// A shard is one file, which is all that a cluster or a CI job passes on. So it holds its evidence, in base64.
pub(crate) fn shard_with_evidence(batch: &Batch, file: &mut dyn Write) -> Result<()> {
    #[derive(Serialize)]
    struct Shard<'a> {
        #[serde(flatten)]
        batch: &'a Batch,
        evidence: Packed<'a>,
    }
    let sources = batch.records().filter_map(|record| record.evidence.as_ref()?.source.as_ref());
    let stores = sources.flat_map(|source| source.digests.iter().map(|digest| (*digest, &source.store)));
    Ok(serde_json::to_writer(file, &Shard { batch, evidence: Packed(stores.collect()) })?)
}

/// Each is read only as it is written.
struct Packed<'a>(BTreeMap<Digest, &'a Store>);

impl Serialize for Packed<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        for (digest, store) in self.0.iter().filter(|(digest, store)| store.has(**digest)) {
            let packed = store.get_packed(*digest).map_err(|error| S::Error::custom(format!("{error:#}")))?;
            map.serialize_entry(digest, &BASE64_STANDARD.encode(packed))?;
        }
        map.end()
    }
}

/// `batch` was read from the shard's `json`. Its evidence waits in a temporary folder.
pub(crate) fn take_from_shard(json: &[u8], batch: &mut Batch) -> Result<()> {
    #[derive(Deserialize)]
    struct Shard<'a> {
        #[serde(default, borrow)]
        evidence: BTreeMap<Digest, &'a str>,
    }
    let folder = Arc::new(tempfile::tempdir()?);
    let store = Store::within(folder.path());
    for (digest, packed) in serde_json::from_slice::<Shard>(json)?.evidence {
        store.put_packed(digest, &BASE64_STANDARD.decode(packed)?)?;
    }
    for record in batch.handins.iter_mut().flat_map(|handin| handin.records_mut()) {
        let digests = digests(&store, record)?;
        if let Some(kept) = &mut record.evidence {
            kept.source = Some(Source { store: store.clone(), digests, _folder: Some(folder.clone()) });
        }
    }
    Ok(())
}
