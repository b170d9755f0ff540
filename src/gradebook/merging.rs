//! Joining shards.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::batch::{About, Batch};
use super::shard::Shard;
use base::files;
use base::messages::Lang;

/// What a shard of a term writes last, beside a file for each assignment.
#[derive(Serialize, Deserialize)]
pub struct TermShard {
    pub shard: Shard,
    pub term: PathBuf,
    pub lang: Lang,
    /// Those that it graded.
    pub assignments: Vec<String>,
}

impl TermShard {
    /// `files` must not be empty.
    pub fn agreed_by(files: &[PathBuf]) -> Result<Self> {
        let mut all = files.iter().map(|file| read_shard::<Self>(file)).collect::<Result<Vec<_>>>()?;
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
        ensure!(
            !found.is_empty(),
            "{} holds no shard-K-of-N.json; that shard is missing or did not finish",
            path.display()
        );
        for file in found {
            let stem = files::stem_of(&file);
            let assignment = stem.split_once('.').filter(|_| is_shard(&file)).map_or("", |(_, name)| name);
            by_assignment.entry(assignment.into()).or_default().push(file);
        }
    }
    Ok(by_assignment)
}

fn read_shard<T: DeserializeOwned>(file: &Path) -> Result<T> {
    serde_json::from_slice(&files::read(file)?)
        .with_context(|| format!("{} is not a whole shard of this version; run it again", file.display()))
}

/// `shards` must not be empty.
fn require_each_once(shards: &[(&Path, Shard)]) -> Result<()> {
    let (mut present, count) = (Vec::new(), shards[0].1.count);
    for (path, shard) in shards {
        ensure!(
            shard.count == count,
            "{} and {} do not match: they differ in the number of shards; run them again alike",
            shards[0].0.display(),
            path.display()
        );
        ensure!(!present.contains(&shard.number), "{} repeats shard {}", path.display(), shard.number);
        present.push(shard.number);
    }
    let missing = (1..=count).filter(|number| !present.contains(number));
    let missing: Vec<_> = missing.take(20).map(|number| format!("{number}/{count}")).collect();
    ensure!(missing.is_empty(), "missing shards: {}; run them, then merge again", missing.join(", "));
    Ok(())
}

/// `files` must not be empty.
pub fn merge(files: &[PathBuf]) -> Result<Batch> {
    let mut shards =
        files.iter().map(|file| Ok((&**file, read_shard::<Batch>(file)?))).collect::<Result<Vec<_>>>()?;
    shards.sort_by_key(|(_, batch)| batch.about.shard.number);
    let (first_path, about) = (shards[0].0, About { shard: Shard::WHOLE, ..shards[0].1.about.clone() });
    for (path, batch) in &shards {
        if let Some(((what, _), _)) =
            about.basis.iter().zip(&batch.about.basis).find(|(ours, theirs)| ours != theirs)
        {
            bail!(
                "{} and {} do not match: they differ in {what}; run them again alike",
                first_path.display(),
                path.display()
            );
        }
    }
    require_each_once(&shards.iter().map(|(path, batch)| (*path, batch.about.shard)).collect::<Vec<_>>())?;
    // They were dealt in turn, so every shard's first comes before any second.
    let mut dealt: Vec<_> =
        shards.into_iter().flat_map(|(_, batch)| batch.handins.into_iter().enumerate()).collect();
    dealt.sort_by_key(|(round, _)| *round);
    Ok(Batch { about, handins: dealt.into_iter().map(|(_, handin)| handin).collect() })
}
