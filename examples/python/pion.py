# SPDX-License-Identifier: BSD-3-Clause

"""The pion of a gauge file, beside that of the program.

python pion.py build/tercet config.lime
"""

import json
import subprocess
import sys

import numpy as np
from tercet import lattice

program, path = sys.argv[1:]

solver = lattice.Solver(lattice.read_gauge(path), mass=0.2, csw=1.0)
quark = solver.propagator(lattice.Source(at=(0, 0, 0, 1)))
pion = lattice.two_point_functions(quark).pion

options = ["--mass", "0.2", "--csw", "1", "--source", "0", "0", "0", "1", "--json"]
report = json.loads(subprocess.check_output([program, "lattice", "spectrum", path, *options]))
for t, (ours, theirs) in enumerate(zip(pion, report["pion"], strict=True)):
    print(f"{t:3} {ours:.12e} {theirs:.12e}")
if not np.allclose(pion, report["pion"], rtol=1e-9, atol=0):
    raise SystemExit("The pions differ.")
