"""What each kernel of scales.rs computes."""

import numpy as np
from inputs import Array, Inputs, Results, kernel, u8
from pipelines import SOBEL, bell, correlate


def smooth(a: Array) -> Array:
    return bell(np.pad(a, 1, "reflect"), [1, 2, 1])


def gradient(a: Array) -> Array:
    padded = np.pad(a, 1, "reflect")
    return u8(abs(correlate(padded, SOBEL)) + abs(correlate(padded, SOBEL.T)))


def blocks(a: Array, side: int) -> Array:
    h, w = a.shape[0] // side, a.shape[1] // side
    return a[: side * h, : side * w].reshape(h, side, w, side)


def reduced(a: Array) -> Array:
    return np.asarray((blocks(smooth(a), 2).sum(axis=(1, 3)) + 2) >> 2)


def bilinear(a: Array, *shape: int) -> Array:
    for axis, to in enumerate(shape):
        size = a.shape[axis]
        centres = ((2 * np.arange(to) + 1) * size * 256 + to) // (2 * to) - 128
        near, far = (a.take((centres >> 8) + at, axis, mode="clip") for at in (0, 1))
        weights = np.expand_dims(centres & 255, 1 - axis)
        a = near * (256 - weights) + far * weights
    return np.asarray((a + 32768) >> 16)


def framed(g: Inputs) -> tuple[Array, tuple[slice, slice]]:
    """A frame, and a region of it that touches its bottom and its left."""
    top, left = int(g.given("top", 2)), int(g.given("left", 0))
    return g.u8("src", g.h + top, g.w + 3), np.s_[top:, left : left + g.w]


@kernel
def region(g: Inputs) -> Results:
    src, part = framed(g)
    return {"out": gradient(smooth(src))[part]}


@kernel
def region_between(g: Inputs) -> Results:
    src, part = framed(g)
    return {"out": gradient(smooth(src)[part])}


@kernel
def pyramid(g: Inputs) -> Results:
    return {"out": reduced(reduced(g.u8("src", 3 * g.h + 3, g.w + 4)))}


@kernel
def detail(g: Inputs) -> Results:
    src = g.u8("src", g.h + 3, g.w)
    enlarged = reduced(src).repeat(2, axis=0).repeat(2, axis=1)
    return {"out": src[: enlarged.shape[0], : enlarged.shape[1]] - enlarged}


@kernel
def pool3(g: Inputs) -> Results:
    return {"out": blocks(smooth(g.u8("src", 2 * g.h + 2, g.w + 1)), 3).max(axis=(1, 3))}


@kernel
def resized(g: Inputs) -> Results:
    return {"out": bilinear(g.u8("src"), g.h + 3, g.w // 2 + 1)}


@kernel
def blurred_and_resized(g: Inputs) -> Results:
    return {"out": bilinear(smooth(g.u8("src", 2 * g.h + 1, g.w)), g.h, g.w + 7)}
