#!/usr/bin/env python3
"""Writes goldens/: for each kernel, seeded random arguments and what an oracle makes of them.

The oracles are NumPy, OpenCV, and TensorFlow Lite for Microcontrollers.
"""

import argparse
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

import acceptance
import cousins
import everyday
import forms
import habits
import jobs
import layers
import nn
import numpy as np
import pipelines
import scales
import vision
from inputs import REFERENCES, Inputs
from numpy.typing import ArrayLike

GOLDENS = Path(__file__).resolve().parent / "goldens"
# One that is all border, and one with an interior and an odd tail.
FRAMES = [(1, 2), (4, 19)]


def line(name: str, values: ArrayLike) -> str:
    array = np.asarray(values)
    # Six digits are more than the tests compare, and fewer than differ between NumPy's builds.
    spell = "{:.6g}".format if array.dtype.kind == "f" else lambda value: str(value).lower()
    return ";".join([name, " ".join(map(str, array.shape)), " ".join(map(spell, array.flat))])


def cases(module: ModuleType) -> Iterator[str]:
    """`fn name`, then a line for each argument, then one that starts with `=` for each result."""
    for reference in REFERENCES:
        for h, w in FRAMES if reference.__module__ == module.__name__ else []:
            inputs = Inputs(f"{reference.__name__} {h} {w}", h, w)
            results = reference(inputs)
            yield f"fn {reference.__name__}"
            yield from (line(name, values) for name, values in inputs.drawn.items())
            yield from (line(f"={name}", values) for name, values in results.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="compare with the files, not write")
    check = parser.parse_args().check
    warnings.filterwarnings("ignore", "All-NaN")
    for module in (
        acceptance,
        cousins,
        everyday,
        forms,
        habits,
        jobs,
        layers,
        nn,
        pipelines,
        scales,
        vision,
    ):
        path, text = GOLDENS / f"{module.__name__}.txt", "\n".join(cases(module)) + "\n"
        if not check:
            path.write_text(text)
        elif path.read_text() != text:
            sys.exit(f"{path} differs from what NumPy {np.__version__} gives: run {__file__}")


if __name__ == "__main__":
    main()
