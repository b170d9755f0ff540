//! The log and the metrics.

use rustix::process::Signal;
use serde_json::Value;

use crate::accounts::after;
use crate::cloned::Cloned;
use crate::privacy::places_of;
use crate::served::{PASSWORD, RIGHT, Served, WRONG, course, serve};
use crate::support::{stdout, wait_until};

const PARSER: &str = "
import json, sys
from prometheus_client.parser import text_string_to_metric_families as read
all = [sample for family in read(open('metrics.txt').read()) for sample in family.samples]
json.dump({' '.join([own.name, *(own.labels[name] for name in sorted(own.labels))]): own.value for own in all}, sys.stdout)
";

#[test]
fn the_log_tells_each_event_and_no_secret_is_kept_in_the_clear() {
    needs!("git");
    let mut served = Served::start(course("attempts = 1"));
    let (nobody, origin) = (served.as_nobody(), served.url.clone());
    let [link, unused] = ["1001", "1002"].map(|id| served.invitation_of(id).replace(&origin, ""));
    nobody.get(&link).text(200);
    let accepted = nobody.post(&link, &[("password", PASSWORD)]);
    let cookies = accepted
        .headers
        .get_all("set-cookie")
        .iter()
        .map(|own| own.to_str().unwrap().split(';').next().unwrap());
    let cookies = Vec::from_iter(cookies);
    let with_session = |path, form: &str| {
        let kind = ("content-type", "application/x-www-form-urlencoded");
        nobody.try_send("POST", path, &[kind, ("origin", &origin), ("cookie", cookies[0])], form).unwrap()
    };
    let made = with_session("/account/tokens", "label=laptop");
    let token = after(made.text(200), "id=\"token\">");
    let (new_password, mistyped) = ("figs-ripen-in-autumn", "figs-ripen-in-atumn");
    with_session(
        "/account/password",
        &format!("current={}&password={new_password}", PASSWORD.replace(' ', "+")),
    )
    .text(303);
    for (id, password) in [("1001", mistyped), (new_password, "1001")] {
        nobody.post("/sign-in", &[("id", id), ("password", password)]).text(400);
    }
    for address in [format!("/{token}"), format!("/api/v1/submissions/{token}?wait={token}"), link.clone()] {
        assert!(served.with_token(&token).get(&address).status >= 400);
    }
    let clone = Cloned::by(&served, "1001");
    clone.push(&[("double/double.sh", RIGHT)]).exits(0);
    clone.push(&[("double/double.sh", WRONG)]);
    clone.run(&format!("git fetch {}", clone.remote.replace("1001.git", "1002.git"))).exits(128);
    served.wait_for_grades("student-01,1001,10,100,A");
    served.lab.run("backup --out out backup.tgz").success();
    served.lab.shell("cd out/server/git/students/*; rm gabarito-given objects/pack/*").success();
    clone.run("git fetch").exits(128);
    let of_git = clone.api.token.clone().unwrap();
    served.signal(Signal::TERM);
    assert!(served.wait().success());

    let log = served.lab.read("server.log");
    let events = [
        "serves edition 1 at",
        "the password of 1001 was set",
        "1001 signed in",
        "1001 made a token",
        "a wrong password for 1001, from 127.0.0.1",
        "a wrong password for an unknown id",
        "for double from 1001",
        "graded ",
        "refused work for double from 1001",
        "error: answering a request: git",
        "stopping",
        "stopped",
    ];
    assert_eq!(events.iter().find(|event| !log.contains(**event)), None);
    let in_addresses = [&link, &unused].map(|own| own.rsplit('/').next().unwrap());
    let in_cookies = cookies.iter().map(|own| own.split_once('=').unwrap().1);
    for secret in
        [PASSWORD, new_password, mistyped, &token, &of_git].into_iter().chain(in_addresses).chain(in_cookies)
    {
        assert!(secret.len() > 10 && !log.contains(secret), "{secret}");
        assert_eq!(places_of(&served.lab, secret), [""; 0]);
    }
}

#[test]
fn the_teachers_first_link_stays_out_of_a_log() {
    needs!("git");
    let lab = course("");
    let log = std::fs::File::create(lab.path("journal")).unwrap();
    let mut server = serve(&lab, "127.0.0.1:0").stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap();
    let told = std::panic::catch_unwind(|| {
        wait_until("it serves", || lab.read("journal").contains("serves edition"))
    });
    server.kill().and_then(|()| server.wait()).unwrap();
    assert!(told.is_ok() && !lab.read("journal").contains("/invitations/"));
    let advice =
        lab.read("journal").split("run: gabarito ").nth(1).unwrap().lines().next().unwrap().to_owned();
    assert!(stdout(&lab.run(&advice).success()).contains("/invitations/"));
}

#[test]
fn prometheus_reads_the_metrics_and_they_name_nobody() {
    needs!("git", "python-with-prometheus");
    let served = Served::start(course("attempts = 1"));
    let (teacher, student) = (served.as_person("teacher"), served.as_person("1001"));
    let scrape = |served: &Served| -> Value {
        let reply = served.with_token(teacher.token.as_ref().unwrap()).get("/metrics");
        served.lab.write("metrics.txt", reply.text(200));
        let parsed = served.lab.tool("python-with-prometheus").args(["-c", PARSER]).output().unwrap();
        serde_json::from_slice(&parsed.stdout).unwrap()
    };
    student.hand_in(RIGHT);
    student.upload("double", &[("double.sh", WRONG.as_bytes())]).text(429);
    student.get("/metrics").text(403);
    served.as_nobody().get("/metrics").text(401);
    teacher.get("/staff/students/1001").text(200);
    teacher.get("/staff/view-as/1001/marks").text(200);
    teacher.get("/student-01").text(404);
    assert_eq!(scrape(&served)["gabarito_last_backup_timestamp_seconds"], 0.0);
    served.lab.run("backup --out out backup.tgz").success();
    let figures = scrape(&served);
    for name in [
        "submissions_taken_total",
        "submissions_refused_total 429",
        "grading_seconds_count",
        "http_requests_total GET /staff/students/{key} 200",
        "http_requests_total GET other 404",
    ] {
        assert_eq!(figures[format!("gabarito_{name}")], 1.0, "{name}: {figures:#}");
    }
    for name in ["gradebook_age_seconds", "disk_free_bytes", "last_backup_timestamp_seconds"] {
        assert!(figures[format!("gabarito_{name}")].as_f64() > Some(0.0), "{name}");
    }
    assert_eq!(figures["gabarito_grading_faults_total"], 0.0);
    assert_eq!(figures["gabarito_queue_submissions"], 0.0);
    assert!(
        figures.as_object().unwrap().keys().all(|name| !name.contains("1001") && !name.contains("student-0"))
    );

    served.as_person("1002").upload("double", &[("double.sh", b"sleep 5")]).text(201);
    let figures = scrape(&served);
    assert_eq!(figures["gabarito_queue_submissions"], 1.0);
    assert!(figures["gabarito_queue_oldest_wait_seconds"].as_f64() > Some(0.0));
}
