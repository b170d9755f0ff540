//! The plain lexer, for a language with no grammar: it knows comments, strings and words.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

/// A mark alone, such as `#` or `"`, holds within a line. Two with a space, such as `/* */`, may span lines.
#[derive(Debug, Clone, PartialEq, Hash, Serialize, Deserialize)]
pub struct Lexer {
    pub comments: Vec<String>,
    pub quotes: Vec<String>,
    pub keywords: BTreeSet<String>,
    pub ignore_case: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Piece {
    Comment,
    /// A string or a number.
    Literal,
    Word,
    Sign,
}

#[derive(Clone, Copy)]
pub struct Lexeme<'a> {
    pub piece: Piece,
    pub text: &'a str,
    pub line: usize,
    pub offset: usize,
}

impl Lexer {
    pub fn tokens<'a>(&self, source: &'a str) -> Vec<Lexeme<'a>> {
        let (mut tokens, mut offset, mut line) = (Vec::new(), 0, 1);
        while let Some(first) = source[offset..].chars().next() {
            let (before, rest) = source.split_at(offset);
            let (piece, length) = self.piece_at(before, rest, first);
            let text = &rest[..length];
            if !first.is_whitespace() {
                tokens.push(Lexeme { piece, text, line, offset });
            }
            line += text.matches('\n').count();
            offset += length;
        }
        tokens
    }

    /// `source` with spaces in place of its comments, so that offsets hold.
    pub fn without_comments(&self, source: &str) -> String {
        let mut code = source.to_owned();
        for comment in self.tokens(source).iter().filter(|token| token.piece == Piece::Comment) {
            let blank = comment.text.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' });
            let span = comment.offset..comment.offset + comment.text.len();
            code.replace_range(span, &blank.collect::<String>());
        }
        code
    }

    fn piece_at(&self, before: &str, rest: &str, first: char) -> (Piece, usize) {
        // In a shell, `$#` and `${#name}` are values.
        let may_be_comment = !before.ends_with('$') && !before.ends_with("${");
        if let Some((open, close)) = opened_by(&self.comments, rest).filter(|_| may_be_comment) {
            let end = rest[open.len()..].find(close.unwrap_or("\n"));
            let length = end.map_or(rest.len(), |end| open.len() + end + close.map_or(0, str::len));
            return (Piece::Comment, length);
        }
        if let Some(length) = opened_by(&self.quotes, rest).and_then(|marks| string_length(rest, marks)) {
            return (Piece::Literal, length);
        }
        let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
        match rest.find(|c| !is_in_word(c)).unwrap_or(rest.len()) {
            0 => (Piece::Sign, first.len_utf8()),
            length if first.is_ascii_digit() => (Piece::Literal, length),
            length => (Piece::Word, length),
        }
    }
}

/// The longest of `marks` that `text` starts with, and its closing mark if it has one.
fn opened_by<'m>(marks: &'m [String], text: &str) -> Option<(&'m str, Option<&'m str>)> {
    let pairs = marks.iter().map(|mark| mark.split_once(' ').map_or((&**mark, None), |(a, b)| (a, Some(b))));
    pairs.filter(|(open, _)| !open.is_empty() && text.starts_with(open)).max_by_key(|(open, _)| open.len())
}

/// `None` if it is never closed: then the mark was an apostrophe or a prime.
fn string_length(text: &str, (open, close): (&str, Option<&str>)) -> Option<usize> {
    /// Looking further for each unclosed mark would take quadratic time.
    const LONGEST: usize = 8192;
    let mut characters = text.char_indices().skip(open.chars().count()).take(LONGEST);
    let closing = close.unwrap_or(open);
    loop {
        match characters.next()? {
            (at, _) if text[at..].starts_with(closing) => return Some(at + closing.len()),
            (_, '\\') => drop(characters.next()),
            (_, '\n') if close.is_none() => return None,
            _ => {}
        }
    }
}
