//! Asking a platform for a course's members and line items.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use super::calling::Failure;
use super::courses::{self, Course, TAG};
use super::platforms::Platform;
use super::services::{MEMBERS, Service};
use super::{claims, erased, members, settling};
use crate::app::App;

const MOST_MEMBERS: usize = 50_000;
const MOST_ITEMS: usize = 1000;

#[derive(Deserialize)]
struct Page {
    #[serde(default)]
    context: Value,
    members: Vec<Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LineItem {
    id: String,
    tag: Option<String>,
    resource_id: Option<String>,
}

/// Nothing changes unless the whole list came.
pub fn members(app: &App, platform: &Platform, course: &Course) -> Result<(), Failure> {
    let Some(url) = &course.services.members else { return Ok(()) };
    let (asked, mut listed) = (Timestamp::now(), Vec::new());
    let kind = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json";
    Service { app, platform, scope: MEMBERS }.list(url, kind, |page| {
        let page: Page = page.json()?;
        if page.context["id"].as_str().is_some_and(|context| context != course.context) {
            return Err(say!("lti.other-list").into());
        }
        listed.extend(page.members.iter().filter_map(claims::listed_member));
        if listed.len() > MOST_MEMBERS { Err(say!("lti.endless").into()) } else { Ok(()) }
    })?;
    if listed.is_empty() {
        return Err(say!("lti.empty-list").into());
    }
    app.db().write(|db| {
        for member in &listed {
            // Nothing is stored of someone who was erased, unless they have come again by themselves.
            let is_left_out = erased::has(db, &course.issuer, &member.subject)?
                && members::role_in(db, course.id, &member.subject)?.is_none();
            if !is_left_out {
                members::note(db, course.id, member)?;
            }
        }
        members::note_unlisted(db, course.id, asked)
    })?;
    Ok(settling::settle(app, &course.issuer, |settling| settling.everyone())?)
}

/// So marks go even to a column whose link nobody has opened.
pub fn items(app: &App, platform: &Platform, course: &Course) -> Result<(), Failure> {
    let (Some(url), Some(scope)) = (&course.services.line_items, course.scope_for_items()) else {
        return Ok(());
    };
    let (kind, mut ours) = ("application/vnd.ims.lis.v2.lineitemcontainer+json", Vec::new());
    Service { app, platform, scope }.list(url, kind, |page| {
        let tagged =
            page.json::<Vec<LineItem>>()?.into_iter().filter(|item| item.tag.as_deref() == Some(TAG));
        ours.extend(tagged.filter_map(|item| Some((item.id, item.resource_id?))));
        if ours.len() > MOST_ITEMS { Err(say!("lti.endless").into()) } else { Ok(()) }
    })?;
    for (url, assignment) in ours {
        if app.db().write_quickly(|db| courses::note_item(db, course.id, &url, &assignment))? {
            app.lti.keeper.look_again();
        }
    }
    Ok(())
}
