//! Holds every case's golden against its reference, through insta, so that `cargo insta review`
//! can show and accept what changed.

use std::fs;
use std::panic::catch_unwind;
use std::path::Path;
use std::process::Command;

use assert_cmd::prelude::*;
use base64::prelude::{BASE64_STANDARD, Engine};
use predicates::prelude::*;
use predicates::str::contains;
use serde_json::Value;

/// Lets the tests below point [`goldens_are_current`] at a course of their own.
const COURSE_VARIABLE: &str = "GABARITO_TEST_COURSE";

fn bless(course: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gabarito"));
    command.arg("bless").arg("--cases").arg(course);
    command
}

#[test]
fn goldens_are_current() {
    let course =
        std::env::var(COURSE_VARIABLE).unwrap_or(concat!(env!("CARGO_MANIFEST_DIR"), "/cases").into());
    let output = bless(course.as_ref()).args(["--dry-run", "--format", "json"]).output().unwrap();
    let complaint = String::from_utf8_lossy(&output.stderr);
    let listing: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{complaint}"));
    let mut stale = Vec::new();
    for case in listing["cases"].as_array().unwrap() {
        for golden in case["goldens"].as_array().unwrap() {
            let path = Path::new(golden["path"].as_str().unwrap());
            // Each golden's panic is caught, or the run would stop at the first stale one.
            let outcome = catch_unwind(|| {
                insta::with_settings!({
                    snapshot_path => path.parent().unwrap(),
                    prepend_module_to_snapshot => false,
                    omit_expression => true,
                }, {
                    let name = path.file_stem().unwrap().to_str().unwrap();
                    match golden["picture"].as_str() {
                        Some(png) => assert_picture(name, BASE64_STANDARD.decode(png).unwrap()),
                        None => insta::assert_snapshot!(name, golden["snapshot"].as_str().unwrap()),
                    }
                });
            });
            stale.extend(outcome.is_err().then(|| case["name"].as_str().unwrap()));
        }
    }
    stale.dedup();
    assert!(stale.is_empty(), "stale goldens: {}\nreview them with `cargo insta review`", stale.join(", "));
    assert!(output.status.success(), "{complaint}");
}

/// What `assert_binary_snapshot!` expands to. The macro would end the name `out.ppm` at its dot.
fn assert_picture(name: &str, content: Vec<u8>) {
    use insta::_macro_support::{SnapshotValue, assert_snapshot};
    let value = SnapshotValue::Binary { name: Some(name.into()), extension: "png", content };
    assert_snapshot(value, env!("CARGO_MANIFEST_DIR").as_ref(), name, module_path!(), file!(), line!(), "")
        .unwrap();
}

const AWKWARD_OUTPUTS: [&[u8]; 7] = [
    b"",
    b"plain\n",
    b"\n\nspace at the end \n\n",
    b"dos\r\n",
    b"no newline",
    b"\xff\x00\x1b[0m\n",
    b"---\n|\"\\\n",
];

/// A course whose reference copies its input.
fn echo_course() -> tempfile::TempDir {
    let course = tempfile::tempdir().unwrap();
    fs::create_dir(course.path().join("echo")).unwrap();
    fs::write(course.path().join("echo/exercise.toml"), "reference = 'cat.sh'\nraw_input = true").unwrap();
    fs::write(course.path().join("echo/cat.sh"), "exec cat").unwrap();
    for (index, output) in AWKWARD_OUTPUTS.iter().enumerate() {
        fs::create_dir(course.path().join(format!("echo-{index}"))).unwrap();
        fs::write(course.path().join(format!("echo-{index}/input")), output).unwrap();
    }
    course
}

fn run_insta_on(course: &Path, update: &str) -> assert_cmd::assert::Assert {
    let mut test = Command::new(std::env::current_exe().unwrap());
    for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("INSTA_") || name == "CI") {
        test.env_remove(name);
    }
    test.args(["--exact", "goldens_are_current"])
        .env(COURSE_VARIABLE, course)
        .env("INSTA_UPDATE", update)
        .assert()
}

#[test]
fn the_grader_writes_what_insta_writes() {
    let (ours, theirs) = (echo_course(), echo_course());
    bless(ours.path()).assert().success();
    run_insta_on(theirs.path(), "always").success();
    for index in 0..AWKWARD_OUTPUTS.len() {
        let read = |course: &Path, name| {
            fs::read_to_string(course.join(format!("echo-{index}")).join(name)).unwrap()
        };
        assert_eq!(read(ours.path(), "expected.snap.new"), read(theirs.path(), "expected.snap"));
    }
}

#[test]
fn every_stale_golden_fails_at_once_even_where_plain_insta_would_pass() {
    let course = echo_course();
    bless(course.path()).arg("--accept").assert().success();
    run_insta_on(course.path(), "new").success();
    for (case, nearly) in [("echo-1", "plain"), ("echo-2", "space at the end\n"), ("echo-3", "dos\n")] {
        fs::write(course.path().join(case).join("input"), nearly).unwrap();
    }
    run_insta_on(course.path(), "new")
        .failure()
        .stdout(contains("echo-1, echo-2, echo-3\n").and(contains("insta review")));
    assert!(course.path().join("echo-3/expected.snap.new").exists());
}

#[test]
fn insta_handles_the_goldens_of_stderr_and_of_written_files() {
    let course = echo_course();
    let settings = "reference = 'cat.sh'\nstderr = true\nwrites = ['out/copy.v1.txt', 'plain']";
    fs::write(course.path().join("echo/exercise.toml"), settings).unwrap();
    fs::write(course.path().join("echo/cat.sh"), "mkdir out; tee out/copy.v1.txt plain >&2").unwrap();
    run_insta_on(course.path(), "always").success();
    for golden in ["expected.stderr.snap", "expected.files/out/copy.v1.txt.snap", "expected.files/plain.snap"]
    {
        assert!(
            fs::read_to_string(course.path().join("echo-1").join(golden)).unwrap().ends_with("|plain|\n")
        );
    }
    bless(course.path()).assert().success().stdout(contains("Goldens: 28 current."));
    fs::write(course.path().join("echo-1/input"), "other").unwrap();
    run_insta_on(course.path(), "new").failure().stdout(contains("stale goldens: echo-1\n"));
    assert!(course.path().join("echo-1/expected.files/plain.snap.new").exists());
}

#[test]
fn the_grader_stores_a_picture_as_insta_does() {
    let [ours, theirs] = [(); 2].map(|()| {
        let course = tempfile::tempdir().unwrap();
        for (path, contents) in [
            ("dot/exercise.toml", "reference = 'tee.sh'\ncompare = 'image'\nwrites = ['out.pgm']"),
            ("dot/tee.sh", "exec tee out.pgm"),
            ("dot-1/input", "P2 2 1 255 0 200\n"),
        ] {
            fs::create_dir_all(course.path().join(path).parent().unwrap()).unwrap();
            fs::write(course.path().join(path), contents).unwrap();
        }
        course
    });
    let read = |course: &Path, name: &str| fs::read(course.join("dot-1").join(name)).unwrap();
    bless(ours.path()).assert().success();
    run_insta_on(theirs.path(), "always").success();
    for golden in ["expected.snap", "expected.files/out.pgm.snap"] {
        for ending in ["", ".png"] {
            let proposed = read(ours.path(), &format!("{golden}.new{ending}"));
            assert_eq!(proposed, read(theirs.path(), &format!("{golden}{ending}")));
        }
    }
    run_insta_on(theirs.path(), "new").success();
    fs::write(theirs.path().join("dot-1/input"), "P2 2 1 255 0 100\n").unwrap();
    run_insta_on(theirs.path(), "new").failure().stdout(contains("stale goldens: dot-1\n"));
    assert_ne!(read(theirs.path(), "expected.snap.new.png"), read(theirs.path(), "expected.snap.png"));
}
