# SPDX-License-Identifier: BSD-3-Clause

"""Spinor fields, propagators, and contractions at each site."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

from .. import _native
from .._arguments import (
    FileName,
    existing_file,
    file_name,
    instance,
    instances,
    integer,
    integers,
    optional_integer,
    seed_number,
)
from .._arrays import Array, Call, kind_of
from .._errors import Error
from ._gauge import Smearing
from ._handle import COMPLEX, Handle, dims_of, kind_among

Basis: TypeAlias = Literal["degrand-rossi", "ukqcd", "chiral", "dirac-pauli"]
Storage: TypeAlias = Literal["double", "float", "half", "quarter"]


class Field(Handle[_native.Field]):
    """Four spins, or one, times three colours at each site.

    Args:
        values: Complex numbers, indexed [t, z, y, x, spin, colour]. They are read into the order of
            the kernels. An array of seven indices is [parity, t, z, y, x // 2, spin, colour], as in
            PyQUDA.
        basis: Their gamma basis. Chroma's and PyQUDA's is `"degrand-rossi"`.
        storage: By default the precision of `values`. Half and quarter are fixed point.
    """

    def __init__(self, values: Array, *, basis: Basis, storage: Storage | None = None) -> None:
        self._kind = kind_of("values", values)
        self._native = _imported("values", values, Call(self._kind), basis, storage)
        self._parameters = {}

    @classmethod
    def noise(
        cls,
        dims: Sequence[int],
        seed: int,
        *,
        basis: Basis = "degrand-rossi",
        spin: int | None = None,
        colour: int | None = None,
        t: int | None = None,
        t_period: int | None = None,
    ) -> "Field":
        """One of (±1 ± i) / √2 in each component, the same on every backend.

        It may be diluted to one `spin`, one `colour`, the slice `t`, or every `t_period`-th slice
        from that. The parts of one seed add up to its whole field.
        """
        part = {"spin": spin, "colour": colour, "t": t, "t_period": t_period}
        whole = integers("dims", dims, 4), seed_number(seed), str(basis)
        return cls._of(
            _native.Field.noise(*whole, *(optional_integer(*item) for item in part.items()))
        )

    @property
    def basis(self) -> str:
        """The gamma basis."""
        return self._native.basis

    @property
    def storage(self) -> str:
        """How the numbers are held."""
        return self._native.storage

    def to_array(self, *, even_odd: bool = False, like: Array | None = None) -> Array:
        """The values, as complex128 from double and otherwise as complex64.

        Args:
            even_odd: Gives the seven indices of PyQUDA.
            like: An array of the kind that the result shall have.
        """
        x, y, z, t = self.dims
        sites = (2, t, z, y, x // 2) if even_odd else (t, z, y, x)
        call = self._call(like)
        out = call.new("values", (*sites, self._native.spins, 3), _dtype_of(self._native))
        self._native.to_array(call.stream, out.memory, bool(even_odd))
        return out.result()

    def convert(self, *, storage: Storage | None = None, basis: Basis | None = None) -> "Field":
        """The same field in another storage or basis."""
        copy = self._native.converted(str(storage or self.storage), str(basis or self.basis))
        return self._of(copy, self._kind)

    def smear(self, smearing: Smearing) -> "Field":
        """The field, smeared on every time slice."""
        arguments = instance("smearing", smearing, Smearing)._arguments()
        return self._of(self._native.smeared(*arguments), self._kind)

    def dot(self, other: "Field") -> complex:
        """The sum of `conj(self) * other`."""
        return self._native.dot(instance("other", other, Field)._native)


def _dtype_of(*fields: _native.Field) -> str:
    return COMPLEX[all(field.storage != "double" for field in fields)]


def _imported(
    name: str, values: Array, call: Call, basis: str, storage: str | None
) -> _native.Field:
    array = call.read(name, values, COMPLEX, contiguous=True)
    shape = array.shape
    spins = 1 if shape[-2:] == [1, 3] else 4
    even_odd = len(shape) == 7 and shape[0] == 2
    if even_odd:
        array.require_shape([*shape[:5], spins, 3])
        dims = [2 * shape[4], *shape[3:0:-1]]
    else:
        dims = dims_of(name, array, (spins, 3))
    field = _native.Field.from_array(call.stream, array, dims, spins, even_odd, str(basis))
    return field if storage in (None, field.storage) else field.converted(str(storage), str(basis))


def contract(
    x: Field | Array,
    y: Field | Array,
    kind: Literal["plain", "gamma5", "tslice", "bilinears"] = "plain",
    *,
    t: int | None = None,
    basis: Basis | None = None,
    storage: Storage | None = None,
    out: Array | None = None,
) -> Array:
    """Contracts the colours at each site: `C[mu, nu] = sum of conj(x[mu, c]) * y[nu, c]`.

    Args:
        x: A `Field`, or an array of the shape (t, z, y, x, 4, 3). To use an array in several
            calls, make it a `Field` once.
        y: Likewise.
        kind: `"plain"` has C in channel `4 * mu + nu`, and `"gamma5"` first applies that to x.
            `"tslice"` is plain on one slice. `"bilinears"` has the 16 channels of QUDA's DR.
        t: The slice of `"tslice"`.
        basis: That of arrays, by default UKQCD's as in the command.
        storage: How arrays are held, by default in their own precision.
        out: A contiguous array for the result.

    Returns:
        The shape (16, t, z, y, x), or (16, z, y, x) for one slice. It is complex128 if a field is
        held in double, and otherwise complex64.
    """
    if (t is None) == (kind == "tslice"):
        raise Error(f"t: expected a slice with the kind 'tslice' and no other, got {t}")
    if isinstance(x, Field) and isinstance(y, Field):
        call = Call(kind_among((x, y)) if out is None else kind_of("out", out))
        left, right = x._native, y._native
    else:
        call = Call(kind_of("y", y) if isinstance(x, Field) else kind_of("x", x))
        basis = basis or "ukqcd"
        left = x._native if isinstance(x, Field) else _imported("x", x, call, basis, storage)
        if isinstance(y, Field):
            right = y._native
        else:
            right = left if y is x else _imported("y", y, call, basis, storage)
    sites = left.dims[::-1] if t is None else left.dims[2::-1]
    result = (
        call.new("out", (16, *sites), _dtype_of(left, right))
        if out is None
        else call.write("out", out)
    )
    _native.contract(call.stream, left, right, str(kind), optional_integer("t", t), result.memory)
    return result.result()


class Propagator(Handle[_native.Propagator]):
    """A quark propagator: a field for each spin and colour of the source.

    Args:
        values: Complex numbers, indexed [t, z, y, x, sink spin, sink colour, source spin, source
            colour]. They are read into the order of the kernels.
        basis: That of both spin indices.
    """

    def __init__(self, values: Array, *, basis: Basis) -> None:
        self._kind = kind_of("values", values)
        call = Call(self._kind)
        array = call.read("values", values, ["complex128"], widens=("complex64",), contiguous=True)
        dims = dims_of("values", array, (4, 3, 4, 3))
        self._native = _native.Propagator.from_array(call.stream, array, dims, str(basis))
        self._parameters = {}

    @classmethod
    def from_columns(cls, columns: Sequence[Field]) -> "Propagator":
        """Shares twelve fields, in the order `3 * spin + colour` of their sources."""
        fields = instances("columns", columns, Field)
        return cls._of(_native.Propagator([field._native for field in fields]), kind_among(fields))

    @property
    def basis(self) -> str:
        """The gamma basis."""
        return self._native.basis

    def columns(self) -> list[Field]:
        """Its twelve fields, in the order `3 * spin + colour`."""
        return [Field._of(self._native.column(*divmod(n, 3)), self._kind) for n in range(12)]

    def to_array(self, *, like: Array | None = None) -> Array:
        """The values as complex128, of the kind of `like` if that is given."""
        call = self._call(like)
        out = call.new("values", (*self.dims[::-1], 4, 3, 4, 3), "complex128")
        self._native.to_array(call.stream, out.memory)
        return out.result()

    def smear(self, smearing: Smearing) -> "Propagator":
        """The propagator with a smeared sink."""
        columns = [column.smear(smearing)._native for column in self.columns()]
        return self._of(
            _native.Propagator(columns), self._kind, **self._parameters | {"sink_is_smeared": True}
        )

    def write(
        self,
        path: FileName,
        *,
        format: Literal["scidac", "npy"] | None = None,
        bits: Literal[32, 64] = 64,
    ) -> None:
        """Writes a file with the basis and the `parameters`, by default as its name ends."""
        arguments = self._parameters, str(format or ""), integer("bits", bits)
        _native.write_propagator(file_name(path), self._native, *arguments)


def read_propagator(
    path: FileName | Sequence[FileName],
    *,
    storage: Storage | None = None,
    basis: Basis | None = None,
) -> Propagator:
    """Reads a propagator, and verifies its checksums.

    Args:
        path: One file, or a list of those with its twelve solutions.
        storage: By default that of the file.
        basis: That of a file which states none, by default DeGrand-Rossi's.
    """
    paths = path if isinstance(path, list | tuple) else [path]
    quark, parameters = _native.read_propagator(
        [existing_file(each) for each in paths], storage and str(storage), basis and str(basis)
    )
    return Propagator._of(quark, **parameters)
