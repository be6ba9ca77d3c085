//! Entities, their actors, and what is kept in step between them.

use std::time::Duration;

use bevy_app::Update;
use bevy_ecs::prelude::*;
use bevy_math::{Vec2, vec3};
use bevy_time::{Fixed, Time, Virtual};
use bevy_transform::components::Transform;
use gas_bevy::*;
use gas_core::{AbilityId, ActorView, Attributes, Num, Point, Refusal, Spawn};
use gas_net::PlayerId;

use crate::game::{Game, HEALTH, MAGE};

#[test]
fn either_one_takes_the_other_with_it_unless_that_is_kept() {
    let mut game = Game::offline();
    let [ana, bo, cy, di] = [0.0; 4].map(|x| game.mage(x));
    let [_, of_bo, of_cy, of_di] = [ana, bo, cy, di].map(|entity| game.actor(entity).unwrap().0);
    let ecs = game.app.world_mut();
    ecs.despawn(ana);
    ecs.entity_mut(bo).insert(KeepActor);
    ecs.despawn(bo);
    ecs.entity_mut(di).insert(KeepEntity);
    for actor in [of_cy, of_di] {
        ecs.resource_mut::<Session>().execute(&gas_core::Command::Despawn { actor }).unwrap();
    }
    game.frames(2);

    assert_eq!(game.session().world().actors().map(ActorView::id).collect::<Vec<_>>(), [of_bo]);
    assert_eq!((game.all::<Actor>(), game.all::<Transform>()), (vec![], vec![di]));
    assert_eq!(game.press(di, "Bolt", Target::NONE), Err(Refusal::NoSuchActor.into()));
}

#[test]
fn an_actor_keeps_its_cooldown_in_a_new_entity() {
    let mut game = Game::offline();
    let (ana, bo) = (game.mage(3.0), game.mage(5.0));
    game.app.world_mut().entity_mut(ana).insert(ControlledBy(PlayerId(1)));
    game.press(ana, "Zap", bo).unwrap();
    let reborn = game.spawn(game.actor(ana).unwrap());
    assert_eq!(game.all::<Controlled>(), [reborn]);

    assert_eq!((game.actor(ana), game.translation(reborn).x), (None, 3.0));
    game.app.world_mut().despawn(ana);
    assert!(matches!(game.press(reborn, "Zap", bo), Err(CommandError::Refused(Refusal::Cooldown { .. }))));
}

#[test]
fn summons_and_projectiles_have_entities_for_as_long_as_they_last() {
    let mut game = Game::offline();
    game.app.add_observer(|added: On<Add, Actor>, gas: Gas| assert!(gas.actor(added.entity).is_ok()));
    let ana = game.spawn((NewActor(Spawn::new(MAGE)), ControlledBy(PlayerId(1))));
    game.press(ana, "Summon", Target::NONE).unwrap();
    game.press(ana, "Bolt", Target::NONE).unwrap();
    game.frames(10);

    let (wisp, bolt) = (game.all::<Actor>().into_iter().find(|&it| it != ana).unwrap(), game.all::<Projectile>()[0]);
    assert_eq!((game.translation(wisp), game.translation(bolt)), (vec3(2.0, 3.0, 0.0), vec3(2.0, 0.0, 0.0)));
    assert_eq!(game.app.world().get::<Projectile>(bolt).unwrap().launcher, Some(ana));
    game.frames(50);
    assert_eq!((game.all::<Transform>(), game.all::<Controlled>()), (vec![ana], vec![ana]));
}

#[test]
fn transforms_follow_the_world_in_each_kind_of_space() {
    let start = vec3(10.0, 20.0, 30.0);
    for (axes, point, goal, after_a_second) in [
        (Axes::Xy, [1.0, 2.0, 0.0], vec3(10.0, 90.0, 0.0), vec3(10.0, 40.0, 30.0)),
        (Axes::Xz, [1.0, -3.0, 0.0], vec3(10.0, 0.0, 90.0), vec3(10.0, 20.0, 50.0)),
        (Axes::Xyz, [1.0, -3.0, 2.0], vec3(10.0, 90.0, 30.0), vec3(10.0, 40.0, 30.0)),
    ] {
        let mut game = Game::offline();
        game.app.insert_resource(Space::new(axes, 10.0));
        let ana = game.spawn((NewActor(Spawn::new(MAGE)), Transform::from_translation(start)));
        assert_eq!(game.session().actor(ana).unwrap().position().to_f32(), point);
        game.press(ana, "Walk", goal).unwrap();
        game.frames(50);
        assert_eq!(game.translation(ana), after_a_second, "{axes:?}");
    }
}

#[test]
fn a_mover_is_drawn_between_steps_and_time_neither_drifts_nor_passes_in_a_pause() {
    let mut game = Game::offline();
    let (ana, began) = (game.mage(0.0), game.session().world().time());
    game.app.insert_resource(Time::<Fixed>::from_duration(Duration::from_secs(1) / 3));
    game.press(ana, "Walk", Vec2::X * 500.0).unwrap();
    game.frames(10);
    assert_eq!((game.session().world().time(), game.translation(ana).x), (began, 0.4));

    game.frames(491);
    assert_eq!(game.session().world().time() - began, "9.999999".parse().unwrap());
    let at = game.translation(ana);
    game.app.world_mut().resource_mut::<Time<Virtual>>().pause();
    game.frames(30);
    assert_eq!(game.translation(ana), at);
}

#[test]
fn the_world_follows_the_transform_of_an_actor_that_the_host_moves() {
    let mut game = Game::offline();
    let (ana, bo) = (game.spawn(NewActor(Spawn::new(MAGE).at(Point::new(20, 0)).host_moved())), game.mage(0.0));
    game.press(ana, "Walk", Vec2::ZERO).unwrap();
    game.frames(10);
    assert_eq!(game.translation(ana).x, 20.0);
    assert_eq!(game.press(ana, "Zap", bo), Err(Refusal::BadTarget.into()));

    for x in [4.0, f32::NAN] {
        game.app.world_mut().get_mut::<Transform>(ana).unwrap().translation.x = x;
        game.frames(1);
        assert_eq!(game.session().actor(ana).unwrap().position(), Point::new(4, 0));
    }
    assert_eq!(game.press(ana, "Zap", bo), Ok(()));
}

#[test]
fn a_mirror_changes_only_when_its_attributes_do() {
    #[derive(Component, PartialEq)]
    struct Life(Num);
    impl Attributes for Life {
        fn read(actor: ActorView<'_>) -> Result<Self, Refusal> {
            actor.attribute(HEALTH).map(Self)
        }
    }
    #[derive(Resource, Default)]
    struct Seen(Vec<Num>);

    let mut game = Game::offline();
    game.app
        .add_plugins(MirrorPlugin::<Life>::default())
        .init_resource::<Seen>()
        .add_systems(Update, |changed: Query<&Life, Changed<Life>>, mut seen: ResMut<Seen>| {
            seen.0.extend(changed.iter().map(|life| life.0))
        });
    let (ana, bo) = (game.spawn((NewActor(Spawn::new(MAGE)), Life(Num::ZERO))), game.mage(5.0));
    game.press(ana, "Zap", bo).unwrap();
    game.frames(5);
    game.press(bo, "Zap", ana).unwrap();
    game.frames(5);
    assert_eq!(game.app.world().resource::<Seen>().0, [100, 75].map(Num::from));
}

#[test]
fn a_new_session_keeps_the_entities_whose_actors_it_has() {
    let mut game = Game::offline();
    let (ana, bo) = (game.mage(0.0), game.mage(5.0));
    game.press(ana, "Bolt", Target::NONE).unwrap();
    game.frames(1);
    let saved = game.session().world().clone();
    game.press(ana, "Zap", bo).unwrap();
    game.app.world_mut().despawn(bo);
    let late = game.mage(7.0);
    game.app.insert_resource(Session::offline(saved));
    game.frames(1);

    assert_eq!((game.all::<Actor>().len(), game.all::<Projectile>().len(), game.actor(late)), (2, 1, None));
    assert_eq!(game.session().actor(ana).unwrap().ability(AbilityId::named("Zap")).unwrap().cooling(), None);
    game.app.world_mut().remove_resource::<Session>();
    game.frames(1);
    assert_eq!(game.all::<Transform>(), []);
}

#[test]
fn an_entity_that_gets_a_second_actor_ends_its_first_unless_that_is_kept() {
    let mut game = Game::offline();
    let (ana, bo) = (game.mage(0.0), game.spawn((NewActor(Spawn::new(MAGE)), KeepActor)));
    let firsts = [ana, bo].map(|entity| game.actor(entity).unwrap().0);
    for entity in [ana, bo] {
        game.app.world_mut().entity_mut(entity).insert(NewActor(Spawn::new(MAGE)));
    }
    game.frames(2);
    assert_eq!(firsts.map(|actor| game.session().world().actor(actor).is_ok()), [false, true]);
    assert!(game.session().actor(ana).is_ok() && game.session().actor(bo).is_ok());
}

#[test]
fn a_loaded_world_puts_back_an_actor_that_the_host_moves() {
    let mut game = Game::offline();
    let ana = game.spawn(NewActor(Spawn::new(MAGE).at(Point::new(20, 0)).host_moved()));
    let saved = game.session().world().clone();
    game.app.world_mut().get_mut::<Transform>(ana).unwrap().translation.x = 4.0;
    game.frames(1);
    game.app.insert_resource(Session::offline(saved));
    game.frames(1);
    assert_eq!((game.translation(ana).x, game.session().actor(ana).unwrap().position()), (20.0, Point::new(20, 0)));
}
