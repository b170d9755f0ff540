//! What can be told of a shell line without running it.

use regex::regex;

/// Words after which a command comes.
const LEADERS: [&str; 11] = ["if", "then", "elif", "else", "do", "while", "until", "!", "{", "exec", "time"];

/// The shell's own words, which no machine lacks.
const OWN_WORDS: &str = ". alias break case cd command continue done esac eval exit export fi for getopts local read readonly \
    return set shift trap type ulimit umask unset wait";

pub fn is_own_word(name: &str) -> bool {
    OWN_WORDS.split(' ').any(|own| own == name)
}

pub fn needs_shell(line: &str) -> bool {
    line.contains(['&', '|', ';', '<', '>', '*', '$', '`', '\n'])
        || line.split(' ').next().is_some_and(|word| word.contains('='))
}

/// The words of each simple command of `line`, from the program's name on, without their quotes.
pub fn commands(line: &str) -> Vec<Vec<String>> {
    let pieces = regex!(r#"(?<end>[;&|()`\n])|(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[<>]&|[^\s;&|()`'"\\])+"#);
    let mut commands = vec![Vec::new()];
    for piece in pieces.captures_iter(line) {
        let (word, last) = (&piece[0], commands.len() - 1);
        let precedes_program = commands[last].is_empty() && (LEADERS.contains(&word) || word.contains('='));
        if piece.name("end").is_some() {
            commands.push(Vec::new());
        } else if !precedes_program {
            commands[last].push(word.replace(['\'', '"'], ""));
        }
    }
    commands.retain(|words| !words.is_empty());
    commands
}

/// The names that `line` looks for on the `PATH`, and the shell's own among them.
pub fn programs(line: &str) -> impl Iterator<Item = String> {
    let is_name = |word: &String| word.chars().all(|c| c.is_alphanumeric() || "+-_.".contains(c));
    commands(line).into_iter().filter_map(|words| words.into_iter().next()).filter(is_name)
}

#[cfg(test)]
mod tests {
    #[test]
    fn programs_are_the_first_words_outside_quotes() {
        let line = "A=1 {run} x 2>&1 | awk '{ print; exit }' && if cmp a b; then ./own $(seq 3); fi";
        assert_eq!(super::programs(line).collect::<Vec<_>>(), ["awk", "cmp", "seq", "fi"]);
    }
}
