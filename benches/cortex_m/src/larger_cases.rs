//! The arguments of the pipelines and of the int8 layers.

use crate::arena::{Arena, Input, Output};
use crate::cases::{FRAME, H, I8, PIXELS, RGB, U8, W};

pub fn run() {
    pipelines();
    scales();
    layers();
    fusion();
}

fn pipelines() {
    cases! { pipelines, a;
        edges / [PIXELS] (p = a.frame(), q = 330u16, r = a.zeros::<u8, _>([H - 6, W - 6])) by ndkernel;
        harris / [PIXELS] (p = a.frame(), q = a.zeros::<f32, _>([H - 4, W - 4])) by ndkernel;
        adaptive / [PIXELS] (p = a.frame(), q = 7u8, r = 5u8, s = a.zeros::<u8, _>(FRAME)) by ndkernel;
        fast9 / [PIXELS] (p = a.frame(), q = 20u8, r = a.zeros::<u8, _>([H - 6, W - 6])) by ndkernel;
        gamma_rgb / [PIXELS] (
            p = a.input::<u8, _>(U8, RGB), q = 0.5f32, r = a.zeros::<u8, _>(RGB)
        ) by ndkernel;
        affine / [PIXELS] (
            p = a.frame(), q = a.given(&[60_000, -17_000, 900_000, 17_000, 60_000, -300_000], [2, 3]),
            r = a.zeros::<u8, _>(FRAME)
        ) by ndkernel;
        block_match / [PIXELS] (
            p = a.frame(), q = a.frame(), r = a.zeros::<i8, _>([H / 8, W / 8, 2])
        ) by ndkernel;
        butterflies / [9 * 256] (
            p = a.input::<f32, _>(-181..=181, [256, 2]), q = a.output::<f32, _>(I8, [512]),
            r = a.output::<f32, _>(I8, [512])
        ) by ndkernel;
        canny / [PIXELS] (p = a.frame(), q = 60u16, r = 120u16, s = a.zeros::<u8, _>(FRAME)) by ndkernel;
        isp / [PIXELS] (
            p = a.input::<u8, _>(U8, [H, W * 5 / 4]), q = 64u16,
            r = a.input::<u16, _>(200..=330, [H / 16 + 2, W / 16 + 1]),
            s = a.input::<u16, _>(220..=300, [2, 2]), t = a.input::<i16, _>(-60..=250, [3, 3]),
            u = a.input::<u8, _>(U8, [1024]), v = a.zeros::<u16, _>(FRAME)
        ) by ndkernel;
        open_close / [PIXELS] (p = a.frame(), q = a.zeros::<u8, _>(FRAME)) by ndkernel;
        erode_in_place / [PIXELS] (p = a.output::<u8, _>(U8, FRAME)) by ndkernel;
        median5 / [PIXELS] (p = a.frame(), q = a.zeros::<u8, _>(FRAME)) by ndkernel;
        hysteresis / [PIXELS] (p = sparse_edges(a)) by ndkernel;
    }
}

fn scales() {
    const PART: [usize; 2] = [96, 96];
    cases! { scales, a;
        region / [96 * 96] (p = a.frame(), q = 10u16, r = 33u16, s = a.zeros::<u8, _>(PART)) by ndkernel;
        region_between / [96 * 96] (p = a.frame(), q = 10u16, r = 33u16, s = a.zeros::<u8, _>(PART)) by ndkernel;
        pyramid / [PIXELS] (p = a.frame(), q = a.zeros::<u8, _>([H / 4, W / 4])) by ndkernel;
        detail / [PIXELS] (p = a.frame(), q = a.zeros::<i16, _>(FRAME)) by ndkernel;
        pool3 / [PIXELS] (p = a.frame(), q = a.zeros::<u8, _>([H / 3, W / 3])) by ndkernel;
        resized / [96 * 96] (p = a.frame(), q = a.zeros::<u8, _>(PART)) by ndkernel;
        blurred_and_resized / [96 * 96] (p = a.frame(), q = a.zeros::<u8, _>(PART)) by ndkernel;
    }
}

/// A tenth of the pixels are weak edges, and a fiftieth are strong ones.
fn sparse_edges(arena: &mut Arena) -> Output<u8, 2> {
    let edges = arena.output::<u8, _>(0..=99, FRAME);
    edges.0.iter_mut().for_each(|edge| *edge = u8::from(*edge >= 88) + u8::from(*edge >= 98));
    edges
}

/// The shapes are those of layers in MLPerf Tiny's models.
fn layers() {
    cases! { layers, a;
        first_conv / [48 * 48 * 8 * 27] (
            p = a.input::<i8, _>(I8, [96, 96, 3]), q = a.input::<i8, _>(I8, [8, 3, 3, 3]),
            r = biases(a, 8), s = multipliers(a, 8), t = shifts(a, 8),
            u = -11i8, v = 5i8, w = -120i8, x = 125i8, y = a.zeros::<i8, _>([48, 48, 8])
        ) by ndkernel;
        conv3x3 / [32 * 32 * 16 * 144] (
            p = a.input::<i8, _>(I8, [32, 32, 16]), q = a.input::<i8, _>(I8, [16, 3, 3, 16]),
            r = biases(a, 16), s = multipliers(a, 16), t = shifts(a, 16),
            u = -11i8, v = 5i8, w = -120i8, x = 125i8, y = a.zeros::<i8, _>([32, 32, 16])
        ) by ndkernel;
        pointwise as pointwise_8 / [48 * 48 * 16 * 8] (
            p = a.input::<i8, _>(I8, [48, 48, 8]), q = a.input::<i8, _>(I8, [16, 8]),
            r = biases(a, 16), s = multipliers(a, 16), t = shifts(a, 16),
            u = -11i8, v = 5i8, w = -120i8, x = 125i8, y = a.zeros::<i8, _>([48, 48, 16])
        ) by ndkernel;
        pointwise as pointwise_64 / [25 * 5 * 64 * 64] (
            p = a.input::<i8, _>(I8, [25, 5, 64]), q = a.input::<i8, _>(I8, [64, 64]),
            r = biases(a, 64), s = multipliers(a, 64), t = shifts(a, 64),
            u = -11i8, v = 5i8, w = -120i8, x = 125i8, y = a.zeros::<i8, _>([25, 5, 64])
        ) by ndkernel;
        depthwise / [24 * 24 * 32 * 9] (
            p = a.input::<i8, _>(I8, [24, 24, 32]), q = a.input::<i8, _>(I8, [3, 3, 32]),
            r = biases(a, 32), s = multipliers(a, 32), t = shifts(a, 32),
            u = -11i8, v = 5i8, w = -120i8, x = 125i8, y = a.zeros::<i8, _>([24, 24, 32])
        ) by ndkernel;
        depthwise_s2 / [12 * 12 * 32 * 9] (
            p = a.input::<i8, _>(I8, [24, 24, 32]), q = a.input::<i8, _>(I8, [3, 3, 32]),
            r = biases(a, 32), s = multipliers(a, 32), t = shifts(a, 32),
            u = -11i8, v = 5i8, w = -120i8, x = 125i8, y = a.zeros::<i8, _>([12, 12, 32])
        ) by ndkernel;
        fully_connected / [128 * 640] (
            p = a.input::<i8, _>(I8, [640]), q = a.input::<i8, _>(I8, [128, 640]),
            r = biases(a, 128), s = multipliers(a, 128), t = shifts(a, 128),
            u = -11i8, v = 5i8, w = -120i8, x = 125i8, y = a.zeros::<i8, _>([128])
        ) by ndkernel;
        residual_add / [32 * 32 * 16] (
            p = a.input::<i8, _>(I8, [32, 32, 16]), q = -11i8, r = 1_623_821_475, s = -2,
            t = a.input::<i8, _>(I8, [32, 32, 16]), u = 4i8, v = 1 << 30, w = 0,
            multiplier = 1_098_017_566, shift = -18, zero = 5i8, low = -120i8, high = 125i8,
            y = a.zeros::<i8, _>([32, 32, 16])
        ) by ndkernel;
        average_pool / [8 * 8 * 64] (
            p = a.input::<i8, _>(I8, [8, 8, 64]), q = -12i8, r = 125i8, s = a.zeros::<i8, _>([64])
        ) by ndkernel;
        max_pool / [32 * 32 * 16] (
            p = a.input::<i8, _>(I8, [32, 32, 16]), q = -12i8, r = 125i8,
            s = a.zeros::<i8, _>([16, 16, 16])
        ) by ndkernel;
    }
    cases! { nn, a;
        any_conv as first_conv / [48 * 48 * 8 * 27] (
            p = a.input::<i8, _>(I8, [96, 96, 3]), q = a.input::<i8, _>(I8, [8, 3, 3, 3]),
            r = biases(a, 8), s = multipliers(a, 8), t = shifts(a, 8),
            u = -11i8, v = 5i8, w = -120i8, x = 125i8, stride = 2u8, dilation = 1u8,
            y = a.zeros::<i8, _>([48, 48, 8])
        ) by ndkernel;
        any_conv as conv3x3 / [32 * 32 * 16 * 144] (
            p = a.input::<i8, _>(I8, [32, 32, 16]), q = a.input::<i8, _>(I8, [16, 3, 3, 16]),
            r = biases(a, 16), s = multipliers(a, 16), t = shifts(a, 16),
            u = -11i8, v = 5i8, w = -120i8, x = 125i8, stride = 1u8, dilation = 1u8,
            y = a.zeros::<i8, _>([32, 32, 16])
        ) by ndkernel;
        any_conv as pointwise_64 / [25 * 5 * 64 * 64] (
            p = a.input::<i8, _>(I8, [25, 5, 64]), q = a.input::<i8, _>(I8, [64, 1, 1, 64]),
            r = biases(a, 64), s = multipliers(a, 64), t = shifts(a, 64),
            u = -11i8, v = 5i8, w = -120i8, x = 125i8, stride = 1u8, dilation = 1u8,
            y = a.zeros::<i8, _>([25, 5, 64])
        ) by ndkernel;
        any_depthwise as depthwise / [24 * 24 * 32 * 9] (
            p = a.input::<i8, _>(I8, [24, 24, 32]), q = a.input::<i8, _>(I8, [3, 3, 32]),
            r = biases(a, 32), s = multipliers(a, 32), t = shifts(a, 32),
            u = -11i8, v = 5i8, w = -120i8, x = 125i8, stride = 1u8, dilation = 1u8,
            y = a.zeros::<i8, _>([24, 24, 32])
        ) by ndkernel;
    }
}

fn biases(arena: &mut Arena, channels: usize) -> Input<i32, 1> {
    arena.input(-9999..=9999, [channels])
}

fn multipliers(arena: &mut Arena, channels: usize) -> Input<i32, 1> {
    arena.input(1 << 30..=i32::MAX, [channels])
}

fn shifts(arena: &mut Arena, channels: usize) -> Input<i32, 1> {
    arena.input(-10..=-8, [channels])
}

/// The wide block of examples/network.
fn fusion() {
    const WIDE: [usize; 3] = [16, 16, 96];
    const NARROW: [usize; 3] = [16, 16, 16];
    cases! { network, a;
        depthwise / [16 * 16] (
            p = a.input::<i8, _>(I8, WIDE), q = a.input::<i8, _>(I8, [3, 3, 96]), r = scale(a, 96),
            s = a.zeros::<i8, _>(WIDE)
        ) by ndkernel;
        pointwise / [16 * 16] (
            p = a.input::<i8, _>(I8, WIDE), q = a.input::<i8, _>(I8, [16, 96]), r = scale(a, 16),
            s = a.zeros::<i8, _>(NARROW)
        ) by ndkernel;
        separable / [16 * 16] (
            p = a.input::<i8, _>(I8, WIDE), q = a.input::<i8, _>(I8, [3, 3, 96]), r = scale(a, 96),
            s = a.input::<i8, _>(I8, [16, 96]), t = scale(a, 16), u = a.zeros::<i8, _>(NARROW)
        ) by ndkernel;
    }
}

fn scale(arena: &mut Arena, channels: usize) -> Input<i32, 2> {
    let Output(values, shape) = arena.zeros([3, channels]);
    let rows = [biases, multipliers, shifts].map(|row| row(arena, channels).0);
    values.chunks_mut(channels).zip(rows).for_each(|(to, row)| to.copy_from_slice(row));
    Input(values, shape)
}
