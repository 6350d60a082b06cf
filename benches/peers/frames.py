"""The memory that every contender works on: the twin of benches/host/frames.rs."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]
Job = Callable[[], object]

LEVEL = 40
SCALE = 0.0078125
OFFSET = -1.0


def aligned(values: Array, dtype: DTypeLike) -> Array:
    """A copy that starts on a cache line, so that no run is luckier than another."""
    size = values.size * np.dtype(dtype).itemsize
    room = np.empty(size + 64, np.uint8)
    start = -room.ctypes.data % 64
    copy: Array = room[start : start + size].view(dtype).reshape(values.shape)
    copy[...] = values
    return copy


def start_of(array: Array, *shape: int) -> Array:
    return array.reshape(-1)[: math.prod(shape)].reshape(shape)


class Frames:
    def __init__(self, height: int, width: int) -> None:
        random = np.random.default_rng(1)

        def noise(limit: int, dtype: DTypeLike) -> Array:
            return aligned(random.integers(0, limit, (height, width)), dtype)

        self.height, self.width = height, width
        self.gray, self.other = noise(256, np.uint8), noise(256, np.uint8)
        self.rgb565 = noise(65536, np.uint16)
        # Small whole numbers have the same sum in any order.
        self.reals, self.weights = noise(3, np.float32), noise(3, np.float32)
        self.bytes = aligned(np.zeros((height, width, 3)), np.uint8)
        self.background, self.floats = noise(256, np.uint8), noise(1, np.float32)
        self.counts = aligned(np.zeros(256), np.uint32)

        self.image = start_of(self.bytes, height, width)
        self.turned = start_of(self.bytes, width, height)
        self.inner = start_of(self.bytes, height - 2, width - 2)
        self.halved = start_of(self.bytes, height // 2, width // 2)
        self.by_row, self.by_column = start_of(self.floats, height), start_of(self.floats, width)

    def inputs(self) -> list[Array]:
        return [self.gray, self.other, self.rgb565, self.reals, self.weights]

    def results(self) -> list[Array]:
        return [self.bytes, self.background, self.floats, self.counts]

    def outcome(self, job: Job) -> list[bytes]:
        """What `job` makes of blank results."""
        for result in self.results():
            result.fill(0)
        self.background[...] = self.other
        job()
        return [result.tobytes() for result in self.results()]
