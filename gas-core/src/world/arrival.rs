//! An actor's arrival and start.

use super::ability::Grantor;
use super::actor::{Actor, Presence};
use super::attribute::Write;
use super::clock::{LIFETIME, timers_of};
use super::dice::{self, Dice};
use super::effect::Application;
use super::event::{EventKind, Fault, Limit, Refusal, Via};
use super::frame::{Frame, Home};
use super::origin::{Origin, birth_check};
use super::replica::Sight;
use super::timer::Phase;
use super::values::{Slot, Values};
use super::{Sim, State};
use crate::formula::Formula;
use crate::geometry::Point;
use crate::id::{ActorIx, ArchetypeIx, AttributeIx};
use crate::library::{ArchetypeDef, AttributeKind, Op, StartingValue};
use crate::num::Num;

pub(crate) struct Birth<'t> {
    pub archetype: Option<ArchetypeIx>,
    pub definition: &'t ArchetypeDef,
    pub position: Point,
    pub cause: Origin,
    pub owner: ActorIx,
    pub team: Option<Num>,
    pub lifetime: Option<Num>,
    /// They replace the archetype's starting values.
    pub attributes: &'t [(AttributeIx, Num)],
    pub host_moved: bool,
}

impl<'t> Birth<'t> {
    pub fn new(archetype: Option<ArchetypeIx>, definition: &'t ArchetypeDef, position: Point, cause: Origin) -> Self {
        let owner = ActorIx::NOBODY;
        Self {
            archetype,
            definition,
            position,
            cause,
            owner,
            team: None,
            lifetime: None,
            attributes: &[],
            host_moved: false,
        }
    }
}

/// An actor whose starting values still follow their formulas.
#[derive(Debug)]
pub(crate) struct Arrival {
    actor: ActorIx,
    values: Vec<Following>,
    /// As they were before the first pass, so that every pass draws the same numbers.
    dice: Dice,
}

impl Arrival {
    pub fn attributes(&self) -> impl Iterator<Item = (ActorIx, AttributeIx)> {
        self.values.iter().map(|value| (self.actor, value.attribute))
    }
}

#[derive(Clone, Copy, Debug)]
struct Following {
    attribute: AttributeIx,
    formula: Option<Formula>,
    /// A value given outright, plus what starting effects have written.
    offset: Num,
}

/// Passes over the starting values before they count as never coming to rest.
const PASSES: usize = 32;

impl State {
    pub fn has_room_for_an_actor(&self) -> bool {
        self.actors.len() - self.departed < self.limits.actors as usize
    }

    /// Takes in an actor that was made elsewhere, and mends the caches for it.
    pub fn take_in(&mut self, actor: Actor) {
        timers_of(&actor, |timer| self.timers.push(timer, None));
        self.space.unsettle(actor.id);
        if actor.id == ActorIx::NOBODY {
            return self.actors.put_back(actor);
        }
        self.departed += usize::from(!actor.exists());
        self.actors.insert(actor);
    }
}

impl Sim<'_> {
    pub fn spawn(&mut self, birth: &Birth<'_>) -> Result<ActorIx, Refusal> {
        let actor = self.arrive(birth)?;
        self.start_actor(actor, birth.definition);
        Ok(actor)
    }

    pub fn arrive(&mut self, birth: &Birth<'_>) -> Result<ActorIx, Refusal> {
        let (lib, definition) = (self.lib, birth.definition);
        let id = self.add_actor(birth)?;
        let cause = Origin::new(id, Via::Archetype);
        self.set_first_values(id, &definition.starting_values, birth.attributes, birth.cause);
        for &tag in &definition.tags {
            self.hold_loose_tag(id, tag);
        }
        for &(ability, level) in &definition.abilities {
            self.give(id, ability, Grantor::Direct, level, cause);
        }
        self.mark_all(id);
        self.settle(cause.into());
        for &effect in definition.effects.iter().filter(|&&effect| !lib.effects[effect].is_instant()) {
            // A refusal has been reported, and the actor arrives without it.
            let _ = self.apply(id, &Application::new(effect, cause, Num::ONE));
        }
        self.freeze_starting_values(cause);
        Ok(id)
    }

    fn add_actor(&mut self, birth: &Birth<'_>) -> Result<ActorIx, Refusal> {
        let (w, definition) = (&mut *self.w, birth.definition);
        let Some(id) = w.births.checked_add(1).filter(|_| w.has_room_for_an_actor()).map(ActorIx) else {
            self.fault(birth.owner, birth.cause, Fault::Limit(Limit::Actors));
            return Err(Refusal::Limit);
        };
        w.births = id.0;
        let layout = &self.lib.layouts[definition.layout];
        let mut actor = Actor {
            check: birth_check(w.salt, id, birth.archetype.map_or("", |it| self.lib.names.archetypes.name(it))),
            presence: Presence::Arriving,
            archetype: birth.archetype,
            interests: layout.interests,
            values: Values::zeros(layout.attributes.len()),
            owner: birth.owner,
            team: birth.team.unwrap_or(definition.team),
            position: birth.position,
            radius: definition.radius,
            placed_at: w.time,
            host_moved: birth.host_moved,
            sight: if w.replica.is_some() { Sight::Unit } else { Sight::All },
            replication: definition.replication,
            layout: definition.layout,
            dice: dice::stream(w.seed, id),
            ..Actor::blank(id)
        };
        let leaves_at = birth.lifetime.map(|lifetime| w.time + lifetime.max(Num::ZERO));
        if let Some(time) = leaves_at {
            actor.more_mut().leaves_at = time;
        }
        if let Some(birthmark) = birth.owner.somebody().and_then(|owner| w.count_made(owner)) {
            actor.more_mut().birthmark = Some(birthmark);
        }
        w.actors.insert(actor);
        self.emit(
            id,
            birth.cause,
            EventKind::Spawned { archetype: birth.archetype.map(|it| self.lib.id(it)), at: birth.position },
        );
        if let Some(time) = leaves_at {
            self.arm(time, Phase::Expiry, id, LIFETIME);
        }
        self.placed(id);
        Ok(id)
    }

    /// A first guess, with no bounds, so that the first settling does not start from zeros.
    fn set_first_values(&mut self, id: ActorIx, values: &[StartingValue], given: &[(AttributeIx, Num)], cause: Origin) {
        let (lib, frame) = (self.lib, Frame::new(id, Home::Actor, cause));
        let mut arrival = Arrival { actor: id, values: Vec::new(), dice: self.w.dice(id) };
        for &StartingValue { attribute, formula } in values {
            let given = given.iter().rfind(|given| given.0 == attribute).map(|given| given.1);
            let (formula, offset) = (formula.filter(|_| given.is_none()), given.unwrap_or_default());
            let current = formula.map_or(offset, |formula| self.starting_value(&frame, formula));
            let base = if lib.attributes[attribute].kind == AttributeKind::Pool { Num::MAX } else { current };
            if let Some(slot) = lib.layouts[self.w.actors[id].layout].slot(attribute) {
                self.w.actors.edit(id).values[slot] = Slot { current, base };
            }
            if lib.attributes[attribute].derive.is_none() {
                arrival.values.push(Following { attribute, formula, offset });
            }
        }
        self.w.scratch.arrivals.push(arrival);
    }

    /// As an arrival begins, for attributes that an edit has given an actor.
    pub fn start_new_attributes(&mut self, id: ActorIx, new: &[AttributeIx], cause: Origin) {
        let (lib, Actor { layout, archetype, .. }) = (self.lib, &self.w.actors[id]);
        let cast = lib.scenarios.iter().flat_map(|scenario| &scenario.actors).map(|member| &member.definition);
        let mut all =
            archetype.iter().map(|&it| &lib.archetypes[it]).chain(lib.archetypes.iter().map(|it| it.1)).chain(cast);
        // Any definition with these attributes knows an order in which they can be worked out.
        let order = all.find(|it| it.layout == *layout).map_or(&[][..], |it| &it.starting_values);
        let wanted = order.iter().map(|value| value.attribute).filter(|attribute| new.contains(attribute));
        let values: Vec<_> = wanted
            .map(|attribute| StartingValue { attribute, formula: lib.starting_formula(*archetype, attribute) })
            .collect();
        self.set_first_values(id, &values, &[], cause);
        for &attribute in new {
            self.note_attribute(id, attribute, Num::ZERO, self.w.actors[id].slot(lib, attribute).current);
        }
    }

    /// Keeps its draws. A fault on the way to the final value is not one.
    fn starting_value(&mut self, frame: &Frame<'_>, formula: Formula) -> Num {
        self.lib.constant(formula).map_or_else(
            || {
                self.evaluate(frame, formula.site, |evaluator| {
                    let value = evaluator.scalar(formula.root).number();
                    evaluator.math.fault = None;
                    value
                })
            },
            |value| value.number(),
        )
    }

    pub fn mark_all(&mut self, actor: ActorIx) {
        for &attribute in &self.lib.layouts[self.w.actors[actor].layout].attributes {
            let definition = &self.lib.attributes[attribute];
            self.mark(actor, definition.base_rank);
            self.mark(actor, definition.current_rank);
        }
    }

    /// What a starting effect adds stays on top of the formula. Any other write fixes the value.
    pub fn note_early_write(&mut self, actor: ActorIx, write: Write, old: Num, new: Num) {
        let arrivals = self.w.scratch.arrivals.iter_mut().filter(|arrival| arrival.actor == actor);
        for value in arrivals.flat_map(|arrival| &mut arrival.values).filter(|value| value.attribute == write.attribute)
        {
            match write.op {
                Op::Add | Op::AddFinal => value.offset += new - old,
                _ => (value.formula, value.offset) = (None, new),
            }
        }
    }

    /// Brings the innermost arrival's values back to their formulas.
    pub fn follow_starting_values(&mut self) {
        for _ in 0..PASSES {
            if self.pass_over_starting_values(Self::starting_value).is_none() {
                return;
            }
        }
    }

    /// Returns one that moved.
    fn pass_over_starting_values(
        &mut self,
        evaluate: fn(&mut Self, &Frame<'_>, Formula) -> Num,
    ) -> Option<AttributeIx> {
        let arrival = self.w.scratch.arrivals.pop()?;
        let (actor, mut moved) = (arrival.actor, None);
        let (frame, dice) = (Frame::own(actor), self.w.dice(actor));
        self.w.put_dice_back(actor, arrival.dice.clone());
        for &Following { attribute, formula, offset } in &arrival.values {
            let value = formula.map_or(Num::ZERO, |formula| evaluate(self, &frame, formula)) + offset;
            if self.overwrite(actor, attribute, value) {
                moved = Some(attribute);
                self.propagate();
            }
        }
        self.w.put_dice_back(actor, dice);
        self.w.scratch.arrivals.push(arrival);
        moved
    }

    fn freeze_starting_values(&mut self, cause: Origin) {
        let actor = cause.source;
        // One more pass, which reports the faults that remain.
        if let Some(restless) = self.pass_over_starting_values(Self::number) {
            self.fault(actor, cause, Fault::StartingValue(self.lib.id(restless)));
        }
        self.w.scratch.arrivals.pop();
        self.settle(cause.into());
        let arrived = self.w.actors.edit(actor);
        if arrived.presence != Presence::Arriving {
            return;
        }
        arrived.presence = Presence::Arrived;
        // Nothing moves, but live faults that have lasted are now reported.
        self.mark_all(actor);
        for index in 0..self.w.actors[actor].effects.len() {
            self.reconsider(actor, self.w.actors[actor].effects[index].serial);
        }
        self.review_runs_and_speed(actor);
        self.settle(cause.into());
    }

    /// Instant effects, then auras, then `Granted` and `TagPresent` abilities.
    pub fn start_actor(&mut self, id: ActorIx, definition: &ArchetypeDef) {
        let (lib, cause, actor) = (self.lib, Origin::new(id, Via::Archetype), self.w.actors.edit(id));
        if actor.presence != Presence::Arrived {
            return;
        }
        actor.presence = Presence::Started;
        let known: Vec<_> = actor.more().known.iter().map(|known| (known.serial, known.ability)).collect();
        let auras: Vec<_> =
            actor.effects.iter().filter(|it| lib.effects[it.effect].aura.is_some()).map(|it| it.serial).collect();
        known.iter().for_each(|&(_, ability)| self.prepare_variables(id, ability));
        for &effect in definition.effects.iter().filter(|&&effect| lib.effects[effect].is_instant()) {
            let _ = self.apply(id, &Application::new(effect, cause, Num::ONE));
        }
        auras.into_iter().for_each(|serial| self.spread_aura(id, serial));
        known.into_iter().for_each(|(serial, _)| self.greet(id, serial, cause));
    }
}
