//! Which changes of attributes and tags a host wants to hear of. No result depends on it.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::{EventKind, Refusal};
use crate::handle::{ActorId, AttributeId, TagId};
use crate::world::World;

/// An attribute or a tag, for [`World::subscribe`]. The id of either converts into one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Subject {
    /// Its `AttributeChanged` events.
    Attribute(AttributeId),
    /// Its `TagAdded` and `TagRemoved` events. A parent tag has its own, as its first child comes and its last goes.
    Tag(TagId),
}

impl From<AttributeId> for Subject {
    fn from(attribute: AttributeId) -> Self {
        Self::Attribute(attribute)
    }
}

impl From<TagId> for Subject {
    fn from(tag: TagId) -> Self {
        Self::Tag(tag)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Subscriptions(IndexSet<(Option<ActorId>, Subject), FxBuildHasher>);

impl Subscriptions {
    #[inline(never)]
    pub fn pass(&self, actor: ActorId, kind: &EventKind) -> bool {
        let subject = match *kind {
            EventKind::AttributeChanged { attribute, .. } => Subject::Attribute(attribute),
            EventKind::TagAdded { tag, .. } | EventKind::TagRemoved { tag, .. } => Subject::Tag(tag),
            _ => return true,
        };
        self.0.contains(&(None, subject)) || self.0.contains(&(Some(actor), subject))
    }
}

impl World {
    /// Asks for the changes of an attribute or a tag, on one actor or, with `None`, on all.
    ///
    /// A new world reports them all. From the first subscription on it reports only those subscribed to. Other kinds of
    /// event are always reported. A subscription outlasts its actor, whom a rewind may bring back, until it is ended.
    ///
    /// # Errors
    /// If there is no such actor, attribute or tag.
    pub fn subscribe(&mut self, on: impl Into<Option<ActorId>>, subject: impl Into<Subject>) -> Result<(), Refusal> {
        let (on, subject) = (on.into(), subject.into());
        on.map(|actor| self.state.present(actor)).transpose()?;
        match subject {
            Subject::Attribute(attribute) => self.library.0.known(attribute).map(drop)?,
            Subject::Tag(tag) => self.library.0.known(tag).map(drop)?,
        }
        self.state.subscriptions.get_or_insert_default().0.insert((on, subject));
        Ok(())
    }

    /// Ends what [`World::subscribe`] began with the same arguments. Returns whether there was such a subscription.
    pub fn unsubscribe(&mut self, on: impl Into<Option<ActorId>>, subject: impl Into<Subject>) -> bool {
        self.state.subscriptions.as_mut().is_some_and(|all| all.0.swap_remove(&(on.into(), subject.into())))
    }

    /// Drops all subscriptions, and reports every change again.
    pub fn subscribe_to_everything(&mut self) {
        self.state.subscriptions = None;
    }
}
