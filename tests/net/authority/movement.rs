//! Where actors are drawn, what is in range, and a game's own movement.

use gas_core::{ActorId, Aim, ArchetypeId, Command, GameState, Num, Point, Refusal, Spawn, TagId, World};
use gas_net::{InputError, Player, Referee, Rejection, ServerConfig, Simulation, Verdict};
use serde::{Deserialize, Serialize};

use super::harness::*;

/// Over a second, in thousandths: the least and the most that an actor is drawn to move along x in a frame.
fn strides<S: Simulation>(game: &mut Match<S>, player: gas_net::PlayerId, actor: ActorId) -> (i64, i64) {
    let stride = |_| {
        let before = game[player].position(actor).unwrap().x;
        game.step();
        millis(game[player].position(actor).unwrap().x - before)
    };
    let strides: Vec<i64> = (0..250).map(stride).collect();
    (*strides.iter().min().unwrap(), *strides.iter().max().unwrap())
}

#[test]
fn a_proxy_is_drawn_smoothly_in_the_past_and_an_own_actor_in_the_future() {
    let mut conditions = lag(100);
    conditions.jitter = ms(30);
    let (mut game, _, bo) = duel_with(ServerConfig::default(), conditions);
    game.press(BO, "Run", Point::new(100, 0));
    game.wait(1000);
    for player in [ANA, BO] {
        let (least, most) = strides(&mut game, player, bo);
        assert!(least >= 37 && most <= 43, "{player:?}: {least} to {most}");
    }
    let truth = game.hub.world().actor(bo).unwrap().position().x;
    let [proxy, own] = [ANA, BO].map(|player| millis(game[player].position(bo).unwrap().x - truth));
    assert!((-2000..-500).contains(&proxy) && (500..2000).contains(&own), "{proxy}, {own}");
    game.settle();
}

/// `bo` flees, and `ana` strikes when she sees him pass `x`.
fn strike_at(x: &str, max_rewind: u64) -> (Result<(), Refusal>, Option<Verdict>) {
    let (mut game, _, bo) = duel_with(config(|it| it.max_rewind = ms(max_rewind)), lag(200));
    game.press(BO, "Run", Point::new(100, 0));
    game.until(|game| game[ANA].position(bo).unwrap().x >= x.parse().unwrap());
    assert!(game.hub.world().actor(bo).unwrap().position().x > 10.into());
    let press = game.press(ANA, "Strike", bo);
    game.settle();
    (press.result, game.verdict(ANA, press))
}

#[test]
fn range_is_checked_against_what_the_player_saw_up_to_the_limit() {
    let out_of_range = (Err(Refusal::BadTarget), refused(Refusal::BadTarget));
    assert_eq!(strike_at("9.8", 500), (Ok(()), Some(Verdict::Confirmed)));
    assert_eq!(strike_at("10.2", 500), out_of_range);
    assert_eq!(strike_at("9.8", 100), out_of_range);
}

/// Which way an actor walks along x, at 6 a second.
#[derive(Serialize, Deserialize)]
struct Stick(i8);

impl GameState for Stick {
    const NAME: &'static str = "stick";
}

struct Walking(World);

impl Simulation for Walking {
    /// The stick, and padding.
    type Payload = (i8, Vec<u8>);

    fn world(&self) -> &World {
        &self.0
    }

    fn world_mut(&mut self) -> &mut World {
        &mut self.0
    }

    fn obey(&mut self, by: ActorId, (stick, _): Self::Payload) -> Result<(), Refusal> {
        if (-1..=1).contains(&stick) { self.0.set_state(by, &Stick(stick)) } else { Err(Refusal::Invalid("too fast")) }
    }

    fn step(&mut self, until: Num) {
        let span = until - self.0.time();
        self.0.advance_to(until);
        let free = self.0.actors().filter(|it| it.has(TagId::named("State.Stunned")) == Ok(false));
        for (actor, from) in free.map(|it| (it.id(), it.position())).collect::<Vec<_>>() {
            if let Ok(Some(Stick(stick @ (-1 | 1)))) = self.0.state(actor) {
                let at = Point::new(from.x + span * (6 * i32::from(stick)).into(), 0);
                _ = self.0.execute(&Command::ReportPosition { actor, at });
            }
        }
    }
}

fn walk() -> (Match<Walking>, ActorId) {
    let mut game = Match::new(gas_tests::library(GAME), ServerConfig::default(), lag(200), Walking);
    let ana = game.truth().spawn(Spawn::new(ArchetypeId::named("Hero")).host_moved()).unwrap();
    game.hub.control(ANA, ana);
    game.start(&[ANA, BO]);
    (game, ana)
}

fn x(world: &World, actor: ActorId) -> i64 {
    millis(world.actor(actor).unwrap().position().x)
}

#[test]
fn a_games_own_movement_is_predicted_exactly_and_glides_for_others() {
    let (mut game, ana) = walk();
    assert_eq!(game[ANA].send(ana, &(1, vec![])).unwrap().result, Ok(()));
    game.wait(80);
    assert!(x(game[ANA].world(), ana) >= 399 && x(game.hub.world(), ana) == 0);
    game.wait(500);
    let (least, most) = strides(&mut game, BO, ana);
    assert!(least >= 22 && most <= 26, "{least} to {most}");
    game[ANA].send(ana, &(0, vec![])).unwrap();
    let stopped_at = x(game[ANA].world(), ana);
    game.settle();
    assert_eq!((x(game.hub.world(), ana), game[ANA].stats().corrections), (stopped_at, 0));
}

#[test]
fn a_games_own_movement_is_replayed_after_a_surprise() {
    let (mut game, ana) = walk();
    game[ANA].send(ana, &(1, vec![])).unwrap();
    game.wait(500);
    apply(game.truth(), "Stun", ana);
    let stunned_at = x(game.hub.world(), ana);
    game.wait(80);
    assert!(x(game[ANA].world(), ana) > stunned_at + 500);
    game.wait(200);
    assert_eq!(x(game[ANA].world(), ana), stunned_at);
    game.wait(1500);
    game.press(ANA, "Tap", Aim::NONE);
    game.settle();
    assert_eq!(game[ANA].stats().corrections, 1);
}

#[test]
fn a_payload_that_the_game_refuses_is_rejected_and_a_long_one_is_not_sent() {
    let (mut game, ana) = walk();
    assert_eq!(game[ANA].send(ana, &(1, vec![0; 300])), Err(InputError::Payload));
    // More than one packet holds.
    let inputs = [9; 10].map(|stick| game[ANA].send(ana, &(stick, vec![0; 250])).unwrap());
    game.wait(1500);
    game.settle();
    for input in inputs {
        assert!(matches!(game.verdict(ANA, input), Some(Verdict::Rejected(Rejection::Refused(Refusal::Invalid(_))))));
    }
    assert_eq!(x(game.hub.world(), ana), 0);
}
