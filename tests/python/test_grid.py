# SPDX-License-Identifier: BSD-3-Clause

import numpy as np
import pytest
import tercet
from numpy.testing import assert_allclose
from tercet import grid

CELL = np.array([[6.0, 0, 0.4], [0.5, 7, 0], [0, -0.3, 8]])
POSITIONS = np.array([[0.1, 0.2, 0.3], [1.5, 0.7, -0.9], [4, 5, 1]])
HEAVY = [grid.Shell.spherical(0, [1.1, 3.0], [0.7, 0.4]), grid.Shell.spherical(2, [0.9], [1])]
LIGHT = [grid.Shell.cartesian(1, [0.8], [1])]
MESH = (30, 36, 40)
MOLECULE = "O 0 0 0.1; H 0.76 0.59 0; ghost-H 0 0 1; H -0.76 0.59 0.2"


def system_at(positions=POSITIONS, cell=CELL):
    return grid.System(positions, [HEAVY, LIGHT, HEAVY], cell)


@pytest.fixture(scope="module")
def plan():
    return grid.Plan(system_at(), MESH, eps=1e-13)


def test_a_constant_potential_gives_the_overlap_and_the_electrons(plan, library, rng):
    overlap, matrix = system_at().overlap(), rng.normal(size=(15, 15))
    volume = plan.levels[0].volume_element
    integrals = grid.integrate(plan, library.put(np.full(MESH, volume)))
    assert_allclose(library.get(integrals), overlap, atol=1e-9)
    density = library.get(grid.collocate(plan, library.put(matrix)))
    assert density.sum() * volume == pytest.approx((overlap * matrix).sum(), abs=1e-8)
    if library.mutable:
        shaped = grid.collocate(plan, library.put(matrix), out=library.put(np.ones(MESH)))
        assert_allclose(library.get(shaped).ravel(), density)
    single = library.get(grid.collocate(plan, library.put(matrix.astype(np.float32))))
    assert single.dtype == np.float32
    assert_allclose(single, density, atol=1e-5)


@pytest.mark.parametrize("func", ["density", "tau"])
def test_forces_and_virial_are_derivatives_of_the_energy(plan, library, rng, func):
    matrix, potential = rng.normal(size=(15, 15)), rng.normal(size=plan.grid_size) / 100
    result = grid.integrate(plan, library.put(potential), library.put(matrix), func=func)
    moved = grid.Plan(system_at(), MESH, eps=1e-13)

    def slope(system_of):
        energies = []
        for step in (1e-5, -1e-5):
            moved.update(system_of(step))
            energies.append(potential @ grid.collocate(moved, matrix, func=func))
        return (energies[0] - energies[1]) / 2e-5

    direction = rng.normal(size=(3, 3))
    along = slope(lambda h: system_at(POSITIONS + h * direction))
    assert (library.get(result.forces) * direction).sum() == pytest.approx(-along, rel=1e-6)
    if func == "density":
        strains = lambda h: np.eye(3) + h * direction  # noqa: E731
        along = slope(lambda h: system_at(POSITIONS @ strains(h), CELL @ strains(h)))
        assert (library.get(result.virial) * direction).sum() == pytest.approx(-along, rel=1e-6)


def test_packed_matrices_follow_the_blocks_on_several_levels(rng):
    plan = grid.Plan(system_at(), cutoff=60, levels=2)
    assert [part.shape for part in plan.split(np.zeros(plan.grid_size))] == [
        n.shape for n in plan.levels
    ]
    potential = rng.normal(size=plan.grid_size)
    square, packed = grid.integrate(plan, potential), grid.integrate(plan, potential, packed=True)
    first = [0, 6, 9]
    for offset, a, b, rows, columns in plan.blocks():
        block = packed[offset : offset + rows * columns].reshape(columns, rows).T
        assert_allclose(block, square[first[a] :, first[b] :][:rows, :columns], atol=1e-12)
    out = np.zeros(2 * plan.grid_size)[::2]
    assert grid.collocate(plan, packed, out=out) is out
    assert_allclose(out, grid.collocate(plan, square), atol=1e-10)


@pytest.mark.parametrize("cart", [False, True])
@pytest.mark.parametrize("basis", ["cc-pvqz", "6-31g*"])
def test_a_mole_keeps_its_order_and_norm(basis, cart, rng):
    mole = pytest.importorskip("pyscf.gto").M(atom=MOLECULE, basis=basis, cart=cart)
    system = grid.System.from_pyscf(mole)
    assert_allclose(system.overlap(), mole.intor("int1e_ovlp"), atol=1e-11)

    origin, step, shape = np.array([-2, -1.5, -1]), np.array([0.5, 0.4, 0.3]), (7, 8, 9)
    plan = grid.Plan(system, shape, origin=origin, step=step, eps=1e-14)
    points = origin + step * np.indices(shape).reshape(3, -1).T
    ao = mole.eval_gto("GTOval_cart_deriv1" if cart else "GTOval_sph_deriv1", points)
    matrix = rng.normal(size=(mole.nao, mole.nao))

    def product(a, b):
        return ((ao[a] @ matrix) * ao[b]).sum(axis=1)

    assert_allclose(grid.collocate(plan, matrix), product(0, 0), atol=1e-9)
    for axis, func in enumerate(["gradient_x", "gradient_y", "gradient_z"], 1):
        assert_allclose(
            grid.collocate(plan, matrix, func=func), product(axis, 0) + product(0, axis), atol=1e-8
        )


def test_a_skewed_cell_has_the_points_of_pyscf(rng):
    cell = pytest.importorskip("pyscf.pbc.gto").M(
        a=CELL,
        unit="bohr",
        atom="C 0 0 0; C 1.7 1.5 1.6",
        basis="gth-dzvp-molopt-sr",
        pseudo="gth-pade",
        precision=1e-12,
    )
    plan = grid.Plan(grid.System.from_pyscf(cell), (5, 6, 7), eps=1e-13)
    ao = cell.pbc_eval_gto("GTOval", cell.get_uniform_grids((5, 6, 7)))
    potential = rng.normal(size=210)
    assert_allclose(grid.integrate(plan, potential), ao.T * potential @ ao, atol=1e-9)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, ""),
        ({"tau": True, "step": 0.5}, "--tau --step 0.5"),
        (
            {"orbital": 1, "origin": (-1, -2, -3), "step": 0.4, "shape": (5, 6, 7)},
            "--orbital 1 --origin -1 -2 -3 --step 0.4 --shape 5 6 7",
        ),
        (
            {"cell": CELL, "shape": (8, 9, 10)},
            "--shape 8 9 10 --cell " + " ".join(map(str, CELL.ravel())),
        ),
    ],
)
def test_density_is_what_the_command_writes(root, run_program, tmp_path, options, words):
    molden = root / "examples/hydrogen.molden"
    run_program("grid", "density", molden, "-o", tmp_path / "out.npy", *words.split())
    values, box = grid.density(molden, return_box=True, **options)
    assert_allclose(values, np.load(tmp_path / "out.npy"), atol=1e-14)
    if not options:
        assert values.sum() * np.linalg.det(box.steps) == pytest.approx(2, abs=1e-3)


def test_errors_name_the_argument(plan, root):
    molden, matrix = root / "examples/hydrogen.molden", np.eye(15)
    for error, name, call in [
        (tercet.Error, "matrix", lambda: grid.collocate(plan, np.eye(14))),
        (TypeError, "matrix", lambda: grid.collocate(plan, matrix + 0j)),
        (TypeError, "matrix", lambda: grid.collocate(plan, "text")),
        (TypeError, "plan", lambda: grid.collocate(None, matrix)),
        (tercet.Error, "func", lambda: grid.collocate(plan, matrix, func="rho")),
        (tercet.Error, "out", lambda: grid.collocate(plan, matrix, out=np.zeros(3))),
        (TypeError, "out", lambda: grid.collocate(plan, matrix, out=[0.0] * plan.grid_size)),
        (
            TypeError,
            "out",
            lambda: grid.collocate(plan, matrix, out=np.broadcast_to(0.0, plan.grid_size)),
        ),
        (tercet.Error, "potential", lambda: grid.integrate(plan, np.zeros(MESH[::-1]))),
        (TypeError, "matrix", lambda: grid.integrate(plan, np.zeros(MESH, np.float32), matrix)),
        (tercet.Error, "shape", lambda: grid.Plan(system_at(cell=None))),
        (tercet.Error, "shape", lambda: grid.Plan(system_at(), MESH, cutoff=100)),
        (tercet.Error, "shape", lambda: grid.Plan(system_at(), (0, 4, 5))),
        (tercet.Error, "step", lambda: grid.Plan(system_at(cell=None), MESH, step=1e-4)),
        (tercet.Error, "bases", lambda: grid.System(POSITIONS, [HEAVY])),
        (TypeError, "mole", lambda: grid.System.from_pyscf("H2O")),
        (tercet.Error, "step", lambda: grid.density(molden, step=-1)),
        (TypeError, "shape", lambda: grid.density(molden, shape=(1.5, 2, 3))),
        (tercet.Error, "orbital", lambda: grid.density(molden, orbital=0)),
        (FileNotFoundError, "absent", lambda: grid.density("absent.molden")),
    ]:
        with pytest.raises(error, match=name):
            call()
