//! The int8 layers of TensorFlow Lite, spelled as they first come to mind. layers.py has its answers.

ndkernel::ndkernel! { <RowMajor>
    /// `value * multiplier * 2^(shift - 31)`, rounded twice: ties go up, and then away from zero.
    fn rescale(value: i32, multiplier: i32, shift: i32) -> i32 {
        let (left, right) = (clamp(shift, 0, 31), clamp(-shift, 0, 31));
        let high = sat::<i32>((wrap::<i32>(value << left) * multiplier + (1 << 30)) >> 31);
        let mask = (1 << right) - 1;
        let threshold = (mask >> 1) + if high < 0 { 1 } else { 0 };
        sat((high >> right) + if high & mask > threshold { 1 } else { 0 })
    }

    fn activate(total: i32, multiplier: i32, shift: i32, zero: i8, low: i8, high: i8) -> i8 {
        clamp(rescale(total, multiplier, shift) + zero, low, high)
    }

    /// 3x3, stride 2, SAME: an axis of even length is padded only at its end.
    pub fn first_conv(
        src: &[i8; H, W, C], weights: &[i8; F, 3, 3, C], bias: &[i32; F], multiplier: &[i32; F], shift: &[i32; F],
        src_zero: i8, out_zero: i8, low: i8, high: i8, out: &mut [i8; (H + 1) / 2, (W + 1) / 2, F],
    ) where C <= 4096 {
        let p[y, x, c] = pad(src[y - H % 2, x - W % 2, c], src_zero) - src_zero;
        let total[y, x, f] = bias[f] + sum(|i, j, c| p[2 * y + i, 2 * x + j, c] * weights[f, i, j, c]);
        out[y, x, f] = activate(wrap(total[y, x, f]), multiplier[f], shift[f], out_zero, low, high);
    }

    /// Stride 1, SAME.
    pub fn conv3x3(
        src: &[i8; H, W, C], weights: &[i8; F, 3, 3, C], bias: &[i32; F], multiplier: &[i32; F], shift: &[i32; F],
        src_zero: i8, out_zero: i8, low: i8, high: i8, out: &mut [i8; H, W, F],
    ) where C <= 4096 {
        let p[y, x, c] = pad(src[y - 1, x - 1, c], src_zero) - src_zero;
        let total[y, x, f] = bias[f] + sum(|i, j, c| p[y + i, x + j, c] * weights[f, i, j, c]);
        out[y, x, f] = activate(wrap(total[y, x, f]), multiplier[f], shift[f], out_zero, low, high);
    }

    pub fn pointwise(
        src: &[i8; H, W, C], weights: &[i8; F, C], bias: &[i32; F], multiplier: &[i32; F], shift: &[i32; F],
        src_zero: i8, out_zero: i8, low: i8, high: i8, out: &mut [i8; H, W, F],
    ) where C <= 4096 {
        let total[y, x, f] = bias[f] + sum(|c| (src[y, x, c] - src_zero) * weights[f, c]);
        out[y, x, f] = activate(wrap(total[y, x, f]), multiplier[f], shift[f], out_zero, low, high);
    }

    /// 3x3, stride 1, SAME.
    pub fn depthwise(
        src: &[i8; H, W, C], weights: &[i8; 3, 3, C], bias: &[i32; C], multiplier: &[i32; C], shift: &[i32; C],
        src_zero: i8, out_zero: i8, low: i8, high: i8, out: &mut [i8; H, W, C],
    ) {
        let p[y, x, c] = pad(src[y - 1, x - 1, c], src_zero) - src_zero;
        let total[y, x, c] = bias[c] + sum(|i, j| p[y + i, x + j, c] * weights[i, j, c]);
        out[y, x, c] = activate(wrap(total[y, x, c]), multiplier[c], shift[c], out_zero, low, high);
    }

    /// 3x3, stride 2, SAME.
    pub fn depthwise_s2(
        src: &[i8; H, W, C], weights: &[i8; 3, 3, C], bias: &[i32; C], multiplier: &[i32; C], shift: &[i32; C],
        src_zero: i8, out_zero: i8, low: i8, high: i8, out: &mut [i8; (H + 1) / 2, (W + 1) / 2, C],
    ) {
        let p[y, x, c] = pad(src[y - H % 2, x - W % 2, c], src_zero) - src_zero;
        let total[y, x, c] = bias[c] + sum(|i, j| p[2 * y + i, 2 * x + j, c] * weights[i, j, c]);
        out[y, x, c] = activate(wrap(total[y, x, c]), multiplier[c], shift[c], out_zero, low, high);
    }

    pub fn fully_connected(
        src: &[i8; C], weights: &[i8; F, C], bias: &[i32; F], multiplier: &[i32; F], shift: &[i32; F],
        src_zero: i8, out_zero: i8, low: i8, high: i8, out: &mut [i8; F],
    ) where C <= 65_536 {
        let total[f] = bias[f] + sum(|c| (src[c] - src_zero) * weights[f, c]);
        out[f] = activate(wrap(total[f]), multiplier[f], shift[f], out_zero, low, high);
    }

    pub fn residual_add(
        a: &[i8; H, W, C], a_zero: i8, a_multiplier: i32, a_shift: i32,
        b: &[i8; H, W, C], b_zero: i8, b_multiplier: i32, b_shift: i32,
        multiplier: i32, shift: i32, out_zero: i8, low: i8, high: i8, out: &mut [i8; H, W, C],
    ) where a_shift <= 0, b_shift <= 0, shift <= 0 {
        let total = rescale((a - a_zero) << 20, a_multiplier, a_shift)
            + rescale((b - b_zero) << 20, b_multiplier, b_shift);
        out[..] = activate(wrap(total), multiplier, shift, out_zero, low, high);
    }

    /// Over the whole image. Ties round away from zero.
    pub fn average_pool(src: &[i8; H, W, C], low: i8, high: i8, out: &mut [i8; C])
    where H >= 1, W >= 1, H * W <= 65_536 {
        let total[c] = sum(|y, x| src[y, x, c]);
        let half = H * W / 2;
        out[c] = clamp(div_trunc(total[c] + if total[c] > 0 { half } else { -half }, H * W), low, high);
    }

    /// 2x2, stride 2, VALID.
    pub fn max_pool(src: &[i8; H, W, C], low: i8, high: i8, out: &mut [i8; H / 2, W / 2, C]) {
        out[y, x, c] = clamp(max(|i in 0..2, j in 0..2| src[2 * y + i, 2 * x + j, c]), low, high);
    }
}
