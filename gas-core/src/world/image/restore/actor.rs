//! Restoring an actor's body, attributes and tags.

use rand_pcg::Pcg32;

use super::{MOST_COUNTED, Restorer, saved};
use crate::geometry::FARTHEST;
use crate::handle::ActorId;
use crate::id::{ActorIx, ArchetypeIx, AttributeIx, Id, LayoutIx, SetIx};
use crate::library::{AttributeKind, Layout};
use crate::num::Num;
use crate::tag::{TagSet, lineage};
use crate::world::actor::{Actor, Faulty, Presence, Serial};
use crate::world::image::Remedy;
use crate::world::image::adapt::Chore;
use crate::world::origin::birth_check;
use crate::world::tags::Tags;
use crate::world::values::{Slot, Values};

fn in_order<T>(items: &[T], serial: impl Fn(&T) -> Serial, last: Serial) -> bool {
    [0].into_iter().chain(items.iter().map(serial)).chain([last.saturating_add(1)]).is_sorted_by(|a, b| a < b)
}

/// One counter numbers all of these, and 0 stands for the actor itself.
fn has_own_serials(image: &saved::Actor) -> bool {
    let mut serials = Vec::from_iter(image.effects.iter().map(|it| it.serial));
    serials.extend(image.abilities.iter().map(|it| it.serial));
    serials.extend(image.runs.iter().map(|it| it.serial));
    serials.extend(image.projectiles.iter().map(|it| it.serial));
    serials.extend(image.motion.iter().map(|it| it.serial));
    serials.sort_unstable();
    in_order(&serials, |&it| it, image.last_serial)
}

impl Restorer<'_> {
    pub(super) fn actor(&mut self, image: &saved::Actor) -> Actor {
        let (birth, kind) = (self.id(image.id), image.archetype.as_deref().unwrap_or_default());
        let check = self.journey.map_or(image.check, |journey| birth_check(journey.salt, birth, kind));
        (self.holder, self.departed) = (ActorId { birth, check }, image.departed);
        self.check_shape(image);
        let archetype = image.archetype.as_ref().and_then(|name| self.wanted(name));
        let mut actor = Actor {
            layout: self.layout(image, archetype),
            presence: if image.departed { Presence::Gone } else { Presence::Started },
            host_moved: image.host_moved,
            replication: image.replication.unwrap_or(self.lib.replication_of(archetype)),
            tags: self.tag_counts(image),
            last_serial: image.last_serial,
            team: image.team,
            position: self.point(image.position),
            radius: image.radius,
            placed_at: self.time(image.placed_at),
            dice: Pcg32::from_state(image.dice.0, image.dice.1),
            archetype,
            owner: self.id(image.owner),
            check,
            ..Actor::blank(birth)
        };
        self.attributes(image, &mut actor);
        image.effects.iter().for_each(|instance| self.instance(instance, &mut actor));
        actor.effects.shrink_to_fit();
        self.abilities(image, &mut actor);
        for (set, nth, until) in &image.resting {
            if let Some(set) =
                self.lib.find(set).filter(|&set: &SetIx| self.lib.sets[set].reactions.len() > *nth as usize)
            {
                actor.more_mut().resting.push(((set, *nth as usize), self.time(*until)));
            }
        }
        if self.journey.is_none() && (image.birthmark.is_some() || !image.made.is_empty()) {
            (actor.more_mut().birthmark, actor.more_mut().made) = (image.birthmark, image.made.clone());
        }
        if !image.states.is_empty() {
            actor.more_mut().states = image.states.clone().into_iter().collect();
        }
        if image.leaves_at.is_some() {
            actor.more_mut().leaves_at = self.due(image.leaves_at);
        }
        if let Some(kit) = image.archetype.as_ref().and_then(|name| self.image.kits.get(name)) {
            self.follow_kit(kit, &mut actor);
        }
        self.space(image, &mut actor);
        actor.review_interests(self.lib);
        actor
    }

    fn check_shape(&mut self, image: &saved::Actor) {
        let last = image.last_serial;
        let ordered = last < MOST_COUNTED
            && in_order(&image.effects, |it| it.serial, last)
            && in_order(&image.abilities, |it| it.serial, last)
            && in_order(&image.runs, |it| it.serial, last)
            && in_order(&image.projectiles, |it| it.serial, last);
        self.require(ordered, "an actor's serial numbers are out of order");
        self.require(
            self.is_sighting || has_own_serials(image),
            "a serial number is in use twice, or was never given out",
        );
        let idle = image.runs.is_empty() && image.motion.is_none() && image.queued.is_none();
        self.require(idle || !image.departed, "an actor that has left is still acting");
        let nameless = image.departed && image.check == 0 && image.archetype.is_none();
        let bare = image.attributes.is_empty()
            && image.tags.is_empty()
            && image.effects.is_empty()
            && image.abilities.is_empty();
        self.require((nameless && bare) || image.id != ActorIx::NOBODY, "actor 0 is somebody");
        self.require((Num::ZERO..=FARTHEST).contains(&image.radius), "a radius is out of range");
    }

    /// A library has only the combinations of sets that its archetypes and scenarios use, so this takes the nearest.
    fn layout(&mut self, image: &saved::Actor, archetype: Option<ArchetypeIx>) -> LayoutIx {
        let (lib, own) = (self.lib, archetype.map(|archetype| self.lib.archetypes[archetype].layout));
        if let Some(layout) = own.filter(|_| image.own_sets.is_empty()) {
            return layout;
        }
        let inherited = own.map_or(&[][..], |layout| &lib.layouts[layout].sets);
        let named = image.sets.iter().filter(|_| own.is_none()).chain(&image.own_sets);
        let wanted: Vec<SetIx> = inherited.iter().copied().chain(named.filter_map(|set| self.wanted(set))).collect();
        let fits =
            |layout: &Layout| layout.sets.starts_with(inherited) && layout.sets.iter().all(|it| wanted.contains(it));
        let candidates = lib.layouts.iter().filter(|(_, layout)| fits(layout));
        candidates
            .max_by_key(|(_, layout)| (layout.sets == wanted, layout.sets.len()))
            .map_or(LayoutIx::at(0), |it| it.0)
    }

    fn attributes(&mut self, image: &saved::Actor, actor: &mut Actor) {
        let (lib, layout) = (self.lib, &self.lib.layouts[actor.layout]);
        let has_value = |attribute: AttributeIx| lib.attributes[attribute].kind != AttributeKind::Meta;
        let mut lacking: Vec<bool> = layout.attributes.iter().map(|&attribute| has_value(attribute)).collect();
        actor.values = Values::zeros(lacking.len());
        for (name, saved) in &image.attributes {
            let Some(attribute) = self.wanted(name) else { continue };
            let Some(slot) = layout.slot(attribute).filter(|&slot| std::mem::take(&mut lacking[slot])) else {
                self.report("attribute", name, Remedy::Dropped("the actor has no place for it any more"));
                continue;
            };
            let follows = saved.pristine && self.assets_are_edited() && !self.departed;
            let edited = lib.starting_constant(actor.archetype, attribute).filter(|_| follows);
            let base = saved.base.unwrap_or(saved.value);
            actor.values[slot] = match lib.attributes[attribute].kind {
                AttributeKind::Pool => Slot { current: base, base: Num::MAX },
                _ => Slot { current: saved.value, base: edited.unwrap_or(base) },
            };
            Self::faults(actor, 0, &saved.faulting, Faulty::of_attribute(lib, attribute));
        }
        let new: Vec<AttributeIx> = layout.attributes.iter().zip(lacking).filter(|it| it.1).map(|it| *it.0).collect();
        if !new.is_empty() {
            self.plan(Chore::StartAttributes(new));
        }
    }

    /// Marks the `numbers` among `live` as faults that have been reported.
    pub(super) fn faults(
        actor: &mut Actor,
        serial: Serial,
        numbers: &[u32],
        live: impl Iterator<Item = Option<Faulty>>,
    ) {
        if !numbers.is_empty() {
            let reported = (0..).zip(live).filter(|it| numbers.contains(&it.0)).filter_map(|it| Some((serial, it.1?)));
            actor.more_mut().faulting.extend(reported);
        }
    }

    /// The loss of a tag that only an effect or a run gave is no loss of the actor's.
    fn tag_counts(&mut self, image: &saved::Actor) -> Tags {
        let (lib, mut tags) = (self.lib, Tags::default());
        for (name, &saved::TagCount { count, loose }) in &image.tags {
            self.require(count >= loose.max(1), "a tag's count is too low");
            if let Some(tag) = if loose > 0 { self.wanted(name) } else { lib.find(name) } {
                tags.hold(lib, tag, count, loose);
            }
        }
        if self.assets_are_edited() {
            let lineages = image.tags.keys().flat_map(|name| lineage(name));
            let before: TagSet = lineages.filter_map(|name| lib.find(name)).collect();
            let now: TagSet = tags.exact().flat_map(|(tag, ..)| lib.tags[tag].lineage.iter()).collect();
            differences(before.iter(), now.iter()).for_each(|(tag, gained)| self.plan(Chore::ParentTag(tag, gained)));
        }
        tags
    }

    /// What the archetype has gained since is given, and what it has lost is taken away.
    fn follow_kit(&mut self, kit: &saved::Kit, actor: &mut Actor) {
        let Some(archetype) = actor.archetype.filter(|_| self.assets_are_edited() && !self.departed) else { return };
        let (lib, definition) = (self.lib, &self.lib.archetypes[archetype]);
        if actor.radius == kit.radius {
            actor.radius = definition.radius;
        }
        let tags = differences(kit.tags.iter().filter_map(|tag| lib.find(tag)), definition.tags.iter().copied());
        let lasting = definition.effects.iter().copied().filter(|&effect| !lib.effects[effect].is_instant());
        let effects = differences(kit.effects.iter().filter_map(|effect| lib.find(effect)), lasting);
        let known: Vec<_> = kit.abilities.iter().filter_map(|(name, level)| Some((lib.find(name)?, *level))).collect();
        let lost = known.iter().filter(|old| definition.abilities.iter().all(|new| new.0 != old.0));
        // A level that play has changed stays.
        let untouched = |&&(ability, _): &&_| match known.iter().find(|old| old.0 == ability) {
            Some(&(_, level)) => actor.known(ability).is_some_and(|known| known.direct_level() == Some(level)),
            None => actor.known(ability).is_none_or(|known| known.direct_level().is_none()),
        };
        let gained = definition.abilities.iter().filter(|new| !known.contains(new)).filter(untouched);
        (tags.map(|(tag, gained)| if gained { Chore::AddTag(tag) } else { Chore::RemoveTag(tag) }))
            .chain(lost.map(|&(ability, _)| Chore::Revoke(ability)))
            .chain(gained.map(|&(ability, level)| Chore::Grant(ability, level)))
            .chain(effects.map(|(effect, gained)| if gained { Chore::Apply(effect) } else { Chore::Remove(effect) }))
            .for_each(|chore| self.plan(chore));
    }
}

/// What only `old` has, with `false`, and then what only `new` has, with `true`. Repeats count.
pub(super) fn differences<T: PartialEq>(
    old: impl Iterator<Item = T>,
    new: impl Iterator<Item = T>,
) -> impl Iterator<Item = (T, bool)> {
    let mut lost: Vec<T> = old.collect();
    let mut is_new = |item: &T| lost.iter().position(|other| other == item).map(|at| lost.remove(at)).is_none();
    let gained: Vec<T> = new.filter(|item| is_new(item)).collect();
    lost.into_iter().map(|item| (item, false)).chain(gained.into_iter().map(|item| (item, true)))
}
