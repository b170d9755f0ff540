//! Whether two accounts can be merged, and what would come of it.

use anyhow::Result;
use itertools::Itertools;
use serde::Serialize;

use crate::accounts::account::{self, Entry};
use crate::accounts::finding::{self, id_form};
use crate::app::App;
use crate::http::Refusal;
use crate::submissions::store;
use base::{digest, text};
use gradebook::Merges;
use gradebook::results::LiveAssignment;
use gradebook::review::{Reviews, SubjectPath, Topic};

#[derive(Serialize)]
pub struct Pair {
    pub staying: Entry,
    pub going: Entry,
}

/// Each array has the one that stays, and then the one that goes.
#[derive(Serialize)]
pub struct Assignment {
    name: String,
    submissions: [usize; 2],
    /// How many matters staff have decided for each.
    decisions: [usize; 2],
    teammates: Vec<String>,
    /// Something was decided for both.
    has_clash: bool,
}

#[derive(Serialize)]
pub struct Preview {
    pub pair: Pair,
    assignments: Vec<Assignment>,
}

/// Someone who has left the roster is found by their login.
fn find(all: &[Entry], typed: &str) -> Result<Entry, Refusal> {
    let unknown = || Refusal::bad_request(say!("merge.unknown", id = text::visible(typed)));
    let has_left = |entry: &&Entry| entry.is_student() && id_form(&entry.account.login) == id_form(typed);
    let present = finding::called(all, typed).map_err(|_| unknown())?;
    present.or_else(|| all.iter().filter(has_left).exactly_one().ok()).cloned().ok_or_else(unknown)
}

impl Pair {
    fn find(app: &App, staying: &str, going: &str) -> Result<Self, Refusal> {
        let (mut all, merges) = (app.db().read(account::all)?, Merges::load(&app.folder.out)?);
        all.retain(|entry| merges.current(&entry.account.key) == entry.account.key);
        let (staying, going) = (find(&all, staying)?, find(&all, going)?);
        let (one, other) = (&staying.account, &going.account);
        let objection = match () {
            () if one.key == other.key => say!("merge.same"),
            () if one.role != other.role || one.sections != other.sections => say!("merge.other-rights"),
            () if !staying.is_active => say!("merge.has-left", name = one.name),
            () if app.current().edition.term.is_frozen() => say!("merge.frozen"),
            () => return Ok(Self { staying, going }),
        };
        Err(Refusal::conflict(objection))
    }

    fn keys(&self) -> [&String; 2] {
        [&self.staying.account.key, &self.going.account.key]
    }
}

/// For their review and for each topic, whether some word stands.
fn decided(reviews: &Reviews, key: &str) -> Vec<bool> {
    let subjects = Topic::ALL.into_iter().map(|topic| topic.of(key)).chain([SubjectPath::score(key)]);
    subjects.map(|subject| !reviews.in_force(&subject).is_empty()).collect()
}

/// Two teams must not come to share their work through one person.
fn teammates(app: &App, live: &LiveAssignment, pair: &Pair) -> Result<Vec<String>, Refusal> {
    let (current, mut teams) = (app.current(), Vec::new());
    for key in pair.keys() {
        let mut team = app.teams.of(&current, live, key)?;
        team.retain(|member| !pair.keys().contains(&member));
        teams.extend(Some(team).filter(|team| !team.is_empty()));
    }
    if !teams.iter().all_equal() {
        return Err(Refusal::conflict(say!("merge.two-teams", assignment = live.folder.name)));
    }
    Ok(teams.pop().unwrap_or_default().iter().map(|key| current.register.recall(key).name).collect())
}

impl Preview {
    pub fn of(app: &App, staying: &str, going: &str) -> Result<Self, Refusal> {
        let (pair, current, mut assignments) = (Pair::find(app, staying, going)?, app.current(), Vec::new());
        for live in &current.live.assignments {
            let (name, keys) = (live.folder.name.clone(), pair.keys());
            let sent_by = |key| app.db().read(|db| store::of_team(db, &name, std::slice::from_ref(key)));
            let submissions = [sent_by(keys[0])?.len(), sent_by(keys[1])?.len()];
            let decided =
                app.journals.read(&live.folder, |reviews| Ok(keys.map(|key| decided(reviews, key))))?;
            let has_clash = decided[0].iter().zip(&decided[1]).any(|(one, other)| *one && *other);
            let decisions = decided.map(|all| all.into_iter().filter(|is_decided| *is_decided).count());
            let teammates = teammates(app, live, &pair)?;
            if submissions != [0, 0] || decisions != [0, 0] || !teammates.is_empty() {
                assignments.push(Assignment { name, submissions, decisions, teammates, has_clash });
            }
        }
        Ok(Self { pair, assignments })
    }

    /// What the form says that the teacher saw.
    pub fn version(&self) -> String {
        digest::of_value(self)
    }
}
