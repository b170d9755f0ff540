//! Syntax colour: from each grammar's own query, the plain lexer, or a few marks of Markdown.

use std::ops::Range;

use regex::regex;
use serde::Serialize;
use tree_sitter::{QueryCursor, StreamingIterator};

use super::grammar::Grammar;
use super::lexer::{Lexer, Piece};
use super::source::Syntax;

/// Matching takes longer the deeper a tree is, and no program that a person wrote is this deep.
const DEEPEST: u32 = 200;
const MATCHES_AT_ONCE: u32 = 256;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Colour {
    Plain,
    Note,
    String,
    Literal,
    Keyword,
    Type,
    Function,
    Heading,
}

/// Each line of `text`, in pieces of one colour. With no `syntax`, it is taken for Markdown or plain prose.
pub fn coloured_lines<'t>(text: &'t str, syntax: Option<&Syntax>) -> Vec<Vec<(Colour, &'t str)>> {
    let spans = match syntax {
        Some(Syntax::Grammar(grammar)) => by_grammar(*grammar, text).unwrap_or_default(),
        Some(Syntax::Plain(lexer)) => by_lexer(lexer, text),
        None => as_prose(text),
    };
    let mut colours = vec![Colour::Plain; text.len()];
    spans.into_iter().for_each(|(span, colour)| colours[span].fill(colour));
    let mut lines = Vec::new();
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        lines.push(pieces_of(line.trim_end_matches('\n'), &colours[start..]));
        start += line.len();
    }
    lines
}

fn pieces_of<'t>(line: &'t str, colours: &[Colour]) -> Vec<(Colour, &'t str)> {
    let (mut pieces, mut start) = (Vec::new(), 0);
    for end in line.char_indices().map(|(at, _)| at).skip(1).chain((!line.is_empty()).then_some(line.len())) {
        if end == line.len() || colours[end] != colours[start] {
            pieces.push((colours[start], &line[start..end]));
            start = end;
        }
    }
    pieces
}

fn by_grammar(grammar: Grammar, text: &str) -> Option<Vec<(Range<usize>, Colour)>> {
    let (query, tree, mut cursor) = (grammar.colour_query()?, grammar.parse(text)?, QueryCursor::new());
    cursor.set_match_limit(MATCHES_AT_ONCE);
    cursor.set_max_start_depth(Some(DEEPEST));
    let (mut matches, mut spans) = (cursor.matches(query, tree.root_node(), text.as_bytes()), Vec::new());
    while let Some(found) = matches.next() {
        for capture in found.captures() {
            let colour = match query.capture_names()[capture.index as usize].split('.').next() {
                Some("comment") => Colour::Note,
                Some("string") => Colour::String,
                Some("number" | "constant" | "escape") => Colour::Literal,
                Some("keyword") => Colour::Keyword,
                Some("type" | "constructor") => Colour::Type,
                Some("function") => Colour::Function,
                _ => continue,
            };
            spans.push((capture.node.byte_range(), colour));
        }
    }
    // Later spans paint over earlier ones: the inner over the outer, and a keyword over a call.
    spans.sort_by_key(|(span, colour)| (std::cmp::Reverse(span.len()), *colour == Colour::Keyword));
    Some(spans)
}

fn by_lexer(lexer: &Lexer, text: &str) -> Vec<(Range<usize>, Colour)> {
    let is_keyword = |word: &str| {
        lexer.keywords.contains(word) || (lexer.ignore_case && lexer.keywords.contains(&word.to_lowercase()))
    };
    let spans = lexer.tokens(text).into_iter().map(|token| {
        let colour = match token.piece {
            Piece::Comment => Colour::Note,
            Piece::Literal if token.text.starts_with(|c: char| c.is_ascii_digit()) => Colour::Literal,
            Piece::Literal => Colour::String,
            Piece::Word if is_keyword(token.text) => Colour::Keyword,
            Piece::Word | Piece::Sign => Colour::Plain,
        };
        (token.offset..token.offset + token.text.len(), colour)
    });
    spans.collect()
}

fn as_prose(text: &str) -> Vec<(Range<usize>, Colour)> {
    let marks =
        regex!(r"(?m)(^#{1,6} .*|\*\*[^*\n]+\*\*)|(^```(?s:.*?)^```|`[^`\n]+`)|(^ *(?:[-*>]|\d+\.) )");
    let colours = [Colour::Heading, Colour::String, Colour::Keyword];
    let span = |found: regex::Captures| {
        (1..).zip(colours).find_map(|(group, colour)| Some((found.get(group)?.range(), colour)))
    };
    marks.captures_iter(text).filter_map(span).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_grammar_colours_its_keywords_and_loses_no_text() {
        for (language, source, keyword) in [
            ("c", "int f() {\n\n return 'é'; /* a\nb */ }", "return"),
            ("cpp", "class A { int f() { return 1; } };", "class"),
            ("python", "def f():\n  return 'é'\n", "def"),
            ("racket", "(define (f x) \"é\")", "define"),
            ("java", "class A {}", "class"),
            ("rust", "fn f() {}", "fn"),
        ] {
            let syntax = Syntax::of(crate::Languages::shipped().get(language).unwrap());
            let lines = coloured_lines(source, Some(&syntax));
            assert!(lines.concat().contains(&(Colour::Keyword, keyword)), "{lines:?}");
            let joined = lines.iter().map(|pieces| pieces.iter().map(|(_, text)| *text).collect::<String>());
            assert_eq!(joined.collect::<Vec<_>>(), source.lines().collect::<Vec<_>>());
        }
    }
}
