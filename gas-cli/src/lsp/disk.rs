//! Finding the files that matter, and noticing when they change.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use crossbeam_channel::{Receiver, bounded};
use walkdir::{DirEntry, WalkDir};

use crate::paths::{identity, is_ron, is_spreadsheet};

/// Differs after a write.
pub type Stamp = (Option<SystemTime>, u64);

/// Asset files and spreadsheets.
pub type Listing = BTreeMap<PathBuf, Stamp>;

/// Looks for itself, since few editors report changes on disk.
pub struct Disk {
    roots: Arc<Mutex<Vec<PathBuf>>>,
    /// Says when the listing may have changed.
    pub changes: Receiver<()>,
}

impl Disk {
    pub fn watch(roots: Vec<PathBuf>) -> Self {
        let (roots, (sender, changes)) = (Arc::new(Mutex::new(roots)), bounded(1));
        let watched = Arc::downgrade(&roots);
        thread::spawn(move || {
            let mut known = Listing::new();
            while let Some(roots) = watched.upgrade() {
                let (start, listing) = (Instant::now(), list(&roots));
                if listing != known {
                    known = listing;
                    let _ = sender.try_send(());
                }
                // A huge workspace is looked at less often.
                thread::sleep(Duration::from_millis(500).max(start.elapsed() * 30));
            }
        });
        Self { roots, changes }
    }

    pub fn list(&self) -> Listing {
        list(&self.roots)
    }

    pub fn edit_roots(&self, edit: impl FnOnce(&mut Vec<PathBuf>)) {
        edit(&mut self.roots.lock().unwrap_or_else(PoisonError::into_inner));
    }
}

fn list(roots: &Mutex<Vec<PathBuf>>) -> Listing {
    let roots = roots.lock().unwrap_or_else(PoisonError::into_inner).clone();
    let walk = |root| WalkDir::new(root).follow_links(true).into_iter().filter_entry(is_worth_a_look).flatten();
    let stamped = |entry: DirEntry| {
        let metadata = entry.metadata().ok().filter(|metadata| metadata.is_file())?;
        Some((entry.into_path(), (metadata.modified().ok(), metadata.len())))
    };
    let matters = |it: &DirEntry| it.depth() == 0 || is_ron(it.path()) || is_spreadsheet(it.path());
    roots.iter().flat_map(walk).filter(matters).filter_map(stamped).collect()
}

fn is_worth_a_look(entry: &DirEntry) -> bool {
    let name = entry.file_name().as_encoded_bytes();
    let is_built = || name == b"node_modules" || entry.path().join("CACHEDIR.TAG").exists();
    entry.depth() == 0 || !(name.starts_with(b".") || (entry.file_type().is_dir() && is_built()))
}

/// For a file outside the workspace: its folder, and those above for as long as they hold .ron files too.
pub fn root_for(file: &Path) -> Option<&Path> {
    let holds_ron = |folder: &&Path| folder.read_dir().into_iter().flatten().flatten().any(|it| is_ron(&it.path()));
    file.ancestors().skip(2).take_while(holds_ron).last().or(file.parent())
}

/// An editor would take a path with `..` in it for another file's.
pub fn without_dots(path: PathBuf) -> PathBuf {
    if path.components().any(|part| part == std::path::Component::ParentDir) { identity(&path) } else { path }
}
