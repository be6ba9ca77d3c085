//! `gas sim`.

use serde_json::{Value, json};

use crate::folder::Folder;

const GAME: &str = r#"(
    attribute_sets: {"Vitals": (attributes: {"Power": (base: 1), "Health": (kind: Pool)})},
    functions: {"bonus": (value: 0)},
    effects: {"Hit": (duration: Timed(2)), "Frost.Nova": (vars: {"n": 1})},
    abilities: {"Hit": (cooldown: 1, steps: [Modify(attribute: "Health", value: "random() * 100 + Power + bonus"), Apply(effect: "Hit")])},
    scenarios: {
        "roll": (actors: {"a": (attribute_sets: ["Vitals"], abilities: ["Hit"], attributes: {"Power": 0})}, script: [
            Measure("roll", -1), Press(ability: "Hit", by: "a"), Measure("roll", "a.Health"), Measure("left", "a.remaining(Hit)"),
            If(cond: "a.Health < 50", then: [Measure("low", 1)]),
        ]),
        "empty": (),
        "picky": (script: [Measure("=1+1;@x</h2><script>", 1), Expect("random() < 0.5")]),
    },
)"#;

fn json(folder: &Folder, options: &str) -> Value {
    serde_json::from_str(&folder.line(&format!("sim {options} --json")).ok()).unwrap()
}

fn float(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn the_figures_are_those_of_the_single_runs() {
    let folder = Folder::with("game.ron", GAME);
    let single = |seed| {
        let events = folder.line(&format!("run . --scenario roll --seed {seed} --json")).ok();
        float(
            &serde_json::from_str::<Value>(events.lines().rfind(|it| it.contains(r#""subject":"roll""#)).unwrap())
                .unwrap()["value"],
        )
    };
    let mut rolls = Vec::from_iter((7..17).map(single));
    rolls.sort_by(f64::total_cmp);
    let mean = rolls.iter().sum::<f64>() / 10.0;
    let margin = 2.262157 * (rolls.iter().map(|roll| (roll - mean).powi(2)).sum::<f64>() / 90.0).sqrt();
    let measures = &json(&folder, ". --scenario roll --runs 10 --seed 7")["measures"];
    let roll = &measures["roll"][0];
    assert!(
        (float(&roll["mean"]) - mean).abs() < 1e-6 && (float(&roll["interval"][1]) - mean - margin).abs() < 1e-4,
        "{roll}"
    );
    assert_eq!(
        ["min", "p5", "p25", "median", "p75", "p95"].map(|it| float(&roll[it])),
        [0, 0, 2, 4, 7, 9].map(|it| rolls[it])
    );
    assert_eq!(measures["low"][0]["runs"], rolls.iter().filter(|&&roll| roll < 50.0).count());
    assert_eq!(json(&folder, ". --scenario roll --runs 1")["measures"]["roll"][0]["interval"], Value::Null);
}

#[test]
fn a_histogram_has_round_bins_that_hold_every_run() {
    let report = json(&Folder::with("game.ron", GAME), ". --scenario roll --runs 2000");
    let bins = report["measures"]["roll"][0]["histogram"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(bins.iter().map(|bin| float(&bin["to"]))),
        Vec::from_iter((1..=10).map(|it| it as f64 * 10.0))
    );
    assert_eq!(bins.iter().map(|bin| float(&bin["count"])).sum::<f64>(), 2000.0);
    assert!(bins.iter().all(|bin| (150.0..250.0).contains(&float(&bin["count"]))));
}

#[test]
fn threads_and_machines_change_nothing() {
    let (folder, study) = (Folder::with("game.ron", GAME), "sim . --scenario roll --sweep bonus=0,5");
    let whole = folder.line(&format!("{study} --runs 300 --threads 1 --json")).ok();
    assert_eq!(folder.line(&format!("{study} --runs 300 --threads 5 --json")).ok(), whole);
    for (name, seeds) in
        [("a", "--runs 100"), ("b", "--runs 1 --seed 100"), ("c", "--runs 199 --seed 101"), ("d", "--seed 299")]
    {
        folder.line(&format!("{study} {seeds} --save {name}")).ok();
    }
    folder.line("sim --merge c a --save ac").ok();
    assert_eq!(folder.line("sim --merge b ac --json").ok(), whole);
    folder.line("sim --merge c d").refused_with("repeats seed 299");
    folder.line("sim --merge a game.ron").refused_with("`game.ron` is not a whole file");
    folder.write("game.ron", GAME.replace("< 50", "< 60"));
    folder.line(&format!("{study} --seed 500 --save e")).ok();
    folder.line("sim --merge a e").refused_with("is of other assets");
}

#[test]
fn runs_saved_in_version_1_open_whole() {
    let folder = Folder::with("old", include_bytes!("../../../tests/fixtures/v1/sim.runs"));
    let summary = folder.line("sim --merge old --csv").ok();
    assert!(summary.contains("\nroll,g.ron,4,3,") && summary.contains(",1 × 0 | 1 × 2 | 2 × 5"), "{summary}");
}

#[test]
fn versions_are_compared_seed_by_seed() {
    let folder = Folder::with("new/game.ron", GAME.replace("(value: 0)", "(value: 0.5)"));
    folder.write("old/game.ron", GAME);
    let rows = &json(&folder, "new --against old --scenario roll --runs 50")["measures"]["roll"];
    assert_eq!(json!([rows[0]["version"], rows[1]["change"]]), json!(["old", {"mean": 0.5, "interval": [0.5, 0.5]}]));
    let text = folder.line("sim new --against old --scenario roll --runs 50").ok();
    assert!(text.contains("+0.5 ± 0\n") && text.contains("none\n"), "{text}");
}

#[test]
fn the_version_that_lacks_the_scenario_is_named() {
    let folder = Folder::with("new/game.ron", GAME);
    folder.write("old/game.ron", "()");
    folder.line("sim new --against old --scenario roll").refused_with("in `old`, there is no scenario named `roll`");
}

#[test]
fn a_sweep_reaches_any_written_value() {
    let folder = Folder::with("game.ron", GAME);
    for (sweep, measure, changes) in [
        ("Hit.duration=1..2:0.5", "left", &[0.5, 1.0][..]),
        ("a.attributes.Power=1,4", "roll", &[3.0]),
        ("ability.Hit.steps.1.value=-2,50%", "roll", &[2.5]),
        ("Frost.Nova.vars.n=1..2", "roll", &[0.0]),
    ] {
        let report = json(&folder, &format!(". --scenario roll --runs 3 --sweep {sweep}"));
        let rows = &report["measures"][measure].as_array().unwrap()[1..];
        assert_eq!(Vec::from_iter(rows.iter().map(|row| float(&row["change"]["mean"]))), changes, "{sweep}");
    }
}

#[test]
fn a_mistake_is_named() {
    let folder = Folder::with("game.ron", GAME);
    for (options, message) in [
        ("empty", "measures nothing"),
        ("rol", "did you mean `roll`?"),
        ("roll --decimal-comma", "--csv"),
        ("roll --sweep bonus=fast", "`fast` is not a number"),
        ("roll --sweep Miss.cooldown=1", "no definition or actor"),
        ("roll --sweep ability.Hit.range=1", "`range` is not written there; there is `cooldown`, `steps`"),
    ] {
        folder.line(&format!("sim . --scenario {options}")).refused_with(message);
    }
}

#[test]
fn failures_are_counted_and_names_stay_text() {
    let folder = Folder::with("game.ron", GAME);
    let ran = folder.line("sim . --scenario picky --runs 40 --csv --report page.html");
    let seed = ran.err.split("--seed ").nth(1).and_then(|rest| rest.split(',').next()).unwrap();
    assert_eq!((ran.code, folder.line(&format!("test . --scenario picky --seed {seed}")).code), (0, 1));
    assert!(ran.out.contains("\n'=1+1;'@x</h2><script>,.,40,1,1,1,"), "{}", ran.out);
    let page = folder.read("page.html");
    assert!(page.contains("&lt;script&gt;") && !page.contains("<script"), "{page}");
}
