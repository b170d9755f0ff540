//! A rule looks at what a name means, not at how it is spelt.

use serde_json::Value;

use crate::support::*;

const KEPT: &str = "kept";
const BROKEN: &str = "broken";
const HELD: &str = "held";

/// Each program is a hand-in, whose files are parted by `--- NAME` lines. None is built or run, so no compiler is needed.
#[track_caller]
fn assert_rule(lab: &Lab, rule: &str, file: &str, programs: &[(&str, &str)]) {
    let commands = "build = 'true {sources}'\nrun = 'echo 42'";
    lab.write(
        "cases/double/exercise.toml",
        format!("{commands}\n[[rule]]\nname = 'rule'\npenalty = 2\n{rule}"),
    );
    for (number, (_, source)) in programs.iter().enumerate() {
        for part in format!("{file}\n{source}\n").split("\n--- ") {
            let (name, text) = part.split_once('\n').unwrap();
            lab.write(&format!("class/s{number}/{name}"), text);
        }
    }
    let results = lab.json("class class --out out --sandbox auto", 0);
    let is_unclear = |student: &Value| student["doubts"].to_string().contains("-rule:rule");
    let misjudged = |(number, (wanted, source)): (usize, &(&str, &str))| {
        let student = named(&results["students"], &format!("s{number}"));
        let got = match student["score"].as_f64() {
            Some(10.0) if is_unclear(student) => HELD,
            Some(10.0) => KEPT,
            Some(8.0) => BROKEN,
            _ => "unusable",
        };
        (got != *wanted).then(|| format!("{got}, not {wanted}:\n{source}"))
    };
    let wrong: Vec<_> = programs.iter().enumerate().filter_map(misjudged).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[track_caller]
fn assert_forbids(names: &str, file: &str, programs: &[(&str, &str)]) {
    let names: Vec<_> = names.split(' ').collect();
    assert_rule(&Lab::double(""), &format!("check = 'forbids'\nnames = {names:?}"), file, programs);
}

#[test]
fn python_is_read_by_its_scopes() {
    assert_forbids(
        "sum max sort list math.gcd str.split",
        "a.py",
        &[
            (KEPT, "sum = 0\nfor n in range(3):\n    sum += n\nprint(sum, f'{sum}')  # sum(n)"),
            (KEPT, "def sum(a, b):\n    return a + b\nprint(sum(1, 2), 'max(1)')"),
            (KEPT, "def f(list, max=3, *sum):\n    list.append(max)\n    return sum\nf([], max=1)"),
            (
                KEPT,
                "def f():\n    return sum + 1\nmax, sum = 1, 2\nprint([list for list in 'ab'], lambda sort: sort)",
            ),
            (
                KEPT,
                "def f():\n    global sum\n    sum = 1\ndef g():\n    print(sum)\nwith open('f') as list:\n    print(list)",
            ),
            (
                KEPT,
                "class A:\n    def __init__(self):\n        self.max = 0\n    def sort(self):\n        return self.max\na = A()\na.sort()\nA().sort()\nprint(a.max)",
            ),
            (KEPT, "class A:\n    def sum(self):\n        return 1\ndef f(a):\n    return a.sum()\nf(A())"),
            (
                KEPT,
                "import util\nfrom util import sum\nprint(sum(1), util.max(1))\n--- util.py\ndef sum(a): pass\ndef max(a): pass",
            ),
            (KEPT, "from util import *\nprint(sum(1))\n--- util.py\ndef sum(a): pass"),
            (KEPT, "import math\ndef gcd(a, b):\n    return math.floor(a)\nprint(gcd(1, 2), dict(sum=1))"),
            (KEPT, "sum = lambda a: a\nprint(sum(1))"),
            (KEPT, "for n in range(3):\n    if n:\n        print(max)\n    max = n"),
            (
                KEPT,
                "class A:\n    def sort(self):\n        pass\ndef make():\n    return A()\na = make()\na.sort()",
            ),
            (BROKEN, "def f(sum=sum):\n    return sum([1])\nf()"),
            (BROKEN, "print(sum([1]))"),
            (BROKEN, "print(f'{sum([1])}')"),
            (BROKEN, "sum = sum([1])\nprint(sum)"),
            (BROKEN, "total = sum\nprint(total([1]))"),
            (BROKEN, "def f(a):\n    return sum(a)\nsum = f([1])\nprint(sum)"),
            (BROKEN, "def f():\n    sum = 0\n    return sum\nprint(sum([f()]))"),
            (BROKEN, "class A:\n    def sum(self):\n        return sum([1])\nA().sum()"),
            (BROKEN, "import builtins\ndef sum(a):\n    return builtins.sum(a)\nsum([])"),
            (BROKEN, "def sort(a):\n    a.sort()\nsort([])"),
            (
                BROKEN,
                "class A:\n    def __init__(self):\n        self.all = []\n    def sort(self):\n        self.all.sort()\nA()",
            ),
            (BROKEN, "import math as m\nprint(m.gcd(1, 2))"),
            (BROKEN, "from math import floor, gcd as g\nprint(g(1, 2))"),
            (BROKEN, "from math import *\nprint(gcd(1, 2))"),
            (BROKEN, "print(input().split())"),
            (HELD, "class A:\n    def sort(self):\n        pass\ndef f(a):\n    a.sort()\nf(A())"),
        ],
    );
}

#[test]
fn c_is_read_by_its_scopes() {
    assert_forbids(
        "qsort abs pow time",
        "a.c",
        &[
            (
                KEPT,
                "int main(void) { int abs = 1, *pow, time[3]; for (int qsort = 0; qsort < abs; qsort++) time[0] = *pow; }",
            ),
            (KEPT, "int abs(int);\nint main(void) { return abs(1); }\nint abs(int pow) { return pow; }"),
            (
                KEPT,
                "struct run { int time; int (*abs)(int); };\nint main(void) { struct run r = {.time = 1}, *p = &r; return p->time + r.abs(1); }",
            ),
            (
                KEPT,
                "#define abs(pow) (pow < 0 ? -pow : pow)\nenum { time };\nint main(void) { return abs(time); }",
            ),
            (
                KEPT,
                "#include <time.h>\n#include \"own.h\"\nint main(void) { return pow(2); }\n--- own.h\nint pow(int);\n--- own.c\nint pow(int n) { return n; }",
            ),
            (KEPT, "typedef struct { int h; } time;\nint main(void) { time t; return t.h; }"),
            (BROKEN, "int main(void) { return abs(1); }"),
            (BROKEN, "int abs(int);\nint main(void) { return abs(1); }"),
            (
                BROKEN,
                "int f(int abs);\nint g(void) { int abs = 0; return abs; }\nint main(void) { return abs(1); }",
            ),
            (BROKEN, "struct s { int abs; };\nint main(void) { int (*f)(int) = abs; return f(1); }"),
            (BROKEN, "#define SORT qsort\nint main(void) { SORT(0, 0, 0, 0); }"),
            (BROKEN, "int main(void) { { int pow = 1; } return pow(1, 2); }"),
        ],
    );
}

#[test]
fn cpp_tells_a_programs_own_from_the_standard_librarys() {
    assert_forbids(
        "std::sort max stack reverse",
        "a.cpp",
        &[
            (
                KEPT,
                "using namespace std;\nvoid sort(int v[], int n) {}\nint main() { int v[2], max = 0; sort(v, 2); return max; }",
            ),
            (
                KEPT,
                "class stack { int max; public: void reverse(); };\nvoid stack::reverse() { max = 0; }\nint main() { stack s; s.reverse(); }",
            ),
            (
                KEPT,
                "namespace own { int max(int a) { return a; } }\nint main() { for (auto &stack : {1}) own::max(stack); vector<int> reverse(n); reverse[0] = 1; }",
            ),
            (
                KEPT,
                "struct A { int max; A(int n) : max(n) {} };\nint main() { auto a = new A(1); return a->max; }",
            ),
            (BROKEN, "using namespace std;\nint main() { int v[2]; sort(v, v + 2); }"),
            (BROKEN, "using std::sort;\nint main() { int v[2]; sort(v, v + 2); }"),
            (BROKEN, "int main() { int max = 0; return std::max<int>(max, 1); }"),
            (
                BROKEN,
                "using namespace std;\nvoid sort(vector<int> &v) { sort(v.begin(), v.end()); }\nint main() {}",
            ),
            (BROKEN, "int main() { std::stack<int> s; }"),
            (BROKEN, "struct A { list<int> all; void reverse() { all.reverse(); } };\nint main() {}"),
        ],
    );
}

#[test]
fn java_tells_a_programs_own_from_the_standard_librarys() {
    let in_main = |head: &str, members: &str, body: &str| {
        format!("{head} class A {{ {members} public static void main(String[] words) {{ {body} }} }}")
    };
    let programs = [
        (
            KEPT,
            in_main(
                "",
                "int max; static int sum(int sort) { return sort; }",
                "int sum = sum(1) + A.sum(2) + new A().max;",
            ),
        ),
        (
            KEPT,
            in_main(
                "class Stack { void sort() {} }",
                "",
                "Stack s = new Stack(); s.sort(); for (int max : all) f(max);",
            ),
        ),
        (
            KEPT,
            in_main(
                "import java.util.*; class B { int sum() { return 1; } }",
                "",
                "List<B> all = null; all.get(0).sum();",
            ),
        ),
        (KEPT, in_main("", "static void sort(int[] v) {}", "run(A::sort, max -> max);")),
        (BROKEN, in_main("", "", "int max = Math.max(1, 2);")),
        (BROKEN, in_main("import static java.lang.Math.*;", "", "int max = max(1, 2);")),
        (BROKEN, in_main("import java.util.*;", "static void sort(int[] v) { Arrays.sort(v); }", "")),
        (BROKEN, in_main("", "static int sum(int[] v) { return java.util.Arrays.stream(v).sum(); }", "")),
        (BROKEN, in_main("import java.util.*;", "void sort(List<A> all) { all.sort(null); }", "")),
        (BROKEN, in_main("import java.util.*;", "", "var s = new Stack<Integer>();")),
        (BROKEN, in_main("import java.util.*;", "", "Collections.reverse(null);")),
    ];
    let programs: Vec<_> = programs.iter().map(|(wanted, source)| (*wanted, source.as_str())).collect();
    assert_forbids("sort sum max Stack java.util.Collections.reverse", "A.java", &programs);
}

#[test]
fn rust_is_read_by_its_scopes() {
    assert_forbids(
        "sum sort std::cmp::max",
        "a.rs",
        &[
            (
                KEPT,
                "fn main() { let mut sum = 0; for (sort, _) in all { sum += sort; } println!(\"{}\", sum); }",
            ),
            (KEPT, "fn max(sum: i32) -> i32 { sum }\nfn main() { max(1); let f = |sort| sort; }"),
            (
                KEPT,
                "struct A { sum: i32 }\nimpl A { fn sort(&self) -> i32 { self.sum } }\nfn main() { let a = A { sum: 1 }; a.sort(); A::sort(&a); }",
            ),
            (BROKEN, "fn main() { let sum: i32 = [1].iter().sum(); }"),
            (BROKEN, "fn sort(v: &mut Vec<i32>) { v.sort(); }\nfn main() {}"),
            (BROKEN, "use std::cmp::{min, max as most};\nfn main() { most(1, 2); }"),
            (BROKEN, "use std::cmp;\nfn main() { cmp::max(1, 2); }"),
        ],
    );
}

#[test]
fn racket_is_read_by_its_scopes() {
    assert_forbids(
        "reverse length list *!",
        "a.rkt",
        &[
            (
                KEPT,
                "#lang racket\n(define (reverse list) (if (null? list) list (reverse (cdr list))))\n(reverse '())",
            ),
            (KEPT, "#lang racket\n(let loop ([length 0]) (for ([list '(1)]) (display (+ list length))))"),
            (
                KEPT,
                "#lang racket\n(struct box (length))\n(define go! (lambda (list) (match list [(cons length _) length])))\n(go! 1)",
            ),
            (BROKEN, "#lang racket\n(define (f list) list)\n(f (list 1))"),
            (BROKEN, "#lang racket\n(let ([length (length '())]) length)"),
            (BROKEN, "#lang racket\n(define (go! n) (set! n 1))\n(go! 1)"),
        ],
    );
}

#[test]
fn with_no_grammar_a_name_that_may_be_the_programs_own_is_held() {
    assert_forbids(
        "sort max",
        "a.js",
        &[
            (KEPT, "console.log('sort') // max"),
            (BROKEN, "let max = Math.max(1, 2)"),
            (BROKEN, "function sort(all) { return all.sort() }"),
            (HELD, "let max = 0; console.log(max)"),
        ],
    );
    let unreadable = [(HELD, "function f() { return 1 }")];
    assert_rule(&Lab::double(""), "check = 'recursive'\nnames = ['f']", "a.js", &unreadable);
}

#[test]
fn a_name_that_must_be_used_is_the_librarys_unless_the_exercise_means_the_programs_own() {
    let own_sum = "def sum(a):\n    return a\ndef show(n):\n    print(n)\nshow(sum(1))";
    let (rule, show) = ("check = 'uses'\nnames = ['sum', 'show']", "def show(n):\n    print(n)\n");
    let [real, variable, unused] =
        ["show(sum([1]))", "sum = 1\nshow(sum)", "def f(show):\n    return show\nf(sum([1]))"]
            .map(|body| format!("{show}{body}"));
    let programs = [(KEPT, &*real), (BROKEN, &*variable), (BROKEN, &*unused), (HELD, own_sum)];
    assert_rule(&Lab::double(""), rule, "a.py", &programs);
    for (right, wanted) in [(&*real, BROKEN), (own_sum, KEPT)] {
        let lab = Lab::double("");
        lab.write("cases/double/right/a.py", right);
        assert_rule(&lab, rule, "a.py", &[(wanted, own_sum)]);
    }
    let programs = [
        (KEPT, "from math import gcd as g\nprint(g(1, 2))"),
        (BROKEN, "from math import gcd\nprint(1)"),
        (BROKEN, "import math\ndef gcd(a):\n    return math.floor(a)\nprint(gcd(1))"),
    ];
    assert_rule(&Lab::double(""), "check = 'uses'\nnames = ['math', 'math.gcd']", "a.py", &programs);
}

#[test]
fn a_variable_does_not_reach_the_function_that_it_is_named_like() {
    let total = "def total(a):\n    return sum(a)\n";
    let [apart, through] = ["total = 0\n    return total", "return total([])"]
        .map(|body| format!("{total}def f():\n    {body}\nf()"));
    let rule = "check = 'forbids'\nnames = ['sum']\nwithin = ['f']";
    assert_rule(&Lab::double(""), rule, "a.py", &[(KEPT, &apart), (BROKEN, &through)]);
}
