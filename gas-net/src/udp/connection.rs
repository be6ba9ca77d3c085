//! The two channels between a hub and one spoke, as either end has them.

use std::collections::{BTreeSet, VecDeque};
use std::time::Duration;

use gas_core::Num;
use renet2::{ChannelConfig, ConnectionConfig, RenetClient, SendType};

use super::sieve;
use crate::bucket::Bucket;
use crate::clock::seconds;
use crate::limits::{MESSAGE_BYTES, PACKET_BYTES, PACKETS_PER_SECOND};
use crate::transport::{Channel, Packet};

const UNRELIABLE: u8 = 0;
const RELIABLE: u8 = 1;
const RESEND: Duration = Duration::from_millis(100);
/// Reliable bytes that are unacknowledged. More would overflow a socket's usual buffer when they are all sent again.
const WINDOW_BYTES: usize = 96 << 10;
/// Reliable bytes that leave in one frame for the first time.
const BURST_BYTES: u32 = 32 << 10;
/// Reliable bytes that wait for the window: the longest message, with room to spare.
const BACKLOG_BYTES: usize = MESSAGE_BYTES + MESSAGE_BYTES / 4;
/// About what a waiting packet takes beside its bytes.
const OVERHEAD_BYTES: usize = 64;

const _: () = assert!(PACKET_BYTES <= 1200, "renet2 would slice a longer packet");

/// What sets one end apart from the other.
#[derive(Clone, Copy)]
pub(super) struct End {
    reliable_bytes_per_second: u32,
    /// Past this, datagrams go unread and so unacknowledged.
    reads_per_second: u32,
    /// Reliable packets that wait for an earlier one. Each keeps its whole datagram in memory.
    most_early: usize,
}

impl End {
    pub const HUB: Self =
        Self { reliable_bytes_per_second: 2 << 20, reads_per_second: 4 * PACKETS_PER_SECOND, most_early: 1024 };
    /// An upload takes half of the packets that a hub reads from a player, since one that it threw away would be lost.
    pub const SPOKE: Self = Self {
        reliable_bytes_per_second: PACKETS_PER_SECOND / 2 * PACKET_BYTES as u32,
        reads_per_second: 100_000,
        most_early: 16_384,
    };
}

pub(super) struct Connection {
    end: End,
    channels: RenetClient,
    now: Num,
    backlog: VecDeque<Vec<u8>>,
    backlog_bytes: usize,
    pace: Bucket,
    reads: Bucket,
    /// How many reliable packets have been handed over, and the numbers of those that wait.
    delivered: u64,
    early: BTreeSet<u64>,
    highest_sequence: u64,
    has_heard: bool,
}

fn channels(reliable_bytes: usize) -> Vec<ChannelConfig> {
    let unreliable = SendType::Unreliable { ordered_reliable_substrate: false };
    let reliable = SendType::ReliableOrdered { resend_time: RESEND };
    vec![
        // It is emptied after each datagram coming in, and each frame going out.
        ChannelConfig { channel_id: UNRELIABLE, max_memory_usage_bytes: usize::MAX, send_type: unreliable },
        ChannelConfig { channel_id: RELIABLE, max_memory_usage_bytes: reliable_bytes, send_type: reliable },
    ]
}

impl Connection {
    pub fn new(end: End) -> Self {
        let (incoming, outgoing) = (channels(end.most_early * PACKET_BYTES), channels(WINDOW_BYTES));
        // Under any lower budget renet2 drops unreliable packets and says nothing.
        let config = ConnectionConfig {
            available_bytes_per_tick: u64::MAX,
            ..ConnectionConfig::from_channels(incoming, outgoing)
        };
        let (mut channels, now) = (RenetClient::new(config, false), Num::ZERO);
        channels.set_connected();
        Self {
            end,
            channels,
            now,
            backlog: VecDeque::new(),
            backlog_bytes: 0,
            pace: Bucket::full(now, end.reliable_bytes_per_second, BURST_BYTES),
            reads: Bucket::full(now, end.reads_per_second, end.reads_per_second),
            delivered: 0,
            early: BTreeSet::new(),
            highest_sequence: 0,
            has_heard: false,
        }
    }

    /// Whether the other end has sent nonsense, or either has gone past a limit.
    pub fn is_broken(&self) -> bool {
        self.channels.is_disconnected()
    }

    /// Whether anything has come from the other end.
    pub fn has_heard(&self) -> bool {
        self.has_heard
    }

    pub fn advance(&mut self, elapsed: Duration) {
        self.now += seconds(elapsed);
        self.channels.update(elapsed);
    }

    /// Takes an opened datagram, and hands over each packet whose turn has come.
    pub fn receive(&mut self, payload: &[u8], mut deliver: impl FnMut(&[u8])) {
        if self.is_broken() || self.reads.level(self.now) == 0 {
            return;
        }
        let Some(contents) = sieve::contents(payload) else { return self.channels.disconnect() };
        self.reads.spend(contents.count.max(1));
        self.early.extend(contents.reliable.into_iter().filter(|&number| number >= self.delivered));
        self.has_heard = true;
        match contents.sequence {
            // On a lossy link a straggler would give renet2 one range more than it can acknowledge, and it would hang up.
            Some((sequence, place)) if sequence < self.highest_sequence => {
                self.channels.process_packet(&sieve::renumbered(payload, place, self.highest_sequence));
            }
            sequence => {
                self.highest_sequence = sequence.map_or(self.highest_sequence, |sequence| sequence.0);
                self.channels.process_packet(payload);
            }
        }
        while let Some(packet) = self.channels.receive_message(RELIABLE) {
            self.early.remove(&self.delivered);
            self.delivered += 1;
            deliver(&packet);
        }
        while let Some(packet) = self.channels.receive_message(UNRELIABLE) {
            deliver(&packet);
        }
        if self.early.len() > self.end.most_early {
            self.channels.disconnect();
        }
    }

    pub fn queue(&mut self, Packet { channel, bytes }: Packet) {
        match channel {
            _ if bytes.len() > PACKET_BYTES => self.channels.disconnect(),
            Channel::Unreliable => self.channels.send_message(UNRELIABLE, bytes),
            Channel::Reliable if self.backlog_bytes >= BACKLOG_BYTES => self.channels.disconnect(),
            Channel::Reliable => {
                self.backlog_bytes += bytes.len() + OVERHEAD_BYTES;
                self.backlog.push_back(bytes);
            }
        }
    }

    /// What is to be sealed and sent now.
    pub fn payloads(&mut self) -> &[Vec<u8>] {
        while let Some(bytes) = self.backlog.pop_front_if(|bytes| {
            self.pace.level(self.now) > 0 && self.channels.can_send_message(RELIABLE, bytes.len())
        }) {
            self.backlog_bytes -= bytes.len() + OVERHEAD_BYTES;
            // A hub counts packets, however small.
            self.pace.spend(PACKET_BYTES);
            self.channels.send_message(RELIABLE, bytes);
        }
        self.channels.get_packets_to_send()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FRAME: Duration = Duration::from_millis(10);

    fn numbered(channel: Channel, number: u32) -> Packet {
        Packet { channel, bytes: number.to_le_bytes().repeat(PACKET_BYTES / 4) }
    }

    #[test]
    fn full_unreliable_packets_each_leave_at_once_and_whole() {
        let (mut hub, mut spoke) = (Connection::new(End::HUB), Connection::new(End::SPOKE));
        let (sent, mut got) = (Vec::from_iter((0..2000).map(|nth| numbered(Channel::Unreliable, nth))), Vec::new());
        sent.iter().for_each(|packet| hub.queue(packet.clone()));
        hub.payloads().iter().for_each(|payload| spoke.receive(payload, |bytes| got.push(bytes.to_vec())));
        assert!(got.iter().eq(sent.iter().map(|packet| &packet.bytes)));
    }

    #[test]
    fn the_longest_message_arrives_in_order_though_a_third_is_lost() {
        let (mut hub, mut spoke) = (Connection::new(End::HUB), Connection::new(End::SPOKE));
        let (parts, mut got, mut luck) = (MESSAGE_BYTES.div_ceil(PACKET_BYTES - 8) as u32, 0, 1u32);
        let mut arrives = |_: &&Vec<u8>| {
            luck = luck.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            luck > u32::MAX / 3
        };
        (0..parts).for_each(|nth| hub.queue(numbered(Channel::Reliable, nth)));
        for _ in 0..6000 {
            [&mut hub, &mut spoke].into_iter().for_each(|end| end.advance(FRAME));
            for payload in hub.payloads().iter().filter(&mut arrives) {
                spoke.receive(payload, |bytes| {
                    assert_eq!(bytes, numbered(Channel::Reliable, got).bytes);
                    got += 1;
                });
            }
            spoke.payloads().iter().filter(&mut arrives).for_each(|payload| hub.receive(payload, |_| {}));
        }
        assert_eq!(got, parts);
    }

    #[test]
    fn an_end_that_acknowledges_nothing_is_cut_off() {
        let mut hub = Connection::new(End::HUB);
        let queued = (0..100_000).find(|&nth| {
            hub.queue(numbered(Channel::Reliable, nth));
            hub.is_broken()
        });
        assert!(queued.is_some_and(|queued| queued as usize * PACKET_BYTES <= BACKLOG_BYTES));
    }

    #[test]
    fn an_end_that_holds_back_a_packet_is_cut_off_though_the_rest_are_empty() {
        let mut hub = Connection::new(End::HUB);
        let last = (1..2000u16).find(|number| {
            let [high, low] = (0x4000 | number).to_be_bytes();
            hub.receive(&[0, high, low, RELIABLE, 0, 1, high, low, 0], |_| panic!("the first has not come"));
            hub.is_broken()
        });
        assert_eq!(last, Some(1025));
    }

    #[test]
    fn a_straggler_after_many_losses_is_read_and_breaks_nothing() {
        let stragglers: [&[u8]; 2] = [&[0, 2, RELIABLE, 0, 1, 0, 1, 42], &[1, UNRELIABLE, 0, 1, 1, 42, 0x41, 2, 0, 0]];
        for straggler in stragglers {
            let (mut hub, mut got) = (Connection::new(End::HUB), Vec::new());
            (1..=63).for_each(|nth| hub.receive(&[5, 0x40, 4 * nth], |_| {}));
            hub.receive(straggler, |bytes| got.extend_from_slice(bytes));
            hub.advance(Duration::from_secs(1));
            assert!(!hub.payloads().is_empty() && !hub.is_broken());
            assert_eq!(got, [42]);
        }
    }

    #[test]
    fn a_slice_past_the_end_of_its_message_ends_the_connection() {
        let mut hub = Connection::new(End::HUB);
        hub.receive(&[&[3, UNRELIABLE, 0, 9, 2, 0x44, 0xB0][..], &[0; 1200]].concat(), |_| {});
        assert!(hub.is_broken());
    }

    #[test]
    fn a_flood_goes_unread_until_time_has_passed() {
        let (mut hub, mut read) = (Connection::new(End::HUB), 0);
        let payload = [1, UNRELIABLE, 0, 1, 1, 42];
        (0..10_000).for_each(|_| hub.receive(&payload, |_| read += 1));
        assert_eq!(read, End::HUB.reads_per_second);
        hub.advance(FRAME);
        hub.receive(&payload, |_| read += 1);
        assert_eq!(read, End::HUB.reads_per_second + 1);
    }
}
