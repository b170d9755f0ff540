//! `input = "code"`: cases that call the student's functions.

use predicates::prelude::*;
use predicates::str::contains;
use serde_json::Value;

use crate::support::*;

/// Two cases of `twice`, and one of `half`.
struct Sample {
    file: &'static str,
    calls: [&'static str; 3],
    /// With `TWICE` and `HALF` where those go, and a `main` that would spoil every case.
    around: &'static str,
    twice: &'static str,
    half: &'static str,
    other_half: &'static str,
}

const C: Sample = Sample {
    file: "double.c",
    calls: [
        r#"printf("%d\n", twice(4));"#,
        "int n = twice(-1);\nprintf(\"%d\\n\", n);",
        r#"printf("%d\n", half(9));"#,
    ],
    around: "#include <stdio.h>\nTWICE\nHALF\nint main(void) { int n; scanf(\"%d\", &n); printf(\"%d!\\n\", twice(n)); }\n",
    twice: "static int twice(int n) { return 2 * n; }",
    half: "int half(int n) { return n / 2; }",
    other_half: "int half(int n, int m) { return n / m; }",
};

fn lab_for(sample: &Sample, settings: &str) -> Lab {
    let lab = Lab::double(&format!(
        "input = 'code'\nsources = ['{}']\npoints = 3\ntime_limit = '10s'\n{settings}",
        sample.file
    ));
    for (name, (code, printed)) in ["1", "2", "half"].iter().zip(sample.calls.iter().zip(["8", "-2", "4"])) {
        lab.case(&format!("double-{name}"), code, printed);
    }
    hand_in(&lab, sample, sample.half);
    lab
}

fn hand_in(lab: &Lab, sample: &Sample, half: &str) {
    lab.write(sample.file, sample.around.replace("TWICE", sample.twice).replace("HALF", half));
}

fn causes(report: &Value) -> Vec<Value> {
    column(&report["cases"], "cause")
}

#[track_caller]
fn assert_functions_are_marked_apart(sample: &Sample) {
    let (lab, grade) = (lab_for(sample, ""), format!("grade {}", sample.file));
    lab.run(&grade).success();
    for (half, cause, words) in [
        ("", "missing-function", "does not define `half`"),
        (sample.other_half, "wrong-declaration", "`half` is declared as"),
    ] {
        hand_in(&lab, sample, half);
        let report = lab.json(&grade, 1);
        assert_eq!(causes(&report), [Value::Null, Value::Null, cause.into()], "{report:#}");
        assert_eq!(report["score"], 2.0);
        assert_has(&report["cases"][2]["message"], words);
    }
    hand_in(&lab, sample, "((( {{");
    lab.run(&grade).code(1).stdout(contains("No case was run").and(contains("abarito_").not()));
}

#[test]
fn c() {
    assert_functions_are_marked_apart(&C);
}

#[test]
fn cpp() {
    needs!("g++");
    assert_functions_are_marked_apart(&Sample {
        file: "double.cpp",
        calls: [
            "cout << twice(4) << endl;",
            "#include <list>\nstd::list<int> all{-1};\nstd::cout << twice(all.front()) << '\\n';",
            "cout << half(9) << endl;",
        ],
        around: "#include <cstdio>\nTWICE\nHALF\nint main() { std::printf(\"%d!\\n\", twice(1)); }\n",
        ..C
    });
}

#[test]
fn python() {
    needs!("python3");
    assert_functions_are_marked_apart(&Sample {
        file: "double.py",
        calls: ["print(twice(4))", "factor = -1\nprint(sum([math.floor(twice(factor))]))", "print(half(9))"],
        around: "factor = sum = 2\nTWICE\nHALF\ndef main():\n    print(twice(int(input())))\nprint('Welcome')\nmain()\n",
        twice: "def twice(n): return factor * n",
        half: "def half(n): return n // 2",
        other_half: "def half(n, m): return n // m",
    });
}

#[test]
fn a_python_function_that_prints_its_answer_is_told_to_return_it() {
    needs!("python3");
    let lab = Lab::double("input = 'code'\nsources = ['double.py']");
    lab.case("double-1", "print(twice(4))", "8");
    lab.write("double.py", "def twice(n): print(2 * n)");
    assert_eq!(lab.failure("double.py")["cause"], "prints-not-returns");
}

#[test]
fn java() {
    needs!("javac");
    assert_functions_are_marked_apart(&Sample {
        file: "Twice.java",
        calls: [
            "System.out.println(twice(4));",
            "import java.time.*;\nSystem.out.println(Twice.twice(List.of(-Month.JANUARY.getValue()).get(0)));",
            "System.out.println(half(9));",
        ],
        around: "package lab;\npublic class Twice {\nTWICE\nHALF\npublic static void main(String[] words) { System.out.println(\"!\"); }\n}\nclass Other {}\n",
        twice: "private static int twice(int n) { return 2 * n; }",
        half: "static int half(int n) { return n / 2; }",
        other_half: "static void half(int n) { System.out.println(n / 2); }",
    });
}

#[test]
fn racket() {
    needs!("racket");
    assert_functions_are_marked_apart(&Sample {
        file: "double.rkt",
        calls: [
            "(displayln (twice 4))",
            "(define factor (first '(-1)))\n(twice factor)",
            "(displayln (half 9))",
        ],
        around: "#lang racket/base\n(define factor 2)\nTWICE\nHALF\n(define (main) (twice (read)))\n(define n (string->number (read-line)))\n(twice n)\n(twice 1)\n(main)\n",
        twice: "(define (twice n) (* factor n))",
        half: "(define (half n) (quotient n 2))",
        other_half: "(define (half n m) (quotient n m))",
    });
}

#[test]
fn rust() {
    assert_functions_are_marked_apart(&Sample {
        file: "double.rs",
        calls: [
            r#"println!("{}", twice(4));"#,
            r#"println!("{}", twice(-1))"#,
            r#"println!("{}", half(9));"#,
        ],
        around: "TWICE\nHALF\nfn main() { println!(\"{}!\", twice(1)); }\n",
        twice: "fn twice(n: i32) -> i32 { 2 * n }",
        half: "fn half(n: i32) -> i32 { n / 2 }",
        other_half: "fn half(n: i32, m: i32) -> i32 { n / m }",
    });
}

#[test]
fn all_the_cases_cost_one_compilation() {
    let mut lab = lab_for(&C, "");
    // A confined compiler can leave no mark outside, so a count needs the sandbox off.
    let (real, count) = (which::which("gcc").unwrap(), lab.absolute("count"));
    lab.script("tools/gcc", &format!("echo >> {count}; exec {} \"$@\"", real.display()));
    lab.set("PATH", format!("{}:{}", lab.absolute("tools"), std::env::var("PATH").unwrap()));
    lab.run("grade double.c --sandbox off").success();
    assert_eq!(lab.read("count"), "\n");
}

#[test]
fn right_c_passes_however_it_is_written() {
    let (twice, half) = (C.twice, C.half);
    for (settings, source) in [
        ("", format!("{twice}\nbool is_odd(size_t n) {{ return n % 2; }}\n{half}")),
        ("", format!("typedef int bool;\nstatic double round(int n) {{ return n; }}\n{twice}\n{half}")),
        ("", format!("{twice}\n{half}\nint later(void);\nvoid main() {{ later(); }}")),
        ("", format!("{twice}\n{half}\nmain() {{ twice(1); }}")),
        ("", format!("\u{feff}{twice}\r\n{half}\r\n// no newline")),
        (
            "build = 'gcc -std=c99 -Wall -Wextra -pedantic -Werror {sources} -o {program}'",
            format!("{twice}\n{half}\nstatic int one(void) {{ return 1; }}\nint main(void) {{ one(); }}\n"),
        ),
    ] {
        let lab = lab_for(&C, settings);
        lab.write("double.c", &source);
        lab.run("grade double.c").append_context("source", source).success();
    }
}

#[test]
fn a_function_that_is_only_declared_costs_only_its_cases() {
    let lab = lab_for(&C, "");
    lab.write_all(&[
        ("work/double.h", "int twice(int), half(int);"),
        (
            "work/double.c",
            "#include \"double.h\"\nint twice(int n) { return 2 * n; }\nint Half(int n) { return n / 2; }",
        ),
        ("work/try.c", "#include \"double.h\"\nint main(void) { return twice(0); }"),
    ]);
    let report = lab.json("grade work", 1);
    assert_eq!(report["score"], 2.0, "{report:#}");
    assert_has(
        &report["cases"][2]["message"],
        "does not define `half`, which is called here. It defines `Half`",
    );
}

#[test]
fn a_wrong_return_type_and_a_crash_point_at_the_students_line() {
    let lab = lab_for(&C, "");
    for (half, cause) in [
        ("double half(int n) { return n / 2.0; }", "wrong-declaration"),
        ("int half(int n) { return *(volatile int *)(long)n; }", "segmentation-fault"),
    ] {
        hand_in(&lab, &C, half);
        let case = lab.failure("double.c --case half");
        assert_eq!(case["cause"], cause);
        assert_has(&case["message"], "double.c:3");
    }
}

#[test]
fn code_and_whole_runs_each_lose_only_their_own_cases() {
    let lab = lab_for(&C, "");
    lab.case("double-whole", "3", "6!");
    lab.write("cases/double-whole/case.toml", "input = 'stdin'");
    lab.run("grade double.c").success();
    lab.write("double.c", format!("{}\n{}", C.twice, C.half));
    assert_eq!(
        causes(&lab.json("grade double.c", 1)),
        [Value::Null, Value::Null, Value::Null, "build-failed".into()]
    );
    lab.run("grade double.c").stdout(contains("undefined reference to `main'"));
}

#[test]
fn a_hidden_case_shows_none_of_its_code() {
    let lab = lab_for(&C, "hidden = ['double-half']");
    hand_in(&lab, &C, "");
    lab.run("grade double.c")
        .code(1)
        .stdout(contains("missing or declared otherwise").and(contains("half(9)").not()));
    let peeks = r#"int twice(int n) { system("cat *.c; grep -a -o 'half([0-9]*)' $(dirname $(readlink /proc/$PPID/exe))/../*.c"); return 0; }"#;
    lab.write("double.c", format!("{peeks}\n{}", C.half));
    lab.run("grade double.c --format json").code(1).stdout(contains("half(9)").not());
}

#[test]
fn code_that_the_reference_cannot_run_is_the_courses_fault() {
    let lab = lab_for(&C, "reference = 'solution.c'");
    lab.write("cases/double/solution.c", lab.read("double.c"));
    lab.run("check").success();
    lab.write("cases/double-half/input", r#"printf("%d\n", halve(9));"#);
    lab.run("grade double.c").code(2).stderr(contains("halve"));
    lab.run("bless").code(2).stderr(contains("does not define `halve`"));
}

#[test]
fn a_program_without_source_is_told_why() {
    let lab = lab_for(&C, "");
    lab.program("");
    lab.run("grade a.out").code(2).stderr(contains("needs their source, in C"));
}

#[test]
fn a_language_of_the_teachers_may_bring_its_template() {
    let template = "[language.shell.code]\ntemplates = [\"{source}\\n{cases}\"]\ncase = 'if [ $GABARITO_CASE = {number} ]; then {code}; fi'";
    let shell = Sample {
        file: "double.sh",
        calls: ["twice 4", "twice -1", "half 9"],
        around: "TWICE\nHALF\n",
        twice: "twice() { echo $((2 * $1)); }",
        half: "half() { echo $(($1 / 2)); }",
        other_half: "",
    };
    lab_for(&shell, "").run("grade double.sh").code(2).stderr(contains("add a [language.shell.code] table"));
    lab_for(&shell, template).run("grade double.sh").success();
}

#[test]
fn a_scratch_file_with_a_main_does_not_beat_a_misnamed_library() {
    let lab = Lab::new();
    lab.write("cases/lib/exercise.toml", "input = 'code'\nsources = ['twice.c']");
    lab.case("lib-1", "printf(\"%d\\n\", twice(2));", "4\n");
    lab.write("ana/twice_final.c", "int twice(int n) { return 2 * n; }");
    lab.write("ana/scratch.c", "int main(void) { return missing; }");
    lab.write("ana/twice_try.c", "int main(void) { return 0; }");
    assert_eq!(lab.json("grade ana", 0)["main_file"], "twice_final.c");
}
