//! The simulation. Its rules are methods of [`Sim`], each in the module that owns it.

mod ability;
mod actor;
mod actors;
mod aggregate;
mod arrival;
mod attribute;
mod avatar;
mod chain;
mod command;
mod departure;
mod dice;
mod dirty;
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
mod subscription;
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
pub(crate) use origin::Origin;

use crate::limits::Limits;
use crate::num::Num;
pub use command::{Aim, Apply, Command, Spawn};
pub(crate) use evaluate::Evaluator;
pub use event::{Cause, CueMoment, Event, EventKind, Fault, FormulaId, Limit, ProjectileId, Refusal, Via};
pub use extension::{Arguments, Extensions, GameState, StepContext, TaskId, TaskView};
pub use history::{Mark, Rewound, StaleMark};
pub use host::{Mismatch, Need};
pub(crate) use image::Image;
pub use image::{Difference, Reloaded, Remedy, Repair, Save, Unloadable};
pub use preview::{Preview, PreviewOptions};
pub use replica::{LocalStart, Role};
pub use rulebook::{Library, UnknownName};
pub(crate) use script::Script;
pub use signature::Birthmark;
pub(crate) use step::Flow;
pub use subscription::Subject;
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
    subscriptions: Option<Box<subscription::Subscriptions>>,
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

    /// The event is made in its place, and vetted there, since copying one costs as much as making it.
    #[inline(always)]
    fn emit(&mut self, actor: ActorIx, cause: Origin, kind: EventKind) {
        // What might need dropping is made on the stack and copied, which stalls. The placeholder holds nothing.
        let (kind, place) = (std::mem::ManuallyDrop::new(kind), self.add_event(actor, cause));
        std::mem::forget(std::mem::replace(place, std::mem::ManuallyDrop::into_inner(kind)));
        self.vet_event(actor, cause);
    }

    /// As [`Self::emit`], with no call, for the few events that are most of a world's.
    #[inline(always)]
    fn emit_in_place(
        &mut self,
        actor: ActorIx,
        cause: Origin,
        heading: (ActorId, Cause),
        kind: impl Fn() -> EventKind,
    ) {
        let time = self.w.time;
        self.w.events.extend((0..1).map(|_| Event { time, actor: heading.0, cause: heading.1, kind: kind() }));
        self.vet_event(actor, cause);
    }

    /// An event's actor and cause, as a host knows them.
    #[inline(always)]
    fn heading_of(&self, actor: ActorIx, cause: Origin) -> (ActorId, Cause) {
        let cause = Cause { input: self.w.scratch.chain.input, ..self.view().cause(cause) };
        (if actor == cause.source.birth { cause.source } else { self.w.id(actor) }, cause)
    }

    /// Traces the newest event, or drops it if it is not wanted.
    #[inline(always)]
    fn vet_event(&mut self, actor: ActorIx, cause: Origin) {
        let w = &*self.w;
        if w.trace.is_on() || w.subscriptions.is_some() || w.events.len() > w.limits.undrained_events as usize {
            self.vet_newest_event(actor, cause);
        }
    }

    #[inline(never)]
    fn add_event(&mut self, actor: ActorIx, cause: Origin) -> &mut EventKind {
        let (actor, cause) = self.heading_of(actor, cause);
        let (time, events) = (self.w.time, &mut self.w.events);
        let place = events.len();
        // `push` would make it on the stack, and copy it.
        events.extend((0..1).map(|_| Event { time, actor, cause, kind: EventKind::Despawned }));
        &mut events[place].kind
    }

    #[cold]
    #[inline(never)]
    fn vet_newest_event(&mut self, actor: ActorIx, cause: Origin) {
        let Some(event) = self.w.events.pop() else { return };
        if self.w.trace.is_on() {
            self.trace_event(actor, cause, &event.kind);
        }
        match &self.w.subscriptions {
            Some(wanted) if !wanted.pass(event.actor, &event.kind) => {}
            _ if self.w.events.len() < self.w.limits.undrained_events as usize => self.w.events.push(event),
            _ => self.drop_event(cause),
        }
    }

    /// The first that is dropped leaves a fault in its place. It is not counted, since draining may not change a result.
    #[cold]
    fn drop_event(&mut self, cause: Origin) {
        let kind = EventKind::Fault(Fault::Limit(Limit::UndrainedEvents));
        if self.w.events.last().is_none_or(|last| last.kind != kind) {
            let event = Event { time: self.w.time, actor: ActorId::NOBODY, cause: self.view().cause(cause), kind };
            self.w.events.push(event);
        }
    }

    #[cold]
    fn fault(&mut self, actor: ActorIx, cause: Origin, fault: Fault) {
        self.w.faults += 1;
        self.emit(actor, cause, EventKind::Fault(fault));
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
        Self { library: library.clone(), state: State::new(library, seed, limits) }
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
