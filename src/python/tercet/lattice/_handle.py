# SPDX-License-Identifier: BSD-3-Clause

"""What gauge fields, spinor fields and propagators have in common."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, Generic, TypeVar

from .. import _native
from .._arrays import NUMPY, Array, Call, Kind, kind_of
from .._errors import Error

COMPLEX = ("complex128", "complex64")

Native = TypeVar("Native", _native.GaugeField, _native.Field, _native.Propagator)
Made = TypeVar("Made", bound="Handle[Any]")


class Handle(Generic[Native]):
    """Numbers on the lattice, in the kernels' memory."""

    _native: Native
    _kind: Kind
    _parameters: dict[str, Any]

    @classmethod
    def _of(cls: type[Made], native: Any, kind: Kind = NUMPY, **parameters: Any) -> Made:
        handle = cls.__new__(cls)
        handle._native, handle._kind, handle._parameters = native, kind, parameters
        return handle

    @property
    def dims(self) -> tuple[int, int, int, int]:
        """The extents x, y, z and t."""
        x, y, z, t = self._native.dims
        return x, y, z, t

    @property
    def parameters(self) -> Mapping[str, Any]:
        """How it was made, as far as that is known, under the names that files use."""
        return MappingProxyType(self._parameters)

    def __repr__(self) -> str:
        return f"<tercet.lattice.{type(self).__name__} on {'x'.join(map(str, self.dims))}>"

    def _call(self, like: Array | None = None) -> Call:
        return Call(self._kind if like is None else kind_of("like", like))


def kind_among(handles: Sequence[Handle[Any]]) -> Kind:
    """The first kind that is not NumPy's, which fields from files and seeds have."""
    return next((handle._kind for handle in handles if handle._kind is not NUMPY), NUMPY)


def dims_of(name: str, array: _native.Array, site: Sequence[int]) -> list[int]:
    """The extents x, y, z and t of an array with this shape at each site."""
    shape = array.shape
    if shape[4:] != list(site) or any(extent % 2 or extent == 0 for extent in shape[:4]):
        expected = ", ".join(["t", "z", "y", "x", *map(str, site)])
        raise Error(
            f"{name}: expected the shape ({expected}) with even extents, got {tuple(shape)}"
        )
    return shape[3::-1]
