//! The kernels of tests/kernels/everyday.rs.

use super::*;

#[inline(never)]
fn update<A: Copy, B: Copy>(a: &[A], out: &mut [B], f: impl Fn(A, B) -> B) -> Done {
    zip(a, out).for_each(|(&a, o)| *o = f(a, *o));
    Ok(())
}

fn mark(is_set: bool) -> u8 {
    if is_set { 255 } else { 0 }
}

fn groups<T, const N: usize>(a: &[T]) -> &[[T; N]] {
    a.as_chunks().0
}

#[inline(never)]
pub fn fade(frame: In, held: Out) -> Done {
    update(frame.0, held.0, |f, h| f.max(h.saturating_sub(3)))
}

#[inline(never)]
pub fn contrast(src: In, gain: u8, offset: i8, out: Out) -> Done {
    map(src.0, out.0, move |v| {
        ((((v as i16 - 128) * gain as i16) >> 4) + 128 + offset as i16).clamp(0, 255) as u8
    })
}

#[inline(never)]
fn over(a: &[u8], b: &[u8], alpha: &[u8], out: &mut [u8]) -> Done {
    for (((&a, &b), &k), o) in zip(zip(zip(a, b), alpha), out) {
        *o = ((a as u16 * k as u16 + b as u16 * (255 - k as u16) + 127) / 255) as u8;
    }
    Ok(())
}

#[inline(never)]
pub fn alpha_over(a: In, b: In, alpha: In, out: Out) -> Done {
    over(a.0, b.0, alpha.0, out.0)
}

#[inline(never)]
pub fn track_median(frame: In, model: Out) -> Done {
    update(frame.0, model.0, |f, m| f.clamp(m.saturating_sub(1), m.saturating_add(1)))
}

#[inline(never)]
pub fn green_screen(rgb: In<u8, 3>, margin: u8, mask: Out) -> Done {
    map(groups(rgb.0), mask.0, move |[r, g, b]| mark(g > r.max(b).saturating_add(margin)))
}

#[inline(never)]
pub fn pack_bits(src: In, level: u8, bits: Out) -> Done {
    map(groups::<_, 8>(src.0), bits.0, move |g| {
        (0..8).fold(0, |s, b| s | ((g[b] > level) as u8) << b)
    })
}

#[inline(never)]
pub fn unpack_raw10(packed: In<u8, 3>, out: Out<u16, 3>) -> Done {
    map(groups::<_, 5>(packed.0), out.0.as_chunks_mut::<4>().0, |g| {
        core::array::from_fn(|k| (g[k] as u16) << 2 | (g[4] as u16 >> (2 * k)) & 3)
    })
}

#[inline(never)]
pub fn to_rgb565(rgb: In<u8, 3>, out: Out<u16>) -> Done {
    map(groups(rgb.0), out.0, |[r, g, b]| {
        (r as u16 >> 3) << 11 | (g as u16 >> 2) << 5 | b as u16 >> 3
    })
}

#[inline(never)]
pub fn enlarge2(View(src, [_, w]): In, out: Out) -> Done {
    out.0
        .chunks_exact_mut(2 * w)
        .enumerate()
        .try_for_each(|(y, o)| map(&src[y / 2 * w..][..w], o.as_chunks_mut().0, |v| [v, v]))
}

#[inline(never)]
pub fn rotate90(View(src, [h, w]): In<u16>, out: Out<u16>) -> Done {
    for (x, o) in out.0.chunks_exact_mut(h).enumerate() {
        zip(o.iter_mut().rev(), src[x..].iter().step_by(w)).for_each(|(o, &v)| *o = v);
    }
    Ok(())
}

#[inline(never)]
pub fn dither(View(src, [_, w]): In, out: Out) -> Done {
    const PATTERN: [[u8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];
    for (y, (r, o)) in zip(src.chunks_exact(w), out.0.chunks_exact_mut(w)).enumerate() {
        let levels = PATTERN[y % 4].map(|p| 16 * p + 8);
        zip(r, o).enumerate().for_each(|(x, (&v, o))| *o = mark(v > levels[x % 4]));
    }
    Ok(())
}

#[inline(never)]
pub fn block_means(View(src, [_, w]): In, out: Out) -> Done {
    for (band, o) in zip(src.chunks_exact(8 * w), out.0.chunks_exact_mut(w / 8)) {
        for (x, o) in o.iter_mut().enumerate() {
            *o = ((0..8)
                .map(|i| band[i * w + 8 * x..][..8].iter().map(|&v| v as u32).sum::<u32>())
                .sum::<u32>()
                / 64) as u8;
        }
    }
    Ok(())
}

#[inline(never)]
pub fn channel_sums(View(rgb, [_, w, _]): In<u8, 3>, out: Out<u64, 1>) -> Done {
    out.0.fill(0);
    for row in rgb.chunks_exact(3 * w) {
        let sums = groups(row)
            .iter()
            .fold([0u32; 3], |s, &[r, g, b]| [s[0] + r as u32, s[1] + g as u32, s[2] + b as u32]);
        zip(&mut *out.0, sums).for_each(|(o, s)| *o += s as u64);
    }
    Ok(())
}

#[inline(never)]
pub fn masked_sum(src: In, mask: In) -> Done<(u64, u32)> {
    let (sum, count) = zip(src.0, mask.0).fold((0u32, 0u32), |(s, n), (&v, &m)| {
        (s + if m != 0 { v as u32 } else { 0 }, n + (m != 0) as u32)
    });
    Ok((sum as u64, count))
}

fn first_peak<T: Copy + Ord>(values: impl Iterator<Item = T>, least: T) -> u32 {
    values
        .enumerate()
        .fold((0, least), |best, (i, v)| if v > best.1 { (i as u32, v) } else { best })
        .0
}

#[inline(never)]
pub fn laser_line(View(src, [_, w]): In, row: Out<u32, 1>) -> Done {
    row.0
        .iter_mut()
        .enumerate()
        .for_each(|(x, o)| *o = first_peak(src[x..].iter().step_by(w).copied(), 0));
    Ok(())
}

#[inline(never)]
pub fn top_class(View(scores, [_, _, c]): In<i8, 3>, best: Out<u32>) -> Done {
    zip(scores.chunks_exact(c), best.0).for_each(|(s, o)| *o = first_peak(s.iter().copied(), -128));
    Ok(())
}

#[inline(never)]
pub fn gaussian5(View(src, [h, w]): In, out: Out) -> Done {
    let fold = |i: usize, n: usize| {
        let i = i.abs_diff(2);
        i.min(2 * n - 2 - i)
    };
    let bell = |a: u16, b: u16, c: u16, d: u16, e: u16| a + e + 4 * (b + d) + 6 * c;
    let mut line = [0u16; 260];
    for (y, o) in out.0.chunks_exact_mut(w).enumerate() {
        let [a, b, c, d, e] = core::array::from_fn(|i| &src[fold(y + i, h) * w..][..w]);
        (0..w).for_each(|x| {
            line[2..][..w][x] = bell(a[x] as _, b[x] as _, c[x] as _, d[x] as _, e[x] as _)
        });
        [0, 1, w + 2, w + 3].into_iter().for_each(|x| line[x] = line[2 + fold(x, w)]);
        zip(line.windows(5), o)
            .for_each(|(v, o)| *o = ((bell(v[0], v[1], v[2], v[3], v[4]) + 128) >> 8) as u8);
    }
    Ok(())
}

#[inline(never)]
pub fn filter2d(View(src, [_, w]): In, View(taps, [k, _]): In<i8>, out: Out) -> Done {
    let mut line = [0i32; 256];
    for (y, o) in out.0.chunks_exact_mut(w - k + 1).enumerate() {
        let line = &mut line[..o.len()];
        line.fill(0);
        for (i, row) in taps.chunks_exact(k).enumerate() {
            row.iter().enumerate().try_for_each(|(j, &t)| {
                update(&src[(y + i) * w + j..], line, move |v, s| s + v as i32 * t as i32)
            })?;
        }
        map(line, o, |s| sat_u8(s >> 6))?;
    }
    Ok(())
}

#[inline(never)]
pub fn local_peaks(View(src, [h, w]): In, level: u8, out: Out) -> Done {
    let mut line = [0u8; 258];
    for (y, o) in out.0.chunks_exact_mut(w).enumerate() {
        let [a, b, c] = [y.saturating_sub(1), y, (y + 1).min(h - 1)].map(|y| &src[y * w..][..w]);
        zip(zip(zip(a, b), c), &mut line[1..]).for_each(|(((&a, &b), &c), l)| *l = a.max(b).max(c));
        zip(zip(line.windows(3), b), o)
            .for_each(|((l, &v), o)| *o = mark((v == l[0].max(l[1]).max(l[2])) & (v > level)));
    }
    Ok(())
}

#[inline(never)]
pub fn focus(View(src, [h, w]): In) -> Done<u64> {
    Ok((1..h - 1)
        .map(|y| {
            let [a, b, c] = [y - 1, y, y + 1].map(|y| &src[y * w..][..w]);
            let laps = zip(zip(&a[1..], b.windows(3)), &c[1..]).map(|((&a, b), &c)| {
                4 * b[1] as i16 - a as i16 - c as i16 - b[0] as i16 - b[2] as i16
            });
            laps.map(|l| (l as i32 * l as i32) as u32).sum::<u32>() as u64
        })
        .sum())
}

#[inline(never)]
fn mixed(a: &[i16], b: &[i16], left: i16, right: i16, out: &mut [i16]) -> Done {
    for ((&a, &b), o) in zip(zip(a, b), out) {
        *o = ((a as i32 * left as i32).saturating_add(b as i32 * right as i32) >> 15)
            .clamp(-32768, 32767) as i16;
    }
    Ok(())
}

#[inline(never)]
pub fn mix(a: In<i16, 1>, b: In<i16, 1>, left: i16, right: i16, out: Out<i16, 1>) -> Done {
    mixed(a.0, b.0, left, right, out.0)
}

#[inline(never)]
pub fn power(z: In<f32>, out: Out<f32, 1>) -> Done {
    map(groups(z.0), out.0, |[re, im]| re * re + im * im)
}

#[inline(never)]
pub fn decibels(p: In<f32, 1>, out: Out<f32, 1>) -> Done {
    map(p.0, out.0, |p| 10.0 * libm::log10f(p + 1e-6))
}

#[inline(never)]
pub fn nearest(codes: In<i8>, query: In<i8, 1>) -> Done<u32> {
    let distance = |code: &[i8]| {
        zip(code, query.0)
            .map(|(&c, &q)| {
                let d = (c as i16 - q as i16) as i32;
                d * d
            })
            .sum::<i32>()
    };
    Ok(first_peak(codes.0.chunks_exact(query.0.len()).map(|code| -distance(code)), i32::MIN))
}
