//! The kernels of the network. `scale` holds a layer's bias, multiplier and shift for each channel.

ndkernel::ndkernel! { <RowMajor>
    use ndkernel::nn;
    use ndkernel::vision;

    /// The byte that stands for 0 in every tensor. Nothing is below it, so each layer ends in a ReLU.
    const ZERO: i8 = -128;

    fn activated(sum: i32, multiplier: i32, shift: i32) -> i8 {
        nn::requantize(sum, multiplier, shift, ZERO, ZERO, 127)
    }

    fn filtered(src: &[i8; H, W, C], taps: &[i8; 3, 3, C], scale: &[i32; 3, C], stride: u8) -> [i8; H / stride, W / stride, C] {
        activated(nn::depthwise(src, ZERO, taps, scale[0], stride, 1, H / stride, W / stride), scale[1], scale[2])
    }

    fn mixed(src: &[i8; H, W, C], weights: &[i8; F, C], scale: &[i32; 3, F]) -> [i8; H, W, F] {
        activated(nn::pointwise(src, ZERO, weights, scale[0]), scale[1], scale[2])
    }

    /// A frame of any size as the network's input.
    pub fn prepare(frame: &[u16; H, W], out: &mut [i8; OH, OW, 3]) {
        out[..] = vision::rgb565_to_rgb(vision::resize_nearest(frame, OH, OW)) + ZERO;
    }

    pub fn stem(src: &[i8; 2 * H, 2 * W, 3], weights: &[i8; F, 3, 3, 3], scale: &[i32; 3, F], out: &mut [i8; H, W, F]) {
        out[..] = activated(nn::conv(src, ZERO, weights, scale[0], 2, 1, H, W), scale[1], scale[2]);
    }

    pub fn depthwise(src: &[i8; H, W, C], taps: &[i8; 3, 3, C], scale: &[i32; 3, C], out: &mut [i8; H, W, C]) {
        out[..] = filtered(src, taps, scale, 1);
    }

    pub fn pointwise(src: &[i8; H, W, C], weights: &[i8; F, C], scale: &[i32; 3, F], out: &mut [i8; H, W, F]) {
        out[..] = mixed(src, weights, scale);
    }

    /// `depthwise` and then `pointwise`, with no tensor between them. With its channels bounded,
    /// what is the same for every pixel fits on the stack, and is computed once.
    pub fn separable(
        src: &[i8; H, W, C], taps: &[i8; 3, 3, C], tap_scale: &[i32; 3, C],
        weights: &[i8; F, C], scale: &[i32; 3, F], out: &mut [i8; H, W, F],
    ) where C <= 128, F <= 64 {
        out[..] = mixed(filtered(src, taps, tap_scale, 1), weights, scale);
    }

    /// The same, at every other row and column.
    pub fn halving(
        src: &[i8; 2 * H, 2 * W, C], taps: &[i8; 3, 3, C], tap_scale: &[i32; 3, C],
        weights: &[i8; F, C], scale: &[i32; 3, F], out: &mut [i8; H, W, F],
    ) where C <= 128, F <= 64 {
        out[..] = mixed(filtered(src, taps, tap_scale, 2), weights, scale);
    }

    /// The chance of each class, in 256ths above -128.
    pub fn classify(src: &[i8; 8, 8, 64], weights: &[i8; 10, 64], scale: &[i32; 3, 10], scores: &mut [i8; 10]) {
        let mut means: [i8; 1, 1, 64] = 0;
        means[..] = nn::average_pool(src, 8, 8, 8, 1, 1);
        let mut logits: [i8; 10] = 0;
        logits[..] = nn::requantize(nn::fully_connected(means[0, 0], ZERO, weights, scale[0]), scale[1], scale[2], 0, -128, 127);
        // A step of the logits is 1 / 64, which is 2^20 in the units that `softmax` takes.
        scores[..] = nn::softmax(logits, 1 << 30, 21);
    }

    /// Stands in for the sensor.
    pub fn capture(scene: &[u8; H, W, 3], frame: &mut [u16; H, W]) { frame[..] = vision::rgb_to_rgb565(scene); }

    pub fn hash(src: &[i8; H, W, C]) -> u32 {
        let mut hash: u32 = 0;
        for y in 0..H, x in 0..W, c in 0..C {
            hash = wrap(31 * hash + src[y, x, c]);
        }
        hash
    }
}
