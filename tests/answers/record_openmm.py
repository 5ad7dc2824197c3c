# SPDX-License-Identifier: BSD-3-Clause

"""Records OpenMM's non-bonded energies and forces for seeded chains, in the form of `md forces`."""

import numpy as np
import openmm as mm
from openmm import unit

CELL = np.array([[21.0, 0, 0], [4, 22, 0], [-3, 5, 23]])
CUTOFF, SWITCH, ALPHA, DIELECTRIC = 9.0, 7.5, 0.35, 78.3
SIGMAS, EPSILONS = np.array([2.6, 2.0, 2.3]), np.array([0.15, 0.0, 0.08])
KCAL = unit.kilocalorie_per_mole


def make_input():
    """Chains of four atoms, whose ends are a scaled 1-4 pair. Some lie outside the cell."""
    rng = np.random.default_rng(1)
    sites = np.indices((8, 8, 8)).reshape(3, -1).T / 8 + np.repeat(
        rng.integers(-1, 2, (128, 3)), 4, axis=0
    )
    charges, types = rng.normal(0, 0.4, 512), rng.integers(0, 3, 512)
    within_chain = [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)]
    excluded = (np.arange(0, 512, 4)[:, None, None] + within_chain).reshape(-1, 2)
    sigma, epsilon = (SIGMAS[:, None] + SIGMAS) / 2, np.sqrt(np.outer(EPSILONS, EPSILONS))
    i, j = excluded.T
    scale = (j - i == 3) / 2
    return {
        "pos": sites @ CELL + rng.uniform(-0.3, 0.3, (512, 3)),
        "box": CELL,
        "periodic": [True] * 3,
        "charge": charges,
        "lj_type": types,
        "lj_c12": 4 * epsilon * sigma**12,
        "lj_c6": 4 * epsilon * sigma**6,
        "excl": excluded,
        "exception_qq_sigma_eps": np.column_stack(
            [
                scale * charges[i] * charges[j],
                sigma[types[i], types[j]],
                scale * epsilon[types[i], types[j]],
            ]
        ),
        "cutoff": CUTOFF,
        "switch_dist": SWITCH,
        "ewald_alpha": ALPHA,
        "eps_rf": DIELECTRIC,
        "coulomb_const": coulomb_constant(),
    }


def evaluate(force, positions):
    """The energy and forces of the force's first group, by the Reference platform."""
    system = mm.System()
    system.setDefaultPeriodicBoxVectors(*CELL / 10)
    for _ in positions:
        system.addParticle(1)
    system.addForce(force)
    context = mm.Context(system, mm.VerletIntegrator(1), mm.Platform.getPlatformByName("Reference"))
    context.setPositions(positions * unit.angstrom)
    state = context.getState(getEnergy=True, getForces=True, groups={0})
    forces = state.getForces(asNumpy=True).value_in_unit(KCAL / unit.angstrom)
    return state.getPotentialEnergy().value_in_unit(KCAL), forces


def coulomb_constant():
    """OpenMM's own: the energy of two unit charges that are 1 Å apart."""
    force = mm.NonbondedForce()
    force.addParticle(1, 1, 0)
    force.addParticle(1, 1, 0)
    return evaluate(force, np.array([[0.0, 0, 0], [1, 0, 0]]))[0]


def make_force(given, method):
    force = mm.NonbondedForce()
    force.setNonbondedMethod(method)
    force.setCutoffDistance(CUTOFF * unit.angstrom)
    force.setUseSwitchingFunction(True)
    force.setSwitchingDistance(SWITCH * unit.angstrom)
    force.setUseDispersionCorrection(False)
    force.setReactionFieldDielectric(DIELECTRIC)
    force.setPMEParameters(ALPHA / unit.angstrom, 24, 24, 24)
    force.setReciprocalSpaceForceGroup(1)
    for charge, kind in zip(given["charge"], given["lj_type"], strict=True):
        force.addParticle(charge, SIGMAS[kind] * unit.angstrom, EPSILONS[kind] * KCAL)
    for pair, (product, sigma, epsilon) in zip(
        given["excl"], given["exception_qq_sigma_eps"], strict=True
    ):
        force.addException(*pair, product, sigma * unit.angstrom, epsilon * KCAL)
    return force


if __name__ == "__main__":
    arrays = make_input()
    for name, method in (
        ("ewald", mm.NonbondedForce.PME),
        ("rf", mm.NonbondedForce.CutoffPeriodic),
    ):
        arrays[f"energy_{name}"], arrays[f"forces_{name}"] = evaluate(
            make_force(arrays, method), arrays["pos"]
        )
    np.savez_compressed("openmm_chains.npz", **arrays)
