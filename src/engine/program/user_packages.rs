//! The packages that the teacher installed for their own user. A run has another home and none of their variables, so
//! it is told where those are.

use std::path::{Path, PathBuf};

use base::files;
use itertools::Itertools;
use sandbox::Command;
use walkdir::WalkDir;

/// Where one runtime looks for packages.
struct Search {
    /// The starts of its tools' names.
    tools: &'static [&'static str],
    /// The teacher's lists of places.
    from: &'static [&'static str],
    /// The usual places, from the home folder. A `*` is any version.
    at_home: &'static [&'static str],
    /// The list that a run is given.
    to: &'static str,
}

const C_COMPILERS: &[&str] = &["gcc", "g++", "cc", "c++", "clang"];
#[rustfmt::skip]
const SEARCHES: [Search; 11] = [
    Search { tools: &["python", "pytest"], from: &["PYTHONPATH"], at_home: &[], to: "PYTHONPATH" },
    Search { tools: &["node", "npm", "npx"], from: &["NODE_PATH"], at_home: &[".node_modules", ".node_libraries"], to: "NODE_PATH" },
    Search { tools: &["ruby"], from: &["GEM_HOME", "GEM_PATH"], at_home: &[".gem/ruby/*", ".local/share/gem/ruby/*"], to: "GEM_PATH" },
    Search { tools: &["perl"], from: &["PERL5LIB"], at_home: &["perl5/lib/perl5"], to: "PERL5LIB" },
    Search { tools: &["java"], from: &["CLASSPATH"], at_home: &[], to: "CLASSPATH" },
    Search { tools: &["Rscript"], from: &["R_LIBS", "R_LIBS_USER"], at_home: &["R/*/*"], to: "R_LIBS" },
    Search { tools: C_COMPILERS, from: &["CPATH"], at_home: &[], to: "CPATH" },
    Search { tools: C_COMPILERS, from: &["C_INCLUDE_PATH"], at_home: &[], to: "C_INCLUDE_PATH" },
    Search { tools: C_COMPILERS, from: &["CPLUS_INCLUDE_PATH"], at_home: &[], to: "CPLUS_INCLUDE_PATH" },
    Search { tools: C_COMPILERS, from: &["LIBRARY_PATH"], at_home: &[], to: "LIBRARY_PATH" },
    // The linker writes these into the program, which then needs no variable.
    Search { tools: C_COMPILERS, from: &["LIBRARY_PATH"], at_home: &[], to: "LD_RUN_PATH" },
];

/// Such a list may also name a folder of the teacher's own work, which may hold solutions. So only these are taken.
const PACKAGE_FOLDERS: [&str; 9] =
    ["site-packages", "dist-packages", "node_modules", "perl5", "gems", "include", "lib", "lib64", "library"];

#[derive(Debug, Clone, Default, Hash)]
pub struct UserPackages {
    pub readable: Vec<PathBuf>,
    variables: Vec<(String, String)>,
    paths: Vec<(&'static str, String)>,
}

impl UserPackages {
    pub fn of(tool: &str) -> Self {
        let (mut found, home) = (Self::default(), std::env::home_dir().unwrap_or("/".into()));
        let is_one_of = |starts: &[&str]| starts.iter().any(|start| tool.starts_with(start));
        let base = |variable, usual: &str| std::env::var_os(variable).map_or(home.join(usual), PathBuf::from);
        if is_one_of(&["python", "pytest"]) {
            found.add_base("PYTHONUSERBASE", base("PYTHONUSERBASE", ".local"), "lib*/python*/site-packages");
        }
        if is_one_of(&["racket", "raco"]) {
            let usual = if home.join(".racket").is_dir() { ".racket" } else { ".local/share/racket" };
            for inner in ["*/pkgs", "*/collects", "*/links.rktd"] {
                found.add_base("PLTADDONDIR", base("PLTADDONDIR", usual), inner);
            }
        }
        for search in SEARCHES.iter().filter(|search| is_one_of(search.tools)) {
            let lists: Vec<_> = search.from.iter().filter_map(std::env::var_os).collect();
            let listed = lists.iter().flat_map(std::env::split_paths).flat_map(packages_at);
            let usual = search.at_home.iter().flat_map(|pattern| matching(&home, pattern));
            for place in listed.chain(usual).unique() {
                found.paths.push((search.to, place.to_string_lossy().into()));
                found.readable.push(place);
            }
        }
        // An empty last entry stands for the system's gems.
        if found.paths.iter().any(|(variable, _)| *variable == "GEM_PATH") {
            found.paths.push(("GEM_PATH", String::new()));
        }
        found
    }

    /// For a runtime that finds them `inner`, under one folder that holds other things too.
    fn add_base(&mut self, variable: &str, base: PathBuf, inner: &str) {
        let places = matching(&base, inner);
        if base.is_absolute() && !places.is_empty() {
            self.readable.extend(places);
            self.variables.push((variable.into(), base.to_string_lossy().into()));
        }
    }

    pub fn lend_to(&self, command: &mut Command) {
        command.env.extend(self.variables.iter().cloned());
        let new: Vec<_> =
            self.paths.iter().filter(|path| !command.package_paths.contains(path)).cloned().collect();
        command.package_paths.extend(new);
    }
}

/// What one entry of a list names, if that is plainly installed packages.
fn packages_at(place: PathBuf) -> Vec<PathBuf> {
    let name = files::name_of(&place);
    let has = |pattern| !matching(&place, pattern).is_empty();
    match name.as_str() {
        _ if !place.is_absolute() => Vec::new(),
        "*" => matching(files::folder_of(&place), "*.jar"),
        _ if !place.exists() => Vec::new(),
        name if name.ends_with(".jar") || PACKAGE_FOLDERS.contains(&name) => vec![place],
        _ if has("*.dist-info") || has("specifications") => vec![place],
        _ => Vec::new(),
    }
}

pub(super) fn matching(folder: &Path, pattern: &str) -> Vec<PathBuf> {
    let parts: Vec<_> = pattern.split('/').collect();
    let fits = |entry: &walkdir::DirEntry| {
        let (name, part) = (entry.file_name().to_string_lossy(), parts[entry.depth().saturating_sub(1)]);
        let has_ends = |(start, end)| name.starts_with(start) && name.ends_with(end);
        entry.depth() == 0 || part.split_once('*').map_or(name == part, has_ends)
    };
    let walk = WalkDir::new(folder).max_depth(parts.len()).follow_links(true).into_iter().filter_entry(fits);
    walk.flatten()
        .filter(|entry| entry.depth() == parts.len())
        .map(|entry| entry.into_path())
        .sorted()
        .collect()
}
