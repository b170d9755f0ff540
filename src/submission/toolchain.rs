//! Compilers and interpreters: where they really are, and what they need to read.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Result, anyhow};

use crate::{files, text};

/// Each known tool, and the Debian package that has it.
const KNOWN: [(&str, &str); 15] = [
    ("gcc", "gcc"),
    ("cc", "gcc"),
    ("g++", "g++"),
    ("make", "make"),
    ("python3", "python3"),
    ("python", "python-is-python3"),
    ("racket", "racket"),
    ("raco", "racket"),
    ("java", "default-jdk-headless"),
    ("javac", "default-jdk-headless"),
    ("rustc", "rustc"),
    ("node", "nodejs"),
    ("ruby", "ruby"),
    ("perl", "perl"),
    ("valgrind", "valgrind"),
];

/// What a runtime keeps under its installation prefix. The prefix itself may be a home folder.
const RUNTIME_PARTS: [&str; 11] = [
    "bin",
    "lib",
    "lib64",
    "pyvenv.cfg",
    "libexec",
    "include",
    "share",
    "etc",
    "conf",
    "collects",
    "release",
];
/// Those of them that hold nothing personal when the prefix is `~` or `~/.local`.
const PARTS_OF_A_HOME: usize = 4;

#[derive(Debug, Clone)]
pub struct Toolchain {
    pub name: String,
    pub path: PathBuf,
    pub readable: Vec<PathBuf>,
}

pub fn is_known(name: &str) -> bool {
    KNOWN.iter().any(|(known, _)| *known == name)
}

pub fn runs_sources(name: &str) -> bool {
    is_known(name) || is_python(name) || matches!(name, "sh" | "bash" | "source" | "sys.executable")
}

pub fn is_python(program: &str) -> bool {
    files::name_of(program)
        .strip_prefix("python")
        .is_some_and(|version| version.is_empty() || version.starts_with('3'))
}

/// The interpreter and arguments of a `#!` line, without `env`. Never empty.
pub fn shebang(script: &[u8]) -> Option<Vec<String>> {
    let start = text::clean(&script[..script.len().min(512)]).into_owned();
    let mut words = start.strip_prefix("#!")?.lines().next()?.split_whitespace().peekable();
    if words.next_if(|word| word.ends_with("/env")).is_some() {
        while words.next_if(|word| word.starts_with('-') || word.contains('=')).is_some() {}
    }
    Some(words.map(String::from).collect::<Vec<_>>()).filter(|words| !words.is_empty())
}

pub fn interpreter_by_extension(name: &str) -> Option<&'static str> {
    let by_extension =
        [("sh", "sh"), ("bash", "bash"), ("js", "node"), ("mjs", "node"), ("rb", "ruby"), ("pl", "perl")];
    by_extension
        .into_iter()
        .find(|(extension, _)| *extension == files::extension_of(name))
        .map(|(_, tool)| tool)
}

pub fn interpreter(name: &str, script: &[u8]) -> Option<Vec<String>> {
    shebang(script).or_else(|| Some(vec![interpreter_by_extension(name)?.into()]))
}

impl Toolchain {
    pub fn package(name: &str) -> Option<&'static str> {
        KNOWN.iter().find(|(known, _)| *known == name).map(|(_, package)| *package)
    }

    /// Finds a tool on the teacher's `PATH`. Version managers' shims would not work confined, and a
    /// different Python would silently run in their place, so they are resolved here.
    pub fn find(name: &str) -> Result<Self> {
        let found = which::which(name).map_err(|_| {
            let how =
                Self::package(name).map(|package| format!(" (Debian, Ubuntu: sudo apt install {package})"));
            anyhow!(
                "`{}` is needed and is not on the PATH; install it{}",
                text::visible(name),
                how.unwrap_or_default()
            )
        })?;
        let is_shim = || files::folder_of(&found).ends_with("shims");
        let real = match name {
            "rustc" => ask(&found, &["--print", "sysroot"]).map(|sysroot| sysroot.join("bin/rustc")),
            "node" if is_shim() => ask(&found, &["-p", "process.execPath"]),
            _ if is_python(name) && is_shim() => {
                ask(&found, &["-I", "-c", "import sys; print(sys.executable)"])
            }
            _ => None,
        };
        Ok(Self::at(name, real.filter(|real| real.is_file()).unwrap_or(found)))
    }

    /// A student's `#!` line may name a virtual environment's Python. It is inspected, never run.
    pub fn python_at(path: &Path) -> Option<Self> {
        let real = path.canonicalize().ok().filter(|_| path.is_absolute())?;
        let is_installed = files::folder_of(path).ends_with("bin") && is_python(&files::name_of(&real));
        is_installed.then(|| Self::at("python3", path.into()))
    }

    fn at(name: &str, path: PathBuf) -> Self {
        let path = std::path::absolute(&path).unwrap_or(path);
        let real = path.canonicalize().unwrap_or(path.clone());
        let prefix = |program: &Path| {
            Some(program.parent().filter(|folder| folder.ends_with("bin"))?.parent()?.to_owned())
        };
        let environment = prefix(&path).filter(|prefix| prefix.join("pyvenv.cfg").is_file());
        let base = environment.as_ref().and_then(|environment| {
            let settings = std::fs::read_to_string(environment.join("pyvenv.cfg")).ok()?;
            let home = settings.lines().find_map(|line| line.strip_prefix("home = "))?;
            prefix(&Path::new(home).join("python"))
        });
        let mut readable = vec![real.clone()];
        for prefix in [prefix(&real), environment, base].into_iter().flatten() {
            if ["/", "/usr", "/usr/local"].iter().any(|system| prefix == Path::new(system)) {
                continue;
            }
            let is_home =
                prefix.ends_with(".local") || std::env::home_dir().is_some_and(|home| home == prefix);
            let parts = if is_home { &RUNTIME_PARTS[..PARTS_OF_A_HOME] } else { &RUNTIME_PARTS };
            readable.extend(parts.iter().map(|part| prefix.join(part)).filter(|part| part.exists()));
        }
        Self { name: name.into(), path, readable }
    }

    /// Changes when the tool is upgraded or another is chosen.
    pub fn fingerprint(&self) -> String {
        format!(
            "{:?} {:?}",
            self.path.canonicalize().ok(),
            self.path.metadata().ok().map(|file| (file.len(), file.mtime()))
        )
    }

    /// Whether programs need `folder` to run at all, so that it cannot be hidden from them.
    pub fn is_system_folder(folder: &Path) -> bool {
        let name = files::name_of(folder);
        RUNTIME_PARTS.contains(&name.as_str()) || matches!(name.as_str(), "" | "usr" | "local" | "sbin")
    }
}

fn ask(tool: &Path, arguments: &[&str]) -> Option<PathBuf> {
    // From `/`, because a file in a student's folder can tell a version manager what to run.
    let output = Command::new(tool).args(arguments).current_dir("/").stdin(Stdio::null()).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim_end().into())
}
