//! Curves from spreadsheets.

use gas_core::Library;

use crate::folder::{Folder, Ran};

fn game(more: &str) -> String {
    format!(
        r#"(curves: {{"Damage": (file: "levels.csv", {more}), "crit": (file: "levels.csv", column: "Crit chance")}})"#
    )
}

fn table(sheet: impl AsRef<[u8]>, more: &str) -> Ran {
    let folder = Folder::with("game/curves.ron", game(more));
    folder.write("game/levels.csv", sheet);
    folder.line("table game --levels 3")
}

const CLEAN: &str = "Level,Damage,Crit chance\n1,-12.5,0.05\n2,1250,0.075\n3,1300.25,0.1\n";
const CURVES: &str = "curve,Damage,result,-12.5,1250,1300.25,\ncurve,crit,result,0.05,0.075,0.1,\n";

#[test]
fn every_way_of_saving_gives_the_same_curves() {
    let utf_16 = |text: &str| Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes));
    let saved: [Vec<u8>; 14] = [
        CLEAN.into(),
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")).into(),
        CLEAN.replace('\n', "\r").trim_end().into(),
        utf_16(&CLEAN.replace(',', "\t")),
        "sep=;\nLevel;Damage;Crit chance\n1;-12,5;5%\n2;1.250;7,5 %\n3;1.300,25;10%\n".into(),
        "Level,Damage,Crit chance\n1,\"−12,5\",\"5,00%\"\n2,1\u{202f}250,\"7,50%\"\n3,\"1\u{a0}300,25\",\"10,00%\"\n".into(),
        "Level,Damage,Crit chance\n1,(12.50),5%\n2,\"1,250\",7.5%\n3,\"1,300.25\",1E-01\n".into(),
        "Damage,,\n,,\n\nLevel,Damage,Crit chance\n,points,share\n1,-12.5,.05\n\n,,\n2,1250,.075\n3,1300.25,.1\nTotal,2537.75,\nSee the wiki,,\n".into(),
        "Levels, Damage, and more\nLevel;Damage;Crit chance\n3;1300,25;0,1\n2;1250;0,075\n1;-12,5;0,05\n".into(),
        ",,,\n,Rank, damage ,\"Crit\nchance\",Notes\n,1,-12.5,0.05,\"a \"\"b\"\",\nc\"\n,2,1'250,0.075\n,3,1300.25,0.1\n".into(),
        "Crit chance,Damage,Level\n0.05,-12.5,1\n,1250,2\n0.1,1300.25,3\n".into(),
        ",Damage,Crit chance\n1,-12.5,0.05\n2,1250,0.075\n3,1300.25,0.1\n".into(),
        CLEAN.replace("\n3", "\nLevel,Damage,Crit chance\n3").into(),
        [b"St\xe4rke\n", CLEAN.as_bytes()].concat(),
    ];
    for sheet in saved {
        let ran = table(&sheet, "");
        assert!(ran.out.ends_with(CURVES), "{}\n{}{}", String::from_utf8_lossy(&sheet), ran.out, ran.err);
    }
}

#[test]
fn a_cell_that_cannot_be_read_is_named() {
    let with = |rows: &str| format!("Title\n\nLevel,Damage,Crit chance\n{rows}");
    for (sheet, message) in [
        (with("1,1.250,1\n"), "cell B4 is `1.250`, which could be 1.25 or 1250"),
        (with("1,\"1,250\",1\n2,1.5,\"2,5\"\n"), "cell B4 is `1,250`, which could be 1250 or 1.25"),
        (with("1,5,1,\"two\nlines\"\n\n2,#DIV/0!,1\n"), "cell B6 is `#DIV/0!`, which is not a decimal number"),
        (with("1,=A4*2,1\n"), "save the values"),
        (with("1,01.05.2026,1\n"), "cell B4 is `01.05.2026`"),
        (with("1,12,5,1\n"), "cell D4 has a number but no heading"),
        (with("1,5,1\nMax,9,1\n"), "cell A5 is `Max`"),
        (with("1,5,1\n,9,1\n"), "A5 has no input"),
        (with("1,5,1\n1,9,1\n"), "cells A4 and A5 both give the input 1"),
        (with("1,1e30,1\n"), "too large"),
        (with(""), "has no numbers"),
        ("Level,Damage,Damage\n1,2,3\n".into(), "B1 and C1"),
        ("Level,Damge\n1,2\n".into(), "did you mean `Damge`?"),
        ("Level,1,2\nDamage,5,6\n".into(), "write `row: \"Damage\"`"),
        ("PK\u{3}\u{4}\0\0".into(), "save the sheet as CSV"),
        (String::new(), "has no column `Damage`"),
    ] {
        table(sheet, "").refused_with(message);
    }
    table(b"Level;Damage\n1;1\xa0250\n", "").refused_with("CSV UTF-8");
    table(CLEAN, "decimals: Comma").refused_with("does not fit the curve's `decimals`");
    table(CLEAN, "by: \"Tier\"").refused_with("has no column `Tier`");
    table(CLEAN, "points: {1: 2}").refused_with("cannot stand beside `file`");
    Folder::with("game.ron", game("")).line("check game.ron").refused_with("`levels.csv` does not exist");
    Folder::with("levels.csv", CLEAN).line("check levels.csv").refused_with("no curve reads this spreadsheet");
}

#[test]
fn fields_settle_what_the_sheet_leaves_open() {
    let sheet = "Level;Tier;Damage;Crit chance\n7;1;1.250;1\n9;3;3.250;1\n";
    assert!(table(sheet, "by: \"Tier\", decimals: Comma").ok().contains("Damage,result,1250,2250,3250,"));
    assert!(table(sheet, "by: \"Tier\", decimals: Point, interpolation: Step").ok().contains("result,1.25,1.25,3.25,"));
    let folder = Folder::with("game/a.ron", r#"(curves: {"hp": (file: "..\\sheets\\all.txt", row: "Health")})"#);
    folder.write("sheets/all.txt", "Growth\n---\t1\t3\nMana\t1\t2\nHealth\t100\t200\n");
    assert!(folder.line("table game --levels 3").ok().contains("hp,result,100,150,200,"));
}

#[test]
fn a_sheet_is_one_of_the_sources_and_counts_as_its_points() {
    let folder = Folder::with("game/curves.ron", game(""));
    folder.write("game/levels.csv", CLEAN);
    let loaded = Library::load(folder.path("game")).unwrap();
    let written = r#"(curves: {"Damage": (points: {1: -12.5, 2: 1250, 3: 1300.25}), "crit": (points: {1: 0.05, 2: 0.075, 3: 0.1})})"#;
    assert_eq!(loaded.fingerprint(), Library::from_sources([("game.ron", written)]).unwrap().fingerprint());
    assert_eq!(loaded.fingerprint(), Library::from_sources(loaded.sources()).unwrap().fingerprint());
    let without_the_sheet = Library::from_sources(loaded.sources().take(1)).unwrap_err();
    assert!(without_the_sheet.to_string().contains("is not among the sources"), "text from a server reads no file");
    assert_eq!(folder.line("table game/levels.csv game/curves.ron").ok(), folder.line("table game").ok());
}
