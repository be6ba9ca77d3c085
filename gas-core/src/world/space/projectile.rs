//! A projectile's life: its launch, its hits and its end.

use super::flight::Flight;
use crate::formula::Value;
use crate::geometry::Point;
use crate::handle::ActorId;
use crate::id::ActorIx;
use crate::library::{Launch, Pc, Verb};
use crate::num::Num;
use crate::world::actor::{Actor, Serial};
use crate::world::event::{EventKind, Fault, FormulaId, Limit, ProjectileId, Via};
use crate::world::frame::{Context, Frame, Home};
use crate::world::origin::Origin;
use crate::world::reuse::clone_reusing_buffers;
use crate::world::timer::{NEVER, Phase};
use crate::world::{Sim, State};

/// A [`ProjectileId`], by number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ProjectileIx {
    pub launcher: ActorIx,
    pub serial: Serial,
}

/// It is kept by its launcher, who is remembered for as long as it flies.
#[derive(Debug, Default)]
pub(crate) struct Projectile {
    pub serial: Serial,
    /// The input that launched it, and how many its launcher had made for that.
    pub birthmark: Option<(u32, u32)>,
    /// Its `Launch` step.
    pub step: Pc,
    pub cause: Origin,
    pub context: Context,
    pub flight: Flight,
    /// Those that it has met, whether or not it hit them, in order.
    pub met: Vec<ActorIx>,
    pub hits: u32,
    pub hits_left: u32,
    pub due: Num,
}

clone_reusing_buffers! { Projectile: serial, birthmark, step, cause, context, flight, met, hits, hits_left, due }

impl ProjectileId {
    pub(crate) fn new(launcher: ActorId, serial: Serial, birthmark: Option<(u32, u32)>) -> Self {
        let (input, ordinal) = birthmark.map_or((0, serial), |(input, ordinal)| (input, ordinal.into()));
        Self { launcher, input, ordinal }
    }
}

impl Projectile {
    pub fn id(&self, launcher: ActorId) -> ProjectileId {
        ProjectileId::new(launcher, self.serial, self.birthmark)
    }

    /// Each actor that it refers to.
    pub fn actors(&self) -> impl Iterator<Item = ActorIx> {
        self.context.actors().chain(self.flight.quarry).chain([self.cause.source])
    }

    pub fn position_at(&self, time: Num) -> Point {
        self.flight.position_at(time)
    }
}

impl Actor {
    fn projectile_place(&self, serial: Serial) -> Result<usize, usize> {
        self.more().projectiles.binary_search_by_key(&serial, |projectile| projectile.serial)
    }

    pub fn projectile(&self, serial: Serial) -> Option<&Projectile> {
        self.projectile_place(serial).ok().map(|at| &*self.more().projectiles[at])
    }

    pub(super) fn projectile_mut(&mut self, serial: Serial) -> Option<&mut Projectile> {
        self.projectile_place(serial).ok().map(|at| &mut *self.more_mut().projectiles[at])
    }
}

impl State {
    /// Mends the caches for the projectiles of an actor that has been taken in, once their quarries have too.
    pub fn file_projectiles(&mut self, launcher: ActorIx) {
        for at in 0..self.actors[launcher].more().projectiles.len() {
            let projectile = &self.actors[launcher].more().projectiles[at];
            self.projectiles += 1;
            self.space.cover_flight(launcher, projectile);
            if let (Some(quarry), serial) = (projectile.flight.quarry, projectile.serial) {
                self.actors.edit(quarry).more_mut().chasers.push_back((launcher, serial));
            }
        }
    }
}

impl<'a> Sim<'a> {
    #[inline(never)]
    pub fn launch(&mut self, frame: &Frame<'_>, step: Pc, launch: &Launch) {
        let (launcher, now) = (frame.actor, self.w.time);
        let from = self.point(frame, launch.from);
        let quarry = launch.homing.then(|| self.scalar(frame, launch.to).actor());
        let to = match quarry.map(|quarry| &self.w.actors[quarry]) {
            Some(quarry) if quarry.exists() => quarry.position_at(now),
            Some(_) => return,
            None => self.point(frame, launch.to),
        };
        let speed = self.number(frame, launch.speed);
        if speed <= Num::ZERO {
            return self.fault(launcher, frame.cause, Fault::Speed(FormulaId(launch.speed.site)));
        }
        if self.w.projectiles >= self.w.limits.projectiles {
            return self.fault(launcher, frame.cause, Fault::Limit(Limit::Projectiles));
        }
        let (range, radius) = (self.maybe_number(frame, launch.range), self.maybe_number(frame, launch.radius));
        let pierce = self.maybe_number(frame, launch.pierce).map_or(0, Num::count);
        let mut projectile = self.w.scratch.projectiles.take();
        self.w.capture(frame, &self.tags_of(frame), &mut projectile.context);
        projectile.flight = Flight::new(from, to, quarry, speed, range, radius.unwrap_or_default(), now);
        projectile.met.clear();
        let id = ProjectileIx { launcher, serial: self.w.actors.edit(launcher).next_serial() };
        (projectile.serial, projectile.step, projectile.cause) = (id.serial, step, frame.cause.by(Via::Projectile));
        (projectile.hits, projectile.hits_left) = (0, pierce.saturating_add(1));
        projectile.birthmark = self.w.count_made(launcher);
        self.w.projectiles += 1;
        self.emit(
            launcher,
            frame.cause,
            EventKind::Launched {
                projectile: projectile.id(self.w.id(launcher)),
                cue: launch.cue.map(|it| self.lib.id(it)),
                from,
                toward: to,
                target: quarry.map(|it| self.w.id(it)),
            },
        );
        let due = match quarry {
            Some(quarry) => {
                self.w.actors.edit(quarry).more_mut().chasers.push_back((launcher, id.serial));
                projectile.flight.aim_at(&self.w.actors[quarry], now)
            }
            // Whoever it touches already is hit after this step, in the same instant.
            None => now,
        };
        self.send_on(launcher, projectile, due);
    }

    fn send_on(&mut self, launcher: ActorIx, mut projectile: Box<Projectile>, due: Num) {
        let (serial, owner) = (projectile.serial, self.w.actors.edit(launcher));
        projectile.due = due;
        let at = owner.projectile_place(serial).unwrap_or_else(|at| at);
        owner.more_mut().projectiles.insert(at, projectile);
        self.arm(due, Phase::Projectile, launcher, serial);
    }

    fn launch_of(&self, projectile: &Projectile) -> &'a Launch {
        let Some(Verb::Launch(launch)) = self.lib.steps[projectile.step as usize].verb() else {
            unreachable!("a projectile comes from a launch")
        };
        launch
    }

    /// Brings a projectile up to now, with its hits.
    pub fn fly(&mut self, launcher: ActorIx, serial: Serial) {
        let owner = self.w.actors.edit(launcher);
        let taken = owner.projectile_place(serial).ok().and_then(|at| owner.more_mut().projectiles.remove(at));
        let Some(mut projectile) = taken else { return };
        let (id, now) = (ProjectileIx { launcher, serial }, self.w.time);
        let (mut at, mut due) = (None, NEVER);
        while due == NEVER && projectile.hits_left > 0 && !self.w.scratch.chain.cut {
            let mut contacts = self.w.scratch.take_list();
            let next = self.find_contacts(id, &mut projectile, &mut contacts);
            for &(distance, actor) in &contacts {
                if projectile.hits_left > 0 {
                    let impact = projectile.flight.point_at(distance);
                    projectile = self.meet(id, projectile, actor, impact);
                    at = Some(impact).filter(|_| projectile.hits_left == 0);
                }
            }
            // A hit can change who stands where, so look again after any.
            let settled = contacts.is_empty();
            self.w.scratch.give_list(contacts);
            match next {
                Some(next) if settled => due = next,
                None => break,
                Some(_) => {}
            }
        }
        if due == NEVER {
            let at = at.unwrap_or_else(|| projectile.position_at(now));
            self.end_projectile(id, projectile, at);
        } else {
            self.send_on(launcher, projectile, due);
        }
    }

    /// Does `work` in a frame of the projectile's own variables, with `it` and `impact` set.
    fn landing(
        &mut self,
        launcher: ActorIx,
        mut projectile: Box<Projectile>,
        (it, impact): (Value, Point),
        work: impl FnOnce(&mut Self, &Frame<'_>, usize),
    ) -> Box<Projectile> {
        let (index, depth) = (self.launch_of(&projectile).index, self.w.scratch.landing.len());
        for (slot, value) in (index..).zip([Num::from_count(projectile.hits).into(), it, impact.into()]) {
            projectile.context.locals.set(slot, value);
        }
        let frame = Frame::new(launcher, Home::Projectile(depth), projectile.cause);
        self.w.scratch.landing.push(projectile);
        let outer = self.w.trace.at;
        work(self, &frame, depth);
        self.w.trace.at = outer;
        self.w.scratch.landing.pop().expect("it was pushed above")
    }

    fn meet(
        &mut self,
        id: ProjectileIx,
        mut projectile: Box<Projectile>,
        target: ActorIx,
        at: Point,
    ) -> Box<Projectile> {
        let launch = self.launch_of(&projectile);
        let public = projectile.id(self.w.id(id.launcher));
        projectile.met.insert(projectile.met.partition_point(|&other| other < target), target);
        self.landing(id.launcher, projectile, (target.into(), at), |sim, frame, depth| {
            if sim.w.actors[target].exists() && sim.holds(frame, launch.filter) {
                let projectile = &mut sim.w.scratch.landing[depth];
                (projectile.hits, projectile.hits_left) = (projectile.hits + 1, projectile.hits_left - 1);
                sim.emit(
                    id.launcher,
                    frame.cause,
                    EventKind::ProjectileHit { projectile: public, target: sim.w.id(target), at },
                );
                sim.execute_steps(frame, launch.on_hit);
            }
        })
    }

    fn end_projectile(&mut self, id: ProjectileIx, mut projectile: Box<Projectile>, at: Point) {
        self.w.projectiles -= 1;
        self.w.space.projectiles.remove(id);
        if let Some(quarry) = projectile.flight.quarry {
            let chasers = &mut self.w.actors.edit(quarry).more_mut().chasers;
            chasers.iter().position(|&chaser| chaser == (id.launcher, id.serial)).map(|at| chasers.remove(at));
        }
        let missed = projectile.hits == 0;
        self.emit(
            id.launcher,
            projectile.cause,
            EventKind::ProjectileEnded { projectile: projectile.id(self.w.id(id.launcher)), at, missed },
        );
        let launch = self.launch_of(&projectile);
        projectile = self.landing(id.launcher, projectile, (Value::Nothing, at), |sim, frame, _| {
            sim.execute_steps(frame, launch.on_miss.filter(|_| missed));
            sim.execute_steps(frame, launch.on_end);
        });
        self.w.scratch.projectiles.give(projectile);
    }
}
