# SPDX-License-Identifier: BSD-3-Clause

"""What a call from Python adds to the same call from C++, on problems that take next to no time.

python3 benchmarks/python_calls.py build/benchmarks/python_calls [numpy|cupy|torch]
"""

import importlib
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from tercet import grid, lattice, md


def calls_on(put: Callable[[Any], Any]) -> dict[str, Callable[[], object]]:
    system = grid.System([[0, 0, 0]], [[grid.Shell.spherical(0, [1], [1])]], 9 * np.eye(3))
    plan = grid.Plan(system, (8, 8, 8))
    matrix, potential = put(np.zeros((1, 1))), put(np.zeros(plan.grid_size))
    field = lattice.Field(put(np.zeros((2, 2, 2, 2, 4, 3), complex)), basis="ukqcd")
    positions, cell, periodic = (
        put(np.array([[0.0, 0, 0], [3, 0, 0]])),
        20 * np.eye(3),
        np.ones(3, bool),
    )
    pairs = md.PairList(positions, cell, periodic, 5.0)
    terms = md.Nonbonded([0, 0], [0, 0], [[1]], [[1]], 5.0)
    return {
        "collocate": lambda: grid.collocate(plan, matrix),
        "integrate": lambda: grid.integrate(plan, potential),
        "contract": lambda: lattice.contract(field, field),
        "neighbor_list": lambda: md.neighbor_list(positions, cell, periodic, 5.0),
        "compute_forces": lambda: md.compute_forces(pairs, positions, terms, check=False),
    }


def median_microseconds(call: Callable[[], object], wait: Callable[[], object]) -> float:
    seconds = []
    for _ in range(50):
        start = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - start)
        wait()
    return 1e6 * statistics.median(seconds)


def main(program: str, library: str = "numpy") -> None:
    module = importlib.import_module(library)
    puts: dict[str, Callable[[Any], Any]] = {"torch": lambda a: module.tensor(a, device="cuda")}
    waits: dict[str, Callable[[], object]] = {
        "numpy": lambda: None,
        "cupy": lambda: module.cuda.runtime.deviceSynchronize(),
        "torch": lambda: module.cuda.synchronize(),
    }
    put, wait = puts.get(library) or module.array, waits[library]
    calls = calls_on(put)
    in_cpp, in_python = dict.fromkeys(calls, np.inf), dict.fromkeys(calls, np.inf)
    # A shared machine changes its pace, so the two take turns, and each keeps its best short round.
    for _ in range(5):
        for line in subprocess.check_output([program], text=True).splitlines():
            name, microseconds = line.split()
            in_cpp[name] = min(in_cpp[name], float(microseconds))
        for name, call in calls.items():
            medians = [median_microseconds(call, wait) for _ in range(40)]
            in_python[name] = min(in_python[name], *medians)
    print(f"{'microseconds':16}{'C++':>8}{library:>8}{'added':>8}")
    for name in calls:
        cpp, python = in_cpp[name], in_python[name]
        print(f"{name:16}{cpp:8.1f}{python:8.1f}{python - cpp:8.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
