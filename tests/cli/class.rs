//! `class`: intake, outputs, the cache and shards.

use std::process::Stdio;

use predicates::prelude::*;
use predicates::str::contains;
use serde_json::Value;

use crate::support::*;

pub const WRONG_SH: &str = "echo 42";

/// Two cases, of which [`WRONG_SH`] passes one.
pub fn lab(settings: &str) -> Lab {
    let lab = Lab::double(settings);
    lab.case("double-2", "77777\n", "155554\n");
    lab
}

pub fn run(lab: &Lab, arguments: &str) -> Value {
    lab.json(&format!("class {arguments} --out out --sandbox auto"), 0)
}

/// The first four columns of the gradebook.
pub fn grades(lab: &Lab) -> Vec<String> {
    let records = csv::Reader::from_path(lab.path("out/grades.csv")).unwrap().into_records();
    records.map(|record| record.unwrap().iter().take(4).collect::<Vec<_>>().join(",")).collect()
}

#[test]
fn each_students_trouble_is_theirs_alone() {
    let lab = lab("sources = ['double.c']");
    lab.write("class/ana/lab/double.c", DOUBLE_C);
    lab.write("class/bia.c", DOUBLE_C.replace("2 * n", "42L"));
    lab.write("class/caio.zip", zipped(&[("double.c", DOUBLE_C.as_bytes())]));
    lab.write("class/davi/double.c", "int main( {");
    lab.write("class/eva.zip", zipped(&[("../../double.c", DOUBLE_C.as_bytes())]));
    lab.write("class/fabio/report.pdf", "%PDF");
    lab.compile("class/gil/a.out", DOUBLE_C);
    lab.write("class/hugo.zip", "not a zip");
    lab.write("class/=cmd|calc;@x.c", "#include \"ana/lab/double.c\"\n");
    lab.write("class/notes.md", "the teacher's own");
    run(&lab, "class");
    assert!(lab.read("out/grades.csv").starts_with("student,score,max_score,status,"));
    let expected = [
        "ana,10,10,graded",
        "bia,5,10,graded",
        "caio,10,10,graded",
        "'=cmd|calc;'@x,0,10,build-failed",
        "davi,0,10,build-failed",
        "eva,10,10,graded",
        "fabio,0,10,unusable",
        "gil,0,10,unusable",
        "hugo,0,10,unusable",
    ];
    assert_eq!(grades(&lab), expected);
}

#[test]
fn moodle_and_canvas_downloads_are_taken_as_they_come() {
    let lab = lab("");
    let (source, header) = (format!("#include \"util.h\"\n{DOUBLE_C}"), b"/* needed */");
    let mut download = zipped(&[
        ("JoXo Silva_101_assignsubmission_file/a.c", DOUBLE_C.as_bytes()),
        ("Ine\u{302}s_102_assignsubmission_file_/a.zip", &zipped(&[("a.c", DOUBLE_C.as_bytes())])),
        ("Rui_103_assignsubmission_file_a.c", source.as_bytes()),
        ("Rui_103_assignsubmission_file_util.h", header),
        ("Rui_104_assignsubmission_file_a.sh", WRONG_SH.as_bytes()),
        ("Zeca_105_assignsubmission_file/../../a.c", DOUBLE_C.as_bytes()),
    ]);
    // Windows in Brazil writes names in code page 850, where 0xc6 is ã.
    let places: Vec<_> = (0..download.len()).filter(|&at| download[at..].starts_with(b"JoXo")).collect();
    places.into_iter().for_each(|at| download[at + 2] = 0xc6);
    lab.write("moodle.zip", download);
    run(&lab, "moodle.zip");
    assert_eq!(
        grades(&lab),
        [
            "Inês,10,10,graded",
            "João Silva,10,10,graded",
            "Rui (103),10,10,graded",
            "Rui (104),5,10,graded",
            "Zeca,0,10,unusable"
        ]
    );
    lab.write("canvas/submissions/silvaana_LATE_11_901_a-1.c", &source);
    lab.write("canvas/submissions/silvaana_11_902_util-2.h", header);
    lab.write("canvas/submissions/anon_12_903_a.sh", WRONG_SH);
    lab.write("roster.csv", "name\nAna Silva\n");
    run(&lab, "canvas --roster roster.csv");
    assert_eq!(grades(&lab), ["Ana Silva,10,10,graded", "anon_12,5,10,graded"]);
    assert!(!lab.path("out/feedback/zeca.html").exists());
}

#[test]
fn a_fault_of_the_course_leaves_a_blank_and_exit_2_never_a_zero() {
    let lab = lab("checker = 'check.sh'");
    lab.script("cases/double/check.sh", "grep -q boom && exit 1; exit 42");
    lab.script("class/ana.sh", DOUBLE_SH);
    lab.script("class/bia.sh", "echo boom");
    lab.run("class class --out out --sandbox auto").code(2).stderr(contains("bia: cannot judge"));
    assert_eq!(grades(&lab), ["ana,10,10,graded", "bia,,10,error"]);
}

#[test]
fn a_feedback_page_reveals_no_hidden_case_and_no_other_student() {
    let lab = lab("hidden = ['double-2']");
    lab.script("class/anabela/a.sh", "read n; echo '<script>' $n; echo $n >&2");
    lab.write("class/anabela/TEAM.txt", "anabela\nbernardo\n");
    lab.script("class/catarina.sh", DOUBLE_SH);
    run(&lab, "class");
    let page = lab.read("out/feedback/bernardo.html");
    assert!(page.contains("&lt;script&gt; 21") && page.contains("hidden case 1"), "{page}");
    for secret in ["double-2", "77777", "155554", "anabela", "catarina", "<script"] {
        assert!(!page.contains(secret), "{secret}");
    }
}

/// Each run of these programs leaves a line in `runs`, which needs the sandbox off.
fn counting_class(students: usize, extra: &str) -> Lab {
    let lab = lab("time_limit = '20s'");
    for student in 0..students {
        lab.script(
            &format!("class/s{student}.sh"),
            &format!("cd '{}'; echo {student} >> runs; {extra} {DOUBLE_SH}", lab.absolute("")),
        );
    }
    lab
}

fn runs_made_by(lab: &Lab) -> usize {
    lab.write("runs", "");
    lab.run("class class --out out --sandbox off").success();
    lab.read("runs").lines().count()
}

#[test]
fn a_rerun_does_only_what_is_new() {
    let lab = counting_class(3, "");
    assert_eq!(runs_made_by(&lab), 6);
    let first = (lab.read("out/grades.csv"), lab.read("out/results.json"));
    assert_eq!(runs_made_by(&lab), 0);
    assert_eq!((lab.read("out/grades.csv"), lab.read("out/results.json")), first);
    lab.case("double-2", "5\n", "11\n");
    assert_eq!(runs_made_by(&lab), 3);
    lab.shell("echo >> class/s1.sh").success();
    assert_eq!(runs_made_by(&lab), 2);
    lab.write("cases/double/exercise.toml", "time_limit = '20s'\npoints = 4");
    assert_eq!((runs_made_by(&lab), &*grades(&lab)[0]), (0, "s0,2,4,graded"));
    for settings in ["time_limit = '19s'", "time_limit = '19s'\ncompare = 'tokens'"] {
        lab.write("cases/double/exercise.toml", settings);
        assert_eq!(runs_made_by(&lab), 6);
    }
}

#[test]
fn a_killed_run_resumes_to_the_same_gradebook() {
    let lab = counting_class(4, "[ ! -e hold ] || [ $(wc -l < runs) -lt 6 ] || sleep 30;");
    lab.write("hold", "");
    lab.write("runs", "");
    let mut grader =
        lab.command("class class --out out --sandbox off --jobs 1").stdout(Stdio::null()).spawn().unwrap();
    wait_until("the sixth run starts", || lab.read("runs").lines().count() == 6);
    grader.kill().and_then(|()| grader.wait()).unwrap();
    assert!(!lab.path("out/grades.csv").exists());
    lab.shell("rm hold; for file in out/.cache/*; do printf '\\ntorn {\"na' >> $file; done").success();
    assert_eq!(runs_made_by(&lab), 3);
    assert_eq!(grades(&lab), (0..4).map(|student| format!("s{student},10,10,graded")).collect::<Vec<_>>());
}

/// Long enough to be told from chance.
pub fn long_program(rename: &str) -> String {
    bundled("minecraft/right/minecraft.c")
        .replace("#include \"minecraft.h\"", &bundled("minecraft/right/minecraft.h"))
        .replace("altitudes", rename)
}

#[test]
fn merged_shards_equal_the_single_run_and_bad_sets_are_refused() {
    let lab = lab("");
    for (student, body) in [("ana", DOUBLE_SH), ("caio", WRONG_SH), ("eva", "exit 1")] {
        lab.script(&format!("class/{student}.sh"), body);
    }
    lab.write("class/bia.c", long_program("a"));
    lab.write("class/davi.c", long_program("b"));
    lab.write("roster.csv", "name\nana\nzeca\n");
    let shard = |shard: &str, out: &str| {
        lab.run(&format!("class class --sandbox auto --shard {shard} --out {out}")).success()
    };
    assert_eq!(run(&lab, "class --roster roster.csv")["similar"][0]["right"], "davi");
    (1..=3).for_each(|number| drop(shard(&format!("{number}/3"), &format!("shards/{number}"))));
    lab.run("merge shards --out merged --roster roster.csv").success();
    lab.shell("diff -r -x .cache out merged").success();
    lab.run("merge shards/1 shards/3 --out bad").code(2).stderr(contains("missing shards: 2/3"));
    lab.run("merge shards shards/3 --out bad").code(2).stderr(contains("repeats shard 3"));
    lab.case("double-2", "5\n", "10\n");
    shard("2/3", "shards/2");
    lab.run("merge shards --out bad").code(2).stderr(contains("differ in the exercise or its cases"));
    assert!(!lab.path("bad").exists());
}

#[test]
fn similar_flags_copies_but_not_teammates_or_starter_code() {
    let lab = lab("");
    lab.write("class/ana/a.c", long_program("alturas"));
    lab.write("class/bia/b.c", format!("/* my own work */\n{}", long_program("h")));
    lab.write("class/caio/c.c", DOUBLE_C);
    let pairs = &lab.json("similar class --html pairs.html", 0)["pairs"];
    assert_eq!((column(pairs, "left"), column(pairs, "right")), (vec!["ana".into()], vec!["bia".into()]));
    assert!(lab.read("pairs.html").contains("alturas"));
    lab.write("starter.c", long_program("given"));
    lab.write("roster.csv", "name,team\nana,1\nbia,1\n");
    for excuse in ["--starter starter.c", "--roster roster.csv"] {
        lab.run(&format!("similar class {excuse}")).success().stdout(contains("ana").not());
    }
}

#[test]
fn similar_lists_only_the_pair_that_stands_out_from_its_class() {
    let lab = lab("");
    for (student, own) in
        ["ana", "bia", "caio", "davi", "eva", "gil", "hugo"].into_iter().zip([1, 2, 3, 4, 5, 6, 1])
    {
        let steps: String = (0..12).map(|step| format!("{student} += {};\n", 100 * own + step)).collect();
        let own = format!("int own(int {student}) {{\n{steps}return {student}; }}");
        lab.write(&format!("class/{student}.c"), long_program("given") + &own);
    }
    let pairs = &lab.json("similar class", 0)["pairs"];
    assert_eq!((column(pairs, "left"), column(pairs, "right")), (vec!["ana".into()], vec!["hugo".into()]));
    assert_eq!(lab.json("similar class --min-score 0", 0)["total"], 21);
}

#[test]
fn the_example_class_grades() {
    needs!("valgrind");
    let lab = Lab::new();
    let example = format!("{PROJECT}/docs/example-class");
    let results = run(&lab, &format!("'{example}/submissions' --policy '{example}/policy.toml'"));
    assert_eq!(results["exercise"], "minecraft");
    for status in ["graded", "build-failed", "missing"] {
        assert!(column(&results["students"], "status").contains(&status.into()));
    }
    assert_eq!(results["similar"].as_array().unwrap().len(), 1);
}

#[test]
fn canvass_latest_attachment_counts_and_look_alike_names_are_not_canvas() {
    let lab = lab("");
    lab.script("canvas/ana_5_99_a.sh", WRONG_SH);
    lab.script("canvas/ana_5_102_a-1.sh", DOUBLE_SH);
    run(&lab, "canvas");
    assert_eq!(grades(&lab), ["ana,10,10,graded"]);
    lab.script("plain/ep_1_2026_ana.sh", DOUBLE_SH);
    lab.script("plain/ep_1_2026_bia.sh", WRONG_SH);
    run(&lab, "plain");
    assert_eq!(grades(&lab), ["ep_1_2026_ana,10,10,graded", "ep_1_2026_bia,5,10,graded"]);
}
