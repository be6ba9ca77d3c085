//! Unknown is not 0: what a client cannot work out, and what it does instead.

use super::{Lasting, Sight};
use crate::formula::{Formula, Type, Value};
use crate::id::{ActorIx, EffectIx};
use crate::library::{
    Action, AimStep, Area, Definitions, Duration, EffectDef, Matching, Pc, Reaction, Replication, Restack, Selection,
    Step, Topic, Verb, Wait, Which,
};
use crate::num::Num;
use crate::world::effect::{Application, Means};
use crate::world::event::{CueMoment, Via};
use crate::world::frame::{Frame, Home};
use crate::world::origin::Origin;
use crate::world::{Command, Evaluator, Flow, Sim, State};

impl State {
    /// Whether a client lacks a topic of an actor. It lacks everything of one that it does not have.
    #[cold]
    pub fn hides(&self, lib: &Definitions, id: ActorIx, topic: Topic) -> bool {
        let actor = &self.actors[id];
        match topic.as_attribute() {
            _ if actor.id != id || (actor.sight.is_proxy() && !actor.exists()) => true,
            Some(attribute) => {
                lib.layouts[actor.layout].slot(attribute).is_some() && !actor.sight.shows(lib, attribute)
            }
            None if topic == Topic::EFFECTS => actor.sight.is_proxy() && actor.replication != Replication::Full,
            None => topic == Topic::ABILITIES && actor.sight == Sight::Proxy,
        }
    }

    pub fn is_withheld(&self, frame: &Frame<'_>) -> bool {
        self.context_of(frame).is_some_and(|context| context.withheld)
    }
}

/// Each of these reads what a step or a rule would, to see whether any of it is unknown.
impl Evaluator<'_> {
    pub fn scalars(&mut self, formulas: impl IntoIterator<Item = Option<Formula>>) {
        formulas.into_iter().flatten().for_each(|formula| _ = self.scalar(formula.root));
    }

    fn points(&mut self, formulas: impl IntoIterator<Item = Option<Formula>>) {
        formulas.into_iter().flatten().for_each(|formula| _ = self.point(formula.root));
    }

    fn chance(&mut self, chance: Option<Formula>) {
        let chance = chance.map_or(Num::ONE, |chance| self.scalar(chance.root).number());
        self.unknown |= Num::ZERO < chance && chance < Num::ONE && !self.w.is_preview();
    }

    fn matching(&mut self, matching: &Matching, more: Option<Formula>) {
        let effect = if let Which::Effect(effect) = matching.which { Some(effect) } else { None };
        self.scalars([effect, matching.source, matching.limit, more]);
    }

    fn area(&mut self, area: &Area) {
        let (points, scalars) = match *area {
            Area::Everyone => return,
            Area::Circle { center, radius } => ([Some(center), None], [Some(radius), None]),
            Area::Cone { from, to, range, angle } => ([Some(from), Some(to)], [Some(range), Some(angle)]),
            Area::Line { from, to, width } => ([Some(from), Some(to)], [Some(width), None]),
        };
        self.points(points);
        self.scalars(scalars);
    }

    fn verb(&mut self, verb: &Verb) {
        match *verb {
            Verb::Apply(ref step) => {
                self.scalars([Some(step.effect), Some(step.level), step.stacks, step.duration]);
                step.with.iter().for_each(|&(_, value, kind)| _ = self.value(value.root, kind));
            }
            Verb::Modify { value, .. } | Verb::Revoke(value) => self.scalars([Some(value)]),
            Verb::Remove { ref matching, stacks } => self.matching(matching, stacks),
            Verb::Extend { ref matching, seconds: more } | Verb::Transfer { ref matching, to: more } => {
                self.matching(matching, Some(more))
            }
            Verb::Send { amount, .. } => self.scalars([amount]),
            Verb::Cue { amount, at, .. } => {
                self.scalars([amount]);
                self.points([at]);
            }
            Verb::Activate { ability, aim: AimStep { target, at }, .. } => {
                self.scalars([Some(ability), target]);
                self.points([at]);
            }
            Verb::Grant { ability, level, .. } => self.scalars([Some(ability), Some(level)]),
            Verb::Move { to, speed, .. } => {
                self.scalars([Some(speed)]);
                self.points([Some(to)]);
            }
            Verb::Teleport(to) | Verb::Guide { to, .. } => self.points([Some(to)]),
            Verb::Spawn(ref step) => {
                self.scalars(step.attributes.iter().map(|given| Some(given.1)).chain([step.lifetime]));
                self.points([Some(step.at)]);
                self.unknown |= !self.lib.can_foresee_arrival(step.archetype);
            }
            Verb::Launch(ref launch) => {
                self.scalars([Some(launch.speed), launch.range, launch.radius, launch.pierce]);
                self.points([Some(launch.from)]);
                self.value(launch.to.root, if launch.homing { Type::Actor } else { Type::Point });
            }
            Verb::AddTag(_) | Verb::RemoveTag(_) | Verb::CancelAbilities(_) | Verb::Halt | Verb::Despawn => {}
        }
    }
}

impl Sim<'_> {
    /// Whether all that `read` reads is known. Only a client has to look.
    #[inline]
    pub fn knows(&self, frame: &Frame<'_>, read: impl FnOnce(&mut Evaluator<'_>)) -> bool {
        self.w.replica.is_none() || Evaluator::new(self.lib, self.w, frame).if_known(read).is_some()
    }

    /// What a client does in place of a step that it cannot take as the server will.
    #[cold]
    pub fn foresee(&mut self, frame: &Frame<'_>, pc: Pc) -> Option<Flow> {
        let knows = |formula| self.knows(frame, |it| it.scalars([formula]));
        let can_go_on = match self.lib.steps[pc as usize] {
            _ if self.w.is_withheld(frame) => false,
            Step::Act(ref action) => return self.skips(frame, action).then_some(Flow::Go(pc + 1)),
            Step::Extension(step) => {
                let mut slots = (step.call.first..).take(self.lib.extensions[step.call.extension].params.len());
                slots.all(|slot| *self.w.locals_of(frame).get(slot) != Value::Withheld)
            }
            Step::SetAmount(formula)
            | Step::SetDuration(formula)
            | Step::JumpUnless { condition: formula, .. }
            | Step::Wait(Wait::Seconds(formula)) => knows(Some(formula)),
            Step::Repeat { times: formula, .. } | Step::NextPass { condition: formula, .. } => knows(formula),
            Step::Redirect { to, source } => knows(Some(to)) && knows(Some(source)),
            Step::Pay(ref costs) => self.knows(frame, |it| {
                let bill = it.bill(costs);
                _ = it.check_bill(&bill);
            }),
            Step::ForEach { ref selection, .. } => self.knows_whom(frame, selection),
            _ => true,
        };
        if can_go_on {
            return None;
        }
        self.give_up_on_signal(frame);
        // No unit will come to take a local run further.
        let is_local = matches!(frame.home, Home::Run(_)) && self.lib.is_local_only(frame.cause.ability);
        Some(if is_local { Flow::Stop } else { Flow::Park })
    }

    fn knows_whom(&mut self, frame: &Frame<'_>, selection: &Selection) -> bool {
        if !self.knows(frame, |it| it.area(&selection.area)) || !self.knows(frame, |it| it.scalars([selection.limit])) {
            return false;
        }
        let found = self.in_area(frame, &selection.area);
        let known = found.iter().all(|&(_, actor)| {
            self.knows(&frame.testing(actor), |it| {
                let passes = it.holds(selection.filter);
                it.scalars([selection.order.filter(|_| passes)]);
            })
        });
        self.w.scratch.give_list(found);
        known
    }

    fn skips(&mut self, frame: &Frame<'_>, action: &Action) -> bool {
        if !matches!(action.verb, Verb::Spawn(_) | Verb::Launch(_)) {
            if !self.knows(frame, |it| it.scalars([Some(action.on), action.source])) {
                return true;
            }
            let on = self.peek(frame, action.on).actor();
            if self.w.actors[on].sight.is_proxy() && !matches!(action.verb, Verb::Cue { .. } | Verb::Guide { .. }) {
                if let Verb::Apply(step) = &action.verb
                    && let Some(effect) = self.scalar(frame, step.effect).id()
                {
                    let source = action.source.map_or(on, |source| self.peek(frame, source).actor());
                    self.show_on_proxy(on, effect, frame.cause.from(source));
                }
                return true;
            }
        }
        let known = self.knows(frame, |it| it.verb(&action.verb));
        if let (false, Verb::Spawn(step)) = (known, &action.verb) {
            self.name_spawned(frame, step, Value::Withheld);
        }
        !known
    }

    /// The cues of an effect, unless whether it is applied is in doubt.
    fn show_on_proxy(&mut self, proxy: ActorIx, effect: EffectIx, by: Origin) {
        let (definition, origin) = (&self.lib.effects[effect], Origin { effect: Some(effect), ..by.by(Via::Itself) });
        if definition.apply_if.or(definition.chance).is_some() || !self.w.actors.edit(proxy).exists() {
            return;
        }
        if definition.is_instant() {
            return self.cues(proxy, &definition.cues, CueMoment::Executed, origin);
        }
        let foreseen = &mut self.w.replica_mut().foreseen_cues;
        for &tag in &definition.cues {
            if foreseen.iter().all(|it| (it.0, it.1.tag) != (proxy, tag)) {
                foreseen.push((proxy, Lasting { tag, origin, mark: 0 }));
            }
        }
    }

    /// `frame` is that of the new instance.
    #[cold]
    pub fn can_foresee_application(
        &self,
        frame: &Frame<'_>,
        effect: &EffectDef,
        application: &Application<'_>,
    ) -> bool {
        let timed = if let Duration::Timed(seconds) = effect.duration { Some(seconds) } else { None };
        let limit = effect.stacking.as_ref().and_then(|stacking| stacking.limit);
        let carry = effect
            .stacking
            .as_ref()
            .and_then(|it| if let Restack::Carry(share) = it.duration { Some(share) } else { None });
        !self.w.actors[frame.actor].sight.is_proxy()
            && self.knows(frame, |it| {
                it.scalars([
                    effect.apply_if,
                    effect.remove_if,
                    timed.filter(|_| application.duration.is_none()),
                    limit,
                    carry,
                ]);
                it.chance(effect.chance.filter(|_| application.means != Means::Redirected));
            })
    }

    #[cold]
    pub fn can_foresee_reaction(&self, frame: &Frame<'_>, reaction: &Reaction) -> bool {
        self.knows(frame, |it| {
            if it.holds(reaction.condition) {
                it.chance(reaction.chance);
                it.scalars([reaction.cooldown, reaction.priority]);
            }
        })
    }

    /// A reaction that cannot be foreseen might have altered or refused a change on its way, so that is not predicted.
    pub fn give_up_on_signal(&mut self, frame: &Frame<'_>) {
        let signal = frame.signal.map(|index| &mut self.w.scratch.signals[index as usize]);
        if let Some(signal) = signal.filter(|signal| signal.when.kind.comes_before()) {
            signal.refused_by = Some(frame.cause);
        }
    }

    #[cold]
    pub fn would_change_a_proxy(&self, command: &Command) -> bool {
        let sight = |actor: crate::ActorId| self.w.actors[actor.birth].sight;
        match *command {
            Command::Press { by, ability, .. } | Command::Release { by, ability } | Command::Stop { by, ability } => {
                let is_local = sight(by) == Sight::OwnProxy && self.lib.is_local_only(self.lib.number(ability));
                sight(by).is_proxy() && !is_local
            }
            Command::Aim { by, .. } => sight(by) == Sight::Proxy,
            Command::FinishTask { task, .. } => sight(task.actor()).is_proxy(),
            Command::Despawn { actor }
            | Command::Activate { by: actor, .. }
            | Command::CancelAbilities { on: actor, .. }
            | Command::Apply { on: actor, .. }
            | Command::Modify { on: actor, .. }
            | Command::Remove { on: actor, .. }
            | Command::AddTag { on: actor, .. }
            | Command::RemoveTag { on: actor, .. }
            | Command::Send { on: actor, .. }
            | Command::Grant { on: actor, .. }
            | Command::Revoke { on: actor, .. }
            | Command::ReportPosition { actor, .. }
            | Command::ReportRadius { actor, .. }
            | Command::ReportMoveEnded { actor, .. }
            | Command::SetState { on: Some(actor), .. } => sight(actor).is_proxy(),
            // The world's own state stays on the server.
            Command::SetState { on: None, .. } => true,
            Command::AdvanceTo { .. }
            | Command::Spawn(_)
            | Command::LoadActor { .. }
            | Command::Serve { .. }
            | Command::Sign { .. }
            | Command::Script { .. } => false,
        }
    }
}
