//! Marks and rewinds.

use gas_core::{
    AbilityId, ActorId, Aim, ArchetypeId, Command, Event, Library, Mark, Num, Point, Refusal, Spawn, World,
};
use proptest::prelude::*;
use proptest::sample::Index;

#[derive(Clone, Debug)]
enum Move {
    Advance(i64),
    Spawn(Index, i32, i32),
    /// Enough come and go that the world forgets those that have left.
    Churn,
    Despawn(Index),
    Press(Index, Index, Index),
    Jump(Index, i32, i32),
    Mark,
    Rewind(Index),
    Release(Index),
}

fn any_move() -> impl Strategy<Value = Move> {
    let (index, place) = (any::<Index>, || -12..12);
    prop_oneof![
        12 => prop_oneof![0..40_000_i64, 0..1_500_000_i64].prop_map(Move::Advance),
        3 => (index(), place(), place()).prop_map(|(bot, x, y)| Move::Spawn(bot, x, y)),
        1 => Just(Move::Churn),
        1 => index().prop_map(Move::Despawn),
        5 => (index(), index(), index()).prop_map(|(by, ability, target)| Move::Press(by, ability, target)),
        2 => (index(), place(), place()).prop_map(|(actor, x, y)| Move::Jump(actor, x, y)),
        6 => Just(Move::Mark),
        4 => index().prop_map(Move::Rewind),
        1 => index().prop_map(Move::Release),
    ]
}

fn arena() -> (Library, Vec<ArchetypeId>) {
    let library = Library::load(gas_tests::in_repository("assets/arena")).unwrap();
    let bots = library.all().filter(|&archetype| library.name(archetype).ends_with("Bot")).collect();
    (library, bots)
}

/// Makes a move that is a command, and returns its events.
fn play(world: &mut World, bots: &[ArchetypeId], step: &Move) -> Vec<Event> {
    let actors: Vec<ActorId> = world.actors().map(|actor| actor.id()).collect();
    match *step {
        Move::Advance(micros) => world.advance(Num::from_millionths(micros)),
        Move::Spawn(bot, x, y) => {
            _ = world.spawn(Spawn::new(*bot.get(bots)).at(Point::new(x, y)).team(x.rem_euclid(2)))
        }
        Move::Churn => (0..80).for_each(|_| world.spawn(bots[0]).and_then(|actor| world.despawn(actor)).unwrap()),
        _ if actors.is_empty() => {}
        Move::Despawn(actor) => world.despawn(*actor.get(&actors)).unwrap(),
        Move::Press(by, ability, target) => {
            let user = world.actor(*by.get(&actors)).unwrap();
            let known: Vec<AbilityId> = world.library().all().filter(|&ability| user.knows(ability)).collect();
            if !known.is_empty() {
                _ = world.press(user.id(), *ability.get(&known), *target.get(&actors));
            }
        }
        Move::Jump(actor, x, y) => {
            _ = world.execute(&Command::ReportPosition { actor: *actor.get(&actors), at: Point::new(x, y) })
        }
        Move::Mark | Move::Rewind(_) | Move::Release(_) => {}
    }
    world.drain_events().collect()
}

proptest! {
    #![proptest_config(crate::seeded_cases(100))]

    /// The reference never marks or rewinds: it goes back by taking a whole copy.
    #[test]
    fn a_rewound_world_goes_on_as_a_copy_from_the_mark_does(moves in prop::collection::vec(any_move(), 150), seed in any::<u64>()) {
        let (library, bots) = arena();
        let mut world = World::new(&library, seed);
        for (nth, &bot) in (0..).zip(&bots) {
            world.spawn(Spawn::new(bot).team(nth % 2).at(Point::new(nth * 2, nth % 2 * 9))).unwrap();
        }
        world.drain_events().for_each(drop);
        let (mut reference, mut marks) = (world.clone(), Vec::<(Mark, World)>::new());
        for step in moves.iter().chain([&Move::Advance(10_000_000)]) {
            match step {
                Move::Mark => marks.push((world.mark(), reference.clone())),
                Move::Rewind(index) if !marks.is_empty() => {
                    marks.truncate(index.index(marks.len()) + 1);
                    let (mark, copy) = marks.last().unwrap();
                    world.rewind(*mark).unwrap();
                    reference = copy.clone();
                }
                Move::Release(index) if !marks.is_empty() => {
                    marks.drain(..index.index(marks.len()));
                    world.release_marks_before(marks[0].0).unwrap();
                }
                _ => {
                    let (rewound, straight) = (play(&mut world, &bots, step), play(&mut reference, &bots, step));
                    prop_assert_eq!(rewound.iter().zip(&straight).find(|pair| pair.0 != pair.1), None);
                    prop_assert_eq!(rewound.len(), straight.len());
                }
            }
        }
    }
}

#[test]
fn a_rewind_says_which_actors_it_voided_and_brings_the_despawned_back() {
    let (library, bots) = arena();
    let mut world = World::new(&library, 1);
    let ana = world.spawn(bots[0]).unwrap();
    let mark = world.mark();
    let bo = world.spawn(bots[1]).unwrap();
    world.despawn(ana).unwrap();
    assert_eq!(world.rewind(mark).unwrap().voided, [bo]);
    assert_eq!((world.actor(ana).is_ok(), world.actor(bo).err()), (true, Some(Refusal::NoSuchActor)));
}

#[test]
fn a_rewind_drops_only_the_undrained_events_that_came_after_the_mark() {
    let (library, bots) = arena();
    let mut world = World::new(&library, 1);
    let ana = world.spawn(bots[0]).unwrap();
    let (before, mark) = (world.clone().drain_events().collect::<Vec<_>>(), world.mark());
    _ = world.press(ana, library.ability("Attack").unwrap(), Aim::NONE);
    world.rewind(mark).unwrap();
    assert!(world.drain_events().eq(before));
    world.spawn(bots[0]).unwrap();
    world.rewind(mark).unwrap();
    assert_eq!(world.drain_events().len(), 0);
}

#[test]
fn a_mark_that_is_released_or_rewound_past_is_stale() {
    let mut world = World::new(&arena().0, 1);
    let [first, second, third] = [(); 3].map(|()| world.mark());
    world.rewind(second).unwrap();
    let fourth = world.mark();
    world.release_marks_before(second).unwrap();
    assert_eq!([first, third, fourth, second].map(|mark| world.rewind(mark).is_ok()), [false, false, true, true]);
    world.release_all_marks();
    assert!(world.rewind(second).is_err());
}
