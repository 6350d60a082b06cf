//! A small network in the manner of MobileNetV2. Its weights are seeded, not trained, so its scores
//! mean nothing. They are constants, and stay in flash.

use core::fmt;

use ndkernel::{Error, RowMajor, View, ViewMut};

use crate::layers;

pub const CLASSES: usize = 10;
/// Height, width and channels.
type Shape = [usize; 3];

const INPUT: Shape = [64, 64, 3];
const STEM: Shape = [32, 32, 16];
const NARROW: Shape = [16, 16, 16];
const WIDE: Shape = [16, 16, 96];
const FEATURES: Shape = [8, 8, 64];

/// The weights of `F` outputs, each of which takes `N` of them.
struct Layer<const F: usize, const N: usize> {
    weights: [[i8; N]; F],
    /// The biases, the multipliers and the shifts.
    scale: [[i32; F]; 3],
}

static FIRST: Layer<16, 27> = Layer::seeded(1);
static SHRINK: (Layer<16, 9>, Layer<16, 16>) = (Layer::seeded(2), Layer::seeded(3));
static EXPAND: Layer<96, 16> = Layer::seeded(4);
static PROJECT: (Layer<96, 9>, Layer<16, 96>) = (Layer::seeded(5), Layer::seeded(6));
static LAST: (Layer<16, 9>, Layer<64, 16>) = (Layer::seeded(7), Layer::seeded(8));
static HEAD: Layer<CLASSES, 64> = Layer::seeded(9);

impl<const F: usize, const N: usize> Layer<F, N> {
    /// The scales give the outputs about the spread of the inputs.
    const fn seeded(mut seed: u32) -> Self {
        const fn next(seed: &mut u32) -> i32 {
            *seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            *seed as i32 >> 24
        }
        let divisor = (2500 * N as i64).isqrt();
        let shift = divisor.ilog2() as i32;
        let (mut layer, mut at) = (Self { weights: [[0; N]; F], scale: [[0; F]; 3] }, 0);
        while at < F * N {
            layer.weights[at / N][at % N] = next(&mut seed) as i8;
            layer.scale[0][at / N] = 8 * next(&mut seed);
            layer.scale[1][at / N] = (((1 << (31 + shift)) - 1) / divisor) as i32;
            layer.scale[2][at / N] = -shift;
            at += 1;
        }
        layer
    }

    fn weights<const RANK: usize>(
        &self,
        shape: [usize; RANK],
    ) -> Result<View<'_, i8, RANK, RowMajor>, Error> {
        View::new(self.weights.as_flattened(), shape)
    }

    /// As a depthwise layer takes them, with the channels last.
    fn taps(&self) -> Result<View<'_, i8, 3, RowMajor>, Error> {
        self.weights([3, 3, F])
    }
}

/// Whether the wide depthwise layer is fused into the pointwise one after it.
#[derive(Clone, Copy, PartialEq)]
pub enum Schedule {
    Fused,
    Apart,
}

const fn bytes([height, width, channels]: Shape) -> usize {
    height * width * channels
}

impl Schedule {
    /// The most that a layer's input and output take together.
    pub const fn ram(self) -> usize {
        let widest = bytes(WIDE) + bytes(if let Self::Fused = self { NARROW } else { WIDE });
        let first = bytes(INPUT) + bytes(STEM);
        if widest > first { widest } else { first }
    }
}

/// Each layer reads from one end of the RAM, and writes at the other.
struct Tensors<'a> {
    ram: &'a mut [i8],
    shape: Shape,
    is_at_start: bool,
}

type Input<'a> = View<'a, i8, 3, RowMajor>;
type Output<'a> = ViewMut<'a, i8, 3, RowMajor>;

impl Tensors<'_> {
    /// The last layer's output, and room for one of `shape`. Too little RAM is an error.
    fn next(&mut self, shape: Shape) -> Result<(Input<'_>, Output<'_>), Error> {
        let last = core::mem::replace(&mut self.shape, shape);
        self.is_at_start = !self.is_at_start;
        let [first, second] = if self.is_at_start { [shape, last] } else { [last, shape] };
        let (start, rest) = self.ram.split_at_mut(bytes(first).min(self.ram.len()));
        let (_, end) = rest.split_at_mut(rest.len().saturating_sub(bytes(second)));
        let (from, to) = if self.is_at_start { (end, start) } else { (start, end) };
        Ok((View::new(from, last)?, ViewMut::new(to, shape)?))
    }
}

#[derive(Debug, PartialEq)]
pub struct Outcome {
    /// The chance of each class, in 256ths above -128.
    pub scores: [i8; CLASSES],
    /// A hash of the last tensor, which tells two builds apart where the scores might not.
    pub features: u32,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "scores {:?}, features {:08x}", self.scores, self.features)
    }
}

/// `ram` needs `schedule.ram()` bytes.
pub fn run(
    frame: View<u16, 2, RowMajor>,
    schedule: Schedule,
    ram: &mut [i8],
) -> Result<Outcome, Error> {
    let mut tensors = Tensors { ram, shape: [0; 3], is_at_start: false };
    layers::prepare(frame, tensors.next(INPUT)?.1)?;

    let (src, out) = tensors.next(STEM)?;
    layers::stem(src, FIRST.weights([16, 3, 3, 3])?, &FIRST.scale, out)?;

    let ((src, out), (each, mix)) = (tensors.next(NARROW)?, &SHRINK);
    layers::halving(src, each.taps()?, &each.scale, &mix.weights, &mix.scale, out)?;

    let (src, out) = tensors.next(WIDE)?;
    layers::pointwise(src, &EXPAND.weights, &EXPAND.scale, out)?;

    let (each, mix) = &PROJECT;
    if schedule == Schedule::Fused {
        let (src, out) = tensors.next(NARROW)?;
        layers::separable(src, each.taps()?, &each.scale, &mix.weights, &mix.scale, out)?;
    } else {
        let (src, out) = tensors.next(WIDE)?;
        layers::depthwise(src, each.taps()?, &each.scale, out)?;
        let (src, out) = tensors.next(NARROW)?;
        layers::pointwise(src, &mix.weights, &mix.scale, out)?;
    }

    let ((src, out), (each, mix)) = (tensors.next(FEATURES)?, &LAST);
    layers::halving(src, each.taps()?, &each.scale, &mix.weights, &mix.scale, out)?;

    let (features, mut scores) = (tensors.next([0; 3])?.0, [0; CLASSES]);
    layers::classify(features, &HEAD.weights, &HEAD.scale, &mut scores)?;
    Ok(Outcome { scores, features: layers::hash(features)? })
}

/// One line on the memory that the network takes.
pub fn memory() -> impl fmt::Display {
    let weights = size_of_val(&FIRST) + size_of_val(&EXPAND) + size_of_val(&HEAD);
    let weights = weights + size_of_val(&SHRINK) + size_of_val(&PROJECT) + size_of_val(&LAST);
    let (fused, apart) = (Schedule::Fused.ram(), Schedule::Apart.ram());
    fmt::from_fn(move |f| {
        write!(f, "RAM for tensors: {fused} bytes fused, {apart} apart. ")?;
        write!(f, "Flash for weights (seeded, not trained): {weights} bytes.")
    })
}
