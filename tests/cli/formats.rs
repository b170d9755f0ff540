//! Reports for CI and for Gradescope.

use predicates::prelude::*;
use predicates::str::contains;
use serde_json::Value;

use crate::support::*;

const EVERY_FILE: &str = "--report json=r.json --report junit=r.xml --report markdown=r.md --report gradescope=g.json --report text=r.txt";

fn under_actions(settings: &str) -> Lab {
    let mut lab = Lab::double(settings);
    lab.set("GITHUB_ACTIONS", "true");
    lab.set("GITHUB_STEP_SUMMARY", lab.absolute("summary.md"));
    lab
}

#[test]
fn a_students_text_stays_text_in_every_report() {
    let lab = under_actions("");
    let hostile = r"::error::forged\n  ::stop-commands::x\r::warning::y\n##[error]z\n\033[2J\377\000]]></failure><b>\n```\n# heading\n\302\233";
    let name = "::add-mask::a,b\n::error::name";
    lab.script(name, &format!("printf '{hostile}'; printf '{hostile}' >&2"));
    let log = stdout(&lab.run(&format!("grade '{name}' {EVERY_FILE}")).code(1));
    let commands: Vec<_> =
        log.split(['\n', '\r']).filter(|line| line.trim_start().starts_with("::")).collect();
    assert_eq!(commands.len(), 2, "{log}");
    assert!(
        commands[0].starts_with("::error title=double-1%3A wrong-output,file=%3A%3Aadd-mask%3A%3Aa%2Cb"),
        "{log}"
    );
    assert!(commands[1].starts_with("::notice title=gabarito::FAILED"));
    for text in ["r.json", "r.xml", "r.md", "g.json", "r.txt", "summary.md"]
        .map(|file| lab.read(file))
        .iter()
        .chain([&log])
    {
        assert!(!text.contains("##[") && !text.contains(|c: char| c.is_control() && c != '\n'), "{text}");
        assert!(text.contains("xff"), "{text}");
    }
    let xml = lab.read("r.xml");
    let document = roxmltree::Document::parse(&xml).unwrap();
    assert!(
        document
            .descendants()
            .find(|node| node.has_tag_name("failure"))
            .unwrap()
            .text()
            .unwrap()
            .contains("]]></failure><b>")
    );
    assert!(lab.read("r.md").contains("\n````text\n") && !lab.read("r.md").contains("\n# heading"));
    assert_eq!(lab.read("summary.md"), lab.read("r.md"));
}

#[test]
fn a_build_failure_still_gives_every_report_and_an_annotation_on_its_line() {
    let lab = under_actions("");
    lab.write("src/lab/main.c", "int main(void) {\n    return oops;\n}\n");
    lab.run(&format!("grade src {EVERY_FILE}")).code(1).stdout(contains(",file=src/lab/main.c,line=2::"));
    for file in ["r.json", "r.xml", "r.md", "g.json", "r.txt", "summary.md"] {
        assert!(lab.read(file).contains("oops"), "{file}");
    }
    lab.run("grade src --format text").stdout(contains("::error").not());
}

#[test]
fn gradescopes_tests_add_up_and_hide_what_is_hidden() {
    let lab = Lab::double(
        "hidden = ['double-2']\n[[rule]]\nname = 'r'\ncheck = 'forbids'\nnames = ['scanf']\npenalty = 1",
    );
    lab.case("double-2", "1\n", "3\n");
    lab.write("a.c", DOUBLE_C);
    let results: Value =
        serde_json::from_str(&stdout(&lab.run("grade a.c --format gradescope").code(1))).unwrap();
    assert_eq!((&results["score"], &results["output_format"]), (&4.0.into(), &"text".into()));
    assert_eq!(column(&results["tests"], "score"), [5.0, 0.0, -1.0]);
    assert_eq!(column(&results["tests"], "visibility"), ["visible", "hidden", "visible"]);
    assert_eq!(column(&results["tests"], "status"), ["passed", "failed", "failed"]);
}

#[test]
fn the_step_summary_stays_within_githubs_limit() {
    let lab = under_actions("");
    (2..200).for_each(|case| lab.case(&format!("double-{case}"), "1\n", "2\n"));
    lab.write("summary.md", "x".repeat(998_000));
    lab.compile("a.out", DOUBLE_C);
    lab.run("grade a.out").success();
    let summary = lab.read("summary.md");
    assert!(summary.len() <= 1_000_000 && summary.contains("PASSED") && summary.ends_with("see the log.\n"));
}
