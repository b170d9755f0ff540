//! A fault of the course or of the machine is exit 2 or a held mark, and never a silent zero.

use predicates::prelude::*;
use predicates::str::contains;

use crate::support::*;

const CLASS: &str = "class class --out out --sandbox auto";

fn class_of(settings: &str, program: impl Fn(usize) -> (&'static str, String)) -> Lab {
    let lab = Lab::double(settings);
    for (student, (name, text)) in (0..4).map(program).enumerate() {
        lab.write(&format!("class/student-{student}/{name}"), text);
    }
    lab
}

fn right_class(settings: &str) -> Lab {
    class_of(settings, |student| ("prog.sh", format!("{DOUBLE_SH} # {student}")))
}

#[test]
fn no_one_is_marked_until_a_right_program_passes() {
    let lab = right_class("reference = 'right.sh'");
    lab.write("cases/double/right.sh", "echo no module named courselib >&2; exit 1");
    lab.run(CLASS).code(2).stderr(contains("no one is marked").and(contains("courselib")));
    assert!(!lab.path("out/grades.csv").exists());
    lab.write("cases/double/right/other.sh", DOUBLE_SH);
    lab.run(CLASS).success().stderr("");
    lab.case("double-1", "22\n", "42\n");
    lab.run(CLASS).code(2);
    lab.shell("rm -r cases/double/right; : > cases/double/exercise.toml").success();
    lab.run(CLASS).success().stderr(contains("no reference and no right/ program"));
}

#[test]
fn the_proof_leaves_rules_aside_and_is_kept() {
    let lab = right_class(
        "reference = 'right.sh'\n[[rule]]\nname = 'no-sleep'\ncheck = 'forbids'\nnames = ['sleep']",
    );
    lab.write("cases/double/right.sh", "sleep 0; echo 42");
    lab.run(CLASS).success();
    // Each trial that is run adds a line.
    let cache = || stdout(&lab.shell("cat out/.cache/*").success());
    let kept = cache();
    lab.run(CLASS).success();
    assert_eq!(cache(), kept);
    lab.write("cases/double/right.sh", "sleep 0; echo $((42))");
    lab.run(CLASS).success();
    assert!(cache().len() > kept.len());
}

#[test]
fn grade_notices_an_input_that_was_not_blessed_again() {
    let lab = Lab::double("reference = 'right.sh'");
    lab.write_all(&[("cases/double/right.sh", DOUBLE_SH), ("prog.sh", DOUBLE_SH), ("wrong.sh", "echo 1")]);
    lab.run("grade wrong.sh").code(1);
    lab.write("cases/double-1/input", "22\n");
    lab.run("grade prog.sh")
        .code(2)
        .stdout("")
        .stderr(contains("its golden may be stale").and(contains("bless --accept --case double-1")));
    lab.shell("rm cases/double/right.sh").success();
    lab.run("grade wrong.sh").code(1).stderr(contains("not tried on the reference"));
}

#[test]
fn a_module_installed_after_a_first_run_is_noticed() {
    needs!("python3");
    let mut lab = class_of("", |_| ("prog.py", "import courselib\nprint(courselib.value)".into()));
    lab.shell("python3 -m venv --without-pip env").success();
    lab.set("PATH", format!("{}:/usr/bin:/bin", lab.absolute("env/bin")));
    let score = || lab.json(CLASS, 0)["students"][0]["score"].clone();
    assert_eq!(score(), 0.0);
    for (value, expected) in [(41, 0.0), (42, 10.0)] {
        lab.shell(&format!("cd env/lib/python3*/site-packages; echo 'value = {value}' > courselib.py"))
            .success();
        assert_eq!(score(), expected);
    }
}

#[test]
fn no_cache_runs_everything_again() {
    let lab = class_of("", |_| ("prog.sh", "od -An -N8 -tx8 /dev/urandom | tr -d ' '".into()));
    let printed = |flags: &str| {
        lab.json(&format!("{CLASS} {flags}"), 0)["students"][0]["result"]["cases"][0]["message"].clone()
    };
    printed("");
    let cached = printed("");
    assert_eq!(printed(""), cached);
    assert_ne!(printed("--no-cache"), cached);
}

#[test]
fn a_full_temporary_folder_is_exit_2_and_nothing_of_it_is_kept() {
    needs!("unshare");
    let lab = class_of("", |student| {
        ("prog.sh", format!("head -c 6000000 /dev/zero > big 2>/dev/null && echo 42 # {student}"))
    });
    if has("mount namespaces", lab.tool("unshare").args(["-Urm", "true"]).status().unwrap().success()) {
        lab.shell(&format!(
            "unshare -Urm sh -c 'mount -t tmpfs -o size=4m small tmp && {GABARITO} {CLASS} --jobs 1'"
        ))
        .code(2)
        .stderr(contains("the temporary folder is full"));
        assert_eq!(column(&lab.json(CLASS, 0)["students"], "score"), [10.0; 4]);
    }
}

#[test]
fn every_folder_and_every_long_name_is_a_student() {
    let lab = Lab::double("");
    let long = "a".repeat(130);
    let names = ["target".into(), "compiled".into(), format!("{long}1"), format!("{long}2")]
        .map(|name| format!("{name}/prog.sh"));
    lab.write("class.zip", zipped(&names.each_ref().map(|name| (name.as_str(), DOUBLE_SH.as_bytes()))));
    names.iter().for_each(|name| lab.write(&format!("class/{name}"), DOUBLE_SH));
    for class in ["class", "class.zip"] {
        assert_eq!(
            column(&lab.json(&format!("class {class} --out out --sandbox auto"), 0)["students"], "score"),
            [10.0; 4]
        );
        assert_eq!(std::fs::read_dir(lab.path("out/feedback")).unwrap().count(), 4);
    }
}

#[test]
fn a_short_burst_of_processes_has_one_verdict_and_a_lasting_crowd_another() {
    let lab = Lab::double("time_limit = '5s'");
    (2..=40).for_each(|number| lab.case(&format!("double-{number}"), "", "42\n"));
    lab.program("for (int i = 0; i < 100; i++) if (!fork()) usleep(5000), _exit(0); while (wait(0) > 0); puts(\"42\");");
    lab.run("grade a.out").success();
    lab.program(
        "for (int i = 0; i < 100; i++) if (!fork()) sleep(3), _exit(0); while (wait(0) > 0); puts(\"42\");",
    );
    assert_eq!(lab.failure("a.out --case 1")["cause"], "process-limit");
}

#[test]
fn a_limit_table_reaches_the_jvms_heap_and_keeps_the_wall_limit() {
    needs!("javac");
    let lab = Lab::double(
        "memory_limit = '128MiB'\nwall_limit = '30s'\ntime_limit = '10s'\n[[limit]]\ncases = ['*-large']\nmemory_limit = '256MiB'\ntime_limit = '1s'",
    );
    lab.case("double-large", "", "42\n");
    lab.write("A.java", "class A { public static void main(String[] w) throws Exception { Thread.sleep(3500); System.out.println(42 + (new int[40_000_000])[7]); } }");
    assert_eq!(column(&lab.json("grade A.java", 1)["cases"], "verdict"), ["memory-limit", "pass"]);
}

#[test]
fn a_child_that_no_one_waits_for_is_still_heard() {
    let lab = Lab::double("");
    lab.program("if (!fork()) { usleep(30000); puts(\"42\"); }");
    lab.run("grade a.out").success();
}

#[test]
fn a_program_that_includes_openmp_runs_in_parallel() {
    let lab = Lab::double("");
    lab.write("a.c", "#include <omp.h>\n#include <stdio.h>\nint main(void) { int n = 0;\n#pragma omp parallel num_threads(2) reduction(+:n)\nn += 21;\nprintf(\"%d\\n\", n); }");
    lab.run("grade a.c").success();
}

#[test]
fn a_failure_that_may_be_the_confinements_is_told_to_student_and_teacher() {
    let source = "#include <stdio.h>\n#include <sys/shm.h>\nint main(void) { puts(shmget(0, 9, 0600) < 0 ? \"no\" : \"42\"); }";
    let mut lab = class_of("", |_| ("prog.c", source.into()));
    lab.set("GABARITO_NAMESPACES", 0);
    assert_eq!(lab.failure("class/student-0")["cause"], "not-offered");
    lab.run(CLASS).success().stderr(contains("not-offered:shared-memory, in double; marks held: 4"));
}
