# SPDX-License-Identifier: BSD-3-Clause

"""Positions and cells as the extension takes them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _native
from .._arguments import table
from .._arrays import Array, Call, kind_of, without_gradient

_NO_CELL = np.zeros((3, 3))


def start_call(positions: Array) -> tuple[Call, _native.Array]:
    call = Call(kind_of("positions", positions))
    return call, call.read("positions", positions, ("float64",), widens=("float", "int", "uint"))


def cell_vectors(cell: Any, *batch: int) -> NDArray[np.float64]:
    """One cell, or with the size of a `batch` also one for each structure."""
    if cell is None:
        return _NO_CELL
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
    return table("periodic", periodic, np.bool_, (3,), (), *[(count, 3) for count in batch])
