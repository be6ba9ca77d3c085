//! What holds in any game, tried on generated ones. `GAS_GAMES=0..5000` plays more.

use std::collections::BTreeMap;

use gas_core::{AbilityId, ActorId, ActorView, AttributeId, EffectId, EventKind, Num, Playback, TagId};
use gas_tests::games::{self, OF_EACH};

fn assert_sound(actor: ActorView<'_>) {
    let value = |name| actor.attribute(AttributeId::named(name)).unwrap();
    for (name, min, max) in [("Health", 0, value("MaxHealth")), ("Mana", 0, 100.into()), ("Speed", 1, 20.into())] {
        assert!((min.into()..=max).contains(&value(name)), "{name} is {}", value(name));
    }
    for (family, giver) in [("Calm", "Low"), ("Hot", "High"), ("Busy", "Act")] {
        let sources = |nth| {
            let name = format!("{giver}{nth}");
            let effects = actor.effects().filter(|it| it.effect() == EffectId::named(&name) && it.is_active());
            (effects.count() + actor.runs().filter(|it| it.ability() == AbilityId::named(&name)).count()) as u32
        };
        for nth in 0..OF_EACH {
            assert_eq!(actor.count(TagId::named(&format!("{family}.T{nth}"))), Ok(sources(nth)), "{family}.T{nth}");
        }
        assert_eq!(actor.count(TagId::named(family)), Ok((0..OF_EACH).map(sources).sum()), "{family}");
    }
}

/// What a host would believe from the events alone.
#[derive(Default)]
struct Belief {
    values: BTreeMap<(ActorId, AttributeId), Num>,
    /// Begun less ended, by actor and kind.
    open: BTreeMap<(ActorId, &'static str), i64>,
    events: usize,
}

impl Belief {
    fn follow(&mut self, playback: &mut Playback<'_>) {
        use gas_core::CueMoment::{Removed, WhileActive};
        for event in playback.drain_events() {
            let Some(actor) = event.actor() else { continue };
            let (kind, change) = match event.kind {
                EventKind::AttributeChanged { attribute, old, new } => {
                    assert_eq!(self.values.insert((actor, attribute), new).unwrap_or(old), old);
                    continue;
                }
                EventKind::EffectAdded { .. } => ("effects", 1),
                EventKind::EffectRemoved { .. } => ("effects", -1),
                EventKind::AbilityStarted { .. } => ("runs", 1),
                EventKind::AbilityEnded { .. } => ("runs", -1),
                EventKind::TagAdded { .. } => ("tags", 1),
                EventKind::TagRemoved { .. } => ("tags", -1),
                EventKind::Cue { moment: WhileActive, .. } => ("cues", 1),
                EventKind::Cue { moment: Removed, .. } => ("cues", -1),
                EventKind::Launched { .. } => ("projectiles", 1),
                EventKind::ProjectileEnded { .. } => ("projectiles", -1),
                _ => continue,
            };
            *self.open.entry((actor, kind)).or_default() += change;
            self.events += 1;
        }
        for (&(actor, attribute), &value) in &self.values {
            assert!(playback.world().actor(actor).ok().is_none_or(|actor| actor.attribute(attribute) == Ok(value)));
        }
    }
}

#[test]
fn pools_keep_their_bounds_tags_match_their_sources_and_what_ends_leaves_nothing() {
    games::for_each(40, |library, _| {
        let mut options = gas_tests::at_rate(20);
        options.record = true;
        let outcome = library.scenarios().next().unwrap().play(options);
        assert!(outcome.passed(), "{:?}", outcome.failures);
        let (replay, mut belief) = (outcome.replay.unwrap(), Belief::default());
        let mut playback = replay.play(library).unwrap();
        while playback.step_watched(&mut |world| world.actors().for_each(assert_sound)).unwrap() {
            belief.follow(&mut playback);
        }
        assert!(belief.events > 20);
        assert!(playback.world().actors().count() <= games::ACTORS.len());
        for actor in playback.world().actors() {
            let left = [actor.effects().count(), actor.runs().count(), actor.tags().count(), actor.cues().count()];
            assert_eq!((left, actor.abilities().count()), ([0; 4], OF_EACH));
            assert!(actor.attributes().all(|(attribute, value)| actor.base(attribute) == Ok(value)));
            let open = Vec::from_iter(belief.open.iter().filter(|(key, open)| key.0 == actor.id() && **open != 0));
            assert_eq!(open, []);
        }
    });
}

#[test]
fn step_size_saving_rewinding_and_replaying_change_no_result() {
    games::for_each(8, |library, _| gas_tests::assert_passes_at_every_rate(library));
}
