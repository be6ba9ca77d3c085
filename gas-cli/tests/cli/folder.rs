//! A temporary folder to run `gas` in.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;
use walkdir::WalkDir;

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Their paths from that folder, in order.
pub fn files_in(folder: &Path) -> Vec<String> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap);
    let name = |file: &Path| file.strip_prefix(folder).unwrap().display().to_string().replace('\\', "/");
    entries.filter(|entry| entry.file_type().is_file()).map(|file| name(file.path())).collect()
}

pub struct Folder(pub TempDir);

pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Folder {
    pub fn empty() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn with(name: &str, bytes: impl AsRef<[u8]>) -> Self {
        let folder = Self::empty();
        folder.write(name, bytes);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Returns the names of the copies, which start with `to`.
    pub fn copy(&self, from: &Path, to: &str) -> Vec<String> {
        let copy = |name: String| {
            let copy = format!("{to}{name}");
            self.write(&copy, fs::read(from.join(name)).unwrap());
            copy
        };
        files_in(from).into_iter().map(copy).collect()
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_gas"));
        command.args(arguments).current_dir(self.0.path()).env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
        command
    }

    /// For arguments without spaces.
    pub fn line(&self, arguments: &str) -> Ran {
        self.gas(&Vec::from_iter(arguments.split_whitespace()))
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn gas(&self, arguments: &[&str]) -> Ran {
        let output = self.command(arguments).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Ran { code: output.status.code().unwrap(), out, err }
    }
}

impl Ran {
    /// The output of a run that had nothing to complain of.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!((self.code, self.err.as_str()), (0, ""));
        self.out
    }

    #[track_caller]
    pub fn refused_with(self, message: &str) {
        assert!(
            self.code == 2 && self.err.contains(message),
            "no {message:?} in exit {}:\n{}{}",
            self.code,
            self.err,
            self.out
        );
    }
}
