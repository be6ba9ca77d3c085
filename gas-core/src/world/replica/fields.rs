//! A sighting as numbered fields of bytes, so that a delta need hold only those that have changed.

use std::collections::BTreeMap;
use std::mem::take;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::sighting::Sighting;
use super::{Sight, numbered};
use crate::geometry::Point;
use crate::handle::Numbered;
use crate::id::{ActorIx, AttributeIx, TagIx};
use crate::library::{Definitions, Name};
use crate::num::Num;
use crate::world::World;
use crate::world::image::records as saved;

/// What a client may have of one actor. A field's number is its section, plus 16 times its place in that.
pub type Fields = BTreeMap<u64, Vec<u8>>;

const SECTIONS: u64 = 16;
const HEAD: u64 = 0;
const ATTRIBUTE: u64 = 1;
const TAG: u64 = 2;
const EFFECT: u64 = 3;
const ABILITY: u64 = 4;
const RUN: u64 = 5;
const PROJECTILE: u64 = 6;
const SHOT: u64 = 7;
const STATE: u64 = 8;
const PLACE: u64 = 9;
const MOTION: u64 = 10;
const KEYS: u64 = 11;
const COUNTERS: u64 = 12;
const COURSE: u64 = 13;
const CUES: u64 = 14;
const RESOLVED: u64 = 15;

#[derive(Default)]
struct Writer(Fields);

impl Writer {
    fn put(&mut self, section: u64, place: u64, value: &impl Serialize) {
        self.0
            .insert(place * SECTIONS + section, postcard::to_stdvec(value).expect("a record can be written to memory"));
    }

    fn put_named<I: Numbered>(&mut self, lib: &Definitions, section: u64, all: BTreeMap<Name, impl Serialize>) {
        for (name, value) in all {
            self.put(section, lib.find::<I>(&name).expect("it was named by this library").index() as u64, &value);
        }
    }
}

fn read<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    postcard::take_from_bytes(bytes).ok().and_then(|(value, rest)| rest.is_empty().then_some(value))
}

impl Sighting {
    fn split(self, lib: &Definitions) -> Fields {
        let (Self { sight, mut actor, resolved, course, cues, shots }, mut out) = (self, Writer::default());
        out.put_named::<AttributeIx>(lib, ATTRIBUTE, take(&mut actor.attributes));
        out.put_named::<TagIx>(lib, TAG, take(&mut actor.tags));
        take(&mut actor.effects).iter().for_each(|it| out.put(EFFECT, it.serial, it));
        take(&mut actor.abilities).iter().for_each(|it| out.put(ABILITY, it.serial, it));
        take(&mut actor.runs).iter().for_each(|it| out.put(RUN, it.serial, it));
        take(&mut actor.projectiles).iter().for_each(|it| out.put(PROJECTILE, it.serial, it));
        shots.iter().for_each(|it| out.put(SHOT, it.serial, it));
        (0..).zip(take(&mut actor.states)).for_each(|(nth, state)| out.put(STATE, nth, &state));
        actor.motion.take().iter().for_each(|motion| out.put(MOTION, 0, motion));
        if sight.is_proxy() {
            out.put(COURSE, 0, &course);
            out.put(CUES, 0, &cues);
        } else {
            let place = (std::mem::replace(&mut actor.position, Point::ORIGIN), take(&mut actor.placed_at));
            out.put(PLACE, 0, &place);
            out.put(KEYS, 0, &(take(&mut actor.held_keys), actor.queued.take()));
            out.put(COUNTERS, 0, &take(&mut actor.last_serial));
            out.put(COUNTERS, 1, &take(&mut actor.made));
            out.put(COUNTERS, 2, &take(&mut actor.resting));
            out.put(RESOLVED, 0, &resolved);
        }
        out.put(HEAD, 0, &(sight, actor));
        out.0
    }

    pub(super) fn join(lib: &Definitions, fields: &Fields) -> Option<Self> {
        let (sight, actor): (Sight, saved::Actor) = read(fields.get(&HEAD)?)?;
        let mut all = Self { sight, actor, resolved: Vec::new(), course: None, cues: Vec::new(), shots: Vec::new() };
        for (&number, bytes) in fields.range(HEAD + 1..) {
            let (actor, place) = (&mut all.actor, number / SECTIONS);
            match (number % SECTIONS, place) {
                (ATTRIBUTE, _) => {
                    _ = actor.attributes.insert(lib.name::<AttributeIx>(numbered(lib, place)?), read(bytes)?)
                }
                (TAG, _) => _ = actor.tags.insert(lib.name::<TagIx>(numbered(lib, place)?), read(bytes)?),
                (EFFECT, _) => actor.effects.push(read(bytes)?),
                (ABILITY, _) => actor.abilities.push(read(bytes)?),
                (RUN, _) => actor.runs.push(read(bytes)?),
                (PROJECTILE, _) => actor.projectiles.push(read(bytes)?),
                (SHOT, _) => all.shots.push(read(bytes)?),
                (STATE, _) => actor.states.extend([read::<(Name, Vec<u8>)>(bytes)?]),
                (PLACE, 0) => (actor.position, actor.placed_at) = read::<(Point, Num)>(bytes)?,
                (MOTION, 0) => actor.motion = Some(read(bytes)?),
                (KEYS, 0) => (actor.held_keys, actor.queued) = read(bytes)?,
                (COUNTERS, 0) => actor.last_serial = read(bytes)?,
                (COUNTERS, 1) => actor.made = read(bytes)?,
                (COUNTERS, 2) => actor.resting = read(bytes)?,
                (COURSE, 0) => all.course = read(bytes)?,
                (CUES, 0) => all.cues = read(bytes)?,
                (RESOLVED, 0) => all.resolved = read(bytes)?,
                _ => return None,
            }
        }
        Some(all)
    }
}

#[doc(hidden)]
impl World {
    /// What a client may have of the actor with this birth number. A proxy's projectiles stay as they were in the
    /// `earlier` result.
    pub fn fields(&self, birth: u32, sight: Sight, in_unit: impl Fn(u32) -> bool, earlier: Option<&Fields>) -> Fields {
        let (view, actor) = (self.view(), &self.state.actors[ActorIx(birth)]);
        let mut sighting = view.sighting(actor, sight, &|other| in_unit(other.0));
        if sight == Sight::Unit {
            sighting.resolved = view.resolved(actor);
        }
        let mut fields = sighting.split(view.lib);
        for (number, bytes) in fields.iter_mut().filter(|field| field.0 % SECTIONS == SHOT) {
            earlier.and_then(|earlier| earlier.get(number)).into_iter().for_each(|sent| bytes.clone_from(sent));
        }
        fields
    }
}
