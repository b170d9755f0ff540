//! Each author declares that the work is theirs. A declaration stands for the files that it names, and for no others.

use anyhow::Result;
use axum::Form;
use axum::extract::{Path, State};
use jiff::Timestamp;
use minijinja::value::Serde;
use minijinja::{Value, context};
use serde::{Deserialize, Serialize};

use super::forms::{Page, conflict, go_to, page_of, refused, ruling_of};
use crate::app::App;
use crate::http::{Access, Refusal, Route, Visit};
use crate::marks::{Enrolled, Given, Reader};
use crate::student::times::{exact, moment};
use crate::submissions::store::{self, Stored};
use base::digest;
use base::messages::Lang;
use gradebook::results::OwnMark;
use gradebook::review::{Reviews, Topic};
use gradebook::{Awaited, Counting, Decision};

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/assignments/{name}/declaration", Access::Student, show),
        Route::post("/assignments/{name}/declaration", Access::Student, agree),
    ]
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Agreed {
    /// A digest of the words and the files that the page showed.
    seen: String,
    agree: Option<String>,
}

/// Of one author's declaration.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Progress {
    Awaited,
    Agreed,
    /// It names other files.
    Outdated,
    /// Staff have it, as on paper.
    Recorded,
    Missed,
}

/// What an author is asked to agree to now.
struct Offer {
    words: String,
    files: Vec<Files>,
}

/// Those of one submission.
struct Files {
    digest: String,
    receipt: Option<String>,
    time: Option<Timestamp>,
}

impl Offer {
    fn to(student: &Enrolled, given: &Given, own: Option<&OwnMark>, lang: Lang) -> Result<Self> {
        let words = given.rules.declaration.clone().filter(|words| !words.is_empty());
        let words = words.unwrap_or_else(|| words!(lang, "declaration.words"));
        if !given.hides_results {
            let counted = own.and_then(|own| own.record.as_ref()).filter(|record| record.report.is_some());
            let files = counted.map(|own| Files {
                digest: own.whole_digest(),
                receipt: own.receipt.clone(),
                time: own.time.map(|time| time.at),
            });
            return Ok(Self { words, files: Vec::from_iter(files) });
        }
        // To name the one that counts would tell of the hidden cases, so it is for each that may.
        let all = student.app.db().read(|db| store::of_team(db, given.name(), &given.team))?;
        let most = if given.rules.serving.counts == Counting::Last { 1 } else { usize::MAX };
        let files_of = |Stored { receipt, .. }| Files {
            digest: receipt.digest,
            receipt: Some(receipt.id),
            time: Some(receipt.received),
        };
        Ok(Self { words, files: all.into_iter().rev().take(most).map(files_of).collect() })
    }

    fn digests(&self) -> Vec<String> {
        self.files.iter().map(|files| files.digest.clone()).collect()
    }

    fn seen(&self) -> String {
        digest::of_value(&(&self.words, self.digests()))
    }

    fn is_covered_by(&self, declared: &[String]) -> bool {
        self.files.iter().all(|files| declared.contains(&files.digest))
    }

    fn state_of(&self, person: &str, reviews: &Reviews) -> Progress {
        match reviews.ruling(person, Topic::Declaration).map(|(ruling, _)| ruling.decision) {
            Some(Decision::Declared { digests, .. }) if self.is_covered_by(&digests) => Progress::Agreed,
            Some(Decision::Declared { .. }) => Progress::Outdated,
            Some(Decision::Done(_)) => Progress::Recorded,
            Some(Decision::Missed(_)) => Progress::Missed,
            _ => Progress::Awaited,
        }
    }
}

/// For the macro `declaration`. It is none unless the rules ask for one.
pub fn card(student: &Enrolled, given: &Given, own: Option<&OwnMark>, lang: Lang) -> Result<Value> {
    if given.rules.declaration.is_none() {
        return Ok(Value::from(()));
    }
    let (offer, me) = (Offer::to(student, given, own, lang)?, &student.person.key);
    let is_awaited =
        given.hides_results || own.is_some_and(|own| own.mark.awaits.contains(&Awaited::Declaration));
    let files = offer.files.iter().map(|Files { digest, receipt, time }| {
        context! { digest, receipt => receipt.clone(), time => time.map(|time| moment(time, given.rules, lang)) }
    });
    given.read_journal(student, |reviews| {
        let author = |key: &String| {
            let person = student.current.live.everyone.get(key)?;
            let ruling = reviews.ruling(key, Topic::Declaration);
            let declared = ruling.and_then(|(ruling, entry)| match ruling.decision {
                Decision::Declared { words, digests } => Some(context! {
                    words, digests => Value::from_iter(digests), time => exact(entry.time, given.rules, lang),
                }),
                _ => None,
            });
            // What staff ruled of a teammate is that teammate's own.
            let state = Some(offer.state_of(key, reviews)).filter(|state| key == me || *state != Progress::Missed);
            let (name, id) = (&person.name, person.shown_id.clone());
            Some(context! { name, id, declared, state => Serde(state.unwrap_or(Progress::Awaited)) })
        };
        let state = offer.state_of(me, reviews);
        context! {
            address => format!("{}/declaration", page_of(given)),
            words => &offer.words,
            seen => offer.seen(),
            files => Value::from_iter(files),
            state => Serde(state),
            may_agree => is_awaited && !offer.files.is_empty() && given.live.is_some() && matches!(state, Progress::Awaited | Progress::Outdated),
            lacks_work => offer.files.is_empty() && given.live.is_some(),
            authors => Value::from_iter(given.team.iter().filter_map(author)),
        }
    })
}

fn page(student: &Enrolled, given: &Given, visit: &Visit, error: Option<String>) -> Page {
    given.rules.declaration.as_ref().ok_or_else(Refusal::not_found)?;
    let marks = student.marks(Reader::Student, visit.lang)?;
    let own = marks.of(given.name());
    let paths = own.iter().flat_map(|own| &own.record).flat_map(|record| record.files.keys());
    let values = context! {
        name => given.name(),
        back => page_of(given),
        card => card(student, given, own, visit.lang)?,
        paths => base::text::listed(paths),
        error,
    };
    visit.page(&student.app, "requests/declaration.html", values)
}

async fn show(State(app): State<App>, visit: Visit, Path(name): Path<String>) -> Page {
    let student = Enrolled::new(&app, &visit.account.key)?;
    page(&student, &student.given(&name)?, &visit, None)
}

fn save(student: &Enrolled, given: &Given, agreed: &Agreed, lang: Lang) -> Result<(), Refusal> {
    let (live, marks, key) = (given.unfrozen()?, student.marks(Reader::Student, lang)?, &student.person.key);
    let offer = Offer::to(student, given, marks.of(given.name()), lang)?;
    if offer.files.is_empty() || offer.seen() != agreed.seen {
        return Err(Refusal::conflict(say!("declaration.changed")));
    }
    agreed.agree.as_ref().ok_or_else(|| Refusal::bad_request(say!("declaration.not-ticked")))?;
    let declared = Decision::Declared { words: offer.words.clone(), digests: offer.digests() };
    Ok(student.app.journals.change(&live.folder, &student.person.name, |reviews| {
        match offer.state_of(key, reviews) {
            Progress::Agreed | Progress::Recorded => Ok(Vec::new()),
            Progress::Missed => Err(conflict(say!("declaration.missed"))),
            _ => Ok(ruling_of(key, Topic::Declaration, declared, "")),
        }
    })?)
}

async fn agree(
    State(app): State<App>,
    visit: Visit,
    Path(name): Path<String>,
    Form(agreed): Form<Agreed>,
) -> Page {
    let student = Enrolled::new(&app, &visit.account.key)?;
    let given = student.given(&name)?;
    given.rules.declaration.as_ref().ok_or_else(Refusal::not_found)?;
    match save(&student, &given, &agreed, visit.lang) {
        Ok(()) => go_to(&format!("{}#declaration", page_of(&given))),
        Err(refusal) => refused(&refusal, visit.lang, |why| page(&student, &given, &visit, why)),
    }
}
