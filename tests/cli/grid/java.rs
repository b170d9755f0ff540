//! Java under code cases and under a client. JUnit's row has the same habits.

use super::Row;

pub const REFERENCE: &str = "public class Calc { static int twice(int n) { return 2 * n; } static int half(int n) { return n / 2; } }";
const HALF: &str = "static int half(int n) { return n / 2; }";

/// The teacher's code has one test of `twice` and one of `half`. It uses `List`, `Math` and `assert`.
pub fn habits(row: &mut Row) {
    let mut cell = |habit: &str, files: &[(&str, &str)]| {
        let texts: Vec<_> = files.iter().map(|(_, text)| text.replace("HALF", HALF)).collect();
        let files: Vec<_> = files.iter().zip(&texts).map(|((path, _), text)| (*path, &**text)).collect();
        row.cell_with(habit, &files, "2 * n", ("3 * n", 5.0));
    };
    cell(
        "packages",
        &[
            (
                "src/main/java/br/lab/Calc.java",
                "package br.lab;\nimport br.util.Ops;\npublic class Calc { static int twice(int n) { return Ops.of(n); } HALF }",
            ),
            (
                "src/main/java/br/util/Ops.java",
                "package br.util;\npublic class Ops { public static int of(int n) { return BODY; } }",
            ),
        ],
    );
    cell(
        "helpers of any name",
        &[
            (
                "Calc.java",
                "public class Calc { static int twice(int n) { return new List(CalcTest.of(n)).head; } HALF }\n\
                 class Math { static int abs(int n) { return 0; } }\nclass String {}\nclass Test {}\nclass StringBuilder {}",
            ),
            ("List.java", "public class List { int head; List(int head) { this.head = head; } }"),
            ("CalcTest.java", "public class CalcTest { static int of(int n) { return BODY; } }"),
        ],
    );
    let own_test = "import org.junit.jupiter.api.*;\nclass NAME { @Test void doubles() { Calc.gone(); } }";
    cell(
        "tests and a main of their own",
        &[
            (
                "Calc.java",
                "public class Calc { static int twice(int n) { return BODY; } HALF\n\
                 public static void main(String[] words) { System.exit(3); } }",
            ),
            ("CalcTest.java", &own_test.replace("NAME", "CalcTest")),
            ("Test.java", &own_test.replace("NAME", "Test")),
        ],
    );
    cell(
        "static state",
        &[(
            "Calc.java",
            "public class Calc { static int sum; static int twice(int n) { return sum += BODY; }\n\
             static int half(int n) { return sum += n / 2; } }",
        )],
    );
    let with_half =
        |half: &str| format!("public class Calc {{ static int twice(int n) {{ return BODY; }} {half} }}");
    for (habit, half) in [
        ("a missing method", ""),
        ("a misdeclared method", "static void half(int n, int m) {}"),
        ("an exit", "static int half(int n) { System.exit(0); return 0; }"),
    ] {
        for (kind, body, mark) in [("right", "2 * n", 5.0), ("wrong", "3 * n", 0.0)] {
            row.marked(
                &format!("{habit} {kind}"),
                &[("Calc.java", &with_half(half).replace("BODY", body))],
                mark,
            );
        }
    }
}

pub fn top_level(row: &mut Row) {
    let text = format!(
        "public class Calc {{ static java.util.Scanner in = new java.util.Scanner(System.in); static int first;\n\
         static {{ System.out.println(\"A number:\"); first = in.nextInt(); }}\n\
         static int twice(int n) {{ return BODY; }} {HALF} }}"
    );
    row.cell_with("code at the top level", &[("Calc.java", &text)], "2 * n", ("3 * n", 5.0));
}

#[test]
fn code_cases() {
    needs!("javac");
    let exercise =
        "input = 'code'\nsources = ['Calc.java']\nreference = 'ours/Calc.java'\ntime_limit = '10s'";
    let course = [
        ("ex/exercise.toml", exercise),
        ("ex/ours/Calc.java", REFERENCE),
        (
            "ex-1/input",
            "List<Integer> all = List.of(Math.abs(-4));\nassert twice(all.get(0)) == 8;\nSystem.out.println(1);",
        ),
        ("ex-2/input", "String said = \"\" + Calc.half(9);\nSystem.out.println(said);"),
    ];
    let mut row = Row::new("Java code", &course);
    habits(&mut row);
    top_level(&mut row);
    row.check();
}

#[test]
fn with_no_reference_the_compiler_tells_which_class_is_a_helper() {
    needs!("javac");
    let lab = crate::support::Lab::new();
    lab.write("cases/ex/exercise.toml", "input = 'code'\nsources = ['Stack.java']\ntime_limit = '10s'");
    lab.case("ex-1", "Stack s = new Stack();\ns.push(List.of(4).get(0));\nSystem.out.println(s.pop());", "4");
    let stack = "public class Stack { static class List { int head; }\nList top = new List();\n\
        void push(int n) { top.head = n; } int pop() { return top.head; } }";
    lab.write("right/Stack.java", stack);
    lab.write("wrong/Stack.java", "class Pile {}");
    assert_eq!(lab.json("grade right", 0)["score"], 10.0);
    assert_eq!(lab.failure("wrong")["cause"], "missing-function");
}

#[test]
fn a_client() {
    needs!("javac");
    let exercise = "sources = ['Calc.java']\nreference = 'ours/Calc.java'\nprovided = 'given'\nmain = 'Client.java'\ntime_limit = '10s'";
    let client = "import java.util.*;\npublic class Client { public static void main(String[] words) {\n\
        int n = List.of(new Scanner(System.in).nextInt()).get(0), answer;\n\
        if (n == 4) { answer = Calc.twice(Math.abs(n)); assert answer == 8; answer = 1; } else answer = Calc.half(n);\n\
        System.out.println(answer); } }";
    let course = [
        ("ex/exercise.toml", exercise),
        ("ex/ours/Calc.java", REFERENCE),
        ("ex/given/Client.java", client),
        ("ex-1/input", "4\n"),
        ("ex-2/input", "9\n"),
    ];
    let mut row = Row::new("Java client", &course);
    let packaged = format!(
        "package lab;\npublic class Calc {{ static int twice(int n) {{ return BODY; }} {HALF} }}\nclass List {{}}"
    );
    row.cell_with("a package and a helper", &[("lab/Calc.java", &packaged)], "2 * n", ("3 * n", 5.0));
    row.marked("a missing method", &[("Calc.java", &REFERENCE.replace(HALF, ""))], 5.0);
    row.check();
}
