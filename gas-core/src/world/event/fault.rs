//! What the assets asked for and the world could not do.

use super::Cause;
use crate::formula::Site;
use crate::handle::{AttributeId, EffectId, ExtensionId};
use crate::num::Arithmetic;
use crate::world::Library;

/// A formula of a library, for messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FormulaId(pub(crate) Site);

/// Something impossible that the assets asked for. [`Fault::describe`] puts it in words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fault {
    /// A formula went wrong.
    Formula(Arithmetic, FormulaId),
    /// Modifiers took an attribute out of the range of numbers.
    Attribute(Arithmetic, AttributeId),
    /// A period's `every` came to under 0.001, so the ticking stopped.
    Period(FormulaId),
    /// A projectile's `speed` came to 0 or less, so it was not launched.
    Speed(FormulaId),
    /// An effect held in a variable was not applied, because it has `params`.
    Parameters(EffectId),
    /// A starting value and a starting effect kept changing each other.
    StartingValue(AttributeId),
    /// A function that the game provides was called without the game, and nothing stands in for it.
    NoStandIn(ExtensionId),
    /// Something was not created, or an event was not kept.
    Limit(Limit),
    /// A chain was cut. It began with the steps of this cause.
    Chain(Limit, Cause),
}

/// One of a world's [`Limits`](crate::Limits).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each is documented as a field of `Limits`")]
pub enum Limit {
    ChainDepth,
    ChainSteps,
    EffectsPerActor,
    RunsPerActor,
    Actors,
    Projectiles,
    UndrainedEvents,
}

impl Fault {
    pub(crate) fn site(&self) -> Option<Site> {
        match *self {
            Self::Formula(_, formula) | Self::Period(formula) | Self::Speed(formula) => Some(formula.0),
            _ => None,
        }
    }

    /// A sentence for a designer or a log.
    pub fn describe(&self, library: &Library) -> String {
        let text = self.site().map(|site| library.0.text(site)).unwrap_or_default();
        match *self {
            Self::Formula(arithmetic, _) => format!("{arithmetic} in `{text}`"),
            Self::Attribute(arithmetic, attribute) => format!("{arithmetic} in {}", library.name(attribute)),
            Self::Period(_) => format!("the period `{text}` is under 0.001 s, so the ticking stopped"),
            Self::Speed(_) => format!("the speed `{text}` is 0 or less, so nothing was launched"),
            Self::Parameters(effect) => {
                format!("{} has params, so it cannot be applied from a variable", library.name(effect))
            }
            Self::StartingValue(attribute) => {
                format!(
                    "the starting value of {} and a starting effect keep changing each other",
                    library.name(attribute)
                )
            }
            Self::NoStandIn(function) => {
                format!("{} is the game's function, and nothing stands in for it", library.name(function))
            }
            Self::Limit(limit) => format!("the limit on {} is reached", limit.described()),
            Self::Chain(limit, began) => {
                let name = match (began.set, began.effect, began.ability) {
                    (Some(set), ..) => library.name(set),
                    (_, Some(effect), _) => library.name(effect),
                    (_, _, Some(ability)) => library.name(ability),
                    _ => "a command",
                };
                format!("the chain that began in {name} was cut at the limit on {}", limit.described())
            }
        }
    }
}

impl Limit {
    fn described(self) -> &'static str {
        match self {
            Self::ChainDepth => "depth",
            Self::ChainSteps => "steps",
            Self::EffectsPerActor => "effects per actor",
            Self::RunsPerActor => "runs per actor",
            Self::Actors => "actors",
            Self::Projectiles => "projectiles",
            Self::UndrainedEvents => "undrained events",
        }
    }
}
