//! What a value remembers of how it was made, beyond its range.
//!
//! Integers are exact and have no width, which would let three things pass in silence that Rust and
//! NumPy treat otherwise: `a / 255` as a float, `!` of a byte, and a `mean` that no `f32` holds.

use super::*;
use crate::syntax::Operator;

#[derive(Clone, Copy, Default)]
pub(super) struct Lineage {
    pub quotient: Option<Quotient>,
    pub width: Width,
    pub digits: Digits,
}

/// For a float that has yet to meet a width: whether an `f32` would round the data that it is made of.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Digits {
    #[default]
    Few,
    /// It would, so a comparison takes an `f64`.
    Many,
    /// It would round the sum under a `mean`, so whatever names no width takes an `f64`.
    OfAMean,
}

/// An integer `/` that has dropped a fraction on the way to this value.
#[derive(Clone, Copy)]
pub(super) struct Quotient {
    divisor: Option<i128>,
    /// Whether the value is that quotient itself.
    pub is_whole: bool,
}

/// Which bits `!` flips.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Width {
    /// All of them, as for a literal or a signed type.
    #[default]
    Endless,
    Unsigned(u32),
    /// It is made from unsigned data of this many bits, and need no longer fit them.
    Lost(u32),
}

impl Width {
    fn bits(self) -> Option<u32> {
        match self {
            Self::Endless => None,
            Self::Unsigned(bits) | Self::Lost(bits) => Some(bits),
        }
    }
}

impl Lineage {
    /// That of a value whose type is written.
    pub fn of_type(elem: Elem) -> Self {
        match elem {
            Elem::Int(IntTy { bits, signed: false }) => {
                Self { width: Width::Unsigned(bits), ..Self::default() }
            }
            _ => Self::default(),
        }
    }
}

/// How to spell a divisor, which may be this literal, as a float.
pub(super) fn as_float(divisor: Option<i128>) -> String {
    divisor.map_or("n as f32".into(), |divisor| format!("{divisor}.0"))
}

/// The integers that the float type `ty` holds, with no gap.
pub(super) fn exact_in(ty: Ty) -> Range {
    let digits = if ty == Ty::F32 { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS };
    Range::new(-1 << digits, 1 << digits)
}

impl Checker<'_> {
    /// `node`, which some arithmetic has made of `inputs`.
    pub(super) fn derived(
        &mut self,
        node: NodeId,
        shape: Vec<NodeId>,
        inputs: &[&Value],
        loc: Loc,
    ) -> Value {
        let mut nodes = inputs.iter().map(|input| input.node).chain([node]);
        if nodes.any(|node| self.graph[node].ty.is_float()) {
            inputs.iter().for_each(|input| self.refuse_quotient(input, loc));
        }
        let lineages = || inputs.iter().map(|input| input.lineage);
        let lineage = match self.graph[node].ty {
            Ty::Int => Lineage {
                quotient: lineages()
                    .find_map(|from| from.quotient)
                    .map(|from| Quotient { is_whole: false, ..from }),
                width: lineages()
                    .filter_map(|from| from.width.bits())
                    .max()
                    .map_or(Width::Endless, Width::Lost),
                digits: Digits::Few,
            },
            Ty::Float => {
                let digits =
                    inputs.iter().map(|input| self.digits_of(input)).max().unwrap_or_default();
                Lineage { digits, ..Lineage::default() }
            }
            _ => Lineage::default(),
        };
        Value { lineage, ..Value::computed(node, shape) }
    }

    pub(super) fn digits_of(&self, value: &Value) -> Digits {
        let Node { ty, range, traits, .. } = self.graph[value.node];
        let is_wide = ty == Ty::Int && traits.data && !exact_in(Ty::F32).contains(range);
        if is_wide { Digits::Many } else { value.lineage.digits }
    }

    /// As `derived`, for `a operator b`.
    pub(super) fn derived_by(
        &mut self,
        operator: Operator,
        node: NodeId,
        shape: Vec<NodeId>,
        [a, b]: [&Value; 2],
        loc: Loc,
    ) -> Value {
        use {Operator::*, Width::*};
        let mut value = self.derived(node, shape, &[a, b], loc);
        if self.graph[node].ty != Ty::Int {
            return value;
        }
        let lineage = &mut value.lineage;
        // A literal takes the type of the other side, as it does in Rust.
        let stays_within = |bits: u32, side: &Value| {
            let literal = self.graph[side.node].as_int();
            literal.is_some_and(|literal| operator == BitAnd || literal >> bits == 0)
        };
        lineage.width = match (operator, a.lineage.width, b.lineage.width) {
            (BitAnd | BitOr | BitXor | Shr, Unsigned(ours), Unsigned(theirs)) => {
                Unsigned(ours.max(theirs))
            }
            (BitAnd | BitOr | BitXor, Unsigned(bits), Endless) if stays_within(bits, b) => {
                Unsigned(bits)
            }
            (BitAnd | BitOr | BitXor, Endless, Unsigned(bits)) if stays_within(bits, a) => {
                Unsigned(bits)
            }
            // A count is no part of the value, so `!(1 << k)` is a mask of any width.
            (Shr, width, _) => width,
            (Shl, width, _) => width.bits().map_or(Endless, Lost),
            _ => lineage.width,
        };
        lineage.quotient = match operator {
            Div => Some(Quotient { divisor: self.graph[b.node].as_int(), is_whole: true }),
            // No float has these operations, so their author means an integer.
            BitAnd | BitOr | BitXor | Shl | Shr => None,
            _ => lineage.quotient,
        };
        value
    }

    /// Refuses `value` where it would become a float, if it has lost a fraction.
    pub(super) fn refuse_quotient(&mut self, value: &Value, loc: Loc) {
        let cause =
            "an integer `/` has dropped the fraction of this value, which here becomes a float";
        let keep = "to convert the whole number that is left, write `(..) as f32`";
        self.refuse_quotient_with(value, loc, cause, keep);
    }

    /// `keep` says how to keep the value as it is.
    pub(super) fn refuse_quotient_with(
        &mut self,
        value: &Value,
        loc: Loc,
        cause: &str,
        keep: &str,
    ) {
        let Some(Quotient { divisor, .. }) = value.lineage.quotient else { return };
        let float = as_float(divisor);
        self.error(
            loc,
            cause,
            &format!("to keep the fraction, divide by a float: `/ {float}`\n{keep}"),
        );
    }

    /// `!value`. `wrapped_to` is the type of a `wrap` that lies straight over it.
    pub(super) fn invert(
        &mut self,
        value: &Value,
        wrapped_to: Option<Elem>,
        loc: Loc,
    ) -> Checked<Value> {
        let Node { ty, range, .. } = self.graph[value.node];
        let node = match value.lineage.width {
            _ if ty.is_float() => {
                return self.fail(loc, "`!` needs an integer or a `bool`, and this is a float", "");
            }
            Width::Unsigned(bits) => {
                let ones = self.graph.int(IntTy { bits, signed: false }.range().hi);
                self.graph.binary(Op::Sub, ones, value.node)
            }
            Width::Lost(bits) if range.lo >= 0 && wrapped_to.is_none_or(|to| to.bits() > bits) => {
                let cause = "`!` flips the bits of a type, and this value has none: it is exact";
                let fix = format!(
                    "name the type whose bits to flip, as in `!wrap::<u{bits}>(..)`, which gives only {bits} bits\n\
                     or, for a mask that is to keep the upper bits of a wider value, write `-(..) - 1`"
                );
                self.unproven(loc, |_| (cause.into(), fix));
                self.graph.unary(Op::Not, value.node)
            }
            _ => self.graph.unary(Op::Not, value.node),
        };
        let lineage = Lineage { width: value.lineage.width, ..Lineage::default() };
        Ok(Value { lineage, ..value.with(node) })
    }
}
