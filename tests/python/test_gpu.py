# SPDX-License-Identifier: BSD-3-Clause

"""Arrays on a GPU are used in place, and in the order of the caller's stream."""

import json

import numpy as np
import pytest
import tercet
from numpy.testing import assert_allclose
from tercet import grid, lattice, md

if tercet.info().backend != "Cuda":
    pytest.skip("needs a build for CUDA", allow_module_level=True)
torch = pytest.importorskip("torch")
cupy = pytest.importorskip("cupy")

BUSY_CYCLES = 2 * 10**9  # about a second


@pytest.fixture(scope="module")
def plan():
    system = grid.System(
        [[0, 0, 0], [1, 1, 1]], [[grid.Shell.spherical(1, [1], [1])]] * 2, 8 * np.eye(3)
    )
    return grid.Plan(system, (40, 40, 40))


@pytest.mark.parametrize("name", ["torch", "cupy"])
def test_a_call_joins_the_callers_stream_without_waiting(plan, name):
    expected = grid.collocate(plan, np.eye(6))
    stream = torch.cuda.Stream()
    with torch.cuda.stream(stream), cupy.cuda.Stream.from_external(stream):
        tensor, ones = (
            torch.zeros(6, 6, dtype=torch.float64, device="cuda"),
            torch.eye(6, device="cuda"),
        )
        matrix = tensor if name == "torch" else cupy.from_dlpack(tensor)
        tensor += 0 * ones
        first = 2 * grid.collocate(plan, matrix)  # This loads the kernels, which would wait.
        stream.synchronize()
        torch.cuda._sleep(BUSY_CYCLES)
        tensor += ones
        doubled = 2 * grid.collocate(plan, matrix)
        assert not stream.query()
        stream.synchronize()
    assert not first.any()
    assert_allclose(torch.from_dlpack(doubled).cpu(), 2 * expected, atol=1e-14)


def test_a_stream_may_end_before_the_plan(plan):
    expected = grid.collocate(plan, np.eye(6))
    for _ in range(20):
        with cupy.cuda.Stream(non_blocking=True):
            assert_allclose(grid.collocate(plan, cupy.eye(6)).get(), expected, atol=1e-14)


@pytest.mark.parametrize("name", ["torch", "cupy"])
def test_a_profile_shows_no_copy_of_an_array(plan, name, rng, tmp_path):
    put = cupy.array if name == "cupy" else lambda a: torch.tensor(a, device="cuda")
    positions, cell = put(rng.uniform(0, 60, (20000, 3))), (60, 60, 60)
    matrix, spinor = put(np.eye(6)), put(rng.normal(size=(8, 8, 8, 8, 4, 3)) + 0j)
    pairs = md.PairList(positions, cell, True, 5)
    terms = md.Nonbonded(np.zeros(20000), np.zeros(20000, int), [[0]], [[1e-9]], 5)
    torch.cuda.synchronize()
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        grid.integrate(plan, grid.collocate(plan, matrix), matrix)
        lattice.contract(spinor, spinor)
        md.neighbor_list(positions, cell, True, 5)
        md.compute_forces(pairs, positions, terms, check=False)
        torch.cuda.synchronize()
    profile.export_chrome_trace(str(tmp_path / "trace.json"))
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    kernels = [event["name"] for event in events if event.get("cat") == "kernel"]
    assert len(kernels) > 10
    assert all("Kokkos" in kernel for kernel in kernels)
    # Kokkos copies the label of each allocation, and a search its cell and its count of pairs.
    copies = [event["args"]["bytes"] for event in events if event.get("cat") == "gpu_memcpy"]
    assert max(copies, default=0) < 512


def test_devices_and_libraries_do_not_mix(plan):
    potential = torch.zeros(plan.grid_size, dtype=torch.float64, device="cuda")
    for matrix in (np.eye(6), cupy.eye(6), torch.eye(6, dtype=torch.float64)):
        with pytest.raises(tercet.Error, match="matrix: expected a PyTorch tensor on the GPU"):
            grid.integrate(plan, potential, matrix)
    with pytest.raises(tercet.Error, match="out"):
        grid.collocate(plan, np.eye(6), out=potential)
    with pytest.raises(tercet.Error, match="out"):
        grid.collocate(
            plan, potential[:36].reshape(6, 6), out=potential[-1:].expand(plan.grid_size)
        )


def test_only_indices_may_come_from_a_tensor_with_a_gradient():
    positions = torch.eye(3, device="cuda", requires_grad=True)
    cell = (9 * torch.eye(3, device="cuda")).requires_grad_()
    i, j, shift = md.neighbor_list(positions, cell, True, 2)
    (positions[j] - positions[i] + shift.to(cell) @ cell).square().sum().backward()
    assert_allclose(positions.grad.cpu(), 12 * np.eye(3) - 4)
    with pytest.raises(tercet.Error, match="cell: Tercet records no gradient"):
        md.find_neighbors(positions.detach(), cell, True, 2)
    with pytest.raises(tercet.Error, match=r"positions.detach\(\)"):
        md.find_neighbors(positions, None, False, 2)
