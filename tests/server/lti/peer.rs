//! The whole way, in a browser, with a platform that the package lti1p3platform runs on another site.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::Value;

use super::{Tool, found, without_roster};
use crate::browser::{Browser, ENTER};
use crate::served::{RIGHT, course};
use crate::support::wait_until;

struct Host {
    process: Child,
    url: String,
}

impl Host {
    fn start(tool: &Tool) -> Self {
        let mut command = Command::new("lti-python");
        command.args([concat!(env!("CARGO_MANIFEST_DIR"), "/tests/server/lti/host.py"), &tool.served.url]);
        let log = std::fs::File::create(tool.served.lab.path("host.log")).unwrap();
        let mut process = command.env("no_proxy", "*").stdout(Stdio::piped()).stderr(log).spawn().unwrap();
        let url = BufReader::new(process.stdout.take().unwrap()).lines().next().expect("an address").unwrap();
        Self { process, url }
    }

    fn state(&self, tool: &Tool) -> Value {
        let mut client = tool.served.as_nobody();
        client.url = self.url.clone();
        client.get("/state").json(200)
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

#[track_caller]
fn wait_for_heading(browser: &Browser, words: &str) {
    let heading = "document.readyState == 'complete' && document.querySelector('h1')?.textContent";
    wait_until(words, || browser.read(heading).as_str().is_some_and(|heading| heading.contains(words)));
}

#[test]
fn a_teacher_links_an_assignment_and_a_students_push_reaches_the_gradebook() {
    needs!("git", "lti-python", "chromium", "chromedriver");
    let tool = Tool::start(without_roster(course("deadline = \"2099-01-01\"")));
    let (host, browser) = (Host::start(&tool), Browser::new(&tool.served.lab));
    tool.register_by_hand(&host.url, "client-1");

    browser.open(&format!("{}/course?user=teacher-1&to=pick", host.url));
    browser.enter_frame();
    wait_for_heading(&browser, "Link Programming");
    browser.click("input[name=code]");
    browser.keys(&format!("{}{ENTER}", tool.ticket("code", &[])));
    wait_for_heading(&browser, "Choose what to link");
    browser.click("input[value=double]");
    browser.click("button");
    wait_until("the platform has the link", || {
        host.state(&tool)["links"][0]["lineItem"]["scoreMaximum"] == 10.0
    });
    tool.ask("fetch", &[("course", "1")]).text(303);
    tool.wait_for("known to the platform: 2");

    browser.open(&format!("{}/course?user=student-02&to=open", host.url));
    browser.enter_frame();
    wait_for_heading(&browser, "window of its own");
    browser.click("#open");
    browser.switch_to_other_tab();
    wait_until("the assignment opens", || browser.read("location.pathname") == "/assignments/double");
    browser.open(&format!("{}/account", tool.served.url));
    browser.click("input[name=label]");
    browser.keys(&format!("laptop{ENTER}"));
    wait_until("a token is shown", || browser.text("main").contains(".git"));
    let (lab, repository) = (&tool.served.lab, found(r"(http://\S+@\S+\.git)", &browser.text("main")));
    lab.shell(&format!("git clone -q {repository} work")).success();
    lab.write("work/double/double.sh", RIGHT);
    let commit = "git -c user.name=student-02 -c user.email=student-02@example.edu commit -qm Solve";
    lab.shell(&format!("cd work && git add . && {commit} && git push -q")).success();
    wait_until("the mark arrives", || host.state(&tool)["scores"]["student-02"]["scoreGiven"] == 10.0);
    assert!(host.state(&tool)["scores"]["student-01"].is_null());

    let (name, session) = tool.teacher.split_once('=').unwrap();
    browser.set_cookie(name, session);
    for page in ["/staff/platform", "/staff/platform/setup"] {
        browser.open(&format!("{}{page}", tool.served.url));
        assert_eq!(browser.serious_findings(), [] as [Value; 0], "{page}");
    }
}
