//! Restoring moves and projectiles.

use super::{Restorer, saved};
use crate::geometry::{Direction, FARTHEST};
use crate::library::{Pc, Program, Verb};
use crate::num::Num;
use crate::world::actor::{Actor, Faulty};
use crate::world::event::{EventKind, ProjectileId};
use crate::world::frame::Context;
use crate::world::image::Remedy;
use crate::world::image::adapt::Chore;
use crate::world::image::repair::UNDEFINED;
use crate::world::space::{Flight, Motion, Projectile};
use crate::world::timer::{LATEST, NEVER};

const LEFT_BEHIND: Remedy = Remedy::Dropped("it belongs to the world that the actor has left");

impl<'r> Restorer<'r> {
    pub(super) fn space(&mut self, image: &saved::Actor, actor: &mut Actor) {
        for &[(from, start), (until, end)] in &image.trail {
            self.require_past(&[from, until]);
            actor.more_mut().trail.push([(from, self.point(start)), (until, self.point(end))]);
        }
        image.motion.iter().for_each(|motion| self.motion(motion, actor));
        // They outlive their launcher.
        self.departed = false;
        image.projectiles.iter().for_each(|projectile| self.projectile(projectile, actor));
    }

    fn require_past(&mut self, times: &[Num]) {
        let ordered = [&Num::ZERO].into_iter().chain(times).chain([&self.image.world.time]).is_sorted();
        self.require(ordered, "the times of a move or a flight are out of order");
    }

    /// The step that began a move or a projectile, if that can go on. If not, it is reported as this `kind`.
    fn origin(
        &mut self,
        kind: &'static str,
        owner: &saved::Program,
        step: u32,
        fits: fn(&Verb) -> bool,
    ) -> Option<(&'r Program, Pc)> {
        let program = self.unchanged(owner).filter(|_| self.journey.is_none());
        let found = program.and_then(|it| Some((it, self.stop(it, step, |step| step.verb().is_some_and(fits))?)));
        if found.is_none() {
            let changed = self.lib.program(owner.0, &owner.1).map_or(UNDEFINED, |_| Remedy::Cancelled);
            self.report(kind, &owner.1, if self.journey.is_some() { LEFT_BEHIND } else { changed });
        }
        found
    }

    fn motion(&mut self, saved: &saved::Motion, actor: &mut Actor) {
        let saved::Motion { serial, covered, since, speed, .. } = *saved;
        let arrives = saved.arrives.unwrap_or(NEVER);
        let mut motion = Motion { serial, covered, since, speed, arrives, ..Motion::default() };
        motion.lay_path(saved.path.iter().map(|&point| self.point(point)));
        self.due(saved.arrives);
        self.require_past(&[since]);
        self.require(motion.is_sound(), "a move is off its path");
        if self.flaw.is_some() {
            return;
        }
        let origin = self.origin("move of", &saved.program, saved.step, |verb| matches!(verb, Verb::Move { .. }));
        if let Some((program, step)) = origin {
            (motion.step, motion.mover, motion.cause) = (step, self.id(saved.mover), self.cause(&saved.cause));
            motion.context = saved.context.as_ref().map_or_else(Context::default, |it| self.context(program, it).0);
            motion.context.withheld = self.is_sighting && saved.context.is_none();
            let fault = (serial, Faulty::Formula(motion.formula(self.lib).site));
            actor.more_mut().faulting.extend(saved.faulting.then_some(fault));
        }
        actor.motion = Some(Box::new(motion));
        if origin.is_none() {
            actor.stop_moving(self.image.world.time);
            if self.journey.is_none() {
                self.plan(Chore::Tell(EventKind::MoveEnded { at: actor.position, arrived: false }));
            }
        }
    }

    fn flight(&mut self, saved: &saved::Flight) -> Flight {
        let saved::Flight { quarry, origin, goal, length, began, speed, radius, range, ends, looked_at } = *saved;
        let (origin, goal) = (self.point(origin), self.point(goal));
        self.require_past(&[began, looked_at]);
        let sound =
            speed > Num::ZERO && length.min(range).min(radius) >= Num::ZERO && radius <= FARTHEST && ends <= LATEST;
        self.require(sound, "a projectile's flight is out of range");
        let (quarry, direction) = (quarry.map(|quarry| self.id(quarry)), Direction::between(origin, goal));
        Flight { quarry, origin, goal, direction, length, began, speed, radius, range, ends, looked_at }
    }

    fn projectile(&mut self, saved: &saved::Projectile, launcher: &mut Actor) {
        let saved::Projectile { serial, birthmark, hits, hits_left, .. } = *saved;
        let (flight, due) = (self.flight(&saved.flight), self.due(Some(saved.due)));
        self.require(hits_left > 0 && hits.checked_add(hits_left).is_some(), "a projectile's hits are out of range");
        match self.origin("projectile of", &saved.program, saved.step, |verb| matches!(verb, Verb::Launch(_))) {
            Some((program, step)) => {
                let (context, cause) = (self.context(program, &saved.context).0, self.cause(&saved.cause));
                let met = self.sorted_ids(&saved.met);
                let projectile =
                    Projectile { serial, birthmark, step, cause, context, flight, met, hits, hits_left, due };
                launcher.more_mut().projectiles.push_back(Box::new(projectile));
            }
            None if self.journey.is_none() => {
                let (projectile, at) =
                    (ProjectileId::new(self.holder, serial, birthmark), flight.position_at(self.image.world.time));
                self.plan(Chore::Tell(EventKind::ProjectileEnded { projectile, at, missed: hits == 0 }));
            }
            None => {}
        }
    }
}
