//! From an image to actors of some library. Nothing in an image is trusted, and no world is touched until all of it
//! has passed. What needs the rules to mend is left as chores for [`super::adapt`].

mod ability;
mod actor;
mod effect;
mod space;
mod values;

use std::collections::BTreeMap;

use super::adapt::Chore;
use super::records::{self as saved, Image};
use super::repair::UNDEFINED;
use super::{Remedy, Repair, Unloadable};
use crate::geometry::Point;
use crate::handle::{ActorId, Numbered};
use crate::id::ActorIx;
use crate::library::{Definitions, Kind, Pc, Program, Step};
use crate::num::Num;
use crate::world::actor::Actor;
use crate::world::frame::Context;
use crate::world::timer::{LATEST, NEVER};
use crate::world::{Library, Script, World};

/// No play can count from here to an overflow.
const MOST_COUNTED: u64 = u64::MAX / 2;

/// Actors that are ready to be put in a world.
#[derive(Default)]
pub(super) struct Restored {
    pub actors: Vec<Actor>,
    pub chores: Vec<(ActorIx, Chore)>,
    pub repairs: Vec<Repair>,
}

/// Where a traveller is going.
pub(super) struct Journey {
    pub now: Num,
    pub salt: u32,
    /// The new id of each actor of the image.
    pub ids: BTreeMap<ActorIx, ActorIx>,
}

pub(super) struct Restorer<'r> {
    lib: &'r Definitions,
    image: &'r Image,
    journey: Option<&'r Journey>,
    /// The actor at hand, by its new id.
    holder: ActorId,
    /// Whether it has left, so that it is only read: nothing of it is due, mended or reported.
    departed: bool,
    /// Whether the image is a server's word to a client. The assets are then the same, and runs may be stubs.
    pub is_sighting: bool,
    flaw: Option<&'static str>,
    out: Restored,
}

pub(super) fn world(library: &Library, image: &Image) -> Result<(World, Vec<Repair>), Unloadable> {
    let saved::Globals { time, seed, births, faults, networked, ref limits, ref script } = image.world;
    let mut restorer = Restorer::new(&library.0, image, None);
    let script = script.as_ref().map(|script| Box::new(restorer.script(script)));
    restorer.require(faults < MOST_COUNTED, "the count of faults is out of range");
    let restored = restorer.finish()?;
    let mut world = World::unchecked(library, seed, limits.restored());
    let state = &mut world.state;
    (state.time, state.births, state.faults, state.script) = (time, births, faults, script);
    state.networked = networked;
    let repairs = world.sim().adopt(restored, |_| {});
    for &(actor, avatar) in &image.avatars {
        world.state.avatars.tie(world.state.id(actor), Some(avatar));
    }
    Ok((world, repairs))
}

impl<'r> Restorer<'r> {
    pub fn new(lib: &'r Definitions, image: &'r Image, journey: Option<&'r Journey>) -> Self {
        Self {
            lib,
            image,
            journey,
            holder: ActorId::NOBODY,
            departed: false,
            is_sighting: false,
            flaw: None,
            out: Restored::default(),
        }
    }

    pub fn finish(mut self) -> Result<Restored, Unloadable> {
        let image = self.image;
        self.require((Num::ZERO..=LATEST).contains(&image.world.time), "the time is out of range");
        self.require(image.actors.is_sorted_by(|a, b| a.id < b.id), "the actors are not in birth order");
        self.out.actors = image.actors.iter().map(|actor| self.actor(actor)).collect();
        self.flaw.map_or(Ok(self.out), |flaw| Err(Unloadable::Inconsistent(flaw)))
    }

    fn require(&mut self, condition: bool, flaw: &'static str) {
        self.flaw = self.flaw.or((!condition).then_some(flaw));
    }

    fn report(&mut self, kind: &'static str, name: &str, remedy: Remedy) {
        if !self.departed {
            self.out.repairs.push(Repair { actor: self.holder.somebody(), kind, name: name.into(), remedy });
        }
    }

    fn plan(&mut self, chore: Chore) {
        if !self.departed {
            self.out.chores.push((self.holder.birth, chore));
        }
    }

    fn assets_are_edited(&self) -> bool {
        self.image.fingerprint != self.lib.fingerprint
    }

    /// A definition whose loss is reported.
    fn wanted<I: Numbered>(&mut self, name: &str) -> Option<I> {
        let id = self.lib.find(name);
        if id.is_none() {
            self.report(I::KIND.noun(), name, UNDEFINED);
        }
        id
    }

    /// A definition that only tells where something came from.
    fn mentioned<I: Numbered>(&self, name: Option<&impl AsRef<str>>) -> Option<I> {
        self.lib.find(name?.as_ref())
    }

    fn id(&mut self, id: ActorIx) -> ActorIx {
        self.require(id.0 <= self.image.world.births, "an actor has not been born");
        self.journey.map_or(id, |journey| journey.ids.get(&id).copied().unwrap_or(ActorIx::NOBODY))
    }

    fn sorted_ids(&mut self, ids: &[ActorIx]) -> Vec<ActorIx> {
        let mut ids: Vec<ActorIx> = ids.iter().map(|&id| self.id(id)).collect();
        ids.sort_unstable();
        ids
    }

    fn point(&mut self, point: Point) -> Point {
        self.require(point.clamped() == point, "a coordinate is beyond a trillion");
        point.clamped()
    }

    /// A time, by the clock of the world that it is going to.
    fn time(&self, time: impl Into<Option<Num>>) -> Num {
        let shift = self.journey.map_or(Num::ZERO, |journey| journey.now - self.image.world.time);
        time.into().filter(|&time| time != NEVER).map_or(NEVER, |time| time + shift)
    }

    fn due(&mut self, time: Option<Num>) -> Num {
        self.require(
            self.departed || time.is_none_or(|time| time >= self.image.world.time),
            "something is due in the past",
        );
        self.time(time)
    }

    /// The steps that something stands in, if they are as they were.
    fn unchanged(&self, owner: &saved::Program) -> Option<&'r Program> {
        let is_same = |program: &&Program| {
            self.image.digests.get(owner).is_some_and(|saved| program.digests.iter().any(|it| saved.contains(it)))
        };
        self.lib.program(owner.0, &owner.1).filter(|program| self.is_sighting || is_same(program))
    }

    fn stop(&self, program: &Program, number: u32, fits: impl Fn(&Step) -> bool) -> Option<Pc> {
        program.stops.get(number as usize).copied().filter(|&pc| fits(&self.lib.steps[pc as usize]))
    }

    fn script(&mut self, saved::Script { scenario, locals, rolls, rolled, cue_counts }: &saved::Script) -> Script {
        let sound =
            rolls.iter().all(|roll| (Num::ZERO..Num::ONE).contains(roll)) && (*rolled as usize) < rolls.len().max(1);
        self.require(sound, "the rolls are out of range");
        self.require(cue_counts.iter().all(|it| it.2 < MOST_COUNTED), "the count of a cue is out of range");
        let locals = self.lib.program(Kind::Scenario, scenario).map(|program| self.locals(program, locals).0);
        let counts = cue_counts.iter().filter_map(|(actor, cue, count)| Some(((*actor, self.lib.find(cue)?), *count)));
        Script {
            scenario: scenario.clone(),
            place: self.lib.scenario_place(scenario),
            context: Context { locals: locals.unwrap_or_default(), ..Context::default() },
            rolls: rolls.clone(),
            rolled: *rolled as usize,
            cue_counts: counts.collect(),
            outcome: None,
        }
    }
}
