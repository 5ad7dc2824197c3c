# SPDX-License-Identifier: BSD-3-Clause

import itertools

import numpy as np
import pytest
import tercet
from numpy.testing import assert_allclose, assert_array_equal
from tercet import md

CELL = np.array([[9.0, 0, 0], [2, 8, 0], [-1, 1, 10]])


def crystal(rng):
    sites = np.indices((3, 3, 3)).reshape(3, -1).T / 3
    return sites @ CELL + rng.uniform(-0.3, 0.3, (27, 3))


def all_pairs(positions, cell, periodic, cutoff):
    """Rows of (i, j, shift) by brute force, sorted."""
    rows = []
    for shift in itertools.product(*[range(-2, 3) if flag else [0] for flag in periodic]):
        distances = np.linalg.norm(positions[None] - positions[:, None] + shift @ cell, axis=2)
        rows += [(i, j, *shift) for i, j in np.argwhere((distances < cutoff) & (distances > 0))]
    return sorted(rows)


def rows_of(i, j, shift):
    return sorted(zip(i, j, *shift.T, strict=True))


@pytest.mark.parametrize(
    "periodic", [(True, True, True), (True, False, True), (False, False, False)]
)
def test_neighbors_are_all_pairs(library, rng, periodic):
    positions = crystal(rng)
    expected = all_pairs(positions, CELL, periodic, 9.5)
    found = md.neighbor_list(library.put(positions), library.put(CELL), periodic, 9.5)
    assert rows_of(*map(library.get, found)) == expected
    half = md.Neighbors(
        *map(
            library.get, md.find_neighbors(library.put(positions), CELL, periodic, 9.5, full=False)
        )
    )
    assert 2 * len(half.i) == len(expected)
    assert_allclose(
        half.vectors, positions[half.j] - positions[half.i] + half.shift @ CELL, atol=1e-12
    )
    assert_allclose(half.distances, np.linalg.norm(half.vectors, axis=1))
    assert_array_equal(np.repeat(np.arange(27), np.diff(half.first)), half.i)


def test_positions_may_have_any_real_type_and_strides(library, rng):
    positions = crystal(rng).astype(np.float32)
    expected = all_pairs(positions.astype(float), CELL, [True] * 3, 4)
    wide = library.put(np.repeat(positions.astype(float), 2, axis=1))
    for given in (library.put(positions), wide[:, ::2], library.put(positions.T.astype(float)).T):
        assert rows_of(*map(library.get, md.neighbor_list(given, CELL, True, 4))) == expected
    empty = md.neighbor_list(library.put(np.zeros((0, 3))), None, False, 4)
    assert [library.get(part).shape for part in empty] == [(0,), (0,), (0, 3)]


def test_lists_and_reversed_arrays_serve_as_positions():
    assert md.neighbor_list([[0, 0, 0], [0, 0, 3]], (4, 4, 4), True, 2)[2].tolist() == [
        [0, 0, -1],
        [0, 0, 1],
    ]
    assert md.neighbor_list(np.eye(3, dtype=">f8")[::-1], None, False, 2, False)[0].tolist() == [
        0,
        0,
        1,
    ]


def test_positions_may_be_a_field_of_records(rng):
    records = np.zeros(27, [("element", "U1"), ("position", float, 3)])
    records["position"] = crystal(rng)
    found = md.neighbor_list(records["position"], CELL, True, 4, max_bytes=1e9)
    assert rows_of(*found) == all_pairs(records["position"], CELL, [True] * 3, 4)


def test_a_batch_numbers_atoms_through_its_structures(library, rng):
    first, second = crystal(rng), crystal(rng)[:10]
    cells, periodic = [CELL, 1.1 * CELL], [[True] * 3, [False, True, False]]
    positions = library.put(np.concatenate([first, second]))
    found = md.neighbor_list(
        positions, cells, periodic, 5, atom_counts=library.put(np.array([27, 10]))
    )
    later = [
        (i + 27, j + 27, *shift) for i, j, *shift in all_pairs(second, cells[1], periodic[1], 5)
    ]
    assert rows_of(*map(library.get, found)) == all_pairs(first, CELL, periodic[0], 5) + later


def test_forces_are_the_sums_over_pairs(library, rng):
    positions, charges, types = crystal(rng), rng.normal(size=27), np.arange(27) % 2
    c12, c6 = np.array([[900.0, 500], [500, 300]]), np.array([[40.0, 30], [30, 20]])
    rows = np.array(
        [row for row in all_pairs(positions, CELL, [True] * 3, 4.4) if {*row[:2]} != {0, 1}]
    )
    i, j = rows[:, 0], rows[:, 1]
    d = positions[i] - positions[j] - rows[:, 2:] @ CELL
    r = np.linalg.norm(d, axis=1)
    a, b, q = (
        c12[types[i], types[j]] / r**12,
        c6[types[i], types[j]] / r**6,
        charges[i] * charges[j] / r,
    )
    f = ((12 * a - 6 * b + q) / r**2)[:, None] * d
    expected = np.array([f[i == atom].sum(axis=0) for atom in range(27)])

    x = library.put(positions)
    pairs = md.PairList(x, CELL, True, 4.4, skin=1, exclusions=[(0, 1)])
    terms = md.Nonbonded(charges, types, c12, c6, 4.4, coulomb="plain", coulomb_constant=1)
    result = md.evaluate(pairs, x, terms, per_atom=True)
    assert_allclose(library.get(result.forces), expected, atol=1e-11)
    assert (result.lennard_jones, result.coulomb) == pytest.approx(((a - b).sum() / 2, q.sum() / 2))
    assert library.get(result.atom_energies).sum() == pytest.approx(result.energy)
    assert_allclose(result.virial, d.T @ f / 2, atol=1e-10)
    assert pairs.count(x) == len(library.get(pairs.neighbors(x, full=False).i)) == len(rows) / 2
    assert_allclose(
        library.get(md.compute_forces(pairs, x, terms, precision="float", check=False)),
        expected,
        atol=1e-4,
    )
    out = library.put(np.ones((27, 6)))[:, 3:]
    if library.mutable:
        md.compute_forces(pairs, x, terms, out=out, add=True)
        assert_allclose(library.get(out), expected + 1, atol=1e-11)
    else:
        with pytest.raises(TypeError, match="out"):
            md.compute_forces(pairs, x, terms, out=out)


def test_a_list_follows_its_atoms_and_its_cell(rng):
    positions = crystal(rng)
    pairs = md.PairList(positions, CELL, True, 4, skin=1, exclusions=[(0, 26)])
    one_four = {
        "exception_pairs": [(0, 26)],
        "exception_terms": [(0.5, 1, 0)],
        "coulomb_constant": 1,
    }
    terms = md.Nonbonded(
        np.zeros(27), np.zeros(27, int), [[0]], [[0]], 4, coulomb="plain", **one_four
    )
    assert not pairs.update(positions + 0.1)
    with pytest.raises(tercet.Error, match="rebuil"):
        md.compute_forces(pairs, 0.7 * positions, terms)
    assert pairs.update(0.7 * positions, 0.7 * CELL)
    nearest = (
        0.7
        * np.linalg.norm(
            positions[26] - positions[0] - np.indices((2, 2, 2)).reshape(3, -1).T @ CELL, axis=1
        ).min()
    )
    assert md.evaluate(pairs, 0.7 * positions, terms).exceptions == pytest.approx(0.5 / nearest)
    expected = [
        row
        for row in all_pairs(0.7 * positions, 0.7 * CELL, [True] * 3, 2.5)
        if {*row[:2]} != {0, 26}
    ]
    assert set(expected) < set(rows_of(*pairs.neighbors(0.7 * positions)[:3]))


def test_another_hosts_patches_come_first(library, rng):
    grid = md.PatchGrid(library.put(rng.uniform(0, 50, (3000, 3))), (50, 50, 50), True, 12)
    assert (grid.shape, grid.atom_counts.sum()) == ((3, 3, 3), 3000)
    computes, patches = grid.computes(), grid.patches(md.Machine(hosts=2, pes_per_node=2))
    order = library.get(md.launch_order(patches, computes, grid.cell))
    is_remote = ~patches.same_host[library.get(computes.patches)[order]].all(axis=1)
    assert 0 < is_remote.sum() < len(order) == 27 * 14
    assert is_remote[: is_remote.sum()].all()
    assert_array_equal(library.get(md.sorted_order(patches, computes, grid.cell)), order[::-1])


@pytest.mark.parametrize("platform", ["cpu", "gpu"])
def test_jax_keeps_the_order_without_x64(rng, platform):
    if platform == "gpu" and tercet.info().backend not in ("Cuda", "HIP"):
        pytest.skip("needs a build for a GPU")
    jax = pytest.importorskip("jax")
    positions = rng.uniform(0, 60, (9000, 3)).astype(np.float32)
    orders = []
    for given in (positions, jax.device_put(positions, jax.devices(platform)[0])):
        grid = md.PatchGrid(given, (60, 66, 78), True, 8)
        orders.append(md.launch_order(grid.patches(md.Machine()), grid.computes(), grid.cell))
    assert_array_equal(*orders)


def test_the_order_is_the_commands(run_program, rng, tmp_path):
    grid = md.PatchGrid(rng.uniform(0, 60, (5000, 3)), (60, 60, 60), True, 12)
    patches, computes = grid.patches(md.Machine(2, 2, 3, 4), variant="legacy"), grid.computes()
    arrays = patches._asdict() | {
        "pid": computes.patches,
        "offset": computes.offsets,
        "rank_legacy": patches.rank,
    }
    np.savez(tmp_path / "in.npz", lattice=grid.cell, **arrays)
    run_program(
        "md", "order", tmp_path / "in.npz", "-o", tmp_path / "out.npy", "--variant", "legacy-split"
    )
    wide = md.Computes(computes.patches.astype(np.int64), computes.offsets)
    assert_array_equal(
        md.sorted_order(patches, wide, grid.cell, split=True), np.load(tmp_path / "out.npy")
    )


def test_errors_name_the_argument(rng):
    x = crystal(rng)
    patches = md.PatchGrid(x, CELL, True, 4).patches(md.Machine())
    beyond = md.Computes(np.array([[0, 2**32]]), np.zeros((1, 3)))
    for error, name, call in [
        (tercet.Error, "positions", lambda: md.neighbor_list(x[:, :2], CELL, True, 4)),
        (tercet.Error, "positions", lambda: md.neighbor_list(x.ravel(), CELL, True, 4)),
        (tercet.Error, "positions", lambda: md.neighbor_list(x * np.nan, CELL, True, 4)),
        (TypeError, "positions", lambda: md.neighbor_list(x + 0j, CELL, True, 4)),
        (TypeError, "positions", lambda: md.neighbor_list([[0, 0, 0], [1]], CELL, True, 4)),
        (TypeError, "positions", lambda: md.neighbor_list(None, CELL, True, 4)),
        (tercet.Error, "cell", lambda: md.neighbor_list(x, CELL[:2], True, 4)),
        (tercet.Error, "cell", lambda: md.neighbor_list(x, None, True, 4)),
        (tercet.Error, "periodic", lambda: md.neighbor_list(x, CELL, [True, False], 4)),
        (TypeError, "periodic", lambda: md.neighbor_list(x, CELL, 4.0, True)),
        (tercet.Error, "cutoff", lambda: md.neighbor_list(x, CELL, True, -1)),
        (TypeError, "cutoff", lambda: md.neighbor_list(x, CELL, True, "4")),
        (
            tercet.Error,
            "atom_counts",
            lambda: md.neighbor_list(x, CELL, True, 4, atom_counts=[20, 8]),
        ),
        (
            tercet.Error,
            "at most 100 bytes",
            lambda: md.neighbor_list(x, CELL, True, 4, max_bytes=100),
        ),
        (
            tercet.Error,
            "exclusions",
            lambda: md.PairList(x, CELL, True, 4, exclusions=[(0, 2**32)]),
        ),
        (tercet.Error, "c6", lambda: md.Nonbonded([0], [0], [[1]], [1], 4)),
        (tercet.Error, "ewald_alpha", lambda: md.Nonbonded([1], [0], [[1]], [[1]], 4)),
        (tercet.Error, "compute 0", lambda: md.launch_order(patches, beyond, CELL)),
    ]:
        with pytest.raises(error, match=name):
            call()
