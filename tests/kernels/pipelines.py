"""What each kernel of pipelines.rs computes."""

import numpy as np
from inputs import Array, Inputs, Results, kernel
from numpy.lib.stride_tricks import sliding_window_view as windows

SOBEL = np.outer([1, 2, 1], [-1, 0, 1])
RING_ROWS = np.array([-3, -3, -2, -1, 0, 1, 2, 3, 3, 3, 2, 1, 0, -1, -2, -3])


def boxes(a: Array, radius: int) -> Array:
    return windows(np.pad(a, radius, "edge"), (2 * radius + 1, 2 * radius + 1))


def neighbours(padded: Array) -> Array:
    """The nine frames of a 3 by 3 window."""
    return windows(padded, (3, 3)).transpose(2, 3, 0, 1)


def correlate(a: Array, taps: Array) -> Array:
    return np.asarray((windows(a, taps.shape) * taps).sum(axis=(2, 3)))


def bell(a: Array, taps: list[int]) -> Array:
    whole = sum(taps) ** 2
    return np.asarray((correlate(a, np.outer(taps, taps)) + whole // 2) // whole)


@kernel
def edges(g: Inputs) -> Results:
    b = bell(g.u8("src", g.h + 6, g.w + 6), [1, 2, 1])
    size = abs(correlate(b, SOBEL)) + abs(correlate(b, SOBEL.T))
    return {"out": 255 * windows(size > g.given("level", 330), (3, 3)).max(axis=(2, 3))}


@kernel
def harris(g: Inputs) -> Results:
    src = g.u8("src", g.h + 4, g.w + 4)
    gx, gy, box = correlate(src, SOBEL), correlate(src, SOBEL.T), np.ones((3, 3), int)
    a, b, c = (correlate(part, box).astype(np.float32) for part in (gx * gx, gx * gy, gy * gy))
    return {"out": a * c - b * b - np.float32(0.04) * (a + c) * (a + c)}


@kernel
def adaptive(g: Inputs) -> Results:
    src, radius = g.u8("src"), int(g.given("r", 3))
    total = boxes(src, radius).sum(axis=(2, 3))
    return {"out": 255 * ((src + g.given("c", 5)) * (2 * radius + 1) ** 2 > total)}


@kernel
def fast9(g: Inputs) -> Results:
    around, level = windows(g.u8("src", g.h + 6, g.w + 6), (7, 7)), g.given("t", 20)
    ring = around[..., 3 + RING_ROWS, 3 + np.roll(RING_ROWS, -4)] - around[..., 3, 3, None]
    arcs = windows(np.concatenate([ring, ring[..., :8]], axis=-1), 9, axis=-1)
    return {"out": 1 * ((arcs > level).all(-1) | (arcs < -level).all(-1)).any(-1)}


@kernel
def gamma_rgb(g: Inputs) -> Results:
    linear = g.u8("rgb", g.h, g.w, 3) / 255
    return {"out": np.rint(255 * linear ** g.given("power", 0.5)).astype(int)}


@kernel
def affine(g: Inputs) -> Results:
    src = g.u8("src")
    # The small frame has coordinates that do not fit 32 bits.
    m = g.given("m", [[60000 if g.h > 1 else 2**31 - 1, -17000, 9000], [9000, 60000, -30000]])
    y, x = np.indices(src.shape)
    u, v = (m[k, 0] * x + m[k, 1] * y + m[k, 2] for k in (0, 1))
    i, j, down, across = v >> 16, u >> 16, v >> 8 & 255, u >> 8 & 255

    def at(i: Array, j: Array) -> Array:
        return np.asarray(np.pad(src, 1)[np.clip(i, -1, g.h) + 1, np.clip(j, -1, g.w) + 1])

    top, bottom = (at(row, j) * (256 - across) + at(row, j + 1) * across for row in (i, i + 1))
    return {"out": (top * (256 - down) + bottom * down + 32768) >> 16}


@kernel
def block_match(g: Inputs) -> Results:
    a, b = (g.u8(name, 3 * g.h + 5, g.w + 6) for name in "ab")
    blocks = windows(a, (8, 8))[::8, ::8, None, None]
    around = windows(np.pad(b, 4, "edge"), (16, 16))[::8, ::8]
    costs = abs(windows(around, (8, 8), axis=(2, 3)) - blocks).sum(axis=(4, 5))
    best = costs.reshape(*costs.shape[:2], 81).argmin(-1)
    return {"flow": np.stack(np.divmod(best, 9), axis=-1) - 4}


@kernel
def butterflies(g: Inputs) -> Results:
    # Small whole numbers keep every step exact.
    twiddle = g.ints("twiddle", -1, 1, 256, 2) @ [1, 1j]
    values = g.ints("re", -3, 3, 512) + 1j * g.ints("im", -3, 3, 512)
    for stage in range(9):
        pairs = values.reshape(-1, 2, 1 << stage)
        turned = pairs[:, 1] * twiddle[:: 256 >> stage]
        pairs[:, 0], pairs[:, 1] = pairs[:, 0] + turned, pairs[:, 0] - turned
    return {"re": values.real, "im": values.imag}


@kernel
def canny(g: Inputs) -> Results:
    b = np.pad(bell(np.pad(g.u8("src"), 2, "edge"), [1, 4, 6, 4, 1]), 1, "edge")
    gx, gy = correlate(b, SOBEL), correlate(b, SOBEL.T)
    m = abs(gx) + abs(gy)
    n = neighbours(np.pad(m, 1))
    is_flat, is_steep = abs(gy) * 32768 < abs(gx) * 13573, abs(gy) * 32768 > abs(gx) * 79109
    peaks = [
        (m > n[1, 0]) & (m >= n[1, 2]),
        (m > n[0, 1]) & (m >= n[2, 1]),
        (m > n[0, 2]) & (m > n[2, 0]),
    ]
    peak = np.select(
        [is_flat, is_steep, (gx < 0) != (gy < 0)], peaks, (m > n[0, 0]) & (m > n[2, 2])
    )
    return {"out": (peak & (m > g.given("low", 60))) * (1 + (m > g.given("high", 120)))}


@kernel
def isp(g: Inputs) -> Results:
    h, w = g.h // 2 * 2 + 2, g.w // 16 * 16 + 16
    raw, mesh = g.u8("raw", h, w * 5 // 4), g.ints("mesh", 200, 330, h // 16 + 2, w // 16 + 1)
    matrix = g.given("matrix", g.random(-60, 60, 3, 3) + 256 * np.eye(3, dtype=int))
    y, x = np.indices((h, w))
    sample = raw[y, x // 4 * 5 + x % 4] << 2 | (raw[y, x // 4 * 5 + 4] >> 2 * (x % 4)) & 3
    rows = (y // 16, y // 16 + 1)
    top, bottom = (mesh[j, x // 16] * (16 - x % 16) + mesh[j, x // 16 + 1] * (x % 16) for j in rows)
    gain: Array = (top * (16 - y % 16) + bottom * (y % 16)) // 256
    shaded = np.minimum(np.maximum(sample - g.given("black", 64), 0) * gain >> 8, 1023)
    p = np.minimum(shaded * g.ints("balance", 220, 300, 2, 2)[y % 2, x % 2] >> 8, 1023)
    n = neighbours(np.pad(p, 1, "reflect"))
    across, down = (n[1, 0] + n[1, 2] + 1) >> 1, (n[0, 1] + n[2, 1] + 1) >> 1
    cross = (n[1, 0] + n[1, 2] + n[0, 1] + n[2, 1] + 2) >> 2
    corners = (n[::2, ::2].sum(axis=(0, 1)) + 2) >> 2
    colours = [[p, across, down, corners], [cross, p, p, cross], [corners, down, across, p]]
    rgb = np.stack([np.choose(2 * (y % 2) + x % 2, sites) for sites in colours], -1)
    encoded = g.u8("gamma", 1024)[np.clip((rgb @ matrix.T + 128) >> 8, 0, 1023)]
    return {"out": ((encoded >> [3, 2, 3]) << [11, 5, 0]).sum(-1)}


@kernel
def open_close(g: Inputs) -> Results:
    opened = boxes(boxes(g.u8("src"), 1).min(axis=(2, 3)), 2).max(axis=(2, 3))
    return {"out": boxes(opened, 1).min(axis=(2, 3))}


@kernel
def erode_in_place(g: Inputs) -> Results:
    return {"image": boxes(g.u8("image"), 1).min(axis=(2, 3))}


@kernel
def median5(g: Inputs) -> Results:
    return {"out": np.median(boxes(g.u8("src"), 2), axis=(2, 3)).astype(int)}


@kernel
def hysteresis(g: Inputs) -> Results:
    e = g.given("e", np.digitize(g.random(0, 99), [55, 95]))
    while (weak := (e == 1) & (boxes(e, 1).max(axis=(2, 3)) == 2)).any():
        e[weak] = 2
    return {"e": e}
