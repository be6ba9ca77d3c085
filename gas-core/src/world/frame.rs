//! Where steps and formulas stand: whose they are, and where their variables are kept.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::ability::Run;
use super::actor::Serial;
use super::effect::Instance;
use super::event::Via;
use super::origin::Origin;
use super::reuse::clone_reusing_buffers;
use super::signal::Signal;
use super::timer::NEVER;
use super::{Sim, State};
use crate::formula::Value;
use crate::geometry::Point;
use crate::id::ActorIx;
use crate::num::Num;
use crate::tag::{NO_TAGS, TagSet};

/// What is behind a change: its cause, and the tags that `event.has` tests.
#[derive(Clone, Copy)]
pub(crate) struct Blame<'t> {
    pub cause: Origin,
    pub tags: &'t TagSet,
}

impl From<Origin> for Blame<'static> {
    fn from(cause: Origin) -> Self {
        Self { cause, tags: &NO_TAGS }
    }
}

/// The variables of one run or one execution of a list of steps, and the state of its loops.
#[derive(Debug, Default)]
pub(crate) struct Locals {
    /// The first few are inline, so that a question about an ability need not allocate.
    pub values: SmallVec<[Value; 8]>,
    /// The actors that each `ForEach`, known by its `index` local, has yet to visit. The next is last.
    pub pending: Vec<(u32, ActorIx)>,
    /// Those that `once_each` skips, in order.
    pub visited: Vec<ActorIx>,
}

clone_reusing_buffers! { Locals: values, pending, visited }

impl Locals {
    pub const EMPTY: Self = Self { values: SmallVec::new_const(), pending: Vec::new(), visited: Vec::new() };

    #[inline]
    pub fn get(&self, slot: u32) -> &Value {
        self.values.get(slot as usize).unwrap_or(&Value::Nothing)
    }

    pub fn set(&mut self, slot: u32, value: Value) {
        if self.values.len() <= slot as usize {
            self.values.resize(slot as usize + 1, Value::Nothing);
        }
        self.values[slot as usize] = value;
    }

    pub fn clear(&mut self) {
        self.values.clear();
        self.pending.clear();
        self.visited.clear();
    }
}

static NO_LOCALS: Locals = Locals::EMPTY;

/// Everything that formulas can know of a run. A projectile or a move has one too, copied from where it began.
#[derive(Debug)]
pub(crate) struct Context {
    pub level: Num,
    pub began: Num,
    pub target: ActorIx,
    pub aim: Point,
    pub locals: Locals,
    pub event: Signal,
    /// Those of the ability or effect, and any added by the step that started it.
    pub tags: TagSet,
    /// On a client: it stands for one that the server keeps to itself, so nothing can be done or worked out in it.
    pub withheld: bool,
    // The rest is for a copy of an effect instance.
    pub source: ActorIx,
    pub stacks: u32,
    pub expires: Num,
    pub fraction: Num,
    pub own: SmallVec<[Value; 4]>,
}

clone_reusing_buffers! {
    Context: level, began, target, aim, locals, event, tags, withheld, source, stacks, expires, fraction, own
}

impl Default for Context {
    fn default() -> Self {
        Self {
            level: Num::ONE,
            began: Num::ZERO,
            target: ActorIx::NOBODY,
            aim: Point::ORIGIN,
            locals: Locals::EMPTY,
            event: Signal::default(),
            tags: TagSet::default(),
            withheld: false,
            source: ActorIx::NOBODY,
            stacks: 1,
            expires: NEVER,
            fraction: Num::ONE,
            own: SmallVec::new(),
        }
    }
}

impl Context {
    /// Keeps its buffers.
    pub fn clear(&mut self) {
        self.locals.clear();
        self.own.clear();
        *self =
            Self { locals: std::mem::take(&mut self.locals), own: std::mem::take(&mut self.own), ..Self::default() };
    }

    /// Each actor that it refers to.
    pub fn actors(&self) -> impl Iterator<Item = ActorIx> {
        let pending = self.locals.pending.iter().map(|entry| entry.1);
        let named = [self.target, self.source, self.event.cause.source, self.event.target];
        actors_in(&self.locals.values).chain(actors_in(&self.own)).chain(pending).chain(named)
    }
}

pub(crate) fn actors_in(values: &[Value]) -> impl Iterator<Item = ActorIx> {
    values.iter().filter_map(|value| if let Value::Actor(actor) = value { Some(*actor) } else { None })
}

#[derive(Clone, Copy)]
pub(crate) enum Home<'f> {
    /// An attribute or an attribute set.
    Actor,
    /// The actor's instance with this serial, which may have ended.
    Effect(Serial),
    /// The actor's run with this serial, which may have ended.
    Run(Serial),
    /// The innermost projectile that is landing.
    Projectile(usize),
    Script,
    // The rest can only be read.
    Instance(&'f Instance),
    Context(&'f Context),
    /// An ability that is not running.
    Level(Num),
}

#[derive(Clone, Copy)]
pub(crate) struct Frame<'f> {
    /// `self`.
    pub actor: ActorIx,
    pub home: Home<'f>,
    pub cause: Origin,
    /// The `it` of a filter.
    pub candidate: ActorIx,
    /// Where in the scratch its locals are, if its home has none.
    pub locals: Option<u32>,
    /// Where in the scratch the signal that it reacts to is.
    pub signal: Option<u32>,
    pub fraction: Num,
}

impl<'f> Frame<'f> {
    #[inline]
    pub fn new(actor: ActorIx, home: Home<'f>, cause: Origin) -> Self {
        Self { actor, home, cause, candidate: ActorIx::NOBODY, locals: None, signal: None, fraction: Num::ONE }
    }

    /// Where the formulas of an actor's attributes stand.
    #[inline]
    pub fn own(actor: ActorIx) -> Self {
        Self::new(actor, Home::Actor, Origin::new(actor, Via::Archetype))
    }

    pub fn testing(&self, candidate: ActorIx) -> Self {
        Self { candidate, ..*self }
    }
}

impl State {
    /// An instance that is on its actor, or that has ended while steps of it are still being executed.
    #[inline]
    pub fn instance(&self, actor: ActorIx, serial: Serial) -> Option<&Instance> {
        let ended = || self.scratch.ended_effects.iter().rfind(|entry| entry.0 == actor && entry.1.serial == serial);
        self.actors[actor].effect(serial).or_else(|| ended().map(|entry| &entry.1))
    }

    pub fn instance_mut(&mut self, actor: ActorIx, serial: Serial) -> Option<&mut Instance> {
        let mut ended = self.scratch.ended_effects.iter_mut();
        let ended = || ended.rfind(|entry| entry.0 == actor && entry.1.serial == serial).map(|entry| &mut entry.1);
        self.actors.edit(actor).effect_mut(serial).or_else(ended)
    }

    /// As [`Self::instance`], for a run.
    pub fn run(&self, actor: ActorIx, serial: Serial) -> Option<&Run> {
        let ended = || self.scratch.ended_runs.iter().rfind(|entry| entry.0 == actor && entry.1.serial == serial);
        self.actors[actor].run(serial).or_else(|| ended().map(|entry| &*entry.1))
    }

    pub fn run_mut(&mut self, actor: ActorIx, serial: Serial) -> Option<&mut Run> {
        let mut ended = self.scratch.ended_runs.iter_mut();
        let ended = || ended.rfind(|entry| entry.0 == actor && entry.1.serial == serial).map(|entry| &mut *entry.1);
        self.actors.edit(actor).run_mut(serial).or_else(ended)
    }

    #[inline]
    pub fn instance_of<'s>(&'s self, frame: &Frame<'s>) -> Option<&'s Instance> {
        match frame.home {
            Home::Effect(serial) => self.instance(frame.actor, serial),
            Home::Instance(instance) => Some(instance),
            _ => None,
        }
    }

    #[inline]
    pub fn context_of<'s>(&'s self, frame: &Frame<'s>) -> Option<&'s Context> {
        match frame.home {
            Home::Run(serial) => self.run(frame.actor, serial).map(|run| &run.context),
            Home::Projectile(index) => Some(&self.scratch.landing[index].context),
            Home::Script => self.script.as_ref().map(|script| &script.context),
            Home::Context(context) => Some(context),
            _ => None,
        }
    }

    pub fn context_mut(&mut self, frame: &Frame<'_>) -> Option<&mut Context> {
        match frame.home {
            Home::Run(serial) => self.run_mut(frame.actor, serial).map(|run| &mut run.context),
            Home::Projectile(index) => Some(&mut self.scratch.landing[index].context),
            Home::Script => self.script.as_mut().map(|script| &mut script.context),
            _ => None,
        }
    }

    #[inline]
    pub fn locals_of<'s>(&'s self, frame: &Frame<'s>) -> &'s Locals {
        match frame.locals {
            Some(index) => &self.scratch.locals[index as usize],
            None => self.context_of(frame).map_or(&NO_LOCALS, |context| &context.locals),
        }
    }

    pub fn locals_mut(&mut self, frame: &Frame<'_>) -> &mut Locals {
        match frame.locals {
            Some(index) => &mut self.scratch.locals[index as usize],
            None => &mut self.context_mut(frame).expect("steps are executed with locals or a context").locals,
        }
    }

    #[inline]
    pub fn event_of<'s>(&'s self, frame: &Frame<'s>) -> Option<&'s Signal> {
        match frame.signal {
            Some(index) => Some(&self.scratch.signals[index as usize]),
            None => self.context_of(frame).map(|context| &context.event),
        }
    }

    /// Copies what `frame` knows into `copy`, reusing its buffers.
    pub fn capture(&self, frame: &Frame<'_>, tags: &TagSet, copy: &mut Context) {
        copy.clear();
        copy.locals.values.extend_from_slice(&self.locals_of(frame).values);
        copy.locals.visited.extend_from_slice(&self.locals_of(frame).visited);
        copy.event = self.event_of(frame).cloned().unwrap_or_default();
        (copy.tags, copy.fraction) = (tags.clone(), frame.fraction);
        if let Some(instance) = self.instance_of(frame) {
            copy.own.extend_from_slice(instance.variables());
            (copy.level, copy.began, copy.source) = (instance.level, instance.began, instance.source);
            (copy.stacks, copy.expires) = (instance.stacks, instance.expires);
        } else if let Some(context) = self.context_of(frame) {
            copy.own.extend_from_slice(&context.own);
            (copy.level, copy.began, copy.source) = (context.level, context.began, context.source);
            (copy.stacks, copy.expires, copy.fraction) = (context.stacks, context.expires, context.fraction);
            (copy.target, copy.aim) = (context.target, context.aim);
        }
    }
}

impl<'a> Sim<'a> {
    /// The tags of the effect or ability in which a step stands.
    pub fn tags_of(&self, frame: &Frame<'_>) -> Cow<'a, TagSet> {
        match (self.w.instance_of(frame), self.w.context_of(frame)) {
            (Some(instance), _) => instance.tags(self.lib),
            (_, Some(context)) => Cow::Owned(context.tags.clone()),
            _ => Cow::Borrowed(&NO_TAGS),
        }
    }

    /// Does `work` with an instance or run kept readable, even if it ends meanwhile.
    #[inline]
    pub fn keeping<T>(&mut self, actor: ActorIx, serial: Serial, work: impl FnOnce(&mut Self) -> T) -> T {
        self.w.scratch.kept.push((actor, serial));
        let result = work(self);
        let scratch = &mut self.w.scratch;
        scratch.kept.pop();
        if !(scratch.ended_effects.is_empty() && scratch.ended_runs.is_empty()) {
            scratch.discard_unless_kept(actor, serial);
        }
        result
    }
}
