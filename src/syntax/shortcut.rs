//! A quicker way to the same build: a `[[language.NAME.shortcuts]]` table.

use schemars::JsonSchema;
use serde::Deserialize;

use super::pattern::Pattern;
use base::text;

/// `docs/languages.md` describes each key.
#[derive(Debug, Clone, Hash, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Shortcut {
    pub(crate) for_build: Pattern,
    pub(crate) when: Option<Pattern>,
    prepare: Option<String>,
    build: String,
}

/// A shortcut's lines, for one build.
pub struct ShortcutLines {
    /// No source has a part in it, beyond what `when` finds alike in them all.
    pub prepare: Option<String>,
    /// `{prepared}` is still to be filled in.
    pub build: String,
}

impl Shortcut {
    /// `None` unless it suits a build of `sources` by `line`.
    pub fn lines<'t>(&self, line: &str, sources: impl Iterator<Item = &'t str>) -> Option<ShortcutLines> {
        let compiler = self.for_build.first_in(line)?;
        let rest = line.strip_prefix(compiler)?.trim_start();
        let found = match &self.when {
            Some(when) => found_in_all(when, sources)?,
            None => "",
        };
        let fill = |template: &String| {
            let line = template.replace("{compiler}", compiler).replace("{rest}", rest);
            line.replace("{found}", &text::shell_word(found))
        };
        Some(ShortcutLines { prepare: self.prepare.as_ref().map(fill), build: fill(&self.build) })
    }
}

fn found_in_all<'t>(pattern: &Pattern, sources: impl Iterator<Item = &'t str>) -> Option<&'t str> {
    let mut finds = sources.map(|source| pattern.first_in(source));
    let first = finds.next()??;
    finds.all(|other| other == Some(first)).then_some(first)
}
