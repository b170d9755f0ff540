use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::output;
use super::shared::Shared;
use author::draft::Draft;
use author::{addition, import};
use base::text;
use engine::course::{COURSE_FILE, SETTINGS_FILE, cases_flag};
use engine::grade::SCHEMA;
use engine::report;

/// Turn tests of VPL, GitHub Classroom, CodeRunner, Kattis or OSTEP into exercises
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  gabarito import vpl_evaluate.cases --exercise lab3\n  gabarito import all-assignments/"
)]
pub struct Arguments {
    /// A tool's file, the folder of one assignment, or a folder of many; also NAME.in beside NAME.res, .out or .ans
    path: PathBuf,
}

impl Arguments {
    pub fn run(self, shared: &Shared) -> Result<bool> {
        let (root, as_json) = (shared.course_folder(), shared.wants_json()?);
        let mut imported = import::import(&self.path, shared.exercise.as_deref())?;
        let shared_keys = addition::add(root, &mut imported.drafts)?;
        let (drafts, refusals) = (&imported.drafts, &imported.refusals);
        output::warn_all(drafts.iter().flat_map(|draft| &draft.notes).chain(refusals));
        if as_json {
            let to_json =
                |draft: &Draft| json!({"name": draft.name, "cases": draft.cases.len(), "notes": draft.notes});
            let exercises: Vec<_> = drafts.iter().map(to_json).collect();
            output::print(&report::json(
                &json!({"schema": SCHEMA, "exercises": exercises, "left_out": refusals}),
            )?)?;
            return Ok(true);
        }
        let mut page = String::new();
        for Draft { name, cases, .. } in drafts {
            let plural = if cases.len() == 1 { "" } else { "s" };
            page += &format!("Imported {} case{plural} as `{name}`.\n", cases.len());
        }
        if !shared_keys.is_empty() {
            page += &format!("What they share is in {}.\n", root.join(COURSE_FILE).display());
        }
        if !refusals.is_empty() {
            page += &format!("Left out, as the warnings say: {}.\n", refusals.len());
        }
        let (gabarito, first, course) = (text::own_command(), &drafts[0].name, cases_flag(root));
        page += &format!(
            "Review {}, then:\n",
            root.join(if drafts.len() > 1 { "*" } else { first }).join(SETTINGS_FILE).display()
        );
        if drafts.iter().any(|draft| draft.keys.has("reference")) {
            page += &format!("  {gabarito} check{course}\n");
        }
        page += &format!(
            "  {gabarito} grade SUBMISSION --exercise {first}{course}\n  {gabarito} class HANDINS --out results --exercise {first}{course}\n"
        );
        output::print(&page).map(|()| true)
    }
}
