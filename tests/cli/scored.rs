//! Right answers that earn by speed, or by a checker's measure.

use predicates::prelude::*;
use predicates::str::contains;
use serde_json::Value;

use crate::support::*;

const BY_SPEED: &str = "reference = 'reference.c'
[[group]]\nname = 'fast'\ncases = ['*']\nscoring = 'speed'\nfull_at = 1.5\nzero_at = 6\n";

/// It doubles its input after `body`. `work` uses that much CPU time on any machine, however busy.
fn working(body: &str) -> String {
    format!(
        "#include <pthread.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <sys/wait.h>\n#include <time.h>
#include <unistd.h>
void *work(void *ms) {{
    struct timespec t;
    do clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t); while (t.tv_sec * 1000 + t.tv_nsec / 1000000 < (long)ms);
    return 0;
}}
int main(void) {{ long n; if (scanf(\"%ld\", &n) != 1) return 1; {body} printf(\"%ld\\n\", 2 * n); }}\n"
    )
}

fn taking(milliseconds: u32) -> String {
    working(&format!("work((void *){milliseconds});"))
}

fn by_speed(top: &str) -> Lab {
    let lab = Lab::double(&format!("{top}\n{BY_SPEED}"));
    lab.write("cases/double/reference.c", taking(30));
    lab
}

#[track_caller]
fn assert_within(value: &Value, range: std::ops::Range<f64>) {
    assert!(range.contains(&value.as_f64().unwrap()), "{value} is not in {range:?}");
}

#[test]
fn a_right_answer_earns_by_its_time_with_all_its_threads_and_children() {
    // The limit is below what still earns points.
    let lab = by_speed("time_limit = '70ms'");
    lab.write("quick.c", working("usleep(50000); work((void *)10);"));
    lab.run("grade quick.c").success().stdout(contains("the reference's time").and(contains("earns 100%")));

    let in_three = "pthread_t other; if (!fork()) work((void *)30), _exit(0);
        pthread_create(&other, 0, work, (void *)30); work((void *)30); pthread_join(other, 0); wait(0);";
    lab.write("middling.c", working(in_three));
    let report = lab.json("grade middling.c", 1);
    assert_within(&report["score"], 4.0..6.0);
    assert_within(&report["groups"][0]["multiple"], 2.6..3.4);
    assert_eq!((&report["cases"][0]["verdict"], &report["provisional"]), (&"pass".into(), &false.into()));

    lab.write("endless.c", working("work((void *)20000);"));
    assert_eq!(lab.failure("endless.c")["verdict"], "timeout");
    lab.write("wrong.c", working("n++;"));
    assert_eq!(lab.json("grade wrong.c", 1)["score"], 0.0);

    lab.write("double.sh", DOUBLE_SH);
    lab.run("grade double.sh --lang pt").success().stdout(contains("uma referência em C"));
}

#[test]
fn every_timed_run_is_judged() {
    let lab = by_speed("");
    // One run in three is wrong, so most gradings start with a right one.
    lab.write("fickle.c", working("unsigned char r; getentropy(&r, 1); work((void *)90); n += r % 3 == 0;"));
    let fails_later =
        |report: &Value| report["cases"][0]["message"].as_str().unwrap().contains("an earlier run");
    let report = (0..20).map(|_| lab.json("grade fickle.c", 1)).find(fails_later).unwrap();
    assert_eq!((&report["score"], &report["cases"][0]["verdict"]), (&0.0.into(), &"wrong-output".into()));
}

#[test]
fn a_rerun_moves_no_mark_and_equal_programs_earn_the_same() {
    let lab = by_speed("hidden = ['double-1']");
    ["ana", "bia"].iter().for_each(|name| lab.write(&format!("in/{name}/double.c"), taking(60)));
    let run = || {
        lab.run("class in --out out --jobs 2").success();
        serde_json::from_str::<Value>(&lab.read("out/results.json")).unwrap()["students"].clone()
    };
    let first = run();
    let measure_of = |student: &Value| student["result"]["cases"][0]["measure"].clone();
    assert_within(&measure_of(&first[0])["credit"], 0.6..0.95);
    assert_eq!(measure_of(&first[0]), measure_of(&first[1]));
    assert_eq!(run(), first);
    let page = lab.read("out/feedback/ana.html");
    assert!(page.contains("all points at 1.5×, none at 6×") && !page.contains("ms against"), "{page}");

    lab.write("cases/double/reference.c", taking(70));
    assert_eq!(run()[0]["score"], 10.0);
}

#[test]
fn a_reference_that_is_too_fast_marks_nobody() {
    let lab = by_speed("");
    lab.write("in/ana/double.c", DOUBLE_C);
    lab.write("cases/double/reference.c", DOUBLE_C);
    lab.run("check").code(1).stdout(contains("unmeasurable").and(contains("too fast to measure")));
    for command in ["grade in/ana", "class in --out out"] {
        lab.run(command).code(2).stderr(contains("double-1").and(contains("too fast to measure")));
    }
}

#[test]
fn a_kit_has_no_reference_and_says_that_it_does_not_time() {
    let lab = by_speed("time_limit = '100ms'");
    lab.write("slow.c", taking(150));
    lab.run("kit --out kit").success();
    assert!(!lab.path("kit/cases/double/reference.c").exists());
    lab.run("grade slow.c --cases kit/cases").success().stdout(contains("Speed is not measured here"));
}

/// An answer is a number, which is its own measure. The golden's is 42.
fn by_quality(protocol: &str, ends: &str) -> Lab {
    let lab = Lab::double(&format!(
        "checker = 'check.sh'\nchecker_protocol = '{protocol}'
        [[group]]\nname = 'good'\ncases = ['*']\nscoring = 'quality'\n{ends}"
    ));
    let checker = match protocol {
        "kattis" => "read n; [ \"$n\" -ge 0 ] || exit 43; printf '%s\\r\\n' $n > $3score.txt; exit 42",
        _ => "read n < $2; [ \"$n\" -ge 0 ] 2>&- || exit 1; echo points $n >&2; exit 7",
    };
    lab.script("cases/double/check.sh", checker);
    lab
}

const LOWER: &str = "full_at = 1\nzero_at = 2";

fn answering(lab: &Lab, answer: &str, status: i32) -> Value {
    lab.script("prog", &format!("echo {answer}"));
    lab.json("grade prog", status)
}

#[test]
fn a_checkers_measure_earns_against_the_goldens_or_a_stated_target() {
    for protocol in ["kattis", "testlib"] {
        let lab = by_quality(protocol, LOWER);
        for (answer, status, score) in
            [("40", 0, 10.0), ("42", 0, 10.0), ("63", 1, 5.0), ("99", 1, 0.0), ("x", 1, 0.0)]
        {
            assert_eq!(answering(&lab, answer, status)["score"], score, "{protocol} {answer}");
        }
        assert_eq!(answering(&lab, "0", 1)["doubts"][0]["cause"], "no-measure");
        lab.write("cases/double-1/case.toml", "\u{feff}target = 50\r\n");
        let report = answering(&lab, "60", 1);
        assert_has(&report["cases"][0]["message"], "120% of the target (60 against 50), which earns 80%");
        assert_eq!([&report["groups"][0]["multiple"], &report["groups"][0]["scale"]["zero_at"]], [1.2, 2.0]);
        lab.run("kit --out kit").success();
        assert_eq!(lab.json("grade prog --cases kit/cases", 1)["score"], 8.0);
    }
    let higher = by_quality("kattis", "full_at = 1\nzero_at = 0.5");
    for (answer, status, score) in [("50", 0, 10.0), ("21", 1, 0.0), ("0", 1, 0.0), ("35", 1, 6.66666)] {
        assert_within(&answering(&higher, answer, status)["score"], score..score + 0.0001);
    }
}

#[test]
fn a_better_reference_outdates_the_golden_that_is_the_target() {
    let lab = by_quality("kattis", LOWER);
    lab.write(
        "cases/double/exercise.toml",
        format!("reference = 'best.sh'\n{}", lab.read("cases/double/exercise.toml")),
    );
    lab.script("cases/double/best.sh", "echo 042");
    lab.script("cases/double/right/fair.sh", "echo 63");
    lab.script("cases/double/wrong/poor.sh", "echo 80");
    lab.run("check").success().stdout(contains("right/fair.sh earns 5 / 10"));
    lab.script("cases/double/best.sh", "echo 21");
    lab.run("check").code(1).stdout(contains("stale-golden"));
    lab.run("bless --accept").success();
    assert_eq!(answering(&lab, "42", 1)["score"], 0.0);

    // The named file stands, but the better one beside it may be the one meant.
    lab.script("both/double.sh", "echo 31");
    lab.script("both/other.sh", "echo 21");
    assert_eq!(lab.json("grade both", 1)["doubts"][0]["cause"], "several-versions");
}

#[test]
fn what_cannot_be_measured_is_the_courses_fault() {
    let lab = by_quality("kattis", LOWER);
    lab.script("prog", "echo 42");
    for (checker, cause) in [
        ("exit 42", "score.txt"),
        ("echo nan > $3score.txt; exit 42", "gives no measure"),
        ("echo 0 > $3score.txt; exit 42", "must be above 0"),
        ("exit 43", "cannot measure the golden"),
    ] {
        lab.script("cases/double/check.sh", checker);
        lab.run("grade prog").code(2).stderr(contains(cause));
    }
    let group = "[[group]]\nname = 'g'\ncases = ['*']\n";
    for (keys, cause) in [
        ("scoring = 'speed'", "both ends"),
        ("scoring = 'speed'\nfull_at = 3\nzero_at = 2", "full_at < zero_at"),
        ("scoring = 'speed'\nfull_at = 2\nzero_at = 3", "add reference"),
        ("scoring = 'quality'\nfull_at = 2\nzero_at = 2", "less is better"),
        ("scoring = 'quality'\nfull_at = 2\nzero_at = 3", "add checker"),
        ("full_at = 2", "needs scoring"),
    ] {
        lab.write("cases/double/exercise.toml", format!("{group}{keys}"));
        lab.run("grade prog").code(2).stderr(contains("exercise.toml").and(contains(cause)));
    }
    lab.write_all(&[("cases/double/exercise.toml", ""), ("cases/double-1/case.toml", "target = 5")]);
    lab.run("grade prog").code(2).stderr(contains("case.toml").and(contains("needs a group")));
}
