//! Values that are legal, but do not do what they seem to.

use super::{Index, Span, Warning};
use crate::formula::{Context, Node};
use crate::library::{Definitions, Duration};
use crate::num::Num;

/// Its place, what is wrong, and what to do.
type Slip = (Span, String, &'static str);

fn chances_above_one(library: &Definitions) -> impl Iterator<Item = Slip> {
    let effects = || library.effects.iter().map(|(_, effect)| effect);
    let reactions = effects().flat_map(|it| &it.reactions).chain(library.sets.iter().flat_map(|(_, it)| &it.reactions));
    let chances = effects().filter_map(|it| it.chance).chain(reactions.filter_map(|it| it.chance));
    chances.filter_map(|chance| {
        let share = library.constants(chance).flatten().find(|&it| it > Num::ONE)?;
        let help = "a chance runs from 0 to 1; a percentage is written as in \"25%\"";
        Some((library.span(chance.site), format!("a chance of {share} always passes"), help))
    })
}

/// A list by level may well begin with 0, so only a plain number counts.
fn empty_durations(library: &Definitions) -> impl Iterator<Item = Slip> {
    library.effects.iter().filter_map(|(_, effect)| {
        let Duration::Timed(formula) = effect.duration else { return None };
        let seconds = Some(library.constant(formula)?.number()).filter(|&it| it <= Num::ZERO)?;
        let message = format!("an effect that lasts {seconds} s is refused, unless something gives it a longer time");
        Some((library.span(formula.site), message, "for one that acts once, leave `duration` out"))
    })
}

fn variables_set_too_early(library: &Definitions) -> impl Iterator<Item = Slip> {
    let of_a_run = |node| match node {
        Node::Context(Context::Target) => Some("target"),
        Node::Context(Context::Aim) => Some("aim"),
        Node::Event(_) | Node::EventHas(_) => Some("event"),
        _ => None,
    };
    let keepers = library.abilities.iter().filter(|(_, ability)| ability.keeps_variables());
    keepers.flat_map(|(_, ability)| &ability.variables).filter_map(move |variable| {
        let formula = variable.initial?;
        let (name, lacking) = (&variable.name, library.find_in(formula.root, &of_a_run)?);
        let message = format!("`{name}` is set when the ability is granted, and there is no `{lacking}` then");
        Some((library.span(formula.site), message, "work it out in a `Set` step, or write `instancing: PerExecution`"))
    })
}

fn unread_variables(index: &Index) -> impl Iterator<Item = Slip> {
    let unread = index.variables.iter().filter(|it| it.uses.is_empty() && it.is_made_by_set);
    unread.map(|variable| variable.declarations[0]).map(|span| {
        let message = format!("nothing reads the variable `{}`", index.text(span));
        (span, message, "a `Set` of a new name makes a new variable; check its spelling")
    })
}

pub(super) fn slips(library: &Definitions, index: &Index) -> Vec<Warning> {
    let mut slips = Vec::from_iter(chances_above_one(library).chain(empty_durations(library)));
    slips.extend(variables_set_too_early(library).chain(unread_variables(index)));
    // What is inherited is found once for each heir.
    slips.sort_unstable();
    slips.dedup();
    let bodies = index.bodies();
    let warning = |(span, message, help): Slip| {
        let (_, &owner) = bodies.range(..=span).rfind(|(body, _)| span.end <= body.end)?;
        Some(Warning { about: index.symbols[owner].name.clone(), span, message, help })
    };
    slips.into_iter().filter_map(warning).collect()
}
