//! Registering a platform, and which sites the server calls.

use predicates::str::contains;
use serde_json::json;

use super::mock::{Mock, answer};
use super::{Linked, Tool, header, student};
use crate::served::{RIGHT, course};

#[test]
fn a_one_time_address_registers_only_the_site_that_the_teacher_named() {
    needs!("git");
    let tool = Tool::start(course(""));
    let [mock, other] = [(); 2].map(|()| Mock::start(&tool.served.url));
    assert!(
        tool.ask("setup/address", &[("sites", "http://moodle.example.edu")]).text(400).contains("https:")
    );
    let address = tool.ticket("setup/address", &[("sites", &mock.url)]).replace(&tool.served.url, "");
    let offer = |site: &Mock| {
        let configuration = format!("{}/configuration", site.url);
        tool.post(
            "",
            &address,
            &[("openid_configuration", &configuration), ("registration_token", "token-1")],
        )
    };
    assert!(offer(&other).text(403).contains("does not call it"));
    for key in ["issuer", "jwks_uri", "token_endpoint", "registration_endpoint"] {
        let mut configuration = mock.state().configuration();
        configuration[key] = other.url.clone().into();
        mock.state().faults.push_back(("/configuration", answer(200, configuration)));
        assert!(offer(&mock).text(400).contains("does not call it"), "{key}");
    }
    assert!(other.state().requests.is_empty());

    assert!(offer(&mock).text(200).contains("Registered"));
    assert_eq!(mock.state().registration["jwks_uri"], format!("{}/lti/keys", tool.served.url));
    assert!(tool.get(&tool.teacher, "/staff/platform/setup").text(200).contains("client-1"));
    assert!(offer(&mock).text(403).contains("already used"));
}

#[test]
fn server_toml_registers_a_platform_and_its_errors_name_the_line() {
    needs!("git");
    let lab = course("");
    let urls = ["auth", "token", "keys"]
        .map(|name| format!("{name}_url = \"https://lms.example.edu/{name}\"\n"))
        .concat();
    let right = format!("[[platform]]\nissuer = \"lms\"\nclient_id = \"7\"\n{urls}");
    for (wrong, error) in [
        (right.replace("client_id", "client"), "line 3: unknown key"),
        (right.replace("https", "http"), "line 4"),
    ] {
        lab.write("server.toml", wrong);
        lab.run("serve term.toml --out out --listen 127.0.0.1:0")
            .code(2)
            .stderr(contains(format!("server.toml: {error}")));
    }
    lab.write("server.toml", right);
    let tool = Tool::start(lab);
    let login = tool.get("", "/lti/login?iss=lms&login_hint=x&in_window=true");
    assert!(header(&login, "location").starts_with("https://lms.example.edu/auth?"));
    tool.get("", "/lti/login?iss=lms&client_id=8&login_hint=x").text(403);
}

#[test]
fn no_reply_leads_the_server_to_another_site() {
    needs!("git");
    let linked = Linked::start(course(""), &[student(1)]);
    let Linked { tool, mock } = &linked;
    let other = Mock::start(&tool.served.url);
    let page = || answer(200, json!({"members": [student(1)]}));
    let faults = [
        (page().with(&format!("link: <{}/members>; rel=next", other.url)), "does not call it"),
        (page().with(&format!("link: <{}/members?from=0>; rel=next", mock.url)), "did not come to an end"),
        (answer(302, json!({})).with(&format!("location: {}/members", other.url)), "does not call it"),
        (answer(200, json!("x".repeat(17 << 20))), "No whole answer"),
    ];
    for (fault, words) in faults {
        mock.state().faults.push_back(("/members", fault));
        linked.fetch();
        tool.wait_for(words);
    }
    let item =
        json!([{"id": format!("{}/items/double", other.url), "resourceId": "double", "tag": "gabarito"}]);
    mock.state().faults.push_back(("/items?", answer(200, item)));
    linked.fetch();
    tool.served.as_person("1001").hand_in(RIGHT);
    tool.wait_for("failed: 1");
    mock.wait_for_score("double", "u1", Some(10.0));
    assert!(other.state().requests.is_empty());
}
