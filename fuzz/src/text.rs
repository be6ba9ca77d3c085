//! Assets with their formulas, and spreadsheets.

use std::hint::black_box;

use gas_core::{Library, LibraryBuilder, PlayOptions};
use gas_tests::{files_in, in_repository};

use crate::{SEPARATOR, pieces, read};

/// Loads it, and plays its first scenarios.
fn try_out(builder: LibraryBuilder) -> bool {
    let library = match builder.build() {
        Ok(library) => library,
        Err(error) => return black_box(error.to_string()).is_empty(),
    };
    for scenario in library.scenarios().take(3) {
        let mut options = PlayOptions::default();
        (options.limits.chain_steps, options.limits.effects_per_actor, options.limits.actors) = (2000, 64, 64);
        let outcome = scenario.play(options);
        black_box((outcome.timeline.to_string(), outcome.failures.iter().map(ToString::to_string).count()));
    }
    library.warnings().iter().for_each(|warning| _ = black_box(warning.to_string()));
    true
}

pub fn check_assets(input: &[u8]) -> bool {
    let files = pieces(input).enumerate();
    try_out(files.fold(Library::builder(), |builder, (nth, bytes)| builder.file(format!("{nth}.ron"), bytes)))
}

pub fn assets() -> Vec<Vec<u8>> {
    let all_in = |folder| files_in(folder, "ron").into_iter().map(read);
    let games = ["assets/starter", "assets/escape"].map(|game| Vec::from_iter(all_in(game)).join(SEPARATOR));
    let others = ["tests/fixtures/v1/game.ron", "tests/net/authority/game.ron"].map(in_repository).map(read);
    all_in("assets/cookbook").chain(all_in("tests/cases/bad")).chain(games).chain(others).collect()
}

pub fn check_sheet(input: &[u8]) -> bool {
    let reading = |column| {
        let game = format!(
            r#"(curves: {{"C": (file: "t.csv"{column})}}, scenarios: {{"s": (script: [Expect("C(2) + C(-7.5) > 0")])}})"#
        );
        try_out(Library::builder().source("game.ron", game).file("t.csv", input))
    };
    reading("") | reading(r#", column: "Max health""#)
}

pub fn sheets() -> Vec<Vec<u8>> {
    let texts = [
        "Level,Max health,Crit\n1,100,5%\n11,600,7.5%\n",
        "\u{feff}sep=;\r\nLevel;Max health\r\n1;\"1.000,5\"\r\n2;(30)\r\n;\r\nTotal;970,5\r\n",
        "Toughness by level\n\nLevel\tMax health\tNote\n1\t$1,200.00\t\"two\nlines\"\n3\t1e3\t\n",
        "Level,1,2,3\nMax health,100,,1 500\n",
        "1,10\n2,\u{2212}20\n",
    ];
    let wide = "\u{feff}Level\tMax health\r\n1\t2\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    texts.map(Vec::from).into_iter().chain([wide]).collect()
}
