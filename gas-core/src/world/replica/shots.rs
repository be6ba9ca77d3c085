//! The projectiles of proxies. Each is sent once and flown here, for show alone.

use serde::{Deserialize, Serialize};

use super::{Replica, numbered};
use crate::geometry::Point;
use crate::handle::ActorId;
use crate::id::{ActorIx, Id, TagIx};
use crate::library::{Definitions, Verb};
use crate::num::Num;
use crate::world::World;
use crate::world::actor::Serial;
use crate::world::event::ProjectileId;
use crate::world::space::Projectile;

/// A projectile's flight from some moment on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Shot {
    pub serial: Serial,
    birthmark: Option<(u32, u32)>,
    cue: Option<u32>,
    pub quarry: Option<ActorIx>,
    pub from: Point,
    pub goal: Point,
    since: Num,
    speed: Num,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Flying {
    pub id: ProjectileId,
    pub shot: Shot,
    pub at: Point,
}

impl Shot {
    pub fn of(lib: &Definitions, projectile: &Projectile) -> Self {
        let (&Projectile { serial, birthmark, ref flight, .. }, step) =
            (projectile, &lib.steps[projectile.step as usize]);
        let cue = if let Some(Verb::Launch(launch)) = step.verb() { launch.cue } else { None };
        Self {
            serial,
            birthmark,
            cue: cue.map(|cue| cue.index() as u32),
            quarry: flight.quarry,
            from: flight.origin,
            goal: if flight.quarry.is_some() { flight.goal } else { flight.point_at(flight.length) },
            since: flight.began,
            speed: flight.speed,
        }
    }

    pub fn cue(&self, lib: &Definitions) -> Option<TagIx> {
        numbered(lib, self.cue?)
    }

    pub fn launched_by(self, launcher: ActorId) -> Flying {
        let shot = Self { from: self.from.clamped(), goal: self.goal.clamped(), ..self };
        Flying { id: ProjectileId::new(launcher, self.serial, self.birthmark), shot, at: shot.from }
    }
}

impl Replica {
    pub fn position_of(&self, id: ProjectileId) -> Option<Point> {
        self.shots.get(&id.launcher.birth)?.iter().find(|flying| flying.id == id).map(|flying| flying.at)
    }
}

#[doc(hidden)]
impl World {
    /// Brings the projectiles of proxies up to `time`. `seen` says where the actor with a birth number is drawn.
    pub fn fly_shots(&mut self, time: Num, seen: impl Fn(&Self, u32) -> Option<Point>) {
        let mut shots = std::mem::take(&mut self.state.replica_mut().shots);
        for Flying { shot, at, .. } in shots.values_mut().flatten().filter(|flying| flying.shot.since < time) {
            shot.goal = shot.quarry.and_then(|quarry| seen(self, quarry.0)).unwrap_or(shot.goal);
            let flown = (shot.speed * (time - shot.since)).max(Num::ZERO);
            *at = shot.from.between(shot.goal, flown, shot.from.distance(shot.goal));
            if shot.quarry.is_some() {
                (shot.from, shot.since) = (*at, time);
            }
        }
        self.state.replica_mut().shots = shots;
    }
}
