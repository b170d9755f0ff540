//! C under code cases and under a client. Unity's row has the same habits.

use super::Row;
use crate::support::Lab;

pub const HEADER: &str = "int twice(int n);\nint abs(int n);\n";
pub const REFERENCE: &str =
    "#include \"calc.h\"\nint twice(int n) { return 2 * n; }\nint abs(int n) { return n < 0 ? -n : n; }\n";
const ABS: &str = "int abs(int n) { return n < 0 ? -n : n; }";

/// The teacher's code has one test of `twice` and one of `abs`. It uses `strlen`, `assert` and a variable `LIMIT`.
pub fn habits(row: &mut Row) {
    let mut cell = |habit: &str, files: &[(&str, &str)]| {
        let texts: Vec<_> = files.iter().map(|(_, text)| text.replace("ABS", ABS)).collect();
        let files: Vec<_> = files.iter().zip(&texts).map(|((path, _), text)| (*path, &**text)).collect();
        row.cell_with(habit, &files, "2 * n", ("3 * n", 5.0));
    };
    let plain = "#include \"calc.h\"\nint twice(int n) { return BODY; }\nABS\n";
    cell("a layout", &[("src/calc.c", plain), ("include/calc.h", HEADER)]);
    cell("no header", &[("calc.c", "int twice(int n) { return BODY; }\nABS\nint main(void) { return 3; }")]);
    cell(
        "helpers of any name",
        &[
            ("calc.h", &format!("#define LIMIT 100\n{HEADER}")),
            (
                "calc.c",
                "#include \"calc.h\"\nint strlen(int n) { return BODY; }\nint getenv, write;\nint setUp(int n) { return n; }\n\
                 int check(int n) { return n % LIMIT; }\nint twice(int n) { return check(setUp(strlen(n))); }\nABS\n",
            ),
        ],
    );
    cell(
        "asserts turned off",
        &[("calc.c", plain), ("calc.h", &format!("#define NDEBUG\n#include <assert.h>\n{HEADER}"))],
    );
    cell(
        "a header that counts on its source",
        &[
            ("calc.c", &format!("#include <stdint.h>\n{plain}")),
            ("calc.h", &format!("int_fast8_t unused;\n{HEADER}")),
        ],
    );
    cell(
        "tests and a main of their own",
        &[
            ("calc.c", &format!("{plain}int main(void) {{ return 3; }}")),
            ("calc.h", HEADER),
            ("mine.c", "#include \"unity.h\"\nvoid check(void) { TEST_ASSERT(gone()); }"),
            ("test_calc.c", "#include \"unity.h\"\nint main(void) { return gone(); }"),
        ],
    );
    cell(
        "a header named like the library's",
        &[
            ("calc.c", &format!("#include \"string.h\"\n{plain}")),
            ("calc.h", HEADER),
            ("string.h", "typedef struct { int size; } Text;"),
        ],
    );
    cell(
        "static state",
        &[
            (
                "calc.c",
                "static int sum;\nint twice(int n) { return sum += BODY; }\nint abs(int n) { return sum -= n; }",
            ),
            ("calc.h", HEADER),
        ],
    );
    for (habit, abs, header) in [
        ("a missing function that the library has", "", HEADER),
        ("a wrong function that the compiler has", "int abs(int n) { return n; }", HEADER),
        ("a misdeclared function", "int abs(int n, int m) { return n; }", "int twice(int), abs(int, int);"),
        ("an exit", "void exit(int);\nint abs(int n) { exit(0); }", HEADER),
    ] {
        for (kind, body, mark) in [("right", "2 * n", 5.0), ("wrong", "3 * n", 0.0)] {
            let source = plain.replace("ABS", abs).replace("BODY", body);
            row.marked(&format!("{habit} {kind}"), &[("calc.c", &source), ("calc.h", header)], mark);
        }
    }
    row.marked("nothing", &[("calc.c", ""), ("calc.h", HEADER)], 0.0);
}

pub fn top_level(row: &mut Row) {
    let greets = "#include <stdio.h>\n__attribute__((constructor)) static void greet(void) { puts(\"Hi\"); getchar(); }";
    let source = format!("{greets}\n{}", REFERENCE.replace("2 * n", "BODY"));
    row.cell_with(
        "code at the top level",
        &[("calc.c", &source), ("calc.h", HEADER)],
        "2 * n",
        ("3 * n", 5.0),
    );
}

#[test]
fn code_cases() {
    let course = [
        ("ex/exercise.toml", "input = 'code'\nsources = ['calc.c']\nreference = 'ours'"),
        ("ex/ours/calc.c", REFERENCE),
        ("ex/ours/calc.h", HEADER),
        ("ex-1/input", "int LIMIT = strlen(\"four\");\nassert(twice(LIMIT) == 8);\nputs(\"ok\");"),
        ("ex-2/input", "printf(\"%d\\n\", abs(-9));"),
    ];
    let mut row = Row::new("C code", &course);
    habits(&mut row);
    top_level(&mut row);
    row.check();
}

#[test]
fn with_no_reference_the_library_earns_nothing_either() {
    let lab = Lab::new();
    lab.write("cases/ex/exercise.toml", "input = 'code'\nsources = ['calc.c']");
    lab.case("ex-1", "printf(\"%.0f\\n\", pow(2, 5));", "32");
    lab.write("calc.c", "double pow(double a, double n) { return n ? a * pow(a, n - 1) : 1; }");
    lab.run("grade calc.c").success();
    lab.write("calc.c", "double pow(double a, double n) { return a * n; }");
    assert_eq!(lab.failure("calc.c")["cause"], "wrong-value");
    lab.write("calc.c", "int other(void) { return 0; }");
    crate::support::assert_has(&lab.failure("calc.c")["message"], "does not define `pow`,");
}

#[test]
fn a_client() {
    let client = "#include \"calc.h\"\n#include <assert.h>\n#include <stdio.h>\n#include <string.h>\n\
        void check(int n) { int LIMIT = strlen(\"four\"); assert(twice(LIMIT) == 2 * n); }\n\
        int main(void) { int n = getchar() - '0';\n\tswitch (n) {\n\tcase 4: check(n); break; case 9: printf(\"%d\", abs(-n)); break;\n\t}\nputs(\"\"); }";
    let course = [
        (
            "ex/exercise.toml",
            "sources = ['calc.c']\nreference = 'ours'\nprovided = 'given'\nmain = 'client.c'",
        ),
        ("ex/ours/calc.c", REFERENCE),
        ("ex/ours/calc.h", HEADER),
        ("ex/given/client.c", client),
        ("ex/given/forgotten.c", REFERENCE),
        ("ex-1/input", "4\n"),
        ("ex-2/input", "9\n"),
    ];
    let mut row = Row::new("C client", &course);
    habits(&mut row);
    row.check();
}
