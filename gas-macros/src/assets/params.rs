//! A struct for each effect that has `params`.

use gas_core::{EffectId, Library, ValueType};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::rustdoc;
use crate::naming::{Namespace, Style};

pub fn structs(library: &Library) -> TokenStream {
    // Effects without `params` count too, or an edit could hand one effect's struct to another.
    let namespace = Namespace::new(Style::Struct, library.all::<EffectId>().map(|effect| library.name(effect)));
    let with_params = library.all().filter(|&effect| library.parameters(effect).next().is_some());
    with_params.map(|effect| one_struct(library, effect, &namespace.ident(library.name(effect)))).collect()
}

fn one_struct(library: &Library, effect: EffectId, ident: &Ident) -> TokenStream {
    let name = library.name(effect);
    let summary = format!("The effect `{name}` with a value for each of its `params`. It converts into an `Apply`.");
    let doc = rustdoc::described(&summary, library.description(effect));
    let (params, types): (Vec<_>, Vec<_>) =
        library.parameters(effect).map(|(name, kind)| (name, rust_type(kind))).unzip();
    let namespace = Namespace::new(Style::Field, params.iter().copied());
    let fields: Vec<_> = params.iter().map(|param| namespace.ident(param)).collect();
    let docs = params.iter().map(|param| format!("The parameter `{param}`."));
    quote! {
        #[doc = #doc]
        #[derive(::core::clone::Clone, ::core::marker::Copy, ::core::fmt::Debug)]
        #[derive(::core::cmp::PartialEq, ::core::cmp::Eq)]
        pub struct #ident {
            #(#[doc = #docs] pub #fields: #types,)*
        }

        impl ::core::convert::From<#ident> for ::gas_core::Apply {
            fn from(params: #ident) -> Self {
                Self::new(const { ::gas_core::EffectId::named(#name) })
                    #(.with(const { ::gas_core::ParameterId::named(#params) }, params.#fields))*
            }
        }
    }
}

/// The types of `gas_core::Typed`.
fn rust_type(kind: ValueType) -> TokenStream {
    match kind {
        ValueType::Number => quote!(::gas_core::Num),
        ValueType::Boolean => quote!(::core::primitive::bool),
        ValueType::Point => quote!(::gas_core::Point),
        ValueType::Actor => quote!(::core::option::Option<::gas_core::ActorId>),
        ValueType::Effect => quote!(::core::option::Option<::gas_core::EffectId>),
        ValueType::Ability => quote!(::core::option::Option<::gas_core::AbilityId>),
        _ => quote!(::gas_core::AnyValue),
    }
}

/// The effect's `params`, as `Need::Effect` lists them.
pub fn need(library: &Library, effect: EffectId) -> TokenStream {
    let params = library.parameters(effect).map(|(name, kind)| {
        let variant = format_ident!("{}", format!("{kind:?}"));
        quote!((#name, ::gas_core::ValueType::#variant))
    });
    quote!(&[#(#params),*])
}
