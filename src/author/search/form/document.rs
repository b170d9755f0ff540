//! One input as a tree, in which a list and the number that counts it change together.

use super::column::ColumnId;

#[derive(Clone)]
pub enum Piece {
    Token(Token),
    List(List),
}

#[derive(Clone)]
pub struct Token {
    pub column: ColumnId,
    pub text: String,
}

#[derive(Clone)]
pub struct List {
    pub items: Vec<Piece>,
    pub joint: Joint,
    /// `None` where its length is fixed.
    pub size: Option<Size>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Joint {
    Nothing,
    Spaces,
    /// Spaces, and a newline at the end.
    Line,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Size {
    Counted(Count),
    /// The same for each line of its block. The column holds the lengths that were seen.
    Even(ColumnId),
    Free(ColumnId),
}

/// A length that an earlier number gives: so many `times` that number, `plus` so many.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Count {
    pub by: ColumnId,
    pub times: usize,
    pub plus: isize,
}

/// The way from the top of a tree to one of its lists.
pub type Path = Vec<usize>;

impl Count {
    pub fn plain(by: ColumnId) -> Self {
        Self { by, times: 1, plus: 0 }
    }

    /// As with a tree's edges.
    pub fn one_less(by: ColumnId) -> Self {
        Self { by, times: 1, plus: -1 }
    }

    /// These fit by chance too often to be believed of a single length.
    pub fn rare(by: ColumnId) -> [Self; 4] {
        [(1, 1), (2, 0), (2, -1), (2, -2)].map(|(times, plus)| Self { by, times, plus })
    }

    pub fn is_plain(self) -> bool {
        self == Self::plain(self.by)
    }

    pub fn length_for(self, number: usize) -> Option<usize> {
        number.checked_mul(self.times)?.checked_add_signed(self.plus)
    }
}

impl Size {
    pub fn column(self) -> ColumnId {
        let (Self::Counted(Count { by: column, .. }) | Self::Even(column) | Self::Free(column)) = self;
        column
    }

    /// How long the list is when its column has this value.
    pub fn length_for(self, value: usize) -> usize {
        if let Self::Counted(count) = self { count.length_for(value).unwrap_or(0) } else { value }
    }

    /// The other way, rounded down.
    pub fn value_for(self, length: usize) -> usize {
        let Self::Counted(Count { times, plus, .. }) = self else { return length };
        length.saturating_add_signed(-plus) / times
    }
}

impl List {
    pub fn fixed(items: Vec<Piece>, joint: Joint) -> Self {
        Self { items, joint, size: None }
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        self.write(&mut text);
        text
    }

    fn write(&self, text: &mut String) {
        let start = text.len();
        for item in &self.items {
            let before = text.len();
            if before > start && self.joint != Joint::Nothing {
                text.push(' ');
            }
            let after_the_space = text.len();
            match item {
                Piece::Token(token) => text.push_str(&token.text),
                Piece::List(list) => list.write(text),
            }
            if text.len() == after_the_space {
                text.truncate(before);
            }
        }
        if self.joint == Joint::Line {
            text.push('\n');
        }
    }

    /// In the order of the text.
    pub fn tokens(&mut self) -> Vec<&mut Token> {
        let (mut tokens, mut to_visit) = (Vec::new(), Vec::from_iter(self.items.iter_mut().rev()));
        while let Some(piece) = to_visit.pop() {
            match piece {
                Piece::Token(token) => tokens.push(token),
                Piece::List(inner) => to_visit.extend(inner.items.iter_mut().rev()),
            }
        }
        tokens
    }

    /// The same, only to be read.
    pub fn view(&self) -> Vec<&Token> {
        let (mut tokens, mut to_visit) = (Vec::new(), Vec::from_iter(self.items.iter().rev()));
        while let Some(piece) = to_visit.pop() {
            match piece {
                Piece::Token(token) => tokens.push(token),
                Piece::List(inner) => to_visit.extend(inner.items.iter().rev()),
            }
        }
        tokens
    }

    /// Each list whose length can change, with that length, the outer ones first.
    pub fn resizable(&self) -> Vec<(Path, Size, usize)> {
        let (mut found, mut to_visit) = (Vec::new(), std::collections::VecDeque::from([(Path::new(), self)]));
        while let Some((path, list)) = to_visit.pop_front() {
            for (index, item) in list.items.iter().enumerate() {
                if let Piece::List(inner) = item {
                    to_visit.push_back(([&path[..], &[index]].concat(), inner));
                }
            }
            found.extend(list.size.map(|size| (path, size, list.items.len())));
        }
        found
    }

    pub fn at(&mut self, path: &[usize]) -> &mut Self {
        let Some((first, rest)) = path.split_first() else { return self };
        match &mut self.items[*first] {
            Piece::List(inner) => inner.at(rest),
            Piece::Token(_) => unreachable!("a path leads through lists"),
        }
    }

    /// Makes one same `change` to the list at `path` and to all that must be as long, and mends their count. With
    /// `as_a_grid`, the lines of a ragged block all change too.
    pub fn resize(&mut self, path: &[usize], as_a_grid: bool, change: &mut dyn FnMut(&mut Vec<Piece>)) {
        let Some(size) = self.at(path).size else { return };
        let column = size.column();
        let depth = match size {
            Size::Counted(_) => {
                let has_count = |depth: &usize| {
                    self.at(&path[..*depth]).tokens().iter().any(|token| token.column == column)
                };
                (0..path.len()).rev().find(has_count).unwrap_or(0)
            }
            Size::Free(_) if !as_a_grid => path.len(),
            // A row lies in a line, which lies in its block.
            Size::Free(_) | Size::Even(_) => path.len().saturating_sub(2),
        };
        let scope = self.at(&path[..depth]);
        let mut value = None;
        // The inner ones first, so that the paths to the others still hold.
        let lists = scope.resizable().into_iter().rev();
        for (path, size, _) in lists.filter(|(_, own, _)| own.column() == column) {
            let items = &mut scope.at(&path).items;
            change(items);
            value = Some(size.value_for(items.len()));
            items.truncate(size.length_for(size.value_for(items.len())));
        }
        if let Some(value) = value
            && let Some(count) = scope.tokens().into_iter().find(|token| token.column == column)
        {
            count.text = value.to_string();
        }
    }
}

impl Piece {
    pub fn tokens(&mut self) -> Vec<&mut Token> {
        match self {
            Self::Token(token) => vec![token],
            Self::List(list) => list.tokens(),
        }
    }
}
