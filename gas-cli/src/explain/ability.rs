//! Whether a press would be refused, and why.

use std::io::{self, Write};

use gas_core::{AbilityId, AbilityView, ActorView, Aim, EffectView, Num, Refusal, TagId};

use super::{Moment, print_table, sheet};
use crate::refusal::{obstacle_in_words, refusal_in_brief};
use crate::terminal::HEADING;
use crate::text::one_line;

/// Only the nearest actors are listed as targets.
const TARGETS: usize = 12;

/// What the actor has that brings a refusal about.
fn culprits(moment: &Moment, actor: ActorView<'_>, ability: AbilityView<'_>, refusal: Refusal) -> Vec<String> {
    let library = moment.library();
    let effects = |is_it: &dyn Fn(EffectView<'_>) -> bool| {
        let cells = actor.effects().filter(|&it| it.is_active() && is_it(it)).map(|it| sheet::effect(moment, it));
        Vec::from_iter(cells.map(|[name, _, details]| format!("the effect {name}: {details}")))
    };
    let runs = |is_it: &dyn Fn(AbilityId) -> bool| {
        let runs = actor.runs().filter(|it| is_it(it.ability()));
        Vec::from_iter(runs.map(|it| format!("the ability {}: {}", library.name(it.ability()), sheet::run(moment, it))))
    };
    match refusal {
        Refusal::BlockedTag(tag) => {
            let lineage = |own| std::iter::successors(Some(own), |&it| library.parent(it));
            let gives = |tags: Vec<TagId>| tags.into_iter().flat_map(lineage).any(|it| it == tag);
            let all = [effects(&|it| gives(it.granted_tags())), runs(&|it| gives(library.granted_tags(it)))].concat();
            if all.is_empty() { vec!["a tag of the actor's own, or one from `AddTag`".into()] } else { all }
        }
        Refusal::BlockedByEffect(effect) => effects(&|it| it.effect() == effect),
        Refusal::BlockedByAbility(other) => runs(&|it| it == other),
        Refusal::Cost { pool, .. } => {
            vec![format!("{} is {}", library.name(pool), actor.attribute(pool).unwrap_or_default())]
        }
        Refusal::Condition => {
            let conditions = ability.conditions();
            let needed = conditions.activate_if.map(|it| format!("`activate_if` must be true: {it}"));
            needed
                .into_iter()
                .chain(conditions.cancel_if.map(|it| format!("`cancel_if` must be false: {it}")))
                .collect()
        }
        _ => Vec::new(),
    }
}

fn figures(moment: &Moment, ability: AbilityView<'_>) -> Vec<[String; 2]> {
    let (library, charges, cooldown) = (moment.library(), ability.charges(), ability.cooldown());
    let cost = Vec::from_iter(ability.cost().map(|(pool, amount)| format!("{amount} {}", library.name(pool))));
    let figures = [
        ("level", Some(ability.level().to_string())),
        ("cost", (!cost.is_empty()).then(|| cost.join(", "))),
        ("cooldown", (cooldown > Num::ZERO).then(|| format!("{cooldown} s"))),
        ("charges", (charges.max != 1).then(|| format!("{} of {}", charges.left, charges.max))),
        ("range", ability.range().map(|range| range.to_string())),
        ("target if", ability.conditions().target_if),
        ("tooltip", Some(ability.tooltip().to_string()).filter(|text| !text.is_empty())),
    ];
    let runs = ability.runs().map(|run| ("now", Some(sheet::run(moment, run))));
    figures.into_iter().chain(runs).filter_map(|(label, text)| Some([label.into(), text?])).collect()
}

fn target_row(moment: &Moment, user: ActorView<'_>, ability: AbilityView<'_>, target: ActorView<'_>) -> [String; 3] {
    let distance = user.position().distance(target.position());
    let is_far = ability.range().is_some_and(|range| distance > range + target.radius());
    let verdict = match ability.can_press(target.id()).map_err(|obstacle| obstacle.refusal) {
        Ok(()) => "accepted".into(),
        Err(Refusal::BadTarget) if is_far => "BadTarget: out of range".into(),
        Err(Refusal::BadTarget) => "BadTarget: the target's `if` is false".into(),
        Err(other) => format!("{}: {}", other.name(), refusal_in_brief(moment.library(), other)),
    };
    [moment.name(target.id()), format!("{distance} away"), verdict]
}

/// For one that nothing but its target can stop.
fn print_targets(
    moment: &Moment,
    user: ActorView<'_>,
    ability: AbilityView<'_>,
    out: &mut impl Write,
) -> io::Result<()> {
    let (mut all, conditions) = (Vec::from_iter(moment.world.actors()), ability.conditions());
    let refusals = Vec::from_iter(all.iter().filter_map(|it| ability.can_press(it.id()).err()).map(|it| it.refusal));
    if !conditions.is_aimed && refusals.is_empty() && ability.can_press(Aim::NONE).is_ok() {
        return writeln!(out, "ready");
    }
    let is_hopeless = conditions.needs_actor && refusals.len() == all.len();
    writeln!(out, "{}", if is_hopeless { "refused on every target" } else { "ready, if its target will do" })?;
    all.sort_by_key(|other| other.position().distance(user.position()));
    print_table(&Vec::from_iter(all.into_iter().take(TARGETS).map(|it| target_row(moment, user, ability, it))), out)?;
    let unmet = refusals.contains(&Refusal::Condition).then(|| culprits(moment, user, ability, Refusal::Condition));
    unmet.iter().flatten().try_for_each(|line| writeln!(out, "  {}", one_line(line)))
}

pub(super) fn print(
    moment: &Moment,
    actor: ActorView<'_>,
    ability: AbilityView<'_>,
    out: &mut impl Write,
) -> io::Result<()> {
    let (library, who) = (moment.library(), moment.name(actor.id()));
    writeln!(out, "{HEADING}{who}.{} at {} s{HEADING:#}", library.name(ability.id()), moment.world.time())?;
    match ability.readiness() {
        Ok(()) => print_targets(moment, actor, ability, out)?,
        Err(obstacle) => {
            writeln!(out, "refused with {}: {}", obstacle.refusal.name(), obstacle_in_words(library, obstacle))?;
            let lines = culprits(moment, actor, ability, obstacle.refusal);
            lines.iter().try_for_each(|line| writeln!(out, "  {}", one_line(line)))?;
        }
    }
    writeln!(out, "\n{HEADING}its next use{HEADING:#}")?;
    print_table(&figures(moment, ability), out)
}
