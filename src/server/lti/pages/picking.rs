//! Deep linking: a teacher picks assignments, and the platform makes a link and a line item for each.

use axum::Form;
use axum::extract::State;
use axum::response::Response;
use itertools::Itertools;
use minijinja::{Value, context};
use serde_json::json;

use super::framed::Framed;
use super::title_of;
use crate::accounts::{Role, identities};
use crate::app::{App, Current};
use crate::http::{Language, Refusal};
use crate::lti::claims::{DEEP_LINKING, LTI, Picking, Purpose, VERSION};
use crate::lti::courses::{self, TAG};
use crate::lti::launches::Believed;
use crate::lti::platforms::{self, Address};
use crate::lti::{FINAL, keys};
use crate::secret;
use gradebook::term::Work;

const LINK: &str = "ltiResourceLink";
/// The platform scales each score to its own maximum, so this does for an exercise that is yet to be written.
const PERCENT: f64 = 100.0;

fn takes_several(picking: &Picking) -> bool {
    picking.accept_multiple == true || picking.accept_multiple == "true"
}

/// The term's columns, each with its points.
fn columns(current: &Current) -> Vec<(&str, f64)> {
    let term = &current.edition.term;
    let each = term.assignments.iter().map(|assignment| {
        let points = match assignment.work {
            Work::Typed { points, .. } => Some(points),
            Work::Graded { .. } => current.live.assignment(&assignment.name).map(|live| live.max_score()),
        };
        (term.column_of(&assignment.name), points.filter(|points| *points > 0.0).unwrap_or(PERCENT))
    });
    each.unique_by(|(name, _)| *name).chain([(FINAL, PERCENT)]).collect()
}

pub fn ask(framed: &Framed, believed: Believed) -> Result<Response, Refusal> {
    let several = match &believed.launch.purpose {
        Purpose::Pick(picking) if picking.accept_types.iter().any(|kind| kind == LINK) => {
            takes_several(picking)
        }
        _ => return Err(Refusal::forbidden(say!("lti.takes-no-links"))),
    };
    let choice = |(name, points)| context! { name, points, title => title_of(name, framed.lang) };
    let choices = Value::from_iter(columns(&framed.app.current()).into_iter().map(choice));
    framed.page(
        "lti/picking.html",
        context! { choices, several, launch => framed.app.lti.launches.hold(believed)? },
    )
}

pub async fn answer(
    State(app): State<App>,
    Language(lang): Language,
    Form(fields): Form<Vec<(String, String)>>,
) -> Result<Response, Refusal> {
    let all = |wanted: &'static str| {
        fields.iter().filter(move |(name, _)| name == wanted).map(|(_, value)| &**value)
    };
    Framed { app: &app, lang }.answer(|framed| {
        let launch = app.lti.launches.take(all("launch").next().unwrap_or_default())?.launch;
        let account = app.db().read(|db| identities::account_of(db, &launch.issuer, &launch.member.subject))?;
        let course = app.db().read(|db| courses::of(db, &launch))?;
        let (Purpose::Pick(picking), Some(Role::Teacher), Some(course), Some(platform)) =
            (&launch.purpose, account.map(|own| own.account.role), course, platforms::with_id(&app, &launch.platform)?)
        else {
            return Err(Refusal::forbidden(say!("lti.teachers-pick")));
        };
        let back = Address::parse(&picking.deep_link_return_url).map_err(Refusal::forbidden)?;
        let current = app.current();
        let item = |(name, points): (&str, f64)| {
            let title = title_of(name, current.edition.lang);
            let line_item = json!({"label": title, "scoreMaximum": points, "resourceId": name, "tag": TAG});
            let url = app.link("/lti/launch");
            json!({"type": LINK, "title": title, "url": url, "custom": {"assignment": name}, "lineItem": line_item})
        };
        let chosen = columns(&current).into_iter().filter(|(name, _)| all("assignment").any(|own| own == *name));
        let items = chosen.take(if takes_several(picking) { usize::MAX } else { 1 }).map(item).collect_vec();
        let mut claims = json!({
            "iss": platform.client_id,
            "aud": platform.issuer,
            "nonce": secret::new()?,
            format!("{LTI}/deployment_id"): launch.deployment,
            format!("{LTI}/message_type"): "LtiDeepLinkingResponse",
            format!("{LTI}/version"): VERSION,
            format!("{DEEP_LINKING}/content_items"): items,
        });
        if let Some(data) = &picking.data {
            claims[format!("{DEEP_LINKING}/data")] = data.clone();
        }
        app.lti.keeper.await_items(course.id);
        framed.page("lti/returning.html", context! { back => back.0.as_str(), token => keys::sign(app.db(), claims)? })
    })
}
