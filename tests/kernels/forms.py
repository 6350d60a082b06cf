"""What each kernel of forms.rs computes."""

import numpy as np
from inputs import Array, Inputs, Results, i8, kernel, u8


@kernel
def slices(g: Inputs) -> Results:
    a = g.i8("a")
    out = a[::-1, ::-1].copy()
    out[1:-1, 1:-1] = a[2:, :-2]
    out[::2, -1] = a[::-2, 0]
    out[-1, 100:] = 7
    out[0, ::3] = a.T[::-3, -1]
    return {"out": out}


@kernel
def moving_slice(g: Inputs) -> Results:
    a = g.i8("a", g.w)
    start, stop, step = g.given("start", -17), g.given("stop", 4 * g.h), g.given("step", g.h)
    parts = a[start:stop:step], a[stop:start:-step]
    return {"return": [part @ np.arange(1, len(part) + 1) for part in parts]}


@kernel
def broadcasts(g: Inputs) -> Results:
    a, row, column = g.u8("a"), g.i8("row", g.w), g.u8("column", g.h, 1)
    return {"out": [a * row + column - g.u8("one", 1), column[:, 0, None] * row[None] + a[0]]}


@kernel
def permute(g: Inputs) -> Results:
    return {"out": g.u8("a", g.h, 5, 2, 3).transpose(-1, 0, 2, 1)}


@kernel
def gather(g: Inputs) -> Results:
    rows, columns = g.u8("rows", 9), g.ints("columns", 0, g.w + 4, 9)
    return {"out": g.i8("table", 8, g.w)[rows & 7, np.minimum(columns, g.w - 1)]}


@kernel
def borders(g: Inputs) -> Results:
    a = g.u8("a", g.w // 2)
    by = 2 * len(a)
    modes = [np.pad(a, by, "edge"), np.pad(a, by, "reflect"), np.pad(a, by, "wrap")]
    return {"out": [*modes, np.pad(a, by, constant_values=9)]}


@kernel
def along_axes(g: Inputs) -> Results:
    a = g.ints("a", -3, 3)

    def reduced(axis: int, factors: Array) -> Array:
        numbers = [a.sum(axis), factors.prod(axis), a.min(axis), a.max(axis)]
        tests = [(a > 0).sum(axis), (a > 2).any(axis), (a > -3).all(axis)]
        return np.array([*numbers, a.argmin(axis), a.argmax(axis), *tests])

    return {"down": reduced(0, a), "across": reduced(1, a | 1)}


@kernel
def nested(g: Inputs) -> Results:
    a = g.ints("a", -9, 9)
    place, triangle = np.unravel_index(a.argmax(), a.shape), np.tril(np.outer(a[0], a[-1]), -1)
    return {
        "return": np.array(
            [a.max(axis=1).sum(), a.max(axis=0).min(), *place, a.mean(), triangle.sum()]
        )
    }


@kernel
def with_nans(g: Inputs) -> Results:
    a = g.random(-5, 5, 5, g.w) / 2
    a[0, 0] = a[1, -1] = a[2, 1::7] = a[3] = np.nan
    g.given("a", a)
    pair = [np.minimum(a[:, 0], a[:, -1]), np.maximum(a[:, 0], a[:, -1])]
    values = np.array([a.min(1), a.max(1), np.nanmin(a, 1), np.nanmax(a, 1), *pair])
    return {"values": values, "places": [a.argmin(1), a.argmax(1)]}


@kernel
def integers(g: Inputs) -> Results:
    a = g.given("a", [-32768, -32768, 32767, 5, -7, *g.random(-999, 999, g.w)])
    b = g.given("b", [-1, -128, 127, 0, 2, *g.random(-128, 127, g.w)])
    by = np.where(b == 0, 1, b)
    quotients = np.where(b == 0, 0, [a // by, a % by, np.trunc(a / by).astype(int)])
    bits = [abs(a) // 7 + abs(a) % 7, a >> (b & 31), a << (b & 15), ~a & b | a ^ 0x55]
    limited = [np.clip(a, -100, abs(b)), abs(a - b), u8(a) + i8(-b)]
    wrapped = [a % 256 + (a * b).astype(np.int8), (a**11 + b).astype(np.int32)]
    return {"out": np.array([*quotients, *bits, *limited, *wrapped])}


@kernel
def functions(g: Inputs) -> Results:
    a = g.given("a", [0.5, 1.5, -2.5, *g.random(-32, 32, g.w) / 8])
    b = g.given("b", g.random(1, 32, len(a)) / 8)
    whole = [np.rint(a), np.floor(a), np.ceil(a), np.trunc(a)]
    powers = [np.sqrt(b), np.exp(a), np.log(b), np.log10(b), b**a]
    angles = [np.sin(a), np.cos(a), np.tanh(a), np.arctan2(a, b)]
    rest = [a * b + 0.5, np.clip(a, -1, b) + abs(a - b) - abs(a), np.fmod(a, b)]
    return {"out": np.array([*whole, *powers, *angles, *rest])}
