//! The in-memory network itself.

use gas_net::{Channel, Conditions, Direction, Network, Packet};

use super::harness::*;

const SENT: u64 = 20_000;

/// One packet is sent each millisecond. Returns when each arrived, and when it was sent.
fn deliveries(seed: u64, channel: Channel, change: impl FnOnce(&mut Conditions)) -> Vec<(u64, u64)> {
    let mut conditions = lag(100);
    change(&mut conditions);
    let (mut network, mut arrived) = (Network::new(seed, conditions), Vec::new());
    for now in 0..SENT + 5000 {
        if now < SENT {
            network.send(ms(now), ANA, Direction::Up, Packet { channel, bytes: now.to_le_bytes().into() });
        }
        let packets = network.receive(ms(now), ANA, Direction::Up).into_iter();
        arrived.extend(packets.map(|bytes| (now, u64::from_le_bytes(bytes.try_into().unwrap()))));
    }
    assert_eq!([Direction::Up, Direction::Down].map(|it| network.bytes_sent(ANA, it)), [SENT * 8, 0]);
    arrived
}

fn percent(count: usize) -> u64 {
    (count as u64 * 100 + SENT / 2) / SENT
}

fn awful(it: &mut Conditions) {
    (it.jitter, it.loss, it.burst, it.duplicates, it.reordering) = (ms(40), 30.into(), 3, 20.into(), 20.into());
}

#[test]
fn a_packet_takes_half_the_round_trip_and_up_to_the_jitter_more() {
    for jitter in [0, 30] {
        let arrived = deliveries(1, Channel::Unreliable, |it| it.jitter = ms(jitter));
        let delays = || arrived.iter().map(|it| it.0 - it.1);
        assert_eq!((arrived.len() as u64, delays().min(), delays().max()), (SENT, Some(50), Some(50 + jitter)));
    }
}

#[test]
fn the_share_that_is_lost_holds_whatever_the_bursts() {
    // Each with the mean length of a run of losses, in tenths. A large share needs longer runs than were asked for.
    for (loss, burst, tenths) in [(10, 0, 11), (30, 1, 14), (30, 5, 50), (80, 2, 40)] {
        let arrived = deliveries(1, Channel::Unreliable, |it| (it.loss, it.burst) = (loss.into(), burst));
        let (lost, runs) =
            (SENT as usize - arrived.len(), arrived.windows(2).filter(|it| it[1].1 > it[0].1 + 1).count());
        assert!(percent(lost).abs_diff(loss as u64) <= 2, "{lost} lost at {loss}% in runs of {burst}");
        assert!((lost * 10 / runs).abs_diff(tenths) <= tenths / 10, "{runs} runs at {loss}% in runs of {burst}");
    }
    assert_eq!(deliveries(1, Channel::Unreliable, |it| (it.loss, it.burst) = (100.into(), 3)), []);
}

#[test]
fn the_given_shares_are_doubled_and_held_back() {
    let doubled = deliveries(1, Channel::Unreliable, |it| it.duplicates = 20.into());
    assert!(percent(doubled.len()).abs_diff(120) <= 1);
    let shuffled = deliveries(1, Channel::Unreliable, |it| it.reordering = 20.into());
    assert!(percent(shuffled.iter().filter(|it| it.0 - it.1 > 50).count()).abs_diff(20) <= 1);
    assert!(shuffled.len() as u64 == SENT && !shuffled.is_sorted_by_key(|it| it.1));
}

#[test]
fn reliable_packets_come_once_and_in_order() {
    let arrived = deliveries(1, Channel::Reliable, awful);
    assert!(arrived.iter().map(|it| it.1).eq(0..SENT) && arrived.iter().any(|it| it.0 - it.1 > 200));
}

#[test]
fn the_same_seed_gives_the_same_deliveries() {
    let [first, again, other] = [1, 1, 2].map(|seed| deliveries(seed, Channel::Unreliable, awful));
    assert!(first == again && first != other);
}

#[test]
fn hanging_up_loses_what_is_under_way_for_that_player_alone() {
    let mut network = Network::new(1, lag(100));
    for (player, channel) in [(ANA, Channel::Reliable), (ANA, Channel::Unreliable), (BO, Channel::Reliable)] {
        network.send(ms(0), player, Direction::Down, Packet { channel, bytes: vec![1] });
    }
    network.hang_up(ANA);
    assert_eq!([ANA, BO].map(|player| network.receive(ms(50), player, Direction::Down).len()), [0, 1]);
}
