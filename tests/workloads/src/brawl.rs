//! The arena's heroes in a fight.

use std::collections::VecDeque;

use gas_core::{ArchetypeId, EventKind, Library, Mark, Num, Point, Spawn, World};

use crate::{RATE, drain, scrambled};

/// One 60 Hz tick of the arena's bots fighting, on a grid 6 m apart with two teams mixed.
pub struct Brawl {
    world: World,
    ticks: u64,
    bots: u64,
    /// Of runs, projectiles and hits, since it was made.
    seen: [u64; 3],
}

impl Brawl {
    /// The fight is `seconds` old, so that the opening volley is over. `idle` more actors stand far off.
    pub fn new(actors: usize, seconds: u64, idle: usize) -> Self {
        let library = Library::builder()
            .path(concat!(env!("CARGO_MANIFEST_DIR"), "/../../assets/arena"))
            .source("bystander.ron", include_str!("bystander.ron"))
            .build()
            .unwrap();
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
        let mut brawl = Self { world, ticks: 60, bots: actors as u64, seen: [0; 3] };
        (60..seconds * 60).for_each(|_| brawl.once());
        Self { seen: [0; 3], ..brawl }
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
        assert!(self.seen.iter().all(|&seen| seen > self.bots / 4), "the bots hardly fight: {:?}", self.seen);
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

    pub fn world(&self) -> &World {
        &self.brawl.world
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
