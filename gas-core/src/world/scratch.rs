//! Working memory, apart from state. Between commands it holds nothing but capacity.

use super::ability::Run;
use super::actor::Serial;
use super::arrival::Arrival;
use super::chain::{Chain, Postponed};
use super::effect::{Extra, Instance};
use super::frame::Locals;
use super::settle::Unsettled;
use super::signal::Signal;
use super::space::{Motion, Projectile};
use crate::id::ActorIx;
use crate::library::Coverage;
use crate::num::Num;

/// Boxes that were in use, kept with the buffers inside them. Whoever takes one resets it.
#[derive(Debug)]
pub(crate) struct Pool<T>(Vec<Box<T>>);

impl<T: Default> Pool<T> {
    pub fn take(&mut self) -> Box<T> {
        self.0.pop().unwrap_or_default()
    }

    pub fn give(&mut self, used: Box<T>) {
        self.0.push(used);
    }
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

#[derive(Debug, Default)]
pub(crate) struct Scratch {
    pub chain: Chain,
    /// Chains that have made something due at this instant, and go on when it comes up.
    pub paused_chains: Vec<Chain>,
    pub postponed: std::collections::VecDeque<Postponed>,
    pub unsettled: Unsettled,
    /// The signals being heard, innermost last.
    pub signals: Vec<Signal>,
    /// The effects' reactions that are running.
    pub reacting: Vec<(ActorIx, Serial, usize)>,
    /// By chain depth.
    pub locals: Vec<Locals>,
    /// Instances and runs that something is still working with.
    pub kept: Vec<(ActorIx, Serial)>,
    pub ended_effects: Vec<(ActorIx, Instance)>,
    pub ended_runs: Vec<(ActorIx, Box<Run>)>,
    #[expect(clippy::vec_box, reason = "the boxes are pooled")]
    pub landing: Vec<Box<Projectile>>,
    pub arrivals: Vec<Arrival>,
    /// Set while a load works out the pools' maximums, which is no change for `on_max_change`.
    pub pools_keep_values: bool,
    /// Lists of actors, each with a number to sort by.
    pub lists: Vec<Vec<(Num, ActorIx)>>,
    /// Only `gas test --coverage` fills it.
    pub coverage: Coverage,
    pub extras: Pool<Extra>,
    pub runs: Pool<Run>,
    pub motions: Pool<Motion>,
    pub projectiles: Pool<Projectile>,
}

impl super::World {
    pub(crate) fn coverage(&mut self) -> &mut Coverage {
        &mut self.state.scratch.coverage
    }
}

impl Scratch {
    #[inline]
    pub fn discard(&mut self, instance: Instance) {
        if let Some(extra) = instance.extra {
            self.extras.give(extra);
        }
    }

    pub fn discard_unless_kept(&mut self, actor: ActorIx, serial: Serial) {
        if self.kept.contains(&(actor, serial)) {
            return;
        }
        if let Some(at) = self.ended_effects.iter().rposition(|entry| entry.0 == actor && entry.1.serial == serial) {
            let (_, instance) = self.ended_effects.swap_remove(at);
            self.discard(instance);
        } else if let Some(at) = self.ended_runs.iter().rposition(|entry| entry.0 == actor && entry.1.serial == serial)
        {
            self.runs.give(self.ended_runs.swap_remove(at).1);
        }
    }

    pub fn take_list(&mut self) -> Vec<(Num, ActorIx)> {
        self.lists.pop().unwrap_or_default()
    }

    pub fn give_list(&mut self, mut list: Vec<(Num, ActorIx)>) {
        list.clear();
        self.lists.push(list);
    }
}

impl Clone for Scratch {
    fn clone(&self) -> Self {
        Self::default()
    }
}
