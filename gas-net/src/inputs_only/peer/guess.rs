//! Playing ticks before they are confirmed.
//!
//! The guess is that nobody else makes an input. Inputs are changes, so what is held stays held and no press repeats.

use gas_core::{ActorId, Event, Mark, Refusal};

use super::Peer;
use super::play::Play;
use crate::events::Prediction;
use crate::input::{Deed, InputError};
use crate::inputs_only::order::{Digest, Frame, Order, digest};
use crate::keys::Pending;
use crate::roles::Player;
use crate::simulation::{Simulation, drain};

/// A tick that has been played before it was confirmed.
#[derive(Debug)]
pub(super) struct Guess {
    pub before: Mark,
    /// This player's inputs in it.
    stamps: Vec<u32>,
    events: Vec<Event>,
    /// These are taken when the next tick begins.
    digest: Option<Digest>,
    births: u32,
}

impl Guess {
    fn is_right(&self, frame: &Frame) -> bool {
        let stamps = frame.after.iter().filter(|order| order.changes_the_world());
        let stamps = stamps.map(|order| if let Order::Input { stamp, .. } = order { Some(stamp) } else { None });
        !frame.before.iter().any(Order::changes_the_world) && stamps.eq(self.stamps.iter().map(Some))
    }
}

impl<S: Simulation> Play<'_, S> {
    fn foresee(&mut self, events: Vec<Event>) {
        for event in &events {
            self.pedigree(event)
                .into_iter()
                .for_each(|it| self.desk.ledger.predict(it, event.clone(), self.session.births));
        }
        self.session.guesses.back_mut().expect("a tick is being guessed").events.extend(events);
    }

    fn guess_input(&mut self, input: &Pending) -> Result<(), Refusal> {
        if !self.session.is_ours(input.by) || self.session.schedule.has_ended(self.session.tick() - 1) {
            return Err(Refusal::Unknown);
        }
        self.simulation.world().actor(input.by)?;
        let result = input.deed.perform(self.simulation, input.by, input.stamp, None);
        self.session.guesses.back_mut().expect("a tick is being guessed").stamps.push(input.stamp.0);
        let events = drain(self.simulation);
        self.foresee(events);
        result
    }

    pub(super) fn close_last_guess(&mut self) {
        let (tick, world) = (self.session.tick(), self.simulation.world_mut());
        if let Some(last) = self.session.guesses.back_mut() {
            (last.digest, last.births) = (digest(world, tick, self.session.checksum_interval), world.births());
        }
    }

    pub(super) fn guess_tick(&mut self) {
        self.close_last_guess();
        let before = self.simulation.world_mut().mark();
        self.session.guesses.push_back(Guess {
            before,
            stamps: Vec::new(),
            events: Vec::new(),
            digest: None,
            births: 0,
        });
        let (tick, inputs) = (self.session.tick(), std::mem::take(&mut self.desk.keys.unexecuted));
        let events = self.step_to(tick);
        self.foresee(events);
        // One that is late runs in the next tick, if it has arrived by then.
        let next = self.session.ticks.played + 1;
        inputs.iter().filter(|input| input.tick.max(next) == tick).for_each(|input| _ = self.guess_input(input));
        self.desk.keys.unexecuted = inputs;
    }

    /// Returns the events, if the oldest guess has turned out right.
    pub(super) fn keep_guess(&mut self, frame: &Frame, expected: Option<Digest>) -> Option<Vec<Event>> {
        let is_right = |guess: &mut Guess| guess.is_right(frame) && expected.is_none_or(|it| guess.digest == Some(it));
        let guess = self.session.guesses.pop_front_if(is_right)?;
        self.session.births = guess.births;
        Some(guess.events)
    }
}

impl<S: Simulation> Peer<S> {
    pub(super) fn make_input(&mut self, by: ActorId, deed: Deed) -> Result<Prediction, InputError> {
        if !self.is_playing() {
            return Err(InputError::NotPlaying);
        }
        let mut play = self.play();
        let tick = (play.session.sealed + 1).max(play.session.tick());
        let input = play.desk.new_input(by, deed, tick, tick)?;
        let runs_now = tick == play.session.tick() && !play.session.guesses.is_empty();
        let predicted = Prediction {
            key: input.key,
            result: if runs_now { play.guess_input(&input) } else { Err(Refusal::Unknown) },
        };
        play.desk.keys.unexecuted.push_back(input);
        play.present();
        Ok(predicted)
    }
}
