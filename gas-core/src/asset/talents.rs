//! An effect's `ability_modifiers`.

use super::Compiler;
use super::attributes::ADJUSTMENT_FIELDS;
use super::live::Owner;
use super::shapes::Fields;
use super::tree::{Item, Word};
use crate::formula::Type;
use crate::id::{AbilityIx, EffectIx};
use crate::library::{AbilityModifier, Instancing, Property};
use crate::limits;

/// A variable is known by name until the ability is: each keeps it in another place.
enum Change {
    Plain(Property),
    Variable(Word),
}

impl Compiler<'_> {
    pub(super) fn ability_modifiers(&mut self, list: Option<&Item>, effect: EffectIx) -> Vec<AbilityModifier> {
        self.each(list, |this, item| this.ability_modifier(item, effect))
    }

    fn ability_modifier(&mut self, item: &Item, effect: EffectIx) -> Option<AbilityModifier> {
        let names = [&["ability", "tags", "change"][..], &ADJUSTMENT_FIELDS].concat();
        let fields = self.report.fields(item, "an ability modifier", &names);
        let change = self.report.required(&fields, "change").and_then(|change| self.change(change));
        // Live formulas can read charges and levels, so what changes those must be live too.
        self.in_figure = matches!(change, Some(Change::Plain(Property::Charges | Property::Level)));
        let adjustment = self.adjustment(&fields, self.in_figure.then_some(Owner::FigureModifier(effect)));
        self.in_figure = false;
        let (abilities, change) = (self.family(&fields)?, change?);
        let changes: Vec<_> =
            abilities.iter().filter_map(|&ability| Some((ability, self.property(ability, &change)?))).collect();
        let (span, written) = (fields.get("change")?.span, &self.files[item.span.file as usize].text);
        if changes.is_empty() {
            let who = match (fields.get("ability"), &abilities[..]) {
                (Some(_), &[only]) => format!("`{}` has no", self.catalog.names.abilities.name(only)),
                _ => "no ability with these tags has a".into(),
            };
            self.report.error(span, format!("{who} `{}` to change", &written[span.range()]));
        }
        for &(ability, property) in &changes {
            if let Change::Variable(name) = &change {
                let entry = &self.catalog.abilities[self.catalog.names.abilities.name(ability)];
                self.report.seen.variable_of(name, &entry.fields);
            }
            if !self.out.abilities[ability].modifiable.contains(&property) {
                self.out.abilities[ability].modifiable.push(property);
            }
            if let (Property::Variable(slot), Change::Variable(name)) = (property, &change)
                && self.out.abilities[ability].instancing == Instancing::PerActor
                && self.out.abilities[ability].written.contains(&slot)
            {
                let ability = self.catalog.names.abilities.name(ability);
                let message =
                    format!("`{ability}` sets and keeps `{}`, so a change to it would outlast this effect", name.text);
                self.report
                    .error(span, message)
                    .help("give the ability a second variable for the part that talents change");
            }
        }
        Some(AbilityModifier { changes, adjustment })
    }

    fn change(&mut self, item: &Item) -> Option<Change> {
        let plain = [
            ("Cooldown", Property::Cooldown),
            ("Charges", Property::Charges),
            ("Range", Property::Range),
            ("Level", Property::Level),
        ];
        match self.report.variant(item, "`change`", &["Cost", "Cooldown", "Charges", "Range", "Level", "Var"])? {
            "Cost" => {
                let pool = self.report.arguments(item, "Cost(\"Pool\")").and_then(|[pool]| self.report.text(pool))?;
                self.pool_named(&pool).map(|pool| Change::Plain(Property::Cost(pool)))
            }
            "Var" => self
                .report
                .arguments(item, "Var(\"name\")")
                .and_then(|[name]| self.report.text(name))
                .map(Change::Variable),
            _ => self.report.choice(Some(item), "", &plain).map(Change::Plain),
        }
    }

    /// In order.
    fn family(&mut self, fields: &Fields) -> Option<Vec<AbilityIx>> {
        match (fields.get("ability"), fields.get("tags")) {
            (Some(ability), None) => Some(vec![self.ability(ability)?]),
            (None, Some(tags)) => {
                let filter = self.tag_filter(Some(tags));
                self.report
                    .has_room_for(self.out.abilities.len() / limits::GLANCES_PER_PART, tags.span)
                    .then_some(())?;
                let family = self.out.abilities.iter().filter(|(_, ability)| ability.tags.intersects(&filter));
                let family = Vec::from_iter(family.map(|(id, _)| id));
                (self.report.has_room_for(family.len(), tags.span) && !self.report.has_error_in(tags.span))
                    .then_some(family)
            }
            (None, None) if fields.damaged => None,
            _ => {
                self.report.error(fields.span, "an ability modifier takes either `ability` or `tags`");
                None
            }
        }
    }

    /// `None` if the ability has no such thing.
    fn property(&self, ability: AbilityIx, change: &Change) -> Option<Property> {
        let ability = &self.out.abilities[ability];
        match *change {
            Change::Variable(ref name) => {
                let numeric = |kind| matches!(kind, Type::Number | Type::Unknown);
                let slot = ability.variables.iter().position(|it| it.name == *name.text && numeric(it.kind))?;
                Some(Property::Variable(slot as u32))
            }
            Change::Plain(property) => Some(property).filter(|_| match property {
                Property::Cost(pool) => ability.cost.iter().any(|cost| cost.pool == pool),
                Property::Cooldown | Property::Charges => ability.cooldown.is_some(),
                Property::Range => ability.target.as_ref().is_some_and(|target| target.range.is_some()),
                Property::Level | Property::Variable(_) => true,
            }),
        }
    }
}
