"""What each kernel of cousins.rs computes."""

import numpy as np
from inputs import Inputs, Results, i8, i16, kernel, u8
from numpy.lib.stride_tricks import sliding_window_view as windows


@kernel
def sub_sat(g: Inputs) -> Results:
    return {"out": u8(g.u8("a") - g.u8("b"))}


@kernel
def quarter_blend(g: Inputs) -> Results:
    return {"out": (3 * g.u8("a") + g.u8("b") + 2) >> 2}


@kernel
def to_zero(g: Inputs) -> Results:
    src = g.ints("src", 97, 103)
    return {"out": src * (src >= g.given("level", 100))}


@kernel
def count_above(g: Inputs) -> Results:
    return {"return": (g.ints("src", 97, 103) > g.given("level", 100)).sum()}


@kernel
def sad(g: Inputs) -> Results:
    return {"return": abs(g.u8("a") - g.u8("b")).sum()}


@kernel
def energy(g: Inputs) -> Results:
    return {"return": (g.i8("src", g.h * g.w) ** 2).sum()}


@kernel
def dilate3(g: Inputs) -> Results:
    return {"out": windows(np.pad(g.u8("src"), 1, "reflect"), (3, 3)).max(axis=(2, 3))}


@kernel
def sharpen(g: Inputs) -> Results:
    around = windows(np.pad(g.u8("src"), 1, "edge"), (3, 3))
    return {"out": u8((around * [[0, -1, 0], [-1, 5, -1], [0, -1, 0]]).sum(axis=(2, 3)))}


@kernel
def padded_blur(g: Inputs) -> Results:
    around = windows(np.pad(g.u8("src"), 1), (3, 3))
    return {"out": ((around * np.outer([1, 2, 1], [1, 2, 1])).sum(axis=(2, 3)) + 8) >> 4}


@kernel
def max_pool2(g: Inputs) -> Results:
    return {"out": windows(g.u8("src", g.h + 1, g.w), (2, 2))[::2, ::2].max(axis=(2, 3))}


@kernel
def mirror(g: Inputs) -> Results:
    return {"out": np.fliplr(g.u8("src"))}


@kernel
def column_peaks(g: Inputs) -> Results:
    return {"out": g.u8("src").max(axis=0)}


@kernel
def rgb888_to_gray(g: Inputs) -> Results:
    return {"out": (g.u8("src", g.h, g.w, 3) @ [77, 150, 29]) >> 8}


@kernel
def column_range(g: Inputs) -> Results:
    src = g.u8("src")
    return {"low": src.min(axis=0), "high": src.max(axis=0)}


@kernel
def box7(g: Inputs) -> Results:
    return {"out": windows(np.pad(g.u8("src"), 3, "edge"), (7, 7)).sum(axis=(2, 3)) // 49}


@kernel
def hottest(g: Inputs) -> Results:
    return {"return": np.unravel_index(g.f32("src").argmax(), (g.h, g.w))}


@kernel
def sigmoid(g: Inputs) -> Results:
    return {"out": 1 / (1 + np.exp(-g.f32("src")))}


@kernel
def dense_f32(g: Inputs) -> Results:
    return {"out": g.f32("weights") @ g.f32("input", g.w)}


@kernel
def fir32(g: Inputs) -> Results:
    signal, taps = g.ints("signal", -32768, 32767, g.w + 31), g.ints("taps", -9000, 9000, 32)
    return {"out": i16(np.correlate(signal, taps) >> 15)}


@kernel
def matmul_q15(g: Inputs) -> Results:
    a, b = g.ints("a", -32768, 32767, g.h, 5), g.ints("b", -32768, 32767, 5, g.w)
    return {"out": i16((a @ b) >> 15)}


@kernel
def padded_conv(g: Inputs) -> Results:
    src = np.pad(g.i8("src", g.h, 3, g.w), [(1, 1), (1, 1), (0, 0)])
    around = windows(src, (3, 3), axis=(0, 1))
    sums = np.einsum("yxcij,fijc->yxf", around, g.i8("weights", 2, 3, 3, g.w))
    return {"out": i8((g.ints("bias", -9999, 9999, 2) + sums) >> 10)}


@kernel
def depthwise(g: Inputs) -> Results:
    around = windows(g.i8("src", g.h + 2, 4, g.w), (3, 3), axis=(0, 1))
    sums = np.einsum("yxcij,ijc->yxc", around, g.i8("weights", 3, 3, g.w))
    return {"out": i8((g.ints("bias", -9999, 9999, g.w) + sums) >> 8)}
