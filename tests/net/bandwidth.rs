//! What a ten-player fight costs. The counts are the same on every run.

use std::time::Duration;

use gas_core::EventKind;
use gas_net::ServerEvent;
use gas_tests::fight::{Fight, moving_proxy_bytes};

const ROUND_TRIPS: [Duration; 2] = [Duration::from_millis(100), Duration::from_millis(200)];

#[test]
fn a_busy_player_takes_at_most_8_kb_a_second_and_sends_at_most_1() {
    for round_trip in ROUND_TRIPS {
        let (mut fight, mut hits) = (Fight::served(10, round_trip, |server| server), 0);
        let traffic = fight.play(60, |server| {
            while let Some(event) = server.poll_event() {
                hits += u32::from(
                    matches!(event, ServerEvent::World(it) if matches!(it.kind, EventKind::MetaReceived { .. })),
                );
            }
        });
        assert!(traffic.inputs >= 5.0 && hits >= 200, "it is hardly a fight: {traffic:?}, {hits} hits");
        assert!(traffic.down <= 8000 && traffic.up <= 1000, "{traffic:?} at {round_trip:?}");
    }
}

#[test]
fn a_moving_proxy_s_update_is_under_64_bytes() {
    for round_trip in ROUND_TRIPS {
        let bytes = moving_proxy_bytes(round_trip);
        assert!(bytes < 64, "{bytes} bytes at {round_trip:?}");
    }
}
