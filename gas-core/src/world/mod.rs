//! The simulation. Its rules are methods of [`Sim`], each in the module that owns it.

mod ability;
mod actor;
mod actors;
mod aggregate;
mod arrival;
mod attribute;
mod avatar;
mod chain;
mod clock;
mod command;
mod departure;
mod dice;
mod effect;
mod evaluate;
mod event;
mod extension;
mod formulas;
mod frame;
mod history;
mod host;
mod image;
mod obey;
mod origin;
mod preview;
pub(crate) mod replica;
mod reuse;
mod rulebook;
mod scratch;
mod script;
mod settle;
mod signal;
mod signature;
mod space;
mod step;
mod tags;
mod tape;
mod timer;
mod trace;
mod values;
mod view;

use crate::formula::Value;
use crate::handle::{AbilityId, ActorId, AnyValue, EffectId};
use crate::id::ActorIx;
use crate::library::Definitions;
use crate::limits::Limits;
use crate::num::Num;
pub use command::{Aim, Apply, Command, Spawn};
pub(crate) use evaluate::Evaluator;
pub use event::{Cause, CueMoment, Event, EventKind, Fault, FormulaId, Limit, ProjectileId, Refusal, Subject, Via};
pub use extension::{Arguments, Extensions, GameState, StepContext, TaskId, TaskView};
pub use history::{Mark, Rewound, StaleMark};
pub use host::{Mismatch, Need};
pub(crate) use image::Image;
pub use image::{Difference, Reloaded, Remedy, Repair, Save, Unloadable};
pub(crate) use origin::Origin;
pub use preview::{Preview, PreviewOptions};
pub use replica::{LocalStart, Role};
pub use rulebook::{Library, UnknownName};
pub(crate) use script::Script;
pub use signature::Birthmark;
pub(crate) use step::Flow;
pub(crate) use tape::{Cut, Take};
pub(crate) use timer::LATEST;
pub(crate) use trace::{Note, NoteNumber, Noted};
pub use view::{
    AbilityView, ActorView, Attributes, Charges, Conditions, Contribution, EffectView, Explanation, FromNum, Obstacle,
    Piece, Progress, RunView, Standing, Tooltip, Working, WorldView,
};

/// Actors and all that is happening to them, as plain data. A clone goes its own way.
#[derive(Clone)]
pub struct World {
    library: Library,
    state: State,
}

#[derive(Clone, Debug)]
pub(crate) struct State {
    pub time: Num,
    seed: u64,
    /// What the checks of actors' ids are made from. A client has this, and not the seed.
    salt: u32,
    limits: Limits,
    actors: actors::Actors,
    births: u32,
    faults: u64,
    events: Vec<Event>,
    pub script: Option<Box<Script>>,
    /// By all chains so far, with the reactions, hooks and runs that they began. Only a scenario's limit reads it.
    pub steps_taken: u64,
    /// What every draw gives, in a preview.
    fixed_roll: Option<Num>,
    /// Whether it is a server's or a client's.
    networked: bool,
    signature: signature::Signature,
    /// Set if it is a client's.
    replica: Option<Box<replica::Replica>>,
    // These are the host's own.
    host: std::sync::Arc<host::Host>,
    avatars: avatar::Avatars,
    subscriptions: Option<Box<event::Subscriptions>>,
    pub trace: trace::Trace,
    // The rest follows from the actors.
    projectiles: u32,
    /// Actors that are gone but still kept.
    departed: usize,
    departed_worth_a_search: usize,
    /// Actors whose queued press any change at all might let start.
    stuck_presses: Vec<ActorIx>,
    timers: timer::Wheel,
    space: space::SpaceIndex,
    scratch: scratch::Scratch,
    history: history::History,
    checksums: image::Checksums,
    deck: tape::Deck,
}

/// A world at work: its state beside its definitions, so that the rules can hold on to one while changing the other.
pub(crate) struct Sim<'a> {
    pub lib: &'a Definitions,
    pub w: &'a mut State,
}

impl Sim<'_> {
    #[inline(always)]
    fn view(&self) -> WorldView<'_> {
        WorldView { lib: self.lib, w: self.w }
    }
}

impl World {
    /// An empty world at time 0. All chance in it follows from `seed`.
    ///
    /// # Errors
    /// If the library [does not fit](Library::check) the game's code.
    pub fn new(library: &Library, seed: u64) -> Result<Self, Mismatch> {
        Self::with_limits(library, seed, Limits::default())
    }

    /// As [`World::new`], with other limits.
    ///
    /// # Errors
    /// If the library does not fit the game's code.
    pub fn with_limits(library: &Library, seed: u64, limits: Limits) -> Result<Self, Mismatch> {
        library.check().map(|()| Self::unchecked(library, seed, limits))
    }

    pub(crate) fn unchecked(library: &Library, seed: u64, limits: Limits) -> Self {
        Self { library: library.clone(), state: State::new(library, seed, limits.capped()) }
    }

    /// What the host has set up on a world, apart from its state, carries over to one that takes its place.
    pub(crate) fn take_over_from(&mut self, other: &Self) {
        self.state.subscriptions.clone_from(&other.state.subscriptions);
        self.state.avatars.clone_from(&other.state.avatars);
    }

    #[inline]
    pub(crate) fn sim(&mut self) -> Sim<'_> {
        Sim { lib: &self.library.0, w: &mut self.state }
    }

    pub(crate) fn export(&self, value: Value) -> AnyValue {
        self.state.export(&self.library.0, value)
    }

    /// The library that it plays by.
    pub fn library(&self) -> &Library {
        &self.library
    }

    /// Seconds since it was made.
    #[inline]
    pub fn time(&self) -> Num {
        self.state.time
    }

    /// Carries out any command, with all that it causes. A spawn returns its actor, and so does a load.
    ///
    /// # Errors
    /// If it is refused.
    pub fn execute(&mut self, command: &Command) -> Result<Option<ActorId>, Refusal> {
        if let Command::AdvanceTo { time } = *command {
            self.advance_to(time);
            return Ok(None);
        }
        self.note(|| command.clone());
        if self.state.trace.is_on() {
            self.state.trace_command(command);
        }
        let result = self.sim().obey(command);
        self.state.trace.at = None;
        result
    }

    /// Moves time on by `seconds`. Results do not depend on how time is cut into steps.
    #[inline]
    pub fn advance(&mut self, seconds: Num) {
        self.advance_to(self.time() + seconds);
    }

    /// Moves time on to `time`; see [`Num::tick_end`] for fixed steps. A time in the past changes nothing.
    #[inline]
    pub fn advance_to(&mut self, time: Num) {
        if self.state.deck.is_running() { self.advance_on_tape(time) } else { self.sim().obey_advance(time) }
    }

    /// Makes an actor, from an [`ArchetypeId`](crate::ArchetypeId) or a [`Spawn`].
    ///
    /// # Errors
    /// If the world is full, or the spawn does not fit the library.
    pub fn spawn(&mut self, spawn: impl Into<Spawn>) -> Result<ActorId, Refusal> {
        self.execute(&Command::Spawn(spawn.into()))?.ok_or(Refusal::NoSuchActor)
    }

    /// See [`Command::Despawn`].
    ///
    /// # Errors
    /// If there is no such actor.
    pub fn despawn(&mut self, actor: ActorId) -> Result<(), Refusal> {
        self.execute(&Command::Despawn { actor }).map(drop)
    }

    /// See [`Command::Press`]. `aim` is an actor, a [`Point`](crate::Point) or [`Aim::NONE`].
    ///
    /// # Errors
    /// The first reason that the ability cannot start. It may have been queued all the same.
    pub fn press(&mut self, by: ActorId, ability: AbilityId, aim: impl Into<Aim>) -> Result<(), Refusal> {
        self.execute(&Command::Press { by, ability, aim: aim.into() }).map(drop)
    }

    /// See [`Command::Release`].
    ///
    /// # Errors
    /// If there is no such actor.
    pub fn release(&mut self, by: ActorId, ability: AbilityId) -> Result<(), Refusal> {
        self.execute(&Command::Release { by, ability }).map(drop)
    }

    /// Has `source` apply an effect, an [`EffectId`] or an [`Apply`], to `on`.
    ///
    /// # Errors
    /// The first reason that the effect is refused.
    pub fn apply(&mut self, source: ActorId, effect: impl Into<Apply>, on: ActorId) -> Result<(), Refusal> {
        self.apply_command(source, &effect.into(), on)
    }

    /// What [`Command::Apply`] does, without building one. Not generic, so that it is compiled once.
    fn apply_command(&mut self, source: ActorId, effect: &Apply, on: ActorId) -> Result<(), Refusal> {
        self.note(|| Command::Apply { source, effect: effect.clone(), on });
        match self.sim().obey_unnoticed_apply(source, effect, on) {
            Some(()) => Ok(()),
            None => self.apply_in_a_chain(source, effect, on),
        }
    }

    /// Kept apart, so that the shortcut has little to set up.
    #[inline(never)]
    fn apply_in_a_chain(&mut self, source: ActorId, effect: &Apply, on: ActorId) -> Result<(), Refusal> {
        // Copying the whole result would wait for its first byte to reach the cache.
        self.sim().command(|sim| sim.obey_apply(source, effect, on, Origin::default()))?;
        Ok(())
    }

    /// Removes each instance of an effect.
    ///
    /// # Errors
    /// If there is no such actor.
    pub fn remove(&mut self, on: ActorId, effect: EffectId) -> Result<(), Refusal> {
        self.note(|| Command::Remove { on, effect });
        self.sim().command(|sim| sim.obey_remove(on, effect, Origin::default()))?;
        Ok(())
    }

    /// Takes the events since the last drain, in order.
    #[inline]
    pub fn drain_events(&mut self) -> impl ExactSizeIterator<Item = Event> + '_ {
        self.state.history.events_drained += self.state.events.len() as u64;
        self.state.events.drain(..)
    }
}

impl State {
    fn new(library: &Library, seed: u64, limits: Limits) -> Self {
        let nobody = actor::Actor { dice: dice::stream(seed, ActorIx::NOBODY), ..actor::Actor::blank(ActorIx::NOBODY) };
        Self {
            time: Num::ZERO,
            seed,
            limits,
            actors: actors::Actors::new(nobody),
            births: 0,
            faults: 0,
            events: Vec::new(),
            script: None,
            steps_taken: 0,
            fixed_roll: None,
            salt: origin::salt_of(seed),
            networked: false,
            signature: signature::Signature::default(),
            replica: None,
            host: library.1.clone(),
            avatars: avatar::Avatars::default(),
            subscriptions: None,
            trace: trace::Trace::default(),
            projectiles: 0,
            departed: 0,
            departed_worth_a_search: departure::FEW_DEPARTED,
            stuck_presses: Vec::new(),
            timers: timer::Wheel::default(),
            space: space::SpaceIndex::default(),
            scratch: scratch::Scratch::default(),
            history: history::History::default(),
            checksums: image::Checksums::default(),
            deck: tape::Deck::default(),
        }
    }

    /// Nothing is due before this.
    pub fn quiet_until(&self) -> Num {
        self.timers.earliest()
    }
}

impl std::fmt::Debug for World {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("World")
            .field("time", &self.time())
            .field("actors", &self.actors().count())
            .finish_non_exhaustive()
    }
}
