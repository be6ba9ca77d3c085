//! The steps that change the world: each works out its fields, then calls the rule that it stands for.

use smallvec::SmallVec;

use super::Tie;
use crate::formula::{Value, Variable};
use crate::id::{ActorIx, EffectIx};
use crate::library::{Action, AimStep, ApplyStep, Matching, Pc, SpawnStep, Verb, Which};
use crate::num::Num;
use crate::world::Sim;
use crate::world::ability::{Aimed, Start};
use crate::world::actor::Serial;
use crate::world::arrival::Birth;
use crate::world::attribute::Write;
use crate::world::effect::{Application, Instance};
use crate::world::event::{CueMoment, Fault, Refusal};
use crate::world::frame::{Blame, Frame, Home};
use crate::world::origin::Origin;

impl Sim<'_> {
    pub fn act(&mut self, frame: &Frame<'_>, pc: Pc, action: &Action) {
        match &action.verb {
            Verb::Spawn(spawn) => return self.spawn_step(frame, spawn),
            Verb::Launch(launch) => return self.launch(frame, pc, launch),
            _ => {}
        }
        let on = self.scalar(frame, action.on).actor();
        let outcome = if self.w.actors[on].exists() {
            let source = action.source.map_or(on, |source| self.scalar(frame, source).actor());
            self.act_on(frame, pc, on, frame.cause.from(source), &action.verb)
        } else {
            Err(Refusal::BadTarget)
        };
        if let (Home::Script, Some(script), Verb::Apply(_) | Verb::Activate { .. }) =
            (frame.home, &mut self.w.script, &action.verb)
        {
            script.outcome = Some(outcome);
        }
    }

    fn act_on(&mut self, frame: &Frame<'_>, pc: Pc, on: ActorIx, cause: Origin, verb: &Verb) -> Result<(), Refusal> {
        match *verb {
            Verb::Apply(ref step) => self.apply_step(frame, on, cause, step),
            Verb::Modify { attribute, op, value, ref tags, forward_tags } => {
                let write = Write { attribute, op, value: self.number(frame, value) };
                let mut all = self.tags_of(frame);
                let forwarded = self.w.event_of(frame).filter(|_| forward_tags).map(|event| &event.tags);
                forwarded
                    .into_iter()
                    .chain([tags])
                    .filter(|tags| !tags.is_empty())
                    .for_each(|tags| all.to_mut().add(tags));
                let inside = cause.effect.filter(|_| !matches!(frame.home, Home::Actor));
                self.modify(on, write, Blame { cause, tags: &all }, inside)
            }
            Verb::Activate { ability, ref aim, free, ref tags } => {
                let ability = self.scalar(frame, ability).id().ok_or(Refusal::NotGranted)?;
                let start = Start::new(ability, self.aim_step(frame, aim), cause);
                self.start_or_report(on, &Start { free, tags, ..start })
            }
            _ => {
                self.act_without_refusal(frame, pc, on, cause, verb);
                Ok(())
            }
        }
    }

    #[inline(never)]
    fn act_without_refusal(&mut self, frame: &Frame<'_>, pc: Pc, on: ActorIx, cause: Origin, verb: &Verb) {
        match *verb {
            Verb::Remove { ref matching, stacks } => {
                let stacks = self.maybe_number(frame, stacks).map_or(u32::MAX, Num::count);
                self.each_match(frame, on, matching, |sim, serial| sim.remove_stacks(on, serial, stacks, cause));
            }
            Verb::Extend { ref matching, seconds } => {
                let seconds = self.number(frame, seconds);
                self.each_match(frame, on, matching, |sim, serial| sim.extend(on, serial, seconds, cause));
            }
            Verb::Transfer { ref matching, to } => {
                let to = self.scalar(frame, to).actor();
                if self.w.actors[to].exists() {
                    self.each_match(frame, on, matching, |sim, serial| sim.transfer(on, serial, to, cause));
                }
            }
            Verb::AddTag(tag) => self.add_loose_tag(on, tag, Blame { cause, tags: &self.tags_of(frame) }),
            Verb::RemoveTag(tag) => self.remove_loose_tag(on, tag, Blame { cause, tags: &self.tags_of(frame) }),
            Verb::Send { event, amount, ref tags } => {
                let amount = self.maybe_number(frame, amount).unwrap_or_default();
                self.send(on, event, amount, Blame { cause, tags });
            }
            Verb::Cue { tag, amount, at } => {
                let amount = self.maybe_number(frame, amount).unwrap_or_default();
                let at = at.map(|at| self.point(frame, at));
                self.cue(on, tag, CueMoment::Executed, amount, at, cause);
            }
            Verb::CancelAbilities(ref tags) => self.cancel_abilities(on, tags, cause),
            Verb::Grant { ability, level, once, bound } => {
                match (self.scalar(frame, ability).id(), self.number(frame, level)) {
                    (Some(ability), level) if once => {
                        self.grant_once(on, Start::new(ability, Aimed::nowhere(), cause), level)
                    }
                    (Some(ability), level) if bound => self.grant_bound(frame, on, ability, level, cause),
                    (Some(ability), level) => self.grant(on, ability, level, cause),
                    (None, _) => {}
                }
            }
            Verb::Revoke(ability) => {
                if let Some(ability) = self.scalar(frame, ability).id() {
                    self.revoke(on, ability, cause);
                }
            }
            Verb::Move { to, graph, bound, .. } => {
                let to = self.point(frame, to);
                if let Some(serial) = self.start_move(frame, on, to, pc, graph) {
                    self.tie_and_settle(frame, Tie::Move { actor: on, serial, bound }, frame.cause);
                }
            }
            Verb::Teleport(to) => {
                let to = self.point(frame, to);
                self.teleport(on, to, cause);
            }
            Verb::Guide { graph, to, cue } => {
                let to = self.point(frame, to);
                self.guide(on, graph, to, cue, cause);
            }
            Verb::Halt => self.end_move(on, false, cause),
            Verb::Despawn => self.despawn(on, cause),
            _ => unreachable!("the others are taken by the callers"),
        }
    }

    pub fn aim_step(&mut self, frame: &Frame<'_>, aim: &AimStep) -> Aimed {
        let target = aim.target.map_or(ActorIx::NOBODY, |target| self.scalar(frame, target).actor());
        let at = aim.at.map(|at| self.point(frame, at));
        self.w.aimed(target, at)
    }

    #[inline(never)]
    fn apply_step(&mut self, frame: &Frame<'_>, on: ActorIx, cause: Origin, step: &ApplyStep) -> Result<(), Refusal> {
        let effect: EffectIx = self.scalar(frame, step.effect).id().ok_or(Refusal::Condition)?;
        if self.lib.effects[effect].needs_parameters() && step.with.is_empty() {
            self.fault(on, cause, Fault::Parameters(self.lib.id(effect)));
            return Err(Refusal::Condition);
        }
        let level = self.number(frame, step.level);
        let stacks = self.maybe_number(frame, step.stacks).map_or(1, Num::count);
        let duration = self.maybe_number(frame, step.duration);
        let with: SmallVec<[(u32, Value); 4]> =
            step.with.iter().map(|&(slot, value, kind)| (slot, self.value(frame, value, kind))).collect();
        let plain = Application { bound_to: step.bound.then_some(frame), ..Application::new(effect, cause, level) };
        self.apply(on, &Application { stacks, duration, tags: &step.tags, with: &with, ..plain }).map(drop)
    }

    fn each_match(&mut self, frame: &Frame<'_>, on: ActorIx, matching: &Matching, work: impl FnMut(&mut Self, Serial)) {
        let lib = self.lib;
        let effect = if let Which::Effect(effect) = matching.which { self.scalar(frame, effect).id() } else { None };
        let source = matching.source.map(|source| self.scalar(frame, source).actor());
        let limit = self.maybe_number(frame, matching.limit).map_or(u32::MAX, Num::count);
        let wanted = |instance: &Instance| {
            let named = match &matching.which {
                Which::This => {
                    on == frame.actor && matches!(frame.home, Home::Effect(serial) if serial == instance.serial)
                }
                Which::Effect(_) => Some(instance.effect) == effect,
                Which::Tags(tags) => instance.matches(lib, tags),
            };
            named && source.is_none_or(|source| source == instance.source) && !instance.matches(lib, &matching.except)
        };
        self.each_newest_first(on, limit, wanted, work);
    }

    #[inline(never)]
    fn spawn_step(&mut self, frame: &Frame<'_>, step: &SpawnStep) {
        let definition = &self.lib.archetypes[step.archetype];
        let position = self.point(frame, step.at);
        let lifetime = self.maybe_number(frame, step.lifetime);
        let attributes: Vec<_> =
            step.attributes.iter().map(|&(attribute, value)| (attribute, self.number(frame, value))).collect();
        let team = frame.actor.somebody().map(|owner| self.w.actors[owner].team);
        let plain = Birth::new(Some(step.archetype), definition, position, frame.cause);
        let actor = self.spawn(&Birth { owner: frame.actor, team, lifetime, attributes: &attributes, ..plain });
        self.name_spawned(frame, step, actor.map_or(Value::Nothing, Value::Actor));
    }

    pub fn name_spawned(&mut self, frame: &Frame<'_>, step: &SpawnStep, actor: Value) {
        match (step.name, actor) {
            (Some(Variable::Local(slot)), actor) if step.kept => self.keep_variable(frame, slot, actor),
            (Some(variable), actor) => self.set_variable(frame, variable, actor),
            (None, _) => {}
        }
    }
}
