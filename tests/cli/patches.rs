//! Wrong examples that are written as a patch against a right program.

use predicates::prelude::*;
use predicates::str::contains;

use crate::support::*;

const PATCH: &str = "--- a/cases/double/reference.sh\n+++ b/cases/double/reference.sh\n\
                     @@ -1,2 +1,2 @@\n read n\n-echo $((2 * n))\n+echo $((3 * n))\n";

fn lab() -> Lab {
    let lab = Lab::double("reference = 'reference.sh'");
    lab.write("cases/double/reference.sh", "read n\necho $((2 * n))\n");
    lab
}

#[test]
fn a_patch_is_graded_as_the_program_that_it_makes_however_it_was_saved() {
    let lab = lab();
    for saved in [PATCH.into(), PATCH.replace('\n', "\r\n"), format!("\u{feff}Triples it.\n\n{PATCH}")] {
        lab.write("cases/double/wrong/triples.patch", saved);
        lab.run("grade cases/double/wrong/triples.patch").code(1).stdout(contains("63"));
        lab.run("check").success().stdout(contains("triples"));
    }
}

#[test]
fn a_patch_that_cannot_be_applied_is_the_courses_fault_and_is_never_counted_as_caught() {
    let lab = lab();
    for (patch, cause) in [
        (edited(PATCH, " read n", " read m"), "no longer fits reference.sh"),
        (edited(PATCH, "reference.sh", "../other.sh"), "the exercise has no such file"),
        ("echo 63\n".into(), "diff -u"),
    ] {
        lab.write("cases/double/wrong/triples.patch", patch);
        lab.run("check")
            .code(1)
            .stdout(contains("bad-patch").and(contains("triples.patch")).and(contains(cause)));
        lab.run("grade cases/double/wrong/triples.patch").code(2).stderr(contains(cause));
    }
}

#[test]
fn a_students_patch_cannot_borrow_the_reference() {
    let lab = lab();
    let harmless = edited(PATCH, "3 * n", "n * 2");
    lab.write_all(&[
        ("class/ana/wrong/mine.patch", &harmless),
        ("class/ana/exercise.toml", ""),
        ("class/bia.patch", &harmless),
    ]);
    lab.write("class/caio.sh", DOUBLE_SH);
    let results = lab.json("class class --out out --sandbox auto", 0);
    let passing = results["students"].as_array().unwrap().iter().filter(|student| student["score"] == 10.0);
    assert_eq!(passing.map(|student| &student["student"]).collect::<Vec<_>>(), ["caio"]);
}
