//! Invitations, passwords, sessions, tokens, the staff and a roster that changes.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use predicates::str::contains;

use crate::served::{Client, PASSWORD, RIGHT, ROSTER, Reply, Served, course, serve};
use crate::support::stdout;

const LIST: &str = "/api/v1/assignments/double/submissions";
const OTHER_PASSWORD: &str = "figs fall in autumn";

/// A browser with no script: it keeps cookies, and posts forms.
pub struct Tab {
    client: Client,
    cookies: Vec<String>,
    /// As a proxy would tell it.
    headers: Vec<(&'static str, String)>,
}

impl Tab {
    pub fn new(served: &Served) -> Self {
        Self { client: served.as_nobody(), cookies: Vec::new(), headers: Vec::new() }
    }

    pub fn of(served: &Served, person: &str) -> Self {
        let mut tab = Self::new(served);
        tab.accept(&served.invitation_of(person), PASSWORD).text(303);
        tab
    }

    fn send(&mut self, method: &str, address: &str, body: String) -> Reply {
        let (cookies, url) = (self.cookies.join("; "), &*self.client.url);
        let mut headers = vec![("cookie", &*cookies), ("origin", url)];
        headers.push(("content-type", "application/x-www-form-urlencoded"));
        headers.extend(self.headers.iter().map(|(name, value)| (*name, value.as_str())));
        let path = address.trim_start_matches(url);
        let reply = match method {
            "GET" => self.client.try_send(method, path, &headers, ()),
            _ => self.client.try_send(method, path, &headers, body),
        };
        let reply = reply.unwrap();
        for cookie in reply.headers.get_all("set-cookie") {
            let cookie = cookie.to_str().unwrap().split(';').next().unwrap();
            self.cookies.retain(|old| old.split('=').next() != cookie.split('=').next());
            self.cookies.push(cookie.into());
        }
        reply
    }

    pub fn get(&mut self, address: &str) -> Reply {
        self.send("GET", address, String::new())
    }

    pub fn post(&mut self, address: &str, fields: &[(&str, &str)]) -> Reply {
        self.send("POST", address, serde_urlencoded::to_string(fields).unwrap())
    }

    fn accept(&mut self, link: &str, password: &str) -> Reply {
        self.post(link, &[("password", password)])
    }

    fn sign_in(&mut self, id: &str, password: &str) -> Reply {
        self.post("/sign-in", &[("id", id), ("password", password)])
    }

    fn is_signed_in(&mut self) -> bool {
        self.get("/account").status == 200
    }
}

/// What stands between the first `before` and the next `"` or `<`.
#[track_caller]
pub fn after(page: &str, before: &str) -> String {
    let rest = page.split_once(before).unwrap_or_else(|| panic!("no {before} in {page}")).1;
    rest.split(['"', '<']).next().unwrap().replace("&#x2f;", "/")
}

fn with_roster(roster: &str) -> Served {
    let lab = course("");
    lab.write("roster.csv", roster);
    Served::start(lab)
}

fn publish(served: &Served, roster: &str) -> assert_cmd::assert::Assert {
    served.lab.write("roster.csv", roster);
    served.lab.run("publish --out out")
}

fn submissions_of(client: &Client) -> usize {
    client.get(LIST).json(200)["submissions"].as_array().unwrap().len()
}

#[test]
fn an_invitation_works_once_and_outlives_later_ones() {
    needs!("git");
    let mut served = with_roster(&format!("{ROSTER}=1+1,1004,E\n"));
    served.kill();
    let links = stdout(&served.lab.run("invite --out out").success());
    served.restart();
    assert!(links.starts_with("student,id,link\n'=1+1,1004,http"), "{links}");
    let first = links.lines().nth(2).unwrap().strip_prefix("student-01,1001,").unwrap();
    let (second, mut tab) = (served.invitation_of("student-01"), Tab::new(&served));
    assert!(tab.get(first).text(200).contains("student-01"));
    for weak in ["short", "1234567890", "student1001password", &"long enough ".repeat(30)] {
        tab.accept(first, weak).text(400);
    }
    let mut statuses = std::thread::scope(|scope| {
        let tabs = [(); 4].map(|()| Tab::new(&served));
        tabs.map(|mut tab| scope.spawn(move || tab.accept(first, PASSWORD).status))
            .map(|own| own.join().unwrap())
    });
    statuses.sort();
    assert_eq!(statuses, [303, 404, 404, 404]);
    assert!(tab.get(&second).text(404).contains("no longer works"));
    assert!(!stdout(&served.lab.run("invite --out out").success()).contains("student-01"));
}

#[test]
fn a_reset_ends_all_else_once_it_is_used() {
    needs!("git");
    let served = Served::start(course(""));
    let (mut old, token) = (Tab::of(&served, "student-01"), served.as_person("student-01"));
    let (reset, spare) = (served.invitation_of("1001"), served.invitation_of("1001"));
    assert!(old.is_signed_in());
    let mut new = Tab::new(&served);
    new.accept(&reset, OTHER_PASSWORD).text(303);
    assert!(new.is_signed_in() && !old.is_signed_in());
    assert_eq!(
        [token.get(LIST).status, old.get(&spare).status, old.sign_in("1001", PASSWORD).status],
        [401, 404, 400]
    );
}

#[test]
fn a_start_leaves_one_link_for_the_teacher() {
    needs!("git");
    let lab = course("");
    let path_of = |line: &str| format!("/invitations/{}", line.trim().rsplit('/').next().unwrap());
    let mut server = serve(&lab, "127.0.0.1:0").stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(server.stdout.take().unwrap()).lines().map(Result::unwrap);
    let earlier = path_of(&lines.find(|line| line.contains("/invitations/")).unwrap());
    server.kill().unwrap();
    server.wait().unwrap();
    let sent = path_of(&stdout(&lab.run("invite --out out teacher").success()));
    let served = Served::start(lab);
    assert_eq!(served.as_nobody().get(&earlier).status, 404);
    served.as_nobody().get(&sent).text(200);
}

#[test]
fn signing_in_tells_nothing_and_returns_only_to_our_own_pages() {
    needs!("git");
    let served = with_roster("name,id,email\nstudent-01,01001,One@example.edu\nstudent-02,1002,\n");
    let mut tab = Tab::of(&served, "student-01");
    let session = tab.cookies.clone();
    tab.post("/sign-out", &[]).text(303);
    tab.cookies = session;
    assert_eq!(tab.get("/marks?a=1").headers["location"], "/sign-in?next=%2Fmarks%3Fa%3D1");
    assert_eq!(tab.get(LIST).status, 401);
    let status_in =
        |mode| tab.client.try_send("GET", "/marks", &[("sec-fetch-mode", mode)], ()).unwrap().status;
    assert_eq!(["navigate", "cors"].map(status_in), [303, 401]);
    let refusals =
        ["1001", "1002", "1009"].map(|id| tab.sign_in(id, OTHER_PASSWORD).text(400).replace(id, ""));
    assert!(refusals[0] == refusals[1] && refusals[1] == refusals[2]);
    let elsewhere = ["//other.example", "/\\other.example", "/.//other.example", "https://other.example"];
    for (next, landing) in elsewhere.map(|next| (next, "/")).into_iter().chain([("/marks?a=1", "/marks?a=1")])
    {
        let reply =
            tab.post("/sign-in", &[("id", " one@EXAMPLE.edu"), ("password", PASSWORD), ("next", next)]);
        assert_eq!(reply.headers["location"], landing, "{next}");
    }

    let mut stranger = Tab::new(&served);
    stranger.post("/account/language", &[("lang", "pt")]).text(303);
    assert!(stranger.get("/sign-in").text(200).contains("Senha"));
    stranger.headers = vec![("x-forwarded-for", "192.0.2.1".into()), ("x-forwarded-proto", "http".into())];
    assert_eq!(stranger.sign_in("1001", PASSWORD).status, 403);
    assert_eq!(stranger.accept(&served.invitation_of("1002"), PASSWORD).status, 403);
}

#[test]
fn a_kept_session_lasts_30_days_unless_twenty_newer_ones_come() {
    needs!("git");
    let served = Served::start(course(""));
    let (mut oldest, mut kept) = (Tab::of(&served, "student-01"), Tab::new(&served));
    let reply = kept.post("/sign-in", &[("id", "1001"), ("password", PASSWORD), ("keep", "on")]);
    let cookie = reply.headers["set-cookie"].to_str().unwrap();
    assert!(cookie.split("; ").any(|part| part == "Max-Age=2592000"), "{cookie}");
    for _ in 0..19 {
        Tab::new(&served).sign_in("1001", PASSWORD).text(303);
    }
    assert!(kept.is_signed_in() && !oldest.is_signed_in());
}

#[test]
fn guessing_is_slowed_and_locks_no_classmate_out() {
    needs!("git");
    let served = Served::start(course(""));
    let (mut own, mut guesser) = (Tab::of(&served, "student-01"), Tab::new(&served));
    Tab::of(&served, "student-02");
    for id in ["1001", "1009"] {
        let statuses: Vec<_> = (0..10).map(|_| guesser.sign_in(id, OTHER_PASSWORD).status).collect();
        assert_eq!(statuses, [&[400; 9][..], &[429]].concat(), "{id}");
        guesser.sign_in("1002", PASSWORD).text(303);
    }
    let refusal = guesser.sign_in("1001", PASSWORD);
    assert!(refusal.status == 429 && refusal.headers.contains_key("retry-after"));
    own.sign_in("1001", PASSWORD).text(303);

    let is_slowed = |number| guesser.sign_in(&format!("nobody-{number}"), OTHER_PASSWORD).status == 429;
    assert!((0..150).any(is_slowed));
    Tab::new(&served).sign_in("1002", PASSWORD).text(303);
}

#[test]
fn a_token_is_shown_once_and_makes_nothing_more() {
    needs!("git");
    let served = Served::start(course(""));
    let (mut tab, mut other) = (Tab::of(&served, "student-01"), Tab::new(&served));
    let made = tab.post("/account/tokens", &[("label", "<laptop>")]);
    let token = after(made.text(200), "id=\"token\">");
    served.lab.shell(&format!("NO_PROXY='*' {}", after(&made.body, "id=\"clone\">"))).success();
    tab.post("/account/tokens", &[("label", "<laptop>")]).text(409);
    let page = tab.get("/account").body;
    assert!(page.contains("&lt;laptop&gt;") && page.contains("last used") && !page.contains(&token));

    let (script, change) = (served.with_token(&token), [("current", PASSWORD), ("password", OTHER_PASSWORD)]);
    let db = rusqlite::Connection::open(served.lab.path("out/server/gabarito.sqlite")).unwrap();
    db.execute("UPDATE credentials SET used = 0 WHERE kind = 'token'", ()).unwrap();
    assert!(tab.get("/account").text(200).contains("1970-01-01"));
    script.get(LIST).text(200);
    assert!(!tab.get("/account").text(200).contains("1970-01-01"), "its latest use is not noted");
    script.post("/account/password", &change).text(403);
    script.post("/account/tokens", &[("label", "more")]).text(403);
    for address in ["invite", "links.csv", "add"] {
        let fields = [("person", "1001"), ("name", "assistant-1")];
        served.as_person("teacher").post(&format!("/staff/people/{address}"), &fields).text(403);
    }

    other.sign_in("1001", PASSWORD).text(303);
    tab.post("/account/password", &[("current", "not the one"), change[1]]).text(400);
    tab.post("/account/password", &change).text(303);
    assert!(tab.is_signed_in() && !other.is_signed_in());
    other.sign_in("1001", OTHER_PASSWORD).text(303);

    let revoking = [("token", &*after(&page, "name=\"token\" value=\""))];
    Tab::of(&served, "student-02").post("/account/tokens/revoke", &revoking).text(303);
    script.get(LIST).text(200);
    tab.post("/account/tokens/revoke", &revoking).text(303);
    script.get(LIST).text(401);
}

#[test]
fn invite_makes_no_staff_by_mistake() {
    needs!("git");
    let served = Served::start(course(""));
    let invite = |arguments: &str| served.lab.run(&format!("invite --out out {arguments}"));
    for (arguments, said) in [
        ("studnet-01", "did you mean `student-01`"),
        ("studnet-01 --role assistant", "did you mean `student-01`"),
        ("assistant-1 1001 --role teacher", "is a student"),
        ("assistant-1", "nobody in this course"),
        ("assistant-1 --role assistant --section Z", "It has A, E"),
        ("teacher --role assistant", "last teacher"),
        ("teacher --remove", "last teacher"),
        ("1001 --remove", "is a student"),
    ] {
        invite(arguments).code(2).stdout("").stderr(contains(said));
    }
    let submission =
        format!("/api/v1/submissions/{}", served.as_person("1001").hand_in(RIGHT)["id"].as_str().unwrap());
    invite("assistant-1 --role assistant --section e").success();
    invite("assistant-1 --role assistant").success().stderr(contains("held to E"));
    let assistant = served.as_person("assistant-1");
    assistant.get(&submission).text(404);
    invite("assistant-1 --all-sections").success();
    assistant.get(&submission).text(200);
    invite("assistant-1 --remove").success();
    invite("assistant-1 --role assistant").success();
    assistant.get(&submission).text(401);
}

#[test]
fn the_teacher_manages_a_large_class_from_the_page() {
    needs!("git");
    let rows: String = (4..=120).map(|number| format!("student-{number:03},{},E\n", 1000 + number)).collect();
    let served = with_roster(&format!("{ROSTER}{rows}"));
    let mut teacher = Tab::of(&served, "teacher");
    let link = after(teacher.post("/staff/people/invite", &[("person", "1001")]).text(200), "id=\"link\">");
    assert_eq!(teacher.post("/staff/people/links.csv", &[]).text(200).lines().count(), 121);
    Tab::new(&served).accept(&link, PASSWORD).text(303);
    let mut listed =
        |query| teacher.get(&format!("/staff/people?{query}")).text(200).matches("<strong>student-").count();
    let queries = ["", "page=9", "q=Student+02&section=A", "q=1120", "state=ready", "state=left"];
    assert_eq!(queries.map(&mut listed), [50, 20, 1, 1, 1, 0]);

    let was = after(&teacher.get("/staff/people").body, "name=\"was\" value=\"");
    teacher.post("/staff/people/add", &[("name", "teacher-2"), ("role", "teacher")]).text(200);
    let refusal = teacher.post("/staff/people/remove", &[("person", "@teacher"), ("was", &was)]);
    assert!(refusal.text(400).contains("last teacher"));
    let holding =
        [("person", "@teacher-2"), ("was", &was), ("role", "assistant"), ("section", "A"), ("section", "E")];
    teacher.post("/staff/people/change", &holding).text(303);
    assert!(teacher.post("/staff/people/change", &holding).text(409).contains("sections: A, E"));
    assert!(
        teacher
            .post("/staff/people/add", &[("name", "Student 01")])
            .text(400)
            .contains("value=\"Student 01\"")
    );
}

#[test]
fn an_account_follows_its_student_and_passes_to_nobody() {
    needs!("git");
    let served = Served::start(course(""));
    let (first, second) = (served.as_person("1001"), served.as_person("1002"));
    first.hand_in(RIGHT);
    second.hand_in(RIGHT);
    Tab::of(&served, "1001");
    let with = |rows: &str| publish(&served, &format!("name,id,section,aliases\nstudent-03,1003,E,\n{rows}"));
    for (rows, said) in [
        ("student-01,1001,A,\nstudent-04,1001,A,\n", "give each their own"),
        ("student-01,2001,A,\n", "put `1001` in"),
        ("student-04,1001,A,\n", "put `student-01` in"),
    ] {
        with(rows).code(1).stderr(contains(said));
    }

    with("student-01 renamed,2001,E,1001\n").success();
    assert_eq!((submissions_of(&first), second.get(LIST).status), (1, 401));
    Tab::new(&served).sign_in("2001", PASSWORD).text(303);
    served.lab.run("token --out out 1002").code(2).stderr(contains("no longer in the roster"));

    let newcomers = "student-01 renamed,2001,E,\nstudent-02,2002,A,\n";
    with(&format!("{newcomers}student-05,1002,A,\n")).success();
    let work = ["student-02", "1002"].map(|newcomer| submissions_of(&served.as_person(newcomer)));
    assert_eq!((work, second.get(LIST).status), ([0, 0], 401));

    with(&format!("{newcomers}student-02,1002,A,\n")).success();
    assert_eq!(submissions_of(&second), 1);
    served.lab.run("token --out out student-02").code(2).stderr(contains("1002, 2002"));
}

#[test]
fn the_pages_work_by_keyboard_and_pass_axe() {
    needs!("git", "chromedriver");
    let served = Served::start(course("team_size = 2"));
    let (browser, enter) = (served.browser_of("teacher"), crate::browser::ENTER);
    let check = |address: &str| {
        browser.open(&format!("{}{address}", served.url));
        assert_eq!(browser.serious_findings(), Vec::<serde_json::Value>::new(), "{address}");
    };
    browser.pretend_to_be_a_phone();
    for address in ["/staff/people", "/staff/people/teams", "/account"] {
        check(address);
    }
    browser.click_on("Sign out");
    browser.prefer_dark();
    check(served.invitation_of("1001").trim_start_matches(&served.url));
    check("/account");
    browser.keys(&format!("teacher\u{e004}{PASSWORD}{enter}"));
    crate::support::wait_until("they are back", || browser.read("location.pathname") == "/account");
}

#[track_caller]
pub fn assert_says(text: impl AsRef<str>, part: &str) {
    assert!(text.as_ref().contains(part), "{part:?} is not in {}", text.as_ref());
}
