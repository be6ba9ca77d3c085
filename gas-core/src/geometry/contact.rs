//! When moving things meet.

use super::{Bounds, Direction, Point};
use crate::num::{Math, Num, root_rounded};

/// How far along a ray it comes within `reach` of `center`, and how far along it leaves. Either may be behind.
pub(crate) fn passage(from: Point, direction: Direction, center: Point, reach: Num) -> Option<(Num, Num)> {
    let (along, beside) = direction.resolve(from.offset_to(center));
    let half_chord = root_rounded(u128::try_from(reach.wide().pow(2) - beside.pow(2)).ok()?) as i128;
    Some((Num::saturating(along - half_chord), Num::saturating(along + half_chord)))
}

/// Two things each move steadily from the first of their points to the second. How much of that has passed,
/// as a share of `whole`, when they are first within `reach` of each other.
pub(crate) fn first_contact(a: [Point; 2], b: [Point; 2], reach: Num, whole: Num) -> Option<Num> {
    // All four points have been rounded, and two things of no size that meet head on must not slip past.
    let reach = reach + Num::from_millionths(4);
    if a[0].within(b[0], reach) {
        return Some(Num::ZERO);
    }
    // As seen from `b`, which then stands still.
    let end = a[1].moved(b[1].offset_to(b[0])).clamped();
    let length = a[0].distance(end);
    let met = Direction::between(a[0], end).and_then(|direction| passage(a[0], direction, b[0], reach));
    match met {
        Some((enters, leaves)) if enters <= length && leaves >= Num::ZERO => {
            Some(Math::default().mul_div(whole, enters.max(Num::ZERO), length))
        }
        _ => a[1].within(b[1], reach).then_some(whole),
    }
}

/// Whether two segments share a point, seen from above.
pub(crate) fn segments_cross(a: [Point; 2], b: [Point; 2]) -> bool {
    let side = |line: [Point; 2], point: Point| line[0].offset_to(line[1]).cross(line[0].offset_to(point))[2].signum();
    let straddles = |line: [Point; 2], ends: [Point; 2]| side(line, ends[0]) * side(line, ends[1]) <= 0;

    straddles(a, b) && straddles(b, a) && Bounds::flat(a).overlaps(&Bounds::flat(b))
}
