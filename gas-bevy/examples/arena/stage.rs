//! The `data` of `assets/stage/looks.ron`.

use std::collections::BTreeMap;

use bevy::prelude::*;
use gas_bevy::{LibraryFailed, LibraryLoaded};
use gas_core::{ArchetypeId, Library, Num, TagId};
use serde::Deserialize;

use crate::shapes::Shape;

#[derive(Resource, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stage {
    pub cast: Vec<Place>,
    pub seats: Vec<Place>,
    bodies: BTreeMap<String, Paint>,
    cues: BTreeMap<String, Look>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Place {
    pub archetype: String,
    pub team: i32,
    pub at: (Num, Num),
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Look {
    pub shape: Shape,
    pub radius: f32,
    pub color: Paint,
    pub seconds: Option<f32>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub struct Paint(pub Color);

impl TryFrom<String> for Paint {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Srgba::hex(&text)
            .map(|color| Self(color.into()))
            .map_err(|_| format!("`{text}` is no color such as \"#ff8800\""))
    }
}

impl Stage {
    /// The name to show, and its color.
    pub fn body(&self, archetype: &str) -> Option<(&str, Color)> {
        self.bodies.iter().rfind(|(name, _)| archetype.starts_with(*name)).map(|(name, paint)| (name.as_str(), paint.0))
    }

    pub fn look(&self, library: &Library, cue: TagId) -> Option<Look> {
        std::iter::successors(Some(cue), |&tag| library.parent(tag))
            .find_map(|tag| self.cues.get(library.name(tag)).copied())
    }
}

pub fn plugin(app: &mut App) {
    app.add_observer(read);
}

fn read(loaded: On<LibraryLoaded>, mut commands: Commands) {
    let stage = loaded.library.data::<Stage>(ArchetypeId::named("Stage")).map_err(|error| error.to_string());
    match stage.and_then(|stage| stage.ok_or("there is no archetype `Stage` with `data`".into())) {
        Ok(stage) => commands.insert_resource(stage),
        Err(problem) => {
            error!("{problem}");
            commands.write_message(LibraryFailed::new(problem));
        }
    }
}
