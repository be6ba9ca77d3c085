//! Reading and replacing the files of saves and replays.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use super::FileError;
use crate::limits;

pub(super) fn read(path: &Path) -> Result<Vec<u8>, FileError> {
    let (file, mut bytes, limit) = (File::open(path)?, Vec::new(), limits::SAVE_BYTES as u64);
    if file.metadata()?.len() > limit || file.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(FileError::TooLarge);
    }
    Ok(bytes)
}

/// A new file beside `path`. Another writer may be at work there, or a crash may have left its draft.
fn draft_beside(path: &Path) -> io::Result<(PathBuf, File)> {
    (0..)
        .map(|nth: u32| path.with_file_name(format!(".gas-draft-{nth}")))
        .find_map(|draft| match File::create_new(&draft) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => None,
            created => Some(created.map(|file| (draft, file))),
        })
        .expect("the search ends only with a name")
}

/// Gives `path` these bytes whole, or leaves it as it was. Returns the file, open for more.
pub(super) fn replace(path: &Path, bytes: &[u8]) -> io::Result<File> {
    let old = path.metadata().ok();
    // A pipe or a device must be written to, not replaced.
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        let mut file = File::options().write(true).open(path)?;
        return file.write_all(bytes).map(|()| file);
    }
    let path = if old.is_some() { path.canonicalize()? } else { path.to_owned() };
    let (draft, mut file) = draft_beside(&path)?;
    let finish = || {
        old.map_or(Ok(()), |old| file.set_permissions(old.permissions()))?;
        file.write_all(bytes)?;
        file.sync_all()?;
        fs::rename(&draft, &path)
    };
    finish().inspect_err(|_| _ = fs::remove_file(&draft))?;
    Ok(file)
}
