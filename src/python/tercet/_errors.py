# SPDX-License-Identifier: BSD-3-Clause

"""The exceptions, which the extension raises too."""


class Error(ValueError):
    """Bad input. The text names the argument, what was expected and what came."""

    __module__ = "tercet"


class OutOfMemory(MemoryError):
    """Memory cannot be had. The text states the size that was asked for."""

    __module__ = "tercet"


class NotConverged(RuntimeError):
    """A solve has missed its aim. The text states its residual."""

    __module__ = "tercet"
