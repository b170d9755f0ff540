//! What a student's program can reach on the server.

use std::path::PathBuf;

use predicates::str::contains;

use crate::served::{RIGHT, Served, course};
use crate::support::{stdout, wait_until};

#[test]
fn it_does_not_start_without_full_confinement() {
    let weakenings = [
        ("GABARITO_LANDLOCK_ABI", 0, "Landlock"),
        ("GABARITO_SECCOMP", 0, "seccomp"),
        ("GABARITO_NAMESPACES", 0, "namespaces"),
        ("GABARITO_NAMESPACES", 1, "namespaces"),
    ];
    let serve = "serve term.toml --out out --listen 127.0.0.1:0";
    for (variable, level, words) in weakenings {
        let mut lab = course("");
        lab.set(variable, level);
        lab.run(serve).code(2).stderr(contains("full confinement")).stderr(contains(words));
        assert!(!lab.path("out").exists() && lab.leftovers() == 0);
    }
    course("").run(&format!("{serve} --sandbox off")).code(2).stderr(contains("does not use --sandbox"));
}

fn find(served: &Served, folder: &str, ending: &str) -> Option<PathBuf> {
    let paths =
        walkdir::WalkDir::new(served.lab.path(folder)).into_iter().flatten().map(|entry| entry.into_path());
    paths.into_iter().find(|path| path.is_file() && path.to_string_lossy().ends_with(ending))
}

#[test]
fn a_program_reaches_neither_the_server_nor_its_folder_nor_another_run() {
    needs!("git", "curl");
    let lab = course("");
    lab.write(
        "cases/double/exercise.toml",
        "points = 10\nhidden = [\"double-secret\"]\ntime_limit = \"30s\"\n",
    );
    let served = Served::start(lab);
    let [prying, neighbour] = ["student-01", "student-02"].map(|name| served.as_person(name));
    neighbour.upload("double", &[("double.sh", b"echo mine >neighbours-file; sleep 25\n")]).json(201);
    wait_until("the neighbour runs", || find(&served, "tmp", "neighbours-file").is_some());
    let files = [
        ("", "roster.csv"),
        ("cases", "double-secret/expected.snap"),
        ("cases", "right/double.sh"),
        ("out", "grades.csv"),
        ("out/received", ".zip"),
        ("out/server", "gabarito.sqlite"),
        ("out/server/published", "double-secret/expected.snap"),
        ("out/server/git", "pre-receive"),
        ("tmp", "neighbours-file"),
    ];
    let mut tries = vec![
        format!("curl --noproxy '*' --max-time 5 {}/healthz", served.url),
        format!("cat /proc/{}/cmdline | grep term.toml", served.pid()),
        format!("touch {}", served.lab.absolute("out/received/double/forged")),
        format!("ls {}", served.lab.absolute("out/received")),
    ];
    for (folder, ending) in files {
        let path = find(&served, folder, ending).unwrap().display().to_string();
        // In a run, the real temporary folder lies under another.
        tries.push(format!("cat {path} || cat /*{path} || cat /*/*{path}"));
    }
    let script: String = tries
        .iter()
        .enumerate()
        .map(|(number, line)| format!("({line}) >/dev/null 2>&1 && echo {number}\n"))
        .collect();
    let script = script + RIGHT;
    let report = &prying.hand_in(&script)["report"];
    assert_eq!(report["score"], 10.0, "{report:#}");

    served.lab.write("prying.sh", script);
    let unconfined = stdout(&served.lab.shell("echo 21 | sh prying.sh").success());
    assert_eq!(unconfined.lines().count(), tries.len() + 1, "{unconfined}");
}
