//! The hub's world, with a script playing in it.

use gas_core::net::Director;
use gas_core::{ActorId, Command, Num, Refusal, World};

use super::script::{Line, Script};
use crate::clock::Schedule;
use crate::simulation::Simulation;

#[derive(Debug)]
pub(super) struct Stage {
    pub world: World,
    pub script: Script,
    players: Vec<ActorId>,
    /// The line that the script stands at. Its later steps wait for that, but not past the tick.
    awaited: Option<Line>,
    pub reached: Vec<Line>,
}

impl Stage {
    pub fn new(world: World, script: Script, players: Vec<ActorId>) -> Self {
        Self { world, script, players, awaited: None, reached: Vec::new() }
    }

    fn go_on(&mut self) {
        while self.awaited.is_none()
            && let Some(line) = self.script.next_line(&mut self.world)
        {
            if self.players.binary_search(&line.by).is_ok() {
                self.reached.push(line.clone());
                self.awaited = Some(line);
            } else {
                // Lag has taken the script where it does not go offline, so this actor has no player.
                _ = self.world.execute(&line.command);
                self.script.director.taken.push(line.command);
            }
        }
    }

    pub fn read_ahead(&self, schedule: Schedule, until: Num) -> Vec<(Num, Line)> {
        if self.script.director.clock() > until {
            return Vec::new();
        }
        let mut world = self.world.clone();
        self.awaited.iter().for_each(|line| _ = world.execute(&line.command));
        self.script.clone().read_ahead(world, schedule, until).0
    }

    pub fn is_over(&mut self) -> bool {
        self.awaited.is_none()
            && (self.script.director.is_over(&self.world) || Director::is_overworked(&mut self.world))
    }
}

impl Simulation for Stage {
    type Payload = ();

    fn world(&self) -> &World {
        &self.world
    }

    fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    fn obey(&mut self, by: ActorId, (): ()) -> Result<(), Refusal> {
        self.world.obey(by, ())
    }

    fn input(&mut self, command: &Command) -> Result<(), Refusal> {
        self.awaited.take_if(|line| line.command == *command);
        self.world.input(command)
    }

    fn step(&mut self, until: Num) {
        while self.awaited.take().is_some() {
            self.go_on();
        }
        self.world.advance_to(until);
    }

    fn turn(&mut self) -> Option<ActorId> {
        self.go_on();
        self.awaited.as_ref().map(|line| line.by)
    }

    fn take_own_commands(&mut self) -> Vec<Command> {
        std::mem::take(&mut self.script.director.taken)
    }
}
