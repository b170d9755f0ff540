//! The table `[openid]` of `server.toml`, and all that is asked of that provider. Nothing is, until someone signs in.

use std::io;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use openidconnect::core::{
    CoreAuthenticationFlow, CoreClient, CoreClientAuthMethod, CoreGenderClaim,
    CoreJweContentEncryptionAlgorithm, CoreJwsSigningAlgorithm, CoreProviderMetadata,
};
use openidconnect::{
    AdditionalClaims, AuthType, AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndpointMaybeSet,
    EndpointNotSet, EndpointSet, HttpRequest, HttpResponse, IdToken, IssuerUrl, Nonce, OAuth2TokenResponse,
    PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, Scope, TokenResponse, UserInfoClaims,
};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};
use url::Url;

use crate::http::client_settings;
use crate::http::site::is_local;
use crate::secret;
use crate::settings::Secret;
use base::parallel::lock;

const TIMEOUT: Duration = Duration::from_secs(10);
const LARGEST_ANSWER: u64 = 1 << 20;
/// Its addresses and keys are asked for again after this long, or after a failure.
const REMEMBERED_FOR: Duration = Duration::from_secs(300);
const NAMES: [&str; 5] = ["name", "given_name", "middle_name", "family_name", "nickname"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Provider {
    /// What its button calls it.
    pub name: String,
    #[serde(deserialize_with = "private_issuer")]
    issuer: IssuerUrl,
    client_id: String,
    client_secret: Secret,
    /// One that holds an id of the roster.
    #[serde(default, deserialize_with = "no_name")]
    pub claim: Option<String>,
    /// Beyond `openid` and `email`.
    #[serde(default)]
    scopes: Vec<String>,
    #[serde(skip)]
    discovered: Mutex<Option<(Instant, CoreProviderMetadata)>>,
}

/// One browser's visit to the provider.
pub struct Attempt {
    pub secret: String,
    pub back_to: String,
}

pub struct Identified {
    pub subject: String,
    /// Those of the ID token, and perhaps those of the UserInfo endpoint.
    pub claims: Vec<Value>,
}

#[derive(Debug, Serialize, Deserialize)]
struct OtherClaims(Map<String, Value>);

impl AdditionalClaims for OtherClaims {}

type WholeToken =
    IdToken<OtherClaims, CoreGenderClaim, CoreJweContentEncryptionAlgorithm, CoreJwsSigningAlgorithm>;
type Client = CoreClient<
    EndpointSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointMaybeSet,
    EndpointMaybeSet,
>;

fn private_issuer<'de, D: Deserializer<'de>>(from: D) -> Result<IssuerUrl, D::Error> {
    let issuer = IssuerUrl::deserialize(from)?;
    let is_private = issuer.url().scheme() == "https" || is_local(issuer.url());
    if is_private { Ok(issuer) } else { Err(D::Error::custom("the issuer must start with https://")) }
}

fn no_name<'de, D: Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
    match String::deserialize(from)? {
        claim if NAMES.contains(&&*claim) => {
            Err(D::Error::custom("a name tells nobody apart; choose a claim with an id"))
        }
        claim => Ok(Some(claim)),
    }
}

impl Attempt {
    fn derived(&self, purpose: &str) -> String {
        secret::digest(&format!("{purpose} {}", self.secret))
    }

    pub fn state(&self) -> String {
        self.derived("state")
    }

    fn nonce(&self) -> Nonce {
        Nonce::new(self.derived("nonce"))
    }

    fn verifier(&self) -> PkceCodeVerifier {
        PkceCodeVerifier::new(self.derived("verifier"))
    }
}

impl Provider {
    pub fn issuer(&self) -> &str {
        self.issuer.as_str()
    }

    /// A provider may name other hosts of its own, as Google does, but none in the clear or on this machine.
    fn may_call(&self, url: &Url) -> bool {
        let issuer = self.issuer.url();
        url.origin() == issuer.origin() || (url.scheme() == "https" && !is_local(url) && !is_local(issuer))
    }

    /// It follows no redirect.
    fn call(&self, request: HttpRequest) -> io::Result<HttpResponse> {
        let url = Url::parse(&request.uri().to_string()).map_err(io::Error::other)?;
        if !self.may_call(&url) {
            return Err(io::Error::other(format!("{url} is not an address of the provider")));
        }
        let proxy = ureq::Proxy::try_from_env().filter(|_| !is_local(&url));
        let agent: ureq::Agent = client_settings().proxy(proxy).timeout_global(Some(TIMEOUT)).build().into();
        let answer =
            if request.body().is_empty() { agent.run(request.map(drop)) } else { agent.run(request) };
        let (head, body) = answer.map_err(io::Error::other)?.into_parts();
        let body = body.into_with_config().limit(LARGEST_ANSWER).read_to_vec().map_err(io::Error::other)?;
        Ok(HttpResponse::from_parts(head, body))
    }

    fn metadata(&self) -> Result<CoreProviderMetadata> {
        let known = lock(&self.discovered).clone();
        if let Some((_, metadata)) = known.filter(|(since, _)| since.elapsed() < REMEMBERED_FOR) {
            return Ok(metadata);
        }
        let metadata = CoreProviderMetadata::discover(&self.issuer, &|request| self.call(request))?;
        *lock(&self.discovered) = Some((Instant::now(), metadata.clone()));
        Ok(metadata)
    }

    fn client(&self, attempt: &Attempt) -> Result<Client> {
        let (metadata, secret) = (self.metadata()?, ClientSecret::new(self.client_secret.reveal().into()));
        let methods = metadata.token_endpoint_auth_methods_supported();
        let takes_basic = methods.is_none_or(|all| all.contains(&CoreClientAuthMethod::ClientSecretBasic));
        Ok(CoreClient::from_provider_metadata(metadata, ClientId::new(self.client_id.clone()), Some(secret))
            .set_auth_type(if takes_basic { AuthType::BasicAuth } else { AuthType::RequestBody })
            .set_redirect_uri(RedirectUrl::new(attempt.back_to.clone())?))
    }

    /// Where the browser is sent.
    pub fn address_for(&self, attempt: &Attempt) -> Result<Url> {
        let (client, state, nonce) =
            (self.client(attempt)?, CsrfToken::new(attempt.state()), attempt.nonce());
        let scopes = ["email".to_owned()].into_iter().chain(self.scopes.clone()).map(Scope::new);
        let request = client.authorize_url(CoreAuthenticationFlow::AuthorizationCode, || state, || nonce);
        let challenge = PkceCodeChallenge::from_code_verifier_sha256(&attempt.verifier());
        Ok(request.add_scopes(scopes).set_pkce_challenge(challenge).url().0)
    }

    /// No more is asked about a subject who `is_known`.
    pub fn identify(
        &self,
        attempt: &Attempt,
        code: String,
        is_known: impl Fn(&str) -> Result<bool>,
    ) -> Result<Identified> {
        let (client, call) = (self.client(attempt)?, |request| self.call(request));
        let exchange = client.exchange_code(AuthorizationCode::new(code))?;
        let tokens = exchange.set_pkce_verifier(attempt.verifier()).request(&call)?;
        let token: WholeToken =
            tokens.id_token().context("the provider gave no ID token")?.to_string().parse()?;
        let verify = |client: &Client| token.claims(&client.id_token_verifier(), &attempt.nonce());
        let verified = verify(&client).or_else(|_| {
            // It may have changed its keys.
            *lock(&self.discovered) = None;
            anyhow::Ok(verify(&self.client(attempt)?)?)
        })?;
        let (subject, mut claims) = (verified.subject(), vec![serde_json::to_value(verified)?]);
        if !is_known(subject.as_str())?
            && let Ok(request) = client.user_info(tokens.access_token().clone(), Some(subject.clone()))
        {
            let more: UserInfoClaims<OtherClaims, CoreGenderClaim> = request.request(&call)?;
            claims.push(serde_json::to_value(more)?);
        }
        Ok(Identified { subject: subject.as_str().into(), claims })
    }
}
