//! What `import` did, for the teacher.

use std::path::Path;

use serde_json::{Value, json};

use crate::draft::Draft;
use base::text;
use engine::course::{COURSE_FILE, SETTINGS_FILE, cases_flag};
use engine::grade::SCHEMA;

pub struct Imported {
    /// Never empty.
    pub(super) drafts: Vec<Draft>,
    /// Each assignment or question that gave no exercise, and why.
    pub(super) refusals: Vec<String>,
    /// What the exercises share went into a new `course.toml`.
    pub(super) has_course_file: bool,
}

impl Imported {
    pub fn warnings(&self) -> impl Iterator<Item = &String> {
        self.drafts.iter().flat_map(|draft| &draft.notes).chain(&self.refusals)
    }

    pub fn json(&self) -> Value {
        let to_json = |draft: &Draft| {
            let doubts = Vec::from_iter(draft.doubts.iter().map(|doubt| &doubt.question));
            let Draft { name, cases, suites_tests, notes, choices, .. } = draft;
            json!({"name": name, "cases": cases.len() + suites_tests, "notes": notes, "choices": choices, "doubts": doubts})
        };
        json!({"schema": SCHEMA, "exercises": Vec::from_iter(self.drafts.iter().map(to_json)), "left_out": self.refusals})
    }

    /// `root` is the course's folder.
    pub fn text(&self, root: &Path) -> String {
        let Self { drafts, refusals, has_course_file } = self;
        let mut page = String::new();
        for Draft { name, cases, suites_tests, choices, doubts, .. } in drafts {
            let what = match cases.len() + suites_tests {
                0 => "its tests".into(),
                1 => "1 case".into(),
                count => format!("{count} cases"),
            };
            page += &format!("Imported {what} as `{name}`.\n");
            page.extend(choices.iter().map(|choice| format!("  {choice}\n")));
            if !doubts.is_empty() {
                let mend =
                    "each holds the marks that it could change, until you settle it and delete its [[doubt]]";
                page += &format!("  Warnings that are open questions: {}; {mend}.\n", doubts.len());
            }
        }
        if *has_course_file {
            page += &format!("What they share is in {}.\n", root.join(COURSE_FILE).display());
        }
        if !refusals.is_empty() {
            page += &format!("Left out, as the warnings say: {}.\n", refusals.len());
        }
        let (gabarito, first, course) = (text::own_command(), &drafts[0].name, cases_flag(root));
        let settings = root.join(if drafts.len() > 1 { "*" } else { first }).join(SETTINGS_FILE);
        page += &format!("Review {}, then:\n", settings.display());
        if drafts.iter().any(|draft| draft.keys.has("reference")) {
            page += &format!("  {gabarito} check{course}\n");
        }
        page += &format!("  {gabarito} grade SUBMISSION --exercise {first}{course}\n");
        page + &format!("  {gabarito} class HANDINS --out results --exercise {first}{course}\n")
    }
}
