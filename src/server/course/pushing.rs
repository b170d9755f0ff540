//! Serving the course's repository to teachers. A push publishes nothing: it starts a preview.

use axum::extract::{Request, State};
use axum::response::Response;

use super::page;
use super::proposals::{Edit, Proposal};
use super::repository::{CourseRepository, MAIN, PUBLISHED};
use crate::app::App;
use crate::git::backend::{self, Decision, Incoming, LARGEST_REQUEST, Visitor};
use crate::http::{Access, Refusal, Route, Visit};
use crate::limits::DISK_FOR_THE_COURSE;
use base::messages::Lang;

pub const ADDRESS: &str = "/git/course.git";

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/git/course.git/info/refs", Access::Teacher, serve),
        Route::post("/git/course.git/git-upload-pack", Access::Teacher, serve),
        Route::post("/git/course.git/git-receive-pack", Access::Teacher, serve).taking(LARGEST_REQUEST),
    ]
}

async fn serve(State(app): State<App>, visit: Visit, request: Request) -> Result<Response, Refusal> {
    let repository = CourseRepository::open(&app.folder)?;
    let visitor = Visitor { key: &visit.account.key, lang: visit.lang, room: DISK_FOR_THE_COURSE };
    backend::serve(&app, &repository.git, visitor, request, |incoming| decide(&app, incoming, visit.lang))
        .await
}

fn decide(app: &App, incoming: &Incoming, lang: Lang) -> Decision {
    let update_of = |branch| incoming.updates.iter().find(|update| update.branch() == Some(branch));
    let is_ours = |name: &str| !name.starts_with("refs/heads/") && !name.starts_with("refs/tags/");
    if update_of(PUBLISHED).is_some() || incoming.updates.iter().any(|update| is_ours(&update.name)) {
        return Decision::refuse(words!(lang, "publish.servers-branch"));
    }
    match update_of(MAIN).map(|update| update.new.clone()) {
        None => Decision::accept(words!(lang, "publish.other-branch")),
        Some(None) => Decision::refuse(words!(lang, "publish.keep-main")),
        Some(Some(commit)) => {
            let (app, link) = (app.clone(), app.link(page::ADDRESS));
            Decision::accept(words!(lang, "publish.pushed", link = link)).and_then(move |_| {
                Proposal { base: app.current().edition.number, edit: Edit::Pushed(commit) }.stage(&app);
            })
        }
    }
}
