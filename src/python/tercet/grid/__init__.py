# SPDX-License-Identifier: BSD-3-Clause

"""Gaussian collocation and integration. Lengths are in bohr, and energies in hartree."""

from ._density import Box, density
from ._plan import Integrals, Level, Plan, collocate, integrate
from ._system import Shell, System

__all__ = [
    "Box",
    "Integrals",
    "Level",
    "Plan",
    "Shell",
    "System",
    "collocate",
    "density",
    "integrate",
]
