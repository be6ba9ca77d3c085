//! What a world keeps for a scenario, and the steps of its script that touch the world.

use std::collections::BTreeMap;

use super::Sim;
use super::arrival::Birth;
use super::clock::LIFETIME;
use super::command::{Aim, Command};
use super::event::Refusal;
use super::frame::{Context, Frame, Home};
use super::origin::Origin;
use super::trace::Thread;
use crate::id::{AbilityIx, ActorIx, TagIx};
use crate::library::{Kind, Name, Pc, ScenarioDef, ScriptStep, Step};
use crate::num::Num;

#[derive(Clone, Debug, Default)]
pub(crate) struct Script {
    pub scenario: Name,
    /// Where that is among the library's, unless a reload has removed it.
    pub place: Option<usize>,
    /// Its first locals are the scenario's actors.
    pub context: Context,
    pub rolls: Vec<Num>,
    pub rolled: usize,
    /// That of an `Apply`, `Activate`, `Press` or `Stop`, until the player of the script takes it.
    pub outcome: Option<Result<(), Refusal>>,
    pub cue_counts: BTreeMap<(ActorIx, TagIx), u64>,
}

impl Script {
    pub fn frame() -> Frame<'static> {
        Frame::new(ActorIx::NOBODY, Home::Script, Origin::default())
    }

    pub fn cues(&self, actor: ActorIx, tag: TagIx) -> u64 {
        self.cue_counts.get(&(actor, tag)).copied().unwrap_or(0)
    }
}

impl Sim<'_> {
    #[inline]
    pub fn count_cue(&mut self, actor: ActorIx, cue: TagIx) {
        if let Some(script) = &mut self.w.script {
            self.lib.tags[cue].lineage.iter().for_each(|tag| *script.cue_counts.entry((actor, tag)).or_default() += 1);
        }
    }

    /// All of the scenario's actors arrive, and then each starts. Returns them in the order written.
    pub fn stage(&mut self, scenario: &ScenarioDef) -> Vec<ActorIx> {
        self.w.script = Some(Box::new(Script {
            scenario: scenario.name.as_str().into(),
            place: self.lib.scenario_place(&scenario.name),
            rolls: scenario.rolls.clone(),
            ..Script::default()
        }));
        let mut actors = Vec::new();
        for (slot, member) in (0..).zip(&scenario.actors) {
            let birth = Birth::new(member.archetype, &member.definition, member.position, Origin::default());
            let actor = self.chain(|sim| sim.arrive(&birth)).unwrap_or(ActorIx::NOBODY);
            self.w.locals_mut(&Script::frame()).set(slot, actor.into());
            actors.push(actor);
        }
        for (&actor, member) in actors.iter().zip(&scenario.actors) {
            self.chain(|sim| {
                sim.w.trace.resume(Thread::Serial(actor, LIFETIME));
                sim.start_actor(actor, &member.definition)
            });
        }
        self.advance_to(self.w.time);
        actors
    }

    pub fn script_steps(&self) -> std::ops::Range<Pc> {
        let program = self.w.script.as_ref().and_then(|script| self.lib.program(Kind::Scenario, &script.scenario));
        program.map_or(0..0, |program| program.steps.clone())
    }

    /// What a `Press`, `Release`, `Aim` or `Stop` asks of its player, unless it lacks an actor or an ability.
    pub fn players_command(&mut self, step: &ScriptStep) -> Option<Command> {
        let (by, ability, aim) = match *step {
            ScriptStep::Press { by, ability, ref aim } => (by, Some(ability), Some(aim)),
            ScriptStep::Release { by, ability } | ScriptStep::Stop { by, ability } => (by, Some(ability), None),
            ScriptStep::Aim { by, ref aim } => (by, None, Some(aim)),
            _ => return None,
        };
        let frame = Script::frame();
        let by = self.scalar(&frame, by).actor();
        let ability = ability.and_then(|ability| self.scalar(&frame, ability).id::<AbilityIx>());
        let aim = aim.map(|aim| self.aim_step(&frame, aim));
        let aim = aim.map_or(Aim::NONE, |it| Aim { target: self.w.somebody(it.target), at: it.at });
        let (by, ability) = (self.w.somebody(by)?, ability.map(|ability| self.lib.id(ability)));
        Some(match *step {
            ScriptStep::Press { .. } => Command::Press { by, ability: ability?, aim },
            ScriptStep::Release { .. } => Command::Release { by, ability: ability? },
            ScriptStep::Stop { .. } => Command::Stop { by, ability: ability? },
            _ => Command::Aim { by, aim },
        })
    }

    /// Leaves the world as a director's taking of the step does, draws and faults included.
    pub fn obey_script(&mut self, step: u32) -> Result<(), Refusal> {
        let pc = self.script_steps().nth(step as usize).ok_or(Refusal::Invalid("the script has no such step"))?;
        let Step::Script(step) = &self.lib.steps[pc as usize] else {
            self.command(|sim| sim.take_step(&Script::frame(), pc));
            return Ok(());
        };
        match **step {
            ScriptStep::At(value) | ScriptStep::Wait(value) | ScriptStep::Measure { value, .. } => {
                self.number(&Script::frame(), value);
            }
            ScriptStep::FinishTask { .. } => self.command(|sim| sim.give_input(step)),
            _ => _ = self.players_command(step),
        }
        Ok(())
    }

    /// Takes a `Press`, `Release`, `Aim`, `Stop` or `FinishTask`.
    pub fn give_input(&mut self, step: &ScriptStep) {
        let frame = Script::frame();
        let (by, ability) = match *step {
            ScriptStep::Press { by, ability, .. }
            | ScriptStep::Release { by, ability }
            | ScriptStep::Stop { by, ability } => (by, Some(ability)),
            ScriptStep::Aim { by, .. } | ScriptStep::FinishTask { by, .. } => (by, None),
            _ => return,
        };
        let by = self.scalar(&frame, by).actor();
        let (present, ability) =
            (self.w.actors[by].exists(), ability.and_then(|ability| self.scalar(&frame, ability).id()));
        let outcome = match (step, ability.filter(|_| present)) {
            (ScriptStep::Press { aim, .. }, Some(ability)) => {
                let aimed = self.aim_step(&frame, aim);
                self.press(by, ability, aimed)
            }
            (ScriptStep::Stop { .. }, Some(ability)) => self.stop(by, ability),
            (ScriptStep::Press { .. } | ScriptStep::Stop { .. }, None) => Err(Refusal::NotGranted),
            (ScriptStep::Release { .. }, Some(ability)) => return self.release(by, ability),
            (&ScriptStep::FinishTask { extension, result, .. }, _) => {
                let result = result.map(|(value, kind)| self.value(&frame, value, kind)).unwrap_or_default();
                self.finish_oldest_task(by, extension, result)
            }
            (ScriptStep::Aim { aim, .. }, _) => {
                let aimed = self.aim_step(&frame, aim);
                return self.aim(by, aimed);
            }
            _ => return,
        };
        if let Some(script) = &mut self.w.script {
            script.outcome = Some(outcome);
        }
    }
}
