//! The samples' checksums at every tick. The assets are embedded, since wasm has no disk.

use std::ffi::{CString, c_char};
use std::fmt::Write;
use std::num::NonZeroU32;

use gas_core::{ArchetypeId, Library, Num, PlayOptions, Point, Save, Spawn, World};
use include_dir::{Dir, include_dir};

static ASSETS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../../assets");
const RATE: NonZeroU32 = NonZeroU32::new(60).unwrap();

fn sample(name: &str) -> Library {
    let (mut folders, mut sources) = (vec![ASSETS.get_dir(name).expect("the sample exists")], Vec::new());
    while let Some(folder) = folders.pop() {
        folders.extend(folder.dirs());
        let files = folder.files().filter(|file| file.path().extension().is_some_and(|it| it == "ron"));
        sources
            .extend(files.map(|file| (file.path().display().to_string(), file.contents_utf8().expect("it is text"))));
    }
    Library::from_sources(sources).expect("the sample loads")
}

/// Half a minute of the arena's bots, saved and loaded every five seconds. The save's bytes must be equal too.
fn brawl(mut line: impl FnMut(&str, Num, u64)) {
    let library = sample("arena");
    let bots: Vec<ArchetypeId> = library.all().filter(|&archetype| library.name(archetype).ends_with("Bot")).collect();
    let mut world = World::new(&library, 7).unwrap();
    for (nth, &bot) in (0..24).zip(bots.iter().cycle()) {
        world.spawn(Spawn::new(bot).at(Point::new(nth % 5 * 6, nth / 5 * 6)).team(nth % 7 % 2)).expect("there is room");
    }
    for tick in 1..=1800 {
        world.advance_to(Num::tick_end(tick, RATE));
        world.drain_events().for_each(drop);
        line("arena: a brawl", world.time(), world.checksum());
        if tick % 300 == 0 {
            let bytes = world.save().to_bytes().expect("it is small");
            line("arena: a brawl", world.time(), xxhash_rust::xxh3::xxh3_64(&bytes));
            world = World::load(&library, &Save::from_bytes(&bytes).expect("it is whole")).expect("it is sound").0;
        }
    }
}

/// A line for each checksum: the sample and scenario, the time and the checksum, with tabs between.
pub fn report() -> String {
    let mut report = String::new();
    let mut line =
        |name: &str, time, checksum| writeln!(report, "{name}\t{time}\t{checksum:016x}").expect("it is memory");
    let mut options = PlayOptions::default();
    (options.rate, options.record, options.verdict_only) = (Some(RATE), true, true);
    for name in ["arena", "cookbook", "escape", "starter"] {
        let library = sample(name);
        line(&format!("{name}: the fingerprint"), Num::ZERO, library.fingerprint());
        for scenario in library.scenarios() {
            let (outcome, name) = (scenario.play(options), format!("{name}: {}", scenario.name()));
            assert!(outcome.passed(), "{name} fails");
            outcome
                .replay
                .expect("it was recorded")
                .checksums()
                .for_each(|(time, checksum)| line(&name, time, checksum));
        }
    }
    brawl(line);
    report
}

/// The report, ended by a zero, for `run.mjs`.
#[expect(unsafe_code, reason = "the name is this crate's own")]
#[unsafe(no_mangle)]
pub extern "C" fn report_text() -> *const c_char {
    CString::new(report()).expect("it holds no zero").into_raw()
}
