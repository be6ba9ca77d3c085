//! `#[derive(Attributes)]`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::Parse;
use syn::spanned::Spanned;
use syn::{Attribute, Data, DeriveInput, Error, Expr, Field, Path, Result, parse_quote};

use crate::naming::Style;

pub fn expand(input: &DeriveInput) -> Result<TokenStream> {
    let name = &input.ident;
    let Data::Struct(data) = &input.data else {
        return Err(Error::new(name.span(), "`Attributes` can only be derived for a struct"));
    };
    let assets: Option<Path> = option(&input.attrs, "assets")?;
    let (mut generics, mut reads) = (input.generics.clone(), Vec::new());
    for (field, member) in data.fields.iter().zip(data.fields.members()) {
        let (kind, attribute) = (&field.ty, attribute_of(field, assets.as_ref())?);
        if input.generics.type_params().next().is_some() {
            generics.make_where_clause().predicates.push(parse_quote!(#kind: ::gas_core::FromNum));
        }
        reads.push(quote!(#member: <#kind as ::gas_core::FromNum>::from_num(__actor.attribute(#attribute)?)));
    }
    let (parameters, arguments, bounds) = generics.split_for_impl();
    Ok(quote! {
        #[automatically_derived]
        impl #parameters ::gas_core::Attributes for #name #arguments #bounds {
            fn read(__actor: ::gas_core::ActorView<'_>) -> ::core::result::Result<Self, ::gas_core::Refusal> {
                ::core::result::Result::Ok(Self { #(#reads),* })
            }
        }
    })
}

fn attribute_of(field: &Field, assets: Option<&Path>) -> Result<TokenStream> {
    match (option::<Expr>(&field.attrs, "attribute")?, &field.ident, assets) {
        (Some(attribute), ..) => Ok(attribute.into_token_stream()),
        (None, Some(name), Some(assets)) => {
            let mut constant = Style::Constant.short(name.to_string().trim_start_matches("r#"));
            // An unknown attribute is then reported at its field.
            constant.set_span(name.span());
            Ok(quote_spanned!(name.span()=> #assets::attributes::#constant))
        }
        (None, Some(name), None) => Err(Error::new(
            name.span(),
            "name the module that `assets!` wrote, as `#[gas(assets = game)]` on the struct",
        )),
        (None, None, _) => Err(Error::new(field.ty.span(), "a field without a name needs `#[gas(attribute = ..)]`")),
    }
}

/// The value in `#[gas(key = value)]`, where `key` is the only one allowed.
fn option<T: Parse>(attributes: &[Attribute], key: &str) -> Result<Option<T>> {
    let mut found = None;
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("gas")) {
        attribute.parse_nested_meta(|meta| {
            if !meta.path.is_ident(key) {
                return Err(meta.error(format!("expected `{key} = ..`")));
            }
            match found.replace(meta.value()?.parse()?) {
                Some(_) => Err(meta.error(format!("`{key}` is given twice"))),
                None => Ok(()),
            }
        })?;
    }
    Ok(found)
}
