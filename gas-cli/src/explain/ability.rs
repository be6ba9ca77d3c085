//! Whether a press would be refused, and why.

use std::borrow::Cow;
use std::io::{self, Write};

use gas_core::{AbilityView, ActorView, Library, Num, Obstacle, Refusal, TagId};

use super::{Moment, print_table, sheet};
use crate::HEADING;

/// Of the others, only the nearest are tried as targets.
const TARGETS: usize = 12;

/// With no figures, so that it holds for as long as the reason does.
pub fn refusal_in_brief(library: &Library, refusal: Refusal) -> Cow<'static, str> {
    Cow::Owned(match refusal {
        Refusal::Cooldown { .. } => return "on cooldown".into(),
        Refusal::NetSecurity => return "not the player's to start".into(),
        Refusal::AlreadyActive => return "already running".into(),
        Refusal::Cost { pool, .. } => format!("short of {}", library.name(pool)),
        Refusal::BlockedTag(tag) => format!("blocked by the tag {}", library.name(tag)),
        Refusal::MissingTag(tag) => format!("needs the tag {}", library.name(tag)),
        Refusal::BlockedByAbility(ability) => format!("blocked by the ability {}", library.name(ability)),
        Refusal::BlockedByEffect(effect) => format!("blocked by the effect {}", library.name(effect)),
        other => other.to_string(),
    })
}

pub(super) fn obstacle_in_words(library: &Library, Obstacle { refusal, clears_in, .. }: Obstacle) -> String {
    let figure = match (refusal, clears_in) {
        (Refusal::Cost { missing, .. }, _) => format!(" by {missing}"),
        (_, Some(seconds)) => format!(" for {seconds} s more"),
        _ => String::new(),
    };
    format!("{}{figure}", refusal_in_brief(library, refusal))
}

/// What the actor has that brings a refusal about.
fn culprits(moment: &Moment, actor: ActorView<'_>, ability: AbilityView<'_>, refusal: Refusal) -> Vec<String> {
    let library = moment.library();
    let effects = |is_it: &dyn Fn(gas_core::EffectView<'_>) -> bool| {
        let cells = actor.effects().filter(|&it| it.is_active() && is_it(it)).map(|it| sheet::effect(moment, it));
        Vec::from_iter(cells.map(|[name, _, details]| format!("the effect {name}: {details}")))
    };
    let runs = |is_it: &dyn Fn(gas_core::AbilityId) -> bool| {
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

/// What a press on each actor would meet, and whether any would be accepted.
fn targets(moment: &Moment, actor: ActorView<'_>, ability: AbilityView<'_>) -> (Vec<[String; 3]>, bool) {
    let distance = |other: &ActorView<'_>| other.position().distance(actor.position());
    let mut all = Vec::from_iter(moment.world.actors());
    all.sort_by_key(distance);
    let rows = all.iter().take(TARGETS).map(|other| {
        let gap = distance(other) - other.radius();
        let verdict = match ability.can_press(other.id()).map_err(|obstacle| obstacle.refusal) {
            Ok(()) => "accepted".into(),
            Err(Refusal::BadTarget) if ability.range().is_some_and(|range| gap > range) => {
                "BadTarget: out of range".into()
            }
            Err(Refusal::BadTarget) => "BadTarget: the target's `if` is false".into(),
            Err(other) => format!("{}: {}", other.name(), refusal_in_brief(moment.library(), other)),
        };
        [moment.name(other.id()), format!("{} away", distance(other)), verdict]
    });
    (rows.collect(), all.iter().any(|other| ability.can_press(other.id()).is_ok()))
}

pub(super) fn print(
    moment: &Moment,
    actor: ActorView<'_>,
    ability: AbilityView<'_>,
    out: &mut impl Write,
) -> io::Result<()> {
    let (library, conditions) = (moment.library(), ability.conditions());
    let (who, name) = (moment.name(actor.id()), library.name(ability.id()));
    writeln!(out, "{HEADING}{who}.{name} at {} s{HEADING:#}", moment.world.time())?;
    let (tried, any_will_do) = targets(moment, actor, ability);
    let turns_on_target = conditions.is_aimed
        || ability.can_press(gas_core::Aim::NONE).is_err()
        || tried.iter().any(|row| row[2] != "accepted");
    match ability.is_ready() {
        Err(obstacle) => {
            writeln!(out, "refused with {}: {}", obstacle.refusal.name(), obstacle_in_words(library, obstacle))?;
            print_table(
                &Vec::from_iter(culprits(moment, actor, ability, obstacle.refusal).into_iter().map(|it| [it])),
                out,
            )?;
        }
        Ok(()) if !turns_on_target => writeln!(out, "ready")?,
        Ok(()) => {
            let is_hopeless = conditions.needs_actor && !any_will_do;
            writeln!(out, "{}", if is_hopeless { "refused on every target" } else { "ready, if its target will do" })?;
            print_table(&tried, out)?;
            if tried.iter().any(|row| row[2].starts_with(Refusal::Condition.name())) {
                print_table(
                    &Vec::from_iter(culprits(moment, actor, ability, Refusal::Condition).into_iter().map(|it| [it])),
                    out,
                )?;
            }
        }
    }
    writeln!(out, "\n{HEADING}its next use{HEADING:#}")?;
    print_table(&figures(moment, ability), out)
}
