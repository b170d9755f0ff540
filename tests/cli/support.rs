//! A temporary folder in which a test plays teacher.

use std::ffi::OsString;
use std::fs;
use std::io::{Cursor, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use assert_cmd::assert::Assert;
use assert_cmd::prelude::*;
use serde_json::Value;

pub use crate::skipping::has;

pub const GABARITO: &str = env!("CARGO_BIN_EXE_gabarito");
pub const PROJECT: &str = env!("CARGO_MANIFEST_DIR");
const NOBODY: u32 = 65_534;

/// Version managers' shims come last, since each takes a tenth of a second to say what it stands for.
static SEARCH_PATH: LazyLock<OsString> = LazyLock::new(|| {
    let mut folders: Vec<_> = std::env::split_paths(&std::env::var_os("PATH").unwrap()).collect();
    folders.sort_by_key(|folder| folder.ends_with("shims"));
    std::env::join_paths(folders).unwrap()
});

pub fn bundled(path: &str) -> String {
    fs::read_to_string(Path::new(PROJECT).join("cases").join(path)).unwrap()
}

/// The source that one of a bundled exercise's patches makes.
pub fn bundled_wrong(exercise: &str, name: &str) -> String {
    let written = bundled(&format!("{exercise}/wrong/{name}.patch"));
    let patch = diffy::Patch::from_str(&written).unwrap();
    diffy::apply(&bundled(&format!("{exercise}/{}", patch.original().unwrap())), &patch).unwrap()
}

/// `text` with `from`, which must be there, replaced.
pub fn edited(text: &str, from: &str, to: &str) -> String {
    assert!(text.contains(from), "no {from:?} to replace");
    text.replace(from, to)
}

pub fn zipped(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in entries {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(contents).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// One field of each object in a JSON array.
pub fn column(objects: &Value, field: &str) -> Vec<Value> {
    objects.as_array().unwrap().iter().map(|object| object[field].clone()).collect()
}

pub fn named<'a>(objects: &'a Value, name: &str) -> &'a Value {
    let is_it = |object: &&Value| object["name"] == name || object["student"] == name;
    objects.as_array().unwrap().iter().find(is_it).unwrap_or_else(|| panic!("no {name} in {objects:#}"))
}

pub fn stdout(assert: &Assert) -> String {
    String::from_utf8(assert.get_output().stdout.clone()).unwrap()
}

pub const DOUBLE_C: &str =
    "#include <stdio.h>\nint main(void) { long n; scanf(\"%ld\", &n); printf(\"%ld\\n\", 2 * n); }\n";
pub const DOUBLE_SH: &str = "read n; echo $((2 * n))";

pub struct Lab {
    folder: tempfile::TempDir,
    pub variables: Vec<(String, String)>,
    as_nobody: bool,
}

impl Lab {
    pub fn new() -> Self {
        let lab = Self { folder: tempfile::tempdir().unwrap(), variables: Vec::new(), as_nobody: false };
        fs::create_dir(lab.path("tmp")).unwrap();
        lab
    }

    /// With the exercise `double`, and its one case: 21 gives 42.
    pub fn double(settings: &str) -> Self {
        let lab = Self::new();
        lab.write("cases/double/exercise.toml", settings);
        lab.case("double-1", "21\n", "42\n");
        lab
    }

    /// One lab, and under root a second whose commands run as an ordinary user.
    pub fn for_each_user(settings: &str) -> Vec<Self> {
        let mut labs = vec![Self::double(settings)];
        if rustix::process::geteuid().is_root() {
            let lab = Self { as_nobody: true, ..Self::double(settings) };
            // That user may have no way to the build folder. `cp`, so that no thread here holds the copy open.
            Command::new("cp").arg(GABARITO).arg(lab.path("gabarito")).assert().success();
            labs.push(lab);
        }
        labs
    }

    pub fn set(&mut self, name: &str, value: impl ToString) {
        self.variables.push((name.into(), value.to_string()));
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.folder.path().canonicalize().unwrap().join(relative)
    }

    pub fn absolute(&self, relative: &str) -> String {
        self.path(relative).display().to_string()
    }

    pub fn grader(&self) -> String {
        if self.as_nobody { self.absolute("gabarito") } else { GABARITO.into() }
    }

    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(relative).parent().unwrap()).unwrap();
        fs::write(self.path(relative), contents).unwrap();
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap_or_else(|error| panic!("{relative}: {error}"))
    }

    pub fn script(&self, relative: &str, body: &str) {
        self.write(relative, format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(self.path(relative), fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// `expected` is whole lines of plain text.
    pub fn case(&self, name: &str, input: impl AsRef<[u8]>, expected: &str) {
        let body: String = expected.lines().map(|line| format!("|{line}|\n")).collect();
        self.write(&format!("cases/{name}/input"), input);
        self.write(
            &format!("cases/{name}/expected.snap"),
            format!("---\nsource: tests/goldens.rs\n---\n{body}"),
        );
    }

    pub fn write_all(&self, files: &[(&str, &str)]) {
        files.iter().for_each(|(relative, contents)| self.write(relative, contents));
    }

    pub fn compile(&self, name: &str, source: &str) {
        self.write(".source/main.c", source);
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        let mut compiler = Command::new("cc");
        compiler
            .args(["-w", "-pthread"])
            .arg(self.path(".source/main.c"))
            .arg("-o")
            .arg(self.path(name))
            .assert()
            .success();
    }

    /// Compiles `a.out` from the body of its `main`.
    pub fn program(&self, body: &str) {
        let headers = "errno fcntl pthread signal stdio stdlib string unistd arpa/inet semaphore sys/mman sys/sem sys/shm sys/resource sys/socket sys/stat sys/time sys/un sys/wait";
        let includes: String = headers.split(' ').map(|header| format!("#include <{header}.h>\n")).collect();
        let helpers = "int deep(long n) { volatile char frame[1000]; frame[0] = n; return n ? deep(n - 1) + frame[0] : 0; }";
        self.compile("a.out", &format!("{includes}{helpers}\nint main(void) {{ {body} return 0; }}"));
    }

    pub fn tool(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.path(""))
            .env("TMPDIR", self.path("tmp"))
            .env("LC_ALL", "C")
            .env("PATH", &*SEARCH_PATH);
        for inherited in [
            "GITHUB_ACTIONS",
            "GITHUB_STEP_SUMMARY",
            "GITHUB_WORKSPACE",
            "CLICOLOR_FORCE",
            "NO_COLOR",
            "MAKEFLAGS",
            "MAKELEVEL",
        ] {
            command.env_remove(inherited);
        }
        if self.as_nobody {
            for entry in walkdir::WalkDir::new(self.path("")).into_iter().flatten() {
                let _ = std::os::unix::fs::lchown(entry.path(), Some(NOBODY), Some(NOBODY));
            }
            command
                .uid(NOBODY)
                .gid(NOBODY)
                .env("HOME", self.path("home"))
                .env("PATH", "/usr/local/bin:/usr/bin:/bin");
        }
        command.envs(self.variables.iter().cloned());
        command
    }

    /// `arguments` are split as a shell would.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.tool(&self.grader());
        command.args(shlex::split(arguments).unwrap());
        command
    }

    pub fn run(&self, arguments: &str) -> Assert {
        self.command(arguments).assert()
    }

    pub fn pipe(&self, arguments: &str, stdin: impl Into<Vec<u8>>) -> Assert {
        assert_cmd::Command::from_std(self.command(arguments)).write_stdin(stdin).assert()
    }

    pub fn shell(&self, line: &str) -> Assert {
        self.tool("sh").args(["-ec", line]).assert()
    }

    #[track_caller]
    pub fn json(&self, arguments: &str, status: i32) -> Value {
        serde_json::from_str(&stdout(&self.run(&format!("{arguments} --format json")).code(status))).unwrap()
    }

    /// The first case of a grading that must fall short.
    #[track_caller]
    pub fn failure(&self, arguments: &str) -> Value {
        self.json(&format!("grade {arguments}"), 1)["cases"][0].clone()
    }

    /// Leaves only these tools on the `PATH`.
    pub fn limit_path_to(&mut self, tools: &[&str]) {
        fs::create_dir(self.path("tools")).unwrap();
        for tool in tools {
            std::os::unix::fs::symlink(which::which(tool).unwrap(), self.path("tools").join(tool)).unwrap();
        }
        self.set("PATH", self.absolute("tools"));
    }

    /// The processes whose command line names this lab.
    pub fn survivors(&self) -> Vec<String> {
        let command_lines = fs::read_dir("/proc")
            .unwrap()
            .flatten()
            .flat_map(|process| fs::read(process.path().join("cmdline")));
        command_lines
            .map(|line| String::from_utf8_lossy(&line).into_owned())
            .filter(|line| line.contains(&self.absolute("tmp")))
            .collect()
    }

    pub fn leftovers(&self) -> usize {
        fs::read_dir(self.path("tmp")).unwrap().count()
    }
}

#[track_caller]
pub fn wait_until(what: &str, holds: impl Fn() -> bool) {
    for _ in 0..3000 {
        if holds() {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    panic!("gave up waiting until {what}");
}

#[track_caller]
pub fn assert_has(text: &Value, part: &str) {
    assert!(text.as_str().is_some_and(|text| text.contains(part)), "{part:?} is not in {text}");
}

/// The kernel's own level, and each lower one at which something changes.
pub fn landlock_levels() -> Vec<u64> {
    static LEVEL: LazyLock<u64> = LazyLock::new(|| {
        let mut lab = Lab::new();
        lab.limit_path_to(&[]);
        lab.json("doctor", 0)["landlock_abi"].as_u64().unwrap()
    });
    has("Landlock", *LEVEL > 0);
    (1..=*LEVEL).filter(|&level| level <= 6 || level == *LEVEL).collect()
}

/// Whether runs get namespaces of their own for the user of `lab`. Some containers refuse them.
pub fn has_namespaces(lab: &Lab) -> bool {
    has("namespaces", protects(lab, "private System V objects"))
}

/// Whether they also get their own `/proc` and localhost.
pub fn runs_are_apart(lab: &Lab) -> bool {
    has("namespaces", protects(lab, "a private /proc"))
}

fn protects(lab: &Lab, what: &str) -> bool {
    let doctor = lab.command("doctor --format json").env("PATH", "").output().unwrap();
    let doctor: Value = serde_json::from_slice(&doctor.stdout).unwrap();
    named(&doctor["protections"], what)["status"] == "ok"
}
