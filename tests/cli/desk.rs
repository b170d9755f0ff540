//! The review desk, in a real browser.

use crate::browser::*;
use crate::class::{grades, lab, run};
use crate::open_desk::{Desk, STYLE_RULE, reviewable_class};
use crate::support::*;

#[test]
fn the_demos_ten_students_are_reviewed_by_keyboard_and_their_pages_show_it() {
    needs!("chromium", "chromedriver");
    let lab = Lab::new();
    lab.run(&format!("term '{PROJECT}/docs/example-term/term.toml' --out out --sandbox auto")).success();
    let (desk, browser) = (Desk::open(&lab, "out --as Ana"), Browser::new(&lab));
    browser.open(&desk.address);
    browser.click_on("Review brackets");
    assert_eq!((&*browser.text("h1"), &*browser.text("#tabs > a")), ("student-01", "brackets.c|report.md"));
    assert!(browser.text("code .keyword").contains("return"));
    browser.keys(&format!("iUnclear names{TAB}0,5{ENTER}"));
    assert_eq!(browser.text("#heading strong"), "9.5 / 10");
    browser.keys(&format!("f{DOWN}{DOWN}{ENTER}Name this.{ENTER}"));
    assert_eq!(browser.text("#L3 .words"), "Name this.");
    browser.keys("ddd");
    assert_eq!((&*browser.text("h1"), &*browser.text("#progress")), ("student-02", "1 of 10 reviewed"));
    assert!(browser.text("#status").contains("ignored"));
    browser.keys("1d");
    browser.keys("jk");
    browser.keys("d");
    browser.keys("1d");
    assert_eq!((&*browser.text("h1"), &*browser.text("#progress")), ("student-05", "4 of 10 reviewed"));
    browser.keys("c");
    wait_until("the comment is offered", || browser.text(".suggestions button") == "Name this.");
    browser.keys(&format!("{DOWN}{ENTER}"));
    for _ in 5..=10 {
        browser.keys("11d");
    }
    assert!(browser.text("#summary").contains("Nothing is left"));
    wait_until("the gradebook follows", || !lab.read("out/brackets/grades.csv").contains(",yes,"));
    assert_eq!(browser.errors(), [] as [&str; 0]);
    desk.close();
    let page = lab.read("out/brackets/feedback/student-01.html");
    assert!(
        page.contains("Unclear names")
            && page.contains("brackets.c, line 3")
            && !page.contains("provisional")
    );
    assert!(lab.read("out/brackets/feedback/student-05.html").contains("Name this."));
    let marks = csv::Reader::from_path(lab.path("out/grades.csv")).unwrap().into_records();
    let marks: Vec<_> = marks.take(4).map(|record| record.unwrap()[4].to_owned()).collect();
    assert_eq!(marks, ["9.5", "9.5", "10", "7.5"]);
}

#[test]
fn an_items_points_and_a_groups_comment_reach_everyone_and_can_be_taken_back() {
    needs!("chromium", "chromedriver");
    let lab = reviewable_class();
    let (desk, browser) = (Desk::open(&lab, "out"), Browser::new(&lab));
    desk.score("ana", "Terse", "1");
    desk.score("bia", "Terse", "1");
    browser.open(&desk.address);
    assert_eq!(browser.text("h1"), "caio");
    browser.click(".items summary");
    browser.click(".items [name=cost]");
    browser.keys(&format!("{END}.5{ENTER}"));
    browser.keys(&format!("iNeat{TAB}0{ENTER}"));
    browser.click(".items li:last-child summary");
    browser.click(".items li:last-child button[id^=up]");
    browser.keys("1");
    assert_eq!(browser.text(".items [aria-pressed=false] .grow"), "Neat|Terse");
    browser.click_on("Comment to all with this mistake (2)");
    browser.keys("Read the input.");
    browser.click("#finish");
    assert!(browser.text("#status").contains("not saved") && browser.text("h1") == "caio");
    browser.keys(ENTER);
    browser.click_on("Mistakes");
    browser.click_on("caio ✕");
    browser.click_on("bia ✕");
    browser.keys("u");
    assert_eq!((&*browser.text("h1"), &*browser.text("#comments .words")), ("bia", "Read the input."));
    assert_eq!(browser.errors(), [] as [&str; 0]);
    desk.close();
    assert_eq!(grades(&lab), ["ana,8.5,10,graded", "bia,3.5,10,graded", "caio,5,10,graded"]);
    let has_comment = |student| lab.read(&format!("out/feedback/{student}.html")).contains("Read the input.");
    assert_eq!(["ana", "bia", "caio"].map(has_comment), [false, true, false]);
}

#[test]
fn names_can_be_hidden_the_desk_speaks_portuguese_and_all_text_stays_text() {
    needs!("chromium", "chromedriver");
    let lab = lab(STYLE_RULE);
    let trap = "</code><img src=x onerror=window.hit=1>";
    lab.write(
        "class/Zoé Prado <b>/zoe.c",
        format!("// by Zoe PRADO\n#include <stdio.h>\nint main(void) {{ puts(\"{trap}\"); }}"),
    );
    lab.write("class/Zoé Prado <b>/<i>.md", "# Report of Zoé\n<script>window.hit = 1</script>");
    run(&lab, "class");
    let (desk, browser) = (Desk::open(&lab, "out --as '<u>'"), Browser::new(&lab));
    browser.open(&desk.address);
    browser.keys(&format!("c{trap}{ENTER}"));
    let code = browser.text("body");
    browser.keys("t");
    let seen = code + &browser.text("#viewer");
    assert!(
        seen.matches(trap).count() >= 3 && seen.contains("Zoé Prado <b>") && seen.contains("<script>"),
        "{seen}"
    );
    assert_eq!(
        browser.read("[window.hit ?? 0, document.querySelectorAll('img, i, u').length]"),
        serde_json::json!([0, 0])
    );
    browser.keys("h");
    let seen = (browser.text("body") + browser.read("document.title + location.search").as_str().unwrap())
        .to_lowercase();
    assert!(seen.contains("hand-in 1") && !seen.contains("zo") && !seen.contains("prado"), "{seen}");
    browser.click_on("Português");
    assert_eq!(browser.text("#rubric h2"), "Rubrica");
    let unnamed = "[...document.querySelectorAll('button, input:not([type=hidden]), textarea, select')]
        .filter((control) => !control.textContent.trim() && !control.ariaLabel && !control.labels.length).length";
    assert_eq!(browser.read(unnamed), 0);
    desk.close();
    let page = lab.read("out/feedback/zoe-prado-b.html");
    assert!(page.contains("<h3>Comments</h3>") && !page.contains("<img"));
}

#[test]
fn an_alike_pair_is_referred_and_no_mark_moves() {
    needs!("chromium", "chromedriver");
    let lab = lab("");
    lab.write("class/ana.c", crate::class::long_program("a"));
    lab.write("class/bia.c", crate::class::long_program("b"));
    run(&lab, "class");
    let (before, desk, browser) = (lab.read("out/grades.csv"), Desk::open(&lab, "out"), Browser::new(&lab));
    browser.open(&desk.address);
    browser.click_on("Alike code");
    browser.keys("112");
    assert!(browser.text("#pair-list a").contains("ana ↔ bia referred"));
    desk.close();
    assert_eq!(lab.read("out/grades.csv"), before);
    assert_eq!(run(&lab, "class")["similar"][0]["review"], "referred");
    assert!(
        lab.read("out/index.html").contains(">referred<")
            && !lab.read("out/feedback/ana.html").contains("referred")
    );
}

#[test]
fn every_page_passes_axe_and_fits_a_phone_in_the_dark() {
    needs!("chromium", "chromedriver");
    let lab = reviewable_class();
    lab.write("class/bia/report.md", "# Report\n\nSee [the code](a.sh).\n\n```\n42\n```\n");
    lab.write("class/davi.c", crate::class::long_program("a"));
    lab.write("class/eva.c", crate::class::long_program("b"));
    run(&lab, "class");
    let (desk, browser) = (Desk::open(&lab, "out"), Browser::new(&lab));
    desk.act("bia", serde_json::json!({"do": "comment", "text": "Why 42?", "line": "2", "cost": "1"}));
    desk.score("bia", "Terse", "1");
    let check = |page: &str| {
        assert_eq!(browser.serious_findings(), [] as [&str; 0], "{page}");
        assert_eq!(browser.read("document.documentElement.scrollWidth <= innerWidth"), true, "{page}");
    };
    for is_phone in [false, true] {
        if is_phone {
            browser.pretend_to_be_a_phone();
            browser.prefer_dark();
        }
        for list in ["pairs", "mistakes", "queue"] {
            browser.open(&format!("{}?view={list}", desk.address));
            check(list);
        }
        browser.click_on("bia");
        browser.click(".items summary");
        browser.click("#L1 code");
        check("a comment on a line");
        browser.keys(ESCAPE);
        for key in ["t", "e", "?"] {
            browser.keys(key);
            check(key);
        }
    }
    assert_eq!(browser.errors(), [] as [&str; 0]);
}
