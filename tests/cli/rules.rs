//! Rules on source and memory.

use serde_json::Value;

use crate::support::*;

fn grade_minecraft(lab: &Lab, source: &str, status: i32) -> Value {
    lab.write("minecraft.h", bundled("minecraft/right/minecraft.h"));
    lab.write("minecraft.c", source);
    lab.json("grade minecraft.c", status)
}

fn line_of(source: &str, text: &str) -> usize {
    1 + source.lines().position(|line| line.contains(text)).unwrap()
}

#[test]
fn a_leak_or_an_invalid_access_costs_a_fifth_and_names_its_line() {
    needs!("valgrind");
    let (lab, right) = (Lab::new(), bundled("minecraft/right/minecraft.c"));
    for (from, to, culprit, words) in [
        ("    free(altitudes);\n", "", "int **altitudes = malloc", "never freed"),
        (
            "    free(mundo);\n",
            "    free(mundo);\n    if (mundo[0] == (void *)1) puts(\"\");\n",
            "(void *)1",
            "Invalid read",
        ),
    ] {
        let source = edited(&right, from, to)
            .replace("    free(mundo);\n", "    void (*release)(void *) = free; release(mundo);\n");
        let report = grade_minecraft(&lab, &source, 1);
        let rule = named(&report["rules"], "no-leaks");
        assert_eq!(
            (&rule["file"], &rule["line"]),
            (&"minecraft.c".into(), &line_of(&source, culprit).into()),
            "{rule}"
        );
        assert_has(&rule["message"], words);
        assert_eq!(report["score"], 8.0);
    }
}

#[test]
fn valgrind_has_a_budget_of_its_own() {
    needs!("valgrind");
    let lab = Lab::double(
        "time_limit = '100ms'\nmemory_limit = '16MiB'\n[[rule]]\nname = 'memory'\ncheck = 'valgrind'",
    );
    lab.write("a.c", DOUBLE_C);
    assert_eq!(lab.json("grade a.c", 0)["rules"][0]["status"], "pass");
}

#[test]
fn a_rule_that_cannot_be_checked_is_skipped_and_class_will_not_start() {
    let mut lab = Lab::new();
    lab.limit_path_to(&["gcc"]);
    let report = grade_minecraft(&lab, &bundled("minecraft/right/minecraft.c"), 0);
    assert_eq!(column(&report["rules"], "status"), ["pass", "pass", "skipped", "review"]);
    assert_has(&report["rules"][2]["message"], "valgrind is not installed");
    assert_eq!(report["score"], 10.0);
    lab.write("class/ana.c", DOUBLE_C);
    lab.run("class class --exercise minecraft --out out --sandbox auto")
        .code(2)
        .stderr(predicates::str::contains("no-leaks"));
    assert!(!lab.path("out/grades.csv").exists());
}

#[test]
fn the_courses_own_compiler_flags_apply() {
    let source =
        edited(&bundled("minecraft/right/minecraft.c"), "int m, n, seed;", "int m, n, seed, unused;");
    assert_has(&grade_minecraft(&Lab::new(), &source, 1)["build_failure"]["output"], "unused");
}

#[test]
fn names_in_comments_strings_and_dead_code_do_not_count() {
    let lab = Lab::double(
        "[[rule]]\nname = 'has'\ncheck = 'defines'\nnames = ['twice']\npenalty = 1\n\
         [[rule]]\nname = 'banned'\ncheck = 'forbids'\nnames = ['goto', 'q*']\n\
         [[rule]]\nname = 'heap'\ncheck = 'allocates'\nwithin = ['twice']\npenalty = 3",
    );
    let grade = |prelude: &str, status| {
        lab.write("a.c", format!("#include <stdlib.h>\n{prelude}\n{DOUBLE_C}"));
        lab.json("grade a.c", status)
    };
    let talk = "/* int twice() { goto x; malloc(1); } */ char *s = \"qsort malloc\";\nint twice(void);\n#if 0\nvoid twice() { goto x; }\n#endif";
    let report = grade(talk, 1);
    assert_eq!(column(&report["rules"], "status"), ["fail", "pass", "fail"]);
    assert_eq!(report["score"], 6.0);
    grade(
        "#define NEW(n) malloc(n)\nvoid *make(void) { return NEW(1); }\nvoid **twice(void) { return make(); }",
        0,
    );
    let report = grade("void *make(void) { return malloc(1); }\nvoid twice(void) {\n  end: goto end;\n}", 1);
    assert_eq!(column(&report["rules"], "status"), ["pass", "fail", "fail"]);
    assert_eq!(column(&report["rules"], "line")[1..], [4, 3]);
    assert_eq!(report["score"], 5.0);
}

#[test]
fn same_must_be_pure_in_its_modules_but_not_in_its_unit_tests() {
    needs!("racket");
    let lab = Lab::new();
    lab.write(
        "ana/src/racket/resame.rkt",
        edited(&bundled("same/right/resame.rkt"), "racket/string)", "racket/string \"util.rkt\")"),
    );
    lab.write(
        "ana/src/racket/resame-test.rkt",
        "#lang racket\n(require \"resame.rkt\")\n(define n 0) (set! n 1)",
    );
    lab.write("ana/src/racket/util.rkt", "#lang racket/base\n(define s \"set!\") #;(set! s 1) #| set! |# (define (f x) (case x [(won!) `(end! ,x)]))");
    assert_eq!(lab.json("grade ana --case small-example", 0)["rules"][0]["status"], "pass");
    lab.write(
        "ana/src/racket/util.rkt",
        "#lang racket/base\n(define v (vector 0))\n(define d `(done ,(vector-set! v 0 1)))",
    );
    let report = lab.json("grade ana", 1);
    assert_has(&report["rules"][0]["message"], "util.rkt:3: `vector-set!`");
    assert_eq!(report["score"], 2.5);
}

#[test]
fn valgrind_sees_what_an_optimiser_would_remove_and_passes_a_realloc_to_nothing() {
    needs!("valgrind", "g++");
    let lab = Lab::double("[[rule]]\nname = 'memory'\ncheck = 'valgrind'\npenalty = 2");
    let programs = [
        ("a.c", "int *v = malloc(8); v[0] = 42; printf(\"%d\\n\", v[0]);", 8.0),
        ("a.c", "int *v = malloc(8); v[2] = 42; printf(\"%d\\n\", v[2]); free(v);", 8.0),
        ("a.cpp", "int *v = new int(42); printf(\"%d\\n\", *v);", 8.0),
        ("a.c", "int *v = malloc(8); v[0] = 42; printf(\"%d\\n\", v[0]); free(realloc(v, 0));", 10.0),
    ];
    for (number, (name, body, _)) in programs.iter().enumerate() {
        let source = format!("#include <stdio.h>\n#include <stdlib.h>\nint main(void) {{ {body} }}");
        lab.write(&format!("class/s{number}/{name}"), source);
    }
    let results = lab.json("class class --out out --sandbox auto", 0);
    assert_eq!(column(&results["students"], "score"), programs.map(|(.., score)| score));
}

#[test]
fn a_program_that_looks_for_valgrind_is_held() {
    needs!("valgrind");
    let lab = Lab::double("[[rule]]\nname = 'memory'\ncheck = 'valgrind'");
    lab.write(
        "a.c",
        format!(
            "#include <stdlib.h>\n{}",
            edited(DOUBLE_C, "long n;", "long n; if (!getenv(\"LD_PRELOAD\")) malloc(9);")
        ),
    );
    assert_eq!(column(&lab.json("grade a.c", 0)["doubts"], "cause"), ["unchecked-rule"]);
}
