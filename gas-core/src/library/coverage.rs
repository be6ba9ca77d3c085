//! Which of a library's steps and definitions have been used in play.

use std::collections::BTreeSet;

use super::{Definitions, Kind, Pc};
use crate::handle::Numbered;
use crate::id::{EffectIx, Id};

/// What has happened, in one scenario or several.
#[derive(Clone, Debug, Default)]
pub struct Coverage {
    /// Both are empty, and so stay untouched, unless coverage was asked for.
    pub(crate) steps: Vec<bool>,
    pub(crate) effects: Vec<bool>,
    /// Abilities that started and archetypes that arrived.
    pub(crate) others: BTreeSet<(Kind, usize)>,
}

impl Coverage {
    pub(crate) fn new(library: &Definitions) -> Self {
        Self { steps: vec![false; library.steps.len()], effects: vec![false; library.effects.len()], ..Self::default() }
    }

    #[inline]
    pub(crate) fn note_step(&mut self, pc: Pc) {
        if let Some(taken) = self.steps.get_mut(pc as usize) {
            *taken = true;
        }
    }

    #[inline]
    pub(crate) fn note_effect(&mut self, effect: EffectIx) {
        if let Some(applied) = self.effects.get_mut(effect.index()) {
            *applied = true;
        }
    }

    pub(crate) fn note_other<I: Numbered>(&mut self, definition: Option<I>) {
        self.others.extend(definition.map(|number| (I::KIND, number.index())));
    }

    /// Adds another scenario's, of the same library.
    pub fn add(&mut self, other: &Self) {
        for (own, other) in [(&mut self.steps, &other.steps), (&mut self.effects, &other.effects)] {
            own.resize(own.len().max(other.len()), false);
            own.iter_mut().zip(other).for_each(|(own, other)| *own |= other);
        }
        self.others.extend(&other.others);
    }
}
