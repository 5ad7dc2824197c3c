# SPDX-License-Identifier: BSD-3-Clause

"""Plans, and the two calls that apply them."""

from collections.abc import Sequence
from math import prod
from typing import Any, Literal, NamedTuple, TypeAlias, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _native
from .._arguments import instance, integer, integers, real, reals, table
from .._arrays import Array, Call, kind_of
from .._errors import Error
from ._system import System

Func: TypeAlias = Literal["density", "tau", "gradient_x", "gradient_y", "gradient_z"]

_REALS = ("float64", "float32")
_BLOCK_FIELDS = ("offset", "row_atom", "column_atom", "rows", "columns")


class Level(NamedTuple):
    """One grid of a plan. In a cell, point (i, j, k) lies at `((i, j, k) / shape) @ cell`."""

    shape: tuple[int, int, int]
    offset: int
    """Where its values start in the array of all levels."""
    volume_element: float
    """The volume of a point."""


class Plan:
    """The products of a system's primitives on grids, sorted for the kernels.

    Without `shape`, it chooses `levels` periodic grids and puts each product on the coarsest that
    resolves it. The density is then the sum of the levels, each interpolated to the finest.

    Args:
        system: The atoms and functions.
        shape: The points of a single grid for all products, such as PySCF's `cell.mesh`.
        origin: The first point of that grid, by default 0 0 0.
        step: The distance between its points, or one for each axis. Only a system without a cell
            has one, and needs it.
        eps: A product ends where it falls below this.
        cutoff: The finest grid has steps of at most `pi / sqrt(2 cutoff)`.
        rel_cutoff: A product with the exponent z needs the cutoff `rel_cutoff * z`.
        levels: The number of grids.
        progression: The ratio of the cutoffs of neighbouring grids.
    """

    levels: tuple[Level, ...]
    """The grids, the finest first."""
    grid_size: int
    """The points of all levels together."""
    matrix_size: int
    """The length of a packed matrix."""
    task_count: int
    """The products of two primitive shells."""

    def __init__(
        self,
        system: System,
        shape: Sequence[int] | None = None,
        *,
        origin: ArrayLike | None = None,
        step: ArrayLike | None = None,
        eps: float = 1e-10,
        cutoff: float | None = None,
        rel_cutoff: float | None = None,
        levels: int | None = None,
        progression: float | None = None,
    ) -> None:
        is_open = instance("system", system, System).cell is None
        if is_open and (shape is None or step is None):
            raise Error("shape, step: expected both for a system without a cell")
        if not is_open and step is not None:
            raise Error("step: expected none, since the grid divides the system's cell")
        self._is_open = is_open
        self._eps = real("eps", eps)
        self._resolution = (
            200.0 if cutoff is None else real("cutoff", cutoff),
            20.0 if rel_cutoff is None else real("rel_cutoff", rel_cutoff),
            4 if levels is None else integer("levels", levels),
            3.0 if progression is None else real("progression", progression),
        )
        self._grid: tuple[Any, Any, Any] | None = None
        if shape is not None:
            if any(given is not None for given in (cutoff, rel_cutoff, levels, progression)):
                raise Error("shape: expected no cutoff or levels with it, as it sets the grid")
            steps = table("step", 1.0 if step is None else step, np.float64, (), (3,))
            first = reals("origin", (0, 0, 0) if origin is None else origin, 3)
            points = [integer("shape", count, 1) for count in integers("shape", shape, 3)]
            self._grid = (points, first, reals("step", steps * np.ones(3), 3))
        elif origin is not None:
            raise Error("origin: expected only together with shape")
        tasks = self._tasks_of(system)
        try:
            self._native = _native.GridPlan(tasks)
        except Error as error:
            name = "cutoff" if shape is None else "step" if is_open else "shape"
            raise Error(f"{name}: the grid is too fine or too large: {error}") from None
        self._describe(system)

    def update(self, system: System) -> None:
        """Takes another system, as after the atoms have moved, and keeps its memory."""
        if (instance("system", system, System).cell is None) != self._is_open:
            raise Error("system: expected a cell if and only if the plan had one")
        self._native.update(self._tasks_of(system))
        self._describe(system)

    def split(self, grids: Array) -> list[Array]:
        """Views of each level in an array of all, indexed [i, j, k]."""
        if tuple(getattr(grids, "shape", ())) != (self.grid_size,):
            raise Error(f"grids: expected an array of the shape ({self.grid_size},)")
        return [grids[at : at + prod(shape)].reshape(shape) for shape, at, _ in self.levels]

    def blocks(self) -> NDArray[np.void]:
        """The layout of a packed matrix: `offset`, `row_atom`, `column_atom`, `rows` and `columns`.

        The entry of two atoms' functions m and n is at `offset + m + rows * n`.
        """
        records = np.dtype([(name, np.int64) for name in _BLOCK_FIELDS])
        return np.asarray(self._native.blocks()).view(records).ravel()

    def _tasks_of(self, system: System) -> _native.TaskList:
        if self._grid is not None:
            return _native.TaskList.on_one_grid(system._native, *self._grid, self._eps)
        return _native.TaskList.on_levels(system._native, self._eps, *self._resolution)

    def _describe(self, system: System) -> None:
        self.matrix_size, self.grid_size, self.task_count = self._native.sizes()
        self.levels = tuple(
            Level((n[0], n[1], n[2]), at, dv) for n, at, dv in self._native.levels()
        )
        self._square = (system.function_count, system.function_count)
        self._atom_count = len(system._positions)

    def _read_matrix(self, call: Call, matrix: Array, dtypes: Sequence[str]) -> _native.Array:
        array = call.read("matrix", matrix, dtypes, widens=("int",))
        array.require_shape((self.matrix_size,) if len(array.shape) == 1 else self._square)
        return array


class Integrals(NamedTuple):
    """The matrix of a potential, with the derivatives of `E = potential @ collocate(matrix)`."""

    matrix: Array
    forces: Array
    """-dE/dR, of the shape (atoms, 3) and in float64."""
    virial: Array
    """Entry [i, j] is the sum of (r - R)_i dE/dR_j over both centres of every product."""


def collocate(
    plan: Plan, matrix: Array, *, func: Func = "density", out: Array | None = None
) -> Array:
    """Puts a density matrix on the plan's grids.

    Args:
        plan: The products and the grids.
        matrix: Square, of which the symmetric part counts, or packed as `plan.blocks()` says. Its
            type, float64 or float32, is that of the result.
        func: What is made of two functions a and b: `a b`, `grad a . grad b / 2`, or a derivative
            of `a b`.
        out: An array for the result, which may also have the shape of the plan's only level.

    Returns:
        The values of all levels in one row, each level in C order. `plan.split` shapes them.
    """
    instance("plan", plan, Plan)
    call = Call(kind_of("matrix", matrix))
    given = plan._read_matrix(call, matrix, _REALS)
    grids = (
        call.new("grids", (plan.grid_size,), given.dtype) if out is None else call.write("out", out)
    )
    _native.collocate(call.stream, plan._native, given, grids.memory, str(func))
    return grids.result()


@overload
def integrate(plan: Plan, potential: Array, *, func: Func = ..., packed: bool = ...) -> Array: ...
@overload
def integrate(
    plan: Plan, potential: Array, matrix: Array, *, func: Func = ..., packed: bool = ...
) -> Integrals: ...
def integrate(
    plan: Plan,
    potential: Array,
    matrix: Array | None = None,
    *,
    func: Func = "density",
    packed: bool = False,
) -> Array | Integrals:
    """The matrix of a potential: the sum over points of `potential * func(a, b)`.

    There is no volume element, so multiply each level of the potential by its own first.

    Args:
        plan: The products and the grids.
        potential: As `collocate` returns its values, or in the shape of the plan's only level.
        matrix: A density matrix as `collocate` takes it, to get forces and virial as well.
        func: As in `collocate`. Only `"density"` and `"tau"` have forces.
        packed: Returns the matrix in the plan's blocks, and not as a square.
    """
    instance("plan", plan, Plan)
    call = Call(kind_of("potential", potential))
    is_flat = getattr(potential, "ndim", 1) == 1
    values = call.read("potential", potential, _REALS, contiguous=not is_flat)
    out = call.new("integrals", (plan.matrix_size,) if packed else plan._square, values.dtype)
    if matrix is None:
        _native.integrate(call.stream, plan._native, values, out.memory, None, str(func))
        return out.result()
    if func not in ("density", "tau"):
        raise Error(f"func: expected 'density' or 'tau' for forces, got {func!r}")
    density = plan._read_matrix(call, matrix, [values.dtype])
    forces = call.new("forces", (plan._atom_count, 3), "float64")
    virial = call.new("virial", (3, 3), "float64")
    derivatives = (density, forces.memory, virial.memory)
    _native.integrate(call.stream, plan._native, values, out.memory, derivatives, str(func))
    return Integrals(out.result(), forces.result(), virial.result())
