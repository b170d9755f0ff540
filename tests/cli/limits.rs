//! Programs that misbehave get the right verdict. Each is bounded, should the grader fail to stop it.

use std::os::unix::process::CommandExt;
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};

use predicates::prelude::*;
use predicates::str::contains;
use rustix::process::{Pid, Signal, kill_process};

use crate::support::*;

const TIGHT: &str =
    "time_limit = '300ms'\nmemory_limit = '128MiB'\noutput_limit = '1MiB'\ndisk_limit = '8MiB'";
/// For programs that are to meet another limit first, however slow the machine.
const ROOMY: &str = "time_limit = '10s'\nmemory_limit = '128MiB'\noutput_limit = '1MiB'\ndisk_limit = '8MiB'";

/// Runs `body` as each user, confined and not, and checks that nothing of it is left.
#[track_caller]
fn expect(settings: &str, body: &str, verdict: &str, words: &str) {
    for lab in Lab::for_each_user(settings) {
        lab.program(&format!("alarm(30); {body}"));
        for sandbox in ["auto", "off"] {
            let case = &lab.json(&format!("grade a.out --sandbox {sandbox}"), i32::from(verdict != "pass"))["cases"]
                [0];
            assert_eq!(case["verdict"], verdict, "{case}");
            assert_has(&case["message"], words);
            assert_eq!((lab.survivors(), lab.leftovers()), (Vec::new(), 0));
        }
    }
}

#[test]
fn an_endless_loop_times_out_even_if_it_ignores_sigterm_or_runs_in_children() {
    expect(TIGHT, "signal(SIGTERM, SIG_IGN); signal(SIGXCPU, SIG_IGN); for (;;);", "timeout", "0.3 s of CPU");
    expect(TIGHT, "if (!fork()) { alarm(30); setsid(); for (;;); } wait(0);", "timeout", "CPU time");
    let lab = Lab::double(TIGHT);
    lab.program("alarm(30); for (;;);");
    lab.script("run.sh", "\"$(dirname \"$0\")/a.out\"; echo 42");
    assert_eq!(lab.failure("run.sh")["cause"], "cpu-time");
    assert_eq!(lab.survivors(), [""; 0]);
}

#[test]
fn a_sleeper_times_out_by_the_wall_clock() {
    expect("wall_limit = '300ms'", "sleep(20);", "timeout", "used almost no CPU");
}

#[test]
fn endless_output_is_stopped_and_its_start_is_shown() {
    expect(ROOMY, "for (;;) puts(\"again\");", "output-limit", "1 MiB on stdout");
    expect(ROOMY, "for (;;) fprintf(stderr, \"%999d\\n\", 1);", "output-limit", "on stderr");
    let lab = Lab::double(ROOMY);
    lab.program("alarm(30); for (;;) puts(\"again\");");
    lab.run("grade a.out").code(1).stdout(contains("1-│ 42").and(contains("1+│ again")));
}

#[test]
fn a_child_left_holding_stdout_neither_delays_nor_survives() {
    // No limit ends the wait, so a grader that did wait would read the late line.
    expect(
        "time_limit = '10s'\nwall_limit = '100s'",
        "if (!fork()) { setsid(); sleep(25); puts(\"late\"); return 0; } puts(\"42\");",
        "pass",
        "",
    );
}

#[test]
fn two_hundred_children_meet_the_process_limit() {
    let forks = "for (int i = 0; i < 199; i++) if (!fork()) { sleep(5); return 0; }";
    expect(ROOMY, &format!("{forks} puts(\"42\");"), "crash", "process limit");
    expect(ROOMY, &format!("{forks} while (wait(0) > 0);"), "crash", "process limit");
    expect(
        ROOMY,
        "for (int i = 0; i < 199; i++) { if (!fork()) return 0; wait(0); } puts(\"42\");",
        "pass",
        "",
    );
}

#[test]
fn the_process_limit_is_counted_for_each_run_alone() {
    for lab in Lab::for_each_user(ROOMY) {
        (2..=4).for_each(|case| lab.case(&format!("double-{case}"), "21\n", "42\n"));
        lab.program("for (int i = 0; i < 40; i++) if (!fork()) { usleep(300000); return 0; } while (wait(0) > 0); puts(\"42\");");
        lab.run("grade a.out --jobs 4").success();
    }
}

#[test]
fn the_memory_limit_is_on_what_the_whole_tree_touches() {
    let touch =
        |mib| format!("memset(mmap(0, {mib} << 20, 3, MAP_SHARED | MAP_ANONYMOUS, -1, 0), 1, {mib} << 20);");
    expect(ROOMY, "memset(malloc(1 << 30), 1, 1 << 30); puts(\"42\");", "memory-limit", "128 MiB");
    expect(ROOMY, &format!("fork(); fork(); {} sleep(5);", touch(60)), "memory-limit", "");
    expect(
        ROOMY,
        "mmap(0, 1L << 36, 3, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0); puts(\"42\");",
        "pass",
        "",
    );
    let shared_by_three = "memset(malloc(80 << 20), 1, 80 << 20); if (!fork() || !fork()) return usleep(200000); while (wait(0) > 0);";
    expect(ROOMY, &format!("{shared_by_three} puts(\"42\");"), "pass", "");
}

#[test]
fn reported_memory_is_the_programs_own() {
    let lab = Lab::double("");
    lab.case("double-0", vec![b'\n'; 40 << 20], "42\n");
    let peaks = |body| {
        lab.program(body);
        column(&lab.json("grade a.out --jobs 1", 0)["cases"], "memory_kib")
            .iter()
            .map(|kib| kib.as_u64().unwrap())
            .collect::<Vec<_>>()
    };
    let small = peaks("puts(\"42\");");
    // A program starts as a copy of its supervisor, which is some MiB larger when it is not optimised.
    let most = if cfg!(debug_assertions) { 10_000 } else { 3000 };
    assert!(small.iter().all(|&kib| kib < most), "{small:?}");
    let large = peaks("memset(malloc(50 << 20), 1, 50 << 20); puts(\"42\");");
    assert!(large.iter().all(|kib| (50 << 10..56 << 10).contains(kib)), "{large:?}");
}

#[test]
fn the_stack_is_the_same_whatever_the_teachers_shell_has() {
    expect(ROOMY, "deep(40000); puts(\"42\");", "pass", "");
    expect(ROOMY, "deep(-1);", "crash", "64 MiB stack");
    let lab = Lab::double("");
    lab.program("struct rlimit core; getrlimit(RLIMIT_CORE, &core); deep(40000); if (core.rlim_max <= 1) puts(\"42\");");
    lab.shell(&format!("ulimit -S -s 2048; {GABARITO} grade a.out")).success();
    lab.shell(&format!("ulimit -s 2048; {GABARITO} grade a.out")).code(2).stderr(contains("hard limit"));
}

#[test]
fn right_output_with_a_bad_ending_is_a_crash() {
    expect(
        ROOMY,
        "puts(\"42\"); return 1;",
        "crash",
        "exit status 1, and only 0 means success. Its output was right.",
    );
    expect(ROOMY, "puts(\"42\"); abort();", "crash", "(SIGABRT)");
    expect(ROOMY, "puts(\"42\"); *(volatile int *)0 = 1;", "crash", "Buffered output may be lost");
}

#[test]
fn a_full_folder_meets_the_disk_limit_and_is_removed() {
    let fill = |files, kib| {
        format!(
            "static char block[1024]; char name[20]; for (int i = 0; i < {files}; i++) {{ sprintf(name, \"f%d\", i); FILE *f = fopen(name, \"w\"); for (int k = 0; k < {kib}; k++) fwrite(block, 1, 1024, f); fclose(f); }} puts(\"42\");"
        )
    };
    expect(ROOMY, &fill(1, 20_000), "output-limit", "disk limit of 8 MiB");
    expect(ROOMY, &fill(200, 100), "output-limit", "disk limit");
    expect(ROOMY, &fill(5000, 0), "output-limit", "disk limit");
    expect(
        ROOMY,
        "for (int i = 0; i < 50; i++) { mkdir(\"d\", 0700); chdir(\"d\"); } mkdir(\"shut\", 0); puts(\"42\");",
        "pass",
        "",
    );
}

#[test]
fn each_run_starts_in_an_empty_folder() {
    let lab = Lab::double("");
    lab.case("double-2", "21\n", "42\n");
    lab.script("prog", "test -z \"$(ls -A)\" && touch .mark && echo 42");
    lab.run("grade prog --jobs 1").success();
}

#[test]
fn input_is_clean_text_and_need_not_be_read() {
    let lab = Lab::double("");
    lab.case("double-1", vec![b'1'; 1 << 20], "42\n");
    lab.script("deaf", "echo 42");
    lab.run("grade deaf").success();
    lab.script("echo", "cat /dev/stdin");
    for saved in [&b"42\r\n"[..], b"\xef\xbb\xbf42\n", b"\xff\xfe4\x002\x00\r\x00\n\x00"] {
        lab.case("double-1", saved, "42\n");
        lab.write("cases/double/exercise.toml", "");
        lab.run("grade echo").success();
        lab.write("cases/double/exercise.toml", "raw_input = true");
        lab.run("grade echo").code(1);
    }
}

#[test]
fn the_portable_path_keeps_the_limits() {
    needs!("ps");
    let mut lab = Lab::double(ROOMY);
    lab.set("GABARITO_PROCFS", 0);
    for (settings, body, verdict) in [
        (TIGHT, "for (;;);", "timeout"),
        ("wall_limit = '300ms'", "sleep(20);", "timeout"),
        (ROOMY, "memset(malloc(300 << 20), 1, 300 << 20); sleep(9);", "memory-limit"),
        (ROOMY, "for (;;) puts(\"again\");", "output-limit"),
        (ROOMY, "for (int i = 0; i < 99; i++) if (!fork()) break; sleep(5);", "crash"),
        (ROOMY, "if (!fork()) return sleep(20); puts(\"42\");", "pass"),
    ] {
        lab.write("cases/double/exercise.toml", settings);
        lab.program(&format!("alarm(30); {body}"));
        assert_eq!(
            lab.json("grade a.out --sandbox off", i32::from(verdict != "pass"))["cases"][0]["verdict"],
            verdict,
            "{body}"
        );
        wait_until("the group is gone", || lab.survivors().is_empty());
    }
}

#[test]
fn a_wall_clock_timeout_is_retried_before_it_counts() {
    let lab = Lab::double("wall_limit = '1s'");
    lab.script("prog", &format!("if mkdir '{}'; then sleep 20; fi; echo 42", lab.absolute("first-try")));
    lab.run("grade prog --sandbox off").success();
    assert!(lab.path("first-try").exists());
}

#[test]
fn a_thousand_runs_pass_with_every_core_busy() {
    let lab = Lab::double("time_limit = '100ms'");
    (2..=1000).for_each(|number| {
        lab.case(&format!("double-{number}"), format!("{number}\n"), &format!("{}\n", 2 * number))
    });
    lab.compile("a.out", DOUBLE_C);
    let done = AtomicBool::new(false);
    let output = std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().unwrap().get() {
            scope.spawn(|| {
                while !done.load(Ordering::Relaxed) {
                    std::hint::spin_loop()
                }
            });
        }
        let output = lab.command("grade a.out --jobs 16").output();
        done.store(true, Ordering::Relaxed);
        output.unwrap()
    });
    assert!(String::from_utf8_lossy(&output.stdout).contains("1000 of 1000 cases"), "{output:?}");
}

#[test]
fn no_program_outlives_an_interrupted_or_killed_grader() {
    for lab in Lab::for_each_user("time_limit = '30s'") {
        lab.program("if (!fork()) setsid(); sleep(100);");
        for signal in [Signal::INT, Signal::KILL] {
            let mut command = lab.command("grade a.out");
            // A background job inherits an ignored SIGINT, which a terminal's would not.
            // SAFETY: `signal` is async-signal-safe, so it may run between fork and exec.
            unsafe {
                command.pre_exec(|| {
                    libc::signal(libc::SIGINT, libc::SIG_DFL);
                    Ok(())
                })
            };
            let mut grader = command.stdout(Stdio::null()).spawn().unwrap();
            wait_until("both processes run", || lab.survivors().len() == 2);
            kill_process(Pid::from_child(&grader), signal).unwrap();
            assert!(!grader.wait().unwrap().success());
            wait_until("all is gone", || lab.survivors().is_empty() && lab.leftovers() == 0);
        }
    }
}
