//! Checking a host's commands and carrying them out.

use smallvec::SmallVec;

use super::ability::{Aimed, Start};
use super::actor::Actor;
use super::arrival::Birth;
use super::attribute::Write;
use super::command::{Aim, Apply, Command, Details, Spawn};
use super::effect::Application;
use super::event::{Cause, Event, EventKind, Refusal, Via};
use super::frame::Blame;
use super::image::Unloadable;
use super::origin::{Origin, within_bounds};
use super::signature::Signature;
use super::timer::LATEST;
use super::{Sim, State};
use crate::formula::{Type, Value};
use crate::geometry::FARTHEST;
use crate::handle::{ActorId, AnyValue, EffectId, ParameterId, TagId};
use crate::id::{ActorIx, EffectIx};
use crate::library::{AttributeKind, Definitions, Folded, Interests, Op};
use crate::num::Num;
use crate::tag::TagSet;

const INCOMPLETE: Refusal = Refusal::Invalid("one of the effect's params is not given");

fn require(condition: bool, otherwise: &'static str) -> Result<(), Refusal> {
    if condition { Ok(()) } else { Err(Refusal::Invalid(otherwise)) }
}

impl State {
    pub fn check_aim(&self, aim: Aim) -> Result<Aimed, Refusal> {
        let target = aim.target.map_or(Ok(ActorIx::NOBODY), |target| self.present(target))?;
        let seen = self.signature.seen.filter(|seen| Some(seen.0) == aim.target).map(|seen| seen.1);
        Ok(Aimed { seen, ..self.aimed(target, aim.at.map(within_bounds).transpose()?) })
    }

    pub fn check_value(&self, lib: &Definitions, value: AnyValue, kind: Type) -> Result<Value, Refusal> {
        let value = self.import(lib, value)?;
        require(
            [kind, Type::Unknown].contains(&value.kind()),
            "a value is of another type than the assets have there",
        )?;
        Ok(value)
    }

    /// Each value with its slot.
    pub fn check_parameters(
        &self,
        lib: &Definitions,
        effect: EffectIx,
        given: &[(ParameterId, AnyValue)],
    ) -> Result<SmallVec<[(u32, Value); 4]>, Refusal> {
        let (variables, mut with) = (&lib.effects[effect].variables, SmallVec::<[(u32, Value); 4]>::new());
        for &(parameter, value) in given {
            let slot = variables.iter().position(|variable| variable.parameter == parameter);
            let slot = slot.ok_or(Refusal::NoSuchDefinition("parameter of this effect"))?;
            with.push((slot as u32, self.check_value(lib, value, variables[slot].kind)?));
        }
        let mut slots = (0..).zip(variables);
        let complete = slots.all(|(slot, variable)| variable.initial.is_some() || with.iter().any(|it| it.0 == slot));
        if complete { Ok(with) } else { Err(INCOMPLETE) }
    }
}

impl Sim<'_> {
    /// With ancestors.
    fn check_tags(&self, tags: &[TagId]) -> Result<TagSet, Refusal> {
        tags.iter().try_fold(TagSet::default(), |all, &tag| Ok(all.with(&self.lib.tags[self.lib.known(tag)?].lineage)))
    }

    /// Checks a command against the library and the world, and then carries it out with all that it makes due.
    #[inline]
    pub fn obey(&mut self, command: &Command) -> Result<Option<ActorId>, Refusal> {
        match *command {
            Command::LoadActor { ref save, at } => match self.load_actor(save, at) {
                Ok((actor, _)) => Ok(Some(actor)),
                Err(Unloadable::Full) => Err(Refusal::Limit),
                Err(_) => Err(Refusal::Invalid("the save is not one of an actor that can arrive there")),
            },
            Command::Sign { input, seen } => {
                self.w.signature = Signature { input, seen: seen.map(|(actor, at)| (actor, at.clamped())) };
                Ok(None)
            }
            Command::Script { step } => self.obey_script(step).map(|()| None),
            Command::Serve { on } => {
                self.serve(on);
                Ok(None)
            }
            Command::Apply { source, ref effect, on } if self.obey_unnoticed_apply(source, effect, on).is_some() => {
                Ok(None)
            }
            _ => self.command(|sim| sim.carry_out(command, Origin::default())),
        }
    }

    #[inline]
    pub fn obey_advance(&mut self, time: Num) {
        self.w.signature = Signature::default();
        self.advance_to(time.max(self.w.time).min(LATEST));
    }

    /// Within the chain at hand. `behind` is the host, or the step that an extension is taking.
    pub fn carry_out(&mut self, command: &Command, behind: Origin) -> Result<Option<ActorId>, Refusal> {
        let (lib, w) = (self.lib, &*self.w);
        if w.replica.is_some() && self.would_change_a_proxy(command) {
            return Err(Refusal::Unknown);
        }
        let by = |actor| w.present(actor).map(|actor| (actor, behind.or_from(actor)));
        let from = |source| w.present(source).map(|source| behind.from(source));
        match *command {
            Command::AdvanceTo { .. }
            | Command::LoadActor { .. }
            | Command::Serve { .. }
            | Command::Sign { .. }
            | Command::Script { .. } => {
                return Err(Refusal::Invalid("only the host can give this command, and not a step"));
            }
            Command::Spawn(ref spawn) => return self.obey_spawn(spawn, behind).map(|actor| Some(self.w.id(actor))),
            Command::Apply { source, ref effect, on } => self.obey_apply(source, effect, on, behind)?,
            Command::Remove { on, effect } => self.obey_remove(on, effect, behind)?,
            Command::Despawn { actor } => by(actor).map(|(actor, cause)| self.despawn(actor, cause))?,
            Command::Press { by, ability, aim } => {
                self.press(w.present(by)?, lib.known(ability)?, w.check_aim(aim)?)?
            }
            Command::Release { by, ability } => self.release(w.present(by)?, lib.known(ability)?),
            Command::Aim { by, aim } => self.aim(w.present(by)?, w.check_aim(aim)?),
            Command::Stop { by, ability } => self.stop(w.present(by)?, lib.known(ability)?)?,
            Command::Activate { by: user, ability, aim } => {
                let (user, cause) = by(user)?;
                self.start_or_report(user, &Start::new(lib.known(ability)?, w.check_aim(aim)?, cause))?;
            }
            Command::CancelAbilities { on, ref tags } => {
                let ((on, cause), filter) =
                    (by(on)?, tags.iter().map(|&tag| lib.known(tag)).collect::<Result<_, _>>()?);
                self.cancel_abilities(on, &filter, cause);
            }
            Command::Modify { source, attribute, op, value, on, ref tags } => {
                let attribute = lib.known(attribute)?;
                let definition = &lib.attributes[attribute];
                require(definition.derive.is_none(), "a derived attribute cannot be written")?;
                require(
                    definition.kind != AttributeKind::Meta || op == Op::Add,
                    "a meta attribute can only be added to",
                )?;
                let blame = Blame { cause: from(source)?, tags: &self.check_tags(tags)? };
                self.modify(w.present(on)?, Write { attribute, op, value }, blame, None)?;
            }
            Command::AddTag { on, tag } | Command::RemoveTag { on, tag } => {
                let change =
                    if let Command::AddTag { .. } = command { Self::add_loose_tag } else { Self::remove_loose_tag };
                let (on, cause) = by(on)?;
                change(self, on, lib.known(tag)?, cause.into());
            }
            Command::Send { source, event, amount, on } => {
                self.send(w.present(on)?, lib.known(event)?, amount, from(source)?.into());
            }
            Command::Grant { on, ability, level } => {
                let (on, cause) = by(on)?;
                self.grant(on, lib.known(ability)?, level, cause);
            }
            Command::Revoke { on, ability } => {
                let (on, cause) = by(on)?;
                self.revoke(on, lib.known(ability)?, cause);
            }
            Command::ReportPosition { actor, at } => {
                let (actor, cause) = by(actor)?;
                self.report_position(actor, within_bounds(at)?, cause);
            }
            Command::ReportRadius { actor, radius } => {
                require((Num::ZERO..=FARTHEST).contains(&radius), "a radius is from 0 to a trillion")?;
                self.report_radius(w.present(actor)?, radius);
            }
            Command::FinishTask { task, result } => self.obey_finish_task(task, result, behind)?,
            Command::SetState { on, ref name, ref bytes } => self.w.set_game_state(on, name, bytes.as_deref())?,
            Command::ReportMoveEnded { actor, arrived } => {
                by(actor).map(|(actor, cause)| self.end_move(actor, arrived, cause))?;
            }
        }
        Ok(None)
    }

    fn obey_spawn(&mut self, spawn: &Spawn, behind: Origin) -> Result<ActorIx, Refusal> {
        let (lib, archetype) = (self.lib, self.lib.known(spawn.archetype)?);
        let (definition, mut attributes) = (&lib.archetypes[archetype], Vec::new());
        for &(attribute, value) in &spawn.attributes {
            let attribute = lib.known(attribute)?;
            let settable = definition.starting_values.iter().any(|value| value.attribute == attribute)
                && lib.attributes[attribute].derive.is_none();
            require(settable, "a starting value is for an attribute that is lacking, meta or derived")?;
            attributes.push((attribute, value));
        }
        let owner = spawn.owner.map_or(Ok(ActorIx::NOBODY), |owner| self.w.present(owner))?;
        let plain = Birth::new(Some(archetype), definition, within_bounds(spawn.at)?, behind.or_from(owner));
        self.spawn(&Birth { owner, team: spawn.team, attributes: &attributes, host_moved: spawn.host_moved, ..plain })
    }

    #[inline(always)]
    pub fn obey_remove(&mut self, on: ActorId, effect: EffectId, behind: Origin) -> Result<(), Refusal> {
        let (effect, on) = (self.lib.known(effect)?, self.w.present(on)?);
        if self.w.actors[on].sight.is_proxy() {
            return Err(Refusal::Unknown);
        }
        self.remove_instances(on, effect, behind.or_from(on));
        Ok(())
    }

    /// A change that nobody notices causes nothing, so it needs no chain. `None` if this is not one; nothing has happened.
    #[inline(always)]
    pub fn obey_unnoticed_apply(&mut self, source: ActorId, apply: &Apply, on: ActorId) -> Option<()> {
        let (lib, w) = (self.lib, &mut *self.w);
        let Folded { attribute, amount, min, heard_by } = lib.effects[lib.number(apply.effect)?].folded?;
        let is_deaf = |actor: &Actor| heard_by == Interests::NONE || !actor.interests.overlaps(heard_by);
        if apply.details.is_some() || !w.stuck_presses.is_empty() || w.must_vet_event(w.events.len() + 1) {
            return None;
        }
        if !is_deaf(&w.actors[w.present(source).ok()?]) {
            return None;
        }
        let holder = w.actors.edit(on.birth);
        if holder.check != on.check || !is_deaf(holder) {
            return None;
        }
        let (old, new) = holder.add_to_lone_pool(lib, attribute, amount, min)?;
        if new != old {
            let (attribute, effect, input) = (lib.id(attribute), Some(apply.effect), w.signature.input);
            let cause = Cause { source, ability: None, effect, set: None, via: Via::Itself, input };
            let kind = EventKind::AttributeChanged { attribute, old, new };
            w.events.push(Event { time: w.time, actor: on, cause, kind });
        }
        Some(())
    }

    #[inline(always)]
    pub fn obey_apply(&mut self, source: ActorId, apply: &Apply, on: ActorId, behind: Origin) -> Result<(), Refusal> {
        let effect = self.lib.known(apply.effect)?;
        let (plain, on) =
            (Application::new(effect, behind.from(self.w.present(source)?), Num::ONE), self.w.present(on)?);
        if apply.details.is_none() && !self.lib.effects[effect].needs_parameters() {
            return self.apply(on, &plain).map(drop);
        }
        self.obey_detailed_apply(on, plain, apply.details.as_deref())
    }

    #[inline(never)]
    fn obey_detailed_apply(
        &mut self,
        on: ActorIx,
        plain: Application<'_>,
        details: Option<&Details>,
    ) -> Result<(), Refusal> {
        let details = details.ok_or(INCOMPLETE)?;
        let lasts = !self.lib.effects[plain.effect].is_instant();
        require(details.duration.is_none() || lasts, "an instant effect has no duration")?;
        let with = self.w.check_parameters(self.lib, plain.effect, &details.with)?;
        let (level, stacks) = (details.level.unwrap_or(Num::ONE), details.stacks.unwrap_or(1));
        let tags = &self.check_tags(&details.tags)?;
        self.apply(on, &Application { level, stacks, duration: details.duration, tags, with: &with, ..plain }).map(drop)
    }
}
