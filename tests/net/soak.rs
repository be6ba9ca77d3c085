//! A long match in the arena, in which players and bots come and go and the assets are edited. `GAS_SOAK=1440` plays a
//! day, in minutes.

use std::collections::VecDeque;
use std::time::Duration;

use gas_core::{ArchetypeId, Command, EventKind, Library, Point, Spawn, TagId, World};
use gas_net::{
    Client, Conditions, Network, Pacing, Peer, Player, PlayerId, Referee, RefereeEvent, Relay, RelayConfig, Rig,
    Server, ServerConfig,
};
use gas_tests::fight::{Hands, arena, spawn_hero};

const PLAYERS: usize = 2;
const BOTS: usize = 6;
const TURN: Duration = Duration::from_secs(20);

const DAY: u64 = 1440;

fn minutes() -> u64 {
    std::env::var("GAS_SOAK").map_or(6, |minutes| minutes.parse().unwrap())
}

/// `edit` is called each minute, with assets that differ from the last.
fn soak<R: Referee, P: Player>(hub: R, machine: fn(World) -> P, edit: fn(&mut R, &Library)) {
    let turns = 3 * minutes() as usize;
    let library = hub.world().library().clone();
    let edited =
        library.to_builder().tag("Aaa.First").define("effects", "Aaa", "(duration: Infinite)").build().unwrap();
    let kinds = Vec::from_iter(library.all::<ArchetypeId>().filter(|&it| library.name(it).ends_with("Bot")));
    let mut rig = Rig::new(hub, Network::new(1, Conditions::with_round_trip(Duration::from_millis(100))));
    rig.frame = Duration::from_millis(50);
    let (mut players, mut bots, mut deaths) = (VecDeque::new(), VecDeque::new(), 0);
    let mut held: Vec<i64> = Vec::with_capacity(turns);
    for turn in 0..turns {
        let heap = allocation_counter::measure(|| {
            if players.len() == PLAYERS {
                let (player, hero, _) = players.pop_front().unwrap();
                rig.disconnect(player);
                rig.network.forget(player);
                rig.hub.execute(&Command::Despawn { actor: hero }).unwrap();
                bots.drain(..2).for_each(|actor| _ = rig.hub.execute(&Command::Despawn { actor }).unwrap());
            }
            while bots.len() < BOTS {
                let (kind, nth) = (kinds[(turn + bots.len()) % kinds.len()], bots.len() as i32);
                let bot = Spawn::new(kind).team(1 + nth % 2).at(Point::new(2 * nth - 5, 2));
                bots.extend(rig.hub.execute(&Command::Spawn(bot)).unwrap());
            }
            let (player, hero) = (PlayerId(turn as u64), spawn_hero(&mut rig.hub, turn % 6).unwrap());
            let mut joining = machine(World::new(&library, 0).unwrap());
            joining.set_ready();
            rig.hub.control(player, hero);
            rig.join(player, joining);
            players.push_back((player, hero, Hands::new(player.0)));
            if turn % 3 == 2 {
                edit(&mut rig.hub, [&edited, &library][turn / 3 % 2]);
            }
            let end = rig.now() + TURN;
            while rig.now() < end {
                let now = rig.now();
                for (player, hero, hands) in &mut players {
                    hands.play(now, &mut rig[*player], *hero);
                    while rig[*player].poll_event().is_some() {}
                }
                rig.step();
                while let Some(event) = rig.hub.poll_event() {
                    let RefereeEvent::World(event) = event else { continue };
                    assert!(!matches!(event.kind, EventKind::Fault(_)), "{event:?}");
                    deaths += usize::from(
                        event.kind == EventKind::TagAdded { tag: TagId::named("State.Dead"), implied: false },
                    );
                }
            }
            assert!(players.iter().all(|player| rig[player.0].is_playing()) && rig.bad_packets.is_empty());
        });
        held.push(held.last().unwrap_or(&0) + heap.bytes_current);
    }
    let thirds = Vec::from_iter(held.chunks(turns / 3).map(|third| *third.iter().max().unwrap()));
    println!("{deaths} deaths; the most bytes held in each third: {thirds:?}");
    assert!(deaths > turns / 3 && thirds[2] < thirds[1] + thirds[1] / 10, "{deaths} deaths, {thirds:?}");
}

#[test]
fn a_server_and_its_clients_hold_no_more_as_time_goes_by() {
    let mut config = ServerConfig::default();
    config.share_assets = true;
    soak(Server::new(arena(), config), Client::new, |server, library| _ = server.reload(library).unwrap());
}

/// A relay takes no edits.
#[test]
fn a_relay_and_its_peers_hold_no_more_as_time_goes_by() {
    let mut config = RelayConfig::new(Pacing::OPTIMISTIC);
    // In less than a day, its replay must come to the limit as often.
    config.replay_bytes = (u64::from(config.replay_bytes) * minutes().min(DAY) / DAY) as u32;
    soak(Relay::new(arena(), config), Peer::new, |_, _| {});
}
