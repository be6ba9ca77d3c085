//! The step interpreter: variables, conditions and loops.

mod action;
mod tie;

use super::Sim;
use super::event::EventKind;
use super::frame::{Blame, Frame, Home, Locals};
use super::origin::Origin;
use crate::formula::{Formula, Value, Variable};
use crate::library::{Pc, Selection, Step, Topic};
use crate::num::Num;
pub(crate) use tie::Tie;

pub(crate) enum Flow {
    Go(Pc),
    /// The steps are over, or their chain has been cut.
    Stop,
    /// It has been counted, and is for the run or the script that drives these steps to take.
    Driver,
    /// A client cannot tell how to go on.
    Park,
}

impl Sim<'_> {
    /// Executes steps that cannot wait: a reaction's, a hook's, a tick's or a projectile's.
    #[inline]
    pub fn execute_steps(&mut self, frame: &Frame<'_>, steps: Option<Pc>) {
        if let Some(first) = steps {
            self.execute_from(frame, first);
        }
    }

    fn execute_from(&mut self, frame: &Frame<'_>, mut pc: Pc) {
        let mut frame = *frame;
        if let Home::Actor | Home::Effect(_) = frame.home {
            let (depth, locals) = (self.w.scratch.chain.depth, &mut self.w.scratch.locals);
            locals.resize(locals.len().max(depth as usize + 1), Locals::EMPTY);
            locals[depth as usize].clear();
            frame.locals = Some(depth);
        }
        let serial = if let Home::Effect(serial) | Home::Run(serial) = frame.home { serial } else { 0 };
        self.keeping(frame.actor, serial, |sim| {
            sim.deeper(&frame, |sim| {
                loop {
                    pc = match (sim.take_step(&frame, pc), &sim.lib.steps[pc as usize]) {
                        (Flow::Go(next), _) => next,
                        (Flow::Driver, &Step::Break { head }) => sim.loop_exit(head),
                        _ => break,
                    };
                }
            })
        });
    }

    pub fn loop_exit(&self, head: Pc) -> Pc {
        match self.lib.steps[head as usize] {
            Step::NextPass { exit, .. } | Step::NextActor { exit, .. } => exit,
            _ => unreachable!("a loop has one of these at its head"),
        }
    }

    #[inline(always)]
    pub fn take_step(&mut self, frame: &Frame<'_>, pc: Pc) -> Flow {
        if self.w.trace.is_on() {
            self.traced_step(frame, pc, |sim| sim.interpret(frame, pc))
        } else {
            self.interpret(frame, pc)
        }
    }

    fn interpret(&mut self, frame: &Frame<'_>, pc: Pc) -> Flow {
        if let Some(flow) = self.w.replica.is_some().then(|| self.foresee(frame, pc)).flatten() {
            return flow;
        }
        self.w.scratch.coverage.note_step(pc);
        let step = &self.lib.steps[pc as usize];
        match *step {
            Step::Jump(to) => return Flow::Go(to),
            Step::Finish => return Flow::Stop,
            Step::Join { .. } if !self.w.scratch.chain.cut => return Flow::Driver,
            Step::Bind { slot, value, kind } if !self.w.scratch.chain.cut => {
                let value = self.value(frame, value, kind);
                self.w.locals_mut(frame).set(slot, value);
            }
            _ if !self.count_step(frame) => return Flow::Stop,
            Step::Act(ref action) => self.act(frame, pc, action),
            Step::Set { variable, value, kind } => {
                let value = self.value(frame, value, kind);
                self.set_variable(frame, variable, value);
            }
            Step::SetKept { slot, value, kind } => {
                let value = self.value(frame, value, kind);
                self.keep_variable(frame, slot, value);
            }
            Step::SetAmount(_) | Step::SetDuration(_) | Step::TagEvent(_) | Step::Refuse => {
                self.alter_signal(frame, step)
            }
            Step::Extension(step) => return self.take_extension_step(frame, pc, step),
            Step::Redirect { to, source } => self.redirect(frame, to, source),
            Step::JumpUnless { condition, to } => {
                return Flow::Go(if self.holds(frame, Some(condition)) { pc + 1 } else { to });
            }
            Step::Repeat { index, times } => {
                let times = self.maybe_number(frame, times).map_or(Num::MAX, |times| Num::from_count(times.count()));
                let locals = self.w.locals_mut(frame);
                locals.set(index + 1, times.into());
                locals.set(index, (-1).into());
            }
            Step::NextPass { index, condition, exit } => {
                return Flow::Go(if self.next_pass(frame, index, condition) { pc + 1 } else { exit });
            }
            Step::ForEach { index, ref selection, otherwise } => {
                return Flow::Go(if self.begin_for_each(frame, index, selection) { pc + 1 } else { otherwise });
            }
            Step::NextActor { index, once_each, exit } => {
                return Flow::Go(if self.next_actor(frame, index, once_each) { pc + 1 } else { exit });
            }
            Step::Commit(parts) => return if self.commit(frame, parts) { Flow::Go(pc + 1) } else { Flow::Stop },
            Step::Pay(ref costs) => return if self.pay(frame, costs) { Flow::Go(pc + 1) } else { Flow::Stop },
            Step::End | Step::Cancel => {
                match frame.home {
                    Home::Effect(serial) => self.remove_effect(frame.actor, serial, frame.cause),
                    Home::Run(serial) => self.end_run(frame.actor, serial, matches!(step, Step::Cancel), frame.cause),
                    Home::Projectile(index) => self.w.scratch.landing[index].hits_left = 0,
                    _ => {}
                }
                return Flow::Stop;
            }
            _ => return Flow::Driver,
        }
        Flow::Go(pc + 1)
    }

    pub(super) fn set_variable(&mut self, frame: &Frame<'_>, variable: Variable, value: Value) {
        let actor = frame.actor;
        match (variable, frame.home) {
            (Variable::Own(slot), Home::Effect(serial)) => {
                let Some(extra) = self.w.instance_mut(actor, serial).and_then(|instance| instance.extra.as_mut())
                else {
                    return;
                };
                if std::mem::replace(&mut extra.variables[slot as usize], value) != value {
                    let tags = self.tags_of(frame);
                    self.touch(actor, Topic::EFFECTS);
                    self.reconsider(actor, serial);
                    self.settle(Blame { cause: frame.cause, tags: &tags });
                }
            }
            (Variable::Own(slot), _) => {
                if let Some(context) = self.w.context_mut(frame) {
                    context.own[slot as usize] = value;
                }
            }
            (Variable::Local(slot) | Variable::Argument(slot), home) => {
                self.w.locals_mut(frame).set(slot, value);
                if let Home::Run(serial) = home {
                    self.run_changed(actor, serial);
                }
            }
        }
    }

    /// Each run has a copy of what its ability keeps. A hook of one that has ended can overlap with the next.
    fn keep_variable(&mut self, frame: &Frame<'_>, slot: u32, value: Value) {
        let (actor, Some(ability)) = (frame.actor, frame.cause.ability) else { return };
        let user = self.w.actors.edit(actor);
        if let Some(kept) = user.known_mut(ability).and_then(|known| known.kept.as_mut()) {
            kept.variables[slot as usize] = value;
        }
        let ended = self.w.scratch.ended_runs.iter_mut().filter(|entry| entry.0 == actor).map(|entry| &mut entry.1);
        for run in user.more_mut().runs.iter_mut().chain(ended).filter(|run| run.ability == ability) {
            run.context.locals.set(slot, value);
        }
        let running = user.runs_of(ability).next().map(|run| run.serial);
        if let Some(serial) = running {
            self.run_changed(actor, serial);
        }
    }

    fn alter_signal(&mut self, frame: &Frame<'_>, step: &Step) {
        let value = match *step {
            Step::SetAmount(value) | Step::SetDuration(value) => self.number(frame, value),
            _ => Num::ZERO,
        };
        let Some(signal) = frame.signal.map(|index| &mut self.w.scratch.signals[index as usize]) else { return };
        // A set otherwise takes the cause of what it heard, but this change is its own.
        let cause = frame.cause.set.map_or(frame.cause, |set| Origin::default().from(frame.actor).by_set(set));
        let (target, mut adjusted) = (signal.target, None);
        match *step {
            Step::SetAmount(_) => {
                let crossed = value.millionths().signum() * signal.raw.millionths().signum() < 0;
                let new = if crossed { Num::ZERO } else { value };
                let old = std::mem::replace(&mut signal.amount, new);
                adjusted = (old != new).then(|| EventKind::AmountAdjusted {
                    attribute: self.lib.id(signal.when.attribute()),
                    old,
                    new,
                });
            }
            Step::SetDuration(_) => {
                if let (Some(old), Some(effect)) = (signal.duration.filter(|&old| old != value), signal.cause.effect) {
                    signal.duration = Some(value);
                    adjusted = Some(EventKind::DurationAdjusted { effect: self.lib.id(effect), old, new: value });
                }
            }
            Step::TagEvent(tag) => signal.tags.add(&self.lib.tags[tag].lineage),
            _ => signal.refused_by = Some(cause),
        }
        if let Some(adjusted) = adjusted {
            self.emit(target, cause, adjusted);
        }
    }

    /// Refuses the effect on its way, leaving word in the signal of where it should go instead.
    fn redirect(&mut self, frame: &Frame<'_>, to: Formula, source: Formula) {
        let [to, source] = [to, source].map(|actor| self.scalar(frame, actor).actor());
        if let Some(signal) = frame.signal.map(|index| &mut self.w.scratch.signals[index as usize])
            && !std::mem::replace(&mut signal.redirected, true)
        {
            (signal.refused_by, signal.redirect_to) = (Some(frame.cause.from(source)), to);
        }
    }

    /// Counts a loop's `index` up, and returns it.
    fn count_pass(locals: &mut Locals, index: u32) -> Num {
        let pass = locals.get(index).scalar().number() + Num::ONE;
        locals.set(index, pass.into());
        pass
    }

    fn next_pass(&mut self, frame: &Frame<'_>, index: u32, condition: Option<Formula>) -> bool {
        let locals = self.w.locals_mut(frame);
        Self::count_pass(locals, index) < locals.get(index + 1).scalar().number() && self.holds(frame, condition)
    }

    /// Returns whether there is anybody to visit.
    #[inline(never)]
    fn begin_for_each(&mut self, frame: &Frame<'_>, index: u32, selection: &Selection) -> bool {
        let found = self.select(frame, selection);
        let locals = self.w.locals_mut(frame);
        locals.set(index, (-1).into());
        // A `Break` may have left some.
        locals.pending.retain(|entry| entry.0 != index);
        locals.pending.extend(found.iter().rev().map(|entry| (index, entry.1)));
        let any = !found.is_empty();
        self.w.scratch.give_list(found);
        any
    }

    fn next_actor(&mut self, frame: &Frame<'_>, index: u32, once_each: bool) -> bool {
        let locals = self.w.locals_mut(frame);
        let actor = loop {
            let Some(at) = locals.pending.iter().rposition(|entry| entry.0 == index) else { return false };
            let (_, actor) = locals.pending.remove(at);
            // An inner loop may have visited it since this one chose it.
            match locals.visited.binary_search(&actor) {
                _ if !once_each => break actor,
                Ok(_) => {}
                Err(at) => {
                    locals.visited.insert(at, actor);
                    break actor;
                }
            }
        };
        Self::count_pass(locals, index);
        locals.set(index + 1, actor.into());
        true
    }
}
