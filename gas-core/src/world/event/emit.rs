//! Adding events to a world's list.

use super::{Cause, CueMoment, Event, EventKind, Fault, Limit};
use crate::geometry::Point;
use crate::handle::ActorId;
use crate::id::{ActorIx, TagIx};
use crate::num::Num;
use crate::world::origin::Origin;
use crate::world::{Sim, State};

impl State {
    /// Whether the event that brings the list to this length might be traced or dropped.
    #[inline(always)]
    pub fn must_vet_event(&self, length: usize) -> bool {
        self.trace.is_on() || self.subscriptions.is_some() || length > self.limits.undrained_events as usize
    }
}

impl Sim<'_> {
    /// The event is made in its place, and vetted there, since copying one costs as much as making it.
    #[inline(always)]
    pub fn emit(&mut self, actor: ActorIx, cause: Origin, kind: EventKind) {
        // What might need dropping is made on the stack and copied, which stalls. The placeholder holds nothing.
        let (kind, place) = (std::mem::ManuallyDrop::new(kind), self.add_event(actor, cause));
        std::mem::forget(std::mem::replace(place, std::mem::ManuallyDrop::into_inner(kind)));
        self.vet_event(actor, cause);
    }

    /// As [`Self::emit`], with no call, for the few events that are most of a world's.
    #[inline(always)]
    pub fn emit_in_place(
        &mut self,
        actor: ActorIx,
        cause: Origin,
        heading: (ActorId, Cause),
        kind: impl Fn() -> EventKind,
    ) {
        self.push_event(heading, kind);
        self.vet_event(actor, cause);
    }

    /// An event's actor and cause, as a host knows them.
    #[inline(always)]
    pub fn heading_of(&self, actor: ActorIx, cause: Origin) -> (ActorId, Cause) {
        let cause = Cause { input: self.w.scratch.chain.input, ..self.view().cause(cause) };
        (if actor == cause.source.birth { cause.source } else { self.w.id(actor) }, cause)
    }

    /// Traces the newest event, or drops it if it is not wanted.
    #[inline(always)]
    fn vet_event(&mut self, actor: ActorIx, cause: Origin) {
        if self.w.must_vet_event(self.w.events.len()) {
            self.vet_newest_event(actor, cause);
        }
    }

    #[inline(never)]
    fn add_event(&mut self, actor: ActorIx, cause: Origin) -> &mut EventKind {
        let (heading, place) = (self.heading_of(actor, cause), self.w.events.len());
        self.push_event(heading, || EventKind::Despawned);
        &mut self.w.events[place].kind
    }

    #[inline(always)]
    fn push_event(&mut self, (actor, cause): (ActorId, Cause), kind: impl Fn() -> EventKind) {
        let time = self.w.time;
        // `push` would make it on the stack, and copy it.
        self.w.events.extend((0..1).map(|_| Event { time, actor, cause, kind: kind() }));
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
    pub fn fault(&mut self, actor: ActorIx, cause: Origin, fault: Fault) {
        self.w.faults += 1;
        self.emit(actor, cause, EventKind::Fault(fault));
    }

    pub fn cue(
        &mut self,
        actor: ActorIx,
        tag: TagIx,
        moment: CueMoment,
        amount: Num,
        at: Option<Point>,
        cause: Origin,
    ) {
        if matches!(moment, CueMoment::Executed | CueMoment::OnActive) {
            self.count_cue(actor, tag);
        }
        self.emit(actor, cause, EventKind::Cue { tag: self.lib.id(tag), moment, amount, at });
    }

    #[inline]
    pub fn cues(&mut self, actor: ActorIx, tags: &[TagIx], moment: CueMoment, cause: Origin) {
        for &tag in tags {
            self.cue(actor, tag, moment, Num::ZERO, None, cause);
            if moment == CueMoment::OnActive {
                self.cue(actor, tag, CueMoment::WhileActive, Num::ZERO, None, cause);
            }
        }
    }
}
