//! Who gets in by a launch, and who does not.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use serde_json::{Value, json};

use super::mock::{CLIENT, new_key};
use super::{LTI, Linked, cookie_of, field, header, instructor, member, student};
use crate::operating::Caddy;
use crate::served::{Reply, course, serve};
use crate::support::wait_until;

#[track_caller]
fn assert_kept_out(reply: &Reply, why: &str) {
    assert!(reply.text(403).contains(why), "not for `{why}`: {}", reply.body);
    assert!(!reply.headers.contains_key("set-cookie"));
}

#[test]
fn only_a_fresh_launch_that_the_platform_signed_for_this_course_and_browser_lets_anyone_in() {
    needs!("git");
    let linked = Linked::start(course(""), &[student(1)]);
    let Linked { tool, mock } = &linked;
    let entered = linked.launch_with(&student(1), |_| ());
    assert_eq!(header(&entered, "location"), "/assignments/double");
    assert!(tool.get(&cookie_of(&entered), "/account").text(200).contains("student-01"));

    tool.register_by_hand(&mock.url, "client-2");
    let now = jiff::Timestamp::now().as_second();
    let wrong: [(String, Value, &str); 13] = [
        ("exp".into(), json!(now - 120), "expired"),
        ("iat".into(), json!(now + 600), "expired"),
        ("aud".into(), json!("client-2"), "another tool"),
        ("aud".into(), json!([CLIENT, "client-2"]), "another tool"),
        ("azp".into(), json!("client-2"), "another tool"),
        ("iss".into(), json!("https://other.example"), "another tool"),
        ("nonce".into(), json!(linked.begin().nonce), "already used"),
        ("sub".into(), Value::Null, "sub"),
        (format!("{LTI}/version"), json!("1.1"), "version"),
        (format!("{LTI}/context"), json!({"id": "course-2"}), "not linked"),
        (format!("{LTI}/context"), Value::Null, "context"),
        (format!("{LTI}/deployment_id"), json!("2"), "not linked"),
        (
            format!("{LTI}/roles"),
            json!(["http://purl.imsglobal.org/vocab/lis/v2/institution/person#Instructor"]),
            "neither",
        ),
    ];
    for (claim, value, why) in wrong {
        assert_kept_out(&linked.launch_with(&student(1), |claims| claims[claim] = value), why);
    }

    let begun = linked.begin();
    let claims = mock.claims(&student(1), &begun.nonce);
    let signed = |algorithm, key| jsonwebtoken::encode(&Header::new(algorithm), &claims, &key).unwrap();
    let [none, body] =
        [json!({"alg": "none"}), claims.clone()].map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string()));
    let shared = signed(Algorithm::HS256, EncodingKey::from_secret(&[7; 32]).unwrap());
    for forged in [signed(Algorithm::RS256, new_key()), shared, format!("{none}.{body}."), String::new()] {
        assert_kept_out(&linked.post_token(&begun, &forged), "did not sign");
    }
    let onward = header(&linked.post_token(&begun, &mock.sign(&claims)), "location");
    assert_kept_out(&linked.post_token(&begun, &mock.sign(&claims)), "already used");
    assert_kept_out(&tool.get(&linked.begin().cookie, &onward), "did not begin in this browser");
    assert_kept_out(&tool.get(&begun.cookie, &onward), "already used");

    mock.state().key = new_key();
    wait_until("the platform's new key is believed", || {
        linked.launch_with(&student(1), |_| ()).status == 303
    });
}

#[test]
fn staff_come_only_from_a_linked_course_and_follow_its_roles() {
    needs!("git");
    let mut assistant = member("a1", "assistant-1", "Instructor");
    let of_canvas = "http://purl.imsglobal.org/vocab/lis/v2/membership/Instructor#TeachingAssistant";
    assistant["roles"].as_array_mut().unwrap().push(of_canvas.into());
    let colleague = member("t2", "teacher-2", "Instructor");
    let linked = Linked::start(course(""), &[assistant.clone(), colleague.clone()]);
    let tool = &linked.tool;
    let session = |member: &Value| cookie_of(&linked.launch_with(member, |_| ()));

    let elsewhere = |claims: &mut Value| claims[format!("{LTI}/context")] = json!({"id": "course-2"});
    for person in [member("t3", "teacher-3", "Instructor"), instructor()] {
        let asking = linked.launch_with(&person, elsewhere);
        assert_kept_out(&asking, "not linked");
        let guess = [("launch", &*field(&asking.body, "launch")), ("code", "a guess")];
        assert_kept_out(&tool.post("", "/lti/link", &guess), "code is wrong");
    }
    assert!(!tool.get(&tool.teacher, "/staff/people").text(200).contains("teacher-3"));

    let (helping, teaching) = (session(&assistant), session(&colleague));
    tool.get(&helping, "/staff").text(200);
    tool.get(&helping, "/staff/platform").text(403);
    tool.get(&teaching, "/staff/platform").text(200);

    let demoted = member("t2", "teacher-2", "Learner");
    assert_kept_out(&linked.launch_with(&demoted, |_| ()), "another role");
    tool.get(&teaching, "/staff/platform").text(200);
    linked.mock.state().members[1] = demoted.clone();
    linked.fetch();
    wait_until("they are no longer staff", || tool.get(&teaching, "/staff").status != 200);
    tool.get(&session(&demoted), "/marks").text(200);

    linked.mock.state().members.push(member("t4", "teacher-4", "Learner"));
    let non_editing = member("t4", "teacher-4", "Instructor");
    tool.get(&session(&non_editing), "/staff/platform").text(403);
    let listings =
        || linked.mock.state().requests.iter().filter(|(_, path)| path.contains("/members")).count();
    let before = listings();
    tool.get(&session(&non_editing), "/staff/platform").text(403);
    assert_eq!(listings(), before, "the list has them now, so their launch does not fetch it again");

    // An empty list is taken for a failure of the platform's.
    linked.mock.state().members.clear();
    let unlisted = session(&member("t5", "teacher-5", "Instructor"));
    assert_eq!(["/staff", "/staff/platform"].map(|page| tool.get(&unlisted, page).status), [200, 403]);
}

#[test]
fn a_platforms_certificate_must_be_one_that_the_machine_trusts() {
    needs!("git", "curl", "caddy");
    let mut linked = Linked::start(course(""), &[student(1)]);
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let (lab, plain, keys) =
        (&linked.tool.served.lab, &linked.mock.url, format!("https://localhost:{port}/keys"));
    let _caddy = Caddy::start(lab, &format!("localhost:{port} {{\nreverse_proxy {plain}\n}}\n"));
    let authority = lab.absolute(Caddy::AUTHORITY);
    wait_until("Caddy answers", || {
        lab.shell(&format!("curl -4 -sf --noproxy '*' --cacert {authority} {keys}")).try_success().is_ok()
    });
    let addresses = format!("auth_url = '{plain}/auth'\ntoken_url = '{plain}/token'\nkeys_url = '{keys}'");
    lab.write(
        "server.toml",
        format!("[[platform]]\nissuer = '{plain}'\nclient_id = '{CLIENT}'\n{addresses}\n"),
    );
    let mut trusting = serve(lab, linked.tool.served.url.trim_start_matches("http://"));
    trusting.env("SSL_CERT_FILE", authority);

    linked.tool.served.restart();
    assert_kept_out(&linked.launch_with(&student(1), |_| ()), "certificate");
    linked.tool.served.restart_by(trusting);
    assert!(linked.account_of(&student(1)).contains("student-01"));
}
