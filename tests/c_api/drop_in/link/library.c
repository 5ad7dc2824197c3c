// SPDX-License-Identifier: BSD-3-Clause

/* Stands in for libcp2k.so, which both defines and calls the grid functions. */

static int own_calls = 0;

void grid_free_task_list(void* task_list) {
  (void)task_list;
  ++own_calls;
}

/* Returns 0 if another library has replaced the function. */
int run_cp2k(void) {
  void (*volatile free_task_list)(void*) = grid_free_task_list;
  free_task_list(0);
  return own_calls;
}
