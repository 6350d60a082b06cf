//! Demands on an integer's range, and the ways out to offer when one is not met.

use super::*;
use crate::diagnostics::grouped;
use std::collections::BTreeSet;

/// The two ways to bring a value of `range` into `ty`, and a value that tells them apart.
fn sat_or_wrap(sat: &str, wrap: &str, range: Range, ty: IntTy) -> String {
    let limits = ty.range();
    let (outside, nearest) = match range.hi > limits.hi {
        true => (range.lo.max(limits.hi + 1), limits.hi),
        false => (range.hi.min(limits.lo - 1), limits.lo),
    };
    let [outside, clamped, wrapped] = [outside, nearest, ty.wrap(outside)].map(grouped);
    format!(
        "`{sat}` clamps {outside} to {clamped}, and `{wrap}` keeps the low bits, which gives {wrapped}"
    )
}

impl Checker<'_> {
    /// `node`, narrowed by the conditions that hold here.
    pub(super) fn narrowed(&mut self, node: NodeId) -> NodeId {
        if self.graph[node].ty != Ty::Int || !self.graph[node].range.is_bounded() {
            return node;
        }
        // Terms may cancel, as they do in the condition that a comparison folds away.
        let mut range =
            self.graph.linear_range(&self.graph[node].linear).meet(self.graph[node].range);
        for same in [node].into_iter().chain(self.graph.model(self.graph[node].bare)) {
            range = self.state.facts.narrow(&self.graph, &self.graph[same].linear, range);
        }
        self.graph.unary(Op::Assume(range), node)
    }

    /// What the enclosing conditions say, and that the enclosing loops run. The second is kept out
    /// of `state`, where it would narrow every use of a size.
    pub(super) fn facts_here(&mut self) -> Facts {
        let mut facts = self.state.facts.clone();
        let zero = self.graph.int(0);
        for &index in &self.loops {
            let (lo, hi) = self.graph.loop_bounds(index);
            facts.learn_order(&self.graph, lo, 1, hi);
            let factors = &self.graph[hi].args;
            if self.graph[hi].op == Op::Mul
                && factors.iter().chain([&lo]).all(|&part| self.graph[part].range.lo >= 0)
            {
                factors.iter().for_each(|&factor| facts.learn_order(&self.graph, zero, 1, factor));
            }
        }
        facts
    }

    /// `node` known to be in `range`, if that can be proved.
    pub(super) fn within(&mut self, node: NodeId, range: Range) -> Option<NodeId> {
        let held = self.graph[node].range;
        if !range.contains(held) {
            if self.mode != Mode::Real || !held.is_bounded() {
                return None;
            }
            let (lo, hi, facts) =
                (self.graph.int(range.lo), self.graph.int(range.hi), self.facts_here());
            let proves = |low, high| facts.proves_order(&self.graph, low, 0, high);
            ((held.lo >= range.lo || proves(lo, node))
                && (held.hi <= range.hi || proves(node, hi)))
            .then_some(())?;
        }
        Some(self.graph.unary(Op::Assume(range), node))
    }

    /// Demands that `node` be in `range`. `message` is given the range that it has.
    pub(super) fn require_within(
        &mut self,
        node: NodeId,
        range: Range,
        loc: Loc,
        message: impl FnOnce(String) -> (String, String),
    ) -> NodeId {
        if let Some(known) = self.within(node, range) {
            return known;
        }
        if self.mode != Mode::Real {
            return self.graph.unary(Op::Assume(range), node);
        }
        if !self.is_tainted(&[node]) {
            self.unproven(loc, |this| {
                let (cause, fix) = message(this.describe_range(node));
                match this.where_hint(node, range) {
                    Some(hint) => (cause, format!("{hint}\nor {fix}")),
                    None => (cause, fix),
                }
            });
        }
        self.failed = true;
        // A single value would be folded, and forget where it came from.
        let clamped = self.graph[node].range.clamp(range);
        let stand_in =
            self.graph.opaque(Ty::Int, if clamped.lo < clamped.hi { clamped } else { range });
        self.tainted.insert(stand_in);
        stand_in
    }

    /// Whether the range of one of `nodes` comes from something that has had its own error.
    pub(super) fn is_tainted(&self, nodes: &[NodeId]) -> bool {
        !self.tainted.is_empty()
            && nodes.iter().any(|&node| !self.sources_of_range(node).is_disjoint(&self.tainted))
    }

    /// "lies in 0..=510"
    pub(super) fn describe_range(&self, node: NodeId) -> String {
        match self.graph[node].range {
            range if !range.is_bounded() => "may exceed `i128`".into(),
            range if range.lo == range.hi => format!("is {}", grouped(range.lo)),
            range => format!("lies in {range}"),
        }
    }

    pub(super) fn require_fit(
        &mut self,
        node: NodeId,
        ty: IntTy,
        destination: &str,
        loc: Loc,
    ) -> NodeId {
        let range = self.graph[node].range;
        let mut fix =
            format!("say what overflow does: {}", sat_or_wrap("sat(..)", "wrap(..)", range, ty));
        if !range.is_bounded() {
            fix = "write `wrap(..)` to keep the low bits, or clamp a part with `sat::<i64>(..)`"
                .into();
        } else if IntTy::holding(range) != IntTy::I128 {
            fix += &format!("\nor use a wider type: `{}` holds it", IntTy::holding(range));
        }
        self.require_within(node, ty.range(), loc, |held| {
            (
                format!(
                    "this value {held}, but {destination} has type `{ty}`, which holds {}",
                    ty.range()
                ),
                fix,
            )
        })
    }

    /// As `require_fit`, for `x += e`.
    pub(super) fn require_update_fit(
        &mut self,
        node: NodeId,
        ty: IntTy,
        destination: &str,
        operator: &str,
        loc: Loc,
    ) -> NodeId {
        let [sat, wrap] = ["sat", "wrap"].map(|how| format!("{how}(x {operator}= e);"));
        let choice = sat_or_wrap(&sat, &wrap, self.graph[node].range, ty);
        self.require_within(node, ty.range(), loc, |held| {
            let cause = format!(
                "the new value {held}, but {destination} has type `{ty}`, which holds {}",
                ty.range()
            );
            (cause, format!("say what overflow does: {choice}"))
        })
    }

    pub(super) fn require_widening(&mut self, node: NodeId, ty: IntTy, loc: Loc) -> NodeId {
        let [sat, wrap] = ["sat", "wrap"].map(|how| format!("{how}::<{ty}>(..)"));
        let choice = sat_or_wrap(&sat, &wrap, self.graph[node].range, ty);
        self.require_within(node, ty.range(), loc, |held| {
            let cause =
                format!("`as` only widens: this value {held}, and `{ty}` holds {}", ty.range());
            (
                cause,
                format!("say what overflow does: {choice}\nnote: `wrap` is what Rust's `as` does"),
            )
        })
    }

    /// Demands that each of `nodes` fit `i128`, as all but modular arithmetic does.
    pub(super) fn require_exact(&mut self, nodes: &[NodeId], loc: Loc) {
        if let Some(&node) = nodes.iter().find(|&&node| !self.graph[node].range.is_bounded())
            && !self.is_tainted(&[node])
        {
            self.unproven(loc, |this| {
                let hint = this.where_hint(node, Range::new(i128::MIN + 1, i128::MAX - 1)).unwrap_or_default();
                let fix = "narrow a part: `wrap::<u64>(..)` keeps its low bits, `sat::<i64>(..)` clamps it\n\
                           note: only `+ - * << & | ^ !` may lie between so large a value and a `wrap`";
                ("an intermediate value here may exceed `i128`".into(), format!("{hint}\n{fix}"))
            });
            if self.mode == Mode::Real {
                self.tainted.insert(node);
            }
        }
    }

    /// The nodes that the range of `node` comes from.
    fn sources_of_range(&self, node: NodeId) -> BTreeSet<NodeId> {
        let (mut seen, mut pending) = (BTreeSet::new(), vec![node]);
        while let Some(node) = pending.pop() {
            let Node { ty, op, ref args, .. } = self.graph[node];
            if ty == Ty::Int && !matches!(op, Op::Load { .. } | Op::Call(_)) && seen.insert(node) {
                pending.extend(args.iter().copied().chain(self.graph.model(node)));
            }
        }
        seen
    }

    /// The loosest single `where` bound under which `node` is in `range`.
    pub(super) fn where_hint(&self, node: NodeId, range: Range) -> Option<String> {
        let graph = &self.graph;
        let inputs: Vec<_> = self
            .sources_of_range(node)
            .into_iter()
            .filter(|&part| graph.source(part).is_some())
            .collect();
        let is_size = |input: &NodeId| match graph.source(*input) {
            Some(Source::Checked(passed)) => {
                !matches!(graph.source(passed), Some(Source::Argument(..) | Source::Constant(..)))
            }
            _ => false,
        };
        let sizes: Vec<_> = inputs.iter().copied().filter(is_size).collect();
        let product = (sizes.len() > 1).then_some(sizes);
        let mut subjects = product.into_iter().chain(inputs.iter().map(|&input| vec![input]));
        subjects.find_map(|subject| {
            let limits = self.loosest_limits(node, range, &subject, is_size(&subject[0]))?;
            let held = graph[subject[0]].range;
            let names: Vec<_> = subject.iter().map(|&input| graph.show(input)).collect();
            let unnamed = names[0].starts_with("shape[");
            let spelled = if unnamed {
                ["N", "H * W", "H * W * C", "N * H * W * C"][names.len() - 1].into()
            } else {
                names.join(" * ")
            };
            let lower =
                (limits.lo > held.lo).then(|| format!("{spelled} >= {}", grouped(limits.lo)));
            let upper = (limits.hi < held.hi || subject.len() > 1)
                .then(|| format!("{spelled} <= {}", grouped(limits.hi)));
            let bounds = lower.into_iter().chain(upper).collect::<Vec<_>>().join(", ");
            let naming = if unnamed { "name the sizes in place of `..`, and " } else { "" };
            Some(format!("{naming}add `where {bounds}`, the loosest bound that would do"))
        })
    }

    fn loosest_limits(
        &self,
        node: NodeId,
        range: Range,
        subject: &[NodeId],
        is_size: bool,
    ) -> Option<Range> {
        let fits = |limits: Range| {
            let mut bounds = self.graph.bounds.clone();
            for &input in subject {
                let Op::Input(id) = self.graph[input].op else { continue };
                bounds.inputs[id.0] = bounds.inputs[id.0].meet(limits);
            }
            bounds.products.extend((subject.len() > 1).then(|| (subject.to_vec(), limits.hi)));
            range.contains(self.graph.range_under(node, &bounds))
        };
        // Bisects from a limit that fits towards one that may not.
        let furthest = |mut good: i128, mut far: i128, fits: &dyn Fn(i128) -> bool| {
            while good != far {
                let middle = far + (good - far) / 2;
                if fits(middle) { good = middle } else { far = middle + (good - far).signum() }
            }
            good
        };
        let held = self.graph[subject[0]].range;
        let top = if subject.len() > 1 { 1 << 62 } else { held.hi };
        // A bound that leaves only a trivial size is no help.
        let small = held.lo.max(if is_size { 2 } else { 1 }).min(top);
        if subject.len() > 1 {
            let below = |hi| fits(Range::new(0, hi));
            return below(small).then(|| Range::new(0, furthest(small, top, &below)));
        }
        let start = [small, top].into_iter().find(|&value| fits(Range::exactly(value)))?;
        let lo = furthest(start, held.lo, &|lo| fits(Range::new(lo, start)));
        let hi = furthest(start, top, &|hi| fits(Range::new(lo, hi)));
        // Nor is one that pins its subject to a value.
        (lo < hi).then_some(Range::new(lo, hi))
    }
}
