# SPDX-License-Identifier: BSD-3-Clause

"""Patches, the computes between them, and NAMD's order of those."""

from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _native
from .._arguments import instance, integer, real, table
from .._arrays import Array, Call, kind_of, without_gradient
from ._cells import cell_vectors, periodic_flags, start_call

SortBy: TypeAlias = Literal["priority", "distance"]


class Machine(NamedTuple):
    """The job's processors. PEs, or worker threads, are numbered node by node and host by host."""

    hosts: int = 1
    nodes_per_host: int = 1
    pes_per_node: int = 1
    master_pe: int = 0
    """The PE that drives this GPU."""


class Patches(NamedTuple):
    """The patches as the master PE sees them, with an entry for each in every array."""

    pid: ArrayLike
    """Its number in the whole system."""
    same_host: ArrayLike
    same_node: ArrayLike
    is_local: ArrayLike
    """Its group in a split order."""
    pe_rank: ArrayLike
    """The index of its home PE in the node."""
    rank: ArrayLike
    """NAMD's reverse priority among the patches of that PE."""


class Computes(NamedTuple):
    """Pairs of patches that can interact."""

    patches: Array
    """Of the shape (computes, 2): indices into the `Patches`."""
    offsets: Array
    """Of the shape (computes, 3): from the second centre to the first, in cell vectors."""
    shifts: Array | None = None
    """The periodic image of the second patch. The order does not use it."""


class PatchGrid:
    """A cell, cut into patches of `cutoff + skin + padding + margin` by NAMD's rules.

    `two_away` halves the patches, along each axis or along all.
    """

    shape: tuple[int, int, int]
    """The patches along each axis. Patch (a, b, c) has the pid `a + na * (b + nb * c)`."""
    cell: NDArray[np.float64]
    """The vectors in which offsets count. A strongly sheared cell is reduced."""
    atom_counts: NDArray[np.int64]
    """The atoms in each patch."""

    def __init__(
        self,
        positions: Array,
        cell: ArrayLike | None,
        periodic: ArrayLike,
        cutoff: float,
        *,
        skin: float = 0.0,
        padding: float = 2.5,
        margin: float = 0.0,
        two_away: ArrayLike = False,
    ) -> None:
        self._kind = kind_of("positions", positions)
        call, atoms = start_call(without_gradient(positions))
        halved = np.broadcast_to(table("two_away", two_away, np.bool_, (3,), ()), 3)
        self._native, counts = _native.PatchGrid.cut(
            call.stream,
            atoms,
            cell_vectors(cell),
            periodic_flags(periodic),
            real("cutoff", cutoff),
            real("skin", skin),
            real("padding", padding),
            real("margin", margin),
            halved.tolist(),
        )
        self.shape = self._native.shape
        self.cell = np.asarray(self._native.cell())
        self.atom_counts = np.array(counts, dtype=np.int64)

    def computes(self) -> Computes:
        """All computes in NAMD's registration order, as arrays of the positions' kind."""
        call, count = Call(self._kind), self._native.compute_count
        patches = call.new("patches", (count, 2), "int32")
        offsets = call.new("offsets", (count, 3), "float64")
        shifts = call.new("shifts", (count, 3), "int32")
        self._native.computes(call.stream, patches.memory, offsets.memory, shifts.memory)
        return Computes(patches.result(), offsets.result(), shifts.result())

    def patches(
        self,
        machine: Machine,
        home_pe: ArrayLike | None = None,
        *,
        variant: Literal["current", "legacy"] = "current",
    ) -> Patches:
        """Ranks the patches.

        Args:
            machine: The processors.
            home_pe: The PE of each patch. By default they are placed as NAMD does.
            variant: The legacy ranks favour the master PE.
        """
        counts = instance("machine", machine, Machine)._asdict()
        native = _native.Machine(*(integer(*item) for item in counts.items()))
        if home_pe is None:
            home_pe = self._native.place(native, self.atom_counts)
        homes = table("home_pe", home_pe, np.int32, self.atom_counts.shape)
        pid, *flags, pe_rank, rank = np.asarray(self._native.patches(native, homes, str(variant))).T
        same_host, same_node, is_local = (flag.astype(bool) for flag in flags)
        return Patches(pid, same_host, same_node, is_local, pe_rank, rank)


def launch_order(
    patches: Patches,
    computes: Computes,
    cell: ArrayLike,
    *,
    sort_by: SortBy = "priority",
    split: bool = False,
) -> Array:
    """The indices of the computes in the order to run them in, with the most urgent first.

    Args:
        patches: Any subset of the system's.
        computes: Those to order. The result is of their kind, and int32.
        cell: The vectors in which their offsets count.
        sort_by: `"distance"` is NAMD's order without streaming.
        split: Puts the computes whose first patch is not local before the others.
    """
    return _order(patches, computes, cell, sort_by, split, for_launch=True)


def sorted_order(
    patches: Patches,
    computes: Computes,
    cell: ArrayLike,
    *,
    sort_by: SortBy = "priority",
    split: bool = False,
) -> Array:
    """NAMD's sorted array, with the most urgent last: each group of `launch_order` reversed."""
    return _order(patches, computes, cell, sort_by, split, for_launch=False)


def _order(
    patches: Patches,
    computes: Computes,
    cell: ArrayLike,
    sort_by: str,
    split: bool,
    *,
    for_launch: bool,
) -> Array:
    shape = table("pid", instance("patches", patches, Patches).pid, np.int32, (None,)).shape
    columns = [
        table(name, values, np.bool_ if name.startswith(("same", "is")) else np.int32, shape)
        for name, values in patches._asdict().items()
    ]
    call = Call(kind_of("computes", instance("computes", computes, Computes).patches))
    pairs = call.read(
        "computes.patches", computes.patches, ("int64", "int32"), widens=("int", "uint")
    )
    pairs.require_shape((-1, 2))
    offsets = call.read("computes.offsets", computes.offsets, ("float64",))
    order = call.new("order", pairs.shape[:1], "int32")
    _native.order_computes(
        call.stream,
        np.stack(columns, axis=1),
        pairs,
        offsets,
        cell_vectors(cell),
        str(sort_by),
        bool(split),
        for_launch,
        order.memory,
    )
    return order.result()
