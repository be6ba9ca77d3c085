//! Multiplayer for [`gas_core`]. Each machine's part is a state machine with no I/O: packets and the time go in, and
//! packets and events come out.
//!
//! A [`Server`] has the last word, and each [`Client`] predicts its own actors.
//!
//! ```
//! use std::time::Duration;
//!
//! use gas_core::{Aim, Library, Num, World};
//! use gas_net::{Client, Conditions, Network, PlayerId, Rig, Server, ServerConfig};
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
mod input;
pub mod limits;
mod lobby;
mod mailbox;
mod memory;
mod rehearsal;
mod simulation;
mod transport;
#[cfg(feature = "udp")]
pub mod udp;

pub use authority::{
    Client, ClientEvent, ClientStats, Listen, ListenEvent, Predicted, PredictionKey, Rejection, Server, ServerConfig,
    ServerEvent, Verdict,
};
pub use cue::{CueId, CueNews, CueStatus};
pub use input::InputError;
pub use lobby::{JoinRefusal, Lobby};
pub use memory::{Conditions, Direction, Network, Rig};
#[doc(hidden)]
pub use rehearsal::CueAudit;
pub use rehearsal::{Mode, PlayerView, Rehearsal, RehearsalError, Report};
pub use simulation::Simulation;
pub use transport::{BadPacket, Channel, Hub, Packet, PlayerId, Spoke};
