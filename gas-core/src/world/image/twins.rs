//! Converting between the world's own types and the records that mirror them.

use super::records as saved;
use crate::library::Name;
use crate::limits::Limits;
use crate::world::ability::Grantor;
use crate::world::event::Via;

/// Both directions come from one list of each type's parts, which does not compile unless it is complete.
macro_rules! twins {
    (Limits: $($limit:ident),*; Grantor: $($grantor:ident),*; Via: $($via:ident),*;) => {
        impl saved::Limits {
            pub fn of(limits: Limits) -> Self {
                Self { $($limit: limits.$limit),* }
            }

            pub fn restored(&self) -> Limits {
                Limits { $($limit: self.$limit),* }
            }
        }

        impl saved::Grantor {
            pub fn of(grantor: Grantor) -> Self {
                match grantor {
                    $(Grantor::$grantor(serial) => Self::$grantor(serial),)*
                    Grantor::Direct => Self::Direct,
                }
            }

            pub fn restored(self) -> Grantor {
                match self {
                    $(Self::$grantor(serial) => Grantor::$grantor(serial),)*
                    Self::Direct => Grantor::Direct,
                }
            }
        }

        impl saved::Via {
            pub fn of(via: Via, set: Option<Name>) -> Self {
                match via {
                    $(Via::$via => Self::$via,)*
                    Via::Set => Self::Set(set.unwrap_or_default()),
                    Via::Network => Self::Command,
                }
            }

            /// A set's is a plain reaction, until its set has been found.
            pub fn restored(&self) -> Via {
                match self {
                    $(Self::$via => Via::$via,)*
                    Self::Set(_) => Via::Reaction,
                }
            }
        }
    };
}

twins! {
    Limits: chain_depth, chain_steps, effects_per_actor, runs_per_actor, actors, projectiles, undrained_events;
    Grantor: Effect, Once, Bound;
    Via: Command, Input, Queue, Trigger, Archetype, Itself, Tick, Reaction, Cost, Aura, Projectile, Ending, Condition,
        Time, Assets;
}
