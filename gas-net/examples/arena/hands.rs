//! A busy player's mouse and keys.

use std::time::Duration;

use gas_core::{AbilityId, ActorId, ActorView, Aim, Num, Point, World};

#[derive(Clone, Copy, Debug)]
pub enum Input {
    Press(AbilityId, Aim),
    Release(AbilityId),
}

/// Five times a second on average, they press a skill's key or click on the ground near an enemy. They know only what
/// their own machine shows.
#[derive(Debug)]
pub struct Hands {
    luck: u64,
    next_press: Duration,
    held: Option<(AbilityId, Duration)>,
}

impl Hands {
    pub fn new(seed: u64) -> Self {
        Self { luck: seed, next_press: Duration::ZERO, held: None }
    }

    fn roll(&mut self, sides: u64) -> u64 {
        self.luck = self.luck.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.luck >> 33) % sides
    }

    /// As a mouse gives it, with no round numbers.
    fn near(&mut self, point: Point, metres: u64) -> Point {
        let mut off = || Num::from_millionths(self.roll(metres * 2_000_000) as i64 - metres as i64 * 1_000_000);
        Point::new(point.x + off(), point.y + off())
    }

    /// What they do in this frame.
    pub fn input(&mut self, now: Duration, world: &World, hero: ActorId) -> Option<Input> {
        if let Some((ability, _)) = self.held.take_if(|held| held.1 <= now) {
            return Some(Input::Release(ability));
        }
        if now < self.next_press {
            return None;
        }
        self.next_press = now + Duration::from_millis(100 + self.roll(200));
        let (me, health) = (world.actor(hero).ok()?, world.library().attribute("Health").ok()?);
        let is_foe = |it: &ActorView<'_>| it.team() != me.team() && it.attribute(health).is_ok_and(|it| it > Num::ZERO);
        let foe = world.actors().filter(is_foe).min_by_key(|it| it.position().distance(me.position())).unwrap_or(me);
        let stride = world.library().ability("Stride").ok()?;
        if self.roll(2) == 0
            && let Some((skill, aim)) = self.choose_skill(world, me, foe)
        {
            self.held = Some((skill, now + Duration::from_millis(80)));
            return Some(Input::Press(skill, aim));
        }
        Some(Input::Press(stride, self.near(foe.position(), 3).into()))
    }

    /// One that can be used, if there is any. If not, they sometimes try one anyway.
    fn choose_skill(&mut self, world: &World, me: ActorView<'_>, foe: ActorView<'_>) -> Option<(AbilityId, Aim)> {
        let has_no_key =
            |id| ["Stride", "Flinch", "Respawn"].map(|name| world.library().ability(name).ok()).contains(&Some(id));
        let aims = [Aim::from(self.near(foe.position(), 1)), foe.id().into(), me.id().into()];
        let keys: Vec<_> = me.abilities().filter(|it| !has_no_key(it.id())).collect();
        let mut choices: Vec<(AbilityId, Aim)> = keys
            .iter()
            .filter_map(|key| Some((key.id(), aims.into_iter().find(|&aim| key.can_press(aim).is_ok())?)))
            .collect();
        if choices.is_empty() && self.roll(3) == 0 {
            choices.extend(keys.iter().map(|key| (key.id(), aims[1])));
        }
        choices.get(self.roll(choices.len().max(1) as u64) as usize).copied()
    }
}
