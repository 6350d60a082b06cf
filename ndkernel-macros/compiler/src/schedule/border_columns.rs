//! Fills the columns of a ring on either side of its stage's shape, so that readers need no tests.
//!
//! ```text
//! s[y, edge(x + 2)]     if the strip is at the end { ring[W] = ring[W - 1];  ring[W + 1] = ring[W - 1] }
//! ```

use super::choice::{Axis, Fill};
use super::rings::{Builder, stores};
use super::strips::Strip;
use super::taps::Outside;
use super::*;
use std::collections::HashMap;

impl Builder<'_> {
    pub fn border_columns(&mut self, fills: &[Fill], row: NodeId) -> Vec<Stmt> {
        let axis @ Axis { outside, .. } = fills[0].axes[COLUMNS];
        if outside == Outside::Unread {
            return Vec::new();
        }
        // A strip always computes the columns that a mirror copies, which the prover may not find.
        let mut mirrors = Vec::new();
        if matches!(outside, Outside::Border(border) if border != Border::Edge) {
            let [from, to] = self.needed(&axis, axis.computed);
            if !self.facts.proves_order(self.graph, from, 1, to) {
                mirrors.push(self.graph.less(from, to));
            }
        }
        let has_sources = self.graph.all(mirrors);
        self.branch(has_sources, |this, holds| match holds {
            true => this.both_borders(fills, row),
            false => Vec::new(),
        })
    }

    fn both_borders(&mut self, fills: &[Fill], row: NodeId) -> Vec<Stmt> {
        let axis @ Axis { used, domain, .. } = fills[0].axes[COLUMNS];
        // Then no strip lies wholly within a border.
        let [start, end] = self.nest.span(self.graph, COLUMNS);
        let is_inside = self.facts.proves_order(self.graph, domain[0], 0, start)
            && self.facts.proves_order(self.graph, end, 0, domain[1]);
        let spans = [[used[0], domain[0]], [domain[1], used[1]]];
        let mut body = Vec::new();
        for (side, width) in axis.narrow_borders(self.graph).into_iter().enumerate() {
            let [from, to] = spans[side];
            if self.facts.proves_order(self.graph, to, 0, from) {
                continue;
            }
            let Some(width) = width.filter(|_| is_inside) else {
                body.extend(self.wide_border(fills, row, spans[side], side));
                continue;
            };
            let graph = &mut *self.graph;
            let Strip { first, width: strip_width, last_end, .. } = *self.strip;
            let orders = match side {
                0 => vec![(first, axis.ahead.lo, to)],
                _ => vec![
                    (from, -axis.ahead.hi, last_end),
                    (from, -axis.ahead.hi - strip_width, first),
                ],
            };
            let mut tests = Vec::new();
            for (low, offset, high) in orders {
                if !self.facts.proves_order(graph, low, offset + 1, high) {
                    let low = graph.shifted(low, offset);
                    tests.push(graph.less(low, high));
                }
            }
            let is_needed = graph.all(tests);
            // If only the first strip has this border, its places in the ring are literals.
            let is_first = side == 0 && self.strip.spacing >= -axis.ahead.lo;
            let origin = if is_first { graph.gap(first, start, 0) } else { graph.int(0) };
            let [from, nearest] =
                [(from, 0), (domain[side], -(side as i128))].map(|(column, offset)| {
                    let moved = graph.binary(Op::Add, origin, column);
                    graph.shifted(moved, offset)
                });
            let columns = Vec::from_iter((0..width).map(|at| graph.shifted(from, at)));
            let source = Source { nearest, ..Source::new(self, &axis, side) };
            body.extend(self.branch(is_needed, |this, is_needed| {
                let store = |&column: &NodeId| {
                    let value =
                        |graph: &mut Graph, array| source.value(graph, array, [row, column]);
                    stores(this.graph, fills, [row, column], value)
                };
                columns.iter().filter(|_| is_needed).flat_map(store).collect()
            }));
        }
        body
    }

    fn wide_border(
        &mut self,
        fills: &[Fill],
        row: NodeId,
        span: [NodeId; 2],
        side: usize,
    ) -> Vec<Stmt> {
        let axis = fills[0].axes[COLUMNS];
        let (source, [from, to]) = (Source::new(self, &axis, side), self.needed(&axis, span));
        let is_edge = axis.outside == Outside::Border(Border::Edge);
        let is_mirror = !is_edge && matches!(axis.outside, Outside::Border(_));
        // The ends that the loop takes the nearer of, each by itself, are easier to reason from.
        let ends = |end: NodeId, op: Op| {
            let end = self.graph[end].bare;
            if self.graph[end].op == op { self.graph[end].args.to_vec() } else { vec![end] }
        };
        let (starts, ends) = (ends(from, Op::Max), ends(to, Op::Min));
        let pairs = starts.iter().flat_map(|&from| ends.iter().map(move |&to| (from, to)));
        let tests = Vec::from_iter(pairs.map(|(from, to)| self.graph.less(from, to)));
        let is_needed = self.graph.all(tests);
        self.branch(is_needed, |this, is_needed| {
            // Read ahead of the loop, the edge is plainly none of the elements that it stores to.
            let (mut body, mut edges) = (Vec::new(), HashMap::new());
            for array in fills.iter().filter(|_| is_edge).map(|fill| fill.ring.array) {
                let value = source.value(this.graph, array, [row, span[0]]);
                let (local, edge) = this.graph.constant("edge", value);
                body.push(Stmt::bind(local, value));
                edges.insert(array, edge);
            }
            let role = if is_mirror { Role::Border } else { Role::Remainder };
            body.extend(this.over_columns(&axis, span, role, |graph, column| {
                stores(graph, fills, [row, column], |graph, array| {
                    let edge = edges.get(&array).copied();
                    edge.unwrap_or_else(|| source.value(graph, array, [row, column]))
                })
            }));
            if is_needed { body } else { Vec::new() }
        })
    }
}

/// Where one side's border takes its values from.
struct Source {
    outside: Outside,
    size: NodeId,
    nearest: NodeId,
    /// The first and the last column that the strip computes.
    computed: [NodeId; 2],
}

impl Source {
    fn new(builder: &mut Builder, axis: &Axis, side: usize) -> Self {
        let ([from, to], graph) = (builder.needed(axis, axis.computed), &mut *builder.graph);
        let computed = [(from, 0), (to, -1)].map(|(end, offset)| {
            let column = graph.binary(Op::Add, builder.strip.first, end);
            graph.shifted(column, offset)
        });
        let nearest = graph.shifted(axis.domain[side], -(side as i128));
        Self { outside: axis.outside, size: axis.domain[1], nearest, computed }
    }

    fn value(&self, graph: &mut Graph, ring: ArrayId, [row, column]: [NodeId; 2]) -> NodeId {
        let source = match self.outside {
            Outside::Value(value) => return value,
            Outside::Border(Border::Edge) | Outside::Unread => self.nearest,
            Outside::Border(mirror) => {
                // The clamp changes no column that is used, and shows that the strip has this one.
                let mirrored = graph.binary(Op::Border(mirror), column, self.size);
                let raised = graph.binary(Op::Max, mirrored, self.computed[0]);
                graph.binary(Op::Min, raised, self.computed[1])
            }
        };
        graph.load(ring, &[row, source], false)
    }
}
