# SPDX-License-Identifier: BSD-3-Clause

"""A periodic LDA calculation in PySCF whose density and potential matrix come from Tercet."""

from typing import Any

import numpy as np
from pyscf import lib
from pyscf.pbc import dft, gto
from scipy import fft
from tercet import grid


class MultigridRKS(dft.rks.RKS):  # type: ignore[misc]
    """Restricted Kohn-Sham at the Γ point, for an LDA functional. It sets the cell's mesh."""

    _keys = frozenset({"plan", "coulomb"})

    def __init__(self, cell: Any, **resolution: Any) -> None:
        self.plan = grid.Plan(grid.System.from_pyscf(cell), cutoff=cell.ke_cutoff, **resolution)
        cell.mesh = mesh = self.plan.levels[0].shape
        super().__init__(cell, xc="lda,vwn")
        waves = cell.get_Gv(mesh).reshape(*mesh, 3)[:, :, : mesh[2] // 2 + 1]
        squares = (waves**2).sum(axis=-1)
        squares[0, 0, 0] = np.inf  # The cell is neutral.
        self.coulomb = 4 * np.pi / squares

    def get_veff(self, cell: Any = None, dm: Any = None, *args: Any, **kwargs: Any) -> Any:
        """The Coulomb and exchange-correlation matrix, with the two energies."""
        plan, (mesh, _, volume) = self.plan, self.plan.levels[0]
        values = grid.collocate(plan, self.make_rdm1() if dm is None else dm)
        levels = plan.split(values)

        # The coarser levels join the finest in reciprocal space.
        spectrum = fft.rfftn(levels[0], norm="forward")
        for level in levels[1:]:
            waves = common_waves(level.shape)
            spectrum[waves] += fft.rfftn(level, norm="forward")[waves]
        density = fft.irfftn(spectrum, mesh, norm="forward")
        hartree = fft.irfftn(spectrum * self.coulomb, mesh, norm="forward")
        exc, vxc = self._numint.eval_xc_eff(self.xc, density.ravel(), deriv=1)[:2]

        # The potential goes back the same way, into the memory of the density.
        potential = hartree + vxc.reshape(mesh)
        spectrum = fft.rfftn(potential, norm="forward")
        levels[0][...] = potential * volume
        for level, (shape, _, weight) in zip(levels[1:], plan.levels[1:], strict=True):
            coarse = np.zeros((shape[0], shape[1], shape[2] // 2 + 1), complex)
            coarse[common_waves(shape)] = spectrum[common_waves(shape)] * weight
            level[...] = fft.irfftn(coarse, shape, norm="forward")
        return lib.tag_array(
            grid.integrate(plan, values),
            ecoul=(density * hartree).sum() * volume / 2,
            exc=(density.ravel() * exc).sum() * volume,
            vj=None,
            vk=None,
        )


def common_waves(shape: tuple[int, ...]) -> tuple[Any, ...]:
    """Indexes the waves that a grid resolves, in its own spectrum and in that of a finer one."""
    x, y, z = ((points - 1) // 2 for points in shape)
    return np.ix_(np.arange(-x, x + 1), np.arange(-y, y + 1), np.arange(z + 1))


def main() -> None:
    cell = gto.M(
        a=np.diag([4.0, 4.2, 4.4]),
        atom="O 0 0 0.1; H 0.76 0.59 0; H -0.76 0.59 0.2",
        basis="gth-dzvp",
        pseudo="gth-pade",
        ke_cutoff=100,
        verbose=0,
    )
    ours = MultigridRKS(cell, rel_cutoff=30).run()
    theirs = dft.RKS(cell, xc="lda,vwn")
    theirs.kernel(ours.make_rdm1())
    print(f"Tercet {ours.e_tot:.9f}, PySCF {theirs.e_tot:.9f} hartree")
    if not (ours.converged and abs(ours.e_tot - theirs.e_tot) < 1e-6):
        raise SystemExit("The energies differ.")


if __name__ == "__main__":
    main()
