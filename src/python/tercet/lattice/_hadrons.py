# SPDX-License-Identifier: BSD-3-Clause

"""Contractions that are summed over each time slice, with the phases of momenta."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Literal, NamedTuple, TypeAlias

from .. import _native
from .._arguments import instance, instances, integer, integers
from .._arrays import Array, Call
from .._errors import Error
from ._fields import Field, Propagator
from ._handle import Handle, kind_among

Momenta: TypeAlias = Sequence[Sequence[int]]
AT_REST: Momenta = ((0, 0, 0),)

# Making a plan takes longer than a contraction on a small lattice.
_cached_plan = lru_cache(maxsize=4)(_native.SlicePlan)


def momenta_up_to(limit: int) -> list[tuple[int, int, int]]:
    """The momenta (x, y, z) whose square is at most `limit`, by rising square."""
    return _native.momenta_up_to(integer("limit", limit))


class Slices:
    """The plan for some fields, momenta and an origin, which is by default their common source."""

    def __init__(
        self, fields: Sequence[Handle[Any]], momenta: Momenta, origin: Sequence[int] | None
    ) -> None:
        if momenta is not AT_REST:
            momenta = tuple(map(tuple, integers("momenta", momenta, None, 3)))
        self.momenta = momenta
        if origin is not None:
            origin = integers("origin", origin, 3)
        elif momenta == AT_REST or isinstance(fields[0], Field):
            origin = (0, 0, 0)
        else:
            sources = {tuple(field._parameters.get("source", ())[:3]) for field in fields}
            if len(sources) > 1 or () in sources:
                raise Error("origin: expected one, as the propagators state no common source")
            origin = sources.pop()
        dims = fields[0].dims
        self.plan = _cached_plan(dims, momenta, tuple(origin))
        self.shape = (len(momenta), dims[3])
        self._fields = fields

    def run(self, kernel: Any, arguments: Sequence[Any], *channels: int) -> Array:
        call = Call(kind_among(self._fields))
        out = call.new("correlators", (*self.shape, *channels), "complex128")
        kernel(self.plan, call.stream, *arguments, out.memory)
        return out.result()


def project(
    x: Field,
    y: Field,
    kind: Literal["plain", "gamma5", "bilinears"] = "plain",
    *,
    momenta: Momenta = AT_REST,
    origin: Sequence[int] | None = None,
) -> Array:
    """Sums `contract` over each slice with the phases `exp(+i p.(r - origin))`.

    Returns:
        Indexed [momentum, t, channel], with 16 channels for four spins and one for one.
    """
    slices = Slices((instance("x", x, Field), instance("y", y, Field)), momenta, origin)
    return slices.run(
        _native.SlicePlan.project, (x._native, y._native, str(kind)), x._native.spins**2
    )


def mesons(
    quark: Propagator,
    antiquark: Propagator | None = None,
    *,
    gammas: Sequence[Sequence[int]] | None = None,
    momenta: Momenta = AT_REST,
    origin: Sequence[int] | None = None,
) -> Array:
    """The mesons `tr[g5 A^+ g5 G(sink) S G(source)]`, in one pass over the propagators.

    Args:
        quark: S.
        antiquark: A, by default S.
        gammas: The (sink, source) of each channel, as the n of Chroma's G(n). By default channel
            n has G(n) at both ends, and the pion is 15.
        momenta: Each (x, y, z), in units of 2π / L.
        origin: Where the phases `exp(+i p.(r - origin))` are 1, by default at the source.

    Returns:
        Indexed [momentum, t, channel].
    """
    instance("quark", quark, Propagator)
    antiquark = quark if antiquark is None else instance("antiquark", antiquark, Propagator)
    pairs = None if gammas is None else integers("gammas", gammas, None, 2)
    if pairs == []:
        raise Error("gammas: expected at least one pair")
    arguments = antiquark._native, quark._native, pairs
    slices = Slices((quark, antiquark), momenta, origin)
    return slices.run(_native.SlicePlan.mesons, arguments, 16 if pairs is None else len(pairs))


class Baryon(NamedTuple):
    """A state of the octet or the decuplet, in lalibe's conventions."""

    name: str
    """Such as `"proton"`, `"lambda"`, `"sigma_star_plus"` or `"omega"`."""
    twice_spin: int = 1
    """Along z."""
    parity: Literal["positive", "negative"] = "positive"


def baryons(
    states: Sequence[Baryon],
    *,
    up: Propagator | None = None,
    down: Propagator | None = None,
    strange: Propagator | None = None,
    momenta: Momenta = AT_REST,
    origin: Sequence[int] | None = None,
) -> Array:
    """The correlators of baryons, from the flavours that they contain.

    Returns:
        Indexed [momentum, t, state]. `momenta` and `origin` are as in `mesons`.
    """
    flavours = {"up": up, "down": down, "strange": strange}
    given = [
        instance(name, quark, Propagator) for name, quark in flavours.items() if quark is not None
    ]
    if not given:
        raise Error("up, down, strange: expected at least one propagator")
    listed = [
        _native.BaryonState(str(name), integer("twice_spin", spin), str(parity))
        for name, spin, parity in instances("states", states, Baryon)
    ]
    arguments = *(quark and quark._native for quark in flavours.values()), listed
    return Slices(given, momenta, origin).run(_native.SlicePlan.baryons, arguments, len(listed))


def meson_fields(
    left: Sequence[Field],
    right: Sequence[Field],
    gamma: int = 0,
    *,
    momenta: Momenta = AT_REST,
    origin: Sequence[int] | None = None,
    slices: Sequence[int] = (),
) -> Array:
    """Sums `left[i]^+ G(gamma) right[j]` over each slice, with the phases of `project`.

    If one side's vectors are zero except on some `slices`, name those, and no others are read.

    Returns:
        Indexed [momentum, t, i, j].
    """
    rows, columns = instances("left", left, Field), instances("right", right, Field)
    sides = ([field._native for field in side] for side in (rows, columns))
    arguments = *sides, integer("gamma", gamma), integers("slices", slices, None)
    plan = Slices(rows + columns, momenta, origin)
    return plan.run(_native.SlicePlan.meson_fields, arguments, len(rows), len(columns))
