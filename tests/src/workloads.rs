//! The workloads that the benchmarks time and the allocation tests count. Each goes through the public interface,
//! drains its events and checks its result.

use std::collections::VecDeque;
use std::hint::black_box;
use std::num::NonZeroU32;

use gas_core::{
    ActorId, ArchetypeId, AttributeId, Command, EffectId, EventKind, Library, Mark, Num, Point, Spawn, TagId, World,
};

pub const ACTORS: usize = 10_000;
const RATE: NonZeroU32 = NonZeroU32::new(60).unwrap();

/// Actors, visited round and round in a fixed shuffled order.
struct Crowd {
    world: World,
    order: Vec<ActorId>,
    next: usize,
}

/// A fixed number that looks random.
fn scrambled(seed: usize) -> usize {
    let mixed = (seed as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    ((mixed ^ mixed >> 32).wrapping_mul(0xD6E8_FEB8_6659_FD93) >> 33) as usize
}

fn drain(world: &mut World) -> usize {
    let mut count = 0;
    for event in world.drain_events() {
        black_box(&event);
        count += 1;
    }
    count
}

impl Crowd {
    fn new(more: &str) -> Self {
        let library =
            Library::from_sources([("workloads.ron", include_str!("workloads.ron")), ("more.ron", more)]).unwrap();
        let mut world = World::new(&library, 7).unwrap();
        let mut order = Vec::new();
        for _ in 0..ACTORS {
            order.push(world.spawn(library.archetype("Unit").unwrap()).unwrap());
            drain(&mut world);
        }
        order.sort_by_key(|actor| scrambled(actor.birth_number() as usize));
        Self { world, order, next: 0 }
    }

    #[inline]
    fn next(&mut self) -> ActorId {
        self.next = if self.next + 1 == ACTORS { 0 } else { self.next + 1 };
        self.order[self.next]
    }

    fn effect(&self, name: &str) -> EffectId {
        self.world.library().effect(name).unwrap()
    }

    fn attribute(&self, name: &str) -> AttributeId {
        self.world.library().attribute(name).unwrap()
    }

    fn health_lost(&self) -> u64 {
        let (health, full) = (self.attribute("Health"), self.attribute("MaxHealth"));
        self.world
            .actors()
            .map(|actor| (actor.attribute(full).unwrap() - actor.attribute(health).unwrap()).floor_to_int() as u64)
            .sum()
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
        let crowd = Crowd::new("");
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
}

/// Adds a timed +20%, reads it and a derived attribute, removes it and reads both again.
pub struct Buff {
    crowd: Crowd,
    effect: EffectId,
    read: [AttributeId; 2],
}

impl Default for Buff {
    fn default() -> Self {
        let crowd = Crowd::new("");
        Self { effect: crowd.effect("Buff"), read: ["Power", "Attack"].map(|name| crowd.attribute(name)), crowd }
    }
}

impl Buff {
    #[inline]
    pub fn once(&mut self) {
        let (actor, world) = (self.crowd.next(), &mut self.crowd.world);
        let read = |world: &World| self.read.map(|attribute| world.actor(actor).unwrap().attribute(attribute).unwrap());
        world.apply(actor, self.effect, actor).unwrap();
        assert_eq!(read(world), [120.into(), 240.into()]);
        world.remove(actor, self.effect).unwrap();
        assert_eq!(read(world), [100.into(), 200.into()]);
        drain(world);
    }
}

/// One 60 Hz tick. Each actor has three buffs and some one-second periodic effects, with their phases spread.
pub struct Tick {
    crowd: Crowd,
    ticks: u64,
    periodic: usize,
}

impl Tick {
    pub fn new(periodic: usize) -> Self {
        let mut crowd = Crowd::new("");
        let (buff, bleed) = (crowd.effect("Buff"), crowd.effect("Bleed"));
        for nth in 0..3 * ACTORS {
            let actor = crowd.order[nth % ACTORS];
            crowd.world.apply(actor, buff, actor).unwrap();
            drain(&mut crowd.world);
        }
        for nth in 0..periodic * ACTORS {
            let actor = crowd.next();
            crowd.world.advance_to(Num::from_millionths(((nth + 1) * 1_000_000 / (periodic * ACTORS)) as i64));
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
        assert_eq!(self.crowd.health_lost(), (self.ticks / 60 - 1) * (self.periodic * ACTORS) as u64);
    }
}

/// Asks whether an actor has a parent tag. It holds 8 of 64 tags, which are in 8 families.
pub struct Tag {
    crowd: Crowd,
    family: TagId,
}

impl Default for Tag {
    fn default() -> Self {
        let name = |nth: usize| format!("Family{}.Member{}", nth / 8, nth % 8);
        let mut crowd = Crowd::new(&format!("(tags: {:?})", (0..64).map(name).collect::<Vec<_>>()));
        let library = crowd.world.library().clone();
        for &on in &crowd.order {
            for family in 0..8 {
                let tag = library.tag(&name(family * 8 + scrambled(on.birth_number() as usize + family) % 8)).unwrap();
                crowd.world.execute(&Command::AddTag { on, tag }).unwrap();
            }
            drain(&mut crowd.world);
        }
        Self { family: library.tag("Family5").unwrap(), crowd }
    }
}

impl Tag {
    #[inline]
    pub fn once(&mut self) {
        let actor = self.crowd.next();
        assert!(self.crowd.world.actor(actor).unwrap().has(black_box(self.family)).unwrap());
    }
}

/// One 60 Hz tick of the arena's bots fighting, on a grid 6 m apart with two teams mixed.
pub struct Brawl {
    world: World,
    ticks: u64,
    /// Of runs, projectiles and hits.
    seen: [u64; 3],
}

impl Brawl {
    /// The fight is `seconds` old, so that the opening volley is over. `idle` more actors stand far off.
    pub fn new(actors: usize, seconds: u64, idle: usize) -> Self {
        let library = Library::load_all(["assets/arena", "tests/src/bystander.ron"].map(crate::in_repository)).unwrap();
        let bots: Vec<ArchetypeId> =
            library.all().filter(|&archetype| library.name(archetype).ends_with("Bot")).collect();
        let (mut world, side) = (World::new(&library, 7).unwrap(), actors.isqrt());
        for nth in 0..idle as i32 {
            let bystander = Spawn::new(library.archetype("Bystander").unwrap());
            world.spawn(bystander.at(Point::new(-1000 - nth % 100 * 6, nth / 100 * 6))).unwrap();
            drain(&mut world);
        }
        for nth in 0..actors {
            // They come over the first second, so that they do not all think on the same tick.
            world.advance_to(Num::from_millionths((nth * 1_000_000 / actors) as i64));
            let (at, luck) = (Point::new(6 * (nth % side) as i32, 6 * (nth / side) as i32), scrambled(nth));
            world.spawn(Spawn::new(bots[luck / 2 % bots.len()]).at(at).team(1 + (luck % 2) as i32)).unwrap();
            drain(&mut world);
        }
        let mut brawl = Self { world, ticks: 60, seen: [0; 3] };
        (60..seconds * 60).for_each(|_| brawl.once());
        brawl
    }

    pub fn once(&mut self) {
        self.ticks += 1;
        self.world.advance_to(Num::tick_end(self.ticks, RATE));
        for event in self.world.drain_events() {
            match event.kind {
                EventKind::AbilityStarted { .. } => self.seen[0] += 1,
                EventKind::ProjectileHit { .. } => self.seen[1] += 1,
                EventKind::MetaReceived { .. } => self.seen[2] += 1,
                EventKind::Fault(fault) => panic!("a fault in the brawl: {fault:?}"),
                _ => {}
            }
        }
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    pub fn check(&self) {
        let actors = self.world.actors().count() as u64;
        assert!(self.seen.iter().all(|&seen| seen > actors / 2), "the bots hardly fight: {:?}", self.seen);
    }
}

/// 100 bots of a brawl, beside `idle` actors that only hold a buff.
pub struct Rollback {
    brawl: Brawl,
    /// One for each of the last 8 ticks, oldest first.
    marks: VecDeque<Mark>,
}

impl Rollback {
    pub fn new(idle: usize) -> Self {
        let mut brawl = Brawl::new(100, 60, idle);
        let marks = (0..8).map(|_| (brawl.world.mark(), brawl.once()).0).collect();
        Self { brawl, marks }
    }

    /// Goes one tick further with no rewind, so that the 8 ticks differ from round to round.
    pub fn move_on(&mut self) {
        self.marks.pop_front();
        self.brawl.world.release_marks_before(self.marks[0]).unwrap();
        self.marks.push_back(self.brawl.world.mark());
        self.brawl.once();
    }

    /// Rewinds 8 ticks and plays them again, with a mark before each.
    pub fn once(&mut self) {
        let (time, brawl) = (self.brawl.world.time(), &mut self.brawl);
        brawl.world.rewind(self.marks[0]).unwrap();
        brawl.ticks -= 8;
        brawl.once();
        for mark in self.marks.iter_mut().skip(1) {
            *mark = brawl.world.mark();
            brawl.once();
        }
        assert_eq!(brawl.world.time(), time);
    }
}
