use std::path::PathBuf;

use anyhow::Result;

use super::review::Reviewer;
use super::{Shared, output, questions};
use engine::report;
use gradebook::results::{self, GRADES, Remembered, Settlement};
use web::pages::Pages;

/// List the doubts that hold marks, or settle one, which makes those marks final as they are
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gabarito settle results
  gabarito settle results white-space
  gabarito settle results/lab1 several-versions ana")]
pub struct Arguments {
    /// The --out folder of `class` or `term`, or one assignment's folder in it
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The doubt to settle [default: none; list the open ones]
    cause: Option<String>,
    /// Settle it for these students and their teams [default: all whom it touches]
    #[arg(value_name = "STUDENT")]
    students: Vec<String>,
    /// Take it back, and hold the marks again
    #[arg(long, requires = "cause")]
    reopen: bool,
    #[command(flatten)]
    reviewer: Reviewer,
}

impl Arguments {
    pub fn run(self, shared: &Shared) -> Result<bool> {
        let (as_json, root) = (shared.wants_json()?, results::root_of(&self.folder)?);
        let results_lang = Remembered::load(&root)?.lang.unwrap_or(shared.lang());
        let (lang, mut said) = (shared.lang.unwrap_or(results_lang), String::new());
        if let Some(cause) = &self.cause {
            let (students, author) = (&self.students, &self.reviewer.name());
            let count = Settlement { cause, students, author, reopens: self.reopen }.save(&self.folder)?;
            results::refresh(&root, shared.jobs(), &Pages::new(results_lang)?)?;
            let path = root.join(GRADES).display().to_string();
            said = match self.reopen {
                true => words!(lang, "doubt.reopened", count = count, path = path),
                false => words!(lang, "doubt.settled", count = count, path = path),
            } + "\n";
        }
        let open = results::open_questions(&self.folder, lang)?;
        output::print(&match () {
            () if as_json => report::json(&serde_json::json!({ "doubts": open }))?,
            () if open.is_empty() => said + &words!(lang, "doubt.none") + "\n",
            () => said + &questions::render(&open, usize::MAX, lang),
        })?;
        Ok(true)
    }
}
