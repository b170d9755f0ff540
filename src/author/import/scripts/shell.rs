//! A shell script as a flat list of commands, with its variables filled in as far as they can be told.

use std::collections::HashMap;

use regex::regex;

/// Stands for text that only a run would tell.
pub const UNKNOWN: &str = "*";
/// Stands for what a program printed, or what a file holds.
pub const CAPTURED: &str = "**";
const LEADERS: [&str; 12] =
    ["then", "else", "do", "{", "}", "exec", "time", "eval", "export", "local", "readonly", "command"];
const CONDITIONS: [&str; 5] = ["if", "elif", "while", "until", "!"];
const DEEPEST: usize = 16;
const LONGEST_VALUE: usize = 4096;

#[derive(Clone, Default)]
pub struct Command {
    pub line: usize,
    /// Never empty.
    pub words: Vec<String>,
    pub reads: Option<String>,
    pub writes: Option<String>,
    pub here_document: String,
    pub merges_stderr: bool,
    /// The next command reads its output.
    pub is_piped: bool,
    /// Something looks at its exit status.
    pub status_counts: bool,
    /// Its output is an argument of the next command that is not inner.
    pub is_inner: bool,
}

#[derive(Default)]
pub struct Shell {
    variables: HashMap<String, String>,
    pub commands: Vec<Command>,
    stops_at_failure: bool,
    pipes_fail: bool,
    depth: usize,
}

pub fn commands_of(script: &str) -> Vec<Command> {
    let mut shell = Shell::default();
    shell.read(script, 1);
    shell.commands
}

/// The text up to the `close` that matches an `open` just before `text`, and what follows it.
pub fn enclosed(text: &str, open: char, close: char) -> (&str, &str) {
    let mut depth = 0_usize;
    for (at, next) in text.char_indices() {
        if next == close && depth == 0 {
            return (&text[..at], &text[at + 1..]);
        }
        depth = if next == close { depth - 1 } else { depth + usize::from(next == open) };
    }
    (text, "")
}

impl Shell {
    /// `line` is where `script` starts in its file.
    pub fn read(&mut self, script: &str, mut line: usize) {
        let (mut rest, mut command, mut end_mark) = (script, Command::default(), None);
        let mut counted = script.len();
        while !rest.is_empty() {
            line += script[script.len() - counted..script.len() - rest.len()].matches('\n').count();
            counted = rest.len();
            if command.words.is_empty() {
                command.line = line;
            }
            if let Some(blank) = regex!(r"^(?:[ \t]+|\\\n|#.*|\(\(.*?\)\))").find(rest) {
                rest = &rest[blank.end()..];
            } else if let Some(found) = regex!(r#"^<<-?\s*['"\\]?(\w+)['"]?"#).captures(rest) {
                (end_mark, rest) = (Some(format!("\n{}", &found[1])), &rest[found[0].len()..]);
            } else if let Some(sign) = regex!(r"^(?:\d?>&[\d-]|&>>?|\d?>>?|<<<|<[^(])").find(rest) {
                let sign = if sign.as_str().starts_with('<') && sign.as_str() != "<<<" {
                    "<"
                } else {
                    sign.as_str()
                };
                rest = self.redirect(sign, &rest[sign.len()..], &mut command);
            } else if let Some(joint) = regex!(r"^(?:&&|\|\||\|&|[;&|()\n])").find(rest) {
                rest = &rest[joint.end()..];
                if let Some(mark) = end_mark.take_if(|_| joint.as_str() == "\n") {
                    let (body, after) = rest.split_once(&mark).unwrap_or((rest, ""));
                    (command.here_document, rest) = (body.into(), after);
                }
                self.finish(std::mem::take(&mut command), joint.as_str());
            } else {
                let words = self.words(&mut rest, line);
                self.add_words(words, &mut command);
            }
        }
        self.finish(command, "");
    }

    /// As make does for each line of a recipe.
    pub fn count_last_status(&mut self) {
        if let Some(last) = self.commands.last_mut() {
            last.status_counts = true;
        }
    }

    fn redirect<'t>(&mut self, sign: &str, rest: &'t str, command: &mut Command) -> &'t str {
        command.merges_stderr |= sign == "2>&1" || sign.starts_with('&');
        if sign.contains(">&") {
            return rest;
        }
        let mut rest = rest.trim_start_matches([' ', '\t']);
        let file = Some(self.words(&mut rest, command.line).join(" "));
        match sign {
            "<" | "<<<" => command.reads = file,
            _ if sign.starts_with('2') => {}
            _ => command.writes = file,
        }
        rest
    }

    fn add_words(&mut self, words: Vec<String>, command: &mut Command) {
        let first = words.first().filter(|_| command.words.is_empty()).map_or("", String::as_str);
        if let Some(assignment) =
            regex!(r"(?s)^(\w+)=(.*)").captures(&words.join(" ")).filter(|_| !first.is_empty())
        {
            let value = Some(&assignment[2]).filter(|value| value.len() <= LONGEST_VALUE).unwrap_or(UNKNOWN);
            self.variables.insert(assignment[1].into(), value.into());
        } else if CONDITIONS.contains(&first) {
            command.status_counts = true;
        } else if !LEADERS.contains(&first) {
            command.words.extend(words);
        }
    }

    fn finish(&mut self, mut command: Command, joint: &str) {
        let words: Vec<_> = command.words.iter().map(String::as_str).collect();
        match words[..] {
            [] => return,
            ["for", name, "in", first, ..] => {
                let value = if first.contains(UNKNOWN) || first.ends_with(".in") { first } else { UNKNOWN };
                self.variables.insert(name.into(), value.into());
            }
            ["set", ..] => {
                self.stops_at_failure |= words.iter().any(|word| word.starts_with('-') && word.contains('e'));
                self.pipes_fail |= words.contains(&"pipefail");
            }
            _ => {}
        }
        command.is_piped = matches!(joint, "|" | "|&");
        command.merges_stderr |= joint == "|&";
        command.status_counts |= self.stops_at_failure || matches!(joint, "&&" | "||");
        if command.is_piped {
            command.status_counts = self.pipes_fail;
        }
        if matches!(words[..], ["true" | ":"]) {
            // `|| true` is there to overlook a failure.
            self.commands.last_mut().into_iter().for_each(|last| last.status_counts = false);
        }
        command.is_inner = self.depth > 0;
        self.commands.push(command);
    }

    /// Takes one word from `rest`. A variable outside quotes may make several of it.
    fn words(&mut self, rest: &mut &str, line: usize) -> Vec<String> {
        let (mut words, mut is_quoted) = (vec![String::new()], false);
        while let Some(next) = rest.chars().next() {
            let starts_inner = !is_quoted && rest.starts_with("<(");
            if !is_quoted && !starts_inner && " \t\n;&|()<>".contains(next) {
                // A stray sign must not keep the reader on the spot.
                *rest = &rest[usize::from(next == '<' && rest.len() == 1)..];
                break;
            }
            *rest = &rest[next.len_utf8()..];
            let piece = match next {
                '"' => {
                    is_quoted = !is_quoted;
                    continue;
                }
                '\'' if !is_quoted => take(rest, |text| text.split_once('\'').unwrap_or((text, ""))).into(),
                '\\' => escaped(rest, is_quoted),
                '`' => self.inner(take(rest, |text| text.split_once('`').unwrap_or((text, ""))), line),
                '$' => self.expansion(rest, line),
                '<' if starts_inner => self.expansion(rest, line),
                other => other.into(),
            };
            let mut parts = piece.split(|c: char| next == '$' && !is_quoted && c.is_whitespace());
            words.last_mut().into_iter().zip(parts.next()).for_each(|(word, part)| *word += part);
            words.extend(parts.map(String::from));
        }
        words.retain(|word| !word.is_empty());
        words
    }

    /// After a `$`.
    fn expansion(&mut self, rest: &mut &str, line: usize) -> String {
        if rest.starts_with('(') {
            return self.inner(take(rest, |text| enclosed(&text[1..], '(', ')')), line);
        }
        let written = match regex!(r"^(?:[A-Za-z_]\w*|[\d@*#?$!])").find(rest) {
            Some(name) => take(rest, |text| text.split_at(name.end())),
            None if rest.starts_with('{') => take(rest, |text| enclosed(&text[1..], '{', '}')),
            None => return "$".into(),
        };
        if written == "?" {
            self.count_last_status();
        }
        let (name, default) =
            written.split_once(":-").or(written.split_once(":=")).unwrap_or((written, UNKNOWN));
        self.variables.get(name).map_or(default.trim_matches('"'), String::as_str).into()
    }

    /// Reads a command within a word, and returns what can be told of its output.
    fn inner(&mut self, script: &str, line: usize) -> String {
        let before = self.commands.len();
        if self.depth < DEEPEST {
            self.depth += 1;
            self.read(script, line);
            self.depth -= 1;
        }
        match &self.commands[before..] {
            [first, ..] if first.words[0] == "ls" && first.words.len() > 1 => {
                format!("{UNKNOWN}{}", if script.contains(".in") { ".in" } else { "" })
            }
            [first, ..] if first.words[0] == "cat" || first.reads.is_some() => CAPTURED.into(),
            [] if script.starts_with('<') => CAPTURED.into(),
            _ => UNKNOWN.into(),
        }
    }
}

/// Moves `rest` past the first part of `split`, and returns that part.
fn take<'t>(rest: &mut &'t str, split: impl FnOnce(&'t str) -> (&'t str, &'t str)) -> &'t str {
    let (taken, after) = split(rest);
    *rest = after;
    taken
}

/// After a backslash.
fn escaped(rest: &mut &str, is_quoted: bool) -> String {
    match take(rest, |text| text.split_at(text.chars().next().map_or(0, char::len_utf8))) {
        "\n" => String::new(),
        other if is_quoted && !"$`\"\\".contains(other) => format!("\\{other}"),
        other => other.into(),
    }
}
