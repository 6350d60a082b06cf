//! Ranks as types, since stable Rust cannot write `N + 1` in a signature.

/// The most axes that an array can have.
pub const MAX_RANK: usize = 4;

/// The rank `N`.
pub struct Rank<const N: usize>;

impl<const N: usize> Rank<N> {
    /// Fails the build at rank 5, without a bound that code generic over `N` would have to repeat.
    /// A public function that names it gets the error to point at its caller.
    pub(crate) const SUPPORTED: () = assert!(N <= MAX_RANK, "an array has at most 4 axes");
}

#[diagnostic::on_unimplemented(
    message = "an array has at most 4 axes",
    label = "this would have 5"
)]
pub trait Grow {
    type Larger;
}

#[diagnostic::on_unimplemented(
    message = "an array of rank 0 has no axis to index",
    note = "`item()` gives its one element"
)]
pub trait Shrink {
    type Smaller;
}

macro_rules! neighbours {
    ($($smaller:literal $larger:literal,)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Grow for Rank<$smaller> {
            type Larger = Rank<$larger>;
        }

        #[diagnostic::do_not_recommend]
        impl Shrink for Rank<$larger> {
            type Smaller = Rank<$smaller>;
        }
    )*};
}

neighbours!(0 1, 1 2, 2 3, 3 4,);

#[diagnostic::on_unimplemented(
    message = "a row pitch needs an array of rank 2, 3 or 4",
    note = "`with_strides` spaces out the elements of a single axis"
)]
pub trait HasRows {}

impl HasRows for Rank<2> {}
impl HasRows for Rank<3> {}
impl HasRows for Rank<4> {}

/// Extends per-axis values to the largest rank. Every view is made through here or through
/// [`unpad`], so these are what refuse rank 5.
#[inline(always)]
pub(crate) const fn pad<V: Copy, const N: usize>(values: [V; N], filler: V) -> [V; MAX_RANK] {
    let () = Rank::<N>::SUPPORTED;
    let mut padded = [filler; MAX_RANK];
    if let Some(head) = padded.first_chunk_mut() {
        *head = values;
    }
    padded
}

/// The first `N` per-axis values.
#[inline(always)]
pub(crate) const fn unpad<V: Copy, const N: usize>(padded: [V; MAX_RANK]) -> [V; N] {
    let () = Rank::<N>::SUPPORTED;
    match padded.first_chunk() {
        Some(head) => *head,
        None => [padded[0]; N],
    }
}
