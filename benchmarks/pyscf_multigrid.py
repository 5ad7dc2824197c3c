# SPDX-License-Identifier: BSD-3-Clause

"""One Coulomb and LDA matrix of 32 waters, by PySCF's multigrid and by Tercet's.

PYTHONPATH=examples/python python3 benchmarks/pyscf_multigrid.py

Errors are against Tercet on the finest grid alone, with products kept down to 1e-14.
"""

import time
from typing import Any

import numpy as np
import tercet
from pyscf.pbc import dft, gto
from pyscf.pbc.dft import multigrid
from pyscf_lda import MultigridRKS
from scipy import fft
from scipy.spatial.transform import Rotation

EDGE = 9.8528  # Å, which gives 32 molecules the density of the liquid.
WATER = np.array([[0, 0, 0], [0.757, 0.586, 0], [-0.757, 0.586, 0]])


def water_box(precision: float) -> Any:
    """Molecules in seeded orientations near the sites of a face-centred lattice."""
    rng = np.random.default_rng(1)
    sites = [site for site in np.ndindex(4, 4, 4) if sum(site) % 2 == 0]
    atoms: list[Any] = []
    for site in sites:
        oxygen = np.array(site) * EDGE / 4 + rng.uniform(-0.2, 0.2, 3)
        atoms += zip(
            "OHH", oxygen + Rotation.from_quat(rng.normal(size=4)).apply(WATER), strict=True
        )
    return gto.M(
        a=EDGE * np.eye(3),
        atom=atoms,
        basis="gth-tzv2p",
        pseudo="gth-pade",
        ke_cutoff=140,
        precision=precision,
        verbose=0,
    )


def density_matrix(cell: Any) -> Any:
    """That of each oxygen's first s and p functions, mixed a little with all the others."""
    overlap = cell.pbc_intor("int1e_ovlp")
    on_oxygen = cell.search_ao_label(["O 2s", "O 2p"])
    orbitals = np.eye(cell.nao)[:, on_oxygen] + np.random.default_rng(2).normal(
        0, 0.002, (cell.nao, len(on_oxygen))
    )
    return 2 * orbitals @ np.linalg.solve(orbitals.T @ overlap @ orbitals, orbitals.T)


def report(name: str, method: Any, matrix: Any, exact: Any) -> None:
    seconds = []
    for _ in range(4):  # The first call of PySCF's makes its task list.
        start = time.perf_counter()
        result = method.get_veff(method.cell, matrix)
        seconds.append(time.perf_counter() - start)
    energy_error = abs(result.ecoul + result.exc - exact.ecoul - exact.exc)
    print(
        f"{name:28}{min(seconds):8.3f}{abs(result - exact).max():14.1e}{energy_error:14.1e}",
        flush=True,
    )


def main() -> None:
    cell = water_box(1e-8)
    matrix = density_matrix(cell)
    exact = MultigridRKS(cell, levels=1, eps=1e-14).get_veff(cell, matrix)
    print(f"{cell.nao} functions, mesh {cell.mesh}, {tercet.info()}")
    print(f"{'':28}{'seconds':>8}{'matrix error':>14}{'energy error':>14}")
    for precision in (1e-6, 1e-8):
        theirs = dft.RKS(water_box(precision).set(mesh=cell.mesh), xc="lda,vwn")
        theirs._numint = multigrid.MultiGridNumInt2(theirs.cell)
        report(f"PySCF, precision {precision:g}", theirs, matrix, exact)
    with fft.set_workers(tercet.info().concurrency):
        for eps in (1e-6, 1e-7, 1e-8, 1e-9, 1e-10):
            report(f"Tercet, eps {eps:g}", MultigridRKS(cell, eps=eps), matrix, exact)


if __name__ == "__main__":
    main()
