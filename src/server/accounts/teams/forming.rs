//! Proposing, answering, leaving and dissolving. The caller holds [`crate::teams::Teams::one_at_a_time`], from before
//! it looked at anyone's team.

use anyhow::Result;
use itertools::Itertools;

use super::history::{self, Change, Kind};
use super::proposals::{self, Member, Proposal};
use super::{called, rules};
use crate::accounts::finding::{self, id_form};
use crate::app::App;
use crate::http::Refusal;
use crate::log;
use crate::marks::{Enrolled, Given};
use base::text;

const LONGEST_ID: usize = 100;

/// The answer is the same whether or not anyone has these ids.
pub fn propose(student: &Enrolled, given: &Given, ids: &str) -> Result<(), Refusal> {
    let (app, name, key) = (&student.app, given.name(), &student.person.key);
    rules::require_free(student, given)?;
    let earlier = app.db().read(|db| proposals::with(db, name, key))?;
    if earlier.iter().any(|proposal| proposal.proposer == *key) {
        return Err(Refusal::conflict(say!("teaming.one-at-a-time")));
    }
    let teammate = |own: &String| Member {
        typed: called(&student.current, own).1,
        key: Some(own.clone()),
        has_agreed: own == key,
    };
    let members = given.team.iter().map(teammate).chain(newcomers(student, given, ids)?).collect();
    let new = Proposal { id: String::new(), proposer: key.clone(), members };
    let is_same = |other: &&Proposal| other.keys() == new.keys() && other.members.len() == new.members.len();
    // Two who ask each other have both agreed.
    if let Some(same) =
        earlier.iter().filter(|other| other.members.iter().all(|own| own.key.is_some())).find(is_same)
    {
        return accept(student, given, same);
    }
    rules::require_fit(student, given, std::slice::from_ref(key), &new.keys())?;
    Ok(app.db().write(|db| Proposal::save(db, name, key, &new.members))?)
}

fn newcomers(student: &Enrolled, given: &Given, ids: &str) -> Result<Vec<Member>, Refusal> {
    let (db, most) = (student.app.db(), given.rules.team_size);
    let typed =
        ids.split([',', ';', ' ', '\t', '\n']).filter(|id| !id.is_empty()).unique_by(|id| id_form(id));
    let typed = typed.take(most.saturating_add(1)).collect_vec();
    if typed.is_empty() || typed.iter().any(|id| id.len() > LONGEST_ID || text::visible(id) != *id) {
        return Err(Refusal::bad_request(say!("teaming.no-id")));
    }
    if given.team.len() + typed.len() > most {
        return Err(Refusal::bad_request(say!("teaming.too-large", most = most)));
    }
    let declines = db.read(|db| proposals::declines(db, given.name(), &student.person.key))?;
    let newcomer = |id: &str| {
        if declines.iter().any(|decline| id_form(&decline.typed) == id_form(id)) {
            return Err(Refusal::conflict(say!("teaming.declined", id = id)));
        }
        let found = db.read(|db| finding::by_id(db, id))?.filter(|entry| entry.is_student());
        // Another id of someone who has declined reaches nobody.
        let key =
            found.map(|entry| entry.account.key).filter(|key| declines.iter().all(|own| own.key != *key));
        match key {
            Some(key) if given.team.contains(&key) => {
                Err(Refusal::bad_request(say!("teaming.is-member", id = id)))
            }
            key => Ok(Member { typed: id.into(), key, has_agreed: false }),
        }
    };
    typed.into_iter().map(newcomer).collect()
}

/// The last to agree forms the team.
pub fn accept(student: &Enrolled, given: &Given, proposal: &Proposal) -> Result<(), Refusal> {
    let (app, key, team) = (&student.app, &student.person.key, proposal.keys());
    let agrees = |member: &&Member| member.has_agreed || member.key.as_ref() == Some(key);
    let agreed = proposal.members.iter().filter(agrees).filter_map(|member| member.key.clone()).collect_vec();
    let live = given.live.ok_or_else(Refusal::not_found)?;
    let before: Vec<_> = agreed.iter().map(|key| app.teams.of(&student.current, live, key)).try_collect()?;
    let _no_work_arrives = app.turns.of_all(&before);
    rules::require_fit(student, given, &agreed, &team)?;
    if agreed.len() < proposal.members.len() {
        return Ok(app.db().write(|db| proposal.agree(db, key))?);
    }
    let change = Change { kind: Kind::Formed, author: &student.person.name, members: &team, reason: "" };
    Ok(apply(app, given.name(), &change, team.clone())?)
}

pub fn leave(student: &Enrolled, given: &Given) -> Result<(), Refusal> {
    rules::require_free(student, given)?;
    if rules::is_closed_for_a_teammate(student, given)? {
        return Err(Refusal::forbidden(say!("teaming.closed")));
    }
    if given.team.len() == 1 {
        return Ok(());
    }
    let staying = given.team.iter().filter(|key| **key != student.person.key).cloned().collect();
    let change = Change { kind: Kind::Left, author: &student.person.name, members: &given.team, reason: "" };
    let _no_work_arrives = student.app.turns.of_all(std::slice::from_ref(&given.team));
    Ok(apply(&student.app, given.name(), &change, staying)?)
}

pub fn dissolve(app: &App, assignment: &str, team: &[String], author: &str, reason: &str) -> Result<()> {
    let _no_work_arrives = app.turns.of_all(&[team.to_vec()]);
    apply(app, assignment, &Change { kind: Kind::Dissolved, author, members: team, reason }, Vec::new())
}

/// Of the change's members, only those of `team` are in a team afterwards. No submission is touched.
fn apply(app: &App, assignment: &str, change: &Change, team: Vec<String>) -> Result<()> {
    // First, so that no agreement outlives the team that it was given in, whatever fails next.
    app.db().write(|db| proposals::forget_agreed(db, assignment, change.members))?;
    let changed = app.teams.change(assignment, |formed| {
        formed.iter_mut().for_each(|other| other.retain(|key| !change.members.contains(key)));
        formed.push(team);
        formed.retain(|team| team.len() > 1);
    });
    app.books.touch();
    changed?;
    // The team has changed, so nothing that fails now may read as a refusal.
    if let Err(error) = app.db().write(|db| history::note(db, assignment, change)) {
        log::trouble("noting a change of teams", &error);
    }
    Ok(())
}
