//! What students read, in English and Brazilian Portuguese.

/// `say!("key", name = value)` is a [`Message`]: the catalogue's phrase, not yet in any language.
#[macro_export]
macro_rules! say {
    ($key:literal $(, $name:ident = $value:expr)* $(,)?) => {
        $crate::messages::Message::phrase(
            $key,
            [$((stringify!($name), $crate::messages::Fill::fill(&$value))),*],
        )
    };
}

/// `words!(lang, "key", name = value)` is [`say!`], put into words at once. It is for reports, never for what is stored.
#[macro_export]
macro_rules! words {
    ($lang:expr, $($arguments:tt)*) => {
        $crate::say!($($arguments)*).words($lang)
    };
}

mod catalogue;
mod message;
#[cfg(test)]
mod tests;

pub use catalogue::{Lang, fill_in};
pub use message::{Fill, Message};
