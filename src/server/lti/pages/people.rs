//! The people about whom the teacher has to decide: who they are, and whether they stay.

use anyhow::Result;
use axum::Form;
use axum::extract::State;
use axum::response::Redirect;
use itertools::Itertools;
use minijinja::value::Serde;
use minijinja::{Value, context};
use serde::Deserialize;

use super::to_overview;
use crate::accounts::account::Entry;
use crate::accounts::sessions::Session;
use crate::accounts::{Role, finding};
use crate::app::App;
use crate::http::Refusal;
use crate::lti::courses::Course;
use crate::lti::erased;
use crate::lti::matching::{Fit, Matcher};
use crate::lti::members::{self, Known};
use crate::lti::settling::{self, Settling};
use crate::secret;
use base::text;

const MOST_SHOWN: usize = 40;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Decision {
    action: String,
    issuer: String,
    subject: String,
    /// The id or name of an account.
    person: String,
    /// What the page showed: the key of their account, or a digest of the suggestions.
    seen: String,
}

/// `None` for someone of whom there is nothing to decide.
fn question(known: &Known, account: Option<&Entry>) -> Option<&'static str> {
    let (is_listed, learns) = (known.member.is_listed, known.member.role == Some(Role::Student));
    match account {
        None if known.account.is_none() && is_listed && learns => Some("unsure"),
        Some(entry) if entry.is_active && (!is_listed || known.member.role.is_none()) => Some("unlisted"),
        Some(entry) if !entry.is_active && is_listed && learns => Some("out"),
        _ => None,
    }
}

/// Students alone, since a learner may have typed the id of one of the staff as their own.
fn candidates<'m>(matcher: &'m Matcher, known: &Known) -> Vec<&'m Entry> {
    let fitting = match matcher.fit(&known.member) {
        Fit::One(entry) => vec![entry],
        Fit::Unsure(several) => several,
        Fit::Nobody => Vec::new(),
    };
    fitting.into_iter().filter(|entry| entry.is_student()).collect()
}

/// Those who can only be one student, whom nobody else could be. Each comes with that student's key.
fn suggestions<'k>(matcher: &Matcher, people: &'k [Known]) -> Vec<(&'k Known, String)> {
    let unsure = people.iter().filter(|known| question(known, None) == Some("unsure"));
    let unsure = unsure.map(|known| (known, candidates(matcher, known))).collect_vec();
    let wanted_by = unsure.iter().flat_map(|(_, all)| all).counts_by(|entry| &entry.account.key);
    let is_plain = |entry: &Entry| {
        let key = &entry.account.key;
        entry.is_active && wanted_by[key] == 1 && !matcher.taken.contains(key)
    };
    let plain = unsure.iter().filter(|(_, all)| matches!(all[..], [only] if is_plain(only)));
    plain.map(|(known, all)| (*known, all[0].account.key.clone())).collect()
}

fn digest_of(suggestions: &[(&Known, String)]) -> String {
    secret::digest(&format!(
        "{:?}",
        suggestions.iter().map(|(known, key)| (&known.member.subject, key)).collect_vec()
    ))
}

/// For each issuer: those with a question, or else those whom the teacher searched for.
pub fn part(app: &App, courses: &[Course], searched: &str) -> Result<Value> {
    let words = text::slug(searched);
    let of_issuer = |issuer: &String| {
        let people = app.db().read(|db| members::known(db, issuer, None))?;
        let matcher = app.db().read(|db| Matcher::new(db, issuer, &people))?;
        let account_of = |known: &Known| matcher.accounts.get(known.account.as_ref()?);
        let is_shown = |known: &&Known| match words.is_empty() {
            true => question(known, account_of(known)).is_some(),
            false => [&known.member.name]
                .into_iter()
                .chain(known.member.ids())
                .any(|own| text::slug(own).contains(&words)),
        };
        let view = |known: &Known| {
            let others = if known.account.is_none() { candidates(&matcher, known) } else { Vec::new() };
            let was_erased = app.db().read(|db| erased::has(db, issuer, &known.member.subject))?;
            Ok(context! {
                was_erased,
                subject => &known.member.subject,
                name => known.member.shown_name(),
                ids => known.member.ids().join(" · "),
                question => question(known, account_of(known)),
                seen => known.account.as_deref().unwrap_or_default(),
                account => Serde(account_of(known).map(|entry| &entry.account)),
                has_joined => known.account == Some(settling::key_of(issuer, &known.member.subject)),
                candidates => Value::from_iter(others.iter().map(|entry| Value::from(Serde(&entry.account)))),
            })
        };
        let shown = people
            .iter()
            .filter(is_shown)
            .sorted_by_cached_key(|known| text::slug(&known.member.name))
            .collect_vec();
        let students = matcher.accounts.values().filter(|entry| entry.is_active && entry.is_student());
        let (linked, apart): (Vec<_>, Vec<_>) =
            students.partition(|entry| matcher.taken.contains(&entry.account.key));
        let suggestions = suggestions(&matcher, &people);
        Ok(context! {
            issuer,
            linked => linked.len(),
            apart => apart.len(),
            apart_names => text::listed(apart.iter().map(|entry| &entry.account.name).sorted()),
            rows => Value::from_iter(shown.iter().copied().take(MOST_SHOWN).map(view).collect::<Result<Vec<_>>>()?),
            more => shown.len().saturating_sub(MOST_SHOWN),
            suggested => suggestions.len(),
            seen => digest_of(&suggestions),
        })
    };
    Ok(Value::from_iter(
        courses.iter().map(|course| &course.issuer).unique().map(of_issuer).collect::<Result<Vec<_>>>()?,
    ))
}

pub async fn decide(
    State(app): State<App>,
    _: Session,
    Form(decision): Form<Decision>,
) -> Result<Redirect, Refusal> {
    settling::settle(&app, &decision.issuer, |settling| carry_out(settling, &decision))?;
    app.books.catch_up_within(std::time::Duration::from_secs(5));
    Ok(to_overview("saved"))
}

fn carry_out(settling: &mut Settling, decision: &Decision) -> Result<()> {
    let (people, stale) = (settling.people.clone(), || Refusal::conflict(say!("staff.stale")).into_error());
    if decision.action == "all" {
        let all = suggestions(&settling.matcher, &people);
        if digest_of(&all) != decision.seen {
            return Err(stale());
        }
        return all.iter().try_for_each(|(known, key)| settling.bind(known, key, Some(Role::Student)));
    }
    let is_as_seen = |known: &&Known| known.account.as_deref().unwrap_or_default() == decision.seen;
    let known = people
        .iter()
        .find(|known| known.member.subject == decision.subject)
        .filter(is_as_seen)
        .ok_or_else(stale)?;
    let student = settling.matcher.accounts.get(&decision.seen).filter(|entry| entry.is_student()).cloned();
    match (&*decision.action, student) {
        ("same", _) => {
            let all = settling.matcher.accounts.values().cloned().collect_vec();
            let unknown =
                || Refusal::bad_request(say!("lti.nobody", name = text::brief(&decision.person, 80)));
            let Ok(Some(found)) = finding::called(&all, &decision.person) else {
                return Err(unknown().into_error());
            };
            if found.account.role == Role::Teacher && known.member.role != Some(Role::Teacher) {
                return Err(Refusal::bad_request(say!("lti.no-teacher")).into_error());
            }
            let both_learn = found.is_student() && known.member.role == Some(Role::Student);
            settling.bind(known, &found.account.key, both_learn.then_some(Role::Student))
        }
        ("assistant", _) => settling.make_assistant(known),
        ("new", _) => {
            let key = settling.join(known);
            settling.bind(known, &key, Some(Role::Student))
        }
        ("remove", Some(student)) => settling.remove(&student.account.key).then_some(()).ok_or_else(stale),
        ("back", Some(student)) => {
            settling.take_back(&student);
            Ok(())
        }
        _ => Err(stale()),
    }
}
