//! Signals, and the order in which listeners hear them.

use smallvec::SmallVec;

use super::Sim;
use super::ability::Ticket;
use super::actor::{Presence, Serial};
use super::event::{EventKind, Via};
use super::frame::{Blame, Frame, Home};
use super::origin::Origin;
use crate::geometry::Point;
use crate::id::{AbilityIx, ActorIx, SetIx, TagIx};
use crate::library::{Definitions, Interests, Reaction, SignalKind, When};
use crate::num::Num;
use crate::tag::TagSet;

/// What `event` reads.
#[derive(Clone, Debug)]
pub(crate) struct Signal {
    pub when: When,
    pub cause: Origin,
    pub target: ActorIx,
    pub tags: TagSet,
    pub amount: Num,
    pub raw: Num,
    pub applied: Num,
    pub old: Num,
    pub new: Num,
    /// Only for a timed effect on its way.
    pub duration: Option<Num>,
    pub aim: Point,
    pub refused_by: Option<Origin>,
    /// Whether the effect that it tells of has been redirected, which can happen only once.
    pub redirected: bool,
    /// Where it goes instead, from the source of `refused_by`.
    pub redirect_to: ActorIx,
    /// While it is being raised, the change that it tells of, which a later one can overtake.
    pub change: Option<u32>,
}

impl Default for Signal {
    fn default() -> Self {
        Self::new(When::default(), ActorIx::NOBODY, Origin::default().into())
    }
}

impl Signal {
    #[inline]
    pub fn new(when: When, target: ActorIx, blame: Blame<'_>) -> Self {
        Self {
            when,
            target,
            cause: blame.cause,
            tags: blame.tags.clone(),
            amount: Num::ZERO,
            raw: Num::ZERO,
            applied: Num::ZERO,
            old: Num::ZERO,
            new: Num::ZERO,
            duration: None,
            aim: Point::ORIGIN,
            refused_by: None,
            redirected: false,
            redirect_to: ActorIx::NOBODY,
            change: None,
        }
    }

    #[inline]
    pub fn matches(&self, lib: &Definitions, wanted: When) -> bool {
        wanted.kind == self.when.kind
            && match wanted.kind {
                SignalKind::Event => lib.tags[self.when.tag()].lineage.contains(wanted.tag()),
                kind if kind >= SignalKind::TagRemoved => wanted == self.when,
                _ => self.tags.contains(wanted.tag()),
            }
    }

    /// The actor of the signal that is not `listener`, if there is one.
    pub fn other_than(&self, listener: ActorIx) -> ActorIx {
        if self.cause.source == listener { self.target } else { self.cause.source }
    }
}

/// They sort in the order in which they hear, among equal priorities. Each `usize` is a place in a list.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Listener {
    Set(usize, SetIx, usize),
    Effect(Serial, usize),
    Run(Serial, Ticket),
    Trigger(Serial, AbilityIx),
}

type Listeners = SmallVec<[(Num, Listener); 8]>;

impl<'a> Sim<'a> {
    /// False only if `actor` certainly has no listener for this.
    #[inline]
    pub fn listens(&self, actor: ActorIx, when: When) -> bool {
        self.has_interest(actor, when.interest())
    }

    #[inline(always)]
    pub fn has_interest(&self, actor: ActorIx, interests: Interests) -> bool {
        self.lib.interests.overlaps(interests) && self.w.actors[actor].interests.overlaps(interests)
    }

    /// Lets `actor`'s listeners hear `signal`, which they may change.
    pub fn raise(&mut self, actor: ActorIx, signal: &mut Signal) {
        let hearer = &self.w.actors[actor];
        // A proxy's local runs and grants can leave it with interests.
        let deaf = matches!(hearer.presence, Presence::Arriving | Presence::Gone) || hearer.sight.is_proxy();
        // A cut chain takes no more steps, but a `TagPresent` run must still go with its tag.
        let cut = self.w.scratch.chain.cut && signal.when.kind != SignalKind::TagRemoved;
        if deaf || signal.refused_by.is_some() || cut || !self.listens(actor, signal.when) {
            return;
        }
        let mut listeners = Listeners::new();
        let reactions = self.find_listeners(actor, signal, &mut listeners);
        if listeners.is_empty() {
            return;
        }
        let index = self.w.scratch.signals.len();
        self.w.scratch.signals.push(signal.clone());
        if reactions > 1 {
            for (priority, listener) in &mut listeners[..reactions] {
                if let Some((reaction, frame)) = self.reaction_of(actor, *listener, index) {
                    *priority = self.maybe_number(&frame, reaction.priority).unwrap_or_default();
                }
            }
            listeners[..reactions]
                .sort_unstable_by_key(|&(priority, listener)| (std::cmp::Reverse(priority), listener));
        }
        for &(_, listener) in &listeners {
            let scratch = &self.w.scratch;
            let heard = &scratch.signals[index];
            let overtaken = heard.change.is_some_and(|change| scratch.unsettled.is_overtaken(change));
            if overtaken || heard.refused_by.is_some() || !self.w.actors[actor].exists() {
                break;
            }
            match listener {
                Listener::Trigger(serial, ability) => self.trigger(actor, serial, ability, index),
                _ if scratch.chain.cut => {}
                Listener::Set(..) | Listener::Effect(..) => self.react(actor, listener, index),
                Listener::Run(serial, ticket) => self.wake_on_signal(actor, serial, ticket, index),
            }
        }
        *signal = self.w.scratch.signals.pop().expect("it was pushed above");
    }

    /// Returns how many of them, at the front, are reactions.
    fn find_listeners(&self, id: ActorIx, signal: &Signal, found: &mut Listeners) -> usize {
        let (lib, actor, interest) = (self.lib, &self.w.actors[id], signal.when.interest());
        let mut add = |listener| found.push((Num::ZERO, listener));
        let matching = |reactions: &'a [Reaction]| {
            (0..reactions.len()).filter(move |&nth| signal.matches(lib, reactions[nth].when))
        };
        let layout = &lib.layouts[actor.layout];
        if layout.interests.overlaps(interest) {
            for (place, &set) in layout.sets.iter().enumerate() {
                matching(&lib.sets[set].reactions).for_each(|nth| add(Listener::Set(place, set, nth)));
            }
        }
        for instance in actor.listening_effects() {
            let effect = &lib.effects[instance.effect];
            if effect.interests.overlaps(interest) {
                matching(&effect.reactions).for_each(|nth| add(Listener::Effect(instance.serial, nth)));
            }
        }
        let reactions = found.len();
        if signal.when.kind.comes_before() {
            return reactions;
        }
        for run in actor.more().runs.iter().filter(|run| lib.abilities[run.ability].run_interests.overlaps(interest)) {
            found.extend(run.waiting_for(lib, signal).map(|ticket| (Num::ZERO, Listener::Run(run.serial, ticket))));
        }
        for known in &actor.more().known {
            if lib.abilities[known.ability].trigger_interests.overlaps(interest) {
                found.push((Num::ZERO, Listener::Trigger(known.serial, known.ability)));
            }
        }
        reactions
    }

    /// `None` if the listener has gone or is suspended.
    fn reaction_of(&self, actor: ActorIx, listener: Listener, signal: usize) -> Option<(&'a Reaction, Frame<'static>)> {
        let (reaction, frame) = match listener {
            Listener::Set(_, set, nth) => {
                let cause = self.w.scratch.signals[signal].cause.by_set(set);
                (&self.lib.sets[set].reactions[nth], Frame::new(actor, Home::Actor, cause))
            }
            Listener::Effect(serial, nth) => {
                let instance = self.w.actors[actor].effect(serial).filter(|instance| instance.active)?;
                (&self.lib.effects[instance.effect].reactions[nth], instance.frame(actor, Via::Reaction))
            }
            Listener::Run(..) | Listener::Trigger(..) => return None,
        };
        Some((reaction, Frame { signal: Some(signal as u32), ..frame }))
    }

    fn react(&mut self, actor: ActorIx, listener: Listener, signal: usize) {
        let Some((reaction, frame)) = self.reaction_of(actor, listener, signal) else { return };
        let now = self.w.time;
        if self.w.replica.is_some() && !self.can_foresee_reaction(&frame, reaction) {
            return self.give_up_on_signal(&frame);
        }
        let running = if let Listener::Effect(serial, nth) = listener { Some((actor, serial, nth)) } else { None };
        if running.is_some_and(|running| self.w.scratch.reacting.contains(&running))
            || (reaction.cooldown.is_some() && *self.rests_until(actor, listener) > now)
            || !self.holds(&frame, reaction.condition)
            || self.maybe_number(&frame, reaction.chance).is_some_and(|chance| !self.w.passes(actor, chance))
        {
            return;
        }
        if let Some(seconds) = self.maybe_number(&frame, reaction.cooldown) {
            *self.rests_until(actor, listener) = now + seconds;
        }
        self.w.scratch.reacting.extend(running);
        self.execute_steps(&frame, reaction.steps);
        if running.is_some() {
            self.w.scratch.reacting.pop();
        }
    }

    /// When a reaction with a cooldown may next fire.
    fn rests_until(&mut self, actor: ActorIx, listener: Listener) -> &mut Num {
        fn entry<K: PartialEq + Copy>(resting: &mut Vec<(K, Num)>, key: K) -> &mut Num {
            let at = resting.iter().position(|entry| entry.0 == key).unwrap_or_else(|| {
                resting.push((key, Num::ZERO));
                resting.len() - 1
            });
            &mut resting[at].1
        }
        let holder = self.w.actors.edit(actor);
        match listener {
            Listener::Set(_, set, nth) => entry(&mut holder.more_mut().resting, (set, nth)),
            Listener::Effect(serial, nth) => {
                let instance = holder.effect_mut(serial).expect("its reaction was just found");
                entry(&mut instance.extra_mut(&mut self.w.scratch.extras).resting, nth)
            }
            Listener::Run(..) | Listener::Trigger(..) => unreachable!("only reactions rest"),
        }
    }

    /// Sends a gameplay event. `blame` holds the tags that go with it.
    pub fn send(&mut self, actor: ActorIx, event: TagIx, amount: Num, blame: Blame<'_>) {
        self.emit(actor, blame.cause, EventKind::Sent { event: self.lib.id(event), amount });
        let mut signal = Signal { amount, ..Signal::new(When::new(SignalKind::Event, event), actor, blame) };
        signal.tags.add(&self.lib.tags[event].lineage);
        self.raise(actor, &mut signal);
    }
}
