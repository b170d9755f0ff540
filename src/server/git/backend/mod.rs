//! Serving one bare repository through git's own `http-backend`. It knows nothing of students or courses.
//!
//! A fetch is passed through. A push is read whole and measured, and then git holds it apart while the caller decides
//! whether the refs may move. Start at [`serve`].

mod cgi;
mod objects;
mod process;
mod pushing;
mod repository;
mod request;
mod slots;
mod wire;

use std::path::PathBuf;

use anyhow::{Context, Result};
use axum::extract::Request;
use axum::http::Method;
use axum::response::Response;

use crate::app::App;
use crate::folder::Folder;
use crate::http::Refusal;
use base::files;
use base::messages::Lang;
pub use objects::{Entry, Mode, Objects};
pub use pushing::{Decision, Incoming, MOST_PACKS};
pub use repository::Repository;
pub use request::Update;
use slots::Slots;
pub use wire::harmless;

/// The most that a push's route should read: past the limit too, since git hears no refusal before it has sent all.
pub const LARGEST_REQUEST: u64 = 4 * crate::limits::LARGEST_PUSH;

pub struct Backend {
    hooks: PathBuf,
    pub slots: Slots,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Service {
    Fetch,
    Push,
}

/// Who uses a repository, and how.
pub struct Visitor<'v> {
    /// Their account's.
    pub key: &'v str,
    pub lang: Lang,
    /// The size on disk past which the repository takes no push.
    pub room: u64,
}

pub fn require_git() -> Result<()> {
    which::which("git").context("the server needs git, which is not installed; install it").map(drop)
}

impl Backend {
    pub fn start(folder: &Folder) -> Result<Self> {
        let hooks = folder.own("git/hooks");
        let hook = hooks.join("pre-receive");
        files::update(&hook, include_str!("pre-receive.sh"))?;
        files::make_executable(&hook)?;
        // Git passes over a hook that it cannot run, and would then take every push unasked.
        rustix::fs::access(&hook, rustix::fs::Access::EXEC_OK).with_context(|| {
            format!("cannot run {}; choose an --out on a disk that is mounted without noexec", hook.display())
        })?;
        Ok(Self { hooks, slots: Slots::default() })
    }
}

impl Service {
    /// `None` for git's old protocol of plain files, which is not served.
    pub fn of(request: &Request) -> Option<Self> {
        let uri = request.uri();
        let asked = match *request.method() {
            Method::POST => uri.path().rsplit('/').next(),
            _ => uri.query()?.split('&').find_map(|pair| pair.strip_prefix("service=")),
        };
        [Self::Fetch, Self::Push].into_iter().find(|service| asked == Some(service.name()))
    }

    fn name(self) -> &'static str {
        match self {
            Self::Fetch => "git-upload-pack",
            Self::Push => "git-receive-pack",
        }
    }
}

/// Answers `GET …/info/refs`, `POST …/git-upload-pack` and `POST …/git-receive-pack`. The caller has checked that the
/// visitor may use [`Service::of`] the request. `decide` is called for a push whose objects have all arrived, while no
/// other push to that repository runs.
pub async fn serve(
    app: &App,
    repository: &Repository,
    visitor: Visitor<'_>,
    request: Request,
    decide: impl FnOnce(&Incoming) -> Decision,
) -> Result<Response, Refusal> {
    let service = Service::of(&request).ok_or_else(Refusal::not_found)?;
    let own_slot = app.git.slots.of_person(visitor.key)?;
    let (head, body) = request.into_parts();
    let call = cgi::Call { repository, service, head: &head };
    if service == Service::Push && head.method == Method::POST {
        return pushing::receive(&app.git, call, &visitor, body, decide).await;
    }
    let body = request::save(repository, &head, body, crate::limits::LARGEST_FORM).await?;
    if body.is_too_large {
        return Err(Refusal::too_large());
    }
    let shared_slot = app.git.slots.of_service(service).await?;
    Ok(call.pass_through(body.file, (own_slot, shared_slot))?)
}
