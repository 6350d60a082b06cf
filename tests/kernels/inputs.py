"""Seeded random arguments, which a reference draws by name as it goes."""

from collections.abc import Callable
from random import Random
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Results = dict[str, ArrayLike]
"""What a kernel leaves in its `&mut` arrays, by name, and under "return" what it returns."""


class Inputs:
    """Arrays are `h` by `w` unless a shape is given, and int64 or float64 whatever their type."""

    def __init__(self, seed: str, h: int, w: int) -> None:
        self.h, self.w = h, w
        self.rng = Random(seed)
        self.drawn: dict[str, Array] = {}

    def given(self, name: str, values: ArrayLike) -> Array:
        self.drawn[name] = np.array(values)
        return np.array(values)

    def random(self, lo: int, hi: int, *shape: int) -> Array:
        values = np.empty(shape or (self.h, self.w), np.int64)
        values.flat[:] = [self.rng.randint(lo, hi) for _ in range(values.size)]
        return values

    def ints(self, name: str, lo: int, hi: int, *shape: int) -> Array:
        return self.given(name, self.random(lo, hi, *shape))

    def u8(self, name: str, *shape: int) -> Array:
        return self.ints(name, 0, 255, *shape)

    def i8(self, name: str, *shape: int) -> Array:
        return self.ints(name, -128, 127, *shape)

    def f32(self, name: str, *shape: int) -> Array:
        """Eighths, which are short in decimal, exact in binary, and often ties for rounding."""
        return self.given(name, self.random(-32, 32, *shape) / 8)


Reference = Callable[[Inputs], Results]
REFERENCES: list[Reference] = []


def kernel(reference: Reference) -> Reference:
    REFERENCES.append(reference)
    return reference


def u8(x: Array) -> Array:
    return np.asarray(np.clip(x, 0, 255))


def i8(x: Array) -> Array:
    return np.asarray(np.clip(x, -128, 127))


def i16(x: Array) -> Array:
    return np.asarray(np.clip(x, -32768, 32767))
