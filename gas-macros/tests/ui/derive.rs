use gas_macros::Attributes;

gas_macros::assets!(#[allow(deprecated)] mod game = "sound");

#[derive(Attributes)]
#[gas(assets = game)]
struct WrongType {
    health: bool,
}

#[derive(Attributes)]
enum NoStruct {}

#[derive(Attributes)]
struct NoAssets {
    health: i32,
}

#[derive(Attributes)]
#[gas(assets = game)]
struct NoName(i32);

#[derive(Attributes)]
#[gas(asset = game)]
struct Misspelt;
