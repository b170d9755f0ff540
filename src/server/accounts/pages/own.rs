//! One's own account: the password, and personal tokens.

use axum::Form;
use axum::extract::{Query, State};
use axum::response::{IntoResponse, Redirect, Response};
use itertools::Itertools;
use minijinja::{Value, context};
use serde::Deserialize;
use url::Url;

use super::again;
use crate::accounts::credentials::{self, Kind, Listed};
use crate::accounts::guesses::Source;
use crate::accounts::sessions::Session;
use crate::accounts::{Account, Role, account, passwords};
use crate::app::App;
use crate::git;
use crate::http::{Access, Client, Refusal, Route, Visit};
use base::text;

const MOST_TOKENS: usize = 20;
const LONGEST_LABEL: usize = 60;

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/account", Access::SignedIn, open),
        Route::post("/account/password", Access::SignedIn, change_password),
        Route::post("/account/tokens", Access::SignedIn, make_token),
        Route::post("/account/tokens/revoke", Access::SignedIn, revoke_token),
    ]
}

#[derive(Deserialize)]
struct Done {
    done: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Typed {
    current: String,
    password: String,
    label: String,
    token: String,
}

/// `news` is what the last form led to.
fn show(app: &App, visit: &Visit, news: Value) -> Result<Response, Refusal> {
    let current = app.current();
    let view = |Listed { id, label, created, used }| {
        context! { id, label, created => current.show(created), used => used.map(|used| current.show(used)) }
    };
    let tokens = app.db().read(|db| credentials::list(db, Kind::Token, &visit.account.key))?;
    let values = context! {
        tokens => Value::from_iter(tokens.into_iter().map(view)),
        shortest => passwords::SHORTEST,
        longest_label => LONGEST_LABEL,
        has_password => app.db().read(|db| account::password_of(db, &visit.account.key))?.is_some(),
        news,
    };
    visit.page(app, "accounts/account.html", values)
}

async fn open(
    State(app): State<App>,
    visit: Visit,
    Query(Done { done }): Query<Done>,
) -> Result<Response, Refusal> {
    show(&app, &visit, context! { done })
}

async fn change_password(
    State(app): State<App>,
    client: Client,
    session: Session,
    Form(typed): Form<Typed>,
) -> Result<Response, Refusal> {
    passwords::require_private(client)?;
    let visit = &session.visit;
    match replace_password(&app, &session, &typed).await {
        Ok(()) => Ok(Redirect::to("/account?done=password#password").into_response()),
        Err(refusal) => {
            again(refusal, visit.lang, |password_error| show(&app, visit, context! { password_error }))
        }
    }
}

/// Tokens stay, or git would stop working on every computer of theirs.
async fn replace_password(app: &App, session: &Session, typed: &Typed) -> Result<(), Refusal> {
    let (owner, wrong) = (&session.visit.account, || Refusal::bad_request(say!("account.wrong-password")));
    passwords::require_strong(&typed.password, owner)?;
    let stored = app.db().read(|db| account::password_of(db, &owner.key))?;
    let turn = app.passwords.turn(Source::Known(session.secret.clone())).await?;
    if !turn.is_right(&owner.key, &typed.current, stored.as_deref())? {
        return Err(wrong());
    }
    let hash = turn.hash(&typed.password)?;
    Ok(app.db().write(|db| {
        // A reset may have come in between.
        if account::password_of(db, &owner.key)? != stored {
            return Err(wrong().into_error());
        }
        account::set_password(db, &owner.key, Some(&hash))?;
        credentials::remove_other_sessions(db, &owner.key, &session.secret)?;
        credentials::remove_all(db, &[Kind::Invitation], &owner.key)
    })?)
}

/// The answer is the page itself, since the token is kept nowhere.
async fn make_token(
    State(app): State<App>,
    session: Session,
    Form(typed): Form<Typed>,
) -> Result<Response, Refusal> {
    let (visit, label) = (&session.visit, typed.label.split_whitespace().join(" "));
    match new_token(&app, &session, &label) {
        Ok(token) => {
            crate::log::note(format_args!("{} made a token", visit.account.key));
            show(&app, visit, context! { made => lines_with(&app, &visit.account, &token) })
        }
        Err(refusal) => {
            again(refusal, visit.lang, |token_error| show(&app, visit, context! { token_error, label }))
        }
    }
}

fn new_token(app: &App, session: &Session, label: &str) -> Result<String, Refusal> {
    if label.is_empty() || label.chars().count() > LONGEST_LABEL || text::visible(label) != label {
        return Err(Refusal::bad_request(say!("account.bad-label", most = LONGEST_LABEL)));
    }
    Ok(app.db().write(|db| {
        // A reset that came in between must leave no token behind.
        let owner = credentials::account_of(db, Kind::Session, &session.secret)?;
        let owner = owner.ok_or_else(|| Refusal::conflict(say!("account.needs-session")).into_error())?;
        let tokens = credentials::list(db, Kind::Token, &owner.key)?;
        let objection = match () {
            () if tokens.iter().any(|token| token.label == label) => say!("account.same-label"),
            () if tokens.len() >= MOST_TOKENS => say!("account.too-many-tokens", most = MOST_TOKENS),
            () => return credentials::create(db, Kind::Token, &owner.key, label, None),
        };
        Err(Refusal::conflict(objection).into_error())
    })?)
}

/// A new token, and the commands that use it.
fn lines_with(app: &App, owner: &Account, token: &str) -> Value {
    let with_token = |address: String| {
        let mut url = Url::parse(&address).ok()?;
        url.set_username(&owner.login).and_then(|()| url.set_password(Some(token))).ok()?;
        Some(text::shell_word(url.as_str()))
    };
    let repository = match owner.role {
        Role::Student => Some(git::clone_url(app, &owner.key)),
        Role::Teacher => Some(app.link("/git/course.git")),
        Role::Assistant => None,
    };
    context! { token, repository => repository.and_then(with_token) }
}

async fn revoke_token(
    State(app): State<App>,
    session: Session,
    Form(typed): Form<Typed>,
) -> Result<Redirect, Refusal> {
    app.db().write(|db| credentials::revoke(db, Kind::Token, &session.visit.account.key, &typed.token))?;
    crate::log::note(format_args!("{} revoked a token", session.visit.account.key));
    Ok(Redirect::to("/account?done=revoked#tokens"))
}
