# SPDX-License-Identifier: BSD-3-Clause

"""Gauge fields, and smearing along their links."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from .. import _native
from .._arguments import (
    FileName,
    existing_file,
    file_name,
    instance,
    integer,
    integers,
    real,
    seed_number,
)
from .._arrays import Array, Call, kind_of
from ._handle import Handle, dims_of


class GaugeField(Handle[_native.GaugeField]):
    """A 3 x 3 complex matrix on each link.

    Args:
        links: Indexed [t, z, y, x, mu, row, column], with mu in the order x, y, z, t. The field
            shares a contiguous array of complex128, so do not change that afterwards.
    """

    def __init__(self, links: Array) -> None:
        self._kind = kind_of("links", links)
        call = Call(self._kind)
        self._links = call.read(
            "links", links, ["complex128"], widens=("complex64",), contiguous=True
        )
        dims = dims_of("links", self._links, (4, 3, 3))
        self._native = _native.GaugeField.on_array(call.stream, self._links, dims)
        self._parameters = {}

    @classmethod
    def random(cls, dims: Sequence[int], *, spread: float = 0.3, seed: int = 0) -> "GaugeField":
        """Seeded SU(3) links: the unit matrix plus `spread` times uniform noise, made unitary."""
        arguments = integers("dims", dims, 4), real("spread", spread), seed_number(seed)
        return cls._of(_native.GaugeField.random(*arguments))

    def to_array(self, *, like: Array | None = None) -> Array:
        """A copy of the links, of the kind of `like` if that is given."""
        call = self._call(like)
        out = call.new("links", (*self.dims[::-1], 4, 3, 3), "complex128")
        self._native.to_array(call.stream, out.memory)
        return out.result()

    def write(
        self,
        path: FileName,
        *,
        format: Literal["nersc", "ildg", "scidac", "npy"] | None = None,
        bits: Literal[32, 64] = 64,
    ) -> None:
        """Writes a file, by default in the format that its name ends with."""
        _native.write_gauge(file_name(path), self._native, str(format or ""), integer("bits", bits))

    def plaquette(self) -> float:
        """The mean of Re tr / 3 over all plaquettes."""
        return self._native.plaquette()

    def ape(self, factor: float, steps: int = 1) -> "GaugeField":
        """APE links in space: `factor` times the link plus its staples, projected to SU(3)."""
        factor, steps = real("factor", factor), integer("steps", steps)
        return self._smeared(self._native.ape(factor, steps), ape_factor=factor, ape_steps=steps)

    def stout(self, rho: float, steps: int = 1, *, spatial: bool = False) -> "GaugeField":
        """Stout links. With `spatial`, only those in space change, by their spatial staples."""
        rho, steps = real("rho", rho), integer("steps", steps)
        links = self._native.stout(rho, steps, bool(spatial))
        return self._smeared(
            links, stout_rho=rho, stout_steps=steps, stout_directions=3 if spatial else 4
        )

    def _smeared(self, links: _native.GaugeField, **parameters: Any) -> "GaugeField":
        # Files have no words for links that were smeared twice.
        return self._of(
            links, self._kind, **({"smeared_twice": True} if self._parameters else parameters)
        )


def read_gauge(path: FileName) -> GaugeField:
    """Reads a gauge file of any known format, and verifies its checksum and plaquette."""
    return GaugeField._of(_native.read_gauge(existing_file(path)))


@dataclass(frozen=True)
class Smearing:
    """Chroma's gauge-invariant Gaussian smearing. It needs at least 1.5 width² steps."""

    links: GaugeField
    """The gauge field itself, or its APE links."""
    width: float
    steps: int

    def _arguments(self) -> tuple[_native.GaugeField, float, int]:
        links = instance("links", self.links, GaugeField)
        return links._native, real("width", self.width), integer("steps", self.steps)
