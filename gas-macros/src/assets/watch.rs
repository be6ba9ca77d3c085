//! Having cargo rebuild the game when its assets change.
//!
//! Stable Rust lets a macro depend on a file, by including it, but not on a folder. Only a build script can do that.

use std::{env, path};

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::LitStr;

use super::folder::Folder;

/// The folders that the build script says it watches, with `;` between them.
const WATCHED: &str = "GAS_WATCHED";

/// Notices an edit or a removal. Nothing uses the bytes, so they stay out of the binary.
pub fn files(folder: &Folder) -> TokenStream {
    let paths = folder.library.sources().filter_map(|(name, _)| path::absolute(name).ok());
    // A path that is not Unicode cannot be written in Rust. It is left to the build script.
    let paths = paths.filter(|path| path.exists()).filter_map(|path| path.into_os_string().into_string().ok());
    quote!(#(const _: &[::core::primitive::u8] = ::core::include_bytes!(#paths);)*)
}

/// Says what to put in `build.rs`, unless a new file would be noticed already.
pub fn warning(folder: &Folder, literal: &LitStr) -> Option<TokenStream> {
    let (path, watched) = (literal.value(), env::var(WATCHED).unwrap_or_default());
    let mut watched: Vec<&str> = watched.split(';').filter(|other| !other.is_empty()).collect();
    let resolve = |path: &str| folder.package.join(path).canonicalize().ok();
    let own = resolve(&path)?;
    if own.is_file() || watched.iter().filter_map(|other| resolve(other)).any(|other| own.starts_with(other)) {
        return None;
    }
    watched.push(&path);
    let directives = format!("cargo::rerun-if-changed={path}\ncargo::rustc-env={WATCHED}={}", watched.join(";"));
    let note = format!(
        "cargo will not notice a new file in `{path}`. Add this line to the `main` of build.rs, beside Cargo.toml:\n\
         println!({:?});",
        directives.replace('{', "{{").replace('}', "}}"),
    );
    // A deprecation is the only warning that a macro can give on stable Rust.
    Some(quote_spanned! {literal.span()=>
        const _: () = {
            #[deprecated(note = #note)]
            const UNWATCHED_ASSETS: () = ();
            UNWATCHED_ASSETS
        };
    })
}
