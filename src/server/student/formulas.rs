//! A statement's TeX as MathML, which browsers show with no script and no font of ours.

use pulldown_latex::config::DisplayMode;
use pulldown_latex::{Parser, ParserError, RenderConfig, Storage, push_mathml};
use regex::{Captures, regex};

/// `None` if it is not TeX that is understood.
pub fn mathml(tex: &str, is_on_own_line: bool) -> Option<String> {
    let (storage, mut written) = (Storage::new(), String::new());
    let events: Vec<_> = Parser::new(tex, &storage).collect::<Result<_, _>>().ok()?;
    let display_mode = if is_on_own_line { DisplayMode::Block } else { DisplayMode::Inline };
    let config = RenderConfig { display_mode, ..RenderConfig::default() };
    push_mathml(&mut written, events.into_iter().map(Ok::<_, ParserError>), config).ok()?;
    let formula = with_own_tags_alone(&written);
    Some(if is_on_own_line {
        format!("<span class=\"sideways\" tabindex=\"0\">{formula}</span>")
    } else {
        formula
    })
}

/// Any other `<` becomes text. A page's policy forbids `style`.
fn with_own_tags_alone(mathml: &str) -> String {
    let tag_or_sign = regex!(
        r#"(?x) (?<tag> </? m(?:ath|row|i|n|o|text|space|frac|sqrt|root|style|padded|phantom|sub|sup|subsup|under|over
            |underover|multiscripts|prescripts|table|tr|td) (?:\s+[a-z]+="[^"<>]*")* \s*/?> ) | <"#
    );
    let kept = |found: &Captures| match found.name("tag") {
        Some(tag) => {
            regex!(r#"\s(?:style|href|on[a-z]+)="[^"]*""#).replace_all(tag.as_str(), "").into_owned()
        }
        None => "&lt;".into(),
    };
    tag_or_sign.replace_all(mathml, kept).into_owned()
}
