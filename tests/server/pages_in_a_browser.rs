//! The student's pages in Chromium.

use crate::browser::{Browser, ENTER, TAB};
use crate::pages::{assert_says, illustrated, in_hours};
use crate::served::{RIGHT, Served, WRONG, course};
use crate::support::wait_until;

#[track_caller]
fn assert_usable(browser: &Browser) {
    let address = browser.read("location.href");
    assert_eq!(browser.serious_findings(), [(); 0].map(|()| serde_json::Value::Null), "{address}");
    assert_eq!(browser.read("document.documentElement.scrollWidth <= innerWidth"), true, "{address}");
}

fn tab_to(browser: &Browser, words: &str) {
    let is_there = |_: &u8| {
        browser.keys(TAB);
        browser.read("document.activeElement.matches('a, button') && document.activeElement.innerText")
            == words
    };
    (0..40).find(is_there).unwrap_or_else(|| panic!("the keyboard does not reach `{words}`"));
}

#[test]
fn a_student_drops_a_folder_sees_why_it_fails_and_mends_it() {
    needs!("git", "chromium", "chromedriver");
    let served = Served::start(illustrated(&format!("deadline = {}", in_hours(100))));
    served.lab.write("work/src/double.sh", format!("sleep 0.5; {WRONG}"));
    served.lab.write("work/.git/config", "");
    let browser = served.browser_of("student-01");
    browser.open(&served.url);
    assert_usable(&browser);
    tab_to(&browser, "double");
    browser.keys(ENTER);
    wait_until("the page takes drops", || !browser.text(".invitation").is_empty());
    wait_until("its picture is shown", || browser.read("document.images[0].naturalWidth") == 40);
    browser.drop_files(&[&served.lab.absolute("work")]);
    wait_until("the folder is listed", || browser.text(".chosen li") == "work/src/double.sh");
    assert_usable(&browser);
    browser.keys(&format!("{ENTER}{ENTER}"));
    wait_until("the report comes by itself", || browser.text(".outcome h2") == "0 / 10");
    assert_says(&browser.text("main"), &["1-│ 42", "1+│ 0", "work/src/double.sh"]);
    assert_usable(&browser);
    let report = browser.read("location.href");

    browser.prefer_portuguese();
    browser.pretend_to_be_a_phone();
    browser.prefer_dark();
    browser.open(report.as_str().unwrap());
    assert_usable(&browser);
    served.lab.write("double.sh", RIGHT);
    browser.open(&format!("{}/assignments/double", served.url));
    browser.choose_file("input[multiple]", &served.lab.absolute("double.sh"));
    browser.click("#upload .primary");
    wait_until("it has full marks", || browser.text(".outcome h2") == "10 / 10");
    for address in ["/", "/marks", "/assignments/double"] {
        browser.open(&format!("{}{address}", served.url));
        assert_says(&browser.text("main"), &["10 / 10"]);
        assert_usable(&browser);
    }
    assert_eq!(browser.text("#submissions .score"), "10 / 10|0 / 10");
    assert_eq!(browser.text("#submissions .badge"), "vale");
    assert_eq!(browser.errors(), Vec::<serde_json::Value>::new());
}

#[test]
fn files_are_handed_in_with_no_script_and_twice_is_once() {
    needs!("git", "chromium", "chromedriver");
    let served = Served::start(course("attempts = 2"));
    served.lab.write("double.sh", RIGHT);
    let browser = served.browser_of("student-01");
    browser.turn_off_scripts();
    browser.open(&format!("{}/assignments/double", served.url));
    browser.click("#upload .primary");
    wait_until("it is refused", || {
        browser.text("[role=alert]") == "Your work was not taken. It has no file."
    });
    for _ in 0..2 {
        browser.open(&format!("{}/assignments/double", served.url));
        browser.choose_file("input[multiple]", &served.lab.absolute("double.sh"));
        browser.click("#upload .primary");
        wait_until("there is a receipt", || !browser.text("#receipt").is_empty());
    }
    assert_says(&browser.text(".notice"), &["no attempt was used"]);
}

#[test]
fn a_live_page_outlasts_a_restart() {
    needs!("git", "chromium", "chromedriver");
    let mut served = Served::start(course(""));
    let (student, browser) = (served.as_person("student-01"), served.browser_of("student-01"));
    let slow = format!("sleep 1.5; {RIGHT}");
    let submission = student.upload("double", &[("double.sh", slow.as_bytes())]).json(201);
    browser.open(submission["url"].as_str().unwrap());
    served.restart();
    wait_until("the report comes", || browser.text(".outcome h2").ends_with("/ 10"));
}
