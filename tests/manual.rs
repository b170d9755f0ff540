//! Renders `docs/reference.md` from the binary's schemas and help, and checks the manual's links.
#![cfg(feature = "server")]

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use assert_cmd::prelude::*;
use itertools::Itertools;
use regex::regex;
use serde_json::Value;

const PROJECT: &str = env!("CARGO_MANIFEST_DIR");
const INTRODUCTION: &str = r#"# Reference

<!-- `make reference` writes this page from doc comments in the source. Edit those. -->

These are the keys of [a case](#casetoml), [an exercise](#exercisetoml), [a policy](#policytoml) and [a term](#termtoml),
and then [the commands](#commands). Paths start from the file's folder. A list of cases holds patterns, in which `*` is any
text. A time has `ms`, `s`, `min` or `h`, as in `"500ms"`. A size has `B`, `KiB`, `MiB`, `GiB`, `kB`, `MB` or `GB`.
`course.toml` takes the keys of an exercise, and `server.toml` is [described apart](operating.md#sign-in-and-mail).
"#;

fn gabarito(arguments: &[&str]) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gabarito"));
    let done = command.args(arguments).env_clear().assert().success();
    String::from_utf8(done.get_output().stdout.clone()).unwrap()
}

fn in_one_line(text: &str) -> String {
    text.split_whitespace().join(" ")
}

fn description(schema: &Value) -> String {
    in_one_line(schema["description"].as_str().unwrap_or_default())
}

/// The type behind a reference or an `Option`.
fn resolved<'s>(schema: &'s Value, root: &'s Value) -> &'s Value {
    let inner = ["/allOf/0", "/anyOf/0"].iter().find_map(|path| schema.pointer(path));
    let named = schema["$ref"].as_str().and_then(|name| root.pointer(&name[1..]));
    named.or(inner).map_or(schema, |inner| resolved(inner, root))
}

fn kind(schema: &Value) -> &'static str {
    match schema["type"].as_str().or(schema["type"][0].as_str()) {
        Some("array") => "list",
        Some("object") => "table",
        Some("boolean") => "boolean",
        Some("number" | "integer") => "number",
        Some("string") => "text",
        _ if schema["oneOf"].is_array() => "text",
        _ => "",
    }
}

fn choices(schema: &Value) -> String {
    let explained = |choice: &Value| format!("<br>`{}`: {}", choice["const"], description(choice));
    match (schema["enum"].as_array(), schema["oneOf"].as_array()) {
        (Some(all), _) => format!(" One of {}.", all.iter().map(|choice| format!("`{choice}`")).join(", ")),
        (_, Some(all)) => all.iter().map(explained).join(""),
        _ => String::new(),
    }
}

#[derive(Default)]
struct Page {
    text: String,
    /// Each entry so far, by its name and its words, with the section that has it.
    sections: HashMap<(String, String), String>,
}

impl Page {
    /// Each entry is a name, its words, and its row. One that an earlier section has is only named.
    fn add_entries(&mut self, section: &str, header: &str, entries: Vec<(String, String, String)>) {
        let (mut rows, mut repeated) = (String::new(), Vec::new());
        for (name, words, row) in entries {
            if let Some(earlier) = self.sections.get(&(name.clone(), words.clone())) {
                repeated.push((earlier.clone(), name));
                continue;
            }
            assert!(!words.is_empty(), "`{name}` of {section} needs a doc comment");
            rows += &format!("|{row}|\n");
            // An inner table's key with no comment means what it does at the top of the file.
            if section.ends_with(".toml") {
                self.sections.entry((name.clone(), String::new())).or_insert(section.into());
            }
            self.sections.insert((name, words), section.into());
        }
        if !rows.is_empty() {
            self.text += &format!("\n|{header}|\n|{}\n{rows}", "---|".repeat(header.split('|').count()));
        }
        for (earlier, names) in repeated.into_iter().into_group_map().into_iter().sorted() {
            let names = names.iter().map(|name| format!("`{name}`")).join(", ");
            self.text += &format!("\nIt takes {names} as `{earlier}` does.\n");
        }
    }

    /// `path` is the table's dotted name, with a dot after it.
    fn add_keys(&mut self, title: &str, path: &str, table: &Value, root: &Value) {
        self.text += &format!("\n{} `{title}`\n", if path.is_empty() { "##" } else { "###" });
        let (mut entries, mut inner_tables) = (Vec::new(), Vec::new());
        for (key, schema) in table["properties"].as_object().unwrap() {
            let (words, value) = (description(schema), resolved(schema, root));
            let (item, entry) =
                (resolved(&value["items"], root), resolved(&value["additionalProperties"], root));
            let is_new = !self.sections.contains_key(&(key.clone(), words.clone()));
            let forms = [
                (value, format!("[{path}{key}]")),
                (item, format!("[[{path}{key}]]")),
                (entry, format!("[{path}{key}.NAME]")),
            ];
            inner_tables
                .extend(forms.into_iter().filter(|(inner, _)| is_new && inner["properties"].is_object()));
            let is_required =
                table["required"].as_array().is_some_and(|all| all.contains(&key.as_str().into()));
            let required = if is_required { ", required" } else { "" };
            let row = format!("`{key}`|{}{required}|{words}{}{}", kind(value), choices(value), choices(item));
            entries.push((key.clone(), words, row));
        }
        self.add_entries(title, "Key|Value|Meaning", entries);
        for (inner, title) in inner_tables {
            self.add_keys(&title, &format!("{}.", title.trim_matches(['[', ']'])), inner, root);
        }
    }

    fn add_command(&mut self, name: &str) {
        let help = gabarito(&[name, "--help"]);
        let (about, rest) = help.split_once("Usage: ").unwrap();
        let (usage, rest) = rest.split_once('\n').unwrap();
        let usage = usage.replace("gabarito ", "").replace(" [OPTIONS]", "");
        self.text += &format!("\n### `{usage}`\n\n{}.\n", in_one_line(about));
        // An entry goes on in the lines that are indented further.
        let entry = regex!(r"(?m)^ {2,6}(?:-\w, )?([-<\[]\S+)( <\S+>)?(.*(?:\n+ {10}.*)*)");
        let entries = entry.captures_iter(rest).filter_map(|found| {
            let words = in_one_line(&found[3])
                .replace(" - ", "<br>")
                .replace(" Possible values:", ":")
                .replace('*', r"\*")
                .replace(r"`\*", "`*");
            let row = format!("`{}{}`|{words}", &found[1], found.get(2).map_or("", |value| value.as_str()));
            (&found[1] != "--help" && !words.is_empty()).then(|| (found[1].to_owned(), words, row))
        });
        self.add_entries(name, "Argument|Meaning", entries.collect());
    }
}

fn reference() -> String {
    let mut page = Page { text: INTRODUCTION.into(), ..Page::default() };
    let schemas: Value = serde_json::from_str(&gabarito(&["schema"])).unwrap();
    for file in ["case", "exercise", "policy", "term"] {
        page.add_keys(&format!("{file}.toml"), "", &schemas[file], &schemas[file]);
    }
    page.text += "\n## Commands\n\n`gabarito COMMAND --help` also shows examples.\n";
    for command in regex!(r"(?m)^  ([a-z]+)  ").captures_iter(&gabarito(&["--help"])) {
        if &command[1] != "help" {
            page.add_command(&command[1]);
        }
    }
    page.text
}

#[test]
fn the_reference_is_what_the_schemas_and_the_help_say() {
    let (path, current) = (format!("{PROJECT}/docs/reference.md"), reference());
    if std::env::var_os("GABARITO_WRITE_REFERENCE").is_some() {
        fs::write(&path, &current).unwrap();
    }
    let stored = fs::read_to_string(path).unwrap();
    assert!(stored == current, "run `make reference`, for:\n{}", diffy::create_patch(&stored, &current));
}

fn prose_of(page: &Path) -> String {
    regex!(r"(?ms)^```.*?^```").replace_all(&fs::read_to_string(page).unwrap(), "").into()
}

/// Anchors are made as GitHub makes them.
fn has_anchor(page: &Path, anchor: &str) -> bool {
    regex!(r"(?m)^#+ (.*)").captures_iter(&prose_of(page)).any(|heading| {
        regex!(r"[^\w -]").replace_all(&heading[1], "").to_lowercase().replace(' ', "-") == anchor
    })
}

#[test]
fn every_relative_link_leads_somewhere() {
    let docs =
        walkdir::WalkDir::new(format!("{PROJECT}/docs")).into_iter().map(|entry| entry.unwrap().into_path());
    let pages = docs.chain(["README.md", "CHANGELOG.md"].map(|name| Path::new(PROJECT).join(name)));
    let mut broken = Vec::new();
    for page in pages.filter(|path| path.extension().is_some_and(|ending| ending == "md")) {
        for link in regex!(r"\]\(([^):#]*)(?:#([^)]*))?\)").captures_iter(&prose_of(&page)) {
            let target = if link[1].is_empty() { page.clone() } else { page.with_file_name(&link[1]) };
            if !target.exists() || link.get(2).is_some_and(|anchor| !has_anchor(&target, anchor.as_str())) {
                broken.push(format!("{}: {}", page.display(), &link[0]));
            }
        }
    }
    assert!(broken.is_empty(), "{}", broken.join("\n"));
}
