//! Marking what reads a topic that has changed, on the actor itself and on those that watch it.

use super::{Review, Unsettled};
use crate::id::ActorIx;
use crate::library::{Definitions, Rank, Reader, Readers, Topic};
use crate::world::Sim;
use crate::world::actor::Actor;
use crate::world::effect::Heading;

impl Unsettled {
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
}
