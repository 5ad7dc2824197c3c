# SPDX-License-Identifier: BSD-3-Clause

import json

import numpy as np
import pytest
import tercet
from numpy.testing import assert_allclose, assert_array_equal
from tercet import lattice

DIMS = (4, 2, 6, 8)
SHAPE = (*DIMS[::-1], 4, 3)


def spinor(rng, shape=SHAPE):
    return rng.normal(size=shape) + 1j * rng.normal(size=shape)


def plain(x, y):
    return np.einsum("...mc,...nc->mn...", x.conj(), y).reshape(16, *x.shape[:4])


@pytest.fixture(scope="module")
def gauge():
    return lattice.GaugeField.random(DIMS, seed=3)


@pytest.fixture(scope="module")
def gauge_file(gauge, tmp_path_factory):
    path = tmp_path_factory.mktemp("gauge") / "links.nersc"
    gauge.write(path)
    return path


def test_contract_is_the_formula(library, rng):
    x, y = spinor(rng), spinor(rng)
    a, b = library.put(x), library.put(y)
    assert_allclose(library.get(lattice.contract(a, b)), plain(x, y), atol=1e-13)
    assert_allclose(
        library.get(lattice.contract(a, a, "tslice", t=3)), plain(x, x)[:, 3], atol=1e-13
    )
    swapped = plain(x[..., [2, 3, 0, 1], :], y)
    assert_allclose(library.get(lattice.contract(a, b, "gamma5")), swapped, atol=1e-13)
    half = library.get(lattice.contract(a.conj(), b, storage="half"))
    assert half.dtype == np.complex64
    assert_allclose(half, plain(x.conj(), y), atol=2e-3)


def test_contract_takes_any_order_of_memory(rng):
    x = spinor(rng)
    misaligned = np.frombuffer(b"12345678" + x.tobytes(), complex, offset=8).reshape(SHAPE)
    for y in (np.asfortranarray(x), x.astype(">c16"), x[::-1].copy()[::-1], misaligned, x.tolist()):
        assert_allclose(lattice.contract(x, y), plain(x, x), atol=1e-13)


def test_contract_is_the_commands(run_program, rng, tmp_path):
    x, y = spinor(rng), spinor(rng)
    np.save(tmp_path / "x.npy", x)
    np.save(tmp_path / "y.npy", y)
    files = tmp_path / "x.npy", tmp_path / "y.npy", "-o", tmp_path / "out.npy"
    run_program("lattice", "contract", *files, "--kind", "gamma5", "--storage", "quarter")
    assert_allclose(
        lattice.contract(x, y, "gamma5", storage="quarter"), np.load(files[-1]), atol=1e-5
    )


def test_fields_return_their_values_in_either_order(library, rng):
    x = spinor(rng)
    field = lattice.Field(library.put(x), basis="chiral")
    assert (field.dims, field.basis, field.storage) == (DIMS, "chiral", "double")
    assert_array_equal(library.get(field.to_array()), x)
    assert field.dot(field) == pytest.approx(np.vdot(x, x))
    even_odd = field.to_array(even_odd=True)
    even = np.indices(SHAPE[:4]).sum(axis=0) % 2 == 0
    assert_array_equal(library.get(even_odd)[0].reshape(-1, 4, 3), x[even])
    again = lattice.Field(even_odd, basis="chiral").convert(basis="ukqcd").convert(basis="chiral")
    assert_allclose(again.to_array(like=x), x, atol=1e-14)


def test_a_solution_solves_the_free_equation(library, rng):
    links = library.put(np.broadcast_to(np.eye(3, dtype=complex), (*DIMS[::-1], 4, 3, 3)).copy())
    solver = lattice.Solver(lattice.GaugeField(links), mass=0.5, boundary=(1, 1, 1, 1))
    constant = np.broadcast_to(spinor(rng, (4, 3)), SHAPE).copy()
    sources = [lattice.Field(library.put(b), basis="ukqcd") for b in (constant, spinor(rng))]
    solutions = solver.solve(sources)
    assert_allclose(library.get(solutions[0].to_array()), constant / 0.5, atol=1e-10)
    again = solver.apply(solutions[1]).to_array()
    assert_allclose(library.get(again), library.get(sources[1].to_array()), atol=1e-10)
    assert [result.residual < 1e-12 for result in solver.results] == [True, True]


def test_sums_over_slices_have_their_phases(library, rng):
    arrays = [spinor(rng) for _ in range(3)]
    fields = [lattice.Field(library.put(x), basis="degrand-rossi") for x in arrays]
    _, z, _, x = np.indices(SHAPE[:4])
    phase = np.exp(2j * np.pi * ((x - 1) / 4 - 2 * z / 6))
    options = {"momenta": [(0, 0, 0), (1, 0, -2)], "origin": (1, 0, 0)}
    projected = library.get(lattice.project(fields[0], fields[1], **options))
    assert_allclose(projected[1], (plain(*arrays[:2]) * phase).sum(axis=(2, 3, 4)).T, atol=1e-11)
    products = library.get(lattice.meson_fields(fields[:2], fields, 15, **options))
    expected = np.einsum(
        "itzyxsc,s,jtzyxsc,tzyx->tij", np.conj(arrays[:2]), [1, 1, -1, -1], arrays, phase
    )
    assert_allclose(products[1], expected, atol=1e-11)


def test_a_propagator_gives_its_pion_and_baryons(library, rng):
    values = spinor(rng, (*SHAPE, 4, 3))
    quark = lattice.Propagator(library.put(values), basis="degrand-rossi")
    assert_array_equal(library.get(quark.to_array()), values)
    assert_array_equal(library.get(quark.columns()[7].to_array()), values[..., 2, 1])
    pion = (abs(values) ** 2).reshape(8, -1).sum(axis=1)
    assert_allclose(library.get(lattice.mesons(quark))[0, :, 15], pion)
    assert_allclose(library.get(lattice.mesons(quark, gammas=[(1, 2), (15, 15)]))[0, :, 1], pion)
    states = [lattice.Baryon("proton"), lattice.Baryon("sigma_plus")]
    baryons = library.get(lattice.baryons(states, up=quark, down=quark, strange=quark))
    assert_allclose(baryons[..., 0] / 1.5, baryons[..., 1] / 2)


def test_a_smeared_measurement_is_the_programs(gauge, gauge_file, run_program, tmp_path):
    words = "--kappa 0.11 --csw 1 --source 1 0 3 2 --smear-width 1 --smear-steps 4"
    words += " --ape-factor 2.5 --stout 0.1 2 --max-p2 1"
    outputs = "--propagator", tmp_path / "theirs.lime", "-o", tmp_path / "out.npy"
    report = json.loads(
        run_program(
            "lattice", "spectrum", gauge_file, *words.split(), "--sink-smear", *outputs, "--json"
        )
    )

    smearing = lattice.Smearing(gauge.ape(2.5), 1, 4)
    source = lattice.Source((1, 0, 3, 2), smearing=smearing)
    solver = lattice.Solver(gauge.stout(0.1, 2), kappa=0.11, csw=1)
    solver.propagator(source).write(tmp_path / "ours.lime")
    quark = lattice.read_propagator(tmp_path / "ours.lime")
    assert quark.parameters == lattice.read_propagator(tmp_path / "theirs.lime").parameters
    assert_allclose(solver.solve(source.on(gauge)).to_array(), quark.to_array(), atol=1e-12)

    functions = [
        lattice.two_point_functions(q, momenta=lattice.momenta_up_to(1))
        for q in (quark, quark.smear(smearing))
    ]
    assert_allclose(
        np.concatenate([f.values for f in functions], axis=2), np.load(outputs[-1]), atol=1e-12
    )
    masses = functions[0].effective_masses()
    for name in masses._fields:
        expected = np.array(report[f"{name}_effective_mass"], dtype=float)
        assert_allclose(getattr(masses, name), expected, rtol=1e-7)


@pytest.mark.parametrize("hadron", ["pion", "proton"])
def test_three_point_functions_are_the_programs(gauge, gauge_file, run_program, hadron):
    words = "--mass", 0.5, "--hadron", hadron, "--sink-time", 3, "--json"
    report = json.loads(run_program("lattice", "threepoint", gauge_file, *words))
    solver = lattice.Solver(lattice.read_gauge(gauge_file), 0.5)
    quark = solver.propagator()
    ratios = lattice.three_point_functions(solver, quark, hadron, 3).charge_ratios()
    with pytest.raises(tercet.Error, match="solver: expected the quark's mass of 0.5"):
        lattice.three_point_functions(lattice.Solver(gauge, 0.1), quark, hadron, 3)
    with pytest.raises(tercet.Error, match="quark: expected a point sink"):
        lattice.three_point_functions(solver, quark.smear(lattice.Smearing(gauge, 1, 4)), hadron, 3)
    for name in ratios._fields[: 2 if hadron == "pion" else 4]:
        assert_allclose(getattr(ratios, name), report[f"{name}_charge_ratio"], atol=1e-9)


def test_gauge_files_and_noise(gauge, gauge_file, library):
    links = lattice.read_gauge(gauge_file).to_array(like=library.put(np.zeros(1)))
    assert_allclose(library.get(links), gauge.to_array(), atol=1e-15)
    assert lattice.GaugeField(links).plaquette() == pytest.approx(gauge.plaquette())
    whole, part = (
        lattice.Field.noise(DIMS, 5, **part).to_array() for part in ({}, {"t": 1, "spin": 2})
    )
    assert_array_equal(part[1, ..., 2, :], whole[1, ..., 2, :])
    assert np.count_nonzero(part) == 48 * 3


def test_errors_name_the_argument(gauge, rng, tmp_path):
    x = spinor(rng)
    quark = lattice.Source().on(gauge)
    unknown = lattice.Propagator(quark.to_array(), basis="ukqcd")
    (tmp_path / "cut.lime").write_bytes(b"short")
    quark.write(tmp_path / "quark.lime")
    for error, name, call in [
        (TypeError, "y:", lambda: lattice.contract(x, x.real)),
        (tercet.Error, "x:", lambda: lattice.contract(x[1:], x)),
        (tercet.Error, "y:", lambda: lattice.contract(x, x[2:])),
        (tercet.Error, "y:", lambda: lattice.contract(x, x[..., :2])),
        (tercet.Error, "kind", lambda: lattice.contract(x, x, "open")),
        (tercet.Error, "t:", lambda: lattice.contract(x, x, "tslice")),
        (tercet.Error, "t:", lambda: lattice.contract(x, x, "tslice", t=8)),
        (tercet.Error, "storage", lambda: lattice.Field(x * 1e-40, basis="ukqcd", storage="float")),
        (tercet.Error, "basis", lambda: lattice.Field(x, basis="mine")),
        (
            tercet.Error,
            "basis",
            lambda: lattice.read_propagator(tmp_path / "quark.lime", basis="ukqcd"),
        ),
        (tercet.Error, "links", lambda: lattice.GaugeField(x)),
        (tercet.Error, "dims", lambda: lattice.GaugeField.random((3, 4, 4, 4))),
        (tercet.OutOfMemory, "bytes", lambda: lattice.GaugeField.random((1024,) * 4)),
        (tercet.Error, "cut.lime", lambda: lattice.read_gauge(tmp_path / "cut.lime")),
        (tercet.Error, "mass", lambda: lattice.Solver(gauge)),
        (TypeError, "mass", lambda: lattice.Solver(gauge, "light")),
        (tercet.Error, "radius", lambda: lattice.Source(radius=2).on(gauge)),
        (tercet.Error, "profile:", lambda: lattice.Source(profile="gausian", radius=2).on(gauge)),
        (tercet.Error, "b:", lambda: lattice.Solver(gauge, 0.1).solve([])),
        (tercet.Error, "origin", lambda: lattice.mesons(unknown, momenta=[(1, 0, 0)])),
        (tercet.Error, "source_t", lambda: lattice.two_point_functions(unknown).effective_masses()),
        (
            tercet.NotConverged,
            "solve 1 did not converge.*2 iterations",
            lambda: lattice.Solver(gauge, 0.1, max_iterations=2).propagator(),
        ),
    ]:
        with pytest.raises(error, match=name):
            call()
