//! Where actors are stored. [`Actors::edit`] is the write barrier: the only way to change one.

use std::collections::BTreeMap;
use std::ops::Index;

use slotmap::{DefaultKey, SlotMap};

use super::actor::Actor;
use crate::id::ActorId;

#[derive(Clone, Debug)]
pub(crate) struct Actors {
    /// Its keys never leave this file, so nothing depends on which are handed out.
    storage: SlotMap<DefaultKey, Actor>,
    by_birth: BTreeMap<ActorId, DefaultKey>,
    /// A shortcut past `by_birth`, indexed by the low bits of a birth number.
    shortcut: Vec<(ActorId, DefaultKey)>,
    /// Stands in for every absent actor. It has nothing, so it reads as 0.
    nobody: DefaultKey,
}

impl Actors {
    pub fn new(nobody: Actor) -> Self {
        let mut storage = SlotMap::new();
        let nobody = storage.insert(nobody);
        Self { storage, by_birth: BTreeMap::new(), shortcut: vec![(ActorId::NOBODY, nobody); 16], nobody }
    }

    #[inline]
    fn place(&self, id: ActorId) -> usize {
        id.0 as usize & (self.shortcut.len() - 1)
    }

    #[inline]
    fn key(&self, id: ActorId) -> DefaultKey {
        match self.shortcut.get(self.place(id)) {
            Some(&(found, key)) if found == id => key,
            _ => self.search(id),
        }
    }

    #[cold]
    fn search(&self, id: ActorId) -> DefaultKey {
        self.by_birth.get(&id).copied().unwrap_or(self.nobody)
    }

    #[inline]
    pub fn edit(&mut self, id: ActorId) -> &mut Actor {
        let key = self.key(id);
        &mut self.storage[key]
    }

    pub fn insert(&mut self, actor: Actor) {
        let id = actor.id;
        let key = self.storage.insert(actor);
        self.by_birth.insert(id, key);
        if self.by_birth.len() * 3 > self.shortcut.len() * 2 {
            self.shortcut = vec![(ActorId::NOBODY, self.nobody); self.shortcut.len() * 2];
            for (&id, &key) in self.by_birth.iter().rev() {
                let place = self.place(id);
                self.shortcut[place] = (id, key);
            }
        }
        // An older actor keeps its place: it has shown that it lasts.
        let place = self.place(id);
        if !self.storage[self.shortcut[place].1].exists() {
            self.shortcut[place] = (id, key);
        }
    }

    pub fn remove(&mut self, id: ActorId) {
        if let Some(key) = self.by_birth.remove(&id) {
            self.storage.remove(key);
            let place = self.place(id);
            if self.shortcut[place].0 == id {
                self.shortcut[place] = (ActorId::NOBODY, self.nobody);
            }
        }
    }

    /// Those that are gone but still kept, too.
    pub fn len(&self) -> usize {
        self.by_birth.len()
    }

    /// In spawn order, with those that are gone but still kept.
    pub fn iter(&self) -> impl Iterator<Item = &Actor> {
        self.by_birth.values().map(|&key| &self.storage[key])
    }

    /// In spawn order.
    pub fn existing(&self) -> impl Iterator<Item = &Actor> {
        self.iter().filter(|actor| actor.exists())
    }
}

impl Index<ActorId> for Actors {
    type Output = Actor;

    #[inline]
    fn index(&self, id: ActorId) -> &Actor {
        &self.storage[self.key(id)]
    }
}
