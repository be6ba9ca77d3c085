//! Draws a HUD as text, with an ability bar, buffs, a cast bar, a tooltip and cues: `cargo run --example hud`.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::fmt::Write;

use gas_core::{
    AbilityId, ActorId, Aim, AttributeId, Cue, CueRouter, LastingCue, Library, Num, Progress, TagId, World,
};

const FIREBALL: AbilityId = AbilityId::named("Fireball");
const MEDITATE: AbilityId = AbilityId::named("Meditate");
const HEALTH: AttributeId = AttributeId::named("Health");
const MANA: AttributeId = AttributeId::named("Mana");
const STATUS: TagId = TagId::named("Status");

/// An ability's `data`.
#[derive(serde::Deserialize)]
struct Button {
    key: char,
}

/// What the game shows beside the world's own state.
#[derive(Default)]
struct Screen {
    keys: BTreeMap<AbilityId, char>,
    ablaze: BTreeSet<ActorId>,
    sounds: Vec<&'static str>,
}

struct Flames;

impl LastingCue<Screen> for Flames {
    fn while_active(&mut self, screen: &mut Screen, cue: &Cue<'_>) {
        screen.ablaze.insert(cue.actor);
    }

    fn removed(&mut self, screen: &mut Screen, cue: &Cue<'_>) {
        screen.ablaze.remove(&cue.actor);
    }
}

fn bar(progress: Progress) -> String {
    format!("[{:.<8}]", "#".repeat((progress.fraction() * Num::from(8)).floor_to_int() as usize))
}

fn draw(world: &World, screen: &Screen, player: ActorId, enemy: ActorId) -> Result<String, Box<dyn Error>> {
    let (library, mut frame) = (world.library(), format!("--- {} s\n", world.time()));
    for (name, actor) in [("you", world.actor(player)?), ("foe", world.actor(enemy)?)] {
        write!(frame, "{name}  {} health, {} mana", actor.attribute(HEALTH)?, actor.attribute(MANA)?)?;
        // Cooldowns are effects too, so pick those that have an icon by a tag.
        for effect in actor.effects() {
            if let (true, Some(time)) = (effect.is(STATUS)?, effect.progress()) {
                write!(frame, "  {} x{} ({} s)", library.name(effect.effect()), effect.stacks(), time.remaining)?;
            }
        }
        writeln!(frame, "{}", if screen.ablaze.contains(&actor.id()) { "  ~flames~" } else { "" })?;
    }
    for ability in world.actor(player)?.abilities() {
        let (key, name, charges) = (screen.keys[&ability.id()], library.name(ability.id()), ability.charges());
        let state = match (ability.runs().find_map(|run| run.progress()), ability.cooling(), ability.readiness()) {
            (Some(cast), ..) => format!("casting {}", bar(cast)),
            (_, Some(cooldown), _) => format!("cooling {} {} s", bar(cooldown), cooldown.remaining),
            (.., Err(obstacle)) => obstacle.to_string(),
            (.., Ok(())) => "ready".into(),
        };
        writeln!(frame, "[{key}]  {name} {}/{}  {state}", charges.left, charges.max)?;
    }
    Ok(frame)
}

fn main() -> Result<(), Box<dyn Error>> {
    let library = Library::from_sources([("hud.ron", include_str!("hud.ron"))])?;
    let mut screen = Screen::default();
    for ability in library.all::<AbilityId>() {
        let button = library.data::<Button>(ability)?;
        screen.keys.extend(button.map(|button| (ability, button.key)));
    }
    let mut cues = CueRouter::new();
    // This also gets `Cue.Hit.Fire`, which has no handler of its own.
    cues.one_shot(library.tag("Cue.Hit")?, |screen: &mut Screen, _| screen.sounds.push("thud"));
    cues.lasting(library.tag("Cue.Burning")?, || Flames);

    let mut world = World::new(&library, 7)?;
    let mage = library.archetype("Mage")?;
    let (player, enemy) = (world.spawn(mage)?, world.spawn(mage)?);
    world.press(player, MEDITATE, Aim::NONE)?;
    world.press(player, FIREBALL, enemy)?;

    let tooltip = world.actor(player)?.ability(FIREBALL)?.tooltip().to_string();
    println!("Fireball: {tooltip}");
    assert_eq!(tooltip, "Deals 45 damage, then 5 a second for 3 s.");

    let mut frames = Vec::new();
    for tick in 1..=300 {
        world.advance_to(Num::tick_end(tick, 60.try_into()?));
        world.drain_events().for_each(|event| cues.route(&library, &event, &mut screen));
        if [30, 120, 300].contains(&tick) {
            frames.push(draw(&world, &screen, player, enemy)?);
        }
    }
    println!("{}sounds: {:?}", frames.concat(), screen.sounds);

    assert!(frames[0].contains("[Q]  Fireball 1/1  casting [####....]"));
    assert!(frames[1].contains("foe  50 health, 100 mana  Burn x1 (2 s)  ~flames~"));
    assert!(frames[1].contains("[Q]  Fireball 0/1  cooling [##......] 3 s"));
    assert!(frames[2].contains("foe  40 health, 100 mana\n[Q]  Fireball 1/1  ready\n[W]  Meditate 2/2  ready"));
    assert_eq!(screen.sounds, ["thud"]);
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
