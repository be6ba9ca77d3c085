//! Paths as `file:` URIs, and back.

use std::path::{Path, PathBuf};

use lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::Value;

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// Editors that write URIs as browsers do leave these as they are, which `Uri` refuses.
const LEFT_RAW: &AsciiSet = &AsciiSet::EMPTY.add(b'[').add(b']').add(b'^').add(b'|');

/// Escapes what is left raw in each URI of a message.
pub fn mend_all(parameters: &mut Value) {
    match parameters {
        Value::Array(items) => items.iter_mut().for_each(mend_all),
        Value::Object(fields) => fields.iter_mut().for_each(|(name, value)| match value {
            Value::String(uri) if name == "uri" || name == "rootUri" => {
                *uri = utf8_percent_encode(uri, LEFT_RAW).to_string();
            }
            _ => mend_all(value),
        }),
        _ => {}
    }
}

/// `None` for a document that is no file, such as one that has never been saved.
pub fn to_path(uri: &Uri) -> Option<PathBuf> {
    let path = percent_decode_str(uri.as_str().strip_prefix("file:")?).decode_utf8().ok()?;
    let path = path.strip_prefix("//").filter(|local| local.starts_with('/')).unwrap_or(&path);
    let has_drive = cfg!(windows) && path.as_bytes().get(2) == Some(&b':');
    Some(path.get(usize::from(has_drive)..)?.into())
}

pub fn from_path(path: &Path) -> Uri {
    let path = path.to_string_lossy();
    let path = if cfg!(windows) { path.replace('\\', "/") } else { path.into_owned() };
    let lead = match path.as_bytes() {
        [b'/', b'/', ..] => "",
        [b'/', ..] => "//",
        _ => "///",
    };
    format!("file:{lead}{}", utf8_percent_encode(&path, ESCAPED)).parse().expect("all else is escaped")
}
