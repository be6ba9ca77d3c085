//! What a scenario does to its world, apart from what it makes of that, so that the sync test can do it again.

use crate::formula::{Formula, Value};
use crate::library::{Comparison, Pc, ScriptStep, Step};
use crate::num::Num;
use crate::world::{Evaluator, Flow, Script, Sim, World};

#[derive(Clone, Copy, Debug)]
pub(super) enum Input {
    /// By its place among the library's scenarios.
    Stage(usize),
    /// This many, from this one on.
    Steps(usize, Pc),
    AdvanceTo(Num),
}

/// What the formula of a script's own step came to.
pub(super) enum Reading {
    Nothing,
    Number(Num),
    /// An `Expect` is false. These are the sides of its comparisons.
    False(Vec<[Value; 2]>),
}

impl Input {
    pub fn play(world: &mut World, input: &Self) {
        match *input {
            Self::Stage(scenario) => {
                let mut sim = world.sim();
                sim.stage(&sim.lib.scenarios[scenario]);
            }
            Self::Steps(count, first) => _ = (0..count).try_fold(first, |pc, _| take_step(&mut world.sim(), pc).1),
            Self::AdvanceTo(time) => world.advance_to(time),
        }
    }
}

/// Each step is a command, and so a chain of its own. Also returns the next. A wait is only worked out here.
pub(super) fn take_step(sim: &mut Sim<'_>, pc: Pc) -> (Reading, Option<Pc>) {
    match (sim.command(|sim| sim.take_step(&Script::frame(), pc)), &sim.lib.steps[pc as usize]) {
        (Flow::Go(next), _) => (Reading::Nothing, Some(next)),
        (Flow::Driver, &Step::Break { head }) => (Reading::Nothing, Some(sim.loop_exit(head))),
        (Flow::Driver, Step::Script(step)) if sim.w.trace.is_on() => {
            (sim.traced_step(&Script::frame(), pc, |sim| script_step(sim, step)), Some(pc + 1))
        }
        (Flow::Driver, Step::Script(step)) => (script_step(sim, step), Some(pc + 1)),
        _ => (Reading::Nothing, None),
    }
}

fn script_step(sim: &mut Sim<'_>, step: &ScriptStep) -> Reading {
    match *step {
        ScriptStep::At(value) | ScriptStep::Wait(value) | ScriptStep::Measure { value, .. } => {
            return Reading::Number(sim.number(&Script::frame(), value));
        }
        ScriptStep::Expect { condition, ref comparisons } => return expect(sim, condition, comparisons),
        ScriptStep::ExpectOutcome { .. } => {}
        _ => sim.command(|sim| sim.give_input(step)),
    }
    Reading::Nothing
}

fn expect(sim: &mut Sim<'_>, condition: Formula, comparisons: &[Comparison]) -> Reading {
    // Looked at first, while any draws that the condition makes are still to come.
    let frame = Script::frame();
    let mut evaluator = Evaluator::new(sim.lib, sim.w, &frame);
    let sides = comparisons.iter().map(|it| it.sides.map(|(side, kind)| evaluator.value(side.root, kind))).collect();
    drop(evaluator);
    if sim.holds(&frame, Some(condition)) { Reading::Nothing } else { Reading::False(sides) }
}
