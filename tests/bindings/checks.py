"""Calls awkward.rs's kernels in MicroPython, with each kind of argument, right and wrong."""

import gc
import sys
from array import array
from collections import namedtuple

# MicroPython has no `typing`, and evaluates no annotation.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

standins: "Any" = __import__("standins")
sys.modules["image"] = standins
SHAPE = (2, 3)


def equal(found: object, expected: object) -> None:
    assert found == expected, (found, expected)


def raises(kind: type, cause: str, kernel: "Any", *arguments: object, **keywords: object) -> None:
    try:
        kernel(*arguments, **keywords)
    except Exception as error:
        assert type(error) is kind and cause in str(error), (cause, error)
    else:
        raise AssertionError("no error: " + cause)


def byte_view(memory: bytearray, offset: int, shape: object, strides: object) -> "Any":
    return standins.view(memory, "B", 1, offset, shape, strides)


def check_arrays(kernels: "Any") -> None:
    memory, out = bytearray([1, 2, 3, 4, 5, 6]), bytearray(6)
    for source, expected in [
        ((bytes(memory), SHAPE), [1, 2, 3, 4, 5, 6]),
        ((memoryview(b"\0" + memory)[1:], [2, 3]), [1, 2, 3, 4, 5, 6]),
        (byte_view(memory, 2, SHAPE, (3, -1)), [3, 2, 1, 6, 5, 4]),
        (byte_view(memory, 3, SHAPE, (-3, 1)), [4, 5, 6, 1, 2, 3]),
        (byte_view(memory, 0, SHAPE, (1, 2)), [1, 3, 5, 2, 4, 6]),
        (standins.Image(3, 2, standins.GRAYSCALE, memory), [1, 2, 3, 4, 5, 6]),
    ]:
        equal(kernels.copy(source, (out, SHAPE)), None)
        equal(list(out), expected)
    kernels.copy(out=byte_view(out, 5, SHAPE, (-3, -1)), src=(memory, SHAPE))
    equal(list(out), [6, 5, 4, 3, 2, 1])

    kernels.copy((b"", (0, 3)), (bytearray(), (0, 3)))
    kernels.copy(byte_view(memory, -1, (2, 0), (3, -1)), byte_view(memory, 0, (2, 0), (3, 1)))
    equal(kernels.lambda_(b"", 0, array("B")), 0)

    white_then_black = bytearray([255] * 6 + [0] * 6)
    for pixels in [
        standins.Image(3, 2, standins.RGB565, white_then_black),
        (white_then_black, SHAPE),
        (array("H", [65535] * 3 + [0] * 3), SHAPE),
        standins.view(white_then_black, "H", 2, 0, SHAPE, (6, 2)),
    ]:
        out = bytearray(6)
        kernels.gray(pixels, standins.Image(3, 2, standins.GRAYSCALE, out))
        equal(list(out), [250, 250, 250, 0, 0, 0])

    equal(kernels.lambda_(bytes([0, 1, 7]), 10, memoryview(out)[:3]), 2)
    equal(list(out[:3]), [2 * digit + 13 for digit in b"013"])


def check_refused_arrays(kernels: "Any") -> None:
    class Bytes(bytearray):
        pass

    class ndarray:
        pass

    namesake = namedtuple("ndarray", "a b")  # type: ignore[name-match]
    memory, out = bytearray(range(12)), bytearray([9] * 6)
    for kind, cause, source in [
        (TypeError, "found NoneType", None),
        (TypeError, "found int", 5),
        (TypeError, "found list", [[1, 2, 3], [4, 5, 6]]),
        (TypeError, "found str", ("abcdef", SHAPE)),
        (TypeError, "found Bytes", (Bytes(6), SHAPE)),
        (TypeError, "found ndarray", ndarray()),
        (TypeError, "found ndarray", namesake(1, 2)),
        (TypeError, "found tuple", ((bytes(6), SHAPE), SHAPE)),
        (TypeError, "found another tuple", ()),
        (TypeError, "pass it alone", (byte_view(memory, 11, SHAPE, (-3, -1)), SHAPE)),
        (TypeError, "as the shape, found int", (bytes(6), 6)),
        (TypeError, "in the shape, found float", (bytes(6), (2, 3.0))),
        (TypeError, "does not hold numbers", (array("O", range(6)), SHAPE)),
        (TypeError, "uint8, found int8", (array("b", [0] * 6), SHAPE)),
        (TypeError, "uint8, found bool", standins.view(memory, "?", 1, 0, SHAPE, (3, 1))),
        (TypeError, "complex", standins.view(memory, "c", 8, 0, (1, 1), (8, 8))),
        (TypeError, "uint8, found uint16", standins.Image(3, 2, standins.RGB565, memory)),
        (TypeError, "GRAYSCALE or RGB565", standins.Image(3, 2, standins.JPEG, memory[:6])),
        (ValueError, "needs 6 bytes, but the buffer has 5", (bytes(5), SHAPE)),
        (ValueError, "needs 6 bytes, but the buffer has 7", (bytes(7), SHAPE)),
        (ValueError, "has 4", standins.Image(3, 2, standins.GRAYSCALE, memory[:4])),
        (ValueError, "length of -2", (bytes(6), (-2, -3))),
        (ValueError, "cannot have a length", (b"", (1 << 64, 1))),
        (ValueError, "too large", (b"", (1 << 16, 1 << 16, 1 << 16, 1 << 16))),
        (ValueError, "1 to 4", (bytes(6), (1, 1, 1, 2, 3))),
        (ValueError, "no axis", byte_view(memory, 0, (), ())),
        (ValueError, "rank 2, found rank 1", bytes(6)),
        (ValueError, "axis 0: expected the length to be 3", (bytes(6), (3, 2))),
        (ValueError, "shares memory", (out, SHAPE)),
        (ValueError, "shares memory", byte_view(out, 5, (1, 1), (1, 1))),
    ]:
        raises(kind, cause, kernels.copy, source, (out, SHAPE))
    mirrored = standins.view(memory, "H", 2, 4, SHAPE, (6, -2))
    raises(ValueError, "not Pitched", kernels.gray, mirrored, (out, SHAPE))
    misaligned = (memoryview(bytearray(13))[1:], SHAPE)
    raises(ValueError, "not aligned", kernels.gray, misaligned, (out, SHAPE))
    for output in [bytes(6), memoryview(bytes(6))]:
        raises(TypeError, "read-only", kernels.copy, (out, SHAPE), (output, SHAPE))
    raises(
        ValueError, "may overlap", kernels.copy, (b"ab", (2, 1)), byte_view(out, 0, (2, 1), (0, 1))
    )
    equal(list(out), [9] * 6)


def check_scalars(kernels: "Any") -> None:
    flags = standins.view(bytearray([1, 1]), "?", 1, 0, (2,), (1,))
    least, most = (
        [False, -128, 0, -(1 << 63), 0],
        [True, 127, (1 << 32) - 1, (1 << 63) - 1, (1 << 64) - 1],
    )
    for values in [least, most, [True, -1, 1 << 31, -(1 << 32) - 5, 1 << 32]]:
        equal(kernels.echo(flags, *values), (values[0], tuple(values[1:3]), values[3], values[4]))
    for at in range(len(most)):
        for value in [least[at] - 1, most[at] + 1, 1 << 100, -(1 << 100)]:
            raises(
                ValueError,
                "an int from",
                kernels.echo,
                flags,
                *(most[:at] + [value] + most[at + 1 :]),
            )
    raises(ValueError, "neither 0 nor 1", kernels.echo, b"\1\2", *most)
    equal(kernels.echo(b"\1\0", *most[:4], **{"größe": 7})[3], 7)

    phases = array("f", [0.5, 10000])
    root, third = kernels.waves(phases, 2, 4.0, 3)
    equal(third, ((1 << 64) - 1) // 3)
    assert abs(phases[0] - 1.6075723) + abs(phases[1] + 0.6112288) + abs(root - 3.3862944) < 1e-5
    raises(TypeError, "expected a float, found str", kernels.waves, phases, "2", 4, 3)
    raises(TypeError, "expected an int, found float", kernels.waves, phases, 2, 4, 3.0)
    raises(ValueError, "`where divisor >= 1`", kernels.waves, phases, 2, 4, 0)


def check_calls(kernels: "Any") -> None:
    out = bytearray(1)

    class Resizes:
        def __int__(self) -> int:
            out.extend(bytes(1000))
            return 0

    raises(TypeError, "found Resizes", kernels.lambda_, b"a", Resizes(), out)
    raises(TypeError, "`default`: it is missing", kernels.lambda_, b"a", result=out)
    raises(TypeError, "given twice", kernels.lambda_, b"a", 0, out, default=0)
    raises(TypeError, "no parameter `defaults`", kernels.lambda_, b"a", 0, out, defaults=0)
    raises(TypeError, "expected 3 arguments, found 4", kernels.lambda_, b"a", 0, out, 0)
    equal((hasattr(kernels, "private"), len(out)), (False, 1))
    equal(kernels.is_arm(b""), sys.maxsize < 1 << 32)


def check(name: str) -> None:
    kernels = __import__(name)
    for step in (check_arrays, check_refused_arrays, check_scalars, check_calls):
        gc.collect()
        step(kernels)
    print("all is right")
