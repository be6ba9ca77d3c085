gas_macros::assets!(mod broken = "broken");
gas_macros::assets!(mod missing = "nowhere");
gas_macros::assets!(mod misspelt = "sound", embedded);

// The errors above are not buried under one for each use.
const _: gas_core::EffectId = broken::effects::BURN;
