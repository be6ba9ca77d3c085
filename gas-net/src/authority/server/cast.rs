//! The server's actors: whose each is, who may see it, and what they are sent of it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use gas_core::net::{Fields, Outline, Sight};
use gas_core::{ActorId, Num, Point, World};

use crate::given::Given;
use crate::track::Track;
use crate::transport::PlayerId;

/// What a client is to have of an actor. `None` is nothing at all.
pub(super) type Version = Option<Arc<Fields>>;

#[derive(Debug)]
struct Member {
    outline: Outline,
    /// Who controls it, or else its spawner.
    player: Option<PlayerId>,
    /// What everybody may see, which all clients share.
    public: Version,
    is_stale: bool,
    track: Track,
}

/// Actors go by their birth numbers.
#[derive(Debug, Default)]
pub(super) struct Cast {
    members: BTreeMap<u32, Member>,
    gone: Vec<u32>,
    births: u32,
    pub given: Given,
    /// Those that have changed hands since the last tick.
    regiven: BTreeSet<u32>,
    own: BTreeSet<(PlayerId, u32)>,
    weights: BTreeMap<(u32, PlayerId), (ActorId, u8)>,
    usual_weight: u8,
    /// How far back tracks go.
    memory: Num,
}

impl Cast {
    pub fn new(usual_weight: u8, memory: Num) -> Self {
        Self { usual_weight, memory, ..Self::default() }
    }

    pub fn start_afresh(&mut self, world: &mut World) {
        world.take_changed().for_each(drop);
        (self.members, self.gone, self.own, self.births) =
            (BTreeMap::new(), Vec::new(), BTreeSet::new(), world.births());
        (1..=self.births).for_each(|birth| self.note(world, birth));
        // In another world a birth number is another actor's.
        let is_here = |actor: ActorId| self.members.get(&actor.birth_number()).is_some_and(|it| it.outline.id == actor);
        self.weights.retain(|_, weight| is_here(weight.0));
        self.given.by_birth.retain(|_, given| is_here(given.0));
    }

    /// Returns those that have come, changed or gone.
    pub fn follow(&mut self, world: &mut World) -> BTreeSet<u32> {
        let mut changed: BTreeSet<u32> = world.take_changed().collect();
        if let Some(&first) = self.regiven.first() {
            // What an actor has spawned changes hands with it.
            for (&birth, member) in self.members.range(first..) {
                if self.regiven.contains(&member.outline.spawner) {
                    self.regiven.insert(birth);
                }
            }
            changed.append(&mut self.regiven);
        }
        changed.iter().for_each(|&birth| self.note(world, birth));
        self.births = world.births();
        changed
    }

    fn note(&mut self, world: &World, birth: u32) {
        let Some(outline) = world.in_play(birth) else {
            return self.gone.extend(self.members.contains_key(&birth).then_some(birth));
        };
        let spawner = self.members.get(&outline.spawner).map(|spawner| spawner.player);
        let controller = self.given.player_of(outline.id);
        let new = || Member { outline, player: None, public: None, is_stale: true, track: Track::default() };
        let member = self.members.entry(birth).or_insert_with(new);
        // One whose spawner has left stays with the player that it had.
        let inherited = spawner.unwrap_or(member.player.filter(|_| outline.spawner != 0));
        let before = std::mem::replace(&mut member.player, controller.or(inherited));
        if before != member.player {
            before.into_iter().for_each(|player| _ = self.own.remove(&(player, birth)));
            self.own.extend(member.player.map(|player| (player, birth)));
        }
        (member.outline, member.is_stale) = (outline, true);
        world.course(outline.id).into_iter().for_each(|course| member.track.add(course, world.time() - self.memory));
    }

    pub fn forget_the_gone(&mut self) {
        for birth in self.gone.drain(..) {
            let player = self.members.remove(&birth).and_then(|member| member.player);
            player.into_iter().for_each(|player| _ = self.own.remove(&(player, birth)));
            self.given.by_birth.remove(&birth);
            self.weights.extract_if((birth, PlayerId(0))..=(birth, PlayerId(u64::MAX)), |_, _| true).for_each(drop);
        }
    }

    pub fn births(&self) -> u32 {
        self.births
    }

    pub fn everybody(&self) -> impl Iterator<Item = u32> {
        self.members.keys().copied()
    }

    /// Returns whether it has been taken from a player.
    pub fn control(&mut self, actor: ActorId, player: Option<PlayerId>) -> bool {
        let before = self.given.give(actor, player);
        if before != player {
            self.regiven.insert(actor.birth_number());
        }
        before.is_some() && before != player
    }

    pub fn own(&self, player: PlayerId) -> impl Iterator<Item = u32> {
        self.own.range((player, 0)..=(player, u32::MAX)).map(|own| own.1)
    }

    pub fn is_own(&self, player: PlayerId, birth: u32) -> bool {
        self.own.contains(&(player, birth))
    }

    /// Returns whether it has come into view or left it.
    pub fn set_weight(&mut self, player: PlayerId, actor: ActorId, weight: u8) -> bool {
        let before = self.weights.insert((actor.birth_number(), player), (actor, weight));
        (before.map_or(self.usual_weight, |before| before.1) == 0) != (weight == 0)
    }

    pub fn forget_weights(&mut self, player: PlayerId, which: impl Fn(u8) -> bool) {
        self.weights.retain(|key, weight| key.1 != player || !which(weight.1));
    }

    pub fn weight(&self, player: PlayerId, birth: u32) -> u8 {
        self.weights.get(&(birth, player)).map_or(self.usual_weight, |weight| weight.1)
    }

    pub fn hides(&self, player: PlayerId, birth: u32) -> bool {
        self.weight(player, birth) == 0 && !self.is_own(player, birth) && self.given.actor_of(player, birth).is_none()
    }

    pub fn sight(&self, player: PlayerId, birth: u32) -> Option<Sight> {
        let member = self.members.get(&birth)?;
        let as_proxy = || (self.weight(player, birth) > 0).then_some(Sight::Proxy);
        (member.player == Some(player)).then_some(member.outline.sight_of_player).or_else(as_proxy)
    }

    /// Where a proxy of the player's was.
    pub fn seen(&self, player: PlayerId, birth: u32, time: Num) -> Option<Point> {
        self.sight(player, birth).filter(|&sight| sight != Sight::Unit)?;
        self.members[&birth].track.at(time)
    }

    /// `sent` is what the player was last sent.
    pub fn version(&mut self, world: &World, player: PlayerId, birth: u32, sent: &Version) -> Version {
        let sight = self.sight(player, birth)?;
        if sight != Sight::Proxy {
            let in_unit = |other| self.sight(player, other) == Some(Sight::Unit);
            return Some(Arc::new(world.fields(birth, sight, in_unit, sent.as_deref())));
        }
        let member = self.members.get_mut(&birth)?;
        if std::mem::take(&mut member.is_stale) {
            let fields = world.fields(birth, sight, |_| false, member.public.as_deref());
            if member.public.as_deref() != Some(&fields) {
                member.public = Some(Arc::new(fields));
            }
        }
        member.public.clone()
    }
}
