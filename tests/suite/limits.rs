//! Each limit works just below its figure, and refuses above it.

use gas_core::{EventKind, Fault, Library, Limit, Limits, Num, PlayOptions, Refusal, World};

fn load(text: &str) -> Result<(), String> {
    Library::from_sources([("test.ron", text)]).map(drop).map_err(|error| error.diagnostics()[0].message().to_owned())
}

fn assert_limit(build: impl Fn(usize) -> String, fits: usize, too_many: &[usize]) {
    assert_eq!(load(&build(fits)), Ok(()));
    for &count in too_many {
        let message = load(&build(count)).unwrap_err();
        assert!(message.contains("limit"), "{message}");
    }
}

fn with_formula(formula: String) -> String {
    format!(r#"(effects: {{"A": (chance: "{formula}")}})"#)
}

fn repeated(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}

#[test]
fn a_files_size() {
    assert_limit(|bytes| format!("(){}", " ".repeat(bytes - 2)), 16 << 20, &[(16 << 20) + 1]);
}

#[test]
fn brackets_in_a_file() {
    let nested =
        |depth: usize| format!(r#"(effects: {{"A": (chance: {}1{})}})"#, "[".repeat(depth - 3), "]".repeat(depth - 3));
    assert_limit(nested, 60, &[61, 100, 1_000_000]);
}

#[test]
fn a_formulas_length_nesting_and_depth() {
    assert_limit(|bytes| with_formula(format!("1{}", " ".repeat(bytes - 1))), 8192, &[8193]);
    assert_limit(|depth| with_formula(format!("{}1{}", "(".repeat(depth), ")".repeat(depth))), 64, &[65, 4000]);
    assert_limit(|depth| with_formula(format!("{}1", "-".repeat(depth))), 64, &[8000]);
    assert_limit(|terms| with_formula(vec!["level"; terms].join("+")), 256, &[257, 1300]);
}

#[test]
fn functions_and_routines_written_out() {
    let functions = |uses: usize, count: usize| {
        let list = repeated(count, |nth| {
            format!(r#""f{nth}": (value: "{}"),"#, vec![format!("f{}", nth + 1); uses].join(" + "))
        });
        format!(r#"(functions: {{ {list} "f{count}": (value: "level") }}, effects: {{"A": (chance: "f0")}})"#)
    };
    assert_limit(|count| functions(2, count), 12, &[60]);
    assert_limit(|count| functions(1, count), 31, &[32, 3000]);
    let routines = |uses: usize, count: usize| {
        let list = repeated(count, |nth| {
            format!(r#""R{nth}": (steps: [{}]),"#, format!(r#"Call(routine: "R{}"),"#, nth + 1).repeat(uses))
        });
        format!(
            r#"(routines: {{ {list} "R{count}": (steps: []) }}, effects: {{"A": (on_apply: [Call(routine: "R0")])}})"#
        )
    };
    assert_limit(|count| routines(1, count), 60, &[3000]);
    assert_limit(|count| routines(2, count), 12, &[50]);
}

#[test]
fn a_line_of_ancestors() {
    let line = |count| {
        format!(
            r#"(effects: {{ {} "E{count}": () }})"#,
            repeated(count, |nth| format!(r#""E{nth}": (extends: "E{}"),"#, nth + 1))
        )
    };
    assert_limit(line, 64, &[65, 66, 2000]);
}

#[test]
fn a_long_line_of_derived_attributes_needs_no_stack() {
    let attributes = repeated(5000, |nth| format!(r#""A{nth}": (derive: "A{} + 1"),"#, nth + 1));
    gas_tests::assert_passes_at_every_rate(&gas_tests::library(&format!(
        r#"(attribute_sets: {{"S": (attributes: {{ {attributes} "A5000": () }})}},
        scenarios: {{"it": (actors: {{"a": (attribute_sets: ["S"])}}, script: [Expect("a.A0 == 5000")])}})"#
    )));
}

#[test]
fn a_long_line_of_endings_needs_no_stack() {
    let effects =
        repeated(2000, |nth| format!(r#""E{nth}": (duration: Infinite, remove_if: "stacks(E{}) == 0"),"#, nth + 1));
    let applied = repeated(2001, |nth| format!(r#""E{}","#, 2000 - nth));
    let library = gas_tests::library(&format!(
        r#"(effects: {{ {effects} "E2000": (duration: Infinite) }},
        scenarios: {{"it": (actors: {{"a": (effects: [{applied}])}}, script: [
            Expect("a.stacks(E0) == 1"), Remove(effect: "E2000", on: "a"), Expect("a.stacks(E0) == 0"),
        ])}})"#
    ));
    assert!(library.scenario("it").unwrap().play(PlayOptions::default()).passed());
}

#[test]
fn a_script_that_never_ends_is_stopped() {
    let mut options = PlayOptions::default();
    options.verdict_only = true;
    for script in ["Repeat(steps: [])", "At(9000000000000)"] {
        let library = gas_tests::library(&format!(
            r#"(tags: ["Cue"], effects: {{"Hum": (duration: Infinite, period: (every: 0.001, cues: ["Cue"]))}},
            scenarios: {{"it": (actors: {{"a": (effects: ["Hum"])}}, script: [{script}])}})"#
        ));
        let failures = library.scenario("it").unwrap().play(options).failures;
        assert!(failures[0].message().contains("limit"), "{}", failures[0]);
    }
}

fn limited(change: impl FnOnce(&mut Limits), work: impl FnOnce(&Library, &mut World)) -> Vec<Fault> {
    let library = gas_tests::library(
        r#"(
        effects: {"Mark": (duration: Infinite), "Deep": (on_apply: [Apply(effect: "Deep")])},
        abilities: {
            "Hold": (instancing: PerExecution, steps: [WaitForever]),
            "Shoot": (steps: [Launch(to: (100, 0), speed: 1)]),
            "Spin": (steps: [Repeat(times: 20, steps: [])]),
        },
        archetypes: {"Unit": (abilities: ["Hold", "Shoot", "Spin"])},
    )"#,
    );
    let mut limits = Limits::default();
    change(&mut limits);
    let mut world = World::with_limits(&library, 1, limits).unwrap();
    world.spawn(library.archetype("Unit").unwrap()).unwrap();
    work(&library, &mut world);
    world
        .drain_events()
        .filter_map(|event| if let EventKind::Fault(fault) = event.kind { Some(fault) } else { None })
        .collect()
}

fn press(world: &mut World, ability: &str) -> Result<(), Refusal> {
    let (actor, ability) = (world.actors().next().unwrap().id(), world.library().ability(ability).unwrap());
    world.press(actor, ability, gas_core::Aim::NONE)
}

fn apply(world: &mut World, effect: &str) -> Result<(), Refusal> {
    let (actor, effect) = (world.actors().next().unwrap().id(), world.library().effect(effect).unwrap());
    world.apply(actor, effect, actor)
}

#[test]
fn a_host_can_change_what_a_world_holds() {
    let third_is_refused = |mut create: Box<dyn FnMut() -> Result<(), Refusal> + '_>| {
        assert_eq!([create(), create(), create()], [Ok(()), Ok(()), Err(Refusal::Limit)]);
    };
    let faults =
        limited(|limits| limits.effects_per_actor = 2, |_, world| third_is_refused(Box::new(|| apply(world, "Mark"))));
    assert_eq!(faults, [Fault::Limit(Limit::EffectsPerActor)]);
    let faults =
        limited(|limits| limits.runs_per_actor = 2, |_, world| third_is_refused(Box::new(|| press(world, "Hold"))));
    assert_eq!(faults, [Fault::Limit(Limit::RunsPerActor)]);
    let spawn = |library: &Library, world: &mut World| {
        third_is_refused(Box::new(|| world.spawn(library.archetype("Unit").unwrap()).map(drop)))
    };
    assert_eq!(limited(|limits| limits.actors = 3, spawn), [Fault::Limit(Limit::Actors)]);
    let shoot = |_: &Library, world: &mut World| {
        (0..3).for_each(|_| press(world, "Shoot").unwrap());
        world.advance(Num::from(100));
        press(world, "Shoot").unwrap();
    };
    assert_eq!(limited(|limits| limits.projectiles = 2, shoot), [Fault::Limit(Limit::Projectiles)]);
}

#[test]
fn a_host_can_change_how_far_a_chain_goes() {
    let spin = |_: &Library, world: &mut World| press(world, "Spin").unwrap();
    assert_eq!(limited(|limits| limits.chain_steps = 25, spin), []);
    assert!(matches!(limited(|limits| limits.chain_steps = 15, spin)[..], [Fault::Chain(Limit::ChainSteps, _)]));
    let dive = |_: &Library, world: &mut World| apply(world, "Deep").unwrap();
    assert!(matches!(limited(|limits| limits.chain_depth = 5, dive)[..], [Fault::Chain(Limit::ChainDepth, _)]));
}

#[test]
fn events_that_are_never_drained_stop_piling_up() {
    let faults =
        limited(|limits| limits.undrained_events = 10, |_, world| (0..100).for_each(|_| apply(world, "Mark").unwrap()));
    assert_eq!(faults, [Fault::Limit(Limit::UndrainedEvents)]);
}
