//! `gas show`.

use std::io::Write;
use std::path::Path;

use gas_core::Save;

use crate::error::Error;

pub fn run(file: &Path, out: &mut impl Write) -> Result<(), Error> {
    let save = Save::read(file).map_err(|error| Error::file("read", file, error))?;
    Ok(out.write_all(save.to_ron().as_bytes())?)
}
