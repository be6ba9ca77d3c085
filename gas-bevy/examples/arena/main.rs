//! A playable arena. Its rules are in `assets/arena` and its looks in `assets/stage`; edit either while it runs.
//!
//! ```sh
//! cargo run -p gas-bevy --features arena --example arena -- --help
//! ```

mod bodies;
mod controls;
mod effects;
mod grounds;
mod hud;
mod lobby;
mod notices;
mod shapes;
mod stage;

use std::time::Duration;

use bevy::app::ScheduleRunnerPlugin;
use bevy::log::LogPlugin;
use bevy::prelude::*;
use clap::Parser;
use gas_bevy::{GasPlugin, LibraryFailed, OverlayPlugin, Session, Space};

use lobby::Options;

const PIXELS_PER_METRE: f32 = 38.0;

fn main() -> AppExit {
    let (options, mut app) = (Options::parse(), App::new());
    let assets = AssetPlugin {
        file_path: std::path::Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("assets").display().to_string(),
        watch_for_changes_override: Some(true),
        ..default()
    };
    if options.serve {
        let runner = ScheduleRunnerPlugin::run_loop(Duration::from_millis(4));
        app.add_plugins((MinimalPlugins.set(runner), LogPlugin::default(), assets)).add_observer(give_up);
    } else {
        let window = Window { title: "gas arena".into(), resolution: (1280, 720).into(), ..default() };
        app.add_plugins(DefaultPlugins.set(assets).set(WindowPlugin { primary_window: Some(window), ..default() }))
            .add_plugins((OverlayPlugin, shapes::plugin, grounds::plugin, bodies::plugin, effects::plugin))
            .add_plugins((controls::plugin, hud::plugin, notices::plugin));
    }
    app.insert_resource(Space::new(gas_bevy::Axes::Xy, PIXELS_PER_METRE))
        .insert_resource(options.clone())
        .add_plugins(GasPlugin::new("arena").and("stage").session(move |library| options.session(library)))
        .add_plugins((stage::plugin, lobby::plugin))
        .run()
}

/// With no window to show the problem in, a server that cannot start ends.
fn give_up(_: On<LibraryFailed>, session: Option<Res<Session>>, mut exits: MessageWriter<AppExit>) {
    if session.is_none() {
        exits.write(AppExit::error());
    }
}
