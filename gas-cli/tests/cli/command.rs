//! `new`, `check`, `test`, `run`, `replay` and `show`.

use std::fs;
use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::folder::{Folder, repository};

const GAME: &str = r#"// Dégâts: 生命值
(
    attribute_sets: {"Vitals": (attributes: {"生命值": (kind: Pool, base: 100), "Luck": ()})},
    effects: {"Burn": (duration: Timed(2), period: (every: 1, modifiers: [(attribute: "生命值", value: -10)]))},
    archetypes: {"Mage": (attribute_sets: ["Vitals"])},
    scenarios: {
        "bo burns": (
            actors: {"ana": (archetype: "Mage"), "bo": (archetype: "Mage")},
            script: [Apply(effect: "Burn", on: "bo", source: "ana"), At(3), Expect("bo.生命值 <= 80")],
        ),
        "Luck: a/b?": (actors: {"cy": (archetype: "Mage")}, script: [Modify(attribute: "Luck", value: "random()", on: "cy")]),
    },
)
"#;

#[test]
fn run_prints_an_aligned_timeline() {
    let ran = Folder::with("game.ron", GAME).gas(&["run", ".", "--scenario", "bo burns"]);
    let expected = "\
bo burns
0.000  ana  Mage    arrives at (0, 0)  script
0.000  bo   Mage    arrives at (0, 0)  script
0.000  bo   Burn    applied for 2 s    script from ana
1.000  bo   生命值  100 → 90           Burn tick from ana
2.000  bo   生命值  90 → 80            Burn tick from ana
2.000  bo   Burn    runs out
";
    assert_eq!((ran.code, &*ran.out, &*ran.err), (0, expected, ""));
}

#[test]
fn extensions_are_checked_and_played_without_the_game() {
    let game = r#"(
        extensions: {"Talk": (kind: Task), "Bow": (kind: Step)},
        abilities: {"Greet": (steps: [Call(extension: "Talk"), Call(extension: "Bow")])},
        scenarios: {"hello": (actors: {"bo": (abilities: ["Greet"])}, script: [
            Press(ability: "Greet", by: "bo"), At(1), FinishTask(extension: "Talk", by: "bo"),
        ])},
    )"#;
    let folder = Folder::with("game.ron", game);
    assert_eq!(["check", "test"].map(|verb| folder.gas(&[verb, "."]).code), [0, 0]);
    let expected = "0.000 bo Talk awaited Greet 1.000 bo Talk finished script 1.000 bo Bow taken Greet";
    let words = folder.gas(&["run", "."]).out.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(words.contains(expected), "{words}");
    let json = folder.gas(&["run", ".", "--json"]).out;
    for part in [r#""kind":"task_started""#, r#""finished":true"#, r#""kind":"extension_step","subject":"Bow""#] {
        assert!(json.contains(part), "{json}");
    }
}

#[test]
fn colour_is_for_terminals() {
    let output = Folder::with("game.ron", GAME).command(&["run", "."]).env("CLICOLOR_FORCE", "1").output().unwrap();
    assert!(String::from_utf8(output.stdout).unwrap().contains("\x1b[31m100 → 90\x1b[0m"));
}

#[test]
fn json_has_one_event_a_line() {
    let ran = Folder::with("game.ron", GAME).gas(&["run", ".", "--json"]);
    let events: Vec<serde_json::Value> = ran.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let burn = events.iter().find(|event| event["subject"] == "生命值").unwrap();
    let figures = ["time", "actor", "old", "new", "source", "cause_effect"].map(|key| burn[key].to_string());
    assert_eq!(figures, ["1", "\"bo\"", "100", "90", "\"ana\"", "\"Burn\""]);
}

#[test]
fn a_seed_changes_chance_and_a_rate_changes_nothing() {
    let folder = Folder::with("game.ron", GAME);
    let run = |flag, value| folder.gas(&["run", ".", flag, value]).out;
    assert_eq!(run("--rate", "7"), run("--seed", "0"));
    assert_ne!(run("--seed", "1"), run("--seed", "0"));
}

#[test]
fn only_featured_scenarios_run_unless_one_is_named() {
    let folder = Folder::with("game.ron", GAME.replace("\"bo burns\": (", "\"bo burns\": (featured: true,"));
    let out = folder.gas(&["run", "."]).out;
    assert!(out.contains("Burn tick") && !out.contains("Luck") && out.contains("1 more"));
    assert!(folder.gas(&["run", ".", "--scenario", "Luck: a/b?"]).out.contains("cy"));
}

#[test]
fn exit_codes_tell_a_failed_scenario_from_a_mistake() {
    let folder = Folder::with("game.ron", GAME);
    let ran = folder.gas(&["test", "."]);
    assert_eq!((ran.code, &*ran.out), (0, "pass  Luck: a/b?\npass  bo burns\n2 passed, 0 failed\n"));
    for usage in [&["test", ".", "--scenario", "bo burn"][..], &["test", ".", "--bless"], &["test"], &[]] {
        assert_eq!(folder.gas(usage).code, 2, "{usage:?}");
    }
    folder.write("game.ron", GAME.replace("<= 80", "== 70"));
    let ran = folder.gas(&["test", "game.ron"]);
    assert!(ran.out.ends_with("FAIL  bo burns\n1 passed, 1 failed\n") && ran.err.contains("game.ron:9:"));
    assert_eq!([ran.code, folder.gas(&["run", "."]).code, folder.gas(&["check", "."]).code], [1, 1, 0]);
    folder.write("game.ron", GAME.replace("Timed", "Timd"));
    for command in ["check", "test", "run"] {
        let ran = folder.gas(&[command, "game.ron"]);
        assert!(ran.code == 2 && ran.out.is_empty() && ran.err.contains("game.ron:4:34"), "{}", ran.err);
    }
}

#[test]
fn snapshots_are_blessed_compared_and_shown_as_a_diff() {
    let folder = Folder::with("game.ron", GAME);
    let test = |more: &[&str]| folder.gas(&[&["test", ".", "--snapshots", "snaps"], more].concat());
    assert!(test(&[]).code == 1 && test(&[]).out.contains("missing") && !folder.path("snaps").exists());
    assert_eq!([test(&["--bless"]).code, test(&[]).code, test(&["--rate", "144"]).code], [0, 0, 0]);

    let stored = folder.read("snaps/bo-burns.txt");
    assert_eq!(stored, gas_core::Library::load(folder.0.path()).unwrap().scenario("bo burns").unwrap().snapshot());
    folder.write("snaps/bo-burns.txt", format!("\u{feff}{}", stored.replace('\n', "\r\n")));
    folder.write("a.ron", r#"(tags: ["A"], effects: {"A": ()}, attribute_sets: {"A": (attributes: {"A": ()})})"#);
    assert_eq!(test(&[]).code, 0);

    folder.write("game.ron", GAME.replace("-10", "-15"));
    let ran = test(&[]);
    assert!(
        ran.code == 1
            && ran.out.contains("-1.000  bo   生命值  100 → 90")
            && ran.out.contains("+1.000  bo   生命值  100 → 85")
    );
    assert_eq!([test(&["--bless"]).code, test(&[]).code], [0, 0]);
}

#[test]
fn scenarios_with_like_names_keep_their_own_snapshots_inside_the_folder() {
    let names = ["a long name", "A long name", "a-long-name", "../a long name", "", "con", &"x".repeat(400)];
    let scenarios: String =
        (0..).zip(names).map(|(nth, name)| format!(r#"{name:?}: (script: [Measure("n", {nth})]),"#)).collect();
    let folder = Folder::with("game.ron", format!("(scenarios: {{ {scenarios} }})"));
    assert_eq!(folder.gas(&["test", ".", "--snapshots", "snaps", "--bless"]).code, 0);
    let stored = fs::read_dir(folder.path("snaps")).unwrap().map(|it| it.unwrap().file_name().to_ascii_lowercase());
    assert_eq!(stored.collect::<std::collections::BTreeSet<_>>().len(), names.len());
}

#[test]
fn files_as_people_save_them_load_alike() {
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{}", GAME.replace('\n', "\r\n")).encode_utf16().flat_map(bytes).collect::<Vec<u8>>()
    };
    let saved: [(&str, Vec<u8>); 9] = [
        ("bom.ron", format!("\u{feff}{GAME}").into()),
        ("notepad.ron", utf16(u16::to_le_bytes)),
        ("big-endian.ron", utf16(u16::to_be_bytes)),
        ("crlf.ron", GAME.replace('\n', "\r\n").into()),
        ("cr.ron", GAME.replace('\n', "\r").into()),
        ("tabs.ron", GAME.replace("    ", "\t").into()),
        ("commas.ron", GAME.replace("-10)]", "-10 /* hot */,),]").replace("Timed(2)", "Timed /* s */ (2,)").into()),
        ("comment.ron", format!("#![enable(implicit_some)]\n{GAME}// no newline").into()),
        ("mes héros/GAME ONE.RON", GAME.into()),
    ];
    let clean = Folder::with("game.ron", GAME).gas(&["run", "."]).out;
    for (name, bytes) in saved {
        let folder = Folder::with(name, bytes);
        for (other, text) in
            [("empty.ron", ""), ("notes.ron", "// later"), (".#lock.ron", "("), (".git/x.ron", "("), ("game.ron~", "(")]
        {
            folder.write(other, text);
        }
        let ran = folder.gas(&["run", ".", name]);
        assert_eq!((&*ran.err, &ran.out), ("", &clean), "{name}");
    }
}

#[cfg(unix)]
#[test]
fn an_editors_lock_link_and_a_link_that_loops_are_passed_over() {
    let folder = Folder::with("game.ron", GAME);
    std::os::unix::fs::symlink("ana@desk.1234", folder.path(".#game.ron")).unwrap();
    std::os::unix::fs::symlink(".", folder.path("again")).unwrap();
    assert_eq!(folder.gas(&["check", "."]).err, "");
}

#[test]
fn a_path_that_gives_nothing_says_why() {
    let folder = Folder::with("empty/readme.txt", "");
    folder.write("latin.ron", b"()\n// d\xe9g\xe2ts");
    fs::File::create(folder.path("huge.ron")).unwrap().set_len(1 << 32).unwrap();
    let reasons = [
        ("nowhere", "`nowhere` does not exist"),
        ("empty", "no .ron files in `empty`"),
        ("latin.ron", "latin.ron:2:5"),
        ("huge.ron", "16 MiB"),
    ];
    for (path, reason) in reasons {
        let ran = folder.gas(&["check", path]);
        assert!(ran.code == 2 && ran.err.contains(reason), "{}", ran.err);
    }
}

#[test]
fn a_reader_that_leaves_early_gets_no_complaint() {
    let folder = Folder::with("game.ron", GAME.replace("Timed(2)", "Infinite").replace("At(3)", "At(20000)"));
    let mut child = folder.command(&["run", "."]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &*output.stderr), (Some(0), &b""[..]));
}

#[test]
fn new_writes_the_starter_and_overwrites_nothing() {
    let folder = Folder::with("taken/scenarios.ron", "mine");
    assert_eq!([folder.gas(&["new", "my/game"]).code, folder.gas(&["test", "my/game"]).code], [0, 0]);
    let count = |path: &Path| fs::read_dir(path).unwrap().count();
    assert_eq!(count(&folder.path("my/game")), count(&repository().join("assets/starter")));
    assert_eq!(folder.gas(&["new", "taken"]).code, 2);
    assert_eq!(count(&folder.path("taken")), 1);
    assert_eq!(folder.read("taken/scenarios.ron"), "mine");
}

const RECORD: [&str; 6] = ["run", "game", "--scenario", "bo burns", "--record", "burn.replay"];
const REPLAY: [&str; 4] = ["replay", "game", "--file", "burn.replay"];

#[test]
fn a_replay_prints_the_timeline_that_was_recorded_whatever_becomes_of_files_comments_and_scenarios() {
    let folder = Folder::with("game/game.ron", GAME);
    let [recorded, as_json] = [&[][..], &["--json"]].map(|more| folder.gas(&[&RECORD[..], more].concat()).out);
    fs::remove_file(folder.path("game/game.ron")).unwrap();
    let described = GAME.replace("// Dégâts", "// Damage").replace("(duration:", "(description: \"Hot\", duration:");
    for edited in [described, GAME.replace("At(3)", "At(1)"), GAME.replace("bo burns", "bo is renamed")] {
        folder.write("game/moved/other.ron", edited);
        let ran = folder.gas(&REPLAY);
        assert_eq!((ran.code, ran.out, ran.err), (0, recorded.clone(), String::new()));
    }
    assert_eq!(folder.gas(&[&REPLAY[..], &["--json"]].concat()).out, as_json);
}

#[test]
fn a_replay_keeps_the_seed_and_the_rate_that_it_was_recorded_with() {
    let folder = Folder::with("game/game.ron", GAME);
    let run = ["run", "game", "--scenario", "Luck: a/b?", "--record", "burn.replay"];
    let [plain, seeded] =
        [&[][..], &["--seed", "5", "--rate", "60"]].map(|more| folder.gas(&[&run[..], more].concat()).out);
    assert!(plain != seeded && folder.gas(&REPLAY).out == seeded);
}

#[test]
fn changed_assets_are_named_with_the_first_time_that_diverges() {
    let folder = Folder::with("game/game.ron", GAME);
    folder.gas(&RECORD);
    let changed = "warning: the assets have changed since this was recorded:\n  the effect";
    let outcomes = [
        (
            ("-10", "-11"),
            1,
            format!("{changed} `Burn` was edited\nerror: the replay diverges at 1 s; it last agreed at 0 s\n"),
        ),
        (("effects: {", "effects: {\"Ache\": (),"), 0, format!("{changed} `Ache` was added\n")),
    ];
    for ((old, new), code, err) in outcomes {
        folder.write("game/game.ron", GAME.replace(old, new));
        let ran = folder.gas(&REPLAY);
        assert_eq!((ran.code, ran.err), (code, err));
    }
    folder.write("game/game.ron", GAME.replace("\"Burn\"", "\"Singe\""));
    let ran = folder.gas(&REPLAY);
    assert!(
        ran.code == 1 && ran.err.contains("`Burn` was removed") && ran.err.contains("diverges at 0 s"),
        "{}",
        ran.err
    );
}

#[test]
fn a_game_s_replay_is_played_with_stand_ins_and_a_warning() {
    use gas_core::{Extensions, Library, Num, Recorder, World};
    let game = r#"(
        attribute_sets: {"Vitals": (attributes: {"Health": (kind: Pool, base: 100)})},
        extensions: {"depth": (kind: Function, returns: Number, stand_in: 3)},
        abilities: {"Dive": (steps: [Modify(attribute: "Health", value: "-depth()", on: "self")])},
        archetypes: {"Diver": (attribute_sets: ["Vitals"], abilities: ["Dive"])},
    )"#;
    let folder = Folder::with("game/game.ron", game);
    for (depth, code) in [(3, 0), (4, 1)] {
        let extensions = Extensions::new().function("depth", move |_, ()| Num::from(depth));
        let library = Library::from_sources([("game.ron", game)]).unwrap().with_extensions(extensions);
        let mut world = World::new(&library, 7).unwrap();
        let recorder = Recorder::create(folder.path("burn.replay"), &mut world).unwrap();
        let bo = world.spawn(library.archetype("Diver").unwrap()).unwrap();
        world.press(bo, library.ability("Dive").unwrap(), bo).unwrap();
        recorder.finish(&mut world).unwrap();

        let ran = folder.gas(&REPLAY);
        assert!(ran.out.contains("100 → 97"), "{}{}", ran.out, ran.err);
        assert!(ran.err.starts_with("warning: the game's extensions were played by their stand-ins"), "{}", ran.err);
        assert_eq!((ran.code, ran.err.contains("error: the replay diverges")), (code, code == 1));
    }
}

#[test]
fn a_cut_replay_plays_with_a_warning_and_a_damaged_one_is_an_error() {
    let folder = Folder::with("game/game.ron", GAME);
    let whole = folder.gas(&RECORD).out;
    let bytes = fs::read(folder.path("burn.replay")).unwrap();
    folder.write("burn.replay", &bytes[..bytes.len() - 90]);
    let cut = folder.gas(&REPLAY);
    assert_eq!(
        (cut.code, &*cut.err),
        (0, "warning: the recording is cut short, so it was played up to the cut, at 1 s\n")
    );
    assert!(cut.out.contains("100 → 90") && !cut.out.contains("90 → 80") && whole.contains("90 → 80"));
    let flipped: Vec<u8> = bytes.iter().enumerate().map(|(at, byte)| byte ^ u8::from(at == bytes.len() / 2)).collect();
    for (contents, word) in [(&flipped[..], "damaged"), (&[], "cut short"), (GAME.as_bytes(), "not a replay")] {
        folder.write("burn.replay", contents);
        let ran = folder.gas(&REPLAY);
        assert!(
            ran.code == 2 && ran.out.is_empty() && ran.err.contains("`burn.replay`") && ran.err.contains(word),
            "{}",
            ran.err
        );
    }
}

#[test]
fn recording_needs_one_scenario() {
    Folder::with("game.ron", GAME).line("run . --record all.replay").refused_with("say which with --scenario");
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_midway_leaves_the_earlier_replay_whole() {
    let folder = Folder::with("game/game.ron", GAME);
    let recorded = folder.gas(&RECORD).out;
    // No file may grow at all, as on a full disk.
    let limited = ["-c", "trap '' XFSZ; ulimit -f 0; exec \"$@\"", "sh", env!("CARGO_BIN_EXE_gas")];
    let output = Command::new("sh").args(limited).args(RECORD).current_dir(folder.0.path()).output().unwrap();
    assert_eq!((output.status.code(), folder.gas(&REPLAY).out), (Some(2), recorded));
    assert_eq!(folder.0.path().read_dir().unwrap().count(), 2);
}

#[test]
fn the_samples_pass_the_sync_test() {
    let folder = Folder::empty();
    for sample in ["arena", "cookbook", "escape", "starter"] {
        let ran = folder.gas(&["test", &format!("{}/../assets/{sample}", env!("CARGO_MANIFEST_DIR")), "--sync"]);
        assert_eq!((ran.code, ran.err), (0, String::new()));
    }
}

#[test]
fn show_prints_a_save_as_ron() {
    let library = gas_core::Library::from_sources([("game.ron", GAME)]).unwrap();
    let mut world = gas_core::World::new(&library, 1).unwrap();
    world.spawn(library.archetype("Mage").unwrap()).unwrap();
    let shown = Folder::with("slot.save", world.save().to_bytes().unwrap()).gas(&["show", "slot.save"]).out;
    assert!(shown.contains(r#""生命值": (value: "100""#), "{shown}");
    assert_eq!(gas_core::Save::from_ron(&shown).unwrap(), world.save());
}

#[test]
fn testing_nothing_is_a_warning() {
    let ran = Folder::with("game.ron", "()").line("test .");
    assert_eq!((ran.code, &*ran.out), (0, "0 passed, 0 failed\n"));
    assert_eq!(ran.err, "warning: these assets have no `scenarios`, so nothing was tested\n");
}
