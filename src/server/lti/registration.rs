//! How this server describes itself to a platform, and dynamic registration.

use serde::Deserialize;
use serde_json::{Value, json};

use super::calling::{Call, Failure, JSON};
use super::platforms::{Address, Platform, Reach};
use super::services::{MEMBERS, READ_ITEMS, SCORES};
use crate::app::App;

const NAME: &str = "gabarito";
const SCOPES: [&str; 3] = [READ_ITEMS, SCORES, MEMBERS];
const CANVAS_ISSUER: &str = "https://canvas.instructure.com";
/// Every Canvas that Instructure hosts signs in at these, whatever the university's own site.
const CANVAS_SITES: [&str; 2] = [CANVAS_ISSUER, "https://sso.canvaslms.com"];
const CANVAS_PLACEMENTS: [&str; 2] = ["assignment_selection", "link_selection"];

#[derive(Deserialize)]
struct Configuration {
    issuer: String,
    authorization_endpoint: String,
    token_endpoint: String,
    jwks_uri: String,
    registration_endpoint: String,
    authorization_server: Option<String>,
    #[serde(default, rename = "https://purl.imsglobal.org/spec/lti-platform-configuration")]
    product: Value,
}

#[derive(Deserialize)]
struct Registered {
    client_id: String,
}

/// The host, with a port that is not the usual one.
fn domain(app: &App) -> &str {
    &app.url[url::Position::BeforeHost..url::Position::AfterPort]
}

/// For "Paste JSON" in a developer key.
pub fn for_canvas(app: &App) -> Value {
    let placement = |name| json!({"placement": name, "message_type": "LtiDeepLinkingRequest", "target_link_uri": app.link("/lti/pick")});
    json!({
        "title": NAME,
        "description": domain(app),
        "oidc_initiation_url": app.link("/lti/login"),
        "target_link_uri": app.link("/lti/launch"),
        "public_jwk_url": app.link("/lti/keys"),
        "scopes": SCOPES,
        "extensions": [{
            "platform": "canvas.instructure.com",
            "domain": domain(app),
            "privacy_level": "public",
            "settings": {"text": NAME, "placements": CANVAS_PLACEMENTS.map(placement)},
        }],
    })
}

fn request(app: &App, is_canvas: bool) -> Value {
    let mut picking =
        json!({"type": "LtiDeepLinkingRequest", "target_link_uri": app.link("/lti/pick"), "label": NAME});
    if is_canvas {
        picking["placements"] = json!(CANVAS_PLACEMENTS.map(|name| format!("{CANVAS_ISSUER}/lti/{name}")));
    }
    json!({
        "application_type": "web",
        "grant_types": ["client_credentials", "implicit"],
        "response_types": ["id_token"],
        // A university may have a server for each of many courses.
        "client_name": format!("{NAME} ({})", domain(app)),
        "initiate_login_uri": app.link("/lti/login"),
        "redirect_uris": [app.link("/lti/launch")],
        "jwks_uri": app.link("/lti/keys"),
        "token_endpoint_auth_method": "private_key_jwt",
        "scope": SCOPES.join(" "),
        "https://purl.imsglobal.org/spec/lti-tool-configuration": {
            "domain": domain(app),
            "target_link_uri": app.link("/lti/launch"),
            "claims": ["iss", "sub", "name", "given_name", "family_name", "email"],
            "messages": [picking],
            "https://canvas.instructure.com/lti/privacy_level": "public",
        },
    })
}

/// What a registration for the teacher's `sites` may call.
pub fn reach_of(sites: &[Address]) -> Reach {
    let of_canvas = CANVAS_SITES.iter().filter_map(|site| Address::parse(site).ok());
    Reach(sites.iter().cloned().chain(of_canvas).collect())
}

pub fn register(
    app: &App,
    sites: Vec<Address>,
    configuration: &str,
    token: Option<&str>,
) -> Result<Platform, Failure> {
    let (reach, caller) = (reach_of(&sites), app.lti.caller());
    let found: Configuration =
        caller.call(&reach, Call { bearer: token, ..Call::get(configuration, JSON) })?.json()?;
    // People are known by their issuer, so a platform must not take another's.
    reach.admit(&found.issuer)?;
    let (auth_url, token_url) =
        (reach.admit(&found.authorization_endpoint)?, reach.admit(&found.token_endpoint)?);
    let keys_url = reach.admit(&found.jwks_uri)?;
    let is_canvas = found.product["product_family_code"] == "canvas";
    let body = request(app, is_canvas).to_string();
    let call = Call { bearer: token, ..Call::post(&found.registration_endpoint, JSON, &body) };
    let Registered { client_id } = caller.call(&reach, call)?.json()?;
    // Canvas names a bare host there, and takes the address of its tokens.
    let audience = found.authorization_server.filter(|_| !is_canvas);
    Ok(Platform { issuer: found.issuer, client_id, auth_url, token_url, keys_url, sites, audience })
}
