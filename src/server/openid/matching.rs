//! Whose account someone from the provider has. Nobody gets a new one.

use anyhow::Result;
use itertools::Itertools;
use rusqlite::Connection;
use serde_json::Value;

use super::provider::{Identified, Provider};
use crate::accounts::account::{self, Entry};
use crate::accounts::finding::id_form;
use crate::accounts::identities;
use crate::app::Current;
use crate::http::Refusal;
use crate::log;
use base::text;

/// The ids that the provider vouches for in one set of claims.
fn vouched_ids(claims: &Value, named: Option<&str>) -> Vec<String> {
    let email =
        claims["email"].as_str().filter(|email| claims["email_verified"] == true && email.contains('@'));
    let named = named.filter(|name| *name != "email").and_then(|name| match &claims[name] {
        Value::String(id) => Some(id.clone()),
        Value::Number(id) => Some(id.to_string()),
        _ => None,
    });
    email.into_iter().chain(named.as_deref()).map(id_form).filter(|id| !id.is_empty()).collect()
}

/// A login that was made from a name is none of these.
fn ids_of(entry: &Entry, current: &Current) -> Vec<String> {
    match current.students.get(&entry.account.key) {
        Some(student) => student.ids.iter().map(|id| id_form(id)).collect(),
        None => entry.ids.iter().filter(|id| id.contains('@')).cloned().collect(),
    }
}

/// Returns its key. From the first match on, only the subject counts.
pub fn account_for(
    db: &Connection,
    current: &Current,
    provider: &Provider,
    person: &Identified,
) -> Result<String> {
    let (issuer, name) = (provider.issuer(), &provider.name);
    if let Some(known) = identities::account_of(db, issuer, &person.subject)? {
        return Ok(known.account.key);
    }
    let ids = person.claims.iter().flat_map(|claims| vouched_ids(claims, provider.claim.as_deref()));
    let (ids, mut fitting) = (ids.unique().collect_vec(), account::all(db)?);
    fitting.retain(|entry| entry.is_active && ids_of(entry, current).iter().any(|id| ids.contains(id)));
    let shown = text::visible(ids.join(", "));
    let objection = match &fitting[..] {
        [] if ids.is_empty() => say!("openid.unverified", name = name),
        [] => say!("openid.stranger", ids = shown),
        // An address may have passed to someone else.
        [only] if identities::accounts_at(db, issuer)?.contains(&only.account.key) => {
            say!("openid.taken", name = name)
        }
        [Entry { account, .. }] => {
            identities::bind(db, issuer, &person.subject, &account.key)?;
            log::note(format_args!("{} signs in by OpenID Connect from now on", account.key));
            return Ok(account.key.clone());
        }
        _ => say!("openid.several", ids = shown),
    };
    Err(Refusal::forbidden(objection).into_error())
}
