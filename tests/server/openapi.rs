//! The API against its own description.

use std::collections::BTreeSet;

use assert_cmd::prelude::*;
use serde_json::Value;

use crate::served::{HALF_RIGHT, Served, course};

fn names_in(object: &Value) -> BTreeSet<String> {
    object.as_object().unwrap().keys().cloned().collect()
}

#[test]
fn it_describes_every_route_and_every_field_of_a_submission() {
    needs!("git");
    let served = Served::start(course(""));
    let description = served.as_nobody().get("/api/v1/openapi.json").json(200);
    let mut described = BTreeSet::new();
    for (path, methods) in description["paths"].as_object().unwrap() {
        let methods = names_in(methods).into_iter().filter(|name| name != "parameters");
        described.extend(methods.map(|method| format!("{} {path}", method.to_uppercase())));
    }
    let routes = server::http::routes().into_iter();
    let of_api = routes.filter(|route| route.path.starts_with("/api/") || route.path == "/healthz");
    assert_eq!(described, of_api.map(|route| format!("{} {}", route.method, route.path)).collect());

    let receipt = served.as_person("student-01").upload("double", &[("double.sh", b"")]).json(201);
    assert_eq!(
        names_in(&receipt),
        names_in(&description["components"]["schemas"]["Submission"]["properties"])
    );
}

#[test]
fn schemathesis_finds_nothing() {
    needs!("git", "schemathesis");
    let served = Served::start(course("review = \"on-request\""));
    let student = served.as_person("student-01");
    let id = &student.hand_in(HALF_RIGHT)["id"];
    let known = format!("[parameters]\n\"path.name\" = \"double\"\n\"path.id\" = {id}\n");
    for settings in [known, String::new()] {
        served.lab.write("schemathesis.toml", settings);
        let mut schemathesis = served.lab.tool("schemathesis");
        schemathesis.env("NO_PROXY", "*").arg("run").arg(format!("{}/api/v1/openapi.json", served.url));
        schemathesis.arg(format!("--header=Authorization: Bearer {}", student.token.as_ref().unwrap()));
        schemathesis.args(["--checks=all", "--seed=25", "--max-examples=10", "--phases=coverage,fuzzing"]);
        schemathesis.args(["--generation-database=none", "--suppress-health-check=all"]).assert().success();
    }
}
