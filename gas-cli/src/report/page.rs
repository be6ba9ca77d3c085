//! One HTML file, with its style, script and data inside it.

use std::path::Path;

use gas_core::tools::Index;
use serde::Serialize;

use super::listing::listing;
use super::recording::Recording;
use crate::destination::{self, DOCTYPE};
use crate::error::Error;

macro_rules! page_files {
    ($($name:literal),*) => {
        concat!($(include_str!(concat!("page/", $name))),*)
    };
}

/// They share one scope, in this order.
const SCRIPT: &str = page_files!(
    "dom.js",
    "format.js",
    "recording.js",
    "view.js",
    "canvas.js",
    "transport.js",
    "plots.js",
    "lanes.js",
    "charts.js",
    "map.js",
    "state.js",
    "events.js",
    "causes.js",
    "meters.js",
    "library.js",
    "main.js"
);

/// JSON has `<` only inside strings, and with none left no text can end the element or open a comment.
fn data(id: &str, value: &impl Serialize) -> String {
    let json = serde_json::to_string(value).expect("it has no map with other keys than text");
    format!("<script type=\"application/json\" id=\"{id}\">{}</script>\n", json.replace('<', "\\u003c"))
}

pub fn write_page(file: &Path, index: &Index, recordings: &[Recording]) -> Result<(), Error> {
    let mut page = format!("{DOCTYPE}\n{}<style>\n{}</style>\n", page_files!("head.html"), page_files!("style.css"));
    page += page_files!("body.html");
    page += &data("library-data", &listing(index));
    page += &data("headings-data", &Vec::from_iter(recordings.iter().map(|recording| &recording.heading)));
    page.extend(recordings.iter().enumerate().map(|(nth, it)| data(&format!("recording-data-{nth}"), it)));
    page += &format!("<script>\n\"use strict\";\n{SCRIPT}</script>\n");
    destination::write(file, page)
}
