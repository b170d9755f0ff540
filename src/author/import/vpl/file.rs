//! Reading the file as VPL's own evaluator does, oddities and all.

const KEYS: [&str; 11] = [
    "case",
    "input",
    "output",
    "inputend",
    "outputend",
    "gradereduction",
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
            let is_text = !line.trim().is_empty() && !line.trim_start().starts_with('#');
            file.remarks.extend(is_text.then(|| Value {
                line: number,
                text: "this line belongs to no key, so it is left out, as VPL leaves it".into(),
            }));
            continue;
        };
        let trimmed = Value { line: number, text: value.trim().into() };
        match key.as_str() {
            "input" => {
                case.input +=
                    &block(value, &mut lines, &input_end, &["output", "gradereduction", "case"], &mut file).0
            }
            "output" => {
                let (mut text, has_end_mark) = block(
                    value,
                    &mut lines,
                    &output_end,
                    &["input", "output", "gradereduction", "case"],
                    &mut file,
                );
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
            _ => file.remarks.push(Value {
                line: number,
                text: format!(
                    "`{}` is no key of VPL's standard evaluator, so it is left out",
                    line[..line.len() - value.len() - 1].trim()
                ),
            }),
        }
        has_begun |= matches!(&*key, "input" | "output" | "case" | "gradereduction");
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
        if end_mark.is_empty() && key_of(next).is_some_and(|(key, _)| KEYS.contains(&&*key)) {
            let text = "VPL takes this line for a part of the input or output above it, and so it is here; if it is a key, move it up".into();
            file.remarks.push(Value { line: number, text });
        }
        line = next;
    }
}
