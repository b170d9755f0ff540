//! The thread that sends letters, one at a time.

use std::time::Duration;

use anyhow::{Context, Result};
use jiff::{SignedDuration, Timestamp};

use super::letters::{self, Kind, Letter};
use super::relay::{self, Relay, Words};
use super::reviews::{self, Readiness, Watch};
use crate::accounts::account::{self, Entry};
use crate::accounts::{credentials, inviting};
use crate::app::App;
use crate::log;
use base::messages::Message;
use base::text;

const TICK: Duration = Duration::from_millis(500);
const AFTER_OUR_FAULT: Duration = Duration::from_secs(30);
const WHILE_WITHHELD: SignedDuration = SignedDuration::from_mins(10);
const RESET_MINUTES: i64 = 60;
/// The wait doubles from 2 seconds to about an hour, so these take three days.
const MOST_TRIES: u32 = 75;
const MOST_DOUBLINGS: u32 = 11;

pub fn keep(app: &App, relay: &Relay, since: Timestamp) {
    let mut watch = Watch::since(since);
    while !app.stopping.is_cancelled() {
        // A damaged journal must not hold up a reset.
        let (looked, sent) = (watch.look(app), send_due(app, relay));
        let outcome = looked.and(sent).inspect_err(|error| log::trouble("sending mail", error));
        std::thread::sleep(if outcome.is_ok() { TICK } else { AFTER_OUR_FAULT });
    }
}

/// It pauses at the first failure, since the host may be down.
fn send_due(app: &App, relay: &Relay) -> Result<()> {
    while let Some(letter) = app.db().read(letters::next)?.filter(|_| !app.stopping.is_cancelled()) {
        let Err(error) = deal_with(app, relay, &letter) else { continue };
        let (trouble, now) = (text::brief(error.to_string(), 300), Timestamp::now());
        let is_too_late =
            letter.kind == Kind::Forgotten && letter.created + SignedDuration::from_hours(1) < now;
        let is_over = relay::is_refusal(&error) || is_too_late || letter.failures + 1 >= MOST_TRIES;
        let wait = SignedDuration::from_secs(2 << letter.failures.min(MOST_DOUBLINGS));
        log::note(format_args!("error: cannot mail {}: {trouble}", letter.account));
        return app
            .db()
            .write(|db| letters::settle(db, letter.id, (!is_over).then(|| now + wait), Some(&trouble)));
    }
    Ok(())
}

fn deal_with(app: &App, relay: &Relay, letter: &Letter) -> Result<()> {
    let remove = || app.db().write_quickly(|db| letters::remove(db, letter.id));
    let settle = |due| app.db().write(|db| letters::settle(db, letter.id, due, None));
    let person = app.db().read(|db| account::active(db, &letter.account))?;
    // The teacher's page lists those who have no address.
    let Some((address, person)) = person.and_then(|person| Some((super::address_of(&person)?, person)))
    else {
        return remove();
    };
    let send = |subject: Message, body: Message| {
        let chosen = person.account.lang.or(letter.lang);
        let lang = chosen.unwrap_or_else(|| app.current().edition.lang);
        let greeting = say!("mail.greeting", name = text::visible(&person.account.name)).words(lang);
        let words =
            Words { subject: subject.words(lang), body: format!("{greeting}\n\n{}\n", body.words(lang)) };
        relay.send(&person.account.name, address.clone(), words)
    };
    if letter.kind != Kind::Review {
        return send_link(app, letter, &person, send).and_then(|()| settle(None));
    }
    match reviews::readiness(app, &letter.account, &letter.assignment)? {
        Readiness::Unfinished => remove(),
        Readiness::Withheld => settle(Some(Timestamp::now() + WHILE_WITHHELD)),
        Readiness::Ready => {
            let (assignment, mut link) = (&letter.assignment, app.url.clone());
            link.set_path(&format!("/assignments/{assignment}/review"));
            let subject = say!("mail.review-subject", assignment = assignment);
            send(subject, say!("mail.review", assignment = assignment, link = link.as_str()))
                .and_then(|()| settle(None))
        }
    }
}

/// The link is made now, and ended if it cannot be sent. So its secret is never stored.
fn send_link(
    app: &App,
    letter: &Letter,
    person: &Entry,
    send: impl FnOnce(Message, Message) -> Result<()>,
) -> Result<()> {
    let (kind, days, id) = (credentials::Kind::Invitation, inviting::days_for(person), &person.account.login);
    let minutes = if letter.kind == Kind::Forgotten { RESET_MINUTES } else { days * 24 * 60 };
    let lifetime = Some(SignedDuration::from_mins(minutes));
    let secret = app.db().write(|db| credentials::create(db, kind, &person.account.key, "", lifetime))?;
    let (link, site) = (app.link(&format!("/invitations/{secret}")), app.url.host_str().context("no host")?);
    let sent = match letter.kind {
        Kind::Forgotten => send(
            say!("mail.reset-subject", site = site),
            say!("mail.reset", link = link, id = id, minutes = minutes),
        ),
        _ => send(
            say!("mail.invitation-subject", site = site),
            say!("mail.invitation", link = link, id = id, days = days),
        ),
    };
    if sent.is_err() {
        app.db().write(|db| credentials::remove(db, kind, &secret))?;
    }
    sent
}
