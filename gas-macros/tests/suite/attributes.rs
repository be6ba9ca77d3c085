//! `#[derive(Attributes)]`.

use gas_core::{AttributeId, Num, Refusal};
use gas_macros::Attributes;

use crate::{bout, game};

fn read_after_a_jab<A: gas_core::Attributes>() -> Result<A, Refusal> {
    let (mut world, [ana, bo]) = bout(&game::embedded());
    world.press(ana, game::abilities::JAB, bo).unwrap();
    world.actor(bo)?.read()
}

#[test]
fn fields_read_the_attributes_of_their_names() {
    #[derive(Attributes, Debug, PartialEq)]
    #[gas(assets = crate::game)]
    struct Sheet {
        health: Num,
        max_health: u32,
        speed: f32,
        r#type: i64,
        #[gas(attribute = game::attributes::SPEED)]
        whole_speed: i32,
    }
    let expected = Sheet { health: 80.into(), max_health: 100, speed: 2.5, r#type: 3, whole_speed: 2 };
    assert_eq!(read_after_a_jab(), Ok(expected));
}

#[test]
fn a_struct_may_be_a_generic_tuple() {
    #[derive(Attributes, Debug, PartialEq)]
    struct Bar<T>(#[gas(attribute = game::attributes::HEALTH)] T, #[gas(attribute = game::attributes::MAX_HEALTH)] T);
    assert_eq!(read_after_a_jab(), Ok(Bar(80, 100)));
}

#[test]
fn an_attribute_that_the_library_lacks_is_refused() {
    #[derive(Attributes, Debug, PartialEq)]
    struct Purse(#[gas(attribute = AttributeId::named("Gold"))] i32);
    assert!(matches!(read_after_a_jab::<Purse>(), Err(Refusal::NoSuchDefinition(_))));
}
