# SPDX-License-Identifier: BSD-3-Clause

"""The neighbour list of a rattled copper slab, beside ASE's."""

from ase.build import fcc111
from ase.neighborlist import neighbor_list
from tercet import md

atoms = fcc111(
    "Cu", size=(2, 3, 4), vacuum=6.0
)  # periodic along a and b, and thinner than the cutoff
atoms.rattle(0.1, seed=1)

i, j, shift = md.neighbor_list(atoms.positions, atoms.cell, atoms.pbc, cutoff=6.0)

ours = sorted(zip(i, j, *shift.T, strict=True))
i, j, shift = neighbor_list("ijS", atoms, 6.0)
theirs = sorted(zip(i, j, *shift.T, strict=True))
print(f"Tercet has {len(ours)} pairs, and ASE {len(theirs)}")
if ours != theirs:
    raise SystemExit("The lists differ.")
