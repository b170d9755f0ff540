//! A marker planted in each part of a hidden case reaches nothing that a student sees.

use std::io::Read;

use crate::support::*;

/// Lower case and a plain word, so that it can stand in a name, a path or code. Each part adds its own ending.
const MARKER: &str = "zqmarker";

const FORMATS: [&str; 6] = ["text", "json", "github", "junit", "markdown", "gradescope"];

#[track_caller]
fn assert_clean(what: &str, bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes).to_lowercase();
    let around = |at: usize| text[at..].lines().next().unwrap_or_default().to_owned();
    assert_eq!(text.find(MARKER).map(around), None, "in {what}");
}

/// `parts` are the endings of the markers that the teacher must be shown, so that each is known to be planted.
fn nothing_gets_out(lab: &Lab, handins: &[(&str, &str)], parts: &[&str]) {
    let (mut random, mut revealed) = (fastrand::Rng::with_seed(22), String::new());
    let reports = FORMATS.map(|format| format!("--report {format}=report.{format}")).join(" ");
    for (number, (name, source)) in (1..).zip(handins) {
        let folder = format!("class/Student {number}_{number}0_assignsubmission_file_");
        lab.write(&format!("{folder}/{name}"), source);
        let lang = random.choice(["en", "pt"]).unwrap();
        let graded = lab.run(&format!("grade '{folder}' --lang {lang} {reports}")).code(1);
        assert_clean(source, &[&*graded.get_output().stdout, &graded.get_output().stderr].concat());
        for format in FORMATS {
            assert_clean(&format!("{format} of {source}"), lab.read(&format!("report.{format}")).as_bytes());
        }
        revealed += &stdout(&lab.run(&format!("grade '{folder}' --reveal --format json")));
    }
    for part in parts {
        assert!(revealed.contains(&format!("{MARKER}{part}")), "{part} is not in {revealed}");
    }
    class_keeps_it_in(lab, handins.len());
}

fn class_keeps_it_in(lab: &Lab, students: usize) {
    let rows = (1..=students).map(|number| format!("Participant {number}0,Student {number},,10,\n"));
    let header = "Identifier,Full name,Grade,Maximum Grade,Feedback comments\n";
    lab.write("sheet.csv", header.to_owned() + &rows.collect::<String>());
    lab.run("class class --out out --sandbox auto --worksheet sheet.csv").success();
    let pages: Vec<_> = std::fs::read_dir(lab.path("out/feedback")).unwrap().flatten().collect();
    assert_eq!(pages.len(), students);
    for page in pages {
        assert_clean(&page.path().to_string_lossy(), &std::fs::read(page.path()).unwrap());
    }
    assert_clean("the worksheet", lab.read("out/worksheet.csv").as_bytes());
    let mut zip = zip::ZipArchive::new(std::fs::File::open(lab.path("out/feedback.zip")).unwrap()).unwrap();
    assert_eq!(zip.len(), students);
    for index in 0..zip.len() {
        let mut bytes = Vec::new();
        zip.by_index(index).unwrap().read_to_end(&mut bytes).unwrap();
        assert_clean("the feedback zip", &bytes);
    }
    lab.run("kit --out kit").success();
    for entry in walkdir::WalkDir::new(lab.path("kit")).into_iter().flatten() {
        let path = entry.path().to_string_lossy();
        assert_clean(&path, &[path.as_bytes(), &std::fs::read(entry.path()).unwrap_or_default()].concat());
    }
}

fn golden(text: &str) -> String {
    format!("---\nsource: tests/goldens.rs\n---\n|{text}|\n")
}

/// Prints all that it was given.
const TELL_ALL: &str = "cat; echo \"$@\"; env; ls -R; cat ./*";

#[test]
fn of_a_whole_program() {
    let lab = Lab::double("hidden = ['double-secret-*']");
    for case in ["double-secret-zqmarkername", "double-secret-zqmarkertwin"] {
        lab.case(case, "zqmarkerinput\n", "zqmarkergolden\n");
        let settings = "description = 'zqmarkerabout'\nargs = ['zqmarkerargument']\nenv = { KEY = 'zqmarkerenv' }\n\
            setup = 'echo zqmarkersetup > made'\nstderr = true\nwrites = ['zqmarkerwritten']\n\
            [[alternative]]\noutput = 'zqmarkerother'";
        lab.write(&format!("cases/{case}/case.toml"), settings);
        lab.write(&format!("cases/{case}/files/zqmarkerfile"), "zqmarkercontent\n");
        lab.write(&format!("cases/{case}/expected.stderr.snap"), golden("zqmarkerstderr"));
        lab.write(&format!("cases/{case}/expected.files/zqmarkerwritten.snap"), golden("zqmarkerresult"));
    }
    let (crashing, writing) =
        (format!("({TELL_ALL}) >&2; kill -SEGV $$"), format!("{TELL_ALL}; echo > zq'marker'written"));
    let parts =
        ["name", "input", "golden", "about", "argument", "env", "setup", "written", "file", "content"];
    let sources = [TELL_ALL, &crashing, &writing, "read line; exec $line", "if"];
    nothing_gets_out(&lab, &sources.map(|source| ("double.sh", source)), &parts);
}

#[test]
fn of_a_checker_and_an_interactor() {
    for (key, tool) in [
        (
            "checker",
            "cat \"$1\" \"$2\" - > \"$3/teammessage.txt\"; cat \"$1\" > \"$3/judgemessage.txt\"; exit 43",
        ),
        ("interactor", "cat \"$1\"; cat \"$1\" \"$2\" > \"$3/teammessage.txt\"; exit 43"),
    ] {
        let lab = Lab::double(&format!("hidden = ['double-secret-*']\n{key} = 'judge.sh'"));
        lab.script("cases/double/judge.sh", tool);
        lab.case("double-secret-zqmarkername", "zqmarkerinput\n", "zqmarkergolden\n");
        nothing_gets_out(&lab, &[("double.sh", "read line; echo $line")], &["name", "input", "golden"]);
    }
}

#[test]
fn of_code_cases() {
    let lab = Lab::new();
    lab.write("cases/lib/exercise.toml", "input = 'code'\nsources = ['lib.c']\nhidden = ['lib-secret-*']");
    lab.case("lib-1", "printf(\"%d\\n\", twice(2));", "4\n");
    // Of cases that fail alike, only the first keeps its evidence.
    for number in 1..=2 {
        lab.case(&format!("lib-secret-{number}"), format!("zqmarkermissing({number});"), "\n");
    }
    lab.case("lib-secret-3", "int zqmarkerunused; twice(\"zqmarkerargument\", 1);", "\n");
    lab.case("lib-secret-4", "puts(\"zqmarkerprinted\"); twice(0);", "zqmarkergolden\n");
    let sources = ["int twice(int n) { return 2 * n; }", "int twice(int n) { return 8 / n; }", "int twice("];
    nothing_gets_out(
        &lab,
        &sources.map(|source| ("lib.c", source)),
        &["missing", "argument", "printed", "golden"],
    );
}

#[test]
fn of_a_suite() {
    needs!("python3");
    let lab = Lab::new();
    let suite = |name: &str| {
        format!("[[suite]]\nname = '{name}'\nframework = 'unittest'\nfiles = ['test_{name}.py']\n")
    };
    lab.write(
        "cases/lib/exercise.toml",
        format!("sources = ['lib.py']\n{}{}hidden = true", suite("open"), suite("closed")),
    );
    let tests = |name: &str, check: &str| {
        format!(
            "import unittest, lib\nclass T(unittest.TestCase):\n  def test_{name}(self): self.assertEqual({check})\n"
        )
    };
    lab.write("cases/lib/test_open.py", tests("two", "lib.twice(2), 4"));
    lab.write(
        "cases/lib/test_closed.py",
        tests("zqmarkername", "lib.twice('zqmarkerargument'), 'zqmarkerwanted'"),
    );
    lab.write("cases/lib/open.tests.snap", golden("T.test_two"));
    lab.write("cases/lib/closed.tests.snap", golden("T.test_zqmarkername"));
    let nosy =
        "import glob\ndef twice(n): raise ValueError([open(name).read() for name in glob.glob('*.py')], n)";
    let sources = ["def twice(n): return n", nosy, "def other(): pass"];
    nothing_gets_out(&lab, &sources.map(|source| ("lib.py", source)), &["name", "argument", "wanted"]);
}
