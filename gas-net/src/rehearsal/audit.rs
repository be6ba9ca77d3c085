//! A check, from outside the ledger, that no cue reaches a player twice.

use std::collections::BTreeMap;

use gas_core::{ActorId, CueMoment, Event, EventKind, Library, TagId};

use crate::cue::{CueId, CueNews, CueStatus};
use crate::input::is_local_only;

/// Its tag, its actor, its source and the stamp behind it. A client that lacks the source knows only its birth number.
type Cause = (TagId, Option<ActorId>, Option<u32>, u32);

fn cause_of(event: &Event) -> Option<Cause> {
    let (EventKind::Cue { tag, moment: CueMoment::Executed, .. } | EventKind::Guide { tag, .. }) = event.kind else {
        return None;
    };
    Some((tag, event.actor(), event.cause.source().map(ActorId::birth_number), event.cause.input()))
}

/// The cues of one machine.
#[derive(Clone, Debug, Default)]
pub struct CueAudit {
    confirmed: BTreeMap<Cause, u64>,
    awaited: BTreeMap<CueId, Event>,
    /// Those that came as new while they were awaited, and verdicts on those that were not.
    unmatched: u64,
}

impl CueAudit {
    /// For the hub's world.
    pub fn happened(&mut self, event: &Event) {
        cause_of(event).into_iter().for_each(|cause| *self.confirmed.entry(cause).or_default() += 1);
    }

    /// For a player.
    pub fn heard(&mut self, library: &Library, CueNews { id, status, is_new, event }: &CueNews) {
        let is_twin = |other: &Event| (cause_of(other), other.cause) == (cause_of(event), event.cause);
        let is_unmatched = match status {
            _ if is_local_only(library, event.cause.ability) => return,
            CueStatus::Predicted => !is_new || self.awaited.insert(*id, event.clone()).is_some(),
            _ if *is_new => self.awaited.values().any(is_twin),
            _ => self.awaited.remove(id).is_none(),
        };
        self.unmatched += u64::from(is_unmatched);
        if *status == CueStatus::Confirmed {
            self.happened(event);
        }
    }

    /// How many were confirmed, or happened.
    pub fn total(&self) -> u64 {
        self.confirmed.values().sum()
    }

    /// How many were predicted and have had no verdict.
    pub fn awaited(&self) -> usize {
        self.awaited.len()
    }

    /// How many the player had beyond those that happened on the `hub`.
    pub fn doubled(&self, hub: &Self) -> u64 {
        let beyond =
            |(cause, &count): (&Cause, &u64)| count.saturating_sub(hub.confirmed.get(cause).copied().unwrap_or(0));
        self.unmatched + self.confirmed.iter().map(beyond).sum::<u64>()
    }
}
