//! The slips of Racket, whose tree has only lists.

use tree_sitter::Node;

use super::slips::{Finder, SlipKind};

pub fn visit(finder: &mut Finder, node: Node) {
    match node.kind() {
        "number" => finder.shift_number(node),
        "boolean" => finder.swap_twins(node),
        "symbol" if !is_in_a_header(finder, node) => finder.mix_up(node),
        "keyword" if ["#:when", "#:unless"].contains(&finder.text(node)) => {
            force_branch(finder, node.next_named_sibling())
        }
        "list" => visit_list(finder, node),
        _ => {}
    }
}

fn is_in_a_header(finder: &Finder, symbol: Node) -> bool {
    let head = symbol.parent().and_then(|list| list.prev_named_sibling());
    head.is_some_and(|head| finder.text(head).starts_with("define"))
}

fn force_branch(finder: &mut Finder, condition: Option<Node>) {
    if let Some(condition) = condition.filter(|condition| finder.text(*condition) != "else") {
        finder.habits.booleans.iter().for_each(|truth| finder.add(SlipKind::Branch, condition, truth));
    }
}

/// Where a condition is a name that a `let` binds, tests the name that is bound just before it.
fn test_the_wrong_name(finder: &mut Finder, condition: Node) {
    let is_a_let = |list: &Node| list.named_child(0).is_some_and(|head| finder.text(head).starts_with("let"));
    let lets = std::iter::successors(condition.parent(), Node::parent).filter(is_a_let);
    let lists =
        lets.filter_map(|form| form.named_children(&mut form.walk()).find(|part| part.kind() == "list"));
    let bindings: Vec<_> =
        lists.flat_map(|list| list.named_children(&mut list.walk()).collect::<Vec<_>>()).collect();
    let name_of = |binding: Node| binding.named_child(0).map(|name| finder.text(name));
    let own = bindings.into_iter().find(|binding| name_of(*binding) == Some(finder.text(condition)));
    if let Some(earlier) = own.and_then(|binding| name_of(binding.prev_named_sibling()?)) {
        finder.add(SlipKind::Branch, condition, earlier);
    }
}

fn visit_list(finder: &mut Finder, list: Node) {
    let parts: Vec<_> =
        list.named_children(&mut list.walk()).filter(|part| !part.kind().contains("comment")).collect();
    let Some((&head, arguments)) = parts.split_first() else { return };
    finder.swap_operator(head);
    if head.kind() == "symbol" {
        finder.swap_twins(head);
    }
    match finder.text(head) {
        "if" => {
            force_branch(finder, arguments.first().copied());
            if let Some(&condition) = arguments.first() {
                test_the_wrong_name(finder, condition);
            }
            arguments.iter().skip(1).for_each(|branch| finder.add(SlipKind::Statement, *branch, "#f"));
        }
        "when" | "unless" => force_branch(finder, arguments.first().copied()),
        "cond" => arguments.iter().for_each(|clause| force_branch(finder, clause.named_child(0))),
        "and" => arguments.iter().for_each(|operand| finder.add(SlipKind::Branch, *operand, "#t")),
        "or" => arguments.iter().for_each(|operand| finder.add(SlipKind::Branch, *operand, "#f")),
        "in-range" | "range" => {
            for (bound, shift) in itertools::iproduct!(arguments.iter().take(2), ["add1", "sub1"]) {
                finder.add(SlipKind::Boundary, *bound, format!("({shift} {})", finder.text(*bound)));
            }
        }
        name => {
            if finder.habits.effects.iter().any(|effect| effect == name) {
                finder.add(SlipKind::Statement, list, &finder.habits.empty_statement);
            } else if let Some(truncated) = finder.habits.truncated.get(name) {
                finder.add(SlipKind::Narrowing, list, truncated.replace("{}", finder.text(list)));
            } else if let Some(kept) = finder.kept_argument(name, arguments) {
                finder.add(SlipKind::Statement, list, kept);
            }
        }
    }
}
