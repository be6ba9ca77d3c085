//! Words across the top: the controls, refusals, reloads and errors.

use bevy::prelude::*;
use gas_bevy::{Controlled, Disconnected, LibraryFailed, LibraryLoaded, PlayerNews, Refused, Session};
use gas_core::Refusal;
use gas_net::{PlayerEvent, Rejection};

use crate::controls::STRIDE;
use crate::hud::{GOLD, PANEL};

const CONTROLS: &str = "Right click: walk   Left click: attack   Q W E R: cast at the cursor   G: guide   F1: inspect";

/// A problem stays until it is over, and a remark for a moment.
#[derive(Resource, Default)]
struct Notices {
    problem: Option<String>,
    remark: Option<(String, Timer)>,
}

impl Notices {
    fn remark(&mut self, text: String, seconds: f32) {
        self.remark = Some((text, Timer::from_seconds(seconds, TimerMode::Once)));
    }
}

#[derive(Component)]
struct Banner;

pub fn plugin(app: &mut App) {
    app.init_resource::<Notices>()
        .add_systems(Startup, spawn)
        .add_systems(Update, (on_loaded, show).chain())
        .add_observer(on_refused)
        .add_observer(on_player_news)
        .add_observer(|_: On<Disconnected>, mut notices: ResMut<Notices>| {
            notices.problem.get_or_insert("There is no connection. Start the host, and then join again.".into());
        });
}

fn spawn(mut commands: Commands) {
    let margin = UiRect { top: px(10), ..UiRect::AUTO };
    let node = Node { margin, padding: UiRect::axes(px(12), px(6)), max_width: percent(90), ..default() };
    commands.spawn((Banner, node, BackgroundColor(PANEL), Text::default(), TextFont::from_font_size(13.0)));
}

fn show(time: Res<Time>, mut notices: ResMut<Notices>, banner: Single<(&mut Text, &mut TextColor), With<Banner>>) {
    notices.remark.take_if(|(_, timer)| timer.tick(time.delta()).is_finished());
    let (words, color) = match (&notices.problem, &notices.remark) {
        (Some(problem), _) => (problem.trim_end(), Color::srgb(1.0, 0.55, 0.55)),
        (_, Some((remark, _))) => (remark.as_str(), GOLD),
        _ => (CONTROLS, Color::srgb(0.62, 0.68, 0.75)),
    };
    let (mut text, mut text_color) = banner.into_inner();
    text.set_if_neq(Text::new(words));
    text_color.set_if_neq(TextColor(color));
}

fn on_refused(
    refused: On<Refused>,
    session: Res<Session>,
    own: Query<(), With<Controlled>>,
    mut notices: ResMut<Notices>,
) {
    let library = session.library();
    let reason = match refused.rejection {
        _ if refused.ability == STRIDE || !own.contains(refused.entity) => return,
        Rejection::Refused(Refusal::Cooldown { remaining }) => format!("ready in {remaining:.1} s"),
        Rejection::Refused(Refusal::Cost { pool, .. }) => format!("not enough {}", library.name(pool)),
        Rejection::Refused(Refusal::BadTarget) => "nothing to aim at in range".into(),
        Rejection::Refused(Refusal::BlockedByEffect(effect)) => format!("blocked by {}", library.name(effect)),
        reason => reason.to_string(),
    };
    notices.remark(format!("{}: {reason}", library.name(refused.ability)), 1.5);
}

fn on_loaded(
    mut loads: MessageReader<LibraryLoaded>,
    mut failures: MessageReader<LibraryFailed>,
    mut notices: ResMut<Notices>,
) {
    for LibraryLoaded { reloaded, .. } in loads.read() {
        notices.problem = None;
        if let Some(reloaded) = reloaded {
            let changes: String = reloaded.changes.iter().take(3).map(|change| format!("; {change}")).collect();
            notices.remark(format!("Reloaded{changes}"), 4.0);
        }
    }
    if let Some(LibraryFailed { message: problem, .. }) = failures.read().last() {
        notices.problem = Some(problem.lines().take(12).collect::<Vec<_>>().join("\n"));
    }
}

fn on_player_news(news: On<PlayerNews>, mut notices: ResMut<Notices>) {
    match news.0 {
        PlayerEvent::Refused(refusal) => notices.problem = Some(format!("Turned away: {refusal}")),
        PlayerEvent::Lost => notices.remark("The host is not answering".into(), 5.0),
        PlayerEvent::Reloaded => notices.remark("The host has edited the assets".into(), 4.0),
        _ => {}
    }
}
