# SPDX-License-Identifier: BSD-3-Clause

"""Draws the README's chart from the output of `tercet bench grid CASE --peer LIBRARY --json`.

python3 benchmarks/grid_chart.py h2o64.json si54_triclinic.json -o docs/grid_speed.svg
"""

import argparse
import json
from dataclasses import dataclass
from pathlib import Path

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

LABELS = {
    "grid collocate": "collocate",
    "grid integrate": "integrate",
    "grid forces": "+ forces",
    "grid virial": "+ virial",
}
BAR_HEIGHT = 0.38


@dataclass
class Case:
    name: str
    device: str
    ours: list[float]  # milliseconds, in the order of LABELS
    peers: list[float]


def read_case(path: Path) -> Case:
    report = json.loads(path.read_bytes())
    timed = {row["name"]: row for row in report["results"] if row["peer_seconds"]}
    rows = [timed[name] for name in LABELS]
    return Case(
        name=rows[0]["size"],
        device=report["device"],
        ours=[1e3 * row["seconds"] for row in rows],
        peers=[1e3 * row["peer_seconds"] for row in rows],
    )


def draw_case(axes: Axes, case: Case, peer: str) -> None:
    places = range(len(LABELS))
    above = [place - BAR_HEIGHT / 2 for place in places]
    below = [place + BAR_HEIGHT / 2 for place in places]
    peer_bars = axes.barh(above, case.peers, BAR_HEIGHT, color="#a5abb3", label=peer)
    our_bars = axes.barh(below, case.ours, BAR_HEIGHT, color="#1466b8", label="Tercet")
    axes.bar_label(peer_bars, fmt="%.3g", padding=3)
    pairs = zip(case.ours, case.peers, strict=True)
    labels = [f"{ours:.3g}, {peers / ours:.1f}× as fast" for ours, peers in pairs]
    axes.bar_label(our_bars, labels, padding=3)
    axes.set_title(case.name, loc="left", fontweight="bold")
    axes.set_yticks(places, list(LABELS.values()))
    axes.invert_yaxis()
    axes.margins(x=0.12)
    axes.spines[["top", "right"]].set_visible(False)


def draw(cases: list[Case], peer: str, output: Path) -> None:
    figure = Figure(figsize=(4.6 * len(cases), 3.2), layout="constrained")
    for number, case in enumerate(cases):
        draw_case(figure.add_subplot(1, len(cases), number + 1), case, peer)
    figure.axes[0].legend(frameon=False, loc="upper right")
    devices = " and ".join(sorted({case.device for case in cases}))
    figure.supxlabel(f"Milliseconds per call on {devices}, copies included", fontsize="medium")
    figure.savefig(output, metadata={"Date": None, "Creator": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", nargs="+", type=Path, help="JSON files, one for each case")
    parser.add_argument("--peer", default="CP2K", help="the other library's name in the legend")
    parser.add_argument("-o", "--output", required=True, type=Path, help="the SVG file")
    args = parser.parse_args()
    cases = []
    for path in args.reports:
        try:
            cases.append(read_case(path))
        except (OSError, ValueError, KeyError, TypeError) as error:
            parser.error(f"{path}: expected the JSON of a run with --peer, but: {error!r}")
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "tercet", "text.parse_math": False}):
        try:
            draw(cases, args.peer, args.output)
        except OSError as error:
            parser.error(str(error))


if __name__ == "__main__":
    main()
