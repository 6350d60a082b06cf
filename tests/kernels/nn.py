"""What TensorFlow Lite for Microcontrollers gives for each kernel of nn.rs."""

import tflite
from inputs import Inputs, Results, kernel
from tflite import Window


def any_window(g: Inputs, wide: Window, small: Window) -> Window:
    """The two frames take one each."""
    window = wide if g.h > 1 else small
    g.given("stride", window.stride)
    return window


@kernel
def any_conv(g: Inputs) -> Results:
    window = any_window(g, Window((3, 2), 2, 2), Window((2, 3), is_padded=False))
    g.given("dilation", window.dilation)
    src = g.i8("src", g.h + 3, g.w + 3, 4)
    return {"out": tflite.weighted(g, "CONV_2D", src, [9, *window.taps, 4], window)}


@kernel
def any_depthwise(g: Inputs) -> Results:
    window = any_window(g, Window((5, 3), 3), Window((3, 3), 1, 2))
    g.given("dilation", window.dilation)
    src = g.i8("src", g.h + 3, g.w + 1, 9)
    return {"out": tflite.weighted(g, "DEPTHWISE_CONV_2D", src, [*window.taps, 9], window)}


@kernel
def mixed_channels(g: Inputs) -> Results:
    src = g.i8("src", 2, 3, g.w)
    return {"out": tflite.weighted(g, "CONV_2D", src, [17 * g.h, g.w], Window((1, 1)))}


@kernel
def dense(g: Inputs) -> Results:
    src = g.i8("src", 4 * g.w)
    return {"out": tflite.weighted(g, "FULLY_CONNECTED", src, [11, src.size], Window((1, 1)))}


@kernel
def added(g: Inputs) -> Results:
    return {"out": tflite.add(g)}


@kernel
def pooled(g: Inputs) -> Results:
    window = any_window(g, Window((3, 4), 2), Window((2, 2), is_padded=False))
    g.given("rows", window.taps[0])
    g.given("columns", window.taps[1])
    src = g.i8("src", g.h + 2, g.w + 1, 5)
    return {
        "averages": tflite.pool("AVERAGE_POOL_2D", src, window),
        "peaks": tflite.pool("MAX_POOL_2D", src, window),
    }


@kernel
def scores(g: Inputs) -> Results:
    return {"out": tflite.softmax(g, g.i8("src", 40, g.w), 0.15 if g.h > 1 else 0.013)}
