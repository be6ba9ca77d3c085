//! What of a library the server keeps to itself.

use super::{Definitions, Kind, NetExecution, Program, Replication, Step, TriggerWhen, Visibility, Wait, When};
use crate::formula::{Context, Formula, Node};
use crate::id::{AbilityIx, ArchetypeIx, AttributeIx, NodeIx};

impl Definitions {
    pub fn is_local_only(&self, ability: Option<AbilityIx>) -> bool {
        ability.is_some_and(|ability| self.abilities[ability].net.execution == NetExecution::LocalOnly)
    }

    pub fn replication_of(&self, archetype: Option<ArchetypeIx>) -> Replication {
        archetype.map(|archetype| self.archetypes[archetype].replication).unwrap_or_default()
    }

    pub fn is_secret(&self, attribute: AttributeIx) -> bool {
        self.attributes[attribute].visibility == Visibility::Server
    }

    /// Whether its `event` holds the figures of a `Server` attribute.
    pub fn tells_a_secret(&self, when: When) -> bool {
        when.kind.is_about_attribute() && self.is_secret(when.attribute())
    }

    pub fn find_in<T>(&self, node: NodeIx, test: &impl Fn(Node) -> Option<T>) -> Option<T> {
        let node = self.nodes[node];
        test(node).or_else(|| self.operands(node).find_map(|it| self.find_in(it, test)))
    }

    pub fn secret_in(&self, formula: Formula) -> Option<AttributeIx> {
        self.find_in(formula.root, &|node| match node {
            Node::Attribute(_, attribute) | Node::Base(_, attribute) => {
                Some(attribute).filter(|&it| self.is_secret(it))
            }
            _ => None,
        })
    }

    /// Whether a client could work out all that it will be shown of a new actor.
    pub fn can_foresee_arrival(&self, archetype: ArchetypeIx) -> bool {
        let definition = &self.archetypes[archetype];
        let shown = definition.starting_values.iter().filter(|value| !self.is_secret(value.attribute));
        let draws = |node| matches!(node, Node::Context(Context::Random)).then_some(());
        definition.replication != Replication::Minimal
            && (shown.filter_map(|value| value.formula))
                .all(|formula| self.secret_in(formula).is_none() && self.find_in(formula.root, &draws).is_none())
    }

    pub fn note_secrets(&mut self) {
        for place in 0..self.programs.len() {
            self.programs[place].is_secretive = self.is_secretive(&self.programs[place]);
        }
    }

    fn is_secretive(&self, program: &Program) -> bool {
        let hears = |reactions: &[super::Reaction]| reactions.iter().any(|it| self.tells_a_secret(it.when));
        let of_ability = |ability: AbilityIx| {
            let definition = &self.abilities[ability];
            let pulls = |when| matches!(when, TriggerWhen::Signal(when) if self.tells_a_secret(when));
            let waits =
                |pc| matches!(self.steps[pc as usize], Step::Wait(Wait::Signal(when)) if self.tells_a_secret(when));
            definition.net.execution == NetExecution::ServerOnly
                || definition.triggers.iter().any(|trigger| pulls(trigger.when))
                || program.stops.iter().copied().any(waits)
        };
        match program.kind {
            Kind::Ability => self.find(&program.name).is_some_and(|it| of_ability(it) && !self.is_local_only(Some(it))),
            Kind::Effect => self.names.effects.id(&program.name).is_some_and(|it| hears(&self.effects[it].reactions)),
            Kind::AttributeSet => self.names.sets.id(&program.name).is_some_and(|it| hears(&self.sets[it].reactions)),
            _ => true,
        }
    }
}
