//! What a view's type promises about its strides.

mod sealed {
    pub trait Sealed {}
}

/// [`RowMajor`], [`Pitched`] or [`Strided`].
///
/// No promise covers the stride of an axis of length 1, or any stride of an empty view: those
/// strides lead to no element.
pub trait Layout: sealed::Sealed + Copy + Send + Sync + 'static {
    /// The layout left after shortening any axis: `Pitched`, unless this is `Strided`.
    type Cropped: Layout;
    /// The layout left after a reshape: `Strided`, unless this is `RowMajor`.
    type Reshaped: Layout;

    /// `R`, `P` or `S`, as this is `RowMajor`, `Pitched` or `Strided`.
    #[doc(hidden)]
    type Pick<R: Layout, P: Layout, S: Layout>: Layout;
    /// How many axes, counting from the last, are packed.
    #[doc(hidden)]
    const PACKED_AXES: usize;
    #[doc(hidden)]
    const NAME: &'static str;
}

/// Packed, in C order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RowMajor {}

/// The last axis is contiguous. The others may have any stride.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pitched {}

/// Every axis may have any stride.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Strided {}

impl sealed::Sealed for RowMajor {}
impl sealed::Sealed for Pitched {}
impl sealed::Sealed for Strided {}

impl Layout for RowMajor {
    type Cropped = Pitched;
    type Reshaped = RowMajor;
    type Pick<R: Layout, P: Layout, S: Layout> = R;
    const PACKED_AXES: usize = crate::MAX_RANK;
    const NAME: &'static str = "RowMajor";
}

impl Layout for Pitched {
    type Cropped = Pitched;
    type Reshaped = Strided;
    type Pick<R: Layout, P: Layout, S: Layout> = P;
    const PACKED_AXES: usize = 1;
    const NAME: &'static str = "Pitched";
}

impl Layout for Strided {
    type Cropped = Strided;
    type Reshaped = Strided;
    type Pick<R: Layout, P: Layout, S: Layout> = S;
    const PACKED_AXES: usize = 0;
    const NAME: &'static str = "Strided";
}
