//! The stored files of each format version, and the game that they were made with.

use std::path::PathBuf;

use gas_core::{ActorId, Extensions, Library, Num};

pub fn fixture(version: &str, name: &str) -> PathBuf {
    crate::in_repository(&format!("tests/fixtures/{version}/{name}"))
}

pub fn extensions() -> Extensions {
    Extensions::new().task_returning::<(Option<ActorId>,), Num>("pick")
}

pub fn library(version: &str) -> Library {
    Library::load(fixture(version, "game.ron")).expect("it loads").with_extensions(extensions())
}
