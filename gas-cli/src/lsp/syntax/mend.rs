//! Writing a half-typed file out as RON that parses, so that the loader still knows what it defines and uses.

use std::ops::Range;

use super::{Bracket, Entry, Form, Group, Node, Tree};

#[derive(Debug, Default)]
pub struct Mended {
    pub text: String,
    /// Where each copied piece starts, in `text` and in the original.
    anchors: Vec<(usize, usize)>,
}

impl Mended {
    pub fn new(tree: &Tree, original: &str) -> Self {
        let mut mended = Self::default();
        tree.root.iter().filter(|root| is_sound(root, original)).for_each(|root| mended.write(root, original));
        mended
    }

    /// Where a part of `text` came from.
    pub fn original(&self, range: Range<usize>) -> Range<usize> {
        let place = |at: usize| {
            let anchor = self.anchors[..self.anchors.partition_point(|anchor| anchor.0 <= at)].last();
            anchor.map_or(0, |(here, there)| there + (at - here))
        };
        place(range.start)..if range.is_empty() { place(range.start) } else { place(range.end - 1) + 1 }
    }

    fn put(&mut self, piece: &str, from: usize) {
        self.anchors.push((self.text.len(), from));
        self.text += piece;
    }

    fn write(&mut self, node: &Node, original: &str) {
        match &node.form {
            Form::Word => self.put(node.name(original), node.range.start),
            Form::Text(inside) => {
                self.put(&format!("\"{}\"", node.name(original).replace(['\\', '"'], " ")), inside.start - 1);
            }
            Form::Group(group) => {
                let (open, close) = match group.bracket {
                    Bracket::Round => ("(", ")"),
                    Bracket::Square => ("[", "]"),
                    Bracket::Curly => ("{", "}"),
                };
                self.put(&format!("{}{open}", node.name(original)), node.range.start);
                for entry in sound_entries(group, original) {
                    for (part, after) in [(&entry.key, ":"), (&entry.value, ",")] {
                        if let Some(part) = part {
                            self.write(part, original);
                            self.text += after;
                        }
                    }
                }
                self.put(close, node.range.end - 1);
            }
        }
    }
}

fn sound_entries<'g>(group: &'g Group, text: &str) -> impl Iterator<Item = &'g Entry> {
    let has_fields = group.entries.iter().any(|entry| entry.key.is_some());
    group.entries.iter().filter(move |entry| {
        let fits = match (group.bracket, &entry.key) {
            (Bracket::Round, Some(key @ Node { form: Form::Word, .. })) => is_identifier(key.name(text)),
            (Bracket::Round, None) => !has_fields,
            (Bracket::Curly, Some(key)) => matches!(key.form, Form::Text(_)) || is_number(key.name(text)),
            (Bracket::Square, None) => true,
            _ => false,
        };
        fits && entry.value.as_ref().is_some_and(|value| is_sound(value, text))
    })
}

fn is_sound(node: &Node, text: &str) -> bool {
    let name = node.name(text);
    match &node.form {
        Form::Word => (is_identifier(name) && name != "Some") || is_number(name),
        Form::Text(_) => true,
        Form::Group(group) if name == "Some" => sound_entries(group, text).map(|it| it.key.is_none()).eq([true]),
        Form::Group(_) => name.is_empty() || (is_identifier(name) && !["true", "false", "None"].contains(&name)),
    }
}

/// All that the language writes without quotes is ASCII.
fn is_identifier(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_alphabetic())
        && word.chars().all(|character| character.is_ascii_alphanumeric() || character == '_')
}

fn is_number(word: &str) -> bool {
    let starts_well = word.trim_start_matches('-').starts_with(|first: char| first.is_ascii_digit());
    starts_well && word.len() < 20 && word.replace('_', "").parse::<f64>().is_ok()
}
