//! The instructions that the back end selects, and what each computes.

use crate::ir::IntTy;

pub const U8: IntTy = IntTy { bits: 8, signed: false };
pub const I16: IntTy = IntTy { bits: 16, signed: true };

/// What a lane does with a result that it cannot hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Overflow {
    Wrap,
    Saturate,
    /// Every result is shifted right by one.
    Halve,
}

/// An `IntTy` here is the type of a lane. Operands and results have 32 bits unless said otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Opcode {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    /// The count of this and the next three is under 32.
    Shl,
    Lsr,
    Asr,
    Ror,
    Rev,
    /// The bits from `at` up, extended.
    Field {
        at: u32,
        ty: IntTy,
    },
    AddLanes(IntTy, Overflow),
    SubLanes(IntTy, Overflow),
    /// Adds the even or the odd bytes of the second operand to the halves of the first: `uxtab16`.
    Extend {
        signed: bool,
        odd: bool,
    },
    /// The low half of the first operand under the high half of the second shifted left: `pkhbt`.
    PackLeft(u32),
    /// The high half of the first operand over the low half of the second shifted right: `pkhtb`.
    PackRight(u32),
    /// Signed lanes of `lane` bits, shifted right, then clamped to `to`: `ssat`, `usat16`.
    Saturate {
        lane: u32,
        shift: u32,
        to: IntTy,
    },
    /// `if a >= b { x } else { y }` in each lane: `usub8` and `sel`.
    Choose(IntTy),
    /// The first operand plus the four absolute differences of the others' bytes: `usada8`.
    AddDistances,
    /// The first operand plus the two products of the others' signed halves: `smlad`.
    AddProducts,
    /// The same, on a first operand and a result of 64 bits: `smlald`.
    AddProductsLong,
    /// A first operand of 64 bits plus the product of the others: `smlal`, `umlal`.
    AddProductLong {
        signed: bool,
    },
    /// The sum of two operands of 64 bits.
    AddLong,
    /// The 32 bits from this one up of a signed operand of 64 bits.
    Window(u32),
}

/// The lane of type `ty` that starts at bit `at`.
fn lane(word: u64, at: u32, ty: IntTy) -> i128 {
    ty.wrap((word >> at).into())
}

/// The word whose lane at each bit is what `f` gives for that bit.
fn from_lanes(bits: u32, f: impl Fn(u32) -> i128) -> u32 {
    (0..32).step_by(bits as usize).map(|at| (f(at) as u32 & low_bits(bits)) << at).sum()
}

pub fn low_bits(count: u32) -> u32 {
    ((1u64 << count) - 1) as u32
}

/// `value` in every lane of `bits`.
pub fn splat(bits: u32, value: i128) -> u32 {
    from_lanes(bits, |_| value)
}

impl Opcode {
    pub fn evaluate(self, args: &[u64]) -> u64 {
        let get = |arg: usize, at: u32, ty: IntTy| lane(args[arg], at, ty);
        let products = || [0, 16].iter().map(|&at| get(1, at, I16) * get(2, at, I16)).sum::<i128>();
        let lanewise = |ty: IntTy, overflow: Overflow, sign: i128| {
            from_lanes(ty.bits, |at| {
                let exact = get(0, at, ty) + sign * get(1, at, ty);
                match overflow {
                    Overflow::Wrap => exact,
                    Overflow::Saturate => exact.clamp(ty.range().lo, ty.range().hi),
                    Overflow::Halve => exact >> 1,
                }
            })
        };
        let (a, b) = (args[0] as u32, args.get(1).map_or(0, |&b| b as u32));
        u64::from(match self {
            Self::Add => a.wrapping_add(b),
            Self::Sub => a.wrapping_sub(b),
            Self::Mul => a.wrapping_mul(b),
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Shl => a << b,
            Self::Lsr => a >> b,
            Self::Asr => (a as i32 >> b) as u32,
            Self::Ror => a.rotate_right(b),
            Self::Rev => a.swap_bytes(),
            Self::Field { at, ty } => get(0, at, ty) as u32,
            Self::AddLanes(ty, overflow) => lanewise(ty, overflow, 1),
            Self::SubLanes(ty, overflow) => lanewise(ty, overflow, -1),
            Self::Extend { signed, odd } => from_lanes(16, |at| {
                get(0, at, I16) + get(1, at + 8 * u32::from(odd), IntTy { bits: 8, signed })
            }),
            Self::PackLeft(shift) => a & 0xffff | (b << shift) & 0xffff_0000,
            Self::PackRight(shift) => a & 0xffff_0000 | (b as i32 >> shift) as u32 & 0xffff,
            Self::Saturate { lane: bits, shift, to } => from_lanes(bits, |at| {
                let value = get(0, at, IntTy { bits, signed: true }) >> shift;
                value.clamp(to.range().lo, to.range().hi)
            }),
            Self::Choose(ty) => from_lanes(ty.bits, |at| {
                get(if get(0, at, ty) >= get(1, at, ty) { 2 } else { 3 }, at, ty)
            }),
            Self::AddDistances => {
                let distance = |at: u32| get(1, at, U8).abs_diff(get(2, at, U8)) as u32;
                a.wrapping_add([0, 8, 16, 24].map(distance).iter().sum())
            }
            Self::AddProducts => a.wrapping_add(products() as u32),
            Self::AddProductsLong => return args[0].wrapping_add(products() as u64),
            Self::AddProductLong { signed } => {
                let ty = IntTy { bits: 32, signed };
                return args[0].wrapping_add((get(1, 0, ty) * get(2, 0, ty)) as u64);
            }
            Self::AddLong => return args[0].wrapping_add(args[1]),
            Self::Window(at) => (args[0] as i64 >> at) as u32,
        })
    }
}
