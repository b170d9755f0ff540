//! The staff's pages.

mod exams;
mod live_view;
mod pages;
mod rulings;

use regex::Regex;

use crate::served::{Client, Reply, Served};
pub use rulings::rule;

const EXAM: &str = "[[assignment]]\nname = \"exam\"\npoints = 10\n";

#[track_caller]
fn assert_has(text: impl AsRef<str>, part: &str) {
    assert!(text.as_ref().contains(part), "{part:?} is not in {}", text.as_ref());
}

fn unescaped(html: &str) -> String {
    let entities =
        [("&#x2f;", "/"), ("&quot;", "\""), ("&#x27;", "'"), ("&lt;", "<"), ("&gt;", ">"), ("&amp;", "&")];
    entities.iter().fold(html.into(), |text, (entity, plain)| text.replace(entity, plain))
}

/// What a reader sees of the page's own part.
fn words_of(html: &str) -> String {
    let main = html.split_once("<main").map_or(html, |(_, rest)| rest);
    let bare = Regex::new("<[^>]*>").unwrap().replace_all(main, " ");
    unescaped(&bare.split_whitespace().collect::<Vec<_>>().join(" "))
}

#[track_caller]
fn read(client: &Client, path: &str) -> String {
    words_of(client.get(path).text(200))
}

/// A form as a page gave it.
#[derive(Clone)]
struct Filled {
    address: String,
    fields: Vec<(String, String)>,
}

/// The first in `html` that has `marker` anywhere in it.
#[track_caller]
fn form_in(html: &str, address: &str, marker: &str) -> Filled {
    let mut forms = html.split("<form").skip(1).map(|rest| rest.split("</form>").next().unwrap());
    let form = forms
        .find(|form| form.contains(marker))
        .unwrap_or_else(|| panic!("no {marker} in {}", words_of(html)));
    let field = Regex::new(r#"<input[^>]* name="([^"]+)" value="([^"]*)"[^>]*>"#).unwrap();
    let enabled = field.captures_iter(form).filter(|found| !found[0].contains(" disabled"));
    let action = Regex::new(r#"^[^>]* action="([^"]+)""#).unwrap().captures(form);
    Filled {
        address: action.map_or(address.into(), |found| unescaped(&found[1])),
        fields: enabled.map(|found| (found[1].into(), unescaped(&found[2]))).collect(),
    }
}

#[track_caller]
fn form_at(client: &Client, address: &str, marker: &str) -> Filled {
    form_in(client.get(address).text(200), address, marker)
}

impl Filled {
    fn send(&self, client: &Client, typed: &[(&str, &str)]) -> Reply {
        let given = self.fields.iter().map(|(name, value)| (&**name, &**value));
        let untouched = given.filter(|(name, _)| typed.iter().all(|(other, _)| other != name));
        client.post(&self.address, &untouched.chain(typed.iter().copied()).collect::<Vec<_>>())
    }
}

/// An assistant of section A.
fn held_assistant(served: &Served) -> Client {
    served.lab.run("invite --out out assistant-1 --role assistant --section A").success();
    served.as_person("assistant-1")
}

#[track_caller]
fn grades(teacher: &Client) -> String {
    teacher.get("/staff/downloads/grades.csv").text(200).into()
}

/// It stops the server.
#[track_caller]
fn assert_term_agrees(served: &mut Served) {
    let teacher = served.as_person("teacher");
    let before = grades(&teacher);
    served.kill();
    std::fs::remove_dir_all(served.lab.path("out/server")).unwrap();
    served.lab.run("term term.toml --out out --cases cases").success();
    assert_eq!(served.lab.read("out/grades.csv"), before);
}
