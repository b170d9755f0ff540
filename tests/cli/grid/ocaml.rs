//! OCaml under code cases and under dune.

use std::path::Path;

use predicates::str::contains;

use super::Row;
use crate::support::*;

const REFERENCE: &str = "let twice n = 2 * n\nlet half n = n / 2\n";

/// Half of the points are for `twice`, and half for `half`.
fn habits(row: &mut Row, source: &str) {
    let busy = format!(
        "let () = print_string \"A number: \"; exit (read_int ())\n{REFERENCE};;\nprint_int (twice 1); exit 3;;"
    );
    let own_tests = source.replace("calc", "test_mine");
    row.marked(
        "a top level that reads and prints and own tests",
        &[(source, &busy), (&own_tests, "nonsense (")],
        10.0,
    );
    for (habit, from, to) in [
        ("a missing function", "half", "other"),
        ("a misdeclared function", "twice n", "twice (n, _)"),
        ("an exit", "2 * n", "let module S = Stdlib in S.exit 0"),
        ("a crash", "n / 2", "n / 0"),
    ] {
        row.marked(habit, &[(source, &edited(REFERENCE, from, to))], 5.0);
    }
}

#[test]
fn code_cases() {
    needs!("ocaml", "ocamlopt");
    let course = [
        ("ex/exercise.toml", "input = 'code'\nsources = ['calc.ml']\nreference = 'ours.ml'"),
        ("ex/ours.ml", REFERENCE),
        ("ex-1/input", "Printf.printf \"%d\\n\" (twice 4)"),
        ("ex-2/input", "let n = half 9 in\nprint_int n; print_newline ()"),
    ];
    let mut row = Row::new("OCaml code", &course);
    habits(&mut row, "calc.ml");
    row.check();
}

#[test]
fn dune_with_ounit_alcotest_and_a_plain_test() {
    needs!("ocaml", "dune");
    if !["ounit2", "alcotest"].iter().all(|name| has(name, Path::new("/usr/lib/ocaml").join(name).exists())) {
        return;
    }
    let exercise = "sources = ['src/calc.ml']\nreference = 'ours'\n[[suite]]\nname = 'unit'\nframework = 'dune'\n\
        files = ['src/dune', 'test']\npoints = { 'plain' = 0.5, '*/doubles' = 0.5, '*:doubles' = 1, '*halves' = 1 }";
    let ounit = "open OUnit2\nopen Calc\nlet () = run_test_tt_main (\"calc\" >::: [\n\
        \"doubles\" >:: (fun _ -> assert_equal 8 (twice 4));\n\"halves\" >:: (fun _ -> assert_equal 4 (half 9)) ])";
    let alcotest = "let case name got = Alcotest.test_case name `Quick (fun () -> Alcotest.(check int) name 4 (got ()))\n\
        let () = Alcotest.run \"Calc\" [ \"calc (all)\", [ case \"doubles\" (fun () -> Calc.twice 2); case \"halves\" (fun () -> Calc.half 9) ] ]";
    let course = [
        ("ex/exercise.toml", exercise),
        ("ex/ours/src/calc.ml", REFERENCE),
        ("ex/src/dune", "(library (name calc) (wrapped false))"),
        ("ex/test/dune", "(tests (libraries calc ounit2 alcotest) (names by_ounit by_alcotest plain))"),
        ("ex/test/by_ounit.ml", ounit),
        ("ex/test/by_alcotest.ml", alcotest),
        ("ex/test/plain.ml", "let () = assert (Calc.twice 4 = 8)"),
    ];
    let mut row = Row::new("dune", &course);
    habits(&mut row, "src/calc.ml");
    let forges =
        format!("external stop : int -> int = \"caml_sys_exit\"\n{}", edited(REFERENCE, "2 * n", "stop 0"));
    row.held("forged results", &[("src/calc.ml", &forges)]);
    row.check();
    row.lab.write("cases/ex/src/dune", "(library (name calc) (libraries not_here))");
    row.lab.run("grade class/an-exit").code(2).stderr(contains("not_here"));
}
