//! Small programs that ship with the grader. A line that names `{support}/NAME` gets that one, and what it needs.

use std::collections::BTreeMap;

macro_rules! shipped {
    ($($name:literal $(needs $($needed:literal),+)?;)+) => {
        &[$(($name, include_str!(concat!("support/", $name)), &[$($($needed),+)?])),+]
    };
}

const SHIPPED: &[(&str, &str, &[&str])] = shipped! {
    "GabaritoJUnit.java";
    "GabaritoJUnit4.java";
    "GabaritoJavac.java";
    "GabaritoLoad.java";
    "fit-tests.rkt" needs "form-by-form.rkt", "rackunit/text-ui.rkt";
    "form-by-form.rkt" needs "quietly.rkt";
    "gabarito_cargo.sh";
    "gabarito_catch2.cc" needs "gabarito_events.h";
    "gabarito_cell_tests.py" needs "gabarito_events.py", "gabarito_notebook.py", "gabarito_planted.py", "gabarito_suite.py";
    "gabarito_cells.py" needs "gabarito_top_level.py";
    "gabarito_code.py" needs "gabarito_student.py";
    "gabarito_ctest.sh" needs "gabarito_exit.c";
    "gabarito_dune_build.ml" needs "gabarito_ocaml_load.ml";
    "gabarito_dune_run.ml" needs "gabarito_ocaml_text.ml";
    "gabarito_events.h";
    "gabarito_events.py";
    "gabarito_exit.c";
    "gabarito_go_build.go";
    "gabarito_go_run.go";
    "gabarito_gtest.cc" needs "gabarito_events.h";
    "gabarito_imports.py";
    "gabarito_jest.js" needs "gabarito_report.js";
    "gabarito_load.c";
    "gabarito_missing.py";
    "gabarito_node.js" needs "package.json";
    "gabarito_kernel.py";
    "gabarito_notebook.py" needs "gabarito_cells.py", "gabarito_kernel.py", "gabarito_top_level.py";
    "gabarito_ocaml_code.ml" needs "gabarito_ocaml_load.ml";
    "gabarito_ocaml_load.ml" needs "gabarito_ocaml_text.ml";
    "gabarito_ocaml_text.ml";
    "gabarito_planted.py";
    "gabarito_pytest.py" needs "gabarito_events.py", "gabarito_planted.py", "gabarito_suite.py";
    "gabarito_r_code.R" needs "gabarito_r_load.R";
    "gabarito_r_load.R";
    "gabarito_report.js" needs "package.json";
    "gabarito_student.py" needs "gabarito_imports.py", "gabarito_top_level.py";
    "gabarito_suite.py" needs "gabarito_imports.py", "gabarito_missing.py", "gabarito_top_level.py";
    "gabarito_testthat.R" needs "gabarito_r_load.R";
    "gabarito_top_level.py";
    "gabarito_unittest.py" needs "gabarito_events.py", "gabarito_planted.py", "gabarito_suite.py";
    "gabarito_unity.c" needs "gabarito_events.h";
    "gabarito_vitest.js" needs "gabarito_report.js", "gabarito_vitest_setup.mjs";
    "gabarito_vitest_setup.mjs";
    "gabarito_warm.py";
    "package.json";
    "python/sitecustomize.py" needs "gabarito_suite.py";
    "quietly.rkt";
    "rackunit/text-ui.rkt";
    "run-code.rkt" needs "form-by-form.rkt";
    "run-tests.rkt" needs "fit-tests.rkt";
    "warm-start.rkt";
};

/// The name and text of each file that `lines` need. They may name one without its ending, as a module or a class,
/// or name its folder.
pub fn support_for(lines: &str) -> Vec<(&'static str, &'static str)> {
    let is_called = |name: &&str| {
        let by_folder =
            name.split_once('/').is_some_and(|(folder, _)| lines.contains(&format!("{{support}}/{folder}")));
        let by_stem = name.rsplit_once('.').is_some_and(|(stem, _)| lines.contains(stem));
        by_folder || (by_stem && lines.contains("{support}"))
    };
    let mut pending: Vec<_> = SHIPPED.iter().map(|(name, ..)| *name).filter(is_called).collect();
    let mut found = BTreeMap::new();
    while let Some(name) = pending.pop() {
        for (_, text, needed) in SHIPPED.iter().filter(|(own, ..)| *own == name) {
            if found.insert(name, *text).is_none() {
                pending.extend(*needed);
            }
        }
    }
    found.into_iter().collect()
}
