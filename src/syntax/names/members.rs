//! A name after `.`, `->` or `::`. Whose it is depends on what stands before it.

use regex::regex;

use super::Referent;
use super::kinds::Role;
use super::lookup::{Found, Program};
use super::reading::{Declared, File, Place};

const LONGEST_CHAIN: usize = 16;
/// Words of a type or a value that say nothing of whose it is.
const WRAPPERS: [&str; 19] = [
    "const",
    "struct",
    "class",
    "final",
    "mut",
    "dyn",
    "new",
    "auto",
    "var",
    "std",
    "unique_ptr",
    "shared_ptr",
    "make_unique",
    "make_shared",
    "Box",
    "Rc",
    "Option",
    "Optional",
    "Some",
];

/// One name in `a.b(c)[d].e`.
#[derive(Clone, Copy)]
struct Link {
    index: usize,
    /// It is called or indexed.
    is_applied: bool,
}

/// Whose type a value has.
#[derive(Clone, Copy, PartialEq)]
enum Owner {
    Program,
    Library,
    Unknown,
}

impl File<'_> {
    pub fn is_member_at(&self, index: usize) -> bool {
        !self.unit.language.conventions().is_lisp
            && match self.text_before(index) {
                "." | "::" => true,
                // In the other languages it leads to a lambda's body or to a result's type.
                "->" => self.unit.language.is_c_family(),
                _ => false,
            }
    }

    /// What the member at `index` is taken from, the first link first. It is empty after a literal.
    fn chain_before(&self, mut index: usize) -> Vec<Link> {
        let mut chain = Vec::new();
        while self.is_member_at(index) && index >= 2 && chain.len() < LONGEST_CHAIN {
            let mut link = Link { index: index - 2, is_applied: false };
            while let (")" | "]", Some(open @ 1..)) =
                (self.text_at(link.index), self.tokens[link.index].partner)
            {
                link = Link { index: open - 1, is_applied: true };
            }
            if self.text_at(link.index) == ">" {
                let open = (link.index.saturating_sub(LONGEST_CHAIN)..link.index)
                    .rfind(|&at| self.text_at(at) == "<");
                link.index = open.map_or(link.index, |open| open.saturating_sub(1));
            }
            if self.tokens[link.index].place == Place::NoName && !is_self(self.text_at(link.index)) {
                break;
            }
            chain.insert(0, link);
            index = link.index;
        }
        chain
    }
}

fn is_self(word: &str) -> bool {
    matches!(word, "self" | "Self" | "this" | "super" | "cls" | "crate")
}

impl<'a> Program<'a> {
    pub fn member(&self, file: &File<'a>, index: usize) -> Referent {
        let (name, chain, is_called) =
            (file.text_at(index), file.chain_before(index), file.is_called_at(index));
        let is_in_reach = |declared: &&Declared| declared.is_member || declared.scope == super::reading::TOP;
        let own: Found = self
            .everywhere(name)
            .filter(is_in_reach)
            .filter(|declared| declared.role != Role::Import)
            .collect();
        let members: Found = own.iter().copied().filter(|declared| declared.is_member).collect();
        let library = || Referent::Library(self.names_in_library(file, &chain, name));
        let among = |found: &Found| if found.is_empty() { library() } else { self.referent_by(file, found) };
        if self.is_own_namespace(file, &chain) {
            return among(&own);
        }
        let is_on_value = chain.first().is_some_and(|root| {
            let found = self.look_up(file, root.index);
            !found.is_empty() && found.iter().all(|declared| declared.role != Role::Import)
        });
        let has_methods = !file.kinds.methods.is_empty();
        let is_known_method = file.kinds.methods.split_whitespace().any(|method| method == name);
        match self.owner_of(file, &chain) {
            // Python can make attributes from strings, as `namedtuple` does.
            _ if members.is_empty()
                && file.kinds.assigns_to_declare
                && is_on_value
                && !is_called
                && !is_known_method =>
            {
                Referent::OwnVariable
            }
            _ if !has_methods => among(&members),
            Owner::Program => among(&members),
            Owner::Library => library(),
            Owner::Unknown => match among(&members) {
                Referent::OwnVariable if is_called => library(),
                Referent::OwnDefinition if is_known_method => Referent::Unclear,
                referent => referent,
            },
        }
    }

    /// Whether the chain names a module, a namespace or a type of the program's.
    fn is_own_namespace(&self, file: &File<'a>, chain: &[Link]) -> bool {
        let Some(root) = chain.first().filter(|_| chain.iter().all(|link| !link.is_applied)) else {
            return false;
        };
        let is_namespace = |declared: &&Declared| match declared.role {
            Role::Import => self.is_own_module(file, &declared.path),
            role => role == Role::Type,
        };
        let is_field = |link: &Link| {
            self.everywhere(file.text_at(link.index)).any(|declared| declared.role == Role::Variable)
        };
        let is_from_top =
            matches!(file.text_at(root.index), "crate" | "super") && file.text_at(root.index + 1) == "::";
        (is_from_top || self.look_up(file, root.index).iter().any(is_namespace))
            && !chain[1..].iter().any(is_field)
    }

    fn declarations_at<'p>(&'p self, file: &'p File<'a>, link: &Link) -> Found<'p, 'a> {
        match file.is_member_at(link.index) {
            true => self
                .everywhere(file.text_at(link.index))
                .filter(|declared| declared.is_member || declared.role == Role::Type)
                .collect(),
            false => self.look_up(file, link.index),
        }
    }

    fn owner_of(&self, file: &File<'a>, chain: &[Link]) -> Owner {
        let Some((last, earlier)) = chain.split_last() else { return Owner::Unknown };
        let of_link = |link: &Link, is_inside: bool| {
            if is_self(file.text_at(link.index)) {
                return Some(Owner::Program);
            }
            let found = self.declarations_at(file, link);
            let owners = found.iter().filter_map(|declared| self.owner_by(file, declared, is_inside));
            let agreed = owners.reduce(|first, other| if first == other { first } else { Owner::Unknown });
            (!found.is_empty()).then(|| agreed.unwrap_or(Owner::Unknown))
        };
        // A library's method may hand back what the program put in.
        let after_library = || match earlier.iter().rev().find_map(|link| of_link(link, true)) {
            None | Some(Owner::Library) => Owner::Library,
            Some(Owner::Program)
                if matches!(
                    file.text_at(last.index),
                    "get" | "at" | "front" | "back" | "top" | "peek" | "pop" | "unwrap"
                ) =>
            {
                Owner::Program
            }
            Some(_) => Owner::Unknown,
        };
        let is_indexed = last.is_applied && !file.is_called_at(last.index);
        of_link(last, is_indexed).unwrap_or_else(after_library)
    }

    /// Of its type or, if `is_inside`, of what it holds. `None` where it only starts out empty.
    fn owner_by(&self, file: &File<'a>, declared: &Declared<'a>, is_inside: bool) -> Option<Owner> {
        let is_own_type =
            |word: &str| word == "Self" || self.everywhere(word).any(|declared| declared.role == Role::Type);
        let words = |text| {
            regex!(r"[A-Za-z_]\w*")
                .find_iter(text)
                .map(|word| word.as_str())
                .filter(|word| !WRAPPERS.contains(word))
        };
        let has_type = words(declared.type_text).next().is_some();
        let text = if has_type { declared.type_text } else { declared.value_text };
        let returns_own = |function: &Declared<'a>| {
            let result =
                [function.type_text, function.value_text].into_iter().find_map(|text| words(text).next());
            function.role == Role::Function && result.is_some_and(is_own_type)
        };
        let is_literal = text.starts_with(['[', '{', '"', '\'']);
        Some(match (declared.role, words(text).next()) {
            (Role::Type, _) => Owner::Program,
            (Role::Import, _) if self.is_own_module(file, &declared.path) => Owner::Program,
            (Role::Import, _) => Owner::Library,
            (_, Some("None")) => return None,
            _ if is_inside && words(text).any(is_own_type) => Owner::Program,
            _ if is_inside && !has_type => Owner::Unknown,
            _ if is_literal || (text.ends_with("[]") && !is_inside) => Owner::Library,
            (_, Some(head)) if !has_type && self.everywhere(head).any(returns_own) => Owner::Program,
            (_, Some(head)) if is_own_type(head) => Owner::Program,
            (_, Some(head))
                if !has_type
                    && (is_self(head) || self.everywhere(head).any(|other| other.role != Role::Import)) =>
            {
                Owner::Unknown
            }
            (_, Some(_)) => Owner::Library,
            (_, None) => Owner::Unknown,
        })
    }

    /// As it is written, with any import followed; and as a member of its value's type.
    fn names_in_library(&self, file: &File<'a>, chain: &[Link], name: &str) -> Vec<Vec<String>> {
        let written: Vec<String> =
            chain.iter().map(|link| file.text_at(link.index)).chain([name]).map(String::from).collect();
        let root = chain.first().map(|root| self.look_up(file, root.index)).unwrap_or_default();
        if let Some(import) = root.iter().rfind(|declared| declared.role == Role::Import) {
            return vec![[&import.path, &written[1..]].concat()];
        }
        if root.is_empty()
            && chain.first().is_some_and(|root| !root.is_applied && !is_self(file.text_at(root.index)))
        {
            return file.full_names(&written);
        }
        let last = chain.last().map(|last| self.declarations_at(file, last)).unwrap_or_default();
        let stated = last
            .iter()
            .filter_map(|declared| declared.type_text.split('<').next()?.rsplit([':', '.', ' ']).next());
        let types = stated.chain(file.kinds.literal_types.iter().map(String::as_str));
        types.flat_map(|owner| file.full_names(&[owner.into(), name.into()])).chain([written]).collect()
    }
}
