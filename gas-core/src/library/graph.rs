//! Waypoint graphs and the shortest ways along them.

use std::collections::BTreeMap;

use pathfinding::directed::astar::astar;

use crate::geometry::{Bounds, BoxTree, Point, segments_cross};
use crate::id::TagIx;
use crate::limits;
use crate::num::Num;
use crate::tag::TagSet;

/// A way from one point to another.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GraphPath {
    /// The start, each node on the way and the end, with none twice in a row.
    pub points: Vec<Point>,
    /// The sum of the legs between them.
    pub length: Num,
}

#[derive(Debug)]
pub(crate) struct Waypoint {
    pub position: Point,
    /// With ancestors.
    pub tags: TagSet,
    pub links: Vec<u32>,
}

#[derive(Debug, Default)]
pub(crate) struct Graph {
    /// In name order, which is what breaks ties.
    positions: Vec<Point>,
    links: Vec<Vec<(u32, Num)>>,
    /// Nodes with the same number can reach one another, so a hopeless search is never begun.
    islands: Vec<u32>,
    nodes: BoxTree<u32>,
    tagged: BTreeMap<TagIx, BoxTree<u32>>,
    /// Kept only to be drawn.
    pub walls: Vec<[Point; 2]>,
}

impl Graph {
    /// `None` if it would have more links than the limit.
    pub fn new(waypoints: &[Waypoint], auto_link: Option<Num>, walls: &[[Point; 2]]) -> Option<Self> {
        let positions = waypoints.iter().map(|waypoint| waypoint.position).collect();
        let mut graph =
            Self { positions, walls: walls.to_vec(), links: vec![Vec::new(); waypoints.len()], ..Self::default() };
        for (node, waypoint) in (0..).zip(waypoints) {
            let bounds = Bounds::of(waypoint.position);
            graph.nodes.insert(bounds, node);
            for tag in waypoint.tags.iter() {
                graph.tagged.entry(tag).or_default().insert(bounds, node);
            }
            waypoint.links.iter().for_each(|&other| graph.link(node, other));
        }
        if let Some(reach) = auto_link {
            graph.link_neighbours(reach, walls)?;
        }
        for links in &mut graph.links {
            links.sort_unstable();
            links.dedup();
        }
        graph.find_islands();
        Some(graph)
    }

    /// Each once.
    pub fn links(&self) -> Vec<[Point; 2]> {
        let pairs = (0..).zip(&self.links).flat_map(|(from, links)| links.iter().map(move |link| [from, link.0]));
        pairs.filter(|[from, to]| from < to).map(|pair| pair.map(|node| self.position(node))).collect()
    }

    fn position(&self, node: u32) -> Point {
        self.positions[node as usize]
    }

    fn link(&mut self, a: u32, b: u32) {
        let length = self.position(a).distance(self.position(b));
        self.links[a as usize].push((b, length));
        self.links[b as usize].push((a, length));
    }

    fn link_neighbours(&mut self, reach: Num, walls: &[[Point; 2]]) -> Option<()> {
        let mut wall_tree = BoxTree::default();
        for &wall in walls {
            wall_tree.insert(Bounds::flat(wall), wall);
        }
        let (mut neighbours, mut pairs) = (Vec::new(), 0);
        for node in 0..self.positions.len() as u32 {
            let here = self.position(node);
            self.nodes.search(&Bounds::of(here).grown(reach), |other| {
                neighbours.extend((other > node && here.within(self.position(other), reach)).then_some(other));
            });
            pairs += neighbours.len();
            if pairs > limits::GRAPH_LINKS {
                return None;
            }
            for other in neighbours.drain(..) {
                let (link, mut blocked) = ([here, self.position(other)], false);
                wall_tree.search(&Bounds::flat(link), |wall| blocked |= segments_cross(link, wall));
                if !blocked {
                    self.link(node, other);
                }
            }
        }
        Some(())
    }

    fn find_islands(&mut self) {
        self.islands = vec![u32::MAX; self.positions.len()];
        for start in 0..self.positions.len() as u32 {
            let mut open = vec![start];
            while let Some(node) = open.pop() {
                if self.islands[node as usize] == u32::MAX {
                    self.islands[node as usize] = start;
                    open.extend(self.links[node as usize].iter().map(|link| link.0));
                }
            }
        }
    }

    pub fn has_tag(&self, tag: TagIx) -> bool {
        self.tagged.contains_key(&tag)
    }

    pub fn nearest_tagged(&self, tag: TagIx, from: Point) -> Option<Point> {
        self.tagged.get(&tag)?.nearest(from, |node| self.position(node)).map(|node| self.position(node))
    }

    pub fn path(&self, from: Point, to: Point) -> Option<GraphPath> {
        let nearest = |point| self.nodes.nearest(point, |node| self.position(node));
        let (start, goal) = (nearest(from)?, nearest(to)?);
        if self.islands[start as usize] != self.islands[goal as usize] {
            return None;
        }
        // The search does not promise which of several equal ways it finds. So the low bits of each cost hold a
        // scrambled number of the link's own, too small to add up to a millionth, which leaves no two ways equal.
        // A file holds under 2^20 nodes, so neither those numbers nor the lengths can sum past their bits.
        const TIE_BITS: u32 = 44;
        let cost = |node: u32, (other, length): (u32, Num)| {
            let pair = u64::from(node.min(other)) << 32 | u64::from(node.max(other));
            let mixed = pair.wrapping_mul(0x9E37_79B9_7F4A_7C15);
            (length.wide() << TIE_BITS)
                + i128::from((mixed ^ mixed >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 41)
                + 1
        };
        let successors = |&node: &u32| self.links[node as usize].iter().map(move |&link| (link.0, cost(node, link)));
        // Each link's length may be rounded down by half a millionth, and the estimate must never be too high.
        let slack = self.positions.len() as i128;
        let estimate =
            |&node: &u32| (self.position(node).distance(self.position(goal)).wide() - slack).max(0) << TIE_BITS;
        let (nodes, _) = astar(&start, successors, estimate, |&node| node == goal)?;
        let mut points: Vec<Point> = [from].into_iter().chain(nodes.iter().map(|&node| self.position(node))).collect();
        points.push(to);
        points.dedup();
        let length = points.windows(2).fold(Num::ZERO, |sum, leg| sum + leg[0].distance(leg[1]));
        Some(GraphPath { points, length })
    }
}
