//! Putting restored actors in a world, and bringing them in line with its library.
//!
//! Everything live is worked out again, which is also what rebuilds the watchers. With the assets unchanged, that
//! changes nothing and emits nothing.

use super::restore::Restored;
use super::{Remedy, Repair};
use crate::formula::Value;
use crate::id::{AbilityIx, ActorIx, AttributeIx, EffectIx, TagIx};
use crate::library::{AttributeKind, Stacking, VariableDef, WhenLost};
use crate::num::Num;
use crate::world::ability::Grantor;
use crate::world::actor::Serial;
use crate::world::effect::{Application, Instance};
use crate::world::event::{CueMoment, EventKind, Via};
use crate::world::frame::{Frame, Home};
use crate::world::origin::Origin;
use crate::world::settle::Review;
use crate::world::step::Tie;
use crate::world::values::Values;
use crate::world::{ActorView, Sim};

/// Something that an actor needs done once it is in the world. Each list holds the slots to work out afresh.
#[derive(Debug)]
pub(super) enum Chore {
    // These come before anything settles.
    /// It has gained or lost this parent tag, by where the edit has left that tag's children.
    ParentTag(TagIx, bool),
    Tell(EventKind),
    Cue(TagIx, CueMoment),
    StartAttributes(Vec<AttributeIx>),
    EffectVariables(Serial, Vec<u32>),
    KeptVariables(AbilityIx, Vec<u32>),
    RunVariables(Serial, Vec<u32>),
    /// It joins the stuck presses after the settling, which is no reason to try them again.
    Stuck,
    // The rest come last, each as a chain of its own.
    Undo(Tie),
    CancelRun(Serial, AbilityIx),
    StartPeriod(Serial),
    SpreadAura(Serial),
    AddTag(TagIx),
    RemoveTag(TagIx),
    Grant(AbilityIx, Num),
    Revoke(AbilityIx),
    Apply(EffectIx),
    Remove(EffectIx),
}

/// One edit may set off reactions on every actor, so its chain may take this many more steps for each.
const STEPS_PER_ACTOR: u32 = 1000;

fn cause(actor: ActorIx) -> Origin {
    Origin::new(actor, Via::Assets)
}

impl Sim<'_> {
    /// `greet` has its turn once the actors are in, before anything changes.
    pub(super) fn adopt(
        &mut self,
        Restored { actors, mut chores, mut repairs }: Restored,
        greet: impl FnOnce(&mut Self),
    ) -> Vec<Repair> {
        let all: Vec<ActorIx> = actors.iter().map(|actor| actor.id).collect();
        actors.into_iter().for_each(|actor| self.w.take_in(actor));
        all.iter().for_each(|&id| self.w.file_projectiles(id));
        greet(self);
        let present: Vec<ActorIx> = all.into_iter().filter(|&id| self.w.actors[id].exists()).collect();
        let limit = self.w.limits.chain_steps;
        self.w.limits.chain_steps = limit.saturating_add(STEPS_PER_ACTOR.saturating_mul(present.len() as u32));
        self.chain(|sim| sim.resettle(&present, &mut chores, &mut repairs));
        self.w.limits.chain_steps = limit;
        self.w.stuck_presses.extend(chores.iter().filter(|it| matches!(it.1, Chore::Stuck)).map(|it| it.0));
        for (actor, chore) in chores {
            self.finish_chore(actor, chore);
        }
        self.advance_to(self.w.time);
        repairs.sort_by_key(|repair| repair.actor);
        repairs
    }

    /// All of it is one change, so nothing sees a half-way state and each pool meets only its final bounds.
    fn resettle(&mut self, present: &[ActorIx], chores: &mut Vec<(ActorIx, Chore)>, repairs: &mut Vec<Repair>) {
        for (actor, chore) in &*chores {
            if let Chore::ParentTag(tag, gained) = *chore {
                self.note_tag(*actor, tag, !gained, true);
            }
        }
        present.iter().for_each(|&actor| self.recount_tags(actor));
        chores.iter().for_each(|(actor, chore)| self.begin_chore(*actor, chore));
        let starting = std::mem::take(&mut self.w.scratch.arrivals);
        let before: Vec<_> = present.iter().map(|&actor| self.w.actors[actor].values.clone()).collect();
        for &actor in present {
            self.mark_all(actor);
            self.withdraw_lapsed_grants(actor);
            (0..self.w.actors[actor].effects.len())
                .for_each(|index| self.adapt_instance(actor, index, chores, repairs));
            self.review_runs_and_speed(actor);
        }
        self.w.scratch.pools_keep_values = true;
        self.propagate();
        let mut new = Vec::new();
        for arrival in starting {
            new.extend(arrival.attributes());
            self.w.scratch.arrivals.push(arrival);
            self.follow_starting_values();
            self.w.scratch.arrivals.pop();
        }
        self.w.scratch.pools_keep_values = false;
        new.sort_unstable();
        for (&actor, before) in present.iter().zip(&before) {
            repairs.extend(self.clamps(actor, before, &new));
        }
        self.settle(cause(ActorIx::NOBODY).into());
    }

    /// The attributes that have been brought within their bounds, other than those that are `new`.
    fn clamps(&self, actor: ActorIx, before: &Values, new: &[(ActorIx, AttributeIx)]) -> impl Iterator<Item = Repair> {
        let holder = &self.w.actors[actor];
        let slots =
            self.lib.layouts[holder.layout].attributes.iter().zip(before.iter()).zip(holder.values.iter()).enumerate();
        slots.filter_map(move |(slot, ((&attribute, before), now))| {
            let (from, to) = (before.current, now.current);
            let at_a_bound = || {
                let (_, (min, max)) = self.writable(actor, attribute, slot);
                let explained = || ActorView { world: self.view(), actor: holder }.explain(self.lib.id(attribute));
                self.lib.attributes[attribute].kind == AttributeKind::Pool
                    || (((from > max && to == max) || (from < min && to == min))
                        && explained().is_ok_and(|it| it.unbounded != to))
            };
            (from != to && new.binary_search(&(actor, attribute)).is_err() && at_a_bound()).then(|| Repair {
                actor: self.w.somebody(actor),
                kind: "attribute",
                name: self.lib.name(attribute).into(),
                remedy: Remedy::Clamped { from, to },
            })
        })
    }

    fn withdraw_lapsed_grants(&mut self, actor: ActorIx) {
        let (lib, holder, mut lapsed) = (self.lib, &self.w.actors[actor], Vec::new());
        for known in &holder.more().known {
            let gives = |it: &Instance| {
                it.active && lib.effects[it.effect].grants_abilities.iter().any(|grant| grant.ability == known.ability)
            };
            let is_lapsed =
                |by: &Grantor| matches!(*by, Grantor::Effect(serial) if !holder.effect(serial).is_some_and(gives));
            lapsed.extend(known.grants.iter().map(|grant| grant.0).filter(is_lapsed).map(|by| (known.ability, by)));
        }
        lapsed.into_iter().for_each(|(ability, by)| self.withdraw(actor, ability, by, WhenLost::Cancel));
    }

    fn adapt_instance(
        &mut self,
        actor: ActorIx,
        index: usize,
        chores: &mut Vec<(ActorIx, Chore)>,
        repairs: &mut Vec<Repair>,
    ) {
        let (lib, instance) = (self.lib, &self.w.actors[actor].effects[index]);
        let Instance { serial, effect, stacks, level, active, expires, .. } = *instance;
        let (definition, frame) = (&lib.effects[effect], instance.frame(actor, Via::Itself));
        let members = instance.extra.iter().flat_map(|extra| &extra.members);
        let spread = definition.aura.as_ref().map(|aura| aura.effect);
        let outdated =
            members.filter(|it| self.w.actors[it.0].effect(it.1).is_some_and(|it| Some(it.effect) != spread));
        chores.extend(outdated.map(|&(member, serial)| (actor, Chore::Undo(Tie::whole(member, serial)))));
        // A limit that reads the world or a variable may rightly have been higher when the stacks came.
        if let Some(Stacking { limit: Some(limit), .. }) = definition.stacking
            && lib.follows_level_alone(limit.root)
            && let limit = self.peek(&frame, limit).number().count().max(1)
            && stacks > limit
        {
            let remedy = Remedy::Clamped { from: Num::from_count(stacks), to: Num::from_count(limit) };
            repairs.push(Repair {
                actor: self.w.somebody(actor),
                kind: "stack count of",
                name: lib.name(effect).into(),
                remedy,
            });
            self.change_instance(actor, serial, limit, expires, cause(actor));
        }
        for (nth, grant) in definition.grants_abilities.iter().enumerate().filter(|_| active) {
            let known = self.w.actors[actor].known(grant.ability);
            let given = known.is_some_and(|known| known.grants.iter().any(|it| it.0 == Grantor::Effect(serial)));
            let overruled = definition.grants_abilities[nth + 1..].iter().any(|later| later.ability == grant.ability);
            if !overruled && (!given || grant.level.is_none_or(|level| lib.follows_level_alone(level.root))) {
                let level = grant.level.map_or(level, |level| self.peek(&frame, level).number());
                self.give(actor, grant.ability, Grantor::Effect(serial), level, frame.cause);
            }
        }
        self.mark(actor, definition.rank);
        self.review(Review::Effect(actor, serial));
    }

    fn begin_chore(&mut self, actor: ActorIx, chore: &Chore) {
        match *chore {
            Chore::Tell(ref kind) => self.emit(actor, cause(actor), kind.clone()),
            Chore::Cue(tag, moment) => self.cues(actor, &[tag], moment, cause(actor)),
            Chore::StartAttributes(ref attributes) => self.start_new_attributes(actor, attributes, cause(actor)),
            Chore::EffectVariables(serial, ref slots) => {
                slots.iter().for_each(|&slot| _ = self.reset_of_effect(actor, serial, slot))
            }
            Chore::KeptVariables(ability, ref slots) => {
                slots.iter().for_each(|&slot| _ = self.reset_kept(actor, ability, slot))
            }
            Chore::RunVariables(serial, ref slots) => {
                slots.iter().for_each(|&slot| _ = self.reset_of_run(actor, serial, slot))
            }
            _ => {}
        }
    }

    fn reset_of_effect(&mut self, actor: ActorIx, serial: Serial, slot: u32) -> Option<()> {
        let instance = self.w.actors[actor].effect(serial)?;
        let (variable, frame) =
            (&self.lib.effects[instance.effect].variables[slot as usize], instance.frame(actor, Via::Assets));
        let value = self.fresh_value(&frame, variable)?;
        self.w.actors.edit(actor).effect_mut(serial)?.extra.as_mut()?.variables[slot as usize] = value;
        Some(())
    }

    fn reset_kept(&mut self, actor: ActorIx, ability: AbilityIx, slot: u32) -> Option<()> {
        let context = self.w.actors[actor].known(ability)?.kept.as_ref()?.context();
        let frame = Frame::new(actor, Home::Context(&context), cause(actor));
        let value = self.fresh_value(&frame, &self.lib.abilities[ability].variables[slot as usize])?;
        self.w.actors.edit(actor).known_mut(ability)?.kept.as_mut()?.variables[slot as usize] = value;
        Some(())
    }

    fn reset_of_run(&mut self, actor: ActorIx, serial: Serial, slot: u32) -> Option<()> {
        let run = self.w.actors[actor].run(serial)?;
        let (variable, frame) =
            (&self.lib.abilities[run.ability].variables[slot as usize], run.frame(actor, Via::Assets));
        let value = self.fresh_value(&frame, variable)?;
        self.w.locals_mut(&frame).set(slot, value);
        Some(())
    }

    /// One that only follows an edit must leave no trace if the edit was elsewhere, so its fault is not reported again.
    fn fresh_value(&mut self, frame: &Frame<'_>, variable: &VariableDef) -> Option<Value> {
        let initial = variable.initial?;
        Some(self.evaluate(frame, initial.site, |evaluator| {
            let value = evaluator.value(initial.root, variable.kind);
            evaluator.math.fault = None;
            value
        }))
    }

    fn finish_chore(&mut self, actor: ActorIx, chore: Chore) {
        let by = cause(actor);
        match chore {
            Chore::Undo(tie) => self.chain(|sim| sim.undo(tie, by)),
            _ if !self.w.actors[actor].exists() => {}
            Chore::CancelRun(serial, ability) => self.chain(|sim| sim.cancel_and_greet_again(actor, serial, ability)),
            Chore::StartPeriod(serial) => self.chain(|sim| sim.start_period(actor, serial)),
            Chore::SpreadAura(serial) => self.chain(|sim| sim.spread_aura(actor, serial)),
            Chore::AddTag(tag) => self.chain(|sim| sim.add_loose_tag(actor, tag, by.into())),
            Chore::RemoveTag(tag) => self.chain(|sim| sim.remove_loose_tag(actor, tag, by.into())),
            Chore::Grant(ability, level) => self.chain(|sim| sim.grant(actor, ability, level, by)),
            Chore::Revoke(ability) => self.chain(|sim| sim.revoke(actor, ability, by)),
            // A refusal has been reported, and the actor does without.
            Chore::Apply(effect) => _ = self.chain(|sim| sim.apply(actor, &Application::new(effect, by, Num::ONE))),
            Chore::Remove(effect) => {
                let mut own = self.w.actors[actor].instances(effect, Some(actor));
                if let Some(serial) = own.find(|instance| instance.ability.is_none()).map(|instance| instance.serial) {
                    drop(own);
                    self.chain(|sim| sim.remove_stacks(actor, serial, 1, by));
                }
            }
            _ => {}
        }
    }

    /// An ability that starts by being known, as a passive or a bot's brain does, would otherwise never run again.
    fn cancel_and_greet_again(&mut self, actor: ActorIx, serial: Serial, ability: AbilityIx) {
        self.cancel_run(actor, serial, cause(actor));
        let user = self.w.actors.edit(actor);
        let idle =
            user.exists() && user.runs_of(ability).all(|run| run.serial < serial && run.parked().next().is_some());
        if let Some(known) = user.known_mut(ability).filter(|_| idle) {
            known.greeted = false;
            let serial = known.serial;
            self.greet(actor, serial, cause(actor));
        }
    }
}
