# SPDX-License-Identifier: BSD-3-Clause

"""Times `tercet md neighbours --full` beside vesin on one core, and checks that they agree.

python3 benchmarks/neighbours_vesin.py build/tercet   # needs: pip install numpy vesin
"""

import argparse
import json
import os
import subprocess
import tempfile
import timeit
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

os.environ["OMP_NUM_THREADS"] = "1"  # for both codes, so before vesin is loaded

import vesin  # noqa: E402

CUTOFF = 5.0
VOLUME_PER_ATOM = 10.0  # Å³, as in water

Reals = NDArray[np.float64]


def make_liquid(atoms: int) -> tuple[Reals, Reals]:
    """Random positions and their tilted cell."""
    cell = np.cbrt(VOLUME_PER_ATOM * atoms) * np.array([[1, 0, 0], [0, 1, 0], [0.2, 0.2, 1]])
    return np.random.default_rng(1).random((atoms, 3)) @ cell, cell


def write_xyz(path: Path, positions: Reals, cell: Reals) -> None:
    lattice = " ".join(f"{value:.17g}" for value in cell.flat)
    header = f'{len(positions)}\nLattice="{lattice}" pbc="T T T"'
    np.savetxt(path, positions, fmt="O %.17g %.17g %.17g", header=header, comments="")


def sorted_rows(*columns: NDArray[np.integer]) -> NDArray[np.int64]:
    rows = np.column_stack([column.astype(np.int64) for column in columns])
    return rows[np.lexsort(rows.T)]


def compare(program: str, atoms: int, folder: Path) -> None:
    positions, cell = make_liquid(atoms)
    structure, output = folder / "liquid.xyz", folder / "list.npz"
    write_xyz(structure, positions, cell)
    command = [program, "md", "neighbours", str(structure), "--cutoff", str(CUTOFF), "--full"]
    report = json.loads(subprocess.check_output([*command, "--time", "--json", "-o", str(output)]))

    # vesin keeps its buffers between calls and copies nothing out, which is its fastest use.
    calculator = vesin.NeighborList(cutoff=CUTOFF, full_list=True)

    def search() -> list[NDArray[np.integer]]:
        return list(calculator.compute(positions, cell, True, "ijS", copy=False))

    seconds = min(timeit.repeat(search, number=1, repeat=16))
    found = np.load(output)
    if not np.array_equal(
        sorted_rows(found["i"], found["j"], found["shift"]), sorted_rows(*search())
    ):
        raise SystemExit(f"The lists of {atoms} atoms differ.")
    print(
        f"{atoms:7d} atoms {report['pairs']:9d} pairs   Tercet {1e3 * report['seconds']:8.3f} ms   "
        f"vesin {1e3 * seconds:8.3f} ms   {seconds / report['seconds']:5.1f}x"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the tercet program")
    parser.add_argument("--atoms", type=int, nargs="+", default=[64, 1000, 20384, 200000])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for atoms in arguments.atoms:
            compare(arguments.program, atoms, Path(folder))


if __name__ == "__main__":
    main()
