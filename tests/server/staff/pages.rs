use super::live_view::commonest_mistake;
use super::{EXAM, assert_has, grades, read};
use crate::browser::ENTER;
use crate::served::{Served, WRONG, course};
use crate::support::wait_until;

#[test]
fn a_gradebook_that_cannot_be_written_is_told_of_and_not_downloaded() {
    needs!("git");
    let served = Served::start(course(""));
    assert!(!served.lab.path("out/double/marks.csv").exists());
    let teacher = served.as_person("teacher");
    assert_has(read(&teacher, "/staff"), "First steps");
    served.lab.write("out/double/marks.csv", "student,item,score\nnobody,mark,4\n");
    assert_has(teacher.get("/staff/assignments/double/downloads/grades.csv").text(409), "nobody");
    assert_has(read(&teacher, "/staff"), "`nobody` is not exactly one student");
    assert_eq!(teacher.get("/staff/downloads/run.toml").status, 404);
}

#[test]
fn a_fault_of_ours_is_listed_with_its_cause() {
    needs!("git");
    let mut served = Served::start(course(""));
    let id = served.as_person("student-01").hand_in(WRONG)["id"].as_str().unwrap().to_owned();
    served.kill();
    served.lab.write(&format!("out/received/double/{id}.zip"), "damaged");
    std::fs::remove_dir_all(served.lab.path("out/server")).unwrap();
    served.restart();
    let teacher = served.as_person("teacher");
    wait_until("the fault is listed", || read(&teacher, "/staff").contains("is damaged; restore it"));
    grades(&teacher);
    assert_has(read(&teacher, "/staff/assignments/double?only=unmarked"), "student-01");
}

#[test]
fn marks_are_typed_by_keyboard_and_the_live_view_follows_the_class() {
    needs!("git", "chromium", "chromedriver");
    let served = Served::start(course(&format!("deadline = \"2099-01-01\"\n{EXAM}")));
    let (teacher, browser) = (served.as_person("teacher"), served.browser_of("teacher"));
    let open = |path: &str| browser.open(&format!("{}{path}", served.url));
    open("/staff/assignments/exam/marks");
    browser.click("#mark-1");
    browser.keys(&format!("7,5{ENTER}{ENTER}9{ENTER}{ENTER}"));
    wait_until("the preview is shown", || browser.read("document.querySelector('#save') !== null") == true);
    assert_eq!(browser.serious_findings(), Vec::<serde_json::Value>::new());
    browser.click("#save button");
    wait_until("the marks are saved", || grades(&teacher).contains("student-03,1003,,9,"));
    assert_has(grades(&teacher), "student-01,1001,,7.5,");

    open("/staff/assignments/double");
    for student in ["1001", "1002", "1003"] {
        served.as_person(student).hand_in(WRONG);
    }
    wait_until("the page follows", || {
        browser.read("document.querySelector('.stages .working b').textContent") == "3"
    });
    browser.prefer_dark();
    browser.pretend_to_be_a_phone();
    let own = ["", "/students", "/students/1001", "/students/1001/assignments/double", "/doubts", "/changes"];
    let of_assignments =
        ["double", "double/extensions", "exam", "exam/marks"].map(|own| format!("/assignments/{own}"));
    let paths = own.map(String::from).into_iter().chain(of_assignments).map(|own| format!("/staff{own}"));
    for path in paths.chain([commonest_mistake(&teacher)]) {
        open(&path);
        assert_eq!(browser.serious_findings(), Vec::<serde_json::Value>::new(), "{path}");
        assert_eq!(browser.read("document.documentElement.scrollWidth <= innerWidth"), true, "{path}");
    }
    assert_eq!(browser.errors(), Vec::<serde_json::Value>::new());
}
