//! What scenarios leave out.

use std::collections::BTreeSet;

use super::{Index, Kind, Span};
use crate::Library;
use crate::id::Id;
use crate::library::{Coverage, Definitions, Pc};

/// Something that no scenario exercises.
#[derive(Clone, Debug)]
pub struct Gap {
    /// Where it is written.
    pub span: Span,
    /// In a sentence.
    pub message: String,
}

impl Coverage {
    /// The gaps by file and place, and how many steps were taken of how many. What lies inside a gap, or follows it in a
    /// list of steps, is not listed.
    pub fn gaps(&self, library: &Library, index: &Index) -> (Vec<Gap>, [usize; 2]) {
        let mut gaps = self.idle_definitions(&library.0, index);
        let scripts = index.symbols.iter().filter(|it| it.kind == Kind::Scenario).filter_map(|it| it.body);
        let scripts = BTreeSet::from_iter(scripts);
        let is_scripted = |span: Span| scripts.range(..span).next_back().is_some_and(|it| holds(*it, span));
        let is_taken = |pcs: &[Pc]| pcs.iter().any(|&pc| self.steps.get(pc as usize) == Some(&true));
        let mut counts = [0; 2];
        for steps in index.step_lists.iter().map(|list| &list.steps).filter(|steps| !is_scripted(steps[0].0)) {
            counts = [counts[0] + steps.iter().filter(|step| is_taken(&step.1)).count(), counts[1] + steps.len()];
            let Some(first) = steps.iter().position(|step| !is_taken(&step.1)) else { continue };
            let (span, rest) = (steps[first].0, steps.len() - first - 1);
            let name = index.text(span).split(|it: char| !it.is_alphanumeric()).next().unwrap_or_default();
            let rest = if rest == 0 { String::new() } else { format!(", nor the {rest} after it") };
            let message = format!("this `{name}` step is never taken{rest}");
            gaps.push((Span { end: steps[steps.len() - 1].0.end, ..span }, Gap { span, message }));
        }
        gaps.sort_by_key(|gap| gap.0);
        gaps.dedup_by(|inner, outer| holds(outer.0, inner.0));
        (gaps.into_iter().map(|gap| gap.1).collect(), counts)
    }

    /// Each with all that it stands for.
    fn idle_definitions(&self, library: &Definitions, index: &Index) -> Vec<(Span, Gap)> {
        let (mut extended, mut named) = (BTreeSet::new(), BTreeSet::new());
        for mention in index.mentions.iter().filter(|mention| mention.owner.is_some()) {
            if mention.field == "extends" { &mut extended } else { &mut named }.insert(mention.symbol);
        }
        let gap = |(at, symbol): (usize, &super::Symbol)| {
            let (names, name) = (&library.names, &*symbol.name);
            let has = |number: usize| self.others.contains(&(symbol.kind, number));
            let (happened, verb) = match symbol.kind {
                Kind::Effect => (self.effects.get(names.effects.id(name)?.index()) == Some(&true), "is never applied"),
                Kind::Ability => (has(names.abilities.id(name)?.index()), "never starts"),
                Kind::Archetype => (has(names.archetypes.id(name)?.index()), "never appears"),
                _ => return None,
            };
            let is_template = extended.contains(&at) && !named.contains(&at);
            let message = format!("the {} `{name}` {verb}", symbol.kind.noun());
            symbol.body.filter(|_| !happened && !is_template).map(|body| (body, Gap { span: symbol.span, message }))
        };
        index.symbols.iter().enumerate().filter_map(gap).collect()
    }
}

fn holds(outer: Span, inner: Span) -> bool {
    outer.file == inner.file && outer.start <= inner.start && inner.end <= outer.end
}
