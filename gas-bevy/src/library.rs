//! Loading a library through the asset server, and again after each edit.

use std::sync::Arc;
use std::time::Duration;

use bevy_asset::io::Reader;
use bevy_asset::{Asset, AssetApp, AssetLoader, AssetPath, AssetServer, Assets, Handle, LoadContext, LoadState};
use bevy_ecs::prelude::*;
use bevy_reflect::TypePath;
use bevy_tasks::futures::check_ready;
use bevy_tasks::{IoTaskPool, Task};
use bevy_time::{Real, Time};
use gas_core::{Library, Reloaded};

use crate::Session;
use crate::events::{LibraryFailed, LibraryLoaded, announce};
use crate::listing::{Listing, list};

/// The asset server reloads only the files that it knows, so folders are listed this often while it watches.
const LISTING_PERIOD: Duration = Duration::from_millis(500);

/// The latest library that loaded without a mistake. A running session may have [another](Session::library).
#[derive(Resource, Clone, Debug)]
pub struct LoadedLibrary(pub Library);

pub(crate) type Start =
    Arc<dyn Fn(&Library) -> Result<Session, Box<dyn std::error::Error + Send + Sync>> + Send + Sync>;

#[derive(Asset, TypePath)]
struct SourceFile(Arc<[u8]>);

/// It claims no extension, so a game can load other `.ron` files as it likes.
#[derive(TypePath)]
struct SourceLoader;

impl AssetLoader for SourceLoader {
    type Asset = SourceFile;
    type Settings = ();
    type Error = std::io::Error;

    async fn load(&self, reader: &mut dyn Reader, (): &(), _: &mut LoadContext<'_>) -> std::io::Result<SourceFile> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        Ok(SourceFile(bytes.into()))
    }
}

/// Something of each file's, by name, or why they cannot all be had.
type Files<T> = Result<Vec<(String, T)>, String>;
type Contents = Files<Arc<[u8]>>;

#[derive(Resource)]
struct Sources {
    roots: Vec<AssetPath<'static>>,
    /// Until it has succeeded.
    start: Option<Start>,
    listing: Option<Task<Listing>>,
    listed_at: Option<Duration>,
    files: Option<Files<Handle<SourceFile>>>,
    /// What was last compiled, with mistakes or without.
    compiled: Option<Contents>,
}

pub(crate) fn register(app: &mut bevy_app::App, roots: Vec<AssetPath<'static>>, start: Option<Start>) {
    app.init_asset::<SourceFile>()
        .register_asset_loader(SourceLoader)
        .insert_resource(Sources { roots, start, listing: None, listed_at: None, files: None, compiled: None })
        .add_systems(bevy_app::PreUpdate, (find_files, edited.pipe(load)).chain().in_set(crate::GasSystems::Load));
}

fn find_files(mut sources: ResMut<Sources>, server: Res<AssetServer>, time: Res<Time<Real>>) {
    if let Some(listing) = sources.listing.as_mut().and_then(check_ready) {
        // Loading one that has failed would try it again, and log that, at every listing.
        let known = |path: AssetPath<'static>| {
            (path.to_string(), server.get_handle(&path).unwrap_or_else(|| server.load(path)))
        };
        (sources.listing, sources.files) = (None, Some(listing.map(|paths| paths.into_iter().map(known).collect())));
    }
    let is_due = |last| server.watching_for_changes() && time.elapsed() >= last + LISTING_PERIOD;
    if sources.listing.is_none() && sources.listed_at.is_none_or(is_due) {
        sources.listing = Some(IoTaskPool::get().spawn(list(server.clone(), sources.roots.clone())));
        sources.listed_at = Some(time.elapsed());
    }
}

/// The files, once all have been read, if they differ from last time.
fn edited(mut sources: ResMut<Sources>, server: Res<AssetServer>, assets: Res<Assets<SourceFile>>) -> Option<Contents> {
    let read = |(name, handle): &(String, Handle<SourceFile>)| match server.load_state(handle) {
        LoadState::Failed(error) => Some(Err(format!("cannot read `{name}`: {error}"))),
        _ if handle.path().is_none() => {
            Some(Err(format!("`{name}` is outside the asset folder, which Bevy's `UnapprovedPathMode` forbids")))
        }
        _ => Some(Ok((name.clone(), assets.get(handle)?.0.clone()))),
    };
    let contents = match sources.files.as_ref()? {
        Ok(files) => files.iter().map(read).collect::<Option<Contents>>()?,
        Err(problem) => Err(problem.clone()),
    };
    let is_same = |old: &Contents| match (old, &contents) {
        (Ok(old), Ok(new)) => {
            old.len() == new.len()
                && old.iter().zip(new).all(|(a, b)| a.0 == b.0 && (Arc::ptr_eq(&a.1, &b.1) || a.1 == b.1))
        }
        (old, new) => old == new,
    };
    let is_news = !sources.compiled.as_ref().is_some_and(is_same);
    sources.compiled = Some(contents);
    sources.compiled.as_ref().filter(|_| is_news).cloned()
}

fn load(In(contents): In<Option<Contents>>, ecs: &mut World) {
    let Some(contents) = contents else { return };
    match compile(contents).and_then(|library| Ok((hand_over(ecs, &library)?, library))) {
        Ok((reloaded, library)) => {
            ecs.insert_resource(LoadedLibrary(library.clone()));
            announce(ecs, LibraryLoaded { library, reloaded });
        }
        Err(problem) => {
            log::error!("{problem}");
            announce(ecs, LibraryFailed::new(problem));
        }
    }
}

fn compile(contents: Contents) -> Result<Library, String> {
    let builder = contents?.into_iter().fold(Library::builder(), |builder, (name, bytes)| builder.file(name, &bytes));
    builder.build().map_err(|error| error.to_string())
}

/// Starts the session, or swaps the library into the one that runs.
fn hand_over(ecs: &mut World, library: &Library) -> Result<Option<Reloaded>, String> {
    let is_edit = ecs.contains_resource::<LoadedLibrary>();
    if let Some(mut session) = ecs.get_resource_mut::<Session>() {
        let reloaded = session.reload(library).transpose().map_err(|mismatch| mismatch.to_string())?;
        match &reloaded {
            Some(reloaded) => {
                reloaded.changes.iter().for_each(|change| log::info!("{change}"));
                reloaded.repairs.iter().for_each(|repair| log::warn!("{repair}"));
            }
            None if is_edit => {
                log::info!("the assets have changed, but a match follows only a server with `share_assets`")
            }
            None => {}
        }
        ecs.resource_mut::<Sources>().start = None;
        return Ok(reloaded);
    }
    if let Some(start) = ecs.resource::<Sources>().start.clone() {
        ecs.insert_resource(start(library).map_err(|error| error.to_string())?);
        ecs.resource_mut::<Sources>().start = None;
    }
    Ok(None)
}
