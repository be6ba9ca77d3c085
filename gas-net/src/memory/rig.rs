//! A whole match in one process.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};
use std::time::Duration;

use super::{Direction, Network};
use crate::transport::{BadPacket, Hub, Packet, PlayerId, Spoke};

/// A hub and its players' machines on a [`Network`], for tests. `rig[player]` is a player's, and panics if they
/// are not connected.
#[derive(Debug)]
#[non_exhaustive]
pub struct Rig<H, S> {
    /// The server or relay.
    pub hub: H,
    /// What carries the packets.
    pub network: Network,
    /// How much time a step takes. 4 ms at first, and at least a microsecond.
    pub frame: Duration,
    /// The packets that have been thrown away. Honest machines send none.
    pub bad_packets: Vec<(PlayerId, Direction, BadPacket)>,
    spokes: BTreeMap<PlayerId, S>,
    now: Duration,
}

impl<H: Hub, S: Spoke> Rig<H, S> {
    /// It has no players yet.
    pub fn new(hub: H, network: Network) -> Self {
        let (frame, now) = (Duration::from_millis(4), Duration::ZERO);
        Self { hub, network, frame, bad_packets: Vec::new(), spokes: BTreeMap::new(), now }
    }

    /// The time that its machines were last given.
    pub fn now(&self) -> Duration {
        self.now
    }

    /// Connects a machine, in place of any that the player had.
    pub fn join(&mut self, player: PlayerId, mut spoke: S) {
        self.disconnect(player);
        self.network.hang_up(player);
        spoke.handle_connect();
        self.spokes.insert(player, spoke);
    }

    /// Ends a player's connection, and gives back their machine.
    pub fn disconnect(&mut self, player: PlayerId) -> Option<S> {
        let spoke = self.spokes.remove(&player)?;
        self.network.hang_up(player);
        self.hub.handle_disconnect(player);
        Some(spoke)
    }

    /// The machines that are connected.
    pub fn spokes(&mut self) -> impl Iterator<Item = (PlayerId, &mut S)> {
        self.spokes.iter_mut().map(|(&player, spoke)| (player, spoke))
    }

    /// Plays one frame on every machine.
    pub fn step(&mut self) {
        self.step_with(|_, _, _| true);
    }

    /// As [`Rig::step`]. `tap` sees each packet as it is sent, may change it, and says whether it goes on.
    pub fn step_with(&mut self, mut tap: impl FnMut(PlayerId, Direction, &mut Packet) -> bool) {
        for (&player, spoke) in &mut self.spokes {
            while let Some(mut packet) = spoke.poll_packet() {
                if tap(player, Direction::Up, &mut packet) {
                    self.network.send(self.now, player, Direction::Up, packet);
                }
            }
        }
        self.now += self.frame.max(Duration::from_micros(1));
        for &player in self.spokes.keys() {
            for bytes in self.network.receive(self.now, player, Direction::Up) {
                let bad = self.hub.handle_packet(self.now, player, &bytes).err();
                self.bad_packets.extend(bad.map(|bad| (player, Direction::Up, bad)));
            }
        }
        self.hub.update(self.now);
        while let Some((player, mut packet)) = self.hub.poll_packet() {
            if self.spokes.contains_key(&player) && tap(player, Direction::Down, &mut packet) {
                self.network.send(self.now, player, Direction::Down, packet);
            }
        }
        for (&player, spoke) in &mut self.spokes {
            for bytes in self.network.receive(self.now, player, Direction::Down) {
                let bad = spoke.handle_packet(self.now, &bytes).err();
                self.bad_packets.extend(bad.map(|bad| (player, Direction::Down, bad)));
            }
            spoke.update(self.now);
        }
    }

    /// Plays frames until this much time has passed.
    pub fn run_for(&mut self, duration: Duration) {
        self.run_until(duration, |_| false);
    }

    /// Plays frames until `done`, for at most `patience`. Returns whether it was.
    pub fn run_until(&mut self, patience: Duration, mut done: impl FnMut(&mut Self) -> bool) -> bool {
        let deadline = self.now.saturating_add(patience);
        while !done(self) {
            if self.now >= deadline {
                return false;
            }
            self.step();
        }
        true
    }
}

impl<H, S> Index<PlayerId> for Rig<H, S> {
    type Output = S;

    fn index(&self, player: PlayerId) -> &S {
        self.spokes.get(&player).expect("the player is connected")
    }
}

impl<H, S> IndexMut<PlayerId> for Rig<H, S> {
    fn index_mut(&mut self, player: PlayerId) -> &mut S {
        self.spokes.get_mut(&player).expect("the player is connected")
    }
}
