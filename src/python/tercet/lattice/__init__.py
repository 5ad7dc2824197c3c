# SPDX-License-Identifier: BSD-3-Clause

"""Lattice QCD: fields, contractions, the Wilson-clover solver and hadrons.

Extents and sites are given as (x, y, z, t). Arrays are indexed [t, z, y, x] and then by what a site
holds. A field never changes. It remembers the kind of array that it was made from, and what is
computed from it has that kind too.
"""

from ._fields import Field, Propagator, contract, read_propagator
from ._gauge import GaugeField, Smearing, read_gauge
from ._hadrons import Baryon, baryons, meson_fields, mesons, momenta_up_to, project
from ._measurements import (
    ChargeRatios,
    EffectiveMasses,
    ThreePointFunctions,
    TwoPointFunctions,
    three_point_functions,
    two_point_functions,
)
from ._solver import Solver, SolveResult, Source

__all__ = [
    "Baryon",
    "ChargeRatios",
    "EffectiveMasses",
    "Field",
    "GaugeField",
    "Propagator",
    "Smearing",
    "SolveResult",
    "Solver",
    "Source",
    "ThreePointFunctions",
    "TwoPointFunctions",
    "baryons",
    "contract",
    "meson_fields",
    "mesons",
    "momenta_up_to",
    "project",
    "read_gauge",
    "read_propagator",
    "three_point_functions",
    "two_point_functions",
]
