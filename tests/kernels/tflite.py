"""Runs one int8 operator in TensorFlow Lite for Microcontrollers, and gives a kernel its scales."""

import math
from typing import Any, NamedTuple

import flatbuffers
import numpy as np
from inputs import Array, Inputs
from numpy.typing import ArrayLike
from tflite_micro.python.tflite_micro import runtime
from tflite_micro.tensorflow.lite.micro.python import schema_py_generated as schema


class Tensor(NamedTuple):
    values: Array
    scales: ArrayLike
    zero: int = 0
    # The axis along which the scales differ, if there are several.
    axis: int = 0


class Window(NamedTuple):
    taps: tuple[int, int]
    stride: int = 1
    dilation: int = 1
    is_padded: bool = True

    def outputs(self, src: Array) -> list[int]:
        lost = [0 if self.is_padded else (taps - 1) * self.dilation for taps in self.taps]
        return [
            -((less - size) // self.stride) for size, less in zip(src.shape, lost, strict=False)
        ]

    def options(self) -> dict[str, int]:
        return {
            "padding": schema.Padding.SAME if self.is_padded else schema.Padding.VALID,
            "strideH": self.stride,
            "strideW": self.stride,
        }


def made(kind: str, **fields: Any) -> Any:
    table = getattr(schema, f"{kind}T")()
    vars(table).update(fields)
    return table


def run(
    name: str, options: Any, inputs: list[Tensor], constants: list[Tensor], out: Tensor
) -> Array:
    """Of the `constants`, the first is weights and the second a bias. `out` has only a shape."""
    tensors, buffers = [], [made("Buffer")]
    for at, tensor in enumerate([*inputs, *constants, out]):
        is_bias = bool(constants) and at == len(inputs) + 1
        is_constant = len(inputs) <= at < len(inputs) + len(constants)
        if is_constant:
            data = tensor.values.astype("<i4" if is_bias else "i1").tobytes()
            buffers.append(made("Buffer", data=np.frombuffer(data, np.uint8)))
        scales = np.atleast_1d(tensor.scales).tolist()
        quantization = made(
            "QuantizationParameters",
            scale=scales,
            zeroPoint=[tensor.zero] * len(scales),
            quantizedDimension=tensor.axis,
        )
        tensors.append(
            made(
                "Tensor",
                shape=list(tensor.values.shape),
                type=schema.TensorType.INT32 if is_bias else schema.TensorType.INT8,
                buffer=len(buffers) - 1 if is_constant else 0,
                quantization=quantization,
            )
        )
    *given, result = range(len(tensors))
    operator = made(
        "Operator",
        inputs=given,
        outputs=[result],
        builtinOptionsType=getattr(schema.BuiltinOptions, type(options).__name__[:-1]),
        builtinOptions=options,
    )
    graph = made(
        "SubGraph",
        tensors=tensors,
        inputs=given[: len(inputs)],
        outputs=[result],
        operators=[operator],
    )
    code = getattr(schema.BuiltinOperator, name)
    codes = [made("OperatorCode", builtinCode=code, deprecatedBuiltinCode=code)]
    model = made("Model", version=3, operatorCodes=codes, subgraphs=[graph], buffers=buffers)
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    interpreter = runtime.Interpreter.from_bytes(bytes(builder.Output()), arena_size=1 << 20)
    for at, tensor in enumerate(inputs):
        interpreter.set_input(tensor.values.astype(np.int8), at)
    interpreter.invoke()
    return np.array(interpreter.get_output(0))


def single(scale: ArrayLike) -> Array:
    """As a model holds it, and then as the interpreter computes with it."""
    return np.asarray(scale, np.float32).astype(np.float64)


def give_scale(g: Inputs, prefix: str, real: ArrayLike) -> None:
    """Draws `real` as a multiplier in Q31 and a shift."""
    fraction, shift = np.frexp(real)
    g.given(f"{prefix}multiplier", np.floor(fraction * 2**31 + 0.5).astype(np.int64))
    g.given(f"{prefix}shift", shift)


def output(g: Inputs, shape: list[int], scale: float) -> tuple[Tensor, int]:
    """A tensor for the result, and the activation whose range is drawn for the kernel."""
    zero, is_rectified = int(g.ints("out_zero", -20, 20, 1)[0]), g.h > 1
    g.given("out_zero", zero)
    g.given("low", zero if is_rectified else -128)
    g.given("high", 127)
    activations = schema.ActivationFunctionType
    return Tensor(
        np.empty(shape), scale, zero
    ), activations.RELU if is_rectified else activations.NONE


def weighted(g: Inputs, name: str, src: Array, shape: list[int], window: Window) -> Array:
    """A convolution, depthwise or not, or a fully connected layer, with weights of `shape`."""
    weights, zero = g.ints("weights", -127, 127, *shape), int(g.given("src_zero", -11))
    is_depthwise, is_dense = name == "DEPTHWISE_CONV_2D", name == "FULLY_CONNECTED"
    channels = shape[-1 if is_depthwise else 0]
    scales = single(g.random(500, 2000, channels) / 1e5 / math.sqrt(weights.size / channels))
    # One channel has a scale above 1, for its shift to the left, and a bias that suits it.
    scales[0], bias = single(1.3), g.random(-9999, 9999, channels)
    np.moveaxis(weights, -1 if is_depthwise else 0, 0)[0] = bias[0] = 0
    weights.flat[0] = 1
    g.given("weights", weights)
    g.given("bias", bias)
    give_scale(g, "", scales)
    size = [] if is_dense else window.outputs(src)
    out, activation = output(g, [1, *size, channels], 0.5)
    fields = window.options() | {
        "dilationHFactor": window.dilation,
        "dilationWFactor": window.dilation,
    }
    kind = {"CONV_2D": "Conv2D", "DEPTHWISE_CONV_2D": "DepthwiseConv2D"}.get(name, "FullyConnected")
    options = made(
        f"{kind}Options", fusedActivationFunction=activation, depthMultiplier=1, **fields
    )
    if not is_dense:
        weights = weights.reshape(1 if is_depthwise else channels, *window.taps, shape[-1])
    constants = [Tensor(weights, scales, axis=3 * is_depthwise), Tensor(bias, scales / 2)]
    return np.asarray(run(name, options, [Tensor(src[None], 0.5, zero)], constants, out)[0])


def add(g: Inputs) -> Array:
    sides = []
    for name, scale, zero in [("a", 0.037, -11), ("b", 0.051, 4)]:
        values = g.i8(name, g.h, g.w, 3)
        sides.append(Tensor(values[None], scale, int(g.given(f"{name}_zero", zero))))
        give_scale(g, f"{name}_", single(scale) / (2 * single(0.051)))
    give_scale(g, "", 2 * single(0.051) / (2**20 * single(0.06)))
    out, activation = output(g, list(sides[0].values.shape), 0.06)
    options = made("AddOptions", fusedActivationFunction=activation)
    return np.asarray(run("ADD", options, sides, [], out)[0])


def pool(name: str, src: Array, window: Window) -> Array:
    rows, columns = window.taps
    options = made("Pool2DOptions", filterHeight=rows, filterWidth=columns, **window.options())
    out = Tensor(np.empty([1, *window.outputs(src), src.shape[-1]]), 1.0)
    return np.asarray(run(name, options, [Tensor(src[None], 1.0)], [], out)[0])


def softmax(g: Inputs, src: Array, scale: float) -> Array:
    give_scale(g, "", single(scale) * 2**26)
    options = made("SoftmaxOptions", beta=1.0)
    return run("SOFTMAX", options, [Tensor(src, scale)], [], Tensor(src, 1 / 256, -128))
