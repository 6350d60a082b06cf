//! What rustc checks for a kernel: the sizes that its arguments' types state, and its rebound names.

// Under a misspelt attribute rustc resolves no import of the kernel's, and would blame this macro too.
pub use core::assert;

/// The first length that is stated.
pub const fn first(lengths: &[Option<usize>]) -> Option<i128> {
    match lengths {
        [] => None,
        [Some(length), ..] => Some(*length as i128),
        [None, rest @ ..] => first(rest),
    }
}

/// Whether the two may be equal.
pub const fn agree(found: Option<usize>, expected: Option<i128>) -> bool {
    !matches!((found, expected), (Some(found), Some(expected)) if found as i128 != expected)
}

macro_rules! operations {
    ($($name:ident $method:ident),*) => {$(
        pub const fn $name(a: Option<i128>, b: Option<i128>) -> Option<i128> {
            if let (Some(a), Some(b)) = (a, b) { a.$method(b) } else { None }
        }
    )*};
}

operations!(add checked_add, sub checked_sub, mul checked_mul, div checked_div_euclid);

/// The type of the binding at this position in a kernel's text.
#[derive(Clone, Copy)]
pub struct Binding<const POSITION: usize>;

#[diagnostic::on_unimplemented(
    message = "the kernel binds this name again, in text that a macro wrote or was given",
    label = "Rust means the earlier variable here, and the kernel would take the later one",
    note = "give one of the two variables another name"
)]
pub trait Is<const POSITION: usize> {}

#[diagnostic::do_not_recommend]
impl<const POSITION: usize> Is<POSITION> for Binding<POSITION> {}

/// Compiles only if its argument is the binding at `POSITION`.
pub fn means<const POSITION: usize>(_: impl Is<POSITION>) {}
