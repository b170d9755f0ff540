//! LTI: against a platform that others wrote, and against a mock for what goes wrong.

mod launches;
mod marks;
mod mock;
mod peer;
mod registering;
mod roster;

use regex::Regex;
use serde_json::{Value, json};

use crate::routes::session_of;
use crate::served::{Reply, Served};
use crate::support::{Lab, wait_until};
use mock::Mock;

const LTI: &str = "https://purl.imsglobal.org/spec/lti/claim";
const FORM: (&str, &str) = ("content-type", "application/x-www-form-urlencoded");

/// A server, with its teacher signed in.
struct Tool {
    served: Served,
    teacher: String,
}

/// A server to which the mock's course is linked.
struct Linked {
    tool: Tool,
    mock: Mock,
}

/// A login that the platform has yet to answer.
struct Begun {
    cookie: String,
    state: String,
    nonce: String,
}

#[track_caller]
fn found(pattern: &str, text: &str) -> String {
    let groups = Regex::new(pattern).unwrap().captures(text);
    groups.unwrap_or_else(|| panic!("no {pattern} in {text}"))[1].replace("&#x2f;", "/")
}

fn field(page: &str, name: &str) -> String {
    found(&format!(r#"name="{name}" value="([^"]*)""#), page)
}

#[track_caller]
fn header(reply: &Reply, name: &str) -> String {
    reply.headers.get(name).unwrap_or_else(|| panic!("no {name}: {}", reply.body)).to_str().unwrap().into()
}

fn cookie_of(reply: &Reply) -> String {
    found("^([^;]*)", &header(reply, "set-cookie"))
}

fn member(subject: &str, name: &str, role: &str) -> Value {
    let roles = [format!("http://purl.imsglobal.org/vocab/lis/v2/membership#{role}")];
    json!({"user_id": subject, "name": name, "roles": roles})
}

/// That of the tests' roster with this number.
fn student(number: u32) -> Value {
    let mut student = member(&format!("u{number}"), &format!("student-{number:02}"), "Learner");
    student["lis_person_sourcedid"] = (1000 + number).to_string().into();
    student
}

fn instructor() -> Value {
    member("t1", "teacher-1", "Instructor")
}

fn without_roster(lab: Lab) -> Lab {
    lab.write("term.toml", lab.read("term.toml").replace("roster = \"roster.csv\"\n", ""));
    lab
}

impl Tool {
    fn start(lab: Lab) -> Self {
        let served = Served::start(lab);
        Self { teacher: session_of(&served, "teacher"), served }
    }

    fn get(&self, cookie: &str, path: &str) -> Reply {
        self.served.as_nobody().try_send("GET", path, &[("cookie", cookie)], ()).unwrap()
    }

    fn post(&self, cookie: &str, path: &str, fields: &[(&str, &str)]) -> Reply {
        let headers = [FORM, ("origin", &self.served.url), ("cookie", cookie)];
        self.served
            .as_nobody()
            .try_send("POST", path, &headers, serde_urlencoded::to_string(fields).unwrap())
            .unwrap()
    }

    /// To a form of the teacher's page.
    fn ask(&self, form: &str, fields: &[(&str, &str)]) -> Reply {
        self.post(&self.teacher, &format!("/staff/platform/{form}"), fields)
    }

    fn ticket(&self, form: &str, fields: &[(&str, &str)]) -> String {
        found(r#"id="ticket">([^<]*)"#, self.ask(form, fields).text(200))
    }

    fn page(&self) -> String {
        self.get(&self.teacher, "/staff/platform").text(200).into()
    }

    #[track_caller]
    fn wait_for(&self, words: &str) {
        wait_until(words, || self.page().contains(words));
    }

    fn register_by_hand(&self, site: &str, client: &str) {
        let [auth, token, keys] = ["auth", "token", "keys"].map(|path| format!("{site}/{path}"));
        let urls = [("auth_url", &*auth), ("token_url", &token), ("keys_url", &keys)];
        self.ask("setup/add", &[&[("issuer", site), ("client_id", client)], &urls[..]].concat()).text(303);
    }
}

impl Linked {
    fn start(lab: Lab, members: &[Value]) -> Self {
        let tool = Tool::start(lab);
        let linked = Self { mock: Mock::start(&tool.served.url), tool };
        linked.mock.state().members = [members, &[instructor()]].concat();
        linked.tool.register_by_hand(&linked.mock.url, mock::CLIENT);
        let asking = linked.launch_with(&instructor(), |_| ());
        let (launch, code) = (field(asking.text(403), "launch"), linked.tool.ticket("code", &[]));
        linked.tool.post("", "/lti/link", &[("launch", &launch), ("code", &code)]).text(303);
        linked.tool.wait_for("· fetched");
        linked
    }

    fn begin(&self) -> Begun {
        let login = [
            ("iss", &*self.mock.url),
            ("client_id", mock::CLIENT),
            ("login_hint", "x"),
            ("in_window", "true"),
        ];
        let reply = self.tool.get("", &format!("/lti/login?{}", serde_urlencoded::to_string(login).unwrap()));
        let [state, nonce] =
            ["state", "nonce"].map(|name| found(&format!("[?&]{name}=([^&]*)"), &header(&reply, "location")));
        Begun { cookie: cookie_of(&reply), state, nonce }
    }

    /// As the platform's page posts it: from its own site, and with no cookie.
    fn post_token(&self, begun: &Begun, token: &str) -> Reply {
        let form = serde_urlencoded::to_string([("state", &*begun.state), ("id_token", token)]).unwrap();
        self.tool
            .served
            .as_nobody()
            .try_send("POST", "/lti/launch", &[FORM, ("origin", &self.mock.url)], form)
            .unwrap()
    }

    /// The last answer, which sets a session if they got in.
    fn launch_with(&self, member: &Value, change: impl FnOnce(&mut Value)) -> Reply {
        let begun = self.begin();
        let mut claims = self.mock.claims(member, &begun.nonce);
        change(&mut claims);
        match self.post_token(&begun, &self.mock.sign(&claims)) {
            onward if onward.status == 303 => self.tool.get(&begun.cookie, &header(&onward, "location")),
            refused => refused,
        }
    }

    /// The page of the account that their launch opens.
    #[track_caller]
    fn account_of(&self, member: &Value) -> String {
        let entered = self.launch_with(member, |_| ());
        entered.text(303);
        self.tool.get(&cookie_of(&entered), "/account").text(200).into()
    }

    fn fetch(&self) {
        self.tool.ask("fetch", &[("course", "1")]).text(303);
    }
}
