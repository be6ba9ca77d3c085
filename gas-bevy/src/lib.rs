//! A [Bevy](https://bevy.org) plugin for [`gas_core`] and [`gas_net`].
//!
//! [`GasPlugin`] loads a library through the asset server and starts a [`Session`]. An entity gets an actor from
//! [`NewActor`], systems read and command it through [`Gas`], and what happens comes back to observers and as messages.
//! `docs/bevy.md` in the repository is its manual.

#![deny(missing_docs)]

mod components;
mod debug;
mod deliver;
mod events;
mod library;
mod listing;
mod machine;
mod mirror;
#[cfg(feature = "overlay")]
mod overlay;
mod param;
mod plugin;
mod session;
mod space;
mod ties;

pub use components::{Actor, Controlled, ControlledBy, KeepActor, KeepEntity, NewActor, Projectile};
pub use events::{
    AttributeChanged, Cue, CueCancelled, Disconnected, LibraryFailed, LibraryLoaded, PlayerNews, RefereeNews, Refused,
    TagChanged, WorldEvent,
};
pub use library::LoadedLibrary;
pub use mirror::MirrorPlugin;
#[cfg(feature = "overlay")]
pub use overlay::{Overlay, OverlayPlugin};
pub use param::{Gas, Target};
pub use plugin::{GasPlugin, GasSystems};
pub use session::{CommandError, Session};
pub use space::{Axes, Space};

#[cfg(all(doctest, feature = "udp"))]
#[doc = include_str!("../../docs/bevy.md")]
struct Manual;
