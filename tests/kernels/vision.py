"""What OpenCV gives for each kernel of vision.rs."""

import cv2
import numpy as np
from inputs import Array, Inputs, Results, kernel


def frame(g: Inputs, name: str, *shape: int) -> Array:
    return g.u8(name, *shape).astype(np.uint8)


def square(radius: int) -> Array:
    return np.ones((2 * radius + 1, 2 * radius + 1), np.uint8)


@kernel
def from_rgb565(g: Inputs) -> Results:
    pairs = g.ints("src", 0, 65535).astype("<u2").view(np.uint8).reshape(g.h, g.w, 2)
    return {
        "rgb": cv2.cvtColor(pairs, cv2.COLOR_BGR5652RGB),
        "gray": cv2.cvtColor(pairs, cv2.COLOR_BGR5652GRAY),
    }


@kernel
def from_rgb(g: Inputs) -> Results:
    src = frame(g, "src", g.h, g.w, 3)
    return {
        "packed": cv2.cvtColor(src, cv2.COLOR_RGB2BGR565).view("<u2")[..., 0],
        "gray": cv2.cvtColor(src, cv2.COLOR_RGB2GRAY),
    }


@kernel
def from_yuv422(g: Inputs) -> Results:
    src = frame(g, "src", g.h, g.w // 2 * 2, 2)
    return {
        "rgb": cv2.cvtColor(src, cv2.COLOR_YUV2RGB_YUYV),
        "gray": cv2.cvtColor(src, cv2.COLOR_YUV2GRAY_YUYV),
    }


@kernel
def demosaiced(g: Inputs) -> Results:
    # OpenCV has a border rule of its own, so it is given a margin that is then cut off.
    raw = np.pad(frame(g, "raw", g.h + 1, g.w), 2, "reflect")
    return {
        "rggb": cv2.cvtColor(raw, cv2.COLOR_BayerRGGB2RGB)[2:-2, 2:-2],
        "grbg": cv2.cvtColor(raw, cv2.COLOR_BayerGRBG2RGB)[2:-2, 2:-2],
    }


@kernel
def resized(g: Inputs) -> Results:
    src = frame(g, "src", 2 * g.h, g.w)
    size, half = (g.w // 2 + 4, g.h + 2), (g.w // 2, g.h)
    return {
        "nearest": cv2.resize(src, size, interpolation=cv2.INTER_NEAREST),
        "bilinear": cv2.resize(src, size, interpolation=cv2.INTER_LINEAR_EXACT),
        "half": cv2.resize(src[:, : 2 * half[0]], half, interpolation=cv2.INTER_AREA),
    }


@kernel
def blurred(g: Inputs) -> Results:
    src, side = frame(g, "src"), 2 * int(g.given("radius", g.h // 2)) + 1
    gaussians = [cv2.GaussianBlur(src, (size, size), 0) for size in (3, 5, 7)]
    return {"out": np.stack([cv2.blur(src, (side, side)), *gaussians])}


@kernel
def slopes(g: Inputs) -> Results:
    src = frame(g, "src")
    return {"dx": cv2.Sobel(src, cv2.CV_16S, 1, 0), "dy": cv2.Sobel(src, cv2.CV_16S, 0, 1)}


@kernel
def ranked(g: Inputs) -> Results:
    src, radius = frame(g, "src"), int(g.given("radius", g.h // 2))
    filtered = [
        cv2.erode(src, square(radius)),
        cv2.dilate(src, square(2)),
        cv2.morphologyEx(src, cv2.MORPH_OPEN, square(1)),
        cv2.morphologyEx(src, cv2.MORPH_CLOSE, square(1)),
        cv2.medianBlur(src, 3),
    ]
    return {"out": np.stack(filtered)}
