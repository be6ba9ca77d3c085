//! Where an actor has lately been. A client draws proxies from it, and a server checks range by it.

use std::collections::VecDeque;

use gas_core::net::Course;
use gas_core::{Num, Point};

use crate::clock::millis;

/// A position that the host reports is reached over at most this long.
const GLIDE: Num = millis(100);

/// Oldest first.
#[derive(Debug, Default)]
pub(crate) struct Track(VecDeque<Course>);

impl Track {
    /// Nobody will ask about a time before `horizon`.
    pub fn add(&mut self, course: Course, horizon: Num) {
        while self.0.pop_back_if(|last| last.since() >= course.since()).is_some() {}
        self.0.push_back(course);
        while self.0.get(1).is_some_and(|second| second.since() <= horizon) {
            self.0.pop_front();
        }
    }

    pub fn at(&self, time: Num) -> Option<Point> {
        let begun = self.0.partition_point(|course| course.since() <= time).max(1);
        let course = self.0.get(begun - 1)?;
        Some(self.0.get(begun).map_or_else(|| course.at(time), |next| course.before(next, GLIDE, time)))
    }
}
