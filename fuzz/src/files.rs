//! Saves and replays. An input is what lies under their checksums and deflating, which no mutation would get past.

use std::hint::black_box;
use std::sync::LazyLock;

use gas_core::{AbilityId, Command, Library, Num, Point, Replay, Save, World};
use gas_tests::fixtures;
use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_to_vec;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{SEPARATOR, pieces, read};

const SAVE: &[u8] = b"gas-save\x01\0";
const REPLAY: &[u8] = b"gas-play\x01\0";

static LIBRARY: LazyLock<Library> = LazyLock::new(|| fixtures::library("v1"));

fn fixture(name: &str) -> Vec<u8> {
    read(fixtures::fixture("v1", name))
}

/// As `docs/saves.md` gives the format.
fn framed(heading: &[u8], frames: impl IntoIterator<Item = Vec<u8>>) -> Vec<u8> {
    let mut file = heading.to_vec();
    for frame in frames {
        for part in [&(frame.len() as u32).to_le_bytes()[..], &frame] {
            let check = xxh3_64_with_seed(part, file.len() as u64) as u32;
            file.extend([part, &check.to_le_bytes()].concat());
        }
    }
    file
}

fn frames(file: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = &file[SAVE.len()..];
    std::iter::from_fn(move || {
        let length = u32::from_le_bytes(*rest.first_chunk()?) as usize;
        Some(&rest.split_off(..length + 12)?[8..][..length])
    })
}

fn as_save(image: &[u8]) -> Vec<u8> {
    framed(SAVE, [compress_to_vec(image, 0)])
}

fn image_in(save: &[u8]) -> Vec<u8> {
    decompress_to_vec(frames(save).next().expect("a save is one frame")).expect("it is deflated")
}

/// Uses all that the world has, and holds it to a save that loads as it was.
fn live_in(mut world: World) {
    let actors = Vec::from_iter(world.actors().map(|actor| actor.id()).take(4));
    let mark = world.mark();
    world.advance(Num::ONE);
    world.rewind(mark).expect("the mark is fresh");
    for (&by, &target) in actors.iter().zip(actors.iter().rev()) {
        if let Ok(actor) = world.actor(by) {
            actor.attributes().for_each(|(attribute, _)| _ = black_box(actor.explain(attribute)));
            actor.abilities().for_each(|it| _ = black_box((it.can_press(target), it.cooling(), it.charges())));
            actor.effects().for_each(|it| _ = black_box((it.progress(), it.tooltip().to_string())));
            actor.runs().for_each(|it| _ = black_box(it.progress()));
        }
        for ability in LIBRARY.all::<AbilityId>() {
            _ = world.execute(&Command::Release { by, ability });
            _ = world.press(by, ability, target);
        }
        world.advance(Num::ONE);
    }
    world.advance(Num::from(8));
    actors.first().map(|&actor| world.execute(&Command::Despawn { actor }));
    let again = World::load(&LIBRARY, &world.save()).expect("a world's own save loads");
    assert_eq!(again.0.diff(&world), None);
}

pub fn check_save(image: &[u8]) -> bool {
    let Ok(save) = Save::from_bytes(&as_save(image)) else { return false };
    let mut host = World::new(&LIBRARY, 11).expect("its extension is bound");
    let as_actor = host.load_actor(&save, Point::ORIGIN).map(|(_, repairs)| (host, repairs));
    let mut is_taken = false;
    for loaded in [World::load(&LIBRARY, &save), as_actor] {
        match loaded {
            Ok((world, repairs)) => {
                repairs.iter().for_each(|repair| _ = black_box(repair.to_string()));
                live_in(world);
                is_taken = true;
            }
            Err(error) => _ = black_box(error.to_string()),
        }
    }
    is_taken
}

pub fn saves() -> Vec<Vec<u8>> {
    let (mut world, _) = World::load(&LIBRARY, &Save::from_bytes(&fixture("world.save")).unwrap()).unwrap();
    let later = (0..6).map(|_| {
        world.advance(Num::ONE);
        world.save().to_bytes().expect("it is small")
    });
    ["world.save", "actor.save"].map(fixture).into_iter().chain(later).map(|save| image_in(&save)).collect()
}

/// The pieces are the world at the start, the list of assets, and then whole frames.
pub fn check_replay(input: &[u8]) -> bool {
    let frame = |(nth, piece): (usize, &[u8])| match nth {
        0 => postcard::to_stdvec(&(0_u8, as_save(piece))).expect("it is bytes"),
        1 => postcard::to_stdvec(&(1_u8, compress_to_vec(piece, 0))).expect("it is bytes"),
        _ => piece.to_vec(),
    };
    let Ok(replay) = Replay::from_bytes(&framed(REPLAY, pieces(input).enumerate().map(frame))) else { return false };
    black_box((replay.changes(&LIBRARY), replay.checksums().count()));
    let played = replay.play(&LIBRARY).and_then(|mut playback| {
        while playback.step()? {}
        Ok(playback.drain_timeline().to_string())
    });
    black_box(played.map_err(|error| error.to_string())).is_ok()
}

pub fn replays() -> Vec<Vec<u8>> {
    let piece = |(nth, frame): (usize, &[u8])| {
        let inner = || postcard::from_bytes::<(u8, Vec<u8>)>(frame).expect("it is a tag and bytes").1;
        match nth {
            0 => image_in(&inner()),
            1 => decompress_to_vec(&inner()).expect("it is deflated"),
            _ => frame.to_vec(),
        }
    };
    let opened = |file: Vec<u8>| Vec::from_iter(frames(&file).enumerate().map(piece)).join(SEPARATOR);
    ["game.replay", "scenario.replay"].map(fixture).map(opened).into()
}
