//! Joining shards.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::batch::{About, Batch};
use super::{Record, Shard, evidence};
use base::files;
use base::messages::Lang;

/// What a shard of a term writes last, beside a file for each assignment.
#[derive(Serialize, Deserialize)]
pub struct TermShard {
    pub shard: Shard,
    pub term: PathBuf,
    pub course: String,
    pub lang: Lang,
    /// Those that it graded.
    pub assignments: Vec<String>,
}

impl TermShard {
    /// A term with no program to run leaves no other shard.
    pub fn is_at(file: &Path) -> bool {
        files::read_json::<Self>(file).is_ok()
    }

    /// `files` must not be empty.
    pub fn agreed_by(files: &[PathBuf]) -> Result<Self> {
        let read = |file: &PathBuf| read_shard::<Self>(file, |json| Ok(serde_json::from_slice(json)?));
        let mut all: Vec<_> = files.iter().map(read).try_collect()?;
        let numbers: Vec<_> = files.iter().zip(&all).map(|(file, own)| (file.as_path(), own.shard)).collect();
        require_each_once(&numbers)?;
        let are_alike = all.iter().all(|own| own.assignments == all[0].assignments);
        ensure!(are_alike, "the shards have graded different assignments; run them again alike");
        Ok(all.remove(0))
    }
}

/// The shard files in `paths`, which are such files or folders that hold them at any depth. Those of a term's
/// assignments stand under the assignment's name, and the others under none.
pub fn find_shards(paths: &[PathBuf]) -> Result<BTreeMap<String, Vec<PathBuf>>> {
    let mut by_assignment: BTreeMap<String, Vec<PathBuf>> = BTreeMap::new();
    let is_shard =
        |file: &PathBuf| files::name_of(file).starts_with("shard-") && files::extension_of(file) == "json";
    for path in paths {
        let found = match path.is_dir() {
            true => files::list_tree(path)?.iter().map(|file| path.join(file)).filter(is_shard).collect(),
            false => vec![path.clone()],
        };
        let cause = "that shard is missing or did not finish";
        ensure!(!found.is_empty(), "{} holds no shard-K-of-N.json; {cause}", path.display());
        for file in found {
            let stem = files::stem_of(&file);
            let assignment = stem.split_once('.').filter(|_| is_shard(&file)).map_or("", |(_, name)| name);
            by_assignment.entry(assignment.into()).or_default().push(file);
        }
    }
    Ok(by_assignment)
}

fn mismatch(one: &Path, other: &Path, what: &str) -> String {
    let (one, other) = (one.display(), other.display());
    format!("{one} and {other} do not match: they differ in {what}; run them again alike")
}

/// With the evidence of its records.
pub fn write_shard(batch: &Batch, file: &Path) -> Result<()> {
    files::write_with(file, |file| evidence::shard_with_evidence(batch, file))
}

fn batch_in(json: &[u8]) -> Result<Batch> {
    let mut batch = Batch::<Record>::from_json(json)?;
    evidence::take_from_shard(json, &mut batch).map(|()| batch)
}

/// It holds every file of its hand-ins, so it has no limit of size.
fn read_shard<T>(file: &Path, parse: fn(&[u8]) -> Result<T>) -> Result<T> {
    parse(&std::fs::read(file).with_context(|| format!("cannot read {}", file.display()))?)
        .with_context(|| format!("{} is not a whole shard of this version; run it again", file.display()))
}

/// `shards` must not be empty.
fn require_each_once(shards: &[(&Path, Shard)]) -> Result<()> {
    let (mut present, count) = (Vec::new(), shards[0].1.count);
    for (path, shard) in shards {
        ensure!(shard.count == count, mismatch(shards[0].0, path, "the number of shards"));
        ensure!(!present.contains(&shard.number), "{} repeats shard {}", path.display(), shard.number);
        present.push(shard.number);
    }
    let missing = (1..=count).filter(|number| !present.contains(number));
    let missing = missing.take(20).map(|number| format!("{number}/{count}")).join(", ");
    ensure!(missing.is_empty(), "missing shards: {missing}; run them, then merge again");
    Ok(())
}

/// `files` must not be empty.
pub fn merge(files: &[PathBuf]) -> Result<Batch> {
    let read = files.iter().map(|file| Ok((&**file, read_shard(file, batch_in)?)));
    let mut shards = read.collect::<Result<Vec<_>>>()?;
    shards.sort_by_key(|(_, batch)| batch.about.shard.number);
    let (first_path, about) = (shards[0].0, About { shard: Shard::WHOLE, ..shards[0].1.about.clone() });
    for (path, batch) in &shards {
        for (ours, theirs) in about.basis.iter().zip(&batch.about.basis) {
            ensure!(ours == theirs, mismatch(first_path, path, &ours.0));
        }
    }
    require_each_once(&shards.iter().map(|(path, batch)| (*path, batch.about.shard)).collect::<Vec<_>>())?;
    // They were dealt in turn, so every shard's first comes before any second.
    let dealt = shards.into_iter().flat_map(|(_, batch)| batch.handins.into_iter().enumerate());
    Ok(Batch { about, handins: dealt.sorted_by_key(|(round, _)| *round).map(|(_, own)| own).collect() })
}
