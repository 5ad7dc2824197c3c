# SPDX-License-Identifier: BSD-3-Clause

"""Plain neighbour lists, and pair lists that serve many steps."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .. import _native
from .._arguments import integer, real, table
from .._arrays import Array, Call, refuse_gradient, without_gradient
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
    pairs = _search(
        without_gradient(positions), cell, periodic, cutoff, full, False, atom_counts, max_bytes
    )[0]
    i, j, shift = pairs.results()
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
    pairs, first = _search(positions, cell, periodic, cutoff, full, True, atom_counts, max_bytes)
    assert first is not None
    return pairs.with_rows(first)


class _PairArrays:
    """The results of a search, which asks for them once it has counted the pairs."""

    def __init__(self, call: Call, with_geometry: bool) -> None:
        self._call = call
        self._with_geometry = with_geometry

    def allocate(self, pairs: int) -> list[_native.Array]:
        new = self._call.new
        self._outputs = [
            new("i", (pairs,), "int32"),
            new("j", (pairs,), "int32"),
            new("shift", (pairs, 3), "int32"),
        ]
        if self._with_geometry:
            self._outputs += [
                new("vectors", (pairs, 3), "float64"),
                new("distances", (pairs,), "float64"),
            ]
        return [output.memory for output in self._outputs]

    def results(self) -> list[Array]:
        return [output.result() for output in self._outputs]

    def with_rows(self, first: _native.Array) -> Neighbors:
        i, j, shift, vectors, distances = self.results()
        return Neighbors(i, j, shift, self._call.adopt(first), vectors, distances)


def _search(
    positions: Array,
    cell: ArrayLike | None,
    periodic: ArrayLike,
    cutoff: float,
    full: bool,
    with_geometry: bool,
    atom_counts: ArrayLike | None,
    max_bytes: float,
) -> tuple[_PairArrays, _native.Array | None]:
    call, atoms = start_call(positions)
    counts = None if atom_counts is None else table("atom_counts", atom_counts, np.int64, (None,))
    batch = () if counts is None else counts.shape
    pairs = _PairArrays(call, with_geometry)
    return pairs, _native.find_neighbours(
        call.stream,
        atoms,
        cell_vectors(cell, *batch),
        periodic_flags(periodic, *batch),
        counts,
        real("cutoff", cutoff),
        bool(full),
        with_geometry,
        _byte_limit(max_bytes),
        pairs.allocate,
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
        pairs = _PairArrays(call, with_geometry=True)
        form = bool(full), self._max_bytes, pairs.allocate
        return pairs.with_rows(
            self._native.neighbours(call.stream, atoms, self._cell, self._periodic, *form)
        )
