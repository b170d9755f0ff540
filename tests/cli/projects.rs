//! `prepare`: what it is given, what it keeps, and what runs get of it.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::process::Stdio;

use predicates::prelude::*;
use predicates::str::contains;

use crate::support::*;

/// The exercise `double`, with a home of its own.
fn lab_with(prepare: &str) -> Lab {
    let mut lab = Lab::double(&format!("prepare = '''{prepare}'''\n"));
    lab.set("XDG_CACHE_HOME", lab.absolute("cache"));
    lab.set("HOME", lab.absolute("home"));
    lab.write("double.sh", "read n; echo $(($(cat lib/two) * n))");
    lab
}

/// The folders that `prepare` has begun to fill.
fn attempts(lab: &Lab) -> Vec<std::path::PathBuf> {
    let all = walkdir::WalkDir::new(lab.path("cache/gabarito/prepared")).min_depth(2).max_depth(2);
    all.into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_dir())
        .map(|entry| entry.into_path())
        .collect()
}

#[test]
fn it_runs_once_for_each_version_of_the_teachers_files_and_its_results_are_read_only() {
    let lab = lab_with("sh get.sh");
    lab.write("cases/double/get.sh", "mkdir lib\r\necho 2 > lib/two\r\n");
    lab.run("grade double.sh").success();
    let first = attempts(&lab);
    lab.write("ana/double.sh", format!("(echo 3 > lib/two) 2> /dev/null\n{}", lab.read("double.sh")));
    if !landlock_levels().is_empty() {
        lab.run("grade ana").success();
    }
    lab.run("kit --exercise double --out kit").success();
    lab.run("grade double.sh --cases kit/cases").success();
    assert_eq!((first.len(), &first), (1, &attempts(&lab)));
    lab.write("cases/double/get.sh", "mkdir lib; echo 3 > lib/two");
    lab.run("grade double.sh").code(1).stdout(contains("63"));
}

#[test]
fn a_failure_or_a_missing_tool_blames_no_student() {
    let lab = lab_with("echo no such package >&2; exit 3");
    let told = contains("`prepare` failed").and(contains("no such package")).and(contains("to mend it"));
    lab.run("grade double.sh").code(2).stderr(told);
    assert!(attempts(&lab).is_empty());
    lab_with("no-such-manager install")
        .run("grade double.sh")
        .code(2)
        .stderr(contains("`no-such-manager` is needed"));
    let mut lab = lab_with("npm ci");
    lab.limit_path_to(&["sh"]);
    lab.run("grade double.sh").code(2).stderr(contains("sudo apt install nodejs"));
}

#[test]
fn it_has_the_network_and_survives_a_kill_and_a_second_grader() {
    needs!("curl");
    let registry = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = registry.local_addr().unwrap();
    let lab =
        lab_with(&format!("mkdir lib; echo 5 > lib/two; curl -sS -m 100 --noproxy '*' {address} > lib/two"));
    let start = || lab.command("grade double.sh").stdout(Stdio::null()).spawn().unwrap();
    registry.set_nonblocking(true).unwrap();
    let next_request = || {
        let request = std::cell::OnceCell::new();
        wait_until("`prepare` asks", || {
            registry.accept().is_ok_and(|(stream, _)| request.set(stream).is_ok())
        });
        request.into_inner().unwrap()
    };
    let mut killed = start();
    let _unanswered = next_request();
    killed.kill().unwrap();
    killed.wait().unwrap();

    let graders = [start(), start()];
    let mut request = next_request();
    assert!(request.read(&mut [0; 1024]).unwrap() > 0);
    request.write_all(b"HTTP/1.0 200 OK\r\nContent-Length: 1\r\n\r\n2").unwrap();
    assert!(graders.map(|mut grader| grader.wait().unwrap().success()) == [true; 2]);
    assert!(registry.accept().is_err(), "it ran twice");
}

#[test]
fn the_registrys_password_reaches_prepare_and_no_run() {
    const PASSWORD: &str = "made-up-for-this-test";
    needs!("npm");
    let with_settings = |line: &str| {
        let mut lab = lab_with(line);
        lab.write("cases/double/package.json", "{}");
        lab.write("home/.npmrc", format!("//localhost/:_authToken={PASSWORD}\n"));
        lab.set("NPM_TOKEN", PASSWORD);
        lab
    };
    let lab = with_settings("grep -q \"=${NPM_TOKEN:?}\" ~/.npmrc");
    lab.write(
        "double.sh",
        "env | grep made-up; grep -rs made-up ~/.npmrc \"${GABARITO_PREPARED:?}/\"; echo 42",
    );
    lab.run("grade double.sh").success();
    let unsaid = || contains(PASSWORD).not();
    with_settings("cp ~/.npmrc kept")
        .run("grade double.sh")
        .code(2)
        .stderr(contains("in kept").and(unsaid()));
    with_settings("cat ~/.npmrc; false")
        .run("grade double.sh")
        .code(2)
        .stderr(contains("=***").and(unsaid()));
}

#[test]
fn pip_installs_the_teachers_list_and_not_the_students() {
    needs!("python3");
    let mut lab = lab_with("pip install -r requirements.txt");
    let wheel = zipped(&[
        ("twofold.py", b"TWO = 2"),
        ("twofold-1.dist-info/METADATA", b"Metadata-Version: 2.1\nName: twofold\nVersion: 1\n"),
        ("twofold-1.dist-info/WHEEL", b"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"),
        ("twofold-1.dist-info/RECORD", b""),
    ]);
    lab.write("wheels/twofold-1-py3-none-any.whl", wheel);
    lab.set("PIP_NO_INDEX", 1);
    lab.set("PIP_FIND_LINKS", lab.absolute("wheels"));
    lab.write_all(&[
        ("cases/requirements.txt", "\u{feff}twofold\r\n"),
        ("ana/double.py", "import twofold\nprint(twofold.TWO * int(input()))"),
        ("bia/double.py", "import doubler\nprint(doubler.TWO * int(input()))"),
        ("bia/requirements.txt", "doubler"),
        ("bia/venv/lib/site-packages/doubler.py", "TWO = 2"),
    ]);
    lab.run("grade ana").success();
    lab.run("grade bia").code(1).stdout(contains("`doubler`, which is not among the packages"));
}

#[test]
fn typescript_is_a_language() {
    needs!("tsc", "node");
    let lab = Lab::double("");
    let main = "import { readFileSync } from 'fs';\nimport { twice } from './lib/twice.js';\n\
        console.log(twice(Number(readFileSync(0, 'utf8'))));";
    lab.write_all(&[
        ("ana/double.ts", main),
        ("ana/lib/twice.ts", "export const twice = (n: number) => 2 * n;"),
    ]);
    lab.run("grade ana").success();
    lab.write("ana/lib/twice.ts", "export const twice = (n: number) => 2 *;");
    lab.run("grade ana").code(1).stdout(contains("twice.ts(1,"));
}
