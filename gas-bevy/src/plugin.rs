//! Setting the plugin up, and the order of its systems.

use std::error::Error;
use std::sync::Arc;

use bevy_app::{App, FixedUpdate, Plugin, PostUpdate, PreUpdate, RunFixedMainLoop, RunFixedMainLoopSystems};
use bevy_asset::AssetPath;
use bevy_ecs::prelude::*;
use gas_core::Library;

use crate::library::{self, Start};
use crate::{Session, Space, deliver, events, session, space, ties};

/// The plugin's systems, in the order in which they run.
///
/// `Report`, `Advance`, `Deliver` and `Sync` run in each `FixedUpdate`, and once more in `RunFixedMainLoop` after the
/// frame's fixed steps. So `Update` sees everything up to date, even in a frame with no step.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GasSystems {
    /// In `PreUpdate`: compiles the assets if they have changed.
    Load,
    /// Gives new entities their actors, and reports the `Transform`s of those that the host moves.
    Report,
    /// Moves time on. An offline world takes a step in `FixedUpdate`; a match runs its due ticks after the fixed steps.
    Advance,
    /// Spawns and despawns entities, triggers observers and writes messages.
    Deliver,
    /// Writes mirrored components and `Transform`s.
    Sync,
    /// In `PostUpdate`: sends packets, with this frame's inputs.
    Send,
}

/// Runs a [`Session`]. Add it after `DefaultPlugins`, or on a server after `MinimalPlugins` and `AssetPlugin`.
///
/// The default one loads nothing and needs no asset server. The game then inserts its own session.
#[derive(Default)]
#[must_use]
pub struct GasPlugin {
    roots: Vec<AssetPath<'static>>,
    start: Option<Start>,
}

impl GasPlugin {
    /// Loads an asset folder with those below it, or one file. When that has loaded it starts an offline session, whose
    /// seed is 0.
    pub fn new(path: impl Into<AssetPath<'static>>) -> Self {
        Self::default().and(path).session(|library| Ok(Session::offline(gas_core::World::new(library, 0)?)))
    }

    /// Merges another folder, `.ron` file or spreadsheet into the library.
    pub fn and(mut self, path: impl Into<AssetPath<'static>>) -> Self {
        self.roots.push(path.into());
        self
    }

    /// Says how to start the session, as with a seed, extensions or a network.
    pub fn session(
        self,
        start: impl Fn(&Library) -> Result<Session, Box<dyn Error + Send + Sync>> + Send + Sync + 'static,
    ) -> Self {
        Self { start: Some(Arc::new(start)), ..self }
    }

    /// Starts none, as for a game with a menu. Make one from the [`LoadedLibrary`](crate::LoadedLibrary) when it is time.
    pub fn without_session(self) -> Self {
        Self { start: None, ..self }
    }
}

impl Plugin for GasPlugin {
    fn build(&self, app: &mut App) {
        use GasSystems::*;

        events::register(app);
        if !self.roots.is_empty() {
            library::register(app, self.roots.clone(), self.start.clone());
        } else if self.start.is_some() {
            log::error!("`GasPlugin` has no assets to start its session with; name them in `GasPlugin::new`");
        }
        let around_advance = || {
            (
                (ties::adopt, ties::spawn_actors, space::report).chain().in_set(Report),
                (deliver::deliver, ties::mark_controlled).chain().in_set(Deliver),
            )
        };
        let in_order = || (Report, Advance, Deliver, Sync).chain();
        app.init_resource::<Space>()
            .configure_sets(PreUpdate, Load.after(bevy_asset::AssetTrackingSystems))
            .configure_sets(FixedUpdate, in_order())
            .configure_sets(RunFixedMainLoop, in_order().in_set(RunFixedMainLoopSystems::AfterFixedMainLoop))
            .add_systems(FixedUpdate, (around_advance(), session::step.in_set(Advance), space::place.in_set(Sync)))
            .add_systems(
                RunFixedMainLoop,
                (around_advance(), session::follow_frame.in_set(Advance), space::place.in_set(Sync)),
            )
            .add_systems(PostUpdate, session::send.in_set(Send))
            .add_observer(ties::on_actor_removed)
            .add_observer(ties::on_given)
            .add_observer(ties::on_taken_back);
    }
}
