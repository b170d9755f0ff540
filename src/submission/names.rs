//! File names in the encodings that zip tools use.

use oem_cp::code_table::{DECODING_TABLE_CP437, DECODING_TABLE_CP850, DECODING_TABLE_CP860};
use oem_cp::decode_string_complete_table;
use unicode_normalization::UnicodeNormalization;

/// A name that is not UTF-8 does not say what it is: the reading that looks most like words wins.
pub fn decode(raw: &[u8]) -> String {
    if let Ok(name) = str::from_utf8(raw) {
        // macOS stores accents apart from their letters.
        return name.nfc().collect();
    }
    let dos = [&DECODING_TABLE_CP860, &DECODING_TABLE_CP437, &DECODING_TABLE_CP850]
        .map(|table| decode_string_complete_table(raw, table));
    let windows = encoding_rs::WINDOWS_1252.decode_without_bom_handling(raw).0.into_owned();
    // The last of equals wins, and CP850 is what Windows uses for zips in Brazil and western Europe.
    [windows].into_iter().chain(dos).max_by_key(|name| plausibility(name)).unwrap_or_default()
}

fn plausibility(name: &str) -> i32 {
    let characters: Vec<_> = name.chars().collect();
    let score = |index: usize| {
        let letter = characters[index];
        let before = index.checked_sub(1).map(|index| characters[index]).filter(char::is_ascii_alphabetic);
        let after = characters.get(index + 1).copied().filter(char::is_ascii_alphabetic);
        let wrong_case = match before {
            Some(before) if before.is_lowercase() => letter.is_uppercase(),
            Some(_) => after.is_some_and(|after| after.is_uppercase() != letter.is_uppercase()),
            None => false,
        };
        match letter.to_lowercase().next().unwrap_or(letter) {
            _ if letter.is_ascii() => 0,
            'á' | 'à' | 'â' | 'ã' | 'é' | 'ê' | 'í' | 'ó' | 'ô' | 'õ' | 'ú' | 'ü' | 'ç' | 'ñ' => {
                4 - 3 * i32::from(wrong_case)
            }
            'ß'..='ÿ' => 2 - 3 * i32::from(wrong_case),
            _ => -4,
        }
    };
    (0..characters.len()).map(score).sum()
}

#[cfg(test)]
mod tests {
    use oem_cp::code_table::{ENCODING_TABLE_CP850, ENCODING_TABLE_CP860};

    #[test]
    fn accented_names_survive_each_encoding() {
        for name in [
            "João Conceição",
            "José Antônio",
            "Ângela Müller",
            "Érica Simões",
            "Inês Araújo",
            "MÁRCIA",
            "Luís",
        ] {
            assert_eq!(super::decode(&oem_cp::encode_string_lossy(name, &ENCODING_TABLE_CP850)), name);
            assert_eq!(super::decode(&encoding_rs::WINDOWS_1252.encode(name).0), name);
        }
        assert_eq!(super::decode(&oem_cp::encode_string_lossy("João", &ENCODING_TABLE_CP860)), "João");
        assert_eq!(super::decode("Joa\u{303}o".as_bytes()), "João");
    }
}
