//! The page in headless Chromium, which is `chromium` on the path or else what `GAS_CHROMIUM` names.

use std::process::Command;

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::state::true_worlds;
use super::{ARENA, Page, list, number, text};
use crate::folder::Folder;

const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --window-size=1440,900 --timeout=30000 --dump-dom";
const CATCH_ERRORS: &str = "<script>const errors = []; \
    for (const kind of ['error', 'securitypolicyviolation']) addEventListener(kind, (it) => errors.push(it.message ?? kind));\
    </script><style>";

fn is_root(folder: &Folder) -> bool {
    #[cfg(unix)]
    return std::os::unix::fs::MetadataExt::uid(&folder.0.path().metadata().unwrap()) == 0;
    #[cfg(not(unix))]
    return false;
}

/// Returns what `script`, the body of a function, does on the page that `arguments` write.
fn browse(folder: &Folder, arguments: &[&str], script: &str) -> Value {
    let page = Page::written_by(folder, arguments).0.replacen("<style>", CATCH_ERRORS, 1);
    let guarded =
        format!("try {{ answer((() => {{ {script} }})()) }} catch (it) {{ errors.push(it.stack); answer() }}");
    folder.write("probed.html", format!("{page}<script>{{ {}\n{guarded} }}</script>", include_str!("probe.js")));
    let output = Command::new(std::env::var_os("GAS_CHROMIUM").unwrap_or("chromium".into()))
        .args(FLAGS.split_whitespace().chain(is_root(folder).then_some("--no-sandbox")))
        .arg(format!("--user-data-dir={}", folder.path("profile").display()))
        .arg(folder.path("probed.html"))
        .output()
        .expect("Chromium is on the path, or GAS_CHROMIUM names it");
    let dom = String::from_utf8_lossy(&output.stdout);
    let found =
        dom.split_once("ANSWER:").and_then(|it| it.1.split_once(":ANSWER")).filter(|it| it.0.starts_with("%7B"));
    let (encoded, _) = found.unwrap_or_else(|| panic!("no answer: {}", String::from_utf8_lossy(&output.stderr)));
    let answer: Value = serde_json::from_str(&percent_decode_str(encoded).decode_utf8().unwrap()).unwrap();
    assert_eq!(answer["errors"], json!([]));
    answer["value"].clone()
}

#[test]
#[ignore = "needs Chromium"]
fn the_cursor_shows_the_worlds_true_state() {
    let worlds = true_worlds(ARENA, "the duel");
    let times = json!(Vec::from_iter(worlds.iter().map(|world| world.time().to_string())));
    let script = format!(
        "return {times}.map((time) => ['ana', 'bo'].map((name) => {{
            enter('#time', time);
            press('#actors button', name);
            return [...['position', 'attribute', 'tag', 'ability'].map(stateOf), {{...stateOf('effect'), ...stateOf('cooldown')}}];
        }}))"
    );
    let shown = browse(&Folder::empty(), &["report", ARENA, "-o"], &script);
    let names = |section: &Value| std::collections::BTreeSet::from_iter(section.as_object().unwrap().keys().cloned());
    for (nth, world) in worlds.iter().enumerate() {
        for (actor, shown) in world.actors().zip(list(&shown[nth])) {
            let ([place, attributes, tags, abilities, effects], library) =
                ([0, 1, 2, 3, 4].map(|it| &shown[it]), world.library());
            let x: f64 = text(&place["position"][0])[1..].split(',').next().unwrap().parse().unwrap();
            assert!((x - actor.position().x.to_f64()).abs() < 0.006, "{shown} at {}", world.time());
            for (id, value) in actor.attributes() {
                assert_eq!(text(&attributes[library.name(id)][0]).split(' ').next(), Some(&*value.to_string()));
            }
            for it in actor.abilities() {
                assert_eq!(text(&abilities[library.name(it.id())][0]).starts_with("ready"), it.readiness().is_ok());
            }
            assert_eq!(names(tags), actor.tags().map(|it| library.name(it.0).into()).collect());
            assert_eq!(names(effects), actor.effects().map(|it| library.name(it.effect()).into()).collect());
        }
    }
}

#[test]
#[ignore = "needs Chromium"]
fn the_duel_has_its_charts_causes_meters_and_library() {
    let script = "
        const drawn = [pixels(one('#plots canvas'), '#1c7ed6'), pixels(one('#lanes canvas'), '#9660cf'), pixels(one('#map'), '#e8590c')];
        const lanes = one('#lanes canvas').ariaLabel;
        enter('#search-events', 'bo health burn');
        all('.event').at(-1).click();
        const [time, chain] = [one('#time').value, texts('.chain .cause > div')];
        press('nav button', 'Damage');
        const damage = all('#meter-tables section:first-child tr').slice(1).map((row) => `${row.cells[0].textContent} ${cells(row)[1]}`);
        press('nav button', 'Library');
        press('#definitions button', 'Tinderbox');
        return {drawn, lanes, time, chain, damage, uses: texts('#definition button')}";
    let found = browse(&Folder::empty(), &["report", ARENA, "-o"], script);
    assert!(list(&found["drawn"]).iter().all(|pixels| number(pixels) > 50.0), "{found}");
    for lane in ["cast Reap", "effect Burn", "cooldown Cooldown.BullRush", "tag State.Dead"] {
        assert!(text(&found["lanes"]).contains(lane), "{found}");
    }
    assert_eq!(found["time"], "3.475");
    assert_eq!(found["chain"][0], r#"script Press(ability: "EmberDart", by: "ana", target: "bo")"#);
    let damage = [
        "ana 420",
        "Starfall 200",
        "FlameFan 90",
        "EmberDart 70",
        "Burn (EmberDart) 60",
        "bo 180",
        "Attack 100",
        "Reap 80",
    ];
    assert_eq!(found["damage"], json!(damage));
    assert!(list(&found["uses"]).contains(&json!("the duel")), "{found}");
}

#[test]
#[ignore = "needs Chromium"]
fn a_match_shows_both_machines() {
    let arguments = ["net", ARENA, "--scenario", "the duel", "--rtt", "200", "--report"];
    let found = browse(&Folder::empty(), &arguments, "enter('#time', 1.15); return stateOf('attribute').Mana");
    assert_eq!(found, json!(["280", "260"]));
}

#[test]
#[ignore = "needs Chromium"]
fn names_and_descriptions_stay_text() {
    let markup = "</script><!--<script><img src=x onerror=alert(1)>&amp;";
    let game = r#"(
        tags: ["__proto__.constructor"],
        attribute_sets: {"toString": (attributes: {"__proto__": (kind: Pool, base: 9)})},
        effects: {"constructor": (description: "MARKUP", duration: Timed(2), grants_tags: ["__proto__.constructor"])},
        scenarios: {"__proto__": (script: []), "MARKUP": (
            actors: {"valueOf": (attribute_sets: ["toString"])},
            script: [
                Apply(effect: "constructor", on: "valueOf"), Modify(attribute: "__proto__", value: -2, on: "valueOf" /* MARKUP */),
                Measure("MARKUP", 1), At(1),
            ],
        )},
    )"#;
    let script = "
        const found = [texts('#recordings option'), texts('.figures .faint'), stateOf('attribute'), Object.keys(stateOf('effect'))];
        press('nav button', 'Damage');
        press('nav button', 'Library');
        press('#definitions button', 'constructor');
        found.push(texts('.description'), all('img').length);
        enter('#recordings', 1);
        press('nav button', 'Timeline');
        return [...found, document.title]";
    let found =
        browse(&Folder::with("game.ron", game.replace("MARKUP", markup)), &["report", "game.ron", "-o"], script);
    let title = "__proto__ – gas report";
    assert_eq!(
        found,
        json!([[markup, "__proto__"], [markup], {"__proto__": ["7"]}, ["constructor"], [markup], 0, title])
    );
}

#[test]
#[ignore = "needs Chromium"]
fn a_library_without_scenarios_has_its_tag_tree() {
    let script = "return [one('#library').hidden, one('#show-timeline').hidden, texts('#definitions button')]";
    let found = browse(&Folder::with("game.ron", r#"(tags: ["State.Hot"])"#), &["report", "game.ron", "-o"], script);
    assert_eq!(found, json!([false, true, ["State", "Hot"]]));
}
