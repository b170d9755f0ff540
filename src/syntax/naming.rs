//! What a compiler calls a file: its package, its module and its classes.

use super::{DefinitionKind, Languages, Unit};
use base::{files, paths};

impl Unit {
    /// The rest of the source, if its first word is `keyword`.
    fn after_first_word(&self, keyword: &str) -> Option<&str> {
        let first = self.outline.mentions.first().filter(|first| first.name == keyword)?;
        Some(&self.source.text[first.offset + keyword.len()..])
    }

    /// By a line such as Java's `package a.b;`.
    pub fn package(&self) -> Option<&str> {
        let (name, _) = self.after_first_word("package")?.split_once(';')?;
        Some(name.trim())
    }

    /// By a line such as Haskell's `module Data.Queue (push) where`.
    pub fn declared_module(&self) -> Option<&str> {
        let mut words = self.after_first_word("module")?.split(|c: char| c.is_whitespace() || c == '(');
        words.find(|word| !word.is_empty()).filter(|name| name.starts_with(char::is_uppercase))
    }

    /// The class that holds `main`, with its package.
    pub fn main_class(&self) -> String {
        let classes = self.classes_around_main();
        let class = if classes.is_empty() { files::stem_of(self.path()) } else { classes.join("$") };
        self.package().map_or(class.clone(), |package| format!("{package}.{class}"))
    }

    /// javac insists on the name of the public class, and gcc takes `.C` for C++.
    pub fn name_to_compile(&self) -> String {
        let (path, stem) = (self.path(), files::stem_of(self.path()));
        let has_bare_main = self.outline.starts && self.classes_around_main().is_empty();
        let public = self.types().find(|class| !class.is_private).filter(|_| !has_bare_main);
        let class = public.map_or_else(|| class_named_after(&stem), |class| class.name.clone());
        match self.language.conventions().file_of_class(&class) {
            Some(name) => paths::beside(path, &name),
            None if self.is_header() || self.language.keeps_endings || !self.language.has_extension(path) => {
                path.into()
            }
            // In a course's own language, `.S` may differ from `.s`.
            None if Languages::shipped().get(&self.language.id).is_none() => path.into(),
            None => paths::beside(path, &format!("{stem}.{}", files::extension_of(path))),
        }
    }

    /// From the outermost in.
    fn classes_around_main(&self) -> Vec<&str> {
        let Some(main) = self.outline.mains.first() else { return Vec::new() };
        let types = self.outline.definitions.iter().filter(|found| found.kind == DefinitionKind::Type);
        types.filter(|class| class.span.contains(&main.start)).map(|class| class.name.as_str()).collect()
    }
}

/// Methods that stand in no class get one that is named after their file.
fn class_named_after(stem: &str) -> String {
    let name = stem.replace(|c: char| !c.is_alphanumeric() && c != '_', "_");
    if name.starts_with(|c: char| c.is_ascii_digit()) { format!("_{name}") } else { name }
}
