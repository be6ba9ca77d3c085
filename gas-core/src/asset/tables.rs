//! Definitions that are plain data: tags, curves and graphs.

use super::Compiler;
use super::catalog::Entry;
use super::tree::{Item, Shape};
use crate::formula::Curve;
use crate::geometry::Point;
use crate::id::{Id, Names, NodeIx};
use crate::library::{Graph, TagDef, Waypoint};
use crate::limits;
use crate::num::Num;

impl Compiler<'_> {
    pub(super) fn compile_tags(&mut self) {
        let names = &self.catalog.names.tags;
        for (id, name) in names.iter() {
            // A parent's name sorts before its children's, so it is there already.
            let parent = name.rsplit_once('.').and_then(|(parent, _)| names.id(parent));
            let lineage = parent.iter().flat_map(|&parent| self.out.tags[parent].lineage.iter()).chain([id]).collect();
            self.out.tags.push(TagDef { parent, lineage });
        }
    }

    pub(super) fn curve(&mut self, Entry { fields, name, .. }: &Entry) -> Curve {
        let map = self.report.required(fields, "points");
        let entries = self.report.numbered(map).into_iter();
        let mut points: Vec<(Num, Num)> = entries.filter_map(|(x, _, y)| Some((x, self.report.number(y)?))).collect();
        if points.is_empty() {
            if let Some(map) = map.filter(|map| !self.report.has_error_in(map.span)) {
                self.report.error(map.span, format!("the curve `{}` needs at least one of its `points`", name.text));
            }
            points.push(Default::default());
        }
        let stepped =
            self.report.choice(fields.get("interpolation"), "`interpolation`", &[("Linear", false), ("Step", true)]);
        Curve { points, stepped: stepped == Some(true) }
    }

    /// `(x, y)` or `(x, y, z)`.
    pub(super) fn position(&mut self, item: &Item) -> Point {
        let coordinates = match &item.shape {
            Shape::Group(group) if group.name.is_none() && (2..=3).contains(&group.items.len()) => &group.items[..],
            _ => {
                self.report.expected(item, "a `position` such as `(3, 4)` or `(3, 4, 5)`");
                &[]
            }
        };
        let [x, y, z] =
            [0, 1, 2].map(|axis| coordinates.get(axis).and_then(|it| self.report.number(it)).unwrap_or_default());
        let point = Point { x, y, z };
        if point.clamped() != point {
            self.report.error(item.span, "a coordinate is beyond the limit of a trillion");
        }
        point.clamped()
    }

    pub(super) fn compile_graph(&mut self, Entry { fields, name, .. }: &Entry) -> Graph {
        let mut nodes = self.report.entries(fields.get("nodes"));
        nodes.sort_by(|a, b| a.0.text.cmp(&b.0.text));
        let names = Names::<NodeIx>::new(nodes.iter().map(|node| &*node.0.text));
        let waypoints: Vec<Waypoint> = nodes.iter().map(|node| self.waypoint(node.1, &names)).collect();
        let auto_link = fields.get("auto_link").and_then(|item| {
            let reach = self.report.number(item)?;
            if reach <= Num::ZERO {
                self.report.error(item.span, "`auto_link` is a distance, so it must be above 0");
            }
            Some(reach)
        });
        if fields.get("auto_link").is_none() && !fields.damaged {
            self.report.forbid(
                fields,
                &["walls"],
                "cannot act without `auto_link`: a link that is written out is always kept",
            );
        }
        let walls: Vec<[Point; 2]> = self.each(fields.get("walls"), Self::wall);
        Graph::new(&waypoints, auto_link, &walls).unwrap_or_else(|| {
            let message =
                format!("`auto_link` would give `{}` more links than the limit of {}", name.text, limits::GRAPH_LINKS);
            self.report.error(fields.key("auto_link").unwrap_or(name.span), message).help("use a shorter distance");
            Graph::new(&waypoints, None, &[]).unwrap_or_default()
        })
    }

    fn waypoint(&mut self, item: &Item, names: &Names<NodeIx>) -> Waypoint {
        let fields = self.report.fields(item, "a node", &["position", "links", "tags", "description"]);
        let mut links = Vec::new();
        for link in self.report.words(fields.get("links")) {
            match names.id(&link.text) {
                Some(other) => links.push(other.index() as u32),
                None => _ = self.report.unknown("node", &link, names.iter().map(|(_, name)| name)),
            }
        }
        let position =
            self.report.required(&fields, "position").map_or(Point::ORIGIN, |position| self.position(position));
        Waypoint { position, links, tags: self.identity(fields.get("tags")) }
    }

    fn wall(&mut self, item: &Item) -> Option<[Point; 2]> {
        match &item.shape {
            Shape::Group(group) if group.name.is_none() && group.items.len() == 2 => {
                Some([0, 1].map(|end| self.position(&group.items[end])))
            }
            _ => {
                self.report.expected(item, "a wall such as `((0, 0), (5, 0))`");
                None
            }
        }
    }
}
