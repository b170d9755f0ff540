//! Finding an exercise's statement.

use base::messages::Lang;
use engine::course::Exercise;

/// The names of those in Markdown that it has, the best for a reader of `lang` first.
pub fn names(exercise: &Exercise, lang: Lang) -> Vec<String> {
    let names = [format!("statement.{}.md", lang.code()), "statement.md".into(), "statement.pt.md".into()];
    names.into_iter().filter(|name| exercise.folder.join(name).is_file()).collect()
}
