//! How many wrong programs `strengthen` leads to, starting from the samples alone and without seeing them.

mod support;

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use support::{gabarito, seconds, write};

const BUNDLED: [&str; 4] = ["minecraft", "sokoban", "recorte", "same"];

fn json(folder: &Path, arguments: &str) -> Value {
    let output = gabarito(folder, &format!("{arguments} --format json")).output().expect("the grader starts");
    serde_json::from_slice(&output.stdout)
        .unwrap_or_else(|_| panic!("{arguments}: {}", String::from_utf8_lossy(&output.stderr)))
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

/// Those of the programs in `examples` that get every case and rule.
fn passing(folder: &Path, examples: &str) -> Vec<String> {
    let names = children(&folder.join(examples))
        .into_iter()
        .map(|path| name_of(&path))
        .filter(|name| !name.ends_with(".h"));
    let passes = |name: &String| {
        let mut command = gabarito(folder, "grade");
        command.arg(Path::new(examples).join(name)).output().expect("the grader starts").status.success()
    };
    names.filter(passes).collect()
}

/// Returns how many wrong programs the samples pass, and how many of those are then caught.
fn measure(course: &Path, exercise: &str) -> (usize, usize) {
    let scratch = tempfile::tempdir().expect("a scratch folder");
    let (folder, right) = (scratch.path(), format!("cases/{exercise}/right"));
    let wrong = format!("cases/{exercise}/wrong");
    cut_down(course, exercise, folder);
    let (before, rights) = (passing(folder, &wrong), passing(folder, &right));
    fs::rename(folder.join(&wrong), folder.join("hidden")).expect("the wrong programs can be hidden");
    let found = json(folder, "strengthen --save");
    fs::rename(folder.join("hidden"), folder.join(&wrong)).expect("the wrong programs can be put back");
    seconds(&mut gabarito(folder, "bless --accept"), 0);
    let (missed, broken) = (passing(folder, &wrong), rights.len() - passing(folder, &right).len());
    println!(
        "  {exercise}: the samples catch {} of {} mutants; {} proposals catch {} of the {} wrong programs that the samples pass, and fail {broken} of {} right ones; missed: {missed:?}",
        found["mutants"]["caught"],
        found["mutants"]["made"],
        found["proposals"].as_array().expect("proposals").len(),
        before.len() - missed.len(),
        before.len(),
        rights.len(),
    );
    (before.len(), before.len() - missed.len())
}

fn measure_all(title: &str, exercises: &[(PathBuf, String)]) {
    println!("strengthen: {title}, cut down to their samples, with no generator");
    let counts = exercises.iter().map(|(course, exercise)| measure(course, exercise));
    let (passed, caught) = counts.fold((0, 0), |(passed, caught), own| (passed + own.0, caught + own.1));
    println!("  in all: {caught} of {passed}");
}

fn main() {
    let course = Path::new(env!("CARGO_MANIFEST_DIR")).join("cases");
    measure_all("the bundled exercises", &BUNDLED.map(|exercise| (course.clone(), exercise.to_owned())));
    let Some(packages) = std::env::var_os("KATTIS") else {
        return println!("strengthen: Kattis packages left out; KATTIS=path:path adds them");
    };
    let scratch = tempfile::tempdir().expect("a scratch folder");
    let import = |package: PathBuf| {
        let name = name_of(&package);
        let mut command = gabarito(scratch.path(), &format!("import --cases {name} --exercise {name}"));
        seconds(command.arg(package.canonicalize().expect("a package")), 0);
        (scratch.path().join(&name), name)
    };
    measure_all("Kattis packages", &std::env::split_paths(&packages).map(import).collect::<Vec<_>>());
}
