//! Runs an integer program, and panics if anything that the checker claimed of it is untrue.

use crate::ir::*;
use std::collections::HashMap;

pub struct Machine<'a> {
    graph: &'a Graph,
    /// By the position of the parameter.
    scalars: &'a [i128],
    arrays: Arrays,
    leaves: HashMap<Dep, i128>,
}

/// The shape and the elements of each operand.
type Arrays = Vec<(Vec<i128>, Vec<i128>)>;

/// Gives the operands afterwards, unless the entry refuses them.
pub fn run(program: &Program, scalars: &[i128], arrays: Arrays) -> Option<Arrays> {
    let mut machine = Machine { graph: &program.graph, scalars, arrays, leaves: HashMap::new() };
    let passed =
        program.signature_checks.iter().chain(&program.checks).all(|check| machine.passes(check))
            && program.walks.iter().all(|walk| machine.passes_everywhere(walk));
    passed.then(|| machine.block(&program.body))?;
    Some(machine.arrays)
}

impl Machine<'_> {
    fn passes(&mut self, check: &EntryCheck) -> bool {
        let (found, expected) = (self.value(check.found, true), self.value(check.expected, true));
        check.guards.iter().any(|&guard| self.value(guard, true) < 0)
            || match check.relation {
                Relation::Equal => found == expected,
                Relation::AtLeast => found >= expected,
                Relation::AtMost => found <= expected,
            }
    }

    fn passes_everywhere(&mut self, walk: &IndexWalk) -> bool {
        let mut passed = true;
        self.each(&walk.indices, true, &mut |this| passed &= this.passes(&walk.check));
        assert!(passed || self.value(walk.needed, true) != 0, "intervals excuse a walk that fails");
        passed
    }

    fn block(&mut self, body: &[Stmt]) {
        let graph = self.graph;
        for stmt in body {
            match *stmt {
                Stmt::Let { local, value, .. } => {
                    let value = self.value(value, true);
                    self.leaves.insert(Dep::Local(local), value);
                }
                Stmt::Set { place, value, .. } => {
                    let value = self.value(value, true);
                    assert!(graph[place].range.contains(Range::exactly(value)), "stored {value}");
                    if let Op::Load { array, .. } = graph[place].op {
                        let at = self.position(place, true).expect("a store is in bounds");
                        self.arrays[array.0].1[at] = value;
                    } else {
                        self.leaves.insert(graph.dep_of(place), value);
                    }
                }
                Stmt::For(ref nest) => {
                    self.each(&[nest.index], true, &mut |this| this.block(&nest.body))
                }
                Stmt::If { condition, ref then, ref otherwise } => {
                    let holds = self.value(condition, true) != 0;
                    self.block(if holds { then } else { otherwise });
                }
            }
        }
    }

    fn each(&mut self, indices: &[NodeId], taken: bool, body: &mut dyn FnMut(&mut Self)) {
        let Some((&index, inner)) = indices.split_first() else { return body(self) };
        let (lo, hi) = self.graph.loop_bounds(index);
        for value in self.value(lo, taken)..self.value(hi, taken) {
            self.leaves.insert(self.graph.dep_of(index), value);
            self.each(inner, taken, body);
        }
        self.leaves.remove(&self.graph.dep_of(index));
    }

    fn position(&mut self, access: NodeId, taken: bool) -> Option<usize> {
        let (graph, mut at) = (self.graph, 0);
        for (&index, &size) in graph[access].args.iter().zip(&graph.array_of(access).shape) {
            let (index, size) = (self.value(index, taken), self.value(size, taken));
            at = at * size + Some(index).filter(|index| (0..size).contains(index))?;
        }
        Some(at as usize)
    }

    /// The arm that is not `taken` is evaluated too, as far as the plan is free to.
    fn value(&mut self, id: NodeId, taken: bool) -> i128 {
        let node = &self.graph[id];
        if !taken && node.traits.pinned {
            if !node.traits.has_loop {
                node.args.iter().for_each(|&arg| _ = self.value(arg, false));
            }
            return 0;
        }
        let value = self.operation(id, taken);
        let claimed = node.ty == Ty::Int && (taken || !node.traits.assumed);
        assert!(
            !claimed || node.range.contains(Range::exactly(value)),
            "`{}` is {value}, not {}",
            self.graph.show(id),
            node.range
        );
        value
    }

    fn operation(&mut self, id: NodeId, taken: bool) -> i128 {
        let (graph, op, args) = (self.graph, self.graph[id].op, &self.graph[id].args);
        match op {
            Op::Int(value) => value,
            Op::Bool(value) => value.into(),
            Op::Input(input) => match graph.inputs[input.0].source {
                Source::Argument(position, _) => self.scalars[position],
                Source::Length(array, axis) => self.arrays[array.0].0[axis],
                Source::Checked(passed) => self.value(passed, taken),
                other => unimplemented!("no random kernel has {other:?}"),
            },
            Op::Index(_) | Op::Local(_) | Op::Opaque(..) => self.leaves[&graph.dep_of(id)],
            Op::Load { array, .. } => {
                let at = self
                    .position(id, taken)
                    .unwrap_or_else(|| panic!("`{}` is outside", graph.show(id)));
                match &graph.arrays[array.0].storage {
                    Storage::Table(entries, _) => self.value(entries[at], taken),
                    _ => self.arrays[array.0].1[at],
                }
            }
            Op::Select => {
                let holds = self.value(args[0], taken) != 0;
                let (then, otherwise) =
                    (self.value(args[1], taken && holds), self.value(args[2], taken && !holds));
                if holds { then } else { otherwise }
            }
            Op::And | Op::Or if graph[id].ty == Ty::Bool => {
                let left = self.value(args[0], taken);
                let decided = (left != 0) == (op == Op::Or);
                let right = self.value(args[1], taken && !decided);
                if decided { left } else { right }
            }
            Op::Not if graph[id].ty == Ty::Bool => 1 - self.value(args[0], taken),
            Op::Reduce(kind) => self.reduce(kind, args, taken).0,
            Op::Project(at) => match graph[args[0]].op {
                Op::Reduce(kind) => self.reduce(kind, &graph[args[0]].args, taken).1[at],
                _ => self.fold(&graph[args[0]].args, taken)[at],
            },
            _ => arithmetic(op, &Vec::from_iter(args.iter().map(|&arg| self.value(arg, taken)))),
        }
    }

    /// The value, and the indices at which it last changed.
    fn reduce(&mut self, kind: Reduction, args: &[NodeId], taken: bool) -> (i128, Vec<i128>) {
        let mut so_far = match kind {
            Reduction::Sum | Reduction::Any => Some((0, Vec::new())),
            Reduction::Prod | Reduction::All => Some((1, Vec::new())),
            _ => None,
        };
        self.each(&args[1..], taken, &mut |this| {
            let term = this.value(args[0], taken);
            let old = so_far.as_ref().map(|so_far| so_far.0);
            let new = old.map_or(term, |old| arithmetic(kind.step(), &[old, term]));
            if old != Some(new) {
                so_far =
                    Some((new, args[1..].iter().map(|&index| this.value(index, taken)).collect()));
            }
        });
        so_far.expect("a reduction with no identity has a term")
    }

    fn fold(&mut self, args: &[NodeId], taken: bool) -> Vec<i128> {
        let parts = |this: &mut Self, part: usize| {
            Vec::from_iter(args[1..].chunks(3).map(|carried| this.value(carried[part], taken)))
        };
        let mut values = parts(self, 1);
        self.each(&args[..1], taken, &mut |this| {
            let leaves = args[1..].chunks(3).map(|carried| this.graph.dep_of(carried[0]));
            this.leaves.extend(leaves.zip(values.iter().copied()));
            values = parts(this, 2);
        });
        values
    }
}

fn arithmetic(op: Op, args: &[i128]) -> i128 {
    let floor = |a: i128, b: i128| (a * b.signum()).div_euclid(b.abs());
    match (op, args) {
        (Op::Assume(_), &[a]) => a,
        (Op::Neg, &[a]) => a.wrapping_neg(),
        (Op::Not, &[a]) => !a,
        (Op::Abs, &[a]) => a.abs(),
        (Op::Sat(ty), &[a]) => a.clamp(ty.range().lo, ty.range().hi),
        (Op::Wrap(ty), &[a]) => ty.wrap(a),
        (Op::Add, &[a, b]) => a.wrapping_add(b),
        (Op::Sub, &[a, b]) => a.wrapping_sub(b),
        (Op::Mul, &[a, b]) => a.wrapping_mul(b),
        (Op::Div | Op::DivTrunc | Op::Mod | Op::Border(_), &[_, 0]) => 0,
        (Op::Div, &[a, b]) => floor(a, b),
        (Op::DivTrunc, &[a, b]) => a / b,
        (Op::Mod | Op::Border(Border::Periodic), &[a, b]) => a - b * floor(a, b),
        (Op::Shl, &[a, b]) => a << (b & 63),
        (Op::Shr, &[a, b]) => a >> (b & 63),
        (Op::And, &[a, b]) => a & b,
        (Op::Or, &[a, b]) => a | b,
        (Op::Xor, &[a, b]) => a ^ b,
        (Op::Min, &[a, b]) => a.min(b),
        (Op::Max, &[a, b]) => a.max(b),
        (Op::AbsDiff, &[a, b]) => (a - b).abs(),
        (Op::Compare(Comparison::Less), &[a, b]) => (a < b).into(),
        (Op::Compare(Comparison::LessEqual), &[a, b]) => (a <= b).into(),
        (Op::Compare(Comparison::Equal), &[a, b]) => (a == b).into(),
        (Op::Compare(Comparison::NotEqual), &[a, b]) => (a != b).into(),
        (Op::Inside, &[at, size]) => (0..size).contains(&at).into(),
        (Op::Border(Border::Edge), &[at, size]) => at.clamp(0, size - 1),
        (Op::Border(Border::Reflect), &[at, size]) => {
            size - 1 - (at.rem_euclid((2 * size - 2).max(1)) - (size - 1)).abs()
        }
        _ => unimplemented!("no random kernel has {op:?}"),
    }
}
