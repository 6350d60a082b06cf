"""What each kernel of jobs.rs computes."""

import zlib

import numpy as np
from inputs import Array, Inputs, Results, i16, kernel, u8
from numpy.lib.stride_tricks import sliding_window_view as windows


@kernel
def otsu(g: Inputs) -> Results:
    pixels = np.concatenate([g.random(20, 110, 5 * g.w), g.random(90, 240, 9 * g.w)])
    g.given("bins", np.bincount(pixels, minlength=256))

    def spread(level: int) -> float:
        dark, light = pixels[pixels <= level], pixels[pixels > level]
        return float(dark.size * light.size * (dark.mean() - light.mean()) ** 2)

    return {"return": max(range(pixels.min(), pixels.max()), key=spread)}


@kernel
def white_balance(g: Inputs) -> Results:
    src = g.given("src", g.random(0, 255, g.h, g.w, 3) // [1, 2, 3])
    gain = 256 * src.sum() // (3 * src.sum(axis=(0, 1)))
    return {"gain": gain, "out": u8((src * gain + 128) >> 8)}


@kernel
def median3(g: Inputs) -> Results:
    return {"out": np.median(windows(np.pad(g.u8("src"), 1, "edge"), (3, 3)), axis=(2, 3))}


@kernel
def match_template(g: Inputs) -> Results:
    costs = abs(windows(g.u8("src", g.h + 1, g.w + 2), (2, 3)) - g.u8("patch", 2, 3)).sum(
        axis=(2, 3)
    )
    return {"return": np.unravel_index(costs.argmin(), costs.shape)}


@kernel
def decode_boxes(g: Inputs) -> Results:
    raw, anchors = g.f32("raw", g.h, 3, 2, 8), g.f32("anchors", 2, 2)
    odds, (y, x, _) = 1 / (1 + np.exp(-raw)), np.indices(raw.shape[:3])
    width, height = np.moveaxis(anchors * np.exp(raw[..., 2:4]), -1, 0)
    score, best = odds[..., 4] * odds[..., 5:].max(axis=-1), raw[..., 5:].argmax(axis=-1)
    parts = [(x + odds[..., 0]) / 3, (y + odds[..., 1]) / g.h, width, height, score, best]
    return {"out": np.stack(parts, -1)}


def covered(box: Array, shape: tuple[int, ...]) -> Array:
    mask = np.zeros(shape, bool)
    mask[box[0] : box[0] + box[2], box[1] : box[1] + box[3]] = True
    return mask


@kernel
def suppress(g: Inputs) -> Results:
    masks = np.array([covered(box, (20, 20)) for box in g.ints("boxes", 2, 9, g.w, 4)])
    keep = np.zeros(g.w, bool)
    for n, mask in enumerate(masks):
        keep[n] = all(4 * (mask & kept).sum() <= (mask | kept).sum() for kept in masks[keep])
    return {"keep": keep, "return": keep.sum()}


@kernel
def ring_fir(g: Inputs) -> Results:
    signal, taps = g.ints("signal", -32768, 32767, g.w), g.ints("taps", -20000, 20000, 5)
    ring, head = g.ints("ring", -32768, 32767, 5), int(g.given("head", 3))
    history, end = np.concatenate([np.roll(ring, -head), signal]), (head + g.w) % 5
    out = i16(np.convolve(history[1:], taps, "valid") >> 15)
    return {"ring": np.roll(history[-5:], end), "out": out, "return": end}


@kernel
def unpack_bits(g: Inputs) -> Results:
    bits = g.u8("bits", g.h, (g.w + 7) // 8).astype(np.uint8)
    return {"out": np.unpackbits(bits, axis=1, count=g.w).astype(bool)}


@kernel
def pack_bits(g: Inputs) -> Results:
    return {"out": np.packbits(g.given("src", g.random(0, 1) == 1), axis=1)}


@kernel
def nearest(g: Inputs) -> Results:
    return {"out": g.u8("src")[np.ix_(np.arange(7) * g.h // 7, np.arange(11) * g.w // 11)]}


@kernel
def box_blur(g: Inputs) -> Results:
    padded = np.pad(g.u8("src"), g.given("radius", 2), "reflect")
    return {"out": windows(padded, (5, 5)).sum(axis=(2, 3)) // 25}


@kernel
def invert_boxes(g: Inputs) -> Results:
    img, boxes = g.u8("img"), g.given("boxes", g.random(0, 20, 6, 4) // [5, 1, 5, 2])
    times = np.sum([covered(box, img.shape) for box in boxes], axis=0)
    return {"img": np.where(times % 2, 255 - img, img), "return": times.sum()}


@kernel
def crc32(g: Inputs) -> Results:
    return {"return": zlib.crc32(g.u8("bytes", g.w).astype(np.uint8).tobytes())}


@kernel
def sort(g: Inputs) -> Results:
    return {"values": np.sort(g.ints("values", -20, 20, g.w))}
