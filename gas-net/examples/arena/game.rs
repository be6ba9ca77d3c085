//! `assets/arena` as a match between players.

use std::path::Path;

use gas_core::{ActorId, Command, Library, LoadError, Num, Point, Refusal, Spawn};
use gas_net::Referee;

const HEROES: [&str; 6] = ["Cinderwright", "Ironjaw", "Nightjar", "Lamplighter", "Rimecaller", "Houndkeeper"];

pub fn library() -> Result<Library, LoadError> {
    let paths = ["assets/arena", "assets/stage/walking.ron"];
    Library::load_all(paths.map(|path| Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(path)))
}

/// The hero of the `nth` player to come. Two teams line up face to face.
pub fn spawn_hero(referee: &mut impl Referee, nth: usize) -> Result<ActorId, Refusal> {
    let library = referee.world().library();
    let hero = library.archetype(HEROES[nth % HEROES.len()]).expect("the arena has this hero");
    let stride = library.ability("Stride").expect("walking.ron has it");
    let (side, rank) = ((nth % 2) as i32, (nth / 2) as i32);
    let spawn = Command::Spawn(Spawn::new(hero).team(1 + side).at(Point::new(12 * side - 6, 3 * rank)));
    let on = referee.execute(&spawn)?.expect("a spawn gives an actor");
    referee.execute(&Command::Grant { on, ability: stride, level: Num::from(1) })?;
    Ok(on)
}
