//! Playing a replay, and checking it against its checksums.

use super::player::Player;
use super::{PlayOptions, Timeline};
use crate::diagnostic::LoadError;
use crate::library::AssetChange;
use crate::limits;
use crate::num::Num;
use crate::save::{Part, Replay};
use crate::world::{Command, Event, Library, Take, Unloadable, World};

/// A [`Replay`] being played.
pub struct Playback<'r> {
    library: Library,
    /// Those that are played.
    parts: Vec<&'r Part>,
    skipped: usize,
    part: usize,
    take: usize,
    player: Player,
    agreed: Option<Num>,
}

/// Why a replay does not play to its end.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PlaybackError {
    /// A checksum is not the one recorded.
    #[error("the replay diverges at {time} s{}", agreed.filter(|it| it != time).map_or(String::new(), |it| format!("; it last agreed at {it} s")))]
    Diverged {
        /// When.
        time: Num,
        /// When the last one that matched was taken.
        agreed: Option<Num>,
    },
    /// The scenario that it records uses something that the assets no longer have.
    #[error("the replay diverges at 0 s: its scenario does not fit these assets")]
    Scenario(#[source] LoadError),
    /// The world that it starts from cannot be loaded.
    #[error(transparent)]
    Unloadable(#[from] Unloadable),
    /// One command has caused more than a whole scenario may.
    #[error("the replay stops at {0} s: one command passed the limit of {limit} steps and due items", limit = limits::SCENARIO_WORK)]
    Limit(Num),
}

impl Replay {
    /// Its parts that were recorded with these assets or, if none was, with those of its last.
    fn parts_for(&self, library: &Library) -> Vec<&Part> {
        let mut fingerprints = self.parts().iter().map(|part| part.start.fingerprint());
        let wanted = fingerprints.clone().find(|&it| it == library.fingerprint()).or(fingerprints.next_back());
        self.parts().iter().filter(|part| Some(part.start.fingerprint()) == wanted).collect()
    }

    /// How these assets differ from those that it was recorded with. It may play just the same.
    pub fn changes(&self, library: &Library) -> Vec<AssetChange> {
        self.parts_for(library)[0].assets.as_ref().map_or_else(Vec::new, |assets| assets.changes(&library.0))
    }

    /// Sets it up at its start.
    ///
    /// # Errors
    /// If that cannot be loaded.
    pub fn play(&self, library: &Library) -> Result<Playback<'_>, PlaybackError> {
        let parts = self.parts_for(library);
        let (player, skipped) = (begin(parts[0], library)?, self.parts().len() - parts.len());
        Ok(Playback { library: library.clone(), parts, skipped, part: 0, take: 0, player, agreed: None })
    }
}

fn begin(part: &Part, library: &Library) -> Result<Player, PlaybackError> {
    let library = match part.takes.first() {
        Some(Take::Stage { name, text }) => library.with_stand_ins().with_scenario(name, text),
        Some(Take::Scenario { name, text }) => library.with_scenario(name, text),
        _ => Ok(library.clone()),
    };
    let library = library.map_err(PlaybackError::Scenario)?;
    Ok(Player::new(World::load_as_it_was(&library, &part.start)?.0, PlayOptions::default()))
}

impl Playback<'_> {
    /// Plays the next command, or checks the next checksum. Returns `false` at the end.
    ///
    /// # Errors
    /// If it has gone another way than the recording. A further call goes on regardless.
    pub fn step(&mut self) -> Result<bool, PlaybackError> {
        let (part, player) = (self.parts[self.part], &mut self.player);
        let Some(take) = part.takes.get(self.take) else { return self.next_part() };
        let (library, was_stopped) = (player.world.library().clone(), player.stopped);
        self.take += 1;
        player.forget_work();
        match take {
            Take::Command(Command::AdvanceTo { time }) => player.advance_to(*time),
            // It may be refused, as it was when it was recorded.
            Take::Command(command) => _ = player.world.execute(command),
            Take::Stage { name, .. } => library.scenario(name).into_iter().for_each(|it| player.stage(it.place)),
            Take::Script => _ = player.go_on(),
            Take::Checksum(recorded) if *recorded == player.world.checksum() => self.agreed = Some(player.world.time()),
            Take::Checksum(_) => {
                return Err(PlaybackError::Diverged { time: player.world.time(), agreed: self.agreed });
            }
            Take::Rewind(_) | Take::Scenario { .. } => {}
        }
        player.collect();
        // A script that stops is judged by the next checksum, since it may have stopped when it was recorded, too.
        if player.stopped && !was_stopped && matches!(take, Take::Command(_)) {
            return Err(PlaybackError::Limit(player.world.time()));
        }
        Ok(true)
    }

    /// As [`step`](Self::step). `look` is shown the world before it, and each time that it may have changed.
    #[doc(hidden)]
    pub fn step_watched(&mut self, look: &mut dyn FnMut(&mut World)) -> Result<bool, PlaybackError> {
        if self.take == 0 {
            look(&mut self.player.world);
        }
        let (take, player) = (self.parts[self.part].takes.get(self.take), &mut self.player);
        if let Some(&Take::Command(Command::AdvanceTo { time })) = take.filter(|_| !player.stopped) {
            player.forget_work();
            player.advance_watched(time, look);
            if player.stopped {
                return Err(PlaybackError::Limit(player.world.time()));
            }
        }
        let result = self.step();
        // A game gives many commands in a frame, and one look after the last will do.
        let is_order = |take: &Take| matches!(take, Take::Command(it) if !matches!(it, Command::AdvanceTo { .. }));
        let more_follow =
            take.is_some_and(is_order) && self.parts[self.part].takes.get(self.take).is_some_and(is_order);
        if take.is_some_and(|it| is_order(it) || matches!(it, Take::Stage { .. } | Take::Script)) && !more_follow {
            look(&mut self.player.world);
        }
        result
    }

    fn next_part(&mut self) -> Result<bool, PlaybackError> {
        let Some(part) = self.parts.get(self.part + 1) else { return Ok(false) };
        // One that cannot begin counts as played, so that a further call gets past it.
        (self.part, self.take) = (self.part + 1, part.takes.len());
        let earlier = std::mem::replace(&mut self.player, begin(part, &self.library)?);
        self.player.outcome.timeline.follow_on_from(earlier.outcome.timeline);
        (self.take, self.agreed) = (0, None);
        Ok(true)
    }

    /// The world as it is now.
    pub fn world(&self) -> &World {
        &self.player.world
    }

    /// How many stretches of the recording are left out, because the game had reloaded other assets for them.
    pub fn skipped_parts(&self) -> usize {
        self.skipped
    }

    /// How many lines of timeline have not been taken, as that or as events.
    #[doc(hidden)]
    pub fn undrained(&self) -> usize {
        self.player.outcome.timeline.len()
    }

    /// Takes what has happened since the last call, as a timeline.
    pub fn drain_timeline(&mut self) -> Timeline {
        self.player.outcome.timeline.drain()
    }

    /// Takes what has happened since the last call, as the world's events.
    pub fn drain_events(&mut self) -> impl Iterator<Item = Event> {
        self.player.outcome.timeline.drain_events()
    }
}

impl std::fmt::Debug for Playback<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Playback").field("world", self.world()).finish_non_exhaustive()
    }
}
