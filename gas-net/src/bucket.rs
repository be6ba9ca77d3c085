//! An allowance that fills at a steady rate.

use gas_core::Num;

#[derive(Clone, Debug)]
pub(crate) struct Bucket {
    level: Num,
    capacity: Num,
    per_second: Num,
    filled_at: Num,
}

pub(crate) fn count(count: impl TryInto<i32>) -> Num {
    count.try_into().unwrap_or(i32::MAX).into()
}

impl Bucket {
    pub fn full(now: Num, per_second: u32, capacity: u32) -> Self {
        Self { level: count(capacity), capacity: count(capacity), per_second: count(per_second), filled_at: now }
    }

    /// It is 0 while in debt.
    pub fn level(&mut self, now: Num) -> usize {
        self.level = (self.level + self.per_second * (now - self.filled_at)).min(self.capacity);
        self.filled_at = now;
        usize::try_from(self.level.floor_to_int()).unwrap_or(0)
    }

    /// Goes into debt if need be.
    pub fn spend(&mut self, amount: usize) {
        self.level -= count(amount);
    }

    pub fn take_one(&mut self, now: Num) -> bool {
        let has_one = self.level(now) > 0;
        self.spend(usize::from(has_one));
        has_one
    }
}
