//! Cues, changes and refusals, and an actor in words.

use bevy_ecs::prelude::*;
use bevy_ecs::system::RunSystemOnce;
use bevy_math::vec3;
use gas_bevy::*;
use gas_core::{AbilityId, CueMoment, EffectId, Num, Refusal, TagId};
use gas_net::Rejection;

use crate::game::{Game, HEALTH};

fn glow(game: &mut Game, on: Entity) {
    game.app
        .world_mut()
        .run_system_once(move |mut gas: Gas| gas.apply(on, EffectId::named("Glow"), on).unwrap())
        .unwrap();
}

#[test]
fn a_hit_reaches_observers_and_message_readers_alike() {
    let mut game = Game::offline();
    game.app.insert_resource(Space::new(gas_bevy::Axes::Xy, 2.0));
    let (ana, bo) = (game.mage(0.0), game.mage(5.0));
    game.observe::<Cue>();
    game.observe::<Refused>();
    game.press(ana, "Zap", bo).unwrap();
    game.press(ana, "Zap", bo).unwrap_err();
    game.press(ana, "Guide", Target::NONE).unwrap();
    game.frames(1);

    let [zap, way] = game.heard::<Cue>() else { panic!() };
    assert_eq!((zap.entity, zap.source, zap.amount, zap.at), (bo, Some(ana), Num::from(3), Some(vec3(2.0, 4.0, 0.0))));
    assert_eq!(way.path, [vec3(0.0, 0.0, 0.0), vec3(2.0, 0.0, 0.0), vec3(2.0, 6.0, 0.0)]);
    let [refused] = game.heard::<Refused>() else { panic!() };
    assert_eq!(
        (refused.entity, refused.rejection),
        (ana, Rejection::Refused(Refusal::Cooldown { remaining: Num::from(2) }))
    );
    let changes: Vec<_> = game.app.world_mut().resource_mut::<Messages<AttributeChanged>>().drain().collect();
    let hurt: Vec<_> =
        changes.iter().filter(|it| it.attribute == HEALTH).map(|it| (it.entity, it.old, it.new)).collect();
    assert_eq!(hurt, [(bo, Num::from(100), Num::from(75))]);
}

#[test]
fn a_lasting_cue_and_its_tag_come_and_go() {
    let mut game = Game::offline();
    let ana = game.mage(0.0);
    game.observe::<Cue>();
    game.observe::<TagChanged>();
    glow(&mut game, ana);
    game.frames(60);

    let moments: Vec<_> = game.heard::<Cue>().iter().map(|cue| cue.moment).collect();
    assert_eq!(moments, [CueMoment::OnActive, CueMoment::WhileActive, CueMoment::Removed]);
    let lit = game.heard::<TagChanged>().iter().filter(|it| it.tag == TagId::named("State.Lit"));
    assert_eq!(lit.map(|it| it.has).collect::<Vec<_>>(), [true, false]);
}

#[test]
fn an_observer_can_despawn_the_entity_or_end_the_session() {
    let mut game = Game::offline();
    let (ana, bo) = (game.mage(0.0), game.mage(5.0));
    game.app
        .world_mut()
        .entity_mut(bo)
        .observe(|cue: On<Cue>, mut commands: Commands| commands.entity(cue.entity).despawn());
    game.press(ana, "Zap", bo).unwrap();
    game.frames(1);
    assert_eq!((game.all::<Actor>(), game.session().world().actors().count()), (vec![ana], 1));

    game.app.add_observer(|_: On<Cue>, mut commands: Commands| commands.remove_resource::<Session>());
    glow(&mut game, ana);
    game.press(ana, "Bolt", Target::NONE).unwrap();
    game.frames(2);
    assert_eq!((game.all::<Actor>(), game.all::<Projectile>()), (vec![], vec![]));
}

#[test]
fn an_actor_is_read_by_its_entity() {
    let mut game = Game::offline();
    let (ana, bo) = (game.mage(0.0), game.mage(5.0));
    game.press(ana, "Zap", bo).unwrap();
    glow(&mut game, ana);
    game.frames(25);

    let read = move |gas: Gas| {
        let cooldown = gas.cooling(ana, AbilityId::named("Zap")).unwrap().unwrap();
        assert_eq!(cooldown.remaining.to_f32(), 1.5);
        assert_eq!((gas.attribute(bo, HEALTH), gas.has(ana, TagId::named("State"))), (Ok(Num::from(75)), Ok(true)));
    };
    game.app.world_mut().run_system_once(read).unwrap();
    let words = game.session().describe(Some(ana)).split_whitespace().collect::<Vec<_>>().join(" ");
    for part in ["offline Mage", "Health 100", "Mana 40", "State.Lit", "Glow 0.5 s", "Zap Cooldown 1.5 s", "Walk ready"]
    {
        assert!(words.contains(part), "{part} is not in {words}");
    }
}
