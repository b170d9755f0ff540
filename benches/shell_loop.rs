//! A whole `class` run, confined and from cold caches, against an unconfined `xargs -P2` loop of compile, run and cmp.

mod support;

use std::path::Path;
use std::process::Command;

use support::programs::{self, Syntax};
use support::{gabarito, medians, seconds, write, write_course};

const STUDENTS: u64 = 60;
const CASES: usize = 10;

struct Contest {
    name: &'static str,
    syntax: Syntax,
    tool: &'static str,
    /// What the loop runs, in a student's folder.
    compile: &'static str,
    run: &'static str,
    rounds: usize,
    /// Otherwise one in five is wrong.
    are_all_right: bool,
}

const TESTS: &str = "import pytest\nfrom double import twice\n\
                     @pytest.mark.parametrize('n', range(1, 11))\ndef test_twice(n):\n    assert twice(n) == 2 * n\n";
const SUITE: &str = "[[suite]]\nname = 'unit'\nframework = 'pytest'\nfiles = ['test_double.py']";

const C: Contest = Contest {
    name: "c",
    syntax: programs::C,
    tool: "gcc",
    compile: "gcc -O2 double.c -o double -lm",
    run: "./double",
    rounds: 9,
    are_all_right: false,
};

const PYTEST: Contest = Contest {
    name: "pytest",
    syntax: programs::PYTHON_FUNCTION,
    tool: "pytest",
    compile: "cp ../../cases/double/test_double.py .",
    run: "pytest -q",
    rounds: 3,
    ..C
};

const CONTESTS: [Contest; 7] = [
    C,
    Contest {
        name: "cpp",
        syntax: programs::CPP,
        tool: "g++",
        compile: "g++ -std=gnu++20 -O2 double.cpp -o double",
        rounds: 1,
        ..C
    },
    Contest {
        name: "java",
        syntax: programs::JAVA,
        tool: "javac",
        compile: "javac Main.java",
        run: "java Main",
        rounds: 1,
        ..C
    },
    // gabarito checks the syntax first, and this loop does not.
    Contest {
        name: "python",
        syntax: programs::PYTHON,
        tool: "python3",
        compile: "true",
        run: "\"$PYTHON\" double.py",
        rounds: 7,
        ..C
    },
    Contest {
        name: "racket",
        syntax: programs::RACKET,
        tool: "raco",
        compile: "raco make double.rkt",
        run: "racket double.rkt",
        rounds: 1,
        ..C
    },
    PYTEST,
    Contest { name: "pytest-all-right", are_all_right: true, ..PYTEST },
];

/// The interpreter itself: a version manager's shim would slow the loop unfairly.
fn real_python() -> String {
    let asked = Command::new("python3").args(["-c", "import sys; print(sys.executable)"]).output();
    asked.map(|output| String::from_utf8_lossy(&output.stdout).trim().into()).unwrap_or_default()
}

impl Contest {
    fn write_class(&self, folder: &Path) {
        let students = (0..).filter(|student| !self.are_all_right || !programs::is_wrong(*student));
        for student in students.take(STUDENTS as usize) {
            write(
                &folder.join(format!("student-{student}/{}", self.syntax.file)),
                self.syntax.program(student),
            );
        }
    }

    fn write_suite(&self, folder: &Path) {
        let (file, Self { compile, run, .. }) = (self.syntax.file, self);
        let exercise = folder.join("cases/double");
        write(
            &exercise.join("exercise.toml"),
            format!("sources = ['{file}']\nreference = '{file}'\n{SUITE}"),
        );
        write(&exercise.join(file), self.syntax.program(STUDENTS + 1));
        write(&exercise.join("test_double.py"), TESTS);
        seconds(&mut gabarito(folder, "bless --accept"), 0);
        let script =
            format!("cd \"$1\" && {compile} && {run} >/dev/null || exit 0; echo \"$1\" >>../../passed");
        write(&folder.join("one.sh"), script);
    }

    fn write_exercise(&self, folder: &Path) {
        if self.tool == "pytest" {
            return self.write_suite(folder);
        }
        let file = self.syntax.file;
        write_course(&folder.join("cases"), &format!("sources = ['{file}']\nreference = '{file}'"), CASES);
        write(&folder.join("cases/double").join(file), self.syntax.program(STUDENTS + 1));
        for number in 1..=CASES {
            write(&folder.join(format!("tests/{number}.in")), format!("{number}\n"));
            write(&folder.join(format!("tests/{number}.in.expected")), format!("{}\n", 2 * number));
        }
        let Self { compile, run, .. } = self;
        let script = format!(
            "cd \"$1\" && {compile} || exit 0
            for input in ../../tests/*.in; do {run} <$input | cmp -s - $input.expected || failed=yes; done
            [ -n \"$failed\" ] || echo \"$1\" >>../../passed"
        );
        write(&folder.join("one.sh"), script);
    }

    /// Each round has a folder of its own, so nothing is left from the one before.
    fn time(&self, grade: impl Fn(&Path) -> (f64, usize)) -> f64 {
        let scratch = tempfile::tempdir().expect("a scratch folder");
        self.write_exercise(scratch.path());
        self.write_class(&scratch.path().join("class"));
        let (taken, passed) = grade(scratch.path());
        assert_eq!(passed as u64, if self.are_all_right { STUDENTS } else { STUDENTS - STUDENTS / 5 });
        taken
    }
}

fn lines_of(path: &Path) -> Vec<String> {
    std::fs::read_to_string(path).expect("results").lines().map(String::from).collect()
}

fn by_loop(folder: &Path) -> (f64, usize) {
    let mut shell = Command::new("sh");
    shell
        .args(["-c", "ls -d class/* | xargs -P2 -n1 sh one.sh"])
        .current_dir(folder)
        .env("PYTHON", real_python());
    (seconds(&mut shell, 0), lines_of(&folder.join("passed")).len())
}

fn by_gabarito(folder: &Path) -> (f64, usize) {
    let taken = seconds(&mut gabarito(folder, "class class --out out --jobs 2 --sandbox require"), 0);
    let results = std::fs::read(folder.join("out/results.json")).expect("results");
    let results: serde_json::Value = serde_json::from_slice(&results).expect("JSON");
    let students = results["students"].as_array().expect("students");
    (taken, students.iter().filter(|student| student["score"] == student["max_score"]).count())
}

fn main() {
    println!("shell loop: {STUDENTS} distinct programs, {CASES} cases each, 2 jobs");
    let chosen = std::env::var("LANGUAGES").ok();
    let is_chosen =
        |name| chosen.as_ref().is_none_or(|chosen| chosen.split(',').any(|wanted| wanted == name));
    for contest in CONTESTS.iter().filter(|contest| is_chosen(contest.name)) {
        if which::which(contest.tool).is_err() {
            println!("  {}: left out, since {} is missing", contest.name, contest.tool);
            continue;
        }
        let [of_loop, ours] =
            medians(contest.rounds, [&|| contest.time(by_loop), &|| contest.time(by_gabarito)]);
        println!(
            "  {}: the loop {of_loop:.2} s, gabarito {ours:.2} s, {:.2} times as fast",
            contest.name,
            of_loop / ours
        );
    }
}
