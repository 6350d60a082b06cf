//! The arguments of each kernel, and who else is measured on them.

use core::ops::RangeInclusive;

pub const H: usize = 120;
pub const W: usize = 160;
pub const PIXELS: usize = H * W;
pub const FRAME: [usize; 2] = [H, W];
pub const RGB: [usize; 3] = [H, W, 3];
const HALF: [usize; 2] = [H / 2, W / 2];
pub const U8: RangeInclusive<i32> = 0..=255;
pub const I8: RangeInclusive<i32> = -128..=127;
const U16: RangeInclusive<i32> = 0..=65_535;
const I16: RangeInclusive<i32> = -32_768..=32_767;

/// The floats are short enough for their sums to be exact, in any order.
pub fn run() {
    cases! { acceptance, a;
        add_sat / [PIXELS] (
            p = a.frame(), q = a.frame(), r = a.zeros::<u8, _>(FRAME)
        ) by ndkernel plain cmsis crop;
        frame_diff / [PIXELS] (
            p = a.frame(), q = a.frame(), r = a.zeros::<u8, _>(FRAME)
        ) by ndkernel plain crop;
        threshold / [PIXELS] (
            p = a.frame(), q = 100u8, r = a.zeros::<u8, _>(FRAME)
        ) by ndkernel plain crop;
        normalize / [PIXELS] (
            p = a.frame(), q = 0.25f32, r = -1f32, s = a.zeros::<f32, _>(FRAME)
        ) by ndkernel plain cmsis crop;
        quantize / [PIXELS] (
            p = a.input::<f32, _>(-400..=400, FRAME), q = 128f32, r = a.zeros::<i8, _>(FRAME)
        ) by ndkernel plain cmsis crop;
        rgb565_to_gray / [PIXELS] (
            p = a.input::<u16, _>(U16, FRAME), q = a.zeros::<u8, _>(FRAME)
        ) by ndkernel plain crop;
        model_input / [PIXELS] (
            p = a.input::<u16, _>(U16, FRAME), q = a.zeros::<i8, _>(RGB)
        ) by ndkernel plain crop;
        motion / [PIXELS] (
            p = a.frame(), q = 40u8, r = a.output::<u8, _>(U8, FRAME), s = a.zeros::<u8, _>(FRAME)
        ) by ndkernel plain crop;
        total / [PIXELS] (p = a.frame()) by ndkernel plain cmsis crop;
        row_sums / [PIXELS] (
            p = a.input::<f32, _>(U8, FRAME), q = a.zeros::<f32, _>([H])
        ) by ndkernel plain cmsis crop;
        column_sums / [PIXELS] (
            p = a.input::<f32, _>(U8, FRAME), q = a.zeros::<f32, _>([W])
        ) by ndkernel plain cmsis crop;
        transpose / [PIXELS] (
            p = a.frame(), q = a.zeros::<u8, _>([W, H])
        ) by ndkernel plain cmsis crop;
        decimate / [PIXELS / 4] (
            p = a.frame(), q = a.zeros::<u8, _>(HALF)
        ) by ndkernel plain crop;
        gaussian3 / [PIXELS] (p = a.frame(), q = a.zeros::<u8, _>(FRAME)) by ndkernel plain crop;
        sobel / [PIXELS] (p = a.frame(), q = a.zeros::<u8, _>([H - 2, W - 2])) by ndkernel plain;
        erode3 / [PIXELS] (p = a.frame(), q = a.zeros::<u8, _>(FRAME)) by ndkernel plain;
        pool2 / [PIXELS / 4] (p = a.frame(), q = a.zeros::<u8, _>(HALF)) by ndkernel plain;
        extremes / [PIXELS] (p = a.input::<f32, _>(U8, FRAME)) by ndkernel plain cmsis crop;
        best_class / [PIXELS] (
            p = a.input::<i8, _>(I8, [240, 80]), q = a.zeros::<u8, _>([240]),
            r = a.zeros::<i8, _>([240])
        ) by ndkernel plain cmsis;
        dot_i8 / [PIXELS] (
            p = a.input::<i8, _>(I8, [PIXELS]), q = a.input::<i8, _>(I8, [PIXELS])
        ) by ndkernel plain cmsis;
        dot_f32 / [PIXELS] (
            p = a.input::<f32, _>(0..=3, [PIXELS]), q = a.input::<f32, _>(0..=3, [PIXELS])
        ) by ndkernel plain cmsis;
        matmul / [32 * 32 * 32] (
            p = a.input::<f32, _>(U8, [32, 32]), q = a.input::<f32, _>(U8, [32, 32]),
            r = a.zeros::<f32, _>([32, 32])
        ) by ndkernel plain cmsis;
        dense_i8 / [64 * 256] (
            p = a.input::<i8, _>(-12..=12, [64, 256]), q = a.input::<i8, _>(I8, [256]),
            r = a.zeros::<i8, _>([64])
        ) by ndkernel plain cmsis;
        fir / [1024 * 32] (
            p = a.input::<i16, _>(I16, [1055]),
            q = a.input::<i16, _>(-9000..=9000, [32]), r = a.zeros::<i16, _>([1024])
        ) by ndkernel plain cmsis;
        lookup / [PIXELS] (
            p = a.frame(), q = a.input::<u8, _>(U8, [256]), r = a.zeros::<u8, _>(FRAME)
        ) by ndkernel plain crop;
        histogram / [PIXELS] (p = a.frame(), q = a.zeros::<u32, _>([256])) by ndkernel plain crop;
        integral / [PIXELS] (p = a.frame(), q = a.zeros::<u32, _>(FRAME)) by ndkernel plain;
        standardize / [PIXELS] (
            p = a.input::<u8, _>(U8, RGB), q = a.input::<f32, _>(U16, [3]),
            r = a.input::<f32, _>(1..=4, [3]), s = a.zeros::<f32, _>(RGB)
        ) by ndkernel plain crop;
        to_planar / [PIXELS] (
            p = a.input::<u8, _>(U8, RGB), q = a.zeros::<u8, _>([3, H, W])
        ) by ndkernel plain crop;
        color_matrix / [PIXELS] (
            p = a.input::<u8, _>(U8, RGB), q = a.input::<i16, _>(-150..=410, [3, 3]),
            r = a.zeros::<u8, _>(RGB)
        ) by ndkernel plain crop;
        yuv422_to_rgb / [PIXELS] (
            p = a.input::<u8, _>(U8, [H, W, 2]), q = a.zeros::<u8, _>(RGB)
        ) by ndkernel plain;
        debayer / [PIXELS] (p = a.frame(), q = a.zeros::<u8, _>(RGB)) by ndkernel plain;
        thermal / [PIXELS] (
            p = a.input::<u16, _>(29_000..=31_500, FRAME), q = a.zeros::<u8, _>(FRAME)
        ) by ndkernel plain;
        equalize / [PIXELS] (
            p = a.frame(), q = a.zeros::<u32, _>([256]), r = a.zeros::<u8, _>(FRAME)
        ) by ndkernel plain;
        resize / [96 * 96] (p = a.frame(), q = a.zeros::<u8, _>([96, 96])) by ndkernel plain;
        remap / [PIXELS] (
            p = a.frame(), q = a.input::<i16, _>(-3..=122, [H, W, 2]), r = a.zeros::<u8, _>(FRAME)
        ) by ndkernel plain;
        moments / [PIXELS] (p = a.frame(), q = 128u8) by ndkernel plain;
        disparity / [(H - 3) * (W - 18) * 256] (
            p = a.frame(), q = a.frame(), r = a.zeros::<u8, _>([H - 3, W - 18])
        ) by ndkernel plain;
        conv2d / [12 * 12 * 16 * 9 * 16] (
            p = a.input::<i8, _>(I8, [14, 14, 16]), q = a.input::<i8, _>(I8, [16, 3, 3, 16]),
            r = a.input::<i32, _>(-9999..=9999, [16]), s = 10u8, t = a.zeros::<i8, _>([12, 12, 16])
        ) by ndkernel plain;
        softmax / [PIXELS] (
            p = a.input::<f32, _>(0..=2047, FRAME), q = a.zeros::<f32, _>(FRAME)
        ) by ndkernel plain;
        detections / [PIXELS] (
            p = a.input::<i8, _>(I8, [PIXELS]), q = 120i8, r = a.zeros::<u16, _>([32])
        ) by ndkernel plain;
        biquad / [PIXELS + 7] (
            p = a.input::<f32, _>(U8, [PIXELS + 7]), q = a.input::<f32, _>(20..=90, [5]),
            r = a.output::<f32, _>(U8, [2]), s = a.zeros::<f32, _>([PIXELS + 7])
        ) by ndkernel plain cmsis;
        events / [PIXELS] (
            p = a.input::<u16, _>(0..=121, [PIXELS, 3]), q = 100u8, r = a.output::<u8, _>(U8, FRAME)
        ) by ndkernel plain;
    }
    cases! { everyday, a;
        fade / [PIXELS] (p = a.frame(), q = a.output::<u8, _>(U8, FRAME)) by ndkernel plain;
        contrast / [PIXELS] (
            p = a.frame(), q = 23u8, r = -9i8, s = a.zeros::<u8, _>(FRAME)
        ) by ndkernel plain;
        alpha_over / [PIXELS] (
            p = a.frame(), q = a.frame(), r = a.frame(), s = a.zeros::<u8, _>(FRAME)
        ) by ndkernel plain;
        track_median / [PIXELS] (p = a.frame(), q = a.output::<u8, _>(U8, FRAME)) by ndkernel plain;
        green_screen / [PIXELS] (
            p = a.input::<u8, _>(U8, RGB), q = 20u8, r = a.zeros::<u8, _>(FRAME)
        ) by ndkernel plain;
        pack_bits / [PIXELS] (
            p = a.frame(), q = 100u8, r = a.zeros::<u8, _>([H, W / 8])
        ) by ndkernel plain;
        unpack_raw10 / [PIXELS] (
            p = a.input::<u8, _>(U8, [H, W / 4, 5]), q = a.zeros::<u16, _>([H, W / 4, 4])
        ) by ndkernel plain;
        to_rgb565 / [PIXELS] (
            p = a.input::<u8, _>(U8, RGB), q = a.zeros::<u16, _>(FRAME)
        ) by ndkernel plain;
        enlarge2 / [PIXELS] (
            p = a.input::<u8, _>(U8, HALF), q = a.zeros::<u8, _>(FRAME)
        ) by ndkernel plain;
        rotate90 / [PIXELS] (
            p = a.input::<u16, _>(U16, FRAME), q = a.zeros::<u16, _>([W, H])
        ) by ndkernel plain;
        dither / [PIXELS] (p = a.frame(), q = a.zeros::<u8, _>(FRAME)) by ndkernel plain;
        block_means / [PIXELS] (
            p = a.frame(), q = a.zeros::<u8, _>([H / 8, W / 8])
        ) by ndkernel plain;
        channel_sums / [PIXELS] (
            p = a.input::<u8, _>(U8, RGB), q = a.zeros::<u64, _>([3])
        ) by ndkernel plain;
        masked_sum / [PIXELS] (p = a.frame(), q = a.input::<u8, _>(0..=1, FRAME)) by ndkernel plain;
        laser_line / [PIXELS] (p = a.frame(), q = a.zeros::<u32, _>([W])) by ndkernel plain;
        top_class / [PIXELS] (
            p = a.input::<i8, _>(I8, [H / 2, W / 2, 4]), q = a.zeros::<u32, _>(HALF)
        ) by ndkernel plain;
        gaussian5 / [PIXELS] (p = a.frame(), q = a.zeros::<u8, _>(FRAME)) by ndkernel plain;
        filter2d / [PIXELS] (
            p = a.frame(), q = a.input::<i8, _>(-8..=24, [3, 3]),
            r = a.zeros::<u8, _>([H - 2, W - 2])
        ) by ndkernel plain;
        local_peaks / [PIXELS] (
            p = a.frame(), q = 100u8, r = a.zeros::<u8, _>(FRAME)
        ) by ndkernel plain;
        focus / [PIXELS] (p = a.frame()) by ndkernel plain;
        mix / [PIXELS] (
            p = a.input::<i16, _>(I16, [PIXELS]), q = a.input::<i16, _>(I16, [PIXELS]),
            r = 25_000i16, s = -19_000i16, t = a.zeros::<i16, _>([PIXELS])
        ) by ndkernel plain;
        power / [PIXELS] (
            p = a.input::<f32, _>(U8, [PIXELS, 2]), q = a.zeros::<f32, _>([PIXELS])
        ) by ndkernel plain;
        decibels / [PIXELS] (
            p = a.input::<f32, _>(512..=256_000, [PIXELS]), q = a.zeros::<f32, _>([PIXELS])
        ) by ndkernel plain;
        nearest / [PIXELS] (
            p = a.input::<i8, _>(I8, [300, 64]), q = a.input::<i8, _>(I8, [64])
        ) by ndkernel plain;
    }
    cases! { cousins, a;
        sub_sat / [PIXELS] (p = a.frame(), q = a.frame(), r = a.zeros::<u8, _>(FRAME)) by ndkernel;
        quarter_blend / [PIXELS] (
            p = a.frame(), q = a.frame(), r = a.zeros::<u8, _>(FRAME)
        ) by ndkernel;
        to_zero / [PIXELS] (p = a.frame(), q = 100u8, r = a.zeros::<u8, _>(FRAME)) by ndkernel;
        count_above / [PIXELS] (p = a.frame(), q = 100u8) by ndkernel;
        sad / [PIXELS] (p = a.frame(), q = a.frame()) by ndkernel;
        energy / [PIXELS] (p = a.input::<i8, _>(I8, [PIXELS])) by ndkernel;
        dilate3 / [PIXELS] (p = a.frame(), q = a.zeros::<u8, _>(FRAME)) by ndkernel;
        sharpen / [PIXELS] (p = a.frame(), q = a.zeros::<u8, _>(FRAME)) by ndkernel;
        padded_blur / [PIXELS] (p = a.frame(), q = a.zeros::<u8, _>(FRAME)) by ndkernel;
        max_pool2 / [PIXELS / 4] (p = a.frame(), q = a.zeros::<u8, _>(HALF)) by ndkernel;
        mirror / [PIXELS] (p = a.frame(), q = a.zeros::<u8, _>(FRAME)) by ndkernel;
        column_peaks / [PIXELS] (p = a.frame(), q = a.zeros::<u8, _>([W])) by ndkernel;
        rgb888_to_gray / [PIXELS] (
            p = a.input::<u8, _>(U8, RGB), q = a.zeros::<u8, _>(FRAME)
        ) by ndkernel;
        column_range / [PIXELS] (
            p = a.frame(), q = a.zeros::<u8, _>([W]), r = a.zeros::<u8, _>([W])
        ) by ndkernel;
        box7 / [PIXELS] (p = a.frame(), q = a.zeros::<u8, _>(FRAME)) by ndkernel;
        hottest / [PIXELS] (p = a.input::<f32, _>(U16, FRAME)) by ndkernel;
        sigmoid / [PIXELS] (
            p = a.input::<f32, _>(-2047..=2047, FRAME), q = a.zeros::<f32, _>(FRAME)
        ) by ndkernel;
        dense_f32 / [64 * 256] (
            p = a.input::<f32, _>(U8, [64, 256]), q = a.input::<f32, _>(U8, [256]),
            r = a.zeros::<f32, _>([64])
        ) by ndkernel;
        fir32 / [1024 * 32] (
            p = a.input::<i16, _>(I16, [1055]), q = a.input::<i16, _>(-9000..=9000, [32]),
            r = a.zeros::<i16, _>([1024])
        ) by ndkernel;
        matmul_q15 / [32 * 32 * 32] (
            p = a.input::<i16, _>(I16, [32, 32]), q = a.input::<i16, _>(-9000..=9000, [32, 32]),
            r = a.zeros::<i16, _>([32, 32])
        ) by ndkernel;
        padded_conv / [12 * 12 * 16 * 9 * 16] (
            p = a.input::<i8, _>(I8, [12, 12, 16]), q = a.input::<i8, _>(I8, [16, 3, 3, 16]),
            r = a.input::<i32, _>(-9999..=9999, [16]), s = a.zeros::<i8, _>([12, 12, 16])
        ) by ndkernel;
        depthwise / [24 * 24 * 32 * 9] (
            p = a.input::<i8, _>(I8, [26, 26, 32]), q = a.input::<i8, _>(I8, [3, 3, 32]),
            r = a.input::<i32, _>(-9999..=9999, [32]), s = a.zeros::<i8, _>([24, 24, 32])
        ) by ndkernel;
    }
}
