//! What can be said of a condition before any data is read.
//!
//! ```text
//! i + 1 < N && a[i] > 0    may be true where N - i - 2 >= 0, and may be false anywhere
//! ```

use super::*;
use std::collections::HashMap;

impl Graph {
    /// Where `condition` may have the value `holds`, if each test of data may go either way. The
    /// result reads no data. It joins its tests with `And` and `Or` alone, and each test of integers
    /// is one that [`Graph::slack_of`] takes.
    pub fn possibly(&mut self, condition: NodeId, holds: bool) -> NodeId {
        Weakening { graph: self, done: HashMap::new() }.node(condition, holds)
    }

    /// The test `slack >= 0`.
    pub fn not_negative(&mut self, slack: NodeId) -> NodeId {
        let (zero, slack) = (self.int(0), self.collected(slack));
        self.binary(Op::Compare(Comparison::LessEqual), zero, slack)
    }

    /// The `slack` of a test that is `slack >= 0`.
    pub fn slack_of(&self, test: NodeId) -> Option<NodeId> {
        let Node { op, ref args, .. } = self[test];
        let is_one = op == Op::Compare(Comparison::LessEqual) && self[args[0]].op == Op::Int(0);
        is_one.then(|| args[1])
    }

    /// The tests that must all hold for `conditions` to, or `None` if one of them never does.
    pub fn conjuncts(&self, conditions: &[NodeId]) -> Option<Vec<NodeId>> {
        let (mut pending, mut seen) = (conditions.to_vec(), std::collections::BTreeSet::new());
        let mut tests = Vec::new();
        while let Some(test) = pending.pop() {
            match self[test].op {
                _ if !seen.insert(test) => {}
                Op::Bool(holds) => holds.then_some(())?,
                Op::And => pending.extend(self[test].args.iter()),
                _ => tests.push(test),
            }
        }
        tests.sort();
        Some(tests)
    }
}

struct Weakening<'a> {
    graph: &'a mut Graph,
    /// Conditions can share parts, so a plain recursion could take exponential time.
    done: HashMap<(NodeId, bool), NodeId>,
}

impl Weakening<'_> {
    fn node(&mut self, condition: NodeId, holds: bool) -> NodeId {
        let condition = self.graph[condition].bare;
        if let Some(&known) = self.done.get(&(condition, holds)) {
            return known;
        }
        let weaker = self.weakened(condition, holds);
        self.done.insert((condition, holds), weaker);
        weaker
    }

    fn weakened(&mut self, condition: NodeId, holds: bool) -> NodeId {
        let Node { op, traits, args, .. } = self.graph[condition].clone();
        let of = |ty: Ty| args.first().is_some_and(|&first| self.graph[first].ty == ty);
        let (of_truths, of_integers) = (of(Ty::Bool), of(Ty::Int));
        match op {
            Op::Not => self.node(args[0], !holds),
            Op::And | Op::Or => {
                let [a, b] = [args[0], args[1]].map(|side| self.node(side, holds));
                self.graph.binary(if (op == Op::And) == holds { Op::And } else { Op::Or }, a, b)
            }
            Op::Select => self.choice(args[0], (args[1], holds), (args[2], holds)),
            Op::Xor | Op::Compare(_) if of_truths => {
                let alike = holds == (op == Op::Compare(Comparison::Equal));
                self.choice(args[0], (args[1], alike), (args[1], !alike))
            }
            Op::Local(_) if let Some(model) = self.graph.model(condition) => {
                self.node(model, holds)
            }
            Op::Inside => {
                let zero = self.graph.int(0);
                self.both([(zero, 0, args[0]), (args[0], 1, args[1])], holds)
            }
            Op::Compare(Comparison::Less) if of_integers => {
                self.order((args[0], 1, args[1]), holds)
            }
            Op::Compare(Comparison::LessEqual) if of_integers => {
                self.order((args[0], 0, args[1]), holds)
            }
            Op::Compare(comparison) if of_integers => {
                let equal = holds == (comparison == Comparison::Equal);
                self.both([(args[0], 0, args[1]), (args[1], 0, args[0])], equal)
            }
            _ if traits.data => self.graph.bool(true),
            _ if holds => condition,
            _ => self.graph.unary(Op::Not, condition),
        }
    }

    fn choice(&mut self, test: NodeId, then: (NodeId, bool), otherwise: (NodeId, bool)) -> NodeId {
        let [then, otherwise] = [(true, then), (false, otherwise)].map(|(taken, (arm, holds))| {
            let (test, arm) = (self.node(test, taken), self.node(arm, holds));
            self.graph.binary(Op::And, test, arm)
        });
        self.graph.binary(Op::Or, then, otherwise)
    }

    fn both(&mut self, orders: [(NodeId, i128, NodeId); 2], hold: bool) -> NodeId {
        let [a, b] = orders.map(|order| self.order(order, hold));
        self.graph.binary(if hold { Op::And } else { Op::Or }, a, b)
    }

    /// Where `low + gap <= high` may have the value `holds`.
    fn order(&mut self, (low, gap, high): (NodeId, i128, NodeId), holds: bool) -> NodeId {
        let graph = &mut *self.graph;
        let slack = if holds { graph.gap(high, low, -gap) } else { graph.gap(low, high, gap - 1) };
        // A difference past `i128` would wrap, and could hide an access from its check.
        if graph[slack].traits.data || !graph[slack].range.is_bounded() {
            return graph.bool(true);
        }
        // A test of a mask becomes the condition that made the mask.
        match graph.not_negative(slack) {
            test if graph.slack_of(test) == Some(slack) => test,
            condition => self.node(condition, true),
        }
    }
}
