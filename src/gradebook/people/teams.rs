//! Who works with whom. Everyone is alone until they are joined to others.

use std::collections::HashMap;

/// For each person who has been joined, a teammate who comes before them.
#[derive(Default)]
pub struct Teams(HashMap<usize, usize>);

impl Teams {
    /// A team is known by its first member.
    pub fn of(&self, mut person: usize) -> usize {
        while let Some(&earlier) = self.0.get(&person) {
            person = earlier;
        }
        person
    }

    /// Makes one team of all their teams.
    pub fn join(&mut self, people: &[usize]) {
        let teams: Vec<_> = people.iter().map(|&person| self.of(person)).collect();
        let first = teams.iter().copied().min().unwrap_or_default();
        self.0.extend(teams.into_iter().filter(|&team| team != first).map(|team| (team, first)));
    }
}
