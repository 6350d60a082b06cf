//! Conditions, as chains of comparisons that leave their conjunction in P0.

use super::machine::*;
use super::opcode::{Opcode::*, *};
use super::select::*;
use crate::ir::*;
use crate::normalize::operands;
use crate::vector::{Relation, Test};
use std::collections::BTreeSet;

impl Selector<'_> {
    /// The narrowest lanes in which `condition` is best tested.
    pub fn condition_width(&mut self, condition: NodeId) -> u32 {
        let mut width = self.narrowest();
        for Test { left, right, .. } in self.forms.tests(self.graph, condition).0 {
            width = width.max(self.holding(&[left, right]).bits);
        }
        width
    }

    /// Sets P0 for one part in lanes of `width`. The result says whether P0 is the opposite.
    fn compare(&mut self, condition: NodeId, width: u32, part: usize) -> Selected<bool> {
        let (mut tests, mut negated) = self.forms.tests(self.graph, condition);
        if self.condition_width(condition) > width {
            let (left, right) = (condition, self.graph.int(0));
            (tests, negated) = (vec![Test { relation: Relation::NotEqual, left, right }], false);
        }
        let key = Some((self.graph[condition].bare, width, part));
        if self.body.predicate == key {
            return Ok(negated);
        }
        // Every operand first, since making one may use P0.
        let insts = tests.into_iter().map(|test| self.comparison(test, width, part));
        for (at, inst) in insts.collect::<Selected<Vec<_>>>()?.into_iter().enumerate() {
            self.push(inst.only_if(at > 0));
        }
        self.body.predicate = key;
        Ok(negated)
    }

    /// Sets P0 to `condition`.
    pub fn predicate(&mut self, condition: NodeId, width: u32, part: usize) -> Selected<()> {
        if self.compare(condition, width, part)? {
            self.push(Inst::reading(Vpnot, &[]));
            self.body.predicate = None;
        }
        Ok(())
    }

    fn comparison(&mut self, test: Test, width: u32, part: usize) -> Selected<Inst> {
        let Test { relation, mut left, mut right } = test;
        let is_float = self.graph[left].ty.is_float();
        let fits_signed = |node: NodeId| {
            IntTy { bits: width, signed: true }.range().contains(self.graph[node].range)
        };
        let is_signed = relation != Relation::Bounds && fits_signed(left) && fits_signed(right);
        // Only the last operand can be a scalar, and only signed integers have `lt` and `le`.
        let is_ordered = !matches!(relation, Relation::Equal | Relation::NotEqual);
        let swaps = self.is_scalar(left)
            && !self.is_scalar(right)
            && (!is_ordered || is_signed && !is_float);
        if swaps {
            (left, right) = (right, left);
        }
        let (integers, condition) = match relation {
            Relation::Equal => (Lane::Int(width), Condition::Eq),
            Relation::NotEqual => (Lane::Int(width), Condition::Ne),
            Relation::Above if is_float || is_signed => {
                (Lane::exact(true, width), if swaps { Condition::Lt } else { Condition::Gt })
            }
            Relation::AtLeast if is_float || is_signed => {
                (Lane::exact(true, width), if swaps { Condition::Le } else { Condition::Ge })
            }
            Relation::Above | Relation::Bounds => (Lane::exact(false, width), Condition::Hi),
            Relation::AtLeast => (Lane::exact(false, width), Condition::Cs),
        };
        let compare = Vcmp(condition).on(if is_float { Lane::Float } else { integers });
        let left = self.at(left, width)?[part];
        if matches!(self.graph[right].op, Op::Int(0) | Op::Float(0, _)) {
            return Ok(Inst::reading(compare, &[left]));
        }
        Ok(Inst::reading(compare, &[left, self.operand(right, width)?[part]]))
    }

    /// Removes the latest instruction, if it gave `value` and can do so for some lanes alone.
    fn take_back(&mut self, value: Reg, width: u32) -> Option<Inst> {
        let last = self.program.blocks.last_mut()?.insts.pop_if(|last| {
            matches!(last.opcode(), Vadd | Vsub | Vqadd | Vqsub | Vmul | Vneg | Vabs)
                && last.operation.lane.bits() == width
                && last.operands[0] == (value, Mode::Write)
        })?;
        self.body.values.retain(|_, parts| !parts.contains(&value));
        Some(last)
    }

    fn conjuncts(&self, condition: NodeId) -> BTreeSet<NodeId> {
        match self.graph[condition].op {
            Op::And => operands(self.graph, condition, &|_| false).into_iter().collect(),
            _ => [condition].into(),
        }
    }

    /// A `Select`. Both arms are computed in every lane, but for a last step that can be predicated.
    pub fn choice(&mut self, node: NodeId, width: u32) -> Selected<Parts> {
        let &[condition, then, otherwise] = &self.graph[node].args[..] else {
            return self.no_instruction(node);
        };
        if self.condition_width(condition) > width {
            return self.too_wide(condition);
        }
        // A guarded load already gives 0 where it is out of bounds.
        if matches!(self.graph[otherwise].op, Op::Int(0) | Op::Float(0, _))
            && let Some(guard) = self.guard_of(then)
            && self.conjuncts(guard) == self.conjuncts(self.graph[condition].bare)
        {
            return self.at(then, width);
        }
        let may_predicate = !self.is_shared(then) && !self.forms.tests(self.graph, condition).1;
        let otherwise = self.at(otherwise, width)?;
        let known = self.program.banks.len();
        let then = self.at(then, width)?;
        if let (&[then], &[otherwise], true) = (&then[..], &otherwise[..], may_predicate)
            && then.0 >= known
            && let Some(mut last) = self.take_back(then, width)
        {
            last.operands[0] = (self.copy(otherwise), Mode::Update);
            let result = last.operands[0].0;
            self.push_if(last, Some(condition), width, 0)?;
            return Ok(vec![result]);
        }
        let part = |(part, (then, otherwise))| {
            let arms = if self.compare(condition, width, part)? {
                [otherwise, then]
            } else {
                [then, otherwise]
            };
            Ok(self.op(Vpsel, &arms))
        };
        then.into_iter().zip(otherwise).enumerate().map(part).collect()
    }
}
