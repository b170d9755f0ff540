//! Names this build by its source, since two commits of one version may give different marks.

use walkdir::{DirEntry, WalkDir};

/// Not what editors and interpreters leave.
fn is_source(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_left = name.starts_with('.') || name.ends_with('~') || name == "__pycache__" || name == "compiled";
    entry.depth() == 0 || !is_left
}

fn main() -> std::io::Result<()> {
    let mut hasher = blake3::Hasher::new();
    // The crates that grade, and what a server and a worker say to each other.
    for folder in ["../base", "../sandbox", "../syntax", "../builtin", "../engine", "../gradebook", "workers"]
    {
        println!("cargo::rerun-if-changed={folder}");
        for entry in WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_source) {
            let entry = entry?;
            // Packaging rewrites a manifest.
            if entry.file_type().is_file() && entry.file_name() != "Cargo.toml" {
                hasher.update(&std::fs::read(entry.path())?);
            }
        }
    }
    println!("cargo::rustc-env=GABARITO_SOURCE={}", &hasher.finalize().to_hex()[..12]);
    Ok(())
}
