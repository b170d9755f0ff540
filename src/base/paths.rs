//! Paths inside a hand-in: relative, with `/` between their parts, and `""` for the top.

use relative_path::RelativePath;

/// `path` without `.` and `..`; `None` if it leads out of the top.
pub fn contained(path: &str) -> Option<String> {
    if path.starts_with('/') || path.get(1..3) == Some(":/") || path.contains('\0') {
        return None;
    }
    let plain = RelativePath::new(path).normalize();
    (!plain.starts_with("..")).then(|| plain.into_string())
}

pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub fn name_of(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

pub fn join(folder: &str, path: &str) -> String {
    if folder.is_empty() || path.starts_with('/') { path.into() } else { format!("{folder}/{path}") }
}

/// `target` as seen from the folder of `file`.
pub fn beside(file: &str, target: &str) -> String {
    join(folder_of(file), target)
}

/// `folder`, and each one above it up to the top.
pub fn upwards(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| (!folder.is_empty()).then(|| folder_of(folder)))
}

/// Its name, and each longer ending up to its whole path.
pub fn endings(path: &str) -> impl Iterator<Item = &str> {
    upwards(folder_of(path)).map(|folder| path[folder.len()..].trim_start_matches('/'))
}

pub fn is_inside(path: &str, folder: &str) -> bool {
    folder.is_empty() || path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
}

/// What comes before `ending`, when the path ends with those parts in any letter case.
pub fn before<'a>(path: &'a str, ending: &str) -> Option<&'a str> {
    let above = upwards(path).nth(ending.split('/').count())?;
    path[above.len()..].trim_start_matches('/').eq_ignore_ascii_case(ending).then_some(above)
}

/// The way from `folder` to `path`.
pub fn relative(path: &str, folder: &str) -> String {
    RelativePath::new(folder).relative(folder_of(path)).join(name_of(path)).into_string()
}

/// How many folders up, and then down, `path` lies from `folder`.
pub fn distance(path: &str, folder: &str) -> (usize, usize) {
    let way = relative(path, folder);
    let up = way.split('/').take_while(|part| *part == "..").count();
    (up, way.matches('/').count() - up)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ways_between_folders() {
        assert_eq!(relative("lab1/queue.c", "lab2/src"), "../../lab1/queue.c");
        assert_eq!(relative("lab/a.c", "lab"), "a.c");
        assert_eq!(relative("lab2/a.c", "lab"), "../lab2/a.c");
        assert_eq!(relative("lab", "lab/src"), "../../lab");
        assert_eq!(contained("./a//b/../..c/"), Some("a/..c".into()));
        assert_eq!(contained("a/.."), Some("".into()));
        assert_eq!(contained("a/../../a/b"), None);
        assert_eq!(distance("lab/util/a.c", "lab/src"), (1, 1));
        assert_eq!(before("ana/src/Prog.c", "src/prog.c"), Some("ana"));
        assert_eq!(before("prog.c", "prog.c"), Some(""));
        assert_eq!(before("myprog.c", "prog.c"), None);
        assert_eq!(before("prog.c", "src/prog.c"), None);
    }
}
