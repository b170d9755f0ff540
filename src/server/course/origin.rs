//! Where the teacher keeps the term's file and the course. The server remembers that, so `publish` need not be told.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::folder::Folder;
use base::files;
use base::messages::Lang;
use engine::course::DEFAULT_FOLDER;
use engine::program::Toolchain;
use gradebook::results::Remembered;
use gradebook::term::{Assignment, Term};
use sandbox::Runner;

const SETTING: &str = "origin";

/// As a command names it. What it leaves out is as it was.
#[derive(Clone, Copy, Default)]
pub struct Origin<'a> {
    pub term_file: Option<&'a Path>,
    pub cases: Option<&'a Path>,
    pub lang: Option<Lang>,
    pub bundled: &'a [(&'a str, &'a [u8])],
}

/// Its paths are absolute, and may lead to nothing.
#[derive(Clone)]
pub(super) struct OwnFiles {
    pub term_file: PathBuf,
    /// `None` for the bundled course.
    pub cases: Option<PathBuf>,
    pub lang: Lang,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    term_file: Way,
    cases: Option<Way>,
    lang: Lang,
}

/// One holds if the results folder moves along with the teacher's files, and the other if it moves alone.
#[derive(Serialize, Deserialize)]
struct Way {
    from_results: PathBuf,
    absolute: PathBuf,
}

/// With no link or `..` before its last part, since the paths that a file names start from where it is named.
fn settled(path: &Path) -> Result<PathBuf> {
    let found = match path.file_name() {
        Some(name) => files::folder_of(path).canonicalize().map(|folder| folder.join(name)),
        None => path.canonicalize(),
    };
    Ok(found.or_else(|_| std::path::absolute(path))?)
}

impl Way {
    fn to(path: &Path, out: &Path) -> Self {
        let from_results =
            files::relative(files::folder_of(path), out).map(|way| way.join(files::name_of(path)));
        Self { from_results: from_results.unwrap_or(path.into()), absolute: path.into() }
    }

    fn follow(self, out: &Path) -> Result<PathBuf> {
        let moved = out.join(self.from_results);
        if moved.exists() { settled(&moved) } else { Ok(self.absolute) }
    }
}

/// The one that the last start or publishing named.
pub fn remembered_term_file(folder: &Folder) -> Result<Option<PathBuf>> {
    Ok(OwnFiles::remembered(folder)?.map(|own| own.term_file))
}

impl OwnFiles {
    pub fn remembered(folder: &Folder) -> Result<Option<Self>> {
        let Some(json) = folder.db.setting(SETTING)? else { return Ok(None) };
        let Stored { term_file, cases, lang } = serde_json::from_str(&json)?;
        let cases = cases.map(|way| way.follow(&folder.out)).transpose()?;
        Ok(Some(Self { term_file: term_file.follow(&folder.out)?, cases, lang }))
    }

    pub fn find(folder: &Folder, origin: &Origin) -> Result<Self> {
        let (known, of_results) = (Self::remembered(folder)?, Remembered::load(&folder.out)?);
        let term_file = origin.term_file.or(known.as_ref().map(|known| &*known.term_file));
        let term_file = settled(term_file.context("nothing is published yet; start with `gabarito serve`")?)?;
        let usual_for = |term_file: &Path| files::beside(term_file, DEFAULT_FOLDER.as_ref());
        let usual = Some(usual_for(&term_file)).filter(|cases| cases.is_dir());
        let cases = match (origin.cases, &known) {
            (Some(named), _) => Some(named.into()),
            // A course that lay beside the term's file goes where that goes.
            (None, Some(Self { cases: Some(cases), term_file, .. }))
                if cases.is_dir() && *cases != usual_for(term_file) =>
            {
                Some(cases.clone())
            }
            (None, Some(known)) => usual.or(known.cases.clone()),
            (None, None) => {
                let of_last_run = of_results
                    .course(&folder.out)
                    .or_else(|gone| usual.as_ref().map(|_| None).ok_or(gone))?;
                of_last_run.or(usual).or(Some(PathBuf::from(DEFAULT_FOLDER)).filter(|cases| cases.is_dir()))
            }
        };
        let lang = origin.lang.or(known.map(|known| known.lang)).or(of_results.lang);
        let cases = cases.as_deref().map(settled).transpose()?;
        Ok(Self { term_file, cases, lang: lang.unwrap_or_else(Lang::of_locale) })
    }

    pub fn remember(&self, folder: &Folder) -> Result<()> {
        let way = |path: &PathBuf| Way::to(path, &folder.out);
        let stored =
            Stored { term_file: way(&self.term_file), cases: self.cases.as_ref().map(way), lang: self.lang };
        folder.db.set(SETTING, &serde_json::to_string(&stored)?)
    }

    /// How results name the course.
    pub fn course_label(&self) -> String {
        self.cases.as_ref().map_or("embedded".into(), |cases| cases.display().to_string())
    }

    /// Keeps programs out of these, of what `term` names, and of the folders around them that programs do not need.
    pub fn hide_from(&self, runner: &Runner, term: &Term) -> Result<()> {
        let named = term.named_files().into_iter().map(|named| files::beside(&self.term_file, &named));
        let handins = term.assignments.iter().filter_map(Assignment::handins).flat_map(gradebook::root_of);
        let around = [self.term_file.clone(), files::folder_of(&self.term_file).into()];
        let can_be_hidden = |path: &PathBuf| {
            path.canonicalize().is_ok_and(|real| real.is_file() || !Toolchain::is_system_folder(&real))
        };
        named.chain(handins).chain(around).filter(can_be_hidden).for_each(|path| runner.hide(&path));
        // A repository's history holds the goldens too.
        let git = self.cases.iter().flat_map(|cases| cases.ancestors()).map(|folder| folder.join(".git"));
        git.for_each(|git| runner.hide(&git));
        self.cases.clone().filter(can_be_hidden).map_or(Ok(()), |cases| runner.close(&cases))
    }
}
