//! Formulas that would give a `Server` attribute away to clients.

use super::{Kind, Warning};
use crate::formula::{Formula, Variable};
use crate::library::{Definitions, Duration, Program, Step, Verb};

/// The formulas of a definition whose results are sent to clients, each with what the result is.
fn travelling(library: &Definitions, program: &Program) -> Vec<(Formula, &'static str)> {
    const VARIABLE: &str = "a variable";
    // Locals outlast their steps in a run, a move or a projectile.
    let keeps_locals = !program.is_secretive && (program.kind == Kind::Ability || !program.stops.is_empty());
    let variables = library.variables_of(program).iter().filter(|_| keeps_locals || program.kind == Kind::Effect);
    let effect = library.names.effects.id(&program.name).filter(|_| program.kind == Kind::Effect);
    let mut found = Vec::new();
    if effect.is_none_or(|effect| !library.effects[effect].is_instant() || keeps_locals) {
        found.extend(variables.filter_map(|variable| Some((variable.initial?, VARIABLE))));
    }
    for effect in effect.iter().map(|&effect| &library.effects[effect]).filter(|effect| !effect.is_instant()) {
        let held = effect.modifiers.iter().filter(|it| !library.is_secret(it.attribute)).map(|it| &it.adjustment);
        found.extend(held.flat_map(|it| it.condition.into_iter().chain([it.value])).map(|it| (it, "a held modifier")));
    }
    for step in program.steps.clone().map(|pc| &library.steps[pc as usize]) {
        match (step, step.verb()) {
            (&Step::Set { variable: Variable::Own(_), value, .. }, _) => found.push((value, VARIABLE)),
            (&Step::Set { value, .. } | &Step::SetKept { value, .. } | &Step::Bind { value, .. }, _)
                if keeps_locals =>
            {
                found.push((value, VARIABLE))
            }
            (_, Some(&Verb::Cue { amount, at, .. })) => {
                found.extend(amount.into_iter().chain(at).map(|it| (it, "a cue")))
            }
            (_, Some(Verb::Apply(step))) => {
                let effect = library.constant(step.effect).and_then(|it| it.id());
                if effect.is_none_or(|effect| !library.effects[effect].is_instant()) {
                    found.extend(step.with.iter().map(|given| (given.1, "an effect's parameter")));
                }
            }
            _ => {}
        }
    }
    found
}

/// Likewise, of what is no step.
fn figures(library: &Definitions) -> impl Iterator<Item = (Formula, &'static str)> {
    let sent = library.attributes.iter().filter(|&(attribute, _)| !library.is_secret(attribute));
    let attributes = sent.flat_map(|(_, it)| [it.starting, it.min, it.max]).flatten();
    let starts = library.archetypes.iter().flat_map(|(_, archetype)| &archetype.attributes);
    let starts = starts.filter(|start| !library.is_secret(*start.0)).map(|start| *start.1);
    let cooldowns = library.abilities.iter().filter_map(|(_, it)| Some((it.cooldown.as_ref()?.seconds, "a cooldown")));
    let durations = library.effects.iter().filter_map(|(_, effect)| match effect.duration {
        Duration::Timed(seconds) => Some((seconds, "a duration")),
        _ => None,
    });
    attributes.chain(starts).map(|it| (it, "an attribute")).chain(cooldowns).chain(durations)
}

pub(super) fn leaks(library: &Definitions) -> Vec<Warning> {
    let of_the_rules = library.programs.iter().filter(|program| program.kind != Kind::Scenario);
    let mut leaks: Vec<_> = (of_the_rules.flat_map(|program| travelling(library, program)).chain(figures(library)))
        .filter_map(|(formula, what)| Some((library.span(formula.site), library.secret_in(formula)?, what)))
        .collect();
    leaks.sort_unstable();
    leaks.dedup();
    let warning = |(span, attribute, what)| {
        let name = library.names.attributes.name(attribute);
        let message = format!("`{name}` has `visibility: Server`, but {what} made from it is sent to clients");
        let help = "read it in a tick, a `Modify` or a condition instead, or change its `visibility`";
        Warning { about: name.into(), span, message, help }
    };
    leaks.into_iter().map(warning).collect()
}
