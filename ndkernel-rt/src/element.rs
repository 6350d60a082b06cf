//! The eleven element types, at compile time and at run time.

use core::fmt;

use crate::Error;
use crate::print::Print;

/// A type that arrays can hold: `bool`, an integer of 8 to 64 bits, `f32` or `f64`.
// `Print` cannot be named outside this crate, which seals the trait.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an element type",
    note = "arrays hold `bool`, `u8`, `i8`, `u16`, `i16`, `u32`, `i32`, `u64`, `i64`, `f32` or `f64`"
)]
pub trait Element: Print + Copy + PartialEq + fmt::Debug + Send + Sync + 'static {
    /// The type as a run-time value.
    const DTYPE: DType;
    /// Zero, or `false`.
    const ZERO: Self;
}

/// An element type for which every bit pattern is a value: all but `bool`.
#[diagnostic::on_unimplemented(
    message = "raw bytes cannot be viewed as `{Self}`",
    label = "not every bit pattern is a `{Self}`",
    note = "view the bytes as `u8` and compare them with 0"
)]
pub trait Number: Element {}

macro_rules! elements {
    ($($variant:ident $ty:ident $code:literal $name:literal $zero:literal,)*) => {
        /// An element type as a run-time value. It prints as `ndinfo` names it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        #[repr(u8)]
        pub enum DType {
            $(#[doc = concat!("`", stringify!($ty), "`")] $variant = $code,)*
        }

        impl DType {
            /// The type whose [`code`](Self::code) this is.
            pub const fn from_code(code: u8) -> Result<Self, Error> {
                match code {
                    $($code => Ok(Self::$variant),)*
                    _ => Err(Error::UnknownDType { code }),
                }
            }

            /// The type's character in Python's `struct` module, such as `b'B'` for `u8`.
            pub const fn code(self) -> u8 {
                self as u8
            }

            /// The bytes in one element.
            pub const fn itemsize(self) -> usize {
                match self {
                    $(Self::$variant => size_of::<$ty>(),)*
                }
            }

            /// NumPy's name for the type, except that `f32` is `float`, as on the camera.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }

        $(#[diagnostic::do_not_recommend]
        impl Element for $ty {
            const DTYPE: DType = DType::$variant;
            const ZERO: Self = $zero;
        })*
    };
}

elements! {
    Bool bool b'?' "bool" false,
    U8 u8 b'B' "uint8" 0,
    I8 i8 b'b' "int8" 0,
    U16 u16 b'H' "uint16" 0,
    I16 i16 b'h' "int16" 0,
    U32 u32 b'I' "uint32" 0,
    I32 i32 b'i' "int32" 0,
    U64 u64 b'Q' "uint64" 0,
    I64 i64 b'q' "int64" 0,
    F32 f32 b'f' "float" 0.0,
    F64 f64 b'd' "float64" 0.0,
}

macro_rules! numbers {
    ($($ty:ty)*) => { $(#[diagnostic::do_not_recommend] impl Number for $ty {})* };
}

numbers!(u8 i8 u16 i16 u32 i32 u64 i64 f32 f64);

impl fmt::Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
