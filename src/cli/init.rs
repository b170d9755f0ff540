use anyhow::Result;

use super::embedded::EXAMPLE_COURSE;
use super::{Shared, output};
use author::Template;
use base::text;
use engine::course::cases_flag;

/// Start a new exercise that already works
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  gabarito init double\n  gabarito init stack --template suite")]
pub struct Arguments {
    name: String,
    /// The shape of the exercise
    #[arg(long, alias = "shape", value_enum, default_value = "io")]
    template: Template,
}

impl Arguments {
    pub fn run(self, shared: &Shared) -> Result<bool> {
        let root = shared.course_folder();
        let has_python = which::which("python3").is_ok();
        output::warn_all(author::init(root, self.template, &self.name, has_python, EXAMPLE_COURSE)?);
        let (folder, gabarito) = (root.join(&self.name), text::own_command());
        let flags = format!("--exercise {}{}", self.name, cases_flag(root));
        let folder = folder.display();
        let write_tests = match self.template {
            Template::Suite => format!("write your tests in {folder}/test_stack.py"),
            Template::Tool | Template::Conversation => {
                format!("record each case with `{gabarito} record {}-NAME{}`", self.name, cases_flag(root))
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
