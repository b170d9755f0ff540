//! Lists the files of the bundled course, and of the example course that `init` copies from.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=cases");
    let root = env::current_dir()?.join("cases");
    let folders = sorted_entries(&root)?;
    let mut listing = String::from("&[\n");
    for exercise in folders.iter().filter(|folder| is_bundled(folder)) {
        let case_prefix = format!("{}-", exercise.display());
        for folder in &folders {
            if folder == exercise || folder.to_string_lossy().starts_with(&case_prefix) {
                list(folder, &root, &mut listing)?;
            }
        }
    }
    listing.push(']');
    let out = env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("cargo did not set OUT_DIR"))?;
    fs::write(Path::new(&out).join("course.rs"), listing)?;

    println!("cargo::rerun-if-changed=docs/example-course");
    let (examples, mut listing) = (env::current_dir()?.join("docs/example-course"), String::from("&[\n"));
    list(&examples, &examples, &mut listing)?;
    fs::write(Path::new(&out).join("examples.rs"), listing + "]")
}

/// Binaries go to students, so a teacher's own exercises and hidden cases must stay out of them.
fn is_bundled(folder: &Path) -> bool {
    fs::read_to_string(folder.join("exercise.toml")).is_ok_and(|settings| {
        settings.contains("reference = \"builtin:")
            && !settings.lines().any(|line| line.trim_start().starts_with("hidden"))
    })
}

fn sorted_entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

fn list(path: &Path, root: &Path, listing: &mut String) -> io::Result<()> {
    if path.ends_with("__pycache__")
        || path.ends_with("compiled")
        || path.to_string_lossy().ends_with(".snap.new")
    {
        return Ok(());
    }
    if path.is_dir() {
        return sorted_entries(path)?.iter().try_for_each(|child| list(child, root, listing));
    }
    let relative = path.strip_prefix(root).map_err(io::Error::other)?;
    writeln!(listing, "({relative:?}, include_bytes!({path:?})),").map_err(io::Error::other)
}
