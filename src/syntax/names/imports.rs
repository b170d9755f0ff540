//! What one import brings in: Python's and Java's `import`, C++'s `using` and Rust's `use`.

use super::kinds::Role;
use super::reading::{Declared, File, Place};

/// Stands first in the full name of what is imported from the program's own folder.
pub const HERE: &str = "self";

impl<'a> File<'a> {
    /// Its tokens are the last ones, from `first` on.
    pub fn read_import(&mut self, first: usize) {
        let head = self.text_at(first);
        let opens_all = head == "using" && self.text_at(first + 1) == "namespace";
        // Python's `import a.b` declares `a`, where the others declare `b`.
        let declares_root = head == "import" && self.kinds.assigns_to_declare;
        let (mut path, mut alias, mut shared_lengths) = (Vec::<&'a str>::new(), None, vec![0]);
        for index in first + 1..=self.tokens.len() {
            let (text, shared) = (self.text_at(index), shared_lengths.last().copied().unwrap_or(0));
            match text {
                "." if path.is_empty() => path.push(HERE),
                "import" | "{" => shared_lengths.push(path.len()),
                "*" => {
                    self.opened.push(owned(&path));
                    path.truncate(shared);
                }
                "," | "}" | ";" | "" => {
                    match &path[shared.min(path.len())..] {
                        [] => {}
                        _ if head == "package" => self.package = owned(&path),
                        _ if opens_all => self.opened.push(owned(&path)),
                        _ if declares_root && alias.is_none() => self.import_as(path[0], &path[..1], first),
                        [.., last] => self.import_as(alias.unwrap_or(last), &path, first),
                    }
                    if text == "}" {
                        shared_lengths.pop();
                    }
                    path.truncate(shared_lengths.last().copied().unwrap_or(0));
                    alias = None;
                }
                "crate" | "super" | "self" if path.is_empty() => path.push(HERE),
                _ if self.tokens[index].place == Place::NoName => {}
                _ if self.text_before(index) == "as" || self.text_at(index + 1) == "=" => {
                    (alias, self.tokens[index].place) = (Some(text), Place::Declaration);
                }
                _ => {
                    path.push(text);
                    self.tokens[index].place =
                        if head == "package" { Place::Declaration } else { Place::Import(owned(&path)) };
                }
            }
        }
    }

    fn import_as(&mut self, name: &'a str, path: &[&str], first: usize) {
        let (scope, from) = (self.tokens[first].scope, self.tokens[first].offset);
        let from = if self.kinds.assigns_to_declare { from } else { 0 };
        let declared = Declared { path: owned(path), from, ..Declared::new(Role::Import, scope) };
        self.declared.entry(name).or_default().push(declared);
    }
}

fn owned(path: &[&str]) -> Vec<String> {
    path.iter().map(|part| part.to_string()).collect()
}
