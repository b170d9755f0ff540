//! What cannot be read costs nothing beside a program, and holds the mark where the work may be in it.

use crate::readings::{RIGHT, WRONG, assert_marks, lab};
use crate::support::*;

const HELD: &str = "0 unreadable-handin";

fn word_document(line: &str) -> Vec<u8> {
    let markup =
        format!("<w:document><w:p><w:r><w:t xml:space=\"preserve\">{line}</w:t></w:r></w:p></w:document>");
    zipped(&[("word/document.xml", markup.as_bytes())])
}

#[test]
fn clutter_costs_nothing_and_saves_no_wrong_program() {
    needs!("python3");
    let lab = lab("sources = ['prog.py']");
    (0..2100).for_each(|number| lab.write(&format!("class/crowd/data/{number}.dat"), ""));
    lab.shell(
        "mkdir notes; cd class; mkdir right wrong needs-it; for student in right wrong needs-it; do
         truncate -s 65M $student/film.mp4; ln -s ../../notes $student/notes; done",
    )
    .success();
    lab.write("class/climbs/a.zip", zipped(&[("../prog.py", RIGHT.as_bytes())]));
    lab.write("class/renamed-zip/a.rar", zipped(&[("prog.py", RIGHT.as_bytes())]));
    let reports = assert_marks(
        &lab,
        &[
            ("right", &[("prog.py", RIGHT), ("old.rar", "Rar!")], "10"),
            ("wrong", &[("prog.py", WRONG), ("report.pdf", "%PDF")], "0"),
            ("needs-it", &[("prog.py", &format!("open('film.mp4')\n{RIGHT}"))], HELD),
            ("crowd", &[("z/prog.py", RIGHT)], "10"),
            ("climbs", &[], "10"),
            ("renamed-zip", &[], "10"),
        ],
    );
    assert!(reports["right"]["notes"].to_string().contains("film.mp4"));
}

#[test]
fn code_is_taken_out_of_what_holds_it_or_the_mark_is_held() {
    needs!("python3");
    let lab = lab("sources = ['prog.py']");
    lab.write("class/word/answer.docx", word_document("print(int(“2”) * int(input()))"));
    lab.write("class/word-fails/answer.docx", word_document("My answer is print(2 * int(input()))"));
    lab.write("class/wide/prog.py", RIGHT.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    lab.write("class/torn.zip", &zipped(&[("prog.py", RIGHT.as_bytes())])[..60]);
    lab.shell("mkdir class/link class/empty; ln -s ../../cases/double-1/input class/link/prog.py").success();
    let notebook = serde_json::json!({"cells": [{"cell_type": "code", "source": ["%time\n", RIGHT]}]});
    let reports = assert_marks(
        &lab,
        &[
            ("two-endings", &[("prog.py.txt", RIGHT)], "10"),
            ("text", &[("answer.txt", RIGHT)], "10"),
            ("text-wrong", &[("answer.txt", WRONG)], "0"),
            ("no-ending", &[("prog", RIGHT)], "10"),
            ("notebook", &[("lab.ipynb", &notebook.to_string())], "10"),
            ("word", &[], "10"),
            ("wide", &[], "10"),
            ("word-fails", &[], HELD),
            ("rich-text", &[("prog.py", "{\\rtf1 print(1)}")], HELD),
            ("pdf", &[("answer.pdf", "%PDF-1.4")], HELD),
            ("rar", &[("work.rar", "Rar!\x1a\x07\0"), ("README.md", "# Lab")], HELD),
            ("exe", &[("prog.exe", "MZ\0\0")], HELD),
            ("dotted", &[(".prog.py", RIGHT)], HELD),
            ("torn", &[], HELD),
            ("link", &[], HELD),
            ("excuse", &[("sorry.txt", "I had no time.")], "0"),
            ("empty", &[], "0"),
        ],
    );
    assert_eq!(reports["two-endings"]["main_file"], "prog.py.txt");
    for (student, words) in
        [("rar", "work.rar"), ("exe", "Windows program"), ("link", "is a link"), ("empty", "is empty")]
    {
        assert_has(&reports[student]["build_failure"]["message"], words);
    }
}
