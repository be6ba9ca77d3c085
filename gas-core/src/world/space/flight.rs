//! Where a projectile is, whom it has come to touch, and when it must next be looked at.
//!
//! Contact with somebody still is worked out ahead, to the instant. Contact with somebody moving is found by sweeping
//! back over the time since the last look.

use smallvec::SmallVec;

use super::index::LOOK_AHEAD;
use super::{Found, Projectile, ProjectileIx, SWEEP, SpaceIndex};
use crate::geometry::{Bounds, Direction, FARTHEST, Point, first_contact, passage};
use crate::id::ActorIx;
use crate::num::Num;
use crate::world::Sim;
use crate::world::actor::Actor;
use crate::world::timer::{LATEST, NEVER, Phase};

/// How long one that homes flies, if it has no range.
const LONGEST_CHASE: Num = Num::from_millionths(60_000_000);

/// A straight stretch. One that homes begins another whenever its quarry has moved.
#[derive(Clone, Debug, Default)]
pub(crate) struct Flight {
    pub quarry: Option<ActorIx>,
    pub origin: Point,
    /// What it flies toward.
    pub goal: Point,
    pub direction: Option<Direction>,
    pub length: Num,
    pub began: Num,
    pub speed: Num,
    pub radius: Num,
    /// The range that it has left at `origin`, and when that is spent.
    pub range: Num,
    pub ends: Num,
    pub looked_at: Num,
}

impl Flight {
    pub fn new(
        from: Point,
        to: Point,
        quarry: Option<ActorIx>,
        speed: Num,
        range: Option<Num>,
        radius: Num,
        now: Num,
    ) -> Self {
        let direction = Direction::between(from, to);
        let range = range.map(|range| range.clamp(Num::ZERO, FARTHEST));
        let length = range.filter(|_| quarry.is_none() && direction.is_some()).unwrap_or_else(|| from.distance(to));
        let ends =
            now + if quarry.is_some() { range.map_or(LONGEST_CHASE, |range| range / speed) } else { length / speed };
        let range = if quarry.is_some() { range.unwrap_or(speed * LONGEST_CHASE) } else { length };
        let radius = radius.clamp(Num::ZERO, FARTHEST);
        Self {
            quarry,
            origin: from,
            goal: to,
            direction,
            length,
            began: now,
            speed,
            radius,
            range,
            ends: ends.min(LATEST),
            looked_at: now,
        }
    }

    fn distance_at(&self, time: Num) -> Num {
        let reach = if time >= self.ends { self.range } else { (self.speed * (time - self.began)).min(self.range) };
        reach.min(self.length)
    }

    /// A flight too short for the clock to show is still flown from its start.
    fn flown_before(&self, time: Num) -> Num {
        if time == self.began { Num::ZERO } else { self.distance_at(time) }
    }

    pub fn point_at(&self, distance: Num) -> Point {
        self.direction.map_or(self.origin, |direction| direction.step(self.origin, distance).clamped())
    }

    pub fn position_at(&self, time: Num) -> Point {
        self.point_at(self.distance_at(time))
    }

    fn bounds(&self, from: Num, until: Num) -> Bounds {
        // A contact's time is rounded, so at speed it may lie a microsecond's flight beyond.
        let until = until + Num::from_millionths(1);
        Bounds::of(self.point_at(self.flown_before(from))).including(self.position_at(until)).grown(self.radius)
    }

    fn head_for(&mut self, goal: Point) {
        (self.goal, self.direction, self.length) =
            (goal, Direction::between(self.origin, goal), self.origin.distance(goal));
    }

    /// How far along the stretch it touches a quarry at its goal. A despawned one has to be reached.
    fn distance_to(&self, quarry: &Actor) -> Num {
        (self.length - if quarry.exists() { quarry.radius + self.radius } else { Num::ZERO }).max(Num::ZERO)
    }

    /// When that is, if its range allows.
    fn arrival(&self, quarry: &Actor) -> Num {
        let distance = self.distance_to(quarry);
        if distance <= self.range { self.began + distance / self.speed } else { NEVER }
    }

    /// Turns toward where the quarry is. Returns when to look next.
    pub fn aim_at(&mut self, quarry: &Actor, now: Num) -> Num {
        let (goal, still) = (quarry.position_at(now), quarry.still_since().is_some());
        if goal != self.goal || !still {
            let flown = self.flown_before(now);
            (self.origin, self.began, self.range) = (self.point_at(flown), now, self.range - flown);
            self.head_for(goal);
        }
        self.looked_at = now;
        let arrives = self.arrival(quarry).max(now);
        self.ends.min(if still || arrives == now { arrives } else { now.next_multiple(SWEEP) })
    }

    /// How far along the stretch it has reached its quarry, if it has.
    fn catch(&mut self, quarry: &Actor, now: Num) -> Option<Num> {
        if let Some(distance) = self.contact_with_moving(quarry, now).filter(|_| quarry.exists()) {
            return Some(distance);
        }
        // It has been turning after a moving quarry all the while, so it has headed for where that has got to.
        let mut got_to = None;
        quarry.trace(self.looked_at, now, |[_, end]| got_to = Some(end.1));
        match got_to.filter(|_| self.began == self.looked_at) {
            Some(place) => self.head_for(place),
            None if quarry.position_at(now) != self.goal => return None,
            None => {}
        }
        (self.arrival(quarry) <= now).then(|| self.distance_to(quarry))
    }

    /// How far along, and when, it first touches somebody who stays where they stand.
    fn contact_with_still(&self, actor: &Actor, now: Num) -> Option<(Num, Num)> {
        let from = actor.still_since()?.max(self.looked_at);
        let (center, reach) = (actor.position_at(now), actor.radius + self.radius);
        let Some(direction) = self.direction else {
            return self.origin.within(center, reach).then_some((Num::ZERO, from));
        };
        let (enters, leaves) = passage(self.origin, direction, center, reach)?;
        let flown = self.flown_before(from);
        match enters {
            _ if leaves < flown || enters > self.length => None,
            _ if enters <= flown => Some((flown, from)),
            _ => Some((enters, self.began + enters / self.speed)),
        }
    }

    /// How far along it first touched somebody who has moved since the last look.
    fn contact_with_moving(&self, actor: &Actor, now: Num) -> Option<Num> {
        let mut found = None;
        actor.trace(self.looked_at, now, |[(before, start), (time, point)]| {
            if found.is_none() {
                let from = self.looked_at.max(before);
                let theirs = [start.between(point, from - before, time - before), point];
                let flown = self.flown_before(from);
                let (ours, length) = ([self.point_at(flown), self.position_at(time)], self.distance_at(time) - flown);
                found = first_contact(ours, theirs, actor.radius + self.radius, length).map(|along| flown + along);
            }
        });
        found
    }
}

impl SpaceIndex {
    /// Files a projectile that flies straight, from its last look to its next.
    pub fn cover_flight(&mut self, launcher: ActorIx, Projectile { flight, serial, .. }: &Projectile) {
        if flight.quarry.is_none() {
            let (id, next) = (ProjectileIx { launcher, serial: *serial }, flight.looked_at.next_multiple(SWEEP));
            self.projectiles.cover(id, &flight.bounds(flight.looked_at, next), || {
                flight.bounds(flight.looked_at, next + LOOK_AHEAD)
            });
        }
    }
}

impl Projectile {
    fn may_meet(&self, launcher: ActorIx, actor: &Actor) -> bool {
        actor.id != launcher && actor.exists() && self.met.binary_search(&actor.id).is_err()
    }
}

impl Sim<'_> {
    /// Lists whom a projectile has come to touch, each with how far along, nearest first. Returns when to look next,
    /// or `None` if its flight is over.
    pub(super) fn find_contacts(
        &mut self,
        id: ProjectileIx,
        projectile: &mut Projectile,
        contacts: &mut Found,
    ) -> Option<Num> {
        let (now, flight) = (self.w.time, &mut projectile.flight);
        if let Some(quarry) = flight.quarry {
            let actor = &self.w.actors[quarry];
            let caught = flight.catch(actor, now);
            contacts.extend(caught.filter(|_| actor.exists()).map(|distance| (distance, quarry)));
            if caught.is_some() && !actor.exists() {
                (flight.origin, flight.direction) = (flight.goal, None);
            }
            return (caught.is_none() && now < flight.ends).then(|| flight.aim_at(actor, now));
        }
        let mut next = now.next_multiple(SWEEP).min(flight.ends);
        let bounds = flight.bounds(flight.looked_at, next);
        let (nearby, flight) = (self.nearby(&bounds), &projectile.flight);
        for actor in
            nearby.iter().map(|entry| &self.w.actors[entry.1]).filter(|actor| projectile.may_meet(id.launcher, actor))
        {
            let still = flight.contact_with_still(actor, now);
            let touched = still.filter(|&(_, time)| time <= now).map(|(distance, _)| distance);
            match flight.contact_with_moving(actor, now).or(touched) {
                Some(distance) => contacts.push((distance, actor.id)),
                None => next = still.map_or(next, |(_, time)| next.min(time)),
            }
        }
        self.w.scratch.give_list(nearby);
        contacts.sort_unstable();
        projectile.flight.looked_at = now;
        self.w.space.cover_flight(id.launcher, projectile);
        (now < projectile.flight.ends).then_some(next)
    }

    /// Brings forward the next look of each projectile that an actor's new place or course concerns.
    pub(super) fn replan_flights_for(&mut self, id: ActorIx) {
        let (now, actor) = (self.w.time, &self.w.actors[id]);
        let mut plans = SmallVec::<[(ProjectileIx, Num); 4]>::new();
        plans.extend(actor.more().chasers.iter().map(|&(launcher, serial)| (ProjectileIx { launcher, serial }, now)));
        if actor.still_since().is_some() {
            self.w.space.projectiles.search(&Bounds::of(actor.position_at(now)).grown(actor.radius), |near| {
                let projectile = self.w.actors[near.launcher].projectile(near.serial);
                if let Some(projectile) = projectile.filter(|projectile| projectile.may_meet(near.launcher, actor))
                    && let Some((_, time)) = projectile.flight.contact_with_still(actor, now)
                    && time < projectile.due
                {
                    plans.push((near, time.max(now)));
                }
            });
        }
        for (ProjectileIx { launcher, serial }, due) in plans {
            let Some(projectile) = self.w.actors.edit(launcher).projectile_mut(serial) else { continue };
            if std::mem::replace(&mut projectile.due, due) != due {
                self.arm(due, Phase::Projectile, launcher, serial);
            }
        }
    }
}
