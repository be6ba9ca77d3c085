//! Attributes as components.

use std::marker::PhantomData;

use bevy_app::{App, FixedUpdate, Plugin, RunFixedMainLoop};
use bevy_ecs::component::Mutable;
use bevy_ecs::prelude::*;
use gas_core::{Attributes, Refusal};

use crate::{Actor, GasSystems, Session};

/// Keeps a component of the game's equal to its entity's attributes. It counts as changed only when its value has.
///
/// Insert `C` on the entities that should have it. On a client it stays as it is while the server withholds any of its
/// attributes.
pub struct MirrorPlugin<C>(PhantomData<fn() -> C>);

impl<C> Default for MirrorPlugin<C> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<C: Component<Mutability = Mutable> + Attributes + PartialEq> Plugin for MirrorPlugin<C> {
    fn build(&self, app: &mut App) {
        app.add_systems(FixedUpdate, mirror::<C>.in_set(GasSystems::Sync))
            .add_systems(RunFixedMainLoop, mirror::<C>.in_set(GasSystems::Sync));
    }
}

fn mirror<C: Component<Mutability = Mutable> + Attributes + PartialEq>(
    session: If<Res<Session>>,
    mirrors: Query<(&Actor, &mut C)>,
    mut has_warned: Local<bool>,
) {
    for (&Actor(actor), mut mirror) in mirrors {
        match session.view(actor).and_then(C::read) {
            Ok(value) => _ = mirror.set_if_neq(value),
            Err(refusal @ Refusal::NoSuchDefinition(_)) if !std::mem::replace(&mut *has_warned, true) => {
                log::error!("{} cannot be mirrored: {refusal}", std::any::type_name::<C>());
            }
            Err(_) => {}
        }
    }
}
