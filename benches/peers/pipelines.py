"""Times three pipelines of tests/kernels/pipelines.rs beside OpenCV and hand-scheduled Halide."""

import ctypes
import functools
import sys
from collections.abc import Callable
from typing import Any

import compare
import cv2
import halide as hl
import numpy as np
import with_halide
from frames import Array, Frames, Job, start_of
from with_halide import bell, defined, x, y, yi

LEVEL = 330
# OpenCV's response is that of gradients which it has divided by this.
HARRIS_SCALE = 4 * 3 * 255


def scheduled(out: Any, stages: list[Any], lanes: int, variant: int) -> list[Any]:
    """Each of `stages` is kept: in a ring of rows, or for a strip of 16 rows at a time."""
    out.vectorize(x, lanes)
    if variant == 64:
        out.split(y, y, yi, 16)
    for stage in stages:
        stage.compute_at(out, y).vectorize(x, lanes)
        if variant == 32:
            stage.store_root()
    return [out]


def gradients(image: Any) -> list[Any]:
    down = [bell(*(image[x + i, y + j] for j in range(3))) for i in (0, 2)]
    across = [bell(*(image[x + i, y + j] for i in range(3))) for j in (0, 2)]
    return [down[1] - down[0], across[1] - across[0]]


def edges(src: Any, variant: int) -> list[Any]:
    across = defined(bell(*(src[x + i, y] for i in range(3))), x, y)
    smooth = defined(hl.u8((bell(*(across[x, y + j] for j in range(3))) + 8) >> 4), x, y)
    gx, gy = gradients(smooth)
    strong = defined(hl.select(hl.abs(gx) + hl.abs(gy) > LEVEL, hl.u8(255), hl.u8(0)), x, y)
    wide = defined(hl.max(*(strong[x + i, y] for i in range(3))), x, y)
    out = defined(hl.max(*(wide[x, y + j] for j in range(3))), x, y)
    return scheduled(out, [across, smooth, strong], 32, variant)


def harris(src: Any, variant: int) -> list[Any]:
    gx, gy = (defined(slope, x, y) for slope in gradients(src))

    def along(first: Any, second: Any) -> Any:
        products = [hl.i32(first[x + i, y]) * hl.i32(second[x + i, y]) for i in range(3)]
        return defined(products[0] + products[1] + products[2], x, y)

    rows = [along(gx, gx), along(gx, gy), along(gy, gy)]
    a, b, c = (hl.f32(row[x, y] + row[x, y + 1] + row[x, y + 2]) for row in rows)
    out = defined(a * c - b * b - hl.f32(0.04) * (a + c) * (a + c), x, y)
    return scheduled(out, [gx, gy, *rows], 16, variant)


def open_close(src: Any, variant: int) -> list[Any]:
    """Each vertical pass is kept for a row, with its ends repeated, so no vector meets a border."""
    stages, last = [src], src.width() - 1
    steps: list[tuple[Callable[..., Any], int]] = [(hl.min, 1), (hl.max, 2), (hl.min, 1)]
    for pick, radius in steps:
        near, inside = range(-radius, radius + 1), hl.RDom([(0, src.width() // 32 * 32)])
        rows = [hl.clamp(y + j, 0, src.height() - 1) for j in near]
        padded = defined(hl.undef(hl.UInt(8)), x, y)
        padded[inside.x, y] = pick(*(stages[-1][inside.x, row] for row in rows))
        for beyond in range(1, radius + 1):
            padded[-beyond, y] = padded[0, y]
            padded[last + beyond, y] = padded[last, y]
        stages.append(defined(pick(*(padded[x + i, y] for i in near)), x, y))
        padded.compute_at(stages[-1], yi if len(stages) > 3 and variant == 64 else y)
        padded.store_in(hl.MemoryType.Stack).align_bounds(x, 32).update(0).vectorize(inside.x, 32)
        for update in range(2 * radius):
            padded.update(1 + update).unscheduled()
    return scheduled(stages[-1], stages[1:-1], 32, variant)


def with_opencv(src: Array, outs: dict[str, Array]) -> dict[str, Callable[[], Array]]:
    """Each gives a view of its result, which for a window without a border is a crop."""
    cv2.setNumThreads(1)
    one, two = np.empty_like(src), np.empty_like(src)
    gx, gy, zeros = (np.zeros(src.shape, np.int16) for _ in range(3))
    response = np.empty(src.shape, np.float32)
    three, five = np.ones((3, 3), np.uint8), np.ones((5, 5), np.uint8)

    def edges() -> Array:
        cv2.spatialGradient(cv2.GaussianBlur(src, (3, 3), 0, one), gx, gy)
        cv2.add(cv2.absdiff(gx, zeros, gx), cv2.absdiff(gy, zeros, gy), gx)
        cv2.compare(gx, np.array([LEVEL], float), cv2.CMP_GT, one)
        cv2.dilate(one, three, two)
        return two[3:-3, 3:-3]

    return {
        "edges": edges,
        "harris": lambda: cv2.cornerHarris(src, 3, 3, 0.04, response)[2:-2, 2:-2],
        "open_close": lambda: cv2.erode(
            cv2.dilate(cv2.erode(src, three, one), five, two), three, outs["open_close"]
        ),
    }


def agree(ours: Array, theirs: Array) -> bool:
    """Floats may differ in their last bits, where products are fused or scaled."""
    margin = 1e-5 * abs(ours).max() if ours.dtype.kind == "f" else 0
    return bool(np.allclose(ours, theirs, rtol=0, atol=margin))


def main() -> None:
    library, (height, width) = compare.rust_library(), compare.SHAPE
    run = ctypes.CDLL(str(library)).run_pipeline
    run.argtypes, run.restype = [ctypes.c_uint32, *[ctypes.c_size_t] * 4], ctypes.c_bool
    frames, build = Frames(height, width), library.parent / "halide"
    build.mkdir(exist_ok=True)
    src, memory = frames.gray, frames.floats
    outs = {
        "edges": start_of(memory.view(np.uint8), height - 6, width - 6),
        "harris": start_of(memory, height - 4, width - 4),
        "open_close": start_of(memory.view(np.uint8), height, width),
    }
    known: with_halide.Definitions = {
        define.__name__: (define, [src], [outs[define.__name__]])
        for define in (edges, harris, open_close)
    }
    halide, opencv = with_halide.jobs(known, build), with_opencv(src, outs)

    jobs: compare.Jobs = {}
    for number, (name, out) in enumerate(outs.items()):
        ours: Job = functools.partial(run, number, height, width, src.ctypes.data, out.ctypes.data)
        if not ours():
            sys.exit(f"{name}: the kernel refuses the frame")
        expected = out.copy()
        for schedule in halide[name]:
            out.fill(0)
            schedule()
            if not agree(expected, out):
                sys.exit(f"{name}: Halide does not agree with ndkernel")
        out.fill(0)
        if not agree(
            expected, opencv[name]() * (float(HARRIS_SCALE**4) if name == "harris" else 1)
        ):
            sys.exit(f"{name}: OpenCV does not agree with ndkernel")
        jobs[name] = {"ndkernel": [ours], "Halide": halide[name], "OpenCV": [opencv[name]]}

    print("| Pipeline | ndkernel, µs | Halide | OpenCV |\n| --- | --: | --: | --: |")
    for name, row in compare.measure(jobs, 100).items():
        ratios = " | ".join(f"{row[peer] / row['ndkernel']:.2f}" for peer in ("Halide", "OpenCV"))
        print(f"| {name} | {row['ndkernel'] * 1e6:.0f} | {ratios} |")


if __name__ == "__main__":
    main()
