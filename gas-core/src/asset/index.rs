//! Where each name of a library is defined and used.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::diagnostic::{Location, SourceFile, Span};
use crate::library::{Kind, Name, Pc};
use crate::world::Library;

/// A definition, or a tag.
#[derive(Clone, Debug)]
pub struct Symbol {
    /// Never [`Kind::Variable`].
    pub kind: Kind,
    /// In full.
    pub name: String,
    /// Its name where it is defined, without quotes. A tag has its first declaration, or that of a child.
    pub span: Span,
    /// Its `( )`. A tag has none.
    pub body: Option<Span>,
    /// As it is written.
    pub description: Option<String>,
    /// It is an ability's cooldown, as an effect or a tag, or the parent of those. `span` is the ability's name.
    pub is_implied: bool,
}

/// One use of a name, or one declaration of a tag.
#[derive(Clone, Debug)]
pub struct Mention {
    /// Its place in [`Index::symbols`].
    pub symbol: usize,
    /// The name, without quotes.
    pub span: Span,
    /// The innermost definition that it is written in. A file's `tags`, `renames` and `allow` are in none.
    pub owner: Option<usize>,
    /// The innermost `Name(..)` since the last `( )` without a name: `Apply`, `Event`. It may be empty.
    pub group: Name,
    /// The innermost field: `effect`, `grants_tags`.
    pub field: Name,
    /// For a tag in a formula, the call that asks about it: `has`, `effects`. It may be empty.
    pub call: Name,
}

/// A variable, a parameter or a scenario's actor. Namesakes that one place can mean, as in a routine, count as one.
#[derive(Clone, Debug)]
pub struct Variable {
    /// At least one, without quotes.
    pub declarations: Vec<Span>,
    /// Without quotes.
    pub uses: Vec<Span>,
    /// Each of its declarations is a `Set` of a new name.
    pub(crate) is_made_by_set: bool,
}

/// A list of steps as it is written, and the first instruction of each step in each place that it is written out.
#[derive(Clone, Debug, Default)]
pub(crate) struct StepList {
    pub steps: Vec<(Span, Vec<Pc>)>,
}

/// Where each name of a library is defined and used.
#[derive(Clone, Debug, Default)]
pub struct Index {
    pub(crate) files: Vec<Arc<SourceFile>>,
    /// By kind, and then by name.
    pub symbols: Vec<Symbol>,
    /// By file, and then by place.
    pub mentions: Vec<Mention>,
    /// By their first place.
    pub variables: Vec<Variable>,
    pub(crate) step_lists: Vec<StepList>,
    /// By lint and name.
    pub(crate) allowed: BTreeSet<(&'static str, String)>,
}

impl Index {
    /// Of a library that is loaded already, which costs as much again.
    pub fn of(library: &Library) -> Self {
        let mut index = Self::default();
        _ = super::build(library.copy_files(), Vec::new(), Some(&mut index));
        index
    }

    /// The name and text of each file, in the order that spans count them. Lines end in `\n` alone.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.files.iter().map(|file| (file.name.as_str(), file.text.as_str()))
    }

    /// What is written there.
    pub fn text(&self, span: Span) -> &str {
        &self.files[span.file as usize].text[span.range()]
    }

    /// For a message.
    pub fn location(&self, span: Span) -> Location {
        Location::new(&self.files, span)
    }

    /// The place in [`Index::symbols`] of the definition that each `( )` is.
    pub(crate) fn bodies(&self) -> BTreeMap<Span, usize> {
        (self.symbols.iter().zip(0..)).filter_map(|(symbol, place)| Some((symbol.body?, place))).collect()
    }

    /// Its place in [`Index::symbols`].
    pub fn find(&self, kind: Kind, name: &str) -> Option<usize> {
        self.symbols.binary_search_by(|symbol| (symbol.kind, symbol.name.as_str()).cmp(&(kind, name))).ok()
    }
}
