//! Whether a line asks for something or tells something, by its words. English, Portuguese and Spanish are known.

use base::text;
use regex::regex;

pub type Words = Vec<String>;

/// They say nothing of what is asked for.
const FILLERS: &str = "# a an the your of for to and now next another other one first second third last st nd rd th number \
    numbers value integer o os as um uma seu sua de do da e agora proximo proxima outro outra primeiro primeira segundo \
    segunda terceiro terceira ultimo numero numeros valor inteiro el la un tu su";

/// In lower case, with `#` for any number.
pub fn words_of(line: &[u8]) -> Words {
    let slug = text::slug(&String::from_utf8_lossy(line));
    let pieces = regex!(r"[0-9]+(?:-[0-9]+)*|[^0-9-]+").find_iter(&slug).map(|piece| piece.as_str());
    pieces
        .map(|piece| if piece.starts_with(|c: char| c.is_ascii_digit()) { "#" } else { piece }.into())
        .collect()
}

pub fn is_filler(word: &str) -> bool {
    FILLERS.split_whitespace().any(|filler| filler == word)
}

pub fn asks(line: &[u8]) -> bool {
    let request = regex!(
        r"(?x) \A (?: \#\ )? (?: (?:please|now|then|next|and|ok|finally|agora|e|entao|depois|por\ favor|favor|me|ahora)\ )*
        (?: enter|type|input|give|insert|write|choose|select|pick|provide|tell|guess|press|what|which|how|who|where|when
          | digite|digitar|informe|informar|entre|insira|inserir|escreva|escolha|selecione|diga|forneca|coloque|introduza|indique
          | pressione|qual|quais|quant[oa]s?|como|ingres[ae]|introduzca|introduce|escrib[ae]|dame|cual|cuant[oa]s? ) \b"
    );
    let has_mark = matches!(line.trim_ascii_end().last(), Some(b':' | b'?' | b'>'));
    // `Input: 5` and `Type is int` start with a noun.
    let is_statement = regex!(r"\A\s*\w+\s*(?:[:=]\s*\S|is\b|was\b)")
        .is_match(&String::from_utf8_lossy(line))
        && !words_of(line).first().is_some_and(|word| word.starts_with("wh") || word == "how");
    has_mark || (request.is_match(&words_of(line).join(" ")) && !is_statement)
}

/// It gives a value, a verdict or a complaint.
pub fn tells(line: &[u8]) -> bool {
    let (words, line) = (words_of(line), String::from_utf8_lossy(line));
    let telling = regex!(
        r"\A(?:is|are|was|not|no|too|got|foi|eh|nao|muito|invalid[oa]?|error?|wrong|errad[oa]|debug)\z"
    );
    !asks(line.as_bytes())
        && (words.iter().all(|word| word == "#")
            || words.iter().any(|word| telling.is_match(word))
            || regex!(r"[:=]\s*[^\s(]|\bé\b|!\s*\z").is_match(&line))
}

/// A rule, or a remark in brackets, such as may follow a question.
pub fn is_aside(line: &[u8]) -> bool {
    matches!(line.trim_ascii(), [b'(', .., b')'] | [b'[', .., b']']) || words_of(line).is_empty()
}
