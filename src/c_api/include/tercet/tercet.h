// SPDX-License-Identifier: BSD-3-Clause

/** @file
 * Tercet for C, in libtercet_c.so: lattice and md_sched here, and grid in cp2k.h.
 *
 * Each function returns a status and has finished its work by then. After an error its outputs are
 * untouched and the handles stay usable. Arrays are in C order, and indices count from 0. One of a
 * fixed length, such as dims[4], lies on the host; any other may lie on the host or the device. A
 * complex number is two doubles, and the `count` of such an array is in complex numbers. */
#ifndef TERCET_TERCET_H
#define TERCET_TERCET_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C. */
#include <tercet/cp2k.h>

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/** What a function returns. */
enum tercet_status {
  TERCET_SUCCESS,       /**< Done. */
  TERCET_BAD_INPUT,     /**< An argument was refused. */
  TERCET_OUT_OF_MEMORY, /**< On the host or the device. */
  TERCET_NOT_CONVERGED, /**< A solve missed its residual; its outputs are written all the same. */
  TERCET_FAILURE        /**< Anything else. */
};

/** Storage, or the precision of arithmetic. */
enum tercet_precision {
  TERCET_DOUBLE, /**< 64 bits. */
  TERCET_FLOAT,  /**< 32 bits. */
  TERCET_HALF,   /**< 16-bit fixed point with a norm for each site. */
  TERCET_QUARTER /**< The same in 8 bits. */
};

/** The version, as major.minor.patch. */
const char* tercet_version(void);

/** The cause of this thread's latest error, or "". */
const char* tercet_last_error(void);

/** Frees a handle of any kind from this header; NULL is ignored. */
int tercet_destroy(void* handle);

/** Frees all such handles and, if Tercet started Kokkos, ends it for good. Otherwise that happens
 * at exit. */
int tercet_finalize(void);

/* ---- lattice ---- */

/** The gamma bases. */
enum tercet_basis {
  TERCET_DEGRAND_ROSSI, /**< Chroma's. */
  TERCET_UKQCD,         /**< QUDA's on the device. */
  TERCET_CHIRAL,        /**< gamma5 = diag(-1, -1, 1, 1). */
  TERCET_DIRAC_PAULI    /**< UKQCD with g1, g2 and g3 negated. */
};

/** The orders of a caller's field. */
enum tercet_order {
  TERCET_LEXICOGRAPHIC, /**< [t][z][y][x][spin][colour]. */
  TERCET_CHROMA,        /**< [even, odd][cb][spin][colour]. */
  TERCET_CPS,           /**< [odd, even][cb][spin][colour]. */
  TERCET_QLA,           /**< [even, odd][cb][colour][spin]. */
  TERCET_QDP_JIT,       /**< [re, im][colour][spin][odd, even][cb]. */
  TERCET_TIFR_PADDED    /**< Chroma's, with two more z planes on each side. */
};

/** The contractions of two fields. */
enum tercet_contraction {
  TERCET_PLAIN,      /**< Channel 4 mu + nu sums conj(x[mu]) y[nu] over colours. */
  TERCET_GAMMA5,     /**< The same with gamma5 applied to x. */
  TERCET_TIME_SLICE, /**< The plain one, on one slice. */
  TERCET_BILINEARS   /**< The 16 products x^+ G y. */
};

/** What a source is on its time slice. */
enum tercet_profile {
  TERCET_POINT,    /**< 1 at its site. */
  TERCET_GAUSSIAN, /**< exp(-d^2 / radius^2) of the distance d. */
  TERCET_NOISE,    /**< One of (+-1 +- i) / sqrt(2) at each site. */
  TERCET_WALL      /**< 1 at every site. */
};

/** The octet and the decuplet, in the conventions of hadrons/baryons.hpp. */
enum tercet_baryon {
  TERCET_PROTON,           /**< uud */
  TERCET_NEUTRON,          /**< ddu */
  TERCET_LAMBDA,           /**< uds */
  TERCET_SIGMA_PLUS,       /**< uus */
  TERCET_SIGMA_ZERO,       /**< uds */
  TERCET_SIGMA_MINUS,      /**< dds */
  TERCET_XI_ZERO,          /**< ssu */
  TERCET_XI_MINUS,         /**< ssd */
  TERCET_DELTA_PLUS_PLUS,  /**< uuu */
  TERCET_DELTA_PLUS,       /**< uud */
  TERCET_DELTA_ZERO,       /**< ddu */
  TERCET_DELTA_MINUS,      /**< ddd */
  TERCET_SIGMA_STAR_PLUS,  /**< uus */
  TERCET_SIGMA_STAR_ZERO,  /**< uds */
  TERCET_SIGMA_STAR_MINUS, /**< dds */
  TERCET_XI_STAR_ZERO,     /**< ssu */
  TERCET_XI_STAR_MINUS,    /**< ssd */
  TERCET_OMEGA             /**< sss */
};

/** The flavours. */
enum tercet_flavour {
  TERCET_UP,     /**< u */
  TERCET_DOWN,   /**< d */
  TERCET_STRANGE /**< s */
};

/** A baryon with its spin and parity. */
typedef struct tercet_baryon_state {
  int baryon;     /**< A tercet_baryon. */
  int twice_spin; /**< Along z: 1 or -1, and in the decuplet also 3 or -3. */
  int parity;     /**< 1 or -1. */
} tercet_baryon_state;

/** Where the hadron of a sequential source ends. */
typedef struct tercet_sink {
  int t;           /**< The time slice. */
  int momentum[3]; /**< In units of 2 pi / L. */
  int origin[3];   /**< Where its phase is 1. */
} tercet_sink;

typedef struct tercet_gauge tercet_gauge;     /**< A gauge field. */
typedef struct tercet_field tercet_field;     /**< A spinor field on all sites. */
typedef struct tercet_momenta tercet_momenta; /**< Phases and workspace for sums over slices. */
typedef struct tercet_solver tercet_solver;   /**< The Wilson-clover operator, with workspace. */

/** Makes a field of zeros with the extents x, y, z and t, and 4 spins or 1. */
int tercet_field_create(const int dims[4], int precision, int spins, int basis,
                        tercet_field** field);

/** Fills a field from an array in its own basis. */
int tercet_field_import(tercet_field* field, int order, const double* values, int64_t count);

/** The reverse. */
int tercet_field_export(const tercet_field* field, int order, double* values, int64_t count);

/** Copies between any precisions and bases. */
int tercet_field_convert(const tercet_field* source, tercet_field* destination);

/** y = a x + b y. */
int tercet_field_axpby(double a, const tercet_field* x, double b, tercet_field* y);

/** The sum of conj(x) y. */
int tercet_field_dot(const tercet_field* x, const tercet_field* y, double dot[2]);

/** out = G(n) in, with Chroma's G(n). They may be the same field. */
int tercet_field_gamma(int n, const tercet_field* in, tercet_field* out);

/** Sets all time slices but t to zero. */
int tercet_field_keep_slice(int t, tercet_field* field);

/** Multiplies by exp(+2 pi i momentum (r - origin) / L). */
int tercet_field_phase(const int momentum[3], const int origin[3], tercet_field* field);

/** Sets one spin and colour, on the slice at[3], to the profile times exp(+2 pi i momentum (r - at)
 *  / L), and all else to zero. Only a Gaussian reads `radius`, and only noise reads `seed`. */
int tercet_field_source(int profile, const int at[4], const int momentum[3], double radius,
                        int64_t seed, int spin, int colour, tercet_field* field);

/** Fills one spin, colour and time slice with noise, and all else with zero; -1 stands for all of
 *  them. The parts of one seed add up to its whole field. */
int tercet_field_noise(int64_t seed, int spin, int colour, int t, tercet_field* field);

/** Copies links[t][z][y][x][direction][row][column]. */
int tercet_gauge_create(const int dims[4], const double* links, int64_t count,
                        tercet_gauge** gauge);

/** The reverse. */
int tercet_gauge_export(const tercet_gauge* gauge, double* links, int64_t count);

/** Makes a field of APE links, which weigh the old spatial link by `factor`. */
int tercet_gauge_ape(const tercet_gauge* gauge, double factor, int steps, tercet_gauge** smeared);

/** Makes a field of stout links, in 4 directions or in the 3 spatial ones. */
int tercet_gauge_stout(const tercet_gauge* gauge, double rho, int steps, int directions,
                       tercet_gauge** smeared);

/** Chroma's gauge-invariant Gaussian smearing, on the slice t or, for -1, on all. */
int tercet_field_smear(const tercet_gauge* gauge, double width, int steps, int t,
                       tercet_field* field);

/** out(r) = U_mu(r) in(r + mu), or with the sign -1, U_mu(r - mu)^+ in(r - mu). `boundary` is 1, -1
 *  or 0, and multiplies a step across the lattice's boundary. They may be the same field. */
int tercet_field_shift(const tercet_gauge* gauge, int mu, int sign, int boundary,
                       const tercet_field* in, tercet_field* out);

/** Writes out[16][sites] for four spins. `t` is read only for TERCET_TIME_SLICE. */
int tercet_contract(const tercet_field* x, const tercet_field* y, int kind, int t, double* out,
                    int64_t count);

/** Tabulates exp(+2 pi i n (r - origin) / L) for each n of momenta[count][3], on the host. */
int tercet_momenta_create(const int dims[4], int count, const int* momenta, const int origin[3],
                          tercet_momenta** set);

/** Sums a contraction with the phases into out[momentum][t][channel]; one spin has one channel. */
int tercet_project(const tercet_momenta* set, const tercet_field* x, const tercet_field* y,
                   int kind, double* out, int64_t count);

/** Chroma's 16 mesons, into out[momentum][t][16]. A propagator has a field for each source, in the
 *  order 3 spin + colour. */
int tercet_mesons(const tercet_momenta* set, tercet_field* const antiquark[12],
                  tercet_field* const quark[12], double* out, int64_t count);

/** tr[g5 A^+ g5 G(sink) S G(source)] for each (sink, source) of pairs[pair_count][2], which lies on
 *  the host, into out[momentum][t][pair]. */
int tercet_meson_pairs(const tercet_momenta* set, tercet_field* const antiquark[12],
                       tercet_field* const quark[12], int pair_count, const int* pairs, double* out,
                       int64_t count);

/** Chroma's nucleon of degenerate quarks, into out[momentum][t]. */
int tercet_nucleon(const tercet_momenta* set, tercet_field* const quark[12], double* out,
                   int64_t count);

/** The states, which lie on the host, into out[momentum][t][state]. A flavour that none of them has
 *  may be NULL. */
int tercet_baryons(const tercet_momenta* set, tercet_field* const up[12],
                   tercet_field* const down[12], tercet_field* const strange[12], int state_count,
                   const tercet_baryon_state* states, double* out, int64_t count);

/** The sequential source for a current on the quark of the meson with this pair (sink, source). */
int tercet_meson_sequential_source(tercet_field* const antiquark[12], const int pair[2],
                                   const tercet_sink* sink, tercet_field* const out[12]);

/** The sequential source for a current on a baryon's quarks of one flavour. */
int tercet_baryon_sequential_source(tercet_field* const up[12], tercet_field* const down[12],
                                    tercet_field* const strange[12],
                                    const tercet_baryon_state* state, int flavour,
                                    const tercet_sink* sink, tercet_field* const out[12]);

/** The 16 currents G(n) between a sequential source's solution and the quark, into
 *  out[momentum][t][16]. */
int tercet_three_point(const tercet_momenta* set, tercet_field* const sequential[12],
                       tercet_field* const quark[12], double* out, int64_t count);

/** Chroma's operator, antiperiodic in time, from links[t][z][y][x][direction][row][column].
 *  `precision` is that of the iteration, and `residual` the aim for |b - M x| / |b| in double. */
int tercet_solver_create(const int dims[4], const double* links, int64_t count, double mass,
                         double csw, int precision, double residual, int max_iterations,
                         tercet_solver** solver);

/** The same on a gauge field, with the quarks' signs along x, y, z and t: 1, -1, or 0 for
 * Dirichlet. */
int tercet_solver_on_gauge(const tercet_gauge* gauge, double mass, double csw,
                           const int boundary[4], int precision, double residual,
                           int max_iterations, tercet_solver** solver);

/** Solves M x = b. `iterations` and `residual` may be NULL. */
int tercet_solve(tercet_solver* solver, const tercet_field* b, tercet_field* x, int* iterations,
                 double* residual);

/* ---- md_sched: lengths are in Å, and a cell is the rows a, b and c ---- */

/** How the Lennard-Jones term ends. */
enum tercet_lj {
  TERCET_LJ_PLAIN,         /**< It is cut off. */
  TERCET_LJ_NAMD_SWITCH,   /**< With NAMD's switch. */
  TERCET_LJ_OPENMM_SWITCH, /**< With OpenMM's. */
  TERCET_LJ_SHIFTED,       /**< It is shifted to 0 at the cutoff. */
  TERCET_LJ_FORCE_SWITCH,  /**< With CHARMM's switch of the force. */
  TERCET_LJ_GROMACS_SWITCH /**< With GROMACS'. */
};

/** The Coulomb term. */
enum tercet_coulomb {
  TERCET_EWALD,          /**< erfc(alpha r) / r. */
  TERCET_REACTION_FIELD, /**< With a dielectric beyond the cutoff. */
  TERCET_COULOMB_PLAIN,  /**< 1 / r, cut off. */
  TERCET_COULOMB_NONE    /**< The charges are ignored. */
};

/** The form of the non-bonded terms. A number that the form reads is refused if it is left at 0;
 *  `ewald_alpha` and `coulomb_constant` only if some atom has a charge. */
typedef struct tercet_terms {
  int lj;                  /**< A tercet_lj. */
  int coulomb;             /**< A tercet_coulomb. */
  double switch_distance;  /**< Read only with a switch. */
  double ewald_alpha;      /**< Read only for Ewald. */
  double dielectric;       /**< Read only for the reaction field. */
  double coulomb_constant; /**< 332.06371 gives kcal/mol for charges in e. */
} tercet_terms;

/** A patch as the thread that drives the GPU sees it. */
typedef struct tercet_patch {
  int pid;        /**< Its number in the whole system. */
  bool same_host; /**< Whether its home is on this machine. */
  bool same_node; /**< Whether its home is in this process. */
  bool is_local;  /**< Not read. */
  int pe_rank;    /**< Its home thread's index in this process; read only if `same_node`. */
  int rank;       /**< NAMD's reversePriorityRankInPe; likewise. */
} tercet_patch;

/** The interactions between two patches. */
typedef struct tercet_compute {
  int patch0;       /**< An index into the patches. */
  int patch1;       /**< Likewise. */
  double offset[3]; /**< From the centre of patch1's image to that of patch0, fractional. */
  int shift[3];     /**< Not read. */
} tercet_compute;

/** The energies of tercet_forces_in_detail. */
enum tercet_energy {
  TERCET_ENERGY_LJ,                /**< Of the pairs that are not excluded. */
  TERCET_ENERGY_COULOMB,           /**< Likewise. */
  TERCET_ENERGY_EXCEPTION_LJ,      /**< Of the exceptions. */
  TERCET_ENERGY_EXCEPTION_COULOMB, /**< Likewise. */
  TERCET_ENERGY_EXCLUSIONS,        /**< Ewald's correction for the excluded pairs. */
  TERCET_ENERGY_COUNT              /**< How many there are. */
};

/** Flags for the form of a neighbour list, which may be added. 0 is a half list with shifts. */
enum tercet_neighbour_form {
  TERCET_FULL = 1,     /**< Has each pair twice, as (i, j, S) and (j, i, -S). */
  TERCET_VECTORS = 2,  /**< Keeps d = x[j] - x[i] + S . cell. */
  TERCET_DISTANCES = 4 /**< Keeps its length. */
};

typedef struct tercet_pair_list tercet_pair_list;   /**< The pairs of a set of atoms. */
typedef struct tercet_neighbours tercet_neighbours; /**< A neighbour list with cell shifts. */

/** Lists the pairs of positions[atoms][3], without the nearest image of each of
 *  exclusions[exclusion_count][2]. Later calls rebuild the list when the moves of the atoms and the
 *  strain of the cell have used up the skin. */
int tercet_pair_list_create(const double cell[9], const int periodic[3], int atoms,
                            const double* positions, double cutoff, double skin,
                            int64_t exclusion_count, const int* exclusions,
                            tercet_pair_list** list);

/** Gives the list other atoms, as after a migration. The last `ghosts` of them act on the others,
 *  but not on each other, and get no force; a pair with one counts half in energy and virial. The
 *  terms and exceptions must be set again. */
int tercet_set_atoms(tercet_pair_list* list, int atoms, int ghosts, int64_t exclusion_count,
                     const int* exclusions);

/** Gives the list the cell of the positions that follow. The same axes stay periodic. */
int tercet_set_cell(tercet_pair_list* list, const double cell[9]);

/** The number of pairs within the cutoff. */
int tercet_count_pairs(tercet_pair_list* list, const double* positions, int64_t* pairs);

/** Copies charges[atoms], types[atoms], and the tables [type_count][type_count] of
 *  U = c12 / r^12 - c6 / r^6. */
int tercet_set_terms(tercet_pair_list* list, const tercet_terms* terms, const double* charges,
                     const int* types, int type_count, const double* c12, const double* c6);

/** Gives excluded pairs terms of their own, which have no cutoff. Each of pairs[count][2] adds
 *  k qq / r + 4 epsilon ((sigma / r)^12 - (sigma / r)^6), from its row (qq, sigma, epsilon) of
 *  parameters[count][3]. Unless `correct_exclusions` is 0, every excluded pair also adds Ewald's
 *  -k qi qj erf(alpha r) / r. They last through later calls of tercet_set_terms. */
int tercet_set_exceptions(tercet_pair_list* list, int correct_exclusions, int64_t count,
                          const int* pairs, const double* parameters);

/** Overwrites forces[atoms][3], computing in double or float. `energy` (all Lennard-Jones terms,
 * all Coulomb terms) and `virial` may be NULL. An overlap of atoms that interact is refused. */
int tercet_forces(tercet_pair_list* list, const double* positions, int precision, double* forces,
                  double energy[2], double virial[9]);

/** The same with each tercet_energy apart, and with each atom's half of its pairs' energies and
 *  virials: atom_energies[atoms], and atom_virials[atoms][6] in the order xx, yy, zz, xy, xz, yz.
 * All outputs but `forces` may be NULL. Unless `add` is 0, the atoms' arrays are added to. */
int tercet_forces_in_detail(tercet_pair_list* list, const double* positions, int precision, int add,
                            double* forces, double energy[5], double virial[9],
                            double* atom_energies, double* atom_virials);

/** Finds the neighbours within the cutoff in many structures, and gives the number of pairs. Each
 *  structure has an entry in atom_counts[structures], cells[structures][9] and
 *  periodic[structures][3]. Their atoms follow each other in positions[][3], by whose index the
 * pairs name them. `form` is a sum of tercet_neighbour_form. */
int tercet_find_neighbours(int structures, const int* atom_counts, const double* cells,
                           const int* periodic, const double* positions, double cutoff, int form,
                           tercet_neighbours** neighbours, int64_t* pairs);

/** The same for the pairs of a list, without its exclusions and its pairs of ghosts. */
int tercet_list_neighbours(tercet_pair_list* list, const double* positions, int form,
                           tercet_neighbours** neighbours, int64_t* pairs);

/** Copies the list to those arrays that are not NULL: i[pairs], which ascends, j[pairs],
 *  shifts[pairs][3], vectors[pairs][3] and distances[pairs]. The pairs of atom k are those from
 *  first[k] up to first[k + 1]. */
int tercet_read_neighbours(const tercet_neighbours* neighbours, int64_t* first, int* i, int* j,
                           int* shifts, double* vectors, double* distances);

/** Writes the indices of the computes with the most urgent first: NAMD's sorted order, reversed. */
int tercet_launch_order(const double cell[9], int patch_count, const tercet_patch* patches,
                        int compute_count, const tercet_compute* computes, int* order);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
