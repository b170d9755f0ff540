//! `import` of plain pairs, with the Makefile or the tester that a course keeps beside them.

use predicates::prelude::*;
use predicates::str::contains;
use serde_json::Value;

use crate::support::*;

/// The folder `task`, whose one test expects two lines, with these files too.
fn task(files: &[(&str, &str)]) -> Lab {
    let lab = Lab::new();
    lab.write_all(&[("task/sum1.in", "1\n"), ("task/sum1.out", "a = 1\nb 2\n")]);
    files.iter().for_each(|(name, text)| lab.write(&format!("task/{name}"), text));
    lab.run("import task").success();
    lab
}

fn settings(lab: &Lab) -> toml::Table {
    lab.read("cases/task/exercise.toml").parse().unwrap()
}

fn report_of(lab: &Lab, submission: &str) -> Value {
    let output = lab.command(&format!("grade {submission} --format json")).output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}

const OUTPUTS: [(char, &str); 8] = [
    ('t', r"a = 1 \nb 2\n"),
    ('e', r"a = 1\nb 2"),
    ('m', r"a  = 1\nb 2\n"),
    ('i', r"a = 1\n b 2\n"),
    ('n', r"a=1\nb 2\n"),
    ('b', r"a = 1\n\nb 2\n"),
    ('j', r"a = 1 b 2\n"),
    ('c', r"A = 1\nb 2\n"),
];

/// The letters of the `OUTPUTS` that pass.
fn forgiven(lab: &Lab) -> String {
    let passes = |(_, printed): &&(char, &str)| {
        lab.script("prog", &format!("printf '{printed}'"));
        report_of(lab, "prog")["score"] == 10.0
    };
    OUTPUTS.iter().filter(passes).map(|(letter, _)| letter).collect()
}

#[test]
fn outputs_are_compared_as_the_courses_own_tester_does() {
    let in_python = |comparison: &str| {
        format!(
            "import glob, subprocess\ndef tidy(text):\n    return {comparison}\nfor path in sorted(glob.glob('*.in')):\n\
             \x20   with open(path) as given:\n        ran = subprocess.run(['./sum'], stdin=given, capture_output=True, text=True)\n\
             \x20   wanted = open(path.replace('.in', '.out')).read()\n    print(tidy(ran.stdout) == tidy(wanted))\n"
        )
    };
    let in_shell = |line: &str| format!("for t in *.in; do\n  # diff -i would be too kind\n  {line}\ndone\n");
    for (name, tester, expected) in [
        ("notes.txt", String::new(), "te"),
        ("Makefile", "DIFF = diff -qw\ntest:\n\t@for t in *.in; do \\\n\t./sum < $$t | $(DIFF) - $${t%.in}.out; done\n".into(), "temin"),
        ("make_answers.sh", in_shell("python3 mine.py < $t > ${t%.in}.out"), "te"),
        (
            "try.py",
            "import os\ndef read(path):\n  kept = []\n  for line in open(path):\n    if line.strip():\n      kept.append(line.rstrip())\n  return kept\n\
             os.system('./sum < sum1.in > got')\nassert read('got') == read('sum1.out')\n".into(),
            "teb",
        ),
        ("try.sh", in_shell(r#"./sum <"$t" >got; cmp -s got "${t%.in}.out""#), ""),
        ("try.sh", in_shell(r#"cat $t | ./sum > got && diff -bB --ignore-case got x.out"#), "tembc"),
        ("try.sh", in_shell(r#"./sum < $t | sed 's/[ \t]*$//' | diff - x.out | head"#), "te"),
        ("try.sh", in_shell(r#"got=$(./sum < $t); [ "$got" = "$(cat x.out)" ] || echo no"#), "e"),
        ("try.py", in_python("text.split()"), "temibj"),
        ("try.py", in_python("[line.strip().lower() for line in text.splitlines() if line.strip()]"), "teibc"),
        ("try.py", in_python("''.join(text.split())"), "teminbj"),
        ("try.py", "import os\nt = 'sum%d' % 1\nos.system('./sum < ' + t + '.in > got')\nos.system(f'diff -b got {t}.out')\n".into(), "tem"),
    ] {
        let lab = task(&[(name, &tester)]);
        assert_eq!(forgiven(&lab), expected, "{tester}");
        assert!(!settings(&lab).contains_key("doubt"), "{tester}");
    }
}

#[test]
fn the_flags_and_the_programs_name_come_from_any_form_of_build() {
    for (name, script) in [
        (
            "Makefile",
            "CFLAGS = -std=c99 \\\n  -DSTEP=2 # strict\nsum: sum.c\n\t$(CC) $(CFLAGS) $< -o $@\ndebug:\n\tcc -O3 sum.c -o other\n",
        ),
        ("Makefile", "CFLAGS := -std=c99\nCFLAGS += -D STEP=2\nall: sum\n"),
        (
            "makefile",
            "S = sum.c\nifeq ($(OS),Windows_NT)\nF = -O3\nelse\nF = -std=c99 -DSTEP=2\nendif\nsum: $(S:.c=.o)\n\tgcc -o $@ $^\n%.o: %.c\n\tgcc $(F) -c $<\n",
        ),
        ("try", "#!/bin/sh\nP=sum\nFLAGS=\"-std=c99 -DSTEP=2\"\ngcc-9 $FLAGS -o $P ${P}.c || exit\n"),
        (
            "try.py",
            "import subprocess\ndef start(words):\n    subprocess.run(words)\nN = 'sum'\nstart(['gcc', '-std=c99'] + ['-DSTEP=2', N + '.c', '-o', N])\n",
        ),
    ] {
        let settings = settings(&task(&[(name, script)]));
        assert_eq!(settings["sources"].to_string(), r#"["sum.c"]"#, "{script}");
        assert_eq!(
            settings["build"].as_str(),
            Some("gcc -std=c99 -DSTEP=2 {sources} {libraries} -o {program} -lm"),
            "{script}"
        );
    }
}

#[test]
fn a_courses_client_is_provided_and_a_students_header_wins() {
    let lab = task(&[
        (
            "Makefile",
            "CFLAGS = -std=c99\nsum: client.o pair.o\n\t$(CC) $^ -o $@\ntest: sum\n\ttimeout 2 ./sum < sum1.in | diff -w - sum1.out\n",
        ),
        (
            "client.c",
            "#include <stdio.h>\n#include \"pair.h\"\nint main(void) { printf(\"a = %d\\nb %d\\n\", getline(), SECOND); return 3; }",
        ),
        ("pair.h", "#define SECOND 2\nint getline(void);"),
    ]);
    assert_eq!(settings(&lab)["time_limit"].as_str(), Some("2s"));
    let pair = |value| format!("#include \"pair.h\"\nint getline(void) {{ return {value}; }}");
    lab.write_all(&[("ana/pair.c", &pair("1")), ("bia/pair.c", &pair("OWN")), ("caio/pair.c", &pair("0"))]);
    lab.write("bia/pair.h", "#define SECOND 2\n#define OWN 1\nint getline(void);");
    for (student, score) in [("ana", 10.0), ("bia", 10.0), ("caio", 0.0)] {
        let report = report_of(&lab, student);
        assert_eq!((&report["score"], &report["provisional"]), (&score.into(), &false.into()), "{student}");
    }
    lab.write("caio/client.c", "int main(void) { return 0; }");
    assert_eq!(report_of(&lab, "caio")["provisional"], true);
}

#[test]
fn each_of_several_programs_gets_its_own_cases_and_closed_ones_are_hidden() {
    needs!("python3");
    let lab = Lab::new();
    lab.write_all(&[
        ("task/try.py", "import os\nfor name in ['up', 'down']:\n    os.system('python3 {0}.py {0}1.in > got'.format(name))\n    os.system('diff got x')\n"),
        ("task/open/up1.in", "one.txt"),
        ("task/open/up1.res", "2\n"),
        ("task/open/one.txt", "1"),
        ("task/closed/in/down1.in", "5"),
        ("task/closed/out/down1.out", "4\n"),
        ("work/up.py", "import sys\nprint(int(open(open(sys.argv[1]).read()).read()) + 1)"),
        ("work/down.py", "print(0)"),
    ]);
    lab.run("import task")
        .success()
        .stdout(contains("sources = [\"down.py\"]").and(contains("from task/try.py, line 3")));
    let report = report_of(&lab, "work");
    assert_eq!(
        (&report["score"], column(&report["cases"], "hidden")),
        (&5.0.into(), vec![true.into(), false.into()])
    );
}

#[test]
fn a_comparison_that_cannot_be_read_holds_wrong_outputs_until_it_is_settled() {
    let lab = task(&[("try.sh", "for t in *.in; do ./sum < $t | tail -1 | diff - ${t%.in}.out; done")]);
    lab.script("right", r"printf 'a = 1\nb 2\n'");
    lab.script("other", "echo b 2");
    assert_eq!(["right", "other"].map(|name| report_of(&lab, name)["provisional"].clone()), [false, true]);
    lab.run("grade other --format gradescope")
        .stdout(contains("not a zero").and(contains("\"score\"").not()));
    lab.run("kit --gradescope a.zip").code(2).stderr(contains("try.sh: line 1"));
    let written = lab.read("cases/task/exercise.toml");
    lab.write("cases/task/exercise.toml", written.split("[[doubt]]").next().unwrap());
    assert_eq!(report_of(&lab, "other")["provisional"], false);
}

#[test]
fn tangled_scripts_are_read_within_bounds() {
    let doubling: String = (1..40).map(|level| format!("V{level} = $(V{0}) $(V{0})\n", level - 1)).collect();
    let lab = task(&[
        (
            "Makefile",
            &format!("V0 = x\nA = $(A)\n{doubling}include Makefile\n%: %.a\n\tcp $(A) $(V39) $(\na: a\n"),
        ),
        ("a.sh", &format!("{} é\"${{é <é < ` \\", "$(".repeat(5000))),
        (
            "b.py",
            "import os\ndef f(x):\n    return f(x) + f(x)\nos.system(f(1))\nprint(f(1) == f(2), map() == 1)",
        ),
    ]);
    assert_eq!(settings(&lab)["compare"].as_str(), Some("lines"));
}

#[test]
fn a_terms_assignments_share_the_makefile_above_them() {
    let lab = Lab::new();
    for name in ["lab01", "lab02"] {
        lab.write_all(&[(&format!("term/{name}/1.in"), "1"), (&format!("term/{name}/1.out"), "2\n")]);
    }
    lab.write("term/Makefile", "CFLAGS = -std=c99\n");
    lab.write("term/lab02/try.sh", "./prog < 1.in | diff -w - 1.out");
    lab.run("import term").success();
    for (name, is_lenient) in [("lab01", false), ("lab02", true)] {
        let written = lab.read(&format!("cases/{name}/exercise.toml"));
        assert!(
            written.contains("gcc -std=c99") && written.contains("ignore_spaces") == is_lenient,
            "{written}"
        );
    }
}
