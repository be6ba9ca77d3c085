//! The debug overlay.

use bevy_app::{App, Plugin, Startup, Update};
use bevy_color::Color;
use bevy_ecs::prelude::*;
use bevy_text::TextFont;
use bevy_ui::prelude::*;

use crate::{Controlled, Session};

/// Shows [`Session::describe`] in the top left corner, in Bevy's default font. It needs the feature `overlay`.
#[derive(Debug)]
pub struct OverlayPlugin;

/// What the overlay shows. The game chooses the keys or clicks that change it.
#[derive(Resource, Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Overlay {
    /// Off by default.
    pub visible: bool,
    /// With `None`, or once its actor is gone, the one that is [`Controlled`].
    pub entity: Option<Entity>,
}

#[derive(Component)]
struct Panel;

impl Plugin for OverlayPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<Overlay>().add_systems(Startup, spawn).add_systems(Update, refresh);
    }
}

fn spawn(mut commands: Commands) {
    commands.spawn((
        Panel,
        Node { position_type: PositionType::Absolute, padding: UiRect::all(px(8)), ..Node::default() },
        Text::default(),
        TextFont::from_font_size(12.0),
        BackgroundColor(Color::srgba(0.0, 0.0, 0.0, 0.85)),
        GlobalZIndex(i32::MAX),
    ));
}

fn refresh(
    overlay: Res<Overlay>,
    session: Option<Res<Session>>,
    own: Query<Entity, With<Controlled>>,
    panel: Single<(&mut Node, &mut Text), With<Panel>>,
) {
    let (node, mut text) = panel.into_inner();
    let session = session.filter(|_| overlay.visible);
    node.map_unchanged(|node| &mut node.display).set_if_neq(if session.is_some() {
        Display::Flex
    } else {
        Display::None
    });
    if let Some(session) = session {
        let chosen = overlay.entity.filter(|&entity| session.actor(entity).is_ok()).or(own.iter().next());
        text.set_if_neq(Text(session.describe(chosen)));
    }
}
