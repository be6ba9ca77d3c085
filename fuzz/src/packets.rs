//! Packets, put in the place of honest ones in a short match. An input says which of one player's packets are replaced:
//! a byte for the pacing, a byte for how many go by first, and then the replacements.

use std::hint::black_box;
use std::num::NonZeroU32;
use std::sync::LazyLock;
use std::time::Duration;

use gas_core::{AbilityId, Aim, ArchetypeId, Command, Library, Num, Point, Spawn, World};
use gas_net::{
    Client, Conditions, Direction, Network, Pacing, Packet, Peer, Player, PlayerId, Referee, Relay, RelayConfig, Rig,
    Server, ServerConfig,
};
use gas_tests::in_repository;

use crate::{SEPARATOR, pieces};

const ANA: PlayerId = PlayerId(1);
const BO: PlayerId = PlayerId(2);
/// Ticks in a second. At few, a run is quick and still sees casts begin and end.
const RATE: NonZeroU32 = NonZeroU32::new(10).unwrap();
const MOST_FRAMES: usize = 28;
const MOST_SKIPPED: u8 = 22;
/// A harm may take this many frames to show.
const AFTERMATH: usize = 5;
const PRESSES: [&str; 8] = ["Bolt", "Run", "Summon", "Charge", "Shine", "Strike", "Cast", "Wave"];

static LIBRARY: LazyLock<Library> =
    LazyLock::new(|| Library::load(in_repository("tests/net/authority/game.ron")).expect("it loads"));

/// Sees a packet, may change it, and says whether it wants more.
type Tap<'t> = &'t mut dyn FnMut(&mut Packet) -> bool;

fn world() -> World {
    World::new(&LIBRARY, 7).expect("it has no extensions")
}

/// Returns whether no packet was thrown away.
fn play<R: Referee, P: Player>(mut hub: R, machine: fn(World) -> P, tapped: Direction, tap: Tap<'_>) -> bool {
    let heroes = [(ANA, "Hero", 0), (BO, "Open", 3)].map(|(player, archetype, x)| {
        let spawn = Spawn::new(ArchetypeId::named(archetype)).at(Point::new(x, 0));
        let hero = hub.execute(&Command::Spawn(spawn)).ok().flatten().expect("it spawns");
        hub.control(player, hero);
        (player, hero)
    });
    let mut rig = Rig::new(hub, Network::new(1, Conditions::default()));
    rig.frame = Duration::from_secs(1) / RATE.get();
    for player in [ANA, BO] {
        let mut machine = machine(world());
        machine.set_ready();
        rig.join(player, machine);
    }
    let (mut frame, mut end) = (0, MOST_FRAMES);
    while frame < end {
        let ((player, hero), (_, other)) = (heroes[frame % 2], heroes[1 - frame % 2]);
        let aim = Aim::new(other, Point::new(4, 4));
        _ = rig[player].press(hero, AbilityId::named(PRESSES[frame / 2 % PRESSES.len()]), aim);
        rig.step_with(|player, direction, packet| {
            if (player, direction) == (ANA, tapped) && !tap(packet) {
                end = end.min(frame + AFTERMATH);
            }
            true
        });
        while rig[ANA].poll_event().is_some() {}
        frame += 1;
    }
    let seen = &rig[ANA];
    for actor in seen.world().actors() {
        black_box((seen.position(actor.id()), actor.attributes().map(|it| it.1).max().unwrap_or(Num::ZERO)));
        actor.effects().for_each(|it| _ = black_box(it.progress()));
        actor.runs().for_each(|it| _ = black_box(it.progress()));
        actor.abilities().for_each(|it| _ = black_box((it.cooling(), it.charges(), it.readiness())));
    }
    assert!(rig.bad_packets.iter().all(|bad| bad.0 == ANA), "a bystander is harmed: {:?}", rig.bad_packets);
    rig.bad_packets.is_empty()
}

fn play_as(has_server: bool, pacing: u8, tapped: Direction, tap: Tap<'_>) -> bool {
    if has_server {
        let mut config = ServerConfig::default();
        config.rate = RATE;
        return play(Server::new(world(), config), Client::new, tapped, tap);
    }
    let mut config =
        RelayConfig::new([Pacing::LOCKSTEP, Pacing::OPTIMISTIC, Pacing::ROLLBACK][usize::from(pacing % 3)]);
    config.rate = RATE;
    play(Relay::new(world(), config), Peer::new, tapped, tap)
}

pub fn check(has_server: bool, tapped: Direction, input: &[u8]) -> bool {
    let [pacing, skipped, rest @ ..] = input else { return false };
    let mut replacements = std::iter::repeat_n(None, usize::from(skipped % MOST_SKIPPED)).chain(pieces(rest).map(Some));
    play_as(has_server, *pacing, tapped, &mut |packet| {
        let next = replacements.next();
        next.flatten().into_iter().for_each(|bytes| packet.bytes = bytes.into());
        next.is_some()
    })
}

pub fn seeds(has_server: bool, tapped: Direction) -> Vec<Vec<u8>> {
    let of_pacing = |pacing: u8| {
        let mut honest = Vec::new();
        play_as(has_server, pacing, tapped, &mut |packet| (honest.push(packet.bytes.clone()), true).1);
        let seed = |(skipped, packets): (u8, &[Vec<u8>])| [vec![pacing, skipped], packets.join(SEPARATOR)].concat();
        Vec::from_iter((0..MOST_SKIPPED).zip(honest.windows(2)).map(seed))
    };
    (0..if has_server { 1 } else { 3 }).flat_map(of_pacing).collect()
}
