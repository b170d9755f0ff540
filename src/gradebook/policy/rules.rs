//! The policy of one assignment, with the files that it names read.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use super::keys::PolicyKeys;
use super::{Audience, Level, PolicyFiles, ReviewMode, Serving, Source, marks_file, typed_sheet};
use crate::person::{Person, plain};
use crate::results::WORKSHEET;
use crate::ruling::{Decision, NamedRuling, Ruling};
use crate::worksheet::{Wanted, Worksheet};
use crate::{Platform, clock, roster};
use base::text;
use engine::course::Deduction;
use engine::course::toml_file::{TomlFile, as_text};

#[derive(Default, Serialize, Deserialize)]
pub struct Policy {
    pub deadline: Option<Timestamp>,
    #[serde(with = "jiff::fmt::serde::tz::optional")]
    pub zone: Option<TimeZone>,
    /// For each day late, or part of one.
    pub late_penalty: Option<Deduction>,
    pub late_cap: Option<Deduction>,
    pub team_size: usize,
    #[serde(default)]
    pub review: ReviewMode,
    #[serde(default)]
    pub presentation: bool,
    /// Its words, which are empty unless the teacher gave some.
    pub declaration: Option<String>,
    #[serde(default)]
    pub serving: Serving,
    /// The rules above, for each section that has its own, by its [`plain`] name.
    #[serde(default)]
    sections: BTreeMap<String, Policy>,
    #[serde(default)]
    pub audience: Audience,
    /// There is no exercise, and the marks file holds every mark.
    #[serde(default)]
    pub is_typed: bool,
    /// It has no `handins`, so its work comes from the server.
    #[serde(default)]
    pub is_served: bool,
    /// The extensions in the journal, whoever has them.
    #[serde(default)]
    pub(crate) extended_to: Vec<Timestamp>,
    /// Its own extensions and excuses.
    pub rulings: Vec<NamedRuling>,
    pub leave_out: Vec<String>,
    pub roster: Vec<Person>,
    /// An assignment's, which adds teams and times to the term's.
    pub own_roster: Vec<Person>,
    pub worksheet: Option<Worksheet>,
    /// The rows of the marks file.
    pub marks: Vec<NamedRuling>,
    marks_scope: marks_file::Scope,
    #[serde(skip)]
    pub marks_path: PathBuf,
    /// The file is the output folder's own, so the grader may add rows to it.
    pub owns_marks: bool,
    #[serde(skip)]
    pub warnings: Vec<String>,
}

impl Policy {
    /// For a class. The flags beat the files that the policy names.
    pub fn load(given: &PolicyFiles, exercise: &str, out: &Path) -> Result<Self> {
        let file = given.policy.as_deref().map(TomlFile::read).transpose()?;
        let top = file.as_ref().map(TomlFile::parse::<PolicyKeys>).transpose()?.unwrap_or_default();
        let levels = vec![Level { keys: top, path: Vec::new() }];
        let source = Source { file: file.as_ref(), levels, name: exercise, all_names: &[], copies: None };
        let (keys, rules) = (source.top(), Self::without_files(&source)?);
        source.require_deadline(&rules)?;
        let mut policy = rules.with_files(&source, given, out)?;
        for (flag, named) in
            [(&given.roster, &keys.roster), (&given.marks, &keys.marks), (&given.worksheet, &keys.worksheet)]
        {
            if let Some((flag, named)) = flag.as_ref().zip(source.path(named.as_ref()))
                && flag.canonicalize().ok() != named.canonicalize().ok()
            {
                policy.warnings.push(format!(
                    "using {}, as a flag said, and not the policy's {}; pass --policy again to use that",
                    flag.display(),
                    named.display()
                ));
            }
        }
        Ok(policy)
    }

    pub fn with_files(self, source: &Source, given: &PolicyFiles, out: &Path) -> Result<Self> {
        let mut policy = self;
        // Times matter only against a deadline, and cannot be read without its zone.
        let zone = policy
            .with_sections()
            .find(|rules| rules.deadline.is_some())
            .and_then(|rules| rules.zone.clone());
        let read_roster =
            |path: Option<PathBuf>| path.map_or(Ok(Vec::new()), |path| roster::read(&path, zone.as_ref()));
        policy.roster = read_roster(given.roster.clone().or(source.path(source.top().roster.as_ref())))?;
        policy.own_roster = read_roster(source.own_path(|keys| &keys.roster))?;
        policy.require_known_spellings().map_err(|cause| source.error(&["roster"], cause))?;
        // An exam is each student's own, whatever the term's teams.
        if policy.is_typed || policy.own_roster.iter().any(|person| person.team.is_some()) {
            policy.roster.iter_mut().for_each(|person| person.team = None);
        }
        policy.require_small_teams()?;
        if let Some(path) = given.worksheet.clone().or(source.path(source.nearest(|keys| &keys.worksheet))) {
            let mut worksheet = read_worksheet(source, &path, zone.as_ref(), out)?;
            policy.warnings.append(&mut worksheet.warnings);
            policy.worksheet = Some(worksheet);
        }
        let named = given.marks.clone().or(source.path(source.nearest(|keys| &keys.marks)));
        // A server must outlast the deadline of an exam whose sheet is yet to come.
        let named = named.filter(|sheet| sheet.exists() || !policy.is_typed || source.copies.is_none());
        let is_shared = named.is_some() && source.is_shared(|keys| &keys.marks);
        policy.owns_marks = named.is_none();
        policy.marks_path = named.unwrap_or(out.join(marks_file::FILE));
        policy.marks_scope =
            marks_file::Scope { name: source.name.into(), all_names: source.all_names.into(), is_shared };
        policy.read_marks()?;
        Ok(policy)
    }

    pub fn read_marks(&mut self) -> Result<()> {
        let is_there = self.marks_path.exists() || !self.owns_marks;
        let read = if self.is_typed { typed_sheet::read } else { marks_file::read };
        let rows = is_there.then(|| read(&self.marks_path, &self.marks_scope)).transpose();
        self.marks = rows.context("cannot use the marks file")?.unwrap_or_default();
        Ok(())
    }

    /// The part that the TOML file itself holds.
    pub fn without_files(source: &Source) -> Result<Self> {
        // With no other deadline, work is due when it can no longer be handed in.
        let is_due_at_close = source.nearest(|keys| &keys.deadline).is_none();
        let written_deadline =
            source.nearest(|keys| if is_due_at_close { &keys.closes } else { &keys.deadline });
        let named_zone = source.nearest(|keys| &keys.time_zone).map(|name| TimeZone::get(name)).transpose();
        let named_zone = named_zone.map_err(|error| source.error(&["time_zone"], error))?;
        let zone = named_zone
            .or_else(|| clock::own_zone(&as_text(written_deadline.or(source.nearest(|keys| &keys.opens))?)));
        let due = |key: &[&str], value: &toml::Value| {
            clock::deadline(&as_text(value), zone.as_ref()).map_err(|cause| source.error(key, cause))
        };
        let extension = |(name, value): (&String, &toml::Value)| {
            let key = ["extensions", name.as_str()];
            Ok(Ruling::by(&source.place(&key), Decision::Extension(due(&key, value)?)).about(name))
        };
        // Finding a place parses the whole file.
        let excused_at = LazyCell::new(|| source.place(&["excused"]));
        let excused = |name: &String| Ok(Ruling::by(&excused_at, Decision::Excuse).about(name));
        let extensions = source.levels().flat_map(|keys| &keys.extensions).map(extension);
        let excuses = source.levels().flat_map(|keys| &keys.excused).map(excused);
        let serving = Serving::read(source, zone.as_ref())?;
        let deadline = written_deadline.map(|value| due(&["deadline"], value)).transpose()?;
        serving.require_order(deadline, source)?;
        Ok(Self {
            deadline,
            serving,
            late_penalty: source.nearest(|keys| &keys.late_penalty).copied(),
            late_cap: source.nearest(|keys| &keys.late_cap).copied(),
            team_size: source.nearest(|keys| &keys.team_size).copied().unwrap_or(2),
            rulings: extensions.chain(excuses).collect::<Result<_>>()?,
            leave_out: source.levels().flat_map(|keys| keys.leave_out.clone()).collect(),
            review: source.nearest(|keys| &keys.review).copied().unwrap_or_default(),
            presentation: source.nearest(|keys| &keys.presentation) == Some(&true),
            declaration: match source.nearest(|keys| &keys.declaration) {
                None | Some(toml::Value::Boolean(false)) => None,
                Some(toml::Value::Boolean(true)) => Some(String::new()),
                Some(toml::Value::String(words)) => Some(words.split_whitespace().join(" ")),
                Some(_) => {
                    return Err(source.error(&["declaration"], "write true, false, or its words in quotes"));
                }
            },
            zone,
            ..Self::default()
        })
    }

    /// `source` ends with the section's table. Its lists of names join the assignment's.
    pub fn add_section(&mut self, name: &str, source: &Source) -> Result<()> {
        let mut own = Self::without_files(source)?;
        source.require_deadline(&own)?;
        let is_new = |named: &NamedRuling| {
            !self
                .rulings
                .iter()
                .any(|known| known.student == named.student && known.ruling.decision == named.ruling.decision)
        };
        let rulings = std::mem::take(&mut own.rulings).into_iter().filter(is_new).collect_vec();
        self.rulings.extend(rulings);
        self.leave_out.append(&mut own.leave_out);
        self.sections.insert(plain(name), own);
        Ok(())
    }

    /// The deadline, the cost of lateness and what is asked, for a student of that section.
    pub fn of_section(&self, section: Option<&str>) -> &Self {
        section.and_then(|name| self.sections.get(&plain(name))).unwrap_or(self)
    }

    pub fn with_sections(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(self.sections.values())
    }

    /// A slip in an assignment's roster would make a new student, and leave the real one without their team or time.
    fn require_known_spellings(&self) -> Result<(), String> {
        let names =
            |people: &[Person]| people.iter().map(|person| plain(&person.name)).collect::<HashSet<_>>();
        let (of_term, of_assignment) = (names(&self.roster), names(&self.own_roster));
        let strangers =
            self.own_roster.iter().filter(|own| own.ids.is_empty() && !of_term.contains(&plain(&own.name)));
        let absent =
            self.roster.iter().filter(|known| !of_assignment.contains(&plain(&known.name))).collect_vec();
        match strangers
            .cartesian_product(absent)
            .find(|(own, known)| text::is_slip_of(&own.name, &known.name))
        {
            Some((own, known)) => Err(format!(
                "`{}` is not in the term's roster; did you mean `{}`? Mend the name, or add the student there",
                text::visible(&own.name),
                text::visible(&known.name)
            )),
            None => Ok(()),
        }
    }

    /// A column of sections, or of "individual", would otherwise give many students one mark.
    fn require_small_teams(&self) -> Result<()> {
        let teams = self.roster.iter().chain(&self.own_roster).flat_map(|person| &person.team);
        for (size, team) in teams.map(|team| text::slug(team)).sorted_unstable().dedup_with_count() {
            ensure!(
                size <= self.team_size,
                "the roster's team `{team}` has {size} members, who would share one mark; leave the cell empty for those who work alone, or set team_size = {size} in the policy"
            );
        }
        Ok(())
    }

    /// Each section's deadline and each later one that somebody has, in order.
    pub fn deadlines(&self) -> Vec<Timestamp> {
        let set = || self.with_sections().filter_map(|rules| rules.deadline);
        let Some(deadline) = set().min() else { return Vec::new() };
        let in_worksheet = self.worksheet.iter().flat_map(|sheet| &sheet.lines).map(|line| &line.person);
        let people = self.roster.iter().chain(&self.own_roster).chain(in_worksheet);
        let ruled = self.rulings.iter().filter_map(|named| named.ruling.extension());
        let extensions = people.filter_map(|person| person.extension).chain(ruled);
        let extensions = extensions.chain(self.extended_to.iter().copied());
        extensions.filter(|until| *until > deadline).chain(set()).sorted_unstable().dedup().collect()
    }

    /// Just after the last deadline or opening that has passed. It stands for `now`, and changes only when another passes.
    pub fn as_of(&self, now: Timestamp) -> Timestamp {
        let openings = self.with_sections().filter_map(|rules| rules.serving.opens);
        let last_passed = self.deadlines().into_iter().chain(openings).filter(|time| *time < now).max();
        last_passed.map_or(Timestamp::UNIX_EPOCH, |deadline| deadline + jiff::SignedDuration::from_nanos(1))
    }

    /// For some section.
    pub fn is_due(&self, now: Timestamp) -> bool {
        let deadline = self.with_sections().filter_map(|rules| rules.deadline).min();
        deadline.is_none_or(|deadline| deadline < now)
            && self.with_sections().any(|rules| rules.serving.has_opened(now))
    }

    pub fn leaves_out(&self, name: &str) -> bool {
        self.leave_out.iter().any(|listed| plain(listed) == plain(name))
    }

    pub fn days_late(&self, time: Timestamp, deadline: Timestamp) -> i64 {
        clock::days_late(time, deadline, &self.zone())
    }

    pub fn zone(&self) -> TimeZone {
        self.zone.clone().unwrap_or(TimeZone::UTC)
    }

    pub fn show(&self, moment: Timestamp) -> String {
        moment.to_zoned_datetime(self.zone()).strftime("%Y-%m-%d %H:%M:%S %:z").to_string()
    }
}

fn read_worksheet(source: &Source, path: &Path, zone: Option<&TimeZone>, out: &Path) -> Result<Worksheet> {
    let is_shared = source.is_shared(|keys| &keys.worksheet);
    let by_name = if is_shared { Wanted::IfThere(source.name) } else { Wanted::Only(source.name) };
    let wanted = source.nearest(|keys| &keys.column).map_or(by_name, |title| Wanted::Column(title));
    let is_it = |folder: &Path| {
        folder
            .join(WORKSHEET)
            .canonicalize()
            .is_ok_and(|own| path.canonicalize().is_ok_and(|path| path == own))
    };
    ensure!(
        !out.ancestors().take(if source.all_names.is_empty() { 1 } else { 2 }).any(is_it),
        "{} is where the file to upload is written; keep the platform's own worksheet elsewhere, or under another name",
        path.display()
    );
    let mut sheet = Worksheet::read(path, zone, wanted)?;
    sheet.recall(out)?;
    if is_shared && sheet.platform == Platform::Moodle {
        let cause = "Moodle has a worksheet for each assignment; name each in its [[assignment]]";
        return Err(source.error(&["worksheet"], cause));
    }
    Ok(sheet)
}
