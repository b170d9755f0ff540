//! Small changes to the copy that is built, so that it builds as it did for its author. No line moves.

use super::layout::Layout;
use super::members::resolve;
use base::messages::Message;
use base::{files, paths, text};

/// Mends the member's `#include` lines, and gives it the name that its compiler wants. Returns notes for the student.
pub fn make_compilable(layout: &mut Layout, member: usize, is_imported: bool) -> Vec<Message> {
    let is_c = layout.units[member].language.is_c_family();
    let notes = if is_c { mend_includes(layout, member) } else { Vec::new() };
    let path = layout.units[member].path().to_owned();
    let is_included = is_c && is_imported;
    if !is_included && !layout.is_provided(&path) {
        let name = layout.units[member].name_to_compile();
        let is_only_respelt =
            name.eq_ignore_ascii_case(&path) && files::stem_of(&name) == files::stem_of(&path);
        if !(layout.keeps_endings && is_only_respelt) {
            layout.rename(&path, &name);
        }
    }
    notes
}

/// What stands in place of `code` that is taken out.
pub fn line_ends_of(code: &str) -> String {
    code.matches('\n').collect()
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
        let (old, new) = (format!("\"{written}\""), format!("\"{mended}\""));
        let mend = |line: &str| {
            if line.trim_start().starts_with('#') { line.replace(&old, &new) } else { line.into() }
        };
        let text: String = unit.source.text.split_inclusive('\n').map(mend).collect();
        if text != unit.source.text {
            unit.source.text = text;
            let (written, found) = (text::brief(&written, 60), text::brief(&mended, 60));
            notes.push(say!("note.include", written = written, found = found));
        }
    }
    notes
}
