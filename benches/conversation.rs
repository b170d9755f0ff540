//! Whether a conversation always gives one transcript, and what it costs against check50.
//!
//! `CHECK50` names that tool; by default it is looked for on the `PATH`.

mod support;

use std::path::Path;
use std::process::Command;

use support::{gabarito, medians, seconds, under_load, write, wrong_verdicts};

const RUNS: usize = 1000;
const TRANSCRIPT: &str = "---\n---\n|Name: Ana|\n|Age: 31|\n|Town: Recife|\n|Ana, 31, of Recife.|\n";

const IN_C: &str = r#"#include <stdio.h>
int main(void) {
    char name[40], town[40]; int age;
    printf("Name: "); if (scanf("%39s", name) != 1) return 1;
    printf("Age: "); if (scanf("%d", &age) != 1) return 1;
    printf("Town: "); if (scanf("%39s", town) != 1) return 1;
    printf("%s, %d, of %s.\n", name, age, town);
}
"#;

/// Each with its tool.
const PROGRAMS: [(&str, &str, &str); 6] = [
    ("cc", "ask.c", IN_C),
    (
        "g++",
        "ask.cpp",
        r#"#include <iostream>
        std::string ask(const char *what) { std::string line; std::cout << what; std::getline(std::cin, line); return line; }
        int main() { auto name = ask("Name: "), age = ask("Age: "), town = ask("Town: "); std::cout << name << ", " << age << ", of " << town << ".\n"; }"#,
    ),
    ("python3", "ask.py", r#"print(f"{input('Name: ')}, {input('Age: ')}, of {input('Town: ')}.")"#),
    (
        "javac",
        "Ask.java",
        r#"class Ask { static java.util.Scanner in = new java.util.Scanner(System.in);
        static String ask(String what) { System.out.print(what); return in.nextLine(); }
        public static void main(String[] words) { System.out.println(ask("Name: ") + ", " + ask("Age: ") + ", of " + ask("Town: ") + "."); } }"#,
    ),
    (
        "racket",
        "ask.rkt",
        r#"#lang racket/base
        (define (ask what) (display what) (read-line))
        (printf "~a, ~a, of ~a.\n" (ask "Name: ") (ask "Age: ") (ask "Town: "))"#,
    ),
    (
        "node",
        "ask.js",
        r#"const lines = require("readline/promises").createInterface({input: process.stdin, output: process.stdout});
        (async () => { console.log(`${await lines.question("Name: ")}, ${await lines.question("Age: ")}, of ${await lines.question("Town: ")}.`); lines.close(); })();"#,
    ),
];

const CHECKS: &str = r#"import check50

@check50.check()
def talks():
    """asks three things"""
    check50.run("./ask").stdin("Ana").stdin("31").stdin("Recife").stdout("Ana, 31, of Recife.").exit(0)
"#;

fn main() {
    let scratch = tempfile::tempdir().expect("a scratch folder");
    let folder = scratch.path();
    for (course, count) in [("cases", RUNS), ("one", 1)] {
        write(&folder.join(course).join("ask/exercise.toml"), "input = 'terminal'\ntime_limit = '3s'");
        for number in 1..=count {
            write(&folder.join(format!("{course}/ask-{number}/input")), "Ana\n31\nRecife\n");
            write(&folder.join(format!("{course}/ask-{number}/expected.snap")), TRANSCRIPT);
        }
    }
    against_check50(folder);
    under_load("conversation: three prompts", || {
        for (tool, name, source) in PROGRAMS {
            if which::which(tool).is_err() {
                println!("  {name:9} left out: no {tool}");
                continue;
            }
            write(&folder.join(name), source);
            let wrong = wrong_verdicts(folder, name).expect("the grading ends with a report");
            println!("  {name:9} the same transcript {} times in {RUNS}", RUNS - wrong);
        }
    });
}

/// Both get the program ready-made, and each time includes the tool's own start.
fn against_check50(folder: &Path) {
    let Ok(check50) = which::which(std::env::var("CHECK50").unwrap_or("check50".into())) else {
        return println!("conversation: check50 is left out; set CHECK50");
    };
    let work = folder.join("work");
    write(&work.join("ask.c"), IN_C);
    seconds(Command::new("cc").args(["-O2", "ask.c", "-o", "ask"]).current_dir(&work), 0);
    write(&folder.join("checks/__init__.py"), CHECKS);
    write(&folder.join("checks/.cs50.yml"), "check50: true");
    let ours = || seconds(&mut gabarito(folder, "grade work/ask --cases one --sandbox require"), 0);
    let theirs =
        || seconds(Command::new(&check50).args(["--dev", "../checks", "-o", "json"]).current_dir(&work), 0);
    let [ours, theirs] = medians(11, [&ours, &theirs]).map(|seconds| seconds * 1000.0);
    println!("conversation: one case of three prompts, in C");
    println!("  gabarito {ours:.1} ms, check50 {theirs:.0} ms: {:.0} times as fast", theirs / ours);
}
