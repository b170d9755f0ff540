//! The static pages of a class.

use regex::Regex;

use crate::browser::*;
use crate::class::{WRONG_SH, lab, run};
use crate::open_desk::STYLE_RULE;
use crate::support::*;

const LATE_POLICY: &str =
    "deadline = '2020-03-10'\ntime_zone = 'UTC'\nlate_penalty = 1\nroster = 'roster.csv'";

#[test]
fn the_grid_sorts_filters_and_keeps_the_readers_place() {
    needs!("chromium", "chromedriver");
    let lab = lab("");
    lab.script("class/ana.sh", DOUBLE_SH);
    lab.write(
        "class/bía<i>/a.c",
        "#include <stdio.h>\nint main(void) { puts(\"</template><img src=x onerror=window.hit=1>\"); }",
    );
    lab.write("class/bía<i>/report.md", "My method.");
    lab.script("class/caio.sh", WRONG_SH);
    lab.write_all(&[
        ("roster.csv", "name,submitted\nana,2020-03-11 09:00\nbía<i>,2020-03-12 09:00\ncaio,\n"),
        ("policy.toml", LATE_POLICY),
    ]);
    run(&lab, "class --policy policy.toml");
    let browser = Browser::new(&lab);
    browser.open(&format!("file://{}", lab.absolute("out/index.html")));
    let names = || browser.text("#grid tbody th");
    browser.click("#grid th:nth-child(2) button");
    assert_eq!(names(), "bía<i>|caio|ana");
    browser.click("#filter");
    browser.keys("late");
    browser.go("refresh");
    assert_eq!(names(), "bía<i>|ana");

    browser.click("#grid th:nth-child(2) button");
    browser.keys(&format!("{DOWN}{DOWN}{RIGHT}{ENTER}"));
    let shown = browser.text("dialog");
    assert!(shown.contains("<img src=x onerror=window.hit=1>") && shown.contains("My method."), "{shown}");
    assert_eq!(browser.read("document.querySelectorAll('img').length"), 0);
    browser.go("back");
    assert_eq!(
        (&*browser.text("dialog"), &*names(), &*browser.text(":focus")),
        ("", "ana|bía<i>", "late: 2 d")
    );
    browser.keys(ENTER);
    browser.keys(ESCAPE);
    wait_until("the address follows", || browser.read("location.hash") == "");
    assert_eq!(browser.errors(), [] as [&str; 0]);
}

#[test]
fn the_same_mistake_is_the_same_tests_failing_in_the_same_way() {
    let lab = lab("");
    for (student, body) in
        [("ana", WRONG_SH), ("bia", "echo $((6 * 7))"), ("caio", "read n; echo $((n < 99 ? 42 : 41))")]
    {
        lab.script(&format!("class/{student}.sh"), body);
    }
    lab.write("class/davi.c", "int main(void) { return x; }");
    lab.write("class/eva.c", "\n\nint main(void) {\n return x; }");
    lab.write("class/gil.c", "int main(void) { return 0 }");
    lab.write("roster.csv", "name\nana\nbia\ncaio\ndavi\neva\ngil\nhugo\n");
    run(&lab, "class --roster roster.csv");
    let page = lab.read("out/index.html");
    let section = page.split_once("id=\"mistakes\"").unwrap().1.split_once("</section>").unwrap().0;
    let name = Regex::new(r">(\w+)</a>").unwrap();
    let members =
        |group| name.captures_iter(group).map(|found| found[1].to_owned()).collect::<Vec<_>>().join(" ");
    assert_eq!(
        section.split("<details>").skip(1).map(members).collect::<Vec<_>>(),
        ["ana bia", "davi eva", "caio", "gil"]
    );
    assert!(page.contains("They leave out 1 with no hand-in") && !page.contains("<dt>late</dt>"));
}

#[test]
fn a_students_points_add_up_name_no_hidden_case_and_fit_a_phone() {
    needs!("chromium", "chromedriver");
    let long = "a_very_long_name_for_a_rule_that_has_no_place_at_which_to_break";
    let lab = lab(&format!(
        "hidden = ['double-2']\n{STYLE_RULE}\n[[rule]]\nname = '{long}'\ncheck = 'forbids'\nnames = ['puts']\npenalty = 3"
    ));
    lab.write("class/ana.c", "#include <stdio.h>\nint main(void) { puts(\"42\"); }");
    lab.write_all(&[
        ("roster.csv", "name,submitted\nana,2020-03-12 09:00\n"),
        ("policy.toml", LATE_POLICY),
        ("out/marks.csv", "student,item,score\nana,style,0.5\n"),
    ]);
    run(&lab, "class --policy policy.toml --lang pt");
    let browser = Browser::new(&lab);
    browser.pretend_to_be_a_phone();
    browser.open(&format!("file://{}", lab.absolute("out/feedback/ana.html")));
    assert_eq!(browser.text(".points td"), "5 / 10||−3|−1,5|−2|+1,5|0 / 10");
    let seen = browser.text("body");
    assert!(
        seen.contains("caso oculto 1")
            && !seen.contains("double-2")
            && !Regex::new(r"\ball\b|wrong").unwrap().is_match(&seen),
        "{seen}"
    );
    assert_eq!(browser.read("document.documentElement.scrollWidth <= innerWidth"), true);
}
