//! The ranking, and the names that students choose for it.

use regex::regex;

use crate::pages::in_hours;
use crate::served::{Client, Reply, Served, course};
use crate::support::{Lab, wait_until};
use crate::teams::join;

const RANKING: &str = "/assignments/double/ranking";
const FOR_STAFF: &str = "/staff/assignments/double/ranking";

/// An answer is its own measure, and less is better. The targets are 42, and 1554 in the hidden case.
fn contest(keys: &str) -> Lab {
    let lab = course(&format!("ranking = true\n{keys}"));
    let group = "[[group]]\nname = 'size'\ncases = ['*']\nscoring = 'quality'\nfull_at = 1\nzero_at = 2\n";
    lab.write(
        "cases/double/exercise.toml",
        format!("checker = 'check.sh'\nhidden = ['double-secret']\n{group}"),
    );
    lab.script(
        "cases/double/check.sh",
        "read n; [ \"$n\" -ne 1 ] || exit 43; echo $n > $3score.txt; exit 42",
    );
    lab
}

fn hand_in(student: &Client, public: u32, hidden: u32) {
    student.hand_in(&format!("read n; [ $n = 21 ] && echo {public} || echo {hidden}\n"));
}

fn choose(student: &Client, name: &str) -> Reply {
    student.post(RANKING, &[("name", name)])
}

/// Each row's words.
fn rows(reader: &Client, address: &str) -> Vec<String> {
    let page = reader.get(address).text(200).replace("&#x2f;", "/");
    let words =
        |row: &str| Vec::from_iter(regex!("<[^>]*>").replace_all(row, " ").split_whitespace()).join(" ");
    regex!(r"(?s)<tr.*?</tr>").find_iter(&page).skip(1).map(|row| words(row.as_str())).collect()
}

#[track_caller]
fn wait_for_rows(reader: &Client, expected: &[&str]) {
    wait_until(&format!("the ranking is {expected:?}"), || rows(reader, RANKING) == expected);
}

#[test]
fn only_chosen_names_are_listed_and_staff_can_remove_one() {
    needs!("git");
    let served = Served::start(contest(""));
    served.lab.run("invite --out out assistant-2 --role assistant --section E").success();
    let [first, second, third, teacher, assistant] =
        ["1001", "1002", "1003", "teacher", "assistant-2"].map(|person| served.as_person(person));
    for (student, public, hidden) in [(&first, 42, 1554), (&second, 21, 777), (&third, 63, 2331)] {
        hand_in(student, public, hidden);
    }
    choose(&first, "  <b>Ant</b> ").text(303);
    choose(&third, "Cat").text(303);
    let ant = "&lt;b&gt;Ant&lt;/b&gt; 100% 10 / 10";
    wait_for_rows(&second, &[&format!("1 {ant}"), "2 Cat 150% 5 / 10"]);
    assert!(!regex!("student-0[13]|100[13]").is_match(second.get(RANKING).text(200)));

    for (name, status) in
        [("cát", 409), ("Student 01", 409), ("I am 1003", 409), ("a\u{202e}b", 400), (" - ", 400)]
    {
        choose(&second, name).text(status);
    }
    choose(&second, &"x".repeat(31)).text(400);
    choose(&second, "Bee").text(303);
    wait_for_rows(&third, &["1 Bee 50% 10 / 10", &format!("2 {ant}"), "3 Cat 150% 5 / 10"]);
    assert!(third.get(RANKING).text(200).contains("Your place: 3 of 3"));

    assert!(rows(&teacher, FOR_STAFF)[0].starts_with("1 Bee student-02"));
    assert_eq!(rows(&assistant, FOR_STAFF), ["3 Cat student-03 Remove 150% 5 / 10"]);
    assistant.post(FOR_STAFF, &[("student", "1002"), ("name", "Bee")]).text(404);
    teacher.post(FOR_STAFF, &[("student", "1002"), ("name", "Bee")]).text(303);
    first.post(RANKING, &[("leave", "yes")]).text(303);
    assert_eq!(rows(&third, RANKING), ["1 Cat 150% 5 / 10"]);
    assert!(second.get(RANKING).text(200).contains("Staff removed"));
    choose(&second, "bee").text(409);
    served.wait_for_grades("student-03,1003,5,50,E");

    served.lab.run("export --out out 1003 data.zip").success();
    let mut export = zip::ZipArchive::new(std::fs::File::open(served.lab.path("data.zip")).unwrap()).unwrap();
    assert!(
        std::io::read_to_string(export.by_name("account/ranking_names.json").unwrap())
            .unwrap()
            .contains("Cat")
    );
    served.lab.run("erase --out out 1003 --yes").success();
    wait_for_rows(&first, &[]);
    choose(&first, "Cat").text(303);
}

#[test]
fn hidden_results_stay_out_until_their_time_and_a_team_has_one_line() {
    needs!("git");
    let keys = format!(
        "team_size = 2\nhidden_results = 'after-deadline'\ndeadline = {}\nsection.E.deadline = {}",
        in_hours(5),
        in_hours(-5)
    );
    let served = Served::start(contest(&keys));
    let [first, second, past_due] = ["1001", "1002", "1003"].map(|person| served.as_person(person));
    join(&first, &second, "1002");
    hand_in(&first, 42, 1554);
    // It earns less, but only the hidden case tells.
    hand_in(&first, 21, 1);
    hand_in(&past_due, 42, 777);
    for (student, name) in [(&first, "Zebra"), (&second, "Bee"), (&past_due, "Cat")] {
        choose(student, name).text(303);
    }
    wait_for_rows(&second, &["1 Bee Zebra 50% 5 / 5", "2 Cat 100% 5 / 5"]);
    assert_eq!(rows(&past_due, RANKING), ["1 Cat 75% 10 / 10"]);
    // A measure of 0 is in doubt, and would come first.
    hand_in(&first, 0, 1554);
    wait_for_rows(&second, &["1 Cat 100% 5 / 5"]);
}

#[test]
fn there_is_none_unless_the_teacher_asks() {
    needs!("git");
    let served = Served::start(course(""));
    let student = served.as_person("1001");
    student.get(RANKING).text(404);
    choose(&student, "Ant").text(404);
    assert!(!student.get("/assignments/double").text(200).contains("ranking"));
}
