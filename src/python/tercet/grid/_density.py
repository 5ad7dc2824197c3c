# SPDX-License-Identifier: BSD-3-Clause

"""Densities and orbitals from Molden files."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _native
from .._arguments import FileName, existing_file, integers, optional_integer, real, reals
from .._errors import Error


class Box(NamedTuple):
    """Point (i, j, k) lies at `origin + (i, j, k) @ steps`."""

    origin: NDArray[np.float64]
    steps: NDArray[np.float64]


def density(
    path: FileName,
    *,
    origin: ArrayLike | None = None,
    step: float | None = None,
    shape: Sequence[int] | None = None,
    cell: ArrayLike | None = None,
    tau: bool = False,
    spin: bool = False,
    orbital: int | None = None,
    occupations: Literal["listed", "paired"] | None = None,
    convention: str | None = None,
    tolerance: float | None = None,
    return_box: bool = False,
) -> Any:
    """The values that `tercet grid density` writes for a Molden file, indexed [x, y, z].

    Args:
        path: The file, gzipped or not.
        origin: The first point. By default the atoms are in the middle.
        step: The distance between points, by default 0.2.
        shape: The numbers of points. By default they reach 6 bohr beyond the atoms.
        cell: Three edges as rows, in place of the file's, with which the values repeat.
        tau: Gives the kinetic energy density.
        spin: Gives alpha minus beta.
        orbital: Gives one signed orbital, counted from 1 as in the file.
        occupations: Whether an occupation counts pairs, if the file leaves that in doubt.
        convention: How the file normalises its functions. By default the orbitals show it.
        tolerance: How far the orbitals may be from orthonormal.
        return_box: Returns the `Box` of the points as well.
    """
    if orbital is not None and (tau or spin):
        raise Error("orbital: expected neither tau nor spin with it")
    if convention is not None and convention not in (names := _native.convention_names()):
        raise Error(f"convention: expected one of {names}, got {convention!r}")
    points = _native.BoxOptions(
        None if origin is None else reals("origin", origin, 3),
        None if step is None else real("step", step),
        None if shape is None else integers("shape", shape, 3),
        None if cell is None else reals("cell", cell, 3, 3),
    )
    values, first, steps = _native.sample_molden(
        existing_file(path),
        points,
        bool(tau),
        bool(spin),
        optional_integer("orbital", orbital),
        None if occupations is None else str(occupations),
        str(convention or ""),
        None if tolerance is None else real("tolerance", tolerance),
    )
    return (values, Box(first, steps)) if return_box else values
