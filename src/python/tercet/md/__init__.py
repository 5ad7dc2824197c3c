# SPDX-License-Identifier: BSD-3-Clause

"""Neighbour lists, non-bonded forces and NAMD's priority order. Lengths are in Å.

Positions have the shape (atoms, 3), and may lie outside the cell. Those in float64 are read in
place, and float32 and integers are widened first. A `cell` has its vectors as rows; it may
also be three lengths, or None without periodic axes. `periodic` is a flag for each axis, or one for
all.
"""

from ._forces import Evaluation, Nonbonded, compute_forces, evaluate
from ._neighbors import Neighbors, PairList, find_neighbors, neighbor_list
from ._order import Computes, Machine, Patches, PatchGrid, launch_order, sorted_order

__all__ = [
    "Computes",
    "Evaluation",
    "Machine",
    "Neighbors",
    "Nonbonded",
    "PairList",
    "PatchGrid",
    "Patches",
    "compute_forces",
    "evaluate",
    "find_neighbors",
    "launch_order",
    "neighbor_list",
    "sorted_order",
]
