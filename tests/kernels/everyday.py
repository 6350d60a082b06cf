"""What each kernel of everyday.rs computes."""

import numpy as np
from inputs import Inputs, Results, i16, kernel, u8
from numpy.lib.stride_tricks import sliding_window_view as windows


@kernel
def fade(g: Inputs) -> Results:
    return {"held": np.maximum(g.u8("frame"), g.u8("held") - 3)}


@kernel
def contrast(g: Inputs) -> Results:
    scaled = ((g.u8("src") - 128) * g.given("gain", 23)) >> 4
    return {"out": u8(scaled + 128 + g.given("offset", -9))}


@kernel
def alpha_over(g: Inputs) -> Results:
    alpha = g.u8("alpha")
    return {"out": (g.u8("a") * alpha + g.u8("b") * (255 - alpha) + 127) // 255}


@kernel
def track_median(g: Inputs) -> Results:
    model = g.ints("model", 250, 255)
    return {"model": model + np.sign(g.ints("frame", 250, 255) - model)}


@kernel
def green_screen(g: Inputs) -> Results:
    red, green, blue = np.moveaxis(g.u8("rgb", g.h, g.w, 3), 2, 0)
    return {"mask": 255 * (green > np.maximum(red, blue) + g.given("margin", 20))}


@kernel
def pack_bits(g: Inputs) -> Results:
    bright = g.u8("src", g.h, 8 * g.w) > g.given("level", 100)
    return {"bits": np.packbits(bright, axis=1, bitorder="little")}


@kernel
def unpack_raw10(g: Inputs) -> Results:
    packed = g.u8("packed", g.h, g.w, 5)
    return {"out": (packed[..., :4] << 2) | ((packed[..., 4:] >> [0, 2, 4, 6]) & 3)}


@kernel
def to_rgb565(g: Inputs) -> Results:
    return {"out": ((g.u8("rgb", g.h, g.w, 3) >> [3, 2, 3]) << [11, 5, 0]).sum(axis=2)}


@kernel
def enlarge2(g: Inputs) -> Results:
    return {"out": g.u8("src").repeat(2, 0).repeat(2, 1)}


@kernel
def rotate90(g: Inputs) -> Results:
    return {"out": np.rot90(g.ints("src", 0, 65535), -1)}


@kernel
def dither(g: Inputs) -> Results:
    pattern = np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]])
    y, x = np.indices((g.h + 1, g.w))
    return {"out": 255 * (g.u8("src", g.h + 1, g.w) > 16 * pattern[y % 4, x % 4] + 8)}


@kernel
def block_means(g: Inputs) -> Results:
    blocks = windows(g.u8("src", 5 + 3 * g.h, 7 + g.w), (8, 8))[::8, ::8]
    return {"out": blocks.sum(axis=(2, 3)) // 64}


@kernel
def channel_sums(g: Inputs) -> Results:
    return {"out": g.u8("rgb", g.h, g.w, 3).sum(axis=(0, 1))}


@kernel
def masked_sum(g: Inputs) -> Results:
    chosen = g.u8("src")[g.ints("mask", 0, 2) != 0]
    return {"return": [chosen.sum(), chosen.size]}


@kernel
def laser_line(g: Inputs) -> Results:
    return {"row": g.ints("src", 250, 255).argmax(axis=0)}


@kernel
def top_class(g: Inputs) -> Results:
    return {"best": g.ints("scores", -128, -124, g.h, g.w, g.h + 1).argmax(axis=2)}


@kernel
def gaussian5(g: Inputs) -> Results:
    bell = np.outer([1, 4, 6, 4, 1], [1, 4, 6, 4, 1])
    around = windows(np.pad(g.u8("src"), 2, "reflect"), (5, 5))
    return {"out": ((around * bell).sum(axis=(2, 3)) + 128) >> 8}


@kernel
def filter2d(g: Inputs) -> Results:
    taps = g.ints("taps", -16, 24, g.h + 1, g.h + 1)
    around = windows(g.u8("src", 2 * g.h, g.w + g.h), taps.shape)
    return {"out": u8((around * taps).sum(axis=(2, 3)) >> 6)}


@kernel
def local_peaks(g: Inputs) -> Results:
    src = g.u8("src")
    around = windows(np.pad(src, 1), (3, 3)).max(axis=(2, 3))
    return {"out": 255 * ((src == around) & (src > g.given("level", 230)))}


@kernel
def focus(g: Inputs) -> Results:
    around = windows(g.u8("src", g.h + 2, g.w + 2), (3, 3))
    laplacian = (around * [[0, -1, 0], [-1, 4, -1], [0, -1, 0]]).sum(axis=(2, 3))
    return {"return": (laplacian**2).sum()}


@kernel
def mix(g: Inputs) -> Results:
    a, b = (g.ints(name, -32768, 32767, 2 * g.w) for name in "ab")
    return {"out": i16((a * g.given("left", 32000) + b * g.given("right", -29000)) >> 15)}


@kernel
def power(g: Inputs) -> Results:
    return {"out": (g.f32("z", g.w, 2) ** 2).sum(axis=1)}


@kernel
def decibels(g: Inputs) -> Results:
    return {"out": 10 * np.log10(g.given("p", g.random(16, 8000, g.w) / 8) + 1e-6)}


@kernel
def nearest(g: Inputs) -> Results:
    distances = ((g.i8("codes", 3 * g.h, g.w) - g.i8("query", g.w)) ** 2).sum(axis=1)
    return {"return": distances.argmin()}
