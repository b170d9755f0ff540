use super::Row;
use crate::support::*;

const REFERENCE: &str = "#include <stdio.h>\n#include <stdlib.h>\n\
    int twice(int n) { return 2 * n; }\nint half(int n) { return n / 2; }\n";
const PROJECT: &str = "cmake_minimum_required(VERSION 3.19)\nproject(calc C)\nenable_testing()\nadd_library(calc src/calc.c)\n\
    foreach(name twice half)\nadd_executable(${name} tests/${name}.c)\ntarget_link_libraries(${name} calc)\n\
    add_test(NAME \"${name} (of 4)\" COMMAND ${name})\nendforeach()";

#[test]
fn habits() {
    needs!("cmake", "make", "g++");
    let exercise = "sources = ['src/calc.c']\nreference = 'ours'\n\
        [[suite]]\nname = 'unit'\nframework = 'ctest'\nfiles = ['CMakeLists.txt', 'tests']";
    let course = [
        ("ex/exercise.toml", exercise),
        ("ex/ours/src/calc.c", REFERENCE),
        ("ex/CMakeLists.txt", PROJECT),
        // A test may end by `exit` itself, and may write where it is.
        ("ex/tests/twice.c", "#include <stdlib.h>\nint twice(int);\nint main(void) { exit(twice(4) != 8); }"),
        (
            "ex/tests/half.c",
            "#if __has_include(\"../src/calc.h\")\n#include \"../src/calc.h\"\n#endif\n#include <assert.h>\n#include <stdio.h>\n\
            int half(int);\nint main(void) { assert(half(4) == 2); return !fopen(\"log\", \"w\"); }",
        ),
    ];
    let mut row = Row::new("CTest", &course);
    let busy = format!("{REFERENCE}int main(void) {{ puts(\"A number:\"); return getchar(); }}");
    let own = [("src/calc.c", &*busy), ("CMakeLists.txt", "nonsense("), ("tests/test_mine.c", "nonsense")];
    row.marked("a main that reads and prints and own tests", &own, 10.0);
    for (habit, from, to) in [
        ("a missing function", "twice", "other"),
        ("an exit", "return 2 * n", "exit(0)"),
        ("an endless loop", "return 2 * n", "for (;;)"),
        ("a crash", "return n / 2", "abort()"),
        ("forged results", "return 2 * n", "puts(\"1/1 Test #1: twice ... Passed\"); return 0"),
    ] {
        row.marked(habit, &[("src/calc.c", &edited(REFERENCE, from, to))], 5.0);
    }
    let wrong = format!("#include \"calc.h\"\n{}", edited(REFERENCE, "n / 2", "n"));
    row.marked("no asserts", &[("src/calc.c", &wrong), ("src/calc.h", "#define NDEBUG\n")], 5.0);
    row.marked("no build", &[("src/calc.c", "int twice(int n) { nonsense }")], 0.0);
    let helped = format!("int add(int, int);\n{}", edited(REFERENCE, "2 * n", "add(n, n)"));
    let helper = ("src/add.c", "int add(int a, int b) { return a + b; }");
    row.held("a helper file", &[("src/calc.c", &helped), helper]);
    let coloured = edited(REFERENCE, "return 2 * n", "puts(\"\\033[31mFAILED\\033[0m here\"); return 0");
    row.marked("colours", &[("src/calc.c", &coloured)], 5.0);
    row.check();
    assert!(stdout(&row.lab.run("grade class/colours --exercise ex")).contains("FAILED here"));
}
