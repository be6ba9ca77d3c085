//! What led to each event, for a tool that asks. No result depends on it.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;

use super::actor::Serial;
use super::clock::LIFETIME;
use super::command::Command;
use super::event::{Event, EventKind};
use super::frame::{Frame, Home};
use super::origin::Origin;
use super::timer::{Phase, Timer};
use super::{Sim, State};
use crate::handle::{ActorId, AttributeId, TagId};
use crate::id::ActorIx;
use crate::library::{Pc, SignalKind, When};
use crate::num::Num;

/// Notes are numbered from 1, in the order made.
pub(crate) type NoteNumber = Option<NonZeroUsize>;

#[derive(Debug)]
pub(crate) struct Note {
    pub time: Num,
    pub parent: NoteNumber,
    pub noted: Noted,
}

#[derive(Debug)]
pub(crate) enum Noted {
    Event(Event),
    /// `home` is the start of the run, or the application of the effect, that it stands in.
    Step {
        pc: Pc,
        actor: ActorId,
        cause: Origin,
        home: NoteNumber,
    },
    Command(Command),
}

/// Something that acts later than what brought it about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Thread {
    /// An instance, run or projectile; with [`LIFETIME`], the actor itself.
    Serial(ActorIx, Serial),
    Wait(ActorIx, Serial, Pc),
    Move(ActorIx),
    Queue(ActorIx),
    Attribute(ActorIx, AttributeId),
    Tag(ActorIx, TagId),
}

#[derive(Debug, Default)]
struct Log {
    notes: Vec<Note>,
    taken: usize,
    /// The latest note that a thread leads back to.
    needed: NoteNumber,
    threads: BTreeMap<Thread, NoteNumber>,
}

#[derive(Debug, Default)]
pub(crate) struct Trace {
    /// What is being followed up. An event that has consequences sets it, and the rule that emitted that sets it back.
    pub at: NoteNumber,
    log: Option<Box<Log>>,
}

/// A copy of a world goes its own way, untraced.
impl Clone for Trace {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Trace {
    #[inline(always)]
    pub fn is_on(&self) -> bool {
        self.log.is_some()
    }

    /// The notes since the last call. The first call turns tracing on.
    pub fn take(&mut self) -> Vec<Note> {
        let log = self.log.get_or_insert_default();
        log.taken += log.notes.len();
        std::mem::take(&mut log.notes)
    }

    fn add(&mut self, time: Num, noted: Noted) -> NoteNumber {
        let log = self.log.as_mut()?;
        log.notes.push(Note { time, parent: self.at, noted });
        NonZeroUsize::new(log.taken + log.notes.len())
    }

    #[cold]
    fn tie(&mut self, thread: Thread, note: NoteNumber) {
        if let Some(log) = &mut self.log {
            log.threads.insert(thread, note);
            log.needed = log.needed.max(note);
        }
    }

    #[cold]
    fn start_of(&self, thread: Thread) -> NoteNumber {
        *self.log.as_ref()?.threads.get(&thread)?
    }

    /// Says that what `thread` does later follows from what is happening now.
    #[inline(always)]
    pub fn begin(&mut self, thread: Thread) {
        if self.is_on() {
            self.tie(thread, self.at);
        }
    }

    #[inline(always)]
    pub fn resume(&mut self, thread: Thread) {
        if self.is_on() {
            self.at = self.start_of(thread);
        }
    }

    #[inline(always)]
    pub fn resume_timer(&mut self, Timer { phase, actor, serial, .. }: Timer) {
        if self.is_on() {
            self.resume(match phase {
                Phase::Arrival => Thread::Move(actor),
                Phase::Queue => Thread::Queue(actor),
                _ => Thread::Serial(actor, serial),
            });
        }
    }
}

impl State {
    #[cold]
    pub(super) fn trace_command(&mut self, command: &Command) {
        if !matches!(command, Command::Sign { .. } | Command::Script { .. } | Command::ReportPosition { .. }) {
            self.trace.at = self.trace.add(self.time, Noted::Command(command.clone()));
        }
    }
}

impl Sim<'_> {
    #[cold]
    pub(super) fn trace_event(&mut self, actor: ActorIx, cause: Origin, kind: &EventKind) {
        use EventKind::*;
        let event =
            Event { time: self.w.time, actor: self.w.id(actor), cause: self.view().cause(cause), kind: kind.clone() };
        let note = self.w.trace.add(self.w.time, Noted::Event(event));
        let thread = match *kind {
            Spawned { .. } => Some(Thread::Serial(actor, LIFETIME)),
            AbilityStarted { .. } | Launched { .. } => Some(Thread::Serial(actor, self.w.actors[actor].last_serial)),
            AbilityRefused { queued: true, .. } => Some(Thread::Queue(actor)),
            MoveStarted { .. } => Some(Thread::Move(actor)),
            AttributeChanged { attribute, .. } => Some(Thread::Attribute(actor, attribute)),
            TagAdded { tag, .. } | TagRemoved { tag, .. } => Some(Thread::Tag(actor, tag)),
            _ => None,
        };
        thread.into_iter().for_each(|thread| self.w.trace.tie(thread, note));
        let of_effect = matches!(kind, EffectAdded { .. } | EffectChanged { .. } | EffectRemoved { .. });
        let of_run = matches!(kind, AbilityStarted { .. } | AbilityEnded { .. });
        let of_projectile = matches!(kind, ProjectileHit { .. } | ProjectileEnded { .. });
        if of_effect || of_run || of_projectile || matches!(kind, Spawned { .. } | MetaReceived { .. } | Sent { .. }) {
            self.w.trace.at = note;
        }
    }

    /// Follows up the latest change of an attribute or a tag.
    #[cold]
    pub(super) fn trace_change(&mut self, actor: ActorIx, when: When) {
        self.w.trace.resume(match when.kind {
            SignalKind::Changed => Thread::Attribute(actor, self.lib.id(when.attribute())),
            _ => Thread::Tag(actor, self.lib.id(when.tag())),
        });
    }

    /// Does the `work` of a step, which leaves a note only if something comes of it.
    #[cold]
    pub fn traced_step<T>(&mut self, frame: &Frame<'_>, pc: Pc, work: impl FnOnce(&mut Self) -> T) -> T {
        let home = match frame.home {
            Home::Effect(serial) | Home::Run(serial) => self.w.trace.start_of(Thread::Serial(frame.actor, serial)),
            _ => None,
        };
        let step = Noted::Step { pc, actor: self.w.id(frame.actor), cause: frame.cause, home };
        let (outer, note) = (self.w.trace.at, self.w.trace.add(self.w.time, step));
        self.w.trace.at = note;
        let result = work(self);
        self.w.trace.at = outer;
        if let Some(log) = &mut self.w.trace.log
            && NonZeroUsize::new(log.taken + log.notes.len()) == note
            && log.needed < note
        {
            log.notes.pop();
        }
        result
    }
}
