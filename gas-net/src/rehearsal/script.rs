//! A script, split between the hub and the players. They are ahead of it, so their lines are found by reading ahead.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use gas_core::net::Director;
use gas_core::{ActorId, Command, Num, World};

use super::RehearsalError;
use crate::clock::{Schedule, seconds};
use crate::input::Deed;
use crate::limits::{REHEARSAL, SEATS};

/// A player's step.
#[derive(Clone, Debug)]
pub(super) struct Line {
    /// Where it stands in the script, and which time this is that the script has come there.
    id: (u32, u32),
    pub by: ActorId,
    pub deed: Deed,
    pub command: Command,
}

#[derive(Clone, Debug)]
pub(super) struct Script {
    pub director: Director,
    visits: BTreeMap<u32, u32>,
}

impl Script {
    pub fn new(director: Director) -> Self {
        Self { director, visits: BTreeMap::new() }
    }

    /// Takes the steps that are due, up to a player's.
    pub fn next_line(&mut self, world: &mut World) -> Option<Line> {
        loop {
            let step = self.director.go_on(world)?;
            let visit = self.visits.entry(step).and_modify(|visit| *visit += 1).or_default();
            let Some(command) = self.director.pass_input(world) else { continue };
            let (by, deed) = Deed::of_command(&command)?;
            return Some(Line { id: (step, *visit), by, deed, command });
        }
    }

    /// Plays on with no network. Returns each line with its time, and whether the script ended by `until`.
    pub fn read_ahead(mut self, mut world: World, schedule: Schedule, until: Num) -> (Vec<(Num, Line)>, bool) {
        let mut lines = Vec::new();
        loop {
            while let Some(line) = self.next_line(&mut world) {
                _ = world.execute(&line.command);
                lines.push((world.time(), line));
            }
            let (is_over, next) = (self.director.is_over(&world), self.director.clock());
            if is_over || next > until || Director::is_overworked(&mut world) {
                return (lines, is_over);
            }
            world.drain_events().for_each(drop);
            world.advance_to(schedule.reading(schedule.ticks_in(next)));
        }
    }

    /// The actors that have lines, in birth order.
    pub fn players(&self, world: &World, schedule: Schedule) -> Result<Vec<ActorId>, RehearsalError> {
        let (lines, ends) = self.clone().read_ahead(world.clone(), schedule, seconds(REHEARSAL));
        let players: BTreeSet<ActorId> = lines.iter().map(|line| line.1.by).collect();
        match ends {
            false => Err(RehearsalError::TooLong),
            true if players.len() > SEATS as usize => Err(RehearsalError::TooManyPlayers),
            true => Ok(players.into_iter().collect()),
        }
    }
}

/// The lines that each player has yet to say.
#[derive(Debug, Default)]
pub(super) struct Prompter {
    said: BTreeSet<(u32, u32)>,
    /// Those that the hub has come to, and that nobody had said.
    overdue: Vec<Line>,
    agenda: BTreeMap<ActorId, VecDeque<(Num, Line)>>,
}

impl Prompter {
    /// Returns whether any of them calls for a new plan.
    pub fn note_reached(&mut self, lines: impl Iterator<Item = Line>) -> bool {
        let before = self.overdue.len();
        self.overdue.extend(lines.filter(|line| !self.said.contains(&line.id)));
        self.overdue.len() > before
    }

    pub fn plan(&mut self, ahead: Vec<(Num, Line)>) {
        self.overdue.retain(|line| !self.said.contains(&line.id));
        self.agenda.clear();
        let all = self.overdue.iter().map(|line| (Num::ZERO, line.clone())).chain(ahead);
        for (time, line) in all.filter(|line| !self.said.contains(&line.1.id)) {
            self.agenda.entry(line.by).or_default().push_back((time, line));
        }
    }

    /// Offers a player's lines that are due by `time`, until one cannot be said yet.
    pub fn prompt(&mut self, actor: ActorId, time: Num, mut say: impl FnMut(&Line) -> bool) {
        let Some(agenda) = self.agenda.get_mut(&actor) else { return };
        while let Some((_, line)) = agenda.pop_front_if(|(due, line)| *due <= time && say(line)) {
            self.said.insert(line.id);
        }
    }

    pub fn is_done(&self) -> bool {
        self.overdue.iter().all(|line| self.said.contains(&line.id))
    }
}
