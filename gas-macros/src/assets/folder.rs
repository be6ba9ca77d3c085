//! Loading the assets inside the compiler.

use std::env;
use std::path::{Path, PathBuf};

use gas_core::{Library, LoadError};

pub struct Folder {
    pub library: Library,
    /// Where the game's `Cargo.toml` is.
    pub package: PathBuf,
    /// The path that the loader was given, which begins the name of each file.
    root: PathBuf,
}

impl Folder {
    /// Fails with a message for each mistake.
    pub fn load(path: &str) -> Result<Self, Vec<String>> {
        let Some(package) = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from) else {
            return Err(vec![format!("`{path}` is relative to `CARGO_MANIFEST_DIR`, which is not set")]);
        };
        // The compiler names Rust files from its working directory, and editors follow paths of that kind.
        let here = env::current_dir().unwrap_or_default();
        let root = package.strip_prefix(here).unwrap_or(&package).join(path);
        if root.try_exists().is_ok_and(|exists| !exists) {
            return Err(vec![format!("there is no folder `{path}`; the path is relative to this crate's Cargo.toml")]);
        }
        Ok(Self { library: Library::load(&root).map_err(messages)?, package, root })
    }

    /// The text of each file, with a name that is the same on every machine.
    pub fn portable_sources(&self) -> impl Iterator<Item = (String, &str)> {
        self.library.sources().map(|(name, text)| {
            let file = Path::new(name);
            let below = file.strip_prefix(&self.root).ok().filter(|below| !below.as_os_str().is_empty());
            let below = below.or(file.file_name().map(Path::new)).unwrap_or(file);
            (below.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/"), text)
        })
    }
}

/// As `gas check` prints them, less the word that the compiler puts in front.
pub fn messages(error: LoadError) -> Vec<String> {
    error.diagnostics().iter().map(|problem| problem.to_string().trim_start_matches("error: ").to_owned()).collect()
}
