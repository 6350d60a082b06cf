__for_this_target! {
    /// The int8 layers of TensorFlow Lite, for kernels to call. Each gives the bytes that TensorFlow
    /// Lite for Microcontrollers does.
    ///
    /// A tensor is one image, with its channels last. A layer with weights gives its 32-bit sums, and
    /// `requantize` brings those back to bytes, with one scale or with one for each channel. A layer
    /// with a window takes the size of its output, and pads as TensorFlow Lite does for that size, so
    /// the same call serves `SAME` and `VALID`. Give the weights the `RowMajor` layout, so that the rows
    /// of a window join up.
    ///
    /// ```
    /// ndkernel::ndkernel! { <RowMajor>
    ///     use ndkernel::nn;
    ///
    ///     fn halved_sums(src: &[i8; H, W, C], weights: &[i8; F, 3, 3, C], bias: &[i32; F], out: &mut [i8; H, W, F]) {
    ///         let sums = nn::conv(src, 0, weights, bias, 1, 1, H, W);
    ///         out[..] = nn::requantize(sums, 1 << 30, 0, 0, -128, 127);
    ///     }
    /// }
    ///
    /// let mut out = [[[0i8]; 2]];
    /// halved_sums(&[[[10i8], [30]]], &[[[[1i8]; 3]; 3]], &[2], &mut out)?;
    /// assert_eq!(out, [[[21], [21]]]);
    /// # Ok::<(), ndkernel::Error>(())
    /// ```
    pub mod nn {
        /// The product of two Q31 numbers, with ties going up.
        fn times(a: i32, b: i32) -> i32 { sat((a * b + (1 << 30)) >> 31) }

        /// `value / 2^bits`, with ties going away from zero.
        fn halved(value: i32, bits: u8) -> i32 {
            let half = 1 << bits >> 1;
            sat(if value < 0 { -((half - value) >> bits) } else { (value + half) >> bits })
        }

        /// `value * multiplier * 2^(shift - 31)`, rounded twice as TensorFlow Lite rounds it.
        #[inline]
        pub fn rescale(value: i32, multiplier: i32, shift: i32) -> i32 {
            halved(times(wrap(value << clamp(shift, 0, 31)), multiplier), clamp(-shift, 0, 31))
        }

        /// A sum as a byte: rescaled, moved to the output's zero point, and clamped to the range of
        /// the activation.
        #[inline]
        pub fn requantize(total: i32, multiplier: i32, shift: i32, zero: i8, low: i8, high: i8) -> i8 {
            clamp(rescale(total, multiplier, shift) + zero, low, high)
        }

        /// The sum of `ADD`, to be requantised. Each side has a scale of at most 1.
        #[inline]
        pub fn add(
            a: i8, a_zero: i8, a_multiplier: i32, a_shift: i32, b: i8, b_zero: i8, b_multiplier: i32, b_shift: i32,
        ) -> i32 {
            let first = rescale((a - a_zero) << 20, a_multiplier, min(a_shift, 0));
            sat(first + rescale((b - b_zero) << 20, b_multiplier, min(b_shift, 0)))
        }

        /// Where the window of output `at` starts, on an axis of `length` that has `outputs`.
        fn start(at: u32, length: u32, outputs: u32, taps: u32, stride: u8, dilation: u8) -> i64 {
            at * stride - max(((outputs - 1) * stride + (taps - 1) * dilation + 1 - length) >> 1, 0)
        }

        /// The sums of `CONV_2D`.
        pub fn conv(
            src: &[i8; H, W, C], zero: i8, weights: &[i8; F, M, N, C], bias: &[i32; F],
            stride: u8, dilation: u8, height: u32, width: u32,
        ) -> [i32; height, width, F] {
            let p[y, x, i, j, c] = pad(
                src[start(y, H, height, M, stride, dilation) + i * dilation, start(x, W, width, N, stride, dilation) + j * dilation, c],
                zero,
            );
            let out[y in 0..height, x in 0..width, f in 0..F] =
                wrap::<i32>(bias[f] + sum(|i in 0..M, j in 0..N, c in 0..C| (p[y, x, i, j, c] - zero) * weights[f, i, j, c]));
            out
        }

        /// The sums of `DEPTHWISE_CONV_2D`, with a depth multiplier of 1.
        pub fn depthwise(
            src: &[i8; H, W, C], zero: i8, weights: &[i8; M, N, C], bias: &[i32; C],
            stride: u8, dilation: u8, height: u32, width: u32,
        ) -> [i32; height, width, C] {
            let p[y, x, i, j, c] = pad(
                src[start(y, H, height, M, stride, dilation) + i * dilation, start(x, W, width, N, stride, dilation) + j * dilation, c],
                zero,
            );
            let out[y in 0..height, x in 0..width, c in 0..C] =
                wrap::<i32>(bias[c] + sum(|i in 0..M, j in 0..N| (p[y, x, i, j, c] - zero) * weights[i, j, c]));
            out
        }

        /// The sums of `CONV_2D` with a window of one pixel.
        pub fn pointwise(src: &[i8; H, W, C], zero: i8, weights: &[i8; F, C], bias: &[i32; F]) -> [i32; H, W, F] {
            let out[y in 0..H, x in 0..W, f in 0..F] =
                wrap::<i32>(bias[f] + sum(|c in 0..C| (src[y, x, c] - zero) * weights[f, c]));
            out
        }

        /// The sums of `FULLY_CONNECTED`.
        pub fn fully_connected(src: &[i8; C], zero: i8, weights: &[i8; F, C], bias: &[i32; F]) -> [i32; F] {
            let out[f in 0..F] = wrap::<i32>(bias[f] + sum(|c in 0..C| (src[c] - zero) * weights[f, c]));
            out
        }

        /// `AVERAGE_POOL_2D`, before any activation. What lies outside the image does not count.
        pub fn average_pool(
            src: &[i8; H, W, C], rows: u8, columns: u8, stride: u8, height: u32, width: u32,
        ) -> [i8; height, width, C] {
            let out[y in 0..height, x in 0..width, c in 0..C] = {
                let (top, left) = (start(y, H, height, rows, stride, 1), start(x, W, width, columns, stride, 1));
                let total = sum(|i in 0..rows, j in 0..columns| pad(src[top + i, left + j, c], 0));
                let area = clamp(min(top + rows, H) - max(top, 0), 1, 255) * clamp(min(left + columns, W) - max(left, 0), 1, 255);
                sat::<i8>(div_trunc(total + if total > 0 { area / 2 } else { -(area / 2) }, area))
            };
            out
        }

        /// `MAX_POOL_2D`, before any activation.
        pub fn max_pool(
            src: &[i8; H, W, C], rows: u8, columns: u8, stride: u8, height: u32, width: u32,
        ) -> [i8; height, width, C] {
            // The pixel at an edge is in every window that passes that edge, so repeating it changes nothing.
            let out[y in 0..height, x in 0..width, c in 0..C] = max(|i in 0..rows, j in 0..columns| {
                src[edge(start(y, H, height, rows, stride, 1) + i), edge(start(x, W, width, columns, stride, 1) + j), c]
            });
            out
        }

        /// `exp(-1 / 4)`, `exp(-1 / 2)`, `exp(-1)` and so on, in Q31.
        const POWERS: [i32; 7] = [1_672_461_947, 1_302_514_674, 790_015_084, 290_630_308, 39_332_535, 720_401, 242];

        /// `exp` of a Q26 number that is not above 0, in Q31. A series about -1 / 8 gives it for what
        /// is left after whole quarters, and each bit of their number then brings in a power.
        fn exponential(value: i32) -> i32 {
            let part = (value & ((1 << 24) - 1)) - (1 << 24);
            let x = (part << 5) + (1 << 28);
            let square = times(x, x);
            let tail = times(wrap(halved(times(square, square), 2) + times(square, x)), 715_827_883);
            let series = x + halved(wrap(tail + square), 1);
            let mut result: i32 = wrap(1_895_147_668 + times(1_895_147_668, wrap(series)));
            for bit in 0..7 {
                result = if (part - value) >> (24 + bit) & 1 == 1 { times(result, POWERS[bit]) } else { result };
            }
            if value == 0 { i32::MAX } else { result }
        }

        /// `1 / (1 + fraction)` in Q31, by three of Newton's steps from a straight line.
        fn reciprocal(fraction: i32) -> i32 {
            let half = sat::<i32>((fraction + (1 << 31)) >> 1);
            let mut guess: i32 = wrap(1_515_870_810 + times(half, -1_010_580_540));
            for _step in 0..3 {
                let error = wrap::<i32>((1 << 29) - times(half, guess));
                guess = wrap(guess + sat::<i32>(times(guess, error) << 2));
            }
            sat(guess << 1)
        }

        /// `exp(beta * scale * below)` in Q31, or 0 where it is too small to be computed.
        fn weight(below: i16, multiplier: i32, shift: u8) -> i32 {
            let bits = min(shift, 31);
            if -below <= (31 << 26) >> bits { exponential(times(wrap(below << bits), multiplier)) } else { 0 }
        }

        /// `SOFTMAX`, to a scale of 1 / 256 and a zero point of -128. `multiplier * 2^(shift - 31)` is
        /// `beta * scale * 2^26`.
        pub fn softmax(src: &[i8; N], multiplier: i32, shift: u8) -> [i8; N] {
            let peak = max(src);
            let total = max(sat::<i32>(sum(|n in 0..N| halved(weight(src[n] - peak, multiplier, shift), 12))), 1);
            let top = ilog2(total);
            let inverse = reciprocal(wrap((total << (31 - top)) - (1 << 31)));
            let out[n in 0..N] =
                sat::<i8>(halved(times(inverse, weight(src[n] - peak, multiplier, shift)), top + 4) - 128);
            out
        }
    }
}
