# SPDX-License-Identifier: BSD-3-Clause

"""The array libraries that the tests run on, and the files and program that they compare with."""

import contextlib
import os
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
import tercet

ROOT = Path(__file__).parents[2]
ON_GPU = tercet.info().backend in ("Cuda", "HIP")
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"  # JAX would take most of the GPU.


@dataclass
class Library:
    put: Callable
    """From NumPy to an array of the library."""
    fetch: Callable
    mutable: bool = True
    on_gpu: bool = False

    def get(self, array):
        """Back to NumPy, after checking that the array is of this library and device."""
        sample = self.put(np.zeros(1))
        assert type(array) is type(sample)
        assert str(getattr(array, "device", "")) == str(getattr(sample, "device", ""))
        return self.fetch(array)


def open_library(name, stack):
    module, *options = name.split("-")
    on_gpu = module == "cupy" or "gpu" in options
    if on_gpu and not ON_GPU:
        pytest.skip("needs a build for a GPU")
    if module == "numpy":
        return Library(np.array, np.asarray)
    xp = pytest.importorskip(module)
    if module == "cupy":
        if "stream" in options:
            stack.enter_context(xp.cuda.Stream(non_blocking=True))
        return Library(xp.array, xp.asnumpy, on_gpu=True)
    if module == "torch":
        if "stream" in options:
            stack.enter_context(xp.cuda.stream(xp.cuda.Stream()))
        device = "cuda" if on_gpu else "cpu"
        return Library(
            lambda a: xp.tensor(a, device=device), lambda a: a.cpu().numpy(), on_gpu=on_gpu
        )
    stack.enter_context(xp.enable_x64())
    device = xp.devices("gpu" if on_gpu else "cpu")[0]
    return Library(lambda a: xp.device_put(a, device), np.asarray, mutable=False, on_gpu=on_gpu)


@pytest.fixture(
    params=[
        "numpy",
        "torch",
        "jax",
        "cupy",
        "cupy-stream",
        "torch-gpu",
        "torch-gpu-stream",
        "jax-gpu",
    ]
)
def library(request):
    with contextlib.ExitStack() as stack:
        yield open_library(request.param, stack)


@pytest.fixture
def rng():
    return np.random.default_rng(7)


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def program():
    path = Path(os.environ.get("TERCET_PROGRAM", ROOT / "build" / "tercet"))
    if not path.exists():
        pytest.skip(f"needs the program at {path}")
    return path


@pytest.fixture(scope="session")
def run_program(program):
    return lambda *words: subprocess.check_output([program, *map(str, words)], text=True)


@pytest.fixture(scope="session")
def run_python():
    def run(*words):
        done = subprocess.run(
            [sys.executable, *map(str, words)], capture_output=True, text=True, timeout=300
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    return run
