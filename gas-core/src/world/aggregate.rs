//! How modifiers combine into one value.

use smallvec::SmallVec;

use crate::library::{Adjustment, Op};
use crate::num::{Math, Num};

#[derive(Clone, Copy)]
struct Term {
    op: Op,
    channel: u8,
    rivalry: Option<u32>,
    value: Num,
    /// How many were pushed before it.
    nth: u32,
}

/// Modifiers of one value, oldest first.
#[derive(Default)]
pub(crate) struct Aggregate {
    terms: SmallVec<[Term; 16]>,
    pushed: u32,
}

/// What a modifier's value comes to at this many stacks.
#[inline]
pub(crate) fn stacked(math: &mut Math, adjustment: &Adjustment, value: Num, stacks: u32) -> Num {
    if stacks == 1 || !adjustment.per_stack {
        value
    } else {
        multiplied(math, adjustment.op, value, Num::from_count(stacks))
    }
}

fn multiplied(math: &mut Math, op: Op, value: Num, stacks: Num) -> Num {
    match op {
        Op::Add | Op::AddFinal | Op::Increase => math.mul(value, stacks),
        Op::DivideAdditive => {
            let excess = math.mul(value - Num::ONE, stacks);
            math.add(Num::ONE, excess)
        }
        Op::Multiply => math.pow(value, stacks),
        Op::Override => value,
    }
}

/// `base` changed by one modifier alone.
#[inline(always)]
pub(crate) fn modified(math: &mut Math, base: Num, op: Op, value: Num) -> Num {
    match op {
        Op::Add | Op::AddFinal => math.add(base, value),
        Op::Increase => {
            let factor = math.add(Num::ONE, value);
            math.mul(base, factor)
        }
        Op::DivideAdditive if value == Num::ZERO => base,
        Op::DivideAdditive => math.div(base, value),
        Op::Multiply => math.mul(base, value),
        Op::Override => value,
    }
}

/// The minimum wins if the bounds cross.
#[inline]
pub(crate) fn bounded(value: Num, (min, max): (Num, Num)) -> Num {
    value.min(max).max(min)
}

impl Term {
    fn strength(&self) -> i128 {
        let neutral = if matches!(self.op, Op::Multiply | Op::DivideAdditive) { Num::ONE } else { Num::ZERO };
        (self.value.wide() - neutral.wide()).abs()
    }
}

impl Aggregate {
    #[inline]
    pub fn push(&mut self, math: &mut Math, adjustment: &Adjustment, value: Num, stacks: u32) {
        let Adjustment { op, channel, rivalry, .. } = *adjustment;
        let term = Term { op, channel, rivalry, value: stacked(math, adjustment, value, stacks), nth: self.pushed };
        self.pushed += 1;
        if rivalry.is_none() || self.outdoes_its_rival(term) {
            self.terms.push(term);
        }
    }

    /// Takes the rival out, if so.
    #[inline(never)]
    fn outdoes_its_rival(&mut self, term: Term) -> bool {
        let rival = self.terms.iter().position(|other| other.rivalry == term.rivalry && other.op == term.op);
        if rival.is_some_and(|rival| self.terms[rival].strength() >= term.strength()) {
            return false;
        }
        rival.map(|rival| self.terms.remove(rival));
        true
    }

    #[inline]
    pub fn total(&self, math: &mut Math, base: Num) -> Num {
        match &self.terms[..] {
            [] => base,
            [only] => modified(math, base, only.op, only.value),
            terms => {
                let last = terms.iter().map(|term| term.channel).max().unwrap_or(0);
                (0..=last).fold(base, |below, channel| Self::total_of_channel(math, terms, channel, below))
            }
        }
    }

    /// Each that no rival has outdone, by the order pushed, with whether an `Override` leaves it without effect.
    pub fn survivors(&self) -> impl Iterator<Item = (usize, bool)> {
        let winner =
            self.terms.iter().filter(|term| term.op == Op::Override).max_by_key(|term| (term.channel, term.nth));
        self.terms.iter().map(move |term| {
            (term.nth as usize, winner.is_some_and(|it| it.nth != term.nth && it.channel >= term.channel))
        })
    }

    #[inline(never)]
    fn total_of_channel(math: &mut Math, terms: &[Term], channel: u8, base: Num) -> Num {
        let terms = || terms.iter().filter(|term| term.channel == channel);
        // Summed wide, so that the order of the terms cannot decide an overflow.
        let (mut sum, mut factor, mut divisor, mut last) = (base.wide(), Num::ONE.wide(), Num::ONE.wide(), 0);
        let mut replaced = None;
        for term in terms() {
            match term.op {
                Op::Add => sum += term.value.wide(),
                Op::Increase => factor += term.value.wide(),
                Op::DivideAdditive => divisor += term.value.wide() - Num::ONE.wide(),
                Op::AddFinal => last += term.value.wide(),
                Op::Override => replaced = Some(term.value),
                Op::Multiply => {}
            }
        }
        if let Some(value) = replaced {
            return value;
        }
        let [sum, factor, divisor] = [sum, factor, divisor].map(|wide| math.narrow(wide));
        let mut value = math.mul(sum, factor);
        if divisor != Num::ONE {
            value = modified(math, value, Op::DivideAdditive, divisor);
        }
        for term in terms().filter(|term| term.op == Op::Multiply) {
            value = math.mul(value, term.value);
        }
        math.narrow(value.wide() + last)
    }
}
