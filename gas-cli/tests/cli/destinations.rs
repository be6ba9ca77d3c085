//! Where the commands may write.

use std::fs;

use crate::folder::Folder;

const GAME: &str = r#"(
    curves: {"hp": (file: "hp.csv"), "mp": (file: "mp.txt")},
    scenarios: {"s": (script: [Measure("m", 1)])},
)"#;

/// Each but for the name of the file.
const WRITERS: [&str; 7] = [
    "run game odd.html --record",
    "net game odd.html --scenario s --mode lockstep --record",
    "net game odd.html --scenario s --report",
    "report game odd.html -o",
    "sim game odd.html --scenario s --runs 2 --report",
    "sim game odd.html --scenario s --runs 2 --save",
    "table game odd.html -o",
];

fn game() -> Folder {
    let folder = Folder::with("game/a.ron", GAME);
    folder.write("game/hp.csv", "Level,hp\n1,5\n");
    folder.write("game/mp.txt", "Level,mp\n1,5\n");
    folder.write("odd.html", "()");
    folder
}

#[track_caller]
fn is_spared(folder: &Folder, command: &str, name: &str, reason: &str) {
    let content = || fs::read(folder.path(name)).ok();
    let (before, ran) = (content(), folder.line(&format!("{command} {name}")));
    assert_eq!((content(), ran.out.as_str()), (before, ""), "{command} {name}");
    ran.refused_with(reason);
}

#[test]
fn no_command_overwrites_an_asset_or_does_its_work_for_a_file_that_cannot_be_made() {
    let folder = game();
    fs::hard_link(folder.path("game/a.ron"), folder.path("link.html")).unwrap();
    for command in WRITERS {
        for name in ["game/../game/a.ron", "./game/hp.csv", "game/mp.txt", "odd.html", "link.html"] {
            is_spared(&folder, command, name, "is one of the assets");
        }
        is_spared(&folder, command, "game/new.RON", "is named as an asset file is");
        is_spared(&folder, command, "game", "is a folder");
        is_spared(&folder, command, "no/such", "its folder does not exist");
    }
}

#[test]
fn only_a_table_may_be_named_as_a_spreadsheet() {
    let folder = game();
    for command in WRITERS {
        assert_eq!(folder.line(&format!("{command} new.csv")).code, if command.starts_with("table") { 0 } else { 2 });
    }
}

#[test]
fn the_version_that_is_compared_with_is_spared_too() {
    let folder = game();
    folder.copy(&folder.path("game"), "old/");
    is_spared(&folder, "sim game --scenario s --against old --save", "old/mp.txt", "is one of the assets");
}

#[test]
fn a_page_replaces_nothing_but_a_page() {
    let folder = game();
    folder.line("run game --record replay.html").ok();
    folder.line("sim game --scenario s --runs 2 --save runs.html").ok();
    for (command, name) in [
        ("report game --file replay.html -o", "replay.html"),
        ("net game --scenario s --mode lockstep --record new.html --report", "./new.html"),
        ("sim game --scenario s --save new.html --report", "./new.html"),
        ("sim --merge runs.html --report", "runs.html"),
    ] {
        is_spared(&folder, command, name, "has another use in this command");
    }
    folder.write("notes.txt", "mine");
    for command in ["report game -o", "net game --scenario s --report", "sim game --scenario s --runs 2 --report"] {
        is_spared(&folder, command, "notes.txt", "is not a page");
        folder.line(&format!("{command} again")).ok();
    }
}
