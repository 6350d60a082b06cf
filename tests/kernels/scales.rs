// Pipelines that crop, shrink or enlarge between their stages. scales.py states each in NumPy.

use ndkernel::ndkernel;

ndkernel! {
    use ndkernel::vision;

    fn gradient(src: &[u8; H, W]) -> [u8; H, W] {
        let (dx, dy) = vision::sobel(src);
        sat(abs(dx) + abs(dy))
    }

    fn reduced(src: &[u8; H, W]) -> [u8; H / 2, W / 2] {
        vision::halve(vision::gaussian3(src))
    }

    /// The edges within a region that is chosen at run time.
    pub fn region(src: &[u8; H, W], top: u16, left: u16, out: &mut [u8; R, C]) {
        let edges = gradient(vision::gaussian3(src));
        out[..] = edges[top:top + R, left:left + C];
    }

    /// The same, where the gradient sees nothing outside the region.
    pub fn region_between(src: &[u8; H, W], top: u16, left: u16, out: &mut [u8; R, C]) {
        let smooth = vision::gaussian3(src);
        let part[y in 0..R, x in 0..C] = smooth[top + y, left + x];
        out[..] = gradient(part);
    }

    pub fn pyramid(src: &[u8; H, W], out: &mut [u8; H / 2 / 2, W / 2 / 2]) {
        out[..] = reduced(reduced(src));
    }

    /// What a level of a pyramid loses.
    pub fn detail(src: &[u8; H, W], out: &mut [i16; H / 2 * 2, W / 2 * 2]) {
        let small = reduced(src);
        out[y, x] = src[y, x] - small[y / 2, x / 2];
    }

    pub fn pool3(src: &[u8; H, W], out: &mut [u8; H / 3, W / 3]) {
        let smooth = vision::gaussian3(src);
        out[y, x] = max(|i in 0..3, j in 0..3| smooth[3 * y + i, 3 * x + j]);
    }

    pub fn resized(src: &[u8; H, W], out: &mut [u8; R, C]) {
        out[..] = vision::resize_bilinear(src, R, C);
    }

    pub fn blurred_and_resized(src: &[u8; H, W], out: &mut [u8; R, C]) {
        out[..] = vision::resize_bilinear(vision::gaussian3(src), R, C);
    }
}
