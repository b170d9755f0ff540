//! The students' repository, their pushes, `pack`, and Gradescope.

use assert_cmd::assert::Assert;
use assert_cmd::prelude::*;
use predicates::prelude::*;
use predicates::str::contains;
use serde_json::Value;
use yaml_rust2::{Yaml, YamlLoader};

use crate::support::*;

const GIT: &str = "git -c user.name=student -c user.email=student@example.org";

/// Everything in a folder, names and contents, as one text.
fn everything_in(lab: &Lab, folder: &str) -> String {
    let files =
        walkdir::WalkDir::new(lab.path(folder)).into_iter().flatten().filter(|entry| entry.path().is_file());
    files
        .map(|file| {
            format!(
                "{}\n{}",
                file.path().display(),
                String::from_utf8_lossy(&std::fs::read(file.path()).unwrap())
            )
        })
        .collect()
}

fn secretive_course() -> Lab {
    let lab = Lab::double(
        "reference = 'ref.c' # SECRET-comment\ngenerator = 'gen.sh'\nhidden = ['double-SECRET-*']\nsources = ['double.c']\n\
         [[group]]\nname = 'open'\ncases = ['double-1']\n[[group]]\nname = 'shut'\ncases = ['double-SECRET-edge']\n\
         [[limit]]\ncases = ['double-SECRET-edge']\ntime_limit = '2s'",
    );
    lab.case("double-SECRET-edge", "4 SECRET-input\n", "8\n");
    for file in ["ref.c", "right/r.c", "wrong/w.c", "gen.sh", "notes.txt"] {
        lab.write(&format!("cases/double/{file}"), format!("/* SECRET-{file} */\n{DOUBLE_C}"));
    }
    lab
}

/// A release archive of the grader under test, as the flags that name it.
fn release(lab: &Lab) -> String {
    let sum = stdout(&lab.shell(&format!("tar -C \"$(dirname '{GABARITO}')\" -cf - gabarito | gzip -1 > release.tar.gz; sha256sum release.tar.gz")).success());
    format!("--source release.tar.gz --pin {}", &sum[..64])
}

fn yaml(lab: &Lab, path: &str) -> Yaml {
    YamlLoader::load_from_str(&lab.read(path)).unwrap().remove(0)
}

#[test]
fn a_kit_holds_nothing_secret_and_says_what_to_fill_in() {
    let lab = secretive_course();
    lab.run("kit --out kit")
        .success()
        .stderr(contains("no statement").and(contains("no starter files")).and(contains("no --source")));
    let kit = everything_in(&lab, "kit");
    assert!(kit.contains("cases/double-1/expected.snap") && !kit.contains("SECRET"), "{kit}");
    lab.shell("sh kit/.gabarito/install.sh").code(2).stderr(contains("fill in"));
    lab.run("kit --out kit").code(2).stderr(contains("not empty"));
    lab.write("cases/double/starter/double.c", lab.read("cases/double/ref.c"));
    lab.run("kit --out second").code(2).stderr(contains("would give away"));
    assert!(!lab.path("second").exists());
}

#[test]
fn a_kit_marks_functions_without_holding_their_right_versions() {
    needs!("python3");
    let lab = Lab::new();
    lab.run("kit --exercise sokoban --out kit --lang pt").success();
    let kit = everything_in(&lab, "kit");
    assert!(kit.contains("Como testar") && !kit.contains("supplied/") && !kit.contains("return True, "));
    let grade = format!("cd kit; {GABARITO} grade . --samples");
    lab.shell(&grade).code(1).stdout(contains("not started"));
    lab.write("kit/sokoban.py", bundled("sokoban/right/functions.py"));
    lab.shell(&grade).success();
    lab.write("kit/sokoban.py", bundled_wrong("sokoban", "column-before-row"));
    lab.shell(&grade).code(1).stdout(contains("should return"));
}

/// Runs the workflow's own shell steps in a fresh clone, as a runner would, up to the first that fails.
fn run_workflow(lab: &Lab, clone: &str) -> Assert {
    lab.shell(&format!("git clone -q remote.git {clone}")).success();
    let workflow = yaml(lab, &format!("{clone}/.github/workflows/grade.yml"));
    let steps: Vec<_> = workflow["jobs"]["grade"]["steps"]
        .as_vec()
        .unwrap()
        .iter()
        .filter_map(|step| step["run"].as_str())
        .collect();
    let mut runner = lab.tool("bash");
    runner.env("BEFORE", "HEAD~");
    runner.args(["-ec", &steps.join("\n")]).current_dir(lab.path(clone)).env("GITHUB_ACTIONS", "true");
    runner
        .env("GITHUB_WORKSPACE", lab.path(clone))
        .env("GITHUB_STEP_SUMMARY", lab.path(&format!("{clone}.md")))
        .assert()
}

#[test]
fn a_push_goes_red_with_an_annotation_and_then_green() {
    needs!("git", "valgrind", "curl", "sha256sum", "bash");
    let lab = Lab::new();
    lab.run(&format!("kit --exercise minecraft --out kit {}", release(&lab))).success().stderr("");
    lab.shell("git init -q --bare -b main remote.git; cd kit; git init -q -b main; git remote add origin ../remote.git").success();
    let push = |source: String| {
        lab.write("kit/minecraft.h", bundled("minecraft/right/minecraft.h"));
        lab.write("kit/minecraft.c", source);
        lab.shell(&format!("cd kit; git add -A; {GIT} commit -qm try; git push -q origin main")).success();
    };
    push(bundled_wrong("minecraft", "leaks-the-columns"));
    let allocation =
        1 + lab.read("kit/minecraft.c").lines().position(|line| line.contains("malloc(ALTURA")).unwrap();
    run_workflow(&lab, "red")
        .code(1)
        .stdout(contains(format!("::error title=no-leaks,file=minecraft.c,line={allocation}::")));
    assert!(lab.read("red.md").contains("8 / 10"));
    push(bundled("minecraft/right/minecraft.c"));
    run_workflow(&lab, "green").success().stdout(contains("::error").not().and(contains("PASSED: 10 / 10")));
}

#[test]
fn a_push_to_a_kit_of_several_exercises_grades_those_that_it_changed() {
    needs!("git", "curl", "sha256sum", "bash");
    let lab = secretive_course();
    lab.write("cases/other/exercise.toml", "sources = ['other.c']");
    lab.case("other-1", "1\n", "2\n");
    lab.run(&format!("kit --exercise double,other --out kit {}", release(&lab))).success();
    assert!(!everything_in(&lab, "kit").contains("SECRET"));
    lab.shell("git init -q --bare -b main remote.git; cd kit; git init -q -b main; git remote add origin ../remote.git").success();
    let push = |path: &str, program: &str| {
        lab.write(&format!("kit/{path}"), program);
        lab.shell(&format!("cd kit; git add -A; {GIT} commit -qm try; git push -q origin main")).success();
    };
    push("other/other.c", "int main(void) {}");
    push("double/double.c", DOUBLE_C);
    run_workflow(&lab, "green").success().stdout(contains("other: no change").and(contains("PASSED")));
    push("other/other.c", "int main(void) { return 0; }");
    run_workflow(&lab, "red").code(1).stdout(contains("double: no change").and(contains("other-1")));
    lab.shell("cd red; make test EXERCISE=double").success();
    lab.shell("cd red; make test").failure();
}

#[test]
fn gitlabs_script_writes_the_report_that_it_declares_and_a_changed_release_is_refused() {
    needs!("curl", "sha256sum");
    let lab = secretive_course();
    lab.run(&format!("kit --out kit {}", release(&lab))).success();
    lab.write("kit/double.c", DOUBLE_C);
    let job = &yaml(&lab, "kit/.gitlab-ci.yml")["grade"];
    let script: Vec<_> = job["script"].as_vec().unwrap().iter().filter_map(Yaml::as_str).collect();
    lab.shell(&format!("cd kit; {}", script.join("\n"))).success();
    assert!(
        lab.read(&format!("kit/{}", job["artifacts"]["reports"]["junit"].as_str().unwrap()))
            .contains("double-1")
    );
    lab.shell("echo >> release.tar.gz; rm -r kit/.gabarito/bin; sh kit/.gabarito/install.sh").failure();
    assert!(!lab.path("kit/.gabarito/bin").exists());
}

#[test]
fn every_workflow_passes_actionlint() {
    needs!("actionlint");
    let lab = secretive_course();
    lab.run("kit --out kit").success();
    lab.shell(&format!("actionlint kit/.github/workflows/grade.yml '{PROJECT}'/.github/workflows/*.yml"))
        .success();
}

#[test]
fn gradescopes_autograder_writes_results_from_its_zip() {
    needs!("curl", "sha256sum");
    let lab = secretive_course();
    lab.run(&format!("kit --gradescope autograder.zip {}", release(&lab))).success();
    zip::ZipArchive::new(std::fs::File::open(lab.path("autograder.zip")).unwrap())
        .unwrap()
        .extract(lab.path("root/source"))
        .unwrap();
    lab.shell("root/source/setup.sh").success();
    for (source, score) in [(DOUBLE_C, 10.0), (&DOUBLE_C.replace("2 * n", "42L"), 5.0), ("not C", 0.0)] {
        lab.write("root/submission/double.c", source);
        lab.shell("AUTOGRADER_ROOT=$PWD/root root/source/run_autograder").success();
        let results: Value = serde_json::from_str(&lab.read("root/results/results.json")).unwrap();
        assert_eq!(
            (&results["score"], column(&results["tests"], "visibility")),
            (&score.into(), vec!["visible".into(), "hidden".into()])
        );
    }
    lab.shell("rm -r root/results root/source/cases/double-1/expected.snap; AUTOGRADER_ROOT=$PWD/root root/source/run_autograder").failure();
    assert!(!lab.path("root/results").exists());
}

#[test]
fn pack_makes_a_clean_zip_whose_team_class_reads() {
    needs!("make");
    let lab = secretive_course();
    lab.run("kit --out kit").success();
    lab.write("kit/double.c", format!("#include \"util.h\"\n{DOUBLE_C}"));
    lab.write("kit/util.h", "/* mine */");
    lab.compile("kit/a.out", DOUBLE_C);
    let make = |target: &str| lab.shell(&format!("make -s -C kit GABARITO='{GABARITO}' {target}"));
    make("test-some test-all").success();
    make("pack TEAM='Inês Um, João Dois'").success().stdout(contains("with TEAM.txt, double.c, util.h."));
    lab.shell("mkdir class; cp kit/double.zip class/").success();
    crate::class::run(&lab, "class");
    assert_eq!(crate::class::grades(&lab), ["Inês Um,10,10,graded", "João Dois,10,10,graded"]);
    lab.write("kit/double.c", "int main(void) {}");
    lab.run("pack kit --out late.zip")
        .code(1)
        .stdout(contains("did not all pass"))
        .stderr(contains("no team"));
    assert!(lab.path("late.zip").exists());
}

#[test]
fn a_kit_keeps_the_run_bit_of_starter_files() {
    let lab = Lab::double("");
    lab.script("cases/double/starter/try.sh", "echo tried");
    lab.write("cases/double/starter/notes.txt", "Read me.");
    lab.run("kit --exercise double --out kit").success();
    lab.shell("test ! -x kit/notes.txt && kit/try.sh").success().stdout("tried\n");
}
