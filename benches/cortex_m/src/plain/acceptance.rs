//! The kernels of tests/kernels/acceptance.rs.

use super::*;

#[inline(never)]
fn map2(a: &[u8], b: &[u8], out: &mut [u8], f: impl Fn(u8, u8) -> u8) -> Done {
    zip(zip(a, b), out).for_each(|((&a, &b), o)| *o = f(a, b));
    Ok(())
}

fn sat_i8(v: i32) -> i8 {
    v.clamp(-128, 127) as i8
}
fn dot(a: &[i8], b: &[i8]) -> i32 {
    zip(a, b).map(|(&a, &b)| a as i32 * b as i32).sum()
}

fn rgb(p: u16) -> [u16; 3] {
    [(p >> 8) & 0xf8 | p >> 13, (p >> 3) & 0xfc | (p >> 9) & 3, (p << 3) & 0xf8 | (p >> 2) & 7]
}

/// Applies `f` to every 3x3 window, with the border repeated.
#[inline(never)]
fn window3(src: &[u8], out: &mut [u8], [h, w]: [usize; 2], f: impl Fn([[u8; 3]; 3]) -> u8) -> Done {
    for (y, o) in out.chunks_exact_mut(w).enumerate() {
        let [a, b, c] = [y.saturating_sub(1), y, (y + 1).min(h - 1)].map(|y| &src[y * w..][..w]);
        for x in [0, w - 1] {
            o[x] = f([a, b, c].map(|r| [r[x.saturating_sub(1)], r[x], r[(x + 1).min(w - 1)]]));
        }
        for (((a, b), c), o) in zip(zip(zip(a.windows(3), b.windows(3)), c.windows(3)), &mut o[1..])
        {
            *o = f([[a[0], a[1], a[2]], [b[0], b[1], b[2]], [c[0], c[1], c[2]]]);
        }
    }
    Ok(())
}

#[inline(never)]
pub fn add_sat(a: In, b: In, out: Out) -> Done {
    map2(a.0, b.0, out.0, u8::saturating_add)
}

#[inline(never)]
pub fn frame_diff(a: In, b: In, out: Out) -> Done {
    map2(a.0, b.0, out.0, u8::abs_diff)
}

#[inline(never)]
pub fn threshold(src: In, level: u8, out: Out) -> Done {
    map(src.0, out.0, move |v| if v > level { 255 } else { 0 })
}

#[inline(never)]
pub fn normalize(src: In, scale: f32, offset: f32, out: Out<f32>) -> Done {
    map(src.0, out.0, move |v| v as f32 * scale + offset)
}

#[inline(never)]
pub fn total(src: In) -> Done<u32> {
    Ok(src.0.iter().map(|&v| v as u32).sum())
}

#[inline(never)]
pub fn dot_i8(a: In<i8, 1>, b: In<i8, 1>) -> Done<i32> {
    Ok(dot(a.0, b.0))
}

#[inline(never)]
pub fn dot_f32(a: In<f32, 1>, b: In<f32, 1>) -> Done<f32> {
    Ok(zip(a.0, b.0).map(|(a, b)| a * b).sum())
}

#[inline(never)]
pub fn quantize(src: In<f32>, scale: f32, out: Out<i8>) -> Done {
    const ROUNDER: f32 = 12582912.0; // adding 1.5 * 2^23 rounds to even; `round` is not in core
    map(src.0, out.0, move |v| (v * scale + ROUNDER - ROUNDER) as i8)
}

#[inline(never)]
pub fn rgb565_to_gray(src: In<u16>, out: Out) -> Done {
    map(src.0, out.0, |p| {
        let [r, g, b] = rgb(p);
        ((38 * r + 75 * g + 15 * b) >> 7) as u8
    })
}

#[inline(never)]
pub fn model_input(src: In<u16>, out: Out<i8, 3>) -> Done {
    map(src.0, out.0.as_chunks_mut().0, |p| rgb(p).map(|v| (v ^ 128) as i8))
}

#[inline(never)]
pub fn motion(frame: In, level: u8, background: Out, mask: Out) -> Done<u32> {
    let mut changed = 0;
    for ((&f, b), m) in zip(zip(frame.0, background.0), mask.0) {
        let moved = f.abs_diff(*b) > level;
        *m = if moved { 255 } else { 0 };
        *b = ((7 * *b as u16 + f as u16 + 4) >> 3) as u8;
        changed += moved as u32;
    }
    Ok(changed)
}

#[inline(never)]
pub fn row_sums(src: In<f32>, out: Out<f32, 1>) -> Done {
    zip(src.0.chunks_exact(src.1[1]), out.0).for_each(|(row, o)| *o = row.iter().sum());
    Ok(())
}

#[inline(never)]
pub fn column_sums(src: In<f32>, out: Out<f32, 1>) -> Done {
    out.0.fill(0.0);
    src.0.chunks_exact(src.1[1]).for_each(|row| zip(row, &mut *out.0).for_each(|(v, o)| *o += v));
    Ok(())
}

#[inline(never)]
pub fn transpose(View(src, [h, w]): In, out: Out) -> Done {
    for (x, o) in out.0.chunks_exact_mut(h).enumerate() {
        zip(src.chunks_exact(w), o).for_each(|(row, o)| *o = row[x]);
    }
    Ok(())
}

#[inline(never)]
pub fn decimate(src: In, out: Out) -> Done {
    for (row, o) in zip(src.0.chunks_exact(src.1[1]).step_by(2), out.0.chunks_exact_mut(out.1[1])) {
        o.iter_mut().enumerate().for_each(|(x, o)| *o = row[2 * x]);
    }
    Ok(())
}

#[inline(never)]
pub fn gaussian3(src: In, out: Out) -> Done {
    let bell = |r: [u8; 3]| r[0] as u16 + 2 * r[1] as u16 + r[2] as u16;
    window3(src.0, out.0, src.1, |[a, b, c]| ((bell(a) + 2 * bell(b) + bell(c) + 8) >> 4) as u8)
}

#[inline(never)]
pub fn erode3(src: In, out: Out) -> Done {
    let least = |r: [u8; 3]| r[0].min(r[1]).min(r[2]);
    window3(src.0, out.0, src.1, |[a, b, c]| least([least(a), least(b), least(c)]))
}

#[inline(never)]
pub fn sobel(View(src, [_, w]): In, out: Out) -> Done {
    let bell = |a: u8, b: u8, c: u8| a as i16 + 2 * b as i16 + c as i16;
    for (y, o) in out.0.chunks_exact_mut(w - 2).enumerate() {
        let row = |i: usize| src[(y + i) * w..][..w].windows(3);
        for (((a, b), c), o) in zip(zip(zip(row(0), row(1)), row(2)), o) {
            let gx = bell(a[2], b[2], c[2]) - bell(a[0], b[0], c[0]);
            let gy = bell(c[0], c[1], c[2]) - bell(a[0], a[1], a[2]);
            *o = (gx.abs() + gy.abs()).min(255) as u8;
        }
    }
    Ok(())
}

#[inline(never)]
pub fn pool2(View(src, [_, w]): In, out: Out) -> Done {
    for (rows, o) in zip(src.chunks_exact(2 * w), out.0.chunks_exact_mut(w / 2)) {
        for ((a, b), o) in zip(zip(rows[..w].as_chunks::<2>().0, rows[w..].as_chunks::<2>().0), o) {
            *o = ((a[0] as u16 + a[1] as u16 + b[0] as u16 + b[1] as u16 + 2) >> 2) as u8;
        }
    }
    Ok(())
}

#[inline(never)]
pub fn extremes(src: In<f32>) -> Done<(f32, f32)> {
    Ok(src.0.iter().fold((f32::INFINITY, f32::NEG_INFINITY), |(lo, hi), &v| (lo.min(v), hi.max(v))))
}

#[inline(never)]
pub fn best_class(scores: In<i8>, class: Out<u8, 1>, score: Out<i8, 1>) -> Done {
    for (row, (class, score)) in zip(scores.0.chunks_exact(scores.1[1]), zip(class.0, score.0)) {
        let (at, top) = row
            .iter()
            .enumerate()
            .fold((0, i8::MIN), |best, (c, &v)| if v > best.1 { (c, v) } else { best });
        (*class, *score) = (at as u8, top);
    }
    Ok(())
}

#[inline(never)]
pub fn matmul(a: In<f32>, View(b, [k, n]): In<f32>, out: Out<f32>) -> Done {
    out.0.fill(0.0);
    for (row, o) in zip(a.0.chunks_exact(k), out.0.chunks_exact_mut(n)) {
        zip(row, b.chunks_exact(n))
            .for_each(|(&a, b)| zip(b, &mut *o).for_each(|(b, o)| *o += a * b));
    }
    Ok(())
}

#[inline(never)]
pub fn dense_i8(weights: In<i8>, input: In<i8, 1>, out: Out<i8, 1>) -> Done {
    zip(weights.0.chunks_exact(input.0.len()), out.0)
        .for_each(|(row, o)| *o = sat_i8(dot(row, input.0) >> 7));
    Ok(())
}

#[inline(never)]
pub fn fir(signal: In<i16, 1>, taps: In<i16, 1>, out: Out<i16, 1>) -> Done {
    for (window, o) in zip(signal.0.windows(taps.0.len()), out.0) {
        let sum: i64 = zip(window, taps.0).map(|(&x, &t)| x as i64 * t as i64).sum();
        *o = (sum >> 15).clamp(-32768, 32767) as i16;
    }
    Ok(())
}

#[inline(never)]
pub fn lookup(src: In, table: In<u8, 1>, out: Out) -> Done {
    let table: &[u8; 256] = table.0.try_into().unwrap();
    map(src.0, out.0, move |v| table[v as usize])
}

#[inline(never)]
pub fn histogram(src: In, bins: Out<u32, 1>) -> Done {
    let bins = &mut bins.0[..256];
    bins.fill(0);
    src.0.iter().for_each(|&v| bins[v as usize] += 1);
    Ok(())
}

#[inline(never)]
pub fn integral(View(src, [_, w]): In, out: Out<u32>) -> Done {
    let mut above: Option<&[u32]> = None;
    for (row, o) in zip(src.chunks_exact(w), out.0.chunks_exact_mut(w)) {
        let mut run = 0;
        match above {
            None => zip(row, &mut *o).for_each(|(&v, o)| {
                run += v as u32;
                *o = run
            }),
            Some(up) => zip(zip(row, up), &mut *o).for_each(|((&v, up), o)| {
                run += v as u32;
                *o = run + up
            }),
        }
        above = Some(o);
    }
    Ok(())
}

#[inline(never)]
pub fn standardize(
    src: In<u8, 3>,
    centre: In<f32, 1>,
    scale: In<f32, 1>,
    out: Out<f32, 3>,
) -> Done {
    let (centre, scale): ([f32; 3], [f32; 3]) =
        (centre.0.try_into().unwrap(), scale.0.try_into().unwrap());
    map(src.0.as_chunks::<3>().0, out.0.as_chunks_mut().0, move |p| {
        [0, 1, 2].map(|c| (p[c] as f32 - centre[c]) * scale[c])
    })
}

#[inline(never)]
pub fn to_planar(View(src, [h, w, _]): In<u8, 3>, out: Out<u8, 3>) -> Done {
    let (r, rest) = out.0.split_at_mut(h * w);
    let (g, b) = rest.split_at_mut(h * w);
    zip(src.as_chunks::<3>().0, zip(r, zip(g, b))).for_each(|(p, (r, (g, b)))| [*r, *g, *b] = *p);
    Ok(())
}

#[inline(never)]
pub fn color_matrix(src: In<u8, 3>, m: In<i16>, out: Out<u8, 3>) -> Done {
    let m: [[i16; 3]; 3] = m.0.as_chunks().0.try_into().unwrap();
    let mix = |m: [i16; 3], p: [u8; 3]| {
        sat_u8((zip(m, p).map(|(m, p)| m as i32 * p as i32).sum::<i32>() + 128) >> 8)
    };
    map(src.0.as_chunks::<3>().0, out.0.as_chunks_mut().0, move |p| {
        [mix(m[0], p), mix(m[1], p), mix(m[2], p)]
    })
}

#[inline(never)]
pub fn yuv422_to_rgb(View(src, [_, w, _]): In<u8, 3>, out: Out<u8, 3>) -> Done {
    let pixel = |y: u8, cb: u8, cr: u8| {
        let (y, cb, cr) = (y as i32, cb as i32 - 128, cr as i32 - 128);
        [
            sat_u8(y + ((179 * cr) >> 7)),
            sat_u8(y - ((44 * cb + 91 * cr) >> 7)),
            sat_u8(y + ((227 * cb) >> 7)),
        ]
    };
    for (row, o) in zip(src.chunks_exact(2 * w), out.0.as_chunks_mut().0.chunks_exact_mut(w)) {
        let (pairs, last) = row.as_chunks::<4>();
        zip(pairs, o.as_chunks_mut().0)
            .for_each(|(&[y0, cb, y1, cr], o)| *o = [pixel(y0, cb, cr), pixel(y1, cb, cr)]);
        if let &[y, c] = last {
            o[w - 1] = pixel(y, c, c)
        }
    }
    Ok(())
}

#[inline(never)]
pub fn debayer(View(raw, [h, w]): In, out: Out<u8, 3>) -> Done {
    let around = |i: usize, n: usize| [i.abs_diff(1), i, if i + 1 < n { i + 1 } else { n - 2 }];
    for (y, o) in out.0.as_chunks_mut().0.chunks_exact_mut(w).enumerate() {
        let [a, b, c] = around(y, h).map(|y| &raw[y * w..][..w]);
        let pixel = |[l, x, r]: [usize; 3]| {
            let (row, column) = (b[l] as u16 + b[r] as u16, a[x] as u16 + c[x] as u16);
            let corners = ((a[l] as u16 + a[r] as u16 + c[l] as u16 + c[r] as u16) >> 2) as u8;
            let (cross, row, column) =
                (((row + column) >> 2) as u8, (row >> 1) as u8, (column >> 1) as u8);
            match (y % 2, x % 2) {
                (0, 0) => [b[x], cross, corners],
                (0, _) => [row, b[x], column],
                (_, 0) => [column, b[x], row],
                _ => [corners, cross, b[x]],
            }
        };
        (o[0], o[w - 1]) = (pixel(around(0, w)), pixel(around(w - 1, w)));
        (1..w - 1).for_each(|x| o[x] = pixel([x - 1, x, x + 1]));
    }
    Ok(())
}

#[inline(never)]
pub fn thermal(t: In<u16>, out: Out) -> Done {
    let (lo, hi) = t.0.iter().fold((u16::MAX, 0), |(lo, hi), &v| (lo.min(v), hi.max(v)));
    let span = (hi - lo).max(1) as u32;
    map(t.0, out.0, move |v| ((v - lo) as u32 * 255 / span) as u8)
}

#[inline(never)]
pub fn equalize(src: In, bins: Out<u32, 1>, out: Out) -> Done {
    let (bins, mut run) = (&mut bins.0[..256], 0);
    bins.fill(0);
    src.0.iter().for_each(|&v| bins[v as usize] += 1);
    bins.iter_mut().for_each(|b| {
        run += *b;
        *b = run * 255 / src.0.len() as u32
    });
    let bins: &[u32; 256] = (&*bins).try_into().unwrap();
    map(src.0, out.0, move |v| bins[v as usize] as u8)
}

#[inline(never)]
pub fn resize(View(src, [h, w]): In, ViewMut(out, [oh, ow]): Out) -> Done {
    let (step_y, step_x) = ((h << 16) / oh, (w << 16) / ow);
    for (y, o) in out.chunks_exact_mut(ow).enumerate() {
        let (y0, fy) = ((y * step_y) >> 16, ((y * step_y) >> 8) & 255);
        let (a, b) = (&src[y0 * w..][..w], &src[(y0 + 1).min(h - 1) * w..][..w]);
        for (x, o) in o.iter_mut().enumerate() {
            let (x0, fx) = ((x * step_x) >> 16, ((x * step_x) >> 8) & 255);
            let blend =
                |r: &[u8]| (256 - fx) * r[x0] as usize + fx * r[(x0 + 1).min(w - 1)] as usize;
            *o = (((256 - fy) * blend(a) + fy * blend(b) + 32768) >> 16) as u8;
        }
    }
    Ok(())
}

#[inline(never)]
pub fn remap(View(src, [h, w]): In, points: In<i16, 3>, out: Out) -> Done {
    map(points.0.as_chunks().0, out.0, move |[y, x]| {
        if (y as usize) < h && (x as usize) < w { src[y as usize * w + x as usize] } else { 0 }
    })
}

#[inline(never)]
pub fn moments(src: In, level: u8) -> Done<(u32, u64, u64, u64)> {
    let mut m = (0, 0, 0, 0);
    for (row, y) in zip(src.0.chunks_exact(src.1[1]), 0u64..) {
        let (n, xs) = zip(row, 0u32..)
            .fold((0, 0), |(n, xs), (&v, x)| if v > level { (n + 1, xs + x) } else { (n, xs) });
        m = (m.0 + n, m.1 + xs as u64, m.2 + y * n as u64, m.3 + y * xs as u64);
    }
    Ok(m)
}

#[inline(never)]
pub fn disparity(View(left, [_, w]): In, right: In, out: Out) -> Done {
    for (y, o) in out.0.chunks_exact_mut(w - 18).enumerate() {
        for (x, o) in o.iter_mut().enumerate() {
            let a: [[u8; 4]; 4] =
                core::array::from_fn(|i| *left[(y + i) * w + x..].first_chunk().unwrap());
            let b: [&[u8; 19]; 4] =
                core::array::from_fn(|i| right.0[(y + i) * w + x..].first_chunk().unwrap());
            let cost = |d: usize| {
                zip(&a, b)
                    .map(|(a, b)| {
                        zip(a, &b[d..d + 4]).map(|(a, &b)| a.abs_diff(b) as u32).sum::<u32>()
                    })
                    .sum::<u32>()
            };
            *o = (0..16).min_by_key(|&d| cost(d)).unwrap() as u8;
        }
    }
    Ok(())
}

#[inline(never)]
pub fn conv2d(
    View(src, [_, w, c]): In<i8, 3>,
    weights: In<i8, 4>,
    bias: In<i32, 1>,
    shift: u8,
    out: Out<i8, 3>,
) -> Done {
    for (at, o) in out.0.chunks_exact_mut(bias.0.len()).enumerate() {
        let (y, x) = (at / (w - 2), at % (w - 2));
        for ((filter, bias), o) in zip(zip(weights.0.chunks_exact(9 * c), bias.0), o) {
            let sum: i32 = (0..3)
                .map(|i| dot(&src[((y + i) * w + x) * c..][..3 * c], &filter[3 * c * i..][..3 * c]))
                .sum();
            *o = sat_i8((bias + sum) >> shift);
        }
    }
    Ok(())
}

#[inline(never)]
pub fn softmax(View(logits, [_, c]): In<f32>, out: Out<f32>) -> Done {
    for (row, o) in zip(logits.chunks_exact(c), out.0.chunks_exact_mut(c)) {
        let top = row.iter().copied().fold(f32::NEG_INFINITY, f32::max);
        map(row, o, move |v| libm::expf(v - top))?;
        let norm: f32 = o.iter().sum();
        o.iter_mut().for_each(|v| *v /= norm);
    }
    Ok(())
}

#[inline(never)]
pub fn detections(score: In<i8, 1>, level: i8, keep: Out<u16, 1>) -> Done<u32> {
    let mut found = 0;
    for (n, _) in score.0.iter().enumerate().filter(|&(_, &s)| s > level) {
        if let Some(slot) = keep.0.get_mut(found) {
            *slot = n as u16
        }
        found += 1;
    }
    Ok(found as u32)
}

#[inline(never)]
pub fn biquad(signal: In<f32, 1>, c: In<f32, 1>, state: Out<f32, 1>, out: Out<f32, 1>) -> Done {
    let (c, mut s): ([f32; 5], _) = (c.0.try_into().unwrap(), [state.0[0], state.0[1]]);
    for (&x, y) in zip(signal.0, out.0) {
        *y = c[0] * x + s[0];
        s = [c[1] * x - c[3] * *y + s[1], c[2] * x - c[4] * *y];
    }
    state.0.copy_from_slice(&s);
    Ok(())
}

#[inline(never)]
pub fn events(list: In<u16>, gain: u8, ViewMut(img, [h, w]): Out) -> Done {
    for &[y, x, on] in
        list.0.as_chunks().0.iter().filter(|&&[y, x, _]| (y as usize) < h && (x as usize) < w)
    {
        let p = &mut img[y as usize * w + x as usize];
        *p = if on != 0 { p.saturating_add(gain) } else { p.saturating_sub(gain) };
    }
    Ok(())
}
