//! From an admitted request to its answer. No part of a request is ever used as a file's path.

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde_json::json;

use super::address::{Address, Detail};
use super::command::{Gone, Refusal, Request};
use super::pages::{self, OpenWork};
use super::performing::{self, Done};
use super::viewing::Viewing;
use super::visitor::Reviewer;
use super::{Answer, Desk, Visitor};
use crate::pages::STYLES;

const SCRIPTS: [(&str, &str); 10] = templates!("" from "scripts/": "desk.js", "commands.js", "composer.js", "drafts.js",
    "keys.js", "lines.js", "morph.js", "page.js", "panes.js", "turns.js");
const OWN_STYLES: [&str; 3] = [
    include_str!("styles/frame.css"),
    include_str!("styles/workbench.css"),
    include_str!("styles/viewer.css"),
];

/// A query's fields that `T` has.
fn part_of<T: DeserializeOwned>(query: &str) -> Option<T> {
    serde_urlencoded::from_str(query).ok()
}

impl Desk {
    /// `path` is below the desk's base. The caller has checked who is asking, and that the request is from its own pages.
    pub fn answer(&self, visitor: &Visitor, method: &str, path: &str, query: &str, body: &[u8]) -> Answer {
        let (Some(preferences), Some(address), Some(detail)) =
            (part_of(query), part_of(query), part_of(query))
        else {
            return Answer::text(404, words!(visitor.lang, "desk.gone"));
        };
        let reviewer = Reviewer::of(visitor, preferences);
        let answer = match (method, path.trim_start_matches('/')) {
            ("GET" | "HEAD", "") => Ok(pages::answer(self, &reviewer, &address)),
            ("GET" | "HEAD", name) => self.piece(name, &reviewer, &address, &detail),
            ("POST", "act") => self.act(&reviewer, body),
            _ => Ok(Answer::text(405, "Method Not Allowed")),
        };
        answer.unwrap_or_else(|error| {
            let (status, words) = trouble_of(&error, &reviewer);
            Answer::text(status, words)
        })
    }

    /// What a page loads, or its script asks for.
    fn piece(&self, name: &str, reviewer: &Reviewer, address: &Address, detail: &Detail) -> Result<Answer> {
        let templates = self.pages(reviewer.lang);
        let of_assignment = |answer: &dyn Fn(&Viewing) -> Result<Answer>| {
            self.slot(&address.assignment)?.with(self.jobs, |own| answer(&Viewing::new(own, reviewer)))
        };
        let of_work = |answer: &dyn Fn(&OpenWork) -> Result<Answer>| {
            of_assignment(&|viewing| answer(&OpenWork::new(viewing, viewing.find_at(address)?)?))
        };
        match name {
            "desk.css" => Ok(Answer::of("text/css; charset=utf-8", [STYLES, &OWN_STYLES.concat()].concat())),
            "version" => Ok(Answer::text(200, self.version(&address.assignment))),
            "suggestions" => of_assignment(&|viewing| pages::suggestions(viewing, templates, &detail.find)),
            "lines" => {
                of_work(&|work| pages::blocks_of_lines(work, templates, &address.part, &detail.blocks))
            }
            "locate" => of_work(&|work| Ok(pages::locate(work, &address.part, detail))),
            "file" => of_work(&|work| pages::raw_file(work, &address.part)),
            _ => {
                let (_, script) = SCRIPTS.iter().find(|(own, _)| *own == name).context(Gone)?;
                Ok(Answer::of("text/javascript; charset=utf-8", *script))
            }
        }
    }

    fn act(&self, reviewer: &Reviewer, body: &[u8]) -> Result<Answer> {
        let Ok(request) = serde_json::from_slice::<Request>(body) else {
            return Ok(Answer::text(400, "Bad Request"));
        };
        let (_under_way, slot) = (self.commands.read(), self.slot(&request.assignment)?);
        let Done { message, go } = slot.with(self.jobs, |own| performing::perform(own, reviewer, request))?;
        Ok(Answer::json(
            json!({"message": message.words(reviewer.lang), "go": go.map(|go| reviewer.link(&go))}),
        ))
    }
}

/// The status of an error, and what the reviewer is told.
pub fn trouble_of(error: &anyhow::Error, reviewer: &Reviewer) -> (u16, String) {
    match error.downcast_ref() {
        Some(Refusal(why)) => (409, why.words(reviewer.lang)),
        None if error.is::<Gone>() => (404, words!(reviewer.lang, "desk.gone")),
        None => (500, reviewer.told_of(format!("{error:#}"))),
    }
}
