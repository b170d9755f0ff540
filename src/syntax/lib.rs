//! Reading students' source, without running it. A [`Language`] is data, from the tables in `shipped/`, and so are the
//! [`Conventions`] of its grammar: no other crate asks which language a file is in, only what holds for it. A [`Unit`]
//! is one file with its [`Outline`]: what it defines, imports and mentions. Start there. Highlighting and the search
//! for copied code ([`similarity`]) use the same grammars.

mod c_outline;
mod calling;
mod code;
mod colour;
mod conventions;
mod cuts;
mod definition;
mod grammar;
mod lexer;
mod main_aside;
mod name_uses;
mod names;
mod naming;
mod outline;
mod parses;
mod pattern;
mod plain_outline;
mod racket_outline;
mod registry;
mod shebang;
mod shortcut;
pub mod similarity;
mod source;
mod support;
mod tree_outline;
mod tree_reader;

pub use c_outline::is_system_header;
pub use calling::Calling;
pub use code::Code;
pub use colour::{Colour, coloured_lines};
pub use conventions::{Conventions, Joining};
pub use cuts::{Cut, CutKind};
pub use definition::Language;
pub use name_uses::NameUse;
pub use names::{Names, Referent};
pub use outline::{Definition, DefinitionKind, Mention, Outline};
pub use parses::Parses;
pub use pattern::Pattern;
pub use registry::Languages;
pub use shebang::shebang;
pub use shortcut::{Shortcut, ShortcutLines};
pub use source::{LARGEST_SOURCE, Source, Syntax, Unit, is_test_path};
pub use support::support_for;
