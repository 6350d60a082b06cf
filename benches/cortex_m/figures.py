"""The benchmark's figures, and the file that records them."""

import csv
from pathlib import Path
from typing import NamedTuple

RECORD = Path(__file__).resolve().parent / "recorded.csv"
QUOTED = RECORD.with_name("cmsis_nn.csv")


class Case(NamedTuple):
    core: str
    suite: str
    kernel: str
    # `ndkernel`, `crop` for the same on a part of a wider frame, or a peer: `plain` or `cmsis`.
    contender: str


class Figure(NamedTuple):
    # Both for each unit of work.
    cycles: float
    instructions: float
    # 0 if the function was merged into a twin.
    bytes: int
    stack: int


Figures = dict[Case, Figure]


def rounded(cycles: float, instructions: float, size: int, stack: int) -> Figure:
    """As the record holds it, so that tables are the same from either."""
    return Figure(float(f"{cycles:.4g}"), float(f"{instructions:.4g}"), size, stack)


def read() -> Figures:
    with RECORD.open() as file:
        _, *rows = csv.reader(file)
    return {
        Case(*row[:4]): Figure(float(row[4]), float(row[5]), int(row[6]), int(row[7]))
        for row in rows
    }


def quoted() -> Figures:
    """CMSIS-NN is in no registry, so its cycles are not measured anew. The page has the method."""
    with QUOTED.open() as file:
        _, *rows = csv.reader(file)
    return {
        Case(core, "layers", kernel, "cmsis_nn"): Figure(float(cycles), 0, 0, 0)
        for core, kernel, cycles in rows
    }


def write(figures: Figures) -> None:
    rows = [Case._fields + Figure._fields, *(case + figure for case, figure in figures.items())]
    RECORD.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
