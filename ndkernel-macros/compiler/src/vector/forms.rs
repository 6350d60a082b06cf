//! The form in which an integer is best computed, and how wide its lanes then have to be.

use super::expansions::expanded;
use super::fields::{Field, fields};
use super::idioms::{Blend, Clamp, Reciprocal, Sum, right_shift, unassumed};
use super::{Idiom, Isa, Recurrence, Recurrences};
use crate::ir::*;
use std::collections::{BTreeSet, HashMap};

#[derive(Clone, Debug)]
pub enum Form {
    /// Another node has the same value, at least in the lanes that matter.
    Same(NodeId),
    /// Another node has the same low 32 bits, and avoids a value that no lane holds. If it `splits`
    /// that value into words, it takes many instructions.
    InWords {
        same: NodeId,
        splits: bool,
    },
    /// The value that another node had one iteration earlier.
    Lagging(NodeId),
    /// Its only term is the node itself if that is a product of two values.
    Sum(Sum),
    Shift(Shift),
    Blend(Blend, IntTy),
    /// An idiom of two operands, in lanes of exactly this type.
    Pair(Idiom, IntTy, [NodeId; 2]),
    /// The high half of a product, shifted right some more.
    High {
        rounds: bool,
        ty: IntTy,
        factors: [NodeId; 2],
        count: u32,
    },
    Clamp(Clamp),
    /// From the most significant down to bit 0.
    Fields(Vec<Field>),
    /// The node's own operation.
    Plain,
}

#[derive(Clone, Copy, Debug)]
pub struct Shift {
    pub value: NodeId,
    pub count: u32,
    /// Whether half of `2^count` is added first.
    pub rounds: bool,
}

/// What the choice of a form rests on.
pub struct Forms {
    isa: &'static Isa,
    /// All that changes while the loop runs.
    pub varying: BTreeSet<Dep>,
    pub recurrences: Recurrences,
    /// The width of the lanes of which one register has as many as there are iterations in hand.
    pub narrowest: u32,
    uses: HashMap<NodeId, usize>,
}

impl Forms {
    pub fn new(isa: &'static Isa, varying: BTreeSet<Dep>) -> Self {
        Self { isa, varying, recurrences: Recurrences::new(), narrowest: 8, uses: HashMap::new() }
    }

    /// Notes which nodes computing `roots` needs more than once.
    pub fn count_uses(&mut self, graph: &Graph, roots: &[NodeId]) {
        self.uses.clear();
        for (&node, recurrence) in &self.recurrences {
            let later = if let Recurrence::Lags(later) = *recurrence { later } else { node };
            self.uses.extend([(node, 2), (later, 2)]);
        }
        let nodes = graph.reachable(roots.to_vec());
        for used in nodes.iter().flat_map(|&node| graph[node].args.iter()).chain(roots) {
            *self.uses.entry(*used).or_default() += 1;
        }
    }

    pub fn is_shared(&self, node: NodeId) -> bool {
        self.uses.get(&node).is_some_and(|&uses| uses > 1)
    }

    /// Whether `node` can be computed once, before the loop. A guarded read must stay in its branch.
    pub fn is_fixed(&self, graph: &Graph, node: NodeId) -> bool {
        graph.is_invariant(node, &self.varying) && !graph[node].traits.pinned
    }

    pub(super) fn has(&self, idiom: Idiom, ty: IntTy) -> bool {
        ty.bits <= 32 && (self.isa.has)(idiom, ty)
    }

    /// The narrowest lanes that hold each of `nodes` exactly. They may be wider than any there are.
    pub fn holding(&self, graph: &Graph, nodes: &[NodeId]) -> IntTy {
        let range = |&node: &NodeId| match graph[node].ty {
            Ty::Int | Ty::Bool => graph[node].range,
            Ty::F64 => IntTy { bits: 64, signed: true }.range(),
            _ => IntTy::I32.range(),
        };
        self.lanes_for(nodes.iter().map(range).reduce(Range::union).unwrap_or(Range::BIT))
    }

    pub fn lanes_for(&self, range: Range) -> IntTy {
        let ty = IntTy::holding(range);
        IntTy { bits: ty.bits.max(self.narrowest), ..ty }
    }

    /// The form of the integer `node`, which the loop changes.
    pub fn of(&self, graph: &mut Graph, node: NodeId) -> Form {
        let form = self.in_one_lane(graph, node);
        let is_too_wide = self.needs(graph, node, &form).0 > 32;
        is_too_wide.then(|| self.in_words(graph, node)).flatten().unwrap_or(form)
    }

    fn in_one_lane(&self, graph: &mut Graph, node: NodeId) -> Form {
        if let Some(&Recurrence::Lags(later)) = self.recurrences.get(&node) {
            return Form::Lagging(later);
        }
        if let Op::Rounded(ties) = graph[node].op
            && let Some(form) = self.rounded(graph, node, ties)
        {
            return form;
        }
        if let Some(same) = expanded(graph, node) {
            return Form::Same(same);
        }
        if self.has(Idiom::InsertField, IntTy::U32)
            && let Some(fields) = fields(graph, node)
        {
            return Form::Fields(fields);
        }
        if let Some(clamp) = Clamp::of(graph, node) {
            return self.saturating(graph, clamp).unwrap_or(Form::Clamp(clamp));
        }
        if let Some((value, count @ 1..)) = right_shift(graph, node) {
            let shift = self.rounding(graph, value, count);
            let narrow = self.blend(graph, value, count).or_else(|| self.high(graph, shift));
            let [whole, bare] = [value, shift.value].map(|it| self.holding(graph, &[it]));
            let suits = bare.bits <= whole.bits && self.has(Idiom::RoundingShift, bare);
            let plain = Shift { value, count, rounds: false };
            return narrow.unwrap_or(Form::Shift(if suits { shift } else { plain }));
        }
        let sum = self.sum(graph, node);
        match graph[node].op {
            Op::Mul => Form::Sum(sum),
            Op::Not => Form::Plain,
            Op::Div => self.by_reciprocal(graph, node).unwrap_or(Form::Plain),
            _ if sum.terms == [(node, 1)] => Form::Plain,
            _ => Form::Sum(sum),
        }
    }

    /// By a rounding shift, if there is one. Its ties go up, so for the other way a negative value
    /// is first lowered by 1. The most negative one is no tie, and may stay as it is.
    fn rounded(&self, graph: &mut Graph, node: NodeId, ties: Ties) -> Option<Form> {
        let (value, count) = (graph[node].args[0], graph[node].args[1]);
        let ty = self.holding(graph, &[value]);
        self.has(Idiom::RoundingShift, ty).then_some(())?;
        if ties == Ties::Up || !ty.signed {
            return Some(match graph[count].as_int() {
                Some(0) => Form::Same(value),
                Some(count) => Form::Shift(Shift { value, count: count as u32, rounds: true }),
                None => Form::Pair(Idiom::RoundingShift, ty, [value, count]),
            });
        }
        // Where the count is 0, nothing is rounded and nothing may be lowered.
        let negated = graph.unary(Op::Neg, count);
        let is_shifted = graph[count].range.lo > 0;
        let both = if is_shifted { value } else { graph.binary(Op::And, value, negated) };
        let sign = graph.with_int(Op::Shr, both, (ty.bits - 1).into());
        let lowered = graph.binary(Op::Add, value, sign);
        let lowered = graph.unary(Op::Sat(ty), lowered);
        Some(Form::Same(graph.binary(Op::Rounded(Ties::Up), lowered, count)))
    }

    /// `node` opened as far as the parts that something else needs too.
    pub fn sum(&self, graph: &Graph, node: NodeId) -> Sum {
        // A multiply-add takes in a multiple at no cost, so sharing that gains nothing.
        let is_multiple = |part: NodeId| {
            matches!(graph[part].op, Op::Mul | Op::Shl)
                && graph[part].args.iter().any(|&arg| graph[arg].as_int().is_some())
        };
        let stays = |part| self.is_shared(part) && !is_multiple(part) || self.is_fixed(graph, part);
        Sum::down_to(graph, node, &stays)
    }

    /// `value >> count`, less the half that `value` may have for rounding.
    fn rounding(&self, graph: &mut Graph, value: NodeId, count: u32) -> Shift {
        let half = 1 << (count - 1);
        let rounds = !self.is_shared(value) && self.sum(graph, value).constant == half;
        let value = match graph[value].args[..] {
            _ if !rounds => value,
            [rest, last] if graph[value].op == Op::Add && graph[last].as_int() == Some(half) => {
                rest
            }
            _ => graph.add_int(value, -half),
        };
        Shift { value, count, rounds }
    }

    fn blend(&self, graph: &Graph, value: NodeId, count: u32) -> Option<Form> {
        let whole = self.holding(graph, &[value]).bits;
        (self.isa.longest_blend > 0).then_some(())?;
        [Sum::of(graph, value), self.sum(graph, value)].into_iter().find_map(|sum| {
            let blend = Blend::of_sum(&sum, count)?;
            let ty = self.holding(graph, &blend.terms());
            let pays = (ty.bits < whole || count == 1 && self.isa.always_halves)
                && blend.runs(ty).count() <= self.isa.longest_blend;
            (pays && self.has(Idiom::Blend, ty)).then_some(Form::Blend(blend, ty))
        })
    }

    /// The two factors of `node`, if it is a product, and the lanes that hold both.
    pub fn factors(&self, graph: &Graph, node: NodeId) -> Option<([NodeId; 2], IntTy)> {
        let Node { op: Op::Mul, ref args, .. } = graph[unassumed(graph, node)] else { return None };
        Some(([args[0], args[1]], self.holding(graph, args)))
    }

    /// The same for a dot product, in which a square of a difference may be that of a distance.
    pub fn summed_factors(&self, graph: &mut Graph, term: NodeId) -> Option<([NodeId; 2], IntTy)> {
        let ([a, b], ty) = self.factors(graph, term)?;
        let difference = &graph[unassumed(graph, a)];
        if a == b && difference.op == Op::Sub && difference.ty == Ty::Int {
            let size = graph.binary(Op::AbsDiff, difference.args[0], difference.args[1]);
            let narrow = self.holding(graph, &[size]);
            if narrow.bits < ty.bits {
                return Some(([size, size], narrow));
            }
        }
        Some(([a, b], ty))
    }

    fn high(&self, graph: &mut Graph, shift: Shift) -> Option<Form> {
        let Shift { value, count, rounds } = shift;
        let (factors, held) = self.factors(graph, value)?;
        let whole = self.holding(graph, &[value]).bits;
        let ty = [8, 16, 32].map(|bits| IntTy { bits, ..held }).into_iter().find(|&ty| {
            (held.bits..whole).contains(&ty.bits)
                && self.has(Idiom::HighProduct { rounds: false }, ty)
        })?;
        match count.checked_sub(ty.bits) {
            Some(count) if count < if rounds { 1 } else { ty.bits } => self
                .has(Idiom::HighProduct { rounds }, ty)
                .then_some(Form::High { rounds, ty, factors, count }),
            _ if graph[value].range.hi < 1 << (2 * ty.bits - 2) => {
                self.raised_product(graph, shift, factors, ty.bits)
            }
            _ => None,
        }
    }

    /// A fixed-point product that cannot saturate. If its shift is shorter than the lanes' own, a
    /// factor that has the room is shifted left by the difference.
    fn raised_product(
        &self,
        graph: &mut Graph,
        Shift { value, count, rounds }: Shift,
        [a, b]: [NodeId; 2],
        bits: u32,
    ) -> Option<Form> {
        let (ty, spare) = (IntTy { bits, signed: true }, (bits - 1).checked_sub(count)?);
        (graph[value].range.hi < 1 << (2 * bits - 2 - spare)).then_some(())?;
        let mut orders = [[a, b], [b, a]];
        orders.sort_by_key(|order| !self.is_fixed(graph, order[0]));
        orders.into_iter().find_map(|[raised, other]| {
            let raised = graph.with_int(Op::Shl, raised, spare.into());
            self.pair(graph, Idiom::FixedPointProduct { rounds }, ty, [raised, other])
        })
    }

    /// `idiom` in lanes of `ty`, if there is one, and those hold its operands.
    fn pair(&self, graph: &Graph, idiom: Idiom, ty: IntTy, pair: [NodeId; 2]) -> Option<Form> {
        let fits = [8, 16, 32].contains(&ty.bits)
            && ty.bits >= self.narrowest
            && pair.iter().all(|&operand| ty.range().contains(graph[operand].range));
        (fits && self.has(idiom, ty)).then_some(Form::Pair(idiom, ty, pair))
    }

    fn saturating(&self, graph: &mut Graph, clamp: Clamp) -> Option<Form> {
        if let Some((value, count @ 1..)) = right_shift(graph, clamp.value) {
            let shift = self.rounding(graph, value, count);
            // A fixed-point product saturates if both factors are the most negative.
            let (factors, _) = self.factors(graph, shift.value)?;
            let idiom = Idiom::FixedPointProduct { rounds: shift.rounds };
            let ty = IntTy { bits: count + 1, signed: true };
            let product = self.pair(graph, idiom, ty, factors);
            return product.filter(|_| clamp.saturates_to(graph, ty.range()));
        }
        let value = &graph[unassumed(graph, clamp.value)];
        let idiom = match value.op {
            Op::Add => Idiom::SaturatingAdd,
            Op::Sub => Idiom::SaturatingSub,
            _ => return None,
        };
        let types = [8, 16, 32].map(|bits| [false, true].map(|signed| IntTy { bits, signed }));
        let mut types =
            types.into_iter().flatten().filter(|ty| clamp.saturates_to(graph, ty.range()));
        types.find_map(|ty| self.pair(graph, idiom, ty, [value.args[0], value.args[1]]))
    }

    fn by_reciprocal(&self, graph: &mut Graph, node: NodeId) -> Option<Form> {
        let (divisor, dividend) = (graph.literal_divisor(node)?, graph[node].args[0]);
        let (held, largest) = (self.holding(graph, &[dividend]), graph[dividend].range.hi);
        [8, 16, 32].into_iter().filter(|&bits| bits >= held.bits && !held.signed).find_map(|bits| {
            let ty = IntTy { bits, signed: false };
            self.has(Idiom::HighProduct { rounds: false }, ty).then_some(())?;
            let Reciprocal { factor, shift } = Reciprocal::of(divisor, largest, bits)?;
            let (factors, count) = ([dividend, graph.int(factor)], shift - bits);
            (factor >> bits == 0 && count < bits).then_some(Form::High {
                rounds: false,
                ty,
                factors,
                count,
            })
        })
    }

    /// The narrowest lanes in which `form` is right, and its operands. Where that is 0, the low bits
    /// of `node` need only those of its operands.
    pub fn needs(&self, graph: &Graph, node: NodeId, form: &Form) -> (u32, Vec<NodeId>) {
        let (args, holding) =
            (graph[node].args.to_vec(), |nodes: &[_]| self.holding(graph, nodes).bits);
        match form {
            Form::Same(same) | Form::InWords { same, .. } | Form::Lagging(same) => (0, vec![*same]),
            Form::Sum(sum) if sum.terms == [(node, 1)] => (0, args),
            Form::Sum(sum) => (0, sum.terms.iter().map(|term| term.0).collect()),
            Form::Shift(Shift { value, .. }) | Form::Clamp(Clamp { value, .. }) => {
                (holding(&[*value, node]), vec![*value])
            }
            Form::Blend(blend, ty) => (ty.bits, blend.terms()),
            Form::Pair(_, ty, pair) | Form::High { ty, factors: pair, .. } => {
                (ty.bits, pair.to_vec())
            }
            Form::Fields(fields) => {
                let top = fields.iter().map(|field| field.from + field.length).max().unwrap_or(0);
                let sources = fields.iter().map(|field| field.source).collect();
                (top.next_power_of_two().max(holding(&[node])), sources)
            }
            Form::Plain => match graph[node].op {
                Op::Index(_) | Op::Load { .. } => (0, Vec::new()),
                Op::Not | Op::And | Op::Or | Op::Xor | Op::Wrap(_) | Op::Shl | Op::Select => {
                    (0, args)
                }
                Op::Div => (32, args),
                Op::Shr => (holding(&args[..1]), args),
                _ => (holding(&args), args),
            },
        }
    }
}
