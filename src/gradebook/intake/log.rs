//! Working out a [`History`] from a repository's commits.

use std::collections::HashMap;

use anyhow::{Context, Result};
use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};

use super::git::{self, Git, Kind, Node};
use super::history::{Commit, History};
use super::places::as_spelt_among;
use base::{paths, text};

const MOST_COMMITS: usize = 10_000;
/// Honest clocks differ by less, even when one is in the wrong time zone.
const CLOCK_SLACK: SignedDuration = SignedDuration::from_hours(24);
/// Git did not exist before April 2005.
const FIRST_OF_ALL_COMMITS: Timestamp = Timestamp::constant(1_112_300_000, 0);

/// `HEAD`, a branch or a tag.
pub struct Tip {
    /// `None` for `HEAD`.
    name: Option<String>,
    pub id: String,
    is_tag: bool,
}

struct Logged {
    id: String,
    tree: String,
    date: Timestamp,
    /// Their places in the log, which are all before its own.
    parents: Vec<usize>,
    lacks_parents: bool,
}

/// `HEAD`, and then the branches, the remote ones and the tags.
pub fn tips(git: &Git, only_head: bool) -> Result<Vec<Tip>> {
    let tip = |(name, id): (String, String)| {
        let kinds = ["refs/heads/", "refs/remotes/", "refs/tags/"];
        // An annotated tag is listed twice: itself, and then its commit.
        let short = kinds.iter().find_map(|kind| name.trim_end_matches("^{}").strip_prefix(kind));
        let is_wanted = name == "HEAD" || (short.is_some() && !only_head && !name.ends_with("/HEAD"));
        let is_tag = name.starts_with("refs/tags/");
        is_wanted.then(|| Tip { name: short.map(|short| text::brief(short, 80)), id, is_tag })
    };
    Ok(git.references()?.into_iter().filter_map(tip).collect())
}

/// The hand-in lies at `inside`. If it has the exercise's `folder`, nothing beside that counts.
pub fn read(git: &Git, tips: &[Tip], inside: &str, folder: &str, now: Timestamp) -> Result<History> {
    let log = log_from(git, tips)?;
    let roots = log.iter().map(|commit| Some(Node { id: commit.tree.clone(), ..Node::default() }));
    let places =
        descend(git, roots.collect(), inside)?.into_iter().map(|place| place.map(as_top)).collect_vec();
    let narrowed = descend(git, places.clone(), folder)?;
    let narrow =
        |(place, part): (Option<Node>, Option<Node>)| part.filter(|part| part.kind.holds_files()).or(place);
    Ok(versions(&log, &places.into_iter().zip(narrowed).map(narrow).collect_vec(), tips, now))
}

/// Paths in a hand-in start inside its folder, or with its one file.
fn as_top(place: Node) -> Node {
    let path = if place.kind.holds_files() { "" } else { paths::name_of(&place.path) }.into();
    Node { path, ..place }
}

/// Parents come before their children.
fn log_from(git: &Git, tips: &[Tip]) -> Result<Vec<Logged>> {
    if tips.is_empty() {
        return Ok(Vec::new());
    }
    let limit = format!("--max-count={MOST_COMMITS}");
    let input = tips.iter().map(|tip| format!("{}\n", tip.id)).join("");
    let answer = git.ask(&["log", "--date-order", &limit, "--format=%H,%T,%ct,%P", "--stdin"], &input)?;
    let answer = String::from_utf8_lossy(&answer);
    let (mut log, mut places) = (Vec::new(), HashMap::new());
    for line in answer.lines().rev() {
        let (id, tree, seconds, parents) =
            line.split(',').collect_tuple().context("a commit cannot be read")?;
        let date = seconds.parse().ok().and_then(|seconds| Timestamp::from_second(seconds).ok());
        let parents = parents.split_whitespace().map(|parent| places.get(parent).copied()).collect_vec();
        places.insert(id, log.len());
        log.push(Logged {
            id: id.into(),
            tree: tree.into(),
            date: date.unwrap_or_default(),
            lacks_parents: parents.contains(&None) || git.lacks_parents_of(id),
            parents: parents.into_iter().flatten().collect(),
        });
    }
    Ok(log)
}

/// What lies at `path` in each, however that commit spells it. Git is asked once for each step.
fn descend(git: &Git, mut nodes: Vec<Option<Node>>, path: &str) -> Result<Vec<Option<Node>>> {
    for step in path.split('/').filter(|step| !step.is_empty()) {
        let folders = nodes.iter().flatten().filter(|node| node.kind.holds_files());
        let folders = folders.unique_by(|node| &node.id).collect_vec();
        let trees = git.objects(&folders.iter().map(|node| format!("{}^{{tree}}", node.id)).collect_vec())?;
        let mut found = HashMap::new();
        for (folder, tree) in folders.into_iter().zip(trees) {
            let what = if folder.kind == Kind::Submodule { "a submodule" } else { "a folder" };
            let tree = tree.with_context(|| format!("{what} of some commit is missing"))?;
            let children = git::children(&tree, folder.id.len());
            let name = as_spelt_among(children.iter().map(|child| &*child.path), step);
            found
                .insert(folder.id.clone(), children.iter().find(|child| Some(&*child.path) == name).cloned());
        }
        for node in &mut nodes {
            *node = node.take().and_then(|folder| {
                let child = found.get(&folder.id)?.clone()?;
                Some(Node { path: paths::join(&folder.path, &child.path), ..child })
            });
        }
    }
    Ok(nodes)
}

/// Each commit's time, and the date that it claims if that is past belief.
fn times(log: &[Logged], now: Timestamp) -> Vec<(Timestamp, Option<Timestamp>)> {
    let mut times: Vec<(Timestamp, Option<Timestamp>)> = Vec::new();
    for Logged { date, parents, .. } in log {
        let earliest = parents.iter().map(|&parent| times[parent].0).max().unwrap_or_default();
        let is_too_early = *date < FIRST_OF_ALL_COMMITS || date.duration_until(earliest) > CLOCK_SLACK;
        let is_believed = !is_too_early && now.duration_until(*date) <= CLOCK_SLACK;
        times.push(if is_believed { (earliest.max(*date), None) } else { (earliest, Some(*date)) });
    }
    times
}

/// For each commit, the first of `tips` that it leads to.
fn tips_reached(log: &[Logged], tips: &[Tip]) -> Vec<Option<usize>> {
    let by_id: HashMap<_, _> = tips.iter().enumerate().rev().map(|(index, tip)| (&tip.id, index)).collect();
    let mut reached = log.iter().map(|commit| by_id.get(&commit.id).copied()).collect_vec();
    for (index, commit) in log.iter().enumerate().rev() {
        for &parent in &commit.parents {
            reached[parent] = reached[parent].into_iter().chain(reached[index]).min();
        }
    }
    reached
}

/// `files` are the hand-in's in each commit.
fn versions(log: &[Logged], files: &[Option<Node>], tips: &[Tip], now: Timestamp) -> History {
    let times = times(log, now);
    // For each commit, the one that brought its files. For each of those, when they were last replaced.
    let (mut origins, mut replaced) = (Vec::<usize>::new(), vec![Timestamp::UNIX_EPOCH; log.len()]);
    let mut is_last = vec![true; log.len()];
    for (index, commit) in log.iter().enumerate() {
        let (same, other): (Vec<usize>, _) =
            commit.parents.iter().partition(|&&parent| files[parent] == files[index]);
        let inherited = same.iter().map(|&parent| origins[parent]).min_by_key(|&origin| times[origin].0);
        origins.push(inherited.unwrap_or(index));
        let (time, claimed) = times[index];
        for origin in other.into_iter().map(|parent| origins[parent]) {
            replaced[origin] = replaced[origin].max(time).max(claimed.unwrap_or(time));
        }
        commit.parents.iter().for_each(|&parent| is_last[parent] = false);
    }
    let place_of: HashMap<_, _> = log.iter().enumerate().map(|(index, commit)| (&commit.id, index)).collect();
    let ends = tips.iter().filter(|tip| !tip.is_tag).filter_map(|tip| place_of.get(&tip.id).copied());
    let mut stands = vec![false; log.len()];
    ends.chain(is_last.iter().positions(|last| *last)).for_each(|end| stands[origins[end]] = true);
    let reached = tips_reached(log, tips);
    let version = |index: usize| {
        Some(Commit {
            files: files[index].clone().filter(|_| origins[index] == index)?,
            id: log[index].id.clone(),
            time: times[index].0,
            claimed: times[index].1,
            until: (!stands[index]).then_some(replaced[index]),
            branch: reached[index].and_then(|tip| tips[tip].name.clone()),
            ..Commit::default()
        })
    };
    let head = tips.iter().find(|tip| tip.name.is_none()).and_then(|head| place_of.get(&head.id));
    let cuts = log.iter().zip(&times).filter(|(commit, _)| commit.lacks_parents);
    History {
        commits: (0..log.len()).rev().filter_map(version).collect(),
        head: head.and_then(|&head| version(origins[head])).map(|commit| commit.id),
        latest: None,
        cut_at: cuts.map(|(_, (time, _))| *time).max(),
    }
}
