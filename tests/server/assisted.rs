//! A course with assistants, and what they do at the desk without a browser.

use serde_json::{Value, json};

use crate::http::field;
use crate::served::{Client, Reply, Served, course};
use crate::support::Lab;

pub const PAGE: &str = "/assignments/double";
pub const REVIEW: &str = "/assignments/double/review";
pub const QUEUE: &str = "/staff/requests";
pub const ON_REQUEST: &str = "review = \"on-request\"";
/// student-01 and student-02 are one team.
pub const TEAMED: &str =
    "name,id,section,team\nstudent-01,1001,A,x\nstudent-02,1002,A,x\nstudent-03,1003,E,\n";

/// [`course`], with a rule that a person scores.
pub fn reviewed_course(keys: &str) -> Lab {
    let (lab, settings) = (course(keys), "cases/double/exercise.toml");
    lab.write(settings, lab.read(settings) + "\n[[rule]]\nname = 'style'\ncheck = 'review'\npenalty = 2\n");
    lab
}

/// With assistant-1 and assistant-2.
pub fn start_with_assistants(lab: Lab) -> Served {
    let served = Served::start(lab);
    served.lab.run("invite --out out assistant-1 assistant-2 --role assistant").success();
    served
}

/// By the student's id: their score in the first assignment, and what it awaits, as `term` alone gives them. It kills
/// the server.
pub fn marks_by_term(served: &mut Served) -> Value {
    served.kill();
    let results = served.lab.json("term term.toml --out out --cases cases", 0);
    let mark_of = |student: &Value| {
        let (id, mark) = (student["id"].as_str().unwrap().to_owned(), &student["marks"][0]);
        (id, json!([mark["score"].as_f64(), mark["awaits"]]))
    };
    Value::Object(results["students"].as_array().unwrap().iter().map(mark_of).collect())
}

impl Reply {
    #[track_caller]
    pub fn location(&self) -> String {
        self.text(303);
        self.headers["location"].to_str().unwrap().into()
    }
}

impl Client {
    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        self.get(path).text(200).replace("&#x2f;", "/")
    }

    pub fn ask_review(&self, submission: &Value) -> Reply {
        self.post(&format!("/api/v1/submissions/{}/review-request", submission["id"].as_str().unwrap()), &[])
    }

    /// The student's page of `double` at the desk, as the queue opens it.
    #[track_caller]
    pub fn at_desk(&self, key: &str) -> String {
        self.read(&self.get(&format!("{QUEUE}/double/{key}/desk")).location())
    }

    #[track_caller]
    pub fn command(&self, key: &str, command: Value) -> Value {
        self.try_command(key, command).json(200)
    }

    #[track_caller]
    pub fn try_command(&self, key: &str, mut command: Value) -> Reply {
        let page = self.at_desk(key);
        command["assignment"] = "double".into();
        for name in ["student", "seen", "version"] {
            command[name] = field(&page, name).into();
        }
        let headers = [("content-type", "application/json")];
        self.try_send("POST", "/staff/desk/act", &headers, command.to_string()).unwrap()
    }

    #[track_caller]
    pub fn deduct(&self, key: &str, words: &str, points: f64) {
        self.command(key, json!({"do": "add-item", "text": words, "cost": points.to_string()}));
    }

    #[track_caller]
    pub fn comment(&self, key: &str, words: &str, points: &str) {
        self.command(key, json!({"do": "comment", "text": words, "cost": points}));
    }

    /// Returns where the desk leads.
    #[track_caller]
    pub fn finish(&self, key: &str) -> Value {
        self.command(key, json!({"do": "finish"}))["go"].take()
    }
}
