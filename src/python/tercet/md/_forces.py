# SPDX-License-Identifier: BSD-3-Clause

"""Lennard-Jones and Coulomb forces over a pair list."""

from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _native
from .._arguments import instance, real, table
from .._arrays import Array, Call, Output
from .._errors import Error
from ._cells import start_call
from ._neighbors import PairList

LennardJones: TypeAlias = Literal[
    "plain", "shifted", "namd_switch", "openmm_switch", "force_switch", "gromacs_switch"
]
Coulomb: TypeAlias = Literal["ewald", "reaction_field", "plain", "none"]
Precision: TypeAlias = Literal["double", "float"]


class Nonbonded:
    """The terms `c12 / r^12 - c6 / r^6` and `k qi qj / r`, with their switch and screening.

    Args:
        charges: One for each atom.
        types: One for each atom, from 0.
        c12: A symmetric table of types by types.
        c6: Likewise.
        cutoff: That of the pair list.
        lj: How the Lennard-Jones term ends at the cutoff.
        coulomb: The screening. `"ewald"` is the real-space part alone.
        switch_distance: Where a switch begins.
        ewald_alpha: α in `erfc(α r) / r`. Ewald needs it if any atom has a charge.
        dielectric: ε of the reaction field.
        coulomb_constant: k. The default gives kcal/mol for charges in e.
        correct_exclusions: Takes the list's excluded pairs back out of Ewald's reciprocal sum.
        exception_pairs: Rows (i, j) of excluded pairs with terms of their own, such as 1-4 pairs.
        exception_terms: For each of those, the product of the charges, σ and ε.
    """

    def __init__(
        self,
        charges: ArrayLike,
        types: ArrayLike,
        c12: ArrayLike,
        c6: ArrayLike,
        cutoff: float,
        *,
        lj: LennardJones = "plain",
        coulomb: Coulomb = "ewald",
        switch_distance: float = 0.0,
        ewald_alpha: float = 0.0,
        dielectric: float = 78.3,
        coulomb_constant: float = 332.06371,
        correct_exclusions: bool = False,
        exception_pairs: ArrayLike = (),
        exception_terms: ArrayLike = (),
    ) -> None:
        options = _native.NonbondedOptions(
            real("cutoff", cutoff),
            str(lj),
            str(coulomb),
            real("switch_distance", switch_distance),
            real("ewald_alpha", ewald_alpha),
            real("dielectric", dielectric),
            real("coulomb_constant", coulomb_constant),
            bool(correct_exclusions),
        )
        repulsion = table("c12", c12, np.float64, (None, None))
        if repulsion.shape[0] != repulsion.shape[1]:
            raise Error(f"c12: expected a square table, got the shape {repulsion.shape}")
        pairs = table("exception_pairs", exception_pairs, np.int32, (None, 2))
        terms = table("exception_terms", exception_terms, np.float64, (None, 3))
        if len(terms) != len(pairs):
            raise Error(f"exception_terms: expected {len(pairs)} rows, got {len(terms)}")
        self._native = _native.Nonbonded(
            table("charges", charges, np.float64, (None,)),
            table("types", types, np.int32, (None,)),
            repulsion,
            table("c6", c6, np.float64, repulsion.shape),
            pairs,
            terms,
            options,
        )


class Evaluation(NamedTuple):
    """The forces, with the sums over all pairs."""

    forces: Array
    virial: NDArray[np.float64]
    """The sum of d ⊗ f, with d = x_i - x_j and f the force on i."""
    energy: float
    """The sum of the next four."""
    lennard_jones: float
    coulomb: float
    exceptions: float
    exclusion_correction: float
    atom_energies: Array | None
    """With `per_atom`, half the energy of each of an atom's pairs."""
    atom_virials: Array | None
    """Likewise xx, yy, zz, xy, xz and yz of the virial."""


def compute_forces(
    pairs: PairList,
    positions: Array,
    terms: Nonbonded,
    *,
    precision: Precision = "double",
    out: Array | None = None,
    add: bool = False,
    check: bool = True,
) -> Array:
    """The forces on the atoms, of the shape (atoms, 3).

    Args:
        pairs: A list that serves these positions; see `PairList.update`.
        positions: Those of the atoms now.
        terms: The potential.
        precision: That of the arithmetic and the result.
        out: An array for the result, whose type then sets the precision.
        add: Adds to `out`.
        check: Waits for the kernels, and raises if the list is stale or atoms overlap. Without it
            the call only enqueues, and such forces are not finite.
    """
    call, atoms = start_call(positions)
    forces = _forces(call, atoms, precision, out, add)
    _run(call, pairs, atoms, terms, forces, add, check, False, None)
    return forces.result()


def evaluate(
    pairs: PairList,
    positions: Array,
    terms: Nonbonded,
    *,
    precision: Precision = "double",
    per_atom: bool = False,
) -> Evaluation:
    """`compute_forces` with the energies and the virial, and with `per_atom` also each atom's."""
    call, atoms = start_call(positions)
    forces = _forces(call, atoms, precision, None, False)
    count, dtype = atoms.shape[0], forces.memory.dtype
    sums = (
        [call.new("energies", (count,), dtype), call.new("virials", (count, 6), dtype)]
        if per_atom
        else []
    )
    memory = (sums[0].memory, sums[1].memory) if per_atom else None
    totals = _run(call, pairs, atoms, terms, forces, False, True, True, memory)
    assert totals is not None
    energies, virials = [each.result() for each in sums] or (None, None)
    return Evaluation(forces.result(), totals.virial(), *totals.energies(), energies, virials)


def _forces(
    call: Call, atoms: _native.Array, precision: str, out: Array | None, add: bool
) -> Output:
    atoms.require_shape((-1, 3))
    if out is not None:
        return call.write("out", out)
    if add:
        raise Error("add: expected an array `out` to add to")
    if precision not in ("double", "float"):
        raise Error(f"precision: expected 'double' or 'float', got {precision!r}")
    return call.new("forces", atoms.shape, "float64" if precision == "double" else "float32")


def _run(
    call: Call,
    pairs: PairList,
    atoms: _native.Array,
    terms: Nonbonded,
    forces: Output,
    add: bool,
    check: bool,
    with_totals: bool,
    sums: tuple[_native.Array, _native.Array] | None,
) -> _native.Totals | None:
    return _native.compute_forces(
        call.stream,
        instance("pairs", pairs, PairList)._native,
        atoms,
        instance("terms", terms, Nonbonded)._native,
        forces.memory,
        bool(add),
        bool(check),
        with_totals,
        sums,
    )
