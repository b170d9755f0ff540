//! The waits of a clone, beside another revision's: the first build, a rebuild, and grading with the result.
//!
//! `AGAINST` names that revision. By default it is the release of format 2. `TESTS=1` also times `make test`.

mod support;

use std::path::{Path, PathBuf};
use std::process::Command;

use support::programs::C;
use support::{Watched, medians, seconds, watch, write, write_course};

const PROJECT: &str = env!("CARGO_MANIFEST_DIR");
const FORMAT_2: &str = "fd57f8f";
const STUDENTS: u64 = 100;

/// A fresh clone of one revision.
struct Side(PathBuf);

impl Side {
    fn check_out(revision: &str, folder: PathBuf) -> Option<Self> {
        let script = r#"git clone --quiet --no-checkout "$0" "$1" && git -C "$1" checkout --quiet "$2""#;
        let status = Command::new("sh").args(["-c", script, PROJECT]).arg(&folder).arg(revision).status();
        let side = status.is_ok_and(|status| status.success()).then_some(Self(folder))?;
        // Downloads are no part of any figure.
        side.run("cargo fetch --locked --quiet");
        Some(side)
    }

    fn run(&self, line: &str) -> Watched {
        let mut shell = Command::new("sh");
        watch(shell.args(["-ec", line]).current_dir(&self.0).env_remove("CARGO_TARGET_DIR"), 0)
    }
}

fn compare(what: &str, sides: [&Side; 2], line: &str) {
    let [ours, other] = sides.map(|side| side.run(line));
    println!(
        "  {what}: {:.1} s against {:.1} s, {:.2} times as long; {:.0} CPU-seconds against {:.0}",
        ours.seconds,
        other.seconds,
        ours.seconds / other.seconds,
        ours.cpu_seconds,
        other.cpu_seconds
    );
}

fn compare_grading(folder: &Path) {
    write_course(&folder.join("many"), "", 300);
    write_course(&folder.join("cases"), "sources = ['double.c']", 10);
    for student in 0..STUDENTS {
        write(&folder.join(format!("class/student-{student}/double.c")), C.program(student));
    }
    seconds(Command::new("cc").args(["-O2", "class/student-1/double.c"]).current_dir(folder), 0);
    let run = |build: &str, arguments: &str| {
        let mut grader = Command::new(folder.join(build).join("target/release/gabarito"));
        seconds(grader.args(arguments.split(' ')).args(["--jobs", "2"]).current_dir(folder), 0)
    };
    let cases = |build: &str| run(build, "grade a.out --cases many");
    let class = |build: &str| {
        let out = tempfile::tempdir_in(folder).expect("a scratch folder");
        run(build, &format!("class class --out {}", out.path().join("out").display()))
    };
    let report = |what: &str, [ours, other]: [f64; 2]| {
        println!("  {what}: {ours:.3} s against {other:.3} s, {:.2} times as long", ours / other);
    };
    report("300 cases of one program", medians(21, [&|| cases("ours"), &|| cases("other")]));
    report(&format!("a class of {STUDENTS} in C"), medians(5, [&|| class("ours"), &|| class("other")]));
    let rerun = |build: &str| run(build, &format!("class class --out out-{build}"));
    // The first fills the cache.
    let _ = ["ours", "other"].map(rerun);
    report("that class again, unchanged", medians(21, [&|| rerun("ours"), &|| rerun("other")]));
}

fn main() {
    let scratch = tempfile::tempdir().expect("a scratch folder");
    let folder = scratch.path();
    let revision = std::env::var("AGAINST").unwrap_or(FORMAT_2.into());
    let (Some(ours), Some(other)) =
        (Side::check_out("HEAD", folder.join("ours")), Side::check_out(&revision, folder.join("other")))
    else {
        return println!("first build: left out, since this is no clone with the revision {revision}");
    };
    println!("first build: the last commit, against {revision}");
    let sides = [&ours, &other];
    compare("from nothing", sides, "make -s build");
    compare_grading(folder);
    let new_case =
        "mkdir cases/minecraft-small-new; cp cases/minecraft-tiny-example/input cases/minecraft-small-new
        target/release/gabarito bless --accept --exercise minecraft; make -s grade EXERCISE=minecraft";
    compare("from a new input to its mark", sides, new_case);
    let new_help = "sed -i 's/Run only the sample/Run just the sample/' src/cli/grade.rs; make -s build";
    compare("after a change to the command line", sides, new_help);
    if std::env::var_os("TESTS").is_some() {
        compare("make test", sides, "git reset -q --hard; git clean -qfd; make -s test >&2");
    }
}
