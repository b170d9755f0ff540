//! A program under its cases' code, which a language's template puts where the student's definitions are in scope.

use std::ops::Range;
use std::sync::Arc;

use super::asked::has_classes;
use super::code_lines::CodeLines;
use super::layout::Layout;
use super::library::{Caller, Library};
use super::namesakes::Renaming;
use super::plan::Plan;
use super::template::fill_placeholders;
use super::{fitting, same_package};
use crate::course::ProgramSettings;
use crate::handin::File;
use base::{files, paths};
use sandbox::InputFile;
use syntax::{Code, Definition, Language, Unit};

/// What stands around the cases.
#[derive(Clone, PartialEq)]
pub struct Frame {
    /// Which of the language's templates.
    pub template: usize,
    pub prelude: Vec<String>,
}

#[derive(Clone)]
pub struct CaseCode {
    /// What the run is told, to choose this one.
    pub number: usize,
    /// Its imports leave blank lines behind.
    pub text: String,
    pub imports: Vec<String>,
}

/// A template, filled in.
struct Filled {
    text: String,
    /// The lines that are not the student's.
    added: Range<usize>,
    /// Each case's number and lines.
    cases: Vec<(usize, Range<usize>)>,
}

impl CaseCode {
    pub fn new(number: usize, input: &[u8], code: &Code) -> Self {
        let (mut lines, mut imports) = (Vec::new(), Vec::new());
        for line in String::from_utf8_lossy(input).lines() {
            let found = code.imports.iter().flat_map(|pattern| pattern.find_in(line)).next();
            imports.extend(found.map(|found| found.as_str().trim().to_owned()));
            lines.push(line[found.map_or(0, |found| found.end())..].to_owned());
        }
        Self { number, text: lines.join("\n"), imports }
    }
}

impl Plan {
    /// The language whose template serves. A C file, or a header, can be called from C++ too.
    pub fn language_of_code<'a>(&'a self, settings: &'a ProgramSettings) -> &'a Arc<Language> {
        let words = &self.language.conventions().cpp_words;
        let is_cpp_header = |unit: &Unit| unit.is_header() && words.iter().any(|word| unit.mentions(word));
        let by_header = settings.languages.get("cpp").filter(|_| self.units.iter().any(is_cpp_header));
        let cpp =
            settings.language_of_code().filter(|language| language.conventions().extends_c).or(by_header);
        cpp.filter(|_| self.language.is_c_family()).unwrap_or(&self.language)
    }

    /// `None` if its language has no template. `headers` are laid over it.
    pub fn with_code(
        &self,
        settings: &ProgramSettings,
        frame: &Frame,
        cases: &[&CaseCode],
        headers: &[InputFile],
        renaming: &Renaming,
    ) -> Option<(Self, CodeLines)> {
        let (language, mut library) = (self.language_of_code(settings), Library::of(self, settings));
        library.layout.lay_over(headers, settings);
        let mut cases: Vec<_> = cases.iter().copied().cloned().collect();
        let flags = fitting::fit(&mut library.layout, language, renaming, &mut cases);
        if has_classes(language) {
            import_students_classes(&library.layout, language, renaming, &mut cases);
        }
        let (code, mut unit) = (language.code.as_ref()?, library.unit()?.clone());
        let (mut files, mut lines) = (Vec::new(), CodeLines::default());
        if let Some(template) = code.templates.get(frame.template) {
            let layout = &mut library.layout;
            let path =
                code.file.as_ref().map_or(layout.chosen.clone(), |name| paths::beside(&layout.chosen, name));
            unit.set_main_aside(true);
            // The edit has moved what the outline points to.
            let edited = Unit::new(unit.path(), &unit.language, unit.source.text.as_bytes());
            let filled = fill(template, code, &edited, frame, &cases);
            lines = filled.put_in(layout, &path, language, code.file.is_none());
            files.push(path);
        }
        let run = code.run.as_ref().or(language.run.as_ref())?;
        let run = run.replace("{extension}", &files::extension_of(unit.path()));
        let build = Some(code.build.as_deref().unwrap_or("{build}"));
        let caller = Caller { files, language: (**language).clone(), build, run: &run, replaces_main: true };
        let mut plan = library.called_by(caller);
        plan.add_flags(&flags);
        plan.uncover_system_headers();
        if !cases.is_empty() {
            plan.load_apart();
        }
        Some((plan, lines))
    }
}

/// The cases stand in the student's main file, which may not import all that they use. The first has the imports of all.
fn import_students_classes(
    layout: &Layout,
    language: &Language,
    renaming: &Renaming,
    cases: &mut [CaseCode],
) {
    let classes = same_package::students_classes(layout, language, &renaming.asked);
    let package = layout.unit(&layout.chosen).and_then(Unit::package).unwrap_or_default();
    let is_used = |class: &str| {
        cases.iter().any(|case| language.names_in(&case.text).iter().any(|found| found.name == class))
    };
    let Some(first) = cases.first() else { return };
    let imports = same_package::importing(&first.imports.concat(), package, &classes, language, is_used);
    cases[0].imports = Vec::from_iter(Some(imports).filter(|imports| !imports.is_empty()));
}

impl Filled {
    /// It takes the place of any file at `path`. If it `is_the_students`, it keeps that file's origin.
    fn put_in(
        self,
        layout: &mut Layout,
        path: &str,
        language: &Arc<Language>,
        is_the_students: bool,
    ) -> CodeLines {
        let Self { text, added, cases } = self;
        let mut unit = Unit::new(path, language, text.as_bytes());
        // It starts at the template's `main`, and not at one of the student's.
        unit.outline.mains.retain(|main| added.contains(&line_after(&text[..main.start])));
        let origin = layout.origins.get(path).cloned();
        let compiled_as = if origin.is_some() { unit.name_to_compile() } else { path.into() };
        layout.remove(|other| other == path);
        layout.add(path, File::of_text(&text), Some(unit));
        if let Some(origin) = origin.filter(|_| is_the_students) {
            layout.origins.insert(path.into(), origin);
        }
        CodeLines::new(paths::name_of(&compiled_as), added, cases)
    }
}

/// The number of the line on which what follows `text` starts.
fn line_after(text: &str) -> usize {
    text.matches('\n').count() + 1
}

fn fill(template: &str, code: &Code, unit: &Unit, frame: &Frame, cases: &[CaseCode]) -> Filled {
    let (source, (body_start, body_end)) = (&unit.source.text, inside_of_class(unit));
    let imports = frame.prelude.iter().chain(cases.first().into_iter().flat_map(|case| &case.imports));
    // Where they can share a line they do, so that none of the student's moves.
    let imports: String =
        imports.map(|line| if line.ends_with(';') { line.clone() } else { format!("{line}\n") }).collect();
    let value_of = |placeholder: &str| match placeholder {
        "main" => Some(paths::name_of(unit.path()).to_owned()),
        "imports" => Some(imports.clone()),
        "source" => Some(source.clone()),
        "head" => Some(source[..body_start].into()),
        "body" => Some(source[body_start..body_end].into()),
        "tail" => Some(source[body_end..].into()),
        _ => None,
    };
    let (before, after) = template.split_once("{cases}").unwrap_or((template, ""));
    let (mut text, mut case_lines) = (fill_placeholders(before, value_of), Vec::new());
    for case in cases {
        let around = code.case.replace("{number}", &case.number.to_string());
        let (opening, closing) = around.split_once("{code}").unwrap_or((&around, ""));
        text += opening;
        let first = line_after(&text);
        text += &case.text;
        case_lines.push((case.number, first..line_after(&text) + 1));
        text += &format!("{closing}\n");
    }
    text += &fill_placeholders(after, value_of);
    // How many of the student's own lines stand before the added ones, and in all.
    let own_before = match () {
        _ if template.contains("{body}") => line_after(&source[..body_end]),
        _ if template.contains("{source}") => line_after(source),
        _ => 0,
    };
    let own_in_all = if own_before == 0 { 0 } else { line_after(source) };
    let added = own_before + 1..own_before + 1 + line_after(&text).saturating_sub(own_in_all);
    Filled { text, added, cases: case_lines }
}

/// From where imports may stand to the closing brace of the file's chief class.
fn inside_of_class(unit: &Unit) -> (usize, usize) {
    let (text, outline) = (&unit.source.text, &unit.outline);
    let rank = |class: &&Definition| {
        let has_main = outline.mains.iter().any(|main| class.span.contains(&main.start));
        (class.is_private, class.name != files::stem_of(unit.path()), !has_main)
    };
    let class = unit.types().filter(|class| text[..class.span.end].ends_with('}')).min_by_key(rank);
    let start = same_package::end_of_package(unit);
    (start, class.map_or(text.len(), |class| class.span.end - 1).max(start))
}
