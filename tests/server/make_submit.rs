use crate::cloned::{Cloned, add_triple};
use crate::served::{HALF_RIGHT, RIGHT, Served, course};
use crate::support::{Lab, bundled, zipped};

#[test]
fn a_team_hands_in_same_by_make_enviar() {
    needs!("git", "make", "curl", "racket");
    let lab = Lab::new();
    lab.write("roster.csv", "name,id,team\nstudent-01,1001,pair\nstudent-02,1002,pair\n");
    lab.write("term.toml", "roster = \"roster.csv\"\n[[assignment]]\nexercise = \"same\"\nteam_size = 2\n");
    let served = Served::start(lab);
    let (one, other) = (Cloned::by(&served, "1001"), Cloned::by(&served, "1002"));
    let program = bundled("same/right/resame.rkt");
    one.write("same/resame.rkt", &program);
    let sent =
        one.run("cd same; LC_ALL= LANG=pt_BR.UTF-8 make enviar").says("Vale para student-01, student-02");
    sent.exits(0).says("same: 5 / 5");
    other.push(&[("same/resame.rkt", &program)]).says("already handed in");
    other.api.upload("same", &[("resame.rkt", program.as_bytes())]).json(201);
    assert_eq!(other.submissions("same").len(), 1);
}

#[test]
fn the_same_work_is_one_submission_whichever_way_it_comes() {
    needs!("git", "make", "curl");
    let served = Served::start(course(""));
    let student = Cloned::by(&served, "1001");
    student.run("make submit").exits(2).says("only the course's own files");
    student.write("double/my notes; é.txt", "notes");
    student.push(&[("double/double.sh", HALF_RIGHT)]).says("double: 5 / 10");
    for command in ["cd double; make submit", "make submit", "cd double; gabarito submit", "gabarito submit"]
    {
        student.run(command).exits(1).says("already handed in").says("double: 5 / 10");
    }
    let names = student.run("git -c core.quotepath=off ls-files double").printed;
    let contents: Vec<_> = names.lines().map(|name| student.read(name)).collect();
    let folder: Vec<_> = names.lines().zip(contents.iter().map(String::as_bytes)).collect();
    student.api.upload("double", &folder).json(201);
    student.api.upload("double", &[("double.zip", &zipped(&folder))]).json(201);
    assert_eq!(student.submissions("double").len(), 1);
    student.write("double/double.sh", RIGHT);
    student.run("make -n submit").exits(0).never_says(&["handed in"]);
    let json = student.run("gabarito submit double/double.sh --format json").exits(0).printed;
    assert_eq!(serde_json::from_str::<serde_json::Value>(&json).unwrap()["report"]["score"], 10.0);
}

#[test]
fn the_token_is_found_or_asked_for_and_goes_only_where_it_is_safe() {
    needs!("git", "make", "curl");
    let lab = course("attempts = 1");
    add_triple(&lab, "");
    let served = Served::start(lab);
    let student = Cloned::by(&served, "1001");
    let token = student.api.token.as_ref().unwrap();
    student.write("double/double.sh", RIGHT);
    student.run(&format!("git remote set-url origin {}/git/1001.git", served.url)).exits(0);
    student.run(&format!("GABARITO_TOKEN={token} make update")).exits(0);
    student
        .run(&format!("echo {token} | make submit EXERCISE=double"))
        .exits(0)
        .says("10 / 10")
        .never_says(&[token]);
    student.write("double/double.sh", HALF_RIGHT);
    for command in ["make submit", "gabarito submit"] {
        student.run(command).exits(2).says("The choices are: double, triple");
        student.run(&format!("cd double; {command}")).exits(2).says("for lack of a token");
        let with_token = format!("cd double; export GABARITO_TOKEN={token}");
        student.run(&format!("{with_token}; {command}")).exits(2).says("not taken");
        // It is this test's server, by an address that is not loopback's.
        let elsewhere =
            format!("{with_token}; GABARITO_SERVER={} {command}", served.url.replace("127.0.0.1", "0.0.0.0"));
        student.run(&elsewhere).exits(2).says("plain HTTP");
    }
}

#[test]
fn a_kit_hands_in_to_its_server() {
    needs!("git", "make", "curl");
    let served = Served::start(course(""));
    let student = Cloned::by(&served, "1001");
    served.lab.run(&format!("kit --out kit --server {}", served.url)).success();
    served.lab.write("kit/double.sh", RIGHT);
    let in_kit = format!("cd ../kit; export GABARITO_TOKEN={}", student.api.token.as_ref().unwrap());
    student.run(&format!("{in_kit}; make submit")).exits(0).says("double: 10 / 10");
    student.run(&format!("{in_kit}; gabarito submit")).exits(0).says("already handed in");
}
