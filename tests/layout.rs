//! Holds the imports against the one-way order that `src/lib.rs` lists.

use std::fs;

use regex::Regex;

#[test]
fn a_module_imports_only_from_those_above_it() {
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/src");
    let listing = fs::read_to_string(format!("{source}/lib.rs")).unwrap();
    let blocks: Vec<_> =
        listing.split("\n\n").filter(|block| block.contains("\nmod ") || block.starts_with("mod ")).collect();
    let level = |module: &str| blocks.iter().position(|block| block.contains(&format!("mod {module};")));
    let import = Regex::new(r"crate::(?:\{([^}]*)\}|(\w+))").unwrap();
    let mut checked = 0;
    for entry in walkdir::WalkDir::new(source).into_iter().flatten() {
        let path = entry.path().strip_prefix(source).unwrap().to_str().unwrap();
        let module = path.split(['/', '.']).next().unwrap();
        let Some(own_level) = level(module).filter(|_| path.ends_with(".rs")) else { continue };
        for found in import.captures_iter(&fs::read_to_string(entry.path()).unwrap()) {
            for imported in found.get(1).or(found.get(2)).unwrap().as_str().split(',').map(str::trim) {
                let is_above = level(imported).is_some_and(|level| level < own_level || level == 0);
                assert!(imported == module || is_above, "{path} imports {imported}");
                checked += 1;
            }
        }
    }
    assert!(checked > 100);
}
