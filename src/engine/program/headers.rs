//! Letting the teacher's C include the student's headers, which were written only for the student's own sources.

use std::sync::Arc;

use base::{files, paths, text};
use itertools::Itertools;
use regex::regex;
use syntax::{Unit, is_system_header};

use super::asked::defined_names;
use super::compile_errors::CompileError;
use super::fitting::calls_c_compiler;
use super::members;
use super::plan::Plan;

/// Shows that a header has been made to stand alone.
const ALONE: &str = "#pragma once /* gabarito */\n";

impl Plan {
    /// A header of the student's may be called `math.h`. It is found in quotes, and the system's in angle brackets.
    pub(super) fn uncover_system_headers(&mut self) {
        let headers = || self.member_units().filter(|unit| unit.is_header()).map(Unit::path);
        let covers = |path: &str| !self.layout.is_provided(path) && is_system_header(paths::name_of(path));
        if !headers().any(covers) || !self.steps.builds.first().is_some_and(calls_c_compiler) {
            return;
        }
        let folders: Vec<_> = headers().map(|path| paths::folder_of(path).to_owned()).unique().collect();
        for build in self.steps.builds.iter_mut().filter(|build| calls_c_compiler(build)) {
            for folder in &folders {
                let way = text::shell_word(&paths::relative(&paths::join(folder, "."), &build.folder));
                build.line += &format!(" -iquote {way} -idirafter {way}");
            }
        }
        Arc::make_mut(&mut self.language).env.remove("CPATH");
    }

    /// The same with the system's headers first. None if the student's cover none.
    pub(super) fn with_system_headers_first(mut self) -> Option<Self> {
        let before = base::digest::of_hashed(&self.steps);
        self.uncover_system_headers();
        (!self.has_caller() && base::digest::of_hashed(&self.steps) != before).then_some(self)
    }

    /// None if no change to a header would mend one of the `errors`.
    pub fn with_headers_mended(&self, errors: &[CompileError]) -> Option<Self> {
        let mut plan = self.clone();
        let mended = errors
            .iter()
            .filter(|error| plan.find_header(error).or_else(|| plan.let_stand_alone(error)).is_some());
        (mended.count() > 0).then(|| {
            plan.find_members();
            plan
        })
    }

    /// The student keeps it in another folder, gave it another ending, or has all of its code in the source.
    fn find_header(&mut self, error: &CompileError) -> Option<()> {
        let written = regex!(r"error: (\S+): No such file").captures(&error.text)?.get(1)?.as_str();
        let member = self.teachers_member_at(error.places.first()?)?;
        let is_alike =
            |unit: &&Unit| files::stem_of(unit.path()).eq_ignore_ascii_case(&files::stem_of(written));
        let alike = self.layout.side(&self.language, false).filter(is_alike);
        let found =
            alike.min_by_key(|unit| (!unit.is_header(), paths::distance(unit.path(), &self.layout.home)))?;
        let (includer, found) = (&self.layout.units[member], found.path().to_owned());
        let way = format!("\"{}\"", paths::relative(&found, paths::folder_of(includer.path())));
        let text = includer
            .source
            .text
            .replace(&format!("\"{written}\""), &way)
            .replace(&format!("<{written}>"), &way);
        self.layout.rewrite(member, &text);
        // Its `main` would now be in the teacher's file.
        let index = self.layout.index_of(&found)?;
        let unit = &self.layout.units[index];
        let mut read_again = Unit::new(
            &found,
            &unit.language,
            unit.source.text.replace("__attribute__((weak)) main", "main").as_bytes(),
        );
        read_again.set_main_aside(true);
        self.layout.rewrite(index, &read_again.source.text);
        Some(())
    }

    /// The header counts on the lines that come before it in the student's source, or on being included only once.
    fn let_stand_alone(&mut self, error: &CompileError) -> Option<()> {
        let (layout, name) = (&self.layout, paths::name_of(&error.places.first()?.file));
        let is_it = |index: &usize| {
            let unit = &layout.units[*index];
            unit.is_header() && paths::name_of(unit.path()) == name && !layout.is_provided(unit.path())
        };
        let header = self.members.iter().copied().find(is_it)?;
        let text = Some(&layout.units[header].source.text).filter(|text| !text.starts_with(ALONE))?;
        let is_own_includer = |index: &usize| {
            !layout.is_provided(layout.units[*index].path())
                && members::imported_by(&layout.units, *index).contains(&header)
        };
        let includer = (0..layout.units.len())
            .find(is_own_includer)
            .map_or("", |index| &layout.units[index].source.text);
        let before = includer.lines().take_while(|line| !(line.contains("include") && line.contains(name)));
        let needed = before.filter(|line| regex!(r"^\s*(?:#\s*include|using\s.*;)").is_match(line));
        let text =
            format!("{ALONE}{}#line 1\n{text}", needed.flat_map(|line| [line, "\n"]).collect::<String>());
        self.layout.rewrite(header, &text);
        Some(())
    }

    /// The student's header defines something, and both sides include it. None if the teacher defines a name too.
    pub fn with_definitions_merged(&self, said: &str) -> Option<Self> {
        let twice = regex!(r"multiple definition of [`'](?:\w+::)*~?(\w+)").captures_iter(said);
        let names: Vec<_> = twice.map(|found| found[1].to_owned()).collect();
        let is_defined = |name: &String, is_teachers| {
            let mut units =
                self.layout.side(&self.language, is_teachers).filter(|unit| is_teachers || unit.is_header());
            units.any(|unit| defined_names(unit).contains(&name.as_str()))
        };
        let mut plan = self.clone();
        plan.add_flags("-Wl,--allow-multiple-definition");
        (!names.is_empty() && names.iter().all(|name| is_defined(name, false) && !is_defined(name, true)))
            .then_some(plan)
    }
}
