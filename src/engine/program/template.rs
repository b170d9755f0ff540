//! Filling in the placeholders of a `build` or `run` line.

use std::path::Path;

use itertools::Itertools;
use regex::{Captures, regex};

use super::plan::Plan;
use super::tools::Tools;
use super::{members, packages};
use base::fault::{Fault, Result};
use base::{files, paths, shell, text};
use sandbox::Command;

/// Holds what `{program}` names, under the program's own name.
pub const PRODUCT_FOLDER: &str = ".program";

/// Holds the grader's own small programs, which `{support}` names.
pub const SUPPORT_FOLDER: &str = ".support";

/// How files are named in a line.
#[derive(Clone, Copy)]
pub enum Naming<'a> {
    /// From this folder, which keeps a compiler's messages short.
    From(&'a str),
    /// In full, since a run happens elsewhere.
    InFull,
    /// As the student would type them.
    ByHand,
}

pub struct Template<'a> {
    pub plan: &'a Plan,
    /// Where the layout was written.
    pub root: &'a Path,
    pub naming: Naming<'a>,
}

/// Replaces each `{name}` that has a value. It takes one pass, so that nothing in a value is taken for a placeholder.
pub fn fill_placeholders(text: &str, value_of: impl Fn(&str) -> Option<String>) -> String {
    let value = |found: &Captures| value_of(&found[1]).unwrap_or_else(|| found[0].to_owned());
    regex!(r"\{(\w+)\}").replace_all(text, value).into_owned()
}

impl Template<'_> {
    pub fn product(&self) -> std::path::PathBuf {
        self.root.join(PRODUCT_FOLDER).join(&self.plan.name)
    }

    pub fn command(&self, line: &str, tools: &Tools) -> Result<Command> {
        let filled = self.fill(line, text::shell_word);
        let mut argv = match shell::needs_shell(line) {
            true => vec!["/bin/sh".into(), "-c".into(), format!("{} \"$@\"", filled.trim_end()), "sh".into()],
            false => shlex::split(&filled).unwrap_or_default(),
        };
        let no_command = || Fault::course(format!("`{line}` is not a command; check its quotes"));
        let program = argv.first_mut().ok_or_else(no_command)?;
        if let Some(path) = tools.path_of(program) {
            *program = path.to_string_lossy().into_owned();
        }
        let mut command = tools.access.clone().with_args(argv);
        let in_full = Template { naming: Naming::InFull, ..*self };
        let variables = self.plan.language.env.iter();
        let variables =
            variables.map(|(name, value)| (name.clone(), in_full.fill(value, |word| word.into())));
        command.env.extend(variables.filter(|(_, value)| !value.is_empty()));
        command.readable.push(self.root.into());
        Ok(command)
    }

    /// `{heap}` and `{stack}` stay, since they depend on the case.
    pub fn fill(&self, line: &str, quote: fn(&str) -> String) -> String {
        fill_placeholders(line, |name| Some(self.words_for(name)?.iter().map(|word| quote(word)).join(" ")))
    }

    fn words_for(&self, placeholder: &str) -> Option<Vec<String>> {
        let (plan, main) = (self.plan, self.plan.member_units().next());
        let in_full = |path: &str| self.root.join(path).to_string_lossy().trim_end_matches('/').to_owned();
        Some(match (placeholder, self.naming) {
            ("main", _) => vec![self.name(&plan.entry)],
            ("sources", _) => self.sources().map(|path| self.name(path)).collect(),
            ("libraries", _) => self.libraries().map(|path| self.name(path)).collect(),
            ("program", Naming::ByHand) => vec![format!("./{}", plan.name)],
            ("program", _) => vec![self.product().to_string_lossy().into_owned()],
            ("support", _) => vec![in_full(SUPPORT_FOLDER)],
            ("folder", Naming::ByHand) => vec![".".into()],
            ("folder", _) => vec![in_full(&plan.steps.folder)],
            ("class", _) => vec![main.map_or_else(|| files::stem_of(&plan.entry), syntax::Unit::main_class)],
            ("module", _) => vec![packages::module_name(main?, &plan.layout.units)],
            ("above_package", _) => Vec::from_iter(
                main.and_then(|main| packages::above_package(main, &plan.layout.units)).map(in_full),
            ),
            ("import_roots", _) => {
                let roots = packages::import_roots(&plan.layout.units, &plan.members, &plan.layout.chosen);
                vec![roots.into_iter().map(in_full).join(":")]
            }
            ("resources", _) => {
                let folders = main.map(|main| packages::resource_folders(main, plan.layout.files.keys()));
                vec![folders.unwrap_or_default().into_iter().map(in_full).join(":")]
            }
            ("jars", _) => {
                let is_given = |path: &&String| plan.layout.is_provided(path) && path.ends_with(".jar");
                vec![plan.layout.files.keys().filter(is_given).map(|path| in_full(path)).join(":")]
            }
            ("headers", _) => {
                let headers = plan.member_units().filter(|unit| unit.is_header());
                vec![headers.map(|header| in_full(paths::folder_of(header.path()))).join(":")]
            }
            _ => return None,
        })
    }

    fn name(&self, path: &str) -> String {
        let from = match self.naming {
            Naming::InFull => return self.root.join(path).to_string_lossy().into_owned(),
            Naming::From(folder) => folder,
            Naming::ByHand => &self.plan.steps.folder,
        };
        let name = paths::relative(path, from);
        // A tool would take `-x.c` for a flag, and a shell looks for a bare name on the PATH.
        let is_bare = name.starts_with(char::is_alphanumeric) && !self.plan.is_executable();
        if is_bare || name.starts_with("../") { name } else { format!("./{name}") }
    }

    /// Without headers, and without a `.c` that another file includes.
    fn sources(&self) -> impl Iterator<Item = &str> {
        let (plan, units) = (self.plan, &self.plan.layout.units);
        let imported = members::imported_by_any(units, &plan.members);
        let is_compiled = move |member: &&usize| {
            let unit = &units[**member];
            let is_included = unit.language.is_c_family() && imported.contains(member);
            let is_other_package =
                unit.language.whole_folder && paths::folder_of(unit.path()) != paths::folder_of(&plan.entry);
            !(unit.is_header() || is_included || is_other_package)
        };
        let others = plan.members.iter().filter(is_compiled).map(|&member| units[member].path());
        [plan.entry.as_str()].into_iter().chain(others.filter(|path| *path != plan.entry))
    }

    fn libraries(&self) -> impl Iterator<Item = &str> {
        let (layout, language) = (&self.plan.layout, &self.plan.language);
        let is_library = |path: &&String| {
            layout.is_provided(path) && language.libraries.contains(&files::extension_of(path))
        };
        layout.files.keys().filter(is_library).filter(|path| **path != self.plan.entry).map(String::as_str)
    }
}
