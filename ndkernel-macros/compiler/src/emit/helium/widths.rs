//! The vector layer's forms, with what Helium's loads, predicates and conversions add to their widths.

use super::select::*;
use crate::ir::*;
use crate::vector::{Form, Recurrence};

impl Selector<'_> {
    pub fn form(&mut self, node: NodeId) -> Form {
        let (op, args) = (self.graph[node].op, self.graph[node].args.clone());
        // `vcvt` saturates only to words, and a narrowing does the rest.
        if let Op::Sat(ty @ IntTy { bits: ..32, .. }) = op
            && self.graph[args[0]].ty != Ty::Int
        {
            let word = self.graph.make(Op::Sat(IntTy { bits: 32, ..ty }), &args, Ty::Int);
            return Form::Same(self.graph.unary(op, word));
        }
        let form = self.forms.of(self.graph, node);
        self.splits_words |= matches!(form, Form::InWords { splits: true, .. });
        form
    }

    /// As `Forms::factors`, with a scalar last.
    pub fn factors(&self, node: NodeId) -> Option<([NodeId; 2], IntTy)> {
        let ([a, b], ty) = self.forms.factors(self.graph, node)?;
        Some((self.scalar_last(a, b).into(), ty))
    }

    pub fn needs(&mut self, node: NodeId, form: &Form) -> (u32, Vec<NodeId>) {
        let (least, args) = self.forms.needs(self.graph, node, form);
        match (form, self.graph[node].op) {
            (Form::Plain, Op::Load { .. }) => (self.access_width(node), args),
            (Form::Plain, Op::Select) => (self.condition_width(args[0]), args[1..].to_vec()),
            _ => (least, args),
        }
    }

    /// The widest lanes that computing `node` passes through.
    pub fn widest(&mut self, node: NodeId) -> u32 {
        if self.is_scalar(node)
            || matches!(self.forms.recurrences.get(&node), Some(Recurrence::Cycles(_)))
        {
            return 0;
        }
        if let Some(&known) = self.body.widest.get(&node) {
            return known;
        }
        let width = match self.graph[node].ty {
            Ty::Int => {
                let form = self.form(node);
                let (least, args) = self.needs(node, &form);
                match form {
                    // It narrows as it goes, so what follows is better off narrow.
                    Form::Clamp(_) if least > self.holding(&[node]).bits => {
                        self.holding(&[node]).bits
                    }
                    _ => args.into_iter().map(|arg| self.widest(arg)).fold(least, u32::max),
                }
            }
            Ty::Bool => self.condition_width(node),
            _ => 32,
        };
        self.body.widest.insert(node, width.min(32));
        width.min(32)
    }
}
