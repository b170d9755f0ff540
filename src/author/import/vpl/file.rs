//! Reading the file as VPL's own evaluator does, oddities and all.

/// Each begins a case if none has begun, and ends an output.
const MAIN_KEYS: [&str; 4] = ["case", "input", "output", "gradereduction"];
const ENDS_AN_INPUT: [&str; 3] = ["case", "output", "gradereduction"];
const OTHER_KEYS: [&str; 7] = [
    "inputend",
    "outputend",
    "failmessage",
    "programtorun",
    "programarguments",
    "expectedexitcode",
    "variation",
];

/// A value, and the line on which it starts.
#[derive(Clone, Default)]
pub struct Value {
    pub line: usize,
    pub text: String,
}

#[derive(Default)]
pub struct VplCase {
    pub title: Value,
    pub input: String,
    /// Any one of them is right.
    pub outputs: Vec<Value>,
    pub reduction: Option<Value>,
    pub exit: Option<Value>,
    pub program: Value,
    pub arguments: String,
    pub fail_message: Value,
    pub variation: String,
}

#[derive(Default)]
pub struct VplFile {
    pub cases: Vec<VplCase>,
    /// Lines that mean less than they seem to.
    pub remarks: Vec<Value>,
}

impl VplFile {
    fn remark(&mut self, line: usize, text: impl Into<String>) {
        self.remarks.push(Value { line, text: text.into() });
    }
}

fn key_of(line: &str) -> Option<(String, &str)> {
    let (key, value) = line.split_once('=')?;
    Some((key.chars().filter(char::is_ascii_alphabetic).collect::<String>().to_lowercase(), value))
}

pub fn read(text: &str) -> VplFile {
    let (mut file, mut case, mut has_begun) = (VplFile::default(), VplCase::default(), false);
    let (mut input_end, mut output_end) = (String::new(), String::new());
    let mut lines = (1..).zip(text.lines()).peekable();
    while let Some((number, line)) = lines.next() {
        let Some((key, value)) = key_of(line) else {
            if !line.trim().is_empty() && !line.trim_start().starts_with('#') {
                file.remark(number, "this line belongs to no key, so it is left out, as VPL leaves it");
            }
            continue;
        };
        let trimmed = Value { line: number, text: value.trim().into() };
        match key.as_str() {
            "input" => case.input += &block(value, &mut lines, &input_end, &ENDS_AN_INPUT, &mut file).0,
            "output" => {
                let (mut text, has_end_mark) = block(value, &mut lines, &output_end, &MAIN_KEYS, &mut file);
                text.truncate(text.len() - usize::from(!has_end_mark));
                case.outputs.push(Value { line: number, text });
            }
            "case" => {
                file.cases.extend(has_begun.then(|| std::mem::take(&mut case)));
                case.title = trimmed;
            }
            "gradereduction" => case.reduction = Some(trimmed),
            "expectedexitcode" => case.exit = Some(trimmed),
            "programtorun" => case.program = trimmed,
            "programarguments" => case.arguments = trimmed.text,
            "failmessage" => case.fail_message = trimmed,
            "variation" => case.variation = trimmed.text.to_lowercase(),
            "inputend" => input_end = trimmed.text,
            "outputend" => output_end = trimmed.text,
            _ => {
                let key = line[..line.len() - value.len() - 1].trim();
                file.remark(
                    number,
                    format!("`{key}` is no key of VPL's standard evaluator, so it is left out"),
                );
            }
        }
        has_begun |= MAIN_KEYS.contains(&&*key);
        if case.title.line == 0 {
            case.title.line = number;
        }
    }
    file.cases.extend(has_begun.then_some(case));
    file
}

/// It runs to the end mark if there is one, and else to a line with one of `closers`. Returns whether it met the mark.
fn block<'t>(
    first: &'t str,
    lines: &mut std::iter::Peekable<impl Iterator<Item = (usize, &'t str)>>,
    end_mark: &str,
    closers: &[&str],
    file: &mut VplFile,
) -> (String, bool) {
    let (mut text, mut line) = (String::new(), first);
    loop {
        if let Some((before, _)) = line.split_once(end_mark).filter(|_| !end_mark.is_empty()) {
            return (text + before, true);
        }
        text += &format!("{line}\n");
        let closes =
            |line: &str| end_mark.is_empty() && key_of(line).is_some_and(|(key, _)| closers.contains(&&*key));
        let Some((number, next)) = lines.next_if(|(_, next)| !closes(next)) else { return (text, false) };
        let is_known = |key: &str| MAIN_KEYS.contains(&key) || OTHER_KEYS.contains(&key);
        if end_mark.is_empty() && key_of(next).is_some_and(|(key, _)| is_known(&key)) {
            let text = "VPL takes this line for a part of the input or output above it, and so it is here";
            file.remark(number, format!("{text}; if it is a key, move it up"));
        }
        line = next;
    }
}
