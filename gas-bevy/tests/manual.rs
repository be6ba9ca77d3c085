// Runs the examples of `docs/bevy.md`, which include this, without a window.

use std::net::{SocketAddr, UdpSocket};
use std::time::Duration;

use bevy_app::{App, AppExit, TaskPoolPlugin};
use bevy_asset::AssetPlugin;
use bevy_ecs::prelude::*;
use gas_bevy::{Cue, GasPlugin, PlayerNews};
use gas_net::PlayerEvent;

#[derive(Resource)]
struct Done;

fn add_basics(app: &mut App) {
    let assets = AssetPlugin { file_path: concat!(env!("CARGO_MANIFEST_DIR"), "/../assets").into(), ..Default::default() };
    app.add_plugins((TaskPoolPlugin::default(), bevy_time::TimePlugin, assets));
}

fn run_until_done(apps: &mut [App]) {
    for _ in 0..5000 {
        apps.iter_mut().for_each(App::update);
        if apps.iter().any(|app| app.world().contains_resource::<Done>()) {
            return;
        }
        std::thread::sleep(Duration::from_millis(4));
    }
    panic!("the example does not get there");
}

/// In place of `DefaultPlugins`.
pub fn until_a_cue(app: &mut App) {
    add_basics(app);
    app.add_observer(|_: On<Cue>, mut commands: Commands| commands.insert_resource(Done)).set_runner(|app| {
        run_until_done(&mut [app]);
        AppExit::Success
    });
}

pub fn free_address() -> SocketAddr {
    UdpSocket::bind("127.0.0.1:0").unwrap().local_addr().unwrap()
}

pub fn until_the_client_joins(server: GasPlugin, client: GasPlugin) {
    run_until_done(&mut [server, client].map(|plugin| {
        let mut app = App::new();
        app.add_plugins((add_basics, plugin)).add_observer(|news: On<PlayerNews>, mut commands: Commands| {
            if news.0 == PlayerEvent::Joined {
                commands.insert_resource(Done);
            }
        });
        app
    }));
}
