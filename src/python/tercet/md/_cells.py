# SPDX-License-Identifier: BSD-3-Clause

"""Positions and cells as the extension takes them."""

from typing import Any, TypeGuard

import numpy as np
from numpy.typing import NDArray

from .. import _native
from .._arguments import table
from .._arrays import Array, Call, kind_of, without_gradient

_NO_CELL = np.zeros((3, 3))
_ALL_AXES = {True: np.ones(3, bool), False: np.zeros(3, bool)}


def start_call(positions: Array) -> tuple[Call, _native.Array]:
    call = Call(kind_of("positions", positions))
    return call, call.read("positions", positions, ("float64",), widens=("float", "int", "uint"))


def cell_vectors(cell: Any, *batch: int) -> NDArray[np.float64]:
    """One cell, or with the size of a `batch` also one for each structure."""
    if cell is None:
        return _NO_CELL
    if _is_ready(cell, (3, 3), _NO_CELL.dtype):
        return cell
    vectors = table(
        "cell",
        without_gradient(cell),
        np.float64,
        (3, 3),
        (3,),
        *[(count, 3, 3) for count in batch],
    )
    return np.diag(vectors) if vectors.ndim == 1 else vectors


def periodic_flags(periodic: Any, *batch: int) -> NDArray[np.bool_]:
    if type(periodic) is bool:
        return _ALL_AXES[periodic]
    if _is_ready(periodic, (3,), _ALL_AXES[True].dtype):
        return periodic
    return table("periodic", periodic, np.bool_, (3,), (), *[(count, 3) for count in batch])


def _is_ready(array: Any, shape: tuple[int, ...], dtype: np.dtype[Any]) -> TypeGuard[NDArray[Any]]:
    """Whether it is what most calls give, which `table` would take microseconds to pass."""
    return (
        type(array) is np.ndarray
        and array.dtype is dtype
        and array.shape == shape
        and array.flags.c_contiguous
    )
