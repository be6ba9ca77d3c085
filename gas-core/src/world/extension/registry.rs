//! The Rust that a game provides, by name and with its types.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use super::StepContext;
use crate::handle::{AnyValue, ExtensionId, Typed, ValueType};
use crate::library::{ExtensionDef, ExtensionKind};
use crate::world::WorldView;

type Function = dyn Fn(WorldView<'_>, &[AnyValue]) -> AnyValue + Send + Sync;
type Step = dyn Fn(&mut StepContext<'_, '_>, &[AnyValue]) + Send + Sync;

#[derive(Clone)]
pub(crate) enum Handler {
    Function(Arc<Function>),
    Step(Arc<Step>),
    /// The game answers it by a command.
    Task,
}

/// It prints as `a function (Actor, Actor) -> Boolean`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Signature {
    kind: ExtensionKind,
    params: Vec<ValueType>,
    returns: Option<ValueType>,
}

impl ExtensionDef {
    pub fn signature(&self) -> Signature {
        let params = self.params.iter().map(|kind| kind.public()).collect();
        Signature { kind: self.kind, params, returns: self.returns.map(|kind| kind.public()) }
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let params: Vec<String> = self.params.iter().map(|kind| format!("{kind:?}")).collect();
        write!(f, "a {} ({})", self.kind.noun(), params.join(", "))?;
        self.returns.map_or(Ok(()), |kind| write!(f, " -> {kind:?}"))
    }
}

#[derive(Clone)]
pub(crate) struct Provided {
    pub signature: Signature,
    pub handler: Handler,
}

/// An extension's arguments: a tuple of up to eight [`Typed`] values, in the order of its `params`.
///
/// Only this crate implements it.
pub trait Arguments: Sized + 'static {
    #[doc(hidden)]
    const TYPES: &'static [ValueType];

    #[doc(hidden)]
    fn from_values(values: impl Iterator<Item = AnyValue>) -> Self;
}

macro_rules! arguments {
    ($($first:ident $(, $rest:ident)*)?) => {
        impl<$($first: Typed $(, $rest: Typed)*)?> Arguments for ($($first, $($rest,)*)?) {
            const TYPES: &'static [ValueType] = &[$($first::TYPE $(, $rest::TYPE)*)?];

            #[allow(unused_mut, unused_variables, clippy::unused_unit, reason = "one of the tuples is empty")]
            fn from_values(mut values: impl Iterator<Item = AnyValue>) -> Self {
                ($($first::from_value(values.next().unwrap_or_default()), $($rest::from_value(values.next().unwrap_or_default()),)*)?)
            }
        }

        $(arguments!($($rest),*);)?
    };
}
arguments!(A, B, C, D, E, F, G, H);

/// The functions, steps and tasks that a game provides, for [`Library::with_extensions`](crate::Library::with_extensions).
///
/// Name each with a string, or with its [`ExtensionId`] from `gas_macros::assets!`, which the compiler checks.
///
/// Each is called again after a rewind, in a replay and for a preview. So it must give the same result for the same
/// world and change nothing outside it: it may hold fixed data, such as a level's walls, and keeps the rest as
/// [`GameState`](crate::GameState).
#[derive(Clone, Default)]
#[must_use]
pub struct Extensions(pub(crate) BTreeMap<ExtensionId, Provided>);

impl Extensions {
    /// With none.
    pub fn new() -> Self {
        Self::default()
    }

    fn with<A: Arguments>(
        mut self,
        name: impl Into<ExtensionId>,
        kind: ExtensionKind,
        returns: Option<ValueType>,
        handler: Handler,
    ) -> Self {
        self.0
            .insert(name.into(), Provided { signature: Signature { kind, params: A::TYPES.into(), returns }, handler });
        self
    }

    /// Provides a function, which formulas call. It must not ask the world a question whose answer calls it again, such
    /// as `can_press` of an ability that has it in `activate_if`.
    pub fn function<A: Arguments, R: Typed>(
        self,
        name: impl Into<ExtensionId>,
        function: impl Fn(WorldView<'_>, A) -> R + Send + Sync + 'static,
    ) -> Self {
        let erased = move |world: WorldView<'_>, values: &[AnyValue]| {
            function(world, A::from_values(values.iter().copied())).into()
        };
        self.with::<A>(name, ExtensionKind::Function, Some(R::TYPE), Handler::Function(Arc::new(erased)))
    }

    /// Provides a step, which may change the world.
    pub fn step<A: Arguments>(
        self,
        name: impl Into<ExtensionId>,
        step: impl Fn(&mut StepContext<'_, '_>, A) + Send + Sync + 'static,
    ) -> Self {
        let erased = move |context: &mut StepContext<'_, '_>, values: &[AnyValue]| {
            step(context, A::from_values(values.iter().copied()))
        };
        self.with::<A>(name, ExtensionKind::Step, None, Handler::Step(Arc::new(erased)))
    }

    /// Promises to answer a task that has no result. The game hears of one by
    /// [`EventKind::TaskStarted`](crate::EventKind::TaskStarted), and ends it with
    /// [`World::finish_task`](crate::World::finish_task).
    pub fn task<A: Arguments>(self, name: impl Into<ExtensionId>) -> Self {
        self.with::<A>(name, ExtensionKind::Task, None, Handler::Task)
    }

    /// As [`Extensions::task`], for one that `returns` an `R`.
    pub fn task_returning<A: Arguments, R: Typed>(self, name: impl Into<ExtensionId>) -> Self {
        self.with::<A>(name, ExtensionKind::Task, Some(R::TYPE), Handler::Task)
    }
}

impl fmt::Debug for Extensions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.0.iter().map(|(name, provided)| (name, provided.signature.to_string()))).finish()
    }
}
