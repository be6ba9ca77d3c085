//! What an editor needs to know of the language, with no library at hand.

use std::sync::Arc;

use super::{calls, names, normalized, notes, scope, signals, tree};
use crate::diagnostic::{Diagnostic, Location, SourceFile};

/// The built-in functions, as they are written: `point(x, y[, z])`. An argument with a capital is a definition's name.
pub const FUNCTIONS: &[&str] = &calls::FUNCTIONS;
/// Likewise, those that are asked of an actor.
pub const METHODS: &[&str] = &calls::METHODS;
/// `self`, `level` and the like.
pub const BUILT_IN_NAMES: &[&str] = &scope::BUILT_IN_NAMES;
/// What an actor has besides attributes.
pub const ACTOR_FIELDS: &[&str] = &names::ACTOR_FIELDS;

/// What can follow `event.`, apart from `has(Tag)`.
pub fn event_fields() -> impl Iterator<Item = &'static str> {
    signals::EVENT_FIELDS.iter().map(|field| field.0)
}

/// What a description can quote of an ability, or else of an effect.
pub fn figures(of_ability: bool) -> impl Iterator<Item = &'static str> {
    let own: &[&str] = if of_ability { &notes::OF_ABILITIES } else { &notes::OF_EFFECTS };
    own.iter().copied().chain(["amount"])
}

/// Why a file is not RON.
pub fn syntax_error(name: &str, text: &str) -> Option<Diagnostic> {
    let file = Arc::new(normalized(SourceFile { name: name.into(), text: text.into(), layer: 0, is_on_disk: false }));
    let error = tree::parse(0, &file.text).err()?;
    let location = Location::new(&[file], error.span);
    Some(Diagnostic { help: error.help.map(Into::into), ..Diagnostic::new(error.message, Some(location)) })
}
