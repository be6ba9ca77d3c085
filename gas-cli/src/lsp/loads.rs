//! Loading libraries in the background, one at a time. All the edits made during a load share the next one.

use std::sync::Arc;
use std::thread;

use crossbeam_channel::{Receiver, bounded, never};

use super::analysis::Analysis;
use super::workspace::Sources;

#[derive(Default)]
pub struct Loads {
    /// The latest of each library, newest first.
    done: Vec<Arc<Analysis>>,
    under_way: Option<(Sources, Receiver<Analysis>)>,
    /// What made the loader panic, which is not tried again.
    fatal: Option<Sources>,
}

/// With the stack of a main thread, which the language's limits allow for.
pub fn in_background(work: impl FnOnce() + Send + 'static) {
    thread::Builder::new().stack_size(16 << 20).spawn(work).expect("a thread can be started");
}

impl Loads {
    pub fn current(&self, sources: &Sources) -> Option<Arc<Analysis>> {
        self.done.iter().find(|analysis| analysis.sources == *sources).cloned()
    }

    /// Of the same files, in any version.
    pub fn latest(&self, sources: &Sources) -> Option<Arc<Analysis>> {
        self.done.iter().find(|analysis| have_same_files(&analysis.sources, sources)).cloned()
    }

    pub fn is_busy(&self) -> bool {
        self.under_way.is_some()
    }

    /// Does nothing if another is under way, or there is no need.
    pub fn start(&mut self, sources: Sources) {
        if !self.is_busy() && self.current(&sources).is_none() && self.fatal.as_ref() != Some(&sources) {
            let (sender, receiver) = bounded(1);
            self.under_way = Some((sources.clone(), receiver));
            in_background(move || _ = sender.send(Analysis::new(sources)));
        }
    }

    /// Whatever comes of waiting on this goes to [`Self::finish`].
    pub fn outcome(&self) -> Receiver<Analysis> {
        self.under_way.as_ref().map_or_else(never, |load| load.1.clone())
    }

    pub fn finish(&mut self, outcome: Option<Analysis>) {
        let sources = self.under_way.take().map(|load| load.0);
        match outcome {
            Some(analysis) => {
                self.done.retain(|older| !have_same_files(&older.sources, &analysis.sources));
                self.done.insert(0, analysis.into());
            }
            None => self.fatal = sources,
        }
    }

    /// Forgets those of libraries that are gone, or have other files now.
    pub fn keep_only(&mut self, libraries: &[Sources]) {
        self.done.retain(|analysis| libraries.iter().any(|library| have_same_files(&analysis.sources, library)));
    }
}

fn have_same_files(a: &Sources, b: &Sources) -> bool {
    a.files.iter().map(|file| &file.id).eq(b.files.iter().map(|file| &file.id))
}
