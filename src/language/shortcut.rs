//! Work that a compiler would repeat for every student, and can do once: a `[[language.NAME.shortcuts]]` table.

use schemars::JsonSchema;
use serde::Deserialize;

use super::pattern::Pattern;
use crate::text;

/// `docs/languages.md` describes each key.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Shortcut {
    pub for_build: Pattern,
    pub when: Option<Pattern>,
    pub prepare: String,
    pub flags: String,
}

impl Shortcut {
    /// The line that prepares it, if it suits a build of `sources` by `line`. No source has a part in that
    /// line, beyond what `when` finds alike in them all.
    pub fn preparation<'t>(&self, line: &str, sources: impl Iterator<Item = &'t str>) -> Option<String> {
        let compiler = self.for_build.first_in(line)?;
        let prepare = self.prepare.replace("{compiler}", compiler);
        let Some(when) = &self.when else { return Some(prepare) };
        let mut finds = sources.map(|source| when.first_in(source));
        let found = finds.next()??;
        finds.all(|other| other == Some(found)).then(|| prepare.replace("{found}", &text::shell_word(found)))
    }

    /// `line`, made to use what was prepared in `folder`.
    pub fn shortened(&self, line: &str, folder: &str) -> String {
        let (tool, arguments) = line.split_once(' ').unwrap_or((line, ""));
        format!("{tool} {} {arguments}", self.flags.replace("{prepared}", &text::shell_word(folder)))
    }
}
