//! Using formulas in the rules: their faults are reported, their draws kept and their live reads watched.

use super::Sim;
use super::actor::{Faulty, Presence, Serial};
use super::evaluate::Evaluator;
use super::event::{Fault, FormulaId};
use super::frame::Frame;
use crate::formula::{Context, Formula, Node, Scalar, Site, Type, Value};
use crate::geometry::Point;
use crate::id::ActorIx;
use crate::num::Num;

impl Sim<'_> {
    /// Does `work` with the evaluator, and then reports its fault against `site` and keeps its draws.
    #[inline]
    pub fn evaluate<T>(&mut self, frame: &Frame<'_>, site: Site, work: impl FnOnce(&mut Evaluator<'_>) -> T) -> T {
        let mut evaluator = Evaluator::new(self.lib, self.w, frame);
        let result = work(&mut evaluator);
        let (fault, site, dice) = (evaluator.math.fault, evaluator.faulty.unwrap_or(site), evaluator.dice.take());
        let unprovided = evaluator.unprovided;
        if let Some((actor, dice)) = dice {
            self.w.put_dice_back(actor, dice);
        }
        if let Some(fault) = fault {
            self.fault(frame.actor, frame.cause, Fault::Formula(fault, FormulaId(site)));
        }
        if let Some(function) = unprovided {
            self.fault(frame.actor, frame.cause, Fault::NoStandIn(self.lib.id(function)));
        }
        result
    }

    #[inline]
    pub fn scalar(&mut self, frame: &Frame<'_>, formula: Formula) -> Scalar {
        match self.lib.nodes[formula.root] {
            Node::Constant(value) => value,
            Node::Context(Context::This) => frame.actor.into(),
            _ => self.varying_scalar(frame, formula),
        }
    }

    /// A condition that a client cannot know is false. Whoever needs a number asks first whether it is known.
    #[inline(never)]
    fn varying_scalar(&mut self, frame: &Frame<'_>, formula: Formula) -> Scalar {
        self.evaluate(frame, formula.site, |it| it.if_known(|it| it.scalar(formula.root)).unwrap_or(Scalar::ZERO))
    }

    #[inline]
    pub fn number(&mut self, frame: &Frame<'_>, formula: Formula) -> Num {
        self.scalar(frame, formula).number()
    }

    #[inline]
    pub fn maybe_number(&mut self, frame: &Frame<'_>, formula: Option<Formula>) -> Option<Num> {
        formula.map(|formula| self.number(frame, formula))
    }

    /// A condition that is left out holds.
    #[inline]
    pub fn holds(&mut self, frame: &Frame<'_>, condition: Option<Formula>) -> bool {
        condition.is_none_or(|condition| self.scalar(frame, condition).truth())
    }

    #[inline(never)]
    pub fn point(&mut self, frame: &Frame<'_>, formula: Formula) -> Point {
        self.evaluate(frame, formula.site, |evaluator| evaluator.point(formula.root))
    }

    pub fn value(&mut self, frame: &Frame<'_>, formula: Formula, kind: Type) -> Value {
        match kind {
            _ if self.w.replica.is_some() => self.evaluate(frame, formula.site, |it| it.typed(formula, kind)),
            Type::Point => self.point(frame, formula).into(),
            _ => self.scalar(frame, formula).value(kind),
        }
    }

    /// Works a formula out with no trace: no fault is reported and no draw is kept.
    #[inline]
    pub fn peek(&self, frame: &Frame<'_>, formula: Formula) -> Scalar {
        self.lib.constant(formula).unwrap_or_else(|| Evaluator::new(self.lib, self.w, frame).scalar(formula.root))
    }

    /// Works out a live formula that belongs to `holder`'s instance, run or move with this `serial`, or with 0 to
    /// `holder` itself. `None` if a client cannot know it.
    #[inline]
    pub fn live(&mut self, holder: ActorIx, serial: Serial, frame: &Frame<'_>, formula: Formula) -> Option<Scalar> {
        self.lib.constant(formula).or_else(|| self.follow(holder, serial, frame, formula))
    }

    pub fn live_holds(&mut self, holder: ActorIx, serial: Serial, frame: &Frame<'_>, condition: Formula) -> bool {
        self.live(holder, serial, frame, condition).is_some_and(Scalar::truth)
    }

    #[inline(never)]
    fn follow(&mut self, holder: ActorIx, serial: Serial, frame: &Frame<'_>, formula: Formula) -> Option<Scalar> {
        let mut evaluator = Evaluator::new(self.lib, self.w, frame);
        evaluator.watcher = Some(holder);
        let mut result = Some(evaluator.scalar(formula.root));
        if let Some(replica) = &self.w.replica
            && (evaluator.unknown || self.w.is_withheld(frame))
        {
            result = replica.resolved.get(&(holder, serial, formula.root)).copied();
        }
        let fault = evaluator.math.fault.map(|fault| Fault::Formula(fault, FormulaId(formula.site)));
        for &(actor, topic) in &evaluator.watched {
            self.watch(holder, actor, topic);
        }
        self.track_fault(holder, (serial, Faulty::Formula(formula.site)), frame, fault);
        result
    }

    /// Reports a live fault only as it begins. One that passes while an actor arrives is never reported.
    #[inline(always)]
    pub fn track_fault(&mut self, holder: ActorIx, key: (Serial, Faulty), frame: &Frame<'_>, fault: Option<Fault>) {
        if fault.is_some() || !self.w.actors[holder].more().faulting.is_empty() {
            self.review_fault(holder, key, frame, fault);
        }
    }

    #[cold]
    fn review_fault(&mut self, holder: ActorIx, key: (Serial, Faulty), frame: &Frame<'_>, fault: Option<Fault>) {
        let actor = &self.w.actors[holder];
        if fault.is_some() == actor.more().faulting.contains(&key) || actor.presence == Presence::Arriving {
            return;
        }
        let faulting = &mut self.w.actors.edit(holder).more_mut().faulting;
        match fault {
            Some(fault) => {
                faulting.push(key);
                self.fault(holder, frame.cause, fault);
            }
            None => faulting.retain(|&other| other != key),
        }
    }

    /// Forgets the live faults of something that has stopped.
    #[inline(always)]
    pub fn forget_faults(&mut self, holder: ActorIx, serial: Serial) {
        if !self.w.actors[holder].more().faulting.is_empty() {
            self.drop_faults(holder, serial);
        }
    }

    #[cold]
    fn drop_faults(&mut self, holder: ActorIx, serial: Serial) {
        self.w.actors.edit(holder).more_mut().faulting.retain(|key| key.0 != serial);
    }
}
