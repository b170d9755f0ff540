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
    /// A token of this column says it, less 0 or 1.
    Counted {
        by: ColumnId,
        less: usize,
    },
    /// The same for each line of its block. The column holds the lengths that were seen.
    Even(ColumnId),
    Free(ColumnId),
}

/// The way from the top of a tree to one of its lists.
pub type Path = Vec<usize>;

impl Size {
    pub fn column(self) -> ColumnId {
        let (Self::Counted { by: column, .. } | Self::Even(column) | Self::Free(column)) = self;
        column
    }

    pub fn less(self) -> usize {
        if let Self::Counted { less, .. } = self { less } else { 0 }
    }
}

impl List {
    pub fn fixed(items: Vec<Piece>, joint: Joint) -> Self {
        Self { items, joint, size: None }
    }

    pub fn text(&self) -> String {
        let text_of = |item: &Piece| match item {
            Piece::Token(token) => token.text.clone(),
            Piece::List(list) => list.text(),
        };
        let pieces: Vec<_> = self.items.iter().map(text_of).filter(|piece| !piece.is_empty()).collect();
        match self.joint {
            Joint::Nothing => pieces.concat(),
            Joint::Spaces => pieces.join(" "),
            Joint::Line => pieces.join(" ") + "\n",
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
            Size::Counted { .. } => {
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
        let mut length = None;
        // The inner ones first, so that the paths to the others still hold.
        let lists = scope.resizable().into_iter().rev();
        for (path, size, _) in lists.filter(|(_, own, _)| own.column() == column) {
            let items = &mut scope.at(&path).items;
            change(items);
            length = Some(items.len() + size.less());
        }
        if let Some(length) = length
            && let Some(count) = scope.tokens().into_iter().find(|token| token.column == column)
        {
            count.text = length.to_string();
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
