//! The fastest crates that can do each workload, each on its fastest public path.

pub mod alchemy;
pub mod gauge;
pub mod tags;

use bevy::prelude::Entity;

/// The entities in the order of visits.
fn shuffled(spawned: &[Entity]) -> Vec<Entity> {
    gas_workloads::shuffled(spawned.len()).into_iter().map(|nth| spawned[nth]).collect()
}
