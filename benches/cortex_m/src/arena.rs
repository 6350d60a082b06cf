//! Seeded operands in static memory, and the forms in which each contender takes them.

use core::hint::black_box;
use core::ops::RangeInclusive;
use ndkernel::{Element, Layout, View, ViewMut};

const BYTES: usize = 768 * 1024;
/// How many pixels wider than a crop the frame round it is.
const MARGIN: usize = 16;

#[repr(align(64))]
struct Memory([u8; BYTES]);
static mut MEMORY: Memory = Memory([0; BYTES]);

pub struct Input<T: 'static, const N: usize>(pub &'static [T], pub [usize; N]);
pub struct Output<T: 'static, const N: usize>(pub &'static mut [T], pub [usize; N]);

pub trait Sample: Element + Copy {
    fn of(value: i32) -> Self;
}

macro_rules! samples {
    ($($ty:ty),*) => {$(
        impl Sample for $ty {
            fn of(value: i32) -> Self {
                value as Self
            }
        }
    )*};
}
samples!(u8, i8, u16, i16, u32, i32, u64);

impl Sample for f32 {
    fn of(value: i32) -> Self {
        value as f32 / 256.0
    }
}

pub struct Arena {
    used: usize,
    seed: u32,
    cropped: bool,
}

impl Arena {
    /// With `cropped`, each operand of several long rows is part of a wider one.
    ///
    /// # Safety
    ///
    /// No operand of an earlier arena may be used again.
    pub unsafe fn new(cropped: bool) -> Self {
        Self { used: 0, seed: 1, cropped }
    }

    /// Random values, which for floats are in 256ths.
    pub fn output<T: Sample, const N: usize>(
        &mut self,
        values: RangeInclusive<i32>,
        shape: [usize; N],
    ) -> Output<T, N> {
        let padded = self.cropped && N > 1 && shape[1] > MARGIN;
        let length = |axis: usize| shape[axis] + if padded && axis == 1 { MARGIN } else { 0 };
        let (count, start) = ((0..N).map(length).product::<usize>(), self.used);
        self.used = (start + count * size_of::<T>()).next_multiple_of(64);
        assert!(self.used <= BYTES, "the operands do not fit the arena");
        // SAFETY: these bytes are aligned, within `MEMORY`, handed out once, and valid as any `Sample`.
        let data = unsafe {
            core::slice::from_raw_parts_mut(
                (&raw mut MEMORY.0).cast::<u8>().add(start).cast(),
                count,
            )
        };
        data.fill_with(|| {
            self.seed = self.seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            let span = values.end().abs_diff(*values.start()) + 1;
            T::of(values.start() + ((self.seed >> 8) % span) as i32)
        });
        black_box(Output(data, shape))
    }

    pub fn input<T: Sample, const N: usize>(
        &mut self,
        values: RangeInclusive<i32>,
        shape: [usize; N],
    ) -> Input<T, N> {
        let Output(data, shape) = self.output(values, shape);
        Input(data, shape)
    }

    pub fn given<T: Sample, const N: usize>(
        &mut self,
        values: &[T],
        shape: [usize; N],
    ) -> Input<T, N> {
        let Output(data, shape) = self.zeros(shape);
        data.copy_from_slice(values);
        Input(data, shape)
    }

    pub fn frame(&mut self) -> Input<u8, 2> {
        self.input(0..=255, crate::cases::FRAME)
    }

    pub fn zeros<T: Sample, const N: usize>(&mut self, shape: [usize; N]) -> Output<T, N> {
        self.output(0..=0, shape)
    }

    /// A hash of every operand.
    ///
    /// # Safety
    ///
    /// None of them may be used again.
    pub unsafe fn digest(self) -> u32 {
        // SAFETY: the words are within `MEMORY`, and nothing else borrows them now.
        let words: &[u32] =
            unsafe { core::slice::from_raw_parts((&raw const MEMORY.0).cast(), self.used / 4) };
        words.iter().fold(0, |hash, &word| (hash.rotate_left(5) ^ word).wrapping_mul(0x9e37_79b9))
    }
}

/// An array as cmsis/peers.c takes it.
#[cfg(feature = "cmsis")]
#[repr(C)]
#[derive(Default)]
pub struct Foreign {
    data: usize,
    shape: [usize; 2],
}

/// Something that a kernel with the layout `L` can be given.
pub trait Argument<L> {
    type Passed;

    fn passed(self) -> Self::Passed;
}

#[cfg(feature = "cmsis")]
pub trait ToForeign {
    fn foreign(&self) -> Foreign {
        Foreign::default()
    }
}

/// Those of a packed array, but for rows that share `length` elements equally.
fn strides<T, const N: usize>(length: usize, shape: [usize; N]) -> [isize; N] {
    let elements = |axis: usize| {
        if axis == 0 { length / shape[0] } else { shape[axis + 1..].iter().product() }
    };
    core::array::from_fn(|axis| (elements(axis) * size_of::<T>()) as isize)
}

macro_rules! arrays {
    ($($own:ident as $view:ident),*) => {$(
        impl<T: Sample, const N: usize, L: Layout> Argument<L> for $own<T, N> {
            type Passed = $view<'static, T, N, L>;

            fn passed(self) -> Self::Passed {
                let strides = strides::<T, N>(self.0.len(), self.1);
                black_box($view::with_strides(self.0, self.1, strides).unwrap().try_into_layout().unwrap())
            }
        }

        #[cfg(feature = "cmsis")]
        impl<T, const N: usize> ToForeign for $own<T, N> {
            fn foreign(&self) -> Foreign {
                Foreign { data: self.0.as_ptr().expose_provenance(), shape: [self.1[0], self.0.len() / self.1[0]] }
            }
        }
    )*};
}
arrays!(Input as View, Output as ViewMut);

macro_rules! scalars {
    ($($ty:ty),*) => {$(
        impl<L> Argument<L> for $ty {
            type Passed = Self;

            fn passed(self) -> Self {
                black_box(self)
            }
        }

        #[cfg(feature = "cmsis")]
        impl ToForeign for $ty {}
    )*};
}
scalars!(u8, i8, u16, i16, i32, f32);
