//! What a world keeps for a recorder, until that takes it.

use std::sync::{Arc, Weak};

use serde::{Deserialize, Serialize};

use super::{Command, Library, Save, World};
use crate::library::Name;
use crate::num::Num;

/// One thing in a replay. Files store these by their order.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Take {
    Command(Command),
    Checksum(u64),
    /// Of the takes so far that stand, only this many remain.
    Rewind(u64),
    /// A scenario's actors arrive and start. It is carried as written, so that a later edit of it changes nothing.
    Stage {
        name: Name,
        text: String,
    },
    /// The scenario's script goes on, to its next wait or its end.
    Script,
    /// The scenario that the world is in the midst of, as written. [`Command::Script`] counts its steps.
    Scenario {
        name: Name,
        text: String,
    },
}

/// Where a recording has to begin afresh.
#[derive(Debug)]
pub(crate) struct Cut {
    pub before: Vec<Take>,
    pub start: Save,
    pub library: Library,
}

#[derive(Debug)]
pub(crate) struct Tape {
    recorder: Weak<()>,
    cuts: Vec<Cut>,
    /// Since the last cut.
    takes: Vec<Take>,
    /// How many stand, taken or not.
    length: u64,
    interval: Num,
}

/// A copy of a world is not being recorded.
#[derive(Debug, Default)]
pub(crate) struct Deck(Option<Box<Tape>>);

impl Clone for Deck {
    fn clone(&self) -> Self {
        Self(None)
    }
}

impl Deck {
    #[inline]
    pub fn is_running(&self) -> bool {
        self.0.is_some()
    }

    pub fn position(&self) -> Option<u64> {
        self.0.as_ref().map(|tape| tape.length)
    }

    pub fn push(&mut self, take: Take) {
        self.0.take_if(|tape| tape.recorder.strong_count() == 0);
        if let Some(tape) = &mut self.0 {
            tape.length = if let Take::Rewind(length) = take { length } else { tape.length + 1 };
            tape.takes.push(take);
        }
    }

    pub fn rewind(&mut self, position: u64) {
        if Some(position) != self.position() {
            self.push(Take::Rewind(position));
        }
    }
}

impl World {
    #[inline]
    pub(crate) fn note(&mut self, command: impl FnOnce() -> Command) {
        if self.state.deck.is_running() {
            self.state.deck.push(Take::Command(command()));
        }
    }

    /// The world takes the checksums itself, so that those that a rewind voids are taken again.
    #[cold]
    pub(super) fn advance_on_tape(&mut self, time: Num) {
        let before = self.time();
        self.note(|| Command::AdvanceTo { time });
        self.sim().obey_advance(time);
        if self.state.deck.0.as_ref().is_some_and(|tape| before.next_multiple(tape.interval) <= self.time()) {
            self.note_checksum();
        }
    }

    pub(crate) fn note_checksum(&mut self) {
        let checksum = self.checksum();
        self.state.deck.push(Take::Checksum(checksum));
    }

    /// What a part of a replay begins with.
    fn note_beginning(&mut self) {
        let lib = &self.library.0;
        if let Some(scenario) = self.state.script.as_ref().and_then(|script| lib.scenarios.get(script.place?)) {
            let (name, text) = lib.carried(scenario);
            self.state.deck.push(Take::Scenario { name, text });
        }
        self.note_checksum();
    }

    /// The tape stops by itself once `recorder` is dropped.
    pub(crate) fn start_tape(&mut self, recorder: &Arc<()>, interval: Num) {
        self.state.history.forget_tape();
        let interval = interval.max(Num::from_millionths(1));
        self.state.deck.0 = Some(Box::new(Tape {
            recorder: Arc::downgrade(recorder),
            cuts: Vec::new(),
            takes: Vec::new(),
            length: 0,
            interval,
        }));
        self.note_beginning();
    }

    /// For a jump that no command tells of: a reload, or a rewind to before the tape began.
    pub(super) fn cut_tape(&mut self) {
        if let Some(mut tape) = self.state.deck.0.take() {
            let before = std::mem::take(&mut tape.takes);
            tape.cuts.push(Cut { before, start: self.save(), library: self.library.clone() });
            tape.length = 0;
            self.state.deck.0 = Some(tape);
            self.state.history.forget_tape();
            self.note_beginning();
        }
    }

    /// What has been noted since the last call. `None` if the tape is not this recorder's.
    pub(crate) fn take_tape(&mut self, recorder: &Arc<()>) -> Option<(Vec<Cut>, Vec<Take>)> {
        let tape = self.state.deck.0.as_mut().filter(|tape| tape.recorder.as_ptr() == Arc::as_ptr(recorder))?;
        Some((std::mem::take(&mut tape.cuts), std::mem::take(&mut tape.takes)))
    }
}
