//! Bytes → text. Every file and file name is decoded here.

use std::borrow::Cow;
use std::sync::LazyLock;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use oem_cp::code_table::{
    DECODING_TABLE_CP_MAP, DECODING_TABLE_CP437, DECODING_TABLE_CP850, DECODING_TABLE_CP860,
};
use regex::Regex;
use unicode_normalization::UnicodeNormalization;

/// What a BOM says, else UTF-8, else Windows-1252. No statistical detector is asked: chardetng reads
/// the `"áéíóú"` of a program that counts vowels as Hebrew, which would change its mark.
fn read(bytes: &[u8]) -> (Cow<'_, str>, &'static Encoding) {
    let (text, encoding, _) = str::from_utf8(bytes).map_or(WINDOWS_1252, |_| UTF_8).decode(bytes);
    (text, encoding)
}

pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    read(bytes).0
}

/// For a source that names its own encoding. Editors often save UTF-8 and leave the old name standing.
pub fn decode_as_stated<'a>(bytes: &'a [u8], name: &str) -> Cow<'a, str> {
    let stated =
        Encoding::for_label(name.replace('_', "-").as_bytes()).or(Encoding::for_label(name.as_bytes()));
    let dos_page =
        name.strip_prefix("cp").and_then(|number| DECODING_TABLE_CP_MAP.get(&number.parse().ok()?));
    match (str::from_utf8(bytes).is_ok(), stated.filter(|stated| *stated != UTF_8), dos_page) {
        (false, Some(stated), _) => stated.decode(bytes).0,
        (false, None, Some(page)) => page.decode_string_lossy(bytes).into(),
        _ => decode(bytes),
    }
}

pub fn is_text(bytes: &[u8]) -> bool {
    Encoding::for_bom(bytes).is_some() || !bytes.iter().take(8192).any(|&byte| byte == 0)
}

/// `text`, saved as `original` was.
pub fn encode_like(original: &[u8], text: &str) -> Vec<u8> {
    let bom = if Encoding::for_bom(original).is_some() { "\u{feff}" } else { "" };
    let text = format!("{bom}{text}");
    // encoding_rs reads UTF-16, and does not write it.
    match read(original).1 {
        encoding if encoding == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        encoding if encoding == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        encoding => encoding.encode(&text).0.into_owned(),
    }
}

/// Windows writes names into a zip in a DOS code page, and does not say which. No detector knows those
/// pages, so the first that spells words is taken.
pub fn decode_name(raw: &[u8]) -> String {
    static SPELLS_WORDS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        [("áàâãéêíóôõúüçñ", "ÁÀÂÃÉÊÍÓÔÕÚÜÇÑ"), ("ß-öø-ÿ", "À-ÖØ-Þ")].map(|(lower, upper)| {
            let word = format!("[A-Z{upper}]+|[A-Z{upper}]?[a-z{lower}]+(?:[A-Z][a-z{lower}]*)*");
            Regex::new(&format!("^(?:(?:{word})?(?:[[:ascii:]&&[:^alpha:]]|$))*$")).expect("a fixed pattern")
        })
    });
    let (plain, encoding) = read(raw);
    if encoding == UTF_8 {
        // macOS stores accents apart from their letters.
        return plain.nfc().collect();
    }
    let dos = |table| oem_cp::decode_string_complete_table(raw, table);
    let readings =
        [dos(&DECODING_TABLE_CP850), plain.into(), dos(&DECODING_TABLE_CP860), dos(&DECODING_TABLE_CP437)];
    let spelled = SPELLS_WORDS.iter().find_map(|words| readings.iter().find(|name| words.is_match(name)));
    spelled.unwrap_or(&readings[0]).clone()
}

#[cfg(test)]
mod tests {
    use oem_cp::code_table::{ENCODING_TABLE_CP437, ENCODING_TABLE_CP850, ENCODING_TABLE_CP860};
    use oem_cp::encode_string_lossy;

    use super::*;

    #[test]
    fn accented_names_survive_each_encoding() {
        let names =
            "João Conceição,José Antônio,Ângela Müller,Érica Simões,Inês Araújo,MÁRCIA,Luís,Søren_1_lab/aB.c";
        for name in names.split(',') {
            assert_eq!(decode_name(&encode_string_lossy(name, &ENCODING_TABLE_CP850)), name);
            assert_eq!(decode_name(&WINDOWS_1252.encode(name).0), name);
        }
        assert_eq!(decode_name(&encode_string_lossy("João", &ENCODING_TABLE_CP860)), "João");
        assert_eq!(decode_name(&encode_string_lossy("José Peña", &ENCODING_TABLE_CP437)), "José Peña");
        assert_eq!(decode_name("Joa\u{303}o".as_bytes()), "João");
    }

    #[test]
    fn text_is_read_and_saved_again_in_its_own_encoding() {
        let text = "vogais = \"áéíóú\"";
        let marked = format!("\u{feff}{text}");
        let utf16 = |bytes_of: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes_of).collect();
        let latin = WINDOWS_1252.encode(text).0.into_owned();
        for saved in
            [text.into(), marked.clone().into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), latin]
        {
            assert_eq!(decode(&saved), text);
            assert_eq!(encode_like(&saved, text), saved);
        }
    }
}
