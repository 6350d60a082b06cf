//! A kernel round each function of `ndkernel::nn`. nn.py has TensorFlow Lite's answers.

ndkernel::ndkernel! { <RowMajor>
    use ndkernel::nn;

    /// One kernel for every convolution: its window, stride and dilation are run-time values.
    pub fn any_conv(
        src: &[i8; H, W, C], weights: &[i8; F, M, N, C], bias: &[i32; F], multiplier: &[i32; F], shift: &[i32; F],
        src_zero: i8, out_zero: i8, low: i8, high: i8, stride: u8, dilation: u8, out: &mut [i8; OH, OW, F],
    ) {
        let sums = nn::conv(src, src_zero, weights, bias, stride, dilation, OH, OW);
        out[..] = nn::requantize(sums, multiplier, shift, out_zero, low, high);
    }

    pub fn any_depthwise(
        src: &[i8; H, W, C], weights: &[i8; M, N, C], bias: &[i32; C], multiplier: &[i32; C], shift: &[i32; C],
        src_zero: i8, out_zero: i8, low: i8, high: i8, stride: u8, dilation: u8, out: &mut [i8; OH, OW, C],
    ) {
        let sums = nn::depthwise(src, src_zero, weights, bias, stride, dilation, OH, OW);
        out[..] = nn::requantize(sums, multiplier, shift, out_zero, low, high);
    }

    pub fn mixed_channels(
        src: &[i8; H, W, C], weights: &[i8; F, C], bias: &[i32; F], multiplier: &[i32; F], shift: &[i32; F],
        src_zero: i8, out_zero: i8, low: i8, high: i8, out: &mut [i8; H, W, F],
    ) {
        out[..] = nn::requantize(nn::pointwise(src, src_zero, weights, bias), multiplier, shift, out_zero, low, high);
    }

    pub fn dense(
        src: &[i8; C], weights: &[i8; F, C], bias: &[i32; F], multiplier: &[i32; F], shift: &[i32; F],
        src_zero: i8, out_zero: i8, low: i8, high: i8, out: &mut [i8; F],
    ) {
        out[..] = nn::requantize(nn::fully_connected(src, src_zero, weights, bias), multiplier, shift, out_zero, low, high);
    }

    pub fn added(
        a: &[i8; H, W, C], a_zero: i8, a_multiplier: i32, a_shift: i32,
        b: &[i8; H, W, C], b_zero: i8, b_multiplier: i32, b_shift: i32,
        multiplier: i32, shift: i32, out_zero: i8, low: i8, high: i8, out: &mut [i8; H, W, C],
    ) {
        let sums = nn::add(a, a_zero, a_multiplier, a_shift, b, b_zero, b_multiplier, b_shift);
        out[..] = nn::requantize(sums, multiplier, shift, out_zero, low, high);
    }

    pub fn pooled(
        src: &[i8; H, W, C], rows: u8, columns: u8, stride: u8,
        averages: &mut [i8; OH, OW, C], peaks: &mut [i8; OH, OW, C],
    ) {
        averages[..] = nn::average_pool(src, rows, columns, stride, OH, OW);
        peaks[..] = nn::max_pool(src, rows, columns, stride, OH, OW);
    }

    pub fn scores(src: &[i8; B, N], multiplier: i32, shift: u8, out: &mut [i8; B, N]) {
        for b in 0..B {
            out[b] = nn::softmax(src[b], multiplier, shift);
        }
    }
}
