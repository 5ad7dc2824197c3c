// SPDX-License-Identifier: BSD-3-Clause

/* Tercet as the pair style of a stock LAMMPS, for a box of flexible water at constant pressure.
 *
 * LAMMPS keeps its bonds, angles, PPPM and barostat. Through `fix external`, Tercet gives it the
 * Lennard-Jones term, Ewald's real space and the correction for excluded pairs, with their energy
 * and virial. The program checks that this follows LAMMPS' own pair style, and then times both. It
 * runs on one rank; with several, each would give tercet_set_atoms its own atoms and ghosts. */

#include <tercet/tercet.h>

#include <lammps/library.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { SIDE = 10, MOLECULES = SIDE * SIDE * SIDE, ATOMS = 3 * MOLECULES, CHECKED_STEPS = 50 };

/* SPC/Fw water (Wu, Tepper and Voth, J. Chem. Phys. 124, 024503, 2006), in Å and kcal/mol. */
static const double oxygen_charge = -0.82, epsilon = 0.1554253, sigma = 3.165492;
static const double spacing = 3.1, cutoff = 10, ewald_alpha = 0.27;

/* Atoms are in the order O, H, H of each molecule. */
typedef struct {
  double positions[ATOMS][3];
  double velocities[ATOMS][3];
} Start;

typedef struct {
  void* lammps;
  tercet_pair_list* list; /* NULL where LAMMPS computes the pairs */
  int precision;
  double positions[ATOMS][3];
  double forces[ATOMS][3];
} Simulation;

static void check(int status) {
  if (status != TERCET_SUCCESS) {
    fprintf(stderr, "%s\n", tercet_last_error());
    exit(1);
  }
}

/* Gives LAMMPS one or more commands, formatted as by printf. */
#define COMMANDS(lammps, ...)                                                                      \
  do {                                                                                             \
    char text[1024];                                                                               \
    snprintf(text, sizeof(text), __VA_ARGS__);                                                     \
    lammps_commands_string(lammps, text);                                                          \
  } while (0)

/* LAMMPS calls this at each step, with its atoms in an order of its own. */
static void pair_forces(void* context, int64_t step, int count, int* ids, double** x, double** f) {
  (void)step;
  Simulation* run = context;
  double low[3], high[3], xy, yz, xz;
  lammps_extract_box(run->lammps, low, high, &xy, &yz, &xz, NULL, NULL);
  const double cell[9] = {high[0] - low[0], 0, 0, xy, high[1] - low[1], 0, xz, yz,
                          high[2] - low[2]};
  check(tercet_set_cell(run->list, cell));

  /* Measured from the box's corner, an atom that the barostat carries along has not moved. */
  for (int k = 0; k < count; ++k) {
    for (int c = 0; c < 3; ++c) {
      run->positions[ids[k] - 1][c] = x[k][c] - low[c];
    }
  }
  double energy[2], w[9];
  check(tercet_forces(run->list, *run->positions, run->precision, *run->forces, energy, w));
  for (int k = 0; k < count; ++k) {
    memcpy(f[k], run->forces[ids[k] - 1], sizeof(double[3]));
  }
  double virial[6] = {w[0], w[4], w[8], w[1], w[2], w[5]};
  lammps_fix_external_set_energy_global(run->lammps, "pairs", energy[0] + energy[1]);
  lammps_fix_external_set_virial_global(run->lammps, "pairs", virial);
}

static void use_tercet(Simulation* run, const Start* start, int precision) {
  static int exclusions[MOLECULES][3][2], types[ATOMS];
  static double charges[ATOMS];
  for (int atom = 0; atom < ATOMS; ++atom) {
    exclusions[atom / 3][atom % 3][0] = atom;
    exclusions[atom / 3][atom % 3][1] = atom / 3 * 3 + (atom + 1) % 3;
    types[atom] = atom % 3 == 0 ? 0 : 1;
    charges[atom] = atom % 3 == 0 ? oxygen_charge : -oxygen_charge / 2;
  }
  const double edge = SIDE * spacing, skin = 1;
  const double cell[9] = {edge, 0, 0, 0, edge, 0, 0, 0, edge};
  const int periodic[3] = {1, 1, 1};
  const double c12[4] = {4 * epsilon * pow(sigma, 12)}, c6[4] = {4 * epsilon * pow(sigma, 6)};
  const tercet_terms terms = {TERCET_LJ_PLAIN, TERCET_EWALD, 0, ewald_alpha, 0, 332.06371};
  check(tercet_pair_list_create(cell, periodic, ATOMS, *start->positions, cutoff, skin, ATOMS,
                                **exclusions, &run->list));
  check(tercet_set_terms(run->list, &terms, charges, types, 2, c12, c6));
  check(tercet_set_exceptions(run->list, 1, 0, NULL, NULL));
  run->precision = precision;

  /* PPPM demands a Coulomb pair style. This one computes nothing, and its short range keeps LAMMPS'
   * own neighbour list and ghosts just large enough for the bonds. */
  COMMANDS(run->lammps, "pair_style coul/long 1\n"
                        "pair_coeff * *\n"
                        "pair_modify compute no table 0\n"
                        "comm_modify cutoff 4\n"
                        "fix pairs all external pf/callback 1 1\n"
                        "fix_modify pairs energy yes virial yes\n");
  lammps_set_fix_external_callback(run->lammps, "pairs", pair_forces, run);
}

/* `table` is 0 for LAMMPS' most accurate erfc, or 12 for its faster default. */
static void use_own_pair_style(Simulation* run, int table) {
  COMMANDS(run->lammps,
           "pair_style lj/cut/coul/long %.17g\n"
           "pair_coeff * * 0 1\n"
           "pair_coeff 1 1 %.17g %.17g\n"
           "pair_modify table %d\n",
           cutoff, epsilon, sigma, table);
}

/* Everything but the pair terms. */
static Simulation* open_water(const Start* start) {
  Simulation* run = calloc(1, sizeof(Simulation));
  char* arguments[] = {"lammps", "-screen", "none", "-log", "none", "-nocite"};
  run->lammps = lammps_open_no_mpi(6, arguments, NULL);
  const double edge = SIDE * spacing;
  COMMANDS(run->lammps,
           "units real\n"
           "atom_style full\n"
           "region box block 0 %g 0 %g 0 %g\n"
           "create_box 2 box bond/types 1 angle/types 1 extra/bond/per/atom 2 "
           "extra/angle/per/atom 1 extra/special/per/atom 2\n"
           "mass 1 15.9994\n"
           "mass 2 1.008\n"
           "bond_style harmonic\n"
           "bond_coeff 1 529.581 1.012\n"
           "angle_style harmonic\n"
           "angle_coeff 1 37.95 113.24\n",
           edge, edge, edge);
  static int ids[ATOMS], types[ATOMS];
  for (int atom = 0; atom < ATOMS; ++atom) {
    ids[atom] = atom + 1;
    types[atom] = atom % 3 == 0 ? 1 : 2;
  }
  lammps_create_atoms(run->lammps, ATOMS, ids, types, *start->positions, *start->velocities, NULL,
                      0);
  for (int o = 1; o < ATOMS; o += 3) {
    COMMANDS(run->lammps,
             "create_bonds single/bond 1 %d %d special no\n"
             "create_bonds single/bond 1 %d %d special no\n"
             "create_bonds single/angle 1 %d %d %d special %s\n",
             o, o + 1, o, o + 2, o + 1, o, o + 2, o + 3 < ATOMS ? "no" : "yes");
  }
  /* Left to itself, PPPM would choose its parameters from the pair style's cutoff. */
  COMMANDS(run->lammps,
           "set type 1 charge %g\n"
           "set type 2 charge %g\n"
           "kspace_style pppm 1e-4\n"
           "kspace_modify gewald %g mesh 24 24 24\n"
           "neigh_modify delay 0 every 1 check yes\n"
           "timestep 0.5\n",
           oxygen_charge, -oxygen_charge / 2, ewald_alpha);
  return run;
}

static void close_water(Simulation* run) {
  lammps_close(run->lammps);
  check(tercet_destroy(run->list));
  free(run);
}

/* Melts molecules that start on a lattice, each turned about z in its own way. */
static void prepare(Start* start) {
  for (int atom = 0; atom < ATOMS; ++atom) {
    const int m = atom / 3, site[3] = {m % SIDE, m / SIDE % SIDE, m / SIDE / SIDE};
    const double bond = atom % 3 == 0 ? 0 : 1.012, angle = 2.4 * m + 1.976 * (atom % 3);
    const double offset[3] = {bond * cos(angle), bond * sin(angle), 0};
    for (int c = 0; c < 3; ++c) {
      start->positions[atom][c] = (site[c] + 0.5) * spacing + offset[c];
    }
  }
  Simulation* run = open_water(start);
  use_tercet(run, start, TERCET_FLOAT);
  COMMANDS(run->lammps, "fix move all nve\nfix heat all langevin 300 300 10 1\nrun 300\n");
  lammps_gather_atoms(run->lammps, "x", 1, 3, start->positions);
  lammps_gather_atoms(run->lammps, "v", 1, 3, start->velocities);
  close_water(run);
}

/* The barostat comes after the external fix, so that its first pressure has the pairs' virial. */
static void hold_pressure(const Simulation* run) {
  COMMANDS(run->lammps, "fix move all npt temp 300 300 100 aniso 1 1 500\nrun 0 post no\n");
}

static int follows_lammps(const Start* start) {
  Simulation* runs[2] = {open_water(start), open_water(start)};
  use_own_pair_style(runs[0], 0);
  use_tercet(runs[1], start, TERCET_DOUBLE);
  hold_pressure(runs[0]);
  hold_pressure(runs[1]);
  double energy_error = 0, pressure_error = 0;
  int agrees = 1;
  for (int step = 0; step < CHECKED_STEPS; ++step) {
    double energy[2], bar[2];
    for (int k = 0; k < 2; ++k) {
      lammps_command(runs[k]->lammps, "run 1 pre no post no");
      energy[k] = lammps_get_thermo(runs[k]->lammps, "pe");
      bar[k] = 1.01325 * lammps_get_thermo(runs[k]->lammps, "press");
    }
    agrees = agrees && fabs(energy[1] / energy[0] - 1) < 1e-5 && fabs(bar[1] - bar[0]) < 1;
    energy_error = fmax(energy_error, fabs(energy[1] / energy[0] - 1));
    pressure_error = fmax(pressure_error, fabs(bar[1] - bar[0]));
  }
  printf(
      "%d steps in double: the energy differs by up to %.1e of itself, the pressure by %.3f bar\n",
      CHECKED_STEPS, energy_error, pressure_error);
  close_water(runs[0]);
  close_water(runs[1]);
  return agrees;
}

static double seconds_per_step(Simulation* run, int steps) {
  hold_pressure(run);
  struct timespec begin, end;
  timespec_get(&begin, TIME_UTC);
  COMMANDS(run->lammps, "run %d pre no post no\n", steps);
  timespec_get(&end, TIME_UTC);
  close_water(run);
  return (difftime(end.tv_sec, begin.tv_sec) + 1e-9 * (double)(end.tv_nsec - begin.tv_nsec)) /
         steps;
}

/* The argument is the number of steps to time. */
int main(int argc, char** argv) {
  const int steps = argc > 1 ? atoi(argv[1]) : 100;
  if (steps < 1) {
    fprintf(stderr, "Usage: %s [STEPS]\n", argv[0]);
    return 2;
  }
  static Start start;
  prepare(&start);
  const int agrees = follows_lammps(&start);

  Simulation* run = open_water(&start);
  use_own_pair_style(run, 12);
  const double own = seconds_per_step(run, steps);
  run = open_water(&start);
  use_tercet(run, &start, TERCET_FLOAT);
  const double with_tercet = seconds_per_step(run, steps);
  printf(
      "A step of %d atoms: %.2f ms with LAMMPS' pair style, %.2f ms with Tercet in float (%.1fx)\n",
      ATOMS, 1e3 * own, 1e3 * with_tercet, own / with_tercet);
  lammps_mpi_finalize();
  return agrees ? 0 : 1;
}
