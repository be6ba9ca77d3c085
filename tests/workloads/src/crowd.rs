//! One small thing, done to each of many actors.

use std::collections::VecDeque;

use gas_core::{ActorId, AttributeId, Command, EffectId, Library, Mark, Num, TagId, World};

use crate::{ACTORS, RATE, drain, shuffled};

/// Actors, visited round and round in a fixed shuffled order.
pub(crate) struct Crowd {
    pub world: World,
    pub order: Vec<ActorId>,
    next: usize,
}

impl Crowd {
    /// `more` is a second file of RON.
    pub fn new(actors: usize, archetype: &str, more: &str) -> Self {
        let library = Library::from_sources([("crowd.ron", include_str!("crowd.ron")), ("more.ron", more)]).unwrap();
        let (mut world, archetype) = (World::new(&library, 7).unwrap(), library.archetype(archetype).unwrap());
        let spawned = Vec::from_iter((0..actors).map(|_| (world.spawn(archetype).unwrap(), drain(&mut world)).0));
        Self { world, order: shuffled(actors).into_iter().map(|nth| spawned[nth]).collect(), next: 0 }
    }

    #[inline]
    pub fn next(&mut self) -> ActorId {
        let actor = self.order[self.next];
        self.next = if self.next + 1 == self.order.len() { 0 } else { self.next + 1 };
        actor
    }

    pub fn effect(&self, name: &str) -> EffectId {
        self.world.library().effect(name).unwrap()
    }

    pub fn attribute(&self, name: &str) -> AttributeId {
        self.world.library().attribute(name).unwrap()
    }

    /// These attributes of each actor, in the order of spawning.
    pub fn values(&self, names: &[&str]) -> Vec<i64> {
        let attributes = Vec::from_iter(names.iter().map(|name| self.attribute(name)));
        let read = |actor: gas_core::ActorView<'_>, attribute| actor.attribute(attribute).unwrap().floor_to_int();
        self.world.actors().flat_map(|actor| attributes.iter().map(move |&it| read(actor, it))).collect()
    }

    pub fn health_lost(&self) -> u64 {
        self.values(&["MaxHealth", "Health"]).chunks(2).map(|pair| (pair[0] - pair[1]) as u64).sum()
    }
}

/// An instant effect takes 1 health from one actor.
pub struct Hit {
    crowd: Crowd,
    effect: EffectId,
    hits: u64,
}

impl Default for Hit {
    fn default() -> Self {
        let crowd = Crowd::new(ACTORS, "Unit", "");
        Self { effect: crowd.effect("Hit"), crowd, hits: 0 }
    }
}

impl Hit {
    #[inline]
    pub fn once(&mut self) {
        let actor = self.crowd.next();
        self.crowd.world.apply(actor, self.effect, actor).unwrap();
        self.hits += drain(&mut self.crowd.world) as u64;
    }

    pub fn check(&self) {
        assert_eq!(self.crowd.health_lost(), self.hits);
    }

    pub fn values(&self) -> Vec<i64> {
        self.crowd.values(&["Health"])
    }
}

/// Adds a timed +20%, reads it and a derived attribute, removes it and reads both again.
pub struct Buff {
    crowd: Crowd,
    effect: EffectId,
    read: [AttributeId; 2],
}

impl Default for Buff {
    fn default() -> Self {
        let crowd = Crowd::new(ACTORS, "Unit", "");
        Self { effect: crowd.effect("Buff"), read: ["Power", "Attack"].map(|name| crowd.attribute(name)), crowd }
    }
}

impl Buff {
    #[inline]
    pub fn once(&mut self) {
        let (actor, world) = (self.crowd.next(), &mut self.crowd.world);
        let read = |world: &World| {
            let actor = world.actor(actor).unwrap();
            [actor.attribute(self.read[0]).unwrap(), actor.attribute(self.read[1]).unwrap()]
        };
        world.apply(actor, self.effect, actor).unwrap();
        assert_eq!(read(world), [120.into(), 240.into()]);
        world.remove(actor, self.effect).unwrap();
        assert_eq!(read(world), [100.into(), 200.into()]);
        drain(world);
    }

    pub fn values(&self) -> Vec<i64> {
        self.crowd.values(&["Power", "Attack"])
    }
}

/// One 60 Hz tick. Each actor has three buffs and some one-second periodic effects, with their phases spread.
pub struct Tick {
    crowd: Crowd,
    ticks: u64,
    periodic: usize,
}

impl Tick {
    pub fn new(actors: usize, periodic: usize) -> Self {
        let mut crowd = Crowd::new(actors, "Unit", "");
        let (buff, bleed) = (crowd.effect("Buff"), crowd.effect("Bleed"));
        for nth in 0..3 * actors {
            let actor = crowd.order[nth % actors];
            crowd.world.apply(actor, buff, actor).unwrap();
            drain(&mut crowd.world);
        }
        for nth in 0..periodic * actors {
            let actor = crowd.next();
            crowd.world.advance_to(Num::from_millionths(((nth + 1) * 1_000_000 / (periodic * actors)) as i64));
            crowd.world.apply(actor, bleed, actor).unwrap();
            drain(&mut crowd.world);
        }
        Self { crowd, ticks: 60, periodic }
    }

    #[inline]
    pub fn once(&mut self) {
        self.ticks += 1;
        self.crowd.world.advance_to(Num::tick_end(self.ticks, RATE));
        drain(&mut self.crowd.world);
    }

    /// The same under a mark, with only the last few kept.
    pub fn once_marked(&mut self, marks: &mut VecDeque<Mark>) {
        marks.push_back(self.crowd.world.mark());
        if marks.len() > 8 {
            marks.pop_front();
            self.crowd.world.release_marks_before(marks[0]).unwrap();
        }
        self.once();
    }

    /// Goes on to a whole second, where the result is simple.
    pub fn check(&mut self) {
        while !self.ticks.is_multiple_of(60) {
            self.once();
        }
        assert_eq!(self.crowd.health_lost(), (self.ticks / 60 - 1) * (self.periodic * self.crowd.order.len()) as u64);
    }

    pub fn values(&self) -> Vec<i64> {
        self.crowd.values(&["Health", "Power"])
    }
}

/// One of 64 tags, which are in 8 families.
pub fn tag_name(nth: usize) -> String {
    format!("Family{}.Member{}", nth / 8, nth % 8)
}

/// The 8 of them that an actor holds, by its place in the order of spawning.
pub fn held_tags(actor: usize) -> impl Iterator<Item = usize> {
    let mut tags = Vec::from_iter(0..64);
    tags.sort_by_key(|tag| crate::scrambled(actor * 64 + tag));
    tags.into_iter().take(8)
}

/// Asks whether an actor has any tag of a family.
pub struct Tag {
    crowd: Crowd,
    family: TagId,
}

impl Default for Tag {
    fn default() -> Self {
        let mut crowd = Crowd::new(ACTORS, "Unit", &format!("(tags: {:?})", Vec::from_iter((0..64).map(tag_name))));
        let library = crowd.world.library().clone();
        for &on in &crowd.order {
            for tag in held_tags(on.birth_number() as usize - 1) {
                crowd.world.execute(&Command::AddTag { on, tag: library.tag(&tag_name(tag)).unwrap() }).unwrap();
            }
            drain(&mut crowd.world);
        }
        Self { family: library.tag("Family5").unwrap(), crowd }
    }
}

impl Tag {
    /// The answer for each actor, in the order of visits.
    #[inline]
    pub fn answers(&self) -> impl Iterator<Item = bool> {
        let (world, family) = (&self.crowd.world, self.family);
        self.crowd
            .order
            .iter()
            .map(move |&actor| world.actor(actor).unwrap().has(std::hint::black_box(family)).unwrap())
    }
}
