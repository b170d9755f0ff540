//! One push: its limits, the caller's decision before any ref moves, and what git prints.

use std::convert::Infallible;
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use axum::body::Body;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use jiff::Timestamp;

use super::cgi::{self, Call};
use super::process::Running;
use super::repository::Held;
use super::request::{self, Asked, Saved, Update};
use super::{Backend, Objects, Repository, Service, Visitor, wire};
use crate::http::Refusal;
use crate::limits::{LARGEST_PUSH, LARGEST_UNPACKED_PUSH, MOST_PUSHED_OBJECTS, MOST_REFS};
use crate::log;
use base::text;

/// Each push adds one, and git slows down with many.
pub const MOST_PACKS: usize = 50;

/// A push whose objects have arrived, and are not yet part of the repository.
pub struct Incoming<'i> {
    pub updates: &'i [Update],
    /// When its last byte came.
    pub arrived: Timestamp,
    repository: &'i Repository,
    /// `None` if it only deletes refs.
    objects: Option<PathBuf>,
}

/// It is given a way to print more.
type Afterwards = Box<dyn FnOnce(&dyn Fn(&str)) + Send>;

pub struct Decision {
    is_accepted: bool,
    words: String,
    afterwards: Option<Afterwards>,
}

/// Git's own answer, and the decision that led to it.
struct Outcome {
    /// Without its last flush, after which the client would print nothing.
    report: Vec<u8>,
    decision: Decision,
    has_many_packs: bool,
}

impl Incoming<'_> {
    fn git(&self) -> Command {
        let mut git = self.repository.git();
        if let Some(objects) = &self.objects {
            git.env("GIT_OBJECT_DIRECTORY", objects).env("GIT_ALTERNATE_OBJECT_DIRECTORIES", "objects");
        }
        git
    }

    pub fn objects(&self) -> Result<Objects> {
        Objects::open(self.git())
    }

    /// [`Repository::run`], with the pushed objects in sight.
    pub fn run(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        self.repository.run_as(self.git(), arguments, b"")
    }
}

impl Decision {
    pub fn accept(words: String) -> Self {
        Self { is_accepted: true, words, afterwards: None }
    }

    /// No ref moves, so the same push can be made again.
    pub fn refuse(words: String) -> Self {
        Self { is_accepted: false, words, afterwards: None }
    }

    /// `more` runs on a thread of its own once git has finished, while the client still listens.
    pub fn and_then(self, more: impl FnOnce(&dyn Fn(&str)) + Send + 'static) -> Self {
        Self { afterwards: Some(Box::new(more)), ..self }
    }
}

pub(super) async fn receive(
    backend: &Backend,
    call: Call<'_>,
    visitor: &Visitor<'_>,
    body: Body,
    decide: impl FnOnce(&Incoming) -> Decision,
) -> Result<Response, Refusal> {
    let Saved { file, is_too_large } = request::save(call.repository, call.head, body, LARGEST_PUSH).await?;
    let (arrived, mut body) = (Timestamp::now(), BufReader::new(file));
    let asked = Asked::read(&mut body).map_err(|_| Refusal::bad_request(say!("taking.cut-short")))?;
    if asked.updates.is_empty() {
        // Before a large push, git sends an empty one to try its password.
        return Ok(answer(Body::empty()));
    }
    let outcome = backend.slots.of_service(Service::Push).await.and_then(|_slot| {
        require_size(is_too_large, &mut body)?;
        let held = hold_with_room(call.repository, &asked, body.get_ref(), visitor.room)?;
        let incoming =
            Incoming { updates: &asked.updates, arrived, repository: call.repository, objects: None };
        let (report, decision) = run_git(backend, &call, body.into_inner(), incoming, decide)?;
        let unasked = || Decision::refuse(words!(visitor.lang, "git.refused-by-git"));
        let has_many_packs = held.usage.packs >= MOST_PACKS;
        Ok(Outcome { report, decision: decision.unwrap_or_else(unasked), has_many_packs })
    });
    let outcome = outcome.unwrap_or_else(|refusal| Outcome {
        report: wire::rejection(asked.updates.iter().map(|update| &*update.name), asked.has_bands),
        decision: Decision::refuse(say!("git.push-refused").then(refusal.message).words(visitor.lang)),
        has_many_packs: false,
    });
    Ok(outcome.into_response(call.repository.clone(), asked.has_bands))
}

fn require_size(is_too_large: bool, pack: &mut impl BufRead) -> Result<(), Refusal> {
    if is_too_large
        || !request::pack_fits(pack).map_err(|_| Refusal::bad_request(say!("taking.cut-short")))?
    {
        let [packed, unpacked] = [LARGEST_PUSH, LARGEST_UNPACKED_PUSH].map(text::format_size);
        let message =
            say!("git.too-large", packed = packed, unpacked = unpacked, files = MOST_PUSHED_OBJECTS);
        return Err(Refusal::bad_request(message));
    }
    Ok(())
}

/// A push that adds nothing is always taken, since deleting a branch is how room is made.
fn hold_with_room(repository: &Repository, asked: &Asked, body: &File, room: u64) -> Result<Held, Refusal> {
    let mut held = repository.hold()?;
    let added = asked.updates.iter().filter(|update| update.old.is_none()).count();
    if added > 0 && held.usage.refs + added > MOST_REFS {
        return Err(Refusal::bad_request(say!("git.too-many-refs", most = MOST_REFS)));
    }
    let size = body.metadata().map_err(anyhow::Error::from)?.len();
    if asked.updates.iter().any(|update| update.new.is_some()) && held.usage.bytes + size > room {
        repository.repack()?;
        drop(held);
        held = repository.hold()?;
        if held.usage.bytes + size > room {
            return Err(Refusal::bad_request(say!("git.no-room", room = text::format_size(room))));
        }
    }
    Ok(held)
}

/// There is no decision if git refused the push itself.
fn run_git(
    backend: &Backend,
    call: &Call,
    mut body: File,
    mut incoming: Incoming,
    decide: impl FnOnce(&Incoming) -> Decision,
) -> Result<(Vec<u8>, Option<Decision>)> {
    body.rewind()?;
    let (hook, hooks_end) = UnixStream::pair()?;
    let mut output = call.repository.scratch_file()?;
    let mut git = call.command(&[format!("core.hooksPath={}", backend.hooks.display())], body);
    git.stdout(output.try_clone()?).stderr(OwnedFd::from(hooks_end));
    let mut git = Running::start(git)?;
    let (mut decide, mut decision, mut complaint) = (Some(decide), None, String::new());
    for line in BufReader::new(&hook).split(b'\n').map_while(Result::ok) {
        let line = String::from_utf8_lossy(&line);
        let Some((folder, decide)) =
            line.strip_prefix("objects ").and_then(|own| Some((own, decide.take()?)))
        else {
            complaint = line.into();
            continue;
        };
        incoming.objects = (!folder.is_empty()).then(|| folder.into());
        let is_accepted = decision.insert(decide(&incoming)).is_accepted;
        // If git is gone, its report says so.
        let _ = (&hook).write_all(if is_accepted { b"yes\n" } else { b"no\n" });
    }
    git.child.wait()?;
    let report = read_report(&mut output).with_context(|| complaint)?;
    Ok((report, decision))
}

fn read_report(output: &mut File) -> Result<Vec<u8>> {
    output.rewind()?;
    let (mut output, mut report) = (BufReader::new(output), Vec::new());
    ensure!(cgi::read_head(&mut output)?.body(())?.status().is_success(), "git refused the request");
    output.read_to_end(&mut report)?;
    Ok(report.strip_suffix(wire::FLUSH).context("git stopped before its report")?.into())
}

fn answer(body: Body) -> Response {
    ([(CONTENT_TYPE, "application/x-git-receive-pack-result")], body).into_response()
}

impl Outcome {
    fn into_response(self, repository: Repository, has_bands: bool) -> Response {
        let (sender, mut receiver) = tokio::sync::mpsc::unbounded_channel();
        let Self { report, decision: Decision { words, afterwards, .. }, has_many_packs } = self;
        tokio::task::spawn_blocking(move || {
            // A client that has left changes nothing.
            let send = |bytes: Vec<u8>| drop(sender.send(Ok::<_, Infallible>(bytes)));
            let print = |words: &str| send(if has_bands { wire::message(words) } else { Vec::new() });
            send(report);
            print(&words);
            if let Some(more) = afterwards {
                more(&print);
            }
            send(wire::FLUSH.into());
            drop(sender);
            if has_many_packs && let Err(error) = repository.hold().and_then(|_held| repository.repack()) {
                log::trouble("repacking a repository", &error);
            }
        });
        answer(Body::from_stream(futures_util::stream::poll_fn(move |waker| receiver.poll_recv(waker))))
    }
}
