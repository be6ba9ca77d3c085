//! Attributes: working out current values, and executing modifiers.

use smallvec::SmallVec;

use super::Sim;
use super::actor::{Actor, Faulty, Presence};
use super::aggregate::{Aggregate, bounded, modified, stacked};
use super::effect::{Heading, Instance};
use super::event::{EventKind, Fault, Refusal, Via};
use super::frame::{Blame, Frame};
use super::origin::Origin;
use super::replica::Sight;
use super::signal::Signal;
use super::values::Slot;
use crate::formula::{Formula, Scalar};
use crate::id::{ActorIx, AttributeIx, EffectIx};
use crate::library::{
    Adjustment, AttributeKind, Definitions, Interests, Modifier, OnMaxChange, Op, SignalKind, Topic, When,
};
use crate::num::{Math, Num};
use crate::tag::TagSet;

/// A modifier whose value has been worked out.
#[derive(Clone, Copy)]
pub(crate) struct Write {
    pub attribute: AttributeIx,
    pub op: Op,
    pub value: Num,
}

impl Actor {
    /// Zeros, if it lacks the attribute.
    #[inline(always)]
    pub fn slot(&self, lib: &Definitions, attribute: AttributeIx) -> Slot {
        lib.layouts[self.layout].slot(attribute).map_or_else(Slot::default, |slot| self.values[slot])
    }

    /// Returns the old value and the new. `None` if the full rules might do more; nothing has changed then.
    #[inline(always)]
    pub fn add_to_lone_pool(
        &mut self,
        lib: &Definitions,
        pool: AttributeIx,
        amount: Num,
        min: Num,
    ) -> Option<(Num, Num)> {
        if self.presence != Presence::Started || self.sight != Sight::All || self.has_queued_press {
            return None;
        }
        let stored = &mut self.values[lib.layouts[self.layout].slot(pool)?];
        let sum = stored.current.millionths().checked_add(amount.millionths())?;
        let new = bounded(Num::from_millionths(sum), (min, stored.base));
        Some((std::mem::replace(&mut stored.current, new), new))
    }

    /// Its value without held modifiers, which a pool has none of.
    pub fn base(&self, lib: &Definitions, attribute: AttributeIx) -> Num {
        let slot = self.slot(lib, attribute);
        if lib.attributes[attribute].kind == AttributeKind::Pool { slot.current } else { slot.base }
    }
}

impl Sim<'_> {
    /// `None` unless it can be changed.
    #[inline(always)]
    fn slot_of(&self, actor: ActorIx, attribute: AttributeIx) -> Option<usize> {
        let actor = &self.w.actors[actor];
        let ours =
            || actor.sight == Sight::All || (actor.sight == Sight::Unit && actor.sight.shows(self.lib, attribute));
        self.lib.layouts[actor.layout].slot(attribute).filter(|_| actor.exists() && ours())
    }

    #[inline]
    pub fn mark_attribute(&mut self, actor: ActorIx, attribute: AttributeIx) {
        self.mark(actor, self.lib.attributes[attribute].current_rank);
    }

    pub fn derive_base(&mut self, actor: ActorIx, attribute: AttributeIx) {
        let (Some(slot), Some(derive)) = (self.slot_of(actor, attribute), self.lib.attributes[attribute].derive) else {
            return;
        };
        if let Some(base) = self.live(actor, 0, &Frame::own(actor), derive) {
            self.store_base(actor, attribute, slot, base.number());
        }
    }

    #[inline(always)]
    fn live_bound(&mut self, actor: ActorIx, bound: Option<Formula>, otherwise: Num) -> Option<Num> {
        bound.map_or(Some(otherwise), |bound| self.live(actor, 0, &Frame::own(actor), bound).map(Scalar::number))
    }

    /// Works an attribute's current value out afresh. One that turns on something withheld stays as it is.
    pub fn recompute(&mut self, actor: ActorIx, attribute: AttributeIx) -> Option<()> {
        let (slot, definition) = (self.slot_of(actor, attribute)?, &self.lib.attributes[attribute]);
        let Slot { base, current } = self.w.actors[actor].values[slot];
        let min = self.live_bound(actor, definition.min, Num::MIN)?;
        let max = self.live_bound(actor, definition.max, Num::MAX)?;
        let value = match definition.kind {
            AttributeKind::Meta => return None,
            AttributeKind::Stat if definition.held => self.with_held_modifiers(actor, attribute, base)?,
            AttributeKind::Stat => base,
            AttributeKind::Pool if max == base => current,
            AttributeKind::Pool => {
                let holder = self.w.actors.edit(actor);
                holder.values[slot].base = max;
                match definition.on_max_change {
                    _ if holder.presence == Presence::Arriving || self.w.scratch.pools_keep_values => current,
                    OnMaxChange::Clamp => current,
                    OnMaxChange::KeepMissing => Num::saturating(current.wide() + max.wide() - base.wide()),
                    OnMaxChange::KeepRatio if base == Num::ZERO => max,
                    OnMaxChange::KeepRatio => Math::default().mul_div(current, max, base),
                }
            }
        };
        self.store_current(actor, attribute, slot, [current, bounded(value, (min, max))]);
        Some(())
    }

    fn with_held_modifiers(&mut self, actor: ActorIx, attribute: AttributeIx, base: Num) -> Option<Num> {
        let (lib, mut math, mut aggregate) = (self.lib, Math::default(), Aggregate::default());
        let (mut holder, mut from) = (&self.w.actors[actor], 0);
        while let Some(index) = holder.next_under(Heading::Modifies(attribute), from) {
            from = index + 1;
            let Instance { effect, stacks, active, .. } = holder.effects[index];
            let modifiers = if active { &lib.effects[effect].modifiers[..] } else { &[] };
            for Modifier { adjustment, .. } in modifiers.iter().filter(|held| held.attribute == attribute) {
                if let Some(value) = lib.constant(adjustment.value).filter(|_| adjustment.condition.is_none()) {
                    aggregate.push(&mut math, adjustment, value.number(), stacks);
                    continue;
                }
                if let Some(value) = self.live_modifier(actor, index, adjustment)? {
                    aggregate.push(&mut math, adjustment, value, stacks);
                }
                holder = &self.w.actors[actor];
            }
        }
        let total = aggregate.total(&mut math, base);
        if math.fault.is_some() || !holder.more().faulting.is_empty() {
            let fault = math.fault.map(|fault| Fault::Attribute(fault, self.lib.id(attribute)));
            self.track_fault(actor, (0, Faulty::Total(attribute)), &Frame::own(actor), fault);
        }
        Some(total)
    }

    /// Its value if its condition holds. `None` if a client cannot know.
    #[inline(never)]
    fn live_modifier(&mut self, actor: ActorIx, index: usize, adjustment: &Adjustment) -> Option<Option<Num>> {
        let instance = &self.w.actors[actor].effects[index];
        let (serial, frame) = (instance.serial, instance.frame(actor, Via::Itself));
        if !adjustment.condition.map_or(Some(true), |it| self.live(actor, serial, &frame, it).map(Scalar::truth))? {
            return Some(None);
        }
        self.live(actor, serial, &frame, adjustment.value).map(|value| Some(value.number()))
    }

    #[inline(always)]
    fn store_current(&mut self, actor: ActorIx, attribute: AttributeIx, slot: usize, [old, new]: [Num; 2]) {
        if old != new {
            let holder = self.w.actors.edit(actor);
            holder.values[slot].current = new;
            // What an actor arrives with is no change.
            if holder.presence != Presence::Arriving {
                self.note_attribute(actor, attribute, old, new);
            }
            self.touch(actor, Topic::attribute(attribute));
        }
    }

    #[inline]
    fn store_base(&mut self, actor: ActorIx, attribute: AttributeIx, slot: usize, base: Num) {
        let old = self.w.actors[actor].values[slot];
        if old.base == base {
            return;
        }
        self.w.actors.edit(actor).values[slot].base = base;
        let definition = &self.lib.attributes[attribute];
        if definition.held || definition.min.is_some() || definition.max.is_some() {
            self.mark_attribute(actor, attribute);
            self.touch(actor, Topic::attribute(attribute));
        } else {
            self.store_current(actor, attribute, slot, [old.current, base]);
        }
    }

    /// The value that a write changes, and the bounds on it.
    #[inline]
    pub fn writable(&self, actor: ActorIx, attribute: AttributeIx, slot: usize) -> (Num, (Num, Num)) {
        let (definition, stored) = (&self.lib.attributes[attribute], self.w.actors[actor].values[slot]);
        let bound = |formula| self.peek(&Frame::own(actor), formula).number();
        let min = definition.min.map_or(Num::MIN, bound);
        match definition.kind {
            AttributeKind::Pool => (stored.current, (min, stored.base)),
            _ => (stored.base, (min, definition.max.map_or(Num::MAX, bound))),
        }
    }

    /// Gives a stat's base or a pool a value, within its bounds. Returns whether that moved it. The caller settles.
    pub fn overwrite(&mut self, actor: ActorIx, attribute: AttributeIx, value: Num) -> bool {
        let Some(slot) = self.slot_of(actor, attribute) else { return false };
        let (old, bounds) = self.writable(actor, attribute, slot);
        let new = bounded(value, bounds);
        self.store(actor, attribute, slot, new);
        new != old
    }

    #[inline]
    fn store(&mut self, actor: ActorIx, attribute: AttributeIx, slot: usize, value: Num) {
        match self.lib.attributes[attribute].kind {
            AttributeKind::Pool => {
                self.store_current(actor, attribute, slot, [self.w.actors[actor].values[slot].current, value])
            }
            _ => self.store_base(actor, attribute, slot, value),
        }
    }

    /// Works out the values of modifiers, and then executes each on the frame's actor. One that is refused does not
    /// stop the others.
    pub fn execute_all(&mut self, frame: &Frame<'_>, modifiers: &[Modifier], stacks: u32, tags: &TagSet) {
        let blame = Blame { cause: frame.cause, tags };
        match modifiers {
            [only] => _ = self.work_out(frame, only, stacks).map(|write| self.execute(frame.actor, write, blame, true)),
            _ => self.execute_several(frame, modifiers, stacks, blame),
        }
    }

    #[inline(never)]
    fn execute_several(&mut self, frame: &Frame<'_>, modifiers: &[Modifier], stacks: u32, blame: Blame<'_>) {
        let writes: SmallVec<[Write; 8]> =
            modifiers.iter().filter_map(|modifier| self.work_out(frame, modifier, stacks)).collect();
        for &write in &writes {
            _ = self.execute(frame.actor, write, blame, true);
        }
    }

    #[inline(always)]
    fn work_out(&mut self, frame: &Frame<'_>, modifier: &Modifier, stacks: u32) -> Option<Write> {
        let &Modifier { attribute, ref adjustment } = modifier;
        if !self.holds(frame, adjustment.condition) || !self.knows(frame, |it| it.scalars([Some(adjustment.value)])) {
            return None;
        }
        let mut math = Math::default();
        let mut value = stacked(&mut math, adjustment, self.number(frame, adjustment.value), stacks);
        if adjustment.op == Op::Add && frame.fraction != Num::ONE {
            value = value * frame.fraction;
        }
        if let Some(fault) = math.fault {
            self.fault(frame.actor, frame.cause, Fault::Attribute(fault, self.lib.id(attribute)));
        }
        Some(Write { attribute, op: adjustment.op, value })
    }

    /// What `Modify` does. `inside` is the effect in which the step stands.
    pub fn modify(
        &mut self,
        actor: ActorIx,
        write: Write,
        blame: Blame<'_>,
        inside: Option<EffectIx>,
    ) -> Result<(), Refusal> {
        self.check_immunity(actor, blame.tags, inside).inspect_err(|&refusal| {
            self.emit(
                actor,
                blame.cause,
                EventKind::AmountRefused { attribute: self.lib.id(write.attribute), amount: write.value, refusal },
            );
        })?;
        self.execute(actor, write, blame, true)
    }

    /// Executes one modifier. A cost is not `interceptable`.
    pub fn execute(
        &mut self,
        actor: ActorIx,
        write: Write,
        blame: Blame<'_>,
        interceptable: bool,
    ) -> Result<(), Refusal> {
        if write.op == Op::Add && self.add_unnoticed(actor, write.attribute, write.value, blame.cause) {
            return Ok(());
        }
        let Some(slot) = self.slot_of(actor, write.attribute) else { return Ok(()) };
        let definition = &self.lib.attributes[write.attribute];
        if !self.knows(&Frame::own(actor), |it| it.scalars([definition.min, definition.max])) {
            return Err(Refusal::Unknown);
        }
        let listens = |listener, kind| self.listens(listener, When::new(kind, write.attribute));
        let heard = write.op == Op::Add
            && interceptable
            && (listens(actor, SignalKind::Incoming) || listens(blame.cause.source, SignalKind::Outgoing));
        if heard {
            return self.execute_intercepted(actor, slot, write, blame);
        }
        self.land(actor, slot, write, write.value, blame);
        Ok(())
    }

    /// A shortcut for adding to a pool that nothing reads live or listens to. Returns whether it could be taken.
    #[inline(always)]
    pub fn add_unnoticed(&mut self, actor: ActorIx, attribute: AttributeIx, value: Num, cause: Origin) -> bool {
        let Some(min) = self.lib.attributes[attribute].lone_pool_min else { return false };
        let signals = Interests::about(attribute);
        if self.has_interest(cause.source, signals) || !self.w.scratch.arrivals.is_empty() {
            return false;
        }
        let holder = self.w.actors.edit(actor);
        if self.lib.interests.overlaps(signals) && holder.interests.overlaps(signals) {
            return false;
        }
        let Some((old, new)) = holder.add_to_lone_pool(self.lib, attribute, value, min) else { return false };
        if new != old {
            self.w.scratch.unsettled.overtake(SignalKind::Changed, actor, attribute);
            self.emit(actor, cause, EventKind::AttributeChanged { attribute: self.lib.id(attribute), old, new });
        }
        true
    }

    #[inline(never)]
    fn execute_intercepted(
        &mut self,
        actor: ActorIx,
        slot: usize,
        write: Write,
        blame: Blame<'_>,
    ) -> Result<(), Refusal> {
        let Write { attribute, value: raw, .. } = write;
        let mut signal =
            Signal { amount: raw, raw, ..Signal::new(When::new(SignalKind::Outgoing, attribute), actor, blame) };
        self.raise(blame.cause.source, &mut signal);
        signal.when = When::new(SignalKind::Incoming, attribute);
        self.raise(actor, &mut signal);
        if let Some(cause) = signal.refused_by {
            let refused = EventKind::AmountRefused {
                attribute: self.lib.id(attribute),
                amount: signal.amount,
                refusal: Refusal::Intercepted,
            };
            self.emit(actor, cause, refused);
            return Err(Refusal::Intercepted);
        }
        if self.w.actors[actor].exists() {
            self.land(actor, slot, Write { value: signal.amount, ..write }, raw, Blame { tags: &signal.tags, ..blame });
        }
        Ok(())
    }

    /// The write with all that it causes, then `Received` and `Dealt`.
    #[inline]
    fn land(&mut self, actor: ActorIx, slot: usize, write: Write, raw: Num, blame: Blame<'_>) {
        let Write { attribute, op, value: amount } = write;
        let outer = self.w.trace.at;
        let applied = if self.lib.attributes[attribute].kind == AttributeKind::Meta {
            self.emit(actor, blame.cause, EventKind::MetaReceived { attribute: self.lib.id(attribute), amount, raw });
            amount
        } else {
            self.write(actor, slot, write, blame)
        };
        for (kind, listener) in [(SignalKind::Received, actor), (SignalKind::Dealt, blame.cause.source)] {
            let when = When::new(kind, attribute);
            if op == Op::Add && self.listens(listener, when) {
                self.raise(listener, &mut Signal { amount, raw, applied, ..Signal::new(when, actor, blame) });
            }
        }
        self.w.trace.at = outer;
    }

    /// Returns by how much the value moved.
    #[inline]
    fn write(&mut self, actor: ActorIx, slot: usize, write: Write, blame: Blame<'_>) -> Num {
        let (Write { attribute, op, value }, mut math) = (write, Math::default());
        let (old, bounds) = self.writable(actor, attribute, slot);
        let mut new = bounded(modified(&mut math, old, op, value), bounds);
        if matches!(op, Op::Add | Op::AddFinal) && new.cmp(&old) != value.cmp(&Num::ZERO) {
            new = old;
        }
        if let Some(fault) = math.fault {
            self.fault(actor, blame.cause, Fault::Attribute(fault, self.lib.id(attribute)));
        }
        if !self.w.scratch.arrivals.is_empty() {
            self.note_early_write(actor, write, old, new);
        }
        if new != old {
            self.store(actor, attribute, slot, new);
            self.settle(blame);
        }
        new - old
    }
}
