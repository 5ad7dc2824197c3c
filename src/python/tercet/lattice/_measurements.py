# SPDX-License-Identifier: BSD-3-Clause

"""Whole measurements, whose results are NumPy arrays on the host."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _native
from .._arguments import instance, integer
from .._errors import Error
from ._fields import Propagator
from ._gauge import Smearing
from ._hadrons import AT_REST, Momenta, Slices
from ._solver import Solver


class EffectiveMasses(NamedTuple):
    """By the distance from the source, in lattice units. What is undefined is NaN."""

    pion: NDArray[np.float64]
    rho: NDArray[np.float64]
    nucleon: NDArray[np.float64]


class TwoPointFunctions:
    """The 16 mesons and the nucleon, by absolute t. `two_point_functions` makes them."""

    values: NDArray[np.complex128]
    """Indexed [momentum, t, channel]. The pion is channel 15, and the nucleon 16."""

    def __init__(
        self, native: _native.TwoPointFunctions, quark: Propagator, antiquark: Propagator
    ) -> None:
        self._native = native
        self._parameters = quark._parameters, antiquark._parameters
        self.values = np.asarray(native.values())

    @property
    def pion(self) -> NDArray[np.float64]:
        """The real part at rest."""
        return np.asarray(self._native.at_rest(15))

    @property
    def nucleon(self) -> NDArray[np.float64]:
        """The real part at rest, for three times the quark."""
        return np.asarray(self._native.at_rest(16))

    def effective_masses(
        self, *, source_t: int | None = None, boundary: int | None = None
    ) -> EffectiveMasses:
        """The masses at rest.

        Args:
            source_t: The slice of the source, if the propagator does not state it.
            boundary: The quarks' sign in t, likewise.
        """
        source_t = _stated("source_t", source_t, self._parameters[0].get("source"))
        quark, antiquark = (
            _stated("boundary", boundary, each.get("boundary")) for each in self._parameters
        )
        return EffectiveMasses(*self._native.effective_masses(source_t, quark * antiquark, quark))


def _stated(name: str, given: int | None, along_axes: Sequence[int] | None) -> int:
    if given is not None:
        return integer(name, given)
    if along_axes is None:
        raise Error(f"{name}: expected one, since the propagator does not state it")
    return along_axes[3]


def two_point_functions(
    quark: Propagator,
    antiquark: Propagator | None = None,
    *,
    momenta: Momenta = AT_REST,
    origin: Sequence[int] | None = None,
) -> TwoPointFunctions:
    """What `tercet lattice spectrum` reports. The arguments are as in `mesons`."""
    instance("quark", quark, Propagator)
    antiquark = quark if antiquark is None else instance("antiquark", antiquark, Propagator)
    plan = Slices((quark, antiquark), momenta, origin).plan
    functions = _native.TwoPointFunctions(plan, antiquark._native, quark._native)
    return TwoPointFunctions(functions, quark, antiquark)


class ChargeRatios(NamedTuple):
    """By absolute t, the ratios that tend to the bare charges far from source and sink."""

    scalar: NDArray[np.float64]
    vector: NDArray[np.float64]
    axial: NDArray[np.float64]
    tensor: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class ThreePointFunctions:
    """The connected correlators of a hadron whose sink is at rest, by absolute t."""

    momenta: Momenta
    """Those of the current."""
    sink_time: int
    two_point: NDArray[np.complex128]
    """Indexed [momentum, t], with the same sink."""
    up: NDArray[np.complex128]
    """Indexed [momentum, t, n], for the current G(n) on the u quarks or on the pion's quark."""
    down: NDArray[np.complex128] | None
    """The same on the proton's d quark."""

    def charge_ratios(self) -> ChargeRatios:
        """Those of the pion's quark, or of u - d in the proton."""
        if AT_REST[0] not in self.momenta:
            raise Error("momenta: expected (0, 0, 0) among them")
        rest = self.momenta.index(AT_REST[0])
        currents = self.up[rest] if self.down is None else self.up[rest] - self.down[rest]
        at_sink = complex(self.two_point[rest, self.sink_time])
        return ChargeRatios(
            *np.array([_native.charge_ratios(row, at_sink) for row in currents.tolist()]).T
        )


def three_point_functions(
    solver: Solver,
    quark: Propagator,
    hadron: Literal["pion", "proton"],
    sink_time: int,
    *,
    sink_smearing: Smearing | None = None,
    momenta: Momenta = AT_REST,
    origin: Sequence[int] | None = None,
) -> ThreePointFunctions:
    """Inserts each of the 16 local currents, as `tercet lattice threepoint` does.

    Args:
        solver: The one that gave `quark`. It solves for the sequential propagators.
        quark: The propagator of all the hadron's quarks.
        hadron: The proton has its spin up along z.
        sink_time: The slice of the sink.
        sink_smearing: By default the sink is a point.
        momenta: Those of the current.
        origin: Where their phases are 1, by default at the source.
    """
    slices = Slices([instance("quark", quark, Propagator)], momenta, origin)
    sink_time = integer("sink_time", sink_time, 0, quark.dims[3] - 1)
    if "sink_is_smeared" in quark._parameters:
        raise Error("quark: expected a point sink; give its smearing as sink_smearing")
    for name, value in instance("solver", solver, Solver)._action.items():
        if (stated := quark._parameters.get(name, value)) != value:
            raise Error(f"solver: expected the quark's {name} of {stated}, got {value}")
    smearing = None
    if sink_smearing is not None:
        smearing = instance("sink_smearing", sink_smearing, Smearing)._arguments()
    functions = slices.plan.three_point_functions(
        solver._native, quark._native, str(hadron), sink_time, smearing
    )
    return ThreePointFunctions(slices.momenta, sink_time, *functions)
