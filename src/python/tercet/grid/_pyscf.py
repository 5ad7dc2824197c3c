# SPDX-License-Identifier: BSD-3-Clause

"""PySCF's cells and basis functions in Tercet's terms."""

from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._errors import Error
from ._system import Shell, monomial_count


def cell_of(mole: Any) -> NDArray[np.float64] | None:
    if not hasattr(mole, "lattice_vectors"):
        return None
    if mole.dimension != 3:
        raise Error(f"mole: expected a cell with three periodic axes, got {mole.dimension}")
    return np.asarray(mole.lattice_vectors())


def bases_of(mole: Any) -> list[list[Shell]]:
    """The shells of each atom. Atoms with equal ones share their list."""
    if not hasattr(mole, "bas_ctr_coeff"):
        raise TypeError(f"mole: expected PySCF's Cell or Mole, got {type(mole).__name__}")
    if mole.nbas == 0:
        raise Error("mole: expected basis functions, got none; call its build()")
    owners = [mole.bas_atom(shell) for shell in range(mole.nbas)]
    if owners != sorted(owners):
        raise Error("mole: expected its shells in the order of their atoms")

    bases: list[list[Shell]] = [[] for _ in range(mole.natm)]
    known: dict[object, list[Shell]] = {}
    for atom, group in groupby(range(mole.nbas), mole.bas_atom):
        shells = list(group)
        key = tuple(
            (mole.bas_angular(n), mole.bas_exp(n).tobytes(), mole.bas_ctr_coeff(n).tobytes())
            for n in shells
        )
        if key not in known:
            # Neighbours with the same exponents become one set, which makes far fewer tasks.
            runs = groupby(shells, lambda n: mole.bas_exp(n).tobytes())
            known[key] = [_merged(mole, list(run)) for _, run in runs]
        bases[atom] = known[key]
    return bases


def _merged(mole: Any, shells: list[int]) -> Shell:
    degrees = [int(mole.bas_angular(n)) for n in shells]
    exponents = mole.bas_exp(shells[0])
    functions = []
    for n, l in zip(shells, degrees, strict=True):
        radial = mole.bas_ctr_coeff(n) * mole.gto_norm(l, exponents)[:, None]
        angular = _angular_parts(mole, l)
        padded = np.zeros((monomial_count(max(degrees)), angular.shape[1]))
        padded[monomial_count(l - 1) : monomial_count(l)] = angular
        # PySCF numbers a shell's functions by contraction, and within that by component.
        products = np.einsum("ec,mf->cfem", radial, padded)
        functions.append(products.reshape(-1, len(exponents), len(padded)))
    return Shell(min(degrees), max(degrees), exponents, np.concatenate(functions))


def _angular_parts(mole: Any, l: int) -> NDArray[np.float64]:
    """Indexed [monomial, component]. Cartesian s and p functions keep the harmonics' factor."""
    from pyscf.gto import cart2sph

    return np.eye((l + 1) * (l + 2) // 2) if mole.cart and l > 1 else np.asarray(cart2sph(l))
