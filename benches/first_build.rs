//! A cold build, as the first `make grade` waits for it, and how fast the result grades, beside another revision's.
//!
//! `AGAINST` names that revision. By default it is the release of format version 1.

mod support;

use std::path::Path;
use std::process::Command;

use support::programs::C;
use support::{Watched, medians, seconds, watch, write, write_course};

const PROJECT: &str = env!("CARGO_MANIFEST_DIR");
const FORMAT_1: &str = "80b5b8d";
const STUDENTS: u64 = 100;

fn build(source: &Path, target: &Path) -> Watched {
    let cargo = |arguments: &[&str]| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .args(arguments)
            .args(["--locked", "--quiet"])
            .current_dir(source)
            .env("CARGO_TARGET_DIR", target);
        cargo
    };
    // Downloads are no part of the figure.
    seconds(&mut cargo(&["fetch", "--target", "host-tuple"]), 0);
    watch(&mut cargo(&["build", "--release"]), 0)
}

fn check_out(revision: &str, folder: &Path) -> bool {
    let script = r#"git clone --quiet --no-checkout "$0" "$1" && git -C "$1" checkout --quiet "$2""#;
    let status = Command::new("sh").args(["-c", script, PROJECT]).arg(folder).arg(revision).status();
    status.is_ok_and(|status| status.success())
}

fn compare_grading(folder: &Path) {
    write_course(&folder.join("many"), "", 300);
    write_course(&folder.join("cases"), "sources = ['double.c']", 10);
    for student in 0..STUDENTS {
        write(&folder.join(format!("class/student-{student}/double.c")), C.program(student));
    }
    seconds(Command::new("cc").args(["-O2", "class/student-1/double.c"]).current_dir(folder), 0);
    let run = |build: &str, arguments: &str| {
        let mut grader = Command::new(folder.join(build).join("release/gabarito"));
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
}

fn main() {
    let scratch = tempfile::tempdir().expect("a scratch folder");
    let folder = scratch.path();
    let revision = std::env::var("AGAINST").unwrap_or(FORMAT_1.into());
    let ours = build(Path::new(PROJECT), &folder.join("ours"));
    println!("first build: {:.0} s, and {:.0} CPU-seconds", ours.seconds, ours.cpu_seconds);
    if !check_out(&revision, &folder.join("source")) {
        return println!("  the comparison is left out, since this clone has no revision {revision}");
    }
    let other = build(&folder.join("source"), &folder.join("other"));
    println!("  {revision}: {:.0} s, and {:.0} CPU-seconds", other.seconds, other.cpu_seconds);
    println!(
        "  ours takes {:.2} times as long, and {:.2} times the CPU",
        ours.seconds / other.seconds,
        ours.cpu_seconds / other.cpu_seconds
    );
    compare_grading(folder);
}
