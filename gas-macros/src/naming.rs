//! From the names of assets to Rust identifiers.

use std::collections::BTreeMap;

use proc_macro2::{Ident, Span};

/// Of every edition, so that a name does not depend on the game's.
const KEYWORDS: &str = "_ Self abstract as async await become box break const continue crate do dyn else enum extern \
    false final fn for gen if impl in let loop macro match mod move mut override priv pub ref return self static \
    struct super trait true try type typeof unsafe unsized use virtual where while yield";

#[derive(Clone, Copy)]
pub enum Style {
    Constant,
    Struct,
    Field,
}

impl Style {
    /// What `name` is called when nothing else converts alike.
    pub fn short(self, name: &str) -> Ident {
        let words = words(name).into_iter();
        let mut text = match self {
            Self::Constant => words.map(str::to_uppercase).collect::<Vec<_>>().join("_"),
            Self::Field => words.map(str::to_lowercase).collect::<Vec<_>>().join("_"),
            Self::Struct => words.map(capitalized).collect(),
        };
        if !text.starts_with(unicode_ident::is_xid_start) {
            text.insert(0, '_');
        }
        if KEYWORDS.split(' ').any(|keyword| keyword == text) {
            text.push('_');
        }
        Ident::new(&text, Span::call_site())
    }
}

/// Names that share a Rust namespace.
///
/// A name has two possible identifiers, and both follow from that name alone. Its neighbours only decide which of the
/// two exists, so a new neighbour can take an identifier away but cannot take it over.
pub struct Namespace<'n> {
    style: Style,
    /// Keyed by an identifier's text, which the compiler has brought to Unicode's normal form.
    by_short: BTreeMap<String, Vec<&'n str>>,
}

impl<'n> Namespace<'n> {
    pub fn new(style: Style, names: impl IntoIterator<Item = &'n str>) -> Self {
        let mut by_short = BTreeMap::<_, Vec<_>>::new();
        for name in names {
            by_short.entry(style.short(name).to_string()).or_default().push(name);
        }
        Self { style, by_short }
    }

    pub fn ident(&self, name: &str) -> Ident {
        let short = self.style.short(name);
        if self.by_short[&short.to_string()].len() == 1 {
            return short;
        }
        // No short form has anything after a double underscore.
        let hash = xxhash_rust::xxh3::xxh3_64(name.as_bytes()) >> 40;
        let text = match self.style {
            Style::Field => format!("{short}__{hash:06x}"),
            Style::Constant | Style::Struct => format!("{short}__{hash:06X}"),
        };
        Ident::new(&text, Span::call_site())
    }

    /// Each short form that several names come to, with those names.
    pub fn collisions(&self) -> impl Iterator<Item = (Ident, &[&'n str])> {
        self.by_short.values().filter(|names| names.len() > 1).map(|names| (self.style.short(names[0]), &names[..]))
    }
}

/// Splits at dots, underscores and changes of case. Unlike the usual crates it keeps combining marks, without which
/// a name in Thai or Hindi would be misspelt.
fn words(name: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for part in name.split(['.', '_']).filter(|part| !part.is_empty()) {
        let (letters, mut start): (Vec<_>, _) = (part.char_indices().collect(), 0);
        for (place, &(at, letter)) in letters.iter().enumerate().skip(1) {
            let follows_capital = letters[place - 1].1.is_uppercase();
            let leads_small = letters.get(place + 1).is_some_and(|next| next.1.is_lowercase());
            if letter.is_uppercase() && (!follows_capital || leads_small) {
                words.push(&part[start..at]);
                start = at;
            }
        }
        words.push(&part[start..]);
    }
    words
}

fn capitalized(word: &str) -> String {
    let (first, rest) = word.split_at(word.ceil_char_boundary(1));
    first.to_uppercase() + &rest.to_lowercase()
}
