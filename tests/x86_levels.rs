//! Each form that the x86-64 back end has gives what the portable loops give, at every level.
#![cfg(target_arch = "x86_64")]

use ndkernel::kernel::x86::Level;
use ndkernel::{Element, View, ViewMut, ndkernel};
use std::sync::Mutex;

/// A level holds for the whole process.
static FORCING: Mutex<()> = Mutex::new(());

const SHAPES: [[usize; 2]; 8] =
    [[1, 3], [3, 31], [16, 32], [17, 33], [33, 34], [47, 67], [70, 131], [3, 400]];

/// Noise in which a quarter of the bytes are extreme.
fn noise<T: bytemuck::Pod>(count: usize, mut state: u64) -> Vec<T> {
    let mut data = vec![T::zeroed(); count];
    for byte in bytemuck::cast_slice_mut::<T, u8>(&mut data) {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        *byte =
            [0, 127, 128, 255].get((state >> 60) as usize).map_or((state >> 40) as u8, |&it| it);
    }
    data
}

/// Compares the result, the output and the padding between its rows.
fn agrees<A: Element + bytemuck::Pod, B: Element + bytemuck::Pod>(
    turned: bool,
    run: impl Fn(View<A, 2, ndkernel::Pitched>, ViewMut<B, 2, ndkernel::Pitched>) -> String,
) {
    let _forcing = FORCING.lock();
    for [h, w] in SHAPES {
        let (src, shape) = (noise(h * w, w as u64), if turned { [w, h] } else { [h, w] });
        let mut outcomes = Level::available().map(|level| {
            let (pitch, src) = (shape[1] + 3, View::new(&src, [h, w]).unwrap());
            let mut out = noise::<B>(shape[0] * pitch, 1);
            level.force();
            let result = run(
                src.into(),
                ViewMut::with_pitch(&mut out, shape, pitch * size_of::<B>()).unwrap(),
            );
            (level, result, bytemuck::cast_slice::<B, u8>(&out).to_vec())
        });
        let (_, expected, expected_out) = outcomes.next().unwrap();
        for (level, result, out) in outcomes {
            assert_eq!(result, expected, "{level:?}, {h}x{w}");
            let differs = out.iter().zip(&expected_out).position(|(a, b)| a != b);
            assert_eq!(differs, None, "{level:?}, {h}x{w}");
        }
    }
}

macro_rules! cases {
    ($($name:ident: $from:ident => $to:ident [$($shape:tt)*] $(-> $result:ty)? { $($body:tt)* })*) => {$(
        #[test]
        fn $name() {
            ndkernel! {
                #[explain]
                #[allow(deprecated, reason = "some cases only read `b`")]
                fn kernel(a: &[$from; H, W], b: &mut [$to; $($shape)*]) $(-> $result)?
                where H <= 100, W <= 1000 { $($body)* }
            }
            if KERNEL_PLAN.contains("x86-64") {
                assert!(KERNEL_PLAN.contains("avx2") && !KERNEL_PLAN.contains("LLVM"), "{KERNEL_PLAN}");
            }
            let turned = stringify!($($shape)*).starts_with('W');
            agrees::<$from, $to>(turned, |a, b| format!("{:?}", kernel(a, b).unwrap()));
        }
    )*};
}

cases! {
    neighbours: u8 => u8 [H, W] {
        b[y, x] = wrap((3 * a[y, edge(x - 1)] - 127 * a[y, x] + 100 * a[y, edge(x + 1)] + 90 * a[y, edge(x + 2)]) >> 3);
    }
    erosion: u8 => u8 [H, W] { b[y, x] = min(|i in -1..=1, j in -2..=2| a[edge(y + i), edge(x + j)]); }
    opening_out: i16 => i16 [H, W] {
        b[y, x] = sat(b[y, x] - max(|i in 0..2, j in 0..3| a[edge(y + i), edge(x + 3 * j)]));
    }
    pairs: u8 => u8 [H, W] {
        for y { for x in 0..W / 2 { b[y, x] = sat((5 * a[y, 2 * x] - 3 * a[y, 2 * x + 1]) >> 1); } }
    }
    odd_elements: i16 => i16 [H, W] {
        for y { for x in 0..W / 2 { b[y, x] = a[y, 2 * x + 1]; } }
    }
    blend: u8 => u8 [H, W] { b[y, x] = (5 * b[y, x] + 2 * a[y, x] + 3) >> 3; }
    saturating: i16 => i16 [H, W] { b[y, x] = sat(a[y, x] - b[y, x]); }
    packing: i32 => u8 [H, W] { b[y, x] = sat(a[y, x] >> 22); }
    widening: i8 => i32 [H, W] { b[y, x] = a[y, x] * x + (abs(a[y, x]) << (x & 7)); }
    dealt_index: u8 => u8 [H, W] { b[y, x] = wrap((a[y, x] * x * 77) >> 9); }
    division: u16 => u16 [H, W] { b[y, x] = wrap(a[y, x] / 10 + a[y, x] % 7 + a[y, x] * 255 / max(b[y, x], 1)); }
    signed_division: i16 => i16 [H, W] {
        b[y, x] = wrap(div_floor(a[y, x], 7) + div_trunc(b[y, x], 100) + mod_floor(a[y, x], 9));
    }
    q15_products: i16 => i16 [H, W] {
        b[y, x] = sat::<i16>((a[y, x] * b[y, x] + 16384) >> 15) ^ sat::<i16>((a[y, x] * a[y, x]) >> 15);
    }
    two_words: i32 => i32 [H, W] { b[y, x] = ((a[y, x] * b[y, x]) >> 33) ^ ((a[y, x] + b[y, x]) >> 3); }
    high_words: u32 => u32 [H, W] { b[y, x] = ((a[y, x] * b[y, x]) >> 32) ^ ((a[y, x] + b[y, x]) >> 1) ^ (a[y, x] / 10); }
    mirrored: u16 => u8 [H, W] { b[y, x] = if a[y, W - 1 - x] > a[y, x] { 1 } else { 200 }; }
    rounding: f32 => i8 [H, W] { b[y, x] = sat(round(a[y, x])); }
    truncating: f32 => i32 [H, W] { b[y, x] = sat(max(a[y, x], -1e12)); }
    raised_in_place: u8 => u8 [H, W] { for y, x { if a[y, x] > b[y, x] { b[y, x] = a[y, x] >> 1; } } }
    logarithms: f32 => i32 [H, W] { b[y, x] = sat(1e7 * ln(a[y, x]) + 1e9 * tanh(a[y, x]) + exp(a[y, x])); }
    angles: i8 => i32 [H, W] { b[y, x] = sat(3e8 * atan2(a[y, x] as f32, 9 - x) + 1e6 * log10(a[y, x] as f32)); }
    three_bytes: u8 => u8 [H, W] {
        for y { for x in 0..W / 3 {
            b[y, 3 * x] = a[y, 3 * x + 2]; b[y, 3 * x + 1] = a[y, 3 * x]; b[y, 3 * x + 2] = a[y, 3 * x + 1];
        } }
    }
    three_halves: u16 => u32 [H, W] {
        for y { for x in 0..W / 3 {
            b[y, 3 * x] = a[y, 3 * x + 2]; b[y, 3 * x + 1] = a[y, 3 * x]; b[y, 3 * x + 2] = a[y, 3 * x + 1];
        } }
    }
    four_to_six: u8 => u8 [H, W] {
        for y { for x in 0..W / 6 {
            b[y, 6 * x] = a[y, 4 * x + 3]; b[y, 6 * x + 1] = a[y, 4 * x]; b[y, 6 * x + 2] = a[y, 4 * x + 1];
            b[y, 6 * x + 3] = 7; b[y, 6 * x + 4] = a[y, 6 * x + 4]; b[y, 6 * x + 5] = a[y, 4 * x + 2];
        } }
    }
    byte_totals: u8 => u8 [H, W] -> (u32, u32, u64, u8, bool) {
        (sum(a), count(a > b), sum(a * b), max(a & b), any(|y, x| a[y, x] == 77 && b[y, x] == 0))
    }
    wide_totals: i16 => i16 [H, W] -> (i64, i64, i32, i16) {
        (sum(a * b), sum(a), wrap(sum(a * b)), min(a | 1))
    }
    first_maximum: i8 => u32 [H, W] { b[y, 0] = argmax(|x| a[y, x]); }
    first_minimum: u8 => u32 [H, W] { b[y, 0] = argmin(|x| 3 * a[y, x] + 1000); }
    transposed_bytes: u8 => u8 [W, H] { b[..] = a.T; }
    turned_left: u16 => u16 [W, H] { b[y, x] = a[x, W - 1 - y]; }
    turned_right: u32 => u32 [W, H] { for y, x { b[x, H - 1 - y] = a[y, x]; } }
    transposed_words: u64 => u64 [W, H] { b[..] = a.T; }
}

#[test]
fn counts_in_several_tables() {
    ndkernel! {
        #[explain]
        fn weigh(a: &[u8; H, W], bins: &mut [i16; 64]) {
            for y, x { wrap(bins[a[y, x] >> 2] += x - y); }
        }
    }
    assert_eq!(WEIGH_PLAN.contains("bins_tables"), WEIGH_PLAN.contains("x86-64"));
    for [h, w] in SHAPES {
        let (src, mut bins) = (noise::<u8>(h * w, 5), [7i16; 64]);
        let mut expected = bins;
        for (at, &value) in src.iter().enumerate() {
            let bin = &mut expected[usize::from(value >> 2)];
            *bin = bin.wrapping_add((at % w) as i16 - (at / w) as i16);
        }
        weigh(View::new(&src, [h, w]).unwrap(), &mut bins).unwrap();
        assert_eq!(bins, expected, "{h}x{w}");
    }
}
