//! Every route, with who may use it. A route that [`table`] does not list fails these tests.

use std::collections::BTreeSet;

use server::http::Access::{self, Anyone, SignedIn, Staff, Student, Teacher};

use crate::served::{Client, HALF_RIGHT, PASSWORD, Reply, Served, course};

/// In an address, `{name}` becomes `double`, `{id}` a submission of student-01, and `{key}` or `{student}` their key.
#[rustfmt::skip]
pub fn table() -> Vec<Row> {
    vec![
        get("/healthz", Anyone),
        get("/api/v1/openapi.json", Anyone),
        get("/static/{name}", Anyone).at("/static/server.css"),

        // Submissions
        post("/api/v1/assignments/{name}/submissions", Student),
        get("/api/v1/assignments/{name}/submissions", Student),
        get("/api/v1/submissions/{id}", SignedIn).of_one_student(),

        // Accounts
        get("/invitations/{secret}", Anyone).at("/invitations/unknown").may_refuse(),
        post("/invitations/{secret}", Anyone).at("/invitations/unknown"),
        get("/sign-in", Anyone),
        post("/sign-in", Anyone),
        post("/sign-out", Anyone),
        get("/account", SignedIn),
        post("/account/language", Anyone).with(&[("lang", "en")]),
        post("/account/password", SignedIn),
        post("/account/tokens", SignedIn),
        post("/account/tokens/revoke", SignedIn),
        get("/assignments/{name}/team", Student),
        post("/assignments/{name}/team", Student).with(&[("action", "propose"), ("ids", "{key}")]),
        get("/staff/people", Teacher),
        post("/staff/people/invite", Teacher),
        post("/staff/people/links.csv", Teacher),
        post("/staff/people/add", Teacher),
        post("/staff/people/change", Teacher),
        post("/staff/people/remove", Teacher),
        get("/staff/people/teams", Teacher),
        post("/staff/people/teams", Teacher),
        get("/staff/people/merge", Teacher),
        post("/staff/people/merge", Teacher),
        get("/staff/people/mail", Teacher).may_refuse(),
        post("/staff/people/mail", Teacher),
        get("/sign-in/forgotten", Anyone).may_refuse(),
        post("/sign-in/forgotten", Anyone),
        get("/sign-in/openid", Anyone).may_refuse(),
        get("/sign-in/openid/return", Anyone).may_refuse(),

        // LTI
        get("/lti/keys", Anyone),
        get("/lti/register/{secret}", Anyone).at("/lti/register/unknown").may_refuse(),
        post("/lti/register/{secret}", Anyone).at("/lti/register/unknown"),
        get("/lti/login", Anyone).may_refuse(),
        post("/lti/login", Anyone).posted_by_other_sites(),
        post("/lti/launch", Anyone).posted_by_other_sites(),
        get("/lti/enter", Anyone).may_refuse(),
        post("/lti/link", Anyone),
        post("/lti/pick", Anyone),
        get("/staff/platform", Teacher),
        post("/staff/platform/code", Teacher),
        post("/staff/platform/fetch", Teacher),
        post("/staff/platform/unlink", Teacher),
        post("/staff/platform/people", Teacher),
        post("/staff/platform/send", Teacher),
        get("/staff/platform/setup", Teacher),
        post("/staff/platform/setup/address", Teacher),
        post("/staff/platform/setup/add", Teacher),
        post("/staff/platform/setup/remove", Teacher),
        post("/staff/platform/setup/rotate", Teacher),

        // Git
        get("/git/{repository}/info/refs", SignedIn).at("/git/{key}.git/info/refs?service=git-upload-pack").of_one_student(),
        post("/git/{repository}/git-upload-pack", SignedIn).at("/git/{key}.git/git-upload-pack").of_one_student(),
        post("/git/{repository}/git-receive-pack", Student).at("/git/{key}.git/git-receive-pack").of_one_student(),
        post("/git/submit/{name}", Student),
        get("/git/results/{id}", Student).of_one_student(),

        // The student's pages
        get("/", SignedIn),
        get("/marks", Student),
        get("/assignments/{name}", Student),
        post("/assignments/{name}", Student),
        get("/assignments/{name}/files.zip", Student),
        get("/assignments/{name}/files/{*path}", Student).at("/assignments/{name}/files/none.png").may_refuse(),
        get("/submissions/{id}", SignedIn).of_one_student(),
        get("/submissions/{id}/files.zip", SignedIn).of_one_student(),
        get("/submissions/{id}/files/{*path}", SignedIn).at("/submissions/{id}/files/double.sh").of_one_student(),
        get("/submissions/{id}/failing-input.txt", SignedIn).may_refuse(),

        // The ranking
        get("/assignments/{name}/ranking", Student),
        post("/assignments/{name}/ranking", Student).with(&[("name", "Comet")]),
        get("/staff/assignments/{name}/ranking", Staff),
        post("/staff/assignments/{name}/ranking", Staff).with(&[("student", "{key}"), ("name", "Other")]).of_one_student(),

        // Publishing
        get("/staff/publish", Teacher),
        post("/staff/publish", Teacher),
        get("/git/course.git/info/refs", Teacher).at("/git/course.git/info/refs?service=git-upload-pack"),
        post("/git/course.git/git-upload-pack", Teacher),
        post("/git/course.git/git-receive-pack", Teacher),

        // Operating
        get("/metrics", Staff),
        get("/account/data.zip", Student),
        get("/staff/students/{key}/data", Teacher),
        post("/staff/students/{key}/data", Teacher),
        get("/staff/students/{key}/data.zip", Teacher),

        // Requests and the desk
        post("/api/v1/submissions/{id}/review-request", Student).of_one_student(),
        get("/assignments/{name}/review", Student),
        post("/assignments/{name}/review", Student).with(&[("text", "Please look again.")]),
        post("/assignments/{name}/review/request", Student).with(&[("submission", "{id}")]).of_one_student(),
        post("/assignments/{name}/review/withdraw", Student),
        get("/assignments/{name}/declaration", Student),
        post("/assignments/{name}/declaration", Student),
        post("/assignments/{name}/presentation/leave", Student),
        post("/assignments/{name}/presentation/join", Student),
        get("/assignments/{name}/presentation/call", Student),
        get("/staff/requests", Staff),
        post("/staff/requests", Staff),
        get("/staff/requests/{name}/{key}", Staff).of_one_student(),
        post("/staff/requests/{name}/{key}", Staff).of_one_student(),
        get("/staff/requests/{name}/{key}/desk", Staff).of_one_student(),
        post("/staff/requests/{name}/{key}/claim", Staff).of_one_student(),
        post("/staff/requests/{name}/{key}/release", Staff).of_one_student(),
        post("/staff/requests/{name}/{key}/close", Staff).of_one_student(),
        get("/staff/presentations", Staff),
        post("/staff/presentations", Staff).with(&[("assignment", "{name}"), ("place", "Room 1")]),
        get("/staff/presentations/{name}", Staff),
        get("/staff/presentations/{name}/{key}", Staff).of_one_student(),
        post("/staff/presentations/{name}/{key}", Staff).of_one_student(),
        post("/staff/presentations/{name}/{key}/release", Staff).of_one_student(),
        get("/staff/desk", Staff),
        get("/staff/desk/", Staff).at("/staff/desk/?assignment=double&view=student&person=1001").of_one_student(),
        get("/staff/desk/{*path}", Staff).at("/staff/desk/desk.css"),
        post("/staff/desk/{*path}", Staff).at("/staff/desk/act"),

        // The staff's pages
        get("/staff", Staff),
        get("/staff/changes", Staff),
        get("/staff/downloads/{file}", Staff).at("/staff/downloads/grades.csv").may_refuse(),
        get("/staff/doubts", Teacher),
        post("/staff/doubts", Teacher),
        get("/staff/students", Staff),
        get("/staff/students/{key}", Staff).of_one_student(),
        get("/staff/students/{key}/assignments/{name}", Staff).of_one_student(),
        post("/staff/students/{key}/assignments/{name}", Teacher).with(&[("action", "excuse"), ("seen", "")]),
        get("/staff/assignments/{name}", Staff),
        get("/staff/assignments/{name}/downloads/{file}", Staff).at("/staff/assignments/double/downloads/grades.csv").may_refuse(),
        get("/staff/assignments/{name}/extensions", Teacher),
        post("/staff/assignments/{name}/extensions", Teacher),
        get("/staff/assignments/{name}/marks", Staff).may_refuse(),
        post("/staff/assignments/{name}/marks", Staff),
        post("/staff/assignments/{name}/marks/grid", Staff),
        post("/staff/assignments/{name}/marks/sheet", Staff),
        get("/staff/assignments/{name}/mistakes/{mistake}", Staff).at("/staff/assignments/double/mistakes/unknown").may_refuse(),
        post("/staff/assignments/{name}/mistakes/{mistake}", Staff).at("/staff/assignments/double/mistakes/unknown"),
    ]
}

pub struct Row {
    pub method: &'static str,
    pub path: &'static str,
    access: Access,
    address: &'static str,
    fields: &'static [(&'static str, &'static str)],
    is_of_one_student: bool,
    may_refuse: bool,
    is_posted_by_other_sites: bool,
}

fn get(path: &'static str, access: Access) -> Row {
    Row {
        method: "GET",
        path,
        access,
        address: path,
        fields: &[],
        is_of_one_student: false,
        may_refuse: false,
        is_posted_by_other_sites: false,
    }
}

fn post(path: &'static str, access: Access) -> Row {
    Row { method: "POST", may_refuse: true, ..get(path, access) }
}

impl Row {
    /// The address to try, where the path is not enough.
    fn at(self, address: &'static str) -> Self {
        Self { address, ..self }
    }

    /// The form to post. Its values are filled in as an address is.
    #[allow(dead_code)]
    fn with(self, fields: &'static [(&'static str, &'static str)]) -> Self {
        Self { fields, ..self }
    }

    /// It is student-01's, so it does not exist for a classmate, nor for an assistant of another section.
    fn of_one_student(self) -> Self {
        Self { is_of_one_student: true, ..self }
    }

    /// It uses no session.
    fn posted_by_other_sites(self) -> Self {
        Self { is_posted_by_other_sites: true, ..self }
    }

    /// Its handler may turn down even those whom the guard lets in.
    fn may_refuse(self) -> Self {
        Self { may_refuse: true, ..self }
    }
}

/// A server to which student-01, of section A, has handed in.
pub struct Scene {
    pub served: Served,
    pub submission: String,
}

impl Scene {
    fn new() -> Self {
        let served = Served::start(course(
            "review = \"on-request\"\npresentation = true\ndeclaration = true\nranking = true",
        ));
        served.lab.run("invite --out out assistant-1 --role assistant").success();
        served.lab.run("invite --out out assistant-2 --role assistant --section E").success();
        let submission = served.as_person("student-01").hand_in(HALF_RIGHT)["id"].as_str().unwrap().into();
        Self { served, submission }
    }

    fn fill(&self, pattern: &str) -> String {
        let places =
            [("{name}", "double"), ("{id}", &self.submission), ("{key}", "1001"), ("{student}", "1001")];
        let filled =
            places.iter().fold(pattern.to_owned(), |text, (place, value)| text.replace(place, value));
        assert!(!filled.contains('{'), "give {pattern} an address, with `at`");
        filled
    }

    pub fn send(&self, client: &Client, row: &Row, headers: &[(&str, &str)]) -> Reply {
        let address = self.fill(row.address);
        if row.method == "GET" {
            return client.try_send("GET", &address, headers, ()).unwrap();
        }
        let fields: Vec<_> = row.fields.iter().map(|(name, value)| (name, self.fill(value))).collect();
        let headers = [headers, &[("content-type", "application/x-www-form-urlencoded")]].concat();
        client.try_send(row.method, &address, &headers, serde_urlencoded::to_string(fields).unwrap()).unwrap()
    }
}

/// The `Cookie` header of a new session.
pub fn session_of(served: &Served, person: &str) -> String {
    let link = served.invitation_of(person);
    let reply = served.as_nobody().post(link.trim_start_matches(&served.url), &[("password", PASSWORD)]);
    reply.headers["set-cookie"].to_str().unwrap().split(';').next().unwrap().into()
}

#[test]
fn the_table_lists_every_route_and_no_other() {
    let line = |method: &str, path, access| format!("{method} {path} {access:?}");
    let listed: BTreeSet<_> = table().iter().map(|row| line(row.method, row.path, row.access)).collect();
    let routes = server::http::routes();
    let served: BTreeSet<_> =
        routes.iter().map(|own| line(own.method.as_str(), own.path, own.access)).collect();
    let (unlisted, gone) =
        (Vec::from_iter(served.difference(&listed)), Vec::from_iter(listed.difference(&served)));
    assert!(unlisted.is_empty() && gone.is_empty(), "not in the table: {unlisted:#?}\nnot served: {gone:#?}");
}

struct Person {
    name: &'static str,
    may_use: &'static [Access],
    sees_student_01: bool,
}

/// Those who may change least come first.
const PEOPLE: [Person; 5] = [
    Person { name: "student-02", may_use: &[Anyone, SignedIn, Student], sees_student_01: false },
    Person { name: "assistant-2", may_use: &[Anyone, SignedIn, Staff], sees_student_01: false },
    Person { name: "student-01", may_use: &[Anyone, SignedIn, Student], sees_student_01: true },
    Person { name: "assistant-1", may_use: &[Anyone, SignedIn, Staff], sees_student_01: true },
    Person { name: "teacher", may_use: &[Anyone, SignedIn, Staff, Teacher], sees_student_01: true },
];

impl Person {
    fn is_rightly_answered(&self, row: &Row, reply: &Reply) -> bool {
        let is_stopped_by_guard = reply.status == 403 && reply.body.contains("not for your role");
        if !self.may_use.contains(&row.access) {
            return is_stopped_by_guard;
        }
        let is_let_in = !is_stopped_by_guard && reply.status != 401 && reply.status < 500;
        let is_answered = is_let_in && (reply.status < 400 || row.may_refuse);
        match (row.is_of_one_student, self.sees_student_01) {
            (true, false) => reply.status == 404,
            (true, true) => is_answered && reply.status != 404,
            (false, false) => is_answered && !reply.body.contains("student-01"),
            (false, true) => is_answered,
        }
    }
}

#[test]
fn each_route_answers_only_those_who_may_use_it() {
    needs!("git");
    let (scene, mut wrong) = (Scene::new(), Vec::new());
    let origin = [("origin", &*scene.served.url)];
    for token in [None, Some("unknown".to_owned())] {
        let mut nobody = scene.served.as_nobody();
        nobody.token = token;
        for row in table() {
            let reply = scene.send(&nobody, &row, &origin);
            let is_sent_to_sign_in =
                reply.headers.get("location").is_some_and(|to| to.as_bytes().starts_with(b"/sign-in"));
            let is_kept_out = reply.status == 401 || is_sent_to_sign_in;
            let is_right = if row.access == Anyone { reply.status < 500 } else { is_kept_out };
            if !is_right || reply.body.contains("student-01") {
                wrong.push(format!("nobody: {} {}: {}", row.method, row.path, reply.status));
            }
        }
    }
    for person in PEOPLE {
        let client = scene.served.as_person(person.name);
        for row in table() {
            let reply = scene.send(&client, &row, &origin);
            if !person.is_rightly_answered(&row, &reply) {
                wrong.push(format!("{}: {} {}: {}", person.name, row.method, row.path, reply.status));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn no_other_site_can_use_a_session() {
    needs!("git");
    let scene = Scene::new();
    let (student, teacher) = (session_of(&scene.served, "student-01"), session_of(&scene.served, "teacher"));
    let same_host = "http://127.0.0.1:1";
    let forgeries: [&[_]; 4] =
        [&[("origin", "https://other.example")], &[("origin", "null")], &[("origin", same_host)], &[]];
    for row in table().iter().filter(|row| row.method != "GET" && !row.is_posted_by_other_sites) {
        let cookie = if row.access == Student { &student } else { &teacher };
        for forged in forgeries {
            let reply = scene.send(&scene.served.as_nobody(), row, &[forged, &[("cookie", cookie)]].concat());
            assert!(
                reply.status == 403 && reply.body.contains("another site"),
                "{} with {forged:?}",
                row.path
            );
        }
    }
}
