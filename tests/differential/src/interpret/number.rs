//! Scalars, and the operations on them.

use crate::tree::{Binary, Function, Kind, Ty};

/// A float, and how far from it a right answer may lie. Only regrouped reductions and the
/// transcendental functions have any slack; without slack even the sign of zero must match.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Float {
    pub value: f64,
    pub slack: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    Bool(bool),
    Int(i128),
    Float(Float),
}

impl Scalar {
    pub fn exact(value: f64) -> Self {
        Self::Float(Float { value, slack: 0.0 })
    }

    pub fn zero(kind: Kind) -> Self {
        match kind {
            Kind::Bool => Self::Bool(false),
            Kind::Int => Self::Int(0),
            Kind::F32 | Kind::F64 => Self::exact(0.0),
        }
    }

    pub fn int(self) -> i128 {
        match self {
            Self::Int(value) => value,
            Self::Bool(value) => value.into(),
            Self::Float(_) => panic!("a float is used as an integer"),
        }
    }

    pub fn is_true(self) -> bool {
        self == Self::Bool(true)
    }

    pub fn float(self) -> Float {
        let Self::Float(float) = self else { panic!("{self:?} is used as a float") };
        float
    }

    pub fn to_float(self, kind: Kind) -> Float {
        match self {
            Self::Float(float) => Float::rounded(float.value, float.slack, kind),
            _ if kind == Kind::F32 => Float { value: (self.int() as f32).into(), slack: 0.0 },
            _ => Float { value: self.int() as f64, slack: 0.0 },
        }
    }

    /// The value as a `ty` in memory, in the low bytes.
    pub fn to_bits(self, ty: Ty) -> u64 {
        match ty {
            // A conversion would quiet a signalling NaN, so a negative one stands for it.
            Ty::F32 if self.float().value.is_nan() && self.float().value.is_sign_negative() => {
                0x7f80_0001
            }
            Ty::F32 => (self.float().value as f32).to_bits().into(),
            Ty::F64 => self.float().value.to_bits(),
            _ => self.int() as u64,
        }
    }

    pub fn from_bits(bits: u64, ty: Ty) -> Self {
        match ty {
            Ty::F32 => Self::exact(f32::from_bits(bits as u32).into()),
            Ty::F64 => Self::exact(f64::from_bits(bits)),
            Ty::Bool if bits <= 1 => Self::Bool(bits == 1),
            _ => Self::Int(wrap(bits.into(), ty)),
        }
    }

    /// Whether `found` is a right answer where the interpreter gave this.
    pub fn admits(self, found: Self) -> bool {
        let (Self::Float(Float { value, slack }), Self::Float(found)) = (self, found) else {
            return self == found;
        };
        value.to_bits() == found.value.to_bits()
            || value.is_nan() && found.value.is_nan()
            || slack == f64::INFINITY
            || slack > 0.0 && (value - found.value).abs() <= slack
    }
}

impl std::fmt::Display for Scalar {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Bool(value) => write!(f, "{value}"),
            Self::Int(value) => write!(f, "{value}"),
            Self::Float(Float { value, slack: 0.0 }) => write!(f, "{value:?}"),
            Self::Float(Float { value, slack }) => write!(f, "{value:?} ± {slack:.1e}"),
        }
    }
}

pub fn wrap(value: i128, ty: Ty) -> i128 {
    let (least, most) = ty.limits();
    value.wrapping_sub(least).rem_euclid(most - least + 1) + least
}

/// The relative spacing, the least normal value and the greatest value of a float type.
pub fn format_of(kind: Kind) -> (f64, f64, f64) {
    match kind {
        Kind::F32 => (f32::EPSILON.into(), f32::MIN_POSITIVE.into(), f32::MAX.into()),
        _ => (f64::EPSILON, f64::MIN_POSITIVE, f64::MAX),
    }
}

impl Float {
    /// An `f64` has over twice the digits of an `f32`, so rounding twice is right for the basic
    /// operations.
    pub fn rounded(value: f64, slack: f64, kind: Kind) -> Self {
        let value = if kind == Kind::F32 { (value as f32).into() } else { value };
        let (spacing, least, most) = format_of(kind);
        let slack = match slack {
            0.0 => 0.0,
            _ if value.abs() + slack < most / 2.0 => slack * 1.001 + value.abs() * spacing + least,
            _ => f64::INFINITY,
        };
        Self { value, slack }
    }

    /// `min` or `max`, in which NaN wins and either zero will do.
    pub fn extreme(self, other: Self, greatest: bool) -> Self {
        let (a, b) = (self.value, other.value);
        let value = if a.is_nan() || (if greatest { a > b } else { a < b }) { a } else { b };
        let two_zeros = a == b && a.to_bits() != b.to_bits();
        let slack =
            self.slack.max(other.slack).max(if two_zeros { f64::MIN_POSITIVE } else { 0.0 });
        Self { value, slack }
    }
}

pub fn compare<T: PartialOrd>(op: Binary, a: T, b: T) -> Option<bool> {
    Some(match op {
        Binary::Eq => a == b,
        Binary::Ne => a != b,
        Binary::Lt => a < b,
        Binary::Le => a <= b,
        Binary::Gt => a > b,
        Binary::Ge => a >= b,
        _ => return None,
    })
}

/// Something with the sign of `n - x`, or NaN if `x` is.
pub fn sign_of_difference(n: i128, x: f64) -> f64 {
    match n.cmp(&(x.floor() as i128)) {
        _ if x.is_nan() => x,
        std::cmp::Ordering::Equal => x.floor() - x,
        order => (order as i8).into(),
    }
}

/// `None` where the language demands a proof that this cannot happen. A value may pass `i128`
/// only on its way to a `wrap`, which keeps nothing but low bits.
pub fn int_binary(op: Binary, a: i128, b: i128) -> Option<i128> {
    let count = u32::try_from(b).ok().filter(|&count| count < 64);
    match op {
        Binary::Add => Some(a.wrapping_add(b)),
        Binary::Sub => Some(a.wrapping_sub(b)),
        Binary::Mul => Some(a.wrapping_mul(b)),
        Binary::Div => (a >= 0 && b >= 1).then(|| a / b),
        Binary::Rem => (a >= 0 && b >= 1).then(|| a % b),
        Binary::Shl => Some(a << count?),
        Binary::Shr => Some(a >> count?),
        Binary::And => Some(a & b),
        Binary::Or => Some(a | b),
        Binary::Xor => Some(a ^ b),
        _ => panic!("{op:?} is not arithmetic"),
    }
}

pub fn int_function(function: Function, args: &[Scalar]) -> Option<i128> {
    let (a, b) = (args[0].int(), args[args.len() - 1].int());
    let floor = || Some(a.checked_div(b)? - i128::from(a % b != 0 && (a < 0) != (b < 0)));
    match function {
        Function::Min => Some(a.min(b)),
        Function::Max => Some(a.max(b)),
        Function::Clamp => Some(a.max(args[1].int()).min(b)),
        Function::Abs => a.checked_abs(),
        Function::AbsDiff => a.checked_sub(b)?.checked_abs(),
        Function::DivFloor => floor(),
        Function::ModFloor => Some(a - floor()? * b),
        Function::DivTrunc => a.checked_div(b),
        Function::CountOnes => (a >= 0).then(|| a.count_ones().into()),
        Function::Isqrt => a.checked_isqrt(),
        Function::Ilog2 => a.checked_ilog2().map(i128::from),
        Function::Scramble => (0..256).contains(&a).then(|| (a * 37 + 11) % 256),
        Function::Fickle | Function::Random => Some(a % 5),
        Function::Round | Function::Floor | Function::Ceil | Function::Trunc => Some(a),
        _ => panic!("{function:?} takes floats"),
    }
}

pub fn float_binary(op: Binary, a: Float, b: Float, kind: Kind) -> Float {
    let (x, y) = (a.value, b.value);
    let (value, slack) = match op {
        Binary::Add => (x + y, a.slack + b.slack),
        Binary::Sub => (x - y, a.slack + b.slack),
        Binary::Mul => (x * y, x.abs() * b.slack + (y.abs() + b.slack) * a.slack),
        Binary::Div => (x / y, (a.slack + (x / y).abs() * b.slack) / (y.abs() - b.slack).max(0.0)),
        _ => panic!("{op:?} takes integers"),
    };
    let exact = a.slack == 0.0 && b.slack == 0.0;
    let slack = if slack == 0.0 { f64::MIN_POSITIVE } else { slack };
    Float::rounded(value, if exact { 0.0 } else { slack }, kind)
}

pub fn float_function(function: Function, args: &[Scalar], kind: Kind) -> Float {
    let (first, last) = (args[0].float(), args[args.len() - 1].float());
    let (x, y) = (first.value, last.value);
    let exact = args.iter().all(|arg| arg.float().slack == 0.0);
    let correctly_rounded =
        |value| Float::rounded(value, if exact { 0.0 } else { f64::INFINITY }, kind);
    let close = |value: f64| {
        let slack = 16.0 * format_of(kind).0 * value.abs() + f64::MIN_POSITIVE;
        if exact && value.is_finite() {
            Float::rounded(value, slack, kind)
        } else {
            correctly_rounded(value)
        }
    };
    match function {
        Function::Min => first.extreme(last, false),
        Function::Max => first.extreme(last, true),
        Function::Clamp => first.extreme(args[1].float(), true).extreme(last, false),
        Function::Abs => Float { value: x.abs(), ..first },
        Function::AbsDiff => {
            let difference = float_binary(Binary::Sub, first, last, kind);
            Float { value: difference.value.abs(), ..difference }
        }
        Function::Round => correctly_rounded(x.round_ties_even()),
        Function::Floor => correctly_rounded(x.floor()),
        Function::Ceil => correctly_rounded(x.ceil()),
        Function::Trunc => correctly_rounded(x.trunc()),
        Function::Sqrt => correctly_rounded(x.sqrt()),
        Function::Halve => correctly_rounded(x * 0.5),
        Function::Fma if kind == Kind::F32 => {
            correctly_rounded((x as f32).mul_add(args[1].float().value as f32, y as f32).into())
        }
        Function::Fma => correctly_rounded(x.mul_add(args[1].float().value, y)),
        Function::Exp => close(x.exp()),
        Function::Ln => close(x.ln()),
        Function::Log10 => close(x.log10()),
        // IEEE 754 gives 1 for a quiet NaN here, but not for a signalling one.
        Function::Pow if (x.is_nan() || y.is_nan()) && x.powf(y) == 1.0 => {
            Float { value: 1.0, slack: f64::INFINITY }
        }
        Function::Pow => close(x.powf(y)),
        Function::Sin => close(x.sin()),
        Function::Cos => close(x.cos()),
        Function::Tan => close(x.tan()),
        Function::Asin => close(x.asin()),
        Function::Acos => close(x.acos()),
        Function::Atan => close(x.atan()),
        Function::Log2 => close(x.log2()),
        Function::Tanh => close(x.tanh()),
        Function::Atan2 => close(x.atan2(y)),
        _ => panic!("{function:?} takes integers"),
    }
}
