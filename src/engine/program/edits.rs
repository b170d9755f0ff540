//! Small changes to the copy that is built, so that it builds as it did for its author. No line moves.

use std::ops::Range;

use super::layout::Layout;
use super::members::resolve;
use super::packages::java_package;
use base::messages::Message;
use base::{files, paths, text};
use syntax::{Definition, DefinitionKind, Grammar, Unit};

/// Where the teacher's code starts the program, the student's own `main` must neither clash with it nor run.
/// Unless it `must_go`, it still starts the program when nothing else does.
pub fn set_main_aside(unit: &mut Unit, must_go: bool) {
    for span in std::mem::take(&mut unit.outline.mains).into_iter().rev() {
        let old = &unit.source.text[span.clone()];
        let new = match unit.language.grammar {
            Some(Grammar::C | Grammar::Cpp) if must_go => return rename_c_main(unit, span),
            Some(Grammar::C | Grammar::Cpp) => format!("__attribute__((weak)) {old}"),
            Some(Grammar::Python) => format!("__name__ == \"__main__\" and {old}"),
            Some(Grammar::Racket) if must_go => format!("(module+ main {old})"),
            Some(Grammar::Rust) if must_go => "own_main".into(),
            None => "own_main".into(),
            Some(_) => {
                unit.outline.mains.insert(0, span);
                continue;
            }
        };
        unit.source.text.replace_range(span, &new);
    }
}

/// It is never linked, so what it calls need not exist. Only `main` may leave out its `return`.
fn rename_c_main(unit: &mut Unit, name: Range<usize>) {
    let definition = unit.outline.definitions.iter().find(|found| found.span.contains(&name.start));
    let (Some(Definition { span, .. }), text) = (definition, &mut unit.source.text) else { return };
    if !text[span.start..name.start].contains("void") && text[..span.end].ends_with('}') {
        text.insert_str(span.end - 1, " return 0; ");
    }
    text.replace_range(name, "own_main");
    text.insert_str(span.start, "static __inline__ __attribute__((unused)) ");
}

/// Mends the member's `#include` lines, and gives it the name that its compiler wants. Returns notes for the student.
pub fn make_compilable(layout: &mut Layout, member: usize, is_imported: bool) -> Vec<Message> {
    let is_c = layout.units[member].language.is_c_family();
    let notes = if is_c { mend_includes(layout, member) } else { Vec::new() };
    let path = layout.units[member].path().to_owned();
    let is_included = is_c && is_imported;
    if !is_included && !layout.is_provided(&path) {
        layout.rename(&path, &name_to_compile(&layout.units[member]));
    }
    notes
}

/// Windows and macOS find `util.h` by `"Util.h"`, and Windows `lib/u.h` by `"lib\u.h"`.
fn mend_includes(layout: &mut Layout, member: usize) -> Vec<Message> {
    let mut notes = Vec::new();
    for written in layout.units[member].outline.imports.clone() {
        let Some(target) = resolve(&layout.units, member, &written) else { continue };
        let target = layout.units[target].path().to_owned();
        let tail = written.trim_start_matches(['.', '/']);
        if target == tail || target.ends_with(&format!("/{tail}")) || written.contains("/.") {
            continue;
        }
        let unit = &mut layout.units[member];
        let mended = paths::relative(&target, paths::folder_of(unit.path()));
        let text =
            unit.source.text.split_inclusive('\n').map(|line| match line.trim_start().starts_with('#') {
                true => line.replace(&format!("\"{written}\""), &format!("\"{mended}\"")),
                false => line.into(),
            });
        let text: String = text.collect();
        if text != unit.source.text {
            unit.source.text = text;
            let (written, found) = (text::brief(&written, 60), text::brief(&mended, 60));
            notes.push(say!("note.include", written = written, found = found));
        }
    }
    notes
}

/// javac insists on the name of the public class, and gcc takes `.C` for C++.
pub fn name_to_compile(unit: &Unit) -> String {
    let path = unit.path();
    match unit.language.grammar {
        Some(Grammar::Java) => {
            let class = unit.types().find(|class| !class.is_private).filter(|_| !is_compact(unit));
            let stem = class.map_or_else(|| java_name(&files::stem_of(path)), |class| class.name.clone());
            paths::beside(path, &format!("{stem}.java"))
        }
        _ if unit.is_header() || !unit.language.has_extension(path) => path.into(),
        _ => paths::beside(path, &format!("{}.{}", files::stem_of(path), files::extension_of(path))),
    }
}

/// A compact source file's class is named after the file.
fn java_name(stem: &str) -> String {
    let name = stem.replace(|c: char| !c.is_alphanumeric() && c != '_', "_");
    if name.starts_with(|c: char| c.is_ascii_digit()) { format!("_{name}") } else { name }
}

/// The classes around `main`, from the outermost in.
fn classes_around_main(unit: &Unit) -> Vec<&str> {
    let Some(main) = unit.outline.mains.first() else { return Vec::new() };
    let types = unit.outline.definitions.iter().filter(|found| found.kind == DefinitionKind::Type);
    types.filter(|class| class.span.contains(&main.start)).map(|class| class.name.as_str()).collect()
}

/// In Java, its `main` stands in no class.
fn is_compact(unit: &Unit) -> bool {
    unit.outline.starts && classes_around_main(unit).is_empty()
}

/// The class that holds `main`, with its package.
pub fn main_class(unit: &Unit) -> String {
    let classes = classes_around_main(unit);
    let class = if classes.is_empty() { files::stem_of(unit.path()) } else { classes.join("$") };
    java_package(unit).map_or(class.clone(), |package| format!("{package}.{class}"))
}
