//! An actor in words, for the overlay or a log.

use std::time::Duration;

use bevy_ecs::prelude::*;
use gas_core::{AbilityView, ActorView, EffectView, Library};

use crate::Session;

impl Session {
    /// An entity's attributes, tags, effects and abilities as lines of text, under a line about the network.
    pub fn describe(&self, entity: Option<Entity>) -> String {
        let mut lines = vec![format!("{:.1} s, {}", self.world().time(), self.describe_network())];
        match entity.map(|entity| self.actor(entity)) {
            Some(Ok(actor)) => lines.extend(describe_actor(self.library(), actor)),
            _ => lines.push("No actor is chosen".into()),
        }
        lines.join("\n")
    }

    fn describe_network(&self) -> String {
        let trip = |trip: Option<Duration>| trip.map_or("unknown".into(), |trip| format!("{} ms", trip.as_millis()));
        let of_player = self.stats().map(|stats| {
            let (trip, corrections, rejected) = (trip(stats.round_trip), stats.corrections, stats.rejected);
            format!("round trip {trip}\n{corrections} corrections, {rejected} of {} inputs rejected", stats.inputs)
        });
        let seats = self.machine.referee().into_iter().flat_map(|referee| referee.round_trips());
        let of_referee =
            seats.map(|(player, round_trip)| format!("\nplayer {}: round trip {}", player.0, trip(round_trip)));
        let role = if self.machine.referee().is_some() { "hosting" } else { "offline" };
        of_player.unwrap_or(role.into()) + &of_referee.collect::<String>()
    }
}

fn section(title: &str, lines: impl Iterator<Item = String>) -> Vec<String> {
    let lines: Vec<String> = lines.map(|line| format!("  {}", line.trim_end())).collect();
    if lines.is_empty() { lines } else { [vec![title.into()], lines].concat() }
}

fn describe_actor(library: &Library, actor: ActorView<'_>) -> Vec<String> {
    let name = actor.archetype().map_or("An actor", |archetype| library.name(archetype));
    let attributes = actor.attributes().map(|(attribute, value)| {
        let base = actor.base(attribute).ok().filter(|&base| base != value);
        format!(
            "{:<16}{value}{}",
            library.name(attribute),
            base.map_or(String::new(), |base| format!(" (base {base})"))
        )
    });
    let tags = actor.tags().map(|(tag, count)| format!("{}{}", library.name(tag), times(count)));
    [
        vec![format!("{name}, team {}, {:?}", actor.team(), actor.role())],
        section("Attributes", attributes),
        section("Tags", tags),
        section("Effects", actor.effects().map(|effect| describe_effect(library, effect))),
        section("Abilities", actor.abilities().map(|ability| describe_ability(library, ability))),
    ]
    .concat()
}

fn times(count: u32) -> String {
    if count == 1 { String::new() } else { format!(" x{count}") }
}

fn describe_effect(library: &Library, effect: EffectView<'_>) -> String {
    let name = format!("{}{}", library.name(effect.effect()), times(effect.stacks()));
    let left = effect.progress().map_or(String::new(), |progress| format!("{:.1} s ", progress.remaining));
    format!("{name:<15} {left}{}", if effect.is_active() { "" } else { "suspended" })
}

fn describe_ability(library: &Library, ability: AbilityView<'_>) -> String {
    let state = match ability.readiness() {
        _ if ability.runs().next().is_some() => "running".into(),
        Ok(()) => "ready".into(),
        Err(obstacle) => {
            obstacle.refusal.name().to_owned()
                + &obstacle.clears_in.map_or(String::new(), |left| format!(" {left:.1} s"))
        }
    };
    format!("{:<15} {state}", library.name(ability.id()))
}
