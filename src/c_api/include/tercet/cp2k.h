// SPDX-License-Identifier: BSD-3-Clause

/** @file
 * The six functions of CP2K's grid library that libtercet_cp2k.so replaces. docs/library/cp2k.md
 * describes the arguments. On an error a function prints the cause and exits with status 2. */
#ifndef TERCET_CP2K_H
#define TERCET_CP2K_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C, with CP2K's names. */
#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/** An array of doubles. Only the host's copy is read and written. */
typedef struct {
  size_t size;           /**< In bytes; it may exceed what a call needs. */
  double* host_buffer;   /**< The values. */
  double* device_buffer; /**< Ignored. */
} offload_buffer;

/** Copies one kind's basis into a new handle. */
void grid_create_basis_set(int nset, int nsgf, int maxco, int maxpgf, const int* lmin,
                           const int* lmax, const int* npgf, const int* nsgf_set,
                           const int* first_sgf, const double* sphi, const double* zet,
                           void** basis_set);

/** Frees a basis; NULL is ignored. */
void grid_free_basis_set(void* basis_set);

/** Copies a task list into a new handle or, if *task_list is not NULL, into that one. */
void grid_create_task_list(bool orthorhombic, int ntasks, int nlevels, int natoms, int nkinds,
                           int nblocks, const int* block_offsets, const double* atom_positions,
                           const int* atom_kinds, const void** basis_sets, const int* level_list,
                           const int* iatom_list, const int* jatom_list, const int* iset_list,
                           const int* jset_list, const int* ipgf_list, const int* jpgf_list,
                           const int* border_mask_list, const int* block_num_list,
                           const double* radius_list, const double* rab_list,
                           const int* npts_global, const int* npts_local, const int* shift_local,
                           const int* border_width, const double* dh, const double* dh_inv,
                           void** task_list);

/** Frees a task list; NULL is ignored. */
void grid_free_task_list(void* task_list);

/** Overwrites each level's grid with `func` of the density matrix. */
void grid_collocate_task_list(const void* task_list, int func, int nlevels, const int* npts_local,
                              const offload_buffer* pab_blocks, offload_buffer** grids);

/** Overwrites hab_blocks and, unless NULL, forces[natoms][3] and virial[3][3]. Only those two need
 *  pab_blocks. */
void grid_integrate_task_list(const void* task_list, bool compute_tau, int natoms, int nlevels,
                              const int* npts_local, const offload_buffer* pab_blocks,
                              const offload_buffer** grids, offload_buffer* hab_blocks,
                              double* forces, double* virial);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
