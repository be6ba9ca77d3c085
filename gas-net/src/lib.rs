//! Multiplayer for [`gas_core`]. Each machine's part is a state machine with no I/O: packets and the time go in, and
//! packets and events come out.
//!
//! A [`Server`] has the last word, and each [`Client`] predicts its own actors. Or a [`Relay`] puts inputs in order, and
//! each [`Peer`] runs the whole world. A game that is written for [`Referee`] and [`Player`] plays either way.
//!
//! ```
//! use std::time::Duration;
//!
//! use gas_core::{Aim, Library, Num, World};
//! use gas_net::{Client, Conditions, Network, Player, PlayerId, Referee, Rig, Server, ServerConfig};
//!
//! let library = Library::from_sources([("game.ron", r#"(
//!     attribute_sets: {"Magic": (attributes: {"Mana": (kind: Pool, base: 100)})},
//!     abilities: {"Spark": (cost: {"Mana": 30})},
//!     archetypes: {"Mage": (attribute_sets: ["Magic"], abilities: ["Spark"])},
//! )"#)])?;
//! let (player, mana) = (PlayerId(1), library.attribute("Mana")?);
//!
//! let mut world = World::new(&library, 7)?;
//! let ana = world.spawn(library.archetype("Mage")?)?;
//! let mut server = Server::new(world, ServerConfig::default());
//! server.control(player, ana);
//!
//! let mut client = Client::new(World::new(&library, 0)?);
//! client.set_ready();
//! let mut rig = Rig::new(server, Network::new(1, Conditions::with_round_trip(Duration::from_millis(200))));
//! rig.join(player, client);
//! rig.run_for(Duration::from_secs(3));
//!
//! rig[player].press(ana, library.ability("Spark")?, Aim::NONE)?;
//! assert_eq!(rig[player].world().actor(ana)?.attribute(mana)?, Num::from(70));
//! assert_eq!(rig.hub.world().actor(ana)?.attribute(mana)?, Num::from(100));
//! rig.run_for(Duration::from_millis(200));
//! assert_eq!(rig.hub.world().actor(ana)?.attribute(mana)?, Num::from(70));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![deny(clippy::float_arithmetic, missing_docs)]

mod authority;
mod bucket;
mod clock;
mod codec;
mod cue;
mod desk;
mod events;
mod given;
mod guest;
mod input;
mod inputs_only;
mod keys;
pub mod limits;
mod listen;
mod lobby;
mod mailbox;
mod memory;
mod queue;
#[doc(hidden)]
pub mod rehearsal;
mod roles;
mod roster;
mod simulation;
mod track;
mod transport;
#[cfg(feature = "udp")]
pub mod udp;
mod verdict;

pub use authority::{Client, Server, ServerConfig};
pub use cue::{CueId, CueNews, CueStatus};
pub use events::{Desync, PlayerEvent, PlayerStats, Prediction, RefereeEvent};
pub use input::InputError;
pub use inputs_only::{InputDelay, Pacing, Peer, Relay, RelayConfig};
pub use keys::PredictionKey;
pub use listen::{Listen, ListenEvent};
pub use lobby::{JoinRefusal, Lobby};
pub use memory::{Conditions, Direction, Network, Rig};
pub use roles::{Player, Referee};
pub use simulation::Simulation;
pub use transport::{BadPacket, Channel, Hub, HubTransport, Packet, PlayerId, Spoke, SpokeTransport};
pub use verdict::{Rejection, Verdict};
