//! Everything that an actor is, as plain data.

use std::collections::VecDeque;

use rand_pcg::Pcg32;

use super::ability::{Known, QueuedPress, Run};
use super::effect::{Heading, Instance, Roll};
use super::replica::Sight;
use super::reuse::clone_reusing_buffers;
use super::space::{Motion, Projectile, Stretch};
use super::tags::Tags;
use super::timer::NEVER;
use super::values::Values;
use crate::formula::{Formula, Site};
use crate::geometry::Point;
use crate::id::{AbilityIx, ActorIx, ArchetypeIx, AttributeIx, Id, LayoutIx, SetIx};
use crate::library::{
    AbilityDef, AttributeDef, Definitions, EffectDef, Interests, Name, Pc, Program, Replication, Step, Topic, Wait,
};
use crate::num::Num;

/// An actor numbers its instances, runs, grants, moves and projectiles from 1, in the order made.
pub(crate) type Serial = u64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Presence {
    /// Its starting values follow their formulas, and it hears nothing.
    Arriving,
    /// It waits for the others to arrive before it starts.
    Arrived,
    Started,
    /// Its runs are being cancelled.
    Leaving,
    /// It is kept only to be read as it last was.
    Gone,
}

/// Five cache lines, each for one kind of work. An odd number of them spreads each over all of a cache's sets.
#[derive(Debug)]
#[repr(C, align(64))]
pub(crate) struct Actor {
    // What an effect's coming or going needs.
    pub interests: Interests,
    pub last_serial: Serial,
    /// Oldest first.
    pub effects: Vec<Instance>,
    pub more: Option<Box<More>>,
    pub dice: Pcg32,

    // What a search of the space needs.
    pub motion: Option<Box<Motion>>,
    pub team: Num,
    /// Where it is, or where its move began.
    pub position: Point,
    pub radius: Num,
    /// When it came to stand at `position`.
    pub placed_at: Num,
    pub owner: ActorIx,
    pub archetype: Option<ArchetypeIx>,

    /// Puts the end of `tags` at the start of the line that every command and question reads, with the id and two values.
    pub gap: [u64; 4],
    pub tags: Tags,
    pub id: ActorIx,
    /// The rest of its id.
    pub check: u32,
    pub layout: LayoutIx,
    /// The epoch of the write barrier in which it was last changed.
    pub epoch: u32,
    pub presence: Presence,
    pub has_queued_press: bool,
    pub host_moved: bool,
    pub sight: Sight,
    pub values: Values,
    pub replication: Replication,
}

clone_reusing_buffers! {
    Actor: interests, last_serial, effects, more, owner, archetype, replication, dice, gap, tags, id, check, layout, epoch, presence,
    has_queued_press, host_moved, sight, values, motion, team, position, radius, placed_at
}

/// The parts that many actors never need.
#[derive(Debug)]
#[expect(clippy::vec_box, reason = "the boxes are pooled, with the buffers inside them")]
pub(crate) struct More {
    /// In the order granted.
    pub known: Vec<Known>,
    /// Oldest first.
    pub runs: Vec<Box<Run>>,
    pub held_keys: Vec<AbilityIx>,
    pub queued: Option<QueuedPress>,
    /// When each reaction of a set that has fired may fire again.
    pub resting: Vec<((SetIx, usize), Num)>,
    /// Other actors whose live formulas have read a topic of this one since it last changed, in order.
    pub watchers: Vec<(Topic, ActorIx)>,
    /// Live formulas whose fault has been reported and has not stopped.
    pub faulting: Vec<(Serial, Faulty)>,
    /// Where moves that have changed or ended took it since the last sweep of projectiles.
    pub trail: Vec<Stretch>,
    /// Oldest first.
    pub projectiles: VecDeque<Box<Projectile>>,
    /// The launcher and serial of projectiles that home on it.
    pub chasers: VecDeque<(ActorIx, Serial)>,
    /// When its lifetime runs out, or when it left.
    pub leaves_at: Num,
    /// The game's own, in the order of their names.
    pub states: Vec<(Name, Vec<u8>)>,
    /// How many actors and projectiles it has made for each of the latest inputs that made any.
    pub made: Vec<(u32, u32)>,
    /// The input that made it, and its place in that count.
    pub birthmark: Option<(u32, u32)>,
    /// A cache.
    pub roll: Option<Box<Roll>>,
}

clone_reusing_buffers! {
    More: known, runs, held_keys, queued, resting, watchers, faulting, trail, projectiles, chasers, leaves_at,
    states, made, birthmark, roll
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Faulty {
    Formula(Site),
    Total(AttributeIx),
}

/// Each lists the live formulas of one thing. A save numbers faults by these lists.
impl Faulty {
    fn of(formula: Option<Formula>) -> Option<Self> {
        formula.map(|formula| Self::Formula(formula.site))
    }

    pub fn of_attribute(lib: &Definitions, attribute: AttributeIx) -> impl Iterator<Item = Option<Self>> {
        let AttributeDef { derive, min, max, .. } = lib.attributes[attribute];
        [derive, min, max].map(Self::of).into_iter().chain([Some(Self::Total(attribute))])
    }

    pub fn of_effect(effect: &EffectDef) -> impl Iterator<Item = Option<Self>> {
        let held = effect.modifiers.iter().flat_map(|it| [it.adjustment.condition, Some(it.adjustment.value)]);
        [effect.active_if, effect.remove_if].into_iter().chain(held).map(Self::of)
    }

    pub fn of_run(lib: &Definitions, ability: &AbilityDef, program: &Program) -> impl Iterator<Item = Option<Self>> {
        let condition =
            |&pc: &Pc| if let Step::Wait(Wait::Condition(it)) = lib.steps[pc as usize] { Some(it) } else { None };
        [ability.cancel_if].into_iter().chain(program.stops.iter().map(condition)).map(Self::of)
    }
}

impl More {
    const EMPTY: Self = Self {
        known: Vec::new(),
        runs: Vec::new(),
        held_keys: Vec::new(),
        queued: None,
        resting: Vec::new(),
        watchers: Vec::new(),
        faulting: Vec::new(),
        trail: Vec::new(),
        projectiles: VecDeque::new(),
        chasers: VecDeque::new(),
        leaves_at: NEVER,
        states: Vec::new(),
        made: Vec::new(),
        birthmark: None,
        roll: None,
    };
}

static NOTHING_MORE: More = More::EMPTY;

impl Actor {
    /// It has nothing, and does not exist. A library's first layout is the empty one.
    pub fn blank(id: ActorIx) -> Self {
        Self {
            id,
            check: 0,
            layout: LayoutIx::at(0),
            dice: Pcg32::new(0, 0),
            presence: Presence::Gone,
            has_queued_press: false,
            host_moved: false,
            sight: Sight::All,
            replication: Replication::Mixed,
            interests: Interests::NONE,
            values: Values::default(),
            motion: None,
            gap: [0; 4],
            effects: Vec::new(),
            last_serial: 0,
            tags: Tags::default(),
            archetype: None,
            owner: ActorIx::NOBODY,
            epoch: 0,
            team: Num::ZERO,
            position: Point::ORIGIN,
            radius: Num::ZERO,
            placed_at: Num::ZERO,
            more: None,
        }
    }

    #[inline]
    pub fn exists(&self) -> bool {
        self.presence != Presence::Gone
    }

    #[inline]
    pub fn more(&self) -> &More {
        self.more.as_deref().unwrap_or(&NOTHING_MORE)
    }

    pub fn more_mut(&mut self) -> &mut More {
        self.more.get_or_insert_with(|| Box::new(More::EMPTY))
    }

    /// Whether anything of it can still act.
    pub fn is_in_play(&self) -> bool {
        self.exists() || !self.more().projectiles.is_empty()
    }

    pub fn hold_key(&mut self, ability: AbilityIx) {
        let held = &mut self.more_mut().held_keys;
        if let Err(at) = held.binary_search(&ability) {
            held.insert(at, ability);
        }
    }

    /// Its timers stop when it leaves.
    pub fn clock(&self, now: Num) -> Num {
        if self.exists() { now } else { self.more().leaves_at }
    }

    pub fn next_serial(&mut self) -> Serial {
        self.last_serial += 1;
        self.last_serial
    }

    #[inline]
    pub fn effect_index(&self, serial: Serial) -> Option<usize> {
        /// Up to this many, a scan beats a search.
        const FEW: usize = 8;
        if self.effects.len() <= FEW {
            return self.effects.iter().rposition(|instance| instance.serial == serial);
        }
        self.effects.binary_search_by_key(&serial, |instance| instance.serial).ok()
    }

    #[inline]
    pub fn effect(&self, serial: Serial) -> Option<&Instance> {
        self.effect_index(serial).map(|index| &self.effects[index])
    }

    pub fn effect_mut(&mut self, serial: Serial) -> Option<&mut Instance> {
        self.effect_index(serial).map(|index| &mut self.effects[index])
    }

    pub fn active_effects(&self) -> impl Iterator<Item = &Instance> {
        self.effects.iter().filter(|instance| instance.active)
    }

    /// The active effects that have any interests, and perhaps other active ones.
    pub fn listening_effects(&self) -> impl Iterator<Item = &Instance> {
        self.under(Heading::Listens).filter(|instance| instance.active)
    }

    /// Only a client's local runs come after a newer one.
    pub fn add_run(&mut self, run: Box<Run>) {
        let runs = &mut self.more_mut().runs;
        runs.insert(runs.partition_point(|other| other.serial < run.serial), run);
    }

    pub fn run_index(&self, serial: Serial) -> Option<usize> {
        self.more().runs.binary_search_by_key(&serial, |run| run.serial).ok()
    }

    pub fn run(&self, serial: Serial) -> Option<&Run> {
        self.run_index(serial).map(|index| &*self.more().runs[index])
    }

    pub fn run_mut(&mut self, serial: Serial) -> Option<&mut Run> {
        self.run_index(serial).map(|index| &mut *self.more_mut().runs[index])
    }

    pub fn runs_of(&self, ability: AbilityIx) -> impl Iterator<Item = &Run> {
        self.more().runs.iter().map(|run| &**run).filter(move |run| run.ability == ability)
    }

    pub fn known(&self, ability: AbilityIx) -> Option<&Known> {
        self.more().known.iter().find(|known| known.ability == ability)
    }

    pub fn known_mut(&mut self, ability: AbilityIx) -> Option<&mut Known> {
        self.more.as_mut()?.known.iter_mut().find(|known| known.ability == ability)
    }

    /// Works `interests` out afresh, after something that listened has gone.
    pub fn review_interests(&mut self, lib: &Definitions) {
        let effects = self.listening_effects().map(|instance| lib.effects[instance.effect].interests);
        let triggers = self.more().known.iter().map(|known| lib.abilities[known.ability].trigger_interests);
        let runs = self.more().runs.iter().map(|run| lib.abilities[run.ability].run_interests);
        self.interests =
            effects.chain(triggers).chain(runs).collect::<Interests>() | lib.layouts[self.layout].interests;
    }
}

/// Adds an item without doubling a short list's capacity, since most lists stay short and there are many.
#[inline(always)]
pub(crate) fn push_tightly<T>(items: &mut Vec<T>, item: T) {
    if items.len() == items.capacity() {
        items.reserve_exact(1 + items.len() / 8 * 4);
    }
    assert!(items.len() != items.capacity());
    items.push(item);
}

#[cfg(all(test, target_pointer_width = "64"))]
mod tests {
    use super::*;

    #[test]
    fn its_lines_are_as_described() {
        use std::mem::offset_of;
        assert_eq!([offset_of!(Actor, motion), offset_of!(Actor, id), size_of::<Actor>()], [64, 3 * 64 + 8, 5 * 64]);
        assert_eq!(offset_of!(Actor, values) + 2 * size_of::<super::super::values::Slot>(), 4 * 64);
    }
}
