//! `gas new`.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use crate::error::Error;

const STARTER: [(&str, &str); 3] = [
    ("rules.ron", include_str!(concat!(env!("GAS_STARTER"), "/rules.ron"))),
    ("abilities.ron", include_str!(concat!(env!("GAS_STARTER"), "/abilities.ron"))),
    ("scenarios.ron", include_str!(concat!(env!("GAS_STARTER"), "/scenarios.ron"))),
];

pub fn run(folder: &Path, out: &mut impl Write) -> Result<(), Error> {
    let files = STARTER.map(|(name, text)| (folder.join(name), text));
    if let Some((path, _)) = files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
        return Err(Error::Usage(format!("`{}` already exists, so nothing was written", path.display())));
    }
    fs::create_dir_all(folder).map_err(|error| Error::file("make the folder", folder, error))?;
    for (path, text) in files {
        let written = File::create_new(&path).and_then(|mut file| file.write_all(text.as_bytes()));
        written.map_err(|error| Error::file("write", &path, error))?;
        writeln!(out, "wrote {}", path.display())?;
    }
    let folder = folder.display().to_string();
    let folder = if folder.contains(' ') { format!("\"{folder}\"") } else { folder };
    Ok(writeln!(out, "\nNext, try `gas run {folder}` and `gas test {folder}`.")?)
}
