//! Presses that the world has queued, whose verdicts come later.

use gas_core::{ActorId, Event, EventKind, Refusal, Via, World};

use crate::input::Stamp;
use crate::verdict::Rejection;

/// How an input stands once it has run.
pub(crate) enum Outcome {
    Done,
    Queued,
    Refused(Refusal),
}

pub(crate) fn started_from_queue(event: &Event) -> Option<Stamp> {
    (matches!(event.kind, EventKind::AbilityStarted { .. }) && event.cause.via == Via::Queue)
        .then(|| Stamp(event.cause.input()))
}

/// Those of one player, each with its number and its actor.
#[derive(Debug, Default)]
pub(crate) struct QueuedPresses(Vec<(u32, Stamp, ActorId)>);

impl QueuedPresses {
    /// Only an input's events tell of a bad aim, or that a refused press is kept.
    pub fn follow(
        &mut self,
        number: u32,
        stamp: Stamp,
        by: ActorId,
        refusal: Option<Refusal>,
        events: &[Event],
    ) -> Outcome {
        let mut outcome = refusal.map_or(Outcome::Done, Outcome::Refused);
        for event in events.iter().filter(|event| event.cause.input() == stamp.0 && event.cause.via == Via::Input) {
            if let EventKind::AbilityRefused { refusal, queued, .. } = event.kind {
                outcome = if queued { Outcome::Queued } else { Outcome::Refused(refusal) };
            }
        }
        self.0.extend(matches!(outcome, Outcome::Queued).then_some((number, stamp, by)));
        outcome
    }

    /// Returns its number, if it is one of these.
    pub fn confirm(&mut self, stamp: Stamp) -> Option<u32> {
        self.0.extract_if(.., |press| press.1 == stamp).next().map(|press| press.0)
    }

    /// Those that will never start.
    pub fn ended(&mut self, world: &World, is_over: bool) -> Vec<(u32, Rejection)> {
        let mut ended = Vec::new();
        self.0.retain(|&(number, stamp, by)| {
            let rejection = match world.queued_input(by) {
                None => Some(Rejection::Lapsed),
                Some(other) if other != stamp.0 => Some(Rejection::Replaced),
                Some(_) => is_over.then_some(Rejection::Over),
            };
            ended.extend(rejection.map(|rejection| (number, rejection)));
            rejection.is_none()
        });
        ended
    }
}
