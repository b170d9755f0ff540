//! What editors and tools leave in a teacher's folders. It may hold a solution or a password, so no kit has it.

use std::path::{Path, PathBuf};

use regex::{Regex, regex};

use super::bundle::Bundle;
use base::{files, text};
use engine::course::{DEFAULT_FOLDER, Exercise, FILES_FOLDER};
use engine::handin::File;

/// The dot files that are meant for students.
const SHARED_SETTINGS: [&str; 11] = [
    ".gitignore",
    ".gitattributes",
    ".gitkeep",
    ".editorconfig",
    ".clang-format",
    ".clang-tidy",
    ".flake8",
    ".pylintrc",
    ".devcontainer",
    ".classpath",
    ".project",
];

/// Takes them out of `kit`, and says so. `own` are the files that the kit itself wrote.
pub fn remove(kit: &mut Bundle, own: &[PathBuf], exercises: &[Exercise]) {
    let is_left_over = |path: &Path, file: &File| {
        // A case may well be about a dot file or a backup.
        if is_file_of_case(path, exercises) {
            return is_of_editor(&files::name_of(path));
        }
        let mut parts = path.iter().map(|part| part.to_string_lossy());
        let is_stray_part = |part: &str| is_of_editor(part) || (looks_private(part) && !is_named(kit, part));
        parts.any(|part| is_stray_part(&part)) || is_built_solution(path, file, exercises)
    };
    let strays = kit.files.iter().filter(|(path, file)| !own.contains(path) && is_left_over(path, file));
    let strays: Vec<_> = strays.map(|(path, _)| path.clone()).collect();
    for path in &strays {
        kit.files.remove(path);
        // The settings may name a folder that held nothing else.
        let folder = files::folder_of(path);
        let is_named_folder = path.starts_with(DEFAULT_FOLDER) && folder.components().count() <= 3;
        if is_named_folder && !kit.files.keys().any(|other| other.starts_with(folder)) {
            kit.add(folder.join(".gitkeep"), "");
        }
    }
    if !strays.is_empty() {
        let names = text::listed(strays.iter().map(|path| path.to_string_lossy().into_owned()));
        kit.warnings.push(format!("left out, as backups, private files or products of a build: {names}"));
    }
}

fn is_file_of_case(path: &Path, exercises: &[Exercise]) -> bool {
    let mut cases = exercises.iter().flat_map(|exercise| &exercise.cases);
    path.starts_with(DEFAULT_FOLDER)
        && cases.any(|case| path.starts_with(Path::new(DEFAULT_FOLDER).join(&case.name).join(FILES_FOLDER)))
}

fn is_of_editor(name: &str) -> bool {
    regex!(r"~$|^#.*#$|^\.#|^\._|^\..*\.sw[a-p]$|\.kate-swp$").is_match(name)
}

fn looks_private(name: &str) -> bool {
    let leftover = regex!(
        r"(?ix) \.(?:bak|bkp|backup|orig|old|rej|save|tmp|sw[op]|new|pyc|pyo|zo|gch)(?:\.\w+)?$
        | (?:\ copy|\ c[oó]pia|[\ _-](?:bak|backup|old))(?:\ \d+)?(?:\.\w+)?$ | \ \((?:\d+|.*cop.*)\)(?:\.\w+)?$
        | ^(?:compiled|node_modules|venv|thumbs\.db|desktop\.ini|backups?)$"
    );
    (name.starts_with('.') && !SHARED_SETTINGS.contains(&name)) || leftover.is_match(name)
}

/// Whether a setting, a script or a statement names it, so that it is needed. What `.gitignore` names is not.
fn is_named(kit: &Bundle, name: &str) -> bool {
    let name = regex::escape(name);
    let Ok(whole_word) = Regex::new(&format!(r#"(?m)(?:^|[\s"'`/=<]){name}(?:$|[\s"'`/;>)])"#)) else {
        return false;
    };
    let may_name = |path: &Path| !path.iter().any(|part| looks_private(&part.to_string_lossy()));
    let readers = kit.files.iter().filter(|(path, file)| {
        file.is_text() && may_name(path) && !files::name_of(path).starts_with('.') && !is_makefile(path)
    });
    readers.into_iter().any(|(_, file)| whole_word.is_match(&text::clean(&file.bytes)))
}

/// Its `clean` names what is not needed.
fn is_makefile(path: &Path) -> bool {
    files::name_of(path).eq_ignore_ascii_case("makefile")
}

/// A binary that is named after what students write, or after the reference.
fn is_built_solution(path: &Path, file: &File, exercises: &[Exercise]) -> bool {
    let stem = files::stem_of(path);
    let stem = stem.split('$').next().unwrap_or_default();
    let programs = || exercises.iter().flat_map(|exercise| &exercise.programs);
    let sources = programs().flat_map(|program| &program.sources).map(files::stem_of);
    let references = programs().filter_map(|program| program.reference_path());
    let mut names = sources.chain(references.map(files::stem_of)).chain(["a".into()]);
    let is_needed = exercises.iter().any(|exercise| {
        let is_in_course = |named: &PathBuf| named.is_file() && files::name_of(named) == files::name_of(path);
        path.starts_with(DEFAULT_FOLDER) && exercise.named_paths().iter().any(is_in_course)
    });
    file.is_machine_code() && !is_needed && names.any(|name| name == stem)
}
