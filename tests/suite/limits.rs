//! Each limit works just below its figure, and refuses above it.

use gas_core::{EventKind, Fault, Library, Limit, Limits, Num, PlayOptions, Refusal, World};

fn errors(text: &str) -> Vec<String> {
    let error = Library::from_sources([("test.ron", text)]).err();
    error.iter().flat_map(|it| it.diagnostics()).map(|it| it.message().to_owned()).collect()
}

fn load(text: &str) -> Result<(), String> {
    errors(text).into_iter().next().map_or(Ok(()), Err)
}

fn assert_passes_a_limit(text: &str) {
    let errors = errors(text);
    assert!(matches!(&errors[..], [only] if only.contains("limit")), "{errors:?}");
}

pub fn assert_limit(build: impl Fn(usize) -> String, fits: usize, too_many: &[usize]) {
    assert_eq!(load(&build(fits)), Ok(()));
    for &count in too_many {
        let message = load(&build(count)).unwrap_err();
        assert!(message.contains("limit"), "{message}");
    }
}

fn with_formula(formula: String) -> String {
    format!(r#"(effects: {{"A": (chance: "{formula}")}})"#)
}

pub fn repeated(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}

#[test]
fn a_files_size() {
    assert_limit(|bytes| format!("(){}", " ".repeat(bytes - 2)), 16 << 20, &[(16 << 20) + 1, 100 << 20]);
}

#[test]
fn a_file_far_too_large_is_not_read() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("game.ron"), r#"(curves: {"C": (file: "huge.csv")})"#).unwrap();
    for name in ["huge.csv", "huge.ron"] {
        std::fs::File::create(folder.path().join(name)).unwrap().set_len(20 << 30).unwrap();
        let error = Library::load(folder.path()).unwrap_err().to_string();
        assert!(error.contains(&format!("{name}` is larger than the limit")), "{error}");
    }
}

#[test]
fn a_names_length() {
    assert_limit(|bytes| format!(r#"(effects: {{"{}": ()}})"#, "A".repeat(bytes)), 256, &[257, 1_000_000]);
}

#[test]
fn an_extensions_params() {
    let extension = |count| {
        format!(
            r#"(extensions: {{"e": (kind: Step, params: {{ {} }})}})"#,
            repeated(count, |nth| format!(r#""p{nth}": Number,"#))
        )
    };
    assert_eq!(load(&extension(8)), Ok(()));
    assert_eq!(load(&extension(5000)), Err("an extension has at most 8 `params`".into()));
}

#[test]
fn a_number_and_a_coordinate() {
    let number = |text: &str| load(&format!(r#"(effects: {{"A": (chance: {text})}})"#));
    let node = |x: &str| load(&format!(r#"(graphs: {{"G": (nodes: {{"N": (position: ({x}, 0))}})}})"#));
    assert_eq!([number("9223372036854.775807"), node("-1000000000000")], [Ok(()), Ok(())]);
    for too_large in [number("9223372036855"), number("1e999999999"), number(&"9".repeat(5000)), node("1000000000001")]
    {
        assert!(too_large.is_err());
    }
}

#[test]
fn errors_and_failures_that_are_reported() {
    let effects = |count| format!("(effects: {{ {} }})", repeated(count, |nth| format!(r#""E{nth}": (zzz: 1),"#)));
    let texts = [effects(999), effects(20_000), format!("({})", "z: 1,".repeat(50_000))];
    assert_eq!(texts.map(|text| errors(&text).len()), [999, 1001, 1001]);
    let failures = |count: usize| {
        let library = gas_tests::library(&format!(
            r#"(scenarios: {{"it": (script: [Repeat(times: {count}, steps: [Expect("1 > 2")])])}})"#
        ));
        library.scenario("it").unwrap().play(PlayOptions::default()).failures.len()
    };
    assert_eq!([19, 10_000].map(failures), [19, 20]);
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
    assert_limit(|count| routines(1, count), 62, &[65, 3000]);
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
fn a_loop_of_extends_is_refused_however_long() {
    let ring = String::from_iter((0..100).map(|nth| format!(r#""E{nth}": (extends: "E{}"),"#, (nth + 1) % 100)));
    assert_passes_a_limit(&format!("(effects: {{ {ring} }})"));
}

#[test]
fn lists_count_toward_a_formulas_size_and_depth() {
    let with = |functions: &str, chance: &str| {
        format!(r#"(functions: {{ {functions} }}, effects: {{"A": (chance: "{chance}")}})"#)
    };
    assert_passes_a_limit(&with(&format!(r#""f": (value: [{}])"#, "1,".repeat(1000)), &["f"; 30].join("+")));
    let (open, close) = ("[".repeat(40), "]".repeat(40));
    let nested = String::from_iter((0..8).map(|nth| format!(r#""f{nth}": (value: {open}"f{}"{close}),"#, nth + 1)));
    let errors = errors(&with(&format!(r#"{nested} "f8": (value: 1)"#), "f0"));
    assert!(!errors.is_empty() && errors.iter().all(|it| it.contains("limit")), "{errors:?}");
}

#[test]
fn a_name_past_the_limit_implies_no_tags() {
    assert_passes_a_limit(&format!(r#"(abilities: {{"{}a": (cooldown: 1)}})"#, "a.".repeat(500_000)));
}

#[test]
fn a_long_line_of_derived_attributes_needs_no_stack() {
    let attributes = repeated(5000, |nth| format!(r#""A{nth}": (derive: "A{} + 1"),"#, nth + 1));
    let library = gas_tests::library(&format!(
        r#"(attribute_sets: {{"S": (attributes: {{ {attributes} "A5000": () }})}}, archetypes: {{"A": (attribute_sets: ["S"])}},
        scenarios: {{"it": (actors: {{"a": (archetype: "A")}}, script: [Expect("a.A0 == 5000")])}})"#
    ));
    gas_tests::assert_passes_at_every_rate(&library);

    let mut world = World::new(&library, 1).unwrap();
    let actor = world.spawn(library.archetype("A").unwrap()).unwrap();
    let attributes_in_the_explanation_of = |name| {
        let whole = world.actor(actor).unwrap().explain(library.attribute(name).unwrap()).unwrap();
        std::iter::successors(Some(&whole), |part| part.base.inputs.first()).count()
    };
    assert_eq!(["A4801", "A0"].map(attributes_in_the_explanation_of), [200, 201]);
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
fn neither_a_host_nor_a_save_can_lift_the_limit_on_depth_past_the_stack() {
    let dive = |library: &Library, world: &mut World| {
        let edited = world.save().to_ron().replace("chain_depth: 256", "chain_depth: 4000000000");
        assert!(edited.contains("4000000000"));
        *world = World::load(library, &gas_core::Save::from_ron(&edited).unwrap()).unwrap().0;
        apply(world, "Deep").unwrap();
    };
    assert!(matches!(limited(|limits| limits.chain_depth = u32::MAX, dive)[..], [Fault::Chain(Limit::ChainDepth, _)]));
}

#[test]
fn a_chain_goes_as_far_as_the_defaults_say() {
    let library = gas_tests::library(
        r#"(effects: {
        "Dive": (params: ["n"], on_apply: [If(cond: "n > 1", then: [Apply(effect: "Dive", with: {"n": "n - 1"})])]),
        "Spin": (params: ["n"], on_apply: [Repeat(times: "n", steps: [])]),
    }, archetypes: {"Unit": ()})"#,
    );
    let is_cut = |effect: &str, n: i32| {
        let mut world = World::new(&library, 1).unwrap();
        let unit = world.spawn(library.archetype("Unit").unwrap()).unwrap();
        let effect = library.effect(effect).unwrap();
        world.apply(unit, gas_core::Apply::new(effect).with(library.parameter(effect, "n").unwrap(), n), unit).unwrap();
        world.drain_events().any(|event| matches!(event.kind, EventKind::Fault(Fault::Chain(..))))
    };
    assert_eq!([64, 65, i32::MAX].map(|n| is_cut("Dive", n)), [false, true, true]);
    assert_eq!([99_990, 100_010, i32::MAX].map(|n| is_cut("Spin", n)), [false, true, true]);
}

#[test]
fn bound_grants_that_are_repeated_do_not_pile_up() {
    let library = gas_tests::library(
        r#"(abilities: {"Trick": ()}, archetypes: {"Pupil": (effects: ["Lessons"])},
        effects: {"Lessons": (duration: Infinite, period: (every: 1, steps: [Grant(ability: "Trick", bound: true)]))})"#,
    );
    let mut world = World::new(&library, 1).unwrap();
    world.spawn(library.archetype("Pupil").unwrap()).unwrap();
    world.advance(Num::from(100));
    // The pupil's grant, and the effect's tie to it.
    assert_eq!(world.save().to_ron().matches("Bound(").count(), 2);
}

#[test]
fn events_that_are_never_drained_stop_piling_up() {
    let faults =
        limited(|limits| limits.undrained_events = 10, |_, world| (0..100).for_each(|_| apply(world, "Mark").unwrap()));
    assert_eq!(faults, [Fault::Limit(Limit::UndrainedEvents)]);
}

#[test]
fn spawns_in_a_worlds_life() {
    let late = |library: &Library, world: &mut World| {
        let edited = world.save().to_ron().replace("births: 1,", &format!("births: {},", u32::MAX - 1));
        *world = World::load(library, &gas_core::Save::from_ron(&edited).unwrap()).unwrap().0;
        let spawned = [(); 3].map(|()| world.spawn(library.archetype("Unit").unwrap()).map(|it| it.birth_number()));
        assert_eq!(spawned, [Ok(u32::MAX), Err(Refusal::Limit), Err(Refusal::Limit)]);
    };
    assert_eq!(limited(|_| {}, late), [Fault::Limit(Limit::Actors); 2]);
}
