"""What each kernel of acceptance.rs computes."""

import numpy as np
from inputs import Array, Inputs, Results, i8, i16, kernel, u8
from numpy.lib.stride_tricks import sliding_window_view as windows


def rgb(p: Array) -> Array:
    r, g, b = p >> 11, (p >> 5) & 63, p & 31
    return np.stack([r << 3 | r >> 2, g << 2 | g >> 4, b << 3 | b >> 2], axis=-1)


@kernel
def add_sat(g: Inputs) -> Results:
    return {"out": u8(g.u8("a") + g.u8("b"))}


@kernel
def frame_diff(g: Inputs) -> Results:
    return {"out": abs(g.u8("a") - g.u8("b"))}


@kernel
def threshold(g: Inputs) -> Results:
    return {"out": 255 * (g.ints("src", 98, 102) > g.given("level", 100))}


@kernel
def normalize(g: Inputs) -> Results:
    return {"out": g.u8("src") * g.given("scale", 0.125) + g.given("offset", -1.0)}


@kernel
def quantize(g: Inputs) -> Results:
    return {"out": i8(np.rint(g.f32("src") * g.given("scale", 36.0)))}


@kernel
def rgb565_to_gray(g: Inputs) -> Results:
    return {"out": rgb(g.ints("src", 0, 65535)) @ [38, 75, 15] >> 7}


@kernel
def model_input(g: Inputs) -> Results:
    return {"out": rgb(g.ints("src", 0, 65535)) - 128}


@kernel
def motion(g: Inputs) -> Results:
    frame, old = g.u8("frame"), g.u8("background")
    moved = abs(frame - old) > g.given("level", 40)
    return {"mask": 255 * moved, "background": (7 * old + frame + 4) >> 3, "return": moved.sum()}


@kernel
def total(g: Inputs) -> Results:
    return {"return": g.u8("src").sum()}


@kernel
def row_sums(g: Inputs) -> Results:
    return {"out": g.f32("src").sum(axis=1)}


@kernel
def column_sums(g: Inputs) -> Results:
    return {"out": g.f32("src").sum(axis=0)}


@kernel
def transpose(g: Inputs) -> Results:
    return {"out": g.u8("src").T}


@kernel
def decimate(g: Inputs) -> Results:
    return {"out": g.u8("src")[::2, ::2]}


@kernel
def gaussian3(g: Inputs) -> Results:
    weighted = windows(np.pad(g.u8("src"), 1, "edge"), (3, 3)) * np.outer([1, 2, 1], [1, 2, 1])
    return {"out": (weighted.sum(axis=(2, 3)) + 8) >> 4}


@kernel
def sobel(g: Inputs) -> Results:
    k, w = (
        np.outer([1, 2, 1], [-1, 0, 1]),
        windows(g.ints("src", 80, 180, g.h + 2, g.w + 2), (3, 3)),
    )
    return {"out": u8(abs((w * k).sum(axis=(2, 3))) + abs((w * k.T).sum(axis=(2, 3))))}


@kernel
def erode3(g: Inputs) -> Results:
    return {"out": windows(np.pad(g.u8("src"), 1, "edge"), (3, 3)).min(axis=(2, 3))}


@kernel
def pool2(g: Inputs) -> Results:
    return {"out": (windows(g.u8("src", g.h + 1, g.w), (2, 2))[::2, ::2].sum(axis=(2, 3)) + 2) >> 2}


@kernel
def extremes(g: Inputs) -> Results:
    src = g.f32("src")
    src.flat[::3] = np.nan
    return {"return": [np.nanmin(g.given("src", src)), np.nanmax(src)]}


@kernel
def best_class(g: Inputs) -> Results:
    scores = g.ints("scores", -9, -2)
    return {"class": scores.argmax(axis=1), "score": scores.max(axis=1)}


@kernel
def dot_i8(g: Inputs) -> Results:
    return {"return": g.i8("a", g.h * g.w) @ g.i8("b", g.h * g.w)}


@kernel
def dot_f32(g: Inputs) -> Results:
    return {"return": g.f32("a", g.h * g.w) @ g.f32("b", g.h * g.w)}


@kernel
def matmul(g: Inputs) -> Results:
    return {"out": g.f32("a", g.h + 1, 5) @ g.f32("b", 5, g.w)}


@kernel
def dense_i8(g: Inputs) -> Results:
    return {"out": i8(g.i8("weights", g.h + 1, g.w) @ g.i8("input", g.w) >> 7)}


@kernel
def fir(g: Inputs) -> Results:
    signal, taps = g.ints("signal", -32768, 32767, 2 * g.w), g.ints("taps", -30000, 30000, g.h + 1)
    return {"out": i16(np.correlate(signal, taps) >> 15)}


@kernel
def lookup(g: Inputs) -> Results:
    return {"out": g.u8("table", 256)[g.u8("src")]}


@kernel
def histogram(g: Inputs) -> Results:
    return {"bins": np.bincount(g.u8("src").ravel(), minlength=256)}


@kernel
def integral(g: Inputs) -> Results:
    return {"out": g.u8("src").cumsum(axis=0).cumsum(axis=1)}


@kernel
def standardize(g: Inputs) -> Results:
    return {"out": (g.u8("src", g.h, g.w, 3) - g.f32("centre", 3)) * g.f32("scale", 3)}


@kernel
def to_planar(g: Inputs) -> Results:
    return {"out": g.u8("src", g.h, g.w, 3).transpose(2, 0, 1)}


@kernel
def color_matrix(g: Inputs) -> Results:
    m = g.given("m", [[410, -120, -34], [-70, 380, -54], [-10, -150, 416]])
    return {"out": u8((g.u8("src", g.h, g.w, 3) @ m.T + 128) >> 8)}


@kernel
def yuv422_to_rgb(g: Inputs) -> Results:
    src, pair = g.u8("src", g.h, g.w, 2), np.arange(g.w) // 2 * 2
    y, cb = src[..., 0], src[:, pair, 1] - 128
    cr = src[..., 1].take(pair + 1, axis=1, mode="clip") - 128
    channels = [y + (179 * cr >> 7), y - (44 * cb + 91 * cr >> 7), y + (227 * cb >> 7)]
    return {"out": u8(np.stack(channels, -1))}


@kernel
def debayer(g: Inputs) -> Results:
    raw = g.u8("raw", g.h + 1, g.w)
    site = (np.indices(raw.shape) % 2).sum(axis=0)
    square, diamond = np.outer([1, 2, 1], [1, 2, 1]), np.array([[0, 1, 0], [1, 4, 1], [0, 1, 0]])
    planes = [
        (windows(np.pad(raw * (site == c), 1, "reflect"), (3, 3)) * k).sum(axis=(2, 3)) >> 2
        for c, k in enumerate([square, diamond, square])
    ]
    return {"out": np.stack(planes, -1)}


@kernel
def thermal(g: Inputs) -> Results:
    t = g.ints("t", 29000, 31500)
    return {"out": (t - t.min()) * 255 // max(t.max() - t.min(), 1)}


@kernel
def equalize(g: Inputs) -> Results:
    src = g.ints("src", 60, 140)
    table = np.bincount(src.ravel(), minlength=256).cumsum() * 255 // src.size
    return {"bins": table, "out": table[src]}


@kernel
def resize(g: Inputs) -> Results:
    src = g.u8("src")
    py, px = (np.arange(o) * ((n << 16) // o) for n, o in zip(src.shape, (7, 11), strict=True))
    p, fy, fx = np.pad(src, (0, 1), "edge"), (py[:, None] >> 8) & 255, (px >> 8) & 255
    rows = (256 - fx) * p[:, px >> 16] + fx * p[:, (px >> 16) + 1]
    return {"out": ((256 - fy) * rows[py >> 16] + fy * rows[(py >> 16) + 1] + 32768) >> 16}


@kernel
def remap(g: Inputs) -> Results:
    at = g.given("map", np.stack([g.random(-1, n, 3, 9) for n in (g.h, g.w)], -1))
    return {"out": np.pad(g.u8("src"), 1)[at[..., 0] + 1, at[..., 1] + 1]}


@kernel
def moments(g: Inputs) -> Results:
    y, x = np.nonzero(g.u8("src") > g.given("level", 128))
    return {"return": np.array([len(x), x.sum(), y.sum(), x @ y])}


@kernel
def disparity(g: Inputs) -> Results:
    a, b = (windows(g.u8(name, g.h + 3, g.w + 18), (4, 4)) for name in ("left", "right"))
    costs = [abs(a[:, : g.w] - b[:, d : d + g.w]).sum(axis=(2, 3)) for d in range(16)]
    return {"out": np.argmin(costs, axis=0)}


@kernel
def conv2d(g: Inputs) -> Results:
    src, weights = g.i8("src", g.h + 2, 5, g.h + 1), g.i8("weights", g.h + 1, 3, 3, g.h + 1)
    sums = np.einsum("yxcij,fijc->yxf", windows(src, (3, 3), (0, 1)), weights)
    return {"out": i8((sums + g.ints("bias", -9999, 9999, g.h + 1)) >> g.given("shift", 9))}


@kernel
def softmax(g: Inputs) -> Results:
    e = np.exp(g.f32("logits"))
    return {"out": e / e.sum(axis=1, keepdims=True)}


@kernel
def detections(g: Inputs) -> Results:
    hits, keep = np.flatnonzero(g.i8("score", g.h * g.w) > g.given("level", 40)), g.u8("keep", 8)
    keep[: len(hits)] = hits[: len(keep)]
    return {"keep": keep, "return": len(hits)}


@kernel
def biquad(g: Inputs) -> Results:
    c, state = g.given("c", [0.25, 0.5, 0.25, -0.375, 0.125]), g.f32("state", 2)
    out = []
    for x in g.f32("signal", g.w):
        out.append(y := c[0] * x + state[0])
        state = np.array([c[1] * x - c[3] * y + state[1], c[2] * x - c[4] * y])
    return {"out": out, "state": state}


@kernel
def events(g: Inputs) -> Results:
    img, gain = g.u8("img"), g.given("gain", 100)
    for y, x, on in g.given("list", np.stack([g.random(0, n, 40) for n in (g.h, g.w, 1)], -1)):
        if y < g.h and x < g.w:
            img[y, x] = u8(img[y, x] + (gain if on else -gain))
    return {"img": img}
