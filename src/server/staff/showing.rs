//! What the staff's pages share: links, times, and long lists cut into pages.

use anyhow::Result;
use axum::response::Response;
use jiff::Timestamp;
use minijinja::value::Serde;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::app::App;
use crate::http::{Refusal, Visit};
use crate::pages::address;
use gradebook::Policy;

pub const ROWS_A_PAGE: usize = 40;

/// The part of a list that is asked for.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Filter {
    /// Words of a name or an id.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub q: String,
    /// Each list has its own kinds.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub only: String,
    /// From 0.
    pub page: u32,
    /// Of the change that led here.
    #[serde(skip_serializing)]
    pub saved: Option<usize>,
}

impl Filter {
    /// What follows the `?` of its address.
    pub fn query(&self) -> String {
        serde_urlencoded::to_string(self).unwrap_or_default()
    }

    pub fn skipped(&self) -> usize {
        self.page as usize * ROWS_A_PAGE
    }

    /// This page of `all`, and what the `pager` macro takes.
    pub fn page_of<T>(&self, all: impl Iterator<Item = T>) -> (Vec<T>, Value) {
        self.page_from(all.skip(self.skipped()))
    }

    /// Likewise, where the earlier pages are left out already.
    pub fn page_from<T>(&self, rest: impl Iterator<Item = T>) -> (Vec<T>, Value) {
        let mut rows: Vec<_> = rest.take(ROWS_A_PAGE + 1).collect();
        let link = |page| Self { page, ..self.clone() }.query();
        let next = self.page.checked_add(1).filter(|_| rows.len() > ROWS_A_PAGE).map(link);
        rows.truncate(ROWS_A_PAGE);
        let previous = self.page.checked_sub(1).map(link);
        (rows, json!({"previous": previous, "next": next, "number": u64::from(self.page) + 1}))
    }
}

pub fn page(app: &App, visit: &Visit, template: &str, values: Value) -> Result<Response, Refusal> {
    visit.page(app, template, Serde(values).into())
}

pub fn student_link(key: &str) -> String {
    address("/staff/students", &[key])
}

/// One student's work in one assignment.
pub fn work_link(key: &str, assignment: &str) -> String {
    address("/staff/students", &[key, "assignments", assignment])
}

pub fn assignment_link(name: &str) -> String {
    address("/staff/assignments", &[name])
}

pub fn mistake_link(assignment: &str, mistake: &str) -> String {
    address("/staff/assignments", &[assignment, "mistakes", mistake])
}

pub fn desk_link(assignment: &str, key: &str) -> String {
    format!("/staff/desk/{}", web::desk::link_to(assignment, key))
}

/// In the course's time zone.
pub fn time(rules: &Policy, moment: Timestamp) -> String {
    moment.to_zoned_datetime(rules.zone()).strftime("%Y-%m-%d %H:%M").to_string()
}

pub fn zone_name(rules: &Policy) -> String {
    let zone = rules.zone();
    zone.iana_name().map_or_else(|| zone.to_offset(Timestamp::now()).to_string(), String::from)
}
