//! What the fuzzer feeds, and what it starts from. A check panics at a finding.

mod files;
mod packets;
mod text;

use gas_net::Direction::{Down, Up};

#[derive(Clone, Copy)]
pub struct Target {
    pub name: &'static str,
    /// Returns whether the input was taken, and so got past the checks at the door.
    pub check: fn(&[u8]) -> bool,
    pub seeds: fn() -> Vec<Vec<u8>>,
}

pub const TARGETS: [Target; 8] = [
    Target { name: "assets", check: text::check_assets, seeds: text::assets },
    Target { name: "sheets", check: text::check_sheet, seeds: text::sheets },
    Target { name: "saves", check: files::check_save, seeds: files::saves },
    Target { name: "replays", check: files::check_replay, seeds: files::replays },
    Target { name: "server", check: |it| packets::check(true, Up, it), seeds: || packets::seeds(true, Up) },
    Target { name: "client", check: |it| packets::check(true, Down, it), seeds: || packets::seeds(true, Down) },
    Target { name: "relay", check: |it| packets::check(false, Up, it), seeds: || packets::seeds(false, Up) },
    Target { name: "peer", check: |it| packets::check(false, Down, it), seeds: || packets::seeds(false, Down) },
];

/// It parts an input's files, frames or packets. With lengths, most mutations would spoil all that follows.
const SEPARATOR: &[u8] = b"\xF5<>\xF5";

fn pieces(input: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = Some(input);
    std::iter::from_fn(move || {
        let all = rest?;
        let end = all.windows(SEPARATOR.len()).position(|window| window == SEPARATOR);
        rest = end.map(|end| &all[end + SEPARATOR.len()..]);
        Some(&all[..end.unwrap_or(all.len())])
    })
}

fn read(path: impl AsRef<std::path::Path>) -> Vec<u8> {
    std::fs::read(path).expect("the repository has this file")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn most_seeds_are_taken() {
        for Target { name, check, seeds } in TARGETS {
            let seeds = seeds();
            assert!(2 * seeds.iter().filter(|seed| check(seed)).count() > seeds.len(), "{name}");
        }
    }
}
