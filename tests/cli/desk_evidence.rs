//! What the desk shows of a hand-in: whole cases, every kind of file, and what changed.

use serde_json::json;

use crate::browser::*;
use crate::class::{lab, run};
use crate::http;
use crate::open_desk::{Desk, STYLE_RULE, reviewable_class};
use crate::support::*;

const SVG: &str =
    r#"<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40"><script>window.hit = 1</script></svg>"#;

#[test]
fn every_case_shows_its_whole_input_output_and_difference() {
    needs!("chromium", "chromedriver");
    let lab = lab("");
    let lines = |times: usize| (1..=400).map(|number| format!("{}\n", number * times)).collect::<String>();
    lab.case("double-long", lines(1), &lines(2));
    let body = "while read n; do case $n in 150|390) echo wrong$n; echo at a.sh:2 >&2;; *) echo $((2 * n));; esac; done";
    lab.script("class/ana/a.sh", body);
    run(&lab, "class");
    lab.shell("rm -r class cases").success();
    let (desk, browser) = (Desk::open(&lab, "out"), Browser::new(&lab));
    browser.open(&desk.address);
    assert_eq!(browser.text("#cases .grow"), "double-long|double-1|double-2");
    browser.keys("e");
    assert_eq!(browser.text(".diff :is(.old, .new) code"), "300|wrong150|780|wrong390");
    let panels = browser.text(".panel pre");
    assert!(
        panels.starts_with(lines(1).trim())
            && panels.contains(lines(2).trim())
            && panels.contains("wrong390\n782")
    );
    browser.click(".panel pre a");
    assert_eq!(browser.read("document.activeElement.dataset.line"), "2");
    browser.click_on("double-2");
    assert_eq!(browser.text(".panel pre"), "77777|155554|155554");

    let width = || browser.read("document.getElementById('review').offsetWidth").as_i64().unwrap();
    let usual = width();
    browser.drag("#review-splitter", -100);
    browser.go("refresh");
    assert!((usual + 90..usual + 110).contains(&width()));
    assert_eq!(browser.errors(), [] as [&str; 0]);
}

#[test]
fn reports_pictures_and_pdfs_are_shown_and_run_nothing() {
    needs!("chromium", "chromedriver");
    let lab = reviewable_class();
    let report = "# Doubling\n\n![plot](plots/a.svg) ![far](http://127.0.0.1:1/a.png) [run](javascript:hit=1) <b>raw</b>";
    lab.write_all(&[
        ("class/ana/report.md", report),
        ("class/ana/plots/a.svg", SVG),
        ("class/ana/paper.pdf", "%PDF-1.4\n\0"),
        ("class/ana/fake.pdf", "<script>window.hit = 1</script>\0"),
    ]);
    run(&lab, "class");
    let (desk, browser) = (Desk::open(&lab, "out"), Browser::new(&lab));
    browser.open(&desk.address);
    let raw = |name: &str| {
        browser.click_on(name);
        let link = browser.read("document.querySelector('#file-tools [target]').getAttribute('href')");
        format!("{}{}", desk.path, link.as_str().unwrap())
    };
    let headers = |name: &str| http::send(desk.port, "GET", &raw(name), "").headers;
    assert!(headers("fake.pdf").contains("attachment") && browser.text(".shown").contains("cannot show"));
    assert!(
        headers("paper.pdf").contains("application/pdf")
            && browser.read("!!document.querySelector('iframe')") == true
    );
    browser.click_on("report.md");
    assert_eq!(
        (&*browser.text("article h3"), &*browser.text("article p")),
        ("Doubling", "far run <b>raw</b>")
    );
    wait_until("the picture loads", || {
        browser.read("[...document.images].map((own) => own.naturalWidth)") == json!([40])
    });
    browser.click_on("Show lines");
    assert_eq!(browser.text("#L1 code"), "# Doubling");
    browser.open(&format!("http://127.0.0.1:{}{}", desk.port, raw("a.svg")));
    assert_eq!(browser.read("[window.hit ?? 0, origin]"), json!([0, "null"]));
}

#[test]
fn a_new_report_reopens_the_review_and_the_desk_shows_what_changed() {
    needs!("chromium", "chromedriver");
    let lab = reviewable_class();
    lab.write("class/ana/report.md", "It doubles.\nIt is slow.\n");
    run(&lab, "class");
    let (desk, browser) = (Desk::open(&lab, "out"), Browser::new(&lab));
    desk.score("ana", "Terse", "1");
    lab.write("class/ana/report.md", "It doubles.\nIt is fast.\n");
    lab.write("class/ana/notes.txt", "New.\n");
    run(&lab, "class");
    browser.open(&desk.address);
    assert_eq!(browser.text("#heading .state"), "changed since its review");
    browser.click_on("Changes");
    assert_eq!(browser.text(".changes h3"), "notes.txt new|report.md");
    assert_eq!(browser.text(".diff :is(.old, .new) code"), "New.|It is slow.|It is fast.");
    browser.keys("d");
    browser.keys("k");
    browser.click("#reopen");
    assert_eq!(browser.text("#heading .state"), "begun");
}

#[test]
fn a_long_file_opens_with_its_start_and_then_has_every_line() {
    needs!("chromium", "chromedriver");
    let lab = lab(STYLE_RULE);
    for (student, count) in [("ana", 3000), ("bia", 40)] {
        let notes: String = (2..count).map(|line| format!("# note {line}\n")).collect();
        lab.script(&format!("class/{student}/a.sh"), &format!("{notes}{DOUBLE_SH}"));
    }
    run(&lab, "class");
    let (desk, browser) = (Desk::open(&lab, "out"), Browser::new(&lab));
    assert!(desk.page_of("ana").len() < 2 * desk.page_of("bia").len());
    desk.act("ana", json!({"do": "comment", "text": "Far down.", "line": "2900"}));
    browser.open(&desk.address);
    browser.click_on("a.sh, line 2900");
    browser.keys(&format!("{DOWN}{ENTER}And here.{ENTER}"));
    assert_eq!(browser.text("#L2900 .words, #L2901 :is(code, .words)"), "Far down.|# note 2901|And here.");
    browser.keys("u");
    assert_eq!(browser.text("#L2901 .words"), "");
    assert_eq!(browser.errors(), [] as [&str; 0]);
}
