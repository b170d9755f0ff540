//! Source files, folders and archives.

use predicates::prelude::*;
use predicates::str::contains;

use crate::support::*;

/// As it is, and as Windows editors save it. `COMMENT` stands for an accented word.
fn assert_builds(name: &str, source: &str) {
    let lab = Lab::double("time_limit = '10s'");
    let source = source.replace("COMMENT", "solução");
    let latin1 = source.replace('\n', "\r\n").chars().map(|character| character as u8).collect();
    for saved in [format!("\u{feff}{source}").into_bytes(), latin1] {
        lab.write(name, saved);
        lab.run(&format!("grade '{name}'")).success();
    }
}

#[test]
fn c_builds() {
    assert_builds("my café.c", &format!("// COMMENT\n{DOUBLE_C}"));
}

#[test]
fn cpp_builds() {
    needs!("g++");
    assert_builds(
        "a.cpp",
        "// COMMENT\n#include <cstdio>\nint main() { auto n = new int; scanf(\"%d\", n); printf(\"%d\\n\", 2 * *n); }\n",
    );
}

#[test]
fn python_builds() {
    needs!("python3");
    assert_builds("a.py", "# -*- coding: latin-1 -*-\nprint(int(input()) * len('COMMENT') * 2 // 7)\n");
}

#[test]
fn racket_builds() {
    needs!("racket");
    assert_builds("a.rkt", "#lang racket/base\n; COMMENT\n(displayln (* 2 (read)))\n");
}

#[test]
fn java_builds_whatever_its_file_is_called_and_its_garbage_is_not_held_against_it() {
    needs!("javac");
    let body = "static byte[] junk; public static void main(String[] a) { for (int i = 0; i < 600; i++) junk = new byte[1 << 20];
        System.out.println(2 * new java.util.Scanner(System.in).nextInt()); }";
    assert_builds("lab (1).java", &format!("package lab;\n// COMMENT\npublic class Main {{ {body} }}\n"));
}

#[test]
fn rust_builds() {
    needs!("rustc");
    assert_builds(
        "my lab.rs",
        "// COMMENT\nfn main() { let n: i32 = std::io::read_to_string(std::io::stdin()).unwrap().trim().parse().unwrap(); println!(\"{}\", 2 * n) }\n",
    );
}

#[test]
fn node_runs() {
    needs!("node");
    assert_builds(
        "a.js",
        "// COMMENT\nconsole.log(String(2 * require('fs').readFileSync('/dev/stdin', 'utf8')))\n",
    );
}

#[test]
fn a_script_needs_no_run_bit_and_may_have_a_crlf_first_line() {
    assert_builds("prog", &format!("#!/usr/bin/env sh\n# COMMENT\n{DOUBLE_SH}\n"));
    let lab = Lab::double("");
    lab.compile("a.out", DOUBLE_C);
    lab.shell("chmod -x a.out").success();
    lab.run("grade a.out").success();
}

#[test]
fn what_cannot_run_here_gets_its_cause_and_no_mark() {
    let lab = Lab::double("");
    lab.write("lab.exe", b"MZ\x90\x00\x03\x00");
    lab.write("notes.pdf", "%PDF-1.4");
    lab.write("main.c", DOUBLE_C);
    lab.shell("cc -w -c main.c; echo 'int f(void) { return 0; }' > f.c; mkdir lib; cc -shared -fPIC f.c -o lib/libf.so; cc -w main.c -Wl,--no-as-needed -Llib -lf -o linked").success();
    for (name, cause) in [
        ("lab.exe", "Windows program"),
        ("notes.pdf", "is not an executable"),
        ("main.o", "object file"),
        ("linked", "libf.so"),
        ("absent", "cannot find"),
    ] {
        lab.run(&format!("grade {name}")).code(2).stdout("").stderr(contains(cause));
    }
}

#[test]
fn a_build_failure_is_the_students_result_and_a_missing_compiler_is_ours() {
    let mut lab = Lab::double("");
    lab.write("bad.c", "int main(void) {\n    return oops;\n}\n");
    let report = lab.json("grade bad.c", 1);
    assert_eq!(column(&report["cases"], "verdict"), ["not-run"]);
    assert_has(&report["build_failure"]["output"], "oops");
    assert_eq!(report["build_failure"]["location"]["line"], 2);
    lab.limit_path_to(&[]);
    lab.run("grade bad.c").code(2).stdout("").stderr(contains("apt install gcc"));
}

#[test]
fn a_real_folder_is_built_from_the_right_files_and_left_untouched() {
    let lab = Lab::new();
    lab.write(
        "ana/lab/minecraft.c",
        edited(
            &bundled("minecraft/right/minecraft.c"),
            "y <= altitudes[x][z]",
            "y <= mesmo(altitudes[x][z])",
        ),
    );
    lab.write("ana/lab/minecraft.h", bundled("minecraft/right/minecraft.h") + "int mesmo(int);\n");
    lab.write("ana/lab/util.c", "int mesmo(int n) { return n; }\n");
    lab.write("ana/lab/draft.c", "this does not compile");
    lab.write("ana/main.c", DOUBLE_C);
    lab.write("ana/lab/minecraft.exe", b"MZ\0");
    lab.compile("ana/lab/minecraft", DOUBLE_C);
    let snapshot = || stdout(&lab.shell("find ana -type f -exec cksum {} + | sort"));
    let before = snapshot();
    assert_has(
        &lab.json("grade ana --samples", 0)["notes"][1],
        "lab/minecraft.c, lab/minecraft.h, lab/util.c.",
    );
    assert_eq!(snapshot(), before);
}

#[test]
fn of_two_programs_in_one_folder_the_public_cases_pick_one_or_the_mark_is_held() {
    let lab = Lab::double("hidden = ['double-secret']");
    lab.case("double-secret", "4\n", "8\n");
    lab.write("ana/two.c", DOUBLE_C);
    lab.write("ana/one.c", "int main(void) {}");
    assert_eq!(lab.json("grade ana", 0)["main_file"], "two.c");
    lab.run("pack ana --out packed.zip").success().stdout(contains("with two.c."));
    // Only a hidden case tells these apart, and then a person must.
    lab.write("ana/one.c", edited(DOUBLE_C, "2 * n", "42L"));
    assert_eq!(column(&lab.json("grade ana", 1)["doubts"], "cause"), ["several-versions"]);
}

#[test]
fn an_archive_with_clutter_or_wrappers_grades_as_the_clean_one() {
    let lab = Lab::double("");
    let inner = zipped(&[("lab\\main.c", DOUBLE_C.as_bytes())]);
    lab.write(
        "mac.zip",
        zipped(&[
            ("lab/main.c", DOUBLE_C.as_bytes()),
            ("__MACOSX/lab/._main.c", b"\0\x05"),
            ("lab/.DS_Store", b"\0"),
        ]),
    );
    lab.write("nested.ZIP", zipped(&[("outer/inner.zip", &inner)]));
    lab.write("lab/main.c", DOUBLE_C);
    lab.shell("tar czf lab.tar.gz lab").success();
    lab.write("lab/old.zip", zipped(&[("main.c", b"int main(void) {}")]));
    for submission in ["mac.zip", "nested.ZIP", "lab.tar.gz", "lab"] {
        lab.run(&format!("grade {submission}")).success();
    }
}

#[test]
fn a_hostile_or_broken_archive_is_refused() {
    let lab = Lab::double("");
    lab.write("bomb.zip", zipped(&[("zeros", &vec![0; 65 << 20])]));
    lab.write("deep.zip", (0..4).fold(DOUBLE_C.into(), |inner: Vec<u8>, _| zipped(&[("a.zip", &inner)])));
    lab.write("torn.zip", &zipped(&[("main.c", DOUBLE_C.as_bytes())])[..60]);
    lab.shell("ln -s \"$PWD/cases/double-1/expected.snap\" main.c; tar czf link.tgz main.c").success();
    for (name, cause) in [
        ("link.tgz", "leads outside"),
        ("bomb.zip", "64 MiB"),
        ("deep.zip", "3 deep"),
        ("torn.zip", "cannot be read"),
    ] {
        lab.run(&format!("grade {name}")).code(2).stderr(contains(cause));
    }
    assert_eq!(lab.leftovers(), 0);
}

#[test]
fn an_exercise_sets_its_own_commands() {
    needs!("make");
    let lab = Lab::double("build = 'make -s FACTOR=2'\nrun = './prog'");
    lab.write("ana/Makefile", "prog: a.c\n\tcc -w -DF=$(FACTOR) a.c -o prog\n");
    lab.write("ana/a.c", DOUBLE_C.replace("2 *", "F *"));
    lab.run("grade ana").success();
    lab.write("cases/double/exercise.toml", "run = 'awk -f {main}'");
    lab.write("a.awk", "{ print 2 * $1 }");
    lab.run("grade a.awk").success();
    lab.write("cases/double/exercise.toml", "run = 'no-such-tool {main}'");
    lab.run("grade a.awk").code(2).stderr(contains("no-such-tool").and(contains("install")));
}

#[test]
fn a_crash_in_c_source_names_its_line() {
    let lab = Lab::double("");
    lab.write("crash.c", "int *volatile nowhere;\nint main(void) {\n    return *nowhere;\n}\n");
    if has("AddressSanitizer", lab.shell("gcc -fsanitize=address crash.c").get_output().status.success()) {
        let case = lab.failure("crash.c");
        assert_eq!(case["cause"], "segmentation-fault");
        assert_has(&case["message"], "at crash.c:3");
    }
}

#[test]
fn a_folders_program_reads_and_overwrites_its_own_data() {
    let lab = Lab::double("");
    lab.case("double-2", "21\n", "42\n");
    lab.write("ana/table.txt", "42\n");
    let source = "char s[9]; fputs(fgets(s, 9, fopen(\"table.txt\", \"r\")), stdout); return !fopen(\"table.txt\", \"w\");";
    lab.write("ana/main.c", format!("#include <stdio.h>\nint main(void) {{ {source} }}"));
    lab.run("grade ana --jobs 1").success();
    assert_eq!(lab.read("ana/table.txt"), "42\n");
}

#[test]
fn a_broken_build_command_blames_no_student() {
    let lab = Lab::double("build = 'gcc -std=c999 {sources} -o {program}'");
    lab.write("right.c", DOUBLE_C);
    lab.run("grade right.c").code(2).stdout("").stderr(contains("no one is blamed").and(contains("c999")));
}

#[test]
fn a_file_of_variables_is_linked_and_a_broken_zip_beside_it_ignored() {
    let lab = Lab::double("");
    lab.write("ana/main.c", format!("extern int factor;\n{}", DOUBLE_C.replace("2 *", "factor *")));
    lab.write("ana/globals.c", "int factor = 2;");
    lab.write("ana/draft.c", "int n; int unfinished(void) { return missing; }");
    lab.write("ana/tests.zip", "");
    lab.run("grade ana").success();
}
