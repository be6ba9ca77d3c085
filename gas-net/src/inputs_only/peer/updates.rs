//! What a peer sends in a match: its inputs, and the tick up to which it will make no more.

use std::collections::VecDeque;

use gas_core::Num;

use super::{Link, Peer};
use crate::clock::whole_millis;
use crate::codec::{self, size};
use crate::inputs_only::wire::{Footing, Input, REPEATS, Up, Update, gap};
use crate::limits::PACKET_BYTES;
use crate::simulation::Simulation;
use crate::transport::Packet;

/// The packets that it takes to know the time well enough to be ready.
const HEARD_TO_BE_READY: u32 = 10;
/// For an update's header.
const SLACK: usize = 32;

#[derive(Debug)]
pub(super) struct Sent {
    /// When the last update left, and what that had sealed.
    last: Option<(Num, u32)>,
    /// The last input of each of the last few updates, oldest first.
    inputs: VecDeque<u32>,
    /// The last input that has been sent reliably.
    reliably: u32,
}

impl Sent {
    pub fn up_to(input: u32) -> Self {
        Self { last: None, inputs: [input].into(), reliably: input }
    }
}

impl<S: Simulation> Peer<S> {
    /// It has as many of the inputs after this one as fit.
    fn update_after(&self, after: u32, sent_at: Option<u32>) -> Option<Update> {
        let session = self.session.as_ref()?;
        let due = || self.desk.keys.unexecuted.iter().filter(|input| input.number > after);
        let packed = |sealed: u32| {
            due().map(move |input| {
                let offset = (i64::from(input.tick) - i64::from(sealed)).clamp(i32::MIN.into(), i32::MAX.into()) as i32;
                Input { offset, by: input.by.birth_number(), deed: session.repertoire.pack(&input.deed) }
            })
        };
        let mut used = SLACK;
        // An offset may grow to five bytes, if less is sealed.
        let fits = |input: &Input| {
            used += size(input) + 4;
            used <= PACKET_BYTES
        };
        let fitting = packed(session.sealed).take_while(fits).count();
        let sealed =
            due().nth(fitting).map_or(session.sealed, |left_out| session.sealed.min(left_out.tick.saturating_sub(1)));
        let footing = match self.ready && session.pace.heard >= HEARD_TO_BE_READY {
            _ if session.schedule.has_ended(session.ticks.played) && session.doubt.is_none() => Footing::Done,
            true if session.is_live => Footing::Live,
            true => Footing::Ready,
            false => Footing::Loading,
        };
        let first = due().next().map_or(self.desk.keys.last.saturating_add(1), |input| input.number);
        Some(Update {
            session: session.id,
            footing,
            sent_at,
            sealed,
            first,
            inputs: packed(sealed).take(fitting).collect(),
            round_trip: session.pace.round_trip.map(|trip| whole_millis(trip).try_into().unwrap_or(u16::MAX)),
        })
    }

    pub(super) fn resend_inputs(&mut self, mut after: u32) {
        if self.session.as_ref().is_none_or(|session| after < session.sent.reliably) {
            return;
        }
        while let Some(update) = self.update_after(after, None).filter(|update| !update.inputs.is_empty()) {
            after = update.first - 1 + update.inputs.len() as u32;
            self.outbox.push_back(codec::reliable(&Up::Update(update)));
        }
        self.session.iter_mut().for_each(|session| session.sent.reliably = session.sent.reliably.max(after));
    }

    pub(super) fn next_update(&mut self) -> Option<Packet> {
        let session = self.session.as_ref().filter(|_| self.link == Link::Open)?;
        let has_news = |sealed| sealed != session.sealed || session.sent.inputs[0] != self.desk.keys.last;
        if session.sent.last.is_some_and(|(at, sealed)| self.now - at < gap(has_news(sealed))) {
            return None;
        }
        let sent_at = whole_millis(self.now - session.opened_at).try_into().unwrap_or(u32::MAX);
        let update = self.update_after(session.sent.inputs[0], Some(sent_at))?;
        if update.first - 1 + (update.inputs.len() as u32) < self.desk.keys.last {
            // No later tick can be sealed without the rest, so they do not wait for these to be repeated.
            let sent = &mut self.session.as_mut()?.sent;
            let after = sent.inputs[0].max(sent.reliably);
            sent.inputs = [self.desk.keys.last].into();
            self.resend_inputs(after);
        }
        let session = self.session.as_mut()?;
        session.sent.last = Some((self.now, update.sealed));
        session.sent.inputs.push_back(self.desk.keys.last);
        session.sent.inputs.drain(..session.sent.inputs.len().saturating_sub(REPEATS + 1));
        Some(codec::unreliable(&Up::Update(update)))
    }
}
