//! What a definition says for people and for the game: its description, the figures that this quotes, and its `data`.

use super::Pc;
use crate::diagnostic::Span;
use crate::formula::Formula;
use crate::id::{AbilityIx, AttributeIx, EffectIx};

#[derive(Debug, Default)]
pub(crate) struct Notes {
    pub description: Option<String>,
    /// The description with `{0}`, `{1}` and so on for its quotes, and its own braces doubled.
    pub template: String,
    pub quotes: Vec<Formula>,
    pub data: Option<Span>,
}

/// Something of an ability or an effect that a description quotes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Figure {
    pub of: Quoted,
    pub part: Part,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Quoted {
    /// Unless it is another's, the description's own run or instance is at hand.
    Ability { ability: AbilityIx, other: bool },
    /// Another's is drafted as the description's own `Apply` step would apply it, if there is one.
    Effect { effect: EffectIx, other: bool, step: Option<Pc> },
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Part {
    Formula(Formula),
    /// The `value` of the `Modify` at this place.
    Modify(Pc, Formula),
    Cost(AttributeIx),
    Cooldown,
    Charges,
    Range,
    Duration(Option<Formula>),
    /// The sum of an effect's modifiers on it.
    Amount(AttributeIx),
    Tick(AttributeIx),
    Variable(u32),
}
