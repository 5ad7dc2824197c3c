# SPDX-License-Identifier: BSD-3-Clause

"""Atoms with their basis functions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _native
from .._arguments import instance, instances, integer, reals, table


@dataclass(frozen=True, eq=False)
class Shell:
    """Basis functions that share their exponents.

    Each is a sum of the unnormalised primitives `x^i y^j z^k exp(-exponent r^2)` whose degree
    `i + j + k` is from `l_min` to `l_max`.
    """

    l_min: int
    l_max: int
    exponents: ArrayLike
    coefficients: ArrayLike
    """Indexed [function, exponent, monomial], with the monomials 1, x, y, z, xx, xy, xz, yy, ..."""

    @classmethod
    def spherical(cls, l: int, exponents: ArrayLike, weights: ArrayLike) -> "Shell":
        """The real solid harmonics m = -l ... l, each of norm 1.

        `weights` multiply normalised primitives, as basis set libraries list them.
        """
        return cls._contracted(_native.spherical_shell, l, exponents, weights)

    @classmethod
    def cartesian(cls, l: int, exponents: ArrayLike, weights: ArrayLike) -> "Shell":
        """Likewise the monomials of degree `l`, each of norm 1."""
        return cls._contracted(_native.cartesian_shell, l, exponents, weights)

    @classmethod
    def _contracted(cls, make: Any, l: int, exponents: ArrayLike, weights: ArrayLike) -> "Shell":
        values = reals("exponents", exponents, None)
        made = make(integer("l", l), values, reals("weights", weights, None))
        return cls(
            l, l, values, np.reshape(made.coefficients, (made.function_count, len(values), -1))
        )

    def _to_native(self) -> _native.ShellSet:
        l_max = integer("l_max", self.l_max, 0, 7)
        exponents = reals("exponents", self.exponents, None)
        shape = (None, len(exponents), monomial_count(l_max))
        values = table("coefficients", self.coefficients, np.float64, shape)
        l_min = integer("l_min", self.l_min)
        return _native.ShellSet(l_min, l_max, len(values), exponents, values.ravel().tolist())


def monomial_count(degree: int) -> int:
    """The number of monomials up to this degree."""
    return (degree + 1) * (degree + 2) * (degree + 3) // 6


class System:
    """Atoms with their basis functions, alone or repeated in a crystal.

    Functions are numbered atom after atom, and shell after shell.

    Args:
        positions: Of the shape (atoms, 3).
        bases: The list of shells of each atom. Give atoms of one kind the same list.
        cell: The three edges as rows, or None for open boundaries.
    """

    def __init__(
        self, positions: ArrayLike, bases: Sequence[Sequence[Shell]], cell: ArrayLike | None = None
    ) -> None:
        self._positions = table("positions", positions, np.float64, (None, 3)).copy()
        self._cell = None if cell is None else reals("cell", cell, 3, 3)
        distinct = {id(basis): basis for basis in instance("bases", bases, Sequence)}  # type: ignore[type-abstract]
        numbers = {key: number for number, key in enumerate(distinct)}
        kinds = [
            [shell._to_native() for shell in instances("bases", basis, Shell, may_be_empty=True)]
            for basis in distinct.values()
        ]
        self._native = _native.System(
            self._positions, [numbers[id(basis)] for basis in bases], kinds, self._cell
        )
        self._function_count = self._native.function_count()

    @classmethod
    def from_pyscf(cls, mole: Any) -> "System":
        """The system of a built PySCF `Cell` or `Mole`, with its order and norm of functions."""
        from ._pyscf import bases_of, cell_of

        bases = bases_of(mole)
        return cls(mole.atom_coords(), bases, cell_of(mole))

    @property
    def positions(self) -> NDArray[np.float64]:
        """A copy of the positions."""
        return self._positions.copy()

    @property
    def cell(self) -> NDArray[np.float64] | None:
        """A copy of the cell's edges, if it has any."""
        return None if self._cell is None else np.array(self._cell)

    @property
    def function_count(self) -> int:
        """The order of its matrices."""
        return self._function_count

    def overlap(self) -> NDArray[np.float64]:
        """The analytic overlap matrix, summed over periodic images."""
        return np.asarray(self._native.overlap())
