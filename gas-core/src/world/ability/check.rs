//! Whether a run can start or pay. It only reads the world, so `can_activate` gets the same answer as a press.

use smallvec::SmallVec;

use super::{Aimed, Start, frame_of};
use crate::formula::Value;
use crate::id::{AbilityIx, ActorIx, AttributeIx, EffectIx};
use crate::library::{AbilityDef, Cost, Instancing, Interests, Modifier, NetExecution, Property, Target, Topic};
use crate::num::Num;
use crate::tag::TagSet;
use crate::world::actor::{Actor, Presence};
use crate::world::aggregate::modified;
use crate::world::evaluate::Evaluator;
use crate::world::event::{Refusal, Via};
use crate::world::frame::{Context, Frame, Home};

/// Amounts to take from pools, each pool once.
pub(crate) type Bill = SmallVec<[(AttributeIx, Num); 4]>;

fn owed(bill: &mut Bill, pool: AttributeIx) -> &mut Num {
    let at = bill.iter().position(|entry| entry.0 == pool).unwrap_or_else(|| {
        bill.push((pool, Num::ZERO));
        bill.len() - 1
    });
    &mut bill[at].1
}

impl Actor {
    pub(super) fn check_granted(&self, ability: AbilityIx) -> Result<(), Refusal> {
        if self.presence < Presence::Leaving && self.known(ability).is_some() {
            Ok(())
        } else {
            Err(Refusal::NotGranted)
        }
    }

    pub(super) fn check_not_running(&self, ability: AbilityIx, definition: &AbilityDef) -> Result<(), Refusal> {
        let running = definition.instancing == Instancing::PerActor && self.runs_of(ability).next().is_some();
        if running { Err(Refusal::AlreadyActive) } else { Ok(()) }
    }
}

impl<'e> Evaluator<'e> {
    /// The first refusal, in their order. Unless it comes early, `context` becomes that of the run.
    pub fn check_start(&mut self, user: &'e Actor, start: &Start<'_>, context: &mut Context) -> Result<(), Refusal> {
        let verdict = self.first_refusal(user, start, context);
        self.unknown |=
            user.sight.is_proxy() && self.lib.abilities[start.ability].net.execution != NetExecution::LocalOnly;
        if self.unknown { Err(Refusal::Unknown) } else { verdict }
    }

    fn first_refusal(&mut self, user: &'e Actor, start: &Start<'_>, context: &mut Context) -> Result<(), Refusal> {
        let (ability, definition) = (start.ability, &self.lib.abilities[start.ability]);
        user.check_granted(ability)?;
        if start.cause.via == Via::Input && !definition.net.security.player_may_start() {
            return Err(Refusal::NetSecurity);
        }
        if !start.free {
            self.check_cooldown(user, ability)?;
        }
        self.draft(user, start, context);
        let variables_follow_aim = self.read_aim;
        self.within(frame_of(user.id, ability, Home::Context(context)), |run| {
            if !start.free {
                run.check_cost(ability)?;
            }
            let replaces = definition.retrigger && user.runs_of(ability).next().is_some();
            run.check_tags_and_blocks(user, start, replaces)?;
            if !definition.waits_for_target && !start.any_target && !run.accepts_aim(ability, &start.aimed) {
                return Err(Refusal::BadTarget);
            }
            // With no aim, a condition that reads it might come out either way.
            let fails = |run: &mut Evaluator<'_>, condition, wanted| {
                run.read_aim = variables_follow_aim;
                run.formula(condition).truth() != wanted && !(start.any_target && run.read_aim)
            };
            let conditions_allow = |run: &mut Evaluator<'_>| {
                !definition.activate_if.is_some_and(|condition| fails(run, condition, true))
                    && !definition.cancel_if.is_some_and(|condition| fails(run, condition, false))
            };
            let mut allowed = conditions_allow(run);
            if !allowed && replaces && !definition.grants_tags.is_empty() {
                run.overlooked = &run.lib.abilities[ability].grants_tags;
                allowed = conditions_allow(run);
            }
            if !allowed {
                return Err(Refusal::Condition);
            }
            if replaces { Ok(()) } else { user.check_not_running(ability, definition) }
        })
    }

    /// Fills `context` in for the run that `start` would begin.
    pub fn draft(&mut self, user: &'e Actor, start: &Start<'_>, context: &mut Context) {
        let (ability, definition, now) = (start.ability, &self.lib.abilities[start.ability], self.w.time);
        let level = start.level.or_else(|| self.level_of(user, ability)).unwrap_or(Num::ONE);
        (context.level, context.began, context.withheld) = (level, now, false);
        (context.target, context.aim) = (start.aimed.target, start.aimed.point(user, now));
        context.event = start.event.cloned().unwrap_or_default();
        context.tags = definition.tags.with(start.tags);
        self.draft_variables(user, ability, context);
        for (slot, value) in (0..).zip(&mut context.locals.values) {
            if let Value::Number(number) = value {
                *number = self.modified(user, ability, Property::Variable(slot), *number);
            }
        }
    }

    /// Those that a `PerActor` ability keeps, except that one which it never sets follows its level.
    pub fn draft_variables(&mut self, user: &Actor, ability: AbilityIx, context: &mut Context) {
        let (definition, kept) =
            (&self.lib.abilities[ability], user.known(ability).and_then(|known| known.kept.as_ref()));
        context.locals.clear();
        for (slot, variable) in (0..).zip(&definition.variables) {
            let kept = kept.filter(|kept| {
                kept.level == context.level
                    || !definition.by_level.contains(&slot)
                    || definition.written.contains(&slot)
            });
            let value = match (kept, variable.initial) {
                (Some(kept), _) => kept.variables[slot as usize],
                (None, Some(initial)) => self.within(frame_of(user.id, ability, Home::Context(context)), |run| {
                    run.typed(initial, variable.kind)
                }),
                (None, None) => Value::Nothing,
            };
            context.locals.values.push(value);
        }
    }

    pub fn check_cooldown(&mut self, user: &'e Actor, ability: AbilityIx) -> Result<(), Refusal> {
        self.cooldown_left(user, ability).map_or(Ok(()), |remaining| Err(Refusal::Cooldown { remaining }))
    }

    /// The run that a retrigger `replaces` does not stand in the way.
    fn check_tags_and_blocks(&self, user: &Actor, start: &Start<'_>, replaces: bool) -> Result<(), Refusal> {
        let (lib, definition) = (self.lib, &self.lib.abilities[start.ability]);
        let own =
            |tag| definition.grants_tags.iter().filter(|&&own| replaces && lib.tags[own].lineage.contains(tag)).count();
        if let Some(&tag) =
            definition.blocked_tags.iter().find(|&&tag| user.tags.has(tag) && user.tags.count(tag) as usize > own(tag))
        {
            return Err(Refusal::BlockedTag(self.lib.id(tag)));
        }
        if let Some(&tag) = definition.required_tags.iter().find(|&&tag| !user.tags.has(tag)) {
            return Err(Refusal::MissingTag(self.lib.id(tag)));
        }
        if !user.interests.overlaps(Interests::BLOCKS) {
            return Ok(());
        }
        let matches = |filter: &TagSet| filter.intersects(&definition.tags) || filter.intersects(start.tags);
        let mut runs =
            user.more().runs.iter().map(|run| run.ability).filter(|&other| !(replaces && other == start.ability));
        let by_run = runs
            .find(|&other| matches(&lib.abilities[other].blocks_abilities))
            .map(|it| Refusal::BlockedByAbility(lib.id(it)));
        let mut effects = user.listening_effects().map(|instance| instance.effect);
        let by_effect = || {
            effects
                .find(|&effect| matches(&lib.effects[effect].blocks_abilities))
                .map(|it| Refusal::BlockedByEffect(lib.id(it)))
        };
        by_run.or_else(by_effect).map_or(Ok(()), Err)
    }

    /// Whether an aim passes the `target` of the run at hand.
    pub fn accepts_aim(&mut self, ability: AbilityIx, aimed: &Aimed) -> bool {
        let Some(Target { needs_actor, filter, .. }) = self.lib.abilities[ability].target else { return true };
        let (user, target, now) = (&self.w.actors[self.frame.actor], &self.w.actors[aimed.target], self.w.time);
        let (center, radius) = match aimed.at {
            Some(point) if !needs_actor => (point, Num::ZERO),
            _ if target.exists() => (aimed.seen.unwrap_or_else(|| target.position_at(now)), target.radius),
            _ => return false,
        };
        let in_range = self.range(ability).is_none_or(|range| user.position_at(now).within(center, range + radius));
        in_range && (filter.is_none() || self.within(self.frame.testing(aimed.target), |testing| testing.holds(filter)))
    }

    /// That of the run at hand.
    pub fn range(&mut self, ability: AbilityIx) -> Option<Num> {
        let range = self.formula(self.lib.abilities[ability].target.as_ref()?.range?).number();
        Some(self.modified(&self.w.actors[self.frame.actor], ability, Property::Range, range))
    }

    /// Returns the cost, if that can be paid.
    pub fn check_cost(&mut self, ability: AbilityIx) -> Result<Bill, Refusal> {
        let bill = self.cost(ability);
        self.check_bill(&bill).map(|()| bill)
    }

    /// What `cost` and `cost_effect` come to for the run at hand.
    pub fn cost(&mut self, ability: AbilityIx) -> Bill {
        let (definition, user) = (&self.lib.abilities[ability], &self.w.actors[self.frame.actor]);
        let mut bill = self.bill(&definition.cost);
        for (pool, amount) in &mut bill {
            // A discount stops at free.
            *amount = self.modified(user, ability, Property::Cost(*pool), *amount).max(Num::ZERO.min(*amount));
        }
        if let Some(effect) = definition.cost_effect {
            self.add_effect_to_bill(user, effect, &mut bill);
        }
        bill
    }

    pub fn bill(&mut self, costs: &[Cost]) -> Bill {
        let mut bill = Bill::new();
        costs.iter().for_each(|cost| bill.push((cost.pool, self.formula(cost.amount).number())));
        bill
    }

    /// Fills in the variables that an instance of `effect` on `holder` would have. `context` has its level and source.
    pub fn draft_effect(&mut self, holder: ActorIx, effect: EffectIx, with: &[(u32, Value)], context: &mut Context) {
        context.began = self.w.time;
        for (slot, variable) in (0..).zip(&self.lib.effects[effect].variables) {
            let frame = Frame::new(holder, Home::Context(context), self.frame.cause);
            let given = with.iter().rfind(|given| given.0 == slot).map(|given| given.1);
            let value = given
                .or_else(|| variable.initial.map(|it| self.within(frame, |effect| effect.typed(it, variable.kind))));
            context.own.push(value.unwrap_or_default());
        }
    }

    fn add_effect_to_bill(&mut self, user: &Actor, effect: EffectIx, bill: &mut Bill) {
        let (definition, run) = (&self.lib.effects[effect], self.frame);
        let level = self.w.context_of(run).map_or(Num::ONE, |run| run.level);
        let mut context = Context { level, source: user.id, ..Context::default() };
        self.draft_effect(user.id, effect, &[], &mut context);
        self.within(Frame::new(user.id, Home::Context(&context), run.cause), |effect| {
            for Modifier { attribute, adjustment } in
                if effect.holds(definition.apply_if) { &definition.modifiers[..] } else { &[] }
            {
                if effect.holds(adjustment.condition) {
                    let (value, owed) = (effect.formula(adjustment.value).number(), owed(bill, *attribute));
                    let held = user.slot(effect.lib, *attribute).current;
                    *owed = held - modified(&mut effect.math, held - *owed, adjustment.op, value);
                }
            }
        });
    }

    pub fn check_bill(&mut self, bill: &Bill) -> Result<(), Refusal> {
        for &(pool, amount) in bill {
            let payer = self.read(self.frame.actor, Topic::attribute(pool));
            // The bound is live, so any fault in it has been reported.
            let bound = |min| Evaluator::new(self.lib, self.w, self.frame).formula(min).number();
            let floor = self.lib.attributes[pool]
                .min
                .map_or(Num::ZERO, |min| self.lib.constant(min).map_or_else(|| bound(min), |it| it.number()));
            let held = self.lib.layouts[payer.layout].slot(pool).map(|slot| payer.values[slot].current);
            let missing = amount - held.map_or(Num::ZERO, |held| (held - floor).max(Num::ZERO));
            if missing > Num::ZERO {
                return Err(Refusal::Cost { pool: self.lib.id(pool), missing });
            }
        }
        Ok(())
    }

    /// The cooldown of the run at hand, in seconds.
    pub fn cooldown_seconds(&mut self, ability: AbilityIx) -> Num {
        let Some(cooldown) = &self.lib.abilities[ability].cooldown else { return Num::ZERO };
        let seconds = self.formula(cooldown.seconds).number();
        self.modified(&self.w.actors[self.frame.actor], ability, Property::Cooldown, seconds)
    }
}
