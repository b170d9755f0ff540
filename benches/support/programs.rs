//! Generated solutions of `double`: some sixty lines that differ in structure from student to student.

/// In each text, `#` is a number and `@` an operator.
pub struct Syntax {
    pub file: &'static str,
    head: &'static str,
    function_start: &'static str,
    statements: [&'static str; 4],
    function_end: &'static str,
    /// Here `#` is what it multiplies by.
    main: &'static str,
}

pub const C: Syntax = Syntax {
    file: "double.c",
    head: "#include <stdio.h>\n",
    function_start: "long step#(long a, long b) {\n",
    statements: [
        "    if (a > #) b = b @ a;\n",
        "    for (int i = 0; i < #; i++) a @= i;\n",
        "    while (b > #) b /= 2;\n",
        "    a = (a @ b) % #;\n",
    ],
    function_end: "    return a + b;\n}\n",
    main: "int main(void) {\n    long n;\n    if (scanf(\"%ld\", &n)) printf(\"%ld\\n\", # * n);\n}\n",
};

pub const CPP: Syntax = Syntax {
    file: "double.cpp",
    head: "#include <bits/stdc++.h>\nusing namespace std;\n",
    main: "int main() {\n    vector<long> numbers;\n    for (long n; cin >> n;) numbers.push_back(n);\n    \
           sort(numbers.begin(), numbers.end());\n    for (long n : numbers) cout << # * n << endl;\n}\n",
    ..C
};

pub const JAVA: Syntax = Syntax {
    file: "Main.java",
    head: "import java.util.Scanner;\npublic class Main {\n",
    function_start: "static long step#(long a, long b) {\n",
    main: "public static void main(String[] words) {\n    \
           System.out.println(# * new Scanner(System.in).nextLong());\n}\n}\n",
    ..C
};

pub const PYTHON: Syntax = Syntax {
    file: "double.py",
    head: "",
    function_start: "def step#(a, b):\n",
    statements: [
        "    if a > #: b = b @ a\n",
        "    for i in range(#): a @= i\n",
        "    while b > #: b //= 2\n",
        "    a = (a @ b) % #\n",
    ],
    function_end: "    return a + b\n\n",
    main: "print(# * int(input()))\n",
};

pub const PYTHON_FUNCTION: Syntax = Syntax { main: "def twice(n):\n    return # * n\n", ..PYTHON };

pub const RACKET: Syntax = Syntax {
    file: "double.rkt",
    head: "#lang racket/base\n(define ^ bitwise-xor)\n(define & bitwise-and)\n",
    function_start: "(define (step# a b)\n",
    statements: [
        "  (when (> a #) (set! b (@ b a)))\n",
        "  (for ([i (in-range #)]) (set! a (@ a i)))\n",
        "  (let halve () (when (> b #) (set! b (quotient b 2)) (halve)))\n",
        "  (set! a (modulo (@ a b) #))\n",
    ],
    function_end: "  (+ a b))\n\n",
    main: "(displayln (* # (read)))\n",
};

const OPERATORS: [&str; 5] = ["+", "-", "^", "&", "*"];

pub fn is_wrong(student: u64) -> bool {
    student.is_multiple_of(5)
}

impl Syntax {
    pub fn program(&self, student: u64) -> String {
        let mut rng = fastrand::Rng::with_seed(student);
        let mut source = String::from(self.head);
        for function in 0..5 {
            source += &self.function_start.replace('#', &function.to_string());
            for _ in 0..8 {
                let (number, operator) = (rng.u8(1..), OPERATORS[rng.usize(..OPERATORS.len())]);
                let statement = self.statements[rng.usize(..self.statements.len())];
                source += &statement.replace('#', &number.to_string()).replace('@', operator);
            }
            source += self.function_end;
        }
        source + &self.main.replace('#', if is_wrong(student) { "3" } else { "2" })
    }
}
