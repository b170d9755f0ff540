//! The teacher with no shell: pushing the course, the page that previews and publishes it, and freezing.

use predicates::str::contains;

use crate::publishing::{LEARNT, PUBLISH, add_to_term, edit};
use crate::served::{Client, RIGHT, Reply, Served, course};
use crate::support::{stdout, wait_until};

const PAGE: &str = "/staff/publish";

/// A server to which student-01 has handed in, and the teacher's clone of its course.
struct Teacher {
    served: Served,
    client: Client,
}

impl Teacher {
    fn new() -> Self {
        let served = Served::start(course(""));
        served.as_person("student-01").hand_in(LEARNT);
        served.wait_for_grades("student-01,1001,10,100,A");
        let client = served.as_person("teacher");
        let address = served.url.replace("://", &format!("://teacher:{}@", client.token.as_ref().unwrap()));
        let settings = "-c user.name=teacher -c user.email=teacher@example.edu -c http.proxy=";
        served.lab.shell(&format!("git clone -q {settings} {address}/git/course.git clone")).success();
        Self { served, client }
    }

    /// Runs the `lines` in the clone, and pushes what they change.
    fn push(&self, lines: &str) -> String {
        let script = format!(
            "cd clone; {lines}; git add -A; git commit -q --allow-empty -m 'Add a case'; git push origin main 2>&1"
        );
        stdout(&self.served.lab.shell(&script).success())
    }

    fn preview(&self, query: &str) -> String {
        let page = || self.client.get(&format!("{PAGE}{query}")).text(200).to_owned();
        wait_until("the preview is ready", || page().contains("Check again"));
        page()
    }

    /// Sends the form of that page.
    fn press(&self, page: &str, why: &str) -> Reply {
        let hidden = regex::Regex::new(r#"type="hidden" name="(\w+)" value="([^"]*)""#).unwrap();
        let fields = hidden.captures_iter(page).map(|found| found.extract().1.into());
        self.client.post(PAGE, &Vec::from_iter(fields.chain([("why", why)])))
    }

    fn publish(&self, query: &str, edition: u32) {
        self.press(&self.preview(query), "the marks were sent").text(303);
        wait_until("it is published", || {
            self.client.get(PAGE).body.contains(&format!("Students see edition {edition}"))
        });
    }
}

const NEW_CASES: &str = "for n in 5 6; do cp -R cases/double-1 cases/double-$n; echo $n > cases/double-$n/input; \
    sed -i s/42/$((2 * n))/ cases/double-$n/expected.snap; done";

#[test]
fn a_teacher_pushes_sees_the_preview_and_publishes() {
    needs!("git", "chromedriver");
    let teacher = Teacher::new();
    let (served, lab) = (&teacher.served, &teacher.served.lab);
    assert!(teacher.push(NEW_CASES).contains(&format!("{}{PAGE}", served.url)));
    assert!(teacher.preview("").contains("fails the new case"));
    assert!(lab.read("out/grades.csv").contains("student-01,1001,10,100,A"));

    let browser = served.browser_of("teacher");
    browser.open(&format!("{}{PAGE}", served.url));
    assert!(browser.text(".moves").contains("10 → 5"));
    assert_eq!(browser.serious_findings(), Vec::<serde_json::Value>::new());
    browser.click(".proposal .primary");
    served.wait_for_grades("student-01,1001,5,50,A");
    wait_until("the page says so", || browser.text("main").contains("Students see edition 2"));
    assert!(browser.text("main").contains("Published by teacher"));
}

#[test]
fn only_what_was_previewed_is_published() {
    needs!("git");
    let teacher = Teacher::new();
    teacher.push("echo notes > README.md");
    let stale = teacher.preview("");
    teacher.push("echo 'poinst = 1' >> cases/double/exercise.toml");
    assert!(teacher.press(&stale, "typed before").text(409).contains("The course changed"));
    let broken = teacher.preview("");
    assert!(broken.replace("&#x2f;", "/").contains("<li>cases/double/exercise.toml: line 3"), "{broken}");
    teacher.press(&broken, "").text(409);
    assert!(teacher.client.get(PAGE).body.contains("Students see edition 1"));
    teacher.served.lab.shell("cd clone; git push origin main:published").failure();
}

#[test]
fn the_shell_and_the_page_do_not_undo_one_another() {
    needs!("git");
    let teacher = Teacher::new();
    let lab = &teacher.served.lab;
    teacher.push("echo notes > README.md; echo student-04,1004,E >> roster.csv");
    edit(lab, "cases/double/statement.md", "twice", "two times");
    lab.run(PUBLISH).success().stderr(contains("pushed changes that are not published"));
    assert!(teacher.preview("").contains("would be undone"));
    teacher.push("git pull -q --no-rebase --no-edit origin published");
    teacher.publish("", 3);

    lab.run(PUBLISH)
        .code(1)
        .stderr(contains("would undo what was published on the server's page, in: roster.csv."));
    lab.write(
        "roster.csv",
        lab.read("clone/roster.csv").replace("student-01", "student-00,1000,A\nstudent-01"),
    );
    lab.run(PUBLISH).success();
    lab.shell("cd clone; git pull -q --ff-only; grep -q student-00 roster.csv; test -f README.md").success();

    teacher.publish("?freeze=double", 5);
    lab.run(PUBLISH).code(1).stderr(contains("in: term.toml."));
    lab.run("publish --out out --overwrite").success().stdout(contains("double is thawed"));
}

#[test]
fn a_pushed_course_reaches_nothing_outside_itself() {
    needs!("git");
    let teacher = Teacher::new();
    let secrets = teacher.served.lab.absolute("out/server");
    let settings = "cases/double/exercise.toml";
    let refused = |lines: String, words: &str| {
        teacher.push(&format!("git read-tree --reset -u origin/published; {lines}"));
        let page = teacher.preview("");
        assert!(page.contains("This cannot be published") && page.contains(words), "{page}");
    };
    refused(format!("ln -s {secrets} cases/double/starter"), "is a link to nothing in the repository");
    refused(format!("echo 'provided = \"{secrets}\"' >> {settings}"), "is outside the repository");
    refused(format!("echo 'provided = \"../../../../..\"' >> {settings}"), "is outside the repository");
    refused("echo 'marks = \"../../../gabarito.sqlite\"' >> term.toml".into(), "is outside the repository");
    refused(format!("echo 'marks = \"{secrets}/.gitignore\"' >> term.toml"), "cannot use the marks file");
    refused(format!("printf '[language.c]\\nreads = [\"{secrets}\"]\\n' >> {settings}"), "`reads` has");
    let more = "[[assignment]]\\nname = \"more\"\\nexercise = \"double\"\\nhandins = \"out/server\"\\n";
    refused(format!("printf '{more}' >> term.toml"), "names a folder of the server");
}

#[test]
fn freezing_is_an_edit_of_the_terms_file_with_its_reason() {
    needs!("git");
    let teacher = Teacher::new();
    let (served, lab) = (&teacher.served, &teacher.served.lab);
    let pulled = || stdout(&lab.shell("cd clone; git pull -q --ff-only; cat term.toml").success());
    add_to_term(lab, "# The exam.\n[[assignment]]\nname = \"exam\"\npoints = 10\nweight = 0");
    add_to_term(lab, "[assignment.section.E]\nfrozen = false");
    lab.run(PUBLISH).success();
    let (original, student) = (pulled(), served.as_person("student-02"));
    let hands_in = || student.upload("double", &[("double.sh", RIGHT.as_bytes())]).status;

    assert!(teacher.press(&teacher.preview("?freeze=double"), " ").text(400).contains("Say why"));
    teacher.publish("?freeze=double", 3);
    assert_eq!(pulled(), original.replacen("[[assignment]]\n", "[[assignment]]\nfrozen = true\n", 1));
    assert!(teacher.client.get(PAGE).body.contains("the marks were sent"));
    assert_eq!(hands_in(), 403);
    teacher.publish("?thaw=double", 4);
    assert_eq!(pulled(), original);

    teacher.publish("?freeze=", 5);
    assert_eq!(
        (pulled(), hands_in()),
        (format!("frozen = true\n{}", original.replace("= false", "= true")), 403)
    );
    teacher.push("sed -i '1s/frozen = true/&\\nfinal = \"double \\/ 2\"/' term.toml");
    assert!(teacher.preview("").contains("the term is frozen, and this would move marks"));
    teacher.publish("?thaw=", 6);
    assert_eq!((lab.read("out/server/published/6/source/term.toml"), hands_in()), (original, 201));
}
