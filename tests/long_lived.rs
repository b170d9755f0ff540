//! One process grades one submission after another, as a server would.
//!
//! It has a `main` of its own, since the grader starts copies of its executable to supervise programs.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use engine::course::Course;
use engine::grade::{Grader, Options};
use engine::handin::{self, Scope};
use engine::program::Machine;
use sandbox::{Cancel, Protection, Runner, SandboxMode};

struct Server<'a> {
    folder: &'a Path,
    runner: Arc<Runner>,
}

impl Server<'_> {
    fn write(&self, path: &str, text: &str) {
        let path = self.folder.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// With one case, in which 21 gives 42.
    fn add_exercise(&self, name: &str, settings: &str) {
        self.write(&format!("cases/{name}/exercise.toml"), settings);
        self.write(&format!("cases/{name}-1/input"), "21\n");
        self.write(&format!("cases/{name}-1/expected.snap"), "---\nsource: tests/goldens.rs\n---\n|42|\n");
    }

    /// Grades `script` when it is called, on a machine of its own.
    fn job(&self, exercise: &str, script: &str) -> impl FnOnce(Cancel) -> Result<f64, String> + use<> {
        let exercise = Course::open(&self.folder.join("cases")).unwrap().exercise(exercise).unwrap();
        self.write("upload/double.sh", script);
        let files = handin::read(&self.folder.join("upload"), Scope::of(&exercise)).unwrap();
        let (runner, cache) = (self.runner.clone(), self.folder.join("cache"));
        move |cancel| {
            let machine = Machine::new(Runner::within(&runner, cancel).unwrap(), 1);
            let cases: Vec<_> = exercise.cases.iter().collect();
            let grading = Grader::new(&machine, &exercise)
                .and_then(|grader| grader.caching_in(&cache).grade(&files, Options::new(&cases, 1)));
            let grading = machine.require_not_cancelled().and(grading);
            grading.map(|grading| grading.report.score).map_err(|fault| fault.to_string())
        }
    }

    fn score(&self, exercise: &str, script: &str) -> Result<f64, String> {
        self.job(exercise, script)(Cancel::default())
    }

    /// The processes whose command line names a file of this server's runs.
    fn programs(&self) -> usize {
        let processes = fs::read_dir("/proc").unwrap().flatten();
        let lines = processes.flat_map(|process| fs::read(process.path().join("cmdline")));
        lines.filter(|line| String::from_utf8_lossy(line).contains(self.folder.to_str().unwrap())).count()
    }

    fn files(&self) -> usize {
        walkdir::WalkDir::new(self.folder.join("tmp")).into_iter().count()
    }
}

const DOUBLE: &str = "read n; echo $((2 * n))";

fn a_tool_that_is_installed_or_upgraded_is_noticed(server: &Server) {
    server.add_exercise("piped", "shell = '{run} | pass-on'");
    assert!(server.score("piped", DOUBLE).unwrap_err().contains("`pass-on` is needed"));
    server.write("own/bin/pass-on", "#!/bin/sh\nexec tr 4 7\n");
    assert_eq!(server.score("piped", DOUBLE), Ok(0.0));
    server.write("own/bin/pass-on", "#!/bin/sh\nexec cat\n");
    assert_eq!(server.score("piped", DOUBLE), Ok(10.0));
}

fn a_cancelled_job_ends_its_program_and_spoils_no_other(server: &Server) {
    server.add_exercise("slow", "wall_limit = '100s'");
    let files_before = server.files();
    // Left alone, it would pass.
    let (job, cancel) = (server.job("slow", &format!("sleep 40; {DOUBLE}")), Cancel::default());
    let own_cancel = cancel.clone();
    let running = std::thread::spawn(move || job(own_cancel));
    while server.programs() == 0 {
        assert!(!running.is_finished());
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    assert_eq!(server.score("slow", DOUBLE), Ok(10.0));
    cancel.cancel();
    assert!(running.join().unwrap().unwrap_err().contains("cancelled"));
    assert_eq!((server.programs(), server.files()), (0, files_before));
    assert_eq!(server.score("slow", "echo 41"), Ok(0.0));
}

fn main() -> ExitCode {
    if let Some(status) = sandbox::supervise_if_asked() {
        return status;
    }
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path().canonicalize().unwrap();
    fs::create_dir(folder.join("tmp")).unwrap();
    let search_path = format!("{}:{}", folder.join("own/bin").display(), std::env::var("PATH").unwrap());
    // SAFETY: no other thread has been started.
    unsafe {
        std::env::set_var("PATH", search_path);
        std::env::set_var("TMPDIR", folder.join("tmp"));
    }
    let runner = Arc::new(Runner::new(Protection::choose(SandboxMode::Auto).unwrap()).unwrap());
    let server = Server { folder: &folder, runner };
    let tests = [
        a_tool_that_is_installed_or_upgraded_is_noticed,
        a_cancelled_job_ends_its_program_and_spoils_no_other,
    ];
    tests.iter().for_each(|test| test(&server));
    println!("{} passed, 0 failed", tests.len());
    ExitCode::SUCCESS
}
