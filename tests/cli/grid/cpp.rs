//! C++ under code cases. GoogleTest's row has the same habits. Its compiler is slow, so some cells hold two.

use super::Row;

pub const HEADER: &str = "long gcd(long a, long b);\nstruct Calc { int twice(int n); };\n";
pub const REFERENCE: &str = "#include \"calc.h\"\nlong gcd(long a, long b) { return b ? gcd(b, a % b) : a; }\nint Calc::twice(int n) { return 2 * n; }\n";
/// Unoptimised, it compiles sooner.
pub const BUILD: &str = "build = 'g++ -std=c++17 {sources} -o {program}'";

/// The teacher's code has one test of `twice` and one of `gcd`. It uses `vector`, and a variable `LIMIT`.
pub fn habits(row: &mut Row) {
    let plain = REFERENCE.replace("2 * n", "BODY");
    let own_tests = "#include <gtest/gtest.h>\nTEST(Mine, Own) { gone(); }";
    let with_main = format!("{plain}int main() {{ return 3; }}");
    let layout = [("src/calc.cpp", &*with_main), ("include/calc.h", HEADER), ("src/mine.cpp", own_tests)];
    row.cell_with("a layout with tests and a main of their own", &layout, "2 * n", ("3 * n", 5.0));
    let header = format!("#define LIMIT 100\nstruct vector {{ int link; }};\n{HEADER}");
    row.cell_with(
        "helpers of any name",
        &[("calc.cpp", &plain), ("calc.h", &header)],
        "2 * n",
        ("3 * n", 5.0),
    );
    let source = "#include <iostream>\nusing namespace std;\n#include \"calc.h\"\n\
        struct Hello { int sum = 0; Hello() { cout << \"A number:\" << endl; cin >> sum; } } hello;\n\
        long gcd(long a, long b) { return b ? gcd(b, a % b) : hello.sum += a; }\nint Calc::twice(int n) { return hello.sum += BODY; }";
    let header = format!("string name();\n{HEADER}");
    let files = [("calc.cpp", source), ("calc.h", &header)];
    row.cell_with("code at the top level and static state", &files, "2 * n", ("3 * n", 5.0));
    let no_method = REFERENCE.replace("int Calc::twice(int n) { return 2 * n; }", "");
    let (only_method, its_header) =
        ("#include \"calc.h\"\nint Calc::twice(int n) { return 2 * n; }", "struct Calc { int twice(int); };");
    row.cell(
        "a missing function",
        (&[("calc.cpp", &no_method), ("calc.h", HEADER)], 5.0),
        (&[("calc.cpp", &only_method.replace("2 * n", "0")), ("calc.h", its_header)], 0.0),
    );
    row.marked("an undeclared function", &[("calc.cpp", only_method), ("calc.h", its_header)], 5.0);
    let exits = format!("#include <cstdlib>\n{}", REFERENCE.replace("return 2 * n", "std::exit(0)"));
    row.cell(
        "an exit",
        (&[("calc.cpp", &exits), ("calc.h", HEADER)], 5.0),
        (&[("calc.cpp", &exits.replace(": a;", ": 1;")), ("calc.h", HEADER)], 0.0),
    );
}

#[test]
fn code_cases() {
    needs!("g++");
    let exercise = format!("input = 'code'\nsources = ['calc.cpp']\nreference = 'ours'\n{BUILD}");
    let course = [
        ("ex/exercise.toml", &*exercise),
        ("ex/ours/calc.cpp", REFERENCE),
        ("ex/ours/calc.h", HEADER),
        ("ex-1/input", "vector<int> LIMIT{4};\ncout << Calc().twice(LIMIT[0]) << endl;"),
        ("ex-2/input", "cout << gcd(12, 18) << endl;"),
    ];
    let mut row = Row::new("C++ code", &course);
    habits(&mut row);
    row.check();
}
