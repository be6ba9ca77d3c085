//! Edited assets, under a running world and under a save. Both take one path, so each edit here is tried on both.

use gas_core::{
    AbilityId, ActorId, ActorView, Aim, Apply, AttributeId, Command, EffectId, EventKind, Library, Limits, Num, Op,
    Point, Reloaded, Spawn, TagId, World,
};

use crate::num;

const GAME: &str = r#"(
    tags: ["State.Burning", "State.Casting", "State.Calm", "Cue.Fire", "Cue.Smoke", "Cue.Cast"],
    attribute_sets: {"Vitals": (attributes: {
        "Power": (base: 20), "Luck": (base: 1), "Speed": (base: 2, max: 50), "MaxHealth": (base: 100),
        "Health": (kind: Pool, base: "MaxHealth", min: 0, max: "MaxHealth", on_max_change: KeepRatio),
    })},
    functions: {"bonus": (value: 5)},
    routines: {"Strike": (steps: [Modify(attribute: "Health", value: -7, on: "target")])},
    effects: {
        "Burn": (
            duration: Timed(10), grants_tags: ["State.Burning"], cues: ["Cue.Fire"], stacking: (per: Target, limit: 5),
            vars: {"heat": 2, "taken": "source.Power"}, grants_abilities: [(ability: "Scream", level: 2)],
            modifiers: [(attribute: "Power", value: "bonus + heat")],
            period: (every: 2, modifiers: [(attribute: "Luck", value: 1, per_stack: false)]),
        ),
        "Banner": (duration: Infinite, aura: (radius: 9, effect: "Brave")),
        "Brave": (duration: Infinite),
        "Rooted": (duration: Infinite),
    },
    abilities: {
        "Cast": (
            cooldown: 8, grants_tags: ["State.Casting"], vars: {"reach": 3},
            steps: [
                Spawn(archetype: "Pet", as: "pet"), Apply(effect: "Rooted", on: "target", bound: true),
                Move(to: (0, 40), speed: "Speed"), Launch(to: (0, 40), speed: 10, if: false, on_miss: [Cue(tag: "Cue.Smoke")]),
                Montage(cue: "Cue.Cast", length: 3), Call(routine: "Strike"),
            ],
            on_end: [Despawn(on: "pet")],
        ),
        "Think": (triggers: [(when: Granted)], vars: {"rest": 1}, steps: [Repeat(steps: [Wait("rest"), Cue(tag: "Cue.Smoke", amount: "rest")])]),
        "Scream": (),
    },
    archetypes: {
        "Mage": (attribute_sets: ["Vitals"], tags: ["State.Calm"], abilities: ["Cast"]),
        "Bearer": (extends: "Mage", effects: ["Banner"], abilities: ["Think"]),
        "Pet": (),
    },
)"#;

/// At 1 s: ana bears the banner and is casting on bo, who has 60 health and three stacks of Burn with 9 s left.
struct Game {
    world: World,
    ana: ActorId,
    bo: ActorId,
}

/// After an edit.
struct Edited {
    game: Game,
    reloaded: Reloaded,
    events: Vec<EventKind>,
}

impl Game {
    fn new() -> Self {
        let library = gas_tests::library(GAME);
        let mut world = World::new(&library, 1).unwrap();
        let ana = world.spawn(library.archetype("Bearer").unwrap()).unwrap();
        let bo = world.spawn(Spawn::new(library.archetype("Mage").unwrap()).at(Point::new(3, 0))).unwrap();
        let attribute = library.attribute("Health").unwrap();
        world
            .execute(&Command::Modify {
                source: ana,
                attribute,
                op: Op::Override,
                value: 60.into(),
                on: bo,
                tags: vec![],
            })
            .unwrap();
        world.apply(ana, Apply::new(library.effect("Burn").unwrap()).stacks(3), bo).unwrap();
        world.press(ana, library.ability("Cast").unwrap(), bo).unwrap();
        world.advance(Num::ONE);
        world.drain_events().for_each(drop);
        Self { world, ana, bo }
    }

    /// Each pair replaces text, wherever it stands.
    fn edit(mut self, edits: &[(&str, &str)]) -> Edited {
        let edited = edits.iter().fold(GAME.to_owned(), |text, (old, new)| {
            assert!(text.contains(old), "{old} is not in the assets");
            text.replace(old, new)
        });
        let library = gas_tests::library(&edited);
        let (mut loaded, repairs) = World::load(&library, &self.world.save()).unwrap();
        let reloaded = self.world.reload(&library).unwrap();
        let events: Vec<_> = self.world.drain_events().collect();
        assert_eq!((&repairs, loaded.diff(&self.world)), (&reloaded.repairs, None));
        assert!(loaded.drain_events().eq(events.clone()));
        // What has been mended once is sound.
        assert_eq!((loaded.reload(&library).unwrap().repairs, loaded.drain_events().len()), (Vec::new(), 0));
        Edited { game: self, reloaded, events: events.into_iter().map(|event| event.kind).collect() }
    }
}

fn edit(edits: &[(&str, &str)]) -> Edited {
    Game::new().edit(edits)
}

fn cooling(actor: ActorView, ability: AbilityId) -> Num {
    actor.ability(ability).unwrap().cooling().unwrap().remaining
}

impl Edited {
    fn library(&self) -> &Library {
        self.game.world.library()
    }

    fn ana(&self) -> ActorView<'_> {
        self.game.world.actor(self.game.ana).unwrap()
    }

    fn bo(&self) -> ActorView<'_> {
        self.game.world.actor(self.game.bo).unwrap()
    }

    fn of_bo(&self, attribute: &str) -> Num {
        self.bo().attribute(self.library().attribute(attribute).unwrap()).unwrap()
    }

    fn effect(&self, name: &str) -> EffectId {
        self.library().effect(name).unwrap()
    }

    fn ability(&self, name: &str) -> AbilityId {
        self.library().ability(name).unwrap()
    }

    fn bo_has(&self, tag: &str) -> bool {
        self.bo().has(self.library().tag(tag).unwrap()).unwrap()
    }

    fn repairs(&self) -> Vec<String> {
        self.reloaded.repairs.iter().map(ToString::to_string).collect()
    }

    fn cues(&self) -> Vec<String> {
        let cue = |kind: &EventKind| match *kind {
            EventKind::Cue { tag, moment, amount, .. } => {
                Some(format!("{} {moment:?} {amount}", self.library().name(tag)))
            }
            _ => None,
        };
        self.events.iter().filter_map(cue).collect()
    }

    fn at(mut self, time: &str) -> Self {
        self.game.world.advance_to(num(time));
        self.events = self.game.world.drain_events().map(|event| event.kind).collect();
        self
    }
}

#[test]
fn layout_comments_descriptions_and_scenarios_are_no_change() {
    let edited = edit(&[
        ("Timed(10), grants_tags: [\"State.Burning\"],", "Timed(10.0), /* hot */ description: \"Ouch\",\n"),
        (
            "stacking: (per: Target, limit: 5)",
            "stacking: Some((limit: 5, per: Target)), grants_tags: [\"State.Burning\",]",
        ),
        ("bonus + heat", " bonus+heat"),
        ("\"Luck\": (base: 1)", "\"Luck\": (base: 1, min: None, description: \"Fortune\")"),
        ("functions:", "scenarios: {\"new\": ()}, functions:"),
    ]);
    assert_eq!(edited.library().fingerprint(), gas_tests::library(GAME).fingerprint());
    assert_eq!((edited.reloaded.changes.len(), edited.repairs().len(), edited.events.len()), (0, 0, 0));
    assert_eq!(edited.game.world.diff(&Game::new().world), None);
}

#[test]
fn held_modifiers_take_their_new_numbers_and_effects_keep_their_time_and_stacks() {
    let edited = edit(&[("(value: 5)", "(value: 8)"), ("\"heat\": 2", "\"heat\": 4"), ("Timed(10)", "Timed(1)")]);
    let (burn, attribute) = (edited.effect("Burn"), edited.library().attribute("Power").unwrap());
    assert_eq!(
        (edited.bo().stacks(burn).unwrap(), edited.bo().remaining(burn).unwrap(), edited.repairs().len()),
        (3, 9.into(), 0)
    );
    assert_eq!(edited.events, [EventKind::AttributeChanged { attribute, old: 41.into(), new: 56.into() }]);
    let changes: Vec<String> = edited.reloaded.changes.iter().map(ToString::to_string).collect();
    assert_eq!(changes, ["the effect `Burn` was edited", "the function `bonus` was edited"]);
}

#[test]
fn pools_keep_their_values_within_their_new_bounds() {
    let raised = edit(&[("(base: 100)", "(base: 200)")]);
    assert_eq!((raised.of_bo("MaxHealth"), raised.of_bo("Health"), raised.repairs().len()), (200.into(), 60.into(), 0));
    let lowered = edit(&[("(base: 100)", "(base: 80)"), ("max: 50", "max: 1"), ("limit: 5", "limit: [2, 9]")]);
    let expected = [
        "actor 1: the attribute `Speed` was clamped from 2 to 1",
        "actor 1: the attribute `Health` was clamped from 100 to 80",
        "actor 2: the stack count of `Burn` was clamped from 3 to 2",
        "actor 2: the attribute `Speed` was clamped from 2 to 1",
    ];
    assert_eq!((lowered.of_bo("Health"), lowered.repairs()), (60.into(), expected.map(String::from).into()));
}

#[test]
fn only_a_stat_that_play_has_not_written_follows_its_new_base() {
    let mut game = Game::new();
    game.world.advance_to(num("2.5"));
    game.world.drain_events().for_each(drop);
    let edited = game.edit(&[("\"Luck\": (base: 1)", "\"Luck\": (base: 50)")]);
    assert_eq!(
        (edited.ana().attribute(edited.library().attribute("Luck").unwrap()).unwrap(), edited.of_bo("Luck")),
        (50.into(), 2.into())
    );
}

#[test]
fn new_attributes_start_as_on_arrival_and_no_pool_meets_a_half_made_bound() {
    let edited = edit(&[
        (
            "\"Luck\": (base: 1),",
            "\"Luck\": (base: 1), \"Mana\": (kind: Pool, base: \"Wit\", max: \"Wit\"), \"Wit\": (derive: \"Zeal + Power\"), \"Zeal\": (base: 70),",
        ),
        ("max: \"MaxHealth\"", "max: \"Wit\""),
    ]);
    assert_eq!([edited.of_bo("Mana"), edited.of_bo("Health")], [111.into(), 60.into()]);
    for (name, new) in [("Mana", 111), ("Wit", 111), ("Zeal", 70)] {
        let attribute = edited.library().attribute(name).unwrap();
        assert!(edited.events.contains(&EventKind::AttributeChanged { attribute, old: Num::ZERO, new: new.into() }));
    }
    assert_eq!(edited.repairs(), ["actor 1: the attribute `Health` was clamped from 100 to 90"]);
}

#[test]
fn a_run_whose_steps_changed_is_cancelled_cleanly() {
    for change in [("length: 3", "length: 4"), ("value: -7", "value: -8")] {
        let edited = edit(&[change]);
        let stopped = ["run", "move", "projectile"]
            .map(|it| format!("actor 1: the {it} of `Cast` was cancelled: its steps have changed"));
        assert_eq!((edited.repairs(), edited.cues()), (stopped.into(), vec!["Cue.Cast Removed 0".into()]));
        let cast = edited.ability("Cast");
        assert!(
            edited
                .events
                .iter()
                .any(|it| matches!(*it, EventKind::AbilityEnded { ability, cancelled: true, .. } if ability == cast))
        );
        assert!(edited.events.iter().any(|kind| matches!(kind, EventKind::ProjectileEnded { .. })));
        assert!(!edited.ana().has(edited.library().tag("State.Casting").unwrap()).unwrap() && !edited.ana().moving());
        assert_eq!(
            (edited.ana().position(), cooling(edited.ana(), edited.ability("Cast"))),
            (Point::new(0, 2), 7.into())
        );
        // Its hook still knew the pet.
        assert_eq!((edited.bo().stacks(edited.effect("Rooted")).unwrap(), edited.game.world.actors().count()), (0, 2));
        assert_eq!(edited.at("9").of_bo("Health"), 60.into());
    }
}

#[test]
fn a_run_whose_steps_are_the_same_goes_on_under_the_other_edits() {
    let edited = edit(&[
        ("cooldown: 8, grants_tags: [\"State.Casting\"], vars: {", "cooldown: 1, vars: {\"new\": 1, "),
        ("\"Scream\": (),", "\"Scream\": (), \"Aah\": (steps: [Wait(1)]),"),
    ]);
    assert!(edited.repairs().is_empty() && !edited.ana().has(edited.library().tag("State.Casting").unwrap()).unwrap());
    let edited = edited.at("4");
    assert_eq!(
        (edited.of_bo("Health"), edited.game.world.actors().count(), edited.ana().position()),
        (53.into(), 2, Point::new(0, 8))
    );
}

#[test]
fn a_passive_that_was_cancelled_starts_again_with_its_new_variables() {
    let edited = edit(&[("\"rest\": 1", "\"rest\": 0.25"), ("Wait(\"rest\")", "Wait(\"rest * 2\")")]);
    assert_eq!(edited.ana().running(edited.ability("Think")).unwrap(), 1);
    assert_eq!(edited.at("1.5").cues(), ["Cue.Smoke Executed 0.25"]);
}

#[test]
fn an_effect_follows_its_new_tags_cues_grants_period_and_conditions() {
    let edited = edit(&[
        (
            "grants_tags: [\"State.Burning\"], cues: [\"Cue.Fire\"]",
            "grants_tags: [\"State.Casting\"], cues: [\"Cue.Smoke\"]",
        ),
        ("(ability: \"Scream\", level: 2)", "(ability: \"Think\")"),
        (
            "\"Rooted\": (duration: Infinite)",
            "\"Rooted\": (duration: Infinite, period: (every: 0.5, modifiers: [(attribute: \"Health\", value: -1)]))",
        ),
        ("\"Brave\": (duration: Infinite)", "\"Brave\": (duration: Infinite, remove_if: \"Health < 70\")"),
    ]);
    assert_eq!(edited.cues(), ["Cue.Fire Removed 0", "Cue.Smoke OnActive 0", "Cue.Smoke WhileActive 0"]);
    assert_eq!(
        [
            edited.bo_has("State.Burning"),
            edited.bo_has("State.Casting"),
            edited.bo().knows(edited.ability("Scream")).unwrap()
        ],
        [false, true, false]
    );
    assert_eq!(
        (edited.bo().running(edited.ability("Think")).unwrap(), edited.bo().stacks(edited.effect("Brave")).unwrap()),
        (1, 0)
    );
    assert_eq!(edited.at("2").of_bo("Health"), 58.into());

    let suspended = edit(&[("Timed(10),", "Timed(10), active_if: \"Health > 90\",")]);
    assert_eq!((suspended.of_bo("Power"), suspended.bo_has("State.Burning")), (20.into(), false));
}

#[test]
fn an_aura_lets_go_of_what_it_no_longer_gives() {
    for change in [", aura: (radius: 9, effect: \"Rooted\")", ""] {
        let edited = edit(&[(", aura: (radius: 9, effect: \"Brave\")", change)]).at("1.1");
        let counts = ["Brave", "Rooted"].map(|effect| edited.bo().stacks(edited.effect(effect)).unwrap());
        assert_eq!(counts, [0, if change.is_empty() { 1 } else { 2 }]);
    }
}

#[test]
fn what_is_no_longer_defined_is_dropped_with_all_that_it_kept_up() {
    let cast = &GAME[GAME.find("\"Cast\": (").unwrap()..GAME.find("\"Think\": (").unwrap()];
    let burn = &GAME[GAME.find("\"Burn\": (").unwrap()..GAME.find("\"Brave\": (").unwrap()];
    let edited = edit(&[
        (cast, ""),
        (burn, "\"Banner\": (),"),
        (", tags: [\"State.Calm\"], abilities: [\"Cast\"]", ""),
        ("\"State.Calm\", ", ""),
        ("\"Luck\": (base: 1), ", ""),
        ("effects: [\"Banner\"], ", ""),
        ("\"Pet\": (),", ""),
    ]);
    insta::assert_snapshot!(edited.repairs().join("\n"));
    assert_eq!(edited.cues(), ["Cue.Cast Removed 0", "Cue.Fire Removed 0"]);
    assert_eq!(
        (edited.of_bo("Power"), edited.bo_has("State"), edited.bo().knows(edited.ability("Scream")).unwrap()),
        (20.into(), false, false)
    );
    assert_eq!(["Brave", "Rooted"].map(|effect| edited.bo().stacks(edited.effect(effect)).unwrap()), [0, 0]);
}

#[test]
fn a_variable_that_is_gone_new_or_of_another_type_is_reported() {
    let edited = edit(&[
        (
            "vars: {\"heat\": 2, \"taken\": \"source.Power\"}",
            "params: [\"fuel\"], vars: {\"heat\": true, \"more\": \"source.Power\"}",
        ),
        ("bonus + heat", "if(heat, more, 0) + fuel"),
    ]);
    let expected = [
        "actor 2: the variable `Burn.heat` was reset: the save has no value of its type",
        "actor 2: the variable `Burn.taken` was dropped: it is no longer defined",
        "actor 2: the parameter `Burn.fuel` was reset: the save has no value of its type",
    ];
    assert_eq!((edited.repairs(), edited.of_bo("Power")), (expected.map(String::from).into(), 80.into()));
}

#[test]
fn an_archetype_gives_what_it_has_gained_and_takes_back_what_it_has_lost() {
    let edited = edit(&[
        (
            "tags: [\"State.Calm\"], abilities: [\"Cast\"]",
            "tags: [\"State.Casting\"], abilities: [\"Cast\", \"Think\"], radius: 2",
        ),
        ("effects: [\"Banner\"], abilities: [\"Think\"]", "effects: [\"Rooted\"]"),
    ]);
    assert_eq!(
        (edited.bo_has("State.Calm"), edited.bo_has("State.Casting"), edited.bo().radius()),
        (false, true, 2.into())
    );
    assert_eq!([edited.ana(), edited.bo()].map(|actor| actor.running(edited.ability("Think")).unwrap()), [1, 1]);
    assert_eq!(
        ["Banner", "Brave", "Rooted"].map(|effect| edited.ana().stacks(edited.effect(effect)).unwrap()),
        [0, 0, 1]
    );
}

#[test]
fn declared_renames_lose_nothing() {
    let renames = r#"renames: (
        tags: {"State": "Status", "Cue.Cast": "Look.Cast"}, attributes: {"Health": "Hp", "Hp": "Life", "Speed": "Pace"},
        attribute_sets: {"Vitals": "Body"}, effects: {"Burn": "Fire.Scorch", "Rooted": "Held"}, abilities: {"Cast": "Spell"},
        archetypes: {"Pet": "Imp", "Mage": "Wizard"}, routines: {"Strike": "Hit"}, variables: {"taken": "stolen", "pet": "imp"},
    ), functions:"#;
    let words = [
        ("State.", "Status."),
        ("Cue.Cast", "Look.Cast"),
        ("\"Health\"", "\"Life\""),
        ("Speed", "Pace"),
        ("Vitals", "Body"),
        ("\"Burn\"", "\"Fire.Scorch\""),
        ("Rooted", "Held"),
        ("\"Cast\"", "\"Spell\""),
        ("Pet", "Imp"),
        ("Mage", "Wizard"),
        ("Strike", "Hit"),
        ("taken", "stolen"),
        ("pet", "imp"),
        ("functions:", renames),
    ];
    let edited = edit(&words);
    assert_eq!((edited.repairs(), edited.events.len()), (Vec::new(), 0));
    assert!(edited.bo_has("Status.Burning") && edited.bo_has("Status.Calm"));
    assert_eq!(
        (cooling(edited.ana(), edited.ability("Spell")), edited.bo().stacks(edited.effect("Fire.Scorch")).unwrap()),
        (7.into(), 3)
    );
    assert!(
        edited.reloaded.changes.iter().any(|change| change.to_string() == "the attribute `Health` was renamed `Life`")
    );
    let edited = edited.at("4");
    assert_eq!((edited.of_bo("Life"), edited.game.world.actors().count()), (53.into(), 2));
}

#[test]
fn a_stat_that_an_edit_has_moved_to_its_new_bound_was_not_clamped() {
    let edited = edit(&[("(base: 2, max: 50)", "(base: 1, max: 1)")]);
    assert_eq!((edited.of_bo("Speed"), edited.repairs()), (Num::ONE, Vec::new()));
}

/// A world with one Mage, who has been in it for a second.
fn lone_mage(assets: &str) -> (World, ActorId) {
    let mut world = World::new(&gas_tests::library(assets), 1).unwrap();
    let mage = world.spawn(world.library().archetype("Mage").unwrap()).unwrap();
    world.advance(Num::ONE);
    world.drain_events().for_each(drop);
    (world, mage)
}

#[test]
fn the_host_hears_of_parent_tags_that_an_edit_takes_away_or_gives() {
    let before = r#"(tags: ["Mood.Calm", "Mood.Wild", "Look.Pale"], archetypes: {"Mage": (tags: ["Mood.Calm"])})"#;
    let deleted = r#"(tags: ["Mood.Wild", "Look.Pale"], archetypes: {"Mage": ()})"#;
    let moved =
        before.replace("Mood.Calm", "Look.Calm").replacen('(', r#"(renames: (tags: {"Mood.Calm": "Look.Calm"}),"#, 1);
    let lost = EventKind::TagRemoved { tag: TagId::named("Mood"), implied: true };
    let gained = EventKind::TagAdded { tag: TagId::named("Look"), implied: true };
    for (after, expected) in [(deleted, vec![lost.clone()]), (&moved, vec![lost, gained])] {
        let mut world = lone_mage(before).0;
        world.reload(&gas_tests::library(after)).unwrap();
        assert_eq!(world.drain_events().map(|event| event.kind).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn a_run_outlasts_the_rename_of_a_routines_parameter_and_the_removal_of_that_rename() {
    let before = r#"(
        attribute_sets: {"Vitals": (attributes: {"Score": (kind: Pool)})},
        routines: {"Earn": (params: ["wage"], steps: [Wait(2), Modify(attribute: "Score", value: "wage")])},
        abilities: {"Work": (triggers: [(when: Granted)], steps: [
            Call(routine: "Earn", with: {"wage": "time + 1"}), Call(routine: "Earn", with: {"wage": "time + 10"}),
        ])},
        archetypes: {"Mage": (attribute_sets: ["Vitals"], abilities: ["Work"])},
    )"#;
    let plain = before.replace("wage", "pay");
    let declared = plain.replacen('(', r#"(renames: (variables: {"wage": "pay"}),"#, 1);
    for time in [1, 3] {
        let (mut world, mage) = lone_mage(before);
        world.advance_to(time.into());
        for assets in [&declared, &plain] {
            assert_eq!(world.reload(&gas_tests::library(assets)).unwrap().repairs, []);
        }
        world.advance_to(5.into());
        assert_eq!(world.actor(mage).unwrap().attribute(AttributeId::named("Score")), Ok(13.into()));
    }
}

#[test]
fn a_definition_that_was_renamed_and_edited_is_reported_as_both() {
    let mut world = lone_mage(r#"(archetypes: {"Mage": (radius: 1)})"#).0;
    let edited =
        gas_tests::library(r#"(archetypes: {"Wizard": (radius: 2)}, renames: (archetypes: {"Mage": "Wizard"}))"#);
    let changes: Vec<String> = world.reload(&edited).unwrap().changes.iter().map(ToString::to_string).collect();
    assert_eq!(changes, ["the archetype `Mage` was renamed `Wizard`", "the archetype `Mage` was edited"]);
}

#[test]
fn an_edit_that_sets_off_a_reaction_on_every_actor_is_no_runaway_chain() {
    let assets = r#"(
        attribute_sets: {"Vitals": (
            attributes: {"Power": (base: 7), "Heard": (kind: Pool)},
            reactions: [(when: Changed("Power"), steps: [Modify(attribute: "Heard", value: 1)])],
        )},
        archetypes: {"Mage": (attribute_sets: ["Vitals"])},
    )"#;
    let (library, mut limits) = (gas_tests::library(assets), Limits::default());
    limits.chain_steps = 20;
    let mut world = World::with_limits(&library, 1, limits).unwrap();
    (0..50).for_each(|_| _ = world.spawn(library.archetype("Mage").unwrap()).unwrap());
    let heard = |world: &World| -> Vec<Num> {
        world.actors().map(|it| it.attribute(AttributeId::named("Heard")).unwrap()).collect()
    };
    let expected: Vec<Num> = heard(&world).into_iter().map(|count| count + Num::ONE).collect();
    world.reload(&gas_tests::library(&assets.replace('7', "8"))).unwrap();
    assert_eq!(heard(&world), expected);
}

#[test]
fn the_host_is_told_which_ids_are_gone_and_its_marks_go_stale() {
    let (mut game, old) = (Game::new(), gas_tests::library(GAME));
    let mark = game.world.mark();
    let mut edited = game.edit(&[
        ("\"Scream\"", "\"Yell\""),
        ("\"heat\": 2, \"taken\": \"source.Power\"", "\"taken\": \"source.Power\", \"heat\": 2"),
    ]);
    let stale: Vec<&str> = edited.reloaded.stale::<AbilityId>().map(|(_, name)| name).collect();
    assert_eq!((stale, edited.reloaded.stale::<EffectId>().count()), (vec!["Scream"], 0));
    let moved = ["Think", "Scream"].map(|name| edited.reloaded.translate(old.ability(name).unwrap()));
    assert_eq!(moved, [Some(edited.ability("Think")), None]);
    let heat = |library: &Library| library.parameter(library.effect("Burn").unwrap(), "heat").unwrap();
    assert_eq!(heat(&old), heat(edited.library()));
    edited.game.world.mark();
    assert!(edited.game.world.rewind(mark).is_err());
}

#[test]
fn events_that_were_not_drained_outlast_a_reload() {
    let Game { mut world, ana, .. } = Game::new();
    let library = world.library().clone();
    _ = world.press(ana, library.ability("Cast").unwrap(), Aim::NONE);
    world.reload(&library).unwrap();
    assert_eq!(world.drain_events().len(), 1);
}

#[test]
fn an_actor_moves_to_another_world_with_its_timers_and_without_what_others_kept_up() {
    let Game { world: old, ana, bo } = Game::new();
    let library = old.library().clone();
    let mut world = World::new(&library, 2).unwrap();
    let native = world.spawn(Spawn::new(library.archetype("Mage").unwrap()).at(Point::new(50, 0))).unwrap();
    world.advance(100.into());
    world.drain_events().for_each(drop);
    let before = world.mark();

    let (bo, lost) = world.load_actor(&old.save_actor(bo).unwrap(), Point::new(-50, 0)).unwrap();
    let lost: Vec<&str> = lost.iter().map(|repair| repair.name.as_str()).collect();
    assert_eq!(
        (lost, world.actors().count(), world.actor(bo).unwrap().position()),
        (vec!["Rooted", "Brave"], 2, Point::new(-50, 0))
    );
    let (burn, luck) = (library.effect("Burn").unwrap(), library.attribute("Luck").unwrap());
    assert_eq!(library.all().map(|effect| world.actor(bo).unwrap().stacks(effect).unwrap()).sum::<u64>(), 3);
    world.advance(Num::ONE);
    assert_eq!(
        (world.actor(bo).unwrap().remaining(burn).unwrap(), world.actor(bo).unwrap().attribute(luck).unwrap()),
        (8.into(), 2.into())
    );
    let source = world.drain_events().last().unwrap().cause.source().unwrap();
    assert!(source != native && source != bo && world.actor(source).is_err());

    let (ana, lost) = world.load_actor(&old.save_actor(ana).unwrap(), Point::new(45, 0)).unwrap();
    assert_eq!(lost.iter().map(|repair| repair.kind).collect::<Vec<_>>(), ["move of", "projectile of"]);
    let (cast, brave) = (library.ability("Cast").unwrap(), library.effect("Brave").unwrap());
    assert_eq!([ana, native].map(|actor| world.actor(actor).unwrap().stacks(brave).unwrap()), [1, 1]);
    assert_eq!(
        (world.actor(ana).unwrap().running(cast).unwrap(), cooling(world.actor(ana).unwrap(), cast)),
        (1, 7.into())
    );
    world.advance(2.into());
    // Its target and its pet are not taken for those who have their numbers here.
    let health = library.attribute("Health").unwrap();
    assert_eq!(
        world.actors().map(|actor| actor.attribute(health).unwrap()).collect::<Vec<_>>(),
        [100, 60, 100].map(Num::from)
    );
    assert_eq!(world.actor(ana).unwrap().running(cast).unwrap(), 0);

    world.rewind(before).unwrap();
    assert_eq!(world.actors().count(), 1);
}

#[test]
fn an_archetypes_new_level_reaches_those_whose_level_play_has_not_changed() {
    let mut game = Game::new();
    let ability = AbilityId::named("Cast");
    game.world.execute(&Command::Grant { on: game.ana, ability, level: 7.into() }).unwrap();
    game.world.drain_events().for_each(drop);
    let edited = game.edit(&[(r#"abilities: ["Cast"]"#, r#"abilities: ["Cast"], ability_levels: {"Cast": 3}"#)]);
    assert_eq!([edited.ana(), edited.bo()].map(|it| it.ability(ability).unwrap().level()), [7, 3].map(Num::from));
}

#[test]
fn a_new_kept_variable_reads_the_level_and_the_other_variables() {
    let mut game = Game::new();
    let (on, ability) = (game.bo, AbilityId::named("Cast"));
    game.world.execute(&Command::Revoke { on, ability }).unwrap();
    game.world.execute(&Command::Grant { on, ability, level: 2.into() }).unwrap();
    game.world.drain_events().for_each(drop);
    let edited = game.edit(&[
        ("cooldown: 8,", r#"cooldown: "rest","#),
        (r#"{"reach": 3}"#, r#"{"reach": 3, "rest": "reach * 10 + level"}"#),
    ]);
    assert_eq!(edited.bo().ability(edited.ability("Cast")).unwrap().cooldown(), Num::from(32));
}
