//! Calling a platform's services: with an access token, and page after page.

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::{Value, json};

use super::calling::{Call, Failure, Reply};
use super::keys;
use super::platforms::Platform;
use crate::app::App;
use crate::secret;
use base::parallel::lock;

pub const ITEMS: &str = "https://purl.imsglobal.org/spec/lti-ags/scope/lineitem";
pub const READ_ITEMS: &str = "https://purl.imsglobal.org/spec/lti-ags/scope/lineitem.readonly";
pub const SCORES: &str = "https://purl.imsglobal.org/spec/lti-ags/scope/score";
pub const MEMBERS: &str = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly";
const LONGEST_TOKEN_LIFE: u64 = 3600;
const MOST_PAGES: usize = 2000;
const LONGEST_LISTING: Duration = Duration::from_secs(600);

/// By platform and scope, with when each is given up.
#[derive(Default)]
pub struct AccessTokens(Mutex<HashMap<(String, String), (String, Instant)>>);

pub struct Service<'s> {
    pub app: &'s App,
    pub platform: &'s Platform,
    pub scope: &'s str,
}

#[derive(Deserialize)]
struct Granted {
    access_token: String,
    #[serde(default)]
    expires_in: Value,
}

impl Service<'_> {
    /// A token that is refused is replaced once.
    pub fn call(&self, call: Call) -> Result<Reply, Failure> {
        let reach = self.platform.reach();
        reach.admit(call.url)?;
        let send = |token: String| self.app.lti.caller().call(&reach, Call { bearer: Some(&token), ..call });
        let known = lock(&self.app.lti.access_tokens.0).get(&self.name()).cloned();
        match known.filter(|(_, until)| Instant::now() < *until).map(|(token, _)| send(token)) {
            None | Some(Err(Failure { status: Some(401), .. })) => send(self.new_token()?),
            Some(answer) => answer,
        }
    }

    /// Hands each page to `take`. It fails unless the list comes to its end.
    pub fn list(
        &self,
        first: &str,
        accept: &str,
        mut take: impl FnMut(&Reply) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let (mut next, mut seen, began) = (Some(first.to_owned()), HashSet::new(), Instant::now());
        while let Some(url) = next {
            let is_too_long = seen.len() >= MOST_PAGES || began.elapsed() > LONGEST_LISTING;
            if is_too_long || !seen.insert(url.clone()) {
                return Err(say!("lti.endless").into());
            }
            let page = self.call(Call::get(&url, accept))?;
            take(&page)?;
            next = page.next;
        }
        Ok(())
    }

    fn name(&self) -> (String, String) {
        (self.platform.id(), self.scope.into())
    }

    fn new_token(&self) -> Result<String, Failure> {
        let Self { app, platform, scope } = self;
        let (url, client) = (platform.token_url.0.as_str(), &platform.client_id);
        let audience = platform.audience.as_deref().unwrap_or(url);
        let claims = json!({"iss": client, "sub": client, "aud": audience, "jti": secret::new()?});
        let form = url::form_urlencoded::Serializer::new(String::new())
            .append_pair("grant_type", "client_credentials")
            .append_pair("client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer")
            .append_pair("client_assertion", &keys::sign(app.db(), claims)?)
            .append_pair("scope", scope)
            .finish();
        let reply = app
            .lti
            .caller()
            .call(&platform.reach(), Call::post(url, "application/x-www-form-urlencoded", &form));
        // Its status says nothing of the request that the token was for.
        let without_token = |failure: Failure| Failure {
            status: None,
            message: say!("lti.no-token").then(failure.message),
            ..failure
        };
        let granted: Granted = reply.and_then(|reply| reply.json()).map_err(without_token)?;
        let life = granted.expires_in.as_u64().unwrap_or(u64::MAX).min(LONGEST_TOKEN_LIFE);
        let until = Instant::now() + Duration::from_secs(life * 9 / 10);
        lock(&app.lti.access_tokens.0).insert(self.name(), (granted.access_token.clone(), until));
        Ok(granted.access_token)
    }
}
