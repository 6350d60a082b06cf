//! Which pixels have a colour. Kernels use this module, and Rust can test its helper.

ndkernel::ndkernel! {
    pub mod matching {
        use ndkernel::vision;

        /// How far an RGB565 pixel is from a colour, summed over the channels.
        pub fn distance(pixel: u16, r: u8, g: u8, b: u8) -> u16 {
            abs_diff(vision::red(pixel), r) + abs_diff(vision::green(pixel), g) + abs_diff(vision::blue(pixel), b)
        }

        /// 1 where a pixel is within `tolerance` of `colour`, without the specks.
        pub fn patches(frame: &[u16; H, W], colour: &[u8; 3], tolerance: u16) -> [u8; H, W] {
            let is_near = distance(frame, colour[0], colour[1], colour[2]) <= tolerance;
            vision::open(is_near as u8, 1)
        }
    }
}
