"""The jobs that OpenCV's Python interface can do exactly.

Its RGB565 conversions leave the low bits empty and weigh the channels otherwise, and it has no
dot product there, so three are missing.
"""

import cv2
import numpy as np
from frames import LEVEL, OFFSET, SCALE, Frames, Job

EDGE = cv2.BORDER_REPLICATE


def jobs(f: Frames) -> dict[str, Job]:
    cv2.setNumThreads(1)
    square, scratch = np.ones((3, 3), np.uint8), np.empty_like(f.gray)
    slopes = [np.empty(f.gray.shape, np.int16) for _ in range(2)]
    sizes = [np.empty_like(f.gray) for _ in range(2)]
    rows, columns = f.by_row[:, None], f.by_column[None, :]

    def motion() -> None:
        cv2.absdiff(f.gray, f.background, scratch)
        cv2.threshold(scratch, LEVEL, 255, cv2.THRESH_BINARY, f.image)
        # The nudge makes halves round up.
        cv2.addWeighted(f.background, 7 / 8, f.gray, 1 / 8, 1 / 16, f.background)
        f.counts[0] = cv2.countNonZero(f.image)

    def total() -> None:
        f.counts[0] = cv2.sumElems(f.gray)[0]

    def sobel() -> None:
        cv2.spatialGradient(f.gray, slopes[0], slopes[1])
        for slope, size in zip(slopes, sizes, strict=True):
            cv2.convertScaleAbs(slope, size)
        cv2.add(sizes[0][1:-1, 1:-1], sizes[1][1:-1, 1:-1], f.inner)

    def histogram() -> None:
        f.counts[:] = cv2.calcHist([f.gray], [0], None, [256], [0, 256]).ravel()

    return {
        "frame_diff": lambda: cv2.absdiff(f.gray, f.other, f.image),
        "threshold": lambda: cv2.threshold(f.gray, LEVEL, 255, cv2.THRESH_BINARY, f.image),
        "normalize": lambda: cv2.addWeighted(
            f.gray, SCALE, f.gray, 0, OFFSET, f.floats, cv2.CV_32F
        ),
        "motion": motion,
        "total": total,
        "row_sums": lambda: cv2.reduce(f.reals, 1, cv2.REDUCE_SUM, rows),
        "column_sums": lambda: cv2.reduce(f.reals, 0, cv2.REDUCE_SUM, columns),
        "transpose": lambda: cv2.transpose(f.gray, f.turned),
        "gaussian3": lambda: cv2.GaussianBlur(f.gray, (3, 3), 0, f.image, borderType=EDGE),
        "sobel": sobel,
        "erode3": lambda: cv2.erode(f.gray, square, f.image, borderType=EDGE),
        "pool2": lambda: cv2.resize(
            f.gray, f.halved.shape[::-1], f.halved, interpolation=cv2.INTER_AREA
        ),
        "histogram": histogram,
    }
