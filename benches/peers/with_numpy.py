"""Each job in NumPy, in the narrowest types and into existing arrays."""

import numpy as np
from frames import LEVEL, OFFSET, SCALE, Array, Frames, Job


def channels(p: Array) -> list[Array]:
    return [
        (p >> 8) & 0xF8 | p >> 13,
        (p >> 3) & 0xFC | (p >> 9) & 3,
        (p << 3) & 0xF8 | (p >> 2) & 7,
    ]


def bell(a: Array) -> Array:
    """Along the first axis."""
    total: Array = a[:-2] + 2 * a[1:-1] + a[2:]
    return total


def least(a: Array, out: Array | None = None) -> Array:
    """Along the first axis."""
    smallest: Array = np.minimum(np.minimum(a[:-2], a[1:-1]), a[2:], out=out)
    return smallest


def jobs(f: Frames) -> dict[str, Job]:
    def distance(a: Array, b: Array) -> Array:
        np.maximum(a, b, out=f.image)
        f.image -= np.minimum(a, b)
        return f.image

    def mark(values: Array) -> None:
        np.greater(values, LEVEL, out=f.image.view(np.bool_))
        np.negative(f.image, out=f.image)

    def normalize() -> None:
        np.multiply(f.gray, np.float32(SCALE), out=f.floats)
        f.floats += np.float32(OFFSET)

    def rgb565_to_gray() -> None:
        r, g, b = channels(f.rgb565)
        f.image[...] = (38 * r + 75 * g + 15 * b) >> 7

    def model_input() -> None:
        for at, channel in enumerate(channels(f.rgb565)):
            f.bytes[..., at] = channel ^ 128

    def motion() -> None:
        mark(distance(f.gray, f.background))
        f.background[...] = (f.background * np.uint16(7) + f.gray + 4) >> 3
        f.counts[0] = np.count_nonzero(f.image)

    def total() -> None:
        f.counts[0] = f.gray.sum(dtype=np.uint32)

    def gaussian3() -> None:
        f.image[...] = (bell(bell(np.pad(f.gray, 1, "edge").astype(np.uint16)).T).T + 8) >> 4

    def sobel() -> None:
        wide = f.gray.astype(np.int16)
        down, across = bell(wide), bell(wide.T).T
        edges = np.abs(down[:, 2:] - down[:, :-2]) + np.abs(across[2:] - across[:-2])
        f.inner[...] = np.minimum(edges, 255)

    def pool2() -> None:
        rows = np.add(f.gray[::2], f.gray[1::2], dtype=np.uint16)
        f.halved[...] = (rows[:, ::2] + rows[:, 1::2] + 2) >> 2

    def histogram() -> None:
        f.counts[:] = np.bincount(f.gray.ravel(), minlength=256)

    def dot_f32() -> None:
        f.by_row[0] = np.vdot(f.reals, f.weights)

    return {
        "frame_diff": lambda: distance(f.gray, f.other),
        "threshold": lambda: mark(f.gray),
        "row_sums": lambda: f.reals.sum(axis=1, out=f.by_row),
        "column_sums": lambda: f.reals.sum(axis=0, out=f.by_column),
        "transpose": lambda: np.copyto(f.turned, f.gray.T),
        "erode3": lambda: least(least(np.pad(f.gray, 1, "edge").T).T, f.image),
    } | {
        job.__name__: job
        for job in (
            normalize,
            rgb565_to_gray,
            model_input,
            motion,
            total,
            gaussian3,
            sobel,
            pool2,
            histogram,
            dot_f32,
        )
    }
