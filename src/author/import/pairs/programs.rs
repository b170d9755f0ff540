//! Which programs the course's Makefile or tester builds and runs, and which of their files students write.

use std::path::Path;

use anyhow::Result;
use itertools::Itertools;
use regex::regex;

use super::cases::is_solution;
use super::judging::from;
use crate::draft::Draft;
use crate::import::scripts::{Findings, Program, UNKNOWN};
use crate::import::source::{Source, is_source};
use crate::keys::Keys;
use base::{files, paths, text};
use engine::course::Holds;
use syntax::{Languages, Unit};

/// In `provided`. A header there is found only if the student has none of that name.
const HEADERS_FOLDER: &str = "headers";

/// A program, and the script that tells of it.
type Told<'a> = (&'a Path, Program);

/// The folder of an assignment.
pub struct Task<'a> {
    pub source: &'a Source,
    pub folder: &'a Path,
    pub names: &'a [String],
    /// Each case's name, and its input's path.
    pub cases: &'a [(String, &'a str)],
}

impl Task<'_> {
    pub fn set_programs(&self, scripts: &[Findings], draft: &mut Draft) -> Result<()> {
        let told = self.programs_of(scripts);
        let owners: Vec<_> = self.cases.iter().map(|(_, input)| owner_of(input, &told)).collect();
        let owning: Vec<_> = owners.iter().flatten().copied().unique().collect();
        if owning.len() > 1 && !owners.contains(&None) {
            for index in owning {
                let (path, program) = &told[index];
                let own = self.cases.iter().zip(&owners).filter(|(_, owner)| **owner == Some(index));
                let own: Vec<_> = own.map(|((name, _), _)| name.clone()).collect();
                let keys = self.keys_of(&told[index], &format!("provided-{}", program.name), draft)?;
                let mut table = Keys::of("name", program.name.as_str());
                table.extend(&keys);
                draft.tell_choice(&table, from(path, program.line));
                let patterns = draft.patterns_for(&own);
                draft.text += &table.with("cases", patterns).as_table("program");
            }
            return Ok(());
        }
        let is_run = |(_, program): &&Told| {
            let mut runs = scripts.iter().flat_map(|script| &script.runs);
            runs.any(|run| run.program == program.name || program.sources.contains(&run.program))
        };
        let run: Vec<_> = told.iter().filter(is_run).collect();
        let named = owning.first().map(|&index| &told[index]).filter(|_| owning.len() == 1);
        let Some(chosen) = named.filter(|_| run.len() != 1).or(run.first().copied()).or(told.first()) else {
            return Ok(());
        };
        if owning.len() > 1 || (run.len() > 1 && named.is_none()) {
            let names = text::listed(told.iter().map(|(_, program)| &program.name));
            let what = format!(
                "it has several programs ({names}), and every case went to {}; if that is wrong, write a [[program]] for each",
                chosen.1.name
            );
            draft.doubt(chosen.0, chosen.1.line, Holds::Failure, what);
        }
        let keys = self.keys_of(chosen, "provided", draft)?;
        draft.choose(keys, from(chosen.0, chosen.1.line));
        Ok(())
    }

    /// Whether the file at `path` is a finished version of just what students write. A student's may be the same.
    pub fn is_answer(&self, path: &str, scripts: &[Findings]) -> bool {
        let name = paths::name_of(path);
        self.programs_of(scripts).iter().any(|(_, program)| program.sources == [name])
            && self.finished(name).is_some()
    }

    fn programs_of<'s>(&self, scripts: &'s [Findings]) -> Vec<Told<'s>> {
        let mut told = Vec::new();
        for script in scripts {
            let started = script.runs.iter().filter_map(|run| {
                let words = [format!("./{}", run.program)];
                Program::started_by(&words, run.command.line).filter(|program| program.name != UNKNOWN)
            });
            let mut own: Vec<_> = script.programs.iter().cloned().chain(started).collect();
            // A name that reaches the command by a way too long to follow still stands in the script.
            if !script.runs.is_empty() && own.iter().all(|program| program.sources.is_empty()) {
                let build = own.first().and_then(|program| program.build.clone());
                let is_other = |name: &&String| {
                    is_source(name) && !syntax::is_test_path(name) && **name != files::name_of(&script.path)
                };
                let named = script.names.iter().filter(is_other).filter(|name| self.is_likely(name));
                let as_program = |name: &String| Program {
                    line: 0,
                    name: files::stem_of(name),
                    sources: vec![name.clone()],
                    build: build.clone(),
                };
                own.splice(0..0, named.map(as_program));
            }
            told.extend(own.into_iter().map(|program| (script.path.as_path(), program)));
        }
        // The course's own programs are built with the same flags, but under other names.
        for (_, program) in &mut told {
            program.sources.retain(|name| !(is_teachers(name) && self.find(name).is_some()));
        }
        // A tester may take one program in any of several languages.
        let kinds = told
            .iter()
            .filter_map(|(_, own)| Some((own.name.clone(), files::extension_of(own.sources.first()?))));
        let in_several: Vec<_> = kinds.unique().map(|(name, _)| name).duplicates().collect();
        for (_, program) in told.iter_mut().filter(|(_, program)| in_several.contains(&program.name)) {
            program.sources.clear();
        }
        told.sort_by_key(|(_, program)| program.sources.is_empty());
        told.into_iter().unique_by(|(_, program)| program.name.clone()).collect()
    }

    /// Whether a word of a script is the students' program, and no attribute such as `args.c`.
    fn is_likely(&self, name: &str) -> bool {
        let stem = files::stem_of(name);
        stem == "main" || self.cases.iter().any(|(_, input)| is_named_after(input, &stem))
    }

    fn find(&self, name: &str) -> Option<&String> {
        self.names.iter().filter(|path| paths::name_of(path) == name).min_by_key(|path| path.len())
    }

    /// The course's file of this name, unless it is absent or only a skeleton for students to fill in.
    fn finished(&self, name: &str) -> Option<Unit> {
        let bytes = self.source.read(&self.folder.join(self.find(name)?)).ok()?;
        let unit = Unit::new(name, Languages::shipped().of_name(name)?, &bytes);
        let is_skeleton = regex!(
            r"TODO|FIXME|(?i)\b(?:implement[ea]?r?|complete|your code|seu c[oó]digo|escreva)\b|\)\s*\{\s*\}"
        );
        (!is_skeleton.is_match(&unit.source.text) && !unit.source.text.trim().is_empty()).then_some(unit)
    }

    /// Also copies the course's part of the program into the folder `provided`.
    fn keys_of(&self, (path, program): &Told, provided: &str, draft: &mut Draft) -> Result<Keys> {
        let (mut given, mut sources): (Vec<_>, Vec<_>) =
            program.sources.iter().cloned().partition(|name| self.finished(name).is_some());
        if sources.is_empty() {
            sources = std::mem::take(&mut given);
            let may_be_client = sources.len() > 1 || sources.iter().any(|name| self.imports_something(name));
            if may_be_client {
                let what = format!(
                    "students are taken to hand in all of {}; move any that is yours from `sources` to `provided`",
                    text::listed(&sources)
                );
                draft.doubt(path, program.line, Holds::MissingSource, what);
            }
        }
        for name in given.iter().filter_map(|name| self.find(name)) {
            self.source.copy(
                &self.folder.join(name),
                &format!("{provided}/{}", paths::name_of(name)),
                draft,
            )?;
        }
        if !given.is_empty() {
            let what = format!(
                "taken for your own, and laid over each hand-in: {}; move to `sources` any that students change",
                text::listed(&given)
            );
            draft.doubt(path, program.line, Holds::ChangedProvided, what);
        }
        let mut build = program.build.clone();
        let headers = self
            .names
            .iter()
            .filter(|name| Languages::shipped().is_header(name) && !name.split('/').any(is_solution));
        for name in headers.filter(|_| program.build.is_some()) {
            self.source.copy(
                &self.folder.join(name),
                &format!("{provided}/{HEADERS_FOLDER}/{}", paths::name_of(name)),
                draft,
            )?;
            build = program
                .build
                .as_ref()
                .map(|line| line.replacen("{sources}", &format!("-I{HEADERS_FOLDER} {{sources}}"), 1));
        }
        let main = given.into_iter().find(|name| self.finished(name).is_some_and(|unit| unit.outline.starts));
        let mut keys = Keys::default();
        keys.set_unless_empty("sources", sources);
        keys.set_if_any("provided", draft.has_file(provided).then_some(provided));
        keys.set_if_any("main", main);
        keys.set_if_any("build", build);
        Ok(keys)
    }

    /// Whether it could be a client of a module that students write.
    fn imports_something(&self, name: &str) -> bool {
        self.finished(name)
            .is_some_and(|unit| !unit.language.is_c_family() && !unit.outline.imports.is_empty())
    }
}

fn is_teachers(name: &str) -> bool {
    let tool = regex!(r"^(?:gen|generator|generate|gera|gerador|checker|validator|ref|model|modelo)\b");
    is_solution(name) || tool.is_match(&text::slug(name))
}

/// As `sum1.in`, `sum_big.in` and `sum/1.in` are after `sum`.
fn is_named_after(input: &str, program: &str) -> bool {
    let (input, program) = (input.to_lowercase(), program.to_lowercase());
    let goes_on = |rest: &str| {
        rest.starts_with(char::is_alphabetic)
            || (program.ends_with(char::is_numeric) && rest.starts_with(char::is_numeric))
    };
    input.split('/').any(|part| part.strip_prefix(&program).is_some_and(|rest| !goes_on(rest)))
}

/// The program with the longest name that the input is named after.
fn owner_of(input: &str, told: &[Told]) -> Option<usize> {
    let is_plain = |name: &str| name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
    let named = (0..told.len())
        .filter(|&index| is_plain(&told[index].1.name) && is_named_after(input, &told[index].1.name));
    named.max_by_key(|&index| told[index].1.name.len())
}
