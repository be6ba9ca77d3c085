//! Whole matches drawn from a seed: random links, inputs, joins and drops. `GAS_SEEDS=0..10000` plays other seeds.

use std::collections::BTreeMap;
use std::time::Duration;

use gas_core::{
    AbilityId, ActorId, Aim, ArchetypeId, AttributeId, Command, EffectId, Library, Num, Op, Point, Refusal, Spawn,
    World,
};
use gas_net::rehearsal::CueAudit;
use gas_net::{
    Conditions, Direction, Lobby, Network, Pacing, Player, PlayerEvent, PlayerId, PredictionKey, Referee, RefereeEvent,
    Rejection, Relay, RelayConfig, Rig, Server, ServerConfig, Simulation, Verdict,
};
use gas_tests::in_repository;
use rand_core::{Rng, SeedableRng};

use crate::harness::Model;

const PLAYED: Duration = Duration::from_secs(6);

/// A library, and the archetypes of it that players are given.
type Setting = (Library, Vec<ArchetypeId>);

fn setting(paths: &[&str], heroes: &[&str]) -> Setting {
    let library =
        Library::load_all(paths.iter().chain(&["tests/net/chaos.ron"]).map(|path| in_repository(path))).unwrap();
    let keepers =
        heroes.iter().map(|hero| format!(r#""Secret{hero}": (extends: "{hero}", attribute_sets: ["Secrets"]),"#));
    let keepers = format!("(archetypes: {{{}}})", keepers.collect::<String>());
    let library = Library::from_sources(library.sources().chain([("keepers.ron", &*keepers)])).unwrap();
    (library, heroes.iter().map(|hero| ArchetypeId::named(&format!("Secret{hero}"))).collect())
}

fn settings() -> [Setting; 2] {
    let heroes = ["Cinderwright", "Ironjaw", "Nightjar", "Lamplighter", "Rimecaller", "Houndkeeper"];
    [
        setting(&["assets/arena", "assets/stage/walking.ron"], &heroes),
        setting(&["tests/net/authority/game.ron"], &["Hero"]),
    ]
}

/// Counts how often it has run each input. Presses, aims and payloads each have a point that no other has.
struct Counting {
    world: World,
    runs: BTreeMap<[Num; 2], u32>,
}

fn modify(on: ActorId, attribute: &str, op: Op, value: Num) -> Command {
    Command::Modify { source: on, attribute: AttributeId::named(attribute), op, value, on, tags: Vec::new() }
}

impl Counting {
    fn new(library: &Library, seed: u64) -> Self {
        Self { world: World::new(library, seed).unwrap(), runs: BTreeMap::new() }
    }

    fn count(&mut self, at: Point) {
        *self.runs.entry([at.x, at.y]).or_default() += 1;
    }
}

impl Simulation for Counting {
    type Payload = Point;

    fn world(&self) -> &World {
        &self.world
    }

    fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    fn obey(&mut self, by: ActorId, at: Point) -> Result<(), Refusal> {
        self.count(at);
        self.world.execute(&modify(by, "Count", Op::Add, at.x)).map(drop)
    }

    fn input(&mut self, command: &Command) -> Result<(), Refusal> {
        if let Command::Press { aim: Aim { at: Some(at), .. }, .. }
        | Command::Aim { aim: Aim { at: Some(at), .. }, .. } = *command
        {
            self.count(at);
        }
        self.world.input(command)
    }
}

/// What differs between the two models.
trait Host: Model<Simulation = Counting> {
    const KEEPS_SECRETS: bool;

    fn command(&mut self, command: &Command) -> Option<ActorId> {
        self.execute(command).ok()?
    }
    fn show(&mut self, _: PlayerId, _: ActorId, _weight: u8) {}
    fn check_end(&mut self) {}
}

impl Host for Server<Counting> {
    const KEEPS_SECRETS: bool = true;

    fn show(&mut self, player: PlayerId, actor: ActorId, weight: u8) {
        self.set_relevance(player, actor, weight);
    }
}

impl Host for Relay<Counting> {
    const KEEPS_SECRETS: bool = false;

    fn check_end(&mut self) {
        let replay = self.replay().unwrap();
        let mut offline = replay.play(self.world().library()).unwrap();
        while offline.step().unwrap() {}
        assert_eq!(offline.world().diff(self.world()), None, "an offline run ends otherwise");
    }
}

struct Luck(rand_pcg::Pcg64Mcg);

impl Luck {
    fn below(&mut self, limit: u64) -> u64 {
        self.0.next_u64() % limit
    }

    fn pick<T>(&mut self, all: impl IntoIterator<Item = T>) -> Option<T> {
        let mut all: Vec<T> = all.into_iter().collect();
        (!all.is_empty()).then(|| all.swap_remove(self.below(all.len() as u64) as usize))
    }

    fn point(&mut self) -> Point {
        let [x, y] = [(); 2].map(|()| Num::from_millionths(self.below(12_000_000) as i64 - 6_000_000));
        Point::new(x, y)
    }

    fn link(&mut self) -> Conditions {
        let mut link = Conditions::with_round_trip(Duration::from_millis([0, 50, 200, 500][self.below(4) as usize]));
        if self.below(4) > 0 {
            (link.jitter, link.burst) = (Duration::from_millis(self.below(101)), self.below(5) as u32);
            [link.loss, link.duplicates, link.reordering] = [31, 10, 20].map(|most| Num::from(self.below(most) as i32));
        }
        link
    }
}

/// What one process of a player's has made and heard.
#[derive(Default)]
struct Life {
    unanswered: BTreeMap<PredictionKey, Option<Point>>,
    cues: CueAudit,
}

enum Absence<M> {
    Outage(Conditions),
    Disconnected(Box<M>),
    Dead,
}

struct Chaos<'s, H: Host> {
    setting: &'s Setting,
    luck: Luck,
    rig: Rig<H, H::Machine>,
    heroes: BTreeMap<PlayerId, ActorId>,
    lives: BTreeMap<PlayerId, Life>,
    /// Each with when it ends.
    absences: BTreeMap<PlayerId, (Duration, Absence<H::Machine>)>,
    verdicts: Vec<(Point, Verdict)>,
    cues: CueAudit,
    /// The bytes of each withheld value, who may have it, and whether they have been sent it.
    secrets: Vec<(Vec<u8>, Option<PlayerId>, bool)>,
}

impl<H: Host> Chaos<'_, H> {
    fn enter(&mut self, player: PlayerId) {
        let spectator = player.0 == 0;
        if !spectator && !self.heroes.contains_key(&player) {
            let hero = Spawn::new(self.luck.pick(self.setting.1.clone()).unwrap()).team(player.0 as i32 % 2 + 1);
            let hero = self.rig.hub.command(&Command::Spawn(hero.at(self.luck.point()))).unwrap();
            self.rig.hub.command(&Command::Grant { on: hero, ability: AbilityId::named("Stride"), level: Num::ONE });
            self.rig.hub.control(player, hero);
            self.heroes.insert(player, hero);
            self.write_secrets(player, hero);
        }
        let mut machine = H::machine(Counting::new(&self.setting.0, 0), spectator);
        machine.set_ready();
        self.rig.network.set_conditions(player, self.luck.link());
        self.rig.join(player, machine);
        self.end_life(player);
        self.lives.insert(player, Life::default());
    }

    fn write_secrets(&mut self, player: PlayerId, hero: ActorId) {
        for (attribute, reader) in [("Vault", None), ("Purse", Some(player))] {
            let value = Num::from_millionths((1 << 55) + self.luck.below(1 << 55) as i64);
            self.rig.hub.command(&modify(hero, attribute, Op::Override, value));
            // A delta may leave out a byte or two at each end.
            self.secrets.push((postcard::to_stdvec(&value).unwrap()[1..7].to_vec(), reader, false));
        }
    }

    fn end_life(&mut self, player: PlayerId) {
        let doubled = self.lives.remove(&player).map_or(0, |life| life.cues.doubled(&self.cues));
        assert_eq!(doubled, 0, "{player:?} had a cue twice");
    }

    fn make_input(&mut self, player: PlayerId) {
        let (Some(&by), machine) = (self.heroes.get(&player), &mut self.rig[player]) else { return };
        let abilities = machine.world().actor(by).into_iter().flat_map(|hero| hero.abilities().map(|it| it.id()));
        let Some(ability) = self.luck.pick(abilities) else { return };
        let (target, at) = (self.luck.pick(machine.world().actors().map(|it| it.id())), self.luck.point());
        let aim = Aim::new(target.filter(|_| self.luck.below(4) > 0), at);
        let (made, point) = match self.luck.below(10) {
            0..5 => (machine.press(by, ability, aim), Some(at)),
            5 | 6 => (machine.release(by, ability), None),
            7 => (machine.stop(by, ability), None),
            8 => (machine.aim(by, aim), Some(at)),
            _ => (machine.send(by, &at), Some(at)),
        };
        self.lives.get_mut(&player).unwrap().unanswered.extend(made.map(|made| (made.key, point)));
    }

    fn begin_absence(&mut self, player: PlayerId) {
        let (until, usual) =
            (self.rig.now() + Duration::from_millis(self.luck.below(4000)), self.rig.network.conditions(player));
        let absence = match self.luck.below(4) {
            0 => {
                let mut outage = usual;
                outage.loss = 100.into();
                self.rig.network.set_conditions(player, outage);
                Absence::Outage(usual)
            }
            1 => Absence::Disconnected(Box::new(self.rig.disconnect(player).unwrap())),
            2 => self.rig.disconnect(player).map(|_| Absence::Dead).unwrap(),
            _ => {
                self.rig[player].leave();
                Absence::Dead
            }
        };
        self.absences.insert(player, (until, absence));
    }

    fn end_absences(&mut self, by: Duration) {
        for (player, (_, absence)) in self.absences.extract_if(.., |_, it| it.0 <= by).collect::<Vec<_>>() {
            match absence {
                Absence::Outage(usual) => self.rig.network.set_conditions(player, usual),
                Absence::Disconnected(machine) => self.rig.join(player, *machine),
                Absence::Dead => self.enter(player),
            }
        }
    }

    fn meddle(&mut self, seats: u64) {
        let (player, actor) =
            (PlayerId(self.luck.below(seats + 1)), self.luck.pick(self.rig.hub.world().actors().map(|it| it.id())));
        let (Some(on), is_here) = (actor, self.lives.contains_key(&player)) else { return };
        match self.luck.below(8) {
            _ if !is_here => self.enter(player),
            0 if !self.absences.contains_key(&player) => self.begin_absence(player),
            1 if !self.absences.contains_key(&player) => self.rig.network.set_conditions(player, self.luck.link()),
            2 | 3 => self.rig.hub.show(player, on, self.luck.below(3) as u8),
            4 => self.heroes.get(&player).copied().into_iter().for_each(|hero| self.write_secrets(player, hero)),
            _ => {
                let effect = self.luck.pick(self.setting.0.all::<EffectId>()).unwrap().into();
                self.rig.hub.command(&Command::Apply {
                    source: self.luck.pick(self.heroes.values().copied()).unwrap(),
                    effect,
                    on,
                });
            }
        }
    }

    fn step(&mut self) {
        self.rig.step_with(|player, direction, packet| {
            for (bytes, reader, was_sent) in
                self.secrets.iter_mut().filter(|_| H::KEEPS_SECRETS && direction == Direction::Down)
            {
                let is_in_it = packet.bytes.windows(bytes.len()).any(|window| window[0] == bytes[0] && window == bytes);
                assert!(!is_in_it || *reader == Some(player), "{player:?} was sent a withheld value");
                *was_sent |= is_in_it;
            }
            true
        });
        while let Some(event) = self.rig.hub.poll_event() {
            match event {
                RefereeEvent::World(event) => self.cues.happened(&event),
                RefereeEvent::Desync { desync, .. } => panic!("tick {}: {}", desync.tick, desync.difference),
                _ => {}
            }
        }
        for (player, machine) in self.rig.spokes() {
            let life = self.lives.get_mut(&player).unwrap();
            while let Some(event) = machine.poll_event() {
                match event {
                    PlayerEvent::Cue(news) => life.cues.heard(&self.setting.0, &news),
                    PlayerEvent::Verdict(key, verdict) => self
                        .verdicts
                        .extend(life.unanswered.remove(&key).expect("a key has one verdict").map(|at| (at, verdict))),
                    _ => {}
                }
            }
        }
    }

    /// Returns how many inputs were confirmed, cues were heard, and owners' values were found in their packets.
    fn play(mut self, seats: u64) -> [u64; 3] {
        (1..=seats.max(3) - 1).for_each(|player| self.enter(PlayerId(player)));
        let mut end = Duration::from_secs(60);
        while self.rig.now() < end {
            if self.rig.hub.is_playing() {
                end = end.min(self.rig.now() + PLAYED);
            }
            for player in self.rig.spokes().map(|it| it.0).collect::<Vec<_>>() {
                if self.luck.below(15) == 0 {
                    self.make_input(player);
                }
            }
            if self.luck.below(if self.rig.hub.is_playing() { 25 } else { 200 }) == 0 {
                self.meddle(seats);
            }
            self.end_absences(self.rig.now());
            self.step();
        }
        assert!(self.rig.hub.is_playing(), "the match did not start");
        self.end_absences(Duration::MAX);
        self.rig.hub.finish();
        let is_over = |rig: &mut Rig<H, H::Machine>| {
            let time = rig.hub.world().time();
            rig.hub.is_settled()
                && rig
                    .spokes()
                    .all(|it| it.1.pending_inputs() == 0 && it.1.world().time() == time && !it.1.is_playing())
        };
        // One who has only now come back may not have been heard from, so it must stay settled for a while.
        let mut settled_at = self.rig.now();
        while self.rig.now() < settled_at + Duration::from_secs(3) {
            assert!(self.rig.now() < end + Duration::from_secs(60), "the match did not settle");
            settled_at = if is_over(&mut self.rig) { settled_at } else { self.rig.now() };
            self.step();
        }
        self.check()
    }

    fn check(mut self) -> [u64; 3] {
        assert_eq!(self.rig.bad_packets, []);
        let heard = self.lives.values().map(|life| life.cues.total()).sum();
        for player in self.lives.keys().copied().collect::<Vec<_>>() {
            assert_eq!(self.rig.hub.diff(player, self.rig[player].world()), None, "{player:?}");
            assert_eq!(
                (self.lives[&player].unanswered.len(), self.lives[&player].cues.awaited()),
                (0, 0),
                "{player:?} still waits"
            );
            self.end_life(player);
        }
        let runs = &self.rig.hub.simulation().runs;
        assert!(runs.values().all(|&times| times == 1), "an input ran twice");
        for (at, verdict) in &self.verdicts {
            let has_run = runs.contains_key(&[at.x, at.y]);
            match verdict {
                Verdict::Rejected(
                    Rejection::Disconnected | Rejection::Over | Rejection::Refused(Refusal::NoSuchActor),
                ) => {}
                Verdict::Rejected(Rejection::NotYours | Rejection::TooFast) => {
                    assert!(!has_run, "{verdict:?}, yet it ran")
                }
                _ => assert!(has_run, "{verdict:?}, yet it did not run"),
            }
        }
        self.rig.hub.check_end();
        let confirmed = self.verdicts.iter().filter(|it| it.1 == Verdict::Confirmed).count();
        [confirmed as u64, heard, self.secrets.iter().filter(|secret| secret.2).count() as u64]
    }
}

fn play_seeds<H: Host>(most_players: u64, host: impl Fn(u64, Counting, Lobby) -> H) {
    let (settings, mut totals, mut failed) = (settings(), [0; 3], Vec::new());
    for seed in gas_tests::seeds("GAS_SEEDS", 120) {
        let play = || {
            let mut luck = Luck(SeedableRng::seed_from_u64(seed));
            let (setting, mut lobby) = (&settings[usize::from(luck.below(3) == 0)], Lobby::default());
            (lobby.players_to_start, lobby.ready_timeout) = (2, Duration::from_secs(8));
            [lobby.silence, lobby.reconnect_window] = [2500, 500 + luck.below(3000)].map(Duration::from_millis);
            let mut rig =
                Rig::new(host(seed, Counting::new(&setting.0, seed), lobby), Network::new(seed, Conditions::default()));
            rig.frame = Duration::from_millis(8 + luck.below(10));
            let seats = 2 + luck.below(most_players - 1) * luck.below(4).min(1) / (1 + luck.below(2));
            let (heroes, lives, absences, verdicts, cues, secrets) = Default::default();
            Chaos { setting, luck, rig, heroes, lives, absences, verdicts, cues, secrets }.play(seats)
        };
        match std::panic::catch_unwind(std::panic::AssertUnwindSafe(play)) {
            Ok(counts) => (0..3).for_each(|nth| totals[nth] += counts[nth]),
            Err(_) => {
                eprintln!("that was GAS_SEEDS={seed}..{}", seed + 1);
                failed.push(seed);
            }
        }
    }
    println!("inputs confirmed, cues heard and owners' values seen: {totals:?}");
    assert_eq!(failed, [0; 0], "these seeds fail");
    assert!(totals[0] > 0 && totals[1] > 0 && (totals[2] > 0) == H::KEEPS_SECRETS, "the checks had nothing to look at");
}

#[test]
fn random_matches_under_a_server_end_equal() {
    play_seeds(3, |seed, world, lobby| {
        let mut config = ServerConfig::default();
        (config.lobby, config.bytes_per_second) = (lobby, [32_000, 4000][usize::from(seed % 5 == 0)]);
        config.even_latency = (seed % 7 == 0).then_some(Duration::from_millis(150));
        Server::new(world, config)
    });
}

#[test]
fn random_matches_with_inputs_only_end_equal() {
    play_seeds(6, |seed, world, lobby| {
        let mut pacing = [Pacing::LOCKSTEP, Pacing::OPTIMISTIC, Pacing::ROLLBACK][seed as usize % 3];
        if seed % 30 == 2 {
            (pacing.input_delay, pacing.deadline) = (gas_net::InputDelay::Ticks(2), Some(Duration::from_millis(50)));
        }
        let mut config = RelayConfig::new(pacing);
        config.lobby = lobby;
        Relay::new(world, config)
    });
}
