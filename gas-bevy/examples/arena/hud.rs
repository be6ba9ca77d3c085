//! The player's pools, buffs, ability bar and tooltips.

use bevy::prelude::*;
use gas_bevy::{Controlled, Session};
use gas_core::{AbilityView, AttributeId, EffectView, Library, Num, TagId};

use crate::controls::{KEYS, bound};

pub const PANEL: Color = Color::srgb_u8(0x10, 0x14, 0x1a);
pub const GOLD: Color = Color::srgb_u8(0xf5, 0xd7, 0x6e);
const DIM: Color = Color::srgb_u8(0x4a, 0x55, 0x63);
const SLOT_WIDTH: f32 = 88.0;
const GAP: f32 = 6.0;
const BUFF_ICONS: usize = 8;
/// A hero has three of them.
const POOLS: [(&str, Color); 5] = [
    ("Health", Color::srgb_u8(0x3a, 0x94, 0x52)),
    ("Mana", Color::srgb_u8(0x36, 0x6f, 0xc9)),
    ("Energy", Color::srgb_u8(0xa8, 0x8a, 0x1f)),
    ("Rage", Color::srgb_u8(0xbf, 0x3f, 0x45)),
    ("Stamina", Color::srgb_u8(0x5d, 0x6b, 0x7c)),
];

#[derive(Component)]
#[require(Interaction)]
pub struct Slot(usize);

#[derive(Component)]
struct Pool(&'static str);

#[derive(Component)]
struct Buff(usize);

#[derive(Component)]
struct Tip;

/// A framed box whose first child is a fill and whose second is a label.
#[derive(Component, Default, PartialEq)]
struct Gauge(Option<Reading>);

#[derive(PartialEq)]
struct Reading {
    label: String,
    share: f32,
    frame: Color,
}

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn)
        .add_systems(Update, ((read_pools, read_buffs, read_slots), draw_gauges, show_tip).chain());
}

fn gauge(width: Val, height: f32, fill: Color, font_size: f32) -> impl Bundle {
    (
        Gauge::default(),
        Node {
            width,
            height: px(height),
            border: UiRect::all(px(1)),
            border_radius: BorderRadius::all(px(3)),
            align_items: AlignItems::Center,
            justify_content: JustifyContent::Center,
            ..default()
        },
        BackgroundColor(PANEL),
        children![
            (
                Node { position_type: PositionType::Absolute, left: px(0), height: percent(100), ..default() },
                BackgroundColor(fill)
            ),
            (Text::default(), TextFont::from_font_size(font_size), TextLayout::new(Justify::Center, LineBreak::NoWrap)),
        ],
    )
}

fn spawn(mut commands: Commands) {
    let row =
        || Node { column_gap: px(GAP), justify_content: JustifyContent::Center, width: percent(100), ..default() };
    let column = Node {
        flex_direction: FlexDirection::Column,
        row_gap: px(GAP),
        width: px((SLOT_WIDTH + GAP) * KEYS.len() as f32 - GAP),
        margin: UiRect { bottom: px(12), ..UiRect::AUTO },
        ..default()
    };
    commands.spawn(column).with_children(|hud| {
        let padded = Node {
            padding: UiRect::all(px(10)),
            border_radius: BorderRadius::all(px(3)),
            display: Display::None,
            ..default()
        };
        hud.spawn((Tip, padded, BackgroundColor(PANEL), Text::default(), TextFont::from_font_size(13.0)));
        hud.spawn(row()).with_children(|row| {
            (0..BUFF_ICONS).for_each(|place| _ = row.spawn((Buff(place), gauge(px(64), 32.0, DIM, 10.0))));
        });
        hud.spawn(row()).with_children(|row| {
            POOLS
                .into_iter()
                .for_each(|(name, color)| _ = row.spawn((Pool(name), gauge(percent(100), 20.0, color, 12.0))));
        });
        hud.spawn(row()).with_children(|row| {
            (0..KEYS.len()).for_each(|place| _ = row.spawn((Slot(place), gauge(px(SLOT_WIDTH), 58.0, DIM, 11.0))));
        });
    });
}

type Hero<'w, 's> = Single<'w, 's, Entity, With<Controlled>>;

fn read_pools(session: If<Res<Session>>, hero: Hero, pools: Query<(&Pool, &mut Gauge)>) {
    let Ok(hero) = session.actor(*hero) else { return };
    for (Pool(name), mut gauge) in pools {
        let reading = hero.attributes().find(|it| it.0 == AttributeId::named(name)).map(|(pool, left)| {
            let [left, most] = [left, hero.max(pool).ok().flatten().unwrap_or(left)].map(Num::to_f32);
            Reading { label: format!("{name} {left:.0} / {most:.0}"), share: left / most.max(1.0), frame: PANEL }
        });
        gauge.set_if_neq(Gauge(reading));
    }
}

fn read_buffs(session: If<Res<Session>>, hero: Hero, icons: Query<(&Buff, &mut Gauge)>) {
    let Ok(hero) = session.actor(*hero) else { return };
    let read = |effect: EffectView<'_>| {
        let kinds = [("Buff", POOLS[0].1), ("Debuff", POOLS[3].1)];
        let (_, frame) = kinds.into_iter().find(|kind| effect.is(TagId::named(kind.0)) == Ok(true))?;
        let stacks = if effect.stacks() > 1 { format!("x{} ", effect.stacks()) } else { String::new() };
        let (left, share) = effect
            .progress()
            .map_or((String::new(), 1.0), |it| (format!("{:.1}", it.remaining), 1.0 - it.fraction().to_f32()));
        Some(Reading { label: format!("{}\n{stacks}{left}", session.library().name(effect.effect())), share, frame })
    };
    for (&Buff(place), mut gauge) in icons {
        gauge.set_if_neq(Gauge(hero.effects().filter_map(read).nth(place)));
    }
}

fn ability_in(session: &Session, hero: Entity, slot: usize) -> Option<AbilityView<'_>> {
    session.actor(hero).ok()?.ability(bound(session, hero, slot)?).ok()
}

fn read_slots(session: If<Res<Session>>, hero: Hero, slots: Query<(&Slot, &mut Gauge)>) {
    for (&Slot(place), mut gauge) in slots {
        let reading = ability_in(&session, *hero, place).map(|ability| {
            let (charges, casting) = (ability.charges(), ability.runs().find_map(|run| run.progress()));
            let (state, share) = match (casting, ability.cooling()) {
                (Some(casting), _) => ("...".into(), casting.fraction()),
                (_, Some(cooling)) => (format!("{:.1}", cooling.remaining), Num::ONE - cooling.fraction()),
                _ if charges.max > 1 => (format!("{} of {}", charges.left, charges.max), Num::ZERO),
                _ => (" ".into(), Num::ZERO),
            };
            let label = format!("{}\n{}\n{state}", KEYS[place].0, session.library().name(ability.id()));
            Reading { label, share: share.to_f32(), frame: if ability.readiness().is_ok() { GOLD } else { DIM } }
        });
        gauge.set_if_neq(Gauge(reading));
    }
}

fn draw_gauges(
    gauges: Query<(&Gauge, &mut Node, &mut BorderColor, &Children), Changed<Gauge>>,
    mut fills: Query<&mut Node, Without<Gauge>>,
    mut labels: Query<&mut Text>,
) -> Result {
    for (Gauge(reading), mut node, mut border, children) in gauges {
        node.display = if reading.is_some() { Display::Flex } else { Display::None };
        if let Some(Reading { label, share, frame }) = reading {
            *border = BorderColor::all(*frame);
            fills.get_mut(children[0])?.width = percent(share.clamp(0.0, 1.0) * 100.0);
            labels.get_mut(children[1])?.set_if_neq(Text::new(label));
        }
    }
    Ok(())
}

fn tip(library: &Library, ability: AbilityView<'_>) -> String {
    let costs = ability.cost().map(|(pool, amount)| format!("{amount} {}", library.name(pool)));
    let cooldown = Some(ability.cooldown()).filter(|&it| it > Num::ZERO).map(|seconds| format!("{seconds} s cooldown"));
    let figures: Vec<String> =
        costs.chain(cooldown).chain(ability.range().map(|metres| format!("{metres} m"))).collect();
    format!("{}: {}\n{}", library.name(ability.id()), figures.join(", "), ability.tooltip())
}

fn show_tip(
    session: If<Res<Session>>,
    hero: Hero,
    slots: Query<(&Slot, &Interaction)>,
    panel: Single<(&mut Node, &mut Text), With<Tip>>,
) {
    let (node, mut text) = panel.into_inner();
    let hovered = slots.iter().find(|slot| *slot.1 != Interaction::None);
    let ability = hovered.and_then(|(slot, _)| ability_in(&session, *hero, slot.0));
    node.map_unchanged(|node| &mut node.display).set_if_neq(if ability.is_some() {
        Display::Flex
    } else {
        Display::None
    });
    if let Some(ability) = ability {
        text.set_if_neq(Text(tip(session.library(), ability)));
    }
}
