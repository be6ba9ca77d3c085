//! A shortcut for [bare](Bare) effects. It gives what the full rules give, and hands over to them when in doubt.

use super::apply::Applied;
use super::{Application, Heading, Instance, time_left};
use crate::formula::{Binary, Context, Formula, Node, Scalar};
use crate::id::{ActorIx, AttributeIx, EffectIx, NodeIx};
use crate::library::{BARE_REACH, Bare, BareStep, Definitions, Derivation, Interests, SignalKind, Topic, When};
use crate::num::{Math, Num};
use crate::world::Sim;
use crate::world::actor::{Actor, Presence};
use crate::world::aggregate::{Aggregate, bounded, modified};
use crate::world::event::{EventKind, Via};
use crate::world::frame::Blame;
use crate::world::origin::Origin;
use crate::world::timer::Phase;
use crate::world::trace::Thread;
use crate::world::values::Slot;

impl Sim<'_> {
    /// `None` if anything might refuse or alter the application. Nothing has happened then.
    #[inline(never)]
    pub(super) fn add_bare(&mut self, target: ActorIx, application: &Application<'_>, bare: &Bare) -> Option<Applied> {
        let &Application { effect, cause: by, level, stacks, duration, tags, bound_to, .. } = application;
        let is_usual = stacks > 0 && duration.is_none() && tags.is_empty() && bound_to.is_none();
        if !is_usual || self.w.replica.is_some() || self.listens(by.source, When::any(SignalKind::OutgoingEffect)) {
            return None;
        }
        let (now, input, room) = (self.w.time, self.w.scratch.chain.input, self.w.limits.effects_per_actor as usize);
        let holder = self.w.actors.edit(target);
        if !holder.exists() || holder.effects.len() >= room || holder.interests.overlaps(Interests::APPLICATIONS) {
            return None;
        }
        let (serial, duration, expires) = (holder.next_serial(), bare.duration, now + bare.duration);
        let new = Instance::new(effect, by, level, stacks, now);
        let cause = new.cause(Via::Itself);
        holder.put_on(self.lib, Instance { serial, input, duration, expires, active: true, shown: Some(true), ..new });
        self.w.scratch.coverage.note_effect(effect);
        let outer = self.w.trace.at;
        let (id, heading, duration) = (self.lib.id(effect), self.heading_of(target, by), time_left(expires, now));
        self.emit_in_place(target, by, heading, || EventKind::EffectAdded { effect: id, stacks, duration });
        self.arm(expires, Phase::Expiry, target, serial);
        self.w.trace.begin(Thread::Serial(target, serial));
        self.settle_bare(target, effect, bare, cause);
        self.signal_effect(target, SignalKind::EffectApplied, cause, &self.lib.effects[effect].tags);
        self.w.trace.at = outer;
        Some(Applied { serial, stacks })
    }

    #[inline(never)]
    pub(super) fn end_bare(&mut self, actor: ActorIx, index: usize, bare: &Bare, expired: bool, by: Origin) {
        let holder = self.w.actors.edit(actor);
        let (effect, cause) = (holder.effects[index].effect, holder.effects[index].cause(Via::Ending));
        holder.drop_effect(self.lib, index);
        let outer = self.w.trace.at;
        let (id, heading) = (self.lib.id(effect), self.heading_of(actor, by));
        self.emit_in_place(actor, by, heading, || EventKind::EffectRemoved { effect: id, expired });
        self.settle_bare(actor, effect, bare, cause);
        self.signal_effect(actor, SignalKind::EffectRemoved, cause, &self.lib.effects[effect].tags);
        self.w.trace.at = outer;
    }

    fn settle_bare(&mut self, actor: ActorIx, effect: EffectIx, bare: &Bare, cause: Origin) {
        self.touch(actor, Topic::EFFECTS);
        if !self.settle_unnoticed(actor, bare, cause) {
            self.settle_in_full(actor, effect, cause);
        }
    }

    #[cold]
    #[inline(never)]
    fn settle_in_full(&mut self, actor: ActorIx, effect: EffectIx, cause: Origin) {
        self.mark_held(actor, effect);
        self.settle(Blame { cause, tags: &self.lib.effects[effect].tags });
    }

    /// Returns whether it could. If not, nothing has changed.
    #[inline(always)]
    fn settle_unnoticed(&mut self, actor: ActorIx, bare: &Bare, cause: Origin) -> bool {
        let (lib, holder, scratch) = (self.lib, self.w.actors.edit(actor), &self.w.scratch);
        let is_alone = holder.more.as_ref().is_none_or(|more| more.watchers.is_empty() && more.faulting.is_empty());
        let is_unheard = !holder.has_queued_press && !holder.interests.overlaps(bare.signals);
        let is_calm = scratch.unsettled.is_settled() && scratch.arrivals.is_empty() && self.w.replica.is_none();
        if !(is_alone && is_unheard && is_calm && holder.presence == Presence::Started) {
            return false;
        }
        let (layout, mut changes) = (&lib.layouts[holder.layout], [Change::default(); BARE_REACH]);
        for (&stat, change) in bare.stats.iter().zip(&mut changes) {
            let Some(slot) = layout.slot(stat) else { return false };
            *change = Change { slot, old: holder.values[slot], new: Num::ZERO };
        }
        for step in &bare.steps {
            let change = &mut changes[step.nth];
            let Some(new) = worked_out(lib, holder, step, holder.values[change.slot]) else {
                changes[..bare.stats.len()].iter().for_each(|change| holder.values[change.slot] = change.old);
                return false;
            };
            (holder.values[change.slot], change.new) = (new, new.current);
        }
        let heading = self.heading_of(actor, cause);
        for (&stat, &Change { old: Slot { current: old, .. }, new, .. }) in bare.stats.iter().zip(&changes) {
            if new != old {
                let attribute = lib.id(stat);
                self.emit_in_place(actor, cause, heading, || EventKind::AttributeChanged { attribute, old, new });
                self.w.scratch.unsettled.overtake(SignalKind::Changed, actor, stat);
            }
        }
        true
    }
}

#[derive(Clone, Copy, Default)]
struct Change {
    slot: usize,
    old: Slot,
    new: Num,
}

/// `None` if it faults, or takes more than arithmetic.
#[inline(always)]
fn worked_out(lib: &Definitions, holder: &Actor, step: &BareStep, mut value: Slot) -> Option<Slot> {
    let mut math = Math::default();
    value.base = match step.derive {
        None => value.base,
        Some(Derivation::Scaled(stat, by)) => math.mul(holder.slot(lib, stat).current, by),
        Some(Derivation::Offset(stat, by)) => math.add(holder.slot(lib, stat).current, by),
        Some(Derivation::Other(root)) => arithmetic(lib, holder, &mut math, root)?.number(),
    };
    if step.finishes {
        value.current = value.base;
        if step.is_held {
            value.current = with_held(lib, holder, &mut math, step.stat, value.base)?;
        }
        if step.is_bounded {
            value.current = with_bounds(lib, holder, &mut math, step.stat, value.current)?;
        }
    }
    math.fault.is_none().then_some(value)
}

#[inline(never)]
fn with_bounds(lib: &Definitions, holder: &Actor, math: &mut Math, stat: AttributeIx, value: Num) -> Option<Num> {
    let mut bound = |formula: Option<Formula>, otherwise| match formula {
        Some(formula) => arithmetic(lib, holder, math, formula.root).map(Scalar::number),
        None => Some(otherwise),
    };
    Some(bounded(value, (bound(lib.attributes[stat].min, Num::MIN)?, bound(lib.attributes[stat].max, Num::MAX)?)))
}

/// A lone modifier needs no aggregate.
#[inline(always)]
fn with_held(lib: &Definitions, holder: &Actor, math: &mut Math, stat: AttributeIx, base: Num) -> Option<Num> {
    match &holder.effects[..] {
        [] => return Some(base),
        [Instance { effect, active: true, stacks: 1, .. }] => {
            if let [held] = &lib.effects[*effect].modifiers[..]
                && held.attribute == stat
                && held.adjustment.condition.is_none()
            {
                return Some(modified(math, base, held.adjustment.op, lib.constant(held.adjustment.value)?.number()));
            }
        }
        _ => {}
    }
    with_held_constants(lib, holder, math, stat, base)
}

/// `None` unless it is made of operators, constants and the holder's own attributes.
#[inline(always)]
fn arithmetic(lib: &Definitions, holder: &Actor, math: &mut Math, node: NodeIx) -> Option<Scalar> {
    match lib.nodes[node] {
        Node::Constant(value) => Some(value),
        Node::Attribute(of, attribute) if matches!(lib.nodes[of], Node::Context(Context::This)) => {
            Some(holder.slot(lib, attribute).current.into())
        }
        Node::Binary(operator, a, b) => operation(lib, holder, math, operator, [a, b]),
        _ => None,
    }
}

#[inline(never)]
fn operation(lib: &Definitions, holder: &Actor, math: &mut Math, operator: Binary, of: [NodeIx; 2]) -> Option<Scalar> {
    let (a, b) = (arithmetic(lib, holder, math, of[0])?, arithmetic(lib, holder, math, of[1])?);
    Some(operator.apply(math, a, b))
}

/// `None` if a modifier is no constant.
#[inline(never)]
fn with_held_constants(
    lib: &Definitions,
    holder: &Actor,
    math: &mut Math,
    stat: AttributeIx,
    base: Num,
) -> Option<Num> {
    let mut aggregate = Aggregate::default();
    for instance in holder.under(Heading::Modifies(stat)).filter(|instance| instance.active) {
        for held in lib.effects[instance.effect].modifiers.iter().filter(|held| held.attribute == stat) {
            let value = lib.constant(held.adjustment.value).filter(|_| held.adjustment.condition.is_none())?;
            aggregate.push(math, &held.adjustment, value.number(), instance.stacks);
        }
    }
    Some(aggregate.total(math, base))
}
