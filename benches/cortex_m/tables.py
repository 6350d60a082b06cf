"""The figures as Markdown, for the terminal and for docs/performance.md."""

import re
from collections.abc import Iterable
from pathlib import Path
from statistics import geometric_mean

from figures import Case, Figure, Figures, quoted

PAGE = Path(__file__).resolve().parents[2] / "docs/performance.md"
NAMES = {
    "ndkernel": "ndkernel",
    "crop": "on a crop",
    "plain": "Rust",
    "cmsis": "CMSIS-DSP",
    "cmsis_nn": "CMSIS-NN",
}
COMPARISONS = {
    "Acceptance, plain Rust": ("acceptance", "plain"),
    "Everyday, plain Rust": ("everyday", "plain"),
    "Acceptance, CMSIS-DSP": ("acceptance", "cmsis"),
    "Acceptance, the same kernel on a crop": ("acceptance", "crop"),
    "Int8 layers, CMSIS-NN": ("layers", "cmsis_nn"),
}
# The other suites take little stack.
WITH_STACK = {"pipelines", "scales", "layers", "nn", "network"}
# A smaller difference counts as a tie.
MARGIN = 1.05


def table(heads: list[str], rows: Iterable[list[str]], labels: int = 1) -> str:
    """The columns after the first `labels` hold numbers."""
    rule = "|---" * labels + "|--:" * (len(heads) - labels) + "|\n"
    head, *body = (f"| {' | '.join(row)} |\n" for row in [heads, *rows])
    return head + rule + "".join(body)


def cores(figures: Figures) -> list[str]:
    return list({case.core: 0 for case in figures})


def pairs(figures: Figures, core: str, suite: str, peer: str) -> dict[str, tuple[Figure, Figure]]:
    """Ours and the peer's, by kernel."""
    return {
        case.kernel: (figures[case._replace(contender="ndkernel")], theirs)
        for case, theirs in figures.items()
        if (case.core, case.suite, case.contender) == (core, suite, peer)
    }


def means(figures: Figures) -> str:
    rows = []
    for core in cores(figures):
        for title, comparison in COMPARISONS.items():
            if both := pairs(figures, core, *comparison).values():
                ratios = [
                    [theirs[at] / ours[at] for ours, theirs in both if ours[at] and theirs[at]]
                    for at in range(Figure._fields.index("stack"))
                ]
                wins = sum(ratio > MARGIN for ratio in ratios[0])
                losses = sum(1 / ratio > MARGIN for ratio in ratios[0])
                cells = [f"{geometric_mean(column):.2f}" if column else "" for column in ratios]
                counts = [wins, len(both) - wins - losses, losses]
                rows.append([core.upper(), title, *cells, *map(str, counts)])
    heads = ["Core", "Kernels, against", "Cycles", "Instructions", "Flash"]
    return table([*heads, "Wins", "Ties", "Losses"], rows, labels=2)


def losses(figures: Figures) -> str:
    found = [
        (ours.cycles / theirs.cycles, [core.upper(), kernel, NAMES[peer]])
        for core in cores(figures)
        for suite, peer in COMPARISONS.values()
        for kernel, (ours, theirs) in pairs(figures, core, suite, peer).items()
        if peer != "crop" and ours.cycles > theirs.cycles * MARGIN
    ]
    rows = ([*labels, f"{ratio:.2f}"] for ratio, labels in sorted(found, reverse=True))
    return table(["Core", "Kernel", "Peer", "ndkernel's cycles over the peer's"], rows, labels=3)


def each_kernel(figures: Figures, core: str, suite: str) -> str:
    own = [case for case in figures if (case.core, case.suite) == (core, suite)]
    contenders = [name for name in NAMES if any(case.contender == name for case in own)]
    columns = [
        (field, name)
        for field in Figure._fields
        for name in contenders
        if name not in ("crop", "cmsis_nn") or field == "cycles"
        if field != "stack" or suite in WITH_STACK
    ]

    def cell(kernel: str, field: str, contender: str) -> str:
        value = getattr(figures.get(Case(core, suite, kernel, contender)), field, 0)
        return (
            ""
            if not value
            else str(value)
            if field in ("bytes", "stack")
            else f"{value:.4g}"
            if value >= 1000
            else f"{value:.3g}"
        )

    heads = [field.title() if name == "ndkernel" else NAMES[name] for field, name in columns]
    kernels = {case.kernel: 0 for case in own}
    rows = ([kernel, *(cell(kernel, *column) for column in columns)] for kernel in kernels)
    return table(["Kernel", *heads], rows)


def by_name(figures: Figures) -> dict[str, str]:
    figures = figures | {case: it for case, it in quoted().items() if case.core in cores(figures)}
    parts = {(case.core, case.suite): 0 for case in figures}
    tables = {" ".join(part): each_kernel(figures, *part) for part in parts}
    return tables | {"losses": losses(figures), "means": means(figures)}


def page(figures: Figures) -> str:
    """The page, with each table that stands under a `<!-- table: NAME -->` made anew."""
    tables = by_name(figures)
    marked = r"(<!-- table: (.*) -->\n\n)(?:\|.*\n)*"
    return re.sub(marked, lambda found: found[1] + tables[found[2]], PAGE.read_text())
