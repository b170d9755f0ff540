//! A program under its cases' code, which a language's template puts where the student's definitions are in scope.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use regex::{Captures, Regex};

use super::edits;
use super::library::{Caller, Library};
use super::members::java_package;
use super::plan::Plan;
use crate::course::{INPUT_FILE, ProgramSettings};
use crate::handin::File;
use crate::language::{Code, Definition, DefinitionKind, Grammar, Language, Unit};
use crate::runner::InputFile;
use crate::{files, paths};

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

/// Where the cases are in the file that was built.
#[derive(Clone, Default)]
pub struct CodeLines {
    file: String,
    /// Those that are not the student's.
    added: Range<usize>,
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

impl CodeLines {
    /// The case that a line of a compiler's or a traceback's points into.
    pub fn case_in(&self, line: &str) -> Option<usize> {
        let number = self.places().captures(line)?[1].parse().ok()?;
        self.cases.iter().find(|(_, lines)| lines.contains(&number)).map(|(case, _)| *case)
    }

    fn places(&self) -> Regex {
        Regex::new(&format!(r"(?:\./)?\b{}:(\d+)", regex::escape(&self.file))).expect("an escaped name")
    }

    /// With lines numbered as in the case's input and the student's file, and none about the template.
    pub fn own_words(&self, said: &str) -> String {
        static GUTTER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^ *\d* \|").expect("a fixed pattern"));
        if self.file.is_empty() {
            return said.into();
        }
        let (places, mut lines) = (self.places(), Vec::new());
        for line in said.lines() {
            let number = places.captures(line).and_then(|found| found[1].parse::<usize>().ok());
            let own = number.and_then(|number| self.cases.iter().find(|(_, lines)| lines.contains(&number)));
            let place = match (number, own) {
                (Some(number), Some((_, lines))) => format!("{INPUT_FILE}:{}", number - lines.start + 1),
                (Some(number), _) if number >= self.added.end => {
                    format!("{}:{}", self.file, number - self.added.len())
                }
                (Some(number), _) if number < self.added.start => format!("{}:{number}", self.file),
                (Some(_), _) if line.contains("error") => "the cases".into(),
                (Some(_), _) => continue,
                _ if line.starts_with(&format!("{}: In function", self.file)) => continue,
                _ => String::new(),
            };
            lines.push(GUTTER.replace(&places.replace(line, regex::NoExpand(&place)), "    |").into_owned());
        }
        lines.join("\n")
    }
}

impl Plan {
    /// The language whose template serves. A C file, or a header, can be called from C++ too.
    pub fn language_of_code<'a>(&'a self, settings: &'a ProgramSettings) -> &'a Arc<Language> {
        let is_cpp = |language: &&Arc<Language>| language.grammar == Some(Grammar::Cpp);
        let is_cpp_header = |unit: &Unit| {
            unit.is_header()
                && ["class", "template", "namespace", "std"].iter().any(|word| unit.mentions(word))
        };
        let by_header = settings.languages.get("cpp").filter(|_| self.units.iter().any(is_cpp_header));
        let cpp = settings.language_of_code().filter(is_cpp).or(by_header);
        cpp.filter(|_| self.language.is_c_family()).unwrap_or(&self.language)
    }

    /// `None` if its language has no template. `headers` are laid over it.
    pub fn with_code(
        &self,
        settings: &ProgramSettings,
        frame: &Frame,
        cases: &[&CaseCode],
        headers: &[InputFile],
    ) -> Option<(Self, CodeLines)> {
        let (language, mut library) = (self.language_of_code(settings), Library::of(self, settings));
        library.layout.lay_over(headers, settings);
        let (code, mut unit) = (language.code.as_ref()?, library.unit()?.clone());
        let (mut files, mut lines) = (Vec::new(), CodeLines::default());
        if let Some(template) = code.templates.get(frame.template) {
            let layout = &mut library.layout;
            let path =
                code.file.as_ref().map_or(layout.chosen.clone(), |name| paths::beside(&layout.chosen, name));
            edits::set_main_aside(&mut unit, true);
            let (text, mut own_lines) = fill(
                template,
                code,
                &Unit::new(unit.path(), &unit.language, unit.source.text.as_bytes()),
                frame,
                cases,
            );
            let mut filled = Unit::new(&path, language, text.as_bytes());
            // It starts at the template's `main`, and not at one of the student's.
            filled.outline.mains.retain(|main| own_lines.added.contains(&line_after(&text[..main.start])));
            let origin = layout.origins.get(&path).cloned();
            own_lines.file = paths::name_of(&if origin.is_some() {
                edits::name_to_compile(&filled)
            } else {
                path.clone()
            })
            .into();
            layout.remove(|other| other == path);
            layout.add(&path, File::of_text(&text), Some(filled));
            layout
                .origins
                .extend(origin.filter(|_| code.file.is_none()).map(|origin| (path.clone(), origin)));
            (files, lines) = (vec![path], own_lines);
        }
        let run = code
            .run
            .as_ref()
            .or(language.run.as_ref())?
            .replace("{extension}", &files::extension_of(unit.path()));
        let caller = Caller {
            files,
            language: (**language).clone(),
            build: Some(code.build.as_deref().unwrap_or("{build}")),
            run: &run,
            replaces_main: true,
        };
        Some((library.called_by(caller), lines))
    }
}

/// The number of the line on which what follows `text` starts.
fn line_after(text: &str) -> usize {
    text.matches('\n').count() + 1
}

/// Placeholders are filled in one pass, so that none in a student's text is taken for one.
fn fill(template: &str, code: &Code, unit: &Unit, frame: &Frame, cases: &[&CaseCode]) -> (String, CodeLines) {
    static PLACEHOLDER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\{(\w+)\}").expect("a fixed pattern"));
    let (source, (body_start, body_end)) = (&unit.source.text, inside_of_class(unit));
    let imports = frame.prelude.iter().chain(cases.first().into_iter().flat_map(|case| &case.imports));
    // Where they can share a line they do, so that none of the student's moves.
    let imports: String =
        imports.map(|line| if line.ends_with(';') { line.clone() } else { format!("{line}\n") }).collect();
    let filled = |part: &str| {
        let value = |found: &Captures| match &found[1] {
            "main" => paths::name_of(unit.path()).to_owned(),
            "imports" => imports.clone(),
            "source" => source.clone(),
            "head" => source[..body_start].into(),
            "body" => source[body_start..body_end].into(),
            "tail" => source[body_end..].into(),
            _ => found[0].to_owned(),
        };
        PLACEHOLDER.replace_all(part, value).into_owned()
    };
    let (before, after) = template.split_once("{cases}").unwrap_or((template, ""));
    let (mut text, mut lines) = (filled(before), CodeLines::default());
    for case in cases {
        let around = code.case.replace("{number}", &case.number.to_string());
        let (opening, closing) = around.split_once("{code}").unwrap_or((&around, ""));
        text += opening;
        let first = line_after(&text);
        text += &case.text;
        lines.cases.push((case.number, first..line_after(&text) + 1));
        text += &format!("{closing}\n");
    }
    text += &filled(after);
    let own_before = match () {
        _ if template.contains("{body}") => line_after(&source[..body_end]),
        _ if template.contains("{source}") => line_after(source),
        _ => 0,
    };
    let own_in_all = if own_before == 0 { 0 } else { line_after(source) };
    lines.added = own_before + 1..own_before + 1 + line_after(&text).saturating_sub(own_in_all);
    (text, lines)
}

/// From where imports may stand to the closing brace of the file's chief class.
fn inside_of_class(unit: &Unit) -> (usize, usize) {
    let (text, outline) = (&unit.source.text, &unit.outline);
    let after_package = java_package(unit).and_then(|_| {
        let keyword = outline.mentions.first()?.offset;
        Some(keyword + text[keyword..].find(';')? + 1)
    });
    let is_class = |found: &&Definition| found.kind == DefinitionKind::Type && found.outermost;
    let rank = |class: &&Definition| {
        let has_main = outline.mains.iter().any(|main| class.span.contains(&main.start));
        (class.is_private, class.name != files::stem_of(unit.path()), !has_main)
    };
    let class = outline
        .definitions
        .iter()
        .filter(is_class)
        .filter(|class| text[..class.span.end].ends_with('}'))
        .min_by_key(rank);
    let start = after_package.unwrap_or(0);
    (start, class.map_or(text.len(), |class| class.span.end - 1).max(start))
}
