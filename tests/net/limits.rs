//! Each limit of network play in `docs/limits.md`: just below its figure, and far above.

use std::ops::Range;
use std::time::Duration;

use gas_core::{AbilityId, ActorId, Aim, ArchetypeId, Command, Library, Refusal, Spawn, World};
use gas_net::rehearsal::{Mode, Rehearsal, RehearsalError};
use gas_net::udp::Status;
use gas_net::{
    BadPacket, Channel, CueStatus, Direction, Hub, HubTransport, InputError, JoinRefusal, Lobby, Pacing, Packet,
    Player, PlayerEvent, PlayerId, Referee, RefereeEvent, Relay, RelayConfig, Server, ServerConfig, Simulation, Spoke,
    SpokeTransport, Verdict,
};

use crate::harness::{ANA, CY, Match, Model, cut, lag, millis, ms, value};
use crate::loopback::{Proxy, Table};

const GAME: &str = r#"(
    tags: ["Cue.Shot"],
    attribute_sets: {"Body": (attributes: {"Shots": ()})},
    abilities: {
        "Tap": (steps: [Modify(attribute: "Shots", value: 1)]),
        "Volley250": (steps: [Repeat(times: 250, steps: [Cue(tag: "Cue.Shot")])]),
        "Volley1020": (steps: [Repeat(times: 1020, steps: [Cue(tag: "Cue.Shot")])]),
        "Volley2500": (steps: [Repeat(times: 2500, steps: [Cue(tag: "Cue.Shot")])]),
    },
    archetypes: {"Hero": (attribute_sets: ["Body"], abilities: ["Tap", "Volley250", "Volley1020", "Volley2500"])},
)"#;

/// Takes any payload.
struct Game(World);

impl Simulation for Game {
    type Payload = Vec<u8>;

    fn world(&self) -> &World {
        &self.0
    }

    fn world_mut(&mut self) -> &mut World {
        &mut self.0
    }

    fn obey(&mut self, _: ActorId, _: Vec<u8>) -> Result<(), Refusal> {
        Ok(())
    }
}

fn blank() -> Game {
    Game(World::new(&gas_tests::library(GAME), 7).unwrap())
}

/// It asks for far more seats than there can be, and is slow to lose anybody.
fn lobby() -> Lobby {
    let mut lobby = Lobby::default();
    (lobby.seats, lobby.silence) = (u32::MAX, ms(60_000));
    lobby
}

fn server(rate: u32) -> Server<Game> {
    let mut config = ServerConfig::default();
    (config.rate, config.lobby) = (rate.try_into().unwrap(), lobby());
    Server::new(blank(), config)
}

/// It asks for far more prediction than there can be, and waits for nobody.
fn relay(rate: u32) -> Relay<Game> {
    let mut config = RelayConfig::new(Pacing::ROLLBACK);
    (config.rate, config.lobby) = (rate.try_into().unwrap(), lobby());
    (config.pacing.prediction, config.pacing.deadline) = (ms(60_000), Some(ms(0)));
    Relay::new(blank(), config)
}

/// `ANA` plays, over a perfect link.
fn playing<R: Model<Simulation = Game>>(mut hub: R) -> (Match<R>, ActorId) {
    let ana = hub.execute(&Command::Spawn(Spawn::new(ArchetypeId::named("Hero")))).unwrap().unwrap();
    hub.control(ANA, ana);
    let mut game = Match::around(hub, lag(0), blank);
    game.frame = ms(16);
    game.start(&[ANA]);
    (game, ana)
}

#[test]
fn a_packet_has_1200_bytes() {
    fn check<R: Model<Simulation = Game>>(hub: R) {
        let (mut game, _) = playing(hub);
        // The first part of a message, which a player takes and a hub reads but cannot make sense of.
        let part = |bytes: usize| postcard::to_stdvec(&(3_u8, false, vec![0_u8; bytes - 4])).unwrap();
        let (now, full, huge) = (game.now(), part(1200), part(12_000));
        assert_eq!(full.len(), 1200);
        let of_player = [&full, &huge].map(|bytes| game[ANA].handle_packet(now, bytes));
        assert_eq!(of_player, [Ok(()), Err(BadPacket::TooLarge)]);
        let of_hub = [&full, &huge].map(|bytes| game.hub.handle_packet(now, ANA, bytes));
        assert_eq!(of_hub, [Err(BadPacket::Unreadable), Err(BadPacket::TooLarge)]);
    }
    check(server(60));
    check(relay(60));
}

#[test]
fn a_message_has_16_mib() {
    for (bytes, fits) in [((16 << 20) - 4096, true), (24 << 20, false)] {
        // The welcome brings the server's files, which are mostly comments.
        let padded = |name: &str| (format!("{name}.ron"), format!("//{}\n(tags: [\"{name}\"])", "x".repeat(bytes / 2)));
        let library = Library::from_sources(["A", "B"].map(padded)).unwrap();
        let mut config = ServerConfig::default();
        config.share_assets = true;
        let mut game = Match::around(Server::new(Game(World::new(&library, 7).unwrap()), config), lag(0), blank);
        game.enter(ANA);
        game.wait(200);
        assert_joins_only_if(fits, game);
    }
}

fn assert_joins_only_if<R: Model>(fits: bool, mut game: Match<R>) {
    let refusal = JoinRefusal::TooLarge;
    let heard = game.milestones(ANA);
    assert!(
        if fits { heard.contains(&PlayerEvent::Joined) } else { heard == [PlayerEvent::Refused(refusal)] },
        "{heard:?}"
    );
    assert_eq!(game.told().contains(&RefereeEvent::Refused { player: ANA, refusal }), !fits);
    assert_eq!(game.bad_packets, []);
}

/// Gives the actor a mebibyte that does not deflate, under each of the names.
fn burden(hub: &mut impl Referee, actor: ActorId, names: Range<u32>) {
    for name in names {
        let mut bytes = vec![0; 1 << 20];
        rand_core::Rng::fill_bytes(&mut rand_pcg::Pcg64Mcg::new(u128::from(name) << 64), &mut bytes);
        hub.execute(&Command::SetState { on: Some(actor), name: name.to_string(), bytes: Some(bytes) }).unwrap();
    }
}

#[test]
#[ignore = "for .ci/limits"]
fn a_world_too_large_to_send_turns_a_player_away() {
    fn check<R: Model<Simulation = Game>>(mut hub: R, mebibytes: u32) {
        let hero = hub.execute(&Command::Spawn(Spawn::new(ArchetypeId::named("Hero")))).unwrap().unwrap();
        hub.control(ANA, hero);
        burden(&mut hub, hero, 0..mebibytes);
        let mut game = Match::around(hub, lag(0), blank);
        game.frame = ms(16);
        game.enter(ANA);
        game.until(|game| !game.milestones(ANA).is_empty());
        assert_joins_only_if(mebibytes < 16, game);
    }
    for mebibytes in [15, 40] {
        check(server(60), mebibytes);
        check(relay(60), mebibytes);
    }
}

#[test]
#[ignore = "for .ci/limits"]
fn a_peer_joins_again_when_a_tick_is_too_large_to_send() {
    let (mut game, ana) = playing(relay(60));
    (0..17).for_each(|_| burden(&mut game.hub, ana, 0..1));
    game.wait(3000);
    let tap = game.tap(ANA);
    game.wait(300);
    game.hub.finish();
    game.until(|game| game.hub.is_settled());
    assert_eq!(game.hub.diff(ANA, game[ANA].world()), None);
    assert_eq!(game.verdict(ANA, tap), Some(Verdict::Confirmed));
    assert!(game.network.bytes_sent(ANA, Direction::Down) < 2 << 20);
}

#[test]
#[ignore = "for .ci/limits"]
fn a_desync_in_a_world_too_large_to_send_says_so() {
    let (mut game, ana) = playing(relay(60));
    game.hub.set_pacing(Pacing::LOCKSTEP);
    for names in [0..9, 9..18] {
        burden(&mut game.hub, ana, names);
        game.wait(300);
    }
    game[ANA].world_mut().execute(&Command::Despawn { actor: ana }).unwrap();
    game.wait(300);
    let says_so =
        |it: &PlayerEvent| matches!(it, PlayerEvent::Desync(desync) if desync.difference.contains("too large"));
    assert!(game.heard(ANA).iter().any(says_so));
    game.until(|game| game.milestones(ANA).contains(&PlayerEvent::Refused(JoinRefusal::TooLarge)));
}

#[test]
#[ignore = "for .ci/limits"]
fn a_relay_keeps_32_mib_of_its_replay() {
    for (mebibytes, kept) in [(31, 31..32), (200, 16..34)] {
        let mut hub = relay(60);
        for nth in 1..=mebibytes {
            for bytes in [Some(vec![7; 1 << 20]), None] {
                hub.execute(&Command::SetState { on: None, name: "load".into(), bytes }).unwrap();
            }
            (0..22).for_each(|frame| hub.update(ms(nth * 1100 + frame * 50)));
        }
        let size = hub.replay().unwrap().to_bytes().unwrap().len() >> 20;
        assert!(kept.contains(&size), "{size} MiB");
    }
}

#[test]
fn a_replay_that_is_handed_out_is_not_read_until_it_is_used() {
    let (mut game, _) = playing(relay(60));
    game.wait(60_000);
    let mut replay = None;
    let heap = allocation_counter::measure(|| replay = game.hub.replay());
    let size = replay.unwrap().to_bytes().unwrap().len();
    assert!(size > 20_000 && heap.bytes_max < 4 * size as u64, "{} for {size}", heap.bytes_max);
}

#[test]
fn actors_that_were_given_and_have_gone_do_not_pile_up_in_a_relays_welcome() {
    let welcome_after = |heroes| {
        let (mut game, ana) = playing(relay(60));
        for _ in 0..heroes {
            let actor = game.hub.execute(&Command::Spawn(Spawn::new(ArchetypeId::named("Hero")))).unwrap().unwrap();
            game.hub.control(ANA, actor);
            game.hub.execute(&Command::Despawn { actor }).unwrap();
        }
        game.wait(300);
        assert_eq!(game[ANA].controlled(), [ana]);
        game.watch(CY);
        game.until(|game| game.milestones(CY).contains(&PlayerEvent::Joined));
        game.network.bytes_sent(CY, Direction::Down)
    };
    assert!(welcome_after(500) < welcome_after(0) + 200);
}

#[test]
fn a_payload_has_256_bytes() {
    fn check<R: Model<Simulation = Game>>(hub: R) {
        let (mut game, ana) = playing(hub);
        // Its length takes two.
        let full = game[ANA].send(ana, &vec![0; 254]).unwrap();
        assert_eq!([255, 100_000].map(|bytes| game[ANA].send(ana, &vec![0; bytes])), [Err(InputError::Payload); 2]);
        game.wait(300);
        assert_eq!((game.verdict(ANA, full), game[ANA].stats().inputs), (Some(Verdict::Confirmed), 1));
    }
    check(server(60));
    check(relay(60));
}

#[test]
fn a_player_has_128_inputs_that_have_not_run() {
    fn check<R: Model<Simulation = Game>>(hub: R) {
        let (mut game, ana) = playing(hub);
        for nth in 0..10_000 {
            let error = game[ANA].press(ana, AbilityId::named("Tap"), Aim::NONE).err();
            assert_eq!(error, (nth >= 128).then_some(InputError::Backlog));
        }
        game.wait(1000);
        assert_eq!((value(game.hub.world(), ana, "Shots"), game[ANA].stats().confirmed), (Some(128), 128));
    }
    check(server(60));
    check(relay(60));
}

#[test]
fn a_player_sends_500_packets_a_second() {
    const LEAVE: &[u8] = &[2];
    fn read_in_4_seconds(mut hub: impl Hub, per_second: u32) -> usize {
        let times = (0..4 * per_second).map(|nth| Duration::from_secs(nth.into()) / per_second);
        times.filter(|&now| hub.handle_packet(now, CY, LEAVE) != Err(BadPacket::Flood)).count()
    }
    // A second's worth may come at once.
    for (per_second, read) in [(495, 1980..=1980), (10_000, 2495..=2500)] {
        let counts = [read_in_4_seconds(server(60), per_second), read_in_4_seconds(relay(60), per_second)];
        assert!(counts.iter().all(|count| read.contains(count)), "{counts:?} at {per_second}");
    }
}

#[test]
fn a_match_has_1024_seats() {
    fn check<R: Model<Simulation = Game>>(mut hub: R) {
        let mut spectator = R::machine(blank(), true);
        spectator.handle_connect();
        let greeting = spectator.poll_packet().unwrap().bytes;
        (1000..2023).for_each(|id| hub.handle_packet(Duration::ZERO, PlayerId(id), &greeting).unwrap());
        let (mut game, _) = playing(hub);
        let (tap, now) = (game.tap(ANA), game.now());
        (3000..4000).for_each(|id| game.hub.handle_packet(now, PlayerId(id), &greeting).unwrap());
        game.wait(200);
        let is_full = |it: &&RefereeEvent| matches!(it, RefereeEvent::Refused { refusal: JoinRefusal::Full, .. });
        assert_eq!((game.hub.players().count(), game.told().iter().filter(is_full).count()), (1024, 1000));
        assert_eq!(game.verdict(ANA, tap), Some(Verdict::Confirmed));
    }
    check(server(60));
    check(relay(60));
}

#[test]
fn a_second_has_1000_ticks() {
    fn micros_in_a_tick<R: Model<Simulation = Game>>(hub: R) -> i64 {
        let (mut game, _) = playing(hub);
        let before = game.hub.world().time();
        game.frame = Duration::from_micros(250);
        game.until(|game| game.hub.world().time() > before);
        (game.hub.world().time() - before).millionths()
    }
    for (rate, micros) in [(990, 1010..=1011), (1_000_000, 1000..=1000)] {
        let lengths = [micros_in_a_tick(server(rate)), micros_in_a_tick(relay(rate))];
        assert!(lengths.iter().all(|length| micros.contains(length)), "{lengths:?} at {rate}");
    }
}

#[test]
fn prediction_goes_2_seconds_past_the_last_state() {
    fn check<R: Model<Simulation = Game>>(hub: R) {
        let (mut game, _) = playing(hub);
        let known = game.hub.world().time();
        for (outage, expected) in [(1800, 1800..=1950), (7000, 1950..=2000)] {
            game.wait_with(outage, cut(ANA, Direction::Down));
            let ahead = millis(game[ANA].world().time() - known);
            assert!(expected.contains(&ahead), "{ahead} ms");
        }
    }
    check(server(60));
    check(relay(60));
}

/// How many of a volley's cues are predicted, and how many confirmed.
fn volley<R: Model<Simulation = Game>>(hub: R, cues: u32) -> [usize; 2] {
    let (mut game, _) = playing(hub);
    game.press(ANA, &format!("Volley{cues}"), Aim::NONE);
    game.wait(300);
    let news = game.cues(ANA, "Cue.Shot");
    [CueStatus::Predicted, CueStatus::Confirmed].map(|status| news.iter().filter(|&&it| it == status).count())
}

#[test]
fn a_player_has_1024_predicted_cues() {
    assert_eq!([1020, 2500].map(|cues| volley(relay(60), cues)), [[1020, 1020], [1024, 2500]]);
}

#[test]
fn a_server_keeps_256_of_a_player_s_own_cues_to_send() {
    assert_eq!([250, 2500].map(|cues| volley(server(60), cues)), [[250, 250], [1024, 256]]);
}

#[test]
fn a_machine_keeps_262_144_events() {
    const MOST: u64 = 262_144;
    let kicked = |id| RefereeEvent::Refused { player: PlayerId(id), refusal: JoinRefusal::Kicked };
    for events in [MOST, 2 * MOST] {
        let mut hub = server(60);
        for id in 0..events {
            hub.kick(PlayerId(id));
            hub.poll_packet();
        }
        assert!(std::iter::from_fn(|| hub.poll_event()).eq((events - MOST..events).map(kicked)));
    }
}

#[test]
fn a_rehearsal_has_no_more_players_than_a_match() {
    let actors: String = (0..1025).map(|nth| format!(r#""a{nth}": (archetype: "Hero"),"#)).collect();
    let presses: String = (0..1025).map(|nth| format!(r#"Press(ability: "Tap", by: "a{nth}"),"#)).collect();
    let text = format!(r#"(scenarios: {{"crowd": (actors: {{{actors}}}, script: [{presses}])}})"#);
    let library = Library::from_sources([("game.ron", GAME), ("crowd.ron", &text)]).unwrap();
    let refusal = Rehearsal::new(Mode::Server, lag(0)).play(library.scenario("crowd").unwrap()).err();
    assert!(matches!(refusal, Some(RehearsalError::TooManyPlayers)), "{refusal:?}");
}

#[test]
fn a_connection_outlasts_10_seconds_of_silence() {
    let mut table = Table::with_ana();
    table.now += ms(9500);
    (0..50).for_each(|_| table.step());
    assert_eq!((table.spokes[0].0.status(), table.hub.disconnects.len()), (Status::Connected, 0));
    table.now += ms(60_000);
    table.until(|table| table.spokes[0].0.status() == Status::TimedOut && table.hub.disconnects.len() == 1);
}

/// A connection that has carried a packet each way, with frames of 10 ms.
fn warmed_up() -> Table {
    let mut table = Table::with_ana();
    table.hub.say(b"hello");
    table.spokes[0].1.say(b"hello");
    table.until(|table| table.hub.heard.len() + table.spokes[0].1.heard.len() == 2);
    (0..10).for_each(|_| table.step());
    (table.hub.heard, table.spokes[0].1.heard, table.frame) = (Vec::new(), Vec::new(), ms(10));
    table
}

/// How many small packets get through, of those that are offered evenly over a second.
fn carried(direction: Direction, channel: Channel, offered: usize) -> usize {
    let mut table = warmed_up();
    for frame in 0..100 {
        let sender = if direction == Direction::Up { &mut table.spokes[0].1 } else { &mut table.hub };
        let count = offered * (frame + 1) / 100 - offered * frame / 100;
        sender.outbox.extend(vec![Packet { channel, bytes: vec![0] }; count]);
        table.step();
    }
    // With time stopped, only what is under way arrives.
    table.frame = Duration::ZERO;
    (0..20).for_each(|_| table.step());
    assert_eq!(table.spokes[0].0.status(), Status::Connected);
    table.hub.heard.len() + table.spokes[0].1.heard.len()
}

#[test]
fn reliable_packets_go_at_1747_a_second_down_and_250_up() {
    for (direction, limit) in [(Direction::Down, 1747), (Direction::Up, 250)] {
        let [below, above] = [limit - 10, limit * 10].map(|offered| carried(direction, Channel::Reliable, offered));
        // The first frame may take 28.
        assert!(below == limit - 10 && (limit..=limit + 28).contains(&above), "{below} and {above} {direction:?}");
    }
}

#[test]
fn a_socket_reads_2000_packets_a_second_from_a_player() {
    let [below, above] = [1990, 20_000].map(|offered| carried(Direction::Up, Channel::Unreliable, offered));
    // A second's worth may come at once, and a datagram is read whole.
    assert!(below == 1990 && (3800..=4300).contains(&above), "{below} and {above}");
}

#[test]
fn a_connection_has_96_kib_unacknowledged() {
    for (offered, sent) in [(80, 80), (1000, (96 << 10) / 1200)] {
        let mut table = warmed_up();
        (0..offered).for_each(|_| table.hub.say(&[0; 1200]));
        // The player reads, and sends nothing.
        for _ in 0..25 {
            let Table { socket, hub, spokes, now, .. } = &mut table;
            let (client, spoke) = &mut spokes[0];
            *now += ms(10);
            socket.receive(*now, hub);
            socket.send(hub);
            std::thread::sleep(Duration::from_micros(200));
            client.receive(*now, spoke);
        }
        assert_eq!(table.spokes[0].1.heard.len(), sent);
        table.until(|table| table.spokes[0].1.heard.len() >= offered.min(100));
    }
}

#[test]
fn a_connection_has_20_mib_waiting() {
    // Each counts as 64 bytes more than it has.
    for (packets, lasts) in [((20 << 20) / (1200 + 64), true), ((40 << 20) / 1200, false)] {
        let mut table = warmed_up();
        (0..packets).for_each(|_| table.hub.say(&[0; 1200]));
        table.until(|table| table.spokes[0].1.heard.len() > 50 || !table.hub.disconnects.is_empty());
        assert_eq!(table.hub.disconnects.is_empty(), lasts);
    }
}

#[test]
fn a_player_has_1024_packets_waiting_for_a_lost_one() {
    for (early, lasts) in [(1020, true), (5000, false)] {
        let (mut proxy, mut table) = Proxy::before_ana();
        let mut play = |table: &mut Table, frames: u32, longest: usize| {
            for _ in 0..frames {
                table.step();
                proxy.forward(|_, datagram| datagram.len() <= longest);
            }
        };
        play(&mut table, 50, usize::MAX);
        assert_eq!(table.spokes[0].0.status(), Status::Connected);
        // Only the first is this long, and it is lost for 6 s.
        table.spokes[0].1.say(&[0; 1200]);
        (0..early).for_each(|_| table.spokes[0].1.say(&[0]));
        play(&mut table, 300, 1200);
        assert_eq!((table.hub.heard.len(), table.hub.disconnects.is_empty()), (0, lasts));
        play(&mut table, 50, usize::MAX);
        assert_eq!(table.hub.heard.len(), if lasts { early + 1 } else { 0 });
    }
}

/// How many of `count` players get in, coming 16 at a time. Those who do not `stay` leave at once.
fn admitted(count: u64, stay: bool) -> usize {
    let (mut table, mut admitted) = (Table::empty(), 0);
    table.frame = Duration::from_micros(500);
    let mut seated = Vec::new();
    for first in (0..count).step_by(16) {
        (first..first + 16).for_each(|nth| table.connect(&table.token_for(PlayerId(nth)), Default::default()));
        (0..12).for_each(|_| table.step());
        table.spokes.retain(|spoke| spoke.0.status() == Status::Connected);
        admitted += table.spokes.len();
        seated.append(&mut table.spokes);
        seated.retain(|_| stay);
    }
    admitted
}

#[test]
#[ignore = "for .ci/limits"]
fn a_socket_has_1024_connections_and_takes_2048_tokens_at_a_time() {
    assert_eq!([admitted(4096, true), admitted(4096, false)], [1024, 2048]);
}
