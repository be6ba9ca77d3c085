//! A small game, and an app that plays it a frame at a time.

use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use bevy_app::{App, TaskPoolPlugin};
use bevy_asset::io::memory::{Dir, MemoryAssetReader};
use bevy_asset::io::{AssetSourceBuilder, AssetSourceEvent, AssetSourceId, AssetWatcher};
use bevy_asset::{AssetApp, AssetPlugin};
use bevy_ecs::prelude::*;
use bevy_ecs::system::RunSystemOnce;
use bevy_math::Vec3;
use bevy_time::{Fixed, Time, TimePlugin, TimeUpdateStrategy};
use bevy_transform::components::Transform;
use gas_bevy::{Actor, CommandError, Gas, GasPlugin, NewActor, Session, Target};
use gas_core::{AbilityId, ArchetypeId, AttributeId, Spawn};

pub const RULES: &str = r#"(
    tags: ["State.Lit", "Cue.Glow", "Cue.Zap", "Cue.Bolt", "Cue.Way"],
    attribute_sets: {"Vitals": (attributes: {
        "Health": (kind: Pool, base: 100, visibility: Everyone), "Mana": (kind: Pool, base: 50),
    })},
    graphs: {"Yard": (nodes: {"a": (position: (1, 0), links: ["b"]), "b": (position: (1, 3))})},
    effects: {"Glow": (duration: Timed(1), cues: ["Cue.Glow"], grants_tags: ["State.Lit"])},
    abilities: {
        "Zap": (target: Actor(range: 8), cooldown: 2, cost: {"Mana": 10}, steps: [
            Cue(tag: "Cue.Zap", on: "target", amount: 3, at: (1, 2)), Modify(attribute: "Health", value: -25, on: "target"),
        ]),
        "Walk": (target: Point, steps: [Move(to: "aim", speed: 2)]),
        "Bolt": (steps: [Launch(to: (10, 0), speed: 10, range: 5, cue: "Cue.Bolt")]),
        "Summon": (steps: [Spawn(archetype: "Wisp", at: (2, 3), lifetime: 1)]),
        "Guide": (steps: [Guide(graph: "Yard", to: (1, 3), cue: "Cue.Way")]),
    },
    archetypes: {
        "Mage": (attribute_sets: ["Vitals"], abilities: ["Zap", "Walk", "Bolt", "Summon", "Guide"]),
        "Wisp": (effects: ["Glow"]),
    },
)"#;
pub const MAGE: ArchetypeId = ArchetypeId::named("Mage");
pub const HEALTH: AttributeId = AttributeId::named("Health");
pub const FRAME: Duration = Duration::from_millis(20);

struct Watcher;

impl AssetWatcher for Watcher {}

#[derive(Resource)]
struct Heard<M>(Vec<M>);

pub struct Game {
    pub app: App,
    files: Dir,
    edits: Arc<OnceLock<async_channel::Sender<AssetSourceEvent>>>,
}

impl Game {
    /// Not yet loaded.
    pub fn with(plugin: GasPlugin, sources: &[(&str, &str)]) -> Self {
        let mut game = Self { app: App::new(), files: Dir::default(), edits: Arc::default() };
        sources.iter().for_each(|(path, text)| game.files.insert_asset_text(Path::new(path), text));
        let (root, edits) = (game.files.clone(), game.edits.clone());
        let source = AssetSourceBuilder::new(move || Box::new(MemoryAssetReader { root: root.clone() })).with_watcher(
            move |sender| {
                edits.set(sender).unwrap();
                Some(Box::new(Watcher))
            },
        );
        let assets = AssetPlugin { watch_for_changes_override: Some(true), ..AssetPlugin::default() };
        game.app
            .register_asset_source(AssetSourceId::Default, source)
            .add_plugins((TaskPoolPlugin::default(), TimePlugin, assets, plugin))
            .insert_resource(Time::<Fixed>::from_duration(FRAME))
            .insert_resource(TimeUpdateStrategy::ManualDuration(FRAME));
        game
    }

    pub fn started(plugin: GasPlugin) -> Self {
        let mut game = Self::with(plugin, &[("game/rules.ron", RULES)]);
        game.until(|game| game.app.world().contains_resource::<Session>());
        game
    }

    pub fn offline() -> Self {
        Self::started(GasPlugin::new("game"))
    }

    pub fn save_file(&self, path: &str, text: &str) {
        self.files.insert_asset_text(Path::new(path), text);
        self.edits.get().unwrap().try_send(AssetSourceEvent::ModifiedAsset(path.into())).unwrap();
    }

    pub fn delete_file(&self, path: &str) {
        self.files.remove_asset(Path::new(path));
    }

    pub fn frames(&mut self, count: u32) {
        (0..count).for_each(|_| self.app.update());
    }

    #[track_caller]
    pub fn until(&mut self, done: impl Fn(&mut Self) -> bool) {
        for _ in 0..5000 {
            self.app.update();
            if done(self) {
                return;
            }
            // Files are read on another thread.
            std::thread::sleep(Duration::from_millis(2));
        }
        panic!("it never happens");
    }

    /// From now on, keeps what observers of `E` get.
    pub fn observe<E: Event + Clone>(&mut self) {
        self.app.insert_resource(Heard::<E>(Vec::new()));
        self.app.add_observer(|event: On<E>, mut heard: ResMut<Heard<E>>| heard.0.push(event.event().clone()));
    }

    pub fn heard<E: Event>(&self) -> &[E] {
        &self.app.world().resource::<Heard<E>>().0
    }

    pub fn session(&self) -> &Session {
        self.app.world().resource()
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        let entity = self.app.world_mut().spawn(bundle).id();
        self.frames(1);
        entity
    }

    pub fn mage(&mut self, x: f32) -> Entity {
        self.spawn((NewActor(Spawn::new(MAGE)), Transform::from_xyz(x, 0.0, 0.0)))
    }

    pub fn press(&mut self, by: Entity, ability: &str, target: impl Into<Target>) -> Result<(), CommandError> {
        let (ability, target) = (AbilityId::named(ability), target.into());
        self.app
            .world_mut()
            .run_system_once(move |mut gas: Gas| -> Result<_> { Ok(gas.press(by, ability, target)) })
            .unwrap()
    }

    pub fn health(&self, of: Entity) -> f32 {
        self.session().actor(of).unwrap().attribute(HEALTH).unwrap().to_f32()
    }

    pub fn translation(&self, of: Entity) -> Vec3 {
        self.app.world().get::<Transform>(of).unwrap().translation
    }

    pub fn all<C: Component>(&mut self) -> Vec<Entity> {
        self.app.world_mut().query_filtered::<Entity, With<C>>().iter(self.app.world()).collect()
    }

    pub fn actor(&self, of: Entity) -> Option<Actor> {
        self.app.world().get(of).copied()
    }
}
