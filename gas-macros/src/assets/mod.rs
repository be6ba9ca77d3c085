//! `assets!`.

mod folder;
mod handles;
mod input;
mod loaders;
mod params;
mod rustdoc;
mod watch;

use proc_macro2::TokenStream;
use quote::quote;

use folder::Folder;
use input::Input;

pub fn expand(input: &Input) -> TokenStream {
    let Input { attributes, visibility, name, .. } = input;
    let contents = contents(input).unwrap_or_else(|errors| {
        errors.into_iter().map(|message| syn::Error::new(input.path.span(), message).into_compile_error()).collect()
    });
    let is_documented = attributes.iter().any(|attribute| attribute.path().is_ident("doc"));
    let summary = (!is_documented).then(|| quote!(#[doc = "The game's assets, as constants, and ways to load them."]));
    quote! {
        #summary
        #(#attributes)*
        #[allow(dead_code, non_camel_case_types, non_snake_case, non_upper_case_globals)]
        #visibility mod #name {
            #contents
        }
    }
}

fn contents(input: &Input) -> Result<TokenStream, Vec<String>> {
    let folder = Folder::load(&input.path.value())?;
    let kinds = handles::kinds(&folder.library);
    let modules = kinds.iter().map(handles::Kind::module);
    let loaders = loaders::from_disk(&input.path, kinds.iter().flat_map(handles::Kind::needs));
    let embedded = input.embed.then(|| loaders::embedded(&folder)).transpose()?;
    let (files, warning) = (watch::files(&folder), watch::warning(&folder, &input.path));
    Ok(quote!(#(#modules)* #loaders #embedded #files #warning))
}
