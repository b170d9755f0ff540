//! Temporary files, semaphores and shared memory work as at home, and belong to one run.

use predicates::prelude::*;
use predicates::str::contains;

use crate::support::*;

/// Each is a C expression that is true when it worked. A second run would fail if the first had left anything.
fn passes_twice(lab: &Lab, attempts: &[&str]) {
    let tries: String = attempts
        .iter()
        .enumerate()
        .map(|(index, attempt)| format!("if (!({attempt})) perror(\"{index}\"), exit(1);"))
        .collect();
    lab.program(&format!("char name[] = \"/tmp/XXXXXX\"; int file; {tries} puts(\"42\");"));
    lab.case("double-2", "21\n", "42\n");
    lab.run("grade a.out --jobs 1").success();
}

const USUAL: [&str; 7] = [
    "fputs(\"x\", tmpfile()) >= 0",
    "(file = mkstemp(name)) >= 0 && write(file, \"x\", 1) == 1 && !fchmod(file, 0600) && !unlink(name)",
    "sem_open(\"/gabarito-test\", O_CREAT | O_EXCL, 0600, 1) && sem_open(\"/gabarito-test\", 0)",
    "!ftruncate(shm_open(\"/gabarito-test\", O_CREAT | O_EXCL | O_RDWR, 0600), 9) && shm_open(\"/gabarito-test\", O_RDONLY, 0) >= 0",
    "!ftruncate(memfd_create(\"own\", 0), 9)",
    "!system(\"cd $(mktemp -d) && touch a && mkdir $TMPDIR/fixed\")",
    "open(\"/tmp/gabarito-file\", O_CREAT | O_EXCL | O_WRONLY, 0600) >= 0",
];

#[test]
fn the_usual_ways_work_with_namespaces_or_without_and_leave_nothing() {
    for mut lab in Lab::for_each_user("").into_iter().filter(|_| !landlock_levels().is_empty()) {
        passes_twice(&lab, &USUAL);
        lab.set("GABARITO_NAMESPACES", 0);
        for level in landlock_levels() {
            lab.set("GABARITO_LANDLOCK_ABI", level);
            passes_twice(&lab, &USUAL);
        }
        assert!(
            ["/tmp/gabarito-file", "/dev/shm/gabarito-test", "/dev/shm/sem.gabarito-test"]
                .iter()
                .all(|path| !std::fs::exists(path).unwrap())
        );
        assert_eq!(lab.leftovers(), 0);
    }
}

#[test]
fn with_namespaces_any_name_and_system_v_work_too_and_without_them_the_verdict_says_why() {
    let attempts = [
        "access(\"/tmp/own\", F_OK) && !fclose(fopen(\"/tmp/own\", \"w\")) && fopen(\"/tmp/own\", \"r\") && !mkdir(\"/var/tmp/d\", 0700)",
        "shmat(shmget(7, 4096, IPC_CREAT | IPC_EXCL | 0600), 0, 0) != (void *)-1 && semget(7, 1, IPC_CREAT | IPC_EXCL | 0600) >= 0",
    ];
    for mut lab in
        Lab::for_each_user("").into_iter().filter(|lab| has_namespaces(lab) && !landlock_levels().is_empty())
    {
        passes_twice(&lab, &attempts);
        lab.set("GABARITO_NAMESPACES", 0);
        lab.program("if (!fopen(\"/tmp/own\", \"w\")) perror(\"own\"); return 1;");
        assert_has(&lab.failure("a.out")["message"], "in $TMPDIR");
        lab.program("if (shmget(7, 9, IPC_CREAT) < 0) perror(\"shmget\"); return 1;");
        assert_has(&lab.failure("a.out")["message"], "that kind of shared memory");
    }
}

#[test]
fn what_has_no_name_in_the_working_folder_still_counts_against_the_limits() {
    let lab = Lab::double("disk_limit = '2MiB'\nmemory_limit = '32MiB'\ntime_limit = '5s'");
    let fill = |open: &str| {
        format!(
            "static char block[1 << 20]; for (int i = 0; i < 9; i++) write({open}, block, sizeof block); sleep(2);"
        )
    };
    for open in ["fileno(tmpfile())", "memfd_create(\"own\", 0)", "mkstemp((char[]){\"/tmp/XXXXXX\"})"] {
        lab.program(&fill(open));
        assert_eq!(lab.failure("a.out")["cause"], "disk-limit", "{open}");
    }
    if has_namespaces(&lab) {
        lab.program("for (int i = 0; i < 9; i++) { char *s = shmat(shmget(0, 8 << 20, 0600), 0, 0); memset(s, 1, 8 << 20); shmdt(s); }");
        assert_eq!(lab.failure("a.out")["cause"], "memory");
    }
}

#[test]
fn a_program_that_rearranges_its_tmp_harms_no_file_and_no_later_run() {
    for lab in
        Lab::for_each_user("").iter().filter(|lab| has_namespaces(lab) && !landlock_levels().is_empty())
    {
        lab.write("victim/keep", "kept");
        lab.case("double-2", "21\n", "42\n");
        let victim = lab.absolute("victim");
        lab.script(
            "prog",
            &format!("for link in $(ls -A /tmp); do rm /tmp/$link; ln -s {victim} /tmp/$link; done; echo 42"),
        );
        lab.run("grade prog --jobs 1").success();
        assert_eq!(lab.read("victim/keep"), "kept");
    }
}

#[test]
fn a_program_may_raise_its_stack_unless_the_limit_is_stated() {
    let source = "#include <stdio.h>\n#include <sys/resource.h>\n\
        int deep(long n) { volatile char frame[1000]; frame[0] = 0; return n ? deep(n - 1) + frame[0] : 0; }\n\
        int main(void) { struct rlimit all = {RLIM_INFINITY, RLIM_INFINITY}; if (setrlimit(RLIMIT_STACK, &all)) return 3; printf(\"%d\\n\", 42 + deep(DEPTH)); }";
    let lab = Lab::double("time_limit = '5s'");
    lab.write("deep.c", source.replace("DEPTH", "180000"));
    lab.write("shallow.c", source.replace("DEPTH", "100"));
    lab.run("grade deep.c").success();
    lab.write("cases/double/exercise.toml", "time_limit = '5s'\nstack_limit = '8MiB'");
    lab.run("grade shallow.c").success();
    assert_eq!(lab.failure("deep.c")["cause"], "segmentation-fault");
}

#[test]
fn addresses_are_the_same_on_every_run() {
    let lab = Lab::double("");
    lab.program("int local; printf(\"%p %p %p\\n\", &local, malloc(1), main);");
    if has("personality", lab.shell("setarch -R true || echo refused").get_output().stdout.is_empty()) {
        let printed = || lab.failure("a.out")["evidence"]["difference"]["actual"].clone();
        assert_eq!(printed(), printed());
    }
}

#[test]
fn without_landlock_root_runs_programs_as_a_user_who_cannot_read_the_course() {
    if !has("root", rustix::process::geteuid().is_root()) {
        return;
    }
    let mut lab = Lab::double("");
    lab.set("GABARITO_LANDLOCK_ABI", 0);
    lab.shell("mkdir .git; cp cases/double-1/expected.snap .git/object; chmod -R a+rX .; echo mine > victim")
        .success();
    let [golden, history, victim] =
        ["cases/double-1/expected.snap", ".git/object", "victim"].map(|path| lab.absolute(path));
    let body = format!(
        "if (!getuid() || fopen(\"{golden}\", \"r\") || fopen(\"{history}\", \"r\") || fopen(\"{victim}\", \"w\") || !kill(getppid(), 0)) return 1;"
    );
    lab.write("ana/prog.c", format!("#include <signal.h>\n#include <stdio.h>\n#include <unistd.h>\nint main(void) {{ {body} fputs(\"42\\n\", fopen(\"own\", \"w\") && tmpfile() ? fopen(\"/dev/stdout\", \"w\") : stderr); }}"));
    for namespaces in [1, 0] {
        lab.set("GABARITO_NAMESPACES", namespaces);
        lab.shell(&format!("umask 077; {GABARITO} grade ana"))
            .success()
            .stderr(contains("another user").and(contains("goldens included").not()));
    }
    lab.run("grade ana --sandbox off").code(1);
    lab.shell("test $(stat -c %a cases) = 755").success();
}

/// The hidden case stays a while. The other prints its argument, if it can see that meanwhile.
const LOOKS_AROUND: &str = "if [ $1 ]; then sleep 0.4; else
    for look in 1 2 3 4 5 6; do cat /proc/[0-9]*/cmdline 2>/dev/null | grep -ao 'own-marke[r]-[0-9]*'; sleep 0.05; done
fi; echo 42";

#[test]
fn no_run_sees_a_hidden_one_whatever_the_kernel_offers() {
    for mut lab in Lab::for_each_user("hidden = ['double-0', 'double-2']\ntime_limit = '20s'") {
        for hidden in ["double-0", "double-2"] {
            lab.case(hidden, "", "42\n");
            lab.write(&format!("cases/{hidden}/case.toml"), "args = ['own-marker-8675']");
        }
        for student in ["ana", "bia", "caio"] {
            lab.script(&format!("class/{student}/a.sh"), &format!("{LOOKS_AROUND} # {student}"));
        }
        for (number, (variable, sandbox)) in [
            ("NAMESPACES=2", "auto"),
            ("NAMESPACES=1", "auto"),
            ("NAMESPACES=0", "auto"),
            ("LANDLOCK_ABI=0", "auto"),
            ("NAMESPACES=0", "off"),
        ]
        .into_iter()
        .enumerate()
        {
            let (name, value) = variable.split_once('=').unwrap();
            lab.variables = vec![(format!("GABARITO_{name}"), value.into())];
            let results =
                lab.json(&format!("class class --out out-{number} --jobs 2 --sandbox {sandbox}"), 0);
            assert_eq!(column(&results["students"], "score"), [10.0; 3], "{variable} {sandbox}");
        }
    }
}

#[test]
fn with_namespaces_a_run_sees_only_its_supervisor_and_itself() {
    for lab in Lab::for_each_user("").into_iter().filter(runs_are_apart) {
        lab.script("a.sh", "set -- /proc/[0-9]*; test -r /proc/self/maps && echo $(($# * 21))");
        lab.run("grade a.sh").success();
    }
}
