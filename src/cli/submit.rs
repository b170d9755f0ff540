use std::io::{Cursor, IsTerminal, Write};
use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use itertools::Itertools;
use ureq::http::{Request, Uri};
use ureq::unversioned::multipart::{Form, Part};

use super::{Shared, output};
use author::kit::{ASSIGNMENTS_FILE, SERVER_FILE};
use base::messages::Lang;
use base::{files, paths, text};
use engine::handin::{self, Handin, Scope};

/// Hand in to the course's server, and print the mark
#[derive(clap::Args)]
#[command(after_help = "Example:
  gabarito submit lab1

The server and your token come from GABARITO_SERVER and GABARITO_TOKEN, else from the repository or the kit.")]
pub struct Arguments {
    /// A folder, a source file or an archive
    #[arg(default_value = ".")]
    path: PathBuf,
}

struct Connection {
    server: String,
    token: String,
    lang: Lang,
    /// Otherwise the server answers in the course's, as it does to git.
    asks_for_lang: bool,
    agent: ureq::Agent,
}

struct Answer {
    headers: ureq::http::HeaderMap,
    words: String,
}

impl Arguments {
    pub fn run(self, shared: &Shared) -> Result<bool> {
        let (lang, wants_json) = (shared.lang(), shared.wants_json()?);
        let missing = || format!("cannot find the submission {}", self.path.display());
        let path = self.path.canonicalize().with_context(missing)?;
        let top = path.ancestors().find(|folder| folder.join(SERVER_FILE).is_file());
        let (assignment, work) = assignment_of(&path, top, shared)?;
        let connection = Connection::find(top.unwrap_or(Path::new(".")), shared)?;
        let handin = handin::read(&work, Scope::any_exercise())?;
        handin.unread.iter().for_each(|unread| output::warn_in(lang, &unread.reason.words(lang)));

        let print = |answer: &Answer| if wants_json { Ok(()) } else { output::print(&answer.words) };
        let receipt = connection.submit(&assignment, &handin)?;
        let id = receipt.header("gabarito-submission").ok_or_else(|| anyhow!(receipt.words.clone()))?;
        print(&receipt)?;
        let get =
            |path: String| connection.ask(Request::get(path), ()).context(words!(lang, "submit.no-result"));
        let result = get(format!("/git/results/{id}"))?;
        print(&result)?;
        if wants_json {
            let submission = get(format!("/api/v1/submissions/{id}"))?.words;
            output::print(&engine::report::json(&serde_json::from_str::<serde_json::Value>(&submission)?)?)?;
        }
        match result.header("gabarito-status") {
            Some("0") => Ok(true),
            Some("1") => Ok(false),
            _ => bail!(words!(lang, "submit.no-result")),
        }
    }
}

/// Its name, and what to send. `top` is that of the repository or the kit around `path`.
fn assignment_of(path: &Path, top: Option<&Path>, shared: &Shared) -> Result<(String, PathBuf)> {
    let Some(top) = top else {
        let folder = if path.is_dir() { path } else { files::folder_of(path) };
        return Ok((shared.exercise.clone().unwrap_or_else(|| files::name_of(folder)), path.into()));
    };
    let listed = files::read_text(&top.join(ASSIGNMENTS_FILE))?;
    let all: Vec<_> = listed.lines().filter_map(|line| line.split_once('\t')).collect();
    let named = all.iter().filter(|(name, _)| shared.exercise.as_ref().is_none_or(|wanted| wanted == name));
    let around = named.clone().filter(|(_, folder)| path == top || path.starts_with(top.join(folder)));
    // A folder that was made before `make update` is not listed yet.
    let unlisted = path.ancestors().find(|folder| folder.is_dir() && folder.parent() == Some(top));
    match (around.exactly_one(), shared.exercise.clone().or(unlisted.map(files::name_of))) {
        (Ok((name, folder)), _) => {
            Ok((name.to_string(), if path == top { top.join(folder) } else { path.into() }))
        }
        (_, Some(name)) if path == top => Ok((name.clone(), top.join(name))),
        (_, Some(name)) => Ok((name, path.into())),
        (_, None) => {
            bail!(words!(shared.lang(), "submit.which", names = all.iter().map(|own| own.0).join(", ")))
        }
    }
}

/// What git prints, if it is installed and succeeds. It may ask at a terminal.
fn git(folder: &Path, arguments: &[&str], input: &str) -> Option<String> {
    let mut git = Command::new("git");
    git.current_dir(folder)
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    if !std::io::stdin().is_terminal() {
        git.env("GIT_TERMINAL_PROMPT", "0");
    }
    let mut git = git.spawn().ok()?;
    git.stdin.take()?.write_all(input.as_bytes()).ok()?;
    let output = git.wait_with_output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().into())
}

/// The address of a remote that is a student's repository, and its server's.
fn remote_of(folder: &Path) -> Option<(String, String)> {
    let remotes =
        git(folder, &["config", "--get-regexp", r"^remote\..*\.url$", r"^https?://[^/]*/git/.*\.git$"], "")?;
    let (_, remote) = remotes.lines().next()?.split_once(' ')?;
    let (scheme, rest) = remote.split_once("://")?;
    let host = rest.split('/').next()?.rsplit('@').next()?;
    Some((remote.into(), format!("{scheme}://{host}")))
}

fn is_this_machine(host: &str) -> bool {
    host == "localhost"
        || host.trim_matches(['[', ']']).parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

impl Connection {
    fn find(top: &Path, shared: &Shared) -> Result<Self> {
        let variable = |name| std::env::var(name).ok().filter(|value| !value.trim().is_empty());
        let (remote, lang) = (remote_of(top), shared.lang());
        let locale = ["LC_ALL", "LC_MESSAGES", "LANG"].into_iter().find_map(variable).unwrap_or_default();
        let asks_for_lang = shared.lang.is_some() || locale.starts_with(lang.code());
        let server = variable("GABARITO_SERVER").or_else(|| Some(remote.as_ref()?.1.clone()));
        let server = server.or_else(|| files::read_text(&top.join(SERVER_FILE)).ok()).unwrap_or_default();
        let server = server.trim().trim_end_matches('/').to_owned();
        let address = server.parse::<Uri>().unwrap_or_default();
        let mut settings = server::http::client_settings();
        match (address.scheme_str(), address.host()) {
            (Some("https"), Some(_)) => {}
            (Some("http"), Some(host)) if is_this_machine(host) => settings = settings.proxy(None),
            (Some("http"), Some(_)) => bail!(words!(lang, "submit.plain-http", server = server)),
            _ => bail!(words!(lang, "submit.no-server")),
        }
        let from_git = || {
            let url = remote.as_ref().filter(|(_, own)| *own == server).map_or(&server, |(remote, _)| remote);
            let answer = git(top, &["credential", "fill"], &format!("url={url}\n\n"))?;
            answer.lines().find_map(|line| line.strip_prefix("password=")).map(String::from)
        };
        let token = variable("GABARITO_TOKEN").or_else(from_git).unwrap_or_default().trim().to_owned();
        ensure!(!token.is_empty(), words!(lang, "submit.no-token", server = server));
        let agent = settings.timeout_global(Some(Duration::from_secs(600))).build().into();
        Ok(Self { server, token, lang, asks_for_lang, agent })
    }

    fn submit(&self, assignment: &str, handin: &Handin) -> Result<Answer> {
        let mut form = Form::new();
        for (path, file) in &handin.files {
            let kind = if file.executable { "application/x-executable" } else { "application/octet-stream" };
            let name = paths::join(&handin.wrapper, path).replace('"', "%22");
            let part = Part::owned_reader(Cursor::new(file.bytes.clone())).file_name(&name);
            form = form.part("file", part.mime_str(kind)?);
        }
        let name: String = assignment.bytes().map(|byte| format!("%{byte:02x}")).collect();
        let kind = format!("multipart/form-data; boundary={}", form.boundary());
        let request = Request::post(format!("/git/submit/{name}")).header("content-type", kind);
        self.ask(request, form).context(words!(self.lang, "submit.no-answer", server = self.server))
    }

    /// `request` has only the path of its address.
    fn ask(&self, request: ureq::http::request::Builder, body: impl ureq::AsSendBody) -> Result<Answer> {
        let address = format!("{}{}", self.server, request.uri_ref().context("no address")?);
        let request = request.uri(address).header("authorization", format!("Bearer {}", self.token));
        let request = request
            .header("accept-language", if self.asks_for_lang { self.lang.code() } else { "*" })
            .body(body)?;
        let (head, mut body) = self.agent.run(request)?.into_parts();
        let is_json = head.headers.get("content-type").is_some_and(|kind| kind == "application/json");
        let words = body.read_to_string()?;
        let harmless = || words.lines().map(|line| text::visible(line) + "\n").collect();
        Ok(Answer { headers: head.headers, words: if is_json { words.clone() } else { harmless() } })
    }
}

impl Answer {
    fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }
}
