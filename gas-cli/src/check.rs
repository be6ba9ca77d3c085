//! `gas check`.

use std::io::{self, Write};

use gas_core::{AbilityId, ArchetypeId, AttributeId, EffectId, Library};

use crate::{GOOD, complain};

pub fn check(library: &Library, out: &mut impl Write) -> io::Result<()> {
    library.warnings().iter().for_each(|warning| complain(format_args!("{warning:#}\n")));
    let counts = [
        (library.all::<AttributeId>().count(), "attribute", "attributes"),
        (library.all::<EffectId>().count(), "effect", "effects"),
        (library.all::<AbilityId>().count(), "ability", "abilities"),
        (library.all::<ArchetypeId>().count(), "archetype", "archetypes"),
        (library.scenarios().count(), "scenario", "scenarios"),
    ];
    let counts = counts.map(|(count, one, many)| format!("{count} {}", if count == 1 { one } else { many }));
    writeln!(out, "{GOOD}ok{GOOD:#}: {}", counts.join(", "))
}
