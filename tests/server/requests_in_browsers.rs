//! Two assistants and three students at once, each in a browser of their own.

use std::thread;

use serde_json::{Value, json};

use crate::assisted::{ON_REQUEST, PAGE, QUEUE, marks_by_term, reviewed_course, start_with_assistants};
use crate::browser::{Browser, ENTER, TAB};
use crate::cloned::Cloned;
use crate::served::{HALF_RIGHT, RIGHT, Served};
use crate::support::wait_until;

const STUDENTS: [&str; 3] = ["1001", "1002", "1003"];

/// Someone who uses the keyboard alone.
struct User {
    browser: Browser,
    url: String,
}

impl User {
    fn new(served: &Served, person: &str, is_on_a_dark_phone: bool) -> Self {
        let browser = served.browser_of(person);
        if is_on_a_dark_phone {
            browser.pretend_to_be_a_phone();
            browser.prefer_dark();
        }
        Self { browser, url: served.url.clone() }
    }

    fn open(&self, path: &str) {
        self.browser.open(&format!("{}{path}", self.url));
    }

    /// With no reload.
    #[track_caller]
    fn sees(&self, words: &str) {
        wait_until(words, || self.browser.text("body").contains(words));
    }

    /// To the control with these words, or this label.
    #[track_caller]
    fn tab_to(&self, words: &str) {
        self.sees(words);
        let focused = "[document.activeElement].filter((own) => own.matches('a, button, input, textarea, summary'))\
            .map((own) => (own.labels?.[0] ?? own).innerText).join('')";
        let is_there = |_| {
            self.browser.keys(TAB);
            self.browser.read(focused).as_str().unwrap().contains(words)
        };
        assert!((0..80).any(is_there), "the keyboard does not reach {words}");
    }

    /// It loads another page.
    #[track_caller]
    fn press(&self, words: &str) {
        let page = || self.browser.read("document.readyState === 'complete' && performance.timeOrigin");
        self.tab_to(words);
        let before = page();
        self.browser.keys(ENTER);
        wait_until(words, || ![&before, &json!(false)].contains(&&page()));
    }

    #[track_caller]
    fn fill(&self, label: &str, keys: &str) {
        self.tab_to(label);
        self.browser.keys(keys);
    }

    #[track_caller]
    fn finds_it_usable(&self) {
        let browser = &self.browser;
        let at = browser.read("location.pathname");
        assert_eq!([browser.serious_findings(), browser.errors()].concat(), Vec::<Value>::new(), "{at}");
        assert_eq!(browser.read("document.documentElement.scrollWidth <= innerWidth"), true, "{at}");
    }

    /// At the desk.
    fn comment(&self, words: &str, points: &str) {
        self.browser.keys(&format!("c{words}"));
        self.browser.click(".composer[id] [name=cost]");
        self.browser.keys(&format!("{points}{ENTER}"));
        wait_until("the comment is saved", || self.browser.text("#comments").contains(words));
    }

    /// At the desk.
    fn finish(&self) {
        self.browser.click("#finish");
        self.sees("Waiting:");
    }
}

fn at_once<T: Sync>(all: &[T], work: impl Fn(&T) + Sync) {
    thread::scope(|scope| all.iter().for_each(|own| drop(scope.spawn(|| work(own)))));
}

fn ask_and_declare(student: &User) {
    student.open(PAGE);
    student.fill("I have seen these files", " ");
    student.press("Declare");
    student.press("Ask for a review");
    student.sees("is your place in the queue");
}

fn hear_next(assistant: &User, students: &[User], place: &str) {
    assistant.open("/staff/presentations");
    assistant.fill("Where to come", place);
    assistant.press("Call the next");
    let address = assistant.browser.read("location.pathname");
    let called = STUDENTS.iter().position(|key| address.as_str().unwrap().ends_with(key)).unwrap();
    students[called].sees("It is your turn");
    assert!(students[called].browser.text(".call").contains(place));
    students[called].finds_it_usable();
    assistant.finds_it_usable();
    assistant.fill("Presented", " ");
    assistant.press("Record the outcome");
}

#[test]
fn five_people_go_from_a_push_to_final_marks_across_a_killed_server() {
    needs!("git", "chromium", "chromedriver");
    let keys = format!("{ON_REQUEST}\npresentation = true\ndeclaration = true");
    let mut served = start_with_assistants(reviewed_course(&keys));
    let students = STUDENTS.map(|key| User::new(&served, key, key == "1001"));
    let assistants =
        ["assistant-1", "assistant-2"].map(|name| User::new(&served, name, name == "assistant-2"));
    at_once(&[("1001", RIGHT), ("1002", RIGHT), ("1003", HALF_RIGHT)], |(key, script)| {
        Cloned::by(&served, key).push(&[("double/double.sh", script)]).exits(0).says("handed in at");
    });
    at_once(&assistants, |assistant| assistant.open(QUEUE));
    at_once(&students, ask_and_declare);
    at_once(&assistants, |assistant| {
        assistant.sees("Waiting: 3");
        assistant.finds_it_usable();
    });
    at_once(&assistants, |assistant| {
        assistant.press("Take the next");
        assistant.comment("No error is checked", "1");
    });
    let pages = || students.each_ref().map(|student| student.browser.text("main")).concat();
    wait_until("two are being seen to", || pages().matches("is seeing to it").count() == 2);

    served.restart();
    at_once(&students, |student| student.browser.go("refresh"));
    assert!(pages().matches("is seeing to it").count() == 2 && !pages().contains("No error"));
    at_once(&assistants, User::finish);
    assistants[0].press("Take the next");
    assistants[0].comment("No error is checked", "1");
    assistants[0].finish();
    at_once(&students, |student| student.sees("finished a review"));

    let (appellant, assistant) = (&students[0], &assistants[1]);
    appellant.finds_it_usable();
    appellant.press("Read the review");
    appellant
        .fill("Answer this comment", &format!("{ENTER}{TAB}The statement says that the input is valid."));
    appellant.press("Send the answer");
    appellant.fill("What is wrong with the mark", "I should have that point back.");
    appellant.press("Send the appeal");
    at_once(&students[1..], |student| student.press("Join the queue"));

    served.restart();
    assistant.press("Take the next");
    assistant.sees("The statement says that the input is valid.");
    assistant.finds_it_usable();
    assistant.press("Open at the desk");
    assistant.comment("The input is valid indeed", "+1");
    assistant.open(QUEUE);
    assistant.press("Continue");
    assistant.fill("Reply to student-01", "You are right.");
    assistant.press("Send the reply");
    appellant.sees("You are right.");
    appellant.finds_it_usable();

    appellant.open(&format!("{PAGE}/declaration"));
    appellant.finds_it_usable();
    appellant.open(PAGE);
    appellant.press("Join the queue");
    appellant.open("/marks");
    at_once(&[(&assistants[0], "Room 301"), (assistant, "Room 302")], |(own, place)| {
        hear_next(own, &students, place)
    });
    hear_next(assistant, &students, "Room 303");
    assistant.finds_it_usable();
    assistant.press("All students");
    assistant.finds_it_usable();

    for line in ["student-01,1001,10,100,A", "student-02,1002,9,90,A", "student-03,1003,4,40,E"] {
        served.wait_for_grades(line);
    }
    at_once(&students, |student| {
        student.open("/marks");
        assert!(!student.browser.text("main").contains("provisional"));
    });
    assert_eq!(marks_by_term(&mut served), json!({"1001": [10.0, []], "1002": [9.0, []], "1003": [4.0, []]}));
}
