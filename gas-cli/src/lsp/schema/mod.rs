//! What may be written where. The tests hold it to what the loader accepts, and to the reference.

mod definitions;
mod steps;
#[cfg(test)]
mod tests;

pub use definitions::FILE;
use gas_core::tools::Kind;

use super::reference;

/// See [`reference`].
pub type Topics = &'static [&'static str];

#[derive(Clone, Copy, Debug)]
pub enum Value {
    /// Nothing that an editor can help with.
    Free,
    Flag,
    Formula,
    Description,
    Name(Kind),
    /// Of a tag, or of any definition that a warning can be about.
    AnyName,
    /// The name of an effect or an ability, or a formula that gives one.
    NameOrFormula(Kind),
    /// The name that a definition is given.
    Defines(Kind),
    Variable(Whose),
    /// A node of the graph at hand.
    Waypoint,
    List(&'static Value),
    Map(&'static Value, &'static Value),
    Record(&'static Record),
    Choice(&'static [&'static [Variant]]),
    /// The choice of steps, which is named because it contains itself.
    Step,
}

#[derive(Clone, Copy, Debug)]
pub enum Whose {
    /// The definition's at hand.
    Own,
    /// That of the effect, routine or extension that the step names.
    Callee,
    /// That of the abilities that a talent changes.
    Talent,
}

#[derive(Debug)]
pub struct Record {
    pub topics: Topics,
    pub fields: &'static [&'static [(&'static str, Value)]],
}

/// Choices that are explained in one place, and take the same arguments.
#[derive(Debug)]
pub struct Variant {
    pub names: &'static [&'static str],
    pub topics: Topics,
    pub takes: Takes,
}

#[derive(Debug)]
pub enum Takes {
    Nothing,
    InOrder(&'static [Value]),
    Fields(Record),
}

const fn plain(names: &'static [&'static str], topics: Topics) -> Variant {
    Variant { names, topics, takes: Takes::Nothing }
}

const fn in_order(names: &'static [&'static str], topics: Topics, arguments: &'static [Value]) -> Variant {
    Variant { names, topics, takes: Takes::InOrder(arguments) }
}

const fn with_fields(names: &'static [&'static str], topics: Topics, record: Record) -> Variant {
    Variant { names, topics, takes: Takes::Fields(record) }
}

impl Value {
    /// None, unless it is a choice.
    pub fn variants(self) -> impl Iterator<Item = (&'static str, &'static Variant)> {
        let groups = match self {
            Self::Choice(groups) => groups,
            Self::Step => steps::ALL,
            _ => &[],
        };
        groups.iter().copied().flatten().flat_map(|variant| variant.names.iter().map(move |&name| (name, variant)))
    }

    pub fn variant(self, name: &str) -> Option<&'static Variant> {
        self.variants().find(|variant| variant.0 == name).map(|variant| variant.1)
    }
}

impl Record {
    pub fn fields(&self) -> impl Iterator<Item = (&'static str, Value)> {
        self.fields.iter().copied().flatten().copied()
    }

    pub fn field(&self, name: &str) -> Option<Value> {
        self.fields().find(|field| field.0 == name).map(|field| field.1)
    }

    pub fn meaning(&self, field: &str) -> Option<String> {
        self.field(field)?;
        let topics = match field {
            "description" => &["README#Libraries and files#for people"],
            "data" => &["descriptions#Data"],
            _ => self.topics,
        };
        reference::meaning(topics, field)
    }
}

pub fn is_script_step(name: &str) -> bool {
    Value::Choice(&[steps::OF_SCRIPTS]).variant(name).is_some()
}

/// The kind of definition that a section of a file holds.
pub fn kind_in(section: &str) -> Option<Kind> {
    if let Value::Map(&Value::Defines(kind), _) = FILE.field(section)? { Some(kind) } else { None }
}
