// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// CP2K's arrays as a task list. Its indices count from 1, except block offsets.

#include <tercet/grid/task.hpp>

namespace tercet::cp2k {

/// The arguments of grid_create_basis_set.
struct BasisArguments {
  int nset, nsgf, maxco, maxpgf;
  const int *lmin, *lmax, *npgf, *nsgf_set, *first_sgf;
  const double *sphi, *zet;
};

/// The arguments of grid_create_task_list, without the basis sets.
struct ListArguments {
  bool orthorhombic;
  int ntasks, nlevels, natoms, nblocks;
  const int* block_offsets;
  const double* atom_positions;
  const int* atom_kinds;
  const int *level, *iatom, *jatom, *iset, *jset, *ipgf, *jpgf, *border_mask, *block_num;
  const double *radius, *rab;
  const int *npts_global, *npts_local, *shift_local, *border_width;
  const double *dh, *dh_inv;
};

grid::Basis to_basis(const BasisArguments& in);

/// Overwrites all of `list` but its kinds, and keeps its memory.
void fill_list(const ListArguments& in, grid::TaskList& list);

} // namespace tercet::cp2k
