//! The game's own Rust, as the rules call it.

mod registry;
mod state;
mod task;

use smallvec::SmallVec;

use super::event::{EventKind, Refusal};
use super::frame::Frame;
use super::step::Flow;
use super::{Command, Evaluator, Script, Sim, WorldView};
use crate::formula::Value;
use crate::handle::{ActorId, AnyValue};
use crate::id::{ExtensionIx, NodeIx};
use crate::library::{ExtensionKind, ExtensionStep, Pc};
use crate::limits;
pub use registry::{Arguments, Extensions};
pub(crate) use registry::{Handler, Provided};
pub use state::GameState;
pub use task::{TaskId, TaskView};

type Values = SmallVec<[AnyValue; limits::EXTENSION_PARAMS]>;

/// What an extension's step can do: read the world, and give it commands on behalf of the step.
pub struct StepContext<'s, 'w> {
    sim: &'s mut Sim<'w>,
    frame: &'s Frame<'s>,
}

impl StepContext<'_, '_> {
    /// The world as it is now.
    pub fn world(&self) -> WorldView<'_> {
        self.sim.view()
    }

    /// The step's `self`. A scenario's script has none.
    pub fn actor(&self) -> Option<ActorId> {
        self.sim.w.somebody(self.frame.actor)
    }

    /// Carries out a command at once, with the step's ability or effect as its cause. It counts as a step of the chain.
    /// `Press`, `Release`, `Aim` and `Stop` stand for a player's input, and do not take that cause.
    /// A command has only the tags and level that it gives, and not those of that ability or effect.
    ///
    /// # Errors
    /// As [`World::execute`](crate::World::execute). `AdvanceTo` and `LoadActor` are refused, and so is everything once
    /// the chain has been cut.
    pub fn execute(&mut self, command: &Command) -> Result<Option<ActorId>, Refusal> {
        if self.sim.count_step(self.frame) {
            self.sim.carry_out(command, self.frame.cause)
        } else {
            Err(Refusal::Limit)
        }
    }
}

impl std::fmt::Debug for StepContext<'_, '_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("StepContext").field("actor", &self.actor()).finish_non_exhaustive()
    }
}

impl Sim<'_> {
    /// Goes on with the stand-in if the game has not provided it.
    #[inline(never)]
    pub fn take_extension_step(
        &mut self,
        frame: &Frame<'_>,
        pc: Pc,
        ExtensionStep { call, over }: ExtensionStep,
    ) -> Flow {
        let (lib, handler) = (self.lib, self.w.host.handler(call.extension).cloned());
        let definition = &lib.extensions[call.extension];
        if definition.kind == ExtensionKind::Step {
            self.emit(frame.actor, frame.cause, EventKind::ExtensionStep { extension: lib.id(call.extension) });
        }
        if let Some(Handler::Step(step)) = &handler {
            let locals = self.w.locals_of(frame);
            let slots = (call.first..).take(definition.params.len());
            let arguments: Values = slots.map(|slot| self.w.export(lib, *locals.get(slot))).collect();
            step(&mut StepContext { sim: self, frame }, &arguments);
        }
        // The game answers no task of a scenario or a preview, whatever it has promised.
        let unattended = definition.kind == ExtensionKind::Task && (self.w.script.is_some() || self.w.is_preview());
        Flow::Go(if handler.is_some() && !unattended { over } else { pc + 1 })
    }
}

impl Evaluator<'_> {
    /// A scenario's own stand-in comes first, then the game's Rust, then the declaration's stand-in.
    #[inline(never)]
    pub(super) fn extension(&mut self, extension: ExtensionIx, first: u32, stand_in: Option<NodeIx>) -> Value {
        let (lib, w) = (self.lib, self.w);
        let kind = lib.extensions[extension].returns.expect("a function has a result");
        let scenario = w.script.as_ref().and_then(|script| lib.scenarios.get(script.place?));
        if let Some(&formula) = scenario.and_then(|scenario| scenario.stand_ins.get(&extension)) {
            let arguments = SmallVec::from_slice(&self.arguments[first as usize..]);
            return self.within(Script::frame(), |script| {
                script.arguments = arguments;
                script.typed(formula, kind)
            });
        }
        match (w.host.handler(extension), stand_in) {
            (Some(Handler::Function(function)), _) => {
                let arguments: Values = self.arguments[first as usize..].iter().map(|&it| w.export(lib, it)).collect();
                match function(WorldView { lib, w }, &arguments) {
                    AnyValue::Point(point) => point.checked(&mut self.math).into(),
                    // An actor that has left, or a definition that the library lacks, is none.
                    result => w.import(lib, result).unwrap_or_default(),
                }
            }
            (_, Some(stand_in)) => self.value(stand_in, kind),
            (_, None) => {
                (self.unprovided, self.unknown) = (Some(extension), w.replica.is_some());
                Value::Nothing
            }
        }
    }
}
