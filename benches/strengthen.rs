//! How many wrong programs `strengthen` leads to from the samples alone, and how many right ones it accuses.
//!
//! `KATTIS` names folders of problem packages for the first, and `KATTIS_CLASS` for the second. Their authors' labels
//! say who is right, and their validators stand in for the teacher. `TIME` is passed as `--time`, and `BINARY` names
//! another build to measure. A `.ctd` validator needs `pyctd`, from PyPI's `checktestdata`.

mod support;

use std::collections::BTreeSet;
use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use support::{GABARITO, write};

const BUNDLED: [&str; 4] = ["minecraft", "sokoban", "recorte", "same"];

/// An exercise that is cut down to its samples.
struct Problem {
    name: String,
    scratch: tempfile::TempDir,
    /// The package's validators that are scripts, and that allow its samples.
    validators: Vec<PathBuf>,
}

fn children(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

fn name_of(path: &Path) -> String {
    path.file_name().expect("a name").to_string_lossy().into()
}

/// Copies the exercise and its samples into `folder`, with no generator.
fn cut_down(course: &Path, exercise: &str, folder: &Path) {
    let read = |path: PathBuf| {
        fs::read_to_string(path).unwrap_or_default().parse::<toml::Table>().expect("settings")
    };
    let mut settings = read(course.join("course.toml"));
    settings.extend(read(course.join(exercise).join("exercise.toml")));
    let mut samples = globset::GlobSetBuilder::new();
    for pattern in settings["samples"].as_array().expect("samples") {
        samples.add(globset::Glob::new(pattern.as_str().expect("a name")).expect("a pattern"));
    }
    let samples = samples.build().expect("patterns");
    for kept in
        children(course).iter().filter(|path| name_of(path) == exercise || samples.is_match(name_of(path)))
    {
        for file in walkdir::WalkDir::new(kept).into_iter().flatten().filter(|file| file.path().is_file()) {
            let place =
                folder.join("cases").join(file.path().strip_prefix(course).expect("a file of the course"));
            write(&place, fs::read(file.path()).expect("a readable file"));
        }
    }
    settings.retain(|key, _| !["group", "limit", "hidden", "generator"].contains(&key));
    write(&folder.join(format!("cases/{exercise}/exercise.toml")), settings.to_string());
}

fn allows(validator: &Path, input: &Path) -> bool {
    let is_ctd = validator.extension().is_some_and(|ending| ending == "ctd");
    let mut command = Command::new(if is_ctd { "pyctd" } else { "python3" });
    command.arg(validator).args(is_ctd.then_some(input)).stdin(File::open(input).expect("an input"));
    matches!(command.output().expect("the validator starts").status.code(), Some(0 | 42))
}

fn gabarito(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env::var_os("BINARY").unwrap_or(GABARITO.into()));
    command.args(arguments.split(' ')).current_dir(folder);
    command
}

fn succeeds(command: &mut Command) -> bool {
    command.output().expect("the grader starts").status.success()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().expect("a list")
}

impl Problem {
    fn new(course: &Path, name: &str) -> Self {
        let scratch = tempfile::tempdir().expect("a scratch folder");
        cut_down(course, name, scratch.path());
        Self { name: name.into(), scratch, validators: Vec::new() }
    }

    fn import(package: &Path) -> Result<Self, &'static str> {
        let (scratch, name) =
            (tempfile::tempdir().expect("a scratch folder"), name_of(package).to_lowercase());
        let has_ending =
            |path: &PathBuf, endings: &[&str]| endings.iter().any(|own| name_of(path).ends_with(own));
        let mut samples = children(&package.join("data/sample"));
        samples.retain(|path| has_ending(path, &[".in"]));
        let mut import = gabarito(scratch.path(), &format!("import --exercise {name}"));
        if samples.is_empty() || !succeeds(import.args(["--cases", "course"]).arg(package)) {
            return Err("it has no samples that can be imported");
        }
        let mut problem = Self::new(&scratch.path().join("course"), &name);
        let folders = ["input_validators", "input_format_validators"].map(|own| children(&package.join(own)));
        problem.validators = folders.concat();
        problem.validators.retain(|path| {
            has_ending(path, &[".ctd", ".py"]) && samples.iter().all(|sample| allows(path, sample))
        });
        // One that needs Python 2 would refuse every input.
        let works = |own: &str| problem.validators.iter().any(|path| own.ends_with(&name_of(path)));
        if problem.setting("validator").is_some_and(|own| own.ends_with(".py") && !works(&own)) {
            problem.set("validator", None);
        }
        if problem.validators.is_empty() && problem.setting("validator").is_none() {
            return Err("no validator of it runs here");
        }
        Ok(problem)
    }

    fn path(&self, inside: &str) -> PathBuf {
        self.scratch.path().join("cases").join(&self.name).join(inside)
    }

    fn settings(&self) -> toml::Table {
        fs::read_to_string(self.path("exercise.toml")).expect("a file").parse().expect("settings")
    }

    fn setting(&self, key: &str) -> Option<String> {
        Some(self.settings().get(key)?.as_str()?.into())
    }

    fn set(&self, key: &str, value: Option<String>) {
        let mut settings = self.settings();
        settings.remove(key);
        settings.extend(value.map(|value| (key.into(), value.into())));
        write(&self.path("exercise.toml"), settings.to_string());
    }

    fn passes(&self, program: &Path) -> bool {
        succeeds(gabarito(self.scratch.path(), "grade").arg(program))
    }

    /// Those of the programs in the exercise's `folder` that get every case and rule.
    fn passing(&self, folder: &str) -> Vec<PathBuf> {
        let programs = children(&self.path(folder)).into_iter();
        programs.filter(|path| !name_of(path).ends_with(".h") && self.passes(path)).collect()
    }

    /// Drops each accepted program that needs Python 2, and names another reference if that was one.
    fn drop_old_pythons(&self) {
        let is_old = |path: &PathBuf| name_of(path).ends_with(".py") && !self.passes(path);
        for path in children(&self.path("right")).into_iter().filter(is_old) {
            fs::remove_file(path).expect("a program can be dropped");
        }
        if self.setting("reference").is_some_and(|own| own.starts_with("right/") && !self.path(&own).exists())
        {
            let first = children(&self.path("right")).first().map(|path| format!("right/{}", name_of(path)));
            self.set("reference", first);
        }
    }

    /// It never sees the wrong programs.
    fn strengthen(&self, flags: &str) -> Result<Value, &'static str> {
        let (wrong, aside) = (self.path("wrong"), self.scratch.path().join("aside"));
        fs::create_dir_all(&wrong).and_then(|()| fs::rename(&wrong, &aside)).expect("they can be put aside");
        let time = env::var("TIME").unwrap_or("2min".into());
        let arguments = format!("strengthen {flags} --time {time} --format json");
        let output = gabarito(self.scratch.path(), &arguments).output().expect("the grader starts");
        fs::rename(&aside, &wrong).expect("they can be put back");
        serde_json::from_slice(&output.stdout).map_err(|_| "its reference does not pass here")
    }

    fn is_allowed(&self, proposal: &Value) -> bool {
        let input = self.scratch.path().join("proposed");
        write(&input, proposal["input"].as_str().expect("an input"));
        self.validators.iter().all(|validator| allows(validator, &input))
    }

    /// The teacher deletes each proposal that the statement rules out, and accepts the rest.
    fn catches(&self) -> Result<Vec<usize>, &'static str> {
        let before = self.passing("wrong");
        if before.is_empty() {
            return Err("the samples catch every wrong program");
        }
        self.drop_old_pythons();
        let found = self.strengthen("--save")?;
        let proposals = list(&found["proposals"]);
        let refused: Vec<_> = proposals.iter().filter(|own| !self.is_allowed(own)).collect();
        for name in refused.iter().filter_map(|own| own["saved"].as_str()) {
            fs::remove_dir_all(self.scratch.path().join("cases").join(name)).expect("a case can be deleted");
        }
        let blessed = gabarito(self.scratch.path(), "bless --accept").output().expect("the grader starts");
        if !blessed.status.success() {
            // With goldens still pending every program fails, which is no catch.
            let said = String::from_utf8_lossy(&[blessed.stdout, blessed.stderr].concat()).into_owned();
            println!("  {}: nothing counts as caught, since bless says: {said}", self.name);
        }
        let is_missed = |own: &PathBuf| !blessed.status.success() || self.passes(own);
        let [before, missed] = [before.clone(), before.into_iter().filter(is_missed).collect()]
            .map(|paths: Vec<_>| paths.iter().map(|path| name_of(path)).collect::<Vec<_>>());
        println!("  {}: missed {missed:?}", self.name);
        let answers = |names: &[String]| names.iter().filter(|name| name.starts_with("wrong_answer")).count();
        let (caught, caught_answers) = (before.len() - missed.len(), answers(&before) - answers(&missed));
        Ok(vec![caught, before.len(), caught_answers, answers(&before), proposals.len(), refused.len()])
    }

    /// With no validator, and the accepted programs but the reference as the class.
    fn accusations(&self) -> Result<Vec<usize>, &'static str> {
        if self.validators.is_empty() {
            return Err("its validator is no script");
        }
        self.drop_old_pythons();
        self.set("validator", None);
        let (reference, class) =
            (self.setting("reference").unwrap_or_default(), self.scratch.path().join("class"));
        for path in children(&self.path("right")).into_iter().filter(|path| !path.ends_with(&reference)) {
            let place = class.join(name_of(&path).replace('.', "-")).join(name_of(&path));
            write(&place, fs::read(&path).expect("a readable program"));
            fs::remove_file(path).expect("a program can be moved");
        }
        let found = self.strengthen("--class class")?;
        let proposals = list(&found["proposals"]);
        let named: BTreeSet<_> =
            proposals.iter().flat_map(|own| list(&own["students"])).map(Value::as_str).collect();
        let inside: Vec<_> = proposals.iter().filter(|own| own["beyond_cases"] == false).collect();
        let refused = inside.iter().filter(|own| !self.is_allowed(own)).count();
        let witnesses = found["class"]["witnesses"].as_u64().expect("a count") as usize;
        Ok(vec![named.len(), witnesses, refused, inside.len()])
    }
}

/// Prints each problem's counts, and their sums.
fn tabulate(
    columns: &str,
    problems: impl Iterator<Item = (String, Result<Problem, &'static str>)>,
    measure: fn(&Problem) -> Result<Vec<usize>, &'static str>,
) {
    println!("strengthen: {columns}");
    let mut sums = Vec::new();
    for (name, problem) in problems {
        match problem.and_then(|problem| measure(&problem)) {
            Ok(counts) => {
                println!("  {name}: {counts:?}");
                sums.resize(counts.len(), 0);
                sums.iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
            }
            Err(why) => println!("  {name} is left out: {why}"),
        }
    }
    println!("  in all: {sums:?}");
}

/// Those in and below the folders that `variable` names.
fn packages(variable: &str) -> Option<impl Iterator<Item = (String, Result<Problem, &'static str>)>> {
    let folders: Vec<_> = env::split_paths(&env::var_os(variable)?).collect();
    let below =
        |folder: PathBuf| walkdir::WalkDir::new(folder.canonicalize().expect("a folder")).sort_by_file_name();
    let all = folders.into_iter().flat_map(below).flatten().map(walkdir::DirEntry::into_path);
    Some(
        all.filter(|path| path.join("problem.yaml").exists())
            .map(|path| (name_of(&path), Problem::import(&path))),
    )
}

fn main() {
    let catches = "caught, of the wrong programs that the samples pass; the same for wrong answers alone; proposals; refused";
    let accusations = "right programs named, of the witnesses; refused, of the proposals inside the cases";
    let (of_catches, of_accusations) = (packages("KATTIS"), packages("KATTIS_CLASS"));
    if of_catches.is_none() && of_accusations.is_none() {
        let course = Path::new(env!("CARGO_MANIFEST_DIR")).join("cases");
        let bundled = BUNDLED.into_iter().map(|name| (name.into(), Ok(Problem::new(&course, name))));
        tabulate(catches, bundled, Problem::catches);
        println!(
            "strengthen: Kattis packages left out; KATTIS=path:path and KATTIS_CLASS=path:path add them"
        );
    }
    if let Some(problems) = of_catches {
        tabulate(catches, problems, Problem::catches);
    }
    if let Some(problems) = of_accusations {
        tabulate(accusations, problems, Problem::accusations);
    }
}
