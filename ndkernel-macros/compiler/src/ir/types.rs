//! Element types, value types and layouts.

use super::Range;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct IntTy {
    pub bits: u32,
    pub signed: bool,
}

impl IntTy {
    pub const I32: Self = Self { bits: 32, signed: true };
    pub const U32: Self = Self { bits: 32, signed: false };
    pub const I128: Self = Self { bits: 128, signed: true };

    pub fn range(self) -> Range {
        match self {
            Self { bits: 128, .. } => Range::UNBOUNDED,
            Self { bits, signed: true } => Range::new(-(1 << (bits - 1)), (1 << (bits - 1)) - 1),
            Self { bits, signed: false } => Range::new(0, (1 << bits) - 1),
        }
    }

    /// The narrowest type that holds `range`; unsigned if there is a choice.
    pub fn holding(range: Range) -> Self {
        let types = [8, 16, 32, 64].map(|bits| Self { bits, signed: range.lo < 0 });
        types.into_iter().find(|ty| ty.range().contains(range)).unwrap_or(Self::I128)
    }

    /// `value` modulo this type.
    pub fn wrap(self, value: i128) -> i128 {
        let spare = 128 - self.bits;
        if self.signed {
            (value << spare) >> spare
        } else {
            ((value as u128) << spare >> spare) as i128
        }
    }
}

impl fmt::Display for IntTy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.signed { 'i' } else { 'u' }, self.bits)
    }
}

/// A machine type: what an array holds, or a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Elem {
    Bool,
    Int(IntTy),
    F32,
    F64,
}

impl Elem {
    pub const NAMES: [&str; 11] =
        ["bool", "u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "f32", "f64"];

    pub fn named(name: &str) -> Option<Self> {
        match name {
            "bool" => Some(Self::Bool),
            "f32" => Some(Self::F32),
            "f64" => Some(Self::F64),
            _ if Self::NAMES.contains(&name) => Some(Self::Int(IntTy {
                bits: name[1..].parse().ok()?,
                signed: name.starts_with('i'),
            })),
            _ => None,
        }
    }

    /// The narrowest machine type that holds such a value.
    pub fn holding(ty: Ty, range: Range) -> Self {
        match ty {
            Ty::Bool => Self::Bool,
            Ty::Int => Self::Int(IntTy::holding(range)),
            Ty::F32 | Ty::Float => Self::F32,
            Ty::F64 => Self::F64,
        }
    }

    pub fn ty(self) -> Ty {
        match self {
            Self::Bool => Ty::Bool,
            Self::Int(_) => Ty::Int,
            Self::F32 => Ty::F32,
            Self::F64 => Ty::F64,
        }
    }

    pub fn range(self) -> Range {
        match self {
            Self::Int(ty) => ty.range(),
            _ => Range::BIT,
        }
    }

    pub fn bits(self) -> u32 {
        match self {
            Self::Bool => 8,
            Self::Int(ty) => ty.bits,
            Self::F32 => 32,
            Self::F64 => 64,
        }
    }
}

impl fmt::Display for Elem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => f.write_str("bool"),
            Self::Int(ty) => ty.fmt(f),
            Self::F32 => f.write_str("f32"),
            Self::F64 => f.write_str("f64"),
        }
    }
}

/// The type of a value. All integers share one, and differ by range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    Bool,
    Int,
    F32,
    F64,
    /// A float made of literals and integers, which has yet to meet a width. None leaves `check`.
    Float,
}

impl Ty {
    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64 | Self::Float)
    }

    pub fn described(self) -> &'static str {
        match self {
            Self::Bool => "a `bool`",
            Self::Int => "an integer",
            Self::F32 => "an `f32`",
            Self::F64 => "an `f64`",
            Self::Float => "a float",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    RowMajor,
    Pitched,
    Strided,
}

impl Layout {
    pub const ALL: [(&str, Self); 3] =
        [("RowMajor", Self::RowMajor), ("Pitched", Self::Pitched), ("Strided", Self::Strided)];
}
