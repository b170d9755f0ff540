//! The desk loses nothing that is typed, and no tab overwrites another.

use serde_json::json;

use crate::browser::*;
use crate::class::{grades, run};
use crate::open_desk::{Desk, reviewable_class};
use crate::support::*;

fn typed(browser: &Browser) -> String {
    browser.read("document.activeElement.value ?? ''").as_str().unwrap().into()
}

fn draft_on(browser: &Browser, holder: &str) -> serde_json::Value {
    browser.read(&format!("document.querySelector('{holder} .composer textarea')?.value"))
}

#[test]
fn two_tabs_keep_their_own_names_and_the_stale_one_is_told_and_can_try_again() {
    needs!("chromium", "chromedriver");
    let lab = reviewable_class();
    let (desk, browser) = (Desk::open(&lab, "out --as Eva"), Browser::new(&lab));
    desk.act("ana", json!({"do": "add-item", "text": "Terse", "cost": "1"}));
    desk.act("ana", json!({"do": "comment", "text": "Short"}));
    let evas = browser.open_tab(&desk.address);
    browser.click(".items summary");
    browser.click(".items [name=text]");
    browser.keys(&format!("{END} code"));

    browser.open_tab(&desk.address);
    browser.click("#who");
    browser.keys(&format!("{END}ndro{ENTER}"));
    browser.click(".items summary");
    browser.click(".items [name=cost]");
    browser.keys(&format!("{END}.5{ENTER}"));
    browser.click("#comments summary");
    browser.click("#comments textarea");
    browser.keys(&format!("{END} and clear.{ENTER}"));

    browser.switch_to(&evas);
    wait_until("the other tab's changes appear", || {
        browser.text("#comments .comment").contains("Eva · edited by Evandro")
    });
    assert_eq!((&*browser.text("#who"), &*browser.text("#heading strong")), ("You: Eva", "8.5 / 10"));
    browser.keys(ENTER);
    assert!(browser.text(".refusal").contains("Evandro has changed this meanwhile, to “−1.5 Terse”"));
    assert_eq!(typed(&browser), "Terse code");
    browser.keys(ENTER);
    browser.click("#history summary");
    let history = browser.text("#history li");
    assert!(
        history.starts_with("Eva edited the item “Terse code”")
            && history.contains("|Evandro edited the comment")
    );
    assert_eq!(browser.errors(), [] as [&str; 0]);
    desk.close();
    assert_eq!(grades(&lab)[0], "ana,9,10,graded");
}

#[test]
fn letters_never_run_as_commands_after_a_refusal_or_a_mistyped_marks_file() {
    needs!("chromium", "chromedriver");
    let lab = reviewable_class();
    let (desk, browser) = (Desk::open(&lab, "out"), Browser::new(&lab));
    desk.act("ana", json!({"do": "add-item", "text": "Terse", "cost": "1"}));
    desk.act("ana", json!({"do": "comment", "text": "Good"}));
    browser.open(&desk.address);
    browser.keys("cGood");
    browser.click(".composer[id] .primary");
    browser.keys(", 1 d u");
    assert!(browser.text(".refusal").contains("already there"));

    lab.write("out/marks.csv", "student,item,score\nana,stile,1\n");
    wait_until("the typo is told", || browser.text("#trouble").contains("marks.csv"));
    let trouble = browser.text("#trouble");
    assert!(trouble.contains('2') && trouble.contains("`style`"), "{trouble}");
    assert_eq!(typed(&browser), "Good, 1 d u");
    browser.go("refresh");
    assert!(
        browser.text("#problem").contains("marks.csv") && browser.text("#drafts").contains("Good, 1 d u")
    );
    lab.write("out/marks.csv", "student,item,score\n");
    wait_until("the page is back", || draft_on(&browser, "#on-whole") == "Good, 1 d u");

    browser.click(".composer[id] textarea");
    browser.keys(ENTER);
    browser.keys("And 1 more idea");
    assert_eq!((&*browser.text("h1"), &*browser.text("#heading strong")), ("ana", "9 / 10"));
    assert_eq!(browser.text("#comments .words"), "Good|Good, 1 d u");
}

#[test]
fn a_draft_stays_on_its_line_through_back_a_reload_and_a_regrade() {
    needs!("chromium", "chromedriver");
    let lab = reviewable_class();
    let (desk, browser) = (Desk::open(&lab, "out"), Browser::new(&lab));
    browser.open(&format!("{}?view=queue", desk.address));
    browser.click_on("ana");
    browser.click("#L2 code");
    browser.keys("Check it");
    browser.go("back");
    wait_until("the draft is listed", || browser.text("#drafts").contains("Check it"));
    browser.click("#drafts a");
    browser.go("refresh");
    assert_eq!(draft_on(&browser, "#L2"), "Check it");

    browser.click(".composer[id] textarea");
    lab.script("class/ana/a.sh", "set -e\n\nread number\n# twice\necho $((2 * number))");
    run(&lab, "class");
    wait_until("the draft follows its line", || draft_on(&browser, "#L4") == "Check it");
    browser.keys(", 1d.");
    lab.script("class/ana/a.sh", "read value\necho $((2 * value))");
    run(&lab, "class");
    wait_until("the draft has no line", || draft_on(&browser, "#on-whole") == "Check it, 1d.");
    assert!(browser.text("#on-whole .about").ends_with("read number"));
    browser.click("#L2 code");
    browser.keys(ENTER);
    assert_eq!((&*browser.text("#L2 .words"), &*browser.text("#drafts")), ("Check it, 1d.", ""));
    assert_eq!(browser.errors(), [] as [&str; 0]);
}
