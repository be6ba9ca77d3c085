//! Putting things after what they read, and finding the loops that prevent it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use crate::limits;

/// `to` reads `from`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Edge<L> {
    pub from: usize,
    pub to: usize,
    pub label: L,
}

/// The vertices `0..count` in an order that follows the edges, the least first where there is a choice; and loops,
/// which share no vertex, each as its edges in the direction of flow.
pub(super) fn order<L>(count: usize, edges: &[Edge<L>]) -> (Vec<usize>, Vec<Vec<&Edge<L>>>) {
    let (mut incoming, mut outgoing) = (vec![Vec::new(); count], vec![Vec::new(); count]);
    for edge in edges {
        incoming[edge.to].push(edge);
        outgoing[edge.from].push(edge.to);
    }
    let mut waiting: Vec<usize> = incoming.iter().map(Vec::len).collect();
    let mut ready: BinaryHeap<_> = (0..count).filter(|&vertex| waiting[vertex] == 0).map(Reverse).collect();
    let (mut sorted, mut loops, mut done) = (Vec::new(), Vec::new(), vec![false; count]);
    for start in 0..count {
        loop {
            while let Some(Reverse(vertex)) = ready.pop() {
                if std::mem::replace(&mut done[vertex], true) {
                    continue;
                }
                sorted.push(vertex);
                for &next in &outgoing[vertex] {
                    waiting[next] -= 1;
                    ready.extend((waiting[next] == 0).then_some(Reverse(next)));
                }
            }
            if done[start] {
                break;
            }
            if loops.len() >= limits::REPORTED_ERRORS {
                ready.push(Reverse(start));
                continue;
            }
            let ring = loop_behind(start, &incoming, &done);
            ready.extend(ring.iter().map(|edge| Reverse(edge.to)));
            loops.push(ring);
        }
    }
    (sorted, loops)
}

/// Every vertex that is not done waits for another that is not, so walking back must come round.
fn loop_behind<'e, L>(start: usize, incoming: &[Vec<&'e Edge<L>>], done: &[bool]) -> Vec<&'e Edge<L>> {
    let (mut vertex, mut walked, mut seen) = (start, Vec::new(), BTreeMap::new());
    loop {
        if let Some(at) = seen.insert(vertex, walked.len()) {
            return walked.drain(at..).rev().collect();
        }
        let edge = incoming[vertex].iter().find(|edge| !done[edge.from]).expect("it would be ready otherwise");
        walked.push(*edge);
        vertex = edge.from;
    }
}
