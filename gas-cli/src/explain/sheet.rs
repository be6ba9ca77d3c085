//! All that an actor has.

use std::io::{self, Write};

use gas_core::{AbilityView, ActorView, EffectView, Num, RunView};

use super::{Moment, print_table};
use crate::refusal::obstacle_in_words;
use crate::terminal::HEADING;

fn section<const N: usize>(
    title: &str,
    rows: impl Iterator<Item = [String; N]>,
    out: &mut impl Write,
) -> io::Result<()> {
    let rows = Vec::from_iter(rows);
    writeln!(out, "\n{HEADING}{title}{HEADING:#}")?;
    if rows.is_empty() { writeln!(out, "  none") } else { print_table(&rows, out) }
}

fn times(count: u32) -> String {
    if count == 1 { String::new() } else { format!("×{count}") }
}

fn listed(parts: impl IntoIterator<Item = Option<String>>) -> String {
    Vec::from_iter(parts.into_iter().flatten()).join(", ")
}

pub(super) fn effect(moment: &Moment, effect: EffectView<'_>) -> [String; 3] {
    let details = [
        effect.source().map(|source| format!("from {}", moment.name(source))),
        (effect.level() != Num::ONE).then(|| format!("level {}", effect.level())),
        effect.progress().map(|progress| format!("{} s left", progress.remaining)),
        effect.next_tick_in().map(|seconds| format!("ticks in {seconds} s")),
        (!effect.is_active()).then(|| "suspended".into()),
    ];
    [moment.library().name(effect.effect()).into(), times(effect.stacks()), listed(details)]
}

pub(super) fn run(moment: &Moment, run: RunView<'_>) -> String {
    listed([
        Some(format!("running for {} s", run.elapsed())),
        run.target().map(|target| format!("on {}", moment.name(target))),
        run.progress().map(|progress| format!("its wait has {} s left", progress.remaining)),
    ])
}

fn ability(moment: &Moment, ability: AbilityView<'_>) -> [String; 4] {
    let (library, charges) = (moment.library(), ability.charges());
    let verdict = ability.readiness().map_or_else(|obstacle| obstacle_in_words(library, obstacle), |()| "ready".into());
    let charges = (charges.max != 1).then(|| format!("{} of {} charges", charges.left, charges.max));
    let runs = Vec::from_iter(ability.runs().map(|it| run(moment, it))).join("; ");
    [library.name(ability.id()).into(), format!("level {}", ability.level()), listed([Some(verdict), charges]), runs]
}

pub(super) fn print(moment: &Moment, actor: ActorView<'_>, out: &mut impl Write) -> io::Result<()> {
    let library = moment.library();
    let about = listed([
        actor.archetype().map(|archetype| library.name(archetype).into()),
        Some(format!("team {}", actor.team())),
        actor.owner().map(|owner| format!("owned by {}", moment.name(owner))),
        Some(format!("{} {}", if actor.moving() { "moving through" } else { "at" }, actor.position())),
    ]);
    writeln!(out, "{HEADING}{} at {} s{HEADING:#}: {about}", moment.name(actor.id()), moment.world.time())?;
    let attributes = actor.attributes().map(|(id, value)| {
        let base = actor.base(id).ok().filter(|&base| base != value).map(|base| format!("base {base}"));
        [library.name(id).into(), value.to_string(), base.unwrap_or_default()]
    });
    section("attributes", attributes, out)?;
    section("tags", actor.tags().map(|(id, count)| [library.name(id).into(), times(count)]), out)?;
    section("effects", actor.effects().map(|it| effect(moment, it)), out)?;
    section("abilities", actor.abilities().map(|it| ability(moment, it)), out)
}
