// SPDX-License-Identifier: BSD-3-Clause

/* Like CP2K's main program, this calls no grid function itself. */

int run_cp2k(void);

int main(void) {
  return run_cp2k();
}
