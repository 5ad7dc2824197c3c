# SPDX-License-Identifier: BSD-3-Clause

"""Checks of plain arguments, whose errors name them. The library checks the ranges."""

import operator
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from ._arrays import kind_of, refuse_gradient
from ._errors import Error

T = TypeVar("T")
FileName: TypeAlias = str | os.PathLike[str]

_ACCEPTED = {"f": ("fiu", "real numbers"), "i": ("iu", "integers"), "b": ("biu", "booleans")}


def real(name: str, value: Any) -> float:
    if type(value) in (float, int):
        return float(value)
    return float(table(name, value, np.float64, ()))


def integer(name: str, value: Any, least: int = -(2**31), most: int = 2**31 - 1) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name}: expected an integer, got {type(value).__name__}") from None
    if not least <= number <= most:
        raise Error(f"{name}: expected {least} to {most}, got {number}")
    return number


def optional_integer(name: str, value: Any) -> int | None:
    return None if value is None else integer(name, value)


def seed_number(seed: Any) -> int:
    return integer("seed", seed, 0, 2**64 - 1)


def instance(name: str, value: Any, expected: type[T]) -> T:
    if not isinstance(value, expected):
        raise TypeError(f"{name}: expected {expected.__name__}, got {type(value).__name__}")
    return value


def instances(name: str, values: Any, expected: type[T], may_be_empty: bool = False) -> list[T]:
    if not isinstance(values, Sequence):
        raise TypeError(
            f"{name}: expected a list of {expected.__name__}, got {type(values).__name__}"
        )
    if not values and not may_be_empty:
        raise Error(f"{name}: expected at least one {expected.__name__}")
    return [instance(name, value, expected) for value in values]


def table(
    name: str, values: Any, dtype: type[Any], *shapes: tuple[int | None, ...]
) -> NDArray[Any]:
    """A contiguous array on the host in one of the shapes, in which None stands for any extent."""
    refuse_gradient(name, values)
    try:
        given = np.asarray(kind_of(name, values).to_numpy(values))
    except (ValueError, RuntimeError) as error:
        raise TypeError(f"{name}: expected an array of numbers: {error}") from None
    if given.shape not in shapes:
        if given.shape == (0,) and shapes[0][:1] == (None,):
            return np.empty([extent or 0 for extent in shapes[0]], dtype)
        if not any(_fits(given.shape, shape) for shape in shapes):
            expected = " or ".join(map(str, shapes)).replace("None", "any")
            raise Error(f"{name}: expected the shape {expected}, got {given.shape}")
    if given.dtype == dtype:
        return np.asarray(given, order="C")
    kinds, words = _ACCEPTED[np.dtype(dtype).kind]
    if given.dtype.kind not in kinds and given.size > 0:
        raise TypeError(f"{name}: expected {words}, got {given.dtype}")
    converted = given.astype(dtype, order="C")
    if converted.dtype.kind != "f" and not np.array_equal(converted, given):
        raise Error(f"{name}: expected values that fit in {converted.dtype}")
    return converted


def _fits(shape: tuple[int, ...], pattern: tuple[int | None, ...]) -> bool:
    return len(shape) == len(pattern) and all(
        wanted in (None, extent) for extent, wanted in zip(shape, pattern, strict=True)
    )


def integers(name: str, values: Any, *shape: int | None) -> Any:
    """As nested lists."""
    return table(name, values, np.int32, shape).tolist()


def reals(name: str, values: Any, *shape: int | None) -> Any:
    """As nested lists of finite numbers."""
    numbers = table(name, values, np.float64, shape)
    if not np.isfinite(numbers).all():
        raise Error(f"{name}: expected finite numbers, got {numbers}")
    return numbers.tolist()


def file_name(path: Any) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"path: expected a file name, got {type(path).__name__}")
    return Path(path)


def existing_file(path: Any) -> Path:
    """Raises FileNotFoundError and its like, as Python's own calls do."""
    file = file_name(path)
    file.stat()
    return file
