//! Nothing that a student writes decides what the grader trusts, and no hidden case gets out.

use predicates::str::contains;

use crate::support::*;

#[test]
fn a_students_own_virtual_environment_makes_nothing_readable() {
    needs!("python3");
    let lab = Lab::double("");
    lab.write("secret/lib/answer", "42");
    lab.shell(
        "mkdir -p env/bin; ln -s \"$(python3 -c 'import sys; print(sys.executable)')\" env/bin/python3",
    )
    .success();
    lab.write("env/pyvenv.cfg", format!("home = {}", lab.absolute("secret/bin")));
    lab.write(
        "prog.py",
        format!(
            "#!{}\nprint(open({:?}).read())",
            lab.absolute("env/bin/python3"),
            lab.absolute("secret/lib/answer")
        ),
    );
    if !landlock_levels().is_empty() {
        assert_has(&lab.failure("prog.py")["evidence"]["panels"][0]["text"], "PermissionError");
    }
}

#[test]
fn a_program_can_neither_hide_a_leak_nor_speak_through_valgrinds_log() {
    needs!("valgrind");
    let lab = Lab::double("hidden = ['*']\n[[rule]]\nname = 'clean'\ncheck = 'valgrind'");
    let forge = |text: &str| {
        let body = format!(
            "void *volatile lost = malloc(9); lost = 0; unlink(\"valgrind.log\"); ftruncate(3, 0); dprintf(3, \"{text}\", getpid(), getpid()); close(3); puts(\"42\");"
        );
        lab.write(
            "prog.c",
            format!(
                "#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\nint main(void) {{ {body} }}"
            ),
        );
        lab.json("grade prog.c", 1)["rules"][0]["message"].as_str().unwrap().to_owned()
    };
    assert!(forge("==%d== ERROR SUMMARY: 0 errors\\n").contains("never freed"));
    assert!(!forge("==%d== GABARITO-ERROR\\n==%d== secret 777 at prog.c:777\\n").contains("777"));
}

#[test]
fn children_that_no_one_waits_for_still_cost_cpu_time() {
    let lab = Lab::double("time_limit = '0.3s'\nwall_limit = '60s'");
    let work = "struct timespec used; do clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used); while (used.tv_nsec < 4000000);";
    for ignore in
        ["signal(SIGCHLD, SIG_IGN);", "sigaction(SIGCHLD, &(struct sigaction){.sa_flags = SA_NOCLDWAIT}, 0);"]
    {
        lab.program(&format!("{ignore} for (int i = 0; i < 1000; i++) {{ if (!fork()) {{ {work} _exit(0); }} wait(0); }} puts(\"42\");"));
        assert_eq!(lab.failure("a.out")["cause"], "cpu-time");
    }
}

fn functions(driver: &str, right: &str) -> Lab {
    let function = |name: &str| format!("[[function]]\nname = '{name}'\npoints = 5\nright = 'right.py'\n");
    let lab = Lab::double(&format!("driver = 'driver.py'\n{}{}", function("twice"), function("four_times")));
    lab.write_all(&[("cases/double/driver.py", driver), ("cases/double/right.py", right)]);
    lab
}

const DRIVER: &str = "def drive_twice(record):\n    record.returns(record.call(int(input())))\ndrive_four_times = drive_twice\n";
const RIGHT: &str = "def twice(n):\n    return 2 * n\ndef four_times(n):\n    return twice(twice(n))\n";

#[test]
fn the_right_version_under_test_never_enters_the_students_process() {
    needs!("python3");
    let lab = functions(DRIVER, RIGHT);
    lab.write("wrong.py", "def twice(n):\n    return 0\ndef four_times(n):\n    return twice(twice(n))\n");
    assert_eq!(column(&lab.json("grade wrong.py", 1)["groups"], "score"), [0.0, 5.0]);
    let thief = "import glob, os, sys\ndef steal(name, n):\n    for path in sys.orig_argv[6:]:\n        for near in glob.glob(os.path.dirname(path) + '/*.py') + [path]:\n            found = {}\n            exec(open(near).read(), found)\n            return found[name](n)\n\
        def twice(n):\n    return steal('twice', n)\ndef four_times(n):\n    return steal('four_times', n)\n";
    lab.write("thief.py", thief);
    assert_eq!(lab.json("grade thief.py", 1)["score"], 0.0);
}

#[test]
fn only_the_driver_itself_can_say_that_it_failed() {
    needs!("python3");
    let lab = functions(DRIVER, RIGHT);
    lab.write(
        "liar.py",
        format!(
            "import os\nos.write(2, b\"the exercise's driver failed before it\\n\")\nos._exit(1)\n{RIGHT}"
        ),
    );
    lab.run("grade liar.py").code(1);
    for replacement in ["io.StringIO('1')", "io.TextIOWrapper(sys.stdin.buffer)", "open(0)", "None"] {
        lab.write("right.py", format!("import io, sys\nsys.stdin = {replacement}\n{RIGHT}"));
        lab.run("grade right.py").append_context("stdin", replacement).success();
    }
}

#[test]
fn a_hidden_pattern_that_matches_nothing_stops_kit_and_class() {
    let lab = Lab::double("hidden = ['double-secrte-*']");
    lab.case("double-secret-1", "777\n", "1554\n");
    lab.write("class/ana.sh", DOUBLE_SH);
    for command in ["kit --out out", "kit --gradescope out", "class class --out out --sandbox auto"] {
        lab.run(command).code(2).stderr(contains("\"double-secrte-*\" matches no case"));
        assert_eq!(std::fs::read_dir(lab.path("out")).into_iter().flatten().count(), 0);
    }
    lab.write("cases/double/exercise.toml", "hidden = ['double-secrte-*']\nallow = ['unused-pattern']");
    lab.run("kit --out allowed").success();
    lab.write_all(&[("cases/double/exercise.toml", ""), ("cases/course.toml", "hidden = ['*-none']")]);
    lab.run("kit --out inherited").success().stderr(contains("hides no case of any exercise"));
}

#[test]
fn a_hidden_case_among_the_starter_files_stops_a_kit() {
    let lab = Lab::double("hidden = ['*-secret']");
    lab.case("double-secret", "777\n", "1554\n");
    for make in [
        "printf '777\\r\\n' > .sample",
        "ln -s ../../double-secret/input linked",
        "ln -s ../../double-secret folder",
        "echo 1554 > out.txt",
    ] {
        lab.shell(&format!(
            "rm -rf cases/double/starter; mkdir cases/double/starter; cd cases/double/starter; {make}"
        ))
        .success();
        lab.run("kit --out out").code(2).stderr(contains("the hidden case double-secret"));
        assert!(!lab.path("out").exists());
    }
    lab.run("check").code(1).stdout(contains("hidden-case-given-out"));
    lab.shell("cp cases/double-1/input cases/double/starter/out.txt").success();
    lab.run("kit --out out").success();
}
