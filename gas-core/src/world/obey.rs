//! Checking a host's commands and carrying them out.

use super::Sim;
use super::ability::{Aimed, Start};
use super::arrival::Birth;
use super::attribute::Write;
use super::command::{Aim, Apply, Command, Details, Spawn};
use super::effect::{Application, Instance};
use super::event::{Cause, Refusal, Via};
use super::frame::Blame;
use super::image::Unloadable;
use super::timer::LATEST;
use crate::formula::{Type, Value};
use crate::geometry::{FARTHEST, Point};
use crate::id::{AbilityId, ActorId, EffectId, TagId};
use crate::library::{AttributeKind, Op, Parameter};
use crate::num::Num;
use crate::tag::TagSet;

const FOREIGN: Refusal = Refusal::Invalid("the command has an id that is not of this library");

const INCOMPLETE: Refusal = Refusal::Invalid("one of the effect's params is not given");

fn require(condition: bool, otherwise: Refusal) -> Result<(), Refusal> {
    if condition { Ok(()) } else { Err(otherwise) }
}

impl Sim<'_> {
    #[inline]
    fn check_actor(&self, actor: ActorId) -> Result<ActorId, Refusal> {
        require(self.w.actors[actor].exists(), Refusal::NoSuchActor).map(|()| actor)
    }

    fn check_point(point: Point) -> Result<Point, Refusal> {
        require(point.clamped() == point, Refusal::Invalid("a coordinate is beyond a trillion")).map(|()| point)
    }

    fn check_user(&self, actor: ActorId, ability: AbilityId) -> Result<Cause, Refusal> {
        self.lib.abilities.get(ability).ok_or(FOREIGN)?;
        Ok(Cause::new(self.check_actor(actor)?, Via::Command))
    }

    fn check_aim(&self, aim: Aim) -> Result<Aimed, Refusal> {
        let target = aim.target.map_or(Ok(ActorId::NOBODY), |target| self.check_actor(target))?;
        Ok(self.w.aimed(target, aim.at.map(Self::check_point).transpose()?))
    }

    /// With ancestors.
    fn check_tags(&self, tags: &[TagId]) -> Result<TagSet, Refusal> {
        tags.iter()
            .try_fold(TagSet::default(), |all, &tag| Ok(all.with(&self.lib.tags.get(tag).ok_or(FOREIGN)?.lineage)))
    }

    #[inline]
    fn by(&self, actor: ActorId) -> Result<Cause, Refusal> {
        Ok(Cause::new(self.check_actor(actor)?, Via::Command))
    }

    /// Checks a command against the library and the world, and then carries it out.
    #[inline]
    pub fn obey(&mut self, command: &Command) -> Result<Option<ActorId>, Refusal> {
        match *command {
            Command::LoadActor { ref save, at } => {
                return match self.load_actor(save, at) {
                    Ok((actor, _)) => Ok(Some(actor)),
                    Err(Unloadable::Full) => Err(Refusal::Limit),
                    Err(_) => Err(Refusal::Invalid("the save is not one of an actor that can arrive there")),
                };
            }
            Command::Spawn(ref spawn) => return self.command(|sim| sim.obey_spawn(spawn)).map(Some),
            Command::Apply { source, ref effect, on } => self.command(|sim| sim.obey_apply(source, effect, on))?,
            Command::Remove { on, effect } => self.command(|sim| sim.obey_remove(on, effect))?,
            _ => self.command(|sim| sim.obey_other(command))?,
        }
        Ok(None)
    }

    #[inline]
    pub fn obey_advance(&mut self, time: Num) {
        self.advance_to(time.max(self.w.time).min(LATEST));
    }

    fn obey_other(&mut self, command: &Command) -> Result<(), Refusal> {
        match *command {
            Command::Despawn { actor } => self.despawn(actor, self.by(actor)?),
            Command::Press { by, ability, aim } => {
                self.check_user(by, ability)?;
                self.press(by, ability, self.check_aim(aim)?)?;
            }
            Command::Release { by, ability } => self.check_user(by, ability).map(|_| self.release(by, ability))?,
            Command::Aim { by, aim } => self.aim(self.check_actor(by)?, self.check_aim(aim)?),
            Command::Stop { by, ability } => self.check_user(by, ability).and_then(|_| self.stop(by, ability))?,
            Command::Activate { by, ability, aim } => {
                self.start_or_report(by, &Start::new(ability, self.check_aim(aim)?, self.check_user(by, ability)?))?;
            }
            Command::CancelAbilities { on, ref tags } => {
                self.check_tags(tags)?;
                self.cancel_abilities(on, &tags.iter().copied().collect(), self.by(on)?);
            }
            Command::Modify { source, attribute, op, value, on, ref tags } => {
                let definition = self.lib.attributes.get(attribute).ok_or(FOREIGN)?;
                require(definition.derive.is_none(), Refusal::Invalid("a derived attribute cannot be written"))?;
                let carried = definition.kind != AttributeKind::Meta || op == Op::Add;
                require(carried, Refusal::Invalid("a meta attribute can only be added to"))?;
                let blame = Blame { cause: self.by(source)?, tags: &self.check_tags(tags)? };
                self.modify(self.check_actor(on)?, Write { attribute, op, value }, blame, None)?;
            }
            Command::AddTag { on, tag } => {
                self.check_tags(&[tag])?;
                self.add_loose_tag(on, tag, self.by(on)?.into());
            }
            Command::RemoveTag { on, tag } => {
                self.check_tags(&[tag])?;
                self.remove_loose_tag(on, tag, self.by(on)?.into());
            }
            Command::Send { source, event, amount, on } => {
                self.check_tags(&[event])?;
                self.send(self.check_actor(on)?, event, amount, self.by(source)?.into());
            }
            Command::Grant { on, ability, level } => self.grant(on, ability, level, self.check_user(on, ability)?),
            Command::Revoke { on, ability } => self.revoke(on, ability, self.check_user(on, ability)?),
            Command::ReportPosition { actor, at } => {
                self.report_position(actor, Self::check_point(at)?, self.by(actor)?)
            }
            Command::ReportRadius { actor, radius } => {
                require(
                    (Num::ZERO..=FARTHEST).contains(&radius),
                    Refusal::Invalid("a radius is from 0 to a trillion"),
                )?;
                self.report_radius(self.check_actor(actor)?, radius);
            }
            Command::ReportMoveEnded { actor, arrived } => self.end_move(actor, arrived, self.by(actor)?),
            _ => unreachable!("the others are taken by the caller"),
        }
        Ok(())
    }

    fn obey_spawn(&mut self, spawn: &Spawn) -> Result<ActorId, Refusal> {
        let definition = self.lib.archetypes.get(spawn.archetype).ok_or(FOREIGN)?;
        for &(attribute, _) in &spawn.attributes {
            let settable = definition.starting_values.iter().any(|value| value.attribute == attribute)
                && self.lib.attributes[attribute].derive.is_none();
            require(
                settable,
                Refusal::Invalid("a starting value is for an attribute that is lacking, meta or derived"),
            )?;
        }
        let owner = spawn.owner.map_or(Ok(ActorId::NOBODY), |owner| self.check_actor(owner))?;
        let plain = Birth::new(
            Some(spawn.archetype),
            definition,
            Self::check_point(spawn.at)?,
            Cause::new(owner, Via::Command),
        );
        self.spawn(&Birth {
            owner,
            team: spawn.team,
            attributes: &spawn.attributes,
            host_moved: spawn.host_moved,
            ..plain
        })
    }

    #[inline]
    pub fn obey_remove(&mut self, on: ActorId, effect: EffectId) -> Result<(), Refusal> {
        self.lib.effects.get(effect).ok_or(FOREIGN)?;
        let (cause, wanted) = (self.by(on)?, |instance: &Instance| instance.effect == effect);
        self.each_newest_first(on, u32::MAX, wanted, |sim, serial| sim.remove_effect(on, serial, cause));
        Ok(())
    }

    #[inline(always)]
    pub fn obey_apply(&mut self, source: ActorId, apply: &Apply, on: ActorId) -> Result<(), Refusal> {
        let definition = self.lib.effects.get(apply.effect).ok_or(FOREIGN)?;
        let (plain, on) = (Application::new(apply.effect, self.by(source)?, Num::ONE), self.check_actor(on)?);
        if apply.details.is_none() && !definition.needs_parameters() {
            return self.apply(on, &plain).map(drop);
        }
        self.obey_detailed_apply(on, plain, apply.details.as_deref())
    }

    #[inline(never)]
    fn obey_detailed_apply(
        &mut self,
        on: ActorId,
        plain: Application<'_>,
        details: Option<&Details>,
    ) -> Result<(), Refusal> {
        let details = details.ok_or(INCOMPLETE)?;
        let definition = &self.lib.effects[plain.effect];
        require(
            details.duration.is_none() || !definition.is_instant(),
            Refusal::Invalid("an instant effect has no duration"),
        )?;
        let mut with = smallvec::SmallVec::<[(u32, Value); 4]>::new();
        for &(Parameter { effect, slot }, value) in &details.with {
            let variable = definition.variables.get(slot as usize).filter(|_| effect == plain.effect);
            let variable = variable.ok_or(Refusal::Invalid("a parameter is another effect's"))?;
            let fits = [variable.kind, Type::Unknown].contains(&value.kind());
            require(fits, Refusal::Invalid("a parameter is given a value of another type"))?;
            match value {
                Value::Actor(actor) => _ = self.check_actor(actor)?,
                Value::Point(point) => _ = Self::check_point(point)?,
                Value::Effect(effect) => _ = self.lib.effects.get(effect).ok_or(FOREIGN)?,
                Value::Ability(ability) => _ = self.lib.abilities.get(ability).ok_or(FOREIGN)?,
                Value::Nothing | Value::Number(_) | Value::Boolean(_) => {}
            }
            with.push((slot, value));
        }
        let mut slots = (0..).zip(&definition.variables);
        let complete =
            slots.all(|(slot, variable)| variable.initial.is_some() || with.iter().any(|given| given.0 == slot));
        require(complete, INCOMPLETE)?;
        let (level, stacks) = (details.level.unwrap_or(Num::ONE), details.stacks.unwrap_or(1));
        let tags = &self.check_tags(&details.tags)?;
        self.apply(on, &Application { level, stacks, duration: details.duration, tags, with: &with, ..plain }).map(drop)
    }
}
