//! Tests that use the macros as a game does.

#![deny(missing_docs)]

mod attributes;
mod cargo;
mod handles;
mod loading;
mod names;

gas_macros::assets!(pub mod game = "tests/assets/game", embed);

/// What the macro writes is free of warnings, used or not, and needs nothing to be in scope.
#[deny(warnings, unused, clippy::pedantic, clippy::nursery)]
#[no_implicit_prelude]
pub mod strict {
    ::gas_macros::assets!(pub mod exported = "tests/assets/names", embed);
    ::gas_macros::assets!(mod unused = "tests/assets/game", embed);

    /// Not even `Result` or `Ok` is known here.
    #[derive(::gas_macros::Attributes)]
    #[gas(assets = exported)]
    pub struct Bar {
        /// What is left.
        pub health: ::gas_core::Num,
    }
}

/// A world of the library, with two boxers.
fn bout(library: &gas_core::Library) -> (gas_core::World, [gas_core::ActorId; 2]) {
    let extensions = gas_core::Extensions::new().function(game::extensions::CROWD, |_, ()| gas_core::Num::ONE);
    let mut world = gas_core::World::new(&library.with_extensions(extensions), 7).unwrap();
    let boxers = [(); 2].map(|()| world.spawn(game::archetypes::BOXER).unwrap());
    (world, boxers)
}
