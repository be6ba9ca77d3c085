//! Where actors are stored. [`Actors::edit`] is the write barrier: the only way to change one.

use std::collections::BTreeSet;
use std::ops::Index;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::actor::Actor;
use crate::id::ActorIx;

/// The rules look actors up by birth number at every turn, so that has to cost a mask and a comparison.
#[derive(Clone, Debug)]
pub(crate) struct Actors {
    /// Indexed by the low bits of a birth number, up to the last place in use. An empty place holds a `vacancy`.
    table: Vec<Actor>,
    /// Those bits.
    mask: usize,
    /// Those whose place an older actor has.
    overflow: IndexMap<ActorIx, Actor, FxBuildHasher>,
    births: BTreeSet<ActorIx>,
    /// Stands in for every absent actor. It has nothing, so it reads as 0.
    nobody: Actor,
    journal: Journal,
}

/// Who asks which actors have changed.
#[derive(Clone, Copy)]
pub(crate) enum Follower {
    Checksum,
    Network,
}

/// Each follower sets its own one of these bits in the epoch of an actor that it has seen, so that the barrier's one
/// test catches that actor's next change too.
const SEEN: u32 = 0b11;

#[derive(Clone, Debug, Default)]
struct Journal {
    /// It has none of the bits of [`SEEN`].
    epoch: u32,
    /// Actors as they were before their first change of this epoch.
    before: Option<Vec<Actor>>,
    /// Copies that are no longer needed, for their buffers.
    spare: Vec<Actor>,
    /// For each follower that has asked, those that have come, changed or gone since.
    changed: [Option<BTreeSet<ActorIx>>; 2],
}

impl Journal {
    #[cold]
    fn keep(&mut self, actor: &mut Actor) {
        if actor.epoch & SEEN != 0 {
            self.note_change(actor.id);
        }
        if let Some(before) = self.before.as_mut().filter(|_| actor.epoch & !SEEN != self.epoch) {
            let reused = self.spare.pop().map(|mut copy| {
                copy.clone_from(actor);
                copy
            });
            before.push(reused.unwrap_or_else(|| actor.clone()));
        }
        actor.epoch = self.epoch;
    }

    fn note_change(&mut self, id: ActorIx) {
        self.changed.iter_mut().flatten().for_each(|changed| _ = changed.insert(id));
    }
}

impl Actors {
    pub fn new(nobody: Actor) -> Self {
        Self {
            table: Vec::new(),
            mask: 15,
            overflow: IndexMap::default(),
            births: BTreeSet::new(),
            nobody,
            journal: Journal::default(),
        }
    }

    pub fn without_journal(&self) -> Self {
        let (table, overflow, births, nobody) =
            (self.table.clone(), self.overflow.clone(), self.births.clone(), self.nobody.clone());
        let journal = Journal { epoch: self.journal.epoch, ..Journal::default() };
        Self { table, mask: self.mask, overflow, births, nobody, journal }
    }

    /// An empty place is marked with a number that cannot belong there.
    fn vacancy(place: usize) -> Actor {
        Actor::blank(ActorIx(!(place as u32)))
    }

    #[inline(always)]
    fn place(&self, id: ActorIx) -> usize {
        id.0 as usize & self.mask
    }

    #[inline(always)]
    fn find_mut(&mut self, id: ActorIx) -> (&mut Actor, &mut Journal) {
        let place = self.place(id);
        let actor = match self.table.get_mut(place) {
            Some(actor) if actor.id == id => actor,
            _ => elsewhere_mut(&mut self.overflow, &mut self.nobody, id),
        };
        (actor, &mut self.journal)
    }

    #[inline(always)]
    pub fn edit(&mut self, id: ActorIx) -> &mut Actor {
        let (actor, journal) = self.find_mut(id);
        if actor.epoch != journal.epoch {
            journal.keep(actor);
        }
        actor
    }

    /// Returns the copies kept so far. Further ones are kept in `next`, if there is one.
    pub fn restart_journal(&mut self, next: Option<Vec<Actor>>) -> Vec<Actor> {
        if next.is_some() {
            if self.journal.epoch == !SEEN {
                let all = self.table.iter_mut().chain(self.overflow.values_mut()).chain([&mut self.nobody]);
                all.for_each(|actor| actor.epoch &= SEEN);
                self.journal.epoch = 0;
            }
            self.journal.epoch += SEEN + 1;
        }
        std::mem::replace(&mut self.journal.before, next).unwrap_or_default()
    }

    /// Takes back copies that have served. A burst of them is not worth keeping for ever, so there is a limit.
    pub fn recycle(&mut self, copies: impl IntoIterator<Item = Actor>) {
        let room = (16 * self.births.len()).saturating_sub(self.journal.spare.len());
        self.journal.spare.extend(copies.into_iter().take(room));
    }

    pub fn drop_spares(&mut self) {
        self.journal.spare = Vec::new();
    }

    /// Whether [`Self::take_changed`] would leave anybody out.
    pub fn is_followed(&self, by: Follower) -> bool {
        self.journal.changed[by as usize].is_some()
    }

    /// Those that have come, changed or gone since this follower last asked. At first that is everybody.
    pub fn take_changed(&mut self, by: Follower) -> BTreeSet<ActorIx> {
        let all = |actors: &Self| actors.with_nobody().map(|actor| actor.id).collect();
        let changed = self.journal.changed[by as usize].replace(BTreeSet::new()).unwrap_or_else(|| all(self));
        for &id in &changed {
            let actor = self.find_mut(id).0;
            actor.epoch |= u32::from(actor.id == id) << by as u32;
        }
        changed
    }

    /// Replaces an actor with a copy from the journal, also if it has been forgotten since.
    pub fn put_back(&mut self, before: Actor) {
        if self[before.id].id == before.id {
            let (id, epoch) = (before.id, self.journal.epoch);
            let replaced = std::mem::replace(self.edit(id), Actor { epoch, ..before });
            self.recycle([replaced]);
        } else {
            self.insert(before);
        }
    }

    #[cold]
    #[inline(never)]
    fn elsewhere(&self, id: ActorIx) -> &Actor {
        self.overflow.get(&id).unwrap_or(&self.nobody)
    }

    pub fn insert(&mut self, mut actor: Actor) {
        actor.epoch = self.journal.epoch;
        self.journal.note_change(actor.id);
        self.births.insert(actor.id);
        if self.births.len() > self.mask + 1 {
            self.grow();
        }
        self.seat(actor);
    }

    fn seat(&mut self, actor: Actor) {
        let (place, places) = (self.place(actor.id), self.table.len());
        if place >= self.table.capacity() {
            self.table.reserve_exact((place + place / 8 + 8).min(self.mask) + 1 - places);
        }
        self.table.extend((places..=place).map(Self::vacancy));
        if self.place(self.table[place].id) == place {
            self.overflow.insert(actor.id, actor);
        } else {
            self.table[place] = actor;
        }
    }

    fn grow(&mut self) {
        let (old, mask) = (std::mem::take(&mut self.table), self.mask);
        self.mask = 2 * mask + 1;
        let seated = old.into_iter().enumerate().filter(|(place, actor)| actor.id.0 as usize & mask == *place);
        for actor in seated.map(|entry| entry.1).chain(std::mem::take(&mut self.overflow).into_values()) {
            self.seat(actor);
        }
    }

    pub fn remove(&mut self, id: ActorIx) {
        // Through the barrier, so that a rewind can bring it back.
        self.edit(id);
        let place = self.place(id);
        if self.births.remove(&id) && self.overflow.swap_remove(&id).is_none() {
            self.table[place] = Self::vacancy(place);
        }
        // After so long without a checksum, starting afresh is cheaper than remembering all who have gone.
        self.journal.changed[Follower::Checksum as usize]
            .take_if(|unhashed| unhashed.len() > 2 * self.births.len() + 1024);
    }

    /// Those that are gone but still kept, too.
    pub fn len(&self) -> usize {
        self.births.len()
    }

    /// In spawn order, with those that are gone but still kept.
    pub fn iter(&self) -> impl Iterator<Item = &Actor> {
        self.births.iter().map(|&id| &self[id])
    }

    pub fn with_nobody(&self) -> impl Iterator<Item = &Actor> {
        [&self.nobody].into_iter().chain(self.iter())
    }

    /// In spawn order.
    pub fn existing(&self) -> impl Iterator<Item = &Actor> {
        self.iter().filter(|actor| actor.exists())
    }
}

#[cold]
#[inline(never)]
fn elsewhere_mut<'a>(
    overflow: &'a mut IndexMap<ActorIx, Actor, FxBuildHasher>,
    nobody: &'a mut Actor,
    id: ActorIx,
) -> &'a mut Actor {
    overflow.get_mut(&id).unwrap_or(nobody)
}

impl Index<ActorIx> for Actors {
    type Output = Actor;

    #[inline(always)]
    fn index(&self, id: ActorIx) -> &Actor {
        match self.table.get(self.place(id)) {
            Some(actor) if actor.id == id => actor,
            _ => self.elsewhere(id),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded_cases(200))]

        #[test]
        fn each_id_finds_its_own_actor_or_nobody(fates in prop::collection::vec(any::<Option<prop::sample::Index>>(), 0..300)) {
            let (mut actors, mut present) = (Actors::new(Actor::blank(ActorIx::NOBODY)), Vec::new());
            for (birth, fate) in (1..).zip(&fates) {
                actors.insert(Actor::blank(ActorIx(birth)));
                present.push(ActorIx(birth));
                if let Some(index) = fate {
                    actors.remove(present.remove(index.index(present.len())));
                }
            }
            prop_assert!(actors.iter().map(|actor| actor.id).eq(present.iter().copied()));
            for id in (0..400).chain(u32::MAX - 400..=u32::MAX).map(ActorIx) {
                let expected = if present.contains(&id) { id } else { ActorIx::NOBODY };
                prop_assert_eq!((actors[id].id, actors.edit(id).id), (expected, expected));
            }
        }
    }
}
