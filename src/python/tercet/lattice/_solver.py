# SPDX-License-Identifier: BSD-3-Clause

"""Sources, and the solver of the Wilson and clover equation."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, overload

from .. import _native
from .._arguments import instance, instances, integer, integers, optional_integer, real, reals
from .._errors import Error
from ._fields import Field, Propagator
from ._gauge import GaugeField, Smearing
from ._handle import kind_among


@dataclass(frozen=True)
class Source:
    """The twelve sources of a propagator: one function of the site, in each spin and colour."""

    at: Sequence[int] = (0, 0, 0, 0)
    """x, y, z and t. The source is zero on all other time slices."""
    profile: Literal["point", "gaussian", "noise", "wall"] = "point"
    radius: float | None = None
    """Of `"gaussian"`, which is `exp(-d² / radius²)`."""
    seed: int | None = None
    """Of `"noise"`."""
    momentum: Sequence[int] = (0, 0, 0)
    """Multiplies the profile by `exp(+i p.(r - at))`, with p in units of 2π / L."""
    smearing: Smearing | None = None

    def on(self, gauge: GaugeField) -> Propagator:
        """The sources themselves, on the lattice of a gauge field."""
        columns = self._to_native().columns(*self._smearing(instance("gauge", gauge, GaugeField)))
        return Propagator._of(columns, gauge._kind, **self._parameters())

    def _to_native(self) -> _native.Source:
        source = _native.Source(
            str(self.profile),
            integers("at", self.at, 4),
            real("radius", self.radius or 0.0),
            integer("seed", self.seed or 0, 0),
            integers("momentum", self.momentum, 3),
        )
        for name, profile in (("radius", "gaussian"), ("seed", "noise")):
            if (getattr(self, name) is None) == (self.profile == profile):
                raise Error(f"{name}: expected one with the profile '{profile}' and no other")
        return source

    def _smearing(self, gauge: GaugeField) -> tuple[_native.GaugeField, float, int]:
        if self.smearing is None:
            return gauge._native, 0.0, 0
        arguments = instance("smearing", self.smearing, Smearing)._arguments()
        if self.smearing.links.dims != gauge.dims:
            raise Error(f"smearing: expected links on {gauge.dims}, got {self.smearing.links.dims}")
        return arguments

    def _parameters(self) -> dict[str, Any]:
        stated = {
            "source": integers("at", self.at, 4),
            # Files have no word for a momentum.
            "source_profile": None if any(self.momentum) else self.profile,
            "gaussian_radius": self.radius,
            "noise_seed": self.seed,
            "smear_width": self.smearing.width if self.smearing else 0.0,
            "smear_steps": self.smearing.steps if self.smearing else 0,
        }
        if self.smearing:
            stated |= _starting_with("ape_", self.smearing.links)
        return {name: value for name, value in stated.items() if value is not None}


def _starting_with(prefix: str, gauge: GaugeField) -> dict[str, Any]:
    return {name: value for name, value in gauge.parameters.items() if name.startswith(prefix)}


class SolveResult(NamedTuple):
    """How the solve for one source ended."""

    iterations: int
    residual: float
    """`|b - M x| / |b|`, computed afresh in double."""
    slice_residual: float
    """The largest residual of a time slice, relative to the solution there."""


class Solver:
    """The Wilson or clover operator M on one gauge field, and the workspace to solve `M x = b`.

    The arguments are the options of `tercet lattice spectrum`. A solve that misses its aim raises
    `tercet.NotConverged`.

    Args:
        gauge: The links.
        mass: The bare quark mass.
        kappa: In place of it, the mass `1 / (2 kappa) - 4`.
        csw: The clover coefficient.
        csw_t: That of the planes with t, by default `csw`.
        xi0: The bare gauge anisotropy.
        nu: The bare speed of light.
        normalisation: `"milc"` divides the operator by its diagonal.
        boundary: The quarks' signs along x, y, z and t; 0 is Dirichlet.
        phases: Multiply each link along x, y, z and t by `exp(i pi value)`.
        method: `"auto"` is BiCGStab, which CG races if it is slow.
        precision: That of the iteration. Solutions are in double.
        residual: The aim for the true relative residual.
        max_iterations: Of a whole solve.
        batch_size: The most sources that iterate together, by default as memory allows.
    """

    results: list[SolveResult]
    """One for each source of the latest `solve` or `propagator`."""

    def __init__(
        self,
        gauge: GaugeField,
        mass: float | None = None,
        *,
        kappa: float | None = None,
        csw: float = 0.0,
        csw_t: float | None = None,
        xi0: float = 1.0,
        nu: float = 1.0,
        normalisation: Literal["chroma", "milc"] = "chroma",
        boundary: Sequence[int] = (1, 1, 1, -1),
        phases: Sequence[float] = (0, 0, 0, 0),
        method: Literal["auto", "bicgstab", "cg"] = "auto",
        precision: Literal["double", "float", "half"] = "float",
        residual: float = 1e-12,
        max_iterations: int = 20000,
        batch_size: int | None = None,
    ) -> None:
        self._gauge = instance("gauge", gauge, GaugeField)
        if (mass is None) == (kappa is None):
            raise Error("mass: expected either this or kappa")
        if kappa is not None and real("kappa", kappa) == 0:
            raise Error("kappa: expected a value that is not 0")
        self._action: dict[str, Any] = {
            "mass": real("mass", mass) if kappa is None else 1 / (2 * real("kappa", kappa)) - 4,
            "csw": real("csw", csw),
            "csw_t": real("csw_t", csw if csw_t is None else csw_t),
            "xi0": real("xi0", xi0),
            "nu": real("nu", nu),
            "normalisation": str(normalisation),
            "boundary": integers("boundary", boundary, 4),
            "phases": reals("phases", phases, 4),
        }
        self._native = _native.Solver(
            gauge._native,
            _native.DiracParameters(*self._action.values()),
            str(method),
            str(precision),
            real("residual", residual),
            integer("max_iterations", max_iterations),
            optional_integer("batch_size", batch_size),
        )
        self._action |= _starting_with("stout_", gauge)
        self.results = []

    def apply(self, field: Field, *, dagger: bool = False) -> Field:
        """M or its adjoint times a field, in double and in the field's basis."""
        product = self._native.apply(instance("field", field, Field)._native, bool(dagger))
        return Field._of(product, kind_among((field, self._gauge)))

    @overload
    def solve(self, b: Field) -> Field: ...
    @overload
    def solve(self, b: Propagator) -> Propagator: ...
    @overload
    def solve(self, b: Sequence[Field]) -> list[Field]: ...
    def solve(self, b: Field | Propagator | Sequence[Field]) -> Field | Propagator | list[Field]:
        """Solves `M x = b`. Several sources are faster together than one by one."""
        if isinstance(b, Field):
            return self.solve([b])[0]
        if isinstance(b, Propagator):
            quark = Propagator.from_columns(self.solve(b.columns()))
            quark._parameters = b._parameters | self._action
            return quark
        sources = instances("b", b, Field)
        solutions, results = self._native.solve([source._native for source in sources])
        self._keep(results)
        kind = kind_among((*sources, self._gauge))
        return [Field._of(solution, kind) for solution in solutions]

    def propagator(self, source: Source | None = None) -> Propagator:
        """Solves for the twelve sources in place, by default for a point at the origin."""
        source = Source() if source is None else instance("source", source, Source)
        quark, results = self._native.propagator(
            source._to_native(), *source._smearing(self._gauge)
        )
        self._keep(results)
        return Propagator._of(quark, self._gauge._kind, **self._action, **source._parameters())

    def _keep(self, results: Sequence[_native.SolveResult]) -> None:
        self.results = [SolveResult(r.iterations, r.residual, r.slice_residual) for r in results]
