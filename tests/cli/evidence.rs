//! What the results folder keeps for a reviewer: every case whole, every file, and earlier submissions.

use std::collections::BTreeSet;
use std::fs;

use base::finding::{Output, Verdict};
use base::messages::Lang;
use gradebook::evidence::{self, Absent, Content, Evidence, Form, Store};
use gradebook::results::{AssignmentFolder, Stored, records};
use gradebook::{GradedHandin, Record};

use crate::class::{WRONG_SH, lab, run};
use crate::format_2::{CLASS, stored_course};
use crate::support::*;

const PDF: &[u8] = b"%PDF-1.4\r\n\0\xff\xfe a report";

fn handin_in(lab: &Lab, out: &str, student: &str) -> GradedHandin {
    let stored = Stored::load(&AssignmentFolder::of_class(&lab.path(out), "")).unwrap();
    stored.batch.handins.into_iter().find(|handin| handin.sender.name == student).unwrap()
}

fn text(evidence: &Evidence, content: &Content) -> String {
    String::from_utf8(evidence.with_gaps_told(content, Lang::En).unwrap()).unwrap()
}

fn numbers(last: usize) -> String {
    (1..=last).map(|number| format!("{number}\n")).collect()
}

fn kept_in(lab: &Lab, out: &str) -> BTreeSet<evidence::Digest> {
    Store::within(&lab.path(out)).digests().unwrap().into_iter().collect()
}

/// Both fail a short case and a long, hidden one, by the same mistake.
fn class_of_copiers() -> Lab {
    let lab = Lab::new();
    lab.write("cases/double/exercise.toml", "hidden = ['*long']");
    lab.case("double-1", "7\n", "7\n");
    lab.case("double-2", "2999\n", "2999\n");
    lab.case("double-long", numbers(3000), &numbers(3000));
    lab.write("cases/double-long/case.toml", "args = ['secret-argument']");
    lab.write("cases/double-long/files/table.txt", "secret-file\n".repeat(50));
    for student in ["student-01", "student-02"] {
        lab.script(&format!("class/{student}/a.sh"), "seq 20000 >&2; sed s/^2999$/oops/");
        lab.write(&format!("class/{student}/report.pdf"), PDF);
    }
    lab
}

#[track_caller]
fn assert_is_whole(lab: &Lab, out: &str) {
    let record = handin_in(lab, out, "student-02").latest;
    let evidence = Evidence::of(&lab.path(out), &record);
    let [passed, short, long] = &evidence.cases().unwrap()[..] else { panic!("three cases") };
    assert_eq!(text(&evidence, &passed.run.as_ref().unwrap().stdout), "7\n");
    assert!(passed.failure.is_none() && short.failure.is_some());
    let (posed, run) = (&long.posed, long.run.as_ref().unwrap());
    assert_eq!(text(&evidence, &posed.input), numbers(3000));
    assert_eq!(posed.arguments, ["secret-argument"]);
    assert_eq!(text(&evidence, &posed.files[0].1), "secret-file\n".repeat(50));
    assert_eq!(text(&evidence, &posed.expected[0].1), numbers(3000));
    assert_eq!(text(&evidence, &run.stdout), numbers(3000).replace("2999", "oops"));
    assert_eq!(text(&evidence, &run.stderr), numbers(20000));
    assert_eq!(long.failure.as_ref().unwrap().difference.as_ref().unwrap().line, 2999);
    assert_eq!(evidence.file("report.pdf").unwrap(), PDF);
    assert_eq!(evidence.file("../run.toml"), Err(Absent::NoSuchFile));
}

#[test]
fn every_case_and_file_is_whole_in_a_copy_and_after_a_rerun_from_the_cache() {
    let lab = class_of_copiers();
    run(&lab, "class --dry-run");
    assert!(!lab.path("out/evidence").exists());
    run(&lab, "class");
    // The input and the golden are alike. Then its file, stdout, stderr, the list of cases, and two handed-in files.
    assert_eq!(kept_in(&lab, "out").len(), 7);
    lab.shell("rm -r out/evidence").success();
    let record = handin_in(&lab, "out", "student-01").latest;
    assert!(matches!(Evidence::of(&lab.path("out"), &record).cases(), Err(Absent::Lost(_))));
    run(&lab, "class");
    lab.shell("cd out; git init -q; git add .; git -c user.name=a -c user.email=a@b commit -qm results")
        .success();
    lab.shell(
        "git clone -q -c core.autocrlf=true out copy; ! grep -rl secret- out/feedback; rm -r cases class out",
    )
    .success();
    assert_is_whole(&lab, "copy");
    let needed = evidence::digests(&Store::within(&lab.path("copy")), &record).unwrap();
    assert_eq!(BTreeSet::from_iter(needed), kept_in(&lab, "copy"));
}

#[test]
fn a_shards_one_file_carries_its_evidence() {
    let lab = class_of_copiers();
    for shard in ["1/2", "2/2"] {
        lab.run(&format!("class class --out shards --sandbox auto --shard {shard}")).success();
    }
    lab.shell("mkdir sent; cp shards/shard-*.json sent; rm -r shards cases class").success();
    lab.run("merge sent --out out").success();
    assert_is_whole(&lab, "out");
    assert_eq!(lab.leftovers(), 0);
}

#[test]
fn a_record_from_another_machine_is_saved_only_with_all_its_evidence() {
    let lab = class_of_copiers();
    run(&lab, "class");
    let GradedHandin { sender, latest: mut record, .. } = handin_in(&lab, "out", "student-01");
    let (theirs, ours) = (Store::within(&lab.path("out")), Store::within(&lab.path("arrived")));
    for digest in evidence::digests(&theirs, &record).unwrap() {
        assert!(evidence::receive(&ours, &mut record).is_err());
        assert!(ours.put_packed(digest, b"cut short").is_err());
        ours.put_packed(digest, &theirs.get_packed(digest).unwrap()).unwrap();
    }
    evidence::receive(&ours, &mut record).unwrap();
    records::save(&lab.path("other"), &sender, &record).unwrap();
    assert_eq!(kept_in(&lab, "other"), kept_in(&lab, "out"));
}

#[test]
fn a_flood_keeps_its_start_and_its_first_difference_and_a_written_file_is_kept() {
    let lab = Lab::double("compare = 'tokens'");
    lab.write("cases/double-1/case.toml", "writes = ['log.txt']");
    lab.write("cases/double-1/expected.files/log.txt.snap", lab.read("cases/double-1/expected.snap"));
    let blanks = "head -c 2000000 /dev/zero | tr '\\0' ' '";
    lab.script(
        "class/student-01.sh",
        &format!("seq 100 > log.txt; {blanks}; echo wrong; {blanks}; seq 300000 >&2"),
    );
    run(&lab, "class");
    let record = handin_in(&lab, "out", "student-01").latest;
    let evidence = Evidence::of(&lab.path("out"), &record);
    let run = evidence.cases().unwrap().remove(0).run.unwrap();
    let (stdout, stderr) = (text(&evidence, &run.stdout), text(&evidence, &run.stderr));
    assert_eq!((run.stdout.size, run.stderr.size), (4_000_006, numbers(300_000).len() as u64));
    assert!(stdout.len() < 1_200_000 && stdout.contains("  wrong\n  "));
    assert_eq!(stdout.matches("bytes not kept here").count(), 2);
    assert!(
        stderr.starts_with(&numbers(150_000)) && stderr.ends_with("\n300000\n") && stderr.len() < 1_200_000
    );
    assert_eq!(text(&evidence, run.output(&Output::File("log.txt".into())).unwrap()), numbers(100));
}

#[test]
fn each_kind_of_case_has_what_it_was_given_and_what_it_gave() {
    needs!("python3");
    let lab = stored_course();
    for (exercise, form) in [
        ("conversation", Form::Conversation),
        ("functions", Form::Code),
        ("driver", Form::Calls),
        ("interactor", Form::Interactor),
        ("suite", Form::Suite),
        ("own", Form::StudentsTests),
    ] {
        // The second run has every answer from the cache.
        for _ in 0..2 {
            let _ = fs::remove_dir_all(lab.path(&format!("{exercise}/evidence")));
            lab.run(&format!(
                "class handins/{exercise} --exercise {exercise} --out {exercise} --sandbox auto"
            ))
            .success();
        }
        let mut failures = 0;
        for student in ["student-01", "student-02"] {
            let record = handin_in(&lab, exercise, student).latest;
            let evidence = Evidence::of(&lab.path(exercise), &record);
            let (cases, results) = (evidence.cases().unwrap(), &record.report.as_ref().unwrap().cases);
            assert!(cases.len() == results.len() && cases.iter().any(|case| case.posed.form == form));
            for (case, result) in cases.iter().zip(results).filter(|(case, _)| case.posed.form == form) {
                let given: String = case.posed.contents().map(|content| text(&evidence, content)).collect();
                assert!(!given.is_empty(), "{}", result.name);
                failures += usize::from(!result.passed());
                let Some(run) = &case.run else {
                    assert!(result.verdict() == Verdict::NotRun && case.failure.is_some(), "{}", result.name);
                    continue;
                };
                match form {
                    Form::Interactor => assert!(text(&evidence, &run.exchange).contains("> ")),
                    Form::Suite => assert_eq!(text(&evidence, &run.framework).is_empty(), result.passed()),
                    Form::StudentsTests => {
                        assert_eq!(text(&evidence, &run.framework).is_empty(), !result.passed())
                    }
                    _ => {
                        let is_alike =
                            text(&evidence, &run.stdout) == text(&evidence, &case.posed.expected[0].1);
                        assert!(!run.stdout.is_empty() && (result.passed() || !is_alike), "{}", result.name);
                    }
                }
            }
        }
        assert!(failures > 0, "{exercise}");
    }
}

#[test]
fn a_handin_that_does_not_build_has_its_inputs_and_files_but_for_compiled_programs() {
    let lab = lab("sources = ['double.c']");
    let source = format!("int main( {{ /* {} */", "long ".repeat(60_000));
    lab.write("class/student-01/double.c", &source);
    lab.write("class/student-01/double.o", b"\x7fELF\0\0\0\0");
    run(&lab, "class");
    let record = handin_in(&lab, "out", "student-01").latest;
    let evidence = Evidence::of(&lab.path("out"), &record);
    let case = evidence.cases().unwrap().remove(0);
    assert!(case.run.is_none() && text(&evidence, &case.posed.input) == "21\n");
    assert_eq!(evidence.file("double.c").unwrap(), source.as_bytes());
    assert_eq!(evidence.file("double.o"), Err(Absent::LeftOut));
}

#[test]
fn a_regrade_removes_only_what_no_record_on_disk_names_and_nothing_while_one_is_saved() {
    let lab = lab("");
    let regrade_on = |last| {
        lab.case("double-2", numbers(last), "2\n");
        run(&lab, "class");
    };
    let has_input = |last| kept_in(&lab, "out").contains(&evidence::Digest::of(numbers(last).as_bytes()));
    lab.script("class/student-01/a.sh", WRONG_SH);
    regrade_on(100);
    lab.script("class/student-01/a.sh", DOUBLE_SH);
    regrade_on(200);
    let saving = fs::File::open(lab.path("out/evidence")).unwrap();
    saving.lock_shared().unwrap();
    regrade_on(300);
    assert!(has_input(200));
    saving.unlock().unwrap();
    regrade_on(400);
    assert_eq!([100, 200, 300, 400].map(has_input), [true, false, false, true]);
}

fn finish_review(lab: &Lab, version: &str) {
    let action =
        "format = 1\n[[action]]\nid = 'e9a3591d41b0'\nauthor = 'assistant-1'\ntime = '2020-01-01T00:00:00Z'";
    let change = format!(
        "[[action.change]]\nsubject = 'score/student-01'\nto.score = {{ items = [], done = '{version}' }}"
    );
    lab.write("out/reviews/2020-01-01-assistant-1-e9a3591d41b0.1.toml", format!("{action}\n{change}\n"));
}

#[test]
fn a_new_report_reopens_a_review_whose_submission_can_still_be_read() {
    let lab = lab("sources = ['double.c']");
    lab.write("class/student-01/double.c", DOUBLE_C);
    lab.write("class/student-01/report.pdf", PDF);
    run(&lab, "class");
    let first = handin_in(&lab, "out", "student-01").latest;
    finish_review(&lab, first.version());
    let is_provisional_after = |name: &str| {
        lab.write(&format!("class/student-01/{name}"), "%PDF-1.4\0 anew");
        run(&lab, "class")["students"][0]["provisional"] == true
    };
    assert!(!is_provisional_after("notes.bin"));
    assert!(is_provisional_after("report.pdf"));
    let (now, out) = (handin_in(&lab, "out", "student-01"), lab.path("out"));
    let reviewed: Record = records::of_version(&out, &now.sender, first.version()).unwrap();
    assert_eq!(Evidence::of(&out, &reviewed).file("report.pdf").unwrap(), PDF);
    assert!(records::of_version(&out, &now.sender, "unknown").is_none());
}

#[test]
fn a_review_of_an_earlier_release_stays_done_until_the_report_changes() {
    let lab = lab("sources = ['double.c']");
    lab.write("class/student-01/double.c", DOUBLE_C);
    lab.write("class/student-01/report.md", "First.");
    finish_review(&lab, run(&lab, "class")["students"][0]["digest"].as_str().unwrap());
    for (report, is_reopened) in [("First.", false), ("First.", false), ("Second.", true), ("Second.", true)]
    {
        lab.write("class/student-01/report.md", report);
        assert_eq!(run(&lab, "class")["students"][0]["provisional"], is_reopened);
    }
}

#[test]
fn an_earlier_releases_folder_says_that_it_has_none_until_it_is_graded_again() {
    let (lab, out) = (stored_course(), "results/class");
    let record = handin_in(&lab, out, "student-01").latest;
    let evidence = Evidence::of(&lab.path(out), &record);
    assert_eq!(evidence.file("total.c"), Err(Absent::NotKept));
    assert!(evidence.cases().err().unwrap().to_string().starts_with("An earlier gabarito graded"));
    lab.run(CLASS).success();
    let regraded = handin_in(&lab, out, "student-01").latest;
    assert!(regraded.has_version(record.version()));
    assert!(!Evidence::of(&lab.path(out), &regraded).cases().unwrap().is_empty());
}
