# SPDX-License-Identifier: BSD-3-Clause

"""The array libraries, and how a call borrows their arrays and returns its results."""

import sys
from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any, TypeAlias

import numpy as np

from . import _native
from ._errors import Error

Array: TypeAlias = Any
"""An array of NumPy, CuPy, PyTorch or JAX."""

_USES_GPU = _native.uses_gpu()


class Kind:
    """A library on a device. This one is NumPy, and the others override what differs."""

    name = "a NumPy array"
    on_gpu = False

    def stream(self) -> int | None:
        """The stream to enqueue on. Without one, a call waits for its work."""
        return None

    def lend(self, array: Array) -> object:
        """The array's memory, in a form that the extension takes."""
        array = np.asarray(array)
        if array.dtype.isnative and array.flags.aligned:
            return array
        return array.astype(array.dtype.newbyteorder("="))

    def copy(self, array: Array, dtype: str) -> object:
        """Lends a new array in C order with the same values."""
        return np.array(self.lend(array), dtype=dtype, order="C")

    def new(self, name: str, shape: Sequence[int], dtype: str) -> "Output":
        """Allocates a result, from the library's own pool if the kernels can reach that."""
        if _USES_GPU:
            return Output(_native.allocate(name, shape, dtype), kind=self)
        array = np.empty(shape, dtype)
        return Output(_native.Array(name, array, True), array)

    def adopt(self, result: _native.Array) -> Array:
        """An array of this kind from one that Tercet has allocated."""
        if not _USES_GPU:
            return result.to_numpy()
        array = np.empty(result.shape, result.dtype)
        result.download(array)
        return array

    def to_numpy(self, array: Array) -> Array:
        return array


class HostTorch(Kind):
    name = "a PyTorch tensor on the CPU"

    def lend(self, array: Array) -> object:
        return array.numpy(force=True)

    def new(self, name: str, shape: Sequence[int], dtype: str) -> "Output":
        if _USES_GPU:
            return super().new(name, shape, dtype)
        array = np.empty(shape, dtype)
        return Output(_native.Array(name, array, True), sys.modules["torch"].from_numpy(array))

    def adopt(self, result: _native.Array) -> Array:
        return sys.modules["torch"].from_numpy(super().adopt(result))

    def to_numpy(self, array: Array) -> Array:
        return array.numpy(force=True)


class GpuTorch(HostTorch):
    name = "a PyTorch tensor on the GPU"
    on_gpu = True

    def __init__(self, gpu: int) -> None:
        self.torch = sys.modules["torch"]
        self.gpu = gpu
        self.device = self.torch.device("cuda", gpu)

    def stream(self) -> int | None:
        # Triton asks in this way too. torch.cuda.current_stream takes longer than a launch.
        return int(self.torch._C._cuda_getCurrentRawStream(self.gpu))

    def lend(self, array: Array) -> object:
        # DLPack cannot say that PyTorch has put off a conjugation or a negation.
        if array.is_conj() or array.is_neg():
            array = array.resolve_conj().resolve_neg()
        return self.torch.to_dlpack(array)

    def copy(self, array: Array, dtype: str) -> object:
        order = self.torch.contiguous_format
        return self.lend(array.to(getattr(self.torch, dtype), copy=True, memory_format=order))

    def new(self, name: str, shape: Sequence[int], dtype: str) -> "Output":
        torch = self.torch
        # PyTorch reads separate extents faster than a tuple.
        array = torch.empty(*shape, dtype=getattr(torch, dtype), device=self.device)
        return Output(_native.Array(name, torch.to_dlpack(array), True), array)

    def adopt(self, result: _native.Array) -> Array:
        return self.torch.from_dlpack(result.to_dlpack())


class CuPy(Kind):
    name = "a CuPy array"
    on_gpu = True

    @cached_property
    def cupy(self) -> Any:
        return sys.modules["cupy"]

    def stream(self) -> int | None:
        return int(self.cupy.cuda.get_current_stream().ptr)

    def lend(self, array: Array) -> object:
        return array.__dlpack__(stream=-1)  # The call runs on CuPy's stream, so nothing need wait.

    def copy(self, array: Array, dtype: str) -> object:
        return self.lend(array.astype(dtype, order="C"))

    def new(self, name: str, shape: Sequence[int], dtype: str) -> "Output":
        array = self.cupy.empty(shape, dtype)
        return Output(_native.Array(name, self.lend(array), True), array)

    def adopt(self, result: _native.Array) -> Array:
        return self.cupy.from_dlpack(result.to_dlpack())

    def to_numpy(self, array: Array) -> Array:
        return array.get()


class HostJax(Kind):
    """JAX's arrays never change, so Tercet allocates the results. They keep their 64 bits."""

    name = "a JAX array on the CPU"

    def new(self, name: str, shape: Sequence[int], dtype: str) -> "Output":
        return Output(_native.allocate(name, shape, dtype), kind=self)

    def adopt(self, result: _native.Array) -> Array:
        jax = sys.modules["jax"]
        with jax.enable_x64():
            return jax.device_put(super().adopt(result), jax.devices("cpu")[0])


class GpuJax(HostJax):
    """JAX shows no stream, so a call waits for its arguments and then for its own work."""

    name = "a JAX array on the GPU"
    on_gpu = True

    def lend(self, array: Array) -> object:
        return array.block_until_ready().__dlpack__()

    def copy(self, array: Array, dtype: str) -> object:
        with sys.modules["jax"].enable_x64():
            return self.lend(array.astype(dtype, copy=True))

    def adopt(self, result: _native.Array) -> Array:
        jax = sys.modules["jax"]
        with jax.enable_x64():
            return jax.dlpack.from_dlpack(result.to_dlpack())


NUMPY, _HOST_TORCH, _CUPY, _HOST_JAX, _GPU_JAX = Kind(), HostTorch(), CuPy(), HostJax(), GpuJax()
_torch_on_gpu = cache(GpuTorch)


def kind_of(name: str, array: Array) -> Kind:
    """Whatever is of no other library, such as a list, counts as NumPy's."""
    if type(array) is np.ndarray:
        return NUMPY
    if (torch := sys.modules.get("torch")) and isinstance(array, torch.Tensor):
        if array.is_cuda:
            return _torch_on_gpu(array.get_device())
        if not array.is_cpu:
            raise Error(f"{name}: Tercet cannot reach the device {array.device}")
        return _HOST_TORCH
    if (cupy := sys.modules.get("cupy")) and isinstance(array, cupy.ndarray):
        return _CUPY
    if (jax := sys.modules.get("jax")) and isinstance(array, jax.Array):
        if isinstance(array, jax.core.Tracer):
            raise TypeError(f"{name}: expected a concrete array; call Tercet outside jit and grad")
        return _HOST_JAX if next(iter(array.devices())).platform == "cpu" else _GPU_JAX
    return NUMPY


def refuse_gradient(name: str, array: Array) -> None:
    if getattr(array, "requires_grad", False):
        raise Error(f"{name}: Tercet records no gradient; pass {name}.detach()")


def without_gradient(array: Array) -> Array:
    """The array as an argument of a call whose results have no derivative, such as indices."""
    return array.detach() if getattr(array, "requires_grad", False) else array


class Call:
    """The arrays of one call. They share a device, and on a GPU also their library."""

    __slots__ = ("_kind", "_staged", "new", "stream")

    def __init__(self, kind: Kind) -> None:
        self._kind = kind
        self._staged = _USES_GPU and not kind.on_gpu
        self.stream = kind.stream()
        self.new = kind.new

    def _lend(self, name: str, array: Array, writable: bool) -> tuple[Kind, _native.Array]:
        kind = kind_of(name, array)
        if (kind.on_gpu or self._kind.on_gpu) and kind.name != self._kind.name:
            raise Error(f"{name}: expected {self._kind.name}, got {kind.name}")
        if kind.on_gpu and not _USES_GPU:
            raise Error(f"{name}: got {kind.name}, but Tercet was built for the CPU")
        refuse_gradient(name, array)
        try:
            memory = kind.lend(array)
        except (TypeError, ValueError, BufferError, RuntimeError) as error:
            raise TypeError(f"{name}: expected a dense array of numbers: {error}") from None
        return kind, _native.Array(name, memory, writable)

    def read(
        self,
        name: str,
        array: Array,
        dtypes: Sequence[str],
        *,
        widens: tuple[str, ...] = (),
        contiguous: bool = False,
    ) -> _native.Array:
        """Borrows an input of one of the types.

        It is copied only if a View cannot describe it, if it is not `contiguous` as asked, or if
        its type starts with one of `widens`. The copy then has the first of `dtypes`.
        """
        kind, lent = self._lend(name, array, writable=False)
        dtype = lent.dtype
        if dtype not in dtypes:
            if not dtype.startswith(widens):
                raise TypeError(f"{name}: expected {' or '.join(dtypes)}, got {dtype}")
            lent = _native.Array(name, kind.copy(array, dtypes[0]), False)
        elif not (lent.is_contiguous if contiguous or self._staged else lent.is_regular):
            lent = _native.Array(name, kind.copy(array, dtype), False)
        return lent.upload() if self._staged else lent

    def write(self, name: str, array: Array) -> "Output":
        """Borrows an array of the caller's for a result."""
        kind, lent = self._lend(name, array, writable=True)
        if isinstance(kind, HostJax) or (kind is NUMPY and not isinstance(array, np.ndarray)):
            raise TypeError(f"{name}: expected a writable array, got {type(array).__name__}")
        if kind is NUMPY and not (array.dtype.isnative and array.flags.aligned):
            raise TypeError(f"{name}: expected aligned numbers in the byte order of this machine")
        if not self._staged:
            return Output(lent, array)
        return Output(self.read(name, array, [lent.dtype]), array, host=kind.lend(array))

    def adopt(self, result: _native.Array) -> Array:
        return self._kind.adopt(result)


class Output:
    """The `memory` that a kernel writes, and the way from there to the caller's array."""

    __slots__ = ("_array", "_host", "_kind", "memory")

    def __init__(
        self, memory: _native.Array, array: Array = None, kind: Kind = NUMPY, host: Array = None
    ) -> None:
        self.memory = memory
        self._array = array
        self._kind = kind
        self._host = host

    def result(self) -> Array:
        if self._host is not None:
            self._host[...] = NUMPY.adopt(self.memory)
        return self._kind.adopt(self.memory) if self._array is None else self._array
