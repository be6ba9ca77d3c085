//! Playing a scenario an instant at a time, for a tool that looks at the world after each.

use super::player::{Player, begin};
use super::{Outcome, PlayOptions, Scenario};
use crate::num::Num;
use crate::world::{LATEST, World};

impl Player {
    /// As [`Player::advance_to`], with a look after each instant at which something is due.
    pub fn advance_watched(&mut self, time: Num, look: &mut dyn FnMut(&mut World)) {
        while self.world.time() < time.min(LATEST) && !self.stopped {
            let (before, soonest) = (self.due_items, self.world.time() + Num::from_millionths(1));
            let next = self.world.sim().w.quiet_until().max(soonest);
            self.advance_to(next.min(time));
            if self.due_items > before {
                look(&mut self.world);
            }
        }
    }
}

impl Scenario<'_> {
    /// Plays it to the script's end or else to `until`, which may be later. `look` is shown the empty world, and then
    /// the world each time that it may have changed.
    #[doc(hidden)]
    pub fn watch(self, seed: Option<u64>, until: Option<Num>, look: &mut dyn FnMut(&mut World)) -> Watched {
        let options = PlayOptions { seed, verdict_only: true, ..PlayOptions::default() };
        let mut player = begin(self.library, self.place, options, look);
        look(&mut player.world);
        let script_ended = loop {
            let wait = player.go_on();
            look(&mut player.world);
            match wait {
                Some(time) if until.is_some_and(|until| until < time) => break None,
                Some(time) => player.advance_watched(time, look),
                None => break Some(player.world.time()),
            }
        };
        until.into_iter().for_each(|until| player.advance_watched(until, look));
        Watched { outcome: player.outcome, world: player.world, script_ended }
    }
}

/// How a watched scenario went.
#[derive(Debug)]
pub struct Watched {
    /// It has no timeline.
    pub outcome: Outcome,
    /// As it was left.
    pub world: World,
    /// When the script ended, if it has.
    pub script_ended: Option<Num>,
}
