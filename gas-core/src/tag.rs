//! Sets of tags, and a tag's ancestors by name.

use smallvec::SmallVec;

use crate::id::{Id, TagIx};

/// `A` and `A.B` for `A.B.C`.
pub(crate) fn ancestors(name: &str) -> impl Iterator<Item = &str> {
    name.match_indices('.').map(|(dot, _)| &name[..dot])
}

/// A tag's ancestors, and then the tag.
pub fn lineage(name: &str) -> impl Iterator<Item = &str> {
    ancestors(name).chain([name])
}

/// A bit set that stores only its non-empty words, so its size does not follow the library's.
///
/// What something *is* includes each tag's ancestors; a filter holds only the tags written. A filter then matches
/// when the two intersect.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct TagSet {
    words: SmallVec<[(u32, u64); 2]>,
}

pub(crate) static NO_TAGS: TagSet = TagSet::EMPTY;

impl TagSet {
    pub const EMPTY: Self = Self { words: SmallVec::new_const() };

    fn place(tag: TagIx) -> (u32, u64) {
        ((tag.index() / 64) as u32, 1 << (tag.index() % 64))
    }

    fn overlaps(&self, (word, bits): (u32, u64)) -> bool {
        self.words.iter().any(|&(own_word, own_bits)| own_word == word && own_bits & bits != 0)
    }

    fn merge(&mut self, (word, bits): (u32, u64)) {
        match self.words.binary_search_by_key(&word, |entry| entry.0) {
            Ok(at) => self.words[at].1 |= bits,
            Err(at) => self.words.insert(at, (word, bits)),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    pub fn contains(&self, tag: TagIx) -> bool {
        self.overlaps(Self::place(tag))
    }

    pub fn intersects(&self, other: &Self) -> bool {
        other.words.iter().any(|&word| self.overlaps(word))
    }

    pub fn add(&mut self, other: &Self) {
        other.words.iter().for_each(|&word| self.merge(word));
    }

    pub fn with(&self, other: &Self) -> Self {
        let mut union = self.clone();
        union.add(other);
        union
    }

    pub fn iter(&self) -> impl Iterator<Item = TagIx> {
        self.words.iter().flat_map(|&(word, bits)| {
            std::iter::successors(Some(bits), |rest| Some(rest & (rest - 1)).filter(|&rest| rest != 0))
                .map(move |rest| TagIx::at(word as usize * 64 + rest.trailing_zeros() as usize))
        })
    }
}

impl Clone for TagSet {
    #[inline]
    fn clone(&self) -> Self {
        Self { words: SmallVec::from_slice(&self.words) }
    }
}

impl FromIterator<TagIx> for TagSet {
    fn from_iter<Tags: IntoIterator<Item = TagIx>>(tags: Tags) -> Self {
        let mut set = Self::default();
        tags.into_iter().for_each(|tag| set.merge(Self::place(tag)));
        set
    }
}
