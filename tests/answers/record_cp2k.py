# SPDX-License-Identifier: BSD-3-Clause

"""Records CP2K's answers for two seeded task lists, in the form of `tercet grid replay`.

python record_cp2k.py LIBCP2K
"""

import ctypes
import itertools
import sys

import numpy as np

REFERENCE_BACKEND = 11
DENSITY, TAU = 100, 200
# For each kind of atom, its sets as (l_min, l_max, functions, exponents).
KINDS = [
    [(0, 1, 4, [2.1, 0.7]), (2, 2, 5, [1.2]), (3, 3, 7, [0.9])],
    [(0, 0, 2, [1.6, 0.5]), (1, 1, 3, [0.8])],
]
ATOM_KINDS = [1, 2, 2]
POINTS = np.array([[20, 24, 27], [12, 12, 15]])
CELLS = {
    "orthorhombic": np.diag([7.0, 8.0, 9.0]),
    "triclinic": np.array([[7.0, 0.3, 0], [1.5, 8.0, -0.4], [-1.0, 2.0, 9.0]]),
}
BASIS_ARGUMENTS = ["lmin", "lmax", "npgf", "nsgf_set", "first_sgf", "sphi", "zet"]
TASK_COLUMNS = [
    "level",
    "iatom",
    "jatom",
    "iset",
    "jset",
    "ipgf",
    "jpgf",
    "border_mask",
    "block_num",
    "radius",
    "rab",
]
LEVEL_ARGUMENTS = ["npts_global", "npts_local", "shift_local", "border_width", "dh", "dh_inv"]


class Buffer(ctypes.Structure):
    _fields_ = [("bytes", ctypes.c_size_t), ("host", ctypes.c_void_p), ("device", ctypes.c_void_p)]


def buffer_of(array):
    return ctypes.pointer(Buffer(array.nbytes, array.ctypes.data, None))


def monomials(degree):
    return (degree + 1) * (degree + 2) * (degree + 3) // 6


def make_basis(rng, sets):
    l_min, l_max, counts, exponents = zip(*sets, strict=True)
    sphi = np.zeros((sum(counts), max(len(z) * monomials(l) for _, l, _, z in sets)))
    zet = np.zeros((len(sets), max(map(len, exponents))))
    first = np.cumsum([0, *counts[:-1]])
    for n, (low, high, count, z) in enumerate(sets):
        values = rng.uniform(-1, 1, (count, len(z), monomials(high)))
        values[..., : monomials(low - 1)] = 0
        sphi[first[n] :, : values[0].size][:count] = values.reshape(count, -1)
        zet[n, : len(z)] = z
    arrays = l_min, l_max, list(map(len, exponents)), counts, first + 1, sphi, zet
    return dict(zip(BASIS_ARGUMENTS, arrays, strict=True))


def make_case(rng, cell):
    """Each pair of atoms has two images, and one pair is listed from its second atom."""
    positions = rng.uniform(-1, 2, (3, 3))
    primitives = [
        [
            (s + 1, e + 1, z)
            for s, shell in enumerate(KINDS[kind - 1])
            for e, z in enumerate(shell[3])
        ]
        for kind in ATOM_KINDS
    ]
    sizes = [sum(shell[2] for shell in KINDS[kind - 1]) for kind in ATOM_KINDS]
    tasks, offsets = [], [0]
    for low, high in itertools.combinations_with_replacement(range(3), 2):
        i, j = (high, low) if high - low == 2 else (low, high)
        for shift in (np.zeros(3), -cell[0]):
            for a, b in itertools.product(primitives[i], primitives[j]):
                exponent, separation = a[2] + b[2], positions[j] + shift - positions[i]
                indices = 1 + (exponent < 2), i + 1, j + 1, a[0], b[0], a[1], b[1], 0, len(offsets)
                tasks.append((*indices, np.sqrt(20 / exponent), separation))
        offsets.append(offsets[-1] + sizes[low] * sizes[high])
    tasks.sort(key=lambda task: (task[0], task[8], task[1], task[3], task[4]))
    steps = cell / POINTS[:, :, None]
    levels = POINTS, POINTS, -(POINTS // 2), 0 * POINTS, steps, np.linalg.inv(steps)
    case = {
        "orthorhombic": [np.count_nonzero(cell) == 3],
        "block_offsets": offsets[:-1],
        "atom_positions": positions,
        "atom_kinds": ATOM_KINDS,
        "pab_blocks": rng.uniform(-1, 1, offsets[-1]),
        "funcs": [DENSITY, TAU],
        **{f"{name}_list": column for name, *column in zip(TASK_COLUMNS, *tasks, strict=True)},
        **dict(zip(LEVEL_ARGUMENTS, levels, strict=True)),
    }
    for kind, sets in enumerate(KINDS):
        case |= {f"basis{kind}_{name}": array for name, array in make_basis(rng, sets).items()}
    return {name: in_c_type(array) for name, array in case.items()}


def in_c_type(values):
    array = np.ascontiguousarray(values)
    return array if array.dtype.kind == "f" else array.astype(np.int32)


def potential_on(level):
    """The one that `tercet grid replay` integrates."""
    points = POINTS[level][::-1, None, None, None]
    w, v, u = 2 * np.pi * (np.indices(points.ravel()) - points // 2) / points
    first, second = np.cos(u + 2 * v - w + 0.3 + level), np.cos(3 * u - v + 2 * w + 1.1)
    return (-0.4 + first + second / 2 + np.cos(-5 * u + 4 * v + 7 * w + 2.3) / 4).ravel()


def create_task_list(cp2k, case):
    bases = (ctypes.c_void_p * len(KINDS))()
    for kind in range(len(KINDS)):
        arrays = [case[f"basis{kind}_{name}"] for name in BASIS_ARGUMENTS]
        (functions, width), (sets, exponents) = arrays[-2].shape, arrays[-1].shape
        basis = ctypes.c_void_p()
        pointers = [array.ctypes for array in arrays]
        cp2k.grid_create_basis_set(
            sets, functions, width, exponents, *pointers, ctypes.byref(basis)
        )
        bases[kind] = basis
    counts = (
        len(case["level_list"]),
        len(POINTS),
        len(ATOM_KINDS),
        len(KINDS),
        len(case["block_offsets"]),
    )
    atoms = [case[name].ctypes for name in ("block_offsets", "atom_positions", "atom_kinds")]
    lists = [
        case[name].ctypes
        for name in [f"{column}_list" for column in TASK_COLUMNS] + LEVEL_ARGUMENTS
    ]
    tasks = ctypes.c_void_p()
    orthorhombic = ctypes.c_bool(case["orthorhombic"][0])
    cp2k.grid_create_task_list(orthorhombic, *counts, *atoms, bases, *lists, ctypes.byref(tasks))
    return tasks


def record(cp2k, case):
    tasks, density = create_task_list(cp2k, case), case["pab_blocks"]
    potentials = [potential_on(level) for level in range(len(POINTS))]
    levels = len(POINTS), case["npts_local"].ctypes, buffer_of(density)
    buffers = ctypes.POINTER(Buffer) * len(POINTS)
    answers = {f"sample{n}": np.arange(0, len(v), 17) for n, v in enumerate(potentials)}
    answers["hab_sample"] = np.arange(len(density))
    for func, ending in ((DENSITY, ""), (TAU, "_tau")):
        grids = [np.zeros_like(v) for v in potentials]
        cp2k.grid_collocate_task_list(tasks, func, *levels, buffers(*map(buffer_of, grids)))
        answers |= {f"grid{n}_func{func}": g[answers[f"sample{n}"]] for n, g in enumerate(grids)}
        answers[f"sums_func{func}"] = [
            [g.sum(), g @ g, g @ v, abs(g).sum()] for g, v in zip(grids, potentials, strict=True)
        ]
        matrix, forces, virial = np.zeros_like(density), np.zeros((3, 3)), np.zeros((3, 3))
        outputs = buffer_of(matrix), forces.ctypes, virial.ctypes
        inputs = (
            ctypes.c_bool(func == TAU),
            len(ATOM_KINDS),
            *levels,
            buffers(*map(buffer_of, potentials)),
        )
        cp2k.grid_integrate_task_list(tasks, *inputs, *outputs)
        dots = np.add.reduceat(density * matrix, case["block_offsets"])
        results = {"hab_blocks": matrix, "hab_dots": dots, "forces": forces, "virial": virial}
        answers |= {name + ending: array for name, array in results.items()}
    return {name: in_c_type(array) for name, array in answers.items()}


def main(library):
    cp2k = ctypes.CDLL(library)
    cp2k.grid_library_init()
    cp2k.grid_library_set_config(REFERENCE_BACKEND, ctypes.c_bool(False), ctypes.c_bool(False))
    for seed, (name, cell) in enumerate(CELLS.items()):
        case = make_case(np.random.default_rng(seed), cell)
        np.savez_compressed(f"cp2k_{name}.npz", **case, **record(cp2k, case))


if __name__ == "__main__":
    main(*sys.argv[1:])
