//! A platform that fails as it is told to. Like Moodle, it refuses a score within the second of the last.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::rsa::{KeyPair, KeySize};
use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;
use jsonwebtoken::jwk::{Jwk, JwkSet};
use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation};
use serde_json::{Value, json};

use super::{LTI, found};
use crate::support::wait_until;

pub const CLIENT: &str = "client-1";
const A_PAGE: usize = 2;

pub struct Mock {
    pub url: String,
    state: Arc<Mutex<State>>,
}

pub struct State {
    url: String,
    pub tool: String,
    pub key: EncodingKey,
    /// Fetched once, and never again.
    tool_keys: Option<JwkSet>,
    pub token: String,
    pub members: Vec<Value>,
    /// The assignments that have a line item.
    pub items: Vec<&'static str>,
    /// Each answers one request whose address has that part, in place of the right answer.
    pub faults: VecDeque<(&'static str, Answer)>,
    pub requests: Vec<(Instant, String)>,
    /// Those that it took, each with its `item`.
    pub scores: Vec<Value>,
    pub registration: Value,
}

pub struct Answer {
    pub status: u16,
    /// A whole line, or nothing.
    pub header: String,
    pub body: Value,
}

pub fn answer(status: u16, body: Value) -> Answer {
    Answer { status, header: String::new(), body }
}

pub fn new_key() -> EncodingKey {
    let der = BASE64_STANDARD.encode(KeyPair::generate(KeySize::Rsa2048).unwrap().as_der().unwrap().as_ref());
    EncodingKey::from_rsa_pem(
        format!("-----BEGIN PRIVATE KEY-----\n{der}\n-----END PRIVATE KEY-----").as_bytes(),
    )
    .unwrap()
}

impl Answer {
    pub fn with(self, header: &str) -> Self {
        Self { header: format!("{header}\r\n"), ..self }
    }
}

impl Mock {
    pub fn start(tool: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let state = Arc::new(Mutex::new(State {
            url: url.clone(),
            tool: tool.into(),
            key: new_key(),
            tool_keys: None,
            token: "token-1".into(),
            members: Vec::new(),
            items: vec!["double"],
            faults: VecDeque::new(),
            requests: Vec::new(),
            scores: Vec::new(),
            registration: Value::Null,
        }));
        let shared = state.clone();
        std::thread::spawn(move || {
            listener.incoming().flatten().for_each(|stream| _ = serve(&shared, stream))
        });
        Self { url, state }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn claims(&self, member: &Value, nonce: &str) -> Value {
        let (url, now) = (&self.url, Timestamp::now().as_second());
        let scopes = ["score", "lineitem.readonly"]
            .map(|name| format!("https://purl.imsglobal.org/spec/lti-ags/scope/{name}"));
        json!({
            "iss": url, "aud": CLIENT, "iat": now, "exp": now + 60, "nonce": nonce,
            "sub": member["user_id"], "name": member["name"], "email": member["email"],
            format!("{LTI}/lis"): {"person_sourcedid": member["lis_person_sourcedid"]},
            format!("{LTI}/roles"): member["roles"],
            format!("{LTI}/version"): "1.3.0",
            format!("{LTI}/message_type"): "LtiResourceLinkRequest",
            format!("{LTI}/deployment_id"): "1",
            format!("{LTI}/context"): {"id": "course-1", "title": "Programming"},
            format!("{LTI}/resource_link"): {"id": "link-1"},
            format!("{LTI}/custom"): {"assignment": "double"},
            "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint": {"scope": scopes, "lineitems": format!("{url}/items?from=0")},
            "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice": {"context_memberships_url": format!("{url}/members?from=0")},
        })
    }

    pub fn sign(&self, claims: &Value) -> String {
        jsonwebtoken::encode(&Header::new(Algorithm::RS256), claims, &self.state().key).unwrap()
    }

    pub fn scores_of(&self, item: &str, subject: &str) -> Vec<Value> {
        self.state()
            .scores
            .iter()
            .filter(|own| own["item"] == item && own["userId"] == subject)
            .cloned()
            .collect()
    }

    /// Returns the score that left that cell so. `None` stands for one that cleared it.
    #[track_caller]
    pub fn wait_for_score(&self, item: &str, subject: &str, given: Option<f64>) -> Value {
        let last =
            || self.scores_of(item, subject).pop().filter(|score| score["scoreGiven"].as_f64() == given);
        wait_until(&format!("{subject} has {given:?} in {item}"), || last().is_some());
        last().unwrap()
    }
}

fn serve(state: &Mutex<State>, stream: TcpStream) -> std::io::Result<()> {
    let (mut reader, mut head) = (BufReader::new(&stream), String::new());
    while reader.read_line(&mut head)? > 2 {}
    let length = head
        .lines()
        .find_map(|line| line.strip_prefix("content-length: "))
        .map_or(0, |own| own.parse().unwrap());
    let mut body = String::new();
    reader.take(length).read_to_string(&mut body)?;
    let Some(address) = head.split(' ').nth(1) else { return Ok(()) };
    let Answer { status, header, body } = state.lock().unwrap().answer(address, &head, &body);
    let body = body.to_string();
    write!(
        &stream,
        "HTTP/1.1 {status} X\r\n{header}connection: close\r\ncontent-length: {}\r\n\r\n{body}",
        body.len()
    )
}

impl State {
    fn answer(&mut self, address: &str, head: &str, body: &str) -> Answer {
        self.requests.push((Instant::now(), address.into()));
        if let Some(fault) = self.faults.iter().position(|(part, _)| address.contains(part)) {
            return self.faults.remove(fault).unwrap().1;
        }
        let url = self.url.clone();
        let (path, query) = address.split_once('?').unwrap_or((address, ""));
        match path.split('/').collect::<Vec<_>>()[1..] {
            ["keys"] => answer(
                200,
                json!({"keys": [{"kty": "EC"}, Jwk::from_encoding_key(&self.key, Algorithm::RS256).unwrap()]}),
            ),
            ["token"] => self.grant(&found("client_assertion=([^&]*)", body)),
            ["configuration"] => answer(200, self.configuration()),
            _ if !head.contains(&format!("Bearer {}\r", self.token)) => {
                answer(401, json!({"error": "invalid_token"}))
            }
            ["register"] => {
                self.registration = serde_json::from_str(body).unwrap();
                answer(201, json!({"client_id": CLIENT}))
            }
            ["members"] => self.page(
                path,
                query,
                &self.members,
                |some| json!({"context": {"id": "course-1"}, "members": some}),
            ),
            ["items"] => {
                let item = |name| json!({"id": format!("{url}/items/{name}?type=1"), "resourceId": name, "tag": "gabarito"});
                self.page(path, query, &self.items.iter().map(item).collect::<Vec<_>>(), |some| json!(some))
            }
            ["items", item, "scores"] if query == "type=1" && self.items.contains(&item) => {
                self.take(item, body)
            }
            ["items", item] if self.items.contains(&item) => answer(200, json!({})),
            _ => answer(404, json!({"reason": "No such thing"})),
        }
    }

    pub fn configuration(&self) -> Value {
        let at = |path| format!("{}/{path}", self.url);
        json!({"issuer": self.url, "authorization_endpoint": at("auth"), "token_endpoint": at("token"),
            "jwks_uri": at("keys"), "registration_endpoint": at("register")})
    }

    fn grant(&mut self, assertion: &str) -> Answer {
        let fetch = || {
            let agent: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
            let mut reply = agent.get(format!("{}/lti/keys", self.tool)).call().unwrap();
            serde_json::from_str(&reply.body_mut().read_to_string().unwrap()).unwrap()
        };
        let keys = self.tool_keys.get_or_insert_with(fetch);
        let mut rules = Validation::new(Algorithm::RS256);
        rules.set_audience(&[format!("{}/token", self.url)]);
        let key = keys.find(&jsonwebtoken::decode_header(assertion).unwrap().kid.unwrap());
        match key
            .map(|key| jsonwebtoken::decode::<Value>(assertion, &DecodingKey::from_jwk(key).unwrap(), &rules))
        {
            Some(Ok(_)) => answer(200, json!({"access_token": self.token, "expires_in": 3600})),
            _ => answer(400, json!({"error": "invalid_client"})),
        }
    }

    fn page(&self, path: &str, query: &str, all: &[Value], wrap: fn(&[Value]) -> Value) -> Answer {
        let from: usize = found(r"from=(\d+)", query).parse().unwrap();
        let (to, url) = (all.len().min(from + A_PAGE), &self.url);
        let links =
            format!("link: <{url}{path}?from=0>; rel=\"first\",<{url}{path}?from={to}>; rel=\"next\"");
        let page = answer(200, wrap(&all[from..to]));
        if to < all.len() { page.with(&links) } else { page }
    }

    fn take(&mut self, item: &str, body: &str) -> Answer {
        let mut score: Value = serde_json::from_str(body).unwrap();
        score["item"] = item.into();
        let second =
            |score: &Value| score["timestamp"].as_str().unwrap().parse::<Timestamp>().unwrap().as_second();
        let mut theirs =
            self.scores.iter().filter(|own| own["item"] == item && own["userId"] == score["userId"]);
        if theirs.any(|earlier| second(earlier) >= second(&score)) {
            self.requests.push((Instant::now(), "too soon".into()));
            return answer(409, json!({"reason": "Refusing score with an earlier timestamp"}));
        }
        self.scores.push(score);
        answer(200, json!({}))
    }
}
