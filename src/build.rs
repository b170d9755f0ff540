//! Copies the bundled course, and the example course that `init` starts from, into the binary.
//!
//! Cargo is not told to watch `cases/`, so that adding or editing a case compiles nothing. A clone grades from that
//! folder itself. The copy serves where there is none, and is renewed whenever the source changes.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rerun-if-changed=docs/example-course");
    // `make dist` sets it anew each time.
    println!("cargo::rerun-if-env-changed=GABARITO_BUNDLED_AT");

    let (cases, examples) = (Path::new("cases"), Path::new("docs/example-course"));
    write_listing("course.rs", cases, &bundled_folders(cases)?)?;
    write_listing("examples.rs", examples, &sorted_entries(examples)?)
}

/// A teacher may have removed the folder, or be halfway through adding a case to it.
fn bundled_folders(cases: &Path) -> io::Result<Vec<PathBuf>> {
    let may_be_bundled = cases.is_dir() && !hides_cases(&cases.join("course.toml"));
    let folders = if may_be_bundled { sorted_entries(cases)? } else { Vec::new() };
    let mut bundled = Vec::new();
    for exercise in folders.iter().filter(|folder| is_bundled(folder)) {
        let prefix = format!("{}-", exercise.display());
        let is_its_case = |folder: &&PathBuf| {
            folder.to_string_lossy().starts_with(&prefix) && folder.join("expected.snap").is_file()
        };
        bundled.extend([exercise].into_iter().chain(folders.iter().filter(is_its_case)).cloned());
    }
    Ok(bundled)
}

/// Binaries go to students, so a teacher's own exercises and hidden cases must stay out of them.
fn is_bundled(folder: &Path) -> bool {
    let settings = folder.join("exercise.toml");
    fs::read_to_string(&settings).is_ok_and(|text| text.contains("reference = \"builtin:"))
        && !hides_cases(&settings)
}

fn hides_cases(settings: &Path) -> bool {
    fs::read_to_string(settings)
        .is_ok_and(|text| text.lines().any(|line| line.trim_start().starts_with("hidden")))
}

fn sorted_entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

/// Each file's bytes are written out, since Cargo would watch a file that `include_bytes!` names.
fn write_listing(name: &str, root: &Path, paths: &[PathBuf]) -> io::Result<()> {
    let mut listing = String::from("&[\n");
    paths.iter().try_for_each(|path| list(path, root, &mut listing))?;
    let out = env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("cargo did not set OUT_DIR"))?;
    fs::write(Path::new(&out).join(name), listing + "]")
}

fn list(path: &Path, root: &Path, listing: &mut String) -> io::Result<()> {
    if path.ends_with("__pycache__")
        || path.ends_with("compiled")
        || path.to_string_lossy().contains(".snap.new")
    {
        return Ok(());
    }
    if path.is_dir() {
        return sorted_entries(path)?.iter().try_for_each(|child| list(child, root, listing));
    }
    let relative = path.strip_prefix(root).map_err(io::Error::other)?;
    writeln!(listing, "({relative:?}, b\"{}\"),", fs::read(path)?.escape_ascii()).map_err(io::Error::other)
}
