//! The static pages of a class and of a term.

use regex::Regex;

use crate::browser::*;
use crate::class::{WRONG_SH, lab, run};
use crate::open_desk::STYLE_RULE;
use crate::support::*;
use crate::term::{self, hand_in, term_lab};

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
    // As in the gradebook, hugo's 0 counts.
    assert!(page.contains("mean, out of 10</dt><dd>2.14<") && page.contains("hand-ins</dt><dd>2.5<"));
    assert!(!page.contains("<dt>late</dt>"));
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

#[test]
fn thirds_add_up_to_the_mark_on_every_page() {
    let groups =
        ["1", "2", "3"].map(|case| format!("[[group]]\nname = 'g{case}'\ncases = ['double-{case}']\n"));
    let lab = lab(&groups.concat());
    lab.case("double-3", "1\n", "2\n");
    lab.script("class/ana.sh", DOUBLE_SH);
    run(&lab, "class");
    let page = lab.read("out/feedback/ana.html");
    assert_eq!(page.matches(">3.33 &#x2f; 3.33<").count(), 3, "{page}");
    assert!(page.contains("Rounding</th><td class=\"number\">+0.01<"));

    let lab = term_lab("", "", ["", "", ""]);
    hand_in(&lab, "ana", "RRR");
    term::run(&lab);
    let page = lab.read("out/feedback/ana.html");
    assert_eq!(page.matches(">33.33<").count(), 3, "{page}");
    assert!(page.contains("Rounding</th><td class=\"number adds\">+0.01<"));
}

#[test]
fn alike_pairs_bear_the_students_names() {
    let lab = lab("");
    let sums: String =
        (1..30).map(|n| format!("if (n % {n} == 1) {{ total += n * {n}; }} else total--;\n")).collect();
    let source = format!("int idle(int n) {{ int total = 0;\n{sums}return total; }}\n{DOUBLE_C}");
    lab.write_all(&[("class/hw-al1/a.c", &*source), ("class/hw-rr2/a.c", &source)]);
    lab.write("roster.csv", "name,login\nAna Lima,al1\nRui Reis,rr2\n");
    run(&lab, "class --roster roster.csv");
    lab.json("similar class --roster roster.csv --html pairs.html", 0);
    for page in ["out/index.html", "pairs.html"] {
        assert!(lab.read(page).contains("Ana Lima ↔ Rui Reis"), "{page}");
    }
}

#[test]
fn a_terms_pages_filter_link_and_tell_what_moved() {
    needs!("chromium", "chromedriver");
    let exam = "[[assignment]]\nname = 'exam'\npoints = 10\nmarks = 'exam.csv'";
    let own = ["", "[assignment.section.E]\nweight = 2\npresentation = true", exam];
    let lab = term_lab("", "roster = 'roster.csv'", own);
    lab.write("term.toml", edited(&lab.read("term.toml"), "name = 'a'", "name = 'c#1 100%?'"));
    lab.write("roster.csv", "name,id,section\nÉva 10,e10,E\nÉva 9,e9,E\n李,li,A\n");
    lab.write("exam.csv", "name,score\ne10,4\ne9,\nli,10\n");
    [("e10", "RRR"), ("e9", "WRR"), ("li", "WWR")].iter().for_each(|(id, work)| hand_in(&lab, id, work));
    term::run(&lab);
    let browser = Browser::new(&lab);
    browser.pretend_to_be_a_phone();
    let open = |page: &str| browser.open(&format!("file://{}", lab.absolute(&format!("out/{page}"))));
    let names = || browser.text("#grid tbody th[scope=row]");
    let fits = || assert_eq!(browser.read("document.documentElement.scrollWidth <= innerWidth"), true);
    open("index.html");
    fits();
    assert_eq!(names(), "Éva 9|Éva 10|李");
    browser.click("#grid th:nth-child(7) button");
    assert_eq!(names(), "Éva 10|李|Éva 9", "no mark is not the lowest");
    browser.click("[name=awaits] [value=mark]");
    assert_eq!(names(), "Éva 9");
    browser.click("[name=awaits] [value=anything]");
    browser.click("[name=section] [value=e]");
    browser.click("#filter");
    browser.keys(" e eva ");
    browser.click("#grid th:nth-child(7) button");
    browser.keys(&format!("{DOWN}{DOWN}{HOME}{RIGHT}{RIGHT}{RIGHT}{ENTER}"));
    wait_until("the page is another", || browser.read("location.href.endsWith('eva-9.html')") == true);
    assert_eq!(browser.read("document.title"), "double: Éva 9");
    browser.go("back");
    assert_eq!((&*names(), &*browser.text(":focus")), ("Éva 10|Éva 9", "5"));
    assert_eq!(browser.read("scrollY > 0"), true);
    browser.click("#grid tbody tr:last-child th a");
    fits();

    // A newcomer takes the first row.
    lab.write("roster.csv", lab.read("roster.csv") + "Abel,ab,A\n");
    hand_in(&lab, "li", "RWR");
    term::run(&lab);
    lab.write("exam.csv", "name,score\ne10,4\ne9,\nli,9\n");
    lab.run("term term.toml --out out --sandbox auto --lang pt").success();
    open("index.html");
    browser.click_on("Notas que mudaram");
    fits();
    browser.click("#filter");
    browser.keys("李");
    assert_eq!(
        browser.text("td.why"),
        "outra nota foi lançada|exam tem outra nota|the hand-in changed; now passes: double-2|c#1 100%? has another mark"
    );
    browser.click("[name=assignment] [value^=c]");
    browser.click("tbody:not([hidden]) tr:not([hidden]) a");
    assert_eq!(browser.text("dialog h2, dialog strong"), "李|10 / 10");
    open("exam/index.html");
    assert_eq!(browser.text("h2"), "Notas|Estudantes");
    assert_eq!(browser.errors(), [] as [&str; 0]);
}
