//! Reading a term's file.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use itertools::Itertools;
use jiff::Timestamp;

use super::column::Column;
use super::scheme::Scheme;
use crate::enrolled::Enrolments;
use crate::person::{Person, plain};
use crate::policy::{AssignmentKeys, Audience, Level, Policy, PolicyFiles, Source, TermKeys};
use crate::results::AssignmentFolder;
use crate::review::Reviews;
use crate::{Register, roster};
use base::{files, text};
use engine::course::toml_file::TomlFile;

/// The term's own folders and columns.
const RESERVED: [&str; 8] =
    ["feedback", "reviews", "received", "server", "student", "id", "final", "provisional"];

pub struct Term {
    file: TomlFile,
    /// For a published term, the folder that holds a copy of its file, and stands for that file's own.
    copies: Option<PathBuf>,
    pub(crate) keys: TermKeys,
    /// Of the columns.
    names: Vec<String>,
    /// One for each `[[assignment]]`, in the file's order.
    pub(super) columns: Vec<Column>,
    pub(super) scheme: Scheme,
    /// In the order of their deadlines, which is the order in which slip days are used.
    pub assignments: Vec<Assignment>,
}

/// What is marked into one folder: an `[[assignment]]`, or a section of it that has files of its own.
pub struct Assignment {
    /// The place of its `[[assignment]]` in the file.
    pub(super) column: usize,
    pub(super) section: Option<String>,
    /// Of its folder.
    pub name: String,
    pub work: Work,
    pub is_frozen: bool,
    /// Without the files that it names, which need not exist before it is due.
    pub rules: Policy,
}

pub enum Work {
    Graded {
        exercise: String,
        /// `None` where the server takes them.
        handins: Option<PathBuf>,
    },
    /// Its marks come from a sheet.
    Typed { points: f64, sheet: Option<PathBuf> },
}

impl Assignment {
    pub fn is_graded(&self) -> bool {
        matches!(self.work, Work::Graded { .. })
    }

    /// Its work comes from the server.
    pub fn is_served(&self) -> bool {
        matches!(self.work, Work::Graded { handins: None, .. })
    }

    /// Where its work is, unless the server takes it.
    pub fn handins(&self) -> Option<&Path> {
        match &self.work {
            Work::Graded { handins, .. } => handins.as_deref(),
            Work::Typed { .. } => None,
        }
    }

    /// What its results are said to be of.
    pub fn exercise(&self) -> &str {
        match &self.work {
            Work::Graded { exercise, .. } => exercise,
            Work::Typed { .. } => &self.name,
        }
    }
}

impl Term {
    pub fn load(path: &Path) -> Result<Self> {
        Self::of(TomlFile::read(path)?)
    }

    pub fn of(file: TomlFile) -> Result<Self> {
        Self::with_copies(file, None)
    }

    /// It reads its rosters, marks files and worksheets from where [`Self::copy_of`] says.
    pub fn with_copies(file: TomlFile, copies: Option<PathBuf>) -> Result<Self> {
        let keys: TermKeys = file.parse()?;
        if keys.assignment.is_empty() {
            let cause = "the term has no assignment; add an [[assignment]] with an `exercise`";
            return Err(file.error(&[], cause));
        }
        let name_of = |own: &AssignmentKeys| own.name.clone().or(own.exercise.clone()).unwrap_or_default();
        let names: Vec<_> = keys.assignment.iter().map(name_of).collect();
        let columns: Vec<_> =
            names.iter().zip(&keys.assignment).map(|(name, own)| Column::of(name, own)).collect();
        let scheme = Scheme::read(&file, &keys, &columns)?;
        let mut term = Self { file, copies, keys, names, columns, scheme, assignments: Vec::new() };
        for column in 0..term.names.len() {
            let apart = term.keys.assignment[column].sections_apart().map(|(name, _)| Some(name.clone()));
            for section in [None].into_iter().chain(apart).collect_vec() {
                let assignment = term.assignment(column, section)?;
                term.assignments.push(assignment);
            }
        }
        term.assignments.sort_by_key(|assignment| assignment.rules.deadline.unwrap_or(Timestamp::MAX));
        Ok(term)
    }

    pub fn path(&self) -> &Path {
        self.file.path()
    }

    pub fn text(&self) -> &str {
        self.file.text()
    }

    pub fn has_slip_days(&self) -> bool {
        self.keys.slip_days > 0
    }

    /// Not even a final mark may move.
    pub fn is_frozen(&self) -> bool {
        self.keys.frozen == Some(true) && self.assignments.iter().all(|assignment| assignment.is_frozen)
    }

    fn assignment(&self, column: usize, section: Option<String>) -> Result<Assignment> {
        let (shared, source) = (&self.keys.assignment[column], self.source(column, section.as_ref()));
        let own = section.as_ref().map_or(shared, |name| &shared.section[name]);
        let name = match &section {
            Some(section) => {
                own.name.clone().unwrap_or(format!("{}-{}", self.names[column], text::file_stem(section)))
            }
            None => self.names[column].clone(),
        };
        let work = self.work(own, shared, &source)?;
        self.require_free_name(&name).map_err(|cause| source.error(&["name"], cause))?;
        let rules = self.rules(column, section.as_ref())?;
        let is_frozen = own.frozen.or(shared.frozen).or(self.keys.frozen).unwrap_or_default();
        Ok(Assignment { column, section, name, work, is_frozen, rules })
    }

    /// `own` are a section's keys, or the assignment's `shared` ones again.
    fn work(&self, own: &AssignmentKeys, shared: &AssignmentKeys, source: &Source) -> Result<Work> {
        let exercise = own.exercise.clone().or(shared.exercise.clone());
        let handins =
            own.handins.as_ref().or(shared.handins.as_ref()).map(|path| files::beside(self.path(), path));
        match (exercise, handins, own.points.or(shared.points)) {
            (Some(exercise), handins, None) => Ok(Work::Graded { exercise, handins }),
            (None, None, Some(points)) if points.0 > 0.0 => {
                Ok(Work::Typed { points: points.0, sheet: source.path(source.nearest(|keys| &keys.marks)) })
            }
            (Some(_), _, Some(_)) => {
                Err(source.error(&["points"], "an exercise has its own points; remove this, or use `weight`"))
            }
            _ => Err(source.error(
                &["exercise"],
                "an assignment needs an `exercise`, or for typed marks a `name` and `points` above 0; add what it lacks",
            )),
        }
    }

    fn require_free_name(&self, name: &str) -> Result<(), String> {
        let is_folders_name = name.starts_with(char::is_alphanumeric)
            && !name.contains(['/', '\\'])
            && !name.contains(char::is_control);
        let is_reserved = RESERVED.contains(&&*name.to_lowercase())
            || (name.eq_ignore_ascii_case("grade") && !self.keys.scale.is_empty())
            || ["csv", "json", "html", "toml"].contains(&&*files::extension_of(name));
        if !is_folders_name || is_reserved {
            let cause = format!("`{}` cannot name a folder and a column of the results", text::visible(name));
            return Err(format!("{cause}; give the assignment another `name`"));
        }
        match self.assignments.iter().any(|earlier| plain(&earlier.name) == plain(name)) {
            true => Err(format!("two assignments are called `{name}`; give one of them another `name`")),
            false => Ok(()),
        }
    }

    /// An assignment's own hold those of each section that differs only in its rules.
    fn rules(&self, column: usize, section: Option<&String>) -> Result<Policy> {
        let mut rules = Policy::without_files(&self.source(column, section))?;
        for (name, keys) in self.keys.assignment[column].section.iter().filter(|_| section.is_none()) {
            let source = self.source(column, Some(name));
            if !keys.section.is_empty() {
                return Err(source.error(&["section"], "a section has no sections; remove this table"));
            }
            if !keys.is_apart() {
                rules.add_section(name, &source)?;
            }
        }
        self.source(column, section).require_deadline(&rules).map(|()| rules)
    }

    fn source(&self, column: usize, section: Option<&String>) -> Source<'_> {
        let (keys, path) = (&self.keys.assignment[column], vec!["assignment".to_owned(), column.to_string()]);
        let of_section = section.map(|name| Level {
            keys: keys.section[name].policy(),
            path: [path.clone(), vec!["section".into(), name.clone()]].concat(),
        });
        let levels =
            [Level { keys: self.keys.policy(), path: Vec::new() }, Level { keys: keys.policy(), path }];
        let levels = levels.into_iter().chain(of_section).collect();
        let (name, copies) = (&self.names[column], self.copies.as_deref());
        Source { file: Some(&self.file), levels, name, all_names: &self.names, copies }
    }

    /// By the name of its folder.
    pub fn named(&self, name: &str) -> Option<&Assignment> {
        self.assignments.iter().find(|own| own.name == name)
    }

    /// Those that a student of that section is given, in the order of their deadlines.
    pub fn given_to<'t>(&'t self, section: Option<&str>) -> Vec<&'t Assignment> {
        let is_theirs = |own: &&Assignment| self.assignment_of(own.column, section).name == own.name;
        self.assignments.iter().filter(is_theirs).collect()
    }

    /// Each roster, marks file and worksheet, as the file writes its path. They need not exist.
    pub fn named_files(&self) -> Vec<PathBuf> {
        let tables = self.keys.assignment.iter().flat_map(|own| own.section.values().chain([own]));
        let all = tables.map(AssignmentKeys::policy).chain([self.keys.policy()]);
        all.flat_map(|keys| [keys.roster, keys.marks, keys.worksheet]).flatten().unique().collect()
    }

    /// The way from a copy of the term's file to the copy of a file that it names.
    pub fn copy_of(named: &Path) -> PathBuf {
        named.strip_prefix("/").map_or(named.into(), |rest| Path::new(".outside").join(rest))
    }

    pub fn is_published(&self) -> bool {
        self.copies.is_some()
    }

    /// Without one, its class is those whom a server enrols from a platform.
    pub fn has_roster(&self) -> bool {
        self.keys.roster.is_some()
    }

    /// Those of the term's roster, and those enrolled in `out`, who are not left out. Each has their key.
    pub fn students(&self, register: &mut Register, out: &Path) -> Result<Vec<Person>> {
        let path = self.source(0, None).path(self.keys.roster.as_ref());
        let mut students = path.map_or(Ok(Vec::new()), |path| roster::read(&path, None))?;
        Enrolments::load(out)?.add_to(&mut students);
        register.enrol(&mut students);
        let left_out: Vec<_> = self.keys.leave_out.iter().map(|name| plain(name)).collect();
        let is_left_out = |own: &Person| own.ids_and_name().any(|name| left_out.contains(&plain(name)));
        students.retain(|own| own.is_expected && !is_left_out(own));
        register.note_accounts(&students);
        crate::Merges::load(out)?.fold(&mut students);
        Ok(students)
    }

    /// Where a student of that section is marked.
    pub(super) fn assignment_of(&self, column: usize, section: Option<&str>) -> &Assignment {
        let own = self.assignments.iter().filter(|assignment| assignment.column == column);
        let fitting =
            own.filter(|own| own.section.as_deref().is_none_or(|own| Some(plain(own)) == section.map(plain)));
        fitting.max_by_key(|own| own.section.is_some()).expect("each column has one for no section")
    }

    /// The name of the column that this folder's marks go into.
    pub fn column_of<'n>(&'n self, folder: &'n str) -> &'n str {
        self.named(folder).map_or(folder, |own| &self.names[own.column])
    }

    /// Whether `assignment` is where a student of that section gets their mark in that column.
    pub(crate) fn marks_in(&self, assignment: &Assignment, column: &str, section: Option<&str>) -> bool {
        self.names[assignment.column] == column
            && self.assignment_of(assignment.column, section).name == assignment.name
    }

    /// `out` is the term's output folder.
    pub fn policy(&self, assignment: &Assignment, out: &Path) -> Result<Policy> {
        let (column, section) = (assignment.column, assignment.section.as_ref());
        let mut rules = self.rules(column, section)?;
        rules.is_typed = matches!(assignment.work, Work::Typed { .. });
        rules.is_served = assignment.is_served();
        rules.extended_to =
            Reviews::load(&AssignmentFolder::in_term(out, &assignment.name).reviews)?.extensions();
        rules.audience = Audience::of(&self.keys.assignment[column], section);
        let mut policy = rules.with_files(
            &self.source(column, section),
            &PolicyFiles::default(),
            &out.join(&assignment.name),
        )?;
        Enrolments::load(out)?.add_to(&mut policy.roster);
        crate::Merges::load(out)?.fold_before_enrolment(&mut policy.roster, out)?;
        let has_times =
            policy.roster.iter().any(|person| person.submitted.is_some() || person.extension.is_some());
        ensure!(
            !has_times || self.columns.len() == 1,
            "{}: the term's roster has hand-in times or extensions, which would count for every assignment; \
             move those columns to a file that one [[assignment]] names as its own `roster`",
            self.file.place(&["roster"])
        );
        Ok(policy)
    }

    /// Those that some assignment has a table for.
    pub fn sections(&self) -> Vec<String> {
        self.keys.assignment.iter().flat_map(|own| own.section.keys()).unique().cloned().collect()
    }

    /// A table for a section that nobody is in would leave its students under the wrong rules.
    pub(super) fn require_sections_among<'a>(&self, people: impl Iterator<Item = &'a Person>) -> Result<()> {
        let known = people.filter_map(|person| person.section.as_deref()).unique().sorted().collect_vec();
        let tables = self.keys.assignment.iter().enumerate();
        for (column, name) in
            tables.flat_map(|(column, own)| own.section.keys().map(move |name| (column, name)))
        {
            if !known.iter().any(|own| plain(own) == plain(name)) {
                let mend = match known.is_empty() {
                    true => "give the roster a `section` column".into(),
                    false => format!("the roster's sections are {}", text::listed(&known)),
                };
                let cause = format!("no student is in the section `{}`; {mend}", text::visible(name));
                return Err(self.file.error(&["assignment", &column.to_string(), "section", name], cause));
            }
        }
        Ok(())
    }

    /// Whether some assignment has tables for sections, and each section of the class has one there. Its own keys are
    /// then meant for nobody.
    pub(super) fn sets_every_section(&self, sections: &[&str]) -> bool {
        let has_table = |own: &AssignmentKeys, section: &str| {
            own.section.keys().any(|name| plain(name) == plain(section))
        };
        let sets_all = |own: &AssignmentKeys| sections.iter().all(|section| has_table(own, section));
        sections.len() > 1 && self.keys.assignment.iter().any(sets_all)
    }

    /// The file and line of one of the assignment's keys.
    pub fn place(&self, assignment: &Assignment, key: &str) -> String {
        self.source(assignment.column, assignment.section.as_ref()).place(&[key])
    }
}
