//! Exactly where an expression is least or greatest, over the iterations that meet some conditions.
//!
//! Indices are removed from the innermost out. A condition becomes a bound of its loop, and a value
//! that only rises or only falls is taken at the loop's end. What is neither is split into cases,
//! by the arms of a choice or by the remainders of a short period. An index that is still in the way
//! stays, to be walked at run time.
//!
//! ```text
//! b[i - M]  for i in 0..N  if M <= i          is at most  N - 1 - M        if N - 1 - M >= 0
//! a[x + 1]  for x in 0..W  if x % 2 == 0      is at most  2 * ((W + 1) / 2) - 1   if W - 1 >= 0
//! ```

use super::*;
use std::collections::HashMap;

/// Each case may become a check in flash, so past this many a walk is the smaller.
const MOST_CASES: usize = 32;
/// How often one index may split its cases.
const MOST_SPLITS: usize = 24;
/// Past this the rest is walked, so that guarded stages in a chain do not take minutes to compile.
const MOST_SPLITS_IN_A_KERNEL: usize = 400;
const LONGEST_PERIOD: i128 = 8;

/// The extreme is the extreme of the cases' values, each over its `walked` loops where all its
/// `conditions` hold.
#[derive(Clone)]
pub struct Case {
    pub value: NodeId,
    pub conditions: Vec<NodeId>,
    /// Outermost first.
    pub walked: Vec<NodeId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum End {
    Least,
    Greatest,
}

impl Graph {
    /// `indices` go from the outermost loop in, and `conditions` come from [`Graph::possibly`]. None
    /// of these, nor `value`, may depend on data. `splits_made` counts the effort spent on one kernel.
    pub fn worst_cases(
        &mut self,
        value: NodeId,
        end: End,
        indices: &[NodeId],
        conditions: &[NodeId],
        splits_made: &mut usize,
    ) -> Vec<Case> {
        let (value, conditions) = (self[value].bare, conditions.to_vec());
        let mut cases = vec![Case { value, conditions, walked: Vec::new() }];
        for &index in indices.iter().rev() {
            let mut room = MOST_CASES.saturating_sub(cases.len());
            for mut case in std::mem::take(&mut cases) {
                let most_splits = (*splits_made + MOST_SPLITS).min(MOST_SPLITS_IN_A_KERNEL);
                let mut removal = Removal { graph: self, end, splits_made, most_splits };
                match removal.without(&case, index).filter(|parts| parts.len() <= room + 1) {
                    Some(parts) => {
                        room = room + 1 - parts.len();
                        cases.extend(parts);
                    }
                    None => {
                        case.walked.insert(0, index);
                        cases.push(case);
                    }
                }
            }
        }
        let settled = |case: Case| {
            let conditions = self.conjuncts(&case.conditions)?;
            Some(Case { value: self.collected(case.value), conditions, ..case })
        };
        cases.into_iter().filter_map(settled).collect()
    }
}

struct Removal<'a> {
    graph: &'a mut Graph,
    end: End,
    splits_made: &'a mut usize,
    most_splits: usize,
}

impl Removal<'_> {
    fn moves(&self, node: NodeId, index: NodeId) -> bool {
        self.graph[node].depends_on(self.graph.dep_of(index))
    }

    /// Cases without `index` that amount to `case`, or `None` if no closed form is found.
    fn without(&mut self, case: &Case, index: NodeId) -> Option<Vec<Case>> {
        if case.walked.iter().any(|&inner| self.moves(inner, index)) {
            return None;
        }
        let Some(tests) = self.graph.conjuncts(&case.conditions) else { return Some(Vec::new()) };
        let (lo, hi) = self.graph.loop_bounds(index);
        let (mut lows, mut highs) = (vec![self.graph[lo].bare], vec![self.graph.shifted(hi, -1)]);
        let mut fixed = Vec::new();
        for &test in &tests {
            if !self.moves(test, index) {
                fixed.push(test);
                continue;
            }
            match self.graph.slack_of(test).and_then(|slack| self.bound(slack, index)) {
                Some((bound, true)) => lows.push(bound),
                Some((bound, false)) => highs.push(bound),
                None => {
                    return self.split(
                        &Case { conditions: tests.clone(), ..case.clone() },
                        test,
                        index,
                    );
                }
            }
        }
        let Some(trend) = self.graph.trend(case.value, index) else {
            return self.split(case, case.value, index);
        };
        (lows.len() * highs.len() <= MOST_CASES).then_some(())?;
        for (&low, &high) in lows.iter().flat_map(|low| highs.iter().map(move |high| (low, high))) {
            let runs = self.graph.binary(Op::Compare(Comparison::LessEqual), low, high);
            fixed.push(self.graph.possibly(runs, true));
        }
        let [first, last] = [(lows, Op::Max), (highs, Op::Min)].map(|(bounds, op)| {
            bounds[1..].iter().fold(bounds[0], |a, &b| self.graph.binary(op, a, b))
        });
        let ends = match (trend, self.end) {
            (Trend::Either, _) => vec![first, last],
            (Trend::Rising, End::Greatest) | (Trend::Falling, End::Least) => vec![last],
            _ => vec![first],
        };
        let at = |end| {
            let value = self.graph.replace(case.value, index, end);
            Case { value, conditions: fixed.clone(), walked: case.walked.clone() }
        };
        Some(ends.into_iter().map(at).collect())
    }

    /// As [`Graph::solve`], and also through a division: `x / 16 < M` is `x < 16 * M`.
    fn bound(&mut self, slack: NodeId, index: NodeId) -> Option<(NodeId, bool)> {
        if let Some(solved) = self.graph.solve(slack, index) {
            return Some(solved).filter(|solved| self.graph[solved.0].range.is_bounded());
        }
        let form = self.graph[slack].linear.clone();
        let moving = Vec::from_iter(form.terms.iter().filter(|term| self.moves(term.0, index)));
        let [&(atom, sign @ (1 | -1))] = moving[..] else { return None };
        let by = self.graph.literal_divisor(atom)?;
        let scaled = form.without(atom).times(by)?.offset(if sign < 0 { by - 1 } else { 0 })?;
        let scaled = scaled.plus(sign, &self.graph[self.graph[atom].args[0]].linear)?;
        let scaled = self.graph.node_of(&scaled);
        self.bound(scaled, index)
    }

    /// Removes `index` from parts of `case` in which `obstacle`, a test or the value, is simpler.
    fn split(&mut self, case: &Case, obstacle: NodeId, index: NodeId) -> Option<Vec<Case>> {
        (*self.splits_made < self.most_splits).then_some(())?;
        *self.splits_made += 1;
        let mut parts = Vec::new();
        if self.graph[obstacle].op == Op::Or && self.graph[obstacle].ty == Ty::Bool {
            for &side in self.graph[obstacle].args.clone().iter() {
                let either = |&test: &NodeId| if test == obstacle { side } else { test };
                let conditions = case.conditions.iter().map(either).collect();
                parts.extend(self.without(&Case { conditions, ..case.clone() }, index)?);
            }
            return Some(parts);
        }
        // Arguments come before their users, so this finds an innermost one.
        for node in self.graph.reachable([obstacle]) {
            if self.graph[node].ty != Ty::Int || !self.moves(node, index) {
                continue;
            }
            if let Some((test, arms)) = self.as_choice(node) {
                for (holds, arm) in [true, false].into_iter().zip(arms) {
                    let mut part =
                        self.rewritten(case, |graph, root| graph.replace(root, node, arm));
                    part.conditions.push(self.graph.possibly(test, holds));
                    parts.extend(self.without(&part, index)?);
                }
                return Some(parts);
            }
            if let Some(period) = period(self.graph, node).filter(|&by| by <= LONGEST_PERIOD) {
                for remainder in 0..period {
                    let (part, turns) = self.with_remainder(case, index, period, remainder);
                    parts.extend(self.without(&part, turns)?);
                }
                return Some(parts);
            }
        }
        None
    }

    /// `node` as a test, and its values where that is true and false.
    fn as_choice(&mut self, node: NodeId) -> Option<(NodeId, [NodeId; 2])> {
        let (args, graph) = (self.graph[node].args.clone(), &mut *self.graph);
        let (low, high, arms) = match (graph[node].op, &args[..]) {
            (Op::Select, &[test, then, otherwise]) => return Some((test, [then, otherwise])),
            (Op::Min, &[a, b]) => (a, b, [a, b]),
            (Op::Max, &[a, b]) => (a, b, [b, a]),
            (Op::Abs, &[a]) => (a, graph.int(0), [graph.unary(Op::Neg, a), a]),
            (Op::AbsDiff, &[a, b]) => (a, b, [graph.gap(b, a, 0), graph.gap(a, b, 0)]),
            _ => return None,
        };
        Some((graph.less(low, high), arms))
    }

    fn rewritten(&mut self, case: &Case, mut f: impl FnMut(&mut Graph, NodeId) -> NodeId) -> Case {
        let value = f(self.graph, case.value);
        let condition = |&test: &NodeId| {
            let test = f(self.graph, test);
            self.graph.possibly(test, true)
        };
        let conditions = case.conditions.iter().map(condition).collect();
        Case { value, conditions, walked: case.walked.clone() }
    }

    /// The part of `case` where `index` is `period * turns + remainder`, and the index `turns`.
    fn with_remainder(
        &mut self,
        case: &Case,
        index: NodeId,
        period: i128,
        remainder: i128,
    ) -> (Case, NodeId) {
        let graph = &mut *self.graph;
        let [lo, hi] = <[NodeId; 2]>::from(graph.loop_bounds(index)).map(|end| {
            let rounded_up = graph.shifted(end, period - 1 - remainder);
            graph.with_int(Op::Div, rounded_up, period)
        });
        let turns = graph.new_index("turns", lo, hi);
        let position = graph.node_of(&Linear { terms: vec![(turns, period)], constant: remainder });
        let part = self.rewritten(case, |graph, root| {
            let root = graph.replace(root, index, position);
            without_whole_periods(graph, root, turns)
        });
        (part, turns)
    }
}

/// For a division or a bitwise operation by a literal: adding this to its first argument adds a fixed
/// amount to it.
fn period(graph: &Graph, node: NodeId) -> Option<i128> {
    let Node { op, ref args, ty, .. } = graph[node];
    let literal = graph[*args.get(1).filter(|_| ty == Ty::Int)?].as_int()?;
    let span = |bits: i128| 1i128.checked_shl(bits.checked_ilog2().map_or(0, |top| top + 1));
    match op {
        Op::And if literal < 0 => span(!literal),
        Op::And | Op::Or | Op::Xor if literal >= 0 => span(literal),
        _ => Some(graph.division(op, args)?.1),
    }
    .filter(|&period| period > 1)
}

/// `root`, with the multiples of `turns` taken out of periodic operations: `(2 * turns + y) / 2` is
/// `turns + y / 2`.
fn without_whole_periods(graph: &mut Graph, root: NodeId, turns: NodeId) -> NodeId {
    let mut done = HashMap::new();
    for node in graph.reachable([root]) {
        let args = Vec::from_iter(graph[node].args.iter().map(|arg| *done.get(arg).unwrap_or(arg)));
        let rebuilt = graph.with_args(node, &args);
        let simpler = whole_periods_apart(graph, rebuilt, turns).unwrap_or(rebuilt);
        done.insert(node, simpler);
    }
    done[&root]
}

fn whole_periods_apart(graph: &mut Graph, node: NodeId, turns: NodeId) -> Option<NodeId> {
    let period = period(graph, node)?;
    let Node { op, args, .. } = graph[node].clone();
    let form = graph[args[0]].linear.clone();
    let step = graph.step_along(&form, turns).filter(|&step| step != 0 && step % period == 0)?;
    let gain = match op {
        Op::Div | Op::Shr => step / period,
        Op::Mod => 0,
        Op::And if graph[args[1]].range.lo >= 0 => 0,
        _ => step,
    };
    let rest = graph.node_of(&form.without(turns));
    let (within, whole) = (graph.binary(op, rest, args[1]), graph.with_int(Op::Mul, turns, gain));
    Some(graph.binary(Op::Add, whole, within))
}
