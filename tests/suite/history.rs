//! Marks and rewinds, alone and mixed with saves and reloads.

use gas_core::{
    AbilityId, ActorId, Aim, ArchetypeId, Command, Event, Library, Mark, Num, Point, Refusal, Save, Spawn, World,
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
    /// An actor is saved, and a copy of it brought in.
    Copy(Index),
    SaveAndLoad {
        as_ron: bool,
    },
    /// With or without definitions that move every id.
    Reload {
        shifted: bool,
    },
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
        1 => index().prop_map(Move::Copy),
        1 => any::<bool>().prop_map(|as_ron| Move::SaveAndLoad { as_ron }),
        1 => any::<bool>().prop_map(|shifted| Move::Reload { shifted }),
    ]
}

fn arena() -> (Library, Vec<ArchetypeId>) {
    let library = Library::load(gas_tests::in_repository("assets/arena")).unwrap();
    (library.clone(), bots_of(&library))
}

fn bots_of(library: &Library) -> Vec<ArchetypeId> {
    library.all().filter(|&archetype| library.name(archetype).ends_with("Bot")).collect()
}

/// Each bot once, on two teams.
fn skirmish(library: &Library, seed: u64) -> World {
    let mut world = World::new(library, seed).unwrap();
    for (nth, bot) in (0..).zip(bots_of(library)) {
        world.spawn(Spawn::new(bot).team(nth % 2).at(Point::new(nth * 2, nth % 2 * 9))).unwrap();
    }
    world.drain_events().for_each(drop);
    world
}

/// Makes a move that is a command, and returns its events.
fn play(world: &mut World, step: &Move) -> Vec<Event> {
    let bots = &bots_of(world.library());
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
            let known: Vec<AbilityId> = world.library().all().filter(|&ability| user.knows(ability).unwrap()).collect();
            if !known.is_empty() {
                _ = world.press(user.id(), *ability.get(&known), *target.get(&actors));
            }
        }
        Move::Jump(actor, x, y) => {
            _ = world.execute(&Command::ReportPosition { actor: *actor.get(&actors), at: Point::new(x, y) })
        }
        Move::Copy(actor) => {
            _ = world.load_actor(&world.save_actor(*actor.get(&actors)).unwrap(), Point::ORIGIN).unwrap()
        }
        _ => {}
    }
    world.drain_events().collect()
}

proptest! {
    #![proptest_config(crate::seeded_cases(50))]

    /// The straight run never marks, saves or reloads: it goes back by taking a whole copy.
    #[test]
    fn marks_rewinds_saves_and_reloads_end_equal_to_the_straight_run(
        moves in prop::collection::vec(any_move(), 150),
        seed in any::<u64>(),
    ) {
        let library = arena().0;
        let paths = ["assets/arena", "tests/src/unrelated.ron"].map(gas_tests::in_repository);
        let (mut world, other_ids) = (skirmish(&library, seed), Library::load_all(paths).unwrap());
        let (mut straight, mut marks) = (world.clone(), Vec::<(Mark, World)>::new());
        for step in moves.iter().chain([&Move::Reload { shifted: false }, &Move::Advance(10_000_000)]) {
            match *step {
                Move::Mark => marks.push((world.mark(), straight.clone())),
                Move::Rewind(index) if !marks.is_empty() => {
                    marks.truncate(index.index(marks.len()) + 1);
                    let (mark, copy) = marks.last().unwrap();
                    world.rewind(*mark).unwrap();
                    straight = copy.clone();
                }
                Move::Release(index) if !marks.is_empty() => {
                    marks.drain(..index.index(marks.len()));
                    world.release_marks_before(marks[0].0).unwrap();
                }
                Move::SaveAndLoad { as_ron } => {
                    let save = world.save();
                    let read = if as_ron { Save::from_ron(&save.to_ron()) } else { Save::from_bytes(&save.to_bytes()?) };
                    world = World::load(world.library(), &read?)?.0;
                    marks.clear();
                }
                Move::Reload { shifted } => {
                    prop_assert_eq!(world.reload(if shifted { &other_ids } else { &library }).unwrap().repairs, []);
                    marks.clear();
                }
                _ => {}
            }
            let (events, expected) = (play(&mut world, step), play(&mut straight, step));
            let same_ids = world.library().fingerprint() == library.fingerprint();
            let differ = |(a, b): &(&Event, &Event)| (a.time, a.actor()) != (b.time, b.actor()) || (same_ids && a != b);
            prop_assert_eq!((events.iter().zip(&expected).find(differ), events.len()), (None, expected.len()));
            prop_assert_eq!(world.checksum(), straight.checksum(), "{:?}", straight.diff(&world));
        }
        prop_assert_eq!(straight.diff(&world), None);
    }
}

proptest! {
    #![proptest_config(crate::seeded_cases(30))]

    /// A reload builds the timer wheel, the spatial index, the watchers and the kept hashes from nothing.
    #[test]
    fn rebuilding_every_cache_changes_no_result(rebuilds in prop::collection::btree_set(1..1200_u64, 60), seed in any::<u64>()) {
        let library = arena().0;
        let (mut rebuilt, mut straight) = (skirmish(&library, seed), skirmish(&library, seed));
        for tick in rebuilds {
            rebuilt.advance_to(Num::tick_end(tick, 60.try_into()?));
            rebuilt.reload(&library).unwrap();
        }
        [&mut rebuilt, &mut straight].into_iter().for_each(|world| world.advance_to(25.into()));
        let events: Vec<Event> = rebuilt.drain_events().collect();
        prop_assert!(events.len() > 500 && straight.drain_events().eq(events));
        prop_assert_eq!((straight.diff(&rebuilt), straight.checksum()), (None, rebuilt.checksum()));
    }
}

#[test]
fn a_rewind_says_which_actors_it_voided_and_brings_the_despawned_back() {
    let (library, bots) = arena();
    let mut world = World::new(&library, 1).unwrap();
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
    let mut world = World::new(&library, 1).unwrap();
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
    let mut world = World::new(&arena().0, 1).unwrap();
    let [first, second, third] = [(); 3].map(|()| world.mark());
    world.rewind(second).unwrap();
    let fourth = world.mark();
    world.release_marks_before(second).unwrap();
    assert_eq!([first, third, fourth, second].map(|mark| world.rewind(mark).is_ok()), [false, false, true, true]);
    world.release_all_marks();
    assert!(world.rewind(second).is_err());
}
