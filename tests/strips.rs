//! Windows that go through their rows in strips, at the widths where a strip begins or ends.

use ndkernel::{View, ViewMut, ndkernel};

ndkernel! {
    const BELL: [u8; 5] = [1, 4, 6, 4, 1];

    #[explain]
    fn blur(a: &[u8; H, W], out: &mut [u16; H, W]) {
        out[y, x] = sum(|i, j| BELL[i] * BELL[j] * a[reflect(y + i - 2), reflect(x + j - 2)]);
    }

    #[explain]
    fn dilate(a: &[u16; H, W], out: &mut [u16; H, W]) {
        out[y, x] = max(|i in -2..=2, j in -1..=3| pad(a[y + i, x + j], 9));
    }

    #[explain]
    fn box_sum(a: &[u8; H, W], r: u8, out: &mut [u32; H, W]) {
        out[y, x] = wrap(sum(|i in -r..=r, j in -r..=r| a[edge(y + i), edge(x + j)]));
    }
}

ndkernel! {
    fn doubled(a: &mut [u8; H, W]) where W <= 64 {
        a[y, x] = sat(sum(|i in 0..=0, j in 0..=0| pad(a[y + i, x + j], 0)) + a[y, x]);
    }

    fn cancelled(a: &mut [u8; H, W]) where W <= 64 {
        let s[y in 0..H, x in 0..W] = a[edge(y - 1), x] + a[y, edge(x + 1)];
        a[y, x] = (sum(|i in 0..=0, j in 0..=0| pad(s[y + i, x + j], 0)) > s[y, x]) as u8 + 7;
    }

    fn alternated(a: &mut [u8; N]) {
        let s[n in 0..N] = abs_diff(-a[n], a[n]);
        a[n] = sat(if n % 2 == 0 { -s[edge(n)] } else { s[n] });
    }
}

#[test]
fn a_window_of_one_element_works_in_place() {
    let mut a = [[1, 2], [3, 200]];
    doubled(&mut a).unwrap();
    assert_eq!(a, [[2, 4], [6, 255]]);
    alternated(&mut a[0]).unwrap();
    assert_eq!(a[0], [0, 8]);
    cancelled(&mut a).unwrap();
    assert_eq!(a, [[7; 2]; 2]);
}

ndkernel! {
    #[explain]
    #[scratch(256)]
    fn zoomed(a: &[u8; H, W], step: u8, out: &mut [u8; R, C]) where H >= 1, W >= 1 {
        let top[y in 0..H, x in 0..W] = max(|i in -1..=1, j in -1..=1| a[edge(y + i), edge(x + j)]);
        out[y, x] = pad(top[y * step >> 4, x * step >> 4], 7);
    }
}

ndkernel! {
    fn faded(a: &[u8; H, W], top: u32, out: &mut [u8; 3, W]) {
        let top3[y in 0..H, x in 0..W] = max(|j in -1..=1| a[y, edge(x + j)] * a[y, x] / 255);
        out[y, x] = min(top3[top + y, x], top3[top + y + 1, x]) >> y;
    }

    fn cancelling(a: &[u8; 3], t: u16, out: &mut [u8; 3]) {
        out[x] = a[x] >> (t + x - t);
    }
}

ndkernel! {
    /// For a small radius, `level` is 0 and reads no array.
    fn coarse(a: &[u8; H, W], r: u8, out: &mut [u8; H / 4, W / 2]) where H >= 1, W >= 1 {
        let level[y in 0..H, x in 0..W] = sum(|i in -r..=r, j in -r..=r| a[edge(y + i), edge(x + j)]) >> 18;
        let below[y, x] = max(|i in 1..=1, j in 0..=0| pad(level[y + i, x + j], 0)) as f32;
        let total[y, x] = sum(|i in 0..=0, j in 0..=0| below[y + i, x + j]);
        out[y, x] = sat(round(max(|i in 0..=0, j in 0..=0| total[4 * y + i, 2 * x + j])));
    }
}

#[test]
fn a_stage_that_reads_no_array_is_substituted() {
    for (radius, level) in [(3, 0), (32, 4)] {
        let mut out = [[9; 2]];
        coarse(&[[255; 4]; 4], radius, &mut out).unwrap();
        assert_eq!(out, [[level; 2]]);
    }
}

#[test]
fn a_crop_shifts_by_its_own_row() {
    let mut out = [[0; 2]; 3];
    faded(&[[1, 1], [255, 200], [255, 255], [255, 100], [255, 255]], 1, &mut out).unwrap();
    assert_eq!(out, [[255, 200], [127, 50], [63, 25]]);
    let mut out = [0; 3];
    cancelling(&[255; 3], 60_000, &mut out).unwrap();
    assert_eq!(out, [255, 127, 63]);
}

#[test]
fn a_zoom_past_the_frame_is_padded() {
    assert!(ZOOMED_PLAN.contains("for strip in"), "{ZOOMED_PLAN}");
    let (width, mut out) = (300, [[0; 400]; 9]);
    let a = noise(width);
    for step in [0, 5, 16, 23, 255] {
        zoomed(View::new(&a, [HEIGHT, width]).unwrap(), step, &mut out).unwrap();
        for (y, x) in (0..9).flat_map(|y| (0..400).map(move |x| (y, x))) {
            let [i, j] = [y, x].map(|at| at * usize::from(step) / 16);
            let near = |at: usize, size: usize| at.saturating_sub(1)..size.min(at + 2);
            let window = near(i, HEIGHT).flat_map(|i| &a[i * width..][near(j, width)]);
            let expected = if i < HEIGHT && j < width { *window.max().unwrap() } else { 7 };
            assert_eq!(out[y][x], expected, "step {step}, at {y}, {x}");
        }
    }
}

const HEIGHT: usize = 6;
/// The columns of a line, under the default budget of a host.
const STRIP: usize = 4096;

/// Narrow rows, and those within a window's reach of a whole number of strips.
fn widths(strip: usize) -> impl Iterator<Item = usize> {
    (1..12).chain(strip - 1..strip + 8).chain([2 * strip + 1])
}

fn noise(width: usize) -> Vec<u8> {
    (0..HEIGHT * width).map(|at| ((at * at * 2_654_435) >> 7) as u8).collect()
}

/// `pixel` of each row and column.
fn frame<T>(width: usize, pixel: impl Fn(isize, isize) -> T) -> Vec<T> {
    (0..HEIGHT * width).map(|at| pixel((at / width) as isize, (at % width) as isize)).collect()
}

fn offsets(rows: [isize; 2], columns: [isize; 2]) -> impl Iterator<Item = (isize, isize)> {
    (rows[0]..=rows[1]).flat_map(move |i| (columns[0]..=columns[1]).map(move |j| (i, j)))
}

#[test]
fn a_mirrored_sum_is_taken_through_a_line() {
    assert!(BLUR_PLAN.contains("columns["), "{BLUR_PLAN}");
    let reflect = |at: isize, size: usize| {
        let phase = at.unsigned_abs() % (2 * size - 2).max(1);
        (size - 1) - phase.abs_diff(size - 1)
    };
    let bell = |at: isize| [6, 4, 1][at.unsigned_abs()];
    for w in widths(STRIP) {
        let (a, mut out) = (noise(w), vec![0; HEIGHT * w]);
        blur(View::new(&a, [HEIGHT, w]).unwrap(), ViewMut::new(&mut out, [HEIGHT, w]).unwrap())
            .unwrap();
        let at = |y, x| u16::from(a[reflect(y, HEIGHT) * w + reflect(x, w)]);
        let pixel = |y, x| {
            offsets([-2, 2], [-2, 2])
                .map(|(i, j)| bell(i) * bell(j) * at(y + i, x + j))
                .sum::<u16>()
        };
        assert!(out == frame(w, pixel), "width {w}");
    }
}

#[test]
fn a_padded_maximum_is_taken_through_a_line() {
    assert!(DILATE_PLAN.contains("columns["), "{DILATE_PLAN}");
    for w in widths(STRIP) {
        // Most are below the padding, so that it shows.
        let a = Vec::from_iter(
            noise(w).into_iter().map(|v| u16::from(if v > 250 { v } else { v % 8 })),
        );
        let mut out = vec![0; HEIGHT * w];
        dilate(View::new(&a, [HEIGHT, w]).unwrap(), ViewMut::new(&mut out, [HEIGHT, w]).unwrap())
            .unwrap();
        let at = |y: isize, x: isize| match (0..HEIGHT as isize).contains(&y)
            && (0..w as isize).contains(&x)
        {
            true => a[y as usize * w + x as usize],
            false => 9,
        };
        let pixel = |y, x| offsets([-2, 2], [-1, 3]).map(|(i, j)| at(y + i, x + j)).max().unwrap();
        assert!(out == frame(w, pixel), "width {w}");
    }
}

#[test]
fn a_window_of_a_run_time_size_has_its_lanes_across_the_pixels() {
    assert!(BOX_SUM_PLAN.contains("for strip in"), "{BOX_SUM_PLAN}");
    // The last radius is too large for the version with strips.
    for (r, w) in (0..4).flat_map(|r| widths(256).map(move |w| (r, w))).chain([(32, 70)]) {
        let (a, mut out) = (noise(w), vec![0; HEIGHT * w]);
        box_sum(
            View::new(&a, [HEIGHT, w]).unwrap(),
            r,
            ViewMut::new(&mut out, [HEIGHT, w]).unwrap(),
        )
        .unwrap();
        let edge = |at: isize, size: usize| at.clamp(0, size as isize - 1) as usize;
        let at = |y, x| u32::from(a[edge(y, HEIGHT) * w + edge(x, w)]);
        let reach = [-isize::from(r), r.into()];
        let pixel = |y, x| offsets(reach, reach).map(|(i, j)| at(y + i, x + j)).sum::<u32>();
        assert!(out == frame(w, pixel), "radius {r}, width {w}");
    }
}

ndkernel! {
    #[explain]
    fn folded_sum(a: &[u8; H, W], out: &mut [u16; H, W]) {
        out[y, x] = sum(|i in -2..=2, j in -2..=2| a[edge(y + i), min(abs(x + j), W - 1)]);
    }

    #[explain]
    fn folded_max(a: &[u8; H, W], out: &mut [u8; H, W]) {
        out[y, x] = max(|i in -4..=4, j in -1..=0| a[edge(y + i), abs(x + j) % W] / 3 * 2);
    }
}

/// `abs(x)` is `x` in the frame's own columns, and not in those of a line that lie left of them.
#[test]
fn a_line_keeps_the_arithmetic_that_only_its_margins_need() {
    assert!(FOLDED_SUM_PLAN.contains("columns["), "{FOLDED_SUM_PLAN}");
    assert!(FOLDED_MAX_PLAN.contains("columns["), "{FOLDED_MAX_PLAN}");
    for w in 1..12 {
        let (a, mut sums, mut maxima) = (noise(w), vec![0; HEIGHT * w], vec![0; HEIGHT * w]);
        let view = || View::new(&a, [HEIGHT, w]).unwrap();
        folded_sum(view(), ViewMut::new(&mut sums, [HEIGHT, w]).unwrap()).unwrap();
        folded_max(view(), ViewMut::new(&mut maxima, [HEIGHT, w]).unwrap()).unwrap();
        let row = |y: isize| &a[y.clamp(0, HEIGHT as isize - 1) as usize * w..];
        let sum = |y, x: isize| {
            let term = |(i, j): (isize, isize)| row(y + i)[(x + j).unsigned_abs().min(w - 1)];
            offsets([-2, 2], [-2, 2]).map(term).map(u16::from).sum::<u16>()
        };
        let max = |y, x: isize| {
            let term = |(i, j): (isize, isize)| row(y + i)[(x + j).unsigned_abs() % w] / 3 * 2;
            offsets([-4, 4], [-1, 0]).map(term).max().unwrap()
        };
        assert_eq!((sums, maxima), (frame(w, sum), frame(w, max)), "width {w}");
    }
}

ndkernel! {
    #[explain]
    #[scratch(1024)]
    fn digest(a: &[u8; H, W]) -> u32 {
        let dark[y in 0..H, x in 0..W] = min(|i in -1..=1, j in -1..=1| a[edge(y + i), edge(x + j)]);
        let mut state: u32 = 1;
        for y, x {
            wrap(state = state * 31 + dark[edge(y - 1), edge(x + 1)] + dark[edge(y + 1), edge(x - 1)] * dark[y, x]);
        }
        state
    }
}

#[test]
fn a_nest_in_order_has_rings_at_the_widths_that_fit() {
    let after_test = DIGEST_PLAN.split_once("if W <= ").expect(DIGEST_PLAN).1;
    assert!(after_test.contains("dark["), "{DIGEST_PLAN}");
    let most: usize = after_test.split_whitespace().next().unwrap().parse().unwrap();
    for w in widths(most) {
        let a = noise(w);
        let edge =
            |y: isize, x: isize| (y.clamp(0, HEIGHT as isize - 1), x.clamp(0, w as isize - 1));
        let at = |(y, x): (isize, isize)| u32::from(a[y as usize * w + x as usize]);
        let dark = |(y, x): (isize, isize)| {
            offsets([-1, 1], [-1, 1]).map(|(i, j)| at(edge(y + i, x + j))).min().unwrap()
        };
        let term = |y, x| dark(edge(y - 1, x + 1)) + dark(edge(y + 1, x - 1)) * dark((y, x));
        let mix = |state: u32, term| state.wrapping_mul(31).wrapping_add(term);
        let expected = frame(w, term).into_iter().fold(1, mix);
        assert_eq!(digest(View::new(&a, [HEIGHT, w]).unwrap()).unwrap(), expected, "width {w}");
    }
}

ndkernel! {
    #[explain]
    fn boxes_if_any(a: &[u8; H, W], r: u8, out: &mut [u32; H, W + 1]) where r <= 7 {
        let total[y, x] = sum(|i in 0..=r, j in -r..=r| a[y, edge(x + j)] * i);
        out[y, x] = if W > 0 { total[y, x] } else { 5 };
    }
}

#[test]
fn a_ring_that_nothing_uses_reads_nothing_of_an_empty_frame() {
    assert!(BOXES_IF_ANY_PLAN.contains("sums["), "{BOXES_IF_ANY_PLAN}");
    let mut out = [[0]; 3];
    boxes_if_any(View::new(&[0u8; 0], [3, 0]).unwrap(), 7, &mut out).unwrap();
    assert_eq!(out, [[5]; 3]);
}
