"""Draws each peer's time over ndkernel's."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

MARKERS = "osD^v"


def draw(times: dict[str, dict[str, float]], peers: list[str], path: Path) -> None:
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "ndkernel"})
    figure = Figure(figsize=(8, 5.5), layout="constrained")
    axes = figure.subplots()
    for peer, marker in zip(peers, MARKERS, strict=True):
        rows = [(at, row) for at, row in enumerate(times.values()) if peer in row]
        ratios = [row[peer] / row["ndkernel"] for _, row in rows]
        axes.scatter(ratios, [at for at, _ in rows], marker=marker, label=peer, alpha=0.8, zorder=2)
    axes.axvline(1, color="black", label="ndkernel")
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set_xlim(left=min(0.5, axes.get_xlim()[0]))
    axes.set_xlabel("Time over ndkernel's, 480x640, one thread. Left of the line, ndkernel loses.")
    axes.set_yticks(range(len(times)), list(times))
    axes.invert_yaxis()
    axes.grid(alpha=0.3)
    figure.legend(loc="outside upper center", ncols=6, frameon=False)
    figure.savefig(path, metadata={"Date": None, "Creator": None})
