"""Each job in Halide, under several hand schedules, of which the fastest counts.

The pipelines are compiled ahead of time for this machine and called through ctypes, as the Rust
contenders are, because a call through Halide's Python interface takes as long as a short job.
"""

import ctypes
import functools
import hashlib
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import halide as hl
import numpy as np
from frames import LEVEL, OFFSET, SCALE, Array, Frames, Job

x, y, c, xi, yi, lane = (hl.Var(name) for name in ("x", "y", "c", "xi", "yi", "lane"))
TYPES = {"u": hl.UInt, "i": hl.Int, "f": hl.Float}
# From the inputs and a number that varies the schedule, to the outputs.
Definition = Callable[..., list[Any]]
# Each with its inputs and outputs.
Definitions = dict[str, tuple[Definition, list[Array], list[Array]]]


def defined(value: Any, *variables: Any) -> Any:
    function = hl.Func()
    function[variables] = value
    return function


def pointwise(value: Any, lanes: int) -> list[Any]:
    return [defined(value, x, y).vectorize(x, lanes)]


def channels(p: Any) -> list[Any]:
    return [
        (p >> 8) & 0xF8 | p >> 13,
        (p >> 3) & 0xFC | (p >> 9) & 3,
        (p << 3) & 0xF8 | (p >> 2) & 7,
    ]


def rgb565_to_gray(src: Any, lanes: int) -> list[Any]:
    r, g, b = channels(src[x, y])
    return pointwise(hl.u8((38 * r + 75 * g + 15 * b) >> 7), lanes)


def model_input(src: Any, lanes: int) -> list[Any]:
    out = defined(hl.mux(c, [hl.u8(channel) ^ 128 for channel in channels(src[x, y])]), c, x, y)
    out.output_buffer().dim(0).set_bounds(0, 3).dim(1).set_stride(3)
    return [out.bound(c, 0, 3).unroll(c).vectorize(x, lanes)]


def summed(src: Any, term: Callable[[Any, Any], Any], lanes: int, narrow: bool = False) -> Any:
    """Over the whole frame, in `lanes` partial sums. Narrow ones are widened after each row."""
    across, down, last = (hl.RDom([(0, n)]) for n in (src.width() // lanes, src.height(), lanes))
    if narrow:
        row = defined(hl.u16(0), lane, y)
        row[lane, y] += hl.u16(term(across.x * lanes + lane, y))
        parts = defined(hl.u32(0), lane)
        parts[lane] += hl.u32(row[lane, down.x])
        row.compute_at(parts, down.x).vectorize(lane, lanes).update().vectorize(lane, lanes)
        parts.update().reorder(lane, down.x)
    else:
        both = hl.RDom([(0, src.width() // lanes), (0, src.height())])
        value = term(both.x * lanes + lane, both.y)
        parts = defined(hl.cast(value.type(), 0), lane)
        parts[lane] += value
    parts.compute_root().bound(lane, 0, lanes).vectorize(lane).update().vectorize(lane)
    return defined(hl.sum(parts[last.x]), x)


def motion(frame: Any, background: Any, lanes: int) -> list[Any]:
    """Halide cannot store and reduce in one loop, so the count is a second pass, over the mask."""
    moved = hl.select(hl.absd(frame[x, y], background[x, y]) > LEVEL, hl.u8(255), hl.u8(0))
    blend = hl.u8((7 * hl.u16(background[x, y]) + frame[x, y] + 4) >> 3)
    both = defined((moved, blend), x, y).vectorize(x, lanes, hl.TailStrategy.GuardWithIf)
    return [both, summed(frame, lambda i, j: both[i, j][0] & 1, lanes, narrow=True)]


def row_sums(src: Any, lanes: int) -> list[Any]:
    across, last = hl.RDom([(0, src.width() // lanes)]), hl.RDom([(0, lanes)])
    parts, total = defined(hl.f32(0), lane, y), defined(hl.f32(0), y)
    parts[lane, y] += src[across.x * lanes + lane, y]
    total[y] += parts[last.x, y]
    out = defined(total[y], y)
    parts.compute_at(out, y).vectorize(lane, lanes).update().reorder(lane, across.x).vectorize(
        lane, lanes
    )
    total.compute_at(out, y).update().atomic().vectorize(last.x)
    return [out]


def column_sums(src: Any, lanes: int) -> list[Any]:
    down, total = hl.RDom([(0, src.height())]), defined(hl.f32(0), x)
    total[x] += src[x, down.x]
    out = defined(total[x], x).vectorize(x, 64)
    if lanes == 64:
        total.compute_at(out, x).vectorize(x).update().vectorize(x)
    else:
        total.compute_root().vectorize(x, lanes).update().reorder(x, down.x).vectorize(x, lanes)
    return [out]


def transpose(src: Any, lanes: int) -> list[Any]:
    block = defined(src[x, y], x, y)
    turned = defined(block[y, x], x, y)
    out, side = defined(turned[x, y], x, y), lanes // 4
    out.tile(x, y, xi, yi, side, side).vectorize(xi).unroll(yi)
    block.compute_at(out, x).vectorize(x).unroll(y)
    turned.compute_at(out, x).vectorize(y).unroll(x)
    return [out]


def separable(
    src: Any, down: Callable[..., Any], across: Callable[..., Any], lanes: int
) -> list[Any]:
    """The vertical pass is kept for a row, with its ends repeated, so no vector meets a border."""
    rows = [hl.clamp(y + by, 0, src.height() - 1) for by in (-1, 0, 1)]
    inside, last = hl.RDom([(0, src.width() // lanes * lanes)]), src.width() - 1
    column = down(*(src[inside.x, row] for row in rows))
    padded = defined(hl.undef(column.type()), x, y)
    padded[inside.x, y] = column
    padded[-1, y] = padded[0, y]
    padded[last + 1, y] = padded[last, y]
    (out,) = pointwise(across(*(padded[x + by, y] for by in (-1, 0, 1))), lanes)
    padded.compute_at(out, y).store_in(hl.MemoryType.Stack).align_bounds(x, 32)
    padded.update(0).vectorize(inside.x, lanes)
    padded.update(1).unscheduled()
    padded.update(2).unscheduled()
    return [out]


def bell(a: Any, b: Any, c: Any) -> Any:
    return hl.i16(a) + 2 * hl.i16(b) + hl.i16(c)


def least(a: Any, b: Any, c: Any) -> Any:
    return hl.min(a, b, c)


def sobel(src: Any, lanes: int) -> list[Any]:
    down = [bell(*(src[x + i, y + j] for j in range(3))) for i in (0, 2)]
    across = [bell(*(src[x + i, y + j] for i in range(3))) for j in (0, 2)]
    edges = hl.i16(hl.abs(down[1] - down[0]) + hl.abs(across[1] - across[0]))
    return pointwise(hl.u8_sat(edges), lanes)


def pool2(src: Any, lanes: int) -> list[Any]:
    four = [hl.u16(src[2 * x + i, 2 * y + j]) for j in (0, 1) for i in (0, 1)]
    return pointwise(hl.u8((four[0] + four[1] + four[2] + four[3] + 2) >> 2), lanes)


def histogram(src: Any, lanes: int) -> list[Any]:
    tables = {32: 1, 64: 4}[lanes]
    pixels, each = (
        hl.RDom([(0, tables), (0, src.width() // tables), (0, src.height())]),
        hl.RDom([(0, tables)]),
    )
    bins = defined(hl.u32(0), x, c)
    bins[hl.i32(src[pixels.y * tables + pixels.x, pixels.z]), pixels.x] += 1
    bins.compute_root().vectorize(x, 8).update().unroll(pixels.x).unroll(pixels.y, 8 // tables)
    return [defined(hl.sum(bins[x, each.x]), x).bound(x, 0, 256).vectorize(x, 8)]


def definitions(f: Frames) -> Definitions:
    """The reductions take the width to be a multiple of 64."""
    gray, reals, count = [f.gray], [f.reals], f.counts[:1]
    return {
        "frame_diff": (
            lambda a, b, n: pointwise(hl.absd(a[x, y], b[x, y]), n),
            [f.gray, f.other],
            [f.image],
        ),
        "threshold": (
            lambda a, n: pointwise(hl.select(a[x, y] > LEVEL, hl.u8(255), hl.u8(0)), n),
            gray,
            [f.image],
        ),
        "normalize": (
            lambda a, n: pointwise(hl.f32(a[x, y]) * SCALE + OFFSET, n // 2),
            gray,
            [f.floats],
        ),
        "rgb565_to_gray": (rgb565_to_gray, [f.rgb565], [f.image]),
        "model_input": (lambda a, n: model_input(a, n // 2), [f.rgb565], [f.bytes]),
        "motion": (motion, [f.gray, f.background], [f.image, f.background, count]),
        "total": (lambda a, n: [summed(a, lambda i, j: a[i, j], n, narrow=True)], gray, [count]),
        "row_sums": (row_sums, reals, [f.by_row]),
        "column_sums": (column_sums, reals, [f.by_column]),
        "transpose": (transpose, gray, [f.turned]),
        "gaussian3": (
            lambda a, n: separable(a, bell, lambda *three: hl.u8((bell(*three) + 8) >> 4), n),
            gray,
            [f.image],
        ),
        "sobel": (lambda a, n: sobel(a, n // 2), gray, [f.inner]),
        "erode3": (lambda a, n: separable(a, least, least, n), gray, [f.image]),
        "pool2": (pool2, gray, [f.halved]),
        "histogram": (histogram, gray, [f.counts]),
        "dot_f32": (
            lambda a, b, n: [summed(a, lambda i, j: a[i, j] * b[i, j], n)],
            [f.reals, f.weights],
            [f.by_row[:1]],
        ),
    }


class Buffer(ctypes.Structure):
    """`halide_buffer_t`"""

    _fields_ = (
        ("device", ctypes.c_uint64 * 2),
        ("host", ctypes.c_void_p),
        ("flags", ctypes.c_uint64),
        ("type", ctypes.c_uint8 * 4),
        ("dimensions", ctypes.c_int32),
        ("dim", ctypes.POINTER(ctypes.c_int32)),
        ("padding", ctypes.c_void_p),
    )


def buffer(array: Array) -> Buffer:
    steps = np.array(array.strides) // array.itemsize
    axes = [
        n for axis in reversed(range(array.ndim)) for n in (0, array.shape[axis], steps[axis], 0)
    ]
    return Buffer(
        host=array.ctypes.data,
        type=("iuf".index(array.dtype.kind), 8 * array.itemsize, 1, 0),
        dimensions=array.ndim,
        dim=(ctypes.c_int32 * len(axes))(*axes),
    )


def jobs(known: Definitions, build: Path) -> dict[str, list[Job]]:
    target = hl.get_target_from_environment()
    for feature in ("NoAsserts", "NoBoundsQuery"):
        target = target.with_feature(getattr(hl.TargetFeature, feature))
    scripts = [script.read_text() for script in sorted(Path(__file__).parent.glob("*.py"))]
    key = hashlib.sha256(f"{hl.__file__} {target} {list(known)} {scripts}".encode())
    library, variants = build / f"halide-{key.hexdigest()[:12]}.so", (32, 64)
    if not library.exists():
        objects = [str(build / "runtime.o")]
        hl.compile_standalone_runtime(objects[0], target)
        for name, (define, inputs, _) in known.items():
            for variant in variants:
                sources = [hl.ImageParam(TYPES[a.dtype.kind](8 * a.itemsize), 2) for a in inputs]
                for source in sources:
                    source.dim(0).set_min(0).dim(1).set_min(0)
                outputs = define(*sources, variant)
                for output in (function.output_buffers()[0] for function in outputs):
                    for axis in range(output.dimensions()):
                        output.dim(axis).set_min(0)
                objects.append(str(build / f"{name}{variant}.o"))
                hl.Pipeline(outputs).compile_to_object(
                    objects[-1],
                    sources,
                    f"{name}{variant}",
                    target.with_feature(hl.TargetFeature.NoRuntime),
                )
        subprocess.run(["cc", "-shared", "-o", library, *objects], check=True)
    functions = ctypes.CDLL(str(library))
    return {
        name: [
            functools.partial(
                functions[f"{name}{variant}"], *(ctypes.byref(buffer(a)) for a in inputs + outputs)
            )
            for variant in variants
        ]
        for name, (_, inputs, outputs) in known.items()
    }
