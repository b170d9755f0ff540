use std::path::PathBuf;

use anyhow::Result;

use super::embedded::EXAMPLE_COURSE;
use super::{Shared, output};
use author::Template;
use base::text;
use engine::course::cases_flag;

/// Start a new exercise that already works, or a term
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  gabarito init double\n  gabarito init stack --template suite\n  gabarito init --roster class.csv"
)]
pub struct Arguments {
    #[arg(required_unless_present = "roster")]
    name: Option<String>,
    /// In place of an exercise, write a term.toml for this list of the class
    #[arg(long, value_name = "FILE", conflicts_with_all = ["name", "template"])]
    roster: Option<PathBuf>,
    /// The shape of the exercise
    #[arg(long, value_enum, default_value = "io")]
    template: Template,
}

impl Arguments {
    pub fn run(self, shared: &Shared) -> Result<bool> {
        let name = match (self.name, &self.roster) {
            (_, Some(roster)) => return super::init_term::run(roster, shared),
            (name, None) => name.unwrap_or_default(),
        };
        let root = shared.course_folder();
        let has_python = which::which("python3").is_ok();
        output::warn_all(author::init(root, self.template, &name, has_python, EXAMPLE_COURSE)?);
        let (folder, gabarito) = (root.join(&name), text::own_command());
        let flags = format!("--exercise {}{}", name, cases_flag(root));
        let folder = folder.display();
        let write_tests = match self.template {
            Template::Suite => format!("write your tests in {folder}/test_stack.py"),
            Template::Notebook => format!("write your tests in {folder}/test_lab.py"),
            Template::Tool | Template::Conversation => {
                format!("record each case with `{gabarito} record {}-NAME{}`", name, cases_flag(root))
            }
            _ => format!("write each input as {folder}-NAME/input"),
        };
        output::print(&format!(
            "Made {folder}/, which already grades. Next:\n  \
             1. replace the reference and statement.md there with yours (see exercise.toml)\n  \
             2. {write_tests}\n  \
             3. {gabarito} bless --accept {flags}\n  \
             4. {gabarito} grade SUBMISSION {flags}\n"
        ))?;
        Ok(true)
    }
}
