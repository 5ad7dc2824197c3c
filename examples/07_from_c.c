// SPDX-License-Identifier: BSD-3-Clause

/* Solves the free Dirac equation for a point source, from C. */

#include <tercet/tercet.h>

#include <stdio.h>
#include <stdlib.h>

enum { sites = 4 * 4 * 4 * 8 };

static void check(int status) {
  if (status != TERCET_SUCCESS) {
    fprintf(stderr, "%s\n", tercet_last_error());
    exit(1);
  }
}

int main(void) {
  const int dims[4] = {4, 4, 4, 8};

  /* Unit links, and a source in one component of one site. The last index is re or im. */
  static double links[sites][4][3][3][2];
  static double source[sites][4][3][2];
  for (int i = 0; i < sites * 4 * 3; ++i) {
    links[i / 12][i / 3 % 4][i % 3][i % 3][0] = 1;
  }
  source[0][0][0][0] = 1;

  tercet_field* psi = NULL;
  check(tercet_field_create(dims, TERCET_DOUBLE, 4, TERCET_DEGRAND_ROSSI, &psi));
  check(tercet_field_import(psi, TERCET_LEXICOGRAPHIC, &source[0][0][0][0], 12 * sites));

  /* Iterates in 16-bit storage, to a true residual in double. */
  tercet_solver* solver = NULL;
  check(tercet_solver_create(dims, &links[0][0][0][0][0], 36 * sites, 0.5, 0.0, TERCET_HALF, 1e-12,
                             1000, &solver));
  int iterations = 0;
  double residual = 0;
  check(tercet_solve(solver, psi, psi, &iterations, &residual));
  printf("%d iterations to a residual of %.1e\n", iterations, residual);

  check(tercet_destroy(solver));
  check(tercet_destroy(psi));
  check(tercet_finalize());
  return 0;
}
