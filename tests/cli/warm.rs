//! Runs that are forked from a warm process, and builds by a compiler that stays started.

use serde_json::Value;

use crate::corpus;
use crate::support::*;

const IS_WARM_PY: &str = "is_warm = b'gabarito_warm' in open('/proc/self/cmdline', 'rb').read()\n";

/// A language's table in which `step`, `run` or `build`, does nothing but by its shipped warm shortcut.
fn only_warm(language: &str, tool: &str, step: &str, idle_line: &str) -> String {
    let shipped = std::fs::read_to_string(format!("{PROJECT}/src/syntax/shipped/{language}.toml")).unwrap();
    let (shipped, key): (toml::Table, _) = (shipped.parse().unwrap(), format!("for_{step}"));
    let all = shipped["language"][language]["shortcuts"].as_array().unwrap();
    let mut shortcut = all.iter().find(|own| own.get(&key).is_some()).unwrap().as_table().unwrap().clone();
    shortcut.remove("unless");
    shortcut.extend([(key, "^(true) ".into()), ("after".into(), 1.into())]);
    format!(
        "[language.{language}]\n{step} = '{idle_line}'\nneeds = ['{tool}']\ntrial = ''\n\
         [[language.{language}.shortcuts]]\n{shortcut}"
    )
}

fn lab_with_cases(settings: &str, count: usize) -> Option<Lab> {
    let lab = Lab::double(settings);
    (1..=count).for_each(|case| lab.case(&format!("double-{case}"), "21\n", "42\n"));
    runs_are_apart(&lab).then_some(lab)
}

fn passes(report: &Value) -> Vec<bool> {
    column(&report["cases"], "verdict").iter().map(|verdict| verdict == "pass").collect()
}

/// `corpus.rs` shows that the same programs pass when they start plainly.
fn corpus_passes(language: &str, table: &str, left_out: &str) {
    let Some(lab) = corpus::lab_with(language, table) else { return };
    lab.shell(&format!("rm -r corpus/{left_out}")).success();
    let results = lab.json("class corpus --out out --jobs 1", 0);
    let programs = std::fs::read_dir(lab.path("corpus")).unwrap().count();
    assert_eq!(column(&results["students"], "score"), vec![10.0; programs], "{results:#}");
}

#[test]
fn the_python_corpus_passes_warm() {
    needs!("python3");
    let table = only_warm("python", "python3", "run", "true {main}");
    // That one is started as a module, which no shortcut does.
    corpus_passes("python", &table, "package_dunder_main");
}

#[test]
fn the_racket_corpus_passes_warm() {
    needs!("racket");
    let table = only_warm("racket", "racket", "run", "true {main}");
    corpus_passes("racket", &table, "drracket*");
}

#[test]
fn the_java_corpus_passes_from_an_archive() {
    needs!("javac", "java");
    let table = only_warm("java", "java", "run", "true -Xmx{heap} -Xss{stack} -Dfile.encoding=UTF-8 {class}");
    // That one comes near the limit of memory.
    corpus_passes("java", &table, "LargeArray.java");
}

#[test]
fn java_is_built_by_a_warm_compiler() {
    needs!("javac", "java");
    let table = only_warm("java", "javac", "build", "true -d {program} {sources}");
    let Some(lab) = lab_with_cases(&table, 1) else { return };
    for (student, answer) in [("ana", 42), ("bia", 41)] {
        let main = "class Main { public static void main(String[] w) { System.out.println(Answer.IS); } }";
        lab.write(&format!("class/{student}/Main.java"), main);
        lab.write(
            &format!("class/{student}/Answer.java"),
            format!("class Answer {{ static int IS = {answer}; }}"),
        );
    }
    let results = lab.json("class class --out out --jobs 1 --sandbox require", 0);
    assert_eq!(column(&results["students"], "score"), [10.0, 0.0]);
}

/// A warm build that fails only costs time, so it would go unseen. Only it writes what these programs look for.
#[test]
fn python_and_racket_are_built_warm() {
    needs!("python3", "racket");
    let python = "import os\nprint(42 * os.path.isdir(os.sys.path[0] + '/__pycache__'))";
    let racket = "#lang racket/base\n(define-values (here _ __) (split-path (variable-reference->module-source \
                  (#%variable-reference))))\n(displayln (and (directory-exists? (build-path here \"compiled\")) 42))";
    for (language, tool, idle_line, file, source) in [
        ("python", "python3", "true -I -S -m py_compile {sources}", "double.py", python),
        ("racket", "racket", "true -l- raco make {main}", "double.rkt", racket),
    ] {
        let Some(lab) = lab_with_cases(&only_warm(language, tool, "build", idle_line), 1) else { return };
        lab.write(file, source);
        lab.run(&format!("grade {file}")).success();
    }
}

#[test]
fn a_forked_python_is_confined_and_finds_nothing_of_an_earlier_run() {
    needs!("python3");
    let Some(lab) = lab_with_cases("", 5) else { return };
    let golden = lab.absolute("cases/double-1/expected.snap");
    let program = format!(
        "import builtins, os, resource, sys
{IS_WARM_PY}
def is_refused(action):
    try: action()
    except OSError: return True
warm = max(int(pid) for pid in os.listdir('/proc') if pid.isdigit() and int(pid) not in (1, os.getpid()))
folders = os.path.dirname(os.getcwd())
assert is_refused(lambda: open('{golden}')) and is_refused(lambda: os.listdir(folders))
assert is_refused(lambda: os.kill(warm, 0)) and is_refused(lambda: open(f'/proc/{{warm}}/mem', 'rb'))
assert is_refused(lambda: open(os.path.dirname(sys.argv[0]) + '/planted', 'w'))
assert len(os.listdir('/proc/self/fd')) == 4 and resource.getrlimit(resource.RLIMIT_CPU)[1] < 10
assert not hasattr(builtins, 'mark') and not os.path.exists('/tmp/mark') and 'PWD' not in os.environ
builtins.mark = open('/tmp/mark', 'w')
print(int(input()) * (2 if is_warm else 0))"
    );
    lab.write("double.py", program);
    let passes = passes(&lab.json("grade double.py --jobs 1", 1));
    assert!(!passes[0] && passes[2..] == [true; 3], "{passes:?}");
    assert_eq!((lab.survivors(), lab.leftovers()), (Vec::new(), 0));
}

#[test]
fn a_forked_racket_is_confined_and_shares_no_open_file() {
    needs!("racket");
    let Some(lab) = lab_with_cases("", 9) else { return };
    let golden = lab.absolute("cases/double-1/expected.snap");
    let program = format!(
        "#lang racket/base
(define is-warm (regexp-match? #rx\"warm-start.rkt.run\" (open-input-file \"/proc/self/cmdline\")))
(define is-confined (with-handlers ([exn:fail? void]) (open-input-file \"{golden}\") #f))
;; The scheduler's pipe must be no older than stdout's, which was made for this run.
(define pipes (for*/list ([number (in-range 3 9)] [link (in-value (format \"/proc/self/fd/~a\" number))]
                          #:when (and (link-exists? link) (regexp-match? #rx\"^pipe\" (resolve-path link))))
                link))
(define began (hash-ref (file-or-directory-stat \"/proc/self/fd/1\") 'access-time-nanoseconds))
(define is-fresh (for/and ([pipe pipes]) (>= (hash-ref (file-or-directory-stat pipe) 'access-time-nanoseconds) began)))
(displayln (and is-warm is-confined is-fresh (* 2 (read))))"
    );
    lab.write("double.rkt", program);
    let passes = passes(&lab.json("grade double.rkt --jobs 1", 1));
    assert!(!passes[0] && passes[7..] == [true; 2], "{passes:?}");
}

#[test]
fn a_failure_and_a_run_near_a_limit_are_left_to_a_plain_start() {
    needs!("python3");
    let Some(lab) = lab_with_cases("time_limit = '400ms'\nmemory_limit = '100MiB'", 4) else { return };
    for (when_warm, when_plain, status) in [
        ("print(0)", "print(42)", 0),
        ("print(42); exit(3)", "print(42)", 0),
        ("print(42 * len({Own()}))", "print(0)", 1),
        ("held = b'x' * (80 << 20); print(42)", "print(0)", 1),
        ("exec('while time.process_time() < 0.32: pass'); print(42)", "print(0)", 1),
    ] {
        lab.write(
            "double.py",
            format!("import time\nclass Own: pass\n{IS_WARM_PY}if is_warm: {when_warm}\nelse: {when_plain}"),
        );
        assert_eq!(passes(&lab.json("grade double.py --jobs 1", status)), [status == 0; 4], "{when_warm}");
    }
}

#[test]
fn pytest_is_forked_and_a_failing_test_is_run_plainly() {
    needs!("pytest");
    let settings = "sources = ['double.py']\nreference = 'double.py'\n[[suite]]\nname = 'unit'\nframework = 'pytest'\n\
                    files = ['test_double.py']";
    let tests =
        "from double import twice\ndef test_a(): assert twice(1) == 2\ndef test_b(): assert twice(21) == 42";
    let lab = Lab::new();
    if !runs_are_apart(&lab) {
        return;
    }
    lab.write_all(&[
        ("cases/double/exercise.toml", settings),
        ("cases/double/double.py", "def twice(n): return 2 * n"),
        ("cases/double/test_double.py", tests),
    ]);
    lab.run("bless --accept").success();
    // The last two fail the second test among the others, and only the first of them passes it alone.
    let ways = ["True", "1", "is_warm", "not is_warm", "next(calls, 0)", "n < 2"];
    for (student, is_right) in ('a'..).zip(ways) {
        let source = format!("{IS_WARM_PY}calls = iter([1])\ndef twice(n): return 2 * n * ({is_right})");
        lab.write(&format!("class/{student}/double.py"), source);
    }
    let results = lab.json("class class --out out --jobs 1 --sandbox require", 0);
    assert_eq!(column(&results["students"], "score"), [10.0, 10.0, 10.0, 10.0, 10.0, 5.0]);
}
