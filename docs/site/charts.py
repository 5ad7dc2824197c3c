# SPDX-License-Identifier: BSD-3-Clause

"""Draws the manual's charts into docs/images.

python docs/site/charts.py speed                # from the first table of docs/performance.md
python docs/site/charts.py argon energies.txt   # from the output of 04_lennard_jones_liquid
"""

import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.patches import Patch

DOCS = Path(__file__).resolve().parents[1]
COLOURS = {"grid": "#1466b8", "lattice": "#d9822b", "md_sched": "#2e9468"}
SECONDS = {"s": 1, "ms": 1e-3, "µs": 1e-6}


class Comparison(NamedTuple):
    module: str
    label: str
    on_gpu: bool
    speedup: float


def seconds_in(cell: str) -> float:
    number, unit = cell.split()
    return float(number.replace(",", "")) * SECONDS[unit]


def read_comparisons() -> list[Comparison]:
    text = (DOCS / "performance.md").read_text(encoding="utf-8")
    table = text[text.index("| Module |") :].split("\n\n")[0].replace("`", "").replace("*", "")
    comparisons = []
    for row in table.splitlines()[2:]:
        module, work, machine, peer, theirs, _, ours = map(str.strip, row.strip("|").split("|"))
        speedup = seconds_in(theirs) / seconds_in(ours)
        comparisons.append(Comparison(module, f"{work} ({peer})", machine == "H100", speedup))
    return comparisons


def speed() -> Figure:
    comparisons = read_comparisons()
    groups = [[c for c in comparisons if c.on_gpu == on_gpu] for on_gpu in (True, False)]
    figure = Figure(figsize=(9, 5.6), layout="constrained")
    panels = figure.subplots(2, sharex=True, height_ratios=list(map(len, groups)))
    for axes, title, group in zip(panels, ["On an H100", "On a CPU"], groups, strict=True):
        colours = [COLOURS[c.module] for c in group]
        axes.barh([c.label for c in group], [c.speedup - 1 for c in group], 0.65, 1, color=colours)
        for row, c in enumerate(group):
            text = f"{c.speedup:.{0 if c.speedup >= 10 else 1 if c.speedup >= 2 else 2}f}×"
            axes.text(1.03 * max(1, c.speedup), row, text, verticalalignment="center")
        axes.set_xscale("log")
        axes.set_xlim(0.95, 32)
        axes.set_xticks([1, 2, 5, 10, 20], ["1", "2", "5", "10", "20"])
        axes.minorticks_off()
        axes.axvline(1, color="#444", linewidth=1)
        axes.set_title(title, loc="left", fontweight="bold")
        axes.invert_yaxis()
        axes.spines[["top", "right", "left"]].set_visible(False)
    panels[1].set_xlabel("Tercet's speed over that of the best peer")
    legend = [Patch(color=colour, label=module) for module, colour in COLOURS.items()]
    panels[0].legend(handles=legend, frameon=False, loc="lower right")
    return figure


def argon(path: str) -> Figure:
    steps, potential, kinetic = np.loadtxt(path).T
    figure = Figure(figsize=(6.4, 3.2), layout="constrained")
    axes = figure.add_subplot()
    for name, energy in {
        "Kinetic": kinetic,
        "Sum": potential + kinetic,
        "Potential": potential,
    }.items():
        axes.plot(steps, energy - energy[0], label=name)
    axes.set(xlabel="Step", ylabel="Change of energy, kcal/mol")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    return figure


if __name__ == "__main__":
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "tercet"}):
        chart = speed() if sys.argv[1] == "speed" else argon(sys.argv[2])
        chart.savefig(DOCS / f"images/{sys.argv[1]}.svg", metadata={"Date": None, "Creator": None})
