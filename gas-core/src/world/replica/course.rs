//! Where an actor is going, with nothing of why.

use serde::{Deserialize, Serialize};

use crate::geometry::Point;
use crate::handle::ActorId;
use crate::num::Num;
use crate::world::World;
use crate::world::actor::Actor;
use crate::world::space::Motion;

/// An actor's position as a function of time, from some moment on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Course {
    since: Num,
    from: Point,
    gait: Gait,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Gait {
    Still,
    /// The host says where it is. A move may have been asked of it.
    Reported {
        moving: bool,
    },
    Along {
        way: Vec<Point>,
        covered: Num,
        speed: Num,
    },
}

impl Course {
    pub(super) fn of(actor: &Actor) -> Self {
        let placed = |gait| Self { since: actor.placed_at, from: actor.position, gait };
        match actor.motion.as_deref() {
            motion if actor.host_moved => placed(Gait::Reported { moving: motion.is_some() }),
            None => placed(Gait::Still),
            Some(&Motion { ref path, since, covered, speed, .. }) => {
                let way = path[1..].iter().map(|point| point.1).collect();
                Self { since, from: path[0].1, gait: Gait::Along { way, covered, speed } }
            }
        }
    }

    /// Returns whether an actor could have had this course by `now`.
    pub(super) fn put_on(&self, proxy: &mut Actor, now: Num) -> bool {
        (proxy.position, proxy.placed_at) = (self.from, self.since);
        let (way, covered, speed) = match self.gait {
            Gait::Along { ref way, covered, speed } => (&way[..], covered, speed),
            _ => (std::slice::from_ref(&self.from), Num::ZERO, Num::ZERO),
        };
        let points = || [self.from].into_iter().chain(way.iter().copied());
        if points().any(|point| point != point.clamped()) {
            return false;
        }
        let mut motion = Motion { since: self.since, covered, speed, ..Motion::default() };
        motion.lay_path(points());
        let sound = motion.is_sound() && (Num::ZERO..=now).contains(&self.since);
        if matches!(self.gait, Gait::Along { .. } | Gait::Reported { moving: true }) {
            motion.arrives = motion.time_of(motion.length());
            proxy.motion = Some(Box::new(motion));
        }
        sound
    }

    /// When it begins.
    pub fn since(&self) -> Num {
        self.since
    }

    /// Before it begins, this is where it does.
    pub fn at(&self, time: Num) -> Point {
        let Gait::Along { ref way, covered, speed } = self.gait else { return self.from };
        let (mut from, mut left) = (self.from, covered + speed * (time - self.since).max(Num::ZERO));
        for &to in way {
            let leg = from.distance(to);
            if left < leg {
                return from.between(to, left, leg);
            }
            (from, left) = (to, left - leg);
        }
        from
    }

    /// As [`Course::at`], but a position that the host reports glides to the `next` over at most `glide` seconds.
    pub fn before(&self, next: &Self, glide: Num, time: Num) -> Point {
        let start = self.since.max(next.since - glide);
        match self.gait {
            Gait::Reported { .. } if time > start => self.from.between(next.from, time - start, next.since - start),
            _ => self.at(time),
        }
    }
}

#[doc(hidden)]
impl World {
    pub fn course(&self, actor: ActorId) -> Option<Course> {
        Some(Course::of(&self.state.actors[self.state.present(actor).ok()?]))
    }
}
