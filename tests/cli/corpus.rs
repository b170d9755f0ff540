//! What passes when run plainly passes confined. `tests/corpus/` holds right programs, in the idioms that
//! students use, for one exercise: read a count and that many whole numbers, and print their sum.

use crate::support::*;

/// With the language's programs in `corpus/`, and `tables` in the exercise's settings.
pub fn lab_with(language: &str, tables: &str) -> Option<Lab> {
    let mut lab = Lab::new();
    lab.write("cases/sum/exercise.toml", format!("time_limit = '10s'\n{tables}"));
    lab.case("sum-small", "3\n1 -2 43\n", "42\n");
    lab.case("sum-large", format!("50000\n{}\n", ["100000"; 50_000].join(" ")), "5000000000\n");
    lab.set("LC_ALL", "pt_BR.UTF-8");
    // Under its own name, `cargo install --git` would take a student's package for a second one of ours.
    let rename = "find corpus -name Cargo.toml.in | while read -r path; do mv $path ${path%.in}; done";
    lab.shell(&format!("cp -R '{PROJECT}/tests/corpus/{language}' corpus; {rename}")).success();
    runs_are_apart(&lab).then_some(lab)
}

fn passes(language: &str, tool: &str) {
    needs!(tool);
    let Some(lab) = lab_with(language, "[language.prolog]\nextensions = ['pro']") else { return };
    let programs = std::fs::read_dir(lab.path("corpus")).unwrap();
    let paths: Vec<_> = programs.map(|program| program.unwrap().path()).collect();
    assert!(!paths.is_empty());
    let failures = paths
        .iter()
        .map(|path| lab.command("grade --lang en --jobs 1").arg(path).output().unwrap())
        .filter(|output| !output.status.success());
    let reports: Vec<_> = failures
        .map(|output| String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned())
        .collect();
    assert!(reports.is_empty(), "{}", reports.join("\n"));
}

macro_rules! languages {
    ($($language:ident: $tool:literal),* $(,)?) => {
        $(#[test]
        fn $language() {
            passes(stringify!($language), $tool);
        })*
    };
}

languages! {
    c: "gcc", cpp: "g++", python: "python3", java: "javac", racket: "racket", rust: "cargo", go: "go", haskell: "ghc",
    pascal: "fpc", javascript: "node", shell: "bash", lua: "lua", prolog: "swipl", ruby: "ruby", perl: "perl",
}

/// `cargo install --git` would take any other manifest for a second package of ours.
#[test]
fn no_example_holds_a_cargo_manifest() {
    for folder in ["benches", "cases", "docs", "tests"] {
        for entry in walkdir::WalkDir::new(std::path::Path::new(PROJECT).join(folder)) {
            let entry = entry.unwrap();
            assert_ne!(entry.file_name(), "Cargo.toml", "{}", entry.path().display());
        }
    }
}
