//! Whether a line asks for something or tells something, by its words. English, Portuguese and Spanish are known.

use base::text;
use regex::regex;

pub type Words = Vec<String>;

/// They say nothing of what is asked for.
const FILLERS: &str = "# a an the your of for to and now next another other one first second third last st nd rd th number \
    numbers value integer is more again please mais novamente o os as um uma seu sua de do da e agora proximo proxima outro outra primeiro primeira segundo \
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
        r"(?x) \A (?: \#\ )? (?: (?:now|then|next|and|ok|finally|agora|e|entao|depois|me|ahora)\ )*
        (?: enter|type|input|give|insert|write|choose|select|pick|provide|tell|guess|press|what|which|how|who|where|when
          | please|can\ you|could\ you|i\ need|por\ favor|favor|preciso
          | digite|digitar|informe|informar|entre|insira|inserir|escreva|escolha|selecione|diga|forneca|coloque
          | introduza|indique|pressione|qual|quais|quant[oa]s?|como
          | ingres[ae]|introduzca|introduce|escrib[ae]|dame|cual|cuant[oa]s? ) \b"
    );
    // `Input: 5` and `Type is int` start with a noun.
    let statement = regex!(r"(?i)\A\s*(?:input|type|guess|pick)\s*(?:[:=]\s*\S|is\b|was\b)");
    let is_request = |clause: &str| {
        request.is_match(&words_of(clause.as_bytes()).join(" ")) && !statement.is_match(clause)
    };
    let line = String::from_utf8_lossy(line);
    let mut clauses = line.split([',', '.', '!']);
    line.trim_end().ends_with([':', '?', '>', '='])
        || clauses.next().is_some_and(is_request)
        || (clauses.any(is_request) && !complains(&line))
}

fn complains(line: &str) -> bool {
    let complaint =
        regex!(r"\A(?:not|too|nao|muito|invalid[oa]?|error?|wrong|incorr[a-z]+|errad[oa]|debug)\z");
    words_of(line.as_bytes()).iter().any(|word| complaint.is_match(word))
}

/// It gives a value or a complaint.
pub fn tells(line: &[u8]) -> bool {
    let value =
        regex!(r"(?i)[:=]\s*[^\s(]|\b(?:is|are|was|foi|eh|é|es)\b.*\d|\d.*\b(?:is|are|was|foi|eh|é|es)\s+\w");
    let text = String::from_utf8_lossy(line);
    !asks(line)
        && (words_of(line).iter().all(|word| word == "#") || complains(&text) || value.is_match(&text))
}

/// What a question starts by telling, as `Too low!` in `Too low! Guess again: `. It is empty if there is none.
pub fn news_in(question: &[u8]) -> String {
    let question = String::from_utf8_lossy(question);
    let courtesy = regex!(
        r"(?i)\A\W*(?:thank|great|good|nice|ok|hi\b|hello|welcome|obrigad|[oó]timo|certo|ol[aá]\b|oi\b|gracias)"
    );
    let is_news = |sentence: &&str| {
        let exclaims =
            sentence.trim_end().ends_with('!') && !asks(sentence.as_bytes()) && !courtesy.is_match(sentence);
        sentence.contains(char::is_alphabetic) && (tells(sentence.as_bytes()) || exclaims)
    };
    let first = regex!(r"\A\s*([^\n]+?[.!]) +\S").captures(&question).and_then(|found| found.get(1));
    first.map(|sentence| sentence.as_str()).filter(is_news).map(text::slug).unwrap_or_default()
}

/// They have at least half of their words in common.
pub fn are_alike(one: &Words, other: &Words) -> bool {
    let common = one.iter().filter(|word| other.contains(word));
    common.clone().any(|word| word != "#") && 2 * common.count() >= one.len().max(other.len())
}

/// A rule, or a remark in brackets, such as may follow a question.
pub fn is_aside(line: &[u8]) -> bool {
    matches!(line.trim_ascii(), [b'(', .., b')'] | [b'[', .., b']']) || words_of(line).is_empty()
}
