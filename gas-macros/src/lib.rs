//! Typed handles for a folder of gas assets, so that the compiler catches a renamed asset.
//!
//! [`assets!`] turns the folder into a module of constants, and [`Attributes`] reads attributes into a struct. The code
//! that they write names `::gas_core`, so the game depends on that crate too.
//!
//! ```
//! use gas_core::World;
//!
//! gas_macros::assets!(mod game = "assets");
//!
//! #[derive(gas_macros::Attributes)]
//! #[gas(assets = game)]
//! struct Bar {
//!     health: i32,
//!     max_health: i32,
//! }
//!
//! let mut world = World::new(&game::load()?, 7)?;
//! let (ana, bo) = (world.spawn(game::archetypes::BOXER)?, world.spawn(game::archetypes::BOXER)?);
//! world.press(ana, game::abilities::JAB, bo)?;
//!
//! let bar: Bar = world.actor(bo)?.read()?;
//! assert_eq!((bar.health, bar.max_health), (80, 100));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![deny(missing_docs)]

mod assets;
mod attributes;
mod naming;

use proc_macro::TokenStream;
use syn::parse_macro_input;

/// Loads a folder of assets while the game is compiled, and writes a module for it.
///
/// ```
/// gas_macros::assets!(pub mod game = "assets");
/// gas_macros::assets!(pub mod shipped = "assets", embed);
///
/// assert_eq!(game::load()?.fingerprint(), shipped::embedded().fingerprint());
/// # Ok::<(), gas_core::LoadError>(())
/// ```
///
/// The path is relative to the crate's `Cargo.toml`. Each mistake in the assets is a compile error.
///
/// | In the module | Is |
/// |---|---|
/// | `tags`, `attributes`, `attribute_sets`, `effects`, `abilities`, `archetypes`, `graphs`, `extensions` | A constant for each definition: `Frost.Nova` is `FROST_NOVA` |
/// | `effects::FrostNova` | A struct of the effect's `params`, if it has any, which converts into an `Apply` |
/// | `FOLDER`, `load()` | The folder's path on the machine that built the game, and the library that is there now |
/// | `load_from(path)` | The library in another place |
/// | `embedded()` | With `embed`, the library as it was compiled into the game |
/// | `bind(&library)` | A library from any source, made to require every constant but the cooldowns', as the three above do |
///
/// Names that convert alike each get a suffix, and none of them keeps the short form.
///
/// # Rebuilding
///
/// A macro cannot tell cargo to look out for new files, so it warns unless the `main` of `build.rs` has this line:
///
/// ```
/// println!("cargo::rerun-if-changed=assets\ncargo::rustc-env=GAS_WATCHED=assets");
/// ```
#[proc_macro]
pub fn assets(input: TokenStream) -> TokenStream {
    assets::expand(&parse_macro_input!(input)).into()
}

/// Implements [`gas_core::Attributes`] for a struct whose fields are each a [`gas_core::FromNum`].
///
/// `#[gas(assets = game)]` names a module that [`assets!`] wrote. The field `max_health` then reads
/// `game::attributes::MAX_HEALTH`. A field with `#[gas(attribute = ..)]` reads that `AttributeId` instead.
///
/// ```
/// gas_macros::assets!(mod game = "assets");
///
/// #[derive(gas_macros::Attributes)]
/// #[gas(assets = game)]
/// struct Bar {
///     health: f32,
///     #[gas(attribute = game::attributes::MAX_HEALTH)]
///     full: f32,
/// }
/// ```
#[proc_macro_derive(Attributes, attributes(gas))]
pub fn derive_attributes(input: TokenStream) -> TokenStream {
    attributes::expand(&parse_macro_input!(input)).unwrap_or_else(syn::Error::into_compile_error).into()
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/typed-assets.md")]
struct Manual;
