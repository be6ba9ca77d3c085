//! gas's side of each workload.

use std::hint::black_box;

use gas_workloads::{ACTORS, Buff, Hit, Tag, Tick};

use crate::timing::Work;

impl Work for Hit {
    fn lap(&mut self) {
        (0..ACTORS).for_each(|_| self.once());
    }

    fn values(&mut self) -> Vec<i64> {
        self.check();
        Hit::values(self)
    }
}

impl Work for Buff {
    fn lap(&mut self) {
        (0..ACTORS).for_each(|_| self.once());
    }

    fn values(&mut self) -> Vec<i64> {
        Buff::values(self)
    }
}

impl Work for Tick {
    fn lap(&mut self) {
        (0..60).for_each(|_| black_box(&mut *self).once());
    }

    fn values(&mut self) -> Vec<i64> {
        self.check();
        Tick::values(self)
    }
}

impl Work for Tag {
    fn lap(&mut self) {
        black_box(self.answers().filter(|&has| has).count());
    }

    fn values(&mut self) -> Vec<i64> {
        self.answers().map(i64::from).collect()
    }
}
