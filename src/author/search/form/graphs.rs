//! Edges between vertices that are numbered from 0. Random pairs are never a tree, and seldom connected.

use std::collections::HashSet;

use fastrand::Rng;
use itertools::Itertools;

pub struct Graph {
    pub vertices: usize,
    pub edges: usize,
    pub is_connected: bool,
    /// No edge comes twice.
    pub is_simple: bool,
    pub has_loops: bool,
}

/// Of one of the shapes that programs find hard, or a random one.
fn tree(vertices: usize, rng: &mut Rng) -> Vec<[usize; 2]> {
    let (shape, legs, half) = (rng.u8(..10), rng.usize(2..=5), vertices / 2);
    let parent = |child: usize| match shape {
        0 | 1 => child - 1,
        2 => 0,
        // A broom, a caterpillar, a spider, and a balanced tree.
        3 => (child - 1).min(half),
        4 if child <= half => child - 1,
        4 => rng.usize(..=half),
        5 => child.saturating_sub(legs),
        6 => (child - 1) / legs,
        7 => rng.usize(child.saturating_sub(legs)..child),
        _ => rng.usize(..child),
    };
    (1..vertices).map(parent).zip(1..).map(|(parent, child)| [parent, child]).collect()
}

impl Graph {
    /// `None` if there is no such graph.
    pub fn draw(&self, rng: &mut Rng) -> Option<Vec<[usize; 2]>> {
        let &Self { vertices, edges: count, is_connected, is_simple, has_loops } = self;
        let pairs = vertices.saturating_mul(vertices.checked_sub(1)?) / 2;
        if (is_connected && count < vertices - 1) || ((is_simple || pairs == 0) && count > pairs) {
            return None;
        }
        let has_a_tree = is_connected || (count >= vertices - 1 && rng.bool());
        let mut edges = if has_a_tree { tree(vertices, rng) } else { Vec::new() };
        let mut known: HashSet<_> = edges.iter().filter(|_| edges.len() < count).copied().collect();
        while edges.len() < count {
            let [one, other] = [rng.usize(..vertices), rng.usize(..vertices)];
            if (has_loops || one != other) && (!is_simple || known.insert([one.min(other), one.max(other)])) {
                edges.push([one, other]);
            }
        }
        if has_a_tree && rng.u8(..3) > 0 {
            let mut labels = (0..vertices).collect_vec();
            rng.shuffle(&mut labels);
            rng.shuffle(&mut edges);
            edges.iter_mut().flatten().for_each(|vertex| *vertex = labels[*vertex]);
        }
        Some(edges)
    }
}
