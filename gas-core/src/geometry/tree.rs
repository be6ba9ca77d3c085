//! A balanced tree of boxes. Unlike a grid it needs no cell size, so it serves games measured in
//! metres and in pixels alike.

use slotmap::{SlotMap, new_key_type};
use smallvec::{SmallVec, smallvec};

use super::Point;
use crate::num::Num;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Bounds {
    low: [Num; 3],
    high: [Num; 3],
}

impl Bounds {
    pub fn of(point: Point) -> Self {
        Self { low: [point.x, point.y, point.z], high: [point.x, point.y, point.z] }
    }

    /// Around a segment as seen from above.
    pub fn flat([from, to]: [Point; 2]) -> Self {
        Self::of(Point::new(from.x, from.y)).including(Point::new(to.x, to.y))
    }

    pub fn including(self, point: Point) -> Self {
        self.union(&Self::of(point))
    }

    /// Wider by `margin` all round, and by a little more, since exact tests round.
    pub fn grown(self, margin: Num) -> Self {
        let margin = margin + Num::from_millionths(16);
        Self { low: self.low.map(|edge| edge - margin), high: self.high.map(|edge| edge + margin) }
    }

    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        (0..3).fold(true, |all, axis| all & (self.low[axis] <= other.high[axis]) & (other.low[axis] <= self.high[axis]))
    }

    pub fn contains(&self, other: &Self) -> bool {
        self.union(other) == *self
    }

    fn union(&self, other: &Self) -> Self {
        Self {
            low: [0, 1, 2].map(|axis| self.low[axis].min(other.low[axis])),
            high: [0, 1, 2].map(|axis| self.high[axis].max(other.high[axis])),
        }
    }

    fn girth(&self) -> i128 {
        (0..3).map(|axis| self.high[axis].wide() - self.low[axis].wide()).sum()
    }

    fn square_distance(&self, point: Point) -> i128 {
        let [x, y, z] =
            [(point.x, 0), (point.y, 1), (point.z, 2)].map(|(at, axis)| at.clamp(self.low[axis], self.high[axis]));
        point.offset_to(Point { x, y, z }.clamped()).square()
    }
}

/// An item's place in a tree, good until the item is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Leaf(Key);

new_key_type! { struct Key; }

#[derive(Clone, Debug)]
struct Node<T> {
    bounds: Bounds,
    parent: Option<Key>,
    height: u32,
    content: Content<T>,
}

#[derive(Clone, Copy, Debug)]
enum Content<T> {
    Item(T),
    Pair([Key; 2]),
}

#[derive(Clone, Debug)]
pub(crate) struct BoxTree<T> {
    nodes: SlotMap<Key, Node<T>>,
    root: Option<Key>,
}

impl<T> Default for BoxTree<T> {
    fn default() -> Self {
        Self { nodes: SlotMap::with_key(), root: None }
    }
}

impl<T: Copy> BoxTree<T> {
    pub fn bounds(&self, leaf: Leaf) -> &Bounds {
        &self.nodes[leaf.0].bounds
    }

    pub fn insert(&mut self, bounds: Bounds, item: T) -> Leaf {
        let leaf = self.nodes.insert(Node { bounds, parent: None, height: 0, content: Content::Item(item) });
        let Some(mut sibling) = self.root else {
            self.root = Some(leaf);
            return Leaf(leaf);
        };
        while let Content::Pair(children) = self.node(sibling).content {
            // Least growth; then the lower side, which keeps a crowd on one spot balanced.
            let [left, right] = children.map(|child| {
                let child = self.node(child);
                let joined = child.bounds.union(&bounds).girth();
                (joined - child.bounds.girth(), joined, child.height)
            });
            sibling = children[usize::from(right < left)];
        }
        let parent = self.node(sibling).parent;
        let pair = self.nodes.insert(Node { bounds, parent, height: 1, content: Content::Pair([sibling, leaf]) });
        self.replace_child(parent, sibling, pair);
        self.join(pair, [sibling, leaf]);
        self.repair(parent);
        Leaf(leaf)
    }

    pub fn remove(&mut self, leaf: Leaf) {
        let leaf = leaf.0;
        let Some(pair) = self.nodes.remove(leaf).and_then(|node| node.parent) else {
            self.root = None;
            return;
        };
        let [left, right] = self.children(pair);
        let above = self.node(pair).parent;
        self.replace_child(above, pair, if left == leaf { right } else { left });
        self.nodes.remove(pair);
        self.repair(above);
    }

    /// Visits each item whose box overlaps `bounds`, in no stated order.
    pub fn search(&self, bounds: &Bounds, mut visit: impl FnMut(T)) {
        let mut open: SmallVec<[Key; 64]> = self.root.into_iter().collect();
        while let Some(index) = open.pop() {
            let node = self.node(index);
            match node.content {
                _ if !node.bounds.overlaps(bounds) => {}
                Content::Item(item) => visit(item),
                Content::Pair([left, right]) => {
                    open.push(left);
                    open.push(right);
                }
            }
        }
    }

    /// The item whose `place` is nearest to `point`; the least such item on a tie.
    pub fn nearest(&self, point: Point, place: impl Fn(T) -> Point) -> Option<T>
    where
        T: Ord,
    {
        let mut best: Option<(i128, T)> = None;
        let mut open: SmallVec<[(i128, Key); 64]> = smallvec![(0, self.root?)];
        while let Some((at_least, index)) = open.pop() {
            match self.node(index).content {
                _ if best.is_some_and(|(distance, _)| distance < at_least) => {}
                Content::Item(item) => {
                    let found = (point.offset_to(place(item)).square(), item);
                    best = Some(best.map_or(found, |best| best.min(found)));
                }
                Content::Pair(children) => {
                    let [a, b] = children.map(|child| (self.node(child).bounds.square_distance(point), child));
                    open.extend([a.max(b), a.min(b)]);
                }
            }
        }
        best.map(|(_, item)| item)
    }

    fn node(&self, index: Key) -> &Node<T> {
        &self.nodes[index]
    }

    fn children(&self, index: Key) -> [Key; 2] {
        match self.node(index).content {
            Content::Pair(children) => children,
            Content::Item(_) => unreachable!("a node with a height or a child is a pair"),
        }
    }

    fn replace_child(&mut self, parent: Option<Key>, old: Key, new: Key) {
        self.nodes[new].parent = parent;
        match parent {
            Some(parent) => {
                let children = self.children(parent).map(|child| if child == old { new } else { child });
                self.nodes[parent].content = Content::Pair(children);
            }
            None => self.root = Some(new),
        }
    }

    fn join(&mut self, pair: Key, children: [Key; 2]) {
        let [left, right] = children.map(|child| self.node(child));
        let (bounds, height) = (left.bounds.union(&right.bounds), left.height.max(right.height) + 1);
        let node = &mut self.nodes[pair];
        (node.bounds, node.height, node.content) = (bounds, height, Content::Pair(children));
        children.iter().for_each(|&child| self.nodes[child].parent = Some(pair));
    }

    /// Refits the boxes from `pair` up to the root, improving each on the way.
    fn repair(&mut self, mut pair: Option<Key>) {
        while let Some(index) = pair {
            let children = self.rotated(self.children(index));
            self.join(index, children);
            pair = self.node(index).parent;
        }
    }

    /// Swaps one of two siblings with a child of the other, where that mends their balance or tightens a box.
    fn rotated(&mut self, siblings: [Key; 2]) -> [Key; 2] {
        /// Exact balance would force swaps that join far-apart boxes.
        const TOLERATED_LEAN: u32 = 4;
        let lean = |a: u32, b: u32| a.abs_diff(b).saturating_sub(TOLERATED_LEAN);
        let mut best = ((lean(self.node(siblings[0]).height, self.node(siblings[1]).height), 0), None);
        for [sinking, host] in [siblings, [siblings[1], siblings[0]]] {
            let Content::Pair([a, b]) = self.node(host).content else { continue };
            for [rising, staying] in [[a, b], [b, a]] {
                let (low, kept) = (self.node(sinking), self.node(staying));
                let leans =
                    lean(low.height, kept.height) + lean(low.height.max(kept.height) + 1, self.node(rising).height);
                let score = (leans, low.bounds.union(&kept.bounds).girth() - self.node(host).bounds.girth());
                if score < best.0 {
                    best = (score, Some((host, [sinking, staying], rising)));
                }
            }
        }
        let Some((host, children, rising)) = best.1 else { return siblings };
        self.join(host, children);
        [host, rising]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Searches stay short only if the tree stays shallow, in whatever order its items come.
    #[test]
    fn it_stays_shallow() {
        let layouts: [fn(i32) -> Point; 4] = [
            |nth| Point::new(nth % 100, nth / 100),
            |nth| Point::new(nth, 0),
            |_| Point::ORIGIN,
            |nth| Point::new(Num::from(nth) * Num::from(nth) * Num::from(nth), nth % 7),
        ];
        for place in layouts {
            let mut tree = BoxTree::default();
            let leaves: Vec<Leaf> = (0..10_000).map(|nth| tree.insert(Bounds::of(place(nth)), nth)).collect();
            leaves.into_iter().step_by(3).for_each(|leaf| tree.remove(leaf));
            let height = tree.node(tree.root.unwrap()).height;
            assert!(height < 40, "{height}");
        }
    }
}
