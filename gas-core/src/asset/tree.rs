//! A RON file as a tree in which every value knows its place.
//!
//! `ron` gives no places for values, but a borrowed `RawValue` points into the file. So `ron` checks the whole file
//! first, and then splits each value into its raw parts.

use std::rc::Rc;

use ron::value::RawValue;
use serde::Deserialize;
use serde::de::{Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use crate::diagnostic::Span;
use crate::limits;

#[derive(Clone, Debug)]
pub(super) struct Item {
    pub span: Span,
    pub shape: Shape,
}

#[derive(Clone, Debug)]
pub(super) enum Shape {
    /// As written, so that no float comes in between.
    Number(Rc<str>),
    Text(Rc<str>),
    Boolean(bool),
    List(Rc<[Item]>),
    Map(Rc<[(Item, Item)]>),
    /// `Name`, `Name(..)` or `(..)`.
    Group(Rc<Group>),
    /// `None`.
    Absent,
    /// A character or bytes, which nothing takes.
    Other,
}

#[derive(Debug, Default)]
pub(super) struct Group {
    pub name: Option<Word>,
    pub fields: Vec<(Word, Item)>,
    pub items: Vec<Item>,
}

#[derive(Clone, Debug)]
pub(super) struct Word {
    pub text: Rc<str>,
    pub span: Span,
}

impl Item {
    pub fn described(&self) -> String {
        match &self.shape {
            Shape::Number(text) => format!("the number {text}"),
            Shape::Text(text) if text.len() <= 40 => format!("the text \"{text}\""),
            Shape::Text(_) => "text".into(),
            Shape::Boolean(truth) => format!("`{truth}`"),
            Shape::List(_) => "a list in `[ ]`".into(),
            Shape::Map(_) => "a map in `{ }`".into(),
            Shape::Group(group) => group.name.as_ref().map_or("`( )`".into(), |name| format!("`{}`", name.text)),
            Shape::Absent => "`None`".into(),
            Shape::Other => "single quotes or bytes".into(),
        }
    }

    pub fn text(&self) -> Option<&str> {
        if let Shape::Text(text) = &self.shape { Some(text) } else { None }
    }

    /// Without a check of the others.
    pub fn field(&self, name: &str) -> Option<&Item> {
        let Shape::Group(group) = &self.shape else { return None };
        group.fields.iter().find(|field| &*field.0.text == name).map(|field| &field.1)
    }

    /// The name of `Name` or `Name(..)`.
    pub fn tag(&self) -> Option<&Word> {
        if let Shape::Group(group) = &self.shape { group.name.as_ref() } else { None }
    }
}

pub(super) struct SyntaxError {
    pub span: Span,
    pub message: String,
    pub help: Option<&'static str>,
}

/// `None` for a file with nothing but comments. The text ends with a newline.
pub(super) fn parse(file: u32, text: &str) -> Result<Option<Item>, SyntaxError> {
    let parser = Parser { file, text };
    let mut whole = ron::Deserializer::from_str(text).map_err(|error| {
        let line: usize = text.split_inclusive('\n').take(error.span.start.line - 1).map(str::len).sum();
        parser.explain(&error.code, line)
    })?;
    let body = whole.remainder();
    if body.is_empty() {
        return Ok(None);
    }
    let checked = IgnoredAny::deserialize(&mut whole).and_then(|_| whole.end());
    checked.map_err(|error| parser.explain(&error, text.len() - whole.remainder().len()))?;
    parser.item(body, 0).map(Some)
}

struct Parser<'t> {
    file: u32,
    text: &'t str,
}

impl<'t> Parser<'t> {
    /// Of a slice of the file.
    fn span(&self, part: &str) -> Span {
        let start = (part.as_ptr() as usize - self.text.as_ptr() as usize) as u32;
        Span { file: self.file, start, end: start + part.len() as u32 }
    }

    fn word(&self, part: &str) -> Word {
        Word { text: part.trim_start_matches("r#").into(), span: self.span(part) }
    }

    /// The value that `raw` starts with, after any comments.
    fn item(&self, raw: &'t str, depth: usize) -> Result<Item, SyntaxError> {
        let start = self.span(raw).start as usize;
        let mut reader =
            ron::Deserializer::from_str(&self.text[start..]).map_err(|error| self.explain(&error.code, start))?;
        let rest = reader.remainder();
        let failed = |error: ron::Error| self.explain(&error, self.span(rest).start as usize);
        if depth > limits::FILE_NESTING {
            return Err(failed(ron::Error::ExceededRecursionLimit));
        }
        let in_word = |character: char| unicode_ident::is_xid_continue(character) || "+-.#=".contains(character);
        let word = &rest[..rest.find(|character| !in_word(character)).unwrap_or(rest.len())];
        let simple = |shape| Ok(Item { span: self.span(word), shape });
        let shape = match word {
            "true" | "false" => return simple(Shape::Boolean(word == "true")),
            "None" => return simple(Shape::Absent),
            _ if ["NaN", "inf"].contains(&word)
                || word.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first)) =>
            {
                return simple(Shape::Number(word.into()));
            }
            _ if rest[word.len()..].starts_with('"') && !word.starts_with('b') => {
                Shape::Text(String::deserialize(&mut reader).map_err(failed)?.into())
            }
            _ if rest[word.len()..].starts_with(['"', '\'']) => {
                IgnoredAny::deserialize(&mut reader).map(|_| Shape::Other).map_err(failed)?
            }
            _ if rest.starts_with('[') => {
                Shape::List(self.items(&Vec::deserialize(&mut reader).map_err(failed)?, depth)?.into())
            }
            _ if rest.starts_with('{') => {
                let parts = reader.deserialize_map(Split { named: false }).map_err(failed)?;
                let entry = |&(key, value): &(&'t str, &'t RawValue)| {
                    Ok((self.item(key, depth + 1)?, self.item(value.get_ron(), depth + 1)?))
                };
                Shape::Map(parts.entries.iter().map(entry).collect::<Result<_, _>>()?)
            }
            _ => return self.group(word, &rest[word.len()..], depth),
        };
        Ok(Item { span: self.span(&rest[..rest.len() - reader.remainder().len()]), shape })
    }

    fn items(&self, raws: &[&'t RawValue], depth: usize) -> Result<Vec<Item>, SyntaxError> {
        raws.iter().map(|raw| self.item(raw.get_ron(), depth + 1)).collect()
    }

    fn group(&self, name: &'t str, after: &'t str, depth: usize) -> Result<Item, SyntaxError> {
        let (mut span, at) = (self.span(name), self.span(after).start as usize);
        let mut group = Group { name: (!name.is_empty()).then(|| self.word(name)), ..Group::default() };
        let mut reader = ron::Deserializer::from_str(after).map_err(|error| self.explain(&error.code, at))?;
        if reader.remainder().starts_with('(') {
            let parts = reader.deserialize_any(Split { named: true }).map_err(|error| self.explain(&error, at))?;
            span.end = self.span(reader.remainder()).start;
            group.items = self.items(&parts.items, depth)?;
            for (field, value) in parts.entries {
                group.fields.push((self.word(field), self.item(value.get_ron(), depth + 1)?));
            }
        }
        match &group.items[..] {
            [inner] if name == "Some" => Ok(inner.clone()),
            _ => Ok(Item { span, shape: Shape::Group(Rc::new(group)) }),
        }
    }

    /// Puts `ron`'s error at byte `at` in a designer's words.
    fn explain(&self, error: &ron::Error, at: usize) -> SyntaxError {
        use ron::Error as E;
        let at = self.text.floor_char_boundary(at);
        let rest = self.text[at..].trim_start_matches([' ', '\t', '\n']);
        let before = self.text[..at].trim_end();
        let next = rest.chars().next();
        let word = rest.split(|character| !unicode_ident::is_xid_continue(character)).next().unwrap_or_default();
        let found = &rest[..word.floor_char_boundary(40).max(next.map_or(0, char::len_utf8))];
        let found_words = next.map_or("the end of the file".into(), |next| match next {
            _ if next.is_whitespace() || next.is_control() || next == '\u{feff}' => {
                format!("the invisible character U+{:04X}", u32::from(next))
            }
            _ => format!("`{found}`"),
        });
        let message = match error {
            E::ExceededRecursionLimit => {
                format!("brackets are nested deeper than the limit of {}", limits::FILE_NESTING)
            }
            E::ExpectedStringEnd => "this text has no closing `\"`".into(),
            E::UnclosedBlockComment => "a `/*` comment has no closing `*/`".into(),
            E::InvalidEscape(_) => "a `\\` in text must be written `\\\\`".into(),
            E::TrailingCharacters => format!("found {found_words} after the `)` that closes the file"),
            E::IntegerOutOfBounds => "this number is too large".into(),
            E::InvalidIntegerDigit { .. }
            | E::ExpectedFloat
            | E::ExpectedInteger
            | E::FloatUnderscore
            | E::UnderscoreAtBeginning => "this is not a number".into(),
            _ if next.is_none() => "the file ends before every bracket is closed".into(),
            E::ExpectedComma => format!("expected `,` or a closing bracket, found {found_words}"),
            E::ExpectedMapColon => format!("expected `:`, found {found_words}"),
            E::ExpectedIdentifier | E::SuggestRawIdentifier(_) => {
                format!("expected the name of a field, found {found_words}")
            }
            E::ExpectedChar => "text goes in double quotes".into(),
            E::NoSuchExtension(name) => format!("`{name}` is not an extension of RON"),
            _ => format!("expected a value, found {found_words}"),
        };
        let help = match next {
            _ if *error == E::TrailingCharacters && !depth_zero(before) => {
                Some("a `)` here or above may be one too many")
            }
            Some('“' | '”' | '‘' | '’' | '„') => {
                Some("these are a word processor's quotes; write a plain `\"`")
            }
            Some('%' | '*' | '+' | '/' | '-') => Some("a percentage or a formula goes in quotes, as in \"25%\""),
            Some('.') => Some("a name with dots goes in quotes"),
            Some('=') => Some("a field is written `name: value`"),
            Some('#' | ';') => Some("items are parted by `,`, and a comment starts with `//`"),
            Some(':') if depth_zero(before) => Some("a file is one `( )` with its sections inside"),
            Some(':') => Some("`( )` holds fields, named without quotes; `{ }` holds entries, named in quotes"),
            Some(')' | ']' | '}') => Some("this bracket may not be of the kind that was last opened"),
            Some(next) if next.is_alphabetic() && before.ends_with("(\"") => {
                Some("this `\"` ends the formula; names in a formula take no quotes")
            }
            Some(next) if next.is_alphabetic() && is_unit(before, &rest[word.len()..]) => {
                Some("a number takes no unit, and times are in seconds")
            }
            _ if *error == E::ExpectedComma => Some("a comma may be missing before this"),
            _ => None,
        };
        let span = if next.is_none() { self.span(&before[before.len()..]) } else { self.span(found) };
        let message = if next == Some(':') && depth_zero(before) {
            "this section is outside the file's `( )`".into()
        } else {
            message
        };
        SyntaxError { span, message, help }
    }
}

/// Whether the word between these two is like the `s` of `4s`, and so is not the next field's name.
fn is_unit(before: &str, after: &str) -> bool {
    let value = before.rsplit(|character| !unicode_ident::is_xid_continue(character)).next().unwrap_or_default();
    value.starts_with(|first: char| first.is_ascii_digit()) && !after.trim_start().starts_with([':', '('])
}

/// Whether no bracket has been opened yet, leaving comments aside.
fn depth_zero(before: &str) -> bool {
    !before.lines().any(|line| line.split("//").next().is_some_and(|code| code.contains(['(', '[', '{'])))
}

#[derive(Default)]
struct Parts<'t> {
    items: Vec<&'t RawValue>,
    entries: Vec<(&'t str, &'t RawValue)>,
}

/// Takes a value apart by one level. The keys are the names of fields if `named`, and otherwise raw values.
struct Split {
    named: bool,
}

impl<'t> Visitor<'t> for Split {
    type Value = Parts<'t>;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("brackets")
    }

    fn visit_unit<E>(self) -> Result<Parts<'t>, E> {
        Ok(Parts::default())
    }

    fn visit_seq<A: SeqAccess<'t>>(self, mut items: A) -> Result<Parts<'t>, A::Error> {
        let items = std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>()?;
        Ok(Parts { items, ..Parts::default() })
    }

    fn visit_map<A: MapAccess<'t>>(self, mut map: A) -> Result<Parts<'t>, A::Error> {
        let mut parts = Parts::default();
        loop {
            let key = if self.named { map.next_key()? } else { map.next_key()?.map(RawValue::get_ron) };
            let Some(key) = key else { return Ok(parts) };
            parts.entries.push((key, map.next_value()?));
        }
    }
}
