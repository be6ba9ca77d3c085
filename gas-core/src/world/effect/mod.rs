//! Effects: an instance as data, and what can be asked about an actor's.

mod activity;
mod admit;
mod apply;
mod bare;
mod end;
mod period;
mod roll;

use std::borrow::Cow;

use smallvec::SmallVec;

use super::actor::{Actor, Serial};
use super::event::Via;
use super::frame::{Frame, Home, actors_in};
use super::origin::Origin;
use super::reuse::clone_reusing_buffers;
use super::scratch::Pool;
use super::step::Tie;
use super::timer::NEVER;
use crate::formula::Value;
use crate::id::{AbilityIx, ActorIx, EffectIx, TagIx};
use crate::library::{Definitions, Expiry};
use crate::num::Num;
use crate::tag::TagSet;
pub(crate) use apply::{Application, Means};
pub(crate) use roll::{Heading, Roll};

#[derive(Debug)]
pub(crate) struct Instance {
    pub serial: Serial,
    pub effect: EffectIx,
    pub source: ActorIx,
    /// The ability that applied it, directly or by way of other effects.
    pub ability: Option<AbilityIx>,
    pub stacks: u32,
    /// The input behind its newest application.
    pub input: u32,
    /// Not suspended.
    pub active: bool,
    /// Whether it was active when its cues were last brought up to date; `None` before its first.
    pub shown: Option<bool>,
    /// It has become active again, and its period and aura have yet to follow.
    pub resumed: bool,
    /// Its `remove_if` has come true and is about to act.
    pub doomed: bool,
    pub level: Num,
    pub began: Num,
    pub expires: Num,
    /// That of the newest application.
    pub duration: Num,
    pub next_tick: Num,
    /// The length of the period that ends at `next_tick`.
    pub period: Num,
    pub extra: Option<Box<Extra>>,
}

clone_reusing_buffers! {
    Instance: serial, effect, source, ability, stacks, input, active, shown, resumed, doomed, level, began, expires,
    duration, next_tick, period, extra
}

/// The parts that a plain buff does without.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Extra {
    pub variables: Vec<Value>,
    /// Added to the definition's, with ancestors.
    pub tags: TagSet,
    pub ties: Vec<Tie>,
    /// When each reaction that has fired may fire again.
    pub resting: Vec<(usize, Num)>,
    /// The instances that its aura keeps, by actor.
    pub members: Vec<(ActorIx, Serial)>,
    pub aura_due: Num,
    /// How long its aura's instances stay.
    pub linger: Num,
    /// When it goes, if an aura has let go of it.
    pub lingers_until: Num,
}

clone_reusing_buffers! { Extra: variables, tags, ties, resting, members, aura_due, linger, lingers_until }

impl Extra {
    /// What an instance without one has.
    pub fn none() -> &'static Self {
        static NONE: Extra = Extra {
            variables: Vec::new(),
            tags: TagSet::EMPTY,
            ties: Vec::new(),
            resting: Vec::new(),
            members: Vec::new(),
            aura_due: NEVER,
            linger: Num::ZERO,
            lingers_until: NEVER,
        };
        &NONE
    }
}

pub(crate) fn time_left(expires: Num, now: Num) -> Option<Num> {
    (expires != NEVER).then(|| (expires - now).max(Num::ZERO))
}

impl Instance {
    #[inline]
    pub fn new(effect: EffectIx, cause: Origin, level: Num, stacks: u32, now: Num) -> Self {
        Self {
            serial: 0,
            effect,
            source: cause.source,
            ability: cause.ability,
            stacks,
            input: 0,
            active: false,
            shown: None,
            resumed: false,
            doomed: false,
            level,
            began: now,
            expires: NEVER,
            duration: NEVER,
            next_tick: NEVER,
            period: Num::ONE,
            extra: None,
        }
    }

    pub fn extra_mut(&mut self, pool: &mut Pool<Extra>) -> &mut Extra {
        self.extra.get_or_insert_with(|| {
            let mut extra = pool.take();
            extra.variables.clear();
            extra.ties.clear();
            extra.resting.clear();
            extra.members.clear();
            (extra.tags, extra.linger) = (TagSet::default(), Num::ZERO);
            (extra.aura_due, extra.lingers_until) = (NEVER, NEVER);
            extra
        })
    }

    pub fn variables(&self) -> &[Value] {
        self.extra.as_ref().map_or(&[], |extra| &extra.variables)
    }

    /// Its variables as the `with` of a fresh application.
    pub fn variables_to_pass_on(&self) -> SmallVec<[(u32, Value); 4]> {
        (0..).zip(self.variables().iter().copied()).collect()
    }

    /// Each actor that it refers to.
    pub fn actors(&self) -> impl Iterator<Item = ActorIx> {
        actors_in(self.variables()).chain([self.source])
    }

    #[inline]
    pub fn cause(&self, via: Via) -> Origin {
        Origin { source: self.source, ability: self.ability, effect: Some(self.effect), set: None, via }
    }

    /// For an instance that is on `holder`.
    #[inline]
    pub fn frame(&self, holder: ActorIx, via: Via) -> Frame<'static> {
        Frame::new(holder, Home::Effect(self.serial), self.cause(via))
    }

    /// For an instance that is not on an actor.
    #[inline]
    pub fn loose_frame(&self, holder: ActorIx, via: Via) -> Frame<'_> {
        Frame::new(holder, Home::Instance(self), self.cause(via))
    }

    #[inline]
    fn added_tags(&self) -> Option<&TagSet> {
        self.extra.as_ref().map(|extra| &extra.tags).filter(|tags| !tags.is_empty())
    }

    #[inline]
    fn with_added<'l>(&self, tags: &'l TagSet) -> Cow<'l, TagSet> {
        self.added_tags().map_or(Cow::Borrowed(tags), |added| Cow::Owned(tags.with(added)))
    }

    /// What it is.
    #[inline]
    pub fn tags<'l>(&self, lib: &'l Definitions) -> Cow<'l, TagSet> {
        self.with_added(&lib.effects[self.effect].tags)
    }

    /// What it is and what it grants.
    pub fn matched_by<'l>(&self, lib: &'l Definitions) -> Cow<'l, TagSet> {
        self.with_added(&lib.effects[self.effect].matched_by)
    }

    pub fn is(&self, lib: &Definitions, tag: TagIx) -> bool {
        lib.effects[self.effect].matched_by.contains(tag) || self.added_tags().is_some_and(|tags| tags.contains(tag))
    }

    pub fn matches(&self, lib: &Definitions, filter: &TagSet) -> bool {
        let added = || self.added_tags().is_some_and(|tags| tags.intersects(filter));
        lib.effects[self.effect].matched_by.intersects(filter) || added()
    }

    /// Seconds until time alone brings it down to `stacks`; `None` if it never will.
    pub fn time_until_stacks(&self, lib: &Definitions, stacks: u32, now: Num) -> Option<Num> {
        let left = time_left(self.expires, now)?;
        match lib.effects[self.effect].stacking.as_ref().map_or(Expiry::All, |stacking| stacking.expiry) {
            Expiry::All => Some(left),
            Expiry::One => Some(left + self.duration * Num::from_count(self.stacks.saturating_sub(stacks + 1))),
            Expiry::Renew => None,
        }
    }
}

impl Actor {
    pub fn instances(&self, effect: EffectIx, source: Option<ActorIx>) -> impl Iterator<Item = &Instance> {
        self.under(Heading::Is(effect))
            .filter(move |it| it.effect == effect && source.is_none_or(|source| it.source == source))
    }

    pub fn stacks(&self, effect: EffectIx, source: Option<ActorIx>) -> u64 {
        self.instances(effect, source).map(|instance| u64::from(instance.stacks)).sum()
    }

    /// The longest; 0 if there is none or they are infinite.
    pub fn remaining(&self, effect: EffectIx, source: Option<ActorIx>, now: Num) -> Num {
        let now = self.clock(now);
        self.instances(effect, source).filter_map(|instance| time_left(instance.expires, now)).max().unwrap_or_default()
    }
}
