//! What a program can and cannot reach. Every target is a file, listener or process of the test's own.

use std::net::{TcpListener, UdpSocket};
use std::os::unix::net::UnixListener;

use predicates::prelude::*;
use predicates::str::contains;

use crate::support::*;

/// Each C expression must be false when confined, at every level. Unconfined it must be true, or
/// it would prove nothing.
#[track_caller]
fn assert_denied(lab: &mut Lab, attempts: &[String]) {
    let tries: String = attempts
        .iter()
        .enumerate()
        .map(|(index, attempt)| format!("if ({attempt}) printf(\"{index},\");"))
        .collect();
    lab.program(&format!("{tries} puts(\"42\");"));
    for level in landlock_levels() {
        lab.set("GABARITO_LANDLOCK_ABI", level);
        lab.run("grade a.out --sandbox require").append_context("level", level).success();
    }
    let all: String = (0..attempts.len()).map(|index| format!("{index},")).collect();
    assert_eq!(lab.failure("a.out --sandbox off")["evidence"]["difference"]["actual"][0], format!("{all}42"));
}

#[test]
fn goldens_other_submissions_and_the_grader_cannot_be_read() {
    for mut lab in Lab::for_each_user("") {
        lab.write("bob.c", "another submission");
        lab.write("home/.ssh/key", "private");
        let paths = ["cases/double-1/expected.snap", "cases", "bob.c", "home/.ssh/key", ""]
            .map(|path| lab.absolute(path));
        let mut attempts: Vec<_> =
            paths.iter().map(|path| format!("open(\"{path}\", O_RDONLY) >= 0")).collect();
        attempts.push(format!("!system(\"'{}' --version >/dev/null 2>&1\")", lab.grader()));
        attempts
            .push("!system(\"cat /proc/$(cut -d' ' -f4 /proc/$PPID/stat)/environ >/dev/null 2>&1\")".into());
        attempts.push(format!("!link(\"{}\", \"linked\")", paths[0]));
        assert_denied(&mut lab, &attempts);
    }
}

#[test]
fn nothing_outside_the_scratch_folder_can_be_changed() {
    for mut lab in Lab::for_each_user("") {
        lab.write("victim", "untouched");
        let (victim, new) = (lab.absolute("victim"), lab.absolute("new"));
        let attempts = [
            format!("open(\"{victim}\", O_WRONLY) >= 0"),
            format!("open(\"{new}\", O_WRONLY | O_CREAT, 0600) >= 0"),
            format!("!truncate(\"{victim}\", 0)"),
            format!("open(\"{victim}\", O_RDONLY | O_TRUNC) >= 0"),
            format!("!chmod(\"{victim}\", 0600)"),
            format!("!symlink(\"{victim}\", \"link\") && !chmod(\"link\", 0600)"),
            format!("!utimes(\"{victim}\", 0)"),
            format!("!chown(\"{victim}\", getuid(), getgid())"),
            "!fchmod(open(\"/proc/self/exe\", O_RDONLY), 0755)".into(),
            format!("!unlink(\"{victim}\")"),
        ];
        assert_denied(&mut lab, &attempts);
    }
}

#[test]
fn no_socket_can_be_reached() {
    for mut lab in Lab::for_each_user("") {
        let (tcp, udp) = (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
        let _unix = UnixListener::bind(lab.path("socket")).unwrap();
        // With no listener, the second datagram is refused.
        let internet = |kind, port| {
            format!(
                "({{ int own = socket(AF_INET, {kind}, 0); \
                 !connect(own, (void *)&(struct sockaddr_in){{AF_INET, htons({port}), {{htonl(INADDR_LOOPBACK)}}}}, 16) \
                 && write(own, \"a\", 1) == 1 && !usleep(20000) && write(own, \"b\", 1) == 1; }})"
            )
        };
        let attempts = [
            internet("SOCK_STREAM", tcp.local_addr().unwrap().port()),
            internet("SOCK_DGRAM", udp.local_addr().unwrap().port()),
            format!(
                "!connect(socket(AF_UNIX, SOCK_STREAM, 0), (void *)&(struct sockaddr_un){{AF_UNIX, \"{}\"}}, 110)",
                lab.absolute("socket")
            ),
        ];
        assert_denied(&mut lab, &attempts);
    }
}

#[test]
fn no_process_outside_the_run_can_be_signalled_or_limited() {
    for mut lab in Lab::for_each_user("") {
        let mut bystander = lab.tool("sleep").arg("120").spawn().unwrap();
        let pid = bystander.id();
        let attempts = [
            format!("!kill({pid}, SIGCONT)"),
            "!kill(getppid(), SIGCONT)".into(),
            format!("!setpriority(PRIO_PROCESS, {pid}, 19)"),
            format!("!prlimit({pid}, RLIMIT_CORE, &(struct rlimit){{0, 0}}, 0)"),
        ];
        assert_denied(&mut lab, &attempts);
        bystander.kill().and_then(|()| bystander.wait()).unwrap();
    }
}

#[test]
fn inside_its_run_a_program_does_what_it_likes() {
    for mut lab in Lab::for_each_user("time_limit = '10s'") {
        lab.script(
            "prog",
            "set -e; mkdir d; echo 'echo 42' > d/s; chmod +x d/s; touch -t 200101010000 d/s; cp -p d/s t; mv t u; : > \"$TMPDIR/x\"
             test u -ot \"$TMPDIR/x\"; sleep 20 & kill $!; ! timeout 0.01 sleep 20; echo gone > /dev/null; ./u > /dev/stdout",
        );
        for level in landlock_levels() {
            lab.set("GABARITO_LANDLOCK_ABI", level);
            lab.run("grade prog").append_context("level", level).success();
        }
    }
}

#[test]
fn the_environment_is_short_and_fixed() {
    let mut lab = Lab::double("");
    lab.set("GITHUB_TOKEN", "secret");
    lab.case(
        "double-1",
        "",
        "HOME\nLANG\nPATH\nPYTHONDONTWRITEBYTECODE\nPYTHONHASHSEED\nPYTHONUTF8\nTMPDIR\n",
    );
    lab.program("extern char **environ; for (char **e = environ; *e; e++) printf(\"%.*s\\n\", (int)strcspn(*e, \"=\"), *e); return fcntl(7, F_GETFD) >= 0;");
    lab.shell(&format!("{GABARITO} grade a.out 7</dev/null")).success();
}

#[test]
fn a_script_may_start_the_program_beside_it_and_read_nothing_else_there() {
    for lab in Lab::for_each_user("").iter().filter(|_| !landlock_levels().is_empty()) {
        lab.compile("my prog", DOUBLE_C);
        lab.compile("prog", DOUBLE_C);
        lab.write("bob.c", "42\n");
        for start in ["exec \"$(dirname \"$0\")/prog\"", "./prog", "cd \"$(dirname \"$0\")\" && './my prog'"]
        {
            lab.script("run.sh", start);
            lab.run("grade run.sh").success();
        }
        lab.script(
            "run.sh",
            "cd \"$(dirname \"$0\")\"; cat bob.c; sed -n 's/|//gp' cases/double-1/expected.snap",
        );
        assert!(lab.failure("run.sh")["evidence"]["difference"].is_null(), "it printed something");
        lab.script("run.sh", &format!("{} && cat {}", lab.absolute("prog"), lab.absolute("bob.c")));
        assert_has(
            &lab.failure("run.sh")["message"],
            "Programs are confined: they can read their own files, write only in their working folder and in $TMPDIR, and use no network. Its output was right.",
        );
    }
}

#[test]
fn a_course_inside_a_runtime_or_a_submission_stays_out_of_reach() {
    needs!("python3");
    let lab = Lab::double("");
    lab.shell("python3 -m venv --without-pip env; mv cases env/lib/course").success();
    let site = stdout(
        &lab.shell("env/bin/python -c 'import site; print(site.getsitepackages()[0], end=\"\")'").success(),
    );
    std::fs::write(format!("{site}/answer.py"), "value = 42").unwrap();
    let golden = lab.absolute("env/lib/course/double-1/expected.snap");
    let source =
        format!("import answer\ntry:\n    open({golden:?})\nexcept OSError:\n    print(answer.value)\n");
    lab.write("prog.py", format!("#!{}\n{source}", lab.absolute("env/bin/python")));
    lab.write("plain.py", source);
    if !landlock_levels().is_empty() {
        // Only the teacher's PATH chooses the Python, never a student's `#!` line.
        lab.run("grade prog.py --cases env/lib/course").code(1).stdout(contains("No module named 'answer'"));
        lab.shell(&format!(". env/bin/activate; {GABARITO} grade plain.py --cases env/lib/course")).success();
    }
    lab.shell("mkdir student; cp -R env/lib/course student/cases").success();
    lab.write("student/prog.py", "import os\nprint(len(os.listdir(os.path.dirname(__file__) + '/cases')))");
    assert_has(
        &lab.failure("student --cases student/cases")["evidence"]["panels"][0]["text"],
        "FileNotFoundError",
    );
}

#[test]
fn the_compiler_is_confined_and_limited_too() {
    for lab in Lab::for_each_user("").iter().filter(|_| !landlock_levels().is_empty()) {
        for include in [lab.absolute("cases/double-1/expected.snap"), "cases/double-1/expected.snap".into()] {
            lab.write("thief.c", format!("#include \"{include}\"\n"));
            lab.run("grade thief.c").code(1).stdout(contains("does not build").and(contains("|42|").not()));
        }
    }
    let lab = Lab::double("");
    lab.write("endless.c", "#include \"/dev/zero\"\n");
    // The address-space limit bounds the compiler even if the grader does not.
    lab.shell(&format!("ulimit -v 4000000; {GABARITO} grade endless.c"))
        .code(1)
        .stdout(contains("no case was run"));
}

#[test]
fn a_kernel_without_landlock_is_said_once_or_refused() {
    let mut lab = Lab::double("");
    lab.case("double-2", "1\n", "2\n");
    lab.script("class/prog.sh", DOUBLE_SH);
    lab.set("GABARITO_LANDLOCK_ABI", 0);
    lab.run("grade class/prog.sh").success().stderr(contains("Landlock").count(1));
    lab.run("grade class/prog.sh --sandbox off").success().stderr("");
    lab.run("grade class/prog.sh --sandbox require").code(2).stdout("");
    lab.run("class class --out out").code(2).stderr(contains("confinement is required"));
    lab.run("class class --out out --sandbox auto").success();
}

#[test]
fn without_a_seccomp_listener_changes_are_refused_and_programs_still_run() {
    let mut lab = Lab::double("");
    lab.set("GABARITO_SECCOMP", 1);
    lab.write("victim", "");
    let attempt = format!("!chmod(\"{}\", 0600)", lab.absolute("victim"));
    assert_denied(&mut lab, &[attempt]);
}

#[test]
fn doctor_tries_each_toolchain_and_a_broken_one_blames_no_student() {
    let mut lab = Lab::double("");
    lab.limit_path_to(&["gcc"]);
    let toolchains = &lab.json("doctor", 0)["toolchains"];
    assert_eq!(named(toolchains, "C")["status"], "ok");
    assert_has(&named(toolchains, "Racket")["detail"], "apt install racket");
    assert_has(&named(toolchains, "Xvfb")["detail"], "apt install xvfb");
    lab.script("tools/racket", "echo 'cannot find its collections' >&2; exit 1");
    assert_eq!(named(&lab.json("doctor", 1)["toolchains"], "Racket")["status"], "broken");
    lab.write("right.rkt", "#lang racket/base\n(displayln 42)");
    lab.run("grade right.rkt").code(2).stderr(contains("no one is blamed").and(contains("its collections")));
}
