//! Moves and teleports. A mover's position is a function of time, so it costs nothing until it is asked for.

use smallvec::SmallVec;

use super::SWEEP;
use crate::formula::Formula;
use crate::geometry::Point;
use crate::id::{ActorIx, GraphIx, TagIx};
use crate::library::{Definitions, Pc, Topic, Verb};
use crate::num::Num;
use crate::tag::NO_TAGS;
use crate::world::Sim;
use crate::world::actor::{Actor, Serial};
use crate::world::event::EventKind;
use crate::world::frame::{Context, Frame, Home};
use crate::world::origin::Origin;
use crate::world::reuse::clone_reusing_buffers;
use crate::world::settle::Task;
use crate::world::timer::{NEVER, Phase};

/// What a position is worked out from comes first, to share cache lines.
#[derive(Debug)]
#[repr(C)]
pub(crate) struct Motion {
    /// Each point of the way, with the distance to it from the first.
    pub path: SmallVec<[(Num, Point); 2]>,
    /// The distance that it had covered at `since`, when it took on `speed`.
    pub covered: Num,
    pub since: Num,
    pub speed: Num,
    pub arrives: Num,
    pub serial: Serial,
    /// Its `Move` step.
    pub step: Pc,
    /// The `self` of its speed, and what else it knows.
    pub mover: ActorIx,
    pub context: Context,
    pub cause: Origin,
}

clone_reusing_buffers! { Motion: serial, path, covered, since, speed, arrives, step, mover, context, cause }

/// Steady movement in a straight line: when and where it begins, and when and where it ends.
pub(crate) type Stretch = [(Num, Point); 2];

impl Default for Motion {
    fn default() -> Self {
        Self {
            serial: 0,
            path: SmallVec::new(),
            covered: Num::ZERO,
            since: Num::ZERO,
            speed: Num::ZERO,
            arrives: NEVER,
            step: 0,
            mover: ActorIx::NOBODY,
            context: Context::default(),
            cause: Origin::default(),
        }
    }
}

impl Motion {
    pub fn formula(&self, lib: &Definitions) -> Formula {
        let Some(&Verb::Move { speed, .. }) = lib.steps[self.step as usize].verb() else {
            unreachable!("a move comes from a `Move`")
        };
        speed
    }

    pub fn lay_path(&mut self, points: impl IntoIterator<Item = Point>) {
        self.path.clear();
        for point in points {
            let distance = self.path.last().map_or(Num::ZERO, |&(before, last)| before + last.distance(point));
            self.path.push((distance, point));
        }
    }

    pub fn length(&self) -> Num {
        self.path.last().map_or(Num::ZERO, |end| end.0)
    }

    /// Whether it has a path, is on it, and does not go backward. One from a save or a packet may not.
    pub fn is_sound(&self) -> bool {
        self.path.len() > 1 && self.speed >= Num::ZERO && (Num::ZERO..=self.length()).contains(&self.covered)
    }

    fn covered_at(&self, time: Num) -> Num {
        if time >= self.arrives {
            self.length()
        } else {
            (self.covered + self.speed * (time - self.since)).min(self.length())
        }
    }

    pub fn time_of(&self, distance: Num) -> Num {
        if self.speed > Num::ZERO { self.since + (distance - self.covered) / self.speed } else { NEVER }
    }

    /// The first point beyond `distance`, or the last.
    fn next_point(&self, distance: Num) -> usize {
        self.path.partition_point(|point| point.0 <= distance).clamp(1, self.path.len() - 1)
    }

    fn position_at(&self, time: Num) -> Point {
        let distance = self.covered_at(time);
        let next = if self.path.len() == 2 { 1 } else { self.next_point(distance) };
        let ((start, from), (end, to)) = (self.path[next - 1], self.path[next]);
        from.between(to, distance - start, end - start)
    }

    /// Visits its stretches from `from` to `until`.
    fn trace(&self, from: Num, until: Num, mut visit: impl FnMut(Stretch)) {
        let from = from.max(self.since);
        let mut start = (from, self.position_at(from));
        for &(distance, corner) in &self.path[self.next_point(self.covered_at(from))..] {
            let end = (self.time_of(distance).max(from), corner);
            if end.0 >= until {
                break;
            }
            visit([std::mem::replace(&mut start, end), end]);
        }
        visit([start, (until, self.position_at(until))]);
    }
}

impl Actor {
    /// The move that decides its position. A host that moves it decides that itself.
    #[inline]
    fn steering(&self) -> Option<&Motion> {
        self.motion.as_deref().filter(|_| !self.host_moved)
    }

    /// The move that a step began here. A proxy's is only a course, with no step and no formula.
    pub fn own_motion(&self) -> Option<&Motion> {
        self.motion.as_deref().filter(|_| !self.sight.is_proxy())
    }

    #[inline]
    pub fn position_at(&self, time: Num) -> Point {
        self.steering().map_or(self.position, |motion| motion.position_at(time))
    }

    /// Since when it has stood where it is; `None` if it is under way.
    pub(super) fn still_since(&self) -> Option<Num> {
        self.steering().map_or(Some(self.placed_at), |motion| (motion.speed == Num::ZERO).then_some(motion.since))
    }

    /// Visits, in order, the stretches that it moves along from about `from` to `until`.
    pub(super) fn trace(&self, from: Num, until: Num, mut visit: impl FnMut(Stretch)) {
        self.more().trail.iter().filter(|stretch| stretch[1].0 > from).for_each(|&stretch| visit(stretch));
        if let Some(motion) = self.steering().filter(|motion| motion.speed > Num::ZERO) {
            motion.trace(from, until, visit);
        }
    }

    pub fn stop_moving(&mut self, now: Num) -> Option<Box<Motion>> {
        self.leave_trail(now);
        (self.position, self.placed_at) = (self.position_at(now), now);
        self.motion.take()
    }

    /// Records the end of its move so far, before that changes, since a projectile may have yet to sweep it.
    fn leave_trail(&mut self, now: Num) {
        let (host_moved, motion, more) = (self.host_moved, self.motion.take(), self.more_mut());
        more.trail.retain(|stretch| stretch[1].0 > now - SWEEP);
        if let Some(motion) =
            motion.as_ref().filter(|motion| !host_moved && motion.speed > Num::ZERO && motion.since < now)
        {
            motion.trace(now - SWEEP, now, |stretch| more.trail.push(stretch));
        }
        self.motion = motion;
    }
}

impl Sim<'_> {
    /// Replaces any move under way. Returns `None` if there is no way to go, or nowhere; otherwise the caller settles
    /// the change.
    pub fn start_move(
        &mut self,
        frame: &Frame<'_>,
        actor: ActorIx,
        to: Point,
        step: Pc,
        graph: Option<GraphIx>,
    ) -> Option<Serial> {
        let (now, cause) = (self.w.time, frame.cause);
        let from = self.w.actors[actor].position_at(now);
        let mut motion = self.w.scratch.motions.take();
        let routed = graph.map(|graph| self.lib.graphs[graph].path(from, to).map_or_else(Vec::new, |path| path.points));
        motion.lay_path(routed.as_deref().unwrap_or(&[from, to]).iter().copied());
        if motion.length() == Num::ZERO || from == to {
            self.w.scratch.motions.give(motion);
            self.end_move(actor, false, cause);
            return None;
        }
        self.halt(actor, false, cause);
        let via = motion.path[1..motion.path.len() - 1].iter().map(|point| point.1).collect();
        let walker = self.w.actors.edit(actor);
        let serial = walker.next_serial();
        (motion.serial, motion.step, motion.mover, motion.cause) = (serial, step, frame.actor, cause);
        motion.context.clear();
        (motion.covered, motion.since, motion.speed, motion.arrives) = (Num::ZERO, now, Num::ZERO, NEVER);
        walker.motion = Some(motion);
        self.capture_for_move(frame, actor);
        let speed = self.follow_speed(actor).map_or(Num::ZERO, |(_, new)| new);
        self.emit(actor, cause, EventKind::MoveStarted { to, via, speed });
        self.touch(actor, Topic::BODY);
        Some(serial)
    }

    fn motion_mut(&mut self, actor: ActorIx) -> Option<&mut Motion> {
        self.w.actors.edit(actor).motion.as_deref_mut()
    }

    /// Gives a move its copy of what `frame` knows, unless its speed is a constant.
    pub fn capture_for_move(&mut self, frame: &Frame<'_>, actor: ActorIx) {
        let lib = self.lib;
        let Some(motion) = self.motion_mut(actor) else { return };
        if lib.constant(motion.formula(lib)).is_none() {
            let mut context = std::mem::take(&mut motion.context);
            // A later copy is made outside the steps that had locals of their own, and keeps those.
            let kept = (frame.locals.is_none() && matches!(frame.home, Home::Effect(_)))
                .then(|| std::mem::take(&mut context.locals));
            self.w.capture(frame, &NO_TAGS, &mut context);
            context.locals = kept.unwrap_or(context.locals);
            self.motion_mut(actor).expect("it was just found").context = context;
        }
    }

    pub fn review_speed(&mut self, actor: ActorIx) {
        if let Some((old, new)) = self.follow_speed(actor) {
            self.plan(Task::ReportSpeed(actor, old, new));
        }
    }

    /// Works a move's speed out afresh. Returns the old and the new, if they differ.
    fn follow_speed(&mut self, actor: ActorIx) -> Option<(Num, Num)> {
        let motion = self.w.actors[actor].own_motion()?;
        let (formula, &Motion { serial, mover, cause, speed: old, .. }) = (motion.formula(self.lib), motion);
        let new = match self.lib.constant(formula) {
            Some(constant) => constant,
            None => {
                let context = std::mem::take(&mut self.motion_mut(actor)?.context);
                let speed = self.live(actor, serial, &Frame::new(mover, Home::Context(&context), cause), formula);
                self.motion_mut(actor)?.context = context;
                speed?
            }
        };
        let (new, now, walker) = (new.number().max(Num::ZERO), self.w.time, self.w.actors.edit(actor));
        if new == old {
            return None;
        }
        walker.leave_trail(now);
        let host_moved = walker.host_moved;
        let motion = self.motion_mut(actor)?;
        (motion.covered, motion.since, motion.speed) = (motion.covered_at(now), now, new);
        if !host_moved {
            motion.arrives = if motion.covered == motion.length() { now } else { motion.time_of(motion.length()) };
            let arrives = motion.arrives;
            self.arm(arrives, Phase::Arrival, actor, 0);
            self.placed(actor);
        }
        Some((old, new))
    }

    /// Ends any move where the actor is. The caller settles the change.
    pub fn halt(&mut self, actor: ActorIx, arrived: bool, by: Origin) {
        if self.w.actors[actor].motion.is_none() {
            return;
        }
        let walker = self.w.actors.edit(actor);
        let (Some(motion), at) = (walker.stop_moving(self.w.time), walker.position) else { return };
        self.forget_faults(actor, motion.serial);
        self.emit(actor, if arrived { motion.cause } else { by }, EventKind::MoveEnded { at, arrived });
        self.w.scratch.motions.give(motion);
        self.placed(actor);
        self.touch(actor, Topic::BODY);
    }

    pub fn end_move(&mut self, actor: ActorIx, arrived: bool, by: Origin) {
        self.halt(actor, arrived, by);
        self.settle(by.into());
    }

    pub fn teleport(&mut self, actor: ActorIx, to: Point, by: Origin) {
        self.halt(actor, false, by);
        if !self.w.actors[actor].host_moved {
            self.put(actor, to);
        }
        self.emit(actor, by, EventKind::Teleported { to });
        self.settle(by.into());
    }

    /// The host says where an actor is. That ends a move, unless it is the host that carries moves out.
    pub fn report_position(&mut self, actor: ActorIx, at: Point, by: Origin) {
        if !self.w.actors[actor].host_moved {
            self.halt(actor, false, by);
        }
        self.put(actor, at);
        self.settle(by.into());
    }

    pub fn report_radius(&mut self, actor: ActorIx, radius: Num) {
        self.w.actors.edit(actor).radius = radius;
        self.placed(actor);
    }

    fn put(&mut self, actor: ActorIx, at: Point) {
        let body = self.w.actors.edit(actor);
        (body.position, body.placed_at) = (at, self.w.time);
        self.placed(actor);
    }

    /// An actor has come, gone, jumped or changed its course.
    pub fn placed(&mut self, actor: ActorIx) {
        self.w.space.unsettle(actor);
        self.w.space.drop_if_neglected(self.w.actors.len());
        if self.w.projectiles > 0 {
            self.replan_flights_for(actor);
        }
    }

    pub fn guide(&mut self, actor: ActorIx, graph: GraphIx, to: Point, tag: TagIx, by: Origin) {
        let path = self.lib.graphs[graph].path(self.w.actors[actor].position_at(self.w.time), to);
        self.count_cue(actor, tag);
        self.emit(
            actor,
            by,
            EventKind::Guide { tag: self.lib.id(tag), path: path.map(|path| path.points.into()).unwrap_or_default() },
        );
    }
}
