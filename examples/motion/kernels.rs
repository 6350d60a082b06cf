//! The kernels of the motion example, for the host and for the firmware.

use ndkernel::ndkernel;

ndkernel! { <2, RowMajor>
    fn red(p: u16) -> u8 { ((p >> 8) & 0xf8) | (p >> 13) }
    fn green(p: u16) -> u8 { ((p >> 3) & 0xfc) | ((p >> 9) & 3) }
    fn blue(p: u16) -> u8 { ((p << 3) & 0xf8) | ((p >> 2) & 7) }

    /// Packs each pixel into 16 bits, as a sensor delivers it.
    pub fn to_rgb565(src: &[u8; H, W, 3], out: &mut [u16; H, W]) {
        out[y, x] = (src[y, x, 0] >> 3 << 11) | (src[y, x, 1] >> 2 << 5) | (src[y, x, 2] >> 3);
    }

    /// `src` is `Pitched`, so it may be a crop.
    pub fn to_gray(src: &[u16; H, W] as Pitched, out: &mut [u8; H, W]) {
        out[..] = (38 * red(src) + 75 * green(src) + 15 * blue(src)) >> 7;
    }

    const BELL: [u8; 3] = [1, 2, 1];

    /// A 3x3 Gaussian, against the sensor's noise.
    pub fn blur(src: &[u8; H, W], out: &mut [u8; H, W]) {
        let near[y, x] = src[edge(y - 1), edge(x - 1)];
        out[y, x] = (sum(|i, j| BELL[i] * BELL[j] * near[y + i, x + j]) + 8) >> 4;
    }

    /// Marks what moved, blends the frame into the background, and counts the marks: one pass.
    pub fn motion(
        frame: &[u8; H, W], level: u8, background: &mut [u8; H, W], mask: &mut [u8; H, W],
    ) -> u32 {
        mask[y, x] = if abs_diff(frame[y, x], background[y, x]) > level { 255 } else { 0 };
        background[y, x] = (7 * background[y, x] + frame[y, x] + 4) >> 3;
        count(|y, x| mask[y, x] != 0)
    }
}
