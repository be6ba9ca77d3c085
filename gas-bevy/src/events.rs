//! What the plugin tells a game. Each is triggered for observers and also written as a message.

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use gas_core::{AbilityId, AttributeId, Cause, CueMoment, Library, Num, Reloaded, TagId};
use gas_net::{CueId, PlayerEvent, RefereeEvent, Rejection};

/// Something to show or play. Online, a one-off comes once however often it is predicted.
#[derive(EntityEvent, Message, Clone, Debug)]
#[non_exhaustive]
pub struct Cue {
    /// Whom it is on.
    pub entity: Entity,
    /// Which cue.
    pub tag: TagId,
    /// When in its life this is. A lasting cue comes once for each effect that shows it.
    pub moment: CueMoment,
    /// The `amount` of a `Cue` step.
    pub amount: Num,
    /// The `at` of a `Cue` step.
    pub at: Option<Vec3>,
    /// The way that a `Guide` step shows.
    pub path: Vec<Vec3>,
    /// The entity of the actor that caused it.
    pub source: Option<Entity>,
    /// The ability and effect behind it.
    pub cause: Cause,
    /// Online, what a [`CueCancelled`] would name this one-off by.
    pub id: Option<CueId>,
}

/// A predicted [`Cue`] did not happen. Stop it if it still shows.
#[derive(Event, Message, Clone, Copy, Debug)]
pub struct CueCancelled(pub CueId);

/// An attribute's current value moved.
#[derive(EntityEvent, Message, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct AttributeChanged {
    /// Whose.
    pub entity: Entity,
    /// Which.
    pub attribute: AttributeId,
    /// What it was.
    pub old: Num,
    /// What it is.
    pub new: Num,
}

/// An actor has gained a tag that it lacked, or lost its last of one. Parents are told of too.
#[derive(EntityEvent, Message, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct TagChanged {
    /// Whose.
    pub entity: Entity,
    /// Which.
    pub tag: TagId,
    /// Whether it has it now.
    pub has: bool,
}

/// A press or a stop came to nothing. On a player's machine this is the hub's verdict, a round trip later.
#[derive(EntityEvent, Message, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Refused {
    /// Whose.
    pub entity: Entity,
    /// Of what.
    pub ability: AbilityId,
    /// Why.
    pub rejection: Rejection,
}

/// Any event of the world. A player's machine has only [net changes](PlayerEvent::World) and cues.
#[derive(Event, Message, Clone, Debug)]
#[non_exhaustive]
pub struct WorldEvent {
    /// That of the event's actor, if it has one.
    pub entity: Option<Entity>,
    /// What happened.
    pub event: gas_core::Event,
}

/// An event of this machine's server or relay. The world's own come this way only if its host also plays.
#[derive(Event, Message, Clone, Debug)]
pub struct RefereeNews(pub RefereeEvent);

/// An event of this machine's client or peer, other than those that become a [`WorldEvent`].
#[derive(Event, Message, Clone, Debug)]
pub struct PlayerNews(pub PlayerEvent);

/// A player's connection has ended, or could not be made. See [`Session::reconnect`](crate::Session::reconnect).
#[derive(Event, Message, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Disconnected;

/// The assets have loaded, for the first time or after an edit. On a client that may be the server's edit.
#[derive(Event, Message, Clone, Debug)]
#[non_exhaustive]
pub struct LibraryLoaded {
    /// What they compile to.
    pub library: Library,
    /// What that did to the running world, if one took it.
    pub reloaded: Option<Reloaded>,
}

/// The assets have mistakes or do not fit the game, or its session could not start. Whatever was running runs on.
#[derive(Event, Message, Clone, Debug)]
#[non_exhaustive]
pub struct LibraryFailed {
    /// What is wrong, with each mistake's place. The plugin has logged it.
    pub message: String,
}

impl LibraryFailed {
    /// For a game that finds faults of its own in the assets, and shows them in the same way.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into() }
    }
}

pub(crate) fn register(app: &mut App) {
    app.add_message::<Cue>()
        .add_message::<CueCancelled>()
        .add_message::<AttributeChanged>()
        .add_message::<TagChanged>()
        .add_message::<Refused>()
        .add_message::<WorldEvent>()
        .add_message::<RefereeNews>()
        .add_message::<PlayerNews>()
        .add_message::<Disconnected>()
        .add_message::<LibraryLoaded>()
        .add_message::<LibraryFailed>();
}

pub(crate) fn announce<E: Message + Clone + for<'t> Event<Trigger<'t>: Default>>(ecs: &mut World, event: E) {
    ecs.write_message(event.clone());
    ecs.trigger(event);
    ecs.flush();
}
