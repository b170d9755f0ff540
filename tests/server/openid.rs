//! Signing in by OpenID Connect, at npm's oidc-provider.

use serde_json::json;

use crate::accounts::{Tab, after, assert_says};
use crate::peers::Peer;
use crate::served::{Client, PASSWORD, RIGHT, Reply, Served, course};

const ROSTER: &str = "name,id,email\nstudent-01,1001,one@example.edu\nstudent-02,1002,two@example.edu\n\
    student-03,1003,both@example.edu\nstudent-04,1004,both@example.edu\n";

/// Signs in there, and returns the address that the browser is sent back to.
fn at_provider(served: &Served, provider: &Peer, tab: &mut Tab, who: &str) -> String {
    let mut client: Client = served.as_nobody();
    client.url.clone_from(&provider.address);
    let mut address = tab.get("/sign-in/openid?next=%2Faccount%3Fa%3D%2520%26b").location();
    let mut cookies = vec![format!("who={who}")];
    while !address.starts_with(&served.url) {
        let path = address.trim_start_matches(&provider.address);
        let reply = client.try_send("GET", path, &[("cookie", &cookies.join("; "))], ()).unwrap();
        let set = reply.headers.get_all("set-cookie").iter();
        cookies.extend(set.map(|cookie| cookie.to_str().unwrap().split(';').next().unwrap().to_owned()));
        address = reply.location();
    }
    address
}

#[test]
fn a_verified_claim_finds_one_person_and_then_only_the_subject_counts() {
    needs!("git", "openid-node");
    let lab = course("");
    let provider = Peer::start(&lab, "openid-node", "provider.mjs");
    let settings = "name = 'Example'\nclient_id = 'course'\nclient_secret = \"the client's secret\"\n\
        claim = 'number'\nscopes = ['profile']";
    lab.write("server.toml", format!("[openid]\nissuer = '{}'\n{settings}\n", provider.address));
    lab.write("roster.csv", ROSTER);
    let served = Served::start(lab);
    served.lab.write("back-to.txt", format!("{}/sign-in/openid/return", served.url));
    served.lab.run("invite --out out assistant@example.edu --role assistant").success();
    let verified = |email| json!({"email": email, "email_verified": true});
    let mut accounts = json!({
        "one": verified("One@example.edu"),
        "heir": verified("one@example.edu"),
        "two": {"number": 1002},
        "unverified": {"email": "two@example.edu", "email_verified": false, "name": "student-02"},
        "elsewhere": verified("two@example.org"),
        "shared": verified("both@example.edu"),
        "named": {"number": "teacher"},
        "assistant": verified("assistant@example.edu"),
    });
    served.lab.write("accounts.json", accounts.to_string());
    let sign_in = |who| -> (Reply, Tab) {
        let mut tab = Tab::new(&served);
        let back = at_provider(&served, &provider, &mut tab, who);
        (tab.get(&back), tab)
    };
    assert_says(served.as_nobody().read("/sign-in"), "Sign in with Example");

    let (reply, mut first) = sign_in("one");
    assert_eq!(reply.location(), "/account?a=%20&b");
    assert!(!first.get("/account").text(200).contains("Current password"));
    let token = after(first.post("/account/tokens", &[("label", "laptop")]).text(200), "id=\"token\">");
    served.with_token(&token).hand_in(RIGHT);
    for (who, words) in [
        ("unverified", "no verified e-mail"),
        ("elsewhere", "You are not in this course"),
        ("named", "You are not in this course"),
        ("shared", "More than one person"),
        ("heir", "already belongs to another"),
    ] {
        let (reply, mut tab) = sign_in(who);
        assert_says(reply.text(403), words);
        assert_eq!(tab.get("/account").status, 303);
    }
    assert_says(sign_in("two").1.get("/account").text(200), "student-02");
    sign_in("assistant").1.get("/staff").text(200);
    accounts["one"] = verified("two@example.edu");
    served.lab.write("accounts.json", accounts.to_string());
    assert_says(sign_in("one").1.get("/account").text(200), "student-01");

    let (mut own, mut other) = (Tab::new(&served), Tab::new(&served));
    let back = at_provider(&served, &provider, &mut own, "one");
    other.get("/sign-in/openid").location();
    assert_says(other.get(&back).text(400), "another tab or browser");
    own.get(&back).location();
    own.get(&back).text(400);

    drop(provider);
    let mut served = served;
    served.restart();
    assert_says(served.as_nobody().get("/sign-in/openid").text(502), "use your password");
    Tab::of(&served, "1003");
    served.as_nobody().post("/sign-in", &[("id", "1003"), ("password", PASSWORD)]).location();
    assert!(!served.lab.read("server.log").contains("client's secret"));
}
