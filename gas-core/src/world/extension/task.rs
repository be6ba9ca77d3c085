//! Tasks: waits that the game ends. A task is a strand at a `Wait::Task`, with its serial in one of the run's locals.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::Arguments;
use crate::formula::Value;
use crate::handle::{AbilityId, ActorId, AnyValue, ExtensionId};
use crate::id::{ActorIx, ExtensionIx};
use crate::library::{Definitions, ExtensionUse, Pc, Wait};
use crate::num::Num;
use crate::world::ability::{Run, Ticket};
use crate::world::actor::{Actor, Serial};
use crate::world::event::{Event, EventKind, Refusal, Via};
use crate::world::frame::Frame;
use crate::world::origin::Origin;
use crate::world::{ActorView, Command, Sim, World, WorldView};

/// One wait for the game. A world never uses an id twice, unless it has been rewound to before the wait.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TaskId {
    actor: ActorId,
    serial: Serial,
}

impl TaskId {
    /// The actor whose run waits.
    pub fn actor(self) -> ActorId {
        self.actor
    }
}

#[derive(Clone, Copy)]
pub(in crate::world) struct Task {
    run: Serial,
    ticket: Ticket,
    call: ExtensionUse,
    serial: Serial,
}

impl ExtensionUse {
    fn result_slot(self, lib: &Definitions) -> u32 {
        self.first + lib.extensions[self.extension].params.len() as u32
    }
}

impl Run {
    pub(in crate::world) fn tasks<'a>(&'a self, lib: &'a Definitions) -> impl Iterator<Item = Task> {
        self.waits(lib).filter_map(move |(ticket, wait)| {
            let Wait::Task(call) = wait else { return None };
            let serial = self.context.locals.get(call.result_slot(lib) + 1).scalar().number().floor_to_int() as Serial;
            Some(Task { run: self.serial, ticket, call, serial })
        })
    }
}

impl Actor {
    fn tasks<'a>(&'a self, lib: &'a Definitions) -> impl Iterator<Item = Task> {
        self.more().runs.iter().flat_map(move |run| run.tasks(lib))
    }
}

impl Sim<'_> {
    pub fn begin_task(&mut self, frame: &Frame<'_>, call: ExtensionUse) {
        let serial = self.w.actors.edit(frame.actor).next_serial();
        self.w.locals_mut(frame).set(call.result_slot(self.lib) + 1, Num::from_count(serial).into());
        let (task, extension) = (TaskId { actor: self.w.id(frame.actor), serial }, self.lib.id(call.extension));
        self.emit(frame.actor, frame.cause, EventKind::TaskStarted { task, extension });
    }

    fn tell_of_end(&mut self, actor: ActorIx, task: Task, finished: bool, by: Origin) {
        let (extension, task) =
            (self.lib.id(task.call.extension), TaskId { actor: self.w.id(actor), serial: task.serial });
        self.emit(actor, by, EventKind::TaskEnded { task, extension, finished });
    }

    /// Tells the game of the tasks, `within` some of a run's steps, that are about to be stopped.
    #[inline]
    pub fn abandon_tasks(&mut self, actor: ActorIx, run: Serial, within: std::ops::Range<Pc>, by: Origin) {
        if self.lib.extensions.len() > 0 {
            let tasks = self.w.actors[actor].run(run).into_iter().flat_map(|run| run.tasks(self.lib));
            let stopped: SmallVec<[Task; 2]> = tasks.filter(|task| within.contains(&task.ticket.pc)).collect();
            stopped.into_iter().for_each(|task| self.tell_of_end(actor, task, false, by));
        }
    }

    fn finish(&mut self, actor: ActorIx, task: Task, result: Value, by: Origin) {
        if let Some(run) = self.w.actors.edit(actor).run_mut(task.run) {
            run.context.locals.set(task.call.result_slot(self.lib), result);
        }
        self.tell_of_end(actor, task, true, by);
        self.wake(actor, task.run, task.ticket);
    }

    pub fn obey_finish_task(&mut self, id: TaskId, result: AnyValue, behind: Origin) -> Result<(), Refusal> {
        let task = self.view().task(id)?.task;
        let result = match self.lib.extensions[task.call.extension].returns {
            Some(kind) => self.w.check_value(self.lib, result, kind)?,
            None if result == AnyValue::Nothing => Value::Nothing,
            None => return Err(Refusal::Invalid("the task has no result")),
        };
        self.finish(id.actor.birth, task, result, behind.or_from(id.actor.birth));
        Ok(())
    }

    /// What a script's `FinishTask` does.
    pub fn finish_oldest_task(&mut self, actor: ActorIx, extension: ExtensionIx, result: Value) -> Result<(), Refusal> {
        let waiting = self.w.actors[actor].tasks(self.lib).filter(|task| task.call.extension == extension);
        let task = waiting.min_by_key(|task| task.serial).ok_or(Refusal::Condition)?;
        self.finish(actor, task, result, Origin::default().from(actor));
        Ok(())
    }
}

/// A task that waits for the game.
#[derive(Clone, Copy)]
pub struct TaskView<'w> {
    user: ActorView<'w>,
    run: &'w Run,
    task: Task,
}

impl TaskView<'_> {
    /// For [`World::finish_task`].
    pub fn id(self) -> TaskId {
        TaskId { actor: self.user.id(), serial: self.task.serial }
    }

    /// Which task it is.
    pub fn extension(self) -> ExtensionId {
        self.user.world.lib.id(self.task.call.extension)
    }

    /// The ability whose run waits.
    pub fn ability(self) -> AbilityId {
        self.user.world.lib.id(self.run.ability)
    }

    /// What the run has given it.
    ///
    /// # Errors
    /// If its `params` are of other types.
    pub fn arguments<A: Arguments>(self) -> Result<A, Refusal> {
        let (WorldView { lib, w }, call) = (self.user.world, self.task.call);
        if !lib.extensions[call.extension].params.iter().map(|kind| kind.public()).eq(A::TYPES.iter().copied()) {
            return Err(Refusal::Invalid("the task's params are of other types"));
        }
        Ok(A::from_values((call.first..).map(|slot| w.export(lib, *self.run.context.locals.get(slot)))))
    }
}

impl std::fmt::Debug for TaskView<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("TaskView").field(&self.id()).finish()
    }
}

impl<'w> ActorView<'w> {
    /// The tasks that its runs wait for. After a load, these are what the game has to take up again.
    pub fn tasks(self) -> impl Iterator<Item = TaskView<'w>> {
        let of_run = move |run: &'w Run| run.tasks(self.world.lib).map(move |task| TaskView { user: self, run, task });
        self.actor.more().runs.iter().flat_map(move |run| of_run(run))
    }
}

impl<'w> WorldView<'w> {
    /// See [`World::task`].
    ///
    /// # Errors
    /// If it has ended.
    pub fn task(self, id: TaskId) -> Result<TaskView<'w>, Refusal> {
        self.actor(id.actor)
            .ok()
            .and_then(|actor| actor.tasks().find(|task| task.id() == id))
            .ok_or(Refusal::NoSuchTask)
    }
}

impl World {
    /// A run that a reload cancels comes back without its waits, so the end of its tasks is told from the `old` world.
    pub(in crate::world) fn tell_of_lost_tasks(&mut self, old: &Self) {
        let told =
            |id| self.state.events.iter().any(|it| matches!(it.kind, EventKind::TaskEnded { task, .. } if task == id));
        let lost = old.actors().flat_map(ActorView::tasks).filter(|it| self.task(it.id()).is_err() && !told(it.id()));
        let ended = |it: TaskView<'_>| Event {
            time: self.time(),
            actor: it.user.id(),
            cause: old.view().cause(Origin::new(it.user.actor.id, Via::Assets)),
            kind: EventKind::TaskEnded { task: it.id(), extension: it.extension(), finished: false },
        };
        let events: Vec<Event> = lost.map(ended).collect();
        self.state.events.splice(..0, events);
    }

    /// A task that waits, to read.
    ///
    /// # Errors
    /// If it has ended.
    pub fn task(&self, id: TaskId) -> Result<TaskView<'_>, Refusal> {
        self.view().task(id)
    }

    /// See [`Command::FinishTask`]. The result of a task that has none is [`AnyValue::Nothing`].
    ///
    /// # Errors
    /// If it has ended, or the result is of another type.
    pub fn finish_task(&mut self, task: TaskId, result: impl Into<AnyValue>) -> Result<(), Refusal> {
        self.execute(&Command::FinishTask { task, result: result.into() }).map(drop)
    }
}
