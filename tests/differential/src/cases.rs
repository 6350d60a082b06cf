//! Arguments for a kernel: awkward sizes, extreme values, and every way to lie in memory.

use crate::interpret::{Arguments, Scalar, Tensor};
use crate::tree::*;
use fastrand::Rng;

/// The size of one of the harness's fenced regions.
pub const REGION: usize = 32 * 1024;
/// What every byte that is not an element holds.
const FILLER: u8 = 0xa5;

/// Where an operand lies in an image, which starts or ends at a fence.
#[derive(Clone, Debug)]
pub struct Placement {
    pub at_end: bool,
    pub length: usize,
    /// The offset of the element whose indices are all 0.
    pub first: usize,
    pub strides: Vec<isize>,
}

#[derive(Clone, Debug)]
pub struct Case {
    pub arguments: Arguments,
    pub placements: Vec<Placement>,
}

impl Placement {
    /// The offset of each element, in row-major order.
    pub fn offsets(&self, shape: &[usize]) -> Vec<usize> {
        shape.iter().zip(&self.strides).fold(vec![self.first], |outer, (&length, &stride)| {
            let row = |start: usize| {
                (0..length).map(move |i| start.wrapping_add_signed(i as isize * stride))
            };
            outer.into_iter().flat_map(row).collect()
        })
    }

    pub fn image(&self, tensor: &Tensor, ty: Ty) -> Vec<u8> {
        let mut image = vec![FILLER; self.length];
        for (offset, element) in self.offsets(&tensor.shape).into_iter().zip(&tensor.elements) {
            image[offset..][..ty.bytes()]
                .copy_from_slice(&element.to_bits(ty).to_le_bytes()[..ty.bytes()]);
        }
        image
    }

    fn choose(rng: &mut Rng, array: &Array, shape: &[usize]) -> Self {
        let item = array.ty.bytes() as isize;
        let mut order = Vec::from_iter((0..shape.len()).rev());
        if array.layout == Layout::Strided && rng.bool() {
            rng.shuffle(&mut order);
        }
        let (mut strides, mut span) = (vec![0; shape.len()], item);
        for (depth, &axis) in order.iter().enumerate() {
            let free =
                array.layout == Layout::Strided || array.layout == Layout::Pitched && depth > 0;
            let gap = if free {
                [0, 0, 1, 1, 2, 3, 5][rng.usize(..if depth > 0 { 7 } else { 5 })]
            } else {
                0
            };
            strides[axis] = (span + gap * item) * if free && rng.u8(..3) == 0 { -1 } else { 1 };
            span = strides[axis].abs() * shape[axis].max(1) as isize;
        }
        let broadcast =
            strides.iter_mut().rev().skip(usize::from(array.layout == Layout::Pitched)).last();
        if let (Some(stride), Role::Input, 0) = (broadcast, &array.role, rng.u8(..16))
            && array.layout != Layout::RowMajor
        {
            *stride = 0;
        }
        let reach = |sign: isize| -> usize {
            let axes = shape.iter().zip(&strides).filter(|axis| axis.1.signum() == sign);
            axes.map(|(length, stride)| length.saturating_sub(1) * stride.unsigned_abs()).sum()
        };
        let extent = if shape.contains(&0) { 0 } else { reach(1) + reach(-1) + item as usize };
        let lead = if extent == 0 { 0 } else { reach(-1) };
        // Against the fence, or a few elements from it so that any alignment occurs.
        let near = if rng.u8(..3) == 0 { rng.usize(1..16) * item as usize } else { 0 };
        let (at_end, far) = (rng.u8(..3) > 0, 64);
        Self {
            at_end,
            length: near + extent + far,
            first: lead + if at_end { far } else { near },
            strides,
        }
    }
}

fn float(rng: &mut Rng, mode: u8) -> f64 {
    const EDGES: [f64; 18] = [
        0.0,
        -0.0,
        0.5,
        -0.5,
        1.5,
        2.5,
        127.5,
        -128.5,
        255.5,
        32767.5,
        65536.0,
        2147483648.0,
        -2147483904.0,
        4294967296.0,
        1e19,
        -1e30,
        8388607.5,
        0.49999997,
    ];
    match mode {
        0 if rng.u8(..8) == 0 => {
            [f64::NAN, -f64::NAN, f64::INFINITY, f64::NEG_INFINITY][rng.usize(..4)]
        }
        0 | 1 => EDGES[rng.usize(..EDGES.len())],
        2 if rng.u8(..40) == 0 => [f64::NAN, -f64::NAN][rng.usize(..2)],
        3 if rng.u8(..200) == 0 => 1e-40,
        2..=4 => f64::from(rng.i8(-4..=4)) / 2.0,
        5 | 6 => f64::from(rng.i16(-600..=600)) / 4.0,
        7 | 8 => rng.f64() * 2.0 - 1.0,
        _ => rng.f64() * 300.0 - 40.0,
    }
}

/// `mode` keeps the elements of one array alike, so that sums reach their limits and ties occur.
fn value(rng: &mut Rng, ty: Ty, mode: u8, (least, most): (i128, i128)) -> Scalar {
    let middle = least + (most - least) / 2;
    Scalar::Int(match (ty, mode) {
        (Ty::Bool, _) => return Scalar::Bool(mode == 0 || mode != 1 && rng.bool()),
        (Ty::F32, _) => return Scalar::exact((float(rng, mode) as f32).into()),
        (Ty::F64, _) => return Scalar::exact(float(rng, mode)),
        (_, 0) => most,
        (_, 1) => {
            if least < 0 || rng.bool() {
                least
            } else {
                most
            }
        }
        (_, 2 | 3) => [least, least + 1, -1, 0, 1, middle, middle + 1, most - 1, most]
            [rng.usize(..9)]
        .clamp(least, most),
        (_, 4) => rng.i128(-3..=9).clamp(least, most),
        (_, 5) => rng.i128(least..=most) >> rng.usize(..8 * ty.bytes()),
        _ => rng.i128(least..=most),
    })
}

fn sizes(rng: &mut Rng, kernel: &Kernel, round: usize) -> Vec<i64> {
    // One long axis, to fill narrow counters and cross the blocks of a float sum.
    let long = (round == 3).then(|| rng.usize(..kernel.sizes.len().max(1)));
    let side = [70, 70, 40, 14, 6][kernel.sizes.len().min(4)];
    let size = |(id, size): (usize, &SizeName)| {
        let usual = size.usual;
        let length = match round {
            _ if long == Some(id) => rng.i64(250..=1100).min(size.most.unwrap_or(i64::MAX)),
            0 => rng.i64(usual * 2 / 3..=usual).min(size.most.unwrap_or(usual)),
            1 | 2 => rng.i64(0..=usual.min(4 * round as i64)),
            3 => rng.i64(1..=usual.min(4)),
            // Every axis long enough for tiles and for groups of rows.
            5 => rng.i64(side / 2..=side),
            _ if rng.u8(..25) == 0 => 0,
            _ if usual > 32 && rng.u8(..3) == 0 => rng.i64(1..=8) * 8 + rng.i64(-1..=1),
            _ => rng.i64(1..=usual),
        };
        size.outside.unwrap_or(length)
    };
    kernel.sizes.iter().enumerate().map(size).collect()
}

fn case(rng: &mut Rng, kernel: &Kernel, round: usize) -> Option<Case> {
    let sizes = sizes(rng, kernel, round);
    let length = |axis: &Size| axis.value(|id| sizes[id]).max(0) as usize;
    let mut shapes = Vec::from_iter(
        kernel.operands().map(|array| Vec::from_iter(array.axes.iter().map(length))),
    );
    if round == 4 && rng.bool() {
        let shape = rng.choice(&mut shapes)?;
        let length = rng.choice(shape)?;
        *length = if *length > 0 && rng.bool() { *length - 1 } else { *length + 1 };
    }
    let (mut operands, mut placements) = (Vec::new(), Vec::new());
    for (array, shape) in kernel.operands().zip(shapes) {
        placements.push(
            Some(Placement::choose(rng, array, &shape)).filter(|placed| placed.length <= REGION)?,
        );
        let mode = if round == 0 { 9 } else { rng.u8(..10) };
        let elements =
            (0..shape.iter().product()).map(|_| value(rng, array.ty, mode, array.ty.limits()));
        let mut elements = Vec::from_iter(elements);
        if placements.last()?.strides[0] == 0 && shape[0] > 0 {
            elements = elements[..elements.len() / shape[0]].repeat(shape[0]);
        }
        operands.push(Tensor { elements, shape });
    }
    let scalar = |parameter: &Parameter| match (parameter.bounds, rng.u8(..10)) {
        (Some((_, most)), 0) if round > 0 => Scalar::Int(most + 1),
        (None, mode) if kernel.small.contains(&parameter.var) => {
            value(rng, parameter.ty, mode, (0, 7))
        }
        (bounds, mode) => value(rng, parameter.ty, mode, bounds.unwrap_or(parameter.ty.limits())),
    };
    let scalars = kernel.parameters.iter().map(scalar).collect();
    Some(Case { arguments: Arguments { operands, scalars }, placements })
}

/// Up to `count` cases. Any that would not fit a fenced region is left out.
pub fn cases(kernel: &Kernel, seed: u64, count: usize) -> Vec<Case> {
    let mut rng = Rng::with_seed(!seed);
    (0..count).filter_map(|round| case(&mut rng.fork(), kernel, round)).collect()
}
