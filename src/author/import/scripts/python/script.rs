//! Following a name in a Python file back to the expression that gave it its value.

use std::cell::Cell;

use tree_sitter::Node;

/// How many names are followed for one question. It also bounds the depth of the calls that follow them.
const MOST_STEPS: usize = 200;

pub struct Script<'t> {
    pub text: &'t str,
    /// In the order of the text.
    pub nodes: Vec<Node<'t>>,
    bindings: Vec<Binding<'t>>,
    /// Which call of a function gives its parameters, and which item of a list a loop is at.
    turn: Cell<usize>,
    steps: Cell<usize>,
}

#[derive(Clone, Copy)]
pub struct Binding<'t> {
    name: &'t str,
    pub value: Node<'t>,
    /// The name stands for each item of the value in turn.
    pub is_item: bool,
    /// The offset from which it holds.
    from: usize,
    function: Option<Node<'t>>,
}

/// `receiver.name(arguments)`, or a plain `name(arguments)`.
pub struct Call<'t> {
    pub node: Node<'t>,
    pub receiver: Option<Node<'t>>,
    pub name: &'t str,
    pub arguments: Vec<Node<'t>>,
    keywords: Vec<(&'t str, Node<'t>)>,
}

impl<'t> Call<'t> {
    pub fn keyword(&self, wanted: &str) -> Option<Node<'t>> {
        self.keywords.iter().find(|(name, _)| *name == wanted).map(|(_, value)| *value)
    }
}

pub fn parts(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).filter(|part| part.kind() != "comment").collect()
}

pub fn line_of(node: Node) -> usize {
    node.start_position().row + 1
}

fn function_around(node: Node) -> Option<Node> {
    std::iter::successors(node.parent(), Node::parent).find(|above| above.kind() == "function_definition")
}

impl<'t> Script<'t> {
    pub fn new(text: &'t str, root: Node<'t>) -> Self {
        let (mut nodes, mut pending) = (Vec::new(), vec![root]);
        while let Some(node) = pending.pop() {
            nodes.push(node);
            pending.extend(parts(node).into_iter().rev());
        }
        let (turn, steps) = (Cell::default(), Cell::default());
        let mut script = Self { text, nodes: nodes.clone(), bindings: Vec::new(), turn, steps };
        for node in nodes {
            script.note_binding(node);
        }
        script
    }

    pub fn source(&self, node: Node) -> &'t str {
        &self.text[node.byte_range()]
    }

    /// Starts a new question.
    pub fn begin(&self, turn: usize) {
        self.turn.set(turn);
        self.steps.set(0);
    }

    /// `None` once the question has taken too many steps.
    pub fn step(&self) -> Option<()> {
        self.steps.update(|steps| steps + 1);
        (self.steps.get() <= MOST_STEPS).then_some(())
    }

    pub fn this_turns<T: Copy>(&self, all: &[T]) -> Option<T> {
        all.get(self.turn.get()).or(all.last()).copied()
    }

    fn note_binding(&mut self, node: Node<'t>) -> Option<()> {
        let field = |name| node.child_by_field_name(name);
        match node.kind() {
            "assignment" => self.bind(field("left")?, field("right")?, false, node.end_byte()),
            "named_expression" => self.bind(field("name")?, field("value")?, false, node.end_byte()),
            "for_statement" => self.bind(field("left")?, field("right")?, true, field("right")?.end_byte()),
            "for_in_clause" => self.bind(field("left")?, field("right")?, true, node.parent()?.start_byte()),
            "as_pattern" => self.bind(field("alias")?, node.named_child(0)?, false, node.end_byte()),
            _ => {
                let call = self.call(node).filter(|call| call.name == "append")?;
                self.bind(call.receiver?, *call.arguments.first()?, false, node.end_byte());
            }
        }
        Some(())
    }

    fn bind(&mut self, target: Node<'t>, value: Node<'t>, is_item: bool, from: usize) {
        let mut pending = vec![(target, value)];
        while let Some((target, value)) = pending.pop() {
            if !matches!(target.kind(), "pattern_list" | "tuple_pattern") {
                let (name, function) = (self.source(target), function_around(target));
                self.bindings.push(Binding { name, value, is_item, from, function });
                continue;
            }
            let values = match self.call(value) {
                Some(call) if call.name.starts_with("zip") => call.arguments,
                Some(call) if call.name == "enumerate" => [&[value][..], &call.arguments].concat(),
                _ if matches!(value.kind(), "expression_list" | "tuple") && !is_item => parts(value),
                _ => Vec::new(),
            };
            pending.extend(parts(target).into_iter().zip(values.into_iter().chain(std::iter::repeat(value))));
        }
    }

    pub fn call(&self, node: Node<'t>) -> Option<Call<'t>> {
        let (function, list) =
            (node.child_by_field_name("function")?, node.child_by_field_name("arguments")?);
        let all = if list.kind() == "argument_list" { parts(list) } else { vec![list] };
        let (keywords, arguments): (Vec<_>, _) =
            all.into_iter().partition(|own| own.kind() == "keyword_argument");
        let as_pair = |own: Node<'t>| {
            Some((self.source(own.child_by_field_name("name")?), own.child_by_field_name("value")?))
        };
        Some(Call {
            node,
            receiver: function.child_by_field_name("object"),
            name: self.source(function.child_by_field_name("attribute").unwrap_or(function)),
            arguments,
            keywords: keywords.into_iter().filter_map(as_pair).collect(),
        })
    }

    pub fn calls(&self) -> impl Iterator<Item = Call<'t>> {
        self.nodes.iter().filter_map(|node| self.call(*node))
    }

    /// What the script's own function of this name returns, the last `return` first.
    pub fn results_of(&self, call: &Call) -> Vec<Node<'t>> {
        let is_own = call.receiver.is_none_or(|receiver| self.source(receiver) == "self");
        let is_in_it =
            |node: &&Node| function_around(**node).is_some_and(|own| self.name_of(own) == call.name);
        let returns = self.nodes.iter().rev().filter(|node| is_own && node.kind() == "return_statement");
        returns.filter(is_in_it).filter_map(|node| node.named_child(0)).collect()
    }

    fn name_of(&self, function: Node) -> &'t str {
        function.child_by_field_name("name").map_or("", |name| self.source(name))
    }

    /// The latest binding before `name` in its function, or else its caller's argument, or else one of the module's.
    pub fn value_of(&self, name: Node<'t>) -> Option<Binding<'t>> {
        let (written, function) = (self.source(name), function_around(name));
        let named = || self.bindings.iter().filter(|binding| binding.name == written);
        let is_earlier = |own: &&Binding| {
            own.function == function
                && own.from <= name.start_byte()
                && !own.value.byte_range().contains(&name.start_byte())
        };
        let is_global =
            |own: &&Binding| function.is_some() && (own.function.is_none() || written.contains('.'));
        let as_argument = || {
            let value = self.argument_for(written, function?)?;
            Some(Binding { name: written, value, is_item: false, from: 0, function })
        };
        let earlier = named().filter(is_earlier).max_by_key(|binding| binding.from).copied();
        earlier.or_else(as_argument).or_else(|| named().find(is_global).copied())
    }

    fn argument_for(&self, parameter: &str, function: Node<'t>) -> Option<Node<'t>> {
        let mut parameters = parts(function.child_by_field_name("parameters")?);
        parameters.retain(|own| self.source(*own) != "self");
        let place =
            parameters.iter().position(|own| self.source(own.named_child(0).unwrap_or(*own)) == parameter)?;
        let callers = self.calls().filter(|call| {
            call.name == self.name_of(function) && function_around(call.node) != Some(function)
        });
        let given: Vec<_> = callers
            .filter_map(|call| call.arguments.get(place).copied().or(call.keyword(parameter)))
            .collect();
        self.this_turns(&given).or(parameters[place].child_by_field_name("value"))
    }
}
