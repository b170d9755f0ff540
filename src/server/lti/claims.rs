//! What a platform says, in a launch or in its list of members.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::members::Member;
use crate::accounts::Role;
use base::messages::Message;
use base::text;
use gradebook::safe_cell;

pub const LTI: &str = "https://purl.imsglobal.org/spec/lti/claim";
pub const DEEP_LINKING: &str = "https://purl.imsglobal.org/spec/lti-dl/claim";
pub const VERSION: &str = "1.3.0";
const GRADES: &str = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint";
const MEMBERS: &str = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice";
const COURSE_ROLES: &str = "http://purl.imsglobal.org/vocab/lis/v2/membership";
/// Canvas's "Student View".
const TEST_USER: &str = "http://purl.imsglobal.org/vocab/lti/system/person#TestUser";
const LONGEST_NAME: usize = 80;
const LONGEST_ID: usize = 255;

#[derive(Clone)]
pub struct Launch {
    /// Its id.
    pub platform: String,
    pub issuer: String,
    pub deployment: String,
    pub context: String,
    pub title: String,
    pub member: Member,
    pub services: Services,
    pub purpose: Purpose,
}

#[derive(Clone)]
pub enum Purpose {
    Open { assignment: Option<String>, line_item: Option<String> },
    Pick(Picking),
}

/// The settings of a deep linking request.
#[derive(Clone, Deserialize)]
pub struct Picking {
    pub deep_link_return_url: String,
    pub accept_types: Vec<String>,
    #[serde(default)]
    pub accept_multiple: Value,
    pub data: Option<Value>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Services {
    pub members: Option<String>,
    pub line_items: Option<String>,
    /// Those of Assignment and Grade Services that the platform grants.
    pub scopes: Vec<String>,
}

/// Some platforms write an id as a number.
fn text_of(value: &Value) -> Option<String> {
    let number = || value.as_u64().map(|number| number.to_string());
    value.as_str().map(String::from).or_else(number).filter(|text| !text.trim().is_empty())
}

fn texts_in(list: &Value) -> Vec<String> {
    list.as_array().into_iter().flatten().filter_map(text_of).collect()
}

fn shown(name: &str) -> String {
    safe_cell(&text::brief(name.split_whitespace().collect::<Vec<_>>().join(" "), LONGEST_NAME))
}

/// Only roles in the course count, never those in the institution or the site. Of several, the least does.
fn role_among(roles: &[String]) -> Option<Role> {
    let has = |wanted: &str| {
        let is_it = |role: &String| match role.strip_prefix(COURSE_ROLES) {
            Some(rest) => rest.split(['/', '#']).any(|part| part == wanted),
            None => role == wanted,
        };
        roles.iter().any(is_it)
    };
    match () {
        () if roles.iter().any(|role| role == TEST_USER) => None,
        () if has("Learner") => Some(Role::Student),
        () if has("TeachingAssistant") || has("Grader") => Some(Role::Assistant),
        () if has("Instructor") => Some(Role::Teacher),
        () => None,
    }
}

/// `about` has their names and address, under the keys of OpenID Connect.
fn member(subject: &Value, about: &Value, id: &Value, roles: &Value) -> Option<Member> {
    let in_parts =
        ["given_name", "family_name"].map(|part| text_of(&about[part]).unwrap_or_default()).join(" ");
    let is_plain = |id: &String| id.len() <= LONGEST_ID && safe_cell(id) == *id && !id.starts_with('$');
    let id_in = |value| text_of(value).map(|id| id.trim().to_owned()).filter(is_plain);
    Some(Member {
        subject: text_of(subject).filter(|subject| subject.len() <= LONGEST_ID)?,
        name: shown(&text_of(&about["name"]).unwrap_or(in_parts)),
        id: id_in(id),
        email: id_in(&about["email"]).filter(|email| email.contains('@') && about["email_verified"] != false),
        role: role_among(&texts_in(roles)),
        is_listed: about["status"].as_str().is_none_or(|status| status.eq_ignore_ascii_case("active")),
    })
}

/// One of Names and Roles.
pub fn listed_member(entry: &Value) -> Option<Member> {
    member(&entry["user_id"], entry, &entry["lis_person_sourcedid"], &entry["roles"])
}

impl Launch {
    /// The `claims` are verified.
    pub fn read(platform: &super::Platform, claims: &Value) -> Result<Self, Message> {
        let claim = |name: &str| &claims[format!("{LTI}/{name}")];
        let lacks = |name: &str| say!("lti.lacks", claim = name);
        if claim("version") != VERSION {
            return Err(lacks("version"));
        }
        let purpose = match claim("message_type").as_str() {
            Some("LtiResourceLinkRequest") => {
                text_of(&claim("resource_link")["id"]).ok_or_else(|| lacks("resource_link"))?;
                let (assignment, line_item) = (&claim("custom")["assignment"], &claims[GRADES]["lineitem"]);
                Purpose::Open { assignment: text_of(assignment), line_item: text_of(line_item) }
            }
            Some("LtiDeepLinkingRequest") => {
                let settings = Picking::deserialize(&claims[format!("{DEEP_LINKING}/deep_linking_settings")]);
                Purpose::Pick(settings.map_err(|_| lacks("deep_linking_settings"))?)
            }
            _ => return Err(lacks("message_type")),
        };
        let context = text_of(&claim("context")["id"]).ok_or_else(|| lacks("context"))?;
        let title = ["title", "label"].iter().find_map(|key| text_of(&claim("context")[key]));
        let roles = Some(claim("roles")).filter(|roles| roles.is_array()).ok_or_else(|| lacks("roles"))?;
        Ok(Self {
            platform: platform.id(),
            issuer: platform.issuer.clone(),
            deployment: text_of(claim("deployment_id")).ok_or_else(|| lacks("deployment_id"))?,
            title: shown(title.as_ref().unwrap_or(&context)),
            context,
            member: member(&claims["sub"], claims, &claim("lis")["person_sourcedid"], roles)
                .ok_or_else(|| lacks("sub"))?,
            services: Services {
                members: text_of(&claims[MEMBERS]["context_memberships_url"]),
                line_items: text_of(&claims[GRADES]["lineitems"]),
                scopes: texts_in(&claims[GRADES]["scope"]),
            },
            purpose,
        })
    }
}

impl Services {
    /// Not every kind of launch names every service.
    pub fn with(&self, newer: &Self) -> Self {
        Self {
            members: newer.members.clone().or(self.members.clone()),
            line_items: newer.line_items.clone().or(self.line_items.clone()),
            scopes: if newer.scopes.is_empty() { &self.scopes } else { &newer.scopes }.clone(),
        }
    }
}
