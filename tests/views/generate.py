#!/usr/bin/env python3
"""Writes goldens/: what NumPy gives for seeded random views, and how it prints arrays."""

import argparse
import math
import sys
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

GOLDENS = Path(__file__).resolve().parent / "goldens"
SEED = 565
MAX_RANK = 4
REFUSALS = (IndexError, ValueError)
DTYPES = ["bool", "u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f4", "f8"]


def joined(values: Any) -> str:
    return ",".join(map(str, values))


def counting(shape: list[int]) -> Array:
    return np.arange(math.prod(shape), dtype=np.uint16).reshape(shape)


def describe(view: Array) -> str:
    """Shape, the strides that lead to an element, packedness, and a hash of the values in order."""
    axes = zip(view.shape, view.strides, strict=True)
    strides = [stride if length > 1 and view.size else 0 for length, stride in axes]
    digest = 0
    for value in view.flat:
        digest = (digest * 31 + int(value) + 1) % 2**32
    return f"{joined(view.shape)};{joined(strides)};{int(view.flags.c_contiguous)};{digest:x}"


def random_slice(rng: Random, length: int) -> slice:
    """Mostly a slice that keeps something, since every later step of an empty view is alike."""
    while True:
        start, stop = (rng.choice([None, rng.randint(-length - 2, length + 2)]) for _ in range(2))
        result = slice(start, stop, rng.choice([None, None, 1, -1, -1, 2, -2, 3, -3, 7]))
        if range(length)[result] or rng.random() < 0.08:
            return result


def spell_slice(part: slice) -> str:
    fields = [part.start, part.stop] + [part.step] * (part.step is not None)
    return ":".join("" if field is None else str(field) for field in fields)


def random_index(rng: Random, length: int) -> int:
    outside = length == 0 or rng.random() < 0.04
    return rng.choice([length, -length - 1]) if outside else rng.randrange(-length, length)


def random_lengths(rng: Random, size: int) -> list[int]:
    """A shape that nearly always holds `size` elements."""
    lengths = [1] * rng.randint(size != 1, MAX_RANK)
    if not lengths:
        return lengths
    rest = size
    for factor in range(2, size + 1):
        while rest % factor == 0:
            lengths[rng.randrange(len(lengths))] *= factor
            rest //= factor
    lengths[rng.randrange(len(lengths))] *= rest
    for replacement, chance in [(-1, 0.4), (5, 0.04), (-1, 0.03)]:
        if rng.random() < chance:
            lengths[rng.randrange(len(lengths))] = replacement
    return lengths


def random_step(rng: Random, view: Array) -> tuple[str, str]:
    """One method call: its code for chains.rs, and the same in Python."""
    kind = rng.choice("ssssifrrrbntT" if view.ndim else "rbn")
    axis = rng.randrange(max(view.ndim, 1))
    before = ":," * axis
    if kind == "s":
        part = spell_slice(random_slice(rng, view.shape[axis]))
        return f"s{axis},{part}", f"a[{before}{part}]"
    if kind == "i":
        index = random_index(rng, view.shape[axis])
        return f"i{axis},{index}", f"a[{before}{index},...]"
    if kind == "f":
        return f"f{axis}", f"np.flip(a, {axis})"
    if kind == "n" and view.ndim < MAX_RANK:
        axis = rng.randint(0, view.ndim)
        return f"n{axis}", f"np.expand_dims(a, {axis})"
    if kind == "t":
        order = rng.sample(range(view.ndim), view.ndim)
        return f"t{joined(order)}", f"a.transpose({order})"
    if kind == "r":
        shape = random_lengths(rng, view.size)
        return f"r{joined(shape)}", f"a.reshape({shape}, copy=False)"
    if kind == "b":
        shape = [rng.randint(1, 3) for _ in range(rng.randint(0, MAX_RANK - view.ndim))]
        shape += [rng.randint(0, 4) if n == 1 or rng.random() < 0.03 else n for n in view.shape]
        return f"b{joined(shape)}", f"np.broadcast_to(a, {shape})"
    return "T", "a.T"


def chains(rng: Random) -> Iterator[str]:
    for _ in range(4000):
        shape = [rng.choice([1, 2, 3, 4, 4, 5, 6, 6]) for _ in range(rng.randint(1, MAX_RANK))]
        view, words = counting(shape), [joined(shape)]
        try:
            for _ in range(rng.randint(1, 5)):
                word, python = random_step(rng, view)
                words.append(word)
                view = eval(python, {"a": view, "np": np})
            result = describe(view)
        except REFUSALS:
            result = "error"
        yield f"{' '.join(words)}={result}"


def random_subscript(rng: Random, shape: tuple[int, ...]) -> str:
    def item(length: int) -> str:
        index, part = str(random_index(rng, length)), spell_slice(random_slice(rng, length))
        return rng.choice([index, part, part, ":"])

    head = rng.randint(0, len(shape))
    items = [item(length) for length in shape[:head]]
    if not items or rng.random() < 0.4:
        items += ["...", *map(item, shape[rng.randint(head, len(shape)) :])]
    if len(shape) < MAX_RANK and rng.random() < 0.3:
        items.insert(rng.randint(0, len(items)), "None")
    return f"[{', '.join(items)}]"


def random_link(rng: Random, view: Array) -> tuple[str, str]:
    """One link of a `view!` chain, and the same in Python with copies refused."""
    kind = rng.choice("ssssrtT")
    if kind == "r":
        lengths = ", ".join(map(str, random_lengths(rng, view.size)))
        return f".reshape({lengths})", f".reshape([{lengths}], copy=False)"
    if kind == "t":
        order = [axis - rng.choice([0, view.ndim]) for axis in range(view.ndim)]
        link = f".transpose({', '.join(map(str, rng.sample(order, view.ndim)))})"
    else:
        link = ".T" if kind == "T" else random_subscript(rng, view.shape)
    return link, link


def spellings(rng: Random) -> Iterator[str]:
    """The arrays are those of the same names in spellings.rs."""
    packed = counting([4, 5, 6])
    arrays = {"packed": packed, "pitched": packed[::-1, 1:, :4], "strided": packed.T[::2]}
    yield "// Written by generate.py."
    yield "["
    for _ in range(300):
        text = rng.choice(list(arrays))
        view = arrays[text]
        try:
            for _ in range(rng.randint(1, 3)):
                link, python = random_link(rng, view)
                text += link
                view = np.asarray(eval(f"a{python}", {"a": view}))
            result = describe(view)
        except REFUSALS:
            result = "error"
        yield f'    (line!(), outcome(view!({text})), "{result}"),'
    yield "]"


def random_values(rng: Random, dtype: np.dtype[Any]) -> Array:
    count = rng.randint(1, 7)
    if dtype.kind == "b":
        return np.array([rng.random() < 0.7 for _ in range(count)])
    if dtype.kind != "f":
        limits, scale = np.iinfo(dtype), 2 ** rng.randrange(8 * dtype.itemsize)
        return np.array([rng.randint(limits.min, limits.max) // scale for _ in range(count)], dtype)
    centre = rng.choice([0, 0, 0, 1, 2, -3, 5, 7, -20, 30, 150 if dtype.itemsize == 8 else 6])
    spread, digits = rng.choice([0, 1, 4]), rng.choice([0, 1, 3, 17])
    specials = [0.0, -0.0, math.inf, -math.inf, math.nan, 1e-4, 1e6, 1e8]

    def value() -> float:
        text = f"{rng.uniform(-5, 9):.{digits}f}e{centre + rng.randint(-spread, spread)}"
        return rng.choice(specials) if rng.random() < 0.08 else float(text)

    return np.array([value() for _ in range(count)], dtype)


def printing(rng: Random) -> Iterator[str]:
    """Type code, shape, the bytes that repeat to fill it, and the text with `|` for a newline."""
    small = [[], [], [1], [4], [7], [7], [30], [2, 3], [2, 14], [2, 2, 3], [2, 1, 2, 2], [2, 0]]
    large = [[1001], [40, 30], [2, 600], [8, 2, 70], [7, 1, 1, 150]]
    for _ in range(700):
        dtype = np.dtype(rng.choice(DTYPES + ["f4", "f8"] * 6)).newbyteorder("<")
        shape = rng.choice(large if rng.random() < 0.05 else small)
        values = random_values(rng, dtype)
        text = str(np.resize(values, shape)).replace("\n", "|")
        yield f"{dtype.kind}{dtype.itemsize};{joined(shape)};{values.tobytes().hex()};{text}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="compare with the files, not write")
    check = parser.parse_args().check
    makers = {"chains.txt": chains, "spellings.in": spellings, "printing.txt": printing}
    texts = {GOLDENS / name: "\n".join(make(Random(SEED))) + "\n" for name, make in makers.items()}
    for path, text in texts.items():
        if not check:
            path.write_text(text)
        elif path.read_text() != text:
            sys.exit(f"{path} differs from what NumPy {np.__version__} gives: run {__file__}")


if __name__ == "__main__":
    main()
