//! The plain buff: an effect that holds constants on a few stats, for a constant time.

use std::collections::BTreeSet;

use super::{AttributeKind, Definitions, Duration, EffectDef, Interests, Settled, SignalKind, Topic, When};
use crate::formula::{Binary, Context, Formula, Node};
use crate::id::{AttributeIx, NodeIx};
use crate::num::Num;

/// The stats that one such effect may move.
pub(crate) const BARE_REACH: usize = 4;

/// All that its coming or going can change, worked out at load so that nothing need be marked.
#[derive(Debug)]
pub(crate) struct Bare {
    /// [`Num::MAX`] is for ever.
    pub duration: Num,
    /// The stats that it modifies and those that follow them, in order.
    pub stats: Vec<AttributeIx>,
    /// What to work out, in rank order.
    pub steps: Vec<BareStep>,
    /// An actor with one of these may hear a change.
    pub signals: Interests,
}

/// One of a [`Bare`]'s stats, worked out afresh.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BareStep {
    pub stat: AttributeIx,
    /// Its place among the stats.
    pub nth: usize,
    /// What gives its base first, if that is due.
    pub derive: Option<Derivation>,
    /// Whether its current value is due.
    pub finishes: bool,
    pub is_held: bool,
    pub is_bounded: bool,
}

/// Most derived stats are another one, scaled or offset. That much is read out of the formula at load.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Derivation {
    Scaled(AttributeIx, Num),
    Offset(AttributeIx, Num),
    Other(NodeIx),
}

impl Derivation {
    fn of(lib: &Definitions, formula: Formula) -> Self {
        let Node::Binary(operator, a, b) = lib.nodes[formula.root] else { return Self::Other(formula.root) };
        match (operator, lib.nodes[a], lib.nodes[b]) {
            (Binary::Multiply | Binary::Add, Node::Attribute(of, stat), Node::Constant(by))
            | (Binary::Multiply | Binary::Add, Node::Constant(by), Node::Attribute(of, stat))
                if matches!(lib.nodes[of], Node::Context(Context::This)) =>
            {
                if operator == Binary::Add {
                    Self::Offset(stat, by.number())
                } else {
                    Self::Scaled(stat, by.number())
                }
            }
            _ => Self::Other(formula.root),
        }
    }
}

impl Bare {
    pub fn of(lib: &Definitions, effect: &EffectDef) -> Option<Self> {
        let duration = match effect.duration {
            _ if !effect.only_holds_modifiers() => return None,
            Duration::Timed(seconds) => Some(lib.constant(seconds)?.number()).filter(|&it| it > Num::ZERO)?,
            Duration::Infinite => Num::MAX,
            Duration::Instant | Duration::Cooldown(_) => return None,
        };
        let (mut stats, mut ranks, mut open) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
        for modifier in &effect.modifiers {
            lib.constant(modifier.adjustment.value).filter(|_| modifier.adjustment.condition.is_none())?;
            open.push(modifier.attribute);
        }
        while let Some(stat) = open.pop() {
            if !stats.insert(stat) {
                continue;
            }
            let readers = lib.live.readers(Topic::attribute(stat));
            let is_tangled =
                readers.is_some_and(|it| it.effects || it.runs || it.moves || it.attributes.len() > 3 * BARE_REACH);
            if is_tangled || stats.len() > BARE_REACH || lib.attributes[stat].kind != AttributeKind::Stat {
                return None;
            }
            ranks.insert(lib.attributes[stat].current_rank);
            for &(reader, rank) in readers.iter().flat_map(|readers| &readers.attributes) {
                ranks.insert(rank);
                open.push(reader);
            }
        }
        let signals = stats.iter().map(|&stat| When::new(SignalKind::Changed, stat).interest()).collect();
        let (stats, mut steps) = (Vec::from_iter(stats), Vec::<BareStep>::new());
        for settled in ranks.into_iter().map(|rank| lib.live.at(rank)) {
            let (Settled::Base(stat) | Settled::Current(stat)) = settled else { return None };
            let finishes = matches!(settled, Settled::Current(_));
            match steps.last_mut() {
                Some(last) if last.stat == stat => last.finishes = finishes,
                _ => {
                    let (definition, nth) = (&lib.attributes[stat], stats.binary_search(&stat).ok()?);
                    let derive = definition.derive.filter(|_| !finishes).map(|it| Derivation::of(lib, it));
                    let (is_held, is_bounded) = (definition.held, definition.min.or(definition.max).is_some());
                    steps.push(BareStep { stat, nth, derive, finishes, is_held, is_bounded });
                }
            }
        }
        Some(Self { duration, stats, steps, signals })
    }
}
