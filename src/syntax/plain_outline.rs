//! The outline of a source with no grammar: its words, and what its language's patterns find.

use super::lexer::Piece;
use super::{Language, Mention, Outline};

const MOST_IMPORTS: usize = 200;

pub fn read(language: &Language, text: &str) -> Outline {
    let lexer = language.lexer();
    let words = lexer.tokens(text).into_iter().filter(|token| token.piece == Piece::Word);
    let code = lexer.without_comments(text);
    let starts: Vec<_> = language.starts.iter().flat_map(|pattern| pattern.find_in(&code)).collect();
    let imported = language.imports.iter().flat_map(|pattern| pattern.find_in(&code));
    let mut seen = std::collections::BTreeSet::new();
    let modules = imported
        .flat_map(|list| list.as_str().split(','))
        .filter(|module| seen.insert(*module))
        .take(MOST_IMPORTS);
    let mentions = words.map(|word| Mention { name: word.text.into(), line: word.line, offset: word.offset });
    Outline {
        mentions: mentions.collect(),
        imports: modules.flat_map(|module| places_of(module.trim(), language)).collect(),
        starts: language.starts.is_none() || !starts.is_empty(),
        mains: starts.iter().filter(|found| found.as_str() == "main").map(regex::Match::range).collect(),
        ..Outline::default()
    }
}

/// A module is named by its path, with or without the extension, or with dots for slashes.
fn places_of(module: &str, language: &Language) -> Vec<String> {
    if language.whole_folder {
        return vec![format!("{module}/")];
    }
    let stem = if module.contains('/') { module.into() } else { module.replace('.', "/") };
    let uncapitalised = || stem.split_at_checked(1).map(|(first, rest)| first.to_lowercase() + rest);
    let stems = [
        Some(stem.clone()),
        language.ignore_case.then(|| stem.to_lowercase()),
        language.capitalised_modules.then(uncapitalised).flatten(),
    ];
    let stems = stems.iter().flatten();
    let with_extensions =
        stems.flat_map(|stem| language.extensions.iter().map(move |end| format!("{stem}.{end}")));
    with_extensions.chain(language.has_extension(module).then(|| module.into())).collect()
}
