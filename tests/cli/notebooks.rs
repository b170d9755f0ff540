//! Notebooks as hand-ins, references and starters.

use predicates::prelude::*;
use predicates::str::contains;
use serde_json::{Value, json};

use crate::open_desk::Desk;
use crate::readings::{self, RIGHT, WRONG, assert_marks};
use crate::support::*;

const HELD: &str = "0 unreadable-handin";
const TWICE: &str = "def twice(n):\n    return 2 * n";
const HALF: &str = "def half(n):\n    return n // 2";

pub fn code(source: &str) -> Value {
    json!({"cell_type": "code", "metadata": {}, "outputs": [], "source": source})
}

pub fn of_cells(cells: impl IntoIterator<Item = Value>) -> String {
    json!({"nbformat": 4, "metadata": {}, "cells": Value::from_iter(cells)}).to_string()
}

/// Its first cell is prose.
pub fn notebook(cells: &[&str]) -> String {
    let title = json!({"cell_type": "markdown", "source": ["# Lab"]});
    of_cells([title].into_iter().chain(cells.iter().map(|source| code(source))))
}

fn with_output(source: &str, outputs: Value) -> String {
    of_cells([json!({"cell_type": "code", "source": source, "outputs": outputs})])
}

#[test]
fn a_notebook_is_a_whole_program_however_it_comes() {
    needs!("python3");
    let lab = Lab::double("sources = ['lab.ipynb']\ntime_limit = '5s'");
    let (right, wrong, starter) = (notebook(&[RIGHT]), notebook(&[WRONG]), notebook(&["..."]));
    lab.write("cases/double/starter/lab.ipynb", &starter);
    let magics = notebook(&[
        "!pip install nothing\n%matplotlib inline\nimport otter\ngrader = otter.Notebook()\nprint?",
        "from google.colab import drive\ndrive.mount('/content/drive')\nfrom IPython.display import HTML\ndisplay(HTML('a'))",
        "%%bash\necho it's noise",
        "%%writefile helper.py\ndef twice(n):\n    return 2 * n",
        "%%capture\nprint('noise')",
        "%%time\nfrom helper import twice\n%time n = int(input())",
        "grader.check('q1')\nprint(twice(n))",
    ]);
    let colab = notebook(&[
        "import os\nopen(os.path.join('/content', 'a.txt'), 'w').write(input())\n!cp /content/a.txt /content/drive/b1.txt",
        "print(2 * int(open(f'/content/drive/MyDrive/b{1}.txt').read()))",
    ]);
    let ipython = notebook(&[
        "!mkdir data\nopen('data/n.txt', 'w').write(input())",
        "%cd data\nlines = !cat n.txt",
        ">>> int(lines[0])",
        "print(2 * _)",
    ]);
    let numbered = of_cells([
        code("mkdir data"),
        code("cd data"),
        json!({"cell_type": "code", "execution_count": 9, "source": "int(input())"}),
        code("open('../data/n.txt', 'w').close()\nprint(Out[9] + _3)"),
    ]);
    let shell = notebook(&[
        "%%bash\npip install nothing\necho 'open(\"o.txt\", \"w\").write(\"2\")' > s.py",
        "!python3 s.py",
        "print(int(open('o.txt').read()) * int(input()))",
    ]);
    let download = notebook(&["!wget localhost/o.txt", "print(open('o.txt').read())"]);
    let failing = notebook(&["print((1", "1 / 0\nprint('never')", "exit()", RIGHT]);
    let stored = with_output("pass", json!([{"output_type": "stream", "name": "stdout", "text": "42\n"}]));
    let large = with_output(RIGHT, json!([{"data": {"image/png": "A".repeat(3 << 20)}}]));
    let third = json!({"nbformat": 3, "worksheets": [{"cells": [{"cell_type": "code", "input": [RIGHT]}]}]});
    let exported =
        "# In[1]:\nget_ipython().run_cell_magic('time', '', 'n = int(input())')\n!ls\n# In[2]:\nprint(2 * n)";
    let reports = assert_marks(
        &lab,
        &[
            ("magics", &[("lab.ipynb", &magics)], "10"),
            ("colab", &[("lab.ipynb", &colab)], "10"),
            ("ipython", &[("lab.ipynb", &ipython)], "10"),
            ("numbered", &[("lab.ipynb", &numbered)], "10"),
            ("shell", &[("lab.ipynb", &shell)], "10"),
            ("download", &[("lab.ipynb", &download)], "0 command-not-run"),
            ("failing", &[("lab.ipynb", &failing)], "10"),
            ("crashes", &[("lab.ipynb", &notebook(&["n = 1", "\nprint(n / 0)"]))], "0"),
            ("stored", &[("lab.ipynb", &stored)], "0"),
            ("large", &[("lab.ipynb", &large)], "10"),
            ("third", &[("lab.ipynb", &format!("\u{feff}{third}"))], "10"),
            ("copy", &[("lab (1).ipynb", &right), ("lab.ipynb", &starter)], "10"),
            (
                "checkpoint",
                &[("lab.ipynb", &wrong), (".ipynb_checkpoints/lab-checkpoint.ipynb", &right)],
                "0",
            ),
            ("downloaded", &[("lab.ipynb.json", &right)], "10"),
            ("exported", &[("lab.py", exported)], "10"),
            ("renamed", &[("lab.ipynb", RIGHT)], "10"),
            ("library", &[("random.ipynb", &notebook(&["import random\nrandom.seed(1)\nprint(42)"]))], "10"),
            ("broken", &[("lab.ipynb", &right[..40])], HELD),
            ("stray", &[("lab.ipynb", &wrong), ("Untitled.ipynb", "")], "0"),
            ("untouched", &[("lab.ipynb", &starter.replace("# Lab", "# Mine"))], "0"),
            (
                "package",
                &[("lab.ipynb", &notebook(&["import tensorflow", "print(tensorflow.a)"]))],
                "0 missing-package:tensorflow",
            ),
        ],
    );
    assert_has(&reports["crashes"]["cases"][0]["message"], "lab.ipynb:cell 3:2");
    assert_has(&reports["broken"]["build_failure"]["message"], "not a whole notebook");
    assert_has(&reports["untouched"]["build_failure"]["message"], "not started");
}

#[test]
fn a_failing_cell_costs_only_what_depends_on_it_under_code_and_suites() {
    needs!("python3", "pytest");
    let suite = |name: &str| {
        format!("[[suite]]\nname = '{name}'\nframework = '{name}'\nfiles = ['test_{name}.py']\n")
    };
    let lab = Lab::new();
    let keys =
        "sources = ['lab.py']\nreference = 'right.ipynb'\ninput = 'code'\npoints = 6\ntime_limit = '2s'\n";
    lab.write("cases/lab/exercise.toml", [keys, &suite("pytest"), &suite("unittest")].concat());
    lab.write("cases/lab/right.ipynb", notebook(&[TWICE, HALF]));
    lab.write_all(&[
        ("cases/lab-twice/input", "print(twice(4))"),
        ("cases/lab-half/input", "print(half(4))"),
        ("cases/lab/test_pytest.py", "from lab import twice, half\ndef test_a(): assert twice(1) == 2\ndef test_b(): assert half(2) == 1"),
        (
            "cases/lab/test_unittest.py",
            "import unittest, lab\nclass T(unittest.TestCase):\n def test_a(s): assert lab.twice(1) == 2\n def test_b(s): assert lab.half(2) == 1",
        ),
    ]);
    lab.run("bless --accept").success();
    let asks = "while True:\n    try:\n        n = int(input())\n        break\n    except:\n        pass";
    lab.write(
        "My Lab.ipynb",
        notebook(&[asks, "exit()", "raise ValueError", TWICE, "def half(n:\n    return n // 2"]),
    );
    let report = lab.json("grade 'My Lab.ipynb' --exercise lab", 1);
    assert_eq!(report["score"], 3.0, "{report:#}");
    lab.run("grade 'My Lab.ipynb' --exercise lab --case pytest/test_b")
        .stdout(contains("My Lab.ipynb:cell 6:1: SyntaxError"));
    let cells = [format!("n = int(input())\nprint(n)\n{TWICE}"), format!("print(undefined)\n{HALF}")];
    lab.write("raises.ipynb", notebook(&[&cells[0], &cells[1]]));
    assert_eq!(lab.json("grade raises.ipynb --exercise lab", 1)["score"], 3.0);
    lab.write("exits.ipynb", notebook(&[TWICE, &format!("exit()\n{HALF}")]));
    lab.run("grade exits.ipynb --exercise lab --case pytest/test_b").stdout(contains(":1: SystemExit"));
    lab.write("endless.ipynb", notebook(&[TWICE, &"while True:\n    pass\n".repeat(30), HALF]));
    lab.run("grade endless.ipynb --exercise lab --case half --case 'unittest/*'").success();
}

#[test]
fn rules_and_similar_read_the_cells_and_name_them() {
    needs!("python3");
    let lab = readings::lab("[[rule]]\nname = 'own'\ncheck = 'forbids'\nnames = ['sorted']\npenalty = 2");
    lab.write("a.ipynb", notebook(&["'''open", RIGHT, "!ls\n%time a = sorted([])"]));
    let report = lab.json("grade a.ipynb --exercise double --case 1", 1);
    assert_eq!(report["rules"][0]["cell"], json!({"number": 4, "line": 2}));
    assert_has(&report["rules"][0]["message"], "a.ipynb:cell 4:2");

    let copied = bundled("sokoban/right/functions.py");
    lab.write("class/ana/a.ipynb", notebook(&["%matplotlib inline", &copied]));
    lab.write("class/bia/b.py", &copied);
    lab.write("class/caio/c.ipynb", with_output(RIGHT, json!([{"text": copied}])));
    let pairs = &lab.json("similar class", 0)["pairs"];
    assert_eq!((column(pairs, "left"), column(pairs, "right")), (vec![json!("ana")], vec![json!("bia")]));
    lab.run("similar class").stdout(contains("a.ipynb:cell 3:"));
}

#[test]
fn the_desk_shows_cells_and_takes_comments_and_stored_outputs_do_nothing() {
    needs!("python3");
    let lab = Lab::double("");
    let outputs = json!([
        {"data": {"text/html": "<script>alert(1)</script>", "text/plain": "<b>\u{1b}[31mtable"}},
        {"data": {"image/png": "AAAA\" onerror=\"alert(1)"}},
    ]);
    let cells = [
        json!({"cell_type": "markdown", "source": "# Title\n<img src=x onerror=alert(1)>"}),
        json!({"cell_type": "code", "source": format!("%matplotlib inline\n{RIGHT}"), "outputs": outputs}),
    ];
    lab.write("class/ana/lab.ipynb", of_cells(cells));
    lab.run("class class --out out --sandbox auto").success();
    let desk = Desk::open(&lab, "out");
    desk.act("ana", json!({"do": "comment", "text": "Name it.", "line": "3"}));
    let page = desk.page_of("ana");
    for part in ["<h3>Title</h3>", "Cell 2", "matplotlib inline", "&lt;b&gt;table", "not graded", "Name it."]
    {
        assert!(page.contains(part), "no {part} in {page}");
    }
    assert!(!page.contains("<script>alert") && !page.contains("<img src=x") && !page.contains("\"onerror"));
    desk.close();
    assert!(lab.read("out/feedback/ana.html").contains("lab.ipynb, cell 2, line 2"));
}

#[test]
fn matplotlib_needs_no_screen() {
    let mut lab = Lab::double("time_limit = '60s'");
    let imports = lab.tool("/usr/bin/python3").args(["-c", "import matplotlib"]).output();
    if !has("python3-matplotlib", imports.is_ok_and(|ended| ended.status.success())) {
        return;
    }
    lab.set("PATH", "/usr/bin:/bin");
    let plots = "%matplotlib inline\nfrom IPython.display import display\nimport matplotlib.pyplot as plt\nplt.plot([1])\nplt.show()\nprint(42)";
    lab.write("a.ipynb", notebook(&[plots]));
    lab.run("grade a.ipynb").success().stdout(contains("cell").not());
}
