//! What a source file defines, mentions and imports. Comments and strings do not count.

use std::ops::Range;

use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Hash, Serialize, Deserialize)]
pub struct Outline {
    pub definitions: Vec<Definition>,
    /// Names and keywords, in order, without the names that definitions introduce.
    pub mentions: Vec<Mention>,
    /// Paths, relative to the file, at which what it imports may be. One that ends in `/` is a whole folder.
    pub imports: Vec<String>,
    /// C variables that it defines for other files, and those that it expects of them.
    pub globals: Vec<String>,
    pub externs: Vec<String>,
    /// Whether running it does anything: it has a `main`, or more than definitions.
    pub starts: bool,
    /// Where it defines `main` or, in a language that needs no `main`, calls it from the top level.
    pub mains: Vec<Range<usize>>,
}

#[derive(Clone, Copy, PartialEq, Hash, Serialize, Deserialize)]
pub enum DefinitionKind {
    Function,
    Type,
    /// A macro, or a variable.
    Value,
}

#[derive(Clone, Hash, Serialize, Deserialize)]
pub struct Definition {
    pub name: String,
    /// What tells it apart to a linker: in C++, its scope and the types of its parameters too.
    pub signature: String,
    pub kind: DefinitionKind,
    pub line: usize,
    pub span: Range<usize>,
    /// Not inside another definition.
    pub outermost: bool,
    /// `static` in C, and not `public` in Java.
    pub is_private: bool,
}

#[derive(Clone, Hash, Serialize, Deserialize)]
pub struct Mention {
    pub name: String,
    pub line: usize,
    pub offset: usize,
}

impl Outline {
    pub fn mentions_within(&self, span: &Range<usize>) -> &[Mention] {
        let index = |offset| self.mentions.partition_point(|mention| mention.offset < offset);
        &self.mentions[index(span.start)..index(span.end)]
    }
}
