//! Where in a student's folder an assignment lies, when they have not called it as they were told.

use itertools::Itertools;
use regex::regex;

use base::{files, paths, text};
use engine::course::Exercise;
use engine::handin::{archive, spelling};

const MOST_PLACES: usize = 6;

/// A file or a folder that may be the assignment.
pub struct OtherPlace {
    pub path: String,
    /// Its name holds the assignment's, as `lab2-sum` does `lab2`.
    pub bears_the_name: bool,
}

/// Students write `Tarefa 6` for `tarefa06`.
pub fn as_spelt_among<'a>(mut names: impl Iterator<Item = &'a str> + Clone, wanted: &str) -> Option<&'a str> {
    let spelt = spelling(wanted);
    names.clone().find(|name| *name == wanted).or_else(|| names.find(|name| spelling(name) == spelt))
}

/// Its runs of letters, and its numbers.
fn words(name: &str) -> Vec<String> {
    let word =
        |found: regex::Match| found.as_str().parse::<u64>().map_or(found.as_str().into(), |n| n.to_string());
    regex!(r"\p{Alphabetic}+|[0-9]+").find_iter(&text::slug(name)).map(word).collect()
}

fn first_number(name: &str) -> Option<u64> {
    spelling(name).1.first().copied()
}

fn holds(name: &str, wanted: &str) -> bool {
    let wanted = words(wanted);
    !wanted.is_empty() && words(name).windows(wanted.len()).any(|run| run == wanted)
}

/// The likeliest first. `all` are the paths of the student's files, and `steps` lead to where the work should be.
pub fn other_places(all: &[String], steps: &[String], exercise: &Exercise) -> Vec<OtherPlace> {
    let is_code = |path: &str| exercise.languages.of_name(path).is_some() || archive::stem(path).is_some();
    let Some(step) = steps.iter().rfind(|step| first_number(step).is_some()).or(steps.last()) else {
        return Vec::new();
    };
    let name = if is_code(step) { files::stem_of(step) } else { step.clone() };
    let number = first_number(&name);
    let is_anothers =
        |path: &str| path.split('/').filter_map(first_number).next().is_some_and(|own| Some(own) != number);
    let hints =
        |part: &str| (number.is_some() && first_number(part) == number) || holds(part, &exercise.name);
    let declared = exercise.programs.iter().filter_map(|program| program.sources.first()).collect_vec();
    let sources = all.iter().filter(|path| is_code(path)).collect_vec();
    let has_other_work = sources.iter().any(|path| is_anothers(path));
    let place_of = |path: &&String| {
        let outermost = |fits: &dyn Fn(&str) -> bool| {
            paths::upwards(path).filter(|place| fits(paths::name_of(place))).last().map(String::from)
        };
        if let Some(path) = outermost(&|part| holds(part, &name)) {
            return Some(OtherPlace { path, bears_the_name: true });
        }
        let is_declared = declared.iter().any(|source| paths::before(path, source).is_some());
        let by_its_file = || match paths::folder_of(path) {
            "" if has_other_work => Some(path.to_string()),
            folder => (is_declared || folder.is_empty()).then(|| folder.into()),
        };
        let path = outermost(&hints).or_else(by_its_file).filter(|_| !is_anothers(path))?;
        Some(OtherPlace { path, bears_the_name: false })
    };
    let asked = steps.join("/");
    let places = sources.iter().filter_map(place_of).filter(|place| place.path != asked);
    let places = places.sorted_by_key(|place| (!place.bears_the_name, place.path.clone()));
    places.dedup_by(|one, other| one.path == other.path).take(MOST_PLACES).collect()
}
