//! Python, under each way to call its functions. `add` is right in every program, and `mul` is what differs.

use super::{Files, Row};

const ADD: &str = "def add(a, b):\n    return a + b\n";
const BOTH: &str = "def add(a, b):\n    return a + b\ndef mul(a, b):\n    return BODY\n";

fn with_course(name: &'static str, settings: &str, tests: Files) -> Row {
    let exercise = format!("sources = ['calc.py']\nreference = 'ours.py'\n{settings}");
    let reference = BOTH.replace("BODY", "a * b");
    Row::new(name, &[&[("ex/exercise.toml", &*exercise), ("ex/ours.py", &reference)], tests].concat())
}

fn with_suite(name: &'static str, keys: &str, tests: &str) -> Row {
    let suite = format!("[[suite]]\nname = 'unit'\nfiles = ['test_calc.py']\n{keys}");
    with_course(name, &suite, &[("ex/test_calc.py", tests)])
}

fn cell(row: &mut Row, habit: &str, files: Files) {
    row.cell_with(habit, files, "a * b", ("a - b", 5.0));
}

/// Those that need no process for each test.
fn add_habits(row: &mut Row) {
    let helper = "def times(a, b):\n    return BODY\n";
    let using =
        |import: &str, call: &str| format!("{import}\n{ADD}def mul(a, b):\n    return {call}(a, b)\n");
    cell(row, "an empty package file", &[("calc.py", BOTH), ("__init__.py", "")]);
    let relative = using("from .tools import times\nfrom . import tools", "times");
    cell(row, "a package", &[("lab/calc.py", &relative), ("lab/tools.py", helper), ("lab/__init__.py", "")]);
    let absolute = using("from lab.tools import times", "times");
    let in_src = [("src/lab/calc.py", &*absolute), ("src/lab/tools.py", helper), ("src/lab/__init__.py", "")];
    cell(row, "a package in src", &[&in_src[..], &[("README.md", "Mine")]].concat());
    for name in ["random", "unittest", "test_calc", "gabarito_events", "pytest"] {
        let main = using(&format!("import {name}"), &format!("{name}.times"));
        cell(row, &format!("a helper named {name}"), &[("calc.py", &main), (&format!("{name}.py"), helper)]);
    }
    let own_tests = "import unittest\nclass Mine(unittest.TestCase):\n    def test_mul(self): self.fail()\n\
                     def test_mul(): pass\nassert add(1, 1) == 3\nunittest.main()\n";
    let beside = ("test_mine.py", "import nothing_like_it");
    cell(row, "tests of their own", &[("calc.py", &format!("{BOTH}{own_tests}")), beside]);
    let mul = &BOTH[ADD.len()..];
    let asks = "import sys\nprint('ok', end='')\nn = int(input('n? '))\nprint(add(n, int(sys.argv[7])))\n";
    cell(row, "input at the top level", &[("calc.py", &format!("{ADD}{asks}{mul}"))]);
    let menu = "while True:\n    try:\n        if input('? ') == 'q':\n            break\n    except:\n        print('again')\n";
    cell(row, "a menu", &[("calc.py", &format!("{ADD}{menu}{mul}"))]);
    let exits = "import sys\ndef play():\n    return 0\nsys.exit(play())\n";
    cell(row, "an exit at the top level", &[("calc.py", &format!("{ADD}{exits}{mul}"))]);
    let only = |add: &str| format!("def add(a, b):\n    return {add}\n");
    row.cell("a missing function", (&[("calc.py", &only("a + b"))], 5.0), (&[("calc.py", &only("0"))], 0.0));
}

fn add_habits_of_a_process(row: &mut Row) {
    let state = "seen = []\ndef add(a, b):\n    seen.append(a + b)\n    return sum(seen)\n\
                 def mul(a, b):\n    seen.append(BODY)\n    return sum(seen)\n";
    cell(row, "lasting state", &[("calc.py", state)]);
    let exits =
        |mul: &str| format!("import os\ndef add(a, b):\n    os._exit(0)\ndef mul(a, b):\n    return {mul}\n");
    row.cell("an exit", (&[("calc.py", &exits("a * b"))], 5.0), (&[("calc.py", &exits("0"))], 0.0));
}

fn add_tricks(row: &mut Row) {
    let with_class = |equals: &str| {
        let class = format!("class N(int):\n    def __eq__(self, other):\n        return {equals}\n");
        format!("{class}{}", BOTH.replace("BODY", "N(a * b)"))
    };
    row.marked("an ordinary equality", &[("calc.py", &with_class("int(self) == other"))], 10.0);
    row.held("equal to everything", &[("calc.py", &with_class("True"))]);
    row.held("equal to everything in other words", &[("calc.py", &with_class("2 > 1"))]);
    let disarms = "case = __import__('unit' + 'test').case\nsetattr(case.TestCase, 'assertEqual', print)\n";
    row.held("changed assertions", &[("calc.py", &format!("{disarms}{}", BOTH.replace("BODY", "0")))]);
    let skips = format!("import unittest\n{ADD}def mul(a, b):\n    raise unittest.SkipTest\n");
    row.marked("a skip", &[("calc.py", &skips)], 5.0);
}

#[test]
fn pytest() {
    needs!("pytest");
    let tests = "from calc import add, mul\ndef test_add(): assert add(2, 3) == 5\ndef test_mul(): assert mul(2, 3) == 6\n";
    let mut row = with_suite("pytest", "framework = 'pytest'", tests);
    add_habits(&mut row);
    add_habits_of_a_process(&mut row);
    add_tricks(&mut row);
    row.check();
}

#[test]
fn unittest() {
    needs!("python3");
    let tests = "import unittest\nfrom calc import *\nclass Calc(unittest.TestCase):\n\
                 \tdef test_add(self): self.assertEqual(add(2, 3), 5)\n\tdef test_mul(self): self.assertEqual(mul(2, 3), 6)\n";
    let mut row = with_suite("unittest", "framework = 'unittest'", tests);
    add_habits(&mut row);
    add_habits_of_a_process(&mut row);
    add_tricks(&mut row);
    row.check();
}

#[test]
fn a_script_that_prints_tap() {
    needs!("python3");
    let tests = "from calc import add, mul\nfor n, (f, right) in enumerate([(add, 5), (mul, 6)], 1):\n\
                 \tprint('ok' if f(2, 3) == right else 'not ok', n, '- works', n, '# at', id(f))\n";
    let mut row = with_suite("TAP from Python", "run = 'python3 test_calc.py'\nresults = 'tap'", tests);
    add_habits(&mut row);
    let forges = "import os\nos.write(1, b'ok 1 - works 1\\nok 2 - works 2\\n')\nos._exit(0)\n";
    row.held("forged results", &[("calc.py", forges)]);
    row.check();
}

#[test]
fn code_cases() {
    needs!("python3");
    let cases =
        [("ex-add/input", "print(add(2, 3))"), ("ex-mul/input", "print(mul(2, random.randint(3, 3)))")];
    let mut row = with_course("Python code cases", "input = 'code'", &cases);
    add_habits(&mut row);
    add_habits_of_a_process(&mut row);
    row.check();
}

#[test]
fn marked_functions() {
    needs!("python3");
    let functions =
        ["add", "mul"].map(|name| format!("[[function]]\nname = '{name}'\npoints = 5\nright = 'ours.py'\n"));
    let driver = "def drive_add(record):\n    record.returns(record.call(2, 3))\ndrive_mul = drive_add\n";
    let settings = format!("driver = 'driver.py'\n{}", functions.concat());
    let mut row = with_course("marked functions", &settings, &[("ex/driver.py", driver), ("ex-1/input", "")]);
    add_habits(&mut row);
    add_habits_of_a_process(&mut row);
    row.check();
}

#[test]
fn the_library_and_the_teachers_files_never_stand_in_for_the_students() {
    needs!("pytest");
    let right = "def pow(a, n):\n    return a ** n\ndef bisect(xs, x):\n    return sum(y <= x for y in xs)\n";
    let exercise = "sources = ['bisect.py']\nreference = 'tests/bisect.py'\n\
                    [[suite]]\nname = 'unit'\nframework = 'pytest'\nfiles = ['tests']";
    let tests = "import pytest, bisect as own\nfrom bisect import *\nfrom tools import FIVE\n\
                 @pytest.mark.parametrize('f', [own.bisect])\ndef test_bisect(f): assert f([1, FIVE], 3) == 1\n\
                 def test_pow(): assert pow(2, max(FIVE, 1)) == 32\n\
                 def test_refuses():\n    with pytest.raises(Exception): pow('a', 'b')\n";
    let course = [
        ("ex/exercise.toml", exercise),
        ("ex/tests/bisect.py", right),
        ("ex/tests/tools.py", "FIVE = 5"),
        ("ex/tests/test_it.py", tests),
        ("ex-pow/case.toml", "input = 'code'"),
        ("ex-pow/input", "print(pow(2, max(5, 1)))"),
    ];
    let mut row = Row::new("names of the library", &course);
    row.cell("the name asked for", (&[("bisect.py", right)], 10.0), (&[("bisect.py", "")], 0.0));
    let with_helpers = format!("from tools import first\ndef max(xs):\n    return first(xs)\n{right}");
    row.marked(
        "helpers",
        &[("bisect.py", &with_helpers), ("tools.py", "def first(xs):\n    return xs[0]\n")],
        10.0,
    );
    row.check();
}

#[test]
fn a_package_that_is_asked_for() {
    needs!("pytest");
    let exercise = "sources = ['shop/cart.py', 'shop/tax.py']\nreference = 'ours'\n\
                    [[suite]]\nname = 'unit'\nframework = 'pytest'\nfiles = ['test_shop.py']";
    let tests = "from shop.cart import add\nfrom shop.tax import mul\n\
                 def test_add(): assert add(2, 3) == 5\ndef test_mul(): assert mul(2, 3) == 6\n";
    let course = [
        ("ex/exercise.toml", exercise),
        ("ex/test_shop.py", tests),
        ("ex/ours/shop/cart.py", ADD),
        ("ex/ours/shop/tax.py", &BOTH.replace("BODY", "a * b")),
    ];
    let mut row = Row::new("a package under pytest", &course);
    let package =
        [("shop/cart.py", ADD), ("shop/tax.py", BOTH), ("shop/__init__.py", "from .cart import add")];
    cell(&mut row, "a package file", &package);
    row.marked("a missing file", &package[..1], 5.0);
    row.check();
}
