//! Taking a student out of the published copies of the teacher's lists, and out of their history in the repository.

use std::collections::HashMap;
use std::io::{BufRead, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result, ensure};

use super::copying::Layout;
use super::edition::{self, ABOUT, About, Edition, SOURCE};
use super::history;
use super::repository::{CourseRepository, DRAFT};
use crate::db::Queries;
use crate::folder::Folder;
use crate::git::backend::{Objects, Repository};
use crate::limits::LARGEST_COURSE;
use base::files;
use gradebook::erasing::{Names, Plan};
use gradebook::term::Term;

/// Which files of a copy may name students. A case's files never change.
struct Lists<'l> {
    layout: &'l Layout,
    named: Vec<PathBuf>,
    names: &'l Names,
}

/// The repository's history with other lists, as two scripts for `git fast-import`.
#[derive(Default)]
struct Rewritten {
    /// It makes the commits, and moves no branch.
    trial: Vec<u8>,
    whole: Vec<u8>,
    /// The id of each commit, by its mark.
    former: HashMap<String, String>,
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components().filter(|part| *part != Component::CurDir) {
        if part == Component::ParentDir { _ = plain.pop() } else { plain.push(part) }
    }
    plain
}

/// The caller has the turn to publish.
pub fn erase(folder: &Folder, plan: &Plan, names: &Names) -> Result<()> {
    let latest = folder.db.read(history::latest_number)?.context("nothing is published yet")?;
    let Edition { layout, term, .. } = Edition::open(folder, latest)?;
    let copy_of = |named: &PathBuf| without_dots(&files::beside(&layout.term_file, &Term::copy_of(named)));
    let lists = Lists { layout: &layout, named: term.named_files().iter().map(copy_of).collect(), names };
    edition::remove_old(folder);
    for place in files::children(&folder.own(edition::ALL))? {
        match files::name_of(&place).parse::<i64>() {
            // What a publishing that was killed left.
            Ok(number) if number > latest => std::fs::remove_dir_all(&place)?,
            _ => lists.erase_in_edition(&place, plan)?,
        }
    }
    lists.erase_in_history(folder, &CourseRepository::open(folder)?.git)
}

impl Lists<'_> {
    fn may_name_students(&self, path: &Path) -> bool {
        let is_in_cases = path.starts_with(without_dots(&self.layout.cases)) && path.iter().count() > 1;
        let is_list = matches!(&*files::extension_of(path), "csv" | "tsv" | "toml") && !is_in_cases;
        is_list || path == self.layout.term_file || self.named.iter().any(|named| named == path)
    }

    /// `None` if it needs no change.
    fn edited(&self, path: &Path, saved: &[u8]) -> Result<Option<Vec<u8>>> {
        if path != self.layout.term_file && files::extension_of(path) != "toml" {
            return self.names.sheet_without(saved);
        }
        let text = base::text::clean(saved);
        Ok(Some(self.names.term_file_without(&text)).filter(|edited| *edited != text).map(String::into_bytes))
    }

    fn erase_in_edition(&self, place: &Path, plan: &Plan) -> Result<()> {
        let Some(About { digests, .. }) = files::read_json(&place.join(ABOUT))? else { return Ok(()) };
        let source = place.join(SOURCE);
        for path in files::list_tree(&source)?.iter().filter(|path| self.may_name_students(path)) {
            let edited = self.edited(path, &files::read(&source.join(path))?)?;
            edited.map_or(Ok(()), |edited| files::write_durably(&source.join(path), edited))?;
        }
        for name in digests.keys() {
            let path = edition::batch_file(place, name);
            files::write_durably(&path, plan.batch_without(name, &files::read(&path)?, self.names)?)?;
        }
        Ok(())
    }

    /// The editions learn the new ids before any branch moves, so that a second try finds the same history to rewrite.
    fn erase_in_history(&self, folder: &Folder, repository: &Repository) -> Result<()> {
        let _held = repository.hold()?;
        if let Some(Rewritten { trial, whole, former }) = self.rewritten(repository)? {
            let marks = tempfile::NamedTempFile::new_in(&repository.path)?;
            let export = format!("--export-marks={}", marks.path().display());
            repository.run(&["fast-import", "--quiet", "--force", &export], &trial)?;
            let marks = files::read_text(marks.path())?;
            folder.db.write(|db| {
                for (mark, commit) in marks.lines().filter_map(|line| line.split_once(' ')) {
                    db.run(
                        "UPDATE editions SET git_commit = ? WHERE git_commit = ?",
                        (commit, former.get(mark)),
                    )?;
                }
                Ok(())
            })?;
            repository.run(&["fast-import", "--quiet", "--force"], &whole)?;
        }
        repository.run(&["reflog", "expire", "--expire=all", "--all"], b"")?;
        repository.repack()?;
        repository.run(&["prune", "--expire=now"], b"").map(drop)
    }

    /// `None` if no commit names them.
    fn rewritten(&self, repository: &Repository) -> Result<Option<Rewritten>> {
        let options = ["--all", "--no-data", "--show-original-ids", "--signed-tags=strip", "--reencode=yes"];
        let mut export = repository.git();
        export.args(["-c", "core.quotePath=false", "fast-export"]).args(options).stderr(Stdio::piped());
        let exported = export.output()?;
        ensure!(exported.status.success(), "git fast-export: {}", base::text::brief(&exported.stderr, 400));
        let (mut rest, mut objects) = (&exported.stdout[..], Objects::open(repository.git())?);
        let (mut scripts, mut mark) = (Rewritten::default(), String::new());
        while !rest.is_empty() {
            let mut line = Vec::new();
            rest.read_until(b'\n', &mut line)?;
            let text = String::from_utf8_lossy(&line).trim_end_matches('\n').to_owned();
            let (command, argument) = text.split_once(' ').unwrap_or_default();
            match command {
                "mark" => mark = argument.into(),
                "original-oid" => _ = scripts.former.entry(mark.clone()).or_insert(argument.into()),
                "data" => line = self.masked_message(&mut rest, argument.parse()?)?,
                "M" => line = self.edited_file(&mut objects, argument)?.unwrap_or(line),
                _ => {}
            }
            match command {
                "commit" | "reset" => writeln!(scripts.trial, "{command} {DRAFT}")?,
                _ => scripts.trial.extend(&line),
            }
            scripts.whole.extend(line);
        }
        Ok(Some(scripts).filter(|scripts| scripts.whole != exported.stdout))
    }

    fn masked_message(&self, rest: &mut &[u8], length: usize) -> Result<Vec<u8>> {
        let mut message = vec![0; length];
        rest.read_exact(&mut message)?;
        let message = str::from_utf8(&message).map_or(message.clone(), |text| self.names.masked(text).into());
        Ok([format!("data {}\n", message.len()).into_bytes(), message].concat())
    }

    /// `change` is a mode, an id and a path. `None` if the file stays as it is.
    fn edited_file(&self, objects: &mut Objects, change: &str) -> Result<Option<Vec<u8>>> {
        let [mode, id, quoted] = Vec::from_iter(change.splitn(3, ' '))[..] else { return Ok(None) };
        let path = Path::new(quoted.trim_matches('"'));
        if !mode.starts_with("100") || !self.may_name_students(path) {
            return Ok(None);
        }
        let inline = |bytes: Vec<u8>| {
            [format!("M {mode} inline {quoted}\ndata {}\n", bytes.len()).into_bytes(), bytes, b"\n".into()]
                .concat()
        };
        Ok(self.edited(path, &objects.read(id, LARGEST_COURSE)?)?.map(inline))
    }
}
