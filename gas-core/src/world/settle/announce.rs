//! Announcing a change that has settled: its events, then its signals and all else that it leaves to do.

use super::Unsettled;
use crate::id::{AbilityIx, ActorIx, AttributeIx, Id, TagIx};
use crate::library::{SignalKind, When};
use crate::num::Num;
use crate::world::Sim;
use crate::world::ability::Ticket;
use crate::world::actor::Serial;
use crate::world::event::{EventKind, Via};
use crate::world::frame::Blame;
use crate::world::signal::Signal;

/// An attribute that moved or a tag that came or went.
#[derive(Clone, Copy, Debug)]
pub(super) struct Change {
    kind: SignalKind,
    actor: ActorIx,
    subject: u32,
    /// Orders two changes of one thing, so that sorting need not be stable, which would allocate.
    sequence: u32,
    old: Num,
    new: Num,
    implied: bool,
    overtaken: bool,
}

/// Changes are announced in this order.
#[inline]
fn key_of(kind: SignalKind, actor: ActorIx, subject: u32) -> u128 {
    (kind as u128) << 64 | u128::from(actor.0) << 32 | u128::from(subject)
}

impl Change {
    #[inline]
    fn key(&self) -> u128 {
        key_of(self.kind, self.actor, self.subject)
    }

    fn when(&self) -> When {
        When::new(self.kind, TagIx::at(self.subject as usize))
    }
}

/// What a settled change leaves to do, in the order in which it is done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Task {
    ReportActivity(ActorIx, Serial),
    /// The old speed and the new.
    ReportSpeed(ActorIx, Num, Num),
    PrepareVariables(ActorIx, AbilityIx),
    RemoveIf(ActorIx, Serial),
    CancelIf(ActorIx, Serial),
    CancelUngranted(ActorIx, AbilityIx),
    /// Not a task: the change's signals are raised between the tasks before this and those after.
    Signals,
    WaitUntil(ActorIx, Serial, Ticket),
    FollowActivity(ActorIx, Serial),
    /// By the serial under which the ability is known.
    Greet(ActorIx, Serial),
}

impl Unsettled {
    #[inline(always)]
    fn note(&mut self, kind: SignalKind, actor: ActorIx, subject: usize, (old, new): (Num, Num), implied: bool) {
        let (subject, sequence) = (subject as u32, self.changes.len() as u32);
        self.changes.push(Change { kind, actor, subject, sequence, old, new, implied, overtaken: false });
    }

    pub fn is_overtaken(&self, change: u32) -> bool {
        self.changes[change as usize].overtaken
    }

    /// Silences the signals still to come about something that has now changed again.
    #[inline(always)]
    pub fn overtake(&mut self, kind: SignalKind, actor: ActorIx, subject: impl Id) {
        if !self.announcing.is_empty() {
            self.overtake_announced(kind, actor, subject.index() as u32);
        }
    }

    #[inline(never)]
    fn overtake_announced(&mut self, kind: SignalKind, actor: ActorIx, subject: u32) {
        for range in &self.announcing {
            let earlier = &mut self.changes[range.clone()];
            let kinds =
                if kind == SignalKind::Changed { &[kind][..] } else { &[SignalKind::TagRemoved, SignalKind::TagAdded] };
            for &kind in kinds {
                if let Ok(at) = earlier.binary_search_by_key(&key_of(kind, actor, subject), Change::key) {
                    earlier[at].overtaken = true;
                }
            }
        }
    }

    /// Reduces the notes of the change at hand to net changes, in the order of their signals.
    fn net_changes(&mut self, first: usize) {
        let changes = &mut self.changes;
        // A value and one derived from it are the usual pair.
        if let [one, other] = &mut changes[first..]
            && one.key() > other.key()
        {
            std::mem::swap(one, other);
        }
        if !changes[first..].is_sorted_by(|a, b| a.key() < b.key()) {
            changes[first..].sort_unstable_by_key(|change| (change.key(), change.sequence));
            let mut last = first;
            for at in first + 1..changes.len() {
                if changes[at].key() == changes[last].key() {
                    changes[last].new = changes[at].new;
                } else {
                    last += 1;
                    changes[last] = changes[at];
                }
            }
            changes.truncate(last + 1);
        }
        let mut lost_any = false;
        for change in
            changes[first..].iter_mut().filter(|change| change.kind == SignalKind::TagAdded && change.new == Num::ZERO)
        {
            (change.kind, lost_any) = (SignalKind::TagRemoved, true);
        }
        if lost_any {
            changes[first..].sort_unstable_by_key(Change::key);
        }
    }
}

impl Sim<'_> {
    pub fn plan(&mut self, task: Task) {
        self.w.scratch.unsettled.tasks.push(task);
    }

    #[inline(always)]
    pub fn note_attribute(&mut self, actor: ActorIx, attribute: AttributeIx, old: Num, new: Num) {
        self.w.scratch.unsettled.note(SignalKind::Changed, actor, attribute.index(), (old, new), false);
    }

    pub fn note_tag(&mut self, actor: ActorIx, tag: TagIx, had: bool, implied: bool) {
        self.w.scratch.unsettled.note(
            SignalKind::TagAdded,
            actor,
            tag.index(),
            if had { (Num::ONE, Num::ZERO) } else { (Num::ZERO, Num::ONE) },
            implied,
        );
    }

    /// Emits the events of the change at hand. Returns whether anybody may hear one of its signals.
    #[inline]
    pub(super) fn report_changes(&mut self, first: usize, blame: Blame<'_>) -> bool {
        self.w.scratch.unsettled.net_changes(first);
        let mut heard = false;
        for at in first..self.w.scratch.unsettled.changes.len() {
            let change = &self.w.scratch.unsettled.changes[at];
            let (&Change { actor, old, new, implied, .. }, when) = (change, change.when());
            if old == new {
                continue;
            }
            let (lib, cause) = (self.lib, blame.cause);
            match when.kind {
                SignalKind::Changed => self.emit(
                    actor,
                    cause,
                    EventKind::AttributeChanged { attribute: lib.id(when.attribute()), old, new },
                ),
                SignalKind::TagAdded => {
                    self.emit(actor, cause, EventKind::TagAdded { tag: lib.id(when.tag()), implied })
                }
                _ => self.emit(actor, cause, EventKind::TagRemoved { tag: lib.id(when.tag()), implied }),
            }
            heard = heard || self.listens(actor, when);
            self.w.scratch.unsettled.overtake(when.kind, actor, when.tag());
        }
        heard
    }

    #[inline(never)]
    pub(super) fn announce(&mut self, blame: Blame<'_>) {
        let unsettled = &mut self.w.scratch.unsettled;
        let changes = unsettled.first_change()..unsettled.changes.len();
        unsettled.announcing.push(changes.clone());
        unsettled.tasks.push(Task::Signals);
        let tasks = unsettled.tasks_announcing..unsettled.tasks.len();
        unsettled.tasks[tasks.clone()].sort_unstable();
        unsettled.tasks_announcing = tasks.end;
        for at in tasks.clone() {
            match self.w.scratch.unsettled.tasks[at] {
                Task::ReportActivity(actor, serial) => self.show_activity(actor, serial, blame.cause),
                Task::ReportSpeed(actor, old, new) => {
                    self.emit(actor, blame.cause, EventKind::SpeedChanged { old, new })
                }
                Task::PrepareVariables(actor, ability) => self.prepare_variables(actor, ability),
                Task::RemoveIf(actor, serial) => self.obey_remove_if(actor, serial),
                Task::CancelIf(actor, serial) => self.obey_cancel_if(actor, serial),
                Task::CancelUngranted(actor, ability) => self.cancel_ungranted(actor, ability, blame.cause),
                Task::Signals => changes.clone().for_each(|at| self.raise_change(at, blame)),
                Task::WaitUntil(actor, serial, ticket) => self.wake_satisfied(actor, serial, ticket),
                Task::FollowActivity(actor, serial) => self.follow_activity(actor, serial),
                Task::Greet(actor, serial) => self.greet(actor, serial, blame.cause.by(Via::Trigger)),
            }
        }
        let unsettled = &mut self.w.scratch.unsettled;
        unsettled.announcing.pop();
        unsettled.tasks.truncate(tasks.start);
        unsettled.tasks_announcing = tasks.start;
    }

    fn raise_change(&mut self, at: usize, blame: Blame<'_>) {
        let change = self.w.scratch.unsettled.changes[at];
        if change.old != change.new && !change.overtaken && self.listens(change.actor, change.when()) {
            let mut signal = Signal { change: Some(at as u32), ..Signal::new(change.when(), change.actor, blame) };
            if change.kind == SignalKind::Changed {
                (signal.old, signal.new) = (change.old, change.new);
            }
            let outer = self.w.trace.at;
            if self.w.trace.is_on() {
                self.trace_change(change.actor, change.when());
            }
            self.raise(change.actor, &mut signal);
            self.w.trace.at = outer;
        }
    }
}
