use super::Row;
use crate::support::*;

const REFERENCE: &str = "package calc\nimport \"os\"\nvar _ = os.Args\n\
    func Twice(n int) int { return 2 * n }\nfunc Half(n int) int { return n / 2 }\n";
const TESTS: &str = "package calc\nimport (\n\"fmt\"\n\"strings\"\n\"testing\"\n)\nfunc same(a, b int) bool { return a == b }\n\
    func TestTwice(t *testing.T) { for _, n := range []int{1, 2, 3} { want := 2 * n\n\
    t.Run(fmt.Sprint(\"of \", n), func(t *testing.T) { if got := Twice(n); !same(got, want) { t.Errorf(\"got %d\", got) } }) } }\n\
    func TestHalf(t *testing.T) { if Half(len(strings.Fields(\"a b\"))) != 1 { t.Fatal(\"not 1\") } }";

#[test]
fn habits() {
    needs!("go");
    let exercise = "sources = ['calc.go']\nreference = 'ours/calc.go'\ntime_limit = '100ms'\nwall_limit = '5s'\n\
        [[suite]]\nname = 'unit'\nframework = 'go test'\nfiles = ['calc_test.go']";
    let course = [("ex/exercise.toml", exercise), ("ex/ours/calc.go", REFERENCE), ("ex/calc_test.go", TESTS)];
    let mut row = Row::new("go test", &course);
    let busy = edited(REFERENCE, "package calc", "package main")
        .replace("return 2", "print(\"no line end\"); return 2")
        + "func same() {}\nfunc main() { os.Stdin.Read(make([]byte, 1)); os.Exit(3) }";
    row.marked("a main a helper and own tests", &[("calc.go", &busy), ("mine_test.go", "nonsense")], 10.0);
    let newer = [("calc.go", REFERENCE), ("go.mod", "module mine\n\ngo 1.99.1\n")];
    row.marked("the module of a newer go", &newer, 10.0);
    for (habit, from, to, mark) in [
        ("a slip", "2 * n", "n * n", 5.0),
        ("a missing function", "Half", "Other", 7.5),
        ("a missing function in subtests", "Twice", "Other", 2.5),
        ("an exit", "return 2", "if n == 2 { os.Exit(0) }; return 2", 7.5),
        ("a crash", "return 2", "if n == 1 { panic(n) }; return 2", 7.5),
        ("an endless loop", "return 2", "for n == 2 {}; return 2", 7.5),
    ] {
        row.marked(habit, &[("calc.go", &edited(REFERENCE, from, to))], mark);
    }
    let forges =
        edited(REFERENCE, "return n / 2", "println(\"--- PASS: TestHalf (0.00s)\"); os.Exit(1); return 0");
    row.held("forged results", &[("calc.go", &forges)]);
    let typo = edited(REFERENCE, "2 * n", "2 * nn");
    row.marked("a typo", &[("calc.go", &typo), ("go.mod", "module mine\n\ngo 1.21.0\n")], 0.0);
    let unknown = edited(REFERENCE, "2 * n", "os.OfALaterGo(n)");
    row.held("a function of a newer go", &[("calc.go", &unknown)]);
    let recent = edited(REFERENCE, "2 * n", "max(2 * n, 0)");
    let version = std::process::Command::new("go").arg("version").output().unwrap().stdout;
    let version = String::from_utf8_lossy(&version);
    if version.contains("go1.1") || version.contains("go1.20") {
        row.held("the builtins of a newer go", &[("calc.go", &recent)]);
    }
    row.check();
    assert!(stdout(&row.lab.run("grade class/a-typo --exercise ex")).contains("undefined: nn"));
    let report = row.lab.json("grade class/a-missing-function", 1);
    assert_eq!(named(&report["cases"], "unit/TestHalf")["cause"], "missing-function");
}
