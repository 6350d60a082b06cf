"""What each kernel of habits.rs computes."""

import math

import numpy as np
from inputs import Inputs, Results, i16, kernel
from numpy.lib.stride_tricks import sliding_window_view as windows


@kernel
def medians(g: Inputs) -> Results:
    src = g.u8("src")
    square = windows(np.pad(src, 2, "symmetric"), (5, 5))
    line = windows(np.pad(src, ((0, 0), (3, 3)), "edge"), 7, axis=1)
    return {
        "square": np.median(square, axis=(2, 3)).astype(int),
        "line": np.median(line, axis=2).astype(int),
    }


@kernel
def middle_frame(g: Inputs) -> Results:
    frames = g.f32("frames", 3, g.w)
    frames[1, 0] = np.nan
    return {"out": np.median(g.given("frames", frames), axis=0)}


@kernel
def spreads(g: Inputs) -> Results:
    whole = g.given("whole", 2_000_000_000 + g.random(0, 9))
    real = g.given("real", 4096 + g.random(-32, 32) / 4)
    return {"columns": real.std(axis=0), "return": [whole.var(), real.var()]}


@kernel
def masked(g: Inputs) -> Results:
    a, b = g.ints("a", -30_000, 30_000), g.i8("b")
    results = [(a[b > 0] * b[b > 0]).sum(), (1000 // b[b > 0]).sum()]
    a[a < 0] = i16(a[a < 0] * 2)
    a[b == b.max()] = b[b == b.max()]
    return {"a": a, "return": results}


@kernel
def ends(g: Inputs) -> Results:
    a = g.u8("a")
    return {"return": [a[-1, -2], np.argmax(a[0] > 128)]}


@kernel
def digits(g: Inputs) -> Results:
    a = g.given("a", g.random(0, 2**32 - 1, g.w) >> g.random(0, 32, g.w))
    rows = [[n.bit_count(), math.isqrt(n), max(n, 1).bit_length() - 1] for n in map(int, a)]
    return {"out": rows}


@kernel
def angles(g: Inputs) -> Results:
    a = g.given("a", g.random(-8, 8, g.w) / 8)
    parts = [np.tan(a), np.arcsin(a), np.arccos(a) / np.pi, np.arctan(9 * a), np.log2(a + 2)]
    return {"out": parts}
