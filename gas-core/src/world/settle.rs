//! How a change spreads. It first settles whole, through live formulas in rank order, and is only then announced.

use std::ops::Range;

use super::Sim;
use super::ability::Ticket;
use super::actor::{Actor, Serial};
use super::dirty::Dirty;
use super::effect::Heading;
use super::event::{EventKind, Via};
use super::frame::Blame;
use super::signal::Signal;
use crate::id::{AbilityIx, ActorIx, AttributeIx, Id, TagIx};
use crate::library::{Definitions, Rank, Reader, Readers, Settled, SignalKind, Topic, When};
use crate::num::Num;

/// An attribute that moved or a tag that came or went.
#[derive(Clone, Copy, Debug)]
struct Change {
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

/// Something live that must be looked at once values have settled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Review {
    Effect(ActorIx, Serial),
    Run(ActorIx, Serial),
    Speed(ActorIx),
}

/// `changes` and `tasks` are stacks: those of changes that are being announced, then those of the one at hand.
#[derive(Debug, Default)]
pub(crate) struct Unsettled {
    dirty: Dirty,
    reviews: Vec<Review>,
    changes: Vec<Change>,
    tasks: Vec<Task>,
    announcing: Vec<Range<usize>>,
    tasks_announcing: usize,
}

impl Unsettled {
    #[inline]
    fn first_change(&self) -> usize {
        self.announcing.last().map_or(0, |range| range.end)
    }

    #[inline(always)]
    fn note(&mut self, kind: SignalKind, actor: ActorIx, subject: usize, (old, new): (Num, Num), implied: bool) {
        let (subject, sequence) = (subject as u32, self.changes.len() as u32);
        self.changes.push(Change { kind, actor, subject, sequence, old, new, implied, overtaken: false });
    }

    /// Whether nothing has been marked, noted or planned since the last settling.
    #[inline]
    pub fn is_settled(&self) -> bool {
        self.dirty.is_empty()
            && self.reviews.is_empty()
            && self.changes.len() == self.first_change()
            && self.tasks.len() == self.tasks_announcing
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

    #[inline(always)]
    fn mark_readers(&mut self, lib: &Definitions, actor: &Actor, topic: Topic, readers: &Readers) {
        let id = actor.id;
        if !actor.exists() {
            return;
        }
        readers.each_in(&lib.layouts[actor.layout], |rank| self.dirty.add(rank, id));
        if readers.effects || readers.runs || readers.moves {
            self.mark_passing_readers(lib, actor, topic, readers);
        }
    }

    #[inline(never)]
    fn mark_passing_readers(&mut self, lib: &Definitions, actor: &Actor, topic: Topic, readers: &Readers) {
        let id = actor.id;
        for instance in actor.under(Heading::Reads).take_while(|_| readers.effects) {
            for (_, reader) in lib.effects[instance.effect].readers.iter().filter(|entry| entry.0 == topic) {
                match *reader {
                    Reader::Settled(rank) => self.dirty.add(rank, id),
                    Reader::RemoveIf => self.reviews.push(Review::Effect(id, instance.serial)),
                }
            }
        }
        if readers.runs {
            let reading = actor.more().runs.iter().filter(|run| lib.abilities[run.ability].topics.contains(&topic));
            self.reviews.extend(reading.map(|run| Review::Run(id, run.serial)));
        }
        if readers.moves && actor.motion.is_some() {
            self.reviews.push(Review::Speed(id));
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
    #[inline]
    pub fn mark(&mut self, actor: ActorIx, rank: Rank) {
        self.w.scratch.unsettled.dirty.add(rank, actor);
    }

    pub fn review(&mut self, review: Review) {
        self.w.scratch.unsettled.reviews.push(review);
    }

    pub fn review_runs_and_speed(&mut self, actor: ActorIx) {
        let runs = self.w.actors[actor].more().runs.iter().map(|run| Review::Run(actor, run.serial));
        self.w.scratch.unsettled.reviews.extend(runs.chain([Review::Speed(actor)]));
    }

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

    /// Asks that `watcher` be told the next time that `topic` of `actor` changes.
    pub fn watch(&mut self, watcher: ActorIx, actor: ActorIx, topic: Topic) {
        let watched = &self.w.actors[actor];
        let watchers = &watched.more().watchers;
        // One that has left still changes: the hook that despawned it may go on to set variables.
        let is_kept = watched.id == actor && actor != ActorIx::NOBODY;
        if !is_kept || watchers.binary_search(&(topic, watcher)).is_ok() {
            return;
        }
        let full = watchers.len() == watchers.capacity();
        let mut watchers = std::mem::take(&mut self.w.actors.edit(actor).more_mut().watchers);
        if full {
            watchers.retain(|&(_, other)| self.w.actors[other].exists());
            watchers.reserve(watchers.len() / 2);
        }
        watchers.insert(watchers.partition_point(|&entry| entry < (topic, watcher)), (topic, watcher));
        self.w.actors.edit(actor).more_mut().watchers = watchers;
    }

    /// Marks whatever reads `topic` of `actor`, which has changed.
    #[inline(always)]
    pub fn touch(&mut self, actor: ActorIx, topic: Topic) {
        if self.w.actors[actor].has_queued_press {
            self.nudge_queued_press(actor);
        }
        if let Some(readers) = self.lib.live.readers(topic) {
            self.mark_all_readers(actor, topic, readers);
        }
    }

    #[inline(never)]
    fn mark_all_readers(&mut self, actor: ActorIx, topic: Topic, readers: &Readers) {
        let changed = &self.w.actors[actor];
        self.w.scratch.unsettled.mark_readers(self.lib, changed, topic, readers);
        if !changed.more().watchers.is_empty() {
            self.mark_watchers(actor, topic, readers);
        }
    }

    /// Each watches again, if it still reads the topic, when it is worked out.
    #[inline(never)]
    fn mark_watchers(&mut self, actor: ActorIx, topic: Topic, readers: &Readers) {
        let watchers = &self.w.actors[actor].more().watchers;
        let range =
            watchers.partition_point(|entry| entry.0 < topic)..watchers.partition_point(|entry| entry.0 <= topic);
        for at in range.clone() {
            let watcher = &self.w.actors[watchers[at].1];
            self.w.scratch.unsettled.mark_readers(self.lib, watcher, topic, readers);
        }
        if !range.is_empty() {
            self.w.actors.edit(actor).more_mut().watchers.drain(range);
        }
    }

    /// Works out everything that is marked, and what that marks.
    #[inline]
    pub fn propagate(&mut self) {
        while let Some((rank, actor)) = self.w.scratch.unsettled.dirty.take() {
            match self.lib.live.at(rank) {
                Settled::Base(attribute) => self.derive_base(actor, attribute),
                Settled::Current(attribute) => _ = self.recompute(actor, attribute),
                Settled::Activity(effect) => self.review_activity(actor, effect),
            }
        }
    }

    /// Settles the change at hand and announces it, with all that this causes.
    pub fn settle(&mut self, blame: Blame<'_>) {
        if !self.w.scratch.unsettled.dirty.is_empty() {
            self.propagate();
        }
        if !self.w.scratch.arrivals.is_empty() {
            self.follow_starting_values();
        }
        if !self.w.scratch.unsettled.reviews.is_empty() {
            self.make_reviews();
        }
        let first = self.w.scratch.unsettled.first_change();
        let heard = self.w.scratch.unsettled.changes.len() > first && self.report_changes(first, blame);
        let unsettled = &self.w.scratch.unsettled;
        if heard || unsettled.tasks.len() > unsettled.tasks_announcing {
            self.announce(blame);
        }
        self.w.scratch.unsettled.changes.truncate(first);
    }

    #[inline(never)]
    fn make_reviews(&mut self) {
        let mut reviews = std::mem::take(&mut self.w.scratch.unsettled.reviews);
        reviews.sort_unstable();
        reviews.dedup();
        for review in reviews.drain(..) {
            match review {
                Review::Effect(actor, serial) => self.review_removal(actor, serial),
                Review::Run(actor, serial) => self.review_run(actor, serial),
                Review::Speed(actor) => self.review_speed(actor),
            }
        }
        self.w.scratch.unsettled.reviews = reviews;
    }

    /// Emits the events of the change at hand. Returns whether anybody may hear one of its signals.
    #[inline]
    fn report_changes(&mut self, first: usize, blame: Blame<'_>) -> bool {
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
    fn announce(&mut self, blame: Blame<'_>) {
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
