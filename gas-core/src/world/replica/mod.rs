//! A client's world. It predicts its own actors, the unit, and holds all others as proxies: as last received, with no
//! timers and no listeners.

mod course;
mod fields;
mod flash;
mod install;
mod local;
mod presentation;
mod shots;
mod sighting;
mod unknown;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::ability::Run;
use super::actor::Serial;
use super::actors::Follower;
use super::event::Via;
use super::origin::Origin;
use super::{State, World};
use crate::formula::Scalar;
use crate::handle::{AbilityId, ActorId, Numbered};
use crate::id::{AbilityIx, ActorIx, AttributeIx, NodeIx, TagIx};
use crate::library::{Definitions, Replication, Visibility};
use crate::num::Num;
pub use course::Course;
pub use fields::Fields;
pub use flash::Flash;
pub use install::Terms;
pub use local::LocalStart;
pub use presentation::Presentation;

/// What a machine has to do with an actor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// Its word is final: it is a server, or offline.
    Authority,
    /// It is a client that predicts the actor.
    Owner,
    /// It is a client that has the actor as last received.
    Proxy,
}

/// How much of an actor a machine has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Sight {
    /// A server's.
    All,
    /// What it takes to predict it.
    Unit,
    /// It is the player's, but `Minimal`.
    OwnProxy,
    /// What everybody may see.
    Proxy,
}

impl Sight {
    #[inline]
    pub(crate) fn is_proxy(self) -> bool {
        self > Self::Unit
    }

    pub(crate) fn role(self) -> Role {
        match self {
            Self::All => Role::Authority,
            Self::Unit => Role::Owner,
            Self::OwnProxy | Self::Proxy => Role::Proxy,
        }
    }

    pub(crate) fn shows(self, lib: &Definitions, attribute: AttributeIx) -> bool {
        match lib.attributes[attribute].visibility {
            Visibility::Everyone => true,
            Visibility::Owner => self != Self::Proxy,
            Visibility::Server => self == Self::All,
        }
    }
}

/// A lasting cue on an actor. `mark` tells one montage from the next with the same tag.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lasting {
    pub tag: TagIx,
    pub origin: Origin,
    pub mark: u32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Replica {
    /// The server's results for those held modifiers that may read something withheld.
    pub resolved: BTreeMap<(ActorIx, Serial, NodeIx), Scalar>,
    /// Set while a `LocalOnly` ability is started for good.
    pub starting_local: bool,
    /// Set from a unit's arrival until prediction has caught up. Local runs wait in `set_aside` meanwhile.
    replaying: bool,
    set_aside: Vec<(ActorId, Box<Run>)>,
    local_runs_begun: Serial,
    /// The local abilities whose `Granted` or `TagPresent` trigger has been pulled, and still holds.
    greeted: BTreeSet<(ActorId, AbilityIx)>,
    /// As last received.
    unit: BTreeMap<ActorIx, sighting::Sighting>,
    own_proxies: BTreeSet<ActorIx>,
    /// The server's count. Later numbers are predicted.
    births: u32,
    /// That of the server's latest state.
    time: Num,
    // What proxies show.
    cues: BTreeMap<ActorIx, Vec<Lasting>>,
    foreseen_cues: Vec<(ActorIx, Lasting)>,
    shots: BTreeMap<ActorIx, Vec<shots::Flying>>,
}

impl Replica {
    /// Those of a proxy.
    pub fn cues_of(&self, actor: ActorIx) -> impl Iterator<Item = Lasting> {
        let foreseen = self.foreseen_cues.iter().filter(move |it| it.0 == actor).map(|it| it.1);
        self.cues.get(&actor).into_iter().flatten().copied().chain(foreseen)
    }
}

impl State {
    fn replica_mut(&mut self) -> &mut Replica {
        self.replica.as_mut().expect("only a client's world is asked this")
    }

    /// The unit, with those that it has spawned since. Some may have left.
    fn predicted(&self) -> Vec<ActorIx> {
        let Some(replica) = &self.replica else { return Vec::new() };
        replica.unit.keys().copied().chain((replica.births..self.births).map(|before| ActorIx(before + 1))).collect()
    }

    /// Those that can have local runs.
    fn own(&self) -> Vec<ActorIx> {
        let proxies = self.replica.iter().flat_map(|replica| &replica.own_proxies).copied();
        self.predicted().into_iter().chain(proxies).filter(|&actor| self.actors[actor].exists()).collect()
    }
}

/// The definition with a number that has come in a packet.
fn numbered<I: Numbered>(lib: &Definitions, number: impl TryInto<usize>) -> Option<I> {
    number.try_into().ok().filter(|&number| number < lib.manifest.listed(I::KIND).len()).map(I::at)
}

fn by_network(source: ActorIx) -> Origin {
    Origin::new(source, Via::Network)
}

#[doc(hidden)]
impl World {
    /// The birth numbers of those that have come, changed or gone since the last call. At first that is everybody.
    pub fn take_changed(&mut self) -> impl Iterator<Item = u32> + use<> {
        let changed = self.state.actors.take_changed(Follower::Network);
        changed.into_iter().filter_map(ActorIx::somebody).map(|actor| actor.0)
    }

    /// The actor with this birth number, for as long as it or one of its projectiles is in the world.
    pub fn in_play(&self, birth: u32) -> Option<Outline> {
        let actor = Some(&self.state.actors[ActorIx(birth)]).filter(|it| it.id.0 == birth && birth != 0)?;
        let minimal = actor.replication == Replication::Minimal;
        actor.is_in_play().then(|| Outline {
            id: self.state.id(actor.id),
            spawner: actor.owner.0,
            sight_of_player: if minimal { Sight::OwnProxy } else { Sight::Unit },
        })
    }

    pub fn births(&self) -> u32 {
        self.state.births
    }

    /// The signature of an actor's queued press, until that lapses.
    pub fn queued_input(&self, actor: ActorId) -> Option<u32> {
        let press = self.state.actors[self.state.present(actor).ok()?].more().queued?;
        (press.until >= self.time()).then_some(press.input)
    }

    pub fn held_keys(&self, actor: ActorId) -> Vec<AbilityId> {
        self.state.actors[actor.birth].more().held_keys.iter().map(|&key| self.library.0.id(key)).collect()
    }
}

/// What a server needs to know of an actor to tell who may see how much of it.
#[derive(Clone, Copy, Debug)]
pub struct Outline {
    /// Who it is.
    pub id: ActorId,
    /// The birth number of its `owner`, or 0.
    pub spawner: u32,
    /// How much of it a player who controls it gets.
    pub sight_of_player: Sight,
}
