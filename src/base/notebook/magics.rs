//! What only IPython understands, written as Python. No line moves, and the code in a magic stays in sight of rules.

use regex::regex;

/// Before a line that is no Python. `gabarito_cells.py` takes it off where it needs the line.
const ASIDE: &str = "#| ";
const LINE_MAGIC: &str = "get_ipython().run_line_magic(";
/// Ends a line that closes what its cell left open, so that the next cell is read by itself. It is never run.
const CLOSING: &str = "  #| left open";
/// The body of these is Python.
const AROUND_CODE: [&str; 6] = ["time", "timeit", "capture", "prun", "debug", "memit"];

/// Whether a line of a script is not as its author wrote it.
pub fn is_translated(line: &str) -> bool {
    line.starts_with(ASIDE) || line.contains(LINE_MAGIC) || line.ends_with(CLOSING)
}

pub(super) fn of_cell(source: &str) -> String {
    // An author's own line must not pass for one that is never run.
    let source = &source.replace(CLOSING, "  # | left open");
    let magic = regex!(r"\A((?:[ \t]*(?:#.*)?\n)*)[ \t]*(%%(\w+|!).*)\n?").captures(source);
    let Some(magic) = magic else { return closed(source) };
    let (before, line, name, body) = (&magic[1], &magic[2], &magic[3], &source[magic[0].len()..]);
    let writes_python = matches!(name, "writefile" | "file") && regex!(r#"\.py["']?\s*$"#).is_match(line);
    let body = if AROUND_CODE.contains(&name) {
        closed(body)
    } else if writes_python {
        body.into()
    } else {
        body.lines().map(|line| format!("{ASIDE}{line}\n")).collect()
    };
    format!("{before}{ASIDE}{line}\n{body}")
}

fn closed(code: &str) -> String {
    let (python, open) = translate(code);
    let closers: String = open.quote.into_iter().chain(open.brackets.into_iter().rev()).collect();
    if closers.is_empty() { python } else { format!("{python}{closers}{CLOSING}\n") }
}

/// For code that has no cell magic.
pub fn as_python(code: &str) -> String {
    translate(code).0
}

fn translate(code: &str) -> (String, Open) {
    let (mut python, mut open, mut is_in_command) = (String::new(), Open::default(), false);
    let mut has_prompts = false;
    for line in code.lines() {
        // IPython takes the prompts off a pasted session.
        has_prompts |= open.is_nothing() && line.trim_start().starts_with(">>>");
        let prompt = regex!(r"^\s*(?:>>>|\.\.\.)(?: |$)").find(line).filter(|_| has_prompts);
        let line = prompt.map_or(line, |prompt| &line[prompt.end()..]);
        let translated = match is_in_command {
            true => Some(format!("{ASIDE}{line}")),
            false => open.is_nothing().then(|| of_line(line)).flatten(),
        };
        is_in_command = translated.as_deref().is_some_and(is_translated) && line.ends_with('\\');
        let line = translated.as_deref().unwrap_or(line);
        open.pass(line);
        python.extend([line, "\n"]);
    }
    (python, open)
}

/// `None` for plain Python. `line` starts a statement.
fn of_line(line: &str) -> Option<String> {
    let call = |before: &str, name: &str, rest: &str| {
        format!("{before}{LINE_MAGIC}\"{name}\", {})", serde_json::Value::from(rest.trim()))
    };
    if let Some(help) = regex!(r"^(\s*)(?:\?\??\s*[\w.*]+|[\w.*]+\?\??)\s*$").captures(line) {
        return Some(call(&help[1], "pinfo", ""));
    }
    // IPython takes these without their sign.
    if let Some(bare) = regex!(r"^(\s*)((?:pip3?|conda) (?:un)?install .*)").captures(line) {
        return Some(call(&bare[1], "system", &bare[2]));
    }
    // And these, unless the line reads as Python about a variable of that name.
    let bare =
        regex!(r#"^(\s*)(cd|mkdir|cp|mv) +((?:[\w~$"'{]|\.[./]|/\w|-[a-z]+ |-$)[^=]*)$"#).captures(line);
    if let Some(bare) = bare.filter(|bare| !regex!(r"^(?:and|or|if|in|is|not) ").is_match(&bare[3])) {
        return Some(match &bare[2] {
            "cd" => call(&bare[1], "cd", &bare[3]),
            _ => call(&bare[1], "system", line),
        });
    }
    let found = regex!(r"^(\s*(?:[\w., ]+=\s*)?)(?:!|%%? ?(\w+))(.*)").captures(line)?;
    let (before, rest) = (&found[1], &found[3]);
    let shell = if before.contains('=') { "sx" } else { "system" };
    Some(match found.get(2).map_or(shell, |name| name.as_str()) {
        "time" | "prun" if rest.trim_start().starts_with(|first| !matches!(first, '-' | '!' | '%')) => {
            format!("{before}{}", rest.trim_start())
        }
        name => call(before, name, rest),
    })
}

/// What the lines so far have left open, each as what closes it.
#[derive(Default)]
struct Open {
    quote: Option<&'static str>,
    brackets: Vec<&'static str>,
    is_continued: bool,
}

impl Open {
    fn is_nothing(&self) -> bool {
        self.quote.is_none() && self.brackets.is_empty() && !self.is_continued
    }

    fn pass(&mut self, line: &str) {
        let mut rest = line.as_bytes();
        self.is_continued = false;
        while let Some(&next) = rest.first() {
            let mut length = 1;
            match (self.quote, next) {
                (_, b'\\') => (length, self.is_continued) = (2, rest.len() == 1),
                (Some(quote), _) if rest.starts_with(quote.as_bytes()) => {
                    (length, self.quote) = (quote.len(), None)
                }
                (None, b'#') => break,
                (None, b'"' | b'\'') => {
                    let quotes = ["\"\"\"", "'''", "\"", "'"];
                    self.quote = quotes.into_iter().find(|quote| rest.starts_with(quote.as_bytes()));
                    length = self.quote.map_or(1, str::len);
                }
                (None, b'(') => self.brackets.push(")"),
                (None, b'[') => self.brackets.push("]"),
                (None, b'{') => self.brackets.push("}"),
                (None, b')' | b']' | b'}') => drop(self.brackets.pop()),
                _ => {}
            }
            rest = rest.get(length..).unwrap_or_default();
        }
        self.quote = self.quote.filter(|quote| quote.len() == 3 || self.is_continued);
    }
}

#[cfg(test)]
mod tests {
    use super::of_cell;

    #[test]
    fn python_that_looks_like_a_magic_is_left_alone() {
        for code in ["x = (a\n  % b\n  != c)\n", "s = '''\n%time\n!ls\n'''\n", "x = a \\\n  %b\n", "x %= 2\n"]
        {
            assert_eq!(of_cell(code), code);
        }
        let variables = "cd = 1\ncd /= 2\ncd - 1\ncp (a)\nmv if a else b\n";
        assert_eq!(of_cell(variables), variables);
    }

    #[test]
    fn magics_keep_their_code_and_their_lines() {
        assert_eq!(of_cell("if a:\n  %time x = f()\ny = %time g()"), "if a:\n  x = f()\ny = g()\n");
        assert_eq!(of_cell(">>> if a:\n...     b = [\n... 1]"), "if a:\n    b = [\n1]\n");
        assert_eq!(of_cell("'''\n>>> a\n'''\n..."), "'''\n>>> a\n'''\n...\n");
        assert_eq!(of_cell("%%bash\nls 'a"), "#| %%bash\n#| ls 'a\n");
        for magic in
            ["%prun -s cumulative f()", "%time !ls", "% matplotlib inline", "cd ..", "cd /content/My Drive"]
        {
            assert!(of_cell(magic).starts_with("get_ipython()"), "{magic}");
        }
        assert!(!of_cell("x = 1  #| left open").contains("#| left open"));
        assert_eq!(of_cell("f([1,"), "f([1,\n])  #| left open\n");
    }
}
