//! What both examples read from the command line, and what they print at the end.

use std::fmt::Write;

use gas_core::{Visibility, World};
use gas_net::Pacing;

/// The values of `--name value` options, given each name and its default.
pub fn options<const N: usize>(
    mut args: impl Iterator<Item = String>,
    known: [(&str, &str); N],
) -> Result<[String; N], String> {
    let mut values = known.map(|(_, default)| default.to_owned());
    while let Some(name) = args.next() {
        let Some((nth, value)) = known.iter().position(|option| option.0 == name).zip(args.next()) else {
            let usage = known.map(|(name, default)| format!("{name} {default}")).join(" ");
            return Err(format!("the options, with their defaults, are: {usage}"));
        };
        values[nth] = value;
    }
    Ok(values)
}

/// `None` for a match with a server.
pub fn pacing(mode: &str) -> Result<Option<Pacing>, &'static str> {
    match mode {
        "server" => Ok(None),
        "lockstep" => Ok(Some(Pacing::LOCKSTEP)),
        "optimistic" => Ok(Some(Pacing::OPTIMISTIC)),
        "rollback" => Ok(Some(Pacing::ROLLBACK)),
        _ => Err("--mode is server, lockstep, optimistic or rollback"),
    }
}

/// What everybody may see, and then a hash of that. It is the same on every machine once the match is settled.
pub fn print_outcome(world: &World) {
    let (library, mut text) = (world.library(), format!("at {} s\n", world.time()));
    for actor in world.actors() {
        let kind = actor.archetype().map(|archetype| library.name(archetype).to_string()).unwrap_or_default();
        _ = write!(text, "  {kind} {} at {}", actor.id().birth_number(), actor.position());
        for (attribute, value) in actor.attributes().filter(|it| library.visibility(it.0) == Some(Visibility::Everyone))
        {
            _ = write!(text, ", {} {value}", library.name(attribute));
        }
        for (tag, count) in actor.tags() {
            _ = write!(text, ", {} x{count}", library.name(tag));
        }
        text.push('\n');
    }
    let fnv = text
        .bytes()
        .fold(0xCBF2_9CE4_8422_2325, |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3));
    println!("{text}digest {fnv:016x}");
}
