//! Finding a library's files through an asset source.

use std::path::Path;

use bevy_asset::io::ErasedAssetReader;
use bevy_asset::{AssetPath, AssetServer, AssetServerMode};
use bevy_tasks::futures_lite::StreamExt;

/// In name order, or why they cannot be listed.
pub(crate) type Listing = Result<Vec<AssetPath<'static>>, String>;

/// A link to a folder above would go on for ever.
const DEEPEST: usize = 32;

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

fn is_source(path: &Path) -> bool {
    ["ron", "csv", "tsv"].iter().any(|extension| has_extension(path, extension))
}

/// A root that names a file is not looked for, since the web cannot list folders.
pub(crate) async fn list(server: AssetServer, roots: Vec<AssetPath<'static>>) -> Listing {
    let mut files = Vec::new();
    for root in roots {
        if is_source(root.path()) {
            files.push(root);
            continue;
        }
        let source = server.get_source(root.source()).map_err(|error| error.to_string())?;
        let reader = match server.mode() {
            AssetServerMode::Unprocessed => source.reader(),
            AssetServerMode::Processed => source.processed_reader().map_err(|error| error.to_string())?,
        };
        let found = walk(reader, &root).await?;
        if !found.iter().any(|file| has_extension(file.path(), "ron")) {
            return Err(format!("there are no .ron files in `{root}`"));
        }
        files.extend(found);
    }
    files.sort_by_cached_key(ToString::to_string);
    files.dedup();
    Ok(files)
}

async fn walk(reader: &dyn ErasedAssetReader, root: &AssetPath<'static>) -> Listing {
    let (mut files, mut folders) = (Vec::new(), vec![(root.path().to_owned(), 0)]);
    while let Some((folder, depth)) = folders.pop() {
        if depth > DEEPEST {
            return Err(format!("the folders in `{root}` are more than {DEEPEST} deep; does a link lead back up?"));
        }
        let entries = reader.read_directory(&folder).await;
        let mut entries = entries.map_err(|error| format!("cannot list `{}`: {error}", folder.display()))?;
        while let Some(path) = entries.next().await {
            if path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".")) {
                continue;
            }
            if reader.is_directory(&path).await.unwrap_or(false) {
                folders.push((path, depth + 1));
            } else if is_source(&path) {
                files.push(AssetPath::from_path_buf(path).with_source(root.source().clone_owned()));
            }
        }
    }
    Ok(files)
}
