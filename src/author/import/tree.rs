//! The tree that YAML and XML are both read into. Its nodes know their lines.

pub const DEEPEST: usize = 32;

static NOTHING: Node = Node { name: String::new(), line: 0, text: String::new(), children: Vec::new() };

/// An XML attribute is a child named `@NAME`, and an item of a YAML list is one with no name.
#[derive(Clone, Default)]
pub struct Node {
    pub name: String,
    pub line: usize,
    pub text: String,
    pub children: Vec<Node>,
}

/// An empty node where there is no such child.
impl std::ops::Index<&str> for Node {
    type Output = Self;

    fn index(&self, name: &str) -> &Self {
        self.children.iter().find(|child| child.name == name).unwrap_or(&NOTHING)
    }
}

impl Node {
    pub fn children_named(&self, name: &str) -> impl Iterator<Item = &Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    pub fn is_empty(&self) -> bool {
        self.text.trim().is_empty() && self.children.is_empty()
    }

    pub fn number(&self) -> Option<f64> {
        self.text.trim().parse().ok().filter(|number: &f64| number.is_finite() && *number >= 0.0)
    }

    pub fn positive_number(&self) -> Option<f64> {
        self.number().filter(|number| *number > 0.0)
    }

    /// The items of a list, or the words of a text.
    pub fn words(&self) -> Vec<String> {
        let items = self.children.iter().map(|item| item.text.clone());
        self.text.split_whitespace().map(String::from).chain(items).collect()
    }
}
