//! Reading the plain shapes of RON: fields, lists, maps, names and numbers. A wrong one is reported and passed over.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use indexmap::IndexMap;

use super::report::{Problem, Report, listed};
use super::tree::{Item, Shape, Word};
use crate::diagnostic::{Span, closest};
use crate::formula::syntax::is_identifier;
use crate::library::Kind;
use crate::limits;
use crate::num::{Num, NumError};

/// The fields of one `( )`, with each name checked.
#[derive(Clone, Debug, Default)]
pub(super) struct Fields {
    /// What it is, for messages.
    pub what: Rc<str>,
    pub span: Span,
    pub entries: IndexMap<&'static str, (Span, Item)>,
    /// Something was wrong with it, so a field that it lacks is no further mistake.
    pub damaged: bool,
}

impl Fields {
    pub fn get(&self, name: &str) -> Option<&Item> {
        self.entries.get(name).map(|entry| &entry.1).filter(|item| !matches!(item.shape, Shape::Absent))
    }

    /// Where a field's name stands, if it is given and says something.
    pub fn key(&self, name: &str) -> Option<Span> {
        let empty = |item: &Item| match &item.shape {
            Shape::List(items) => items.is_empty(),
            Shape::Map(entries) => entries.is_empty(),
            _ => false,
        };
        self.get(name).filter(|item| !empty(item)).map(|_| self.entries[name].0)
    }
}

impl Report {
    pub fn expected(&mut self, item: &Item, wanted: &str) -> &mut Problem {
        self.error(item.span, format!("expected {wanted}, found {}", item.described()))
    }

    /// Reads `(a: .., b: ..)`. `what` names it, with an article.
    pub fn fields(&mut self, item: &Item, what: &str, names: &[&'static str]) -> Fields {
        if let Some(name) = item.tag() {
            self.error(name.span, format!("expected {what} in `( )`, found `{}`", name.text))
                .help(format!("write `({}: ..)`, with no name before it", names[0]));
            return Fields { span: item.span, damaged: true, ..Fields::default() };
        }
        self.tagged_fields(item, what, names)
    }

    /// Reads `Name(a: .., b: ..)`, whose name the caller knows. A misspelt field counts as the one that was meant.
    pub fn tagged_fields(&mut self, item: &Item, what: &str, names: &[&'static str]) -> Fields {
        let mut fields =
            Fields { what: what.into(), span: item.tag().map_or(item.span, |name| name.span), ..Fields::default() };
        let group = match &item.shape {
            Shape::Group(group) if group.items.is_empty() => group,
            shape => {
                let problem = match shape {
                    Shape::Group(_) => self.error(item.span, format!("{what} takes its fields by name")),
                    _ => self.expected(item, &format!("{what} in `( )`")),
                };
                problem.help(format!("its fields are {}", listed(names.iter().copied())));
                return Fields { damaged: true, ..fields };
            }
        };
        let unwritten =
            LazyCell::new(|| Vec::from_iter(names.iter().copied().filter(|name| item.field(name).is_none())));
        for (word, value) in &group.fields {
            let name = names.iter().copied().find(|&name| name == &*word.text).or_else(|| {
                let meant =
                    closest(&word.text, unwritten.iter().copied().filter(|name| !fields.entries.contains_key(name)));
                let help = meant.map_or_else(
                    || format!("its fields are {}", listed(names.iter().copied())),
                    |name| format!("did you mean `{name}`?"),
                );
                self.error(word.span, format!("{what} has no field `{}`", word.text)).help(help);
                fields.damaged = true;
                meant
            });
            match name.map(|name| (name, fields.entries.get(name))) {
                Some((name, Some(&(first, _)))) => {
                    _ = self.error(word.span, format!("`{name}` is given twice")).note("first here", first)
                }
                Some((name, None)) => _ = fields.entries.insert(name, (word.span, value.clone())),
                None => {}
            }
        }
        fields.get("description").map(|description| self.text(description));
        fields
    }

    pub fn required<'f>(&mut self, fields: &'f Fields, name: &str) -> Option<&'f Item> {
        if fields.get(name).is_none() && !fields.damaged {
            self.error(fields.span, format!("{} needs the field `{name}`", fields.what));
        }
        fields.get(name)
    }

    /// Reports each of `names` that is given, with the reason that it cannot act.
    pub fn forbid(&mut self, fields: &Fields, names: &[&str], reason: &str) {
        for (name, span) in names.iter().filter_map(|name| Some((name, fields.key(name)?))) {
            self.error(span, format!("`{name}` {reason}"));
        }
    }

    /// The arguments of `Name(a, b)`. `shape` shows how it is written.
    pub fn arguments<'i, const N: usize>(&mut self, item: &'i Item, shape: &str) -> Option<&'i [Item; N]> {
        let Shape::Group(group) = &item.shape else { return None };
        let arguments = group.items[..].try_into().ok().filter(|_| group.fields.is_empty());
        if arguments.is_none() {
            let problem = self.error(item.span, format!("{} is written `{shape}`", item.described()));
            if !group.fields.is_empty() {
                problem.help("give the values alone, with no `name:` before them");
            }
        }
        arguments
    }

    pub fn list<'i>(&mut self, item: Option<&'i Item>) -> &'i [Item] {
        match item {
            Some(Item { shape: Shape::List(items), .. }) => return items,
            Some(item) => _ = self.expected(item, "a list in `[ ]`"),
            None => {}
        }
        &[]
    }

    pub fn map<'i>(&mut self, item: Option<&'i Item>) -> &'i [(Item, Item)] {
        match item {
            Some(Item { shape: Shape::Map(entries), .. }) => return entries,
            Some(item) => _ = self.expected(item, "a map in `{ }`").help("a map is written `{\"name\": value}`"),
            None => {}
        }
        &[]
    }

    /// A map whose keys are text, each once.
    pub fn entries<'i>(&mut self, item: Option<&'i Item>) -> Vec<(Word, &'i Item)> {
        let mut entries = IndexMap::<Rc<str>, (Word, &Item)>::new();
        for (key, value) in self.map(item) {
            let Some(name) = self.text(key) else { continue };
            match entries.get(&name.text) {
                Some((first, _)) => {
                    _ = self.error(name.span, format!("`{}` is given twice", name.text)).note("first here", first.span)
                }
                None => _ = entries.insert(name.text.clone(), (name, value)),
            }
        }
        entries.into_values().collect()
    }

    /// A map whose keys are numbers, each once, in ascending order.
    pub fn numbered<'i>(&mut self, map: Option<&'i Item>) -> Vec<(Num, Span, &'i Item)> {
        let mut entries = BTreeMap::new();
        for (key, value) in self.map(map) {
            let Some(number) = self.number(key) else { continue };
            if let Some((_, first, _)) = entries.insert(number, (number, key.span, value)) {
                self.error(key.span, format!("the key {number} is given twice")).note("first here", first);
            }
        }
        entries.into_values().collect()
    }

    /// A name without quotes is reported, and then taken as if it had them.
    pub fn text(&mut self, item: &Item) -> Option<Word> {
        if let Shape::Text(text) = &item.shape {
            return Some(Word { text: text.clone(), span: item.span });
        }
        let problem = self.expected(item, "text in quotes");
        let name = item.tag().filter(|name| name.span == item.span)?;
        problem.help(format!("write \"{}\"", name.text));
        Some(name.clone())
    }

    pub fn words(&mut self, item: Option<&Item>) -> Vec<Word> {
        self.list(item).iter().filter_map(|item| self.text(item)).collect()
    }

    /// Returns whether it is short enough to be used all the same.
    pub fn check_name(&mut self, name: &Word, kind: Kind) -> bool {
        if name.text.len() > limits::NAME_BYTES {
            self.error(name.span, format!("this name is longer than the limit of {} bytes", limits::NAME_BYTES));
            return false;
        }
        let dotted = kind.has_dotted_names();
        if !(if dotted { name.text.split('.').all(is_identifier) } else { is_identifier(&name.text) }) {
            let rule = "a name is letters, digits and `_`, and does not start with a digit";
            let dots = if dotted { "; dots may join several" } else { "" };
            self.error(name.span, format!("`{}` cannot be a name", name.text)).help(format!("{rule}{dots}"));
        }
        true
    }

    pub fn flag(&mut self, item: Option<&Item>) -> Option<bool> {
        match item?.shape {
            Shape::Boolean(truth) => return Some(truth),
            _ => _ = self.expected(item?, "`true` or `false`"),
        }
        None
    }

    pub fn is_set(&mut self, fields: &Fields, name: &str) -> bool {
        self.flag(fields.get(name)) == Some(true)
    }

    pub fn number(&mut self, item: &Item) -> Option<Num> {
        let Shape::Number(text) = &item.shape else {
            self.expected(item, "a number");
            return None;
        };
        text.parse().map_err(|error: NumError| self.error(item.span, format!("`{text}` is {error}"))).ok()
    }

    /// The name of `Name` or `Name(..)`, which must be one of `names`. `what` is a noun.
    pub fn variant(&mut self, item: &Item, what: &str, names: &[&'static str]) -> Option<&'static str> {
        let (word, quoted) = match &item.shape {
            Shape::Text(text) => (Some(&**text), true),
            _ => (item.tag().map(|name| &*name.text), false),
        };
        let exact = names.iter().copied().find(|&name| Some(name) == word);
        if exact.is_some() && !quoted {
            return exact;
        }
        let help = match (exact, word.and_then(|word| closest(word, names.iter().copied()))) {
            (Some(name), _) => format!("write `{name}` without quotes"),
            (_, Some(name)) => format!("did you mean `{name}`?"),
            _ => format!("it can be {}", listed(names.iter().copied())),
        };
        match item.tag() {
            Some(name) if what.starts_with('`') => {
                self.error(name.span, format!("{what} cannot be `{}`", name.text)).help(help)
            }
            Some(name) => self.error(name.span, format!("there is no {what} named `{}`", name.text)).help(help),
            None => self.expected(item, &format!("the name of the {what}")).help(help),
        };
        None
    }

    /// One of several names that take no arguments.
    pub fn choice<T: Copy>(&mut self, item: Option<&Item>, what: &str, choices: &[(&'static str, T)]) -> Option<T> {
        let name = self.variant(item?, what, &choices.iter().map(|choice| choice.0).collect::<Vec<_>>())?;
        self.arguments::<0>(item?, name);
        choices.iter().find(|choice| choice.0 == name).map(|choice| choice.1)
    }
}
