# SPDX-License-Identifier: BSD-3-Clause

"""Gaussian grids, lattice QCD and MD pair lists, on NumPy, CuPy, PyTorch and JAX arrays.

A result is an array of the same library and device as the call's arguments. On a GPU, arrays are
read and written in place, on the library's current stream.

A wrong type raises `TypeError`, and any other bad input `Error`. Both name the argument.
"""

from typing import NamedTuple

from . import _native, grid, lattice, md
from ._errors import Error, NotConverged, OutOfMemory

__all__ = ["Error", "Info", "NotConverged", "OutOfMemory", "grid", "info", "lattice", "md"]
__version__ = _native.version()


class Info(NamedTuple):
    """What this build of Tercet runs on."""

    backend: str
    """`"OpenMP"`, `"Serial"`, `"Cuda"` or `"HIP"`."""
    device: str
    """The model of the CPU or GPU."""
    concurrency: int
    """The threads that can run at once."""
    simd_width: int
    """The doubles in a SIMD register, or the lanes of a warp."""
    kokkos_version: str


def info() -> Info:
    """Describes the backend and the device."""
    return Info(*_native.info())
