//! A script as a server takes it: a tick at a time, with the players' steps left to them and no verdict.

use super::Scenario;
use super::input::{Reading, take_step};
use crate::handle::ActorId;
use crate::library::{Pc, ScriptStep, Step};
use crate::limits;
use crate::num::Num;
use crate::world::{Command, Mismatch, World};

/// Where a script has got to.
#[derive(Clone, Debug)]
pub struct Director {
    next: Option<Pc>,
    /// The script's own time, which the world's may have passed by up to a tick.
    clock: Num,
    /// The scenario's actors, with their names.
    pub cast: Vec<(ActorId, String)>,
    /// Those taken so far.
    pub measures: Vec<(String, Num)>,
    /// What brings another world along, since this was last emptied.
    pub taken: Vec<Command>,
}

impl Director {
    /// A world with the scenario's actors in it, and a server's if it `serves`. `prepare` has it while it is empty.
    pub fn stage(
        scenario: Scenario<'_>,
        serves: bool,
        prepare: &mut dyn FnMut(&mut World),
    ) -> Result<(World, Self), Mismatch> {
        let Scenario { library, definition, .. } = scenario;
        let mut world = World::new(&library.with_stand_ins(), definition.seed)?;
        prepare(&mut world);
        let mut sim = world.sim();
        sim.serve(serves);
        let cast = sim.stage(definition).into_iter().map(|actor| sim.w.id(actor));
        let cast = cast.zip(definition.actors.iter().map(|member| member.name.clone())).collect();
        Ok((world, Self { next: definition.script, clock: Num::ZERO, cast, measures: Vec::new(), taken: Vec::new() }))
    }

    /// The time of the next step.
    pub fn clock(&self) -> Num {
        self.clock
    }

    /// Whether the last step has been taken, and the last wait has passed.
    pub fn is_over(&self, world: &World) -> bool {
        self.next.is_none() && self.clock <= world.time()
    }

    /// Whether the world has done as much as one scenario may.
    pub fn is_overworked(world: &mut World) -> bool {
        world.sim().w.steps_taken > limits::SCENARIO_WORK
    }

    /// Takes the steps that are due, up to a `Press`, `Release`, `Aim` or `Stop`. Returns where that one stands.
    pub fn go_on(&mut self, world: &mut World) -> Option<u32> {
        while let Some(pc) = self.next.filter(|_| self.clock <= world.time() && !Self::is_overworked(world)) {
            let mut sim = world.sim();
            let step = if let Step::Script(step) = &sim.lib.steps[pc as usize] { Some(&**step) } else { None };
            let reading;
            (reading, self.next) = match step {
                Some(
                    ScriptStep::Press { .. }
                    | ScriptStep::Release { .. }
                    | ScriptStep::Aim { .. }
                    | ScriptStep::Stop { .. },
                ) => return Some(pc),
                Some(ScriptStep::Expect { .. }) => (Reading::Nothing, Some(pc + 1)),
                _ => take_step(&mut sim, pc),
            };
            match (step, reading) {
                (Some(ScriptStep::At(_)), Reading::Number(time)) => self.clock = self.clock.max(time),
                (Some(ScriptStep::Wait(_)), Reading::Number(seconds)) => self.clock += seconds.max(Num::ZERO),
                (Some(ScriptStep::Measure { name, .. }), Reading::Number(value)) => {
                    self.measures.push((name.clone(), value))
                }
                _ => {}
            }
            if !matches!(step, Some(ScriptStep::Expect { .. } | ScriptStep::ExpectOutcome { .. })) {
                self.note(world, pc);
            }
        }
        None
    }

    /// Passes the step that [`Director::go_on`] stopped at. Returns it as a command, unless it lacks an actor or an
    /// ability.
    pub fn pass_input(&mut self, world: &mut World) -> Option<Command> {
        let pc = self.next?;
        self.note(world, pc);
        let mut sim = world.sim();
        self.next = Some(pc + 1);
        sim.w.steps_taken += 1;
        let Step::Script(step) = &sim.lib.steps[pc as usize] else { return None };
        sim.players_command(step)
    }

    fn note(&mut self, world: &mut World, pc: Pc) {
        let command = Command::Script { step: pc - world.sim().script_steps().start };
        world.note(|| command.clone());
        self.taken.push(command);
    }
}
