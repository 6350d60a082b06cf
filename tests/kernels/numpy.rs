//! Every kernel of the corpus, against the goldens of generate.py.

use crate::golden::{Argument, In, Out, against_numpy, cases};

against_numpy! { acceptance:
    add_sat(a: In<u8, 2>, b: In<u8, 2>, out: Out<u8, 2>);
    frame_diff(a: In<u8, 2>, b: In<u8, 2>, out: Out<u8, 2>);
    threshold(src: In<u8, 2>, level: u8, out: Out<u8, 2>);
    normalize(src: In<u8, 2>, scale: f32, offset: f32, out: Out<f32, 2>);
    quantize(src: In<f32, 2>, scale: f32, out: Out<i8, 2>);
    rgb565_to_gray(src: In<u16, 2>, out: Out<u8, 2>);
    model_input(src: In<u16, 2>, out: Out<i8, 3>);
    motion(frame: In<u8, 2>, level: u8, background: Out<u8, 2>, mask: Out<u8, 2>);
    total(src: In<u8, 2>);
    row_sums(src: In<f32, 2>, out: Out<f32, 1>);
    column_sums(src: In<f32, 2>, out: Out<f32, 1>);
    transpose(src: In<u8, 2>, out: Out<u8, 2>);
    decimate(src: In<u8, 2>, out: Out<u8, 2>);
    gaussian3(src: In<u8, 2>, out: Out<u8, 2>);
    sobel(src: In<u8, 2>, out: Out<u8, 2>);
    erode3(src: In<u8, 2>, out: Out<u8, 2>);
    pool2(src: In<u8, 2>, out: Out<u8, 2>);
    extremes(src: In<f32, 2>);
    best_class(scores: In<i8, 2>, class: Out<u8, 1>, score: Out<i8, 1>);
    dot_i8(a: In<i8, 1>, b: In<i8, 1>);
    dot_f32(a: In<f32, 1>, b: In<f32, 1>);
    matmul(a: In<f32, 2>, b: In<f32, 2>, out: Out<f32, 2>);
    dense_i8(weights: In<i8, 2>, input: In<i8, 1>, out: Out<i8, 1>);
    fir(signal: In<i16, 1>, taps: In<i16, 1>, out: Out<i16, 1>);
    lookup(src: In<u8, 2>, table: In<u8, 1>, out: Out<u8, 2>);
    histogram(src: In<u8, 2>, bins: Out<u32, 1>);
    integral(src: In<u8, 2>, out: Out<u32, 2>);
    standardize(src: In<u8, 3>, centre: In<f32, 1>, scale: In<f32, 1>, out: Out<f32, 3>);
    to_planar(src: In<u8, 3>, out: Out<u8, 3>);
    color_matrix(src: In<u8, 3>, m: In<i16, 2>, out: Out<u8, 3>);
    yuv422_to_rgb(src: In<u8, 3>, out: Out<u8, 3>);
    debayer(raw: In<u8, 2>, out: Out<u8, 3>);
    thermal(t: In<u16, 2>, out: Out<u8, 2>);
    equalize(src: In<u8, 2>, bins: Out<u32, 1>, out: Out<u8, 2>);
    resize(src: In<u8, 2>, out: Out<u8, 2>);
    remap(src: In<u8, 2>, map: In<i16, 3>, out: Out<u8, 2>);
    moments(src: In<u8, 2>, level: u8);
    disparity(left: In<u8, 2>, right: In<u8, 2>, out: Out<u8, 2>);
    conv2d(src: In<i8, 3>, weights: In<i8, 4>, bias: In<i32, 1>, shift: u8, out: Out<i8, 3>);
    softmax(logits: In<f32, 2>, out: Out<f32, 2>);
    detections(score: In<i8, 1>, level: i8, keep: Out<u16, 1>);
    biquad(signal: In<f32, 1>, c: In<f32, 1>, state: Out<f32, 1>, out: Out<f32, 1>);
    events(list: In<u16, 2>, gain: u8, img: Out<u8, 2>);
}

against_numpy! { cousins:
    sub_sat(a: In<u8, 2>, b: In<u8, 2>, out: Out<u8, 2>);
    quarter_blend(a: In<u8, 2>, b: In<u8, 2>, out: Out<u8, 2>);
    to_zero(src: In<u8, 2>, level: u8, out: Out<u8, 2>);
    count_above(src: In<u8, 2>, level: u8);
    sad(a: In<u8, 2>, b: In<u8, 2>);
    energy(src: In<i8, 1>);
    dilate3(src: In<u8, 2>, out: Out<u8, 2>);
    sharpen(src: In<u8, 2>, out: Out<u8, 2>);
    padded_blur(src: In<u8, 2>, out: Out<u8, 2>);
    max_pool2(src: In<u8, 2>, out: Out<u8, 2>);
    mirror(src: In<u8, 2>, out: Out<u8, 2>);
    column_peaks(src: In<u8, 2>, out: Out<u8, 1>);
    rgb888_to_gray(src: In<u8, 3>, out: Out<u8, 2>);
    column_range(src: In<u8, 2>, low: Out<u8, 1>, high: Out<u8, 1>);
    box7(src: In<u8, 2>, out: Out<u8, 2>);
    hottest(src: In<f32, 2>);
    sigmoid(src: In<f32, 2>, out: Out<f32, 2>);
    dense_f32(weights: In<f32, 2>, input: In<f32, 1>, out: Out<f32, 1>);
    fir32(signal: In<i16, 1>, taps: In<i16, 1>, out: Out<i16, 1>);
    matmul_q15(a: In<i16, 2>, b: In<i16, 2>, out: Out<i16, 2>);
    padded_conv(src: In<i8, 3>, weights: In<i8, 4>, bias: In<i32, 1>, out: Out<i8, 3>);
    depthwise(src: In<i8, 3>, weights: In<i8, 3>, bias: In<i32, 1>, out: Out<i8, 3>);
}

against_numpy! { everyday:
    fade(frame: In<u8, 2>, held: Out<u8, 2>);
    contrast(src: In<u8, 2>, gain: u8, offset: i8, out: Out<u8, 2>);
    alpha_over(a: In<u8, 2>, b: In<u8, 2>, alpha: In<u8, 2>, out: Out<u8, 2>);
    track_median(frame: In<u8, 2>, model: Out<u8, 2>);
    green_screen(rgb: In<u8, 3>, margin: u8, mask: Out<u8, 2>);
    pack_bits(src: In<u8, 2>, level: u8, bits: Out<u8, 2>);
    unpack_raw10(packed: In<u8, 3>, out: Out<u16, 3>);
    to_rgb565(rgb: In<u8, 3>, out: Out<u16, 2>);
    enlarge2(src: In<u8, 2>, out: Out<u8, 2>);
    rotate90(src: In<u16, 2>, out: Out<u16, 2>);
    dither(src: In<u8, 2>, out: Out<u8, 2>);
    block_means(src: In<u8, 2>, out: Out<u8, 2>);
    channel_sums(rgb: In<u8, 3>, out: Out<u64, 1>);
    masked_sum(src: In<u8, 2>, mask: In<u8, 2>);
    laser_line(src: In<u8, 2>, row: Out<u32, 1>);
    top_class(scores: In<i8, 3>, best: Out<u32, 2>);
    gaussian5(src: In<u8, 2>, out: Out<u8, 2>);
    filter2d(src: In<u8, 2>, taps: In<i8, 2>, out: Out<u8, 2>);
    local_peaks(src: In<u8, 2>, level: u8, out: Out<u8, 2>);
    focus(src: In<u8, 2>);
    mix(a: In<i16, 1>, b: In<i16, 1>, left: i16, right: i16, out: Out<i16, 1>);
    power(z: In<f32, 2>, out: Out<f32, 1>);
    decibels(p: In<f32, 1>, out: Out<f32, 1>);
    nearest(codes: In<i8, 2>, query: In<i8, 1>);
}

against_numpy! { forms:
    slices(a: In<i16, 2>, out: Out<i16, 2>);
    moving_slice(a: In<i16, 1>, start: i8, stop: i8, step: u8);
    broadcasts(a: In<u8, 2>, row: In<i8, 1>, column: In<u8, 2>, one: In<u8, 1>, out: Out<i32, 3>);
    permute(a: In<u8, 4>, out: Out<u8, 4>);
    gather(table: In<i16, 2>, rows: In<u8, 1>, columns: In<u8, 1>, out: Out<i16, 1>);
    borders(a: In<u8, 1>, out: Out<u8, 2>);
    along_axes(a: In<i8, 2>, down: Out<i64, 2>, across: Out<i64, 2>);
    nested(a: In<i8, 2>);
    with_nans(a: In<f32, 2>, values: Out<f32, 2>, places: Out<u32, 2>);
    integers(a: In<i16, 1>, b: In<i8, 1>, out: Out<i32, 2>);
    functions(a: In<f32, 1>, b: In<f32, 1>, out: Out<f32, 2>);
}

against_numpy! { jobs:
    otsu(bins: In<u32, 1>);
    white_balance(src: In<u8, 3>, gain: Out<u16, 1>, out: Out<u8, 3>);
    median3(src: In<u8, 2>, out: Out<u8, 2>);
    match_template(src: In<u8, 2>, patch: In<u8, 2>);
    decode_boxes(raw: In<f32, 4>, anchors: In<f32, 2>, out: Out<f32, 4>);
    suppress(boxes: In<u8, 2>, keep: Out<bool, 1>);
    ring_fir(signal: In<i16, 1>, taps: In<i16, 1>, ring: Out<i16, 1>, head: u32, out: Out<i16, 1>);
    unpack_bits(bits: In<u8, 2>, out: Out<bool, 2>);
    pack_bits(src: In<bool, 2>, out: Out<u8, 2>);
    nearest(src: In<u8, 2>, out: Out<u8, 2>);
    box_blur(src: In<u8, 2>, radius: u8, out: Out<u8, 2>);
    invert_boxes(boxes: In<u8, 2>, img: Out<u8, 2>);
    crc32(bytes: In<u8, 1>);
    sort(values: Out<i16, 1>);
}

against_numpy! { habits:
    medians(src: In<u8, 2>, square: Out<u8, 2>, line: Out<u8, 2>);
    middle_frame(frames: In<f32, 2>, out: Out<f32, 1>);
    spreads(whole: In<u32, 2>, real: In<f32, 2>, columns: Out<f32, 1>);
    masked(a: Out<i16, 2>, b: In<i8, 2>);
    ends(a: In<u8, 2>);
    digits(a: In<u32, 1>, out: Out<u16, 2>);
    angles(a: In<f32, 1>, out: Out<f32, 2>);
}

against_numpy! { vision:
    from_rgb565(src: In<u16, 2>, rgb: Out<u8, 3>, gray: Out<u8, 2>);
    from_rgb(src: In<u8, 3>, packed: Out<u16, 2>, gray: Out<u8, 2>);
    from_yuv422(src: In<u8, 3>, rgb: Out<u8, 3>, gray: Out<u8, 2>);
    demosaiced(raw: In<u8, 2>, rggb: Out<u8, 3>, grbg: Out<u8, 3>);
    resized(src: In<u8, 2>, nearest: Out<u8, 2>, bilinear: Out<u8, 2>, half: Out<u8, 2>);
    blurred(src: In<u8, 2>, radius: u8, out: Out<u8, 3>);
    slopes(src: In<u8, 2>, dx: Out<i16, 2>, dy: Out<i16, 2>);
    ranked(src: In<u8, 2>, radius: u8, out: Out<u8, 3>);
}

against_numpy! { layers:
    first_conv(
        src: In<i8, 3>, weights: In<i8, 4>, bias: In<i32, 1>, multiplier: In<i32, 1>,
        shift: In<i32, 1>, src_zero: i8, out_zero: i8, low: i8, high: i8, out: Out<i8, 3>
    );
    conv3x3(
        src: In<i8, 3>, weights: In<i8, 4>, bias: In<i32, 1>, multiplier: In<i32, 1>,
        shift: In<i32, 1>, src_zero: i8, out_zero: i8, low: i8, high: i8, out: Out<i8, 3>
    );
    pointwise(
        src: In<i8, 3>, weights: In<i8, 2>, bias: In<i32, 1>, multiplier: In<i32, 1>,
        shift: In<i32, 1>, src_zero: i8, out_zero: i8, low: i8, high: i8, out: Out<i8, 3>
    );
    depthwise(
        src: In<i8, 3>, weights: In<i8, 3>, bias: In<i32, 1>, multiplier: In<i32, 1>,
        shift: In<i32, 1>, src_zero: i8, out_zero: i8, low: i8, high: i8, out: Out<i8, 3>
    );
    depthwise_s2(
        src: In<i8, 3>, weights: In<i8, 3>, bias: In<i32, 1>, multiplier: In<i32, 1>,
        shift: In<i32, 1>, src_zero: i8, out_zero: i8, low: i8, high: i8, out: Out<i8, 3>
    );
    fully_connected(
        src: In<i8, 1>, weights: In<i8, 2>, bias: In<i32, 1>, multiplier: In<i32, 1>,
        shift: In<i32, 1>, src_zero: i8, out_zero: i8, low: i8, high: i8, out: Out<i8, 1>
    );
    residual_add(
        a: In<i8, 3>, a_zero: i8, a_multiplier: i32, a_shift: i32, b: In<i8, 3>, b_zero: i8,
        b_multiplier: i32, b_shift: i32, multiplier: i32, shift: i32, out_zero: i8, low: i8,
        high: i8, out: Out<i8, 3>
    );
    average_pool(src: In<i8, 3>, low: i8, high: i8, out: Out<i8, 1>);
    max_pool(src: In<i8, 3>, low: i8, high: i8, out: Out<i8, 3>);
}

against_numpy! { nn:
    any_conv(
        src: In<i8, 3>, weights: In<i8, 4>, bias: In<i32, 1>, multiplier: In<i32, 1>,
        shift: In<i32, 1>, src_zero: i8, out_zero: i8, low: i8, high: i8, stride: u8, dilation: u8,
        out: Out<i8, 3>
    );
    any_depthwise(
        src: In<i8, 3>, weights: In<i8, 3>, bias: In<i32, 1>, multiplier: In<i32, 1>,
        shift: In<i32, 1>, src_zero: i8, out_zero: i8, low: i8, high: i8, stride: u8, dilation: u8,
        out: Out<i8, 3>
    );
    mixed_channels(
        src: In<i8, 3>, weights: In<i8, 2>, bias: In<i32, 1>, multiplier: In<i32, 1>,
        shift: In<i32, 1>, src_zero: i8, out_zero: i8, low: i8, high: i8, out: Out<i8, 3>
    );
    dense(
        src: In<i8, 1>, weights: In<i8, 2>, bias: In<i32, 1>, multiplier: In<i32, 1>,
        shift: In<i32, 1>, src_zero: i8, out_zero: i8, low: i8, high: i8, out: Out<i8, 1>
    );
    added(
        a: In<i8, 3>, a_zero: i8, a_multiplier: i32, a_shift: i32, b: In<i8, 3>, b_zero: i8,
        b_multiplier: i32, b_shift: i32, multiplier: i32, shift: i32, out_zero: i8, low: i8,
        high: i8, out: Out<i8, 3>
    );
    pooled(
        src: In<i8, 3>, rows: u8, columns: u8, stride: u8, averages: Out<i8, 3>, peaks: Out<i8, 3>
    );
    scores(src: In<i8, 2>, multiplier: i32, shift: u8, out: Out<i8, 2>);
}

against_numpy! { pipelines:
    edges(src: In<u8, 2>, level: u16, out: Out<u8, 2>);
    harris(src: In<u8, 2>, out: Out<f32, 2>);
    adaptive(src: In<u8, 2>, r: u8, c: u8, out: Out<u8, 2>);
    fast9(src: In<u8, 2>, t: u8, out: Out<u8, 2>);
    gamma_rgb(rgb: In<u8, 3>, power: f32, out: Out<u8, 3>);
    affine(src: In<u8, 2>, m: In<i32, 2>, out: Out<u8, 2>);
    block_match(a: In<u8, 2>, b: In<u8, 2>, flow: Out<i8, 3>);
    butterflies(twiddle: In<f32, 2>, re: Out<f32, 1>, im: Out<f32, 1>);
    canny(src: In<u8, 2>, low: u16, high: u16, out: Out<u8, 2>);
    isp(
        raw: In<u8, 2>, black: u16, mesh: In<u16, 2>, balance: In<u16, 2>, matrix: In<i16, 2>,
        gamma: In<u8, 1>, out: Out<u16, 2>
    );
    open_close(src: In<u8, 2>, out: Out<u8, 2>);
    erode_in_place(image: Out<u8, 2>);
    median5(src: In<u8, 2>, out: Out<u8, 2>);
    hysteresis(e: Out<u8, 2>);
}

against_numpy! { scales:
    region(src: In<u8, 2>, top: u16, left: u16, out: Out<u8, 2>);
    region_between(src: In<u8, 2>, top: u16, left: u16, out: Out<u8, 2>);
    pyramid(src: In<u8, 2>, out: Out<u8, 2>);
    detail(src: In<u8, 2>, out: Out<i16, 2>);
    pool3(src: In<u8, 2>, out: Out<u8, 2>);
    resized(src: In<u8, 2>, out: Out<u8, 2>);
    blurred_and_resized(src: In<u8, 2>, out: Out<u8, 2>);
}
