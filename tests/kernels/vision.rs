//! A kernel round each function of `ndkernel::vision`. vision.py has OpenCV's answers.

ndkernel::ndkernel! {
    use ndkernel::vision;

    pub fn from_rgb565(src: &[u16; H, W], rgb: &mut [u8; H, W, 3], gray: &mut [u8; H, W]) {
        rgb[..] = vision::rgb565_to_rgb(src);
        gray[..] = vision::rgb565_to_gray(src);
    }

    pub fn from_rgb(src: &[u8; H, W, 3], packed: &mut [u16; H, W], gray: &mut [u8; H, W]) {
        packed[..] = vision::rgb_to_rgb565(src);
        gray[..] = vision::rgb_to_gray(src);
    }

    pub fn from_yuv422(src: &[u8; H, W, 2], rgb: &mut [u8; H, W, 3], gray: &mut [u8; H, W]) {
        rgb[..] = vision::yuv422_to_rgb(src);
        gray[..] = vision::yuv422_to_gray(src);
    }

    pub fn demosaiced(raw: &[u8; H, W], rggb: &mut [u8; H, W, 3], grbg: &mut [u8; H, W, 3]) {
        rggb[..] = vision::demosaic(raw, 0, 0);
        grbg[..] = vision::demosaic(raw, 0, 1);
    }

    pub fn resized(src: &[u8; H, W], nearest: &mut [u8; OH, OW], bilinear: &mut [u8; OH, OW], half: &mut [u8; H / 2, W / 2]) {
        nearest[..] = vision::resize_nearest(src, OH, OW);
        bilinear[..] = vision::resize_bilinear(src, OH, OW);
        half[..] = vision::halve(src);
    }

    pub fn blurred(src: &[u8; H, W], radius: u8, out: &mut [u8; 4, H, W]) {
        out[0] = vision::box_blur(src, radius);
        out[1] = vision::gaussian3(src);
        out[2] = vision::gaussian5(src);
        out[3] = vision::gaussian7(src);
    }

    pub fn slopes(src: &[u8; H, W], dx: &mut [i16; H, W], dy: &mut [i16; H, W]) {
        let (across, down) = vision::sobel(src);
        dx[..] = across;
        dy[..] = down;
    }

    pub fn ranked(src: &[u8; H, W], radius: u8, out: &mut [u8; 5, H, W]) {
        out[0] = vision::erode(src, radius);
        out[1] = vision::dilate(src, 2);
        out[2] = vision::open(src, 1);
        out[3] = vision::close(src, 1);
        out[4] = vision::median_blur(src, 1);
    }
}
