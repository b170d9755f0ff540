//! A quicker way to the same build or run: a `[[language.NAME.shortcuts]]` table.

use schemars::JsonSchema;
use serde::Deserialize;

use super::pattern::Pattern;
use base::text;

/// A quicker way to the same build or run. What fails by it is done again in the plain way.
#[derive(Debug, Clone, Hash, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Shortcut {
    /// Matches the build lines that it can replace. Its first group, at the start, is `{compiler}`, and the rest `{rest}`.
    for_build: Option<Pattern>,
    /// The same, for run lines.
    for_run: Option<Pattern>,
    /// Every source must match, with the same text in its first group. That text is `{found}`.
    when: Option<Pattern>,
    /// The sources together must not match.
    unless: Option<Pattern>,
    /// A shell line that runs once, confined, in the folder `{prepared}`.
    prepare: Option<String>,
    /// The quicker build line. Default: the plain one.
    build: Option<String>,
    /// The quicker run line, likewise.
    run: Option<String>,
    /// A shell line that starts a runtime to keep, as `src/sandbox/warm.rs` describes.
    warm: Option<String>,
    /// `warm` is a compiler that builds in its own process, where others fork.
    #[serde(default)]
    pub builds_in_place: bool,
    /// It is prepared once so many builds or runs could have used it. Default: 3.
    #[serde(default = "usual_wait")]
    pub after: usize,
}

/// A preparation costs about as much as this many builds, so a single grading never pays for one.
fn usual_wait() -> usize {
    3
}

/// A shortcut's lines, for one program. `{prepared}` is still to be filled in.
#[derive(Clone)]
pub struct ShortcutLines {
    /// No source has a part in it or in `warm`, beyond what `when` finds alike in them all.
    pub prepare: Option<String>,
    pub warm: Option<String>,
    pub line: String,
}

impl Shortcut {
    /// `None` unless it suits a build of `sources` by `line`.
    pub fn for_build(&self, line: &str, sources: &[&str]) -> Option<ShortcutLines> {
        let compiler = self.for_build.as_ref()?.first_in(line)?;
        self.lines(line, compiler, self.build.as_deref(), sources)
    }

    pub fn for_run(&self, line: &str, sources: &[&str]) -> Option<ShortcutLines> {
        let runtime = self.for_run.as_ref().filter(|_| !self.builds_in_place)?.first_in(line)?;
        self.lines(line, runtime, self.run.as_deref(), sources)
    }

    fn lines(
        &self,
        plain: &str,
        compiler: &str,
        quick: Option<&str>,
        sources: &[&str],
    ) -> Option<ShortcutLines> {
        if self.is_ruled_out_by(&sources.join("\n")) {
            return None;
        }
        let rest = plain.strip_prefix(compiler)?.trim_start();
        let found = match &self.when {
            Some(when) => found_in_all(when, sources)?,
            None => "",
        };
        let fill = |template: &str| {
            let line = template.replace("{compiler}", compiler).replace("{rest}", rest);
            line.replace("{found}", &text::shell_word(found))
        };
        let [prepare, warm] = [&self.prepare, &self.warm].map(|line| line.as_deref().map(fill));
        Some(ShortcutLines { prepare, warm, line: quick.map_or(plain.into(), fill) })
    }

    pub fn is_ruled_out_by(&self, code: &str) -> bool {
        self.unless.as_ref().is_some_and(|unless| unless.is_in(code))
    }

    pub(crate) fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        [&self.for_build, &self.for_run, &self.when, &self.unless].into_iter().flatten()
    }
}

fn found_in_all<'t>(pattern: &Pattern, sources: &[&'t str]) -> Option<&'t str> {
    let mut finds = sources.iter().map(|source| pattern.first_in(source));
    let first = finds.next()??;
    finds.all(|other| other == Some(first)).then_some(first)
}
