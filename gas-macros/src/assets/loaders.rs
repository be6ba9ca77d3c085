//! The functions that give a game its library.

use gas_core::Library;
use proc_macro2::TokenStream;
use quote::quote;
use syn::LitStr;

use super::folder::{self, Folder};

pub fn from_disk(path: &LitStr, needs: impl Iterator<Item = TokenStream>) -> TokenStream {
    let folder = if std::path::Path::new(&path.value()).is_absolute() {
        quote!(#path)
    } else {
        quote!(::core::concat!(::core::env!("CARGO_MANIFEST_DIR"), "/", #path))
    };
    quote! {
        /// Where the assets are on the machine that built the game.
        pub const FOLDER: &::core::primitive::str = #folder;

        /// The same library, which a world now refuses, also at a reload, if it lacks any of this module's constants.
        /// Those of the abilities' own cooldowns may go.
        #[must_use]
        pub fn bind(library: &::gas_core::Library) -> ::gas_core::Library {
            const NEEDS: &[::gas_core::Need] = &[#(#needs),*];
            library.needing(NEEDS)
        }

        /// Loads and binds the assets that are in `FOLDER` now. This is for development.
        ///
        /// # Errors
        /// Every independent mistake in them.
        pub fn load() -> ::core::result::Result<::gas_core::Library, ::gas_core::LoadError> {
            load_from(FOLDER)
        }

        /// Loads and binds the assets in a file or a folder.
        ///
        /// # Errors
        /// Every independent mistake in them.
        pub fn load_from(
            path: impl ::core::convert::AsRef<::std::path::Path>,
        ) -> ::core::result::Result<::gas_core::Library, ::gas_core::LoadError> {
            ::gas_core::Library::load(path).map(|library| bind(&library))
        }
    }
}

/// It holds the text as the loader decoded it, since `include_str!` cannot read UTF-16.
pub fn embedded(folder: &Folder) -> Result<TokenStream, Vec<String>> {
    // Decoding can take a file past the limit on size, which must not wait until the game runs.
    Library::from_sources(folder.portable_sources()).map_err(folder::messages)?;
    let sources = folder.portable_sources().map(|(name, text)| quote!((#name, #text)));
    Ok(quote! {
        /// Loads and binds the assets that were compiled into the game. Each call parses them, so keep the result.
        #[must_use]
        pub fn embedded() -> ::gas_core::Library {
            bind(&::gas_core::Library::from_sources([#(#sources),*]).expect("these loaded when the game was built"))
        }
    })
}
