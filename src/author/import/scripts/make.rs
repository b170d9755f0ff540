//! The commands that a Makefile would run, as `make -n` lists them.

use std::cell::Cell;
use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use regex::regex;

use super::shell::{Command, Shell, UNKNOWN, enclosed};

const DEEPEST: usize = 16;
/// Of variables and functions, in one Makefile.
const MOST_EXPANSIONS: usize = 100_000;
const LONGEST_VALUE: usize = 16 << 10;
const DEFAULTS: [(&str, &str); 4] = [("CC", "cc"), ("CXX", "g++"), ("RM", "rm -f"), ("MAKE", "make")];
/// Make's own rules, by the ending of the source.
const COMPILERS: [(&str, &str); 3] = [
    ("c", "$(CC) $(CFLAGS) $(CPPFLAGS)"),
    ("cpp", "$(CXX) $(CXXFLAGS) $(CPPFLAGS)"),
    ("cc", "$(CXX) $(CXXFLAGS) $(CPPFLAGS)"),
];

#[derive(Clone, Default)]
struct Rule {
    line: usize,
    targets: Vec<String>,
    needs: Vec<String>,
    /// Each line with its number.
    recipe: Vec<(usize, String)>,
}

#[derive(Default)]
struct Makefile {
    variables: HashMap<String, String>,
    rules: Vec<Rule>,
    expansions: Cell<usize>,
    made: HashSet<String>,
    shell: Shell,
}

/// Those of the targets that test come first, then those of the first target, then the rest. `include` gives the text
/// of a file that it names.
pub fn commands_of(text: &str, include: &dyn Fn(&str) -> Option<String>) -> Vec<Command> {
    let variables = DEFAULTS.iter().map(|&(name, value)| (name.into(), value.into())).collect();
    let mut makefile = Makefile { variables, ..Makefile::default() };
    makefile.read(text, include, 0);
    let is_goal = |target: &&String| !target.starts_with('.');
    let goals = makefile.rules.iter().flat_map(|rule| &rule.targets).filter(is_goal);
    let mut goals: Vec<_> = goals.map(|target| target.replace('%', UNKNOWN)).collect();
    goals.sort_by_key(|goal| (!regex!(r"^(?:test|check)\w{0,2}$").is_match(goal), goal.contains(UNKNOWN)));
    goals.iter().for_each(|goal| makefile.make(goal, 0));
    let builds = makefile.shell.commands.iter().any(|command| command.words.iter().any(|word| word == "-o"));
    // With only flags, it counts on make's own rules for whatever program is asked for.
    if !builds && ["CFLAGS", "CXXFLAGS"].iter().any(|name| makefile.variables.contains_key(*name)) {
        makefile.run_own_rule(UNKNOWN, &[], 1);
    }
    makefile.shell.commands
}

/// What `%` stands for in `word`.
fn stem_of<'w>(pattern: &str, word: &'w str) -> Option<&'w str> {
    let (start, end) = pattern.split_once('%')?;
    word.strip_prefix(start)?.strip_suffix(end)
}

fn substituted(pattern: &str, replacement: &str, words: &str) -> String {
    let replaced =
        |word: &str| stem_of(pattern, word).map_or(word.into(), |stem| replacement.replace('%', stem));
    words.split_whitespace().map(replaced).join(" ")
}

impl Makefile {
    fn read(&mut self, text: &str, include: &dyn Fn(&str) -> Option<String>, depth: usize) {
        let (mut lines, mut conditions) = ((1..).zip(text.lines()), Vec::<bool>::new());
        let mut is_in_rule = false;
        while let Some((number, first)) = lines.next() {
            let mut line = first.to_owned();
            while line.ends_with('\\') {
                line.pop();
                line += &format!(" {}", lines.next().map_or("", |(_, next)| next.trim()));
            }
            let is_read = !conditions.contains(&false);
            let plain = line.split('#').next().unwrap_or_default().trim();
            let (word, rest) = plain.split_once([' ', '\t']).unwrap_or((plain, ""));
            match word {
                _ if line.starts_with('\t') && is_in_rule => {
                    let rule = self.rules.last_mut().filter(|_| is_read);
                    rule.into_iter().for_each(|rule| rule.recipe.push((number, line.trim().into())));
                }
                "ifeq" | "ifneq" | "ifdef" | "ifndef" => conditions.push(self.holds(plain)),
                "else" => {
                    let holds = rest.is_empty() || self.holds(rest);
                    conditions.last_mut().into_iter().for_each(|last| *last = !*last && holds);
                }
                "endif" => drop(conditions.pop()),
                _ if !is_read || plain.is_empty() => {}
                "define" => {
                    let body = lines.by_ref().map(|(_, line)| line).take_while(|line| line.trim() != "endef");
                    let name = rest.trim_end_matches([' ', ':', '=']);
                    self.variables.insert(name.into(), body.collect::<Vec<_>>().join("\n"));
                }
                "include" | "-include" if depth < 2 => {
                    for text in self.expand(rest, 0).split_whitespace().take(DEEPEST).filter_map(include) {
                        self.read(&text, include, depth + 1);
                    }
                }
                _ => is_in_rule = !self.assign(plain) && self.add_rule(plain, number),
            }
        }
    }

    fn holds(&self, condition: &str) -> bool {
        let (word, rest) = condition.split_once([' ', '\t']).unwrap_or((condition, ""));
        let is_so = if word.ends_with("def") {
            self.variables.contains_key(rest.trim())
        } else {
            let sides = self.expand(rest, 0).replace(['(', ')', '"', '\'', ' '], "");
            sides.split_once(',').is_some_and(|(left, right)| left == right)
        };
        is_so != word.starts_with("ifn")
    }

    fn assign(&mut self, line: &str) -> bool {
        let assignment = regex!(r"^(?:(?:export|override)\s+)?([\w.-]+)\s*(::?|[?+!]|)=\s*(.*)");
        let Some((_, [name, kind, value])) = assignment.captures(line).map(|found| found.extract()) else {
            return false;
        };
        let value = match (kind, self.variables.get(name)) {
            ("?", Some(old)) => old.clone(),
            ("+", Some(old)) => format!("{old} {value}"),
            ("!", _) => UNKNOWN.into(),
            (":" | "::", _) => self.expand(value, 0).replace('$', "$$"),
            _ => value.into(),
        };
        self.variables.insert(name.into(), value);
        true
    }

    fn add_rule(&mut self, line: &str, number: usize) -> bool {
        let (head, recipe) = line.split_once(';').unwrap_or((line, ""));
        let head = self.expand(head, 0).replace("::", ":");
        let words =
            |text: &str| text.split_whitespace().filter(|word| *word != "|").map(String::from).collect();
        let (targets, needs) = match head.split(':').collect::<Vec<_>>()[..] {
            _ if head.contains('=') => return false,
            [".c.o", _] => (words("%.o"), words("%.c")),
            [".cpp.o", _] => (words("%.o"), words("%.cpp")),
            [targets, needs] | [_, targets, needs] => (words(targets), words(needs)),
            _ => return false,
        };
        let recipe = Vec::from_iter((!recipe.trim().is_empty()).then(|| (number, recipe.trim().into())));
        self.rules.push(Rule { line: number, targets, needs, recipe });
        true
    }

    fn expand(&self, mut text: &str, depth: usize) -> String {
        let mut expanded = String::new();
        while let Some((before, after)) = text.split_once('$') {
            let (inside, rest) = match after.chars().next() {
                Some('(') => enclosed(&after[1..], '(', ')'),
                Some('{') => enclosed(&after[1..], '{', '}'),
                next => after.split_at(next.map_or(0, char::len_utf8)),
            };
            self.expansions.update(|count| count + 1);
            let is_within_limits =
                depth < DEEPEST && self.expansions.get() < MOST_EXPANSIONS && expanded.len() < LONGEST_VALUE;
            expanded += before;
            expanded += &if is_within_limits { self.value_of(inside, depth + 1) } else { UNKNOWN.into() };
            text = rest;
        }
        expanded + text
    }

    /// Of what stands in a `$( )`.
    fn value_of(&self, written: &str, depth: usize) -> String {
        if written == "$" {
            return written.into();
        }
        let inside = self.expand(written, depth);
        let variable = |name: &str| self.expand(self.variables.get(name).map_or("", String::as_str), depth);
        let Some((function, arguments)) = inside.split_once(' ') else {
            let Some((name, (from, to))) =
                inside.split_once(':').and_then(|(name, rest)| Some((name, rest.split_once('=')?)))
            else {
                return variable(&inside);
            };
            let start = if from.contains('%') { "" } else { "%" };
            return substituted(&format!("{start}{from}"), &format!("{start}{to}"), &variable(name));
        };
        match (function, &arguments.splitn(3, ',').map(str::trim).collect::<Vec<_>>()[..]) {
            ("wildcard" | "sort" | "strip" | "notdir", _) => arguments.into(),
            ("patsubst", [from, to, words]) => substituted(from, to, words),
            ("subst", [from, to, words]) if !from.is_empty() => words.replace(from, to),
            ("addsuffix", [end, words]) => substituted("%", &format!("%{end}"), words),
            ("addprefix", [start, words]) => substituted("%", &format!("{start}%"), words),
            ("basename", _) => regex!(r"\.\w+(\s|$)").replace_all(arguments, "$1").into(),
            ("filter-out", [_, words]) => (*words).into(),
            ("foreach", [_, _, body]) => (*body).into(),
            ("call", [name, ..]) => variable(name),
            ("shell", [command]) if command.starts_with("uname") => "Linux".into(),
            _ => UNKNOWN.into(),
        }
    }

    fn make(&mut self, target: &str, depth: usize) {
        if depth > DEEPEST || self.made.len() > LONGEST_VALUE || !self.made.insert(target.into()) {
            return;
        }
        let named: Vec<_> =
            self.rules.iter().filter(|rule| rule.targets.iter().any(|own| own == target)).collect();
        let mut needs: Vec<_> = named.iter().flat_map(|rule| rule.needs.clone()).collect();
        let line = named.first().map_or(1, |rule| rule.line);
        let with_recipe = named.into_iter().find(|rule| !rule.recipe.is_empty());
        let found = with_recipe.map(|rule| (rule.clone(), "")).or_else(|| self.pattern_for(target, &needs));
        if let Some((rule, stem)) = &found {
            needs.splice(0..0, rule.needs.iter().map(|need| need.replace('%', stem)));
        }
        let needs: Vec<_> = needs.into_iter().unique().collect();
        needs.iter().for_each(|need| self.make(need, depth + 1));
        match found {
            Some((rule, stem)) => self.run(&rule.recipe, target, &needs, stem),
            None if self.is_compiled(target, &needs) => self.run_own_rule(target, &needs, line),
            None => {}
        }
    }

    fn pattern_for<'t>(&self, target: &'t str, needs: &[String]) -> Option<(Rule, &'t str)> {
        self.rules.iter().filter(|rule| !rule.recipe.is_empty()).find_map(|rule| {
            let pattern = rule.targets.iter().find(|pattern| stem_of(pattern, target).is_some())?;
            let takes_anything = pattern == "%";
            let stem =
                stem_of(pattern, target).filter(|_| !takes_anything || self.is_program(target, needs))?;
            Some((rule.clone(), stem))
        })
    }

    /// Whether a target with no recipe is a program, and not only a name for other targets.
    fn is_program(&self, target: &str, needs: &[String]) -> bool {
        let is_source = |need: &String| regex!(r"\.(?:[coh]|cpp|cc)$").is_match(need);
        let is_phony = self
            .rules
            .iter()
            .any(|rule| rule.targets == [".PHONY"] && rule.needs.iter().any(|own| own == target));
        !target.contains('.') && !is_phony && target != "FORCE" && needs.iter().all(is_source)
    }

    fn is_compiled(&self, target: &str, needs: &[String]) -> bool {
        let has_flags = ["CFLAGS", "CXXFLAGS"].iter().any(|name| self.variables.contains_key(*name));
        target.ends_with(".o") || (self.is_program(target, needs) && (has_flags || !needs.is_empty()))
    }

    fn run_own_rule(&mut self, target: &str, needs: &[String], line: usize) {
        let is_cpp = self.variables.contains_key("CXXFLAGS") && !self.variables.contains_key("CFLAGS");
        let named =
            COMPILERS.iter().find(|(end, _)| needs.iter().any(|need| need.ends_with(&format!(".{end}"))));
        let (ending, compiler) = named.unwrap_or(&COMPILERS[usize::from(is_cpp)]);
        let (stem, only_compiles) = target.strip_suffix(".o").map_or((target, ""), |stem| (stem, "-c"));
        let has_own =
            needs.iter().any(|need| [ending, &"o"].iter().any(|end| *need == format!("{stem}.{end}")));
        let source = if has_own { String::new() } else { format!("{stem}.{ending}") };
        let recipe = format!("{compiler} {only_compiles} $(LDFLAGS) {source} $^ $(LDLIBS) -o $@");
        self.run(&[(line, recipe)], target, needs, stem);
    }

    fn run(&mut self, recipe: &[(usize, String)], target: &str, needs: &[String], stem: &str) {
        let (all, first) = (needs.join(" "), needs.first().map_or("", String::as_str));
        for (name, value) in [("@", target), ("<", first), ("^", &all), ("+", &all), ("?", &all), ("*", stem)]
        {
            self.variables.insert(name.into(), value.into());
        }
        for (number, written) in recipe {
            let line = self.expand(written, 0);
            let command = line.trim_start_matches(['@', '-', '+', ' ']);
            self.shell.read(command, *number);
            if !command.is_empty() && !line[..line.len() - command.len()].contains('-') {
                self.shell.count_last_status();
            }
        }
    }
}
