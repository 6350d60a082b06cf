__for_this_target! {
    /// Colour conversions, resizing and filters, for kernels to call.
    ///
    /// They are written in the kernel language, so they fuse with the caller's own stages and need
    /// no frame of scratch. Each names the OpenCV function whose values it gives. A radius that is
    /// a literal gives the fastest code.
    ///
    /// ```
    /// ndkernel::ndkernel! {
    ///     use ndkernel::vision;
    ///
    ///     fn bright_areas(frame: &[u16; H, W], mask: &mut [u8; H, W]) {
    ///         let is_bright = vision::rgb565_to_gray(frame) > 128;
    ///         mask[..] = vision::open(is_bright as u8, 1);
    ///     }
    /// }
    ///
    /// let mut mask = [[9u8; 6]];
    /// bright_areas(&[[0xffffu16, 0xffff, 0, 0xffff, 0, 0]], &mut mask)?;
    /// assert_eq!(mask, [[1, 1, 0, 0, 0, 0]]);
    /// # Ok::<(), ndkernel::Error>(())
    /// ```
    pub mod vision {
        /// The red of an RGB565 pixel, from 0 to 248. As in OpenCV, the low bits are 0.
        #[inline]
        pub fn red(pixel: u16) -> u8 { pixel >> 11 << 3 }

        /// The green of an RGB565 pixel, from 0 to 252.
        #[inline]
        pub fn green(pixel: u16) -> u8 { (pixel >> 5 & 63) << 2 }

        /// The blue of an RGB565 pixel, from 0 to 248.
        #[inline]
        pub fn blue(pixel: u16) -> u8 { (pixel & 31) << 3 }

        /// An RGB565 pixel, with red in the high bits. It drops the low bits of each channel.
        #[inline]
        pub fn rgb565(r: u8, g: u8, b: u8) -> u16 { (r >> 3) << 11 | (g >> 2) << 5 | b >> 3 }

        /// BT.601 luma over the full range, with OpenCV's 15-bit weights.
        #[inline]
        pub fn gray(r: u8, g: u8, b: u8) -> u8 { (9798 * r + 19_235 * g + 3735 * b + 16_384) >> 15 }

        /// `COLOR_BGR5652RGB`
        pub fn rgb565_to_rgb(src: &[u16; H, W]) -> [u8; H, W, 3] {
            [red(src), green(src), blue(src)].transpose(1, 2, 0)
        }

        /// `COLOR_RGB2BGR565`
        pub fn rgb_to_rgb565(src: &[u8; H, W, 3]) -> [u16; H, W] {
            rgb565(src[..., 0], src[..., 1], src[..., 2])
        }

        /// `COLOR_BGR5652GRAY`
        pub fn rgb565_to_gray(src: &[u16; H, W]) -> [u8; H, W] { gray(red(src), green(src), blue(src)) }

        /// `COLOR_RGB2GRAY`
        pub fn rgb_to_gray(src: &[u8; H, W, 3]) -> [u8; H, W] { gray(src[..., 0], src[..., 1], src[..., 2]) }

        /// `COLOR_YUV2GRAY_YUYV`: the Y of each pixel, as it is.
        pub fn yuv422_to_gray(src: &[u8; H, W, 2]) -> [u8; H, W] { src[..., 0] }

        /// `COLOR_YUV2RGB_YUYV`: bytes in the order Y, U, Y, V, in BT.601's range of 16 to 235. The
        /// width must be even.
        pub fn yuv422_to_rgb(src: &[u8; H, 2 * P, 2]) -> [u8; H, 2 * P, 3] {
            let luma[y in 0..H, x in 0..2 * P] = 1_220_542 * max(src[y, x, 0] - 16, 0) + (1 << 19);
            let u[y in 0..H, x in 0..2 * P] = src[y, x / 2 * 2, 1] - 128;
            let v[y in 0..H, x in 0..2 * P] = src[y, x / 2 * 2 + 1, 1] - 128;
            let scaled = [luma + 1_673_527 * v, luma - 852_492 * v - 409_993 * u, luma + 2_116_026 * u];
            sat(scaled.transpose(1, 2, 0) >> 20)
        }

        /// Bilinear demosaicing, as `COLOR_BayerRGGB2RGB` and its kin. The red sample of each 2 by 2
        /// cell is at `red_row` and `red_column`: 0 and 0 for RGGB, 1 and 1 for BGGR. The outermost
        /// pixels see the mosaic mirrored, where OpenCV copies their neighbours.
        pub fn demosaic(raw: &[_; H, W], red_row: u8, red_column: u8) -> [_; H, W, 3] {
            let p[y, x] = raw[reflect(y), reflect(x)];
            let across[y, x] = (p[y, x - 1] + p[y, x + 1] + 1) >> 1;
            let down[y, x] = (p[y - 1, x] + p[y + 1, x] + 1) >> 1;
            let cross[y, x] = (p[y, x - 1] + p[y, x + 1] + p[y - 1, x] + p[y + 1, x] + 2) >> 2;
            let corners[y, x] = (p[y - 1, x - 1] + p[y - 1, x + 1] + p[y + 1, x - 1] + p[y + 1, x + 1] + 2) >> 2;
            // The colour whose own samples are at this place in each cell.
            let sparse[y, x, row, column] = if (y + row) % 2 == 0 {
                if (x + column) % 2 == 0 { p[y, x] } else { across[y, x] }
            } else if (x + column) % 2 == 0 { down[y, x] } else { corners[y, x] };
            let r[y in 0..H, x in 0..W] = sparse[y, x, red_row, red_column];
            let g[y in 0..H, x in 0..W] = if (y + x + red_row + red_column) % 2 == 1 { p[y, x] } else { cross[y, x] };
            let b[y in 0..H, x in 0..W] = sparse[y, x, red_row + 1, red_column + 1];
            [r, g, b].transpose(1, 2, 0)
        }

        /// `resize` with `INTER_NEAREST`: pixel `x` is `x * W / width` of the source. That is exact
        /// here, where OpenCV's floats can fall one pixel short.
        pub fn resize_nearest(src: &[_; H, W], height: u32, width: u32) -> [_; height, width] {
            let out[y in 0..height, x in 0..width] = src[edge(y * H / max(height, 1)), edge(x * W / max(width, 1))];
            out
        }

        /// Where the centre of pixel `at` of `to` lies among `from`, in 256ths of a pixel.
        fn centre(at: u32, from: u32, to: u32) -> i64 {
            sat(((2 * at + 1) * from * 256 + to) / (2 * max(to, 1)) - 128)
        }

        /// `resize` with `INTER_LINEAR_EXACT`, for integers: pixel centres are aligned, and weights
        /// have 8 bits. A weight that lies on a half may round the other way.
        pub fn resize_bilinear(src: &[u8; H, W], height: u32, width: u32) -> [u8; height, width] {
            let out[y in 0..height, x in 0..width] = {
                let (v, u) = (centre(y, H, height), centre(x, W, width));
                let (i, j, down, across) = (v >> 8, u >> 8, v & 255, u & 255);
                let top = src[edge(i), edge(j)] * (256 - across) + src[edge(i), edge(j + 1)] * across;
                let bottom = src[edge(i + 1), edge(j)] * (256 - across) + src[edge(i + 1), edge(j + 1)] * across;
                sat::<u8>((top * (256 - down) + bottom * down + 32_768) >> 16)
            };
            out
        }

        /// `resize` with `INTER_AREA` to half the size, for integers. An odd row or column is dropped.
        pub fn halve(src: &[_; H, W]) -> [_; H / 2, W / 2] {
            let out[y in 0..H / 2, x in 0..W / 2] = (sum(|i in 0..2, j in 0..2| src[2 * y + i, 2 * x + j]) + 2) >> 2;
            out
        }

        /// `blur` over a square of `2 * radius + 1`, rounded to the nearest, with `BORDER_REFLECT_101`.
        pub fn box_blur(src: &[u8; H, W], radius: u8) -> [u8; H, W] {
            let area = (2 * radius + 1) * (2 * radius + 1);
            let total[y in 0..H, x in 0..W] =
                sum(|i in -radius..=radius, j in -radius..=radius| src[reflect(y + i), reflect(x + j)]);
            sat((total + area / 2) / area)
        }

        const BELL_3: [u8; 3] = [1, 2, 1];
        const BELL_5: [u8; 5] = [1, 4, 6, 4, 1];
        const BELL_7: [u8; 7] = [2, 7, 14, 18, 14, 7, 2];
        const SLOPE: [i8; 3] = [-1, 0, 1];

        /// `sepFilter2D` with `BORDER_REFLECT_101`, exact and not scaled. Each filter is centred on
        /// its middle tap, or on the later of two.
        pub fn separable(src: &[_; H, W], down: &[_; M], across: &[_; N]) -> [_; H, W] {
            let out[y in 0..H, x in 0..W] =
                sum(|i in 0..M, j in 0..N| down[i] * across[j] * src[reflect(y + i - M / 2), reflect(x + j - N / 2)]);
            out
        }

        /// `GaussianBlur` of 3 by 3 with a sigma of 0, for integers, with `BORDER_REFLECT_101`.
        pub fn gaussian3(src: &[_; H, W]) -> [_; H, W] { (separable(src, BELL_3, BELL_3) + 8) >> 4 }

        /// As `gaussian3`, of 5 by 5.
        pub fn gaussian5(src: &[_; H, W]) -> [_; H, W] { (separable(src, BELL_5, BELL_5) + 128) >> 8 }

        /// As `gaussian3`, of 7 by 7.
        pub fn gaussian7(src: &[_; H, W]) -> [_; H, W] { (separable(src, BELL_7, BELL_7) + 2048) >> 12 }

        /// `Sobel` of 3 by 3 with `BORDER_REFLECT_101`: the slope along `x`, and then along `y`.
        pub fn sobel(src: &[_; H, W]) -> ([_; H, W], [_; H, W]) {
            (separable(src, BELL_3, SLOPE), separable(src, SLOPE, BELL_3))
        }

        /// `erode` by a square of `2 * radius + 1`. What lies outside the frame does not count.
        pub fn erode(src: &[_; H, W], radius: u8) -> [_; H, W] {
            let out[y in 0..H, x in 0..W] =
                min(|i in -radius..=radius, j in -radius..=radius| src[edge(y + i), edge(x + j)]);
            out
        }

        /// `dilate`, as `erode`.
        pub fn dilate(src: &[_; H, W], radius: u8) -> [_; H, W] {
            let out[y in 0..H, x in 0..W] =
                max(|i in -radius..=radius, j in -radius..=radius| src[edge(y + i), edge(x + j)]);
            out
        }

        /// `MORPH_OPEN`, which removes specks that the square does not fit in.
        pub fn open(src: &[_; H, W], radius: u8) -> [_; H, W] { dilate(erode(src, radius), radius) }

        /// `MORPH_CLOSE`, which fills holes that the square does not fit in.
        pub fn close(src: &[_; H, W], radius: u8) -> [_; H, W] { erode(dilate(src, radius), radius) }

        /// `medianBlur` over a square of `2 * radius + 1`, with `BORDER_REPLICATE`. The radius is a
        /// literal, up to 4.
        pub fn median_blur(src: &[_; H, W], radius: u8) -> [_; H, W] {
            let out[y in 0..H, x in 0..W] =
                median(|i in -radius..=radius, j in -radius..=radius| src[edge(y + i), edge(x + j)]);
            out
        }
    }
}
