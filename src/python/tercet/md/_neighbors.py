# SPDX-License-Identifier: BSD-3-Clause

"""Plain neighbour lists, and pair lists that serve many steps."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .. import _native
from .._arguments import integer, real, table
from .._arrays import Array, refuse_gradient, without_gradient
from ._cells import cell_vectors, periodic_flags, start_call

MAX_BYTES = 8 << 30


class Neighbors(NamedTuple):
    """Pairs of atoms by ascending `i`, with their geometry."""

    i: Array
    j: Array
    shift: Array
    """Of the shape (pairs, 3), in cell vectors."""
    first: Array
    """The pairs of atom k are those from `first[k]` up to `first[k + 1]`."""
    vectors: Array
    """`positions[j] - positions[i] + shift @ cell`."""
    distances: Array


def neighbor_list(
    positions: Array,
    cell: ArrayLike | None,
    periodic: ArrayLike,
    cutoff: float,
    full: bool = True,
    *,
    atom_counts: ArrayLike | None = None,
    max_bytes: float = MAX_BYTES,
) -> tuple[Array, Array, Array]:
    """All pairs within the cutoff, under every periodic image.

    Args:
        positions: Of the shape (atoms, 3). A tensor may require a gradient.
        cell: The vectors as rows. That of an open axis is ignored.
        periodic: For each axis, or for all.
        cutoff: A pair counts if its distance is below `cutoff - 1e-9`.
        full: Lists (j, i, -shift) as well as (i, j, shift). A half list has i <= j.
        atom_counts: For a batch, the atoms of each structure, which follow each other in
            `positions`. `cell` and `periodic` may then have a first index for the structure.
        max_bytes: A list that needs more is an error.

    Returns:
        `i`, `j` and `shift` as int32, by ascending `i`. A pair's vector is
        `positions[j] - positions[i] + shift @ cell`.
    """
    i, j, shift = _search(
        without_gradient(positions), cell, periodic, cutoff, full, False, atom_counts, max_bytes
    )
    return i, j, shift


def find_neighbors(
    positions: Array,
    cell: ArrayLike | None,
    periodic: ArrayLike,
    cutoff: float,
    full: bool = True,
    *,
    atom_counts: ArrayLike | None = None,
    max_bytes: float = MAX_BYTES,
) -> Neighbors:
    """`neighbor_list` with the pairs' vectors and distances, which carry no gradient."""
    refuse_gradient("cell", cell)
    return Neighbors(
        *_search(positions, cell, periodic, cutoff, full, True, atom_counts, max_bytes)
    )


def _search(
    positions: Array,
    cell: ArrayLike | None,
    periodic: ArrayLike,
    cutoff: float,
    full: bool,
    with_geometry: bool,
    atom_counts: ArrayLike | None,
    max_bytes: float,
) -> list[Array]:
    call, atoms = start_call(positions)
    counts = None if atom_counts is None else table("atom_counts", atom_counts, np.int64, (None,))
    batch = () if counts is None else counts.shape
    return call.adopt(
        _native.find_neighbours(
            call.stream,
            atoms,
            cell_vectors(cell, *batch),
            periodic_flags(periodic, *batch),
            counts,
            real("cutoff", cutoff),
            bool(full),
            with_geometry,
            _byte_limit(max_bytes),
        )
    )


def _byte_limit(max_bytes: float) -> int:
    if max_bytes is MAX_BYTES:
        return MAX_BYTES
    return int(max(0.0, min(2.0**62, real("max_bytes", max_bytes))))


class PairList:
    """The pairs within `cutoff + skin`, stored for the force kernels.

    Args:
        positions: Those for which it is first built.
        cell: The vectors as rows.
        periodic: For each axis, or for all.
        cutoff: The range of the interaction.
        skin: The list serves until an atom has moved half as far.
        exclusions: Of the shape (pairs, 2). The nearest image of each is left out.
        ghost_count: The last so many atoms act only on the others, and get no force.
        repeatable: Makes forces repeat bit for bit.
        max_bytes: A list that needs more is an error.
    """

    def __init__(
        self,
        positions: Array,
        cell: ArrayLike | None,
        periodic: ArrayLike,
        cutoff: float,
        *,
        skin: float = 0.0,
        exclusions: ArrayLike = (),
        ghost_count: int = 0,
        repeatable: bool = False,
        max_bytes: float = MAX_BYTES,
    ) -> None:
        call, atoms = start_call(without_gradient(positions))
        self._cell = cell_vectors(cell).copy()
        self._periodic = periodic_flags(periodic).copy()
        self._max_bytes = _byte_limit(max_bytes)
        self._native = _native.PairList(
            call.stream,
            atoms,
            self._cell,
            self._periodic,
            real("cutoff", cutoff),
            real("skin", skin),
            table("exclusions", exclusions, np.int32, (None, 2)),
            integer("ghost_count", ghost_count),
            bool(repeatable),
            self._max_bytes,
        )

    def update(self, positions: Array, cell: ArrayLike | None = None) -> bool:
        """Takes a new cell, if given, and rebuilds the list if it must. Returns whether it did."""
        call, atoms = start_call(without_gradient(positions))
        if cell is not None:
            vectors = cell_vectors(cell).copy()
            self._native.set_cell(vectors)
            self._cell = vectors
        return self._native.update(call.stream, atoms)

    def count(self, positions: Array) -> int:
        """The number of pairs within the cutoff, each once and without the excluded ones."""
        call, atoms = start_call(without_gradient(positions))
        return self._native.count(call.stream, atoms)

    def neighbors(self, positions: Array, full: bool = True) -> Neighbors:
        """Those pairs, as `find_neighbors` gives them."""
        call, atoms = start_call(positions)
        box = self._cell, self._periodic
        return Neighbors(
            *call.adopt(
                self._native.neighbours(call.stream, atoms, *box, bool(full), self._max_bytes)
            )
        )
