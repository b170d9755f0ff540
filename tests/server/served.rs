//! A server that a test starts, and the people who use it.

use std::io::{BufRead, BufReader};
use std::process::{Child, ChildStdout, Command, ExitStatus, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use ureq::unversioned::multipart::{Form, Part};

use crate::browser::{Browser, ENTER};
use crate::support::{Lab, stdout, wait_until};

pub const ROSTER: &str = "name,id,section\nstudent-01,1001,A\nstudent-02,1002,A\nstudent-03,1003,E\n";
pub const PASSWORD: &str = "plums ripen in march";
pub const RIGHT: &str = "read n; echo $((2 * n))\n";
/// It passes the public case alone.
pub const HALF_RIGHT: &str = "echo 42\n";
pub const WRONG: &str = "echo 0\n";

pub struct Served {
    pub lab: Lab,
    pub url: String,
    process: Child,
    _stdout: BufReader<ChildStdout>,
}

/// Someone with a token, or nobody.
pub struct Client {
    pub url: String,
    pub token: Option<String>,
    agent: ureq::Agent,
}

pub struct Reply {
    pub status: u16,
    pub headers: ureq::http::HeaderMap,
    pub body: String,
}

/// The exercise `double`, with one public case and one hidden, as the one assignment of three students. `keys` are that
/// assignment's.
pub fn course(keys: &str) -> Lab {
    let lab = Lab::double("points = 10\nhidden = [\"double-secret\"]\n");
    lab.case("double-secret", "777\n", "1554\n");
    lab.write("cases/double/right/double.sh", RIGHT);
    lab.write("cases/double/statement.md", "# Double\n\nPrint twice the number.\n");
    lab.write("roster.csv", ROSTER);
    let top = "roster = \"roster.csv\"\ntime_zone = \"UTC\"\n";
    lab.write("term.toml", format!("{top}[[assignment]]\nexercise = \"double\"\n{keys}\n"));
    lab
}

pub fn serve(lab: &Lab, listen: &str) -> Command {
    lab.command(&format!("serve term.toml --out out --jobs 2 --listen {listen}"))
}

fn spawn(lab: &Lab, mut command: Command) -> (Child, BufReader<ChildStdout>, String) {
    let log = std::fs::File::options().create(true).append(true).open(lab.path("server.log")).unwrap();
    let mut process = command.stdout(Stdio::piped()).stderr(log).spawn().unwrap();
    let (mut stdout, mut url) = (BufReader::new(process.stdout.take().unwrap()), String::new());
    stdout.read_line(&mut url).unwrap();
    assert!(url.starts_with("http://"), "the server did not start: {}", lab.read("server.log"));
    (process, stdout, url.trim().into())
}

impl Served {
    /// From the lab's `term.toml`, into its `out`.
    pub fn start(lab: Lab) -> Self {
        Self::start_by(serve(&lab, "127.0.0.1:0"), lab)
    }

    pub fn start_by(command: Command, lab: Lab) -> Self {
        let (process, _stdout, url) = spawn(&lab, command);
        Self { lab, url, process, _stdout }
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.process), signal).unwrap();
    }

    pub fn wait(&mut self) -> ExitStatus {
        self.process.wait().unwrap()
    }

    /// Kills it, and starts it again on any free port.
    pub fn restart_elsewhere(&mut self) {
        self.kill();
        (self.process, self._stdout, self.url) = spawn(&self.lab, serve(&self.lab, "127.0.0.1:0"));
    }

    pub fn pid(&self) -> u32 {
        self.process.id()
    }

    pub fn kill(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }

    /// Kills it, and starts it again at the same address.
    pub fn restart(&mut self) {
        self.kill();
        (self.process, self._stdout, _) =
            spawn(&self.lab, serve(&self.lab, self.url.trim_start_matches("http://")));
    }

    /// Kills it, and starts that in its place.
    pub fn restart_by(&mut self, command: Command) {
        self.kill();
        (self.process, self._stdout, self.url) = spawn(&self.lab, command);
    }

    /// By a name or an id. The first teacher is `teacher`.
    pub fn as_person(&self, person: &str) -> Client {
        let token = stdout(&self.lab.run(&format!("token --out out {person}")).success());
        Client { token: Some(token.trim().into()), ..self.as_nobody() }
    }

    /// A browser in which that person has accepted an invitation. A member of staff is added first, by `invite --role`.
    pub fn browser_of(&self, person: &str) -> Browser {
        let (browser, link) = (Browser::new(&self.lab), self.invitation_of(person));
        browser.open(&link);
        browser.click("input[type=password]");
        browser.keys(&format!("{PASSWORD}{ENTER}"));
        wait_until("the invitation is accepted", || browser.read("location.href") != *link);
        browser
    }

    pub fn invitation_of(&self, person: &str) -> String {
        let links = stdout(&self.lab.run(&format!("invite --out out {person}")).success());
        links.trim().rsplit(',').next().unwrap().into()
    }

    pub fn with_token(&self, token: &str) -> Client {
        Client { token: Some(token.into()), ..self.as_nobody() }
    }

    pub fn as_nobody(&self) -> Client {
        let settings = ureq::Agent::config_builder().http_status_as_error(false).max_redirects(0).proxy(None);
        Client { url: self.url.clone(), token: None, agent: settings.build().into() }
    }

    /// Until the term's gradebook has this line.
    #[track_caller]
    pub fn wait_for_grades(&self, line: &str) {
        wait_until(line, || self.lab.read("out/grades.csv").lines().any(|own| own == line));
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            let read = |name| std::fs::read_to_string(self.lab.path(name)).unwrap_or_default();
            eprintln!("{}{}", read("server.log"), read("out/grades.csv"));
        }
    }
}

impl Client {
    pub fn try_send(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: impl ureq::AsSendBody,
    ) -> Option<Reply> {
        let mut request = ureq::http::Request::builder().method(method).uri(format!("{}{path}", self.url));
        if let Some(token) = &self.token {
            request = request.header("authorization", format!("Bearer {token}"));
        }
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let (head, mut body) = self.agent.run(request.body(body).unwrap()).ok()?.into_parts();
        let body = String::from_utf8_lossy(&body.read_to_vec().ok()?).into();
        Some(Reply { status: head.status.as_u16(), headers: head.headers, body })
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Reply {
        self.try_send("GET", path, &[], ()).expect("an answer")
    }

    /// As a form of the server's own pages would.
    #[track_caller]
    pub fn post(&self, path: &str, fields: &[(&str, &str)]) -> Reply {
        let headers = [("content-type", "application/x-www-form-urlencoded"), ("origin", &*self.url)];
        self.try_send("POST", path, &headers, serde_urlencoded::to_string(fields).unwrap())
            .expect("an answer")
    }

    /// `None` if the connection breaks.
    pub fn try_upload(&self, assignment: &str, files: &[(&str, &[u8])]) -> Option<Reply> {
        let add = |form: Form<'static>, (name, bytes): &(&str, &[u8])| {
            form.part("file", Part::owned_reader(std::io::Cursor::new(bytes.to_vec())).file_name(name))
        };
        let form = files.iter().fold(Form::new(), add);
        let kind = format!("multipart/form-data; boundary={}", form.boundary());
        self.try_send(
            "POST",
            &format!("/api/v1/assignments/{assignment}/submissions"),
            &[("content-type", &kind)],
            form,
        )
    }

    #[track_caller]
    pub fn upload(&self, assignment: &str, files: &[(&str, &[u8])]) -> Reply {
        self.try_upload(assignment, files).expect("an answer")
    }

    /// Hands in a script for `double`, and returns the submission once it is graded.
    #[track_caller]
    pub fn hand_in(&self, script: &str) -> Value {
        self.graded(&self.upload("double", &[("double.sh", script.as_bytes())]).json(201))
    }

    #[track_caller]
    pub fn graded(&self, submission: &Value) -> Value {
        self.get(&format!("/api/v1/submissions/{}?wait=100", submission["id"].as_str().unwrap())).json(200)
    }
}

impl Reply {
    #[track_caller]
    pub fn text(&self, status: u16) -> &str {
        assert_eq!(self.status, status, "{}", self.body);
        &self.body
    }

    #[track_caller]
    pub fn json(&self, status: u16) -> Value {
        serde_json::from_str(self.text(status)).unwrap()
    }
}
