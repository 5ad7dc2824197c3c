# SPDX-License-Identifier: BSD-3-Clause

"""The examples, each of which compares itself with another code, and the manual's Python."""

import re

import pytest
from tercet import lattice


def test_lda_in_pyscf_gives_its_energy(root, run_python):
    pytest.importorskip("pyscf")
    ours, theirs = re.findall(r"-[0-9.]+", run_python(root / "examples/python/pyscf_lda.py").stdout)
    assert float(ours) == pytest.approx(float(theirs), abs=1e-6)


def test_neighbors_are_those_of_ase(root, run_python):
    pytest.importorskip("ase")
    ours, theirs = re.findall(
        r"[0-9]+", run_python(root / "examples/python/ase_neighbors.py").stdout
    )
    assert int(ours) == int(theirs) > 1000


def test_gauge_file_gives_the_programs_pion(root, program, run_python, tmp_path):
    lattice.GaugeField.random((4, 4, 4, 8)).write(tmp_path / "links.ildg")
    done = run_python(root / "examples/python/pion.py", program, tmp_path / "links.ildg")
    assert len(done.stdout.splitlines()) == 8


@pytest.mark.parametrize("page", ["README.md", "docs/library/python.md"])
def test_the_manuals_python_runs(root, run_python, page, monkeypatch):
    blocks = re.findall(r"```python\n(.*?)```", (root / page).read_text(), re.DOTALL)
    assert blocks
    monkeypatch.chdir(root)
    run_python("-c", "\n".join(blocks))


def test_the_extensions_stub_is_current(root, run_python, tmp_path):
    pytest.importorskip("nanobind")
    run_python("-m", "nanobind.stubgen", "-q", "-m", "tercet._native", "-o", tmp_path / "new.pyi")
    assert (tmp_path / "new.pyi").read_text() == (
        root / "src/python/tercet/_native.pyi"
    ).read_text()
