//! Compilers and interpreters: where they really are, and what they need to read.

use std::io::BufRead;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use super::display::X_SERVER;
use super::user_packages::UserPackages;
use base::fault::{Fault, Result};
use base::{files, text};
use sandbox::{Command, SYSTEM_PATH, is_reachable_by_others};
use syntax::{Languages, shebang};

/// Tools of no language, each in the Debian package of its own name.
const OTHER_TOOLS: [&str; 7] = ["make", "cmake", "valgrind", "git", "curl", "cppcheck", "shellcheck"];

/// What a runtime keeps under its installation prefix. The prefix itself may be a home folder.
const RUNTIME_PARTS: [&str; 12] = [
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
    "jre",
];
/// Those of them that hold nothing personal when the prefix is `~` or `~/.local`.
const PARTS_OF_A_HOME: usize = 4;

#[derive(Debug, Clone, Hash)]
pub struct Toolchain {
    pub name: String,
    pub path: PathBuf,
    pub readable: Vec<PathBuf>,
    packages: UserPackages,
}

/// The Debian package that has `tool`, if the tool is a known one.
pub fn package_of<'a>(tool: &'a str, languages: &'a Languages) -> Option<&'a str> {
    let of_language = languages.of_tool(tool).map(|language| language.tools[tool].as_str());
    of_language
        .or(OTHER_TOOLS.contains(&tool).then_some(tool))
        .or((tool == X_SERVER).then_some("xvfb"))
        .or((tool == "postgres").then_some("postgresql"))
}

/// Debian keeps PostgreSQL's server in a folder for each version. The newest comes first.
fn off_the_path(name: &str) -> Vec<PathBuf> {
    let versions = (name == "postgres").then(|| files::children(Path::new("/usr/lib/postgresql")).ok());
    let mut versions = versions.flatten().unwrap_or_default();
    versions.sort_by_key(|folder| std::cmp::Reverse(files::name_of(folder).parse::<u32>().ok()));
    versions.iter().map(|folder| folder.join("bin").join(name)).filter(|path| path.is_file()).collect()
}

fn is_python(program: &Path) -> bool {
    Languages::shipped().get("python").is_some_and(|python| python.is_run_by(&files::name_of(program)))
}

/// The folder above a program's `bin`.
fn prefix_of(program: &Path) -> Option<PathBuf> {
    Some(program.parent().filter(|folder| folder.ends_with("bin"))?.parent()?.to_owned())
}

impl Toolchain {
    /// Finds a tool on the teacher's `PATH`. Version managers' shims would not work confined, and a
    /// different Python would silently run in their place, so they are resolved here.
    ///
    /// For another user, the first that such a user can reach is taken.
    pub fn find(name: &str, for_other_user: bool) -> Result<Self> {
        let mut installed = which::which_all(name).into_iter().flatten().chain(off_the_path(name)).peekable();
        let first = installed.peek().cloned().ok_or_else(|| {
            let package = package_of(name, Languages::shipped());
            let how = package.map(|package| format!(" (Debian, Ubuntu: sudo apt install {package})"));
            let (name, how) = (text::visible(name), how.unwrap_or_default());
            Fault::machine(format!("`{name}` is needed and is not on the PATH; install it{how}"))
        })?;
        let unreachable = || {
            let cause =
                "programs run as another user here, for want of Landlock, and that user cannot reach it";
            Fault::machine(format!("{} is needed, but {cause}; install it for all users", first.display()))
        };
        let found =
            installed.find(|path| !for_other_user || is_reachable_by_others(path)).ok_or_else(unreachable)?;
        let is_shim = files::folder_of(&found).ends_with("shims");
        let real = match name {
            "rustc" | "cargo" => ask(&found.with_file_name("rustc"), &["--print", "sysroot"])
                .map(|sysroot| sysroot.join("bin").join(name)),
            "node" if is_shim => ask(&found, &["-p", "process.execPath"]),
            _ if is_shim && is_python(&found) => {
                ask(&found, &["-I", "-c", "import sys; print(sys.executable)"])
            }
            _ if is_shim => which::which("pyenv").ok().and_then(|pyenv| ask(&pyenv, &["which", name])),
            _ => None,
        };
        Ok(Self::at(name, real.filter(|real| real.is_file()).unwrap_or(found)))
    }

    /// The `#!` line of a teacher's program may name a virtual environment's Python.
    pub fn python_at(path: &Path) -> Option<Self> {
        let real = path.canonicalize().ok().filter(|_| path.is_absolute())?;
        (prefix_of(path).is_some() && is_python(&real) && !files::folder_of(path).ends_with("shims"))
            .then(|| Self::at("python3", path.into()))
    }

    pub(super) fn at(name: &str, path: PathBuf) -> Self {
        let path = std::path::absolute(&path).unwrap_or(path);
        let real = path.canonicalize().unwrap_or(path.clone());
        let environment = prefix_of(&path).filter(|prefix| prefix.join("pyvenv.cfg").is_file());
        let base = environment.as_ref().and_then(|environment| {
            let settings = std::fs::read_to_string(environment.join("pyvenv.cfg")).ok()?;
            let home = settings.lines().find_map(|line| line.strip_prefix("home = "))?;
            prefix_of(&Path::new(home).join("python"))
        });
        let mut readable = vec![real.clone()];
        for prefix in [prefix_of(&real), environment, base].into_iter().flatten() {
            readable.extend(runtime_parts(&prefix));
        }
        // A tool that pip installed is a script, whose `#!` line names the Python that it needs.
        let start = std::fs::File::open(&real)
            .and_then(|file| Ok(std::io::BufReader::new(file).fill_buf()?.to_vec()));
        let python = start.ok().and_then(|start| Self::python_at(Path::new(&shebang(&start)?[0])));
        let packages =
            python.as_ref().map_or_else(|| UserPackages::of(name), |python| python.packages.clone());
        readable.extend(packages.readable.iter().cloned());
        readable.extend(python.into_iter().flat_map(|python| python.readable));
        // Conda's packages reach into each other, and keep compilers in folders named for their target.
        if let Some(conda) = real.ancestors().find(|folder| folder.join("conda-meta").is_dir()) {
            let children = files::children(conda).unwrap_or_default().into_iter();
            readable.extend(runtime_parts(conda));
            readable.extend(children.filter(|child| files::name_of(child).contains("-linux-")));
        }
        readable.dedup();
        Self { name: name.into(), path, readable, packages }
    }

    /// Where it is installed, to which a language's relative `reads` are relative.
    pub fn prefix(&self) -> Option<PathBuf> {
        prefix_of(&self.path.canonicalize().ok()?)
    }

    pub fn lend_to(&self, command: &mut Command) {
        let folder = files::folder_of(&self.path);
        let is_searched = SYSTEM_PATH.iter().any(|system| folder == Path::new(system))
            || command.search_path.iter().any(|searched| searched == folder);
        self.packages.lend_to(command);
        // npm stops at settings that it may not read, and the machine's may hold a token.
        let is_npm = matches!(self.name.as_str(), "npm" | "npx");
        command.env.extend(is_npm.then(|| ("npm_config_globalconfig".into(), "/dev/null".into())));
        if !is_searched {
            command.search_path.push(folder.into());
        }
        let new: Vec<_> =
            self.readable.iter().filter(|path| !command.readable.contains(path)).cloned().collect();
        command.readable.extend(new);
    }

    /// A command that starts this tool.
    pub fn command(&self) -> Command {
        let mut command = Command::default().with_args([&self.path]);
        self.lend_to(&mut command);
        command
    }

    /// Changes when the tool is upgraded or another is chosen.
    pub fn fingerprint(&self) -> String {
        let real = self.path.canonicalize().unwrap_or_default();
        let (size, changed) = real.metadata().map_or((0, 0), |file| (file.len(), file.mtime()));
        format!("{} {} {size} {changed}", self.path.display(), real.display())
    }

    /// Whether programs need `folder` to run at all, so that it cannot be hidden from them.
    pub fn is_system_folder(folder: &Path) -> bool {
        let name = files::name_of(folder);
        RUNTIME_PARTS.contains(&name.as_str()) || matches!(name.as_str(), "" | "usr" | "local" | "sbin")
    }
}

fn runtime_parts(prefix: &Path) -> Vec<PathBuf> {
    if ["/", "/usr", "/usr/local"].iter().any(|system| prefix == Path::new(system)) {
        return Vec::new();
    }
    let is_home = prefix.ends_with(".local") || std::env::home_dir().is_some_and(|home| home == prefix);
    let parts = if is_home { &RUNTIME_PARTS[..PARTS_OF_A_HOME] } else { &RUNTIME_PARTS };
    parts.iter().map(|part| prefix.join(part)).filter(|part| part.exists()).collect()
}

fn ask(tool: &Path, arguments: &[&str]) -> Option<PathBuf> {
    // From `/`, because a file in a student's folder can tell a version manager what to run.
    let mut command = std::process::Command::new(tool);
    let output = command.args(arguments).current_dir("/").stdin(Stdio::null()).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim_end().into())
}
