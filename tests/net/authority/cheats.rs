//! A client that has been altered to lie gains nothing.

use gas_core::{AbilityId, ActorId, Aim, Point, Refusal};
use gas_net::{
    BadPacket, Channel, Client, Direction, Hub, Player, Referee, RefereeEvent, Rejection, Spoke, Verdict, limits,
};
use serde::{Deserialize, Serialize};

use super::harness::*;

/// The layout of what a client sends. The first test shows that it is still the true one.
#[derive(Clone, Debug, Serialize, Deserialize)]
enum Up {
    Hello,
    Update(Update),
    Leave,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Update {
    session: u8,
    ready: bool,
    sent_at: u32,
    acks: (u32, u32),
    ack_delay: u16,
    first: u32,
    inputs: Vec<Input>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Input {
    wait: u32,
    behind: u32,
    by: u32,
    deed: Deed,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Deed {
    Press(u32, Aim),
    Release(u32),
    Aim(Aim),
    Stop(u32),
    Payload(Vec<u8>),
}

/// Plays on while `ANA`'s updates are rewritten.
fn lie(game: &mut Match, millis: u64, mut change: impl FnMut(&mut Update)) {
    game.wait_with(millis, |player, direction, packet| {
        if (player, direction, packet.channel) == (ANA, Direction::Up, Channel::Unreliable) {
            let Ok(Up::Update(mut update)) = postcard::from_bytes(&packet.bytes) else { panic!("it is no update") };
            change(&mut update);
            packet.bytes = postcard::to_stdvec(&Up::Update(update)).unwrap();
        }
        true
    });
}

/// Hands the server a packet as from `ANA`.
fn inject(game: &mut Match, bytes: &[u8]) -> Result<(), BadPacket> {
    let now = game.now();
    game.hub.handle_packet(now, ANA, bytes)
}

fn forged_press(game: &Match, by: ActorId, ability: &str) -> Input {
    let place = game.hub.world().library().all::<AbilityId>().position(|it| it == AbilityId::named(ability));
    Input { wait: 0, behind: 0, by: by.birth_number(), deed: Deed::Press(place.unwrap_or(9999) as u32, Aim::NONE) }
}

fn rejections(game: &mut Match) -> Vec<Rejection> {
    let rejection =
        |it: &RefereeEvent| if let RefereeEvent::Rejected { rejection, .. } = *it { Some(rejection) } else { None };
    game.told().iter().filter_map(rejection).collect()
}

fn greeting(mut client: Client<gas_core::World>) -> Vec<u8> {
    client.handle_connect();
    client.poll_packet().unwrap().bytes
}

#[test]
fn a_forged_press_works_only_for_ones_own_actor_and_a_real_ability() {
    let (mut game, ana, bo) = duel(50);
    let wolf = spawn(game.truth(), "Hero", 9);
    let inputs = [(ana, "Tap"), (bo, "Tap"), (wolf, "Tap"), (ana, "None")].map(|it| forged_press(&game, it.0, it.1));
    lie(&mut game, 300, |update| (update.first, update.inputs) = (1, inputs.to_vec()));
    assert_eq!([ana, bo, wolf].map(|it| value(game.truth(), it, "Shots")), [Some(1), Some(0), Some(0)]);
    let rejections = rejections(&mut game);
    assert!(
        matches!(rejections[..], [Rejection::NotYours, Rejection::NotYours, Rejection::Refused(_)]),
        "{rejections:?}"
    );
}

#[test]
fn no_cooldown_or_cost_is_skipped_whatever_ticks_are_claimed() {
    for wait in [0, 61, 100_000, u32::MAX] {
        let (mut game, ana, _) = duel(50);
        let inputs = ["Snipe", "Spend"].repeat(10).into_iter().map(|it| Input { wait, ..forged_press(&game, ana, it) });
        let (inputs, began): (Vec<Input>, _) = (inputs.collect(), game.hub.world().time());
        lie(&mut game, 2500, |update| (update.first, update.inputs, update.sent_at) = (1, inputs.clone(), wait));
        let snipes = game.cues(BO, "Cue.Shot").len() as i64;
        assert!((1..=3).contains(&snipes) && game.hub.world().time() - began <= "2.52".parse().unwrap(), "{wait}");
        assert_eq!(["Mana", "Shots"].map(|it| value(game.truth(), ana, it)), [Some(20), Some(2 + snipes)], "{wait}");
    }
}

#[test]
fn a_press_that_claims_to_be_from_before_a_stun_is_stunned() {
    let (mut game, ana, _) = duel(200);
    apply(game.truth(), "Stun", ana);
    let press = game.press(ANA, "Snipe", Aim::NONE);
    lie(&mut game, 500, |update| update.inputs.iter_mut().for_each(|input| input.wait -= 30));
    assert!(matches!(game.verdict(ANA, press), Some(Verdict::Rejected(Rejection::Refused(Refusal::BlockedTag(_))))));
}

#[test]
fn a_lie_about_what_was_seen_reaches_no_further_back_than_the_limit() {
    for (wait, behind) in [(None, 60), (None, u32::MAX), (Some(0), 0)] {
        let (mut game, ana, bo) = duel(50);
        game.press(BO, "Run", Point::new(100, 0));
        game.until(|game| game.hub.world().actor(bo).unwrap().position().x > 15.into());
        let aim = Aim::new(bo, Point::new(1, 0));
        let press = game[ANA].press(ana, AbilityId::named("Strike"), aim).unwrap();
        lie(&mut game, 500, |update| {
            update
                .inputs
                .iter_mut()
                .for_each(|input| (input.wait, input.behind) = (wait.unwrap_or(input.wait), behind));
        });
        assert_eq!(game.verdict(ANA, press), refused(Refusal::BadTarget), "{wait:?}, {behind}");
    }
}

#[test]
fn replayed_packets_run_nothing_again_for_their_sender_or_for_another() {
    let (mut game, ana, bo) = duel(50);
    let mut recorded = Vec::new();
    game.press(ANA, "Tap", Aim::NONE);
    game.press(BO, "Tap", Aim::NONE);
    game.wait_with(300, |_, direction, packet| {
        recorded.extend((direction == Direction::Up).then(|| packet.bytes.clone()));
        true
    });
    for is_new_seat in [false, true] {
        if is_new_seat {
            game[ANA].leave();
            game.wait(100);
            game.start(&[ANA]);
        }
        recorded.iter().for_each(|bytes| _ = inject(&mut game, bytes));
        game.wait(300);
        assert_eq!([ana, bo].map(|it| value(game.truth(), it, "Shots")), [Some(1); 2]);
    }
    game.settle();
}

#[test]
fn a_flood_of_inputs_runs_at_the_set_rate_even_across_seats() {
    for changes_seats in [false, true] {
        let (mut game, ana, _) = duel_with(config(|it| it.inputs_per_second = 10), lag(0));
        let began = game.now();
        while game.now() - began < ms(4000) {
            while game[ANA].press(ana, AbilityId::named("Tap"), Aim::NONE).is_ok() {}
            game.wait(200);
            if changes_seats && game[ANA].is_playing() {
                game[ANA].leave();
                game.wait(20);
                game.enter(ANA);
                game.wait(300);
            }
        }
        let (shots, burst) = (value(game.truth(), ana, "Shots").unwrap(), limits::PENDING_INPUTS as i64);
        assert!((burst + 20..=burst + 46).contains(&shots), "{shots}");
        assert!(rejections(&mut game).iter().all(|&it| it == Rejection::TooFast));
    }
}

#[test]
fn a_flood_of_packets_is_cut_off_with_or_without_a_seat() {
    let (hello, leave) = (greeting(Client::new(duel(0).0.blank())), postcard::to_stdvec(&Up::Leave).unwrap());
    let floods: [&[&[u8]]; 4] = [&[&hello], &[&leave, &hello], &[&leave, &[0, 99]], &[&[255; 9]]];
    for flood in floods {
        let (mut game, ..) = duel(0);
        let read = flood.repeat(5000).into_iter().filter(|it| inject(&mut game, it) != Err(BadPacket::Flood)).count();
        assert!(read <= limits::PACKETS_PER_SECOND as usize, "{read} of {flood:?}");
        let press = game.press(BO, "Snipe", Aim::NONE);
        game.wait(200);
        assert_eq!(game.verdict(BO, press), Some(Verdict::Confirmed));
    }
}

#[test]
fn asking_for_the_world_again_and_again_draws_no_more_than_the_budget() {
    for leaves in [false, true] {
        let (mut game, ..) = staged(config(|it| it.bytes_per_second = 4000), lag(0));
        (0..200).for_each(|x| _ = spawn(game.truth(), "Wolf", x));
        game.enter(ANA);
        game.until(|game| !game.milestones(ANA).is_empty());
        let once = game.network.bytes_sent(ANA, Direction::Down);
        for _ in 0..50 {
            if leaves {
                game[ANA].leave();
                game.step();
            }
            game.enter(ANA);
            game.wait(96);
        }
        let bytes = game.network.bytes_sent(ANA, Direction::Down);
        assert!(bytes <= 3 * once + 5 * 4000, "{bytes} against {once}");
    }
}

#[test]
fn leaving_and_coming_back_shows_nothing_that_was_hidden() {
    let (mut game, _, bo) = duel(50);
    game.hub.set_relevance(ANA, bo, 0);
    game[ANA].leave();
    game.frame = ms(250);
    game.wait(200_000);
    game.frame = ms(4);
    game.start(&[ANA]);
    assert_eq!(value(game[ANA].world(), bo, "Health"), None);
}

#[test]
fn a_spectator_who_turns_player_keeps_nothing_that_they_were_shown() {
    let (mut game, _, bo) = staged(config(|it| it.relevance = 0), lag(50));
    game.watch(ANA);
    game.start(&[BO]);
    game.hub.set_relevance(ANA, bo, 1);
    game.wait(300);
    assert_eq!(value(game[ANA].world(), bo, "Health"), Some(1000));
    game.start(&[ANA]);
    assert_eq!(value(game[ANA].world(), bo, "Health"), None);
    assert!(game.told().contains(&RefereeEvent::Joined { player: ANA, spectator: false }));
}

#[test]
fn a_spectator_cannot_press_even_for_an_actor_of_their_own() {
    let (mut game, ana, _) = staged(config(|_| {}), lag(50));
    game.watch(ANA);
    game.start(&[BO]);
    let press = forged_press(&game, ana, "Tap");
    lie(&mut game, 300, |update| (update.first, update.inputs) = (1, vec![press.clone()]));
    assert_eq!(rejections(&mut game), [Rejection::NotYours]);
}

#[test]
fn what_no_honest_client_says_is_thrown_away() {
    let lies: [fn(&mut Update); 4] = [
        |update| update.first += 1,
        |update| update.acks.0 += 1000,
        |update| update.inputs = vec![update.inputs[0].clone(); limits::PENDING_INPUTS + 1],
        |update| update.inputs[0].deed = Deed::Payload(vec![0; limits::PAYLOAD_BYTES + 1]),
    ];
    for change in lies {
        let (mut game, ana, _) = duel(50);
        game.press(ANA, "Tap", Aim::NONE);
        lie(&mut game, 300, change);
        assert!(matches!(game.bad_packets[..], [(ANA, Direction::Up, BadPacket::Impossible(_)), ..]));
        assert_eq!(value(game.truth(), ana, "Shots"), Some(0));
    }
}
