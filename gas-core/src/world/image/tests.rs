//! Files store a variant as its place, so the places must stay.

use serde::de::DeserializeOwned;

use super::records;
use crate::id::Kind;
use crate::world::Take;
use crate::{AnyValue, Command, Op, Replication};

#[track_caller]
fn assert_order<T: DeserializeOwned>(stored: &str) {
    let Some(ron::Error::NoSuchEnumVariant { expected, .. }) = ron::from_str::<T>("Unknown").err().map(|it| it.code)
    else {
        panic!("it is no enum")
    };
    assert_eq!(expected.join(" "), stored, "a new variant must go last");
}

#[test]
fn stored_variants_keep_their_places() {
    assert_order::<Command>(
        "AdvanceTo Spawn Despawn Press Release Aim Stop Activate CancelAbilities Apply Modify Remove AddTag \
        RemoveTag Send Grant Revoke ReportPosition ReportRadius ReportMoveEnded LoadActor FinishTask SetState \
        Serve Sign Script",
    );
    assert_order::<Take>("Command Checksum Rewind Stage Script Scenario");
    assert_order::<Op>("Add Increase DivideAdditive Multiply AddFinal Override");
    assert_order::<AnyValue>("Nothing Number Boolean Actor Point Effect Ability");
    assert_order::<Replication>("Full Mixed Minimal");
    assert_order::<Kind>(
        "Tag Attribute AttributeSet Effect Ability Archetype Graph Extension Curve Function Routine Variable \
        Scenario",
    );
    assert_order::<records::Value>("Nothing Number Boolean Actor Point Effect Ability Withheld");
    assert_order::<records::Grantor>("Direct Effect Once Bound");
    assert_order::<records::Tie>("Stacks Grant Move");
    assert_order::<records::Via>(
        "Command Input Queue Trigger Archetype Itself Tick Reaction Set Cost Aura Projectile Ending Condition Time \
        Assets",
    );
}
