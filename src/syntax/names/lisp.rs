//! Racket's scopes and declarations. Its tree has only lists, so they are read from the heads of those.

use super::kinds::Role;
use super::reading::{Declared, File, Place, TOP};

impl File<'_> {
    pub fn read_forms(&mut self) {
        // Each open scope, with the index at which it ends.
        let mut open = vec![(TOP, usize::MAX)];
        for index in 0..self.tokens.len() {
            while open.pop_if(|(_, end)| *end < index).is_some() {}
            let outer = open.last().map_or(TOP, |(scope, _)| *scope);
            self.tokens[index].scope = outer;
            let end = self.tokens[index].partner.filter(|&end| end > index);
            if let Some(end) = end.filter(|_| self.tokens[index + 1].place == Place::Use) {
                let inner = self.open_scope(outer, false, false);
                if self.read_form(&self.elements_of(index), outer, inner) {
                    open.push((inner, end));
                }
            }
        }
    }

    /// The first token of each element of the list that starts at `start`.
    fn elements_of(&self, start: usize) -> Vec<usize> {
        let end = self.tokens[start].partner.unwrap_or(start);
        let next = |&index: &usize| Some(self.tokens.get(index)?.partner.unwrap_or(index).max(index) + 1);
        std::iter::successors(Some(start + 1), next).take_while(|&index| index < end).collect()
    }

    /// Returns whether the form is a scope.
    fn read_form(&mut self, elements: &[usize], outer: usize, inner: usize) -> bool {
        let &[head, mut subject, ref rest @ ..] = elements else { return false };
        match self.text_at(head) {
            "define-values" | "match-define" => self.declare_each(&self.elements_of(subject), outer),
            "struct" | "define-struct" => {
                self.declare_symbol(subject, Role::Type, outer, 0);
                rest.iter().take(2).for_each(|&fields| self.declare_each(&self.elements_of(fields), inner));
            }
            form if form.starts_with("define") => {
                while let [first, parameters @ ..] = &self.elements_of(subject)[..] {
                    self.declare_each(parameters, inner);
                    subject = *first;
                }
                let is_lambda = rest.first().is_some_and(|value| {
                    self.text_at(value + 1).contains("lambda") || self.text_at(value + 1) == "λ"
                });
                let role = if subject > head + 1 || is_lambda { Role::Function } else { Role::Variable };
                self.declare_symbol(subject, role, outer, 0);
            }
            "lambda" | "λ" => self.declare_each(
                &[vec![subject], self.elements_of(subject)].concat()
                    [usize::from(self.tokens[subject].partner.is_some())..],
                inner,
            ),
            "match" => rest.iter().for_each(|&clause| self.declare_pattern(clause, inner)),
            form if form.starts_with("let")
                || form == "do"
                || form.split(['/', '*']).next() == Some("for") =>
            {
                let is_named = self.tokens[subject].place == Place::Use;
                self.declare_symbol(subject, Role::Function, inner, 0);
                let lists = if is_named || form.ends_with("/fold") { 2 } else { 1 };
                for &list in elements[1..].iter().take(lists) {
                    self.elements_of(list)
                        .into_iter()
                        .for_each(|clause| self.declare_clause(clause, form, inner));
                }
            }
            "local" => {}
            _ => return false,
        }
        true
    }

    /// `[name value]`, whose value does not see the name yet.
    fn declare_clause(&mut self, clause: usize, form: &str, scope: usize) {
        let Some(end) = self.tokens[clause].partner.filter(|&end| end > clause + 1) else { return };
        if self.text_before(clause).starts_with("#:") {
            return;
        }
        let from = if form.starts_with("letrec") { 0 } else { self.tokens[end].offset };
        for name in [vec![clause + 1], self.elements_of(clause + 1)].concat() {
            self.declare_symbol(name, Role::Variable, scope, from);
        }
    }

    /// In `[(cons first rest) ...]`, each symbol that heads no list.
    fn declare_pattern(&mut self, clause: usize, scope: usize) {
        let Some(&pattern) = self.elements_of(clause).first() else { return };
        for index in pattern..=self.tokens[pattern].partner.unwrap_or(pattern) {
            if !matches!(self.text_before(index), "(" | "?") || index == pattern {
                self.declare_symbol(index, Role::Variable, scope, self.tokens[index].offset);
            }
        }
    }

    /// Each is a name, or a list that starts with one.
    fn declare_each(&mut self, parameters: &[usize], scope: usize) {
        for &parameter in parameters {
            let name = parameter + usize::from(self.tokens[parameter].partner.is_some());
            self.declare_symbol(name, Role::Variable, scope, 0);
        }
    }

    fn declare_symbol(&mut self, index: usize, role: Role, scope: usize, from: usize) {
        if let Some(token) = self.tokens.get_mut(index).filter(|token| token.place == Place::Use) {
            token.place = Place::Declaration;
            self.declared
                .entry(token.text)
                .or_default()
                .push(Declared { from, ..Declared::new(role, scope) });
        }
    }
}
