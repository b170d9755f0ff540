use super::{Row, cpp};
use crate::support::*;

const TESTS: &str = "#define CATCH_CONFIG_MAIN\n#include \"catch.hpp\"\n#include \"calc.h\"\n\
    TEST_CASE(\"doubles, [always]\", \"[weight=1]\") { SECTION(\"of 4\") { REQUIRE(Calc().twice(4) == 8); } }\n\
    TEST_CASE(\"divides\") { CHECK(gcd(12, 18) == 6); }";

#[test]
fn habits_with_the_header_that_a_course_ships() {
    needs!("g++");
    let header = std::fs::read_to_string("/usr/include/catch2/catch.hpp").unwrap_or_default();
    if !has("Catch2 version 2", !header.is_empty()) {
        return;
    }
    let exercise = format!(
        "sources = ['calc.cpp']\nreference = 'ours'\n{}\n\
         [[suite]]\nname = 'unit'\nframework = 'catch2'\nfiles = ['calc_test.cpp', 'lib']",
        cpp::BUILD
    );
    let course = [
        ("ex/exercise.toml", &*exercise),
        ("ex/ours/calc.cpp", cpp::REFERENCE),
        ("ex/ours/calc.h", cpp::HEADER),
        ("ex/calc_test.cpp", TESTS),
        ("ex/lib/catch.hpp", &header),
        ("ex/unit.tests.snap", "---\nsource: tests/goldens.rs\n---\n|doubles, [always]|\n|divides|\n"),
    ];
    let mut row = Row::new("Catch2", &course);
    let busy = format!(
        "#include <iostream>\n{}int first = (std::cout << \"A number:\", std::cin.get());\nint main() {{ return 3; }}",
        cpp::REFERENCE
    );
    let own_tests = "#include \"catch.hpp\"\nTEST_CASE(\"divides\") { gone(); }";
    let files = [
        ("calc.cpp", &*busy),
        ("calc.h", cpp::HEADER),
        ("mine.cpp", own_tests),
        ("catch.hpp", "#error mine"),
    ];
    row.marked("a main that reads and prints and own tests", &files, 10.0);
    let crashes = edited(cpp::REFERENCE, "return b ?", "if (a == 12) __builtin_trap(); return b ?");
    row.marked("a crash", &[("calc.cpp", &crashes), ("calc.h", cpp::HEADER)], 5.0);
    let exits = edited(cpp::REFERENCE, "return 2 * n", "__builtin_exit(0)");
    row.marked(
        "an exit and a slip",
        &[("calc.cpp", &edited(&exits, ": a;", ": 1;")), ("calc.h", cpp::HEADER)],
        0.0,
    );
    let only_method = "#include \"calc.h\"\nint Calc::twice(int n) { return 2 * n; }";
    row.marked(
        "a missing function",
        &[("calc.cpp", only_method), ("calc.h", "struct Calc { int twice(int); };")],
        5.0,
    );
    let forges = format!("{}#undef CHECK\n#define CHECK(what)", cpp::HEADER);
    row.held("forged results", &[("calc.cpp", cpp::REFERENCE), ("calc.h", &forges)]);
    row.check_as_listed();
    let kept = std::fs::read_dir(row.lab.path("out/.cache")).unwrap().flatten();
    assert_eq!(kept.filter(|file| file.file_name().to_string_lossy().starts_with("precompiled")).count(), 1);
}
