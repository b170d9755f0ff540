//! Classroom 50's tests: a classroom's `assignments.json`, or one assignment's `tests.json`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::fifty_tests::{self, FiftyTest, Kind};
use super::lines::Earlier;
use super::{json, repository, template};
use crate::draft::Draft;
use crate::import::source::{Source, folder_name};
use crate::keys::Keys;
use base::{files, text};
use engine::course::Holds;

/// By this, a test's command finds the teacher's files.
const BUNDLE_VARIABLE: &str = "CLASSROOM50_BUNDLE_DIR";
/// Where those are in a run. A hand-in has no dot files, so none can be in the way.
const BUNDLE_FOLDER: &str = ".classroom50";
const OWN_AUTOGRADER: &str = "autograder.py";
const REPORT: &str = "report.xml";

struct Assignment<'a> {
    path: &'a Path,
    /// Its entry in `assignments.json`, or all of `tests.json`.
    entry: &'a Value,
    label: String,
    /// The folder of the files that its tests read.
    bundle: PathBuf,
}

pub fn file_in(folder: &Path) -> Option<PathBuf> {
    ["assignments.json", "tests.json"].map(|name| folder.join(name)).into_iter().find(|path| is_one(path))
}

/// The list that a teacher gives to `gh teacher` names no schema.
pub fn is_one(path: &Path) -> bool {
    let is_small = path.metadata().is_ok_and(|file| file.is_file() && file.len() <= json::JSON_MIB << 20);
    let is_bare_list = |text: &str| {
        text.trim_start().starts_with('[') && text.contains("\"run\"") && text.contains("\"type\"")
    };
    is_small
        && files::read_text(path).is_ok_and(|text| text.contains("\"classroom50/") || is_bare_list(&text))
}

/// An assignment that gives no exercise goes into `refusals`.
pub fn import(source: &Source, path: &Path, refusals: &mut Vec<String>) -> Result<Vec<Draft>> {
    let (whole, folder) =
        (json::parse(&source.read_text(path, json::JSON_MIB)?, path)?, files::folder_of(path));
    let Some(entries) = whole["assignments"].as_array() else {
        let alone = Assignment { path, entry: &whole, label: folder_name(folder), bundle: folder.into() };
        return Ok(vec![alone.convert(source)?]);
    };
    source.expect_exercises(entries.len());
    let mut drafts = Vec::new();
    for entry in entries {
        let slug = entry["slug"].as_str().unwrap_or_default();
        let bundle = folder.join("autograders").join(text::slug(slug));
        match (Assignment { path, entry, label: slug.into(), bundle }).convert(source) {
            Ok(draft) => drafts.push(draft),
            Err(error) => refusals.push(format!("{error:#}")),
        }
    }
    Ok(drafts)
}

impl Assignment<'_> {
    fn convert(&self, source: &Source) -> Result<Draft> {
        let tests = self.tests().with_context(|| format!("{}: `{}`", self.path.display(), self.label))?;
        let mut draft = source.draft(&self.label)?;
        let (mut earlier, mut longest, mut hidden, mut suites) =
            (Earlier::default(), 0, Vec::new(), Vec::new());
        let uses_bundle =
            tests.iter().any(|test| format!("{}{}", test.setup, test.run).contains(BUNDLE_VARIABLE));
        let has_points = tests.iter().any(|test| test.points > 0);
        let mut points_of_cases = 0;
        for (number, test) in (1..).zip(&tests) {
            let mut line = earlier.shell_line_of(&test.as_step(), self.path, &mut draft);
            // What comes before its own command had time of its own.
            longest = longest.max(test.seconds());
            let seconds = test.seconds() + if line == test.run.trim() { 0 } else { longest };
            if line.contains(BUNDLE_VARIABLE) {
                line = format!("export {BUNDLE_VARIABLE}=\"$PWD/{BUNDLE_FOLDER}\"\n{line}");
            }
            let limits =
                Keys::of("time_limit", format!("{seconds}s")).with("wall_limit", format!("{seconds}s"));
            if test.kind == Kind::Python {
                suites.push(self.suite_of(test, number, &line, &limits, &mut draft));
                continue;
            }
            let context = || format!("{}: `{}`: the test `{}`", self.path.display(), self.label, test.name);
            let mut case = fifty_tests::case_of(test, source, &self.bundle).with_context(context)?;
            case.keys.set("shell", line);
            case.keys.extend(&limits);
            case.keys.set_if_any("weight", has_points.then_some(test.points));
            points_of_cases += test.points;
            let name = draft.add_case(&number.to_string(), case);
            hidden.extend(self.hides(test).then_some(name));
        }
        let steps: Vec<_> = tests.iter().map(FiftyTest::as_step).collect();
        draft.keys.set_unless_empty("sources", template::sources(&repository::paths_named(&steps)));
        draft.keys.set_unless_empty("hidden", hidden);
        repository::set_common_keys(&mut draft, tests.iter().map(|test| f64::from(test.points)).sum());
        if !draft.cases.is_empty() && !suites.is_empty() && has_points {
            draft.add_group("cases", vec!["*".into()], Keys::of("weight", points_of_cases));
        } else if !draft.cases.is_empty() && !has_points {
            draft.score_all_or_nothing();
        }
        let weighed = |(keys, points): (Keys, u32)| keys.with("weight", if has_points { points } else { 1 });
        draft.text.extend(suites.into_iter().map(|suite| weighed(suite).as_table("suite")));
        if uses_bundle {
            self.provide_bundle(source, &tests, &mut draft)?;
        }
        self.tell_of_rest(&mut draft);
        Ok(draft)
    }

    fn tests(&self) -> Result<Vec<FiftyTest>> {
        let is_own = self.entry["autograder"].as_str().is_some_and(|name| name != "default");
        if is_own || self.bundle.join(OWN_AUTOGRADER).exists() {
            bail!("a program of its own grades it, in place of its tests; run that program as a [[suite]]");
        }
        let listed = self.entry.as_array().or(self.entry["tests"].as_array()).map_or(&[][..], Vec::as_slice);
        ensure!(!listed.is_empty(), "it has no tests");
        let read = |(number, test)| FiftyTest::read(test).with_context(|| format!("test {number}"));
        (1..).zip(listed).map(read).collect()
    }

    /// Its students were not shown what it expects.
    fn hides(&self, test: &FiftyTest) -> bool {
        let usual = ["test_defaults", "defaults"].map(|key| self.entry[key]["failure-details"].as_str());
        test.failure_details.as_deref().or(usual[0]).or(usual[1]).is_some_and(|shown| shown != "full")
    }

    /// With its points.
    fn suite_of(
        &self,
        test: &FiftyTest,
        number: u32,
        line: &str,
        limits: &Keys,
        draft: &mut Draft,
    ) -> (Keys, u32) {
        let name = format!("pytest-{number}");
        let what = format!(
            "`{}` became the suite `{name}`, whose share of the points is not rounded; \
             before grading, set `reference` to a right solution and run `bless --accept`",
            test.name
        );
        draft.note(self.path, what);
        let run = format!("report=\"$PWD/{REPORT}\"\n{line} --junitxml=\"$report\"");
        let mut keys = Keys::of("name", name).with("run", run).with("results", REPORT);
        keys.set_if_any("hidden", self.hides(test).then_some(true));
        keys.extend(limits);
        (keys, test.points)
    }

    /// But for the inputs and expected outputs, which are in the cases.
    fn provide_bundle(&self, source: &Source, tests: &[FiftyTest], draft: &mut Draft) -> Result<()> {
        let names = source.list(&self.bundle, draft)?;
        if names.is_empty() {
            let what = format!(
                "its tests need the files of {}; put them in provided/{BUNDLE_FOLDER}/",
                self.bundle.display()
            );
            draft.doubt(self.path, 0, Holds::Failure, what);
        }
        let is_needed = |name: &&String| {
            let is_fixture = tests.iter().any(|test| [&test.input_file, &test.expected_file].contains(name));
            let is_named = tests.iter().any(|test| test.run.contains(*name) || test.setup.contains(*name));
            (is_named || !is_fixture) && self.bundle.join(name) != self.path
        };
        for name in names.iter().filter(is_needed) {
            source.copy(&self.bundle.join(name), &format!("provided/{BUNDLE_FOLDER}/{name}"), draft)?;
        }
        Ok(())
    }

    fn tell_of_rest(&self, draft: &mut Draft) {
        let template = &self.entry["template"];
        if let Some((owner, repository)) = template["owner"].as_str().zip(template["repo"].as_str()) {
            let mend = "put its files in starter/, and any that students must not change in provided/";
            draft.note(self.path, format!("the template {owner}/{repository} is not here; {mend}"));
        }
        if let Some(runtime) = self.entry.get("runtime") {
            let runtime = text::brief(runtime.to_string(), 300);
            draft.note(
                self.path,
                format!("install what its `runtime` names on the machine that grades: {runtime}"),
            );
        }
        if let Some(allowed) = self.entry.get("allowed_files") {
            let what = format!(
                "`allowed_files` is not carried over, so tests see all of a hand-in, and not only {allowed}"
            );
            draft.doubt(self.path, 0, Holds::All, text::brief(what, 400));
        }
    }
}
