"""What TensorFlow Lite for Microcontrollers gives for each kernel of layers.rs."""

import nn
import tflite
from inputs import Array, Inputs, Results, kernel
from tflite import Window


def image(g: Inputs, channels: int) -> Array:
    """One axis is even and one odd."""
    return g.i8("src", g.h + 1, g.w // 2 + g.h // 4 + 2, channels)


def unclamped(g: Inputs, src: Array) -> Array:
    g.given("low", -128)
    g.given("high", 127)
    return src


@kernel
def first_conv(g: Inputs) -> Results:
    return {"out": tflite.weighted(g, "CONV_2D", image(g, 3), [8, 3, 3, 3], Window((3, 3), 2))}


@kernel
def conv3x3(g: Inputs) -> Results:
    return {"out": tflite.weighted(g, "CONV_2D", image(g, 8), [5, 3, 3, 8], Window((3, 3)))}


@kernel
def pointwise(g: Inputs) -> Results:
    return nn.mixed_channels(g)


@kernel
def depthwise(g: Inputs) -> Results:
    return {"out": tflite.weighted(g, "DEPTHWISE_CONV_2D", image(g, 9), [3, 3, 9], Window((3, 3)))}


@kernel
def depthwise_s2(g: Inputs) -> Results:
    window = Window((3, 3), 2)
    return {"out": tflite.weighted(g, "DEPTHWISE_CONV_2D", image(g, 9), [3, 3, 9], window)}


@kernel
def fully_connected(g: Inputs) -> Results:
    return nn.dense(g)


@kernel
def residual_add(g: Inputs) -> Results:
    return nn.added(g)


@kernel
def average_pool(g: Inputs) -> Results:
    src = unclamped(g, image(g, 19))
    whole = Window((src.shape[0], src.shape[1]), is_padded=False)
    return {"out": tflite.pool("AVERAGE_POOL_2D", src, whole)[0, 0]}


@kernel
def max_pool(g: Inputs) -> Results:
    src = unclamped(g, image(g, 5))
    return {"out": tflite.pool("MAX_POOL_2D", src, Window((2, 2), 2, is_padded=False))}
