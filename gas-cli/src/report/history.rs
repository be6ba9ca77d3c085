//! One machine's world through time: each fact, with the span for which it held.

use std::collections::BTreeMap;

use gas_core::{Library, World};
use serde::Serialize;

use super::facts::{Fact, Key, Reader, Topic, Which};
use super::values::Number;

/// From when, and until when unless it held to the end.
type Span = (Number, Option<Number>, Fact);

#[derive(Serialize)]
pub struct Track {
    actor: Option<usize>,
    kind: &'static str,
    name: String,
    spans: Vec<Span>,
}

#[derive(Default)]
struct Present {
    /// As last read, to tell quickly that nothing has changed.
    facts: Vec<(Key, Fact)>,
    /// The track and span of each.
    open: Vec<(usize, usize)>,
}

#[derive(Default)]
pub struct History {
    pub tracks: Vec<Track>,
    pub spans: usize,
    places: BTreeMap<(Option<usize>, Topic), usize>,
    /// By actor. A script's projectiles are nobody's.
    present: BTreeMap<Option<usize>, Present>,
}

impl History {
    pub fn look(&mut self, world: &World, reader: &mut Reader<'_>) {
        let mut seen: BTreeMap<Option<usize>, Vec<(Key, Fact)>> = BTreeMap::new();
        for actor in world.actors() {
            let number = Some(reader.cast.number(actor.id()));
            let before = self.present.get(&number).map(|present| present.facts.len());
            if before.is_none() {
                reader.cast.introduce(reader.library, actor);
            }
            reader.read(actor, seen.entry(number).or_insert_with(|| Vec::with_capacity(before.unwrap_or(0))));
        }
        for (projectile, launcher, flight) in world.flights() {
            let facts = seen.entry(launcher.map(|launcher| reader.cast.number(launcher))).or_default();
            facts.push(((Topic::Flight, Which::Projectile(projectile)), reader.way(flight)));
        }
        self.present.keys().for_each(|&actor| _ = seen.entry(actor).or_default());
        seen.into_iter().for_each(|(actor, facts)| self.update(reader.library, actor, facts, Number(reader.now)));
    }

    fn update(&mut self, library: &Library, actor: Option<usize>, facts: Vec<(Key, Fact)>, now: Number) {
        if self.present.get(&actor).is_some_and(|present| present.facts == facts) {
            return;
        }
        let before = self.present.remove(&actor).unwrap_or_default();
        let mut old: BTreeMap<_, _> = before.facts.iter().map(|it| it.0).zip(before.open).collect();
        let mut open = Vec::with_capacity(facts.len());
        for (key, fact) in &facts {
            let held = old.get(key).copied().filter(|&(track, span)| self.tracks[track].spans[span].2 == *fact);
            if held.is_some() {
                old.remove(key);
            }
            open.push(held.unwrap_or_else(|| self.begin(library, actor, key.0, (now, None, fact.clone()))));
        }
        old.into_values().for_each(|(track, span)| self.tracks[track].spans[span].1 = Some(now));
        if !facts.is_empty() {
            self.present.insert(actor, Present { facts, open });
        }
    }

    fn begin(&mut self, library: &Library, actor: Option<usize>, topic: Topic, span: Span) -> (usize, usize) {
        let track = *self.places.entry((actor, topic)).or_insert_with(|| {
            let (kind, name) = topic.kind_and_name(library);
            self.tracks.push(Track { actor, kind, name: name.into(), spans: Vec::new() });
            self.tracks.len() - 1
        });
        self.spans += 1;
        self.tracks[track].spans.push(span);
        (track, self.tracks[track].spans.len() - 1)
    }
}
