//! A package, module, header or library that a program asks for and this machine lacks. It may well be on the
//! student's computer. A typo, or a file of their own that they left out, is not one.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use base::finding::Doubt;
use base::{files, text};
use regex::Regex;
use serde::Deserialize;
use syntax::Pattern;

use super::plan::Plan;

const LONGEST_NAME: usize = 80;

/// One table of `missing_package.toml`. Its lists are words.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct Signs {
    like: Option<String>,
    /// Each finds the name in what a compiler or a run said.
    said: Vec<Pattern>,
    /// The linker's words for a library that is there, and that the build line does not name.
    unlinked: Option<String>,
    /// Packages that are often used. One that ends in `.` or `/` stands for all under it.
    known: String,
    /// A name that is not known is the student's own.
    only_known: bool,
    /// The runtime's own, of which a near miss is a typo.
    standard: String,
    /// In the source, it shows that `{name}`, or the `{start}` of its two first parts, is the student's own.
    own: Option<String>,
    /// What students call their own files.
    own_words: String,
    own_endings: String,
}

static SIGNS: LazyLock<BTreeMap<String, Signs>> =
    LazyLock::new(|| toml::from_str(include_str!("missing_package.toml")).expect("checked by a test"));

pub fn doubt_of(plan: &Plan, said: &str) -> Option<Doubt> {
    let signs = SIGNS.get(&plan.language.id)?;
    let signs = signs.like.as_ref().map_or(signs, |other| &SIGNS[other]);
    let named = signs.said.iter().flat_map(|pattern| pattern.find_in(said)).map(|found| found.as_str());
    let is_unlinked = signs.unlinked.as_ref().is_some_and(|words| said.contains(words));
    let is_included = |name: &&str| is_unlinked && is_written_in(plan, &format!("<{name}"));
    let unlinked = signs.known.split_whitespace().filter(is_included).map(|name| name.trim_end_matches('/'));
    let is_package = |name: &&str| signs.is_package(name, plan) || plan.dependencies.is_only_wished(name);
    let name = named.filter(is_package).chain(unlinked).next()?;
    let (question, reason) = match plan.dependencies.project {
        Some(_) => (say!("project.unlisted-ask", name = name), say!("project.unlisted", name = name)),
        None if matches!(plan.language.id.as_str(), "python" | "javascript" | "typescript") => {
            (say!("machine.unprepared-ask", name = name), say!("machine.missing-package", name = name))
        }
        None => {
            (say!("machine.missing-package-ask", name = name), say!("machine.missing-package", name = name))
        }
    };
    Some(Doubt::too_low(format!("missing-package:{name}"), question, reason))
}

fn is_written_in(plan: &Plan, words: &str) -> bool {
    let mut texts = plan.layout.files.values().filter(|file| file.is_text());
    texts.any(|file| text::clean(&file.bytes).contains(words))
}

fn is_near(name: &str, other: &str) -> bool {
    let (name, other) = (files::stem_of(name).to_lowercase(), files::stem_of(other).to_lowercase());
    strsim::damerau_levenshtein(&name, &other) <= other.len().min(name.len() + 1) / 4
}

impl Signs {
    fn is_package(&self, name: &str, plan: &Plan) -> bool {
        let stands_for = |known: &str| known.ends_with(['.', '/']) && format!("{name}.").starts_with(known);
        let is_listed = self.known.split_whitespace().any(|known| known == name);
        // A student reads the name, so it must not be something that a hidden case made the program say.
        if name.len() > LONGEST_NAME || !(is_listed || is_written_in(plan, name)) {
            return false;
        }
        if is_listed {
            return !plan.layout.files.keys().any(|path| files::stem_of(path) == files::stem_of(name));
        }
        let is_known = self.known.split_whitespace().any(stands_for);
        let has_own_form = self.has_own_form(name, plan) && (self.only_known || !is_known);
        let looks_own = !is_known && (self.only_known || is_named_as_own(name, plan));
        !(has_own_form || looks_own || self.is_typo(name))
    }

    fn is_typo(&self, name: &str) -> bool {
        let known = self.known.split_whitespace().filter(|known| !known.ends_with(['.', '/']));
        // Without the ending of a header, dots part a package's name.
        let bare = |name: &str| name.trim_end_matches(".h").replace(['.', '/'], "_");
        self.standard.split_whitespace().chain(known).any(|other| is_near(&bare(name), &bare(other)))
    }

    fn has_own_form(&self, name: &str, plan: &Plan) -> bool {
        let start = name.split('.').take(2).collect::<Vec<_>>().join(".");
        let fill = |form: &String| {
            form.replace("{name}", &regex::escape(name)).replace("{start}", &regex::escape(&start))
        };
        let form = self.own.as_ref().and_then(|form| Regex::new(&fill(form)).ok());
        form.is_some_and(|form| plan.layout.units.iter().any(|unit| form.is_match(&unit.source.text)))
    }
}

/// As one of the hand-in's files, the exercise, or a class that the program uses is; or in students' usual words.
fn is_named_as_own(name: &str, plan: &Plan) -> bool {
    let parts = plan.layout.files.keys().flat_map(|path| path.split('/')).chain([plan.name.as_str()]);
    let slug = text::slug(&files::stem_of(name));
    let is_usual = |word: &str| {
        let word = word.trim_end_matches(|c: char| c.is_ascii_digit());
        SIGNS["any"].own_words.split_whitespace().any(|usual| usual == word)
    };
    let is_its_class = |mentioned: &str| {
        mentioned != name
            && mentioned.starts_with(char::is_uppercase)
            && mentioned.eq_ignore_ascii_case(&name.replace('_', ""))
    };
    let mut mentions = plan.units.iter().flat_map(|unit| &unit.outline.mentions);
    let words: Vec<_> = slug.split('-').collect();
    parts.into_iter().any(|part| is_near(name, part))
        || SIGNS["any"].own_endings.split_whitespace().any(|ending| slug.ends_with(ending))
        || words.iter().all(|word| is_usual(word))
        || ["my", "meu", "minha", "meus", "minhas"].contains(&words[0])
        || mentions.any(|mention| is_its_class(&mention.name))
}
