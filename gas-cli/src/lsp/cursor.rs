//! What belongs at a place in a file, going by the schema.

use std::ops::Range;

use gas_core::tools::Kind;

use super::schema::{FILE, Record, Takes, Value};
use super::syntax::{Bracket, Form, Group, Node, touches};
use super::text::Text;

pub struct Cursor<'t> {
    pub text: &'t str,
    pub at: usize,
    pub wants: Wants,
    /// The word that it touches, or the inside of the quotes that it is in. It may be empty.
    pub word: Range<usize>,
    pub is_quoted: bool,
    /// The brackets that it is in, outermost first.
    pub around: Vec<&'t Node>,
    /// The innermost definition that it is in.
    pub owner: Option<(Kind, &'t Node)>,
}

#[derive(Clone, Copy)]
pub enum Wants {
    Field(&'static Record),
    Value(Value),
}

impl<'t> Cursor<'t> {
    pub fn new(text: &'t Text, at: usize) -> Self {
        let (tree, text, wants) = (text.tree(), &*text.content, Wants::Value(Value::Free));
        let mut cursor = Self { text, at, wants, word: at..at, is_quoted: false, around: Vec::new(), owner: None };
        if let Some(root) = tree.root.as_ref().filter(|_| !tree.is_comment(text, at)) {
            cursor.enter(root, Value::Record(&FILE));
        }
        cursor
    }

    pub fn word(&self) -> &'t str {
        &self.text[self.word.clone()]
    }

    /// The text of a field of the innermost brackets that have it.
    pub fn nearest(&self, fields: &[&'static str]) -> Option<(&'static str, &'t str)> {
        let named = |node: &&Node| fields.iter().find_map(|&it| Some((it, node.field(self.text, it)?.name(self.text))));
        self.around.iter().rev().find_map(named)
    }

    fn enter(&mut self, node: &'t Node, value: Value) {
        match &node.form {
            Form::Group(group) if touches(&group.inside, self.at) => self.enter_group(node, group, value),
            _ => self.land(node, Wants::Value(value)),
        }
    }

    fn land(&mut self, node: &Node, wants: Wants) {
        let name = node.name_range();
        if !name.is_empty() && touches(&name, self.at) || matches!(node.form, Form::Text(_)) && name.start == self.at {
            (self.wants, self.word, self.is_quoted) = (wants, name, matches!(node.form, Form::Text(_)));
        }
    }

    fn enter_group(&mut self, node: &'t Node, group: &'t Group, value: Value) {
        self.around.push(node);
        let name = node.name(self.text);
        let takes = value.variant(name).map(|variant| &variant.takes);
        let entry = group.entries.iter().find(|entry| touches(&entry.slot, self.at));
        let key = group.entries.iter().filter_map(|it| it.key.as_ref()).find(|key| touches(&key.range, self.at));
        let field = entry.and_then(|entry| entry.key.as_ref()).map(|key| key.name(self.text));
        let wants = match (value, takes, group.bracket) {
            _ if name == "Some" => Wants::Value(value),
            (Value::Record(record), _, Bracket::Round) | (_, Some(Takes::Fields(record)), _) => match field {
                Some(field) => Wants::Value(record.field(field).unwrap_or(Value::Free)),
                None => Wants::Field(record),
            },
            (_, Some(Takes::InOrder(arguments)), _) => {
                let nth = group.entries.iter().filter(|entry| entry.slot.end < self.at).count();
                Wants::Value(arguments.get(nth).copied().unwrap_or(Value::Free))
            }
            (Value::List(&item), _, Bracket::Square) => Wants::Value(item),
            (Value::Map(&key, _), _, Bracket::Curly) if field.is_none() => Wants::Value(key),
            (Value::Map(&key, &value), _, Bracket::Curly) => {
                if let (Value::Defines(kind), Some(body)) = (key, entry.and_then(|entry| entry.value.as_ref())) {
                    self.owner = Some((kind, body));
                }
                Wants::Value(value)
            }
            // A list by level, or a point.
            (Value::Formula, _, Bracket::Square | Bracket::Round) => Wants::Value(value),
            _ => return,
        };
        let is_function = || node.field(self.text, "kind").is_some_and(|kind| kind.name(self.text) == "Function");
        let wants = if field == Some("stand_in") && is_function() { Wants::Value(Value::Formula) } else { wants };
        match (entry.and_then(|entry| entry.value.as_ref()).filter(|it| it.range.start <= self.at).or(key), wants) {
            (Some(inner), Wants::Value(value)) => self.enter(inner, value),
            (Some(inner), Wants::Field(_)) => self.land(inner, wants),
            (None, _) => self.wants = wants,
        }
    }

    /// The formula that it is in.
    pub fn formula(&self) -> Option<Range<usize>> {
        match self.wants {
            Wants::Value(Value::Formula | Value::NameOrFormula(_)) if self.is_quoted => Some(self.word.clone()),
            Wants::Value(Value::Description) if self.is_quoted => {
                let start = self.word.start + self.text[self.word.start..self.at].rfind("{=")? + 2;
                let end = self.text[start..self.word.end].find('}').map_or(self.word.end, |end| start + end);
                (self.at <= end).then_some(start..end)
            }
            _ => None,
        }
    }
}
