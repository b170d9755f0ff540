use crate::served::{HALF_RIGHT, RIGHT, Served, WRONG, course};
use crate::support::assert_has;

const LIST: &str = "/api/v1/assignments/double/submissions";

#[test]
fn the_best_submission_counts_and_term_agrees() {
    needs!("git");
    let mut served = Served::start(course(""));
    let student = served.as_person("student-01");
    let scores = [WRONG, RIGHT, HALF_RIGHT].map(|script| student.hand_in(script)["report"]["score"].as_f64());
    assert_eq!(scores, [Some(0.0), Some(10.0), Some(5.0)]);
    served.wait_for_grades("student-01,1001,10,100,A");
    served.kill();
    let grades = served.lab.read("out/grades.csv");
    std::fs::remove_dir_all(served.lab.path("out/server")).unwrap();
    served.lab.run("term term.toml --out out --cases cases").success();
    assert_eq!(served.lab.read("out/grades.csv"), grades);
}

#[test]
fn the_same_files_are_one_submission_and_use_one_attempt() {
    needs!("git");
    let served = Served::start(course("attempts = 2"));
    let student = served.as_person("student-01");
    let first = student.hand_in(WRONG);
    let zip = crate::support::zipped(&[("work/double.sh", WRONG.as_bytes())]);
    assert_eq!(student.upload("double", &[("work.zip", &zip)]).json(201)["id"], first["id"]);
    student.hand_in(HALF_RIGHT);
    let refusal = student.upload("double", &[("double.sh", RIGHT.as_bytes())]).json(429);
    assert_has(&refusal["error"], "not taken");
    assert_eq!(student.get(LIST).json(200)["submissions"].as_array().unwrap().len(), 2);
}

#[test]
fn a_submission_is_its_students_alone() {
    needs!("git");
    let served = Served::start(course(""));
    let graded = served.as_person("student-01").hand_in(HALF_RIGHT);
    assert!(!["secret", "777", "1554"].iter().any(|hidden| graded["report"].to_string().contains(hidden)));
    let path = format!("/api/v1/submissions/{}", graded["id"].as_str().unwrap());
    assert_eq!(served.as_person("student-02").get(&path).status, 404);
    assert_eq!(served.as_nobody().get(&path).status, 401);
    assert_eq!(served.as_person("teacher").get(&path).status, 200);
}
