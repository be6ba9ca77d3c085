//! Stored timelines: one text file for each scenario.

use std::fmt::Write as _;
use std::path::{Path, PathBuf};
use std::{fs, io};

use similar::{ChangeTag, TextDiff};

use crate::error::Error;
use crate::terminal::{ERROR, GOOD};

pub struct Store<'p> {
    pub folder: &'p Path,
    pub bless: bool,
}

/// A name that every file system takes. One that had to lose anything gets a hash of the whole, so that no two
/// scenarios share a file, even where case is ignored.
fn file_name(scenario: &str) -> String {
    const LONGEST: usize = 80;
    let lower = scenario.to_lowercase();
    let words: Vec<&str> =
        lower.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let stem = words.join("-");
    // Windows keeps short names such as `con` and `com1` for its devices.
    if words.join(" ") == scenario && (5..=LONGEST).contains(&stem.len()) {
        return format!("{stem}.txt");
    }
    let hash = xxhash_rust::xxh32::xxh32(scenario.as_bytes(), 0);
    format!("{}_{hash:08x}.txt", &stem[..stem.floor_char_boundary(LONGEST)])
}

impl Store<'_> {
    fn path(&self, scenario: &str) -> PathBuf {
        self.folder.join(file_name(scenario))
    }

    /// Stores a timeline, or compares it with the stored one. Returns how they differ, if they do.
    pub fn settle(&self, scenario: &str, timeline: &str) -> Result<Option<String>, Error> {
        let path = self.path(scenario);
        let stored = match fs::read(&path) {
            // A checkout or an editor may have changed its encoding or its line endings.
            Ok(bytes) => Some(encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n")),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(Error::file("read", &path, error)),
        };
        if stored.as_ref().is_some_and(|stored| stored.trim_end() == timeline.trim_end()) {
            return Ok(None);
        }
        if self.bless {
            return self.write(&path, timeline).map(|()| None).map_err(|error| Error::file("write", &path, error));
        }
        Ok(Some(match stored {
            Some(stored) => format!(
                "the timeline differs from `{}`; if that is meant, add --bless\n{}",
                path.display(),
                diff(&stored, timeline)
            ),
            None => format!("the snapshot `{}` is missing; add --bless to write it\n", path.display()),
        }))
    }

    /// By way of another file, so that a failure leaves the old snapshot whole.
    fn write(&self, path: &Path, timeline: &str) -> io::Result<()> {
        fs::create_dir_all(self.folder)?;
        let draft = path.with_extension("new");
        fs::write(&draft, timeline)?;
        fs::rename(draft, path)
    }
}

/// Lines are matched without their padding, since one longer name moves a whole column.
fn diff(stored: &str, played: &str) -> String {
    let unpadded = |text: &str| {
        text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n").collect::<String>()
    };
    let (mut old, mut new) = (unpadded(stored), unpadded(played));
    if old == new {
        (old, new) = (stored.to_owned(), played.to_owned());
    }
    let (stored, played): (Vec<&str>, Vec<&str>) = (stored.lines().collect(), played.lines().collect());
    let diff = TextDiff::configure().timeout(std::time::Duration::from_secs(2)).diff_lines(&old, &new);
    let mut text = String::new();
    for hunk in diff.unified_diff().context_radius(2).iter_hunks() {
        let _ = writeln!(text, "{}", hunk.header());
        for change in hunk.iter_changes() {
            let line = change
                .new_index()
                .and_then(|at| played.get(at))
                .or(change.old_index().and_then(|at| stored.get(at)))
                .unwrap_or(&"");
            let _ = match change.tag() {
                ChangeTag::Equal => writeln!(text, " {line}"),
                ChangeTag::Delete => writeln!(text, "{ERROR}-{line}{ERROR:#}"),
                ChangeTag::Insert => writeln!(text, "{GOOD}+{line}{GOOD:#}"),
            };
        }
    }
    text
}
