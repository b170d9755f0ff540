//! The desk as the server calls it: for someone who is signed in, and may be held to some sections.

use base::messages::Lang;
use serde_json::{Value, json};
use web::desk::{Desk, Visitor, link_to};

use crate::class::{WRONG_SH, lab, long_program, run};
use crate::http::field;
use crate::open_desk::{STYLE_RULE, form_with};
use crate::support::*;

struct Session<'d> {
    desk: &'d Desk,
    visitor: Visitor,
}

impl<'d> Session<'d> {
    fn new(desk: &'d Desk, name: &str, section: Option<&str>) -> Self {
        let sections = section.map(|own| vec![own.into()]);
        Self {
            desk,
            visitor: Visitor {
                name: Some(name.into()),
                lang: Lang::En,
                sections,
                home: Some("/".into()),
                held_by_others: Default::default(),
            },
        }
    }

    fn ask(&self, method: &str, address: &str, body: &str) -> (u16, String) {
        let (path, query) = address.split_once('?').unwrap_or((address, ""));
        let answer = self.desk.answer(&self.visitor, method, path, query, body.as_bytes());
        (answer.status, String::from_utf8(answer.body).unwrap().replace("&#x2f;", "/"))
    }

    #[track_caller]
    fn get(&self, address: &str) -> String {
        let (status, body) = self.ask("GET", address, "");
        assert_eq!(status, 200, "{body}");
        body
    }

    fn page_of(&self, person: &str) -> String {
        self.get(&link_to("double", person))
    }

    fn send(&self, page: &str, mut command: Value) -> u16 {
        for name in ["student", "seen", "version"] {
            command.as_object_mut().unwrap().entry(name).or_insert(field(page, name).into());
        }
        self.ask("POST", "act?as=someone-else", &command.to_string()).0
    }
}

#[test]
fn an_assistant_sees_and_moves_nothing_outside_their_section() {
    let lab = lab(STYLE_RULE);
    lab.script("class/inside-1/a.sh", WRONG_SH);
    lab.script("class/outside-1/a.sh", WRONG_SH);
    lab.script("class/outside-3/a.sh", "exit 3");
    lab.write("class/inside-2/a.c", long_program("a"));
    lab.write("class/outside-2/a.c", long_program("b"));
    let roster = "name,section,team\ninside-1,A,\ninside-2,A,\ninside-3,A,x\noutside-1,B,\noutside-2,B,\noutside-3,B,x\n";
    lab.write("roster.csv", roster);
    let scores = || column(&run(&lab, "class --roster roster.csv")["students"], "score");
    let before = scores();
    let desk = Desk::open(&lab.path("out"), 1).unwrap();
    let (teacher, assistant) =
        (Session::new(&desk, "teacher", None), Session::new(&desk, "assistant-1", Some("a")));
    for command in [
        json!({"do": "add-item", "text": "Terse", "cost": "1"}),
        json!({"do": "comment", "text": "Shared.", "cost": "1"}),
    ] {
        for person in ["inside-1", "outside-1"] {
            assert_eq!(teacher.send(&teacher.page_of(person), command.clone()), 200);
        }
    }
    assert_eq!(
        teacher.send(&teacher.page_of("outside-1"), json!({"do": "comment", "text": "Only outside."})),
        200
    );
    let (own, other) = (assistant.page_of("inside-1"), teacher.page_of("outside-1"));

    let lists = ["", "?view=queue", "?view=mistakes", "?view=pairs", "?view=disputes", "suggestions"];
    for page in lists.map(|address| assistant.get(address)) {
        assert!(
            !page.contains("outside-") && !page.contains("Only outside") && !page.contains("inside-3"),
            "{page}"
        );
    }
    assert!(teacher.get("?view=pairs").contains("outside-2"));
    assert!(
        own.contains("0 of 2 reviewed") && own.contains("who has it: 1.") && !own.contains("Comment to all")
    );
    let token = field(&other, "student");
    for address in ["?view=student", "?view=feedback", "file?", "lines?", "locate?"] {
        let part = field(&other, "file");
        assert_eq!(
            assistant.ask("GET", &format!("{address}&of={token}&part={part}"), "").0,
            404,
            "{address}"
        );
    }
    assert_eq!(assistant.ask("GET", &link_to("double", "outside-1"), "").0, 404);

    let item = &own[own.find("<form id=\"form-").unwrap()..];
    let (id, seen) = (field(item, "item"), field(item, "seen"));
    let shares = field(&teacher.get("?view=queue"), "seen").to_owned();
    for (page, command, status) in [
        (&other, json!({"do": "finish"}), 404),
        (&other, json!({"do": "comment", "text": "Hello."}), 404),
        (&own, json!({"do": "take-back", "placement": field(&other, "placement")}), 409),
        (&own, json!({"do": "edit-item", "item": id, "seen": seen, "text": "Terse", "cost": "2"}), 409),
        (&own, json!({"do": "remove-item", "item": id, "seen": seen}), 409),
        (&own, json!({"do": "share", "names": "assistant-1", "seen": shares}), 409),
    ] {
        assert_eq!(assistant.send(page, command.clone()), status, "{command}");
    }
    let comment = form_with(&own, "comment");
    let edit = json!({"do": "edit-comment", "comment": field(comment, "comment"), "seen": field(comment, "seen"), "text": "Ours.", "cost": "2"});
    let mistake = own.split_once("id=\"mistake-").unwrap().1.split('"').next().unwrap();
    let to_all = json!({"do": "comment", "mistake": mistake, "text": "Read it.", "cost": "0.5"});
    assert_eq!([edit, to_all].map(|command| assistant.send(&own, command)), [200, 200]);
    let after = scores();
    assert_eq!((&after[0], &after[3]), (&json!(1.5), &json!(3.0)));
    assert_eq!(after[4..], before[4..]);
    lab.shell("grep -q assistant-1 out/reviews/* && ! grep -q someone-else out/reviews/*").success();

    lab.write("out/marks.csv", "student,item,score\noutside-1,style,much\n");
    let [(_, told), (status, kept)] = [&teacher, &assistant].map(|own| own.ask("GET", "", ""));
    assert!(status == 500 && told.contains("marks.csv") && !kept.contains("marks.csv"));
}

#[test]
fn a_desk_opens_before_there_are_results_and_follows_the_folder() {
    let lab = lab("");
    let desk = Desk::open(&lab.path("out"), 1).unwrap();
    let teacher = Session::new(&desk, "teacher", None);
    assert!(teacher.get("").contains("no hand-in to review yet"));
    lab.write("term.toml", "[[assignment]]\nexercise = 'double'\nhandins = 'class/*'\n");
    for student in ["ana", "bia"] {
        let version = teacher.get("version?assignment=double");
        lab.script(&format!("class/{student}/a.sh"), DOUBLE_SH);
        lab.run("term term.toml --out out --sandbox auto").success();
        assert_ne!(teacher.get("version?assignment=double"), version);
        assert!(teacher.page_of(student).contains("10 / 10"));
    }
}
