//! A source file, and what has been read of it.

use std::sync::Arc;

use regex::regex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tree_sitter::Tree;

use super::grammar::{self, Grammar};
use super::lexer::Lexer;
use super::{Definition, DefinitionKind, Language, Outline, plain_outline, tree_outline};
use base::notebook::{self, Notebook};
use base::{encoding, text};

/// Of a notebook, only the code counts.
pub const LARGEST_SOURCE: u64 = base::files::MIB;

const WORDS_FOR_TEST: [&str; 9] =
    ["test", "tests", "tester", "testing", "teste", "testes", "testa", "testar", "testador"];

/// As much of a language as it takes to cut its source into tokens.
#[derive(Debug, Clone, PartialEq, Hash, Serialize, Deserialize)]
pub enum Syntax {
    Grammar(Grammar),
    Plain(Lexer),
}

/// Decoded to UTF-8 with LF line ends.
#[derive(Debug, Clone, PartialEq, Hash, Serialize, Deserialize)]
pub struct Source {
    pub path: String,
    pub syntax: Syntax,
    pub text: String,
}

#[derive(Clone, Hash)]
pub struct Unit {
    pub source: Source,
    pub language: Arc<Language>,
    /// Empty when the source cannot be read.
    pub outline: Outline,
    pub is_readable: bool,
}

impl Syntax {
    pub fn of(language: &Language) -> Self {
        language.grammar.map_or_else(|| Self::Plain(language.lexer()), Self::Grammar)
    }

    /// `None` if the language has no grammar, or the text is too tangled.
    pub fn tree_of(&self, text: &str) -> Option<Tree> {
        let &Self::Grammar(grammar) = self else { return None };
        grammar.parse(text)
    }

    /// The tree of `text`, and this grammar's part of `tables`, a shipped file shaped like `shipped/grammars.toml`.
    pub fn parse_with<T: DeserializeOwned>(&self, text: &str, tables: &str) -> Option<(Tree, T)> {
        let &Self::Grammar(grammar) = self else { return None };
        Some((grammar.parse(text)?, grammar::table_of(Some(grammar), tables)))
    }
}

impl Source {
    pub fn new(path: &str, language: &Language, bytes: &[u8]) -> Self {
        if language.has_notebooks()
            && let Some(text) = script_in(bytes)
        {
            return Self { path: path.into(), syntax: Syntax::of(language), text };
        }
        let coding = || regex!(r"\A((?:.*\n)?[ \t]*#.*coding[:=][ \t]*)([\w.-]+)");
        // DOS editors end a file with Ctrl-Z.
        let mut text = text::clean(bytes).trim_end_matches('\x1a').to_owned();
        if text.contains("coding")
            && let Some(stated) = coding().captures(&text)
        {
            let decoded = encoding::decode_as_stated(bytes, &stated[2]);
            // The text is UTF-8 now, whatever it says of itself.
            text = coding().replace(&text::clean(decoded.as_bytes()), "${1}utf-8").into_owned();
        }
        Self { path: path.into(), syntax: Syntax::of(language), text }
    }

    /// DrRacket saves a file so when it holds a comment box or an image.
    pub fn is_in_editor_format(&self) -> bool {
        self.text.starts_with("#reader(lib\"read.ss\"\"wxme\")") || self.text.starts_with("WXME01")
    }
}

/// `None` unless `bytes` are a notebook that can be run.
pub(crate) fn script_in(bytes: &[u8]) -> Option<String> {
    let read = notebook::may_be_one(bytes).then(|| Notebook::of_sources("", bytes).ok())??;
    let script = read.other_language().is_none().then(|| read.script());
    script.filter(|script| script.len() as u64 <= LARGEST_SOURCE)
}

impl Unit {
    pub fn new(path: &str, language: &Arc<Language>, bytes: &[u8]) -> Self {
        let source = Source::new(path, language, bytes);
        let outline = match language.grammar {
            Some(grammar) => {
                language.parses.get("outline", (grammar, path, &*source.text), |(grammar, path, text)| {
                    tree_outline::read(grammar, path, text)
                })
            }
            None => Some(plain_outline::read(language, &source.text)),
        };
        let is_readable = outline.is_some() && language.is_readable() && !source.is_in_editor_format();
        Self { source, language: language.clone(), outline: outline.unwrap_or_default(), is_readable }
    }

    pub fn path(&self) -> &str {
        &self.source.path
    }

    /// Its text is then the notebook's script.
    pub fn is_notebook(&self) -> bool {
        self.language.has_notebooks() && notebook::is_script(&self.source.text)
    }

    pub fn is_header(&self) -> bool {
        self.language.is_header(self.path()) || base::files::extension_of(self.path()) == "h"
    }

    /// Whether it holds nothing but comments and white space.
    pub fn is_blank(&self) -> bool {
        self.outline.mentions.is_empty() && self.outline.definitions.is_empty() && self.code().is_empty()
    }

    /// Whether the two differ only in comments and blank lines.
    pub fn has_same_code_as(&self, other: &Self) -> bool {
        let (own, others) = (self.outline.mentions.iter(), other.outline.mentions.iter());
        own.map(|mention| &mention.name).eq(others.map(|mention| &mention.name))
            && self.code() == other.code()
    }

    /// Its lines without comments, and without those that are then blank.
    fn code(&self) -> Vec<String> {
        let text = &self.source.text;
        let code = match &self.source.syntax {
            Syntax::Grammar(grammar) => {
                let code = self.language.parses.get("code", (*grammar, &**text), without_comments);
                code.unwrap_or_else(|| text.clone())
            }
            Syntax::Plain(lexer) if !text.starts_with("#!") => lexer.without_comments(text),
            Syntax::Plain(_) => text.clone(),
        };
        code.lines().map(str::trim_end).filter(|line| !line.is_empty()).map(String::from).collect()
    }

    pub fn defines(&self, name: &str) -> bool {
        self.outline.definitions.iter().any(|definition| definition.name == name && definition.outermost)
    }

    pub fn mentions(&self, name: &str) -> bool {
        self.outline.mentions.iter().any(|mention| mention.name == name)
    }

    /// The functions that it offers to other files.
    pub fn functions(&self) -> impl Iterator<Item = &Definition> {
        let definitions = self.outline.definitions.iter();
        definitions
            .filter(|found| found.kind == DefinitionKind::Function && found.outermost && !found.is_private)
    }

    /// The types that it defines outside any other definition.
    pub fn types(&self) -> impl Iterator<Item = &Definition> {
        self.outline.definitions.iter().filter(|found| found.kind == DefinitionKind::Type && found.outermost)
    }

    /// Whether its path is that of a test, or of a script that builds the program.
    pub fn is_test(&self) -> bool {
        let builds_the_rest =
            matches!(base::paths::name_of(self.path()), "build.rs" | "setup.py" | "conftest.py");
        builds_the_rest || text::slug(self.path()).split('-').any(|word| WORDS_FOR_TEST.contains(&word))
    }
}

fn without_comments((grammar, text): (Grammar, &str)) -> Option<String> {
    let (mut code, mut copied) = (String::new(), 0);
    grammar::walk(&grammar.parse(text)?, |node| {
        let is_comment = node.kind().ends_with("comment");
        if is_comment {
            code += text.get(copied..node.start_byte()).unwrap_or_default();
            copied = node.end_byte();
        }
        !is_comment
    });
    Some(code + text.get(copied..).unwrap_or_default())
}

/// Whether it is the path of a test, also as Java and JavaScript name them: `StackTest.java`, `stack.spec.js`.
pub fn is_test_path(path: &str) -> bool {
    let stem = base::files::stem_of(path);
    let is_word = |word: &str| WORDS_FOR_TEST.contains(&word) || matches!(word, "spec" | "conftest");
    let is_test_class = stem.ends_with("Test") || stem.ends_with("Tests") || stem.starts_with("Test");
    is_test_class || text::slug(path).split('-').any(is_word)
}
