//! Numbers, places and words as the page is given them.

use gas_core::{Num, Point};
use indexmap::IndexSet;
use serde::{Serialize, Serializer};

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Number(pub Num);

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.floor_to_int() {
            whole if self.0.millionths() % 1_000_000 == 0 => serializer.serialize_i64(whole),
            _ => serializer.serialize_f64(self.0.to_f64()),
        }
    }
}

pub type Place = [Number; 3];

pub fn place(Point { x, y, z }: Point) -> Place {
    [x, y, z].map(Number)
}

/// Texts that repeat, each kept once and known by its place.
#[derive(Default)]
pub struct Words(IndexSet<String>);

impl Words {
    pub fn number(&mut self, text: &str) -> usize {
        self.0.get_index_of(text).unwrap_or_else(|| self.0.insert_full(text.into()).0)
    }
}

impl Serialize for Words {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(&self.0)
    }
}
