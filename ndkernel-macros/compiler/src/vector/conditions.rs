//! A condition as comparisons that must all hold, each of which can narrow a mask of lanes.

use super::Forms;
use crate::ir::*;

/// Past this many, what is left of a condition is one test of its value.
const MOST_TESTS: usize = 16;

/// `left relation right`
#[derive(Clone, Copy)]
pub struct Test {
    pub relation: Relation,
    pub left: NodeId,
    pub right: NodeId,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    Equal,
    NotEqual,
    Above,
    AtLeast,
    /// Above, where a negative `right` counts as huge.
    Bounds,
}

impl Forms {
    /// The tests that all hold when `condition` does, or when it does not if the flag is set.
    pub fn tests(&self, graph: &mut Graph, mut condition: NodeId) -> (Vec<Test>, bool) {
        let mut negated = false;
        while graph[condition].op == Op::Not {
            (condition, negated) = (graph[condition].args[0], !negated);
        }
        let is_choice = graph[condition].op == Op::Or;
        let (mut tests, mut pending) = (Vec::new(), vec![(condition, !is_choice)]);
        while let Some((node, holds)) = pending.pop() {
            let (op, args) = (graph[node].op, graph[node].args.clone());
            let opens = node == condition
                || !self.is_fixed(graph, node) && tests.len() + pending.len() < MOST_TESTS;
            match op {
                Op::Not => pending.push((args[0], !holds)),
                Op::And | Op::Or if opens && holds == (op == Op::And) => {
                    pending.extend([(args[1], holds), (args[0], holds)]);
                }
                Op::Select if opens && holds && graph[args[2]].op == Op::Bool(false) => {
                    pending.extend([(args[1], true), (args[0], true)]);
                }
                _ => tests.push(self.test(graph, node, holds)),
            }
        }
        (tests, negated != is_choice)
    }

    fn test(&self, graph: &mut Graph, node: NodeId, holds: bool) -> Test {
        let (op, args) = (graph[node].op, graph[node].args.clone());
        let (one, zero) = (graph.int(1), graph.int(0));
        let differs = if holds { Relation::NotEqual } else { Relation::Equal };
        let mut number = |at: usize| graph.select(args[at], one, zero);
        let (relation, left, right) = match op {
            Op::Xor => (differs, number(0), number(1)),
            Op::Select => {
                let (then, otherwise) = (number(1), number(2));
                (differs, graph.select(args[0], then, otherwise), zero)
            }
            _ if self.is_fixed(graph, node) => (differs, node, zero),
            Op::Inside if holds => (Relation::Bounds, args[1], args[0]),
            // With a NaN, a float comparison and its opposite both fail.
            Op::Compare(comparison) if holds || !graph[args[0]].ty.is_float() => {
                match (comparison, holds) {
                    (Comparison::Less, true) => (Relation::Above, args[1], args[0]),
                    (Comparison::LessEqual, true) => (Relation::AtLeast, args[1], args[0]),
                    (Comparison::Less, false) => (Relation::AtLeast, args[0], args[1]),
                    (Comparison::LessEqual, false) => (Relation::Above, args[0], args[1]),
                    _ if holds == (comparison == Comparison::Equal) => {
                        (Relation::Equal, args[0], args[1])
                    }
                    _ => (Relation::NotEqual, args[0], args[1]),
                }
            }
            _ => (differs, node, zero),
        };
        Test { relation, left, right }
    }
}
