//! `gas report`, and `gas net --report`.

mod browser;
mod causes;
mod files;
mod state;

use serde_json::Value;

use crate::folder::Folder;

const ARENA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../assets/arena");
const ESCAPE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../assets/escape");

struct Page(String);

impl Page {
    fn read(folder: &Folder) -> Self {
        Self(folder.read("page.html"))
    }

    /// The last of the arguments is the option that takes the page's name.
    fn written_by(folder: &Folder, arguments: &[&str]) -> Self {
        let ran = folder.gas(&[arguments, &["page.html"]].concat());
        assert_eq!(ran.code, 0, "{}", ran.err);
        Self::read(folder)
    }

    fn data(&self, id: &str) -> Value {
        let (_, rest) = self.0.split_once(&format!("id=\"{id}\">")).unwrap_or_else(|| panic!("there is no {id}"));
        serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
    }

    fn recording(&self) -> Value {
        self.data("recording-data-0")
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

/// The item of `items` that `place` gives the number of.
fn item<'v>(items: &'v Value, place: &Value) -> &'v Value {
    &items[place.as_u64().unwrap() as usize]
}
