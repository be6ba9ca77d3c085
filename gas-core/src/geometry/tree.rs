//! A balanced tree of boxes. Unlike a grid it needs no cell size, so it serves games measured in
//! metres and in pixels alike.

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

type Key = u32;

/// All that a search reads of a pair, in one cache line.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
struct Fork {
    /// Of each child: its low corner and its negated high corner, [`coarse`].
    boxes: [[i32; 6]; 2],
    children: [Key; 2],
    are_items: [bool; 2],
}

/// Its 25 leading bits and their place. It keeps the order of numbers, so boxes that overlap still do.
fn coarse(number: Num) -> i32 {
    let size = number.millionths().unsigned_abs();
    let shift = 39_u32.saturating_sub(size.leading_zeros());
    let code = ((shift << 24) + (size >> shift) as u32) as i32;
    if number < Num::ZERO { -code } else { code }
}

fn coarse_corners([a, b, c]: [Num; 3], [d, e, f]: [Num; 3]) -> [i32; 6] {
    [coarse(a), coarse(b), coarse(c), -coarse(d), -coarse(e), -coarse(f)]
}

#[derive(Clone, Debug)]
struct Node {
    bounds: Bounds,
    parent: Option<Key>,
    /// That of an item is 0.
    height: u32,
}

/// The three lists share their keys. A pair has a fork and no item, and an item the other way round.
#[derive(Clone, Debug)]
pub(crate) struct BoxTree<T> {
    nodes: Vec<Node>,
    forks: Vec<Fork>,
    items: Vec<T>,
    free: Vec<Key>,
    root: Option<Key>,
}

impl<T> Default for BoxTree<T> {
    fn default() -> Self {
        Self { nodes: Vec::new(), forks: Vec::new(), items: Vec::new(), free: Vec::new(), root: None }
    }
}

impl<T: Copy> BoxTree<T> {
    fn add(&mut self, node: Node, item: T) -> Key {
        if let Some(key) = self.free.pop() {
            (self.nodes[key as usize], self.items[key as usize]) = (node, item);
            return key;
        }
        self.nodes.push(node);
        self.forks.push(Fork::default());
        self.items.push(item);
        self.nodes.len() as Key - 1
    }

    pub fn bounds(&self, leaf: Leaf) -> &Bounds {
        &self.node(leaf.0).bounds
    }

    pub fn insert(&mut self, bounds: Bounds, item: T) -> Leaf {
        let leaf = self.add(Node { bounds, parent: None, height: 0 }, item);
        let Some(mut sibling) = self.root else {
            self.root = Some(leaf);
            return Leaf(leaf);
        };
        while let Some(children) = self.pair(sibling) {
            // Least growth; then the lower side, which keeps a crowd on one spot balanced.
            let [left, right] = children.map(|child| {
                let child = self.node(child);
                let joined = child.bounds.union(&bounds).girth();
                (joined - child.bounds.girth(), joined, child.height)
            });
            sibling = children[usize::from(right < left)];
        }
        let parent = self.node(sibling).parent;
        let pair = self.add(Node { bounds, parent, height: 1 }, item);
        self.replace_child(parent, sibling, pair);
        self.join(pair, [sibling, leaf]);
        self.repair(parent);
        Leaf(leaf)
    }

    pub fn remove(&mut self, leaf: Leaf) {
        let leaf = leaf.0;
        self.free.push(leaf);
        let Some(pair) = self.node(leaf).parent else {
            self.root = None;
            return;
        };
        let [left, right] = self.children(pair);
        let above = self.node(pair).parent;
        self.replace_child(above, pair, if left == leaf { right } else { left });
        self.free.push(pair);
        self.repair(above);
    }

    /// Visits each item whose box overlaps `bounds`, and perhaps one that all but does, in no stated order.
    pub fn search(&self, bounds: &Bounds, mut visit: impl FnMut(T)) {
        let Some(root) = self.root.filter(|&root| self.node(root).bounds.overlaps(bounds)) else { return };
        if self.pair(root).is_none() {
            return visit(self.items[root as usize]);
        }
        let reach = coarse_corners(bounds.high, bounds.low);
        // Level by level, so that the forks of one level come from memory side by side.
        let (mut open, mut next): (SmallVec<[Key; 128]>, usize) = (smallvec![root], 0);
        while let Some(fork) = open.get(next).map(|&key| &self.forks[key as usize]) {
            next += 1;
            for side in 0..2 {
                match (0..6).fold(true, |all, edge| all & (fork.boxes[side][edge] <= reach[edge])) {
                    true if fork.are_items[side] => visit(self.items[fork.children[side] as usize]),
                    true => open.push(fork.children[side]),
                    false => {}
                }
            }
            if next == 64 {
                open.drain(..std::mem::take(&mut next));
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
            match self.pair(index) {
                _ if best.is_some_and(|(distance, _)| distance < at_least) => {}
                None => {
                    let item = self.items[index as usize];
                    let found = (point.offset_to(place(item)).square(), item);
                    best = Some(best.map_or(found, |best| best.min(found)));
                }
                Some(children) => {
                    let [a, b] = children.map(|child| (self.node(child).bounds.square_distance(point), child));
                    open.extend([a.max(b), a.min(b)]);
                }
            }
        }
        best.map(|(_, item)| item)
    }

    fn node(&self, index: Key) -> &Node {
        &self.nodes[index as usize]
    }

    fn children(&self, pair: Key) -> [Key; 2] {
        self.forks[pair as usize].children
    }

    fn pair(&self, index: Key) -> Option<[Key; 2]> {
        (self.node(index).height > 0).then(|| self.children(index))
    }

    /// The caller repairs the parent.
    fn replace_child(&mut self, parent: Option<Key>, old: Key, new: Key) {
        self.nodes[new as usize].parent = parent;
        match parent {
            Some(parent) => {
                self.forks[parent as usize].children = self.children(parent).map(|it| if it == old { new } else { it })
            }
            None => self.root = Some(new),
        }
    }

    /// Returns whether the pair's box or height has changed.
    fn join(&mut self, pair: Key, children: [Key; 2]) -> bool {
        let [left, right] = children.map(|child| self.node(child));
        let fitted = (left.bounds.union(&right.bounds), left.height.max(right.height) + 1);
        let boxes = [left, right].map(|child| coarse_corners(child.bounds.low, child.bounds.high));
        self.forks[pair as usize] = Fork { boxes, children, are_items: [left.height == 0, right.height == 0] };
        children.iter().for_each(|&child| self.nodes[child as usize].parent = Some(pair));
        let node = &mut self.nodes[pair as usize];
        let changed = (node.bounds, node.height) != fitted;
        (node.bounds, node.height) = fitted;
        changed
    }

    /// Refits the boxes from `pair` up to the first that stays as it is, improving each on the way.
    fn repair(&mut self, mut pair: Option<Key>) {
        while let Some(index) = pair {
            let children = self.rotated(self.children(index));
            pair = self.node(index).parent;
            if !self.join(index, children) {
                return;
            }
        }
    }

    /// Swaps one of two siblings with a child of the other, where that mends their balance or tightens a box.
    fn rotated(&mut self, siblings: [Key; 2]) -> [Key; 2] {
        /// Exact balance would force swaps that join far-apart boxes.
        const TOLERATED_LEAN: u32 = 4;
        let lean = |a: u32, b: u32| a.abs_diff(b).saturating_sub(TOLERATED_LEAN);
        let mut best = ((lean(self.node(siblings[0]).height, self.node(siblings[1]).height), 0), None);
        for [sinking, host] in [siblings, [siblings[1], siblings[0]]] {
            let Some([a, b]) = self.pair(host) else { continue };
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

    proptest::proptest! {
        #![proptest_config(crate::seeded_cases(200))]

        #[test]
        fn a_search_misses_nothing_at_any_scale(
            bits in 0..60_u32,
            boxes in proptest::collection::vec((proptest::prelude::any::<[i64; 4]>(), 0..3_u8), 1..300),
        ) {
            let (mut tree, mut kept) = (BoxTree::default(), Vec::new());
            for (nth, (corners, fate)) in boxes.into_iter().enumerate() {
                let [x, y, width, depth] = corners.map(|it| Num::from_millionths(it % (1 << bits)));
                let bounds = Bounds::flat([Point::new(x, y), Point::new(x + width / 8.into(), y + depth / 8.into())]);
                let mut found = Vec::new();
                tree.search(&bounds, |item| found.push(item));
                found.sort_unstable();
                let overlapping = kept.iter().filter(|it: &&(_, Bounds, _)| it.1.overlaps(&bounds)).map(|it| it.0);
                proptest::prop_assert_eq!(found, Vec::from_iter(overlapping));
                kept.push((nth, bounds, tree.insert(bounds, nth)));
                if fate == 0 {
                    tree.remove(kept.remove(kept.len() / 2).2);
                }
            }
        }
    }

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
