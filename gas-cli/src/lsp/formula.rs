//! The words around a place in a formula, which need not be finished.

use std::ops::Range;

use gas_core::tools::Kind;

use super::built_ins::{self, BuiltIn};

pub struct Spot<'t> {
    /// The name that the place touches. It may be empty.
    pub word: Range<usize>,
    /// That, with the names and dots on both sides.
    pub dotted: Range<usize>,
    /// What stands before a dot that is just before `word`. Empty after a bracket, as in `nobody().`.
    pub receiver: Option<&'t str>,
    /// The call whose brackets it is in, and the arguments before its own.
    call: Option<(&'t str, Vec<&'t str>)>,
}

/// A little more than the loader allows.
pub fn is_in_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_' || !(character.is_ascii() || character.is_whitespace())
}

fn is_in_dotted(character: char) -> bool {
    is_in_name(character) || character == '.'
}

impl<'t> Spot<'t> {
    pub fn new(text: &'t str, formula: Range<usize>, at: usize) -> Self {
        let (before, after) = (&text[formula.start..at], &text[at..formula.end]);
        let reach = |fits: fn(char) -> bool| {
            formula.start + before.trim_end_matches(fits).len()..formula.end - after.trim_start_matches(fits).len()
        };
        let (word, dotted) = (reach(is_in_name), reach(is_in_dotted));
        Self { receiver: text[dotted.start..word.start].strip_suffix('.'), word, dotted, call: open_call(before) }
    }

    /// The kind of name that a built-in call takes here.
    pub fn named_kind(&self) -> Option<Kind> {
        let (name, earlier) = self.call.as_ref()?;
        built_ins::call_named(name)?.argument(earlier.len())
    }

    pub fn first_argument(&self) -> Option<&'t str> {
        self.call.as_ref()?.1.first().copied()
    }

    /// The built-in words that can stand here, as far as the receiver tells.
    pub fn built_ins(&self) -> Vec<BuiltIn> {
        match self.receiver.and_then(|receiver| receiver.rsplit('.').next()) {
            None => built_ins::alone().chain(built_ins::of_actors()).collect(),
            Some("event") => built_ins::of_events().collect(),
            Some(_) if self.is_of_point() => built_ins::of_points().collect(),
            Some(_) => built_ins::of_actors().collect(),
        }
    }

    /// Whether an attribute can stand here.
    pub fn is_of_actor(&self) -> bool {
        self.receiver != Some("event") && !self.is_of_point()
    }

    fn is_of_point(&self) -> bool {
        matches!(self.receiver.and_then(|receiver| receiver.rsplit('.').next()), Some("position" | "aim" | "impact"))
    }
}

fn open_call(before: &str) -> Option<(&str, Vec<&str>)> {
    let (mut depth, mut earlier, mut comma) = (0, Vec::new(), None);
    for (at, character) in before.char_indices().rev() {
        match character {
            ')' | ']' => depth += 1,
            '(' | '[' if depth > 0 => depth -= 1,
            '[' => return None,
            ',' | '(' if depth == 0 => {
                if let Some(end) = comma.replace(at) {
                    earlier.insert(0, before[at + 1..end].trim());
                }
                if character == '(' {
                    return Some((&before[before[..at].trim_end_matches(is_in_name).len()..at], earlier));
                }
            }
            _ => {}
        }
    }
    None
}
