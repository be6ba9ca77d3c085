//! Why a command could not do its job.

use std::io;
use std::path::Path;

use gas_core::{LoadError, UnknownName};

use crate::terminal::ERROR;

/// Each exits with 2.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0:#}")]
    Load(#[from] LoadError),
    #[error("{ERROR}error{ERROR:#}: {0}")]
    Name(#[from] UnknownName),
    #[error("{ERROR}error{ERROR:#}: {0}")]
    Usage(String),
    #[error("{ERROR}error{ERROR:#}: cannot write the output: {0}")]
    Output(#[from] io::Error),
}

impl Error {
    pub fn file(action: &str, path: &Path, why: impl std::fmt::Display) -> Self {
        Self::Usage(format!("cannot {action} `{}`: {why}", path.display()))
    }
}
