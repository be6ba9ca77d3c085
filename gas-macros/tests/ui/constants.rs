gas_macros::assets!(#[allow(deprecated)] mod game = "sound");

const _: gas_core::AbilityId = game::abilities::UPPERCUT;
const _: gas_core::AbilityId = game::abilities::FIRE_BALL;

#[derive(gas_macros::Attributes)]
#[gas(assets = game)]
struct Unknown {
    mana: i32,
}
