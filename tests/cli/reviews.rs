//! Stored reviews: copies, disagreements, kills, regrades, and who is let in.

use predicates::prelude::*;
use predicates::str::contains;
use serde_json::{Value, json};

use crate::class::{grades, run};
use crate::http::{self, field};
use crate::open_desk::{Desk, STYLE_RULE, form_with, reviewable_class};
use crate::support::*;

const GIT: &str = "git -c user.name=a -c user.email=a@example.org";

fn results(lab: &Lab, folder: &str) -> Value {
    serde_json::from_str::<Value>(&lab.read(&format!("{folder}/results.json"))).unwrap()["students"].take()
}

#[test]
fn copies_merge_by_git_and_a_disagreement_waits_for_a_person() {
    needs!("git");
    let lab = reviewable_class();
    let desk = Desk::open(&lab, "out --as Teacher");
    assert_eq!(
        desk.post(
            json!({"do": "share", "names": "Eva, Rui", "seen": field(&desk.page("view=queue"), "seen")})
        )
        .status,
        200
    );
    desk.close();
    lab.shell(&format!("rm -r class cases; cd out; git init -q; git add -A; {GIT} commit -qm graded; git clone -q . ../eva; git clone -q . ../rui")).success();
    let (eva, rui) = (Desk::open(&lab, "eva --as eva"), Desk::open(&lab, "rui --as Rui"));
    assert!(eva.page("").contains("0 of 2 reviewed") && rui.page("").contains("0 of 1 reviewed"));
    eva.score("ana", "Terse", "1");
    eva.score("bia", "Terse", "1");
    rui.score("bia", "Unclear", "2");
    rui.score("caio", "Unclear", "2");
    [eva, rui].into_iter().for_each(Desk::close);
    for copy in ["eva", "rui"] {
        lab.shell(&format!("cd {copy}; git add -A; {GIT} commit -qm reviews; cd ../out; {GIT} pull -q --no-rebase --no-edit ../{copy}")).success();
    }
    Desk::open(&lab, "out").close();
    let students = results(&lab, "out");
    assert_eq!(column(&students, "score"), [9.0, 5.0, 3.0]);
    assert_eq!(column(&students, "provisional"), [false, true, false]);

    let desk = Desk::open(&lab, "out --as Teacher");
    assert_eq!(desk.post_from(&desk.page_of("bia"), json!({"do": "finish"})).status, 409);
    let page = desk.page("view=disputes");
    assert!(page.contains("−1 Terse") && page.contains("−2 Unclear"));
    let fields = ["subject", "side", "seen"].map(|name| field(&page, name));
    assert_eq!(
        desk.post(json!({"do": "settle", "subject": fields[0], "side": fields[1], "seen": fields[2]})).status,
        200
    );
    wait_until("Rui's review counts", || results(&lab, "out")[1]["score"] == 3.0);
    assert_eq!(desk.post(json!({"do": "undo"})).status, 200);
    assert!(desk.page("view=disputes").contains("−2 Unclear"));
}

#[test]
fn a_page_that_missed_another_desks_action_cannot_overwrite_it() {
    let lab = reviewable_class();
    let (eva, rui) = (Desk::open(&lab, "out --as Eva"), Desk::open(&lab, "out --as Rui"));
    let stale = eva.page_of("ana");
    rui.score("ana", "Terse", "1");
    let reply = eva.post_from(&stale, json!({"do": "finish"}));
    assert!(reply.status == 409 && reply.body.contains("Not saved"));
    assert!(eva.post(json!({"do": "undo"})).body.contains("nothing to undo"));
    assert!(eva.page_of("ana").contains("9 / 10"));
}

#[test]
fn a_kill_loses_nothing_and_a_regrade_keeps_reviews_and_follows_their_lines() {
    let lab = reviewable_class();
    let desk = Desk::open(&lab, "out --as Eva");
    desk.act("ana", json!({"do": "comment", "text": "Check it.", "line": "2"}));
    desk.act("ana", json!({"do": "comment", "text": "Says little.", "line": "3"}));
    desk.score("ana", "Terse", "1");
    drop(desk);
    lab.shell("grep -q 'author = \"Eva\"' out/reviews/*.toml").success();
    lab.case("double-3", "1\n", "2\n");
    let ana = &run(&lab, "class")["students"][0];
    assert_eq!((&ana["score"], &ana["provisional"]), (&json!(9.0), &json!(false)));

    lab.script("class/ana/a.sh", "set -e\n\n  read number\necho $((2 * number))");
    let ana = &run(&lab, "class")["students"][0];
    assert_eq!((&ana["score"], &ana["provisional"]), (&json!(9.0), &json!(true)));
    assert_eq!(
        (column(&ana["comments"], "line"), column(&ana["comments"], "outdated")),
        (vec![json!(4), json!(3)], vec![json!(false), json!(true)])
    );
    assert!(lab.read("out/feedback/ana.html").contains("Outdated"));
    assert!(Desk::open(&lab, "out").page_of("ana").contains("changed since its review"));
}

#[test]
fn items_keep_within_their_rule_and_the_marks_file_has_the_last_word() {
    let lab = reviewable_class();
    let desk = Desk::open(&lab, "out");
    desk.score("ana", "Terse", "1.5");
    desk.score("ana", "Unclear", "1");
    desk.score("bia", "Terse", "-1,5");
    desk.act("caio", json!({"do": "add-item", "text": "Elegant", "cost": "+8"}));
    for cost in ["NaN", "11", "much"] {
        assert_eq!(
            desk.post_from(&desk.page_of("ana"), json!({"do": "add-item", "text": "x", "cost": cost})).status,
            409
        );
    }
    lab.write("out/marks.csv", "student,item,score\nbia,style,2\n");
    assert!(desk.page_of("bia").contains("The marks file counts"));
    desk.close();
    assert_eq!(grades(&lab), ["ana,8,10,graded", "bia,5,10,graded", "caio,10,10,graded"]);
    lab.write("cases/double/exercise.toml", STYLE_RULE.replace("style", "looks"));
    lab.write("out/marks.csv", "student,item,score\n");
    lab.run("class class --out out --sandbox auto")
        .success()
        .stderr(contains("ana, bia: An item of the rubric belongs to the rule `style`"));
}

#[test]
fn a_teams_review_reaches_each_member_and_the_worksheet() {
    let lab = crate::class::lab(STYLE_RULE);
    lab.script("class/Ana_1_assignsubmission_file/a.sh", DOUBLE_SH);
    lab.write("sheet.csv", "Identifier,Full name,Grade,Maximum grade,Feedback comments\nParticipant 1,Ana,,100,\nParticipant 2,Bia,,100,\n");
    lab.write("roster.csv", "name,team\nAna,x\nBia,x\n");
    run(&lab, "class --worksheet sheet.csv --roster roster.csv");
    lab.shell("rm -r class cases sheet.csv roster.csv").success();
    let desk = Desk::open(&lab, "out");
    desk.act("Ana &amp; Bia", json!({"do": "comment", "text": "Good <work>."}));
    desk.score("Ana &amp; Bia", "Terse", "1");
    desk.close();
    let ending = "90.00,100,Cases passed: 2 of 2. Review of style: 1 of 2. Terse (-1). Good &lt;work>.";
    assert_eq!(lab.read("out/worksheet.csv").matches(ending).count(), 2, "{}", lab.read("out/worksheet.csv"));
}

#[test]
fn a_review_stays_with_its_hand_in_when_teams_change_and_reopens_for_a_new_rule() {
    let lab = reviewable_class();
    lab.write("roster.csv", "name,team\nana,x\nbia,\ncaio,\ndavi,x\n");
    run(&lab, "class --roster roster.csv");
    let desk = Desk::open(&lab, "out");
    desk.act("ana &amp; davi", json!({"do": "comment", "text": "Copied.", "line": "2"}));
    desk.score("ana &amp; davi", "Terse", "2");
    lab.write("roster.csv", "name,team\nana,\nbia,x\ncaio,\ndavi,x\n");
    let students = &run(&lab, "class")["students"];
    assert_eq!(
        (column(students, "score"), &students[0]["provisional"]),
        ([8.0, 5.0, 5.0, 5.0].map(Value::from).into(), &json!(false))
    );
    assert!(!lab.read("out/feedback/bia.html").contains("Copied."));
    lab.write("cases/double/exercise.toml", format!("{STYLE_RULE}\n{}", STYLE_RULE.replace("style", "docs")));
    assert_eq!(run(&lab, "class")["students"][0]["provisional"], true);
}

#[test]
fn copies_that_make_one_item_agree_and_an_undo_leaves_it_to_whoever_else_has_it() {
    let lab = reviewable_class();
    let eva = Desk::open(&lab, "out --as Eva");
    eva.act("caio", json!({"do": "comment", "text": "First words."}));
    lab.shell("mkdir copy; cp -r out/*.json out/*.toml out/records out/reviews copy").success();
    let rui = Desk::open(&lab, "copy --as Rui");
    for (desk, words) in [(&eva, "Eva's words."), (&rui, "Rui's words.")] {
        let page = desk.page_of("caio");
        let form = form_with(&page, "comment");
        desk.act("caio", json!({"do": "edit-comment", "comment": field(form, "comment"), "seen": field(form, "seen"), "text": words}));
        desk.score("ana", "Terse", "1");
    }
    lab.shell("cp copy/reviews/* out/reviews").success();
    let students = &run(&lab, "class")["students"];
    assert_eq!((&students[0]["score"], &students[0]["provisional"]), (&json!(9.0), &json!(false)));
    assert_eq!(students[2]["comments"][0]["text"], "First words.");

    let item = json!({"do": "add-item", "text": "Slow", "cost": "1"});
    eva.act("bia", item.clone());
    Desk::open(&lab, "out --as Rui").act("caio", item);
    assert_eq!(eva.post(json!({"do": "undo"})).status, 200);
    assert_eq!(column(&run(&lab, "class")["students"], "score"), [9.0, 5.0, 4.0]);
}

#[test]
fn an_undo_says_what_really_changed_and_can_be_redone() {
    let lab = reviewable_class();
    let (eva, rui) = (Desk::open(&lab, "out --as Eva"), Desk::open(&lab, "out --as Rui"));
    let [undo, redo] = ["undo", "redo"].map(|command| move |desk: &Desk| desk.told(json!({"do": command})));
    eva.score("ana", "Terse", "1");
    eva.act("ana", json!({"do": "finish"}));
    assert!(undo(&eva).contains("Undone: you finished the review."));
    assert!(undo(&eva).contains("gave “Terse”") && eva.page_of("ana").contains("10 / 10"));
    assert!(undo(&eva).contains("nothing to undo") && redo(&rui).contains("nothing to redo"));
    assert!(redo(&eva).contains("gave “Terse”") && redo(&eva).contains("finished the review"));
    assert!(redo(&eva).contains("nothing to redo") && eva.page_of("ana").contains("Finished by Eva"));
    assert!(eva.told(json!({"do": "undo", "action": "an older one"})).contains("another tab"));

    rui.act("ana", json!({"do": "add-item", "text": "Slow", "cost": "2"}));
    assert!(undo(&eva).contains("Nothing was undone: you finished the review, but Rui has changed it"));
    eva.act("bia", json!({"do": "add-item", "text": "Slow", "cost": "2"}));
    assert!(undo(&eva).contains("Undone"));
    rui.score("bia", "Terse", "1");
    assert!(redo(&eva).contains("nothing to redo"), "it would overwrite Rui");
    assert_eq!(column(&run(&lab, "class")["students"], "score"), [7.0, 4.0, 5.0]);
}

#[test]
fn a_comments_points_count_once_within_their_rule_and_go_with_their_line() {
    let lab = reviewable_class();
    let eva = Desk::open(&lab, "out --as Eva");
    lab.shell("mkdir copy; cp -r out/*.json out/*.toml out/records copy").success();
    let rui = Desk::open(&lab, "copy --as Rui");
    for (desk, way) in [(&eva, "up"), (&rui, "down")] {
        let mistakes = desk.page("view=mistakes");
        let key = mistakes.split_once("data-mistake=\"").unwrap().1.split('"').next().unwrap();
        let to_all = json!({"do": "comment", "mistake": key, "text": "Read the input.", "cost": "1"});
        assert_eq!(desk.post(to_all).status, 200);
        for text in ["First", "Second", "Third"] {
            desk.act("caio", json!({"do": "add-item", "text": text, "cost": "0"}));
        }
        let page = desk.page_of("caio");
        let second = form_with(&page[page.find("grow\">Second").unwrap()..], "way");
        desk.act("caio", json!({"do": "move-item", "item": field(second, "item"), "way": way, "seen": field(second, "seen")}));
    }
    let page = eva.page_of("caio");
    assert!(page.find("grow\">Second") < page.find("grow\">First"));
    for line in ["2", "3"] {
        eva.act(
            "ana",
            json!({"do": "comment", "text": "Unclear.", "line": line, "cost": "1.5", "rule": "style"}),
        );
    }
    eva.act("ana", json!({"do": "comment", "text": "Neat on the whole."}));
    eva.act("ana", json!({"do": "finish"}));
    lab.shell("cp copy/reviews/* out/reviews").success();
    let students = &run(&lab, "class")["students"];
    assert_eq!(column(students, "score"), [8.0, 4.0, 4.0]);
    assert_eq!(column(students, "provisional"), [false, true, true]);
    assert_eq!(column(&students[1]["comments"], "cost"), [1.0]);
    assert!(!eva.page("view=disputes").contains("Keep "));
    assert!(lab.read("out/feedback/ana.html").contains("a.sh:2: Unclear."));

    let placement = field(&eva.page_of("bia"), "placement").to_owned();
    eva.act("bia", json!({"do": "take-back", "placement": placement}));
    lab.script("class/ana/a.sh", "read number\necho $((2 * number))");
    let students = &run(&lab, "class")["students"];
    assert_eq!(column(students, "score"), [8.0, 5.0, 4.0]);
    assert_eq!(column(&students[0]["comments"], "outdated"), [false, false, true]);
    assert_eq!(students[0]["provisional"], true);
    eva.act("ana", json!({"do": "finish"}));
    assert_eq!(run(&lab, "class")["students"][0]["score"], 8.5);
}

#[test]
fn a_comments_points_do_not_hand_the_mark_to_a_commit_that_nobody_read() {
    needs!("git");
    let lab = crate::class::lab("");
    for (program, day) in [(crate::class::WRONG_SH, "01"), (DOUBLE_SH, "03")] {
        lab.script("class/ana/a.sh", program);
        let commit = format!("GIT_COMMITTER_DATE=2026-03-{day}T12:00:00Z {GIT} commit -qm work");
        lab.shell(&format!("cd class/ana; git init -q; git add -A; {commit}")).success();
    }
    lab.write("policy.toml", "deadline = '2026-03-02'\ntime_zone = 'UTC'\nlate_penalty = '10%'\n");
    let score = || run(&lab, "class --policy policy.toml")["students"][0]["score"].clone();
    assert_eq!(score(), 9.0);
    Desk::open(&lab, "out")
        .act("ana", json!({"do": "comment", "text": "Unclear.", "line": "2", "cost": "6"}));
    assert!(score().as_f64().unwrap() < 4.0, "the commit that was on time earns 5");
}

#[test]
fn points_that_a_review_gave_back_do_not_keep_a_better_commit_from_review() {
    needs!("git");
    let lab = crate::class::lab("");
    lab.write("policy.toml", "deadline = '2026-03-02'\ntime_zone = 'UTC'\nlate_penalty = '10%'\n");
    let graded = || run(&lab, "class --policy policy.toml")["students"][0].clone();
    let hand_in = |program: &str, day: &str| {
        lab.script("class/ana/a.sh", program);
        let commit = format!("GIT_COMMITTER_DATE=2026-03-{day}T12:00:00Z {GIT} commit -qm work");
        lab.shell(&format!("cd class/ana; git init -q; git add -A; {commit}")).success();
        graded()
    };
    hand_in("echo 42", "01");
    Desk::open(&lab, "out")
        .act("ana", json!({"do": "comment", "text": "Unclear.", "line": "2", "cost": "4.5"}));
    hand_in("expr 40 + 2", "02");
    Desk::open(&lab, "out").act("ana", json!({"do": "finish"}));
    assert_eq!(graded()["score"], 5.0);
    let ana = hand_in(DOUBLE_SH, "03");
    assert_eq!((&ana["automatic_score"], &ana["provisional"]), (&json!(10.0), &json!(true)));
}

#[test]
fn a_request_brings_a_finished_review_back_until_it_is_finished_again() {
    let lab = reviewable_class();
    let desk = Desk::open(&lab, "out");
    desk.score("ana", "Terse", "1");
    let request =
        "{ subject = 'ruling/ana/request', to.ruling = { decision.requested = '1', note = 'Why terse?' } }";
    let time = jiff::Timestamp::now();
    lab.write(
        "out/reviews/ana.toml",
        format!("format = 1\n[[action]]\nid = 'a1'\nauthor = 'ana'\ntime = '{time}'\nchange = [{request}]\n"),
    );
    let page = desk.page("");
    assert!(page.contains("Why terse?") && page.contains("0 of 3 reviewed"));
    assert_eq!(run(&lab, "class")["students"][0]["provisional"], true);
    desk.act("ana", json!({"do": "finish"}));
    let ana = &run(&lab, "class")["students"][0];
    assert_eq!((&ana["score"], &ana["provisional"]), (&json!(9.0), &json!(false)));
}

#[test]
fn the_rubric_says_what_does_not_count_for_a_hand_in_that_does_not_compile() {
    let lab = reviewable_class();
    lab.write("class/davi/d.c", "int main(void) {\n  return x;\n}\n");
    run(&lab, "class");
    let desk = Desk::open(&lab, "out");
    desk.score("ana", "Terse", "1");
    let page = desk.page_of("davi");
    assert!(page.contains("Terse") && page.contains("Not scored here") && !page.contains("No items yet"));
    assert!(page.contains("#L2\">d.c:2</a>"), "{page}");
    assert!(
        desk.post_from(&page, json!({"do": "give", "item": field(&page, "item")}))
            .body
            .contains("not scored")
    );
    desk.act("davi", json!({"do": "add-item", "text": "Nearly there", "cost": "+2"}));
    assert!(desk.page_of("davi").contains("2 / 10"));
}

/// Never regenerate this: it is what version 1 of the format stored.
const STORED: &str = r#"format = 1

[[action]]
id = "a1"
author = "Eva"
time = "2026-12-26T12:00:00Z"
change = [
  { subject = "item/terse", to.item = { text = "Terse", cost = 0.5, rule = "style" } },
  { subject = "score/ana", to.score = { items = ["terse"] } },
  { subject = "score/bia", to.score = { items = ["terse"], done = "another version", rules = ["style"] } },
  { subject = "comment/why", to.comment = { text = "Why?" } },
  { subject = "placement/ana/1", to.placement = { comment = "why", version = "", at = { file = "a.sh", line = 9, text = "read number", before = [], after = [], unique = true } } },
  { subject = "pair/bia/caio", to.pair = "cleared" },
  { subject = "shares", to.shares = { Eva = ["ana"] } },
]

[[action]]
id = "a2"
author = "Eva"
time = "2026-12-26T12:01:00Z"
change = [{ subject = "item/terse", replaces = ["a1"] }]

[[action]]
id = "a3"
author = "Eva"
time = "2026-12-26T12:02:00Z"
undoes = "a2"
"#;

#[test]
fn a_stored_review_opens_however_it_was_saved_and_a_damaged_one_stops_the_marks() {
    let lab = reviewable_class();
    lab.write("out/reviews/eva.toml", STORED);
    lab.write("out/reviews/eva (1).toml", format!("\u{feff}{}", STORED.replace('\n', "\r\n")));
    let students = &run(&lab, "class")["students"];
    assert_eq!(
        (column(students, "score"), &students[0]["comments"][0]["line"]),
        (vec![json!(9.5), json!(4.5), json!(5.0)], &json!(2))
    );
    for (from, to, complaint) in [
        ("cost = 0.5", "cost = 0,5", "line 8"),
        ("cost = 0.5", "cost = nan", "must be a number"),
        ("format = 1", "format = 2", "a later gabarito"),
    ] {
        lab.write("out/reviews/eva.toml", edited(STORED, from, to));
        for command in ["class class --out out --sandbox auto", "review out --no-open"] {
            lab.run(command).code(2).stderr(contains("eva.toml").and(contains(complaint)));
        }
    }
    lab.run("review class --no-open").code(2).stderr(contains("holds no results"));
}

#[test]
fn the_desk_lets_in_only_its_own_pages() {
    let lab = reviewable_class();
    let desk = Desk::open(&lab, "out");
    let (port, path, undo) = (desk.port, &desk.path, r#"{"do":"undo"}"#);
    let own = format!("Host: 127.0.0.1:{port}\n");
    let post = |headers: &str, length: usize| {
        format!("POST {path}act HTTP/1.1\n{own}{headers}Content-Length: {length}\n")
    };
    let origin = format!("Origin: http://127.0.0.1:{port}\n");
    for (head, body, status) in [
        (format!("GET {path} HTTP/1.1\nHost: localhost:{port}\n"), "", 200),
        (format!("GET / HTTP/1.1\n{own}"), "", 403),
        (format!("GET /{}/ HTTP/1.1\n{own}", "0".repeat(32)), "", 403),
        (format!("GET {path} HTTP/1.1\nHost: elsewhere.example:{port}\n"), "", 403),
        (format!("GET {path} HTTP/1.1\n{own}Origin: http://elsewhere.example\n"), "", 403),
        (format!("GET {path}grades.csv HTTP/1.1\n{own}"), "", 404),
        (format!("GET {path}../class/ana/a.sh HTTP/1.1\n{own}"), "", 404),
        (format!("GET {path}?view=student&of=../grades.csv HTTP/1.1\n{own}"), "", 404),
        (format!("GET {path} HTTP/1.1\n{own}Padding: {}\n", "x".repeat(9000)), "", 400),
        (format!("PUT {path}act HTTP/1.1\n{own}{origin}"), "", 405),
        (post("", undo.len()), undo, 403),
        (post("Origin: null\n", undo.len()), undo, 403),
        (post(&origin, 1 << 40), "", 413),
        (post(&origin, 2), "{]", 400),
        (post(&origin, undo.len()), undo, 409),
    ] {
        assert_eq!(http::exchange(port, &head, body).status, status, "{head:.200}");
    }
    let headers = http::send(port, "GET", path, "").headers;
    assert!(headers.contains("default-src 'none'; script-src 'self'") && !headers.contains("unsafe"));
    assert_ne!(Desk::open(&lab, "out").path, *path);
    lab.run(&format!("review out --no-open --port {port}")).code(2).stderr(contains("choose another"));
}
