//! What stands between the macro's brackets.

use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Ident, LitStr, Result, Token, Visibility};

syn::custom_keyword!(embed);

/// `#[attributes] pub mod name = "path", embed`
pub struct Input {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub name: Ident,
    pub path: LitStr,
    pub embed: bool,
}

impl Parse for Input {
    fn parse(input: ParseStream) -> Result<Self> {
        Self::parts(input).map_err(|error| {
            let usage = r#"write `pub mod game = "assets"`, or `pub mod game = "assets", embed`"#;
            syn::Error::new(error.span(), format!("{error}; {usage}"))
        })
    }
}

impl Input {
    fn parts(input: ParseStream) -> Result<Self> {
        let (attributes, visibility) = (input.call(Attribute::parse_outer)?, input.parse()?);
        input.parse::<Token![mod]>()?;
        let name = input.parse()?;
        input.parse::<Token![=]>()?;
        let path = input.parse()?;
        let options = match input.parse::<Option<Token![,]>>()? {
            Some(_) => input.parse_terminated(<embed as Parse>::parse, Token![,])?.len(),
            None => 0,
        };
        Ok(Self { attributes, visibility, name, path, embed: options > 0 })
    }
}
